//! PowerShell's commands for files, folders and running code.

use crate::eval::{Result, Shell, unknown};
use crate::mark::{ANY_FOLDERS, GENERATED, SOME_NAME, STAR, UNKNOWN};
use crate::{Dialect, Word};

/// The parameters that take a value which is no path to act on.
const VALUED: &str = "filter include exclude erroraction ea warningaction errorvariable encoding \
    value itemtype depth attributes verb windowstyle credential stream";

/// A cmdlet's arguments. Parameters may be abbreviated, in any letter case.
struct Arguments<'a> {
    named: Vec<(String, &'a str)>,
    paths: Vec<&'a str>,
}

impl<'a> Arguments<'a> {
    fn parse(mut words: &'a [String]) -> Self {
        let mut arguments = Self { named: Vec::new(), paths: Vec::new() };
        while let Some(word) = words.split_off_first() {
            let Some(name) = word.strip_prefix(['-', '–', '—']) else {
                arguments.paths.push(word);
                continue;
            };
            let (name, attached) = name.split_once(':').unwrap_or((name, ""));
            let name = name.trim_start_matches('-').to_ascii_lowercase();
            let is_valued =
                name.len() > 1 && VALUED.split_whitespace().any(|known| known.starts_with(&name));
            if matches!(&*name, "path" | "literalpath") && !attached.is_empty() {
                arguments.paths.push(attached);
            }
            let value =
                if is_valued && attached.is_empty() { words.split_off_first() } else { None };
            arguments.named.push((name, value.map_or(attached, String::as_str)));
        }
        arguments
    }

    fn get(&self, name: &str) -> Option<&'a str> {
        let is_match = |given: &str| {
            !given.is_empty() && name.starts_with(given) && (given.len() > 1 || name == "recurse")
        };
        self.named
            .iter()
            .find(|(given, value)| is_match(given) && *value != "FALSE")
            .map(|(_, value)| *value)
    }

    /// `rm -rf` counts, since `rm` is the POSIX program where there is one.
    fn is_recursive(&self) -> bool {
        ["recurse", "recursive", "rf", "fr"].iter().any(|name| self.get(name).is_some())
    }
}

/// Whether a quoted first word is more likely a program than a piece of data.
pub fn is_program(word: &str) -> bool {
    let name = word.rsplit(['\\', '/']).next().unwrap_or_default().to_ascii_lowercase();
    (name.ends_with(".exe") && !word.contains("://"))
        || matches!(&*name, "git" | "cmd" | "rm" | "remove-item" | "pwsh" | "powershell")
}

/// Whether `method`, in lower case, is one by which a `Net.WebClient` makes a request.
pub fn is_web_method(method: &str) -> bool {
    let kind = method.strip_prefix("download").or(method.strip_prefix("upload"));
    matches!(kind, Some("string" | "data" | "file"))
}

