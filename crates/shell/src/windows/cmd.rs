//! The Windows command prompt.

use crate::AccessKind;
use crate::eval::{Result, Shell};
use crate::mark::{ANY_FOLDERS, GENERATED, UNKNOWN};

/// The commands in `code`, each as its words. Parentheses only part words and commands.
fn commands(code: &str) -> Vec<Vec<String>> {
    let (mut commands, mut words, mut word) = (Vec::new(), Vec::<String>::new(), None::<String>);
    let (mut chars, mut quoted) = (code.chars().chain(['\n']), false);
    while let Some(c) = chars.next() {
        match c {
            '"' => (quoted, _) = (!quoted, word.get_or_insert_default()),
            _ if quoted && c != '\n' => word.get_or_insert_default().push(c),
            '^' => word.get_or_insert_default().extend(chars.next().filter(|&c| c != '\n')),
            '@' if words.is_empty() && word.is_none() => {}
            ' ' | '\t' | '\r' | ',' | ';' | '(' | ')' => words.extend(word.take()),
            '>' => {
                words.extend(word.take().filter(|word| !matches!(&**word, "1" | "2")));
                words.push(">".into());
            }
            // As in `rd/s`.
            '/' if words.is_empty()
                && word.as_ref().is_some_and(|word| word.chars().all(char::is_alphabetic)) =>
            {
                words.extend(word.replace("/".into()));
            }
            '&' | '|' | '\n' => {
                words.extend(word.take());
                let is_remark = words.first().is_some_and(|first| {
                    first.eq_ignore_ascii_case("rem") || first.starts_with("::")
                });
                if is_remark && c != '\n' {
                    continue;
                }
                commands.push(std::mem::take(&mut words));
                quoted = false;
            }
            _ => word.get_or_insert_default().push(c),
        }
    }
    commands
}

fn is_switch(word: &str) -> bool {
    word.starts_with('/')
        && word.len() > 1
        && word[1..].split('/').all(|name| name.len() == 1 && name != "*" || name.contains(':'))
}

/// What `del /s` deletes: it looks for a pattern in every folder below.
fn in_every_folder(path: &str) -> String {
    match path.rsplit_once(['\\', '/']).unwrap_or((".", path)) {
        (folder, name) if name.contains('*') => format!("{folder}/{ANY_FOLDERS}/{name}"),
        _ => path.to_owned(),
    }
}

