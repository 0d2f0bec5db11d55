//! Reads statements: assignments, imports, the heads of loops, and groups of them in brackets.

use super::Language::{JavaScript, Perl, Python};
use super::effects::effect_of;
use super::tokens::Token::{self, Name, Sign};
use super::tokens::tokens;
use super::{Reader, Rest, Value, eat, since};
use crate::eval::Result;
use crate::mark::{SOME_NAME, STAR};

/// How many tokens a condition or the body of a comprehension may have.
const LOOKAHEAD: usize = 64;

fn declares(name: &str) -> bool {
    matches!(name, "const" | "let" | "var" | "my")
}

impl Reader<'_, '_> {
    /// Reads all of `code`, and returns the value of its first expression.
    pub fn read(&mut self, code: &str) -> Result<Option<Value>> {
        self.shell.budget.spend(code.len())?;
        let tokens = tokens(self.language, code)?;
        let mut rest = &tokens[..];
        let first = self.group(&mut rest)?.into_iter().next();
        while !rest.is_empty() {
            self.group(&mut rest)?;
        }
        Ok(first)
    }

    /// The values of the expressions up to a closing bracket of any kind.
    pub fn group(&mut self, rest: &mut Rest) -> Result<Vec<Value>> {
        self.nested(|reader| {
            if reader.language == Python {
                reader.comprehension(rest)?;
            }
            let mut values = Vec::new();
            while !matches!(rest, [] | [Sign(b')' | b']' | b'}'), ..]) {
                values.extend(reader.statement(rest)?);
            }
            rest.split_off_first();
            Ok(values)
        })
    }

    /// In `[f(x) for x in list]` the loop comes after its body, but has to be read before it.
    fn comprehension(&mut self, rest: Rest) -> Result {
        let mut depth = 0;
        for (at, token) in rest.iter().enumerate().take(LOOKAHEAD) {
            match token {
                Sign(b'(' | b'[' | b'{') => depth += 1,
                Sign(b')' | b']' | b'}') if depth > 0 => depth -= 1,
                Sign(b')' | b']' | b'}' | b':' | b';' | b'=') if depth == 0 => break,
                Name("for") if depth == 0 && at > 0 && rest[at - 1] != Sign(b'\n') => {
                    return self.loop_head(&mut &rest[at + 1..]);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn statement(&mut self, rest: &mut Rest) -> Result<Option<Value>> {
        self.shell.budget.spend(0)?;
        match **rest {
            [Token::Function(name, source), ..] => {
                *rest = &rest[1..];
                self.define(name, source);
            }
            [Name("for" | "foreach"), ..] => {
                *rest = &rest[1..];
                self.loop_head(rest)?;
            }
            [Name(old), Name("as") | Sign(b':'), Name(new), ..] if effect_of(old).is_some() => {
                *rest = &rest[3..];
                self.aliases.insert(new.into(), old.into());
            }
            [Name(name), Sign(b'='), ..] | [Name(name @ ("cwd" | "args")), Sign(b':'), ..] => {
                *rest = &rest[2..];
                return self.assignment(name, rest);
            }
            [Name(name), Sign(b':'), Name(_), Sign(b'='), ..] => {
                *rest = &rest[4..];
                self.assignment(name, rest)?;
            }
            [Name("if"), ..] => {
                *rest = &rest[1..];
                self.narrow(rest);
            }
            [Name("def" | "function" | "sub"), Name(_), ..]
            | [Name(_), Sign(b'.'), Name(_), Sign(b'='), ..] => *rest = &rest[2..],
            [Name(word), ..] if declares(word) || word == "return" => *rest = &rest[1..],
            [Sign(sign), ..] if !matches!(sign, b'(' | b'[' | b'{') => *rest = &rest[1..],
            _ => {
                let start = *rest;
                let value = self.expression(rest)?;
                match **rest {
                    // `import shutil as s` makes no value.
                    [Name("as"), ..] if !since(start, rest).ends_with(&[Sign(b')')]) => {}
                    [Name("as"), Name(name), ..]
                    | [Sign(b'{') | Name("do"), Sign(b'|'), Name(name), ..] => {
                        self.bind(name, value.clone())
                    }
                    [Sign(b'|'), Name("getline"), ..] => self.run_commands(value.as_deref())?,
                    _ => {}
                }
                return Ok(value);
            }
        }
        Ok(None)
    }

    /// After a condition that compares a variable with text, the variable stands for only some files.
    fn narrow(&mut self, rest: Rest) {
        let length = rest
            .iter()
            .take(LOOKAHEAD)
            .take_while(|token| !matches!(token, Sign(b':' | b'{' | b'\n')))
            .count();
        let condition = &rest[..length];
        let has_text =
            condition.iter().any(|token| matches!(token, Token::Text(..) | Token::Pattern));
        if !has_text || condition.contains(&Name("not")) || condition.contains(&Sign(b'!')) {
            return;
        }
        for token in condition {
            if let Name(name) = token
                && let Some(value) = self.variables.get_mut(*name)
                && value.ends_with(STAR)
            {
                value.push(SOME_NAME);
            }
        }
    }

    /// Reads what follows `name =`. As a named argument, it may stand for the first one.
    fn assignment(&mut self, name: &str, rest: &mut Rest) -> Result<Option<Value>> {
        let start = *rest;
        let value = self.expression(rest)?;
        match *since(start, rest) {
            [.., Name(old)] if effect_of(old).is_some() => {
                self.aliases.insert(name.into(), old.into());
            }
            // A module is no value, so that its functions are not taken for methods.
            [Name("require" | "__import__"), ..] | [Name("await"), Name("import"), ..] => {}
            _ => self.bind(name, value.clone()),
        }
        Ok(value.filter(|_| matches!(name, "path" | "args" | "cmd" | "command" | "file")))
    }

    /// What follows `for` in `for x in list`, `for (const x of list)` and `for my $x (list)`.
    fn loop_head(&mut self, rest: &mut Rest) -> Result {
        let is_head = |token: &&Token| match token {
            Name(name) => !matches!(*name, "in" | "of"),
            Sign(b'(') => self.language == JavaScript,
            other => **other == Sign(b','),
        };
        let (head, mut tail) = rest.split_at(rest.iter().take(8).take_while(is_head).count());
        if !eat(&mut tail, Name("in")) && !eat(&mut tail, Name("of")) && self.language != Perl {
            return Ok(());
        }
        let mut value = self.expression(&mut tail)?;
        if head.contains(&Sign(b'(')) {
            eat(&mut tail, Sign(b')'));
        }
        *rest = tail;
        for token in head {
            if let Name(name) = *token
                && !declares(name)
            {
                // The names after the first are those of `os.walk`'s entries.
                self.bind(name, value.replace(SOME_NAME.into()));
            }
        }
        Ok(())
    }
}