impl Shell<'_> {
    /// Follows a [request](is_web_method) of a `Net.WebClient` as the `curl` that does the same.
    pub(super) fn web_client(&mut self, method: &str, args: &[String]) -> Result {
        let Some((address, rest)) = args.split_first() else { return Ok(()) };
        let mut words: Vec<Word> = vec!["curl".into(), address.as_str().into()];
        match (method, rest.last()) {
            ("downloadfile", Some(file)) => words.extend(["-o".into(), self.windows_path(file)]),
            ("uploadfile", Some(file)) => words.extend(["-T".into(), self.windows_path(file)]),
            (_, Some(body)) => words.extend(["--data-raw".into(), body.as_str().into()]),
            (_, None) => {}
        }
        self.start(words).map(drop)
    }

    pub(super) fn cmdlet(&mut self, words: &[String], is_piped: bool) -> Result {
        let Some((program, args)) = words.split_first() else { return Ok(()) };
        let (input, mut arguments) = (self.stdin.clone(), Arguments::parse(args));
        if is_piped && arguments.paths.is_empty() {
            arguments.paths.extend(input.lines());
        }
        let paths = || arguments.paths.iter().copied();
        let name = program.to_ascii_lowercase();
        match name
            .rsplit('\\')
            .next()
            .unwrap_or_default()
            .trim_start_matches("[system.")
            .trim_start_matches('[')
        {
            _ if arguments.get("whatif").is_some() => {}
            "rd" | "rmdir" | "del" if args.iter().any(|arg| arg.eq_ignore_ascii_case("/s")) => {
                self.run_dialect(Dialect::Cmd, &words.join(" "))?;
            }
            "return" => self.nested(|shell| shell.cmdlet(args, is_piped))?,
            // The parameters are in a table that is not looked into.
            "remove-item" if paths().any(|path| path.starts_with('@')) => {
                self.start_posix("rm -r --", [&*UNKNOWN.to_string()])?
            }
            "remove-item" | "ri" | "rm" | "rmdir" | "rd" | "del" | "erase" => {
                // A drive such as `Env:` or `HKCU:` holds no files.
                let is_file = |path: &&str| {
                    path.find(':').is_none_or(|colon| colon < 2 || path.starts_with('\\'))
                };
                let found = narrowed(&arguments, paths().filter(is_file), false);
                self.start_posix(
                    if arguments.is_recursive() { "rm -r --" } else { "rm --" },
                    found.iter().map(String::as_str),
                )?;
            }
            "io.directory]::delete" if args.len() > 1 => {
                self.start_posix("rm -r --", paths().take(1))?
            }
            "io.path]::gettemppath" => self.print_line("/tmp"),
            "net.webclient]::new" => {
                if let Some((method, args)) = args.split_first() {
                    self.web_client(&method.trim_start_matches('.').to_ascii_lowercase(), args)?;
                }
            }
            "get-childitem" | "gci" | "ls" | "dir"
                if paths().any(|path| path.eq_ignore_ascii_case("env:")) =>
            {
                self.start_posix("env", [])?
            }
            "get-childitem" | "gci" | "ls" | "dir" => {
                let folders = paths().chain(arguments.paths.is_empty().then_some("."));
                narrowed(&arguments, folders, true).iter().for_each(|path| self.print_line(path));
            }
            "where-object" | "where" | "?" | "select-object" | "select" => {
                self.print(input.replace(['*', STAR], &SOME_NAME.to_string()))
            }
            "sort-object" => self.print(input),
            "get-item" | "gi" | "resolve-path" | "convert-path" | "write-output" | "echo" => {
                paths().for_each(|path| self.print_line(path))
            }
            "join-path" => self.print_line(arguments.paths.join("/")),
            "split-path" => paths().for_each(|path| self.print_line(format!("{path}/.."))),
            "get-location" | "gl" | "pwd" => self.start_posix("pwd", [])?,
            "get-random" | "new-guid" | "get-date" => self.print_line(GENERATED),
            "set-location" | "sl" | "cd" | "chdir" | "push-location" | "pushd" => {
                self.start_posix("pushd --", paths())?
            }
            "pop-location" => self.start_posix("popd", [])?,
            "get-content" | "gc" | "cat" | "type" => self.start_posix("cat --", paths())?,
            "set-content" | "add-content" | "ac" | "out-file" | "clear-content" | "tee-object" => {
                let text =
                    arguments.get("value").or(paths().nth(1)).map_or(input.clone(), Into::into);
                self.fed(text, |shell| shell.start_posix("tee --", paths().take(1)))?;
            }
            "new-item" | "ni" => {
                self.start_posix("touch --", paths().take(1))?;
                paths().take(1).for_each(|path| self.print_line(path));
            }
            "copy-item" | "copy" | "cp" | "cpi" => self.start_posix("cp --", paths())?,
            "move-item" | "move" | "mv" | "mi" | "rename-item" | "ren" => {
                self.start_posix("mv --", paths())?
            }
            "invoke-expression" | "iex" | "scriptblock]::create" => {
                self.run_dialect(Dialect::PowerShell, &arguments.paths.join("\n"))?
            }
            "start-process" | "saps" | "start" => {
                let is_own = |word: &&String| {
                    ["-filepath", "-argumentlist", "-args", "-wait", "-nonewwindow"]
                        .contains(&&*word.to_ascii_lowercase())
                };
                let words = args
                    .iter()
                    .filter(|word| !is_own(word))
                    .flat_map(|word| word.split_whitespace());
                self.nested(|shell| shell.start(words.map(Word::from).collect()))?;
            }
            "if" | "elseif" | "else" | "foreach" | "while" | "try" | "catch" | "finally"
            | "function" | "foreach-object" | "%" | "write-host" | "invoke-command" => {}
            "test-path" => self.print(unknown()),
            _ => self.start_native(words)?,
        }
        Ok(())
    }
}

/// What `-Filter` or `-Include` leaves of `paths`, or of all that is in them if `lists`.
fn narrowed<'p>(
    arguments: &Arguments,
    paths: impl Iterator<Item = &'p str>,
    lists: bool,
) -> Vec<String> {
    let filter = arguments.get("filter").or(arguments.get("include"));
    let deep = if arguments.is_recursive() { format!("{ANY_FOLDERS}/") } else { String::new() };
    let narrow = |path: &str| match filter {
        None if !lists || path.contains('*') => path.to_owned(),
        _ => format!(
            "{}/{deep}{}",
            if path == "*" { "." } else { path.trim_end_matches('*') },
            filter.unwrap_or("*")
        ),
    };
    paths.map(narrow).collect()
}
