//! Reads expressions from tokens: strings, lists, assignments, operators and chains of calls.

use std::collections::BTreeMap;

use super::Language::{self, JavaScript, Perl, Python, Ruby};
use super::effects::effect_of;
use super::tokens::{Quote, Token, Token::Name, Token::Sign, tokens};
use crate::eval::{Result, Shell, array, items};
use crate::mark::{FRESH, ITEM, NAME, UNKNOWN};
use crate::syntax::{escape, name_length};

/// Text with [marks](crate::mark), or an [`array`]: a list, or the values that a loop takes.
pub type Value = String;

/// The tokens that are still to be read.
type Rest<'r, 'c> = &'r [Token<'c>];

pub struct Reader<'s, 'e> {
    pub shell: &'s mut Shell<'e>,
    pub language: Language,
    /// The index of the interpreter's command.
    pub by: usize,
    /// By their last names: `self.tmp` is `tmp`.
    pub variables: BTreeMap<String, Value>,
    /// The functions that have been given another name.
    pub aliases: BTreeMap<String, String>,
}

/// A function call or the use of an attribute.
pub struct Use<'u> {
    /// The name before the dot, or the text that a call before it was given, as `fs` in `require('fs')`.
    pub owner: &'u str,
    /// The value before the dot, if it has one.
    pub receiver: Option<Value>,
    pub name: &'u str,
    pub args: Vec<Value>,
    /// The tokens of the arguments, for named options.
    pub tokens: &'u [Token<'u>],
}

fn eat(rest: &mut Rest, token: Token) -> bool {
    rest.first() == Some(&token) && rest.split_off_first().is_some()
}

impl Reader<'_, '_> {
    /// Reads all of `code`, and returns the value of its first expression.
    pub fn read(&mut self, code: &str) -> Result<Option<Value>> {
        self.shell.budget.spend(code.len())?;
        let tokens = tokens(self.language, code);
        let mut rest = &tokens[..];
        let first = self.group(&mut rest)?.into_iter().next();
        while !rest.is_empty() {
            self.group(&mut rest)?;
        }
        Ok(first)
    }

    /// The values of the expressions up to a closing bracket of any kind.
    fn group(&mut self, rest: &mut Rest) -> Result<Vec<Value>> {
        self.shell.descend()?;
        if self.language == Python {
            self.comprehension(rest)?;
        }
        let mut values = Vec::new();
        while let Some(token) = rest.first() {
            if matches!(token, Sign(b')' | b']' | b'}')) {
                rest.split_off_first();
                break;
            }
            values.extend(self.statement(rest)?);
        }
        self.shell.depth -= 1;
        Ok(values)
    }

