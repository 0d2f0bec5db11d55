//! Follows a parsed line as a shell would, and writes down what it would do.
//!
//! Every branch is followed. Where branches leave a variable or the folder with different values,
//! all are kept, and a command that uses them is followed once for each.

mod braces;
mod builtins;
mod control;
mod errexit;
mod expand;
mod failed_cd;
mod files;
mod parameter;
mod simple;
mod state;
mod streams;
mod unclear;

use std::collections::{BTreeMap, HashSet};
use std::mem;
use std::sync::Arc;

use crate::limits::Budget;
use crate::{Analysis, Environment, Error, MAX_DEPTH, Origin, Place, Target, Why, mark, syntax};
pub use control::Status;
use state::{Choice, State};
pub use state::{array, items};

/// What flows through a pipe or into a file. It may hold [marks](crate::mark).
pub type Text = Arc<str>;

pub type Result<T = ()> = std::result::Result<T, Error>;

/// A shell that runs on paper.
pub struct Shell<'e> {
    pub environment: &'e Environment,
    pub analysis: Analysis,
    pub budget: Budget,
    pub depth: usize,
    pub stdin: Text,
    /// The machine that commands run on now.
    pub place: Place,
    /// What starts them.
    pub origin: Origin,
    /// Whether any code has been read as PowerShell or `cmd`.
    pub has_run_windows: bool,
    stdout: Vec<Text>,
    /// Each write access of an `exec >file`, and how many pieces of `stdout` came before it.
    kept_outputs: Vec<(usize, usize)>,
    /// The folder that the line starts in.
    start: Target,
    state: State,
    /// The states that the shell is left in if the `cd` that has just run fails.
    failed_cds: Vec<State>,
    /// Whether the running command is part of a [condition](Self::as_condition).
    is_in_condition: bool,
    choice: Choice,
    /// What the line has written to files so far, in pieces, so that appending copies nothing.
    files: BTreeMap<Target, Vec<Text>>,
    /// The symbolic links that it has made.
    links: BTreeMap<Target, Target>,
    /// The code that runs when the current shell ends.
    traps: Vec<String>,
    /// The functions, aliases and scripts that are running, so that recursion ends.
    running: Vec<String>,
}

/// One line of text of which nothing is known.
pub fn unknown() -> Text {
    format!("{}\n", mark::UNKNOWN).into()
}

/// Whether `text` is what [`unknown`] returns.
pub fn is_unknown(text: &str) -> bool {
    text.strip_prefix(mark::UNKNOWN) == Some("\n")
}

/// `pieces` as one text. They may all share one large text, so they are paid for first.
fn joined(pieces: &[Text], budget: &mut Budget) -> Result<Text> {
    if let [one] = pieces {
        budget.note(one.len());
        return Ok(one.clone());
    }
    budget.spend(pieces.iter().map(|piece| piece.len() + 1).sum())?;
    Ok(pieces.concat().into())
}

impl<'e> Shell<'e> {
    pub fn analyze(line: &str, environment: &'e Environment) -> Result<Analysis> {
        let mut shell = Self {
            environment,
            analysis: Analysis::default(),
            budget: Budget::for_line(line)?,
            depth: 0,
            stdin: unknown(),
            place: Place::Here,
            origin: Origin::Line,
            has_run_windows: false,
            stdout: Vec::new(),
            kept_outputs: Vec::new(),
            start: Target::of(&environment.cwd),
            state: State::default(),
            failed_cds: Vec::new(),
            is_in_condition: false,
            choice: Choice::default(),
            files: BTreeMap::new(),
            links: BTreeMap::new(),
            traps: Vec::new(),
            running: Vec::new(),
        };
        shell.run_line(environment.dialect, line)?;
        // Many pieces may share one large text, which is read only once.
        let mut seen = HashSet::new();
        let pieces = shell.stdout.iter().filter(|piece| seen.insert(piece.as_ptr()));
        for gap in pieces.flat_map(|it| it.chars()).filter(|&c| mark::is_unknown(c)) {
            shell.analysis.printed.extend(mark::output_of(gap));
            shell.analysis.printed_files.extend(mark::content_of(gap));
            shell.analysis.printed_variables.extend(mark::variable_of(gap));
        }
        Ok(shell.analysis)
    }

