//! The parser's place in the text, and the small steps that all of its rules take.

use super::redirect::PendingDocument;
use crate::limits::MAX_PARTS;
use crate::{Error, MAX_DEPTH};

pub struct Parser<'a> {
    /// The text that is still to be read.
    pub rest: &'a str,
    pub depth: usize,
    /// How many more parts and commands may be read.
    pub allowance: usize,
    pub malformed: bool,
    pub unclosed: Option<&'a str>,
    /// Here-documents whose bodies start after the next line feed.
    pub pending: Vec<PendingDocument<'a>>,
}

/// Whether `byte` ends an unquoted word. A carriage return does, so that CRLF reads like LF.
pub fn is_boundary(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, depth: usize) -> Self {
        let rest = text.trim_start_matches('\u{feff}');
        Self {
            rest,
            depth,
            allowance: MAX_PARTS,
            malformed: false,
            unclosed: None,
            pending: Vec::new(),
        }
    }

    pub fn peek(&self) -> Option<u8> {
        self.rest.as_bytes().first().copied()
    }

    /// Takes `length` bytes, or what is left, up to the end of a character.
    pub fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.ceil_char_boundary(length));
        taken
    }

    pub fn take_until(&mut self, stop: impl Fn(u8) -> bool) -> &'a str {
        self.take(self.rest.bytes().position(stop).unwrap_or(self.rest.len()))
    }

    /// What was read since the rest was `start`.
    pub fn since(&self, start: &'a str) -> &'a str {
        &start[..start.len() - self.rest.len()]
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    /// Takes the first of `tokens`, which are between spaces, that the text starts with.
    pub fn eat_any(&mut self, tokens: &'static str) -> Option<&'static str> {
        tokens.split([' ']).find(|token| self.eat(token))
    }

    pub fn expect(&mut self, token: &str) {
        self.malformed |= !self.eat(token);
    }

    /// The next word, if it is short enough to be a keyword.
    pub fn keyword(&self) -> &'a str {
        let length = self.rest.bytes().take(9).take_while(|&byte| !is_boundary(byte)).count();
        self.rest.get(..length).unwrap_or_default()
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.keyword() == keyword && self.eat(keyword)
    }

    pub fn expect_keyword(&mut self, keyword: &str) {
        self.malformed |= !self.eat_keyword(keyword);
    }

    /// Skips blanks, escaped line feeds and a comment.
    pub fn skip_blanks(&mut self) {
        loop {
            match self.rest.as_bytes() {
                [b' ' | b'\t' | b'\r', ..] => self.take(1),
                [b'\\', b'\n', ..] => self.take(2),
                [b'\\', b'\r', b'\n', ..] => self.take(3),
                [b'#', ..] => self.take_until(|byte| byte == b'\n'),
                _ => return,
            };
        }
    }

    /// Skips line feeds too, and reads the here-documents that follow them.
    pub fn skip_lines(&mut self) -> Result<(), Error> {
        self.skip_blanks();
        while self.eat("\n") {
            self.read_documents()?;
            self.skip_blanks();
        }
        Ok(())
    }

    /// Notes a quote that opened where the rest was `start` and never closed.
    pub fn never_closed(&mut self, start: &'a str) {
        self.malformed = true;
        self.unclosed = Some(start);
    }

    /// Counts one more part or command.
    pub fn count(&mut self) -> Result<(), Error> {
        self.allowance = self.allowance.checked_sub(1).ok_or(Error::TooMuchWork)?;
        Ok(())
    }

    /// Applies `rule` one level deeper. Every cycle of rules goes through here.
    pub fn nested<T>(
        &mut self,
        rule: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.depth >= MAX_DEPTH {
            return Err(Error::TooDeep);
        }
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }
}
