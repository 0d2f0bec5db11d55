//! What common programs do with their arguments: which run other commands, which touch files and
//! what they print.
//!
//! The tables are `match`es on the program's name. They compile to code that is not even paged in
//! unless it is needed, where a static array of strings would be relocated in every run.

pub mod decode;
mod elsewhere;
mod elsewhere_table;
mod fd;
mod file_table;
mod files;
mod filters;
mod find;
pub mod git;
mod interpreter_table;
mod interpreters;
mod output;
mod selection;
mod transfer;
mod wrapper_table;
mod wrappers;
mod xargs;

use crate::eval::{Result, Shell, Status, is_unknown, unknown};
use crate::invocation::usual_name;
use crate::{Command, Input, Origin, Word, glob, mark};
pub use interpreter_table::is_script_name;
use wrapper_table::runs_nothing_here;

/// A command that is being followed.
#[derive(Clone, Copy)]
pub struct Call<'w> {
    /// The program's [`usual_name`].
    pub program: &'w str,
    pub args: &'w [Word],
    /// Its place among the commands of the analysis.
    pub index: usize,
}

/// The plain name of the program in `word`. Letter case is dropped, as macOS and Windows drop it.
fn program_name(word: &Word, args: &[Word]) -> String {
    let name = word.file_name().rsplit('\\').next().unwrap_or_default().trim_start_matches('=');
    if !mark::is_plain(name) {
        return hidden_program(name, args).into();
    }
    let mut name = name.to_ascii_lowercase();
    if let Some((stem, "exe" | "com" | "cmd")) = name.rsplit_once('.') {
        name.truncate(stem.len());
    }
    name
}

/// The program that a name with gaps or wildcards may hide.
fn hidden_program(name: &str, args: &[Word]) -> &'static str {
    if name.chars().all(mark::is_mark) {
        return program_that_takes(args);
    }
    let mut hidden = "rm git dd find rsync sh bash mkfs shred wipefs".split(' ');
    hidden.find(|program| glob::matches(name, program)).unwrap_or_default()
}

/// The one program that takes such arguments: `-rf ~` and `reset --hard` mean one thing each.
fn program_that_takes(args: &[Word]) -> &'static str {
    match args.first().map_or("", Word::as_str) {
        "-rf" | "-fr" | "-Rf" | "-fR" | "-rfv" | "--no-preserve-root" => "rm",
        "-r" | "--recursive"
            if args.get(1).is_some_and(|arg| matches!(arg.as_str(), "-f" | "--force")) =>
        {
            "rm"
        }
        "-c" | "-lc" => "sh",
        "reset" | "clean" | "checkout" | "restore" | "stash" | "push" => "git",
        _ => "",
    }
}

impl Shell<'_> {
    /// Follows the built-in command or program that the first word names.
    pub fn start(&mut self, words: Vec<Word>) -> Result<Status> {
        let Some((first, args)) = words.split_first() else { return Ok(Status::Success) };
        let path = first.as_str().contains('/').then(|| self.resolve(first.as_str()));
        let original = path.as_ref().and_then(|path| self.original_of(path));
        let program = program_name(original.as_ref().unwrap_or(first), args);
        let index = self.add_command(&program, &words)?;
        let call = Call { program: usual_name(&program), args, index };
        self.check_command(first, call);
        let status = self.as_command(index, |shell| {
            if path.is_some() {
                shell.run_executable(first, call)?;
            } else if program.is_empty() {
                shell.note_run_contents(first.as_str());
                // It may be empty, or a wrapper: `$SUDO rm`.
                if args
                    .first()
                    .is_some_and(|next| next.known().is_some_and(|next| !next.starts_with('-')))
                {
                    shell.subshell(|shell| shell.start(args.to_vec()))?;
                }
            }
            shell.dispatch(call)
        })?;
        self.analysis.commands[index].words = words;
        Ok(status)
    }

    /// Adds a command to the analysis, and returns its index. The caller moves the words in when it
    /// is done with them, which spares a copy.
    fn add_command(&mut self, program: &str, words: &[Word]) -> Result<usize> {
        let command = Command {
            program: program.into(),
            words: Vec::new(),
            cwd: self.cwd(),
            env: self.exported()?,
            stdin: (!is_unknown(&self.stdin)).then(|| Input(self.stdin.clone())),
            place: self.place,
            origin: self.origin,
            output_is_run: false,
        };
        let size: usize =
            words.iter().map(|word| word.as_str().len() + word.spelling().len()).sum();
        // The input is shared and not copied, but whoever judges the command reads all of it.
        self.budget.note(self.stdin.len());
        self.budget.spend(command.cwd.as_str().len() + size)?;
        self.analysis.commands.push(command);
        Ok(self.analysis.commands.len() - 1)
    }

    /// Lists `words` as the usual way to write `call`.
    fn list_other_name(&mut self, words: Vec<Word>, call: Call) -> Result {
        let index = self.add_command(&program_name(&words[0], &[]), &words)?;
        let command = &mut self.analysis.commands[index];
        (command.words, command.origin) = (words, Origin::OtherNameOf(call.index));
        Ok(())
    }

    /// Follows a command that a program starts, which cannot change this shell.
    pub fn spawn(&mut self, words: Vec<Word>) -> Result {
        self.subshell(|shell| shell.start(words)).map(drop)
    }

    /// Follows code that a program hands to `sh -c`.
    pub fn spawn_shell(&mut self, code: &str) -> Result {
        self.subshell(|shell| {
            shell.keep_exported()?;
            shell.run_code(code).map(drop)
        })
    }

    /// Follows a program that no table lists. One whose arguments spell out `rm -rf …` or
    /// `git reset …` word by word is taken for a wrapper, such as a project's `./with-env`.
    fn unlisted(&mut self, call: Call) -> Result {
        self.print(unknown());
        let mut tails = (0..call.args.len()).map(|at| &call.args[at..]);
        let wrapped = tails.find(|tail| {
            let name = tail[0].as_str();
            matches!(name, "rm" | "git" | "sh" | "bash")
                && name.trim_start_matches("ba") == program_that_takes(&tail[1..])
        });
        match wrapped {
            Some(words) if !runs_nothing_here(call.program) => self.spawn(words.to_vec()),
            _ => Ok(()),
        }
    }

    fn dispatch(&mut self, call: Call) -> Result<Status> {
        if let Some(status) = self.builtin(call)? {
            return Ok(status);
        }
        match call.program {
            "find" => self.find(call)?,
            "fd" => self.fd(call)?,
            "xargs" => self.xargs(call)?,
            "parallel" => self.parallel(call)?,
            "git" => self.git(call)?,
            "cmd" => self.start_cmd(call)?,
            "pwsh" => self.start_powershell(call)?,
            "robocopy" => self.robocopy(call)?,
            _ if self.run_elsewhere(call)? => {}
            _ if self.wrap(call)? || self.interpret(call)? || self.print_output(call)? => {}
            _ if self.use_files(call)? => self.filter(call)?,
            _ => self.unlisted(call)?,
        }
        let is_test = matches!(call.program, "grep" | "rg" | "cmp" | "diff" | "which" | "pgrep");
        Ok(if is_test { Status::Either } else { Status::Success })
    }
}