    /// Runs `code` in this shell, as `eval` does.
    pub fn run_code(&mut self, code: &str) -> Result<Status> {
        self.budget.spend(code.len())?;
        let script = syntax::parse(code, self.depth)?;
        if script.malformed {
            self.analysis.malformed = true;
            self.note_unclear(Why::Syntax, code);
        }
        let status = self.nested(|shell| shell.run(&script.root))?;
        if let Some(rest) = script.unclosed {
            // The quote may be a stray one. Its own command has been followed, so `:` takes the
            // rest of that.
            self.run_code(&format!(
                ": {}",
                rest.replace(['\'', '"', '`', '{', '}', '[', '(', ')'], "")
            ))?;
        }
        Ok(status)
    }

    /// Goes one level deeper. The caller comes back up.
    pub fn descend(&mut self) -> Result {
        self.depth += 1;
        if self.depth > MAX_DEPTH { Err(Error::TooDeep) } else { Ok(()) }
    }

    /// Does `work` one level deeper.
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.descend()?;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// Does `work` in a copy of this shell, whose variables and folder are lost afterwards.
    pub fn subshell<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (state, traps) = (self.state.clone(), mem::take(&mut self.traps));
        let (kept, is_in_condition) = (self.kept_outputs.len(), self.is_in_condition);
        let result = work(self)?;
        for trap in mem::take(&mut self.traps) {
            self.run_code(&trap)?;
        }
        self.close_kept_streams(kept)?;
        (self.state, self.traps, self.is_in_condition) = (state, traps, is_in_condition);
        self.failed_cds.clear();
        Ok(result)
    }

    /// Does `work` in a shell on another machine, which has none of this one's variables, files
    /// and links.
    pub fn on_machine(&mut self, place: Place, work: impl FnOnce(&mut Self) -> Result) -> Result {
        let (files, links) = (mem::take(&mut self.files), mem::take(&mut self.links));
        let outer = mem::replace(&mut self.place, place);
        self.subshell(|shell| {
            shell.state = State::default();
            work(shell)
        })?;
        (self.files, self.links, self.place) = (files, links, outer);
        Ok(())
    }

    /// Does `work` on behalf of the command at `index`. The commands that it starts, and the
    /// unknown text that it prints, are then known to come from that command.
    pub fn as_command<T>(
        &mut self,
        index: usize,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = mem::replace(&mut self.origin, Origin::StartedBy(index));
        let printed = self.stdout.len();
        let result = self.nested(work)?;
        let is_untraced = |piece: &&mut Text| piece.strip_prefix(mark::has_no_source) == Some("\n");
        for piece in self.stdout[printed..].iter_mut().filter(is_untraced) {
            *piece = format!("{}\n", mark::output(index)).into();
        }
        self.origin = outer;
        Ok(result)
    }

    /// Does `work` unless `name` is already running within itself.
    pub fn unless_recursive(
        &mut self,
        name: &str,
        work: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        if self.running.iter().filter(|running| *running == name).count() < 2 {
            self.running.push(name.to_owned());
            work(self)?;
            self.running.pop();
        }
        Ok(())
    }

    /// Does `work` with `stdin` as its input.
    pub fn fed<T>(&mut self, stdin: Text, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = mem::replace(&mut self.stdin, stdin);
        let result = work(self);
        self.stdin = outer;
        result
    }

    /// Takes the input, so that a shell which runs it does not find it there again.
    pub fn take_stdin(&mut self) -> Text {
        mem::replace(&mut self.stdin, unknown())
    }

    /// Does `work` and returns what it prints.
    pub fn capture<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Text)> {
        let outer = mem::take(&mut self.stdout);
        let result = work(self)?;
        let pieces = mem::replace(&mut self.stdout, outer);
        Ok((result, joined(&pieces, &mut self.budget)?))
    }

    pub fn print(&mut self, text: impl Into<Text>) {
        self.stdout.push(text.into());
    }

    pub fn print_line(&mut self, line: impl std::fmt::Display) {
        self.print(format!("{line}\n"));
    }
}
