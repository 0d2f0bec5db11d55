//! PowerShell and `cmd`, as far as it takes to find their commands and what they delete or write.
//!
//! Their own commands are turned into the POSIX ones that do the same, so that one set of tables
//! serves every shell.

mod cmd;
mod cmdlets;
mod powershell;

use crate::eval::{Result, Shell};
use crate::programs::{Call, decode};
use crate::word::join;
use crate::{AccessKind, Command, Dialect, Why, Word, mark};

/// The other shell that `command`, which was read as POSIX, was evidently written for. Agents on
/// Windows run PowerShell under a tool that they still call Bash.
fn evident_dialect(command: &Command) -> Option<Dialect> {
    let any = |is_match: fn(&str) -> bool| {
        command.args().iter().any(|arg| is_match(&arg.spelling().to_lowercase()))
    };
    let is_foreign = |arg: &str| {
        let arg = arg.trim_start_matches(['"', '\'']);
        arg.starts_with("-rec")
            || arg.starts_with("$env:")
            || arg.starts_with("..\\")
            || arg.starts_with("~\\")
            || arg.get(1..3) == Some(":\\")
    };
    match command.program.as_str() {
        "rd" | "rmdir" | "del" | "erase"
            if any(|arg| arg == "/s" || arg.starts_with("/s/") || arg.ends_with("/q/s")) =>
        {
            Some(Dialect::Cmd)
        }
        "remove-item" | "ri" | "invoke-expression" | "start-process" | "new-object"
        | "invoke-webrequest" | "invoke-restmethod" | "iwr" | "irm" => Some(Dialect::PowerShell),
        "rd" | "rmdir" | "del" | "erase" | "rm" | "cd" if any(is_foreign) => {
            Some(Dialect::PowerShell)
        }
        _ => None,
    }
}

/// Whether `text` is a command with arguments, and not a path with a space in it.
fn is_command_line(text: &str) -> bool {
    text.split_once(' ').is_some_and(|(name, _)| !name.contains(['\\', '/', ':']))
}

