//! Splits code into names, strings and signs, and drops comments.

use super::Language::{self, Awk, JavaScript, Other, Perl, Php, Python, Ruby};
use crate::Error;
use crate::limits::MAX_PARTS;
use crate::syntax::name_length;

/// A sign is a token too, where in a shell line it is no part.
const MAX_TOKENS: usize = 2 * MAX_PARTS;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Token<'c> {
    /// A name or a number, with its sigil.
    Name(&'c str),
    /// The inside of a string.
    Text(&'c str, Quote),
    /// A regular expression.
    Pattern,
    Sign(u8),
    /// The name of a function that is defined at the top level, and all that follows that name.
    Function(&'c str, &'c str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quote {
    Plain,
    /// With holes for values.
    Template,
    /// A template that is handed to a shell.
    Command,
    /// A list of the words in it.
    Words,
}

/// The tokens of some code, one by one.
struct Scanner<'c> {
    language: Language,
    rest: &'c str,
    last: Option<Token<'c>>,
}

impl<'c> Iterator for Scanner<'c> {
    type Item = Token<'c>;

    fn next(&mut self) -> Option<Token<'c>> {
        loop {
            let code = Some(self.rest.trim_start_matches([' ', '\t', '\r']))
                .filter(|code| !code.is_empty())?;
            let token;
            (token, self.rest) = next(self.language, code, self.last);
            if token.is_some() {
                self.last = token;
                return token;
            }
        }
    }
}

impl<'c> Scanner<'c> {
    /// The definition of a function, if a statement starts with one here.
    fn function(&mut self) -> Option<Token<'c>> {
        let keyword = match (self.language, self.last) {
            (Python, None | Some(Token::Sign(b'\n'))) => "def ",
            (JavaScript, None | Some(Token::Sign(b'\n' | b';'))) => "function ",
            _ => return None,
        };
        let definition = self.rest.trim_start_matches("async ").strip_prefix(keyword)?;
        let (name, source) = definition.split_at(name_length(definition));
        self.rest = source;
        let mut depth = 0;
        while let Some(token) = self.next() {
            match token {
                Token::Sign(b'(' | b'[' | b'{') => depth += 1,
                Token::Sign(b')' | b']' | b'}') => depth -= 1,
                _ => {}
            }
            let ends = match self.language {
                Python => {
                    token == Token::Sign(b'\n')
                        && !self.rest.starts_with([' ', '\t', '\r', '\n', '#'])
                }
                _ => token == Token::Sign(b'}'),
            };
            if ends && depth <= 0 {
                break;
            }
        }
        Some(Token::Function(name, &source[..source.len() - self.rest.len()]))
    }
}

pub fn tokens(language: Language, code: &str) -> Result<Vec<Token<'_>>, Error> {
    let mut scanner = Scanner { language, rest: code, last: None };
    let tokens = std::iter::from_fn(|| scanner.function().or_else(|| scanner.next()));
    let tokens: Vec<_> = tokens.take(MAX_TOKENS).collect();
    if tokens.len() < MAX_TOKENS { Ok(tokens) } else { Err(Error::TooMuchWork) }
}

