//! PowerShell's syntax, followed as it is read. Every block counts as run, where it stands.

use super::cmdlets::{is_program, is_web_method};
use crate::AccessKind;
use crate::eval::{Result, Shell, Text, array, items, unknown};
use crate::mark::{ITEM, UNKNOWN};

fn eat(rest: &mut &str, token: &str) -> bool {
    rest.strip_prefix(token).map(|after| *rest = after).is_some()
}

fn take_while<'c>(rest: &mut &'c str, keep: impl Fn(char) -> bool) -> &'c str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(|c| !keep(c)).unwrap_or(rest.len()));
    taken
}

fn take_through<'c>(rest: &mut &'c str, end: &str) -> &'c str {
    let taken;
    (taken, *rest) = rest.split_once(end).unwrap_or((rest, ""));
    taken
}

fn skip_blanks(rest: &mut &str) {
    loop {
        take_while(rest, |c| c.is_whitespace() && c != '\n');
        if eat(rest, "<#") {
            take_through(rest, "#>");
        } else if eat(rest, "#") {
            take_while(rest, |c| c != '\n');
        } else if !eat(rest, "`\n") && !eat(rest, "`\r\n") {
            return;
        }
    }
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == ':'
}

/// Printed lines as one value.
fn value_of(text: &str) -> String {
    match text.trim_end() {
        lines if lines.contains('\n') => array(lines.lines()),
        line => line.to_owned(),
    }
}