impl Shell<'_> {
    pub(super) fn run_cmd(&mut self, code: &str) -> Result {
        // All words are held at once, so they are paid for first.
        self.budget.spend(16 * code.len())?;
        let stops_at_failure = code.contains("&&");
        for command in commands(code) {
            self.settle_failed_cd(!stops_at_failure);
            let mut words = Vec::new();
            let mut rest = command.iter();
            while let Some(word) = rest.next() {
                match word.as_str() {
                    ">" => {
                        let file = rest
                            .find(|file| *file != ">")
                            .filter(|file| !file.eq_ignore_ascii_case("nul"));
                        let file =
                            file.map_or(Ok(String::new()), |file| self.expand_percents(file))?;
                        let file = self.windows_path(&file);
                        self.touch(AccessKind::Write, &file, None)?;
                    }
                    _ => words.push(self.expand_percents(word)?),
                }
            }
            self.cmd_command(&words)?;
        }
        Ok(())
    }

    fn expand_percents(&mut self, mut word: &str) -> Result<String> {
        let mut expanded = String::new();
        while let Some((before, name, after)) = word.split_once('%').and_then(|(before, rest)| {
            let (name, after) = rest.split_once('%').filter(|(name, _)| !name.is_empty())?;
            Some((before, name, after))
        }) {
            let value = self.windows_variable(name);
            self.budget.spend(value.len())?;
            (expanded, word) = (expanded + before + &value, after);
        }
        self.budget.spend(word.len())?;
        Ok(expanded + word)
    }

    fn cmd_command(&mut self, words: &[String]) -> Result {
        let Some((program, args)) = words.split_first() else { return Ok(()) };
        let has = |letter: &str| {
            args.iter()
                .filter(|arg| is_switch(arg))
                .any(|arg| arg.split('/').any(|name| name.eq_ignore_ascii_case(letter)))
        };
        // What is left of a `%` is an argument of the batch file.
        let operands: Vec<_> = args
            .iter()
            .filter(|arg| !is_switch(arg))
            .map(|arg| arg.replace('%', &UNKNOWN.to_string()))
            .collect();
        let paths = || operands.iter().map(String::as_str);
        self.nested(|shell| match program.to_ascii_lowercase().as_str() {
            _ if has("?") => Ok(()),
            "rem" | "echo" | "::" => Ok(()),
            "call" | "else" | "do" => shell.cmd_command(args),
            "start" => {
                let is_option = |arg: &&String| arg.is_empty() || arg.starts_with('/');
                // A window's title may come before the options.
                let has_title = args
                    .get(1)
                    .is_some_and(|arg| matches!(&*arg.to_lowercase(), "/b" | "/wait" | "/min"));
                let args = &args[usize::from(has_title)..];
                shell.cmd_command(&args[args.iter().take_while(is_option).count()..])
            }
            "if" => shell.cmd_if(args),
            "for" => shell.cmd_for(args),
            "set" => match args.join(" ").split_once('=') {
                Some((name, value)) => shell.assign_value(&name.to_ascii_uppercase(), value),
                None => Ok(()),
            },
            "cd" | "chdir" | "pushd" if !operands.is_empty() => {
                shell.start_posix("pushd --", [&*operands.join(" ")])
            }
            "rd" | "rmdir" => {
                shell.start_posix(if has("s") { "rm -r --" } else { "rmdir --" }, paths())
            }
            "del" | "erase" if has("s") => {
                let found: Vec<_> = paths().map(in_every_folder).collect();
                shell.start_posix("rm -r --", found.iter().map(String::as_str))
            }
            "del" | "erase" => shell.start_posix("rm --", paths()),
            "copy" | "xcopy" => shell.start_posix("cp --", paths()),
            "move" | "ren" | "rename" => shell.start_posix("mv --", paths()),
            "type" => shell.start_posix("cat --", paths()),
            _ => shell.start_native(words),
        })
    }

    fn cmd_if(&mut self, mut args: &[String]) -> Result {
        let is = |word: &String, names: &str| {
            names.split(' ').any(|name| word.eq_ignore_ascii_case(name))
        };
        while args.first().is_some_and(|word| is(word, "/i not")) {
            args = &args[1..];
        }
        let test = match args {
            [first, ..] if is(first, "exist defined errorlevel") => 2,
            [_, operator, ..] if is(operator, "== equ neq lss leq gtr geq") => 3,
            _ => 1,
        };
        let body = args.get(test..).unwrap_or_default();
        body.split(|word| is(word, "else")).try_for_each(|branch| self.cmd_command(branch))
    }

    /// `for /d %i in (set) do command`.
    fn cmd_for(&mut self, args: &[String]) -> Result {
        let mut parts = args
            .splitn(3, |word| word.eq_ignore_ascii_case("in") || word.eq_ignore_ascii_case("do"));
        let (Some([switches @ .., variable]), Some(set), Some(body)) =
            (parts.next(), parts.next(), parts.next())
        else {
            return Ok(());
        };
        let has = |name: &str| switches.iter().any(|switch| switch.eq_ignore_ascii_case(name));
        let root = switches.iter().find(|word| !is_switch(word)).map_or(".", String::as_str);
        for member in set {
            let value = if has("/f") {
                UNKNOWN.into()
            } else if has("/l") {
                GENERATED.into()
            } else if has("/r") {
                format!("{root}/{ANY_FOLDERS}/{member}")
            } else {
                member.clone()
            };
            self.budget
                .spend(body.iter().map(String::len).sum::<usize>().saturating_mul(value.len()))?;
            self.cmd_command(
                &body.iter().map(|word| word.replace(variable, &value)).collect::<Vec<_>>(),
            )?;
        }
        Ok(())
    }
}
