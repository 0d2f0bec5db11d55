//! Sets of characters, as tables that the compiler fills.

/// A set of ASCII characters.
#[derive(Clone, Copy)]
pub struct Class([bool; 256]);

impl Class {
    const DIGIT: Self = Self([false; 256]).and("0123456789");
    const UPPER: Self = Self::DIGIT.and("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    const LOWER: Self = Self::DIGIT.and("abcdefghijklmnopqrstuvwxyz");
    /// Letters and digits.
    pub const ALNUM: Self = Self::UPPER.and("abcdefghijklmnopqrstuvwxyz");
    /// The characters of standard base64.
    pub const BASE64: Self = Self::ALNUM.and("+/=");
    /// The characters of any token.
    pub const ANY: Self = Self::BASE64.and("_-.~");

    /// The class that a token's pattern calls `name`.
    pub fn named(name: &str) -> &'static Self {
        match name {
            "digit" => &Self::DIGIT,
            "hex" => &const { Self::DIGIT.and("abcdefABCDEF") },
            "upper" => &Self::UPPER,
            "lower" => &Self::LOWER,
            "alnum" => &Self::ALNUM,
            "word" => &const { Self::ALNUM.and("_") },
            "url" => &const { Self::ALNUM.and("_-") },
            "base64" => &Self::BASE64,
            "escaped" => &const { Self::BASE64.and("%") },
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
}
