//! What programs print, for those whose output tends to become a path or code.

use super::Call;
use crate::eval::{Result, Shell, unknown};
use crate::mark::{self, GENERATED, MKTEMP, SOME_NAME, STAR};
use crate::syntax::escape;
use crate::word::{file_name, join};
use crate::{AccessKind, Options, Word, quote};

impl Shell<'_> {
    /// Follows `call` if its output comes from its arguments.
    pub(super) fn print_output(&mut self, call: Call) -> Result<bool> {
        let operands = || Options::parse("", call.args).operands;
        match call.program {
            "echo" | "print" => self.echo(call),
            "printf" => self.printf(call)?,
            "yes" => self.print_line(join(call.args, ' ')),
            "cat" | "tac" => {
                let (files, stdin) = (operands(), Word::from("-"));
                for file in files.iter().copied().chain(files.is_empty().then_some(&stdin)) {
                    let text = self.read(AccessKind::Read, file, Some(call.index))?;
                    self.print(text);
                }
            }
            "tee" => self.tee(call)?,
            "pwd" => {
                let cwd = self.cwd();
                self.print_line(cwd.as_str());
            }
            "realpath" | "readlink" => {
                for path in operands() {
                    let path = self.resolve(&format!("{}/", path.as_str()));
                    self.print_line(path.as_str());
                }
            }
            "dirname" => operands().iter().for_each(|path| self.print_line(parent(path.as_str()))),
            "basename" => self.print_line(base_name(call.args)),
            "mktemp" => self.mktemp(call.args),
            "which" | "whereis" => self.print_locations(call.args)?,
            "printenv" if operands().is_empty() => self.print(unknown()),
            "printenv" => operands().iter().for_each(|name| self.print_variable(name.as_str())),
            "whoami" => self.print_variable("USER"),
            "date" | "seq" | "uuidgen" | "id" | "nproc" | "hostname" | "uname" | "expr" => {
                self.print_line(GENERATED)
            }
            "ls" => self.list(call.args),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn print_variable(&mut self, name: &str) {
        let value = self.variable(name);
        self.print_line(value);
    }

    /// Prints the `text` that `call` has made of its arguments. [`Shell::as_command`] traces an
    /// unknown line to its command, and this does the same for one that has no line break.
    fn print_arguments(&mut self, call: Call, text: String) {
        let is_unknown = text.strip_prefix(mark::has_no_source) == Some("");
        self.print(if is_unknown { mark::output(call.index).into() } else { text });
    }

    fn echo(&mut self, call: Call) {
        let args = call.args;
        let is_flags = |word: &&Word| {
            word.as_str().strip_prefix('-').is_some_and(|flags| {
                !flags.is_empty() && flags.trim_matches(['n', 'e', 'E']).is_empty()
            })
        };
        let (flags, words) = args.split_at(args.iter().take_while(is_flags).count());
        let has = |flag| flags.iter().any(|word| word.as_str().contains(flag));
        let text = join(words, ' ') + if has('n') { "" } else { "\n" };
        let text = if has('e') { escape::decode(&text).into_owned() } else { text };
        self.print_arguments(call, text);
    }

    fn printf(&mut self, call: Call) -> Result {
        let args = call.args;
        let (options, rest) = match args.first().map(Word::as_str) {
            Some("-v" | "--") => Options::leading("v=", args),
            _ => (Options::default(), args),
        };
        let Some((format, mut values)) = rest.split_first() else { return Ok(()) };
        let (format, mut text) = (escape::decode(format.as_str()), String::new());
        loop {
            self.budget.spend(format.len())?;
            let (left, mut rest) = (values.len(), &*format);
            while let Some((before, after)) = rest.split_once('%') {
                let spec =
                    after.trim_start_matches(|c: char| c.is_ascii_digit() || "-+ #.".contains(c));
                let conversion;
                (conversion, rest) = spec.split_at(spec.ceil_char_boundary(1));
                let mut value = || values.split_off_first().map_or("", Word::as_str);
                text.push_str(before);
                text.push_str(&match conversion {
                    "%" => "%".into(),
                    "b" => escape::decode(value()),
                    "q" => quote(value()),
                    _ => value().into(),
                });
            }
            text.push_str(rest);
            if values.is_empty() || values.len() == left {
                break;
            }
        }
        match options.value("v") {
            Some(name) => self.assign_value(name.as_str(), text)?,
            None => self.print_arguments(call, text),
        }
        Ok(())
    }

    fn tee(&mut self, call: Call) -> Result {
        let (options, text) = (Options::parse("append|a", call.args), self.take_stdin());
        for file in options.operands.iter().filter(|_| !options.is_inert()) {
            if let Some(index) = self.touch(AccessKind::Write, file, Some(call.index))? {
                self.analysis.accesses[index].appends = options.has("append");
                self.store(index, text.clone())?;
            }
        }
        self.print(text);
        Ok(())
    }

    fn mktemp(&mut self, args: &[Word]) {
        let options = Options::parse("[folder]|p= [folder]|tmpdir? t suffix=", args);
        let template = options.operands.first().map(|template| template.as_str());
        let name = format!("{}{MKTEMP}", template.unwrap_or("tmp.").trim_end_matches('X'));
        let folder = match options.value("folder") {
            Some(folder) => folder.as_str().to_owned(),
            None if template.is_some() && !options.has("t") && !options.has("folder") => {
                return self.print_line(name);
            }
            None => self.variable("TMPDIR"),
        };
        self.print_line(format!("{folder}/{name}"));
    }

    /// Prints where the programs in `names` might be, as `which` does.
    pub(super) fn print_locations(&mut self, names: &[Word]) -> Result {
        for name in names.iter().filter(|name| !name.as_str().starts_with('-')) {
            self.print_line(format!("/usr/bin/{}", name.file_name()));
        }
        Ok(())
    }

    fn list(&mut self, args: &[Word]) {
        let options = Options::parse("directory|d l", args);
        if options.has("l") {
            return self.print(unknown());
        }
        if options.operands.is_empty() {
            self.print_line(STAR);
        }
        for path in &options.operands {
            match options.has("directory") || path.is_glob() {
                true => self.print_line(path.as_str()),
                false => self.print_line(STAR),
            }
        }
    }
}

/// What `basename` prints. A pattern without its ending stands for some names, and not for all.
fn base_name(args: &[Word]) -> String {
    let name = args.first().map_or("", Word::file_name);
    match args.get(1).and_then(|ending| name.strip_suffix(ending.as_str())) {
        Some(stem) if mark::is_plain(stem) => stem.into(),
        None if !name.contains(mark::is_unknown) => name.into(),
        _ => SOME_NAME.into(),
    }
}

/// What `dirname` prints.
fn parent(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit_once('/') {
        _ if file_name(path).contains(mark::is_unknown) => path,
        Some(("", _)) => "/",
        Some((parent, _)) => parent,
        None if path.starts_with('/') => "/",
        None => ".",
    }
}
