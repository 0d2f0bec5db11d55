//! Reads expressions: values, the operators that join text and paths, and chains of calls.

use super::Language::{Awk, JavaScript, Php, Python};
use super::effects::effect_of;
use super::tokens::Token::{self, Name, Sign, Text};
use super::{Reader, Rest, Use, Value, eat, since};
use crate::eval::{Result, array, items};
use crate::mark::{self, UNKNOWN};

/// The name of the attribute or key that comes next.
fn member<'c>(owner: &str, rest: &mut Rest<'_, 'c>) -> Option<&'c str> {
    let (name, length) = match **rest {
        [Sign(b'.'), Name(name), ..] => (name, 2),
        [Sign(b'\n'), Sign(b'.'), Name(name), ..] => (name, 3),
        [Sign(b'['), Text(name, _) | Name(name), Sign(b']'), ..] => (name, 3),
        [Sign(b'{'), Text(name, _) | Name(name), Sign(b'}'), ..] if owner == "$ENV" => (name, 3),
        _ => return None,
    };
    *rest = &rest[length..];
    Some(name)
}

impl Reader<'_, '_> {
    pub fn expression(&mut self, rest: &mut Rest) -> Result<Option<Value>> {
        let mut value = self.chain(rest)?;
        loop {
            let is_text =
                value.as_ref().is_some_and(|value| !value.starts_with(mark::has_no_source));
            let operator = match **rest {
                [Sign(sign @ (b'+' | b'/' | b'%')), Name(_) | Text(..) | Sign(b'('), ..] => {
                    *rest = &rest[1..];
                    sign
                }
                // Text joins what stands next to it.
                [Text(..), ..] if is_text || self.language == Awk => b'+',
                [Name(_), ..] if is_text && self.language == Awk => b'+',
                _ => return Ok(value),
            };
            let (left, right) = (value.unwrap_or_default(), self.chain(rest)?.unwrap_or_default());
            value = Some(match operator {
                b'%' => self.formatted(left, "%s", items(&right))?,
                _ => self.combined(&left, &right, operator == b'/')?,
            });
        }
    }

    /// A value with all the attributes, calls and indexes after it.
    fn chain(&mut self, rest: &mut Rest) -> Result<Option<Value>> {
        while eat(rest, Name("await")) || eat(rest, Name("new")) {}
        let starts = |token: &&Token| !matches!(token, Sign(sign) if !b"([{".contains(sign));
        let Some(&first) = rest.first().filter(starts) else { return Ok(None) };
        *rest = &rest[1..];
        let (mut value, mut name) = match first {
            Name(name) => (None, Some(name)),
            Text(text, quote) => (Some(self.text(text, quote)?), None),
            Sign(b'{') => return self.group(rest).map(|_| None),
            Sign(opener) => (Some(self.list(opener, rest)?), None),
            Token::Pattern | Token::Function(..) => (Some(UNKNOWN.into()), None),
        };
        let mut owner = "";
        loop {
            if let Some(name) = name {
                let (receiver, start) = (value, *rest);
                let args = self.arguments(name, receiver.as_ref(), rest)?;
                let tokens = since(start, rest);
                value = self.evaluate(Use { owner, receiver, name, args, tokens })?;
                owner = match (name, tokens) {
                    ("require" | "__import__" | "import" | "getattr", [.., Text(named, _), _]) => {
                        named.trim_start_matches("node:")
                    }
                    _ => name,
                };
            }
            // As in `getattr(os, 'system')(…)`.
            let is_called = matches!(rest, [Sign(b'('), ..]) && effect_of(owner).is_some();
            name = if is_called { Some(std::mem::take(&mut owner)) } else { member(owner, rest) };
            if name.is_none() {
                return Ok(value.or_else(|| Some(UNKNOWN.into())));
            }
        }
    }

    fn list(&mut self, opener: u8, rest: &mut Rest) -> Result<Value> {
        Ok(match &mut self.group(rest)?[..] {
            [only] if opener == b'(' => std::mem::take(only),
            values => array(values.iter().flat_map(|value| items(value))),
        })
    }

    fn arguments(
        &mut self,
        name: &str,
        receiver: Option<&Value>,
        rest: &mut Rest,
    ) -> Result<Vec<Value>> {
        if matches!(name, "forEach" | "map") {
            let parameter = rest.iter().take(4).find_map(|token| match *token {
                Name(name) if !matches!(name, "function" | "async") => Some(name),
                _ => None,
            });
            parameter.inspect(|parameter| self.bind(parameter, receiver.cloned()));
        }
        if eat(rest, Sign(b'(')) {
            return self.group(rest);
        }
        let needs_brackets = matches!(self.language, Python | JavaScript | Php);
        let is_known = effect_of(name).is_some() || name == "glob";
        if needs_brackets || !is_known || !matches!(rest, [Name(_) | Text(..), ..]) {
            return Ok(Vec::new());
        }
        self.nested(|reader| {
            let mut args = Vec::from_iter(reader.expression(rest)?);
            while eat(rest, Sign(b',')) {
                args.extend(reader.expression(rest)?);
            }
            // awk's `print … | "sh"`.
            if let [Sign(b'|'), Text("sh" | "bash" | "/bin/sh" | "/bin/bash", _), ..] = **rest {
                reader.run_commands(args.first().map(String::as_str))?;
            }
            Ok(args)
        })
    }
}
