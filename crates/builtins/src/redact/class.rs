//! Sets of characters, as tables that the compiler fills.

/// A set of ASCII characters.
#[derive(Clone, Copy)]
pub struct Class([bool; 256]);

impl Class {
    /// Decimal digits.
    pub const DIGIT: Self = Self([false; 256]).and("0123456789");
    /// Capital letters and digits.
    pub const UPPER: Self = Self::DIGIT.and("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    /// Small letters and digits.
    pub const LOWER: Self = Self::DIGIT.and("abcdefghijklmnopqrstuvwxyz");
    /// Letters and digits.
    pub const ALNUM: Self = Self::UPPER.and("abcdefghijklmnopqrstuvwxyz");
    /// The characters of a name in code.
    pub const WORD: Self = Self::ALNUM.and("_");
    /// The characters of web-safe base64, and of a setting's or an option's name.
    pub const NAME: Self = Self::WORD.and("-");
    /// Hexadecimal digits.
    pub const HEX: Self = Self::DIGIT.and("abcdefABCDEF");
    /// The characters of standard base64.
    pub const BASE64: Self = Self::ALNUM.and("+/=");
    /// The characters of any token.
    pub const ANY: Self = Self::BASE64.and("_-.~");

    /// The class that a token's pattern calls `name`.
    pub fn named(name: &str) -> &'static Self {
        match name {
            "digit" => &Self::DIGIT,
            "hex" => &Self::HEX,
            "upper" => &Self::UPPER,
            "lower" => &Self::LOWER,
            "alnum" => &Self::ALNUM,
            "word" => &Self::WORD,
            "url" => &Self::NAME,
            "base64" => &Self::BASE64,
            "escaped" => &const { Self::BASE64.and("%") },
            "sign" => &const { Self([false; 256]).and(" :=\"'") },
            "space" => &const { Self([false; 256]).and(" \t\r\n") },
            "crypt" => &const { Self::ALNUM.and("./") },
            "user" => &const { Self::ANY.and("@") },
            "login" => &const { Self::ANY.and("!#$%^&*") },
            "arg" => &const { Self::ANY.and(r##"!"#$%&'()*,:;<>?@[\]^{|}"##) },
            _ => &Self::ANY,
        }
    }

    /// This set with some more characters.
    pub const fn and(mut self, more: &str) -> Self {
        let mut more = more.as_bytes();
        while let [c, rest @ ..] = more {
            self.0[*c as usize] = true;
            more = rest;
        }
        self
    }

    /// Whether `c` is in it.
    pub const fn has(&self, c: u8) -> bool {
        self.0[c as usize]
    }

    /// The longest start of `text` that is all in it.
    pub fn prefix<'t>(&self, text: &'t str) -> &'t str {
        &text[..text.bytes().take_while(|&c| self.has(c)).count()]
    }

    /// The longest end of `text` that is all in it, up to `limit` bytes.
    pub fn suffix<'t>(&self, text: &'t str, limit: usize) -> &'t str {
        &text[text.len() - text.bytes().rev().take(limit).take_while(|&c| self.has(c)).count()..]
    }

    /// Whether all of `text` is in it.
    pub fn covers(&self, text: &str) -> bool {
        text.bytes().all(|c| self.has(c))
    }
}