impl Shell<'_> {
    /// Runs a whole line, in its own dialect and in any other that it was evidently written for.
    pub fn run_line(&mut self, dialect: Dialect, line: &str) -> Result {
        self.subshell(|shell| shell.run_dialect(dialect, line))?;
        let evident = self.analysis.commands.iter().find_map(evident_dialect);
        match evident.filter(|_| dialect == Dialect::Posix && !self.has_run_windows) {
            Some(dialect) => self.run_dialect(dialect, line),
            None => Ok(()),
        }
    }

    fn run_dialect(&mut self, dialect: Dialect, code: &str) -> Result {
        self.budget.spend(code.len())?;
        if dialect != Dialect::Posix {
            self.has_run_windows = true;
            self.note_unclear(Why::Dialect, code);
        }
        self.nested(|shell| match dialect {
            Dialect::Posix => shell.run_code(code).map(drop),
            Dialect::PowerShell => shell.run_powershell(code),
            Dialect::Cmd => shell.run_cmd(code),
        })
    }

    /// Follows `cmd /c …`.
    pub fn start_cmd(&mut self, call: Call) -> Result {
        let is_switch = |arg: &Word| {
            matches!(arg.as_str().trim_start_matches('/'), "c" | "C" | "k" | "K" | "r")
        };
        let quoted = |word: &Word| match word.as_str().contains(' ') {
            true => format!("\"{}\"", word.as_str()).into(),
            false => word.clone(),
        };
        let code = match call.args.splitn(2, is_switch).nth(1) {
            // It takes off the quotes around a whole line.
            Some([line]) => {
                let inside =
                    line.as_str().strip_prefix('"').and_then(|line| line.strip_suffix('"'));
                inside.unwrap_or(line.as_str()).to_owned()
            }
            // It does the same where more words follow the quotes, unless they hold a program's path.
            Some(words @ [first, ..]) if is_command_line(first.as_str()) => join(words, ' '),
            Some(words) => join(&words.iter().map(quoted).collect::<Vec<_>>(), ' '),
            None => self.take_stdin().to_string(),
        };
        self.subshell(|shell| shell.run_dialect(Dialect::Cmd, &code))
    }

    /// Follows `pwsh -Command …` and its other forms.
    pub fn start_powershell(&mut self, call: Call) -> Result {
        let mut rest = call.args;
        let code = loop {
            let Some(first) = rest.first() else { break self.take_stdin().to_string() };
            let option = first.as_str().trim_start_matches(['-', '/']).to_ascii_lowercase();
            let is = |name: &str| !option.is_empty() && name.starts_with(&option);
            let value = rest.get(1).cloned().unwrap_or_default();
            match first.as_str().starts_with(['-', '/']) && !option.contains(['/', '.']) {
                false if option.ends_with(".ps1") => {
                    break self.read(AccessKind::Execute, first, Some(call.index))?.to_string();
                }
                false => break join(rest, ' '),
                _ if value.as_str() == "-" => rest = &[],
                _ if is("command") => break join(&rest[1..], ' '),
                _ if is("file") => {
                    break self.read(AccessKind::Execute, &value, Some(call.index))?.to_string();
                }
                _ if is("encodedcommand") || option == "ec" => {
                    // It is UTF-16, and all that matters of it is ASCII.
                    break decode::text(decode::base64(value.as_str()).unwrap_or_default())
                        .replace('\0', "");
                }
                _ if is("executionpolicy")
                    || is("windowstyle")
                    || is("workingdirectory")
                    || is("outputformat")
                    || is("inputformat")
                    || option == "ep" =>
                {
                    rest = rest.get(2..).unwrap_or_default();
                }
                _ => rest = &rest[1..],
            }
        };
        self.subshell(|shell| shell.run_dialect(Dialect::PowerShell, &code))
    }

    /// A Windows path as a POSIX word. Wildcards are live whatever the quotes.
    fn windows_path(&mut self, path: &str) -> Word {
        let mut path = mark::globbed(path.trim_start_matches(r"\\?\")).replace('\\', "/");
        if path.as_bytes().get(1) == Some(&b':') && path.as_bytes()[0].is_ascii_alphabetic() {
            path.insert(2, '/');
        }
        match path.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => self.variable("HOME") + rest,
            _ => path,
        }
        .into()
    }

    /// The variable `name`, whose letter case does not matter.
    fn windows_variable(&mut self, name: &str) -> String {
        let name = name.to_ascii_uppercase();
        let name = name.trim_start_matches("ENV:");
        self.lookup(name).unwrap_or_else(|| match name {
            "USERPROFILE" | "HOMEPATH" => self.variable("HOME"),
            "TEMP" | "TMP" => self.variable("TMPDIR"),
            "CD" => self.variable("PWD"),
            "PSITEM" => self.variable("_"),
            "PID" => mark::GENERATED.into(),
            "TRUE" | "FALSE" => name.into(),
            "NULL" => "/dev/null".into(),
            _ => mark::UNKNOWN.into(),
        })
    }

    /// Starts the POSIX command `start` on `paths`.
    fn start_posix<'p>(&mut self, start: &str, paths: impl IntoIterator<Item = &'p str>) -> Result {
        let mut words: Vec<Word> = start.split(' ').map(Word::from).collect();
        words.extend(paths.into_iter().map(|path| self.windows_path(path)));
        self.start(words).map(drop)
    }

    /// Starts a program that is not one of the shell's own commands.
    fn start_native(&mut self, words: &[String]) -> Result {
        let passes_code = words.first().is_some_and(|program| {
            let program = program.to_ascii_lowercase();
            ["cmd", "pwsh", "powershell", "bash", "sh", "wsl", "python", "py", "node"]
                .contains(&program.trim_end_matches(".exe"))
        });
        let word = |text: &String| match passes_code || text.contains(' ') {
            true => Word::from(text.as_str()),
            false => self.windows_path(text),
        };
        let words = words.iter().map(word).collect();
        self.start(words).map(drop)
    }
}
