//! The commands that change the shell itself.

use super::simple::{LOCALS, alias_slot, function_slot};
use super::state::{ARGUMENTS, array, items};
use super::{Result, Shell, Status};
use crate::mark::{self, ITEM, UNKNOWN};
use crate::programs::Call;
use crate::word::join;
use crate::{AccessKind, Options, Word};

/// The folders that `pushd` has left, as an array with the latest first.
const FOLDER_STACK: &str = "folder stack";

impl Shell<'_> {
    /// Runs `call` if it is a built-in command.
    pub fn builtin(&mut self, call: Call) -> Result<Option<Status>> {
        let args = call.args;
        match call.program {
            "cd" | "chdir" | "pushd" => self.change_folder(call)?,
            "popd" => {
                let stack = self.lookup(FOLDER_STACK).unwrap_or_else(|| UNKNOWN.into());
                self.set(FOLDER_STACK, array(items(&stack).skip(1)))?;
                self.enter(items(&stack).next().unwrap_or("."))?;
            }
            // These list all variables.
            "set" | "export" | "declare" | "typeset"
                if args.iter().all(|it| matches!(it.as_str(), "-p" | "-x"))
                    && (call.program != "set" || args.is_empty()) =>
            {
                self.print(super::unknown())
            }
            "export" | "local" | "declare" | "typeset" | "readonly" => self.declare(call)?,
            "unset" => {
                for name in Options::parse("", args).operands {
                    self.unset(name.as_str())?;
                    self.restore(&function_slot(name.as_str()), None)?;
                }
            }
            "set" => {
                self.apply_errexit_options(args)?;
                let (options, rest) = Options::leading("o=", args);
                if options.separator.is_some()
                    || rest.first().is_some_and(|w| !w.value.starts_with('+'))
                {
                    self.set_arguments(rest)?;
                }
            }
            "shift" => {
                let count = args.first().and_then(|count| count.value.parse().ok()).unwrap_or(1);
                if let Some(arguments) = self.lookup(ARGUMENTS) {
                    self.budget.spend(arguments.len())?;
                    self.set(ARGUMENTS, array(items(&arguments).skip(count)))?;
                }
            }
            "read" | "mapfile" | "readarray" => self.read_variables(call)?,
            "alias" => {
                for (name, code) in args.iter().filter_map(|arg| arg.value.split_once('=')) {
                    self.set(&alias_slot(name), code)?;
                }
            }
            "hash" => {
                if let [flag, path, name] = args
                    && flag.as_str() == "-p"
                {
                    self.set(&alias_slot(name.as_str()), path.as_str())?;
                }
            }
            "eval" => self.run_script(&join(Options::leading("", args).1, ' '))?,
            "source" | "." => self.source(call)?,
            "trap" => {
                if let [code, _, ..] = Options::leading("", args).1 {
                    self.traps.push(code.value.clone());
                }
            }
            "exit" | "return" | "continue" | "break" => self.state.has_exited = true,
            "true" | ":" | "wait" | "shopt" | "umask" | "sleep" => {}
            "false" | "test" | "[" => return Ok(Some(Status::Either)),
            _ => return Ok(None),
        }
        Ok(Some(Status::Success))
    }

    fn change_folder(&mut self, call: Call) -> Result {
        let (before, old) = (self.state.clone(), self.cwd());
        let folder = match Options::leading("", call.args).1.first().map(Word::as_str) {
            None => self.variable("HOME"),
            Some("-") => self.variable("OLDPWD"),
            Some(folder) => folder.to_owned(),
        };
        if call.program == "pushd" {
            let stack = self.lookup(FOLDER_STACK).unwrap_or_default();

            self.set(FOLDER_STACK, array([old.as_str()]) + &stack)?;
        }
        self.set("OLDPWD", old.as_str())?;
        self.enter(&folder)?;
        self.check_cd(before)
    }

    /// Makes `folder` the working folder.
    pub fn enter(&mut self, folder: &str) -> Result {
        let folder = self.resolve(&format!("{}/", if folder.is_empty() { "." } else { folder }));
        self.budget.spend(folder.as_str().len())?;
        self.set_cwd(&folder)
    }

    fn declare(&mut self, call: Call) -> Result {
        let options = Options::parse("x f g n", call.args);
        for word in &options.operands {
            let name = match self.assign(word.as_str())? {
                Some(name) if options.has("n") => self.set(name, UNKNOWN).map(|()| name)?,
                Some(name) => name,
                None if options.has("f") => &function_slot(word.as_str()),
                None => word.as_str(),
            };
            self.analysis.assigned.insert(name.into());
            if call.program == "export" || options.has("x") {
                self.export(name)?;
            } else if call.program != "readonly" && !options.has("g") {
                let locals = self.lookup(LOCALS).unwrap_or_default();

                self.set(LOCALS, format!("{locals}{ITEM}{name}"))?;
            }
        }
        Ok(())
    }

    /// Gives each variable all the values that some line of the input would.
    fn read_variables(&mut self, call: Call) -> Result {
        let spec =
            if call.program == "read" { "a= d= i= n= N= p= t= u=" } else { "d= n= O= s= u=" };
        let options = Options::parse(spec, call.args);
        let input = if options.has("u") { super::unknown() } else { self.stdin.clone() };
        self.budget.spend(input.len())?;
        let lines = || input.split(['\n', '\0']).filter(|line| !line.is_empty());
        let mut names: Vec<_> = options.operands.iter().map(|name| name.as_str()).collect();
        if call.program != "read" {
            return self.assign_value(names.first().unwrap_or(&"MAPFILE"), array(lines()));
        }
        let separators = self.separators();
        let splits = |c| separators.contains(c);
        if let Some(name) = options.value("a") {
            return self
                .assign_value(name.as_str(), array(lines().flat_map(|line| line.split(splits))));
        }
        names.extend(names.is_empty().then_some("REPLY"));
        for (index, name) in names.iter().enumerate() {
            self.budget.spend(input.len())?;
            let field = |line: &str| match line.trim().splitn(names.len(), splits).nth(index) {
                None if !mark::is_plain(line) => UNKNOWN.into(),
                field => field.unwrap_or_default().trim().to_owned(),
            };
            let values: Vec<_> = lines().map(field).collect();
            self.assign_any_of(name, if values.is_empty() { vec![String::new()] } else { values })?;
        }
        Ok(())
    }

    fn source(&mut self, call: Call) -> Result {
        let Some((script, args)) = Options::leading("", call.args).1.split_first() else {
            return Ok(());
        };
        let code = self.read(AccessKind::Execute, script, Some(call.index))?;
        if !args.is_empty() {
            self.set_arguments(args)?;
        }
        self.run_script(&code)
    }

    /// Runs `code` in this shell, unless it is unknown or has started itself again.
    pub fn run_script(&mut self, code: &str) -> Result {
        if mark::is_all_unknown(code.trim_end()) {
            self.note_run_contents(code);
            self.print(super::unknown());
            return Ok(());
        }
        self.unless_recursive(code, |shell| shell.run_code(code).map(drop))
    }
}
