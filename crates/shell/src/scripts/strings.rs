//! The values of strings: escapes, holes, and text that is put together.

use super::Language::{JavaScript, Python, Ruby};
use super::tokens::Quote;
use super::{Reader, Value};
use crate::eval::{Result, array, items};
use crate::mark::{GENERATED, ITEM, UNKNOWN};
use crate::syntax::{escape, name_length};

const MAX_CROSSED: usize = 64;

/// The members of a list, or else the value itself.
pub fn members(value: &str) -> impl Iterator<Item = &str> {
    items(value).chain(value.is_empty().then_some(""))
}

impl Reader<'_, '_> {
    pub fn text(&mut self, text: &str, quote: Quote) -> Result<Value> {
        self.shell.budget.spend(text.len())?;
        let text = escape::decode(text);
        match quote {
            Quote::Plain => Ok(text.into_owned()),
            Quote::Words => Ok(array(text.split_whitespace())),
            Quote::Template => self.filled(&text),
            Quote::Command => {
                let lines = self.filled(&text)?;
                self.run_commands(Some(&lines)).map(|()| UNKNOWN.into())
            }
        }
    }

    /// `template` with the values of its holes.
    fn filled(&mut self, mut template: &str) -> Result<Value> {
        let opener = match self.language {
            Python => "{",
            Ruby => "#{",
            JavaScript => "${",
            _ => "$",
        };
        let mut value = String::new();
        while let Some((before, after)) = template.split_once(opener) {
            let closed = || after.split_once('}').unwrap_or((after, ""));
            let (code, rest) = match (opener, after.split_at(name_length(after))) {
                ("$", ("ENV", _)) => (format!("${}}}", closed().0), closed().1),
                ("$", (name, rest)) => (format!("${name}"), rest),
                _ => (closed().0.to_owned(), closed().1),
            };
            let hole = self.read(&code)?.unwrap_or_else(|| GENERATED.into());
            let next = self.combined(before, &hole, false)?;
            value = if value.starts_with(ITEM) || next.starts_with(ITEM) {
                self.crossed(&value, &next, "")?
            } else {
                value + &next
            };
            template = rest;
        }
        self.combined(&value, template, false)
    }

    /// `left` followed by `right`: as a path, as text, or as lists where both are lists.
    pub fn combined(&mut self, left: &str, right: &str, as_path: bool) -> Result<Value> {
        let glue = if as_path && !left.is_empty() { "/" } else { "" };
        match (left.starts_with(ITEM), right.starts_with(ITEM)) {
            (false, false) => {}
            (true, true) if !as_path => {}
            _ => return self.crossed(left, right, glue),
        }
        self.shell.budget.spend((left.len() + right.len()) / 8)?;
        Ok([left, glue, right].concat())
    }

    /// Each of `left` followed by each of `right`. Past some dozens, the rest is unknown.
    fn crossed(&mut self, left: &str, right: &str, glue: &str) -> Result<Value> {
        let pairs = members(left).flat_map(|left| members(right).map(move |right| (left, right)));
        let mut list = String::new();
        for (index, (left, right)) in pairs.enumerate() {
            if index == MAX_CROSSED {
                list.extend([ITEM, UNKNOWN]);
                break;
            }
            self.shell.budget.spend((left.len() + right.len()) / 8)?;
            list.push(ITEM);
            list.extend([left, glue, right]);
        }
        Ok(list)
    }

    /// `text` with `values` in the place of its `placeholder`s.
    pub fn formatted<'v>(
        &mut self,
        text: Value,
        placeholder: &str,
        mut values: impl Iterator<Item = &'v str>,
    ) -> Result<Value> {
        let mut parts = text.split(placeholder);
        let first = parts.next().unwrap_or_default().to_owned();
        let text =
            parts.fold(first, |text, part| text + values.next().unwrap_or(placeholder) + part);
        self.shell.budget.spend(text.len() / 8).map(|()| text)
    }
}