impl Shell<'_> {
    pub(super) fn run_powershell(&mut self, mut code: &str) -> Result {
        while !code.is_empty() {
            self.statements(&mut code)?;
        }
        Ok(())
    }

    /// Statements up to a closing bracket.
    fn statements(&mut self, rest: &mut &str) -> Result {
        self.nested(|shell| {
            loop {
                let separator = take_while(rest, |c| c.is_whitespace() || ";&|".contains(c));
                shell.settle_failed_cd(!separator.contains("&&"));
                skip_blanks(rest);
                if rest.is_empty() || eat(rest, ")") || eat(rest, "}") {
                    return Ok(());
                }
                shell.statement(rest)?;
            }
        })
    }

    fn statement(&mut self, rest: &mut &str) -> Result {
        self.budget.spend(0)?;
        // `$x = …`, or the `$x in …` of `foreach`.
        let mut after = *rest;
        let name = if eat(&mut after, "$") { take_while(&mut after, is_name) } else { "" };
        skip_blanks(&mut after);
        if name.is_empty() || !(eat(&mut after, "=") || eat(&mut after, "in ")) {
            let output = self.ps_pipeline(rest)?;
            self.print(output);
            return Ok(());
        }
        *rest = after;
        let value = value_of(&self.ps_pipeline(rest)?);
        match name.to_ascii_uppercase().as_str() {
            // It is read-only, so the assignment fails and the script goes on with the old value.
            "HOME" => Ok(()),
            name => match name.strip_prefix("ENV:") {
                Some(name) => self.assign_value(name, value).and_then(|()| self.export(name)),
                None => self.assign_value(name, value),
            },
        }
    }

    fn ps_pipeline(&mut self, rest: &mut &str) -> Result<Text> {
        let mut piped: Option<Text> = None;
        loop {
            if let Some(input) = &piped {
                self.set("_", value_of(input))?;
            }
            let input = piped.clone().unwrap_or_else(unknown);
            let ((), output) = self.fed(input, |shell| {
                shell.capture(|shell| shell.ps_command(rest, piped.is_some()))
            })?;
            self.budget.spend(output.len())?;
            if rest.starts_with("||") || !eat(rest, "|") {
                return Ok(output);
            }
            take_while(rest, char::is_whitespace);
            piped = Some(output);
        }
    }

    fn ps_command(&mut self, rest: &mut &str, is_piped: bool) -> Result {
        skip_blanks(rest);
        let is_value = rest.starts_with(['$', '\'', '"', '(', '@']);
        let is_called = eat(rest, ". ");
        let mut words = Vec::new();
        loop {
            skip_blanks(rest);
            if rest.is_empty() || rest.starts_with([';', '\n', '|', '&', ')', '}']) {
                break;
            } else if eat(rest, "{") {
                let ((), output) = self.capture(|shell| shell.statements(rest))?;
                // What a filter's block yields is its test, and no output.
                if !words.first().is_some_and(|name: &String| {
                    name == "?" || name.to_lowercase().starts_with("where")
                }) {
                    self.print(output);
                }
            } else if eat(rest, "2>&1") || eat(rest, "*>&1") || eat(rest, ",") {
            } else if ["2>", "*>", ">"].iter().any(|sign| eat(rest, sign)) {
                eat(rest, ">");
                skip_blanks(rest);
                let file = self.ps_word(rest)?;
                let file = self.windows_path(&file);
                self.touch(AccessKind::Write, &file, None)?;
            } else {
                let word = self.ps_word(rest)?;
                self.budget.spend(word.len())?;
                words.extend(items(&word).map(String::from));
            }
        }
        // A quoted program is called by an `&`, which is skipped like a separator. So a value
        // counts as a command where it has arguments that are no operators.
        let is_operator = |word: &String| {
            word == "+" || matches!(&*word.to_ascii_lowercase(), "-eq" | "-ne" | "-like" | "-match")
        };
        if is_value
            && !is_called
            && (words.len() < 2 || words.iter().any(is_operator) || !is_program(&words[0]))
        {
            match words.iter().any(|word| word == "+") {
                true => self.print_line(
                    words.iter().filter(|word| *word != "+").cloned().collect::<String>(),
                ),
                false => words.iter().for_each(|word| self.print_line(word)),
            }
            return Ok(());
        }
        self.cmdlet(&words, is_piped)
    }

    fn ps_word(&mut self, rest: &mut &str) -> Result<String> {
        let mut word = String::new();
        let ends = |c: char| c.is_whitespace() || ";|&){},>".contains(c);
        let quote = rest.chars().next().filter(|c| matches!(c, '"' | '\''));
        while !rest.is_empty() && !rest.starts_with(ends) {
            let part = if eat(rest, "@'") {
                take_through(rest, "\n'@").trim_start().to_owned()
            } else if eat(rest, "@\"") {
                self.expandable(&mut take_through(rest, "\n\"@"), None)?
            } else if eat(rest, "'") {
                take_through(rest, "'").to_owned() + if rest.starts_with('\'') { "'" } else { "" }
            } else if eat(rest, "\"") {
                self.expandable(rest, Some('"'))?
            } else if rest.starts_with('(') && !word.is_empty() && !word.ends_with('@') {
                // The arguments of a method, or the head of `if(…)`.
                return Ok(format!("{ITEM}{word}{}", array(items(&self.ps_part(rest)?))));
            } else if rest.starts_with(['$', '(', '`']) || rest.starts_with("@(") {
                let value = self.ps_part(rest)?;
                self.property(value, rest)?
            } else {
                let first = &rest[..rest.ceil_char_boundary(1)];
                *rest = &rest[first.len()..];
                first.to_owned() + take_while(rest, |c| !ends(c) && !"'\"$(`".contains(c))
            };
            word = self.appended(word, &part)?;
            // A word that starts as a string ends with it, and a backslash escapes no quote. So
            // `"rd /s \"$p\""` is the two words `rd /s \` and `$p\`.
            if quote.is_some_and(|quote| !rest.starts_with([quote, '.', '+'])) {
                break;
            }
        }
        Ok(word)
    }

    /// `word` followed by `part`. Where one is a list, the other goes with each of its items.
    fn appended(&mut self, word: String, part: &str) -> Result<String> {
        self.budget.spend(part.len())?;
        if !word.starts_with(ITEM) && !part.starts_with(ITEM) {
            return Ok(word + part);
        }
        self.budget.spend(word.len().saturating_mul(part.len()) / 8)?;
        Ok(match part.starts_with(ITEM) {
            true => items(part).map(|item| format!("{ITEM}{word}{item}")).collect(),
            false => items(&word).map(|item| format!("{ITEM}{item}{part}")).collect(),
        })
    }

    /// A variable, a subexpression or an escaped character.
    fn ps_part(&mut self, rest: &mut &str) -> Result<String> {
        if eat(rest, "`") {
            let escaped;
            (escaped, *rest) = rest.split_at(rest.ceil_char_boundary(1));
            return Ok(escaped.to_owned());
        }
        if ["$(", "@(", "("].iter().any(|opener| eat(rest, opener)) {
            return self.capture(|shell| shell.statements(rest)).map(|((), text)| value_of(&text));
        }
        eat(rest, "$");
        let name = if eat(rest, "{") { take_through(rest, "}") } else { take_while(rest, is_name) };
        Ok(if name.is_empty() { "$".into() } else { self.windows_variable(name) })
    }

    fn property(&mut self, value: String, rest: &mut &str) -> Result<String> {
        if !rest.strip_prefix('.').is_some_and(|name| name.starts_with(char::is_alphabetic)) {
            return Ok(value);
        }
        eat(rest, ".");
        match &*take_while(rest, char::is_alphanumeric).to_ascii_lowercase() {
            "fullname" | "path" | "name" | "pspath" | "content" => Ok(value),
            method if is_web_method(method) && rest.starts_with('(') => {
                let args: Vec<_> = items(&self.ps_part(rest)?).map(String::from).collect();
                let ((), output) = self.capture(|shell| shell.web_client(method, &args))?;
                Ok(value_of(&output))
            }
            "delete" if eat(rest, "($true)") => {
                self.start_posix("rm -r --", items(&value)).map(|()| String::new())
            }
            _ => Ok(UNKNOWN.into()),
        }
    }

    fn expandable(&mut self, rest: &mut &str, closer: Option<char>) -> Result<String> {
        let mut text = String::new();
        loop {
            let plain = take_while(rest, |c| c != '$' && c != '`' && Some(c) != closer);
            text = self.appended(text, plain)?;
            if rest.is_empty() || eat(rest, "\"") {
                return Ok(text);
            }
            let part = if eat(rest, "`n") { "\n".into() } else { self.ps_part(rest)? };
            text = self.appended(text, &part)?;
        }
    }
}
