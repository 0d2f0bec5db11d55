//! Words: bare text, quotes and escapes.

use std::borrow::Cow;

use super::cursor::{Parser, is_boundary};
use super::{Part, RawWord};
use crate::Error;

/// Where parts are being read, which decides what ends them and which quotes count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    Word,
    Double,
    Document,
    /// Inside `${…}`, `$[…]`, an index or parentheses, up to this closing byte.
    Until(u8),
    /// The default value in a `"${name:-…}"`, where a single quote is only text.
    QuotedDefault,
}

impl Quoting {
    fn ends_at(self, byte: u8) -> bool {
        match self {
            Self::Word => is_boundary(byte),
            Self::Double => byte == b'"',
            Self::Document => false,
            Self::Until(closer) => byte == closer,
            Self::QuotedDefault => byte == b'}',
        }
    }

    fn is_quoted(self) -> bool {
        matches!(self, Self::Double | Self::Document)
    }
}

impl<'a> Parser<'a> {
    pub fn word(&mut self) -> Result<Option<RawWord<'a>>, Error> {
        self.skip_blanks();
        let start = self.rest;
        let mut parts = self.parts(Quoting::Word)?;
        while let Some(part) = self.parenthesized_part(self.since(start), &mut parts)? {
            parts.push(part);
            parts.extend(self.parts(Quoting::Word)?);
        }
        let source = self.since(start);
        Ok((!source.is_empty()).then_some(RawWord { source, parts }))
    }

    /// Parentheses that belong to the word that began with `before`.
    fn parenthesized_part(
        &mut self,
        before: &str,
        parts: &mut [Part<'a>],
    ) -> Result<Option<Part<'a>>, Error> {
        if self.eat_any("<( >(").is_some() {
            return Ok(Some(Part::Process(self.nested(Self::parenthesized)?)));
        }
        if before.ends_with('=') && self.eat("(") {
            return self.nested(Self::array).map(Some);
        }
        let Some(Part::Bare(last)) = parts.last_mut() else { return Ok(None) };
        let Some(stem) = last.strip_suffix(['!', '@', '*', '+', '?']) else { return Ok(None) };
        if self.rest.starts_with("()") || !self.eat("(") {
            return Ok(None);
        }
        // In zsh, `*(…)` is a star with a qualifier.
        let takes_most = last.ends_with(['!', '*']);
        *last = stem;
        let inner = self.enclosed(b')')?;
        Ok(Some(Part::Pattern { takes_most, inner }))
    }

    fn array(&mut self) -> Result<Part<'a>, Error> {
        let mut words = Vec::new();
        self.skip_lines()?;
        while let Some(word) = self.word()? {
            words.push(word);
            self.skip_lines()?;
        }
        self.expect(")");
        Ok(Part::Array(words))
    }

    /// The parts up to `closer`, which is taken too.
    pub fn enclosed(&mut self, closer: u8) -> Result<Vec<Part<'a>>, Error> {
        self.enclosed_as(Quoting::Until(closer))
    }

    pub fn enclosed_as(&mut self, quoting: Quoting) -> Result<Vec<Part<'a>>, Error> {
        let start = self.rest;
        let parts = self.nested(|parser| parser.parts(quoting))?;
        if self.take(1).is_empty() {
            self.never_closed(start);
        }
        Ok(parts)
    }

    pub fn parts(&mut self, quoting: Quoting) -> Result<Vec<Part<'a>>, Error> {
        let mut parts = Vec::new();
        while let Some(byte) = self.peek().filter(|&byte| !quoting.ends_at(byte)) {
            self.count()?;
            parts.push(match byte {
                b'\\' => match self.escaped(quoting) {
                    "" => continue,
                    text => Part::Quoted(text.into()),
                },
                b'$' => self.dollar(quoting.is_quoted())?,
                b'`' => self.backticks(quoting),
                _ if quoting.is_quoted() => Part::Quoted(self.quoted_text(quoting).into()),
                b'\'' if quoting == Quoting::QuotedDefault => Part::Quoted(self.take(1).into()),
                b'\'' => Part::Quoted(self.single_quoted().into()),
                b'"' => self.double_quoted()?,
                b'(' if quoting == Quoting::Until(b')') => {
                    self.take(1);
                    Part::Arithmetic(self.enclosed(b')')?)
                }
                _ => Part::Bare(self.take_until(|byte| {
                    matches!(byte, b'\\' | b'$' | b'`' | b'\'' | b'"')
                        || quoting.ends_at(byte)
                        || (byte == b'(' && quoting == Quoting::Until(b')'))
                })),
            });
        }
        Ok(parts)
    }

    fn quoted_text(&mut self, quoting: Quoting) -> &'a str {
        match quoting {
            Quoting::Double => self.take_until(|byte| matches!(byte, b'\\' | b'$' | b'`' | b'"')),
            _ => self.take(
                memchr::memchr3(b'\\', b'$', b'`', self.rest.as_bytes()).unwrap_or(self.rest.len()),
            ),
        }
    }

    fn escaped(&mut self, quoting: Quoting) -> &'a str {
        let backslash = self.take(1);
        match self.peek() {
            Some(b'\n') => &self.take(1)[1..],
            Some(b'$' | b'`' | b'\\') => self.take(1),
            Some(b'"') if quoting == Quoting::Double => self.take(1),
            Some(_) if !quoting.is_quoted() => self.take(1),
            _ => backslash,
        }
    }

    fn single_quoted(&mut self) -> &'a str {
        self.take(1);
        let Some((text, rest)) = self.rest.split_once('\'') else {
            self.never_closed(self.rest);
            return self.take(self.rest.len());
        };
        self.rest = rest;
        text
    }

    pub fn double_quoted(&mut self) -> Result<Part<'a>, Error> {
        self.take(1);
        let start = self.rest;
        let parts = self.parts(Quoting::Double)?;
        if !self.eat("\"") {
            self.never_closed(start);
        }
        Ok(Part::Double(parts))
    }

    /// Takes text up to a `quote` without a backslash before it, and that quote.
    pub fn take_escaped(&mut self, quote: u8) -> &'a str {
        let start = self.rest;
        loop {
            self.take_until(|byte| byte == quote || byte == b'\\');
            let text = self.since(start);
            match self.take(1) {
                "\\" => _ = self.take(1),
                "" => break self.never_closed(start),
                _ => return text,
            }
        }
        start
    }

    fn backticks(&mut self, quoting: Quoting) -> Part<'a> {
        self.take(1);
        let text = self.take_escaped(b'`');
        if !text.contains('\\') {
            return Part::Backticks(text.into());
        }
        let mut code = String::with_capacity(text.len());
        let mut chars = text.chars().peekable();
        let is_escaped = |&c: &char| "$`\\".contains(c) || (c == '"' && quoting == Quoting::Double);
        while let Some(c) = chars.next() {
            code.push(if c == '\\' { chars.next_if(is_escaped).unwrap_or(c) } else { c });
        }
        Part::Backticks(Cow::Owned(code))
    }
}
