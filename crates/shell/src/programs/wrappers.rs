//! Sees through the programs that [`wrapper_table`](super::wrapper_table) lists.

use super::wrapper_table::{Form, Wrapper, subcommand_wrapper, wrapper};
use super::{Call, is_script_name};
use crate::eval::{Result, Shell, unknown};
use crate::word::{join, with_arguments};
use crate::{Invocation, Options, Word};

impl Shell<'_> {
    /// Follows `call` if it is a wrapper.
    pub(super) fn wrap(&mut self, call: Call) -> Result<bool> {
        if self.wrap_subcommand(call)? {
            return Ok(true);
        }
        match wrapper(call.program) {
            Some(_) if let Some(words) = bsd_script_command(call) => self.spawn(words.to_vec())?,
            Some(wrapper) if matches!(wrapper.form, Form::Builtin | Form::Keyword) => {
                self.unwrap(wrapper, call)?
            }
            Some(wrapper) => self.subshell(|shell| shell.unwrap(wrapper, call))?,
            None => return Ok(false),
        }
        Ok(true)
    }

    fn wrap_subcommand(&mut self, call: Call) -> Result<bool> {
        let Invocation { path, args, global } = Invocation::of(call.program, call.args);
        let [_, subcommand] = path[..] else { return Ok(false) };
        // These also run the programs of installed packages by their bare names.
        let is_package = matches!(call.program, "pnpm" | "yarn" | "bun")
            && matches!(subcommand, "rimraf" | "shx" | "tsx" | "ts-node" | "node");
        let (subcommand, args) = match is_package {
            true => ("exec", &call.args[call.args.len().saturating_sub(args.len() + 1)..]),
            false => (subcommand, args),
        };
        let Some(wrapper) = subcommand_wrapper(call.program, subcommand) else { return Ok(false) };
        self.subshell(|shell| {
            global.values("chdir").try_for_each(|folder| shell.enter(folder.as_str()))?;
            shell.unwrap(wrapper, Call { args, ..call })
        })?;
        Ok(true)
    }

    fn unwrap(&mut self, wrapper: Wrapper, call: Call) -> Result {
        let (options, rest) = split(wrapper, call.args);
        if options.is_inert() {
            return self.print_locations(rest);
        }
        options.values("chdir").try_for_each(|folder| self.enter(folder.as_str()))?;
        options.values("unset").try_for_each(|name| self.unset(name.as_str()))?;
        options.values("code").try_for_each(|code| self.spawn_shell(code.as_str()))?;
        let rest = if wrapper.form == Form::Each { rest } else { self.export_leading(rest)? };
        if let Some(line) = options.value("split") {
            let code = with_arguments(format!("env {}", line.as_str()), rest);
            return self.run_code(&code).map(drop);
        }
        match (wrapper.form, rest) {
            (Form::Shell | Form::ProgramOrShell, []) if !options.has("code") => {
                let code = self.take_stdin();
                self.set_errexit(false)?;
                self.run_script(&code)
            }
            // No program has such a name, so the writer evidently means a command line.
            (Form::Program | Form::ProgramOrShell, [line]) if line.as_str().contains(' ') => {
                self.spawn_shell(line.as_str())
            }
            // Python's `dotenv` has a subcommand, and Node's has none.
            (_, [first, rest @ ..]) if call.program == "dotenv" && first.as_str() == "run" => {
                self.start(Options::leading("", rest).1.to_vec()).map(drop)
            }
            (Form::Each, _) => rest.iter().try_for_each(|code| self.spawn_shell(code.as_str())),
            (_, [flag, code, ..]) if matches!(flag.as_str(), "-c" | "--command") => {
                self.spawn_shell(code.as_str())
            }
            (Form::Joined, _) if !options.has("exec") => self.spawn_shell(&join(rest, ' ')),
            (Form::Keyword, _) => self.call(rest.to_vec()).map(drop),
            (Form::Runner, [first, args @ ..]) => {
                self.run_package(first, args, options.has("module"))
            }
            // With nothing to run, these do work of their own, as in `op read`.
            (form, []) if form == Form::Separated || call.program == "env" => {
                self.print(unknown());
                Ok(())
            }
            _ => self.start(rest.to_vec()).map(drop),
        }
    }

    /// Exports the assignments that `words` start with, and returns the rest.
    fn export_leading<'w>(&mut self, mut words: &'w [Word]) -> Result<&'w [Word]> {
        while let Some((first, rest)) = words.split_first() {
            match self.assign(first.as_str())? {
                Some(name) => self.export(name)?,
                None if matches!(first.as_str(), "-" | "--") => {}
                None => break,
            }
            words = rest;
        }
        Ok(words)
    }

    fn run_package(&mut self, first: &Word, args: &[Word], is_module: bool) -> Result {
        let name = first.as_str();
        let start: Vec<Word> = match name.rsplit_once('@') {
            _ if is_module => vec!["python".into(), "-m".into(), first.clone()],
            _ if name.ends_with(".py") => vec!["python".into(), first.clone()],
            _ if is_script_name(name) && !name.contains('/') => {
                vec![Word::spelled(format!("./{name}"), first.spelling())]
            }
            Some((package, _version)) if !package.is_empty() && !name.contains('/') => {
                vec![package.into()]
            }
            _ => vec![first.clone()],
        };
        let args = args.iter().skip_while(|arg| arg.as_str() == "--").cloned();
        self.spawn(start.into_iter().chain(args).collect())
    }
}

/// The command in `script FILE COMMAND…`, which is how macOS's `script` takes it.
fn bsd_script_command<'c>(call: Call<'c>) -> Option<&'c [Word]> {
    let args = (call.program == "script").then_some(call.args)?;
    let (options, operands) = Options::leading("[code]|command|c= t= T=", args);
    let command = operands.get(1..).filter(|_| !options.has("code"))?;
    (!command.first()?.as_str().starts_with('-')).then_some(command)
}

/// The wrapper's own options, and the words that it runs.
fn split(wrapper: Wrapper, args: &[Word]) -> (Options<'_>, &[Word]) {
    let (options, rest) = Options::leading(wrapper.options, args);
    match wrapper.form {
        Form::Shell if !options.has("user") => (Options::parse(wrapper.options, args), &[]),
        Form::Separated => {
            let is_separator =
                |arg: &Word| matches!(arg.as_str(), "--" | "--args" | "-c" | "--command");
            (Options::default(), args.splitn(2, is_separator).nth(1).unwrap_or_default())
        }
        _ => (options, rest.get(wrapper.skipped..).unwrap_or_default()),
    }
}
