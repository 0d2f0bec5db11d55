//! All that starts with `$`.

use super::cursor::Parser;
use super::words::Quoting;
use super::{Parameter, Part, escape, name_length};
use crate::Error;

/// How far to look for the `))` that tells arithmetic from two subshells.
const ARITHMETIC_LOOKAHEAD: usize = 1024;

impl<'a> Parser<'a> {
    pub fn dollar(&mut self, quoted: bool) -> Result<Part<'a>, Error> {
        let dollar = self.take(1);
        if let Some(arithmetic) = self.arithmetic()? {
            return Ok(arithmetic);
        }
        Ok(if self.eat("(") {
            Part::Command(self.substitution(Self::parenthesized)?)
        } else if self.eat("[") {
            Part::Arithmetic(self.enclosed(b']')?)
        } else if self.eat("{") {
            self.braced(quoted)?
        } else if !quoted && self.eat("'") {
            Part::Quoted(escape::decode(self.take_escaped(b'\'')))
        } else if !quoted && self.peek() == Some(b'"') {
            self.double_quoted()?
        } else {
            match self.parameter_name(1) {
                "" => Part::Quoted(dollar.into()),
                name => Part::Parameter(Parameter { name, ..Parameter::default() }.into()),
            }
        })
    }

    /// A line feed inside a substitution does not start the here-documents announced outside it.
    fn substitution<T>(&mut self, rule: fn(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        let outer = std::mem::take(&mut self.pending);
        let result = self.nested(rule);
        let inner = std::mem::replace(&mut self.pending, outer);
        self.pending.extend(inner);
        result
    }

    /// `(( … ))`, if that is what comes next.
    pub fn arithmetic(&mut self) -> Result<Option<Part<'a>>, Error> {
        let Some(inner) = self.rest.strip_prefix("((") else { return Ok(None) };
        let mut open = 1;
        let end = inner.bytes().take(ARITHMETIC_LOOKAHEAD).position(|byte| {
            open += i32::from(byte == b'(') - i32::from(byte == b')');
            open == 0
        });
        if !end.is_some_and(|end| inner[end..].starts_with("))")) {
            return Ok(None);
        }
        self.take(1);
        Ok(Some(Part::Arithmetic(self.enclosed(b')')?)))
    }

    fn parameter_name(&mut self, most_digits: usize) -> &'a str {
        let digits = self.rest.bytes().take(most_digits).take_while(u8::is_ascii_digit).count();
        let special = self.rest.starts_with(['@', '*', '#', '?', '-', '$', '!']);
        self.take(name_length(self.rest).max(digits).max(special.into()))
    }

    fn braced(&mut self, quoted: bool) -> Result<Part<'a>, Error> {
        if self.eat_any("| \t \n").is_some() || self.eat(" ") {
            let list = self.substitution(Self::list)?;
            self.expect("}");
            return Ok(Part::Command(Box::new(list)));
        }
        let prefix = match self.rest.as_bytes() {
            [b'#' | b'!', next, ..] if *next != b'}' => self.take(1),
            _ => "",
        };
        let name = self.parameter_name(4);
        let index = if self.eat("[") { self.enclosed(b']')? } else { Vec::new() };
        let operators = ":- := :? :+ - = ? + ## # %% % // / ^^ ^ ,, , @ :";
        let operator = self.eat_any(operators).unwrap_or_default();
        let operand = match quoted && operator.ends_with(['-', '=', '?', '+']) {
            true => self.enclosed_as(Quoting::QuotedDefault)?,
            false => self.enclosed(b'}')?,
        };
        Ok(Part::Parameter(Parameter { prefix, name, index, operator, operand }.into()))
    }
}
