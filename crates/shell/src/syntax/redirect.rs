//! Redirections and here-documents.

use std::cell::OnceCell;
use std::rc::Rc;

use super::cursor::Parser;
use super::words::Quoting;
use super::{Part, RawWord, Redirect, RedirectKind, name_length};
use crate::Error;

pub struct PendingDocument<'a> {
    delimiter: String,
    /// Whether the delimiter was quoted, so that nothing in the body expands.
    inert: bool,
    indented: bool,
    body: Rc<OnceCell<Part<'a>>>,
}

impl<'a> Parser<'a> {
    pub fn redirect(&mut self) -> Result<Option<Redirect<'a>>, Error> {
        self.skip_blanks();
        let length = descriptor_length(self.rest);
        match &self.rest.as_bytes()[length..] {
            [b'<' | b'>', b'(', ..] => return Ok(None),
            [b'<' | b'>', ..] => {}
            [b'&', b'>', ..] if length == 0 => {}
            _ => return Ok(None),
        }
        self.count()?;
        let descriptor =
            Some(self.take(length)).filter(|number| !matches!(*number, "" | "0" | "1"));
        let operator = self.eat_any("<<< <<- << <& <> < &>> &> >> >| >& >").unwrap_or_default();

        let Some(word) = self.word()? else {
            self.malformed = true;
            return Ok(Some(Redirect { descriptor, kind: RedirectKind::Duplicate }));
        };
        let kind = match operator {
            "<<<" => RedirectKind::HereString(word),
            "<<" | "<<-" => self.announce_document(&word, operator == "<<-"),
            "<" => RedirectKind::Read(word),
            "<&" => RedirectKind::ReadFrom(word.source),
            "<>" => RedirectKind::ReadWrite(word),
            ">&" if matches!(word.source, "1" | "2" | "-") => RedirectKind::Duplicate,
            ">&" => RedirectKind::WriteTo(word),
            _ => RedirectKind::Write { to: word, appends: matches!(operator, ">>" | "&>>") },
        };
        Ok(Some(Redirect { descriptor, kind }))
    }

    fn announce_document(&mut self, word: &RawWord<'a>, indented: bool) -> RedirectKind<'a> {
        let delimiter = match &word.parts[..] {
            [Part::Quoted(text)] => text.to_string(),
            _ => word.source.replace("\\\n", "").replace(['\'', '"', '\\'], ""),
        };
        let inert = word.source.replace("\\\n", "") != delimiter;
        let body = Rc::new(OnceCell::new());
        self.pending.push(PendingDocument { delimiter, inert, indented, body: body.clone() });
        RedirectKind::HereDocument { body, indented }
    }

    pub fn read_documents(&mut self) -> Result<(), Error> {
        for document in std::mem::take(&mut self.pending) {
            let text = self.take_document(&document);
            let body = if document.inert {
                Part::Quoted(text.into())
            } else {
                let rest = std::mem::replace(&mut self.rest, text);
                // A quote that stays open in a document's text ends with the document.
                let faults = (self.malformed, self.unclosed);
                let parts = self.nested(|parser| parser.parts(Quoting::Document))?;
                (self.rest, (self.malformed, self.unclosed)) = (rest, faults);
                self.pending.clear();
                Part::Double(parts)
            };
            document.body.get_or_init(|| body);
        }
        Ok(())
    }

    /// Takes the body and the line that ends it. Searching for the delimiter, and not for each
    /// line's end, is what makes a large document cheap.
    fn take_document(&mut self, document: &PendingDocument<'a>) -> &'a str {
        let (text, delimiter) = (self.rest, &document.delimiter);
        for at in memchr::memmem::find_iter(text.as_bytes(), delimiter) {
            let Some((before, after)) = text.get(..at).zip(text.get(at + delimiter.len()..)) else {
                continue;
            };
            // Bash also takes `EOF)` as the end of a document inside a substitution.
            let closes = self.depth > 0 && after.starts_with(')') && !delimiter.is_empty();
            if !closes && !matches!(after.as_bytes(), [] | [b'\n', ..] | [b'\r', b'\n', ..]) {
                continue;
            }
            let body = if document.indented { before.trim_end_matches('\t') } else { before };
            if body.is_empty() || body.ends_with('\n') {
                self.rest = after.trim_start_matches('\r');
                self.eat("\n");
                return body;
            }
        }
        self.take(text.len())
    }
}

/// The length of the number or the `{name}` that `text` starts with.
fn descriptor_length(text: &str) -> usize {
    match text.strip_prefix('{').map(|rest| rest.split_at(name_length(rest))) {
        Some((name, after)) if !name.is_empty() && after.starts_with('}') => name.len() + 2,
        _ => text.bytes().take_while(u8::is_ascii_digit).count(),
    }
}