fn next<'c>(
    language: Language,
    code: &'c str,
    last: Option<Token>,
) -> (Option<Token<'c>>, &'c str) {
    let (has_slashes, has_sigils) =
        (matches!(language, JavaScript | Php), matches!(language, Perl | Php | Ruby));
    let line_end = || (None, &code[code.find('\n').unwrap_or(code.len())..]);
    let starts_value =
        matches!(last, None | Some(Token::Sign(b'(' | b',' | b'=' | b'~' | b'!' | b'{')));
    let sign = |sign, length| (Some(Token::Sign(sign)), &code[length..]);
    match code.as_bytes() {
        [b'#', ..] if language != JavaScript => line_end(),
        [b'/', b'/', ..] if has_slashes => line_end(),
        [b'/', b'*', ..] if has_slashes => {
            (None, code.split_once("*/").map_or("", |(_, rest)| rest))
        }
        [b'/', ..] if starts_value && !matches!(language, Python | Php | Other) => {
            (Some(Token::Pattern), delimited(code, true).1)
        }
        [b'\\', ..] => (None, &code[code.ceil_char_boundary(2)..]),
        [b'"', ..] if has_sigils => string(language, code, Quote::Template),
        [b'"', ..] => string(language, code, Quote::Plain),
        [b'\'', ..] if language != Awk => string(language, code, Quote::Plain),
        [b'`', ..] if has_sigils || last == Some(Token::Name("$")) => {
            string(language, code, Quote::Command)
        }
        [b'`', ..] => string(language, code, Quote::Template),
        [b'%', b'x' | b'w' | b'q' | b'Q', b'(' | b'[' | b'{' | b'/' | b'|' | b'<', ..]
            if language == Ruby =>
        {
            string(language, &code[2..], quote_named(&code[..2]))
        }
        [b':', b':', ..] | [b'-', b'>', ..] | [b'?', b'.', ..] => sign(b'.', 2),
        [b'.', b'.', b'.', ..] => (None, &code[3..]),
        [b'.', ..] if matches!(language, Perl | Php) => sign(b'+', 1),
        [b'!', b'=', ..] => sign(b'!', 2),
        [b'=' | b'<' | b'>', b'=', ..] | [b'=', b'>' | b'~', ..] => sign(b'~', 2),
        [b'@', ..] if has_sigils => name(language, code),
        [first, ..] if !is_name_byte(*first) => sign(*first, 1),
        _ => name(language, code),
    }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

fn name(language: Language, code: &str) -> (Option<Token<'_>>, &str) {
    let (name, rest) =
        code.split_at(1 + code.bytes().skip(1).take_while(|&b| is_name_byte(b)).count());
    match (language, name) {
        (Python, "f" | "rf" | "fr" | "F") if rest.starts_with(['"', '\'']) => {
            string(language, rest, Quote::Template)
        }
        (Python, "r" | "b" | "u" | "rb" | "br") if rest.starts_with(['"', '\'']) => (None, rest),
        (Perl, "q" | "qq" | "qw" | "qx")
            if rest.starts_with(['(', '{', '[', '<', '/', '|', '!', '#', '\'', '"']) =>
        {
            string(language, rest, quote_named(name))
        }
        (Perl, "m" | "qr") if rest.starts_with(['/', '|', '!', '{', '(']) => {
            (Some(Token::Pattern), delimited(rest, true).1)
        }
        // A substitution holds a pattern and a replacement, which share a delimiter.
        (Perl, "s" | "tr" | "y") if rest.starts_with(['/', '|', '#', '!']) => {
            let shared = rest.len() - delimited(rest, true).1.len() - 1;
            (Some(Token::Pattern), delimited(&rest[rest.floor_char_boundary(shared)..], true).1)
        }
        _ => (Some(Token::Name(name)), rest),
    }
}

fn quote_named(name: &str) -> Quote {
    match name {
        "qx" | "%x" => Quote::Command,
        "qw" | "%w" => Quote::Words,
        "qq" | "%Q" => Quote::Template,
        _ => Quote::Plain,
    }
}

fn string(language: Language, code: &str, quote: Quote) -> (Option<Token<'_>>, &str) {
    let triple =
        code.get(..3).filter(|start| language == Python && matches!(*start, "'''" | "\"\"\""));
    let (text, rest) = match triple {
        Some(triple) => code[3..].split_once(triple).unwrap_or((&code[3..], "")),
        // Where a string cannot span lines, a stray quote spoils only its own.
        None => {
            delimited(code, matches!(language, Python | JavaScript | Awk) && !code.starts_with('`'))
        }
    };
    (Some(Token::Text(text, quote)), rest)
}

/// The text between the delimiter that `code` starts with and its partner, and what follows.
fn delimited(code: &str, one_line: bool) -> (&str, &str) {
    let (opener, inside) = code.split_at(code.ceil_char_boundary(1));
    let closer = match opener {
        "(" => b')',
        "[" => b']',
        "{" => b'}',
        "<" => b'>',
        _ => opener.bytes().next().filter(u8::is_ascii).unwrap_or(b'\n'),
    };
    let mut escaped = false;
    let end = inside.bytes().position(|byte| {
        let ends = !escaped && (byte == closer || (one_line && byte == b'\n'));
        escaped = !escaped && byte == b'\\';
        ends
    });
    end.map_or((inside, ""), |end| (&inside[..end], &inside[end + 1..]))
}