    /// In `[f(x) for x in list]` the loop comes after its body, but has to be read before it.
    fn comprehension(&mut self, rest: Rest) -> Result {
        let mut depth = 0;
        for (at, token) in rest.iter().enumerate().take(64) {
            match token {
                Sign(b'(' | b'[' | b'{') => depth += 1,
                Sign(b')' | b']' | b'}') if depth > 0 => depth -= 1,
                Sign(b')' | b']' | b'}' | b':' | b';' | b'=') if depth == 0 => break,
                Name("for") if depth == 0 && at > 0 && rest[at - 1] != Sign(b'\n') => {
                    return self.statement(&mut &rest[at..]).map(drop);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn statement(&mut self, rest: &mut Rest) -> Result<Option<Value>> {
        self.shell.budget.spend(0)?;
        match **rest {
            [Name("for" | "foreach"), ..] => self.loop_head(rest)?,
            [Name("def" | "function" | "sub"), Name(_), ..] => *rest = &rest[2..],
            [Name("const" | "let" | "var" | "my" | "new" | "await" | "return"), ..] => {
                *rest = &rest[1..]
            }
            [Name(old), Name("as") | Sign(b':'), Name(new), ..] if effect_of(old).is_some() => {
                self.aliases.insert(new.into(), old.into());
                *rest = &rest[3..];
            }
            [Name(_), Sign(b'.'), Name(_), Sign(b'='), ..] => *rest = &rest[2..],
            [Name(name), Sign(b'='), ..] | [Name(name @ "cwd"), Sign(b':'), ..] => {
                *rest = &rest[2..];
                let start = *rest;
                let value = self.expression(rest)?;
                if let [.., Name(old)] = start[..start.len() - rest.len()]
                    && effect_of(old).is_some()
                {
                    self.aliases.insert(name.into(), old.into());
                }
                if !matches!(
                    start,
                    [Name("require" | "__import__"), ..] | [Name("await"), Name("import"), ..]
                ) {
                    self.variables
                        .insert(name.into(), value.clone().unwrap_or_else(|| UNKNOWN.into()));
                }
                // As named arguments, these stand for the first.
                return Ok(
                    value.filter(|_| matches!(name, "path" | "args" | "cmd" | "command" | "file"))
                );
            }
            [Sign(sign), ..] if !matches!(sign, b'(' | b'[' | b'{') => *rest = &rest[1..],
            _ => {
                let value = self.expression(rest)?;
                if let [Name("as"), Name(name), ..] = **rest {
                    self.variables
                        .insert(name.into(), value.clone().unwrap_or_else(|| UNKNOWN.into()));
                }
                return Ok(value);
            }
        }
        Ok(None)
    }

    /// `for x in list`, `for (const x of list)` and `for my $x (list)`.
    fn loop_head(&mut self, rest: &mut Rest) -> Result {
        *rest = &rest[1..];
        let is_head = |token: &&Token| match token {
            Name(name) => !matches!(*name, "in" | "of"),
            sign => **sign == Sign(b',') || (**sign == Sign(b'(') && self.language == JavaScript),
        };
        let (head, tail) = rest.split_at(rest.iter().take(8).take_while(is_head).count());
        let mut after = tail;
        if !eat(&mut after, Name("in")) && !eat(&mut after, Name("of")) && self.language != Perl {
            return Ok(());
        }
        let mut value = self.expression(&mut after)?;
        if head.contains(&Sign(b'(')) {
            eat(&mut after, Sign(b')'));
        }
        *rest = after;
        for token in head {
            if let Name(name) = *token
                && !matches!(name, "const" | "let" | "var" | "my")
            {
                // The names after the first are those of `os.walk`'s entries.
                self.variables.insert(
                    name.into(),
                    value.replace(NAME.into()).unwrap_or_else(|| UNKNOWN.into()),
                );
            }
        }
        Ok(())
    }

    fn expression(&mut self, rest: &mut Rest) -> Result<Option<Value>> {
        let mut value = self.chain(rest)?;
        loop {
            let operator = match **rest {
                [
                    Sign(operator @ (b'+' | b'/' | b'%')),
                    Name(_) | Token::Text(..) | Sign(b'('),
                    ..,
                ] => {
                    *rest = &rest[1..];
                    operator
                }
                [Token::Text(..), ..] | [Name(_), ..] if self.language == Language::Awk => {
                    return Ok(value);
                }
                [Token::Text(..), ..]
                    if value.as_ref().is_some_and(|v| !v.starts_with(UNKNOWN)) =>
                {
                    b'+'
                }
                _ => return Ok(value),
            };
            let (left, right) = (value.unwrap_or_default(), self.chain(rest)?.unwrap_or_default());
            value = Some(match operator {
                b'%' => items(&right).fold(left, |text, item| text.replacen("%s", item, 1)),
                _ => self.combined(&left, &right, operator == b'/')?,
            });
            self.shell.budget.spend(value.as_ref().map_or(0, |value| value.len() / 16))?;
        }
    }

    /// A value with all the attributes, calls and indexes after it.
    fn chain(&mut self, rest: &mut Rest) -> Result<Option<Value>> {
        eat(rest, Name("await"));
        let (mut owner, mut value, mut name) = ("", None, None);
        match *rest.first().unwrap_or(&Sign(b';')) {
            Sign(b'(' | b'[' | b'{') | Name(_) | Token::Text(..) | Token::Pattern => {}
            Sign(_) => return Ok(None),
        }
        match rest.split_off_first().copied() {
            Some(Name(first)) => name = Some(first),
            Some(Token::Text(text, quote)) => value = Some(self.text(text, quote)?),
            Some(Sign(b'{')) => return self.group(rest).map(|_| None),
            Some(Sign(opener)) => {
                let mut values = self.group(rest)?;
                let is_list = opener == b'[' || values.len() != 1;
                value = if is_list {
                    Some(array(values.iter().flat_map(|v| items(v))))
                } else {
                    values.pop()
                };
            }
            _ => owner = "/",
        }
        loop {
            if let Some(name) = name.take() {
                let (receiver, start) = (value.take(), *rest);
                let args = self.arguments(name, receiver.as_ref(), rest)?;
                let tokens = &start[..start.len() - rest.len()];
                value = self.evaluate(Use { owner, receiver, name, args, tokens })?;
                owner = match (name, tokens) {
                    ("require" | "__import__" | "import", [_, Token::Text(module, _), ..]) => {
                        module.trim_start_matches("node:")
                    }
                    _ => name,
                };
                if let ("getattr", [.., Token::Text(attribute, _), _]) = (name, tokens) {
                    owner = attribute;
                }
            }
            match **rest {
                [Sign(b'.'), Name(next), ..] => (name, *rest) = (Some(next), &rest[2..]),
                [Sign(b'\n'), Sign(b'.'), Name(next), ..] => {
                    (name, *rest) = (Some(next), &rest[3..])
                }
                [Sign(b'['), Token::Text(next, _) | Name(next), Sign(b']'), ..] => {
                    (name, *rest) = (Some(next), &rest[3..])
                }
                [Sign(b'{'), Token::Text(next, _) | Name(next), Sign(b'}'), ..]
                    if owner == "$ENV" =>
                {
                    (name, *rest) = (Some(next), &rest[3..]);
                }
                [Sign(b'('), ..] if effect_of(owner).is_some() => {
                    name = Some(std::mem::take(&mut owner))
                }
                _ if owner == "/" || value.is_some() => return Ok(value),
                _ => return Ok(Some(UNKNOWN.into())),
            }
        }
    }

    fn arguments(
        &mut self,
        name: &str,
        receiver: Option<&Value>,
        rest: &mut Rest,
    ) -> Result<Vec<Value>> {
        if matches!(name, "forEach" | "map" | "each")
            && let Some(Name(item)) = rest
                .iter()
                .take(4)
                .find(|t| matches!(t, Name(n) if !matches!(*n, "do" | "function" | "async")))
        {
            self.variables
                .insert((*item).into(), receiver.cloned().unwrap_or_else(|| UNKNOWN.into()));
        }
        if eat(rest, Sign(b'(')) {
            return self.group(rest);
        }
        let mut args = Vec::new();
        let needs_no_brackets = matches!(self.language, Ruby | Perl | Language::Other)
            && (effect_of(name).is_some() || name == "glob");
        if needs_no_brackets && matches!(rest.first(), Some(Name(_) | Token::Text(..))) {
            self.shell.descend()?;
            args.extend(self.expression(rest)?);
            while eat(rest, Sign(b',')) {
                args.extend(self.expression(rest)?);
            }
            self.shell.depth -= 1;
        }
        Ok(args)
    }

    fn text(&mut self, text: &str, quote: Quote) -> Result<Value> {
        self.shell.budget.spend(text.len())?;
        let text = escape::decode(text);
        let value = match quote {
            Quote::Plain => return Ok(text.into_owned()),
            Quote::Words => return Ok(array(text.split_whitespace())),
            Quote::Template | Quote::Command => self.filled(&text)?,
        };
        if quote == Quote::Template {
            return Ok(value);
        }
        self.run_commands(&value).map(|()| UNKNOWN.into())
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
            let length = name_length(after);
            let (code, rest) = match opener {
                "$" if !after.starts_with("ENV{") => {
                    (format!("${}", &after[..length]), &after[length..])
                }
                _ => {
                    let (code, rest) = after.split_once('}').unwrap_or((after, ""));
                    (if opener == "$" { format!("${code}}}") } else { code.to_owned() }, rest)
                }
            };
            let hole = self.read(&code)?.unwrap_or_else(|| FRESH.into());
            value = match value.starts_with(ITEM) || hole.starts_with(ITEM) {
                true => self
                    .combined(&value, before, false)
                    .and_then(|start| self.combined(&start, &hole, false))?,
                false => value + before + &hole,
            };
            template = rest;
        }
        self.combined(&value, template, false)
    }
}
