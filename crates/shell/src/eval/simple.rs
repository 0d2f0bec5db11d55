//! A simple command: its assignments, its words, and the function or program that they name.

use super::state::{ARGUMENTS, array, items};
use super::streams::Streams;
use super::{Result, Shell, Status};
use crate::mark::{self, ITEM};
use crate::syntax::{Part, RawWord, Redirect, RedirectKind, name_length};
use crate::word::with_arguments;
use crate::{Target, Why, Word};

/// `name=value`, `name+=value` or `name[index]=value`.
pub struct Assignment<'a> {
    pub name: &'a str,
    operator: &'a str,
    pub value: &'a str,
}

impl<'a> Assignment<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let (name, rest) = text.split_at(name_length(text));
        let length = match rest.as_bytes() {
            [b'=', ..] => 1,
            [b'+', b'=', ..] => 2,
            [b'[', ..] => rest.find("]=")? + 2,
            _ => return None,
        };
        let (operator, value) = rest.split_at(length);
        (!name.is_empty()).then_some(Self { name, operator, value })
    }
}

/// A command with all of its expansions done.
struct Expanded {
    words: Vec<Word>,
    streams: Streams,
    /// The folder, where the shell may be in several.
    folder: Option<Target>,
}

impl Shell<'_> {
    pub(super) fn simple(&mut self, words: &[RawWord], redirects: &[Redirect]) -> Result<Status> {
        let count =
            words.iter().take_while(|word| Assignment::parse(word.source).is_some()).count();
        let (assignments, written) = words.split_at(count);
        let commands = self.each_choice(|shell| {
            let folder = shell.is_in_several_folders().then(|| shell.cwd());
            Ok(Expanded {
                words: shell.expand_all(written)?,
                streams: shell.open(redirects)?,
                folder,
            })
        })?;
        self.any_of(commands, |shell, Expanded { words, streams, folder }| {
            folder.map_or(Ok(()), |folder| shell.set_cwd(&folder))?;
            let mut saved = Vec::new();
            for word in assignments {
                let name = &word.source[..name_length(word.source)];
                if word.source[name.len()..].starts_with('[') {
                    shell.note_unclear(Why::Construct, word.source);
                }
                let slot = shell.save(name);
                let values = shell.each_choice(|shell| {
                    let text = shell.expand_whole(word)?;
                    Ok(Assignment::parse(&text).map(|assignment| shell.assigned(&assignment)))
                })?;
                shell.assign_any_of(name, values.into_iter().flatten().collect())?;
                if !words.is_empty() {
                    shell.export(name)?;
                    saved.push((name, slot));
                }
            }
            // In `d=/ rm -r $d` the old value is used, but the writer evidently means the new one.
            if saved.iter().any(|(name, _)| written.iter().any(|word| mentions(word, name))) {
                shell.subshell(|shell| shell.simple(written, &[]))?;
            }
            // `$(< file)` is the file's content.
            let is_only_input = matches!(redirects, [Redirect { kind: RedirectKind::Read(_), .. }])
                && assignments.is_empty()
                && written.is_empty();
            if matches!(&words[..], [only] if only.as_str() == "exec") {
                shell.keep_streams(&streams);
            }
            let status = shell.with_streams(streams, |shell| {
                if is_only_input {
                    let content = shell.take_stdin();
                    shell.print(content);
                }
                shell.call(words)
            })?;
            saved.into_iter().rev().try_for_each(|(name, slot)| shell.restore(name, slot))?;
            Ok(status)
        })
    }

    /// The value that `assignment` leaves in its variable.
    fn assigned(&mut self, assignment: &Assignment) -> String {
        let Assignment { name, operator, value } = *assignment;
        if operator == "=" {
            return value.to_owned();
        }
        let old = self.lookup(name).unwrap_or_default();
        match operator {
            "+=" if !value.starts_with(ITEM) => old + value,
            _ => array(items(&old).chain(items(value))),
        }
    }

    /// Carries out `text` if it is an assignment, and returns the variable's name.
    pub fn assign<'t>(&mut self, text: &'t str) -> Result<Option<&'t str>> {
        let Some(assignment) = Assignment::parse(text) else { return Ok(None) };
        let value = self.assigned(&assignment);
        self.budget.spend(value.len())?;
        self.assign_value(assignment.name, value).map(|()| Some(assignment.name))
    }

    pub(super) fn define(&mut self, name: &str, body: &str) -> Result {
        self.budget.spend(body.len())?;
        self.note_unclear(Why::Construct, &format!("{name}()"));
        self.set(&function_slot(name), body)
    }

    /// Runs the alias, function or program that the first word names.
    pub fn call(&mut self, words: Vec<Word>) -> Result<Status> {
        let Some((name, args)) = words.split_first() else { return Ok(Status::Success) };
        // Bash expands aliases only on request, so the command counts with and without.
        if let Some(alias) = self.lookup(&alias_slot(name.spelling())) {
            let code = with_arguments(alias, args);
            self.unless_recursive(name.as_str(), |shell| shell.run_code(&code).map(drop))?;
        }
        let bodies = self.each_choice(|shell| Ok(shell.lookup(&function_slot(name.as_str()))))?;
        let is_body = |body: &String| !body.is_empty() && !body.starts_with(mark::is_unknown);
        let is_certain = bodies.iter().all(|body| body.as_ref().is_some_and(is_body));
        for body in bodies.into_iter().flatten().filter(is_body) {
            self.unless_recursive(name.as_str(), |shell| shell.call_function(&body, args))?;
        }
        if is_certain { Ok(Status::Success) } else { self.start(words) }
    }

    fn call_function(&mut self, body: &str, args: &[Word]) -> Result {
        let (arguments, locals, has_exited) =
            (self.save(ARGUMENTS), self.save(LOCALS), self.state.has_exited);
        let outer = self.state.clone();
        self.set_arguments(args)?;
        self.set(LOCALS, "")?;
        self.run_code(body)?;
        let names = self.variable(LOCALS);
        // A local that hides nothing stays, for a trap that the function set.
        for (name, slot) in items(&names).filter_map(|name| Some((name, outer.slot(name)?))) {
            self.restore(name, Some(slot))?;
        }
        self.state.has_exited = has_exited;
        self.restore(LOCALS, locals)?;
        self.restore(ARGUMENTS, arguments)
    }
}

fn mentions(word: &RawWord, name: &str) -> bool {
    let is_match =
        |part: &Part| matches!(part, Part::Parameter(parameter) if parameter.name == name);
    word.parts.iter().any(|part| {
        is_match(part) || matches!(part, Part::Double(parts) if parts.iter().any(is_match))
    })
}

/// The names that the running function has made local, as an array.
pub const LOCALS: &str = "local names";

pub fn function_slot(name: &str) -> String {
    [name, "()"].concat()
}

pub fn alias_slot(name: &str) -> String {
    ["alias ", name].concat()
}
