//! The functions that start commands or touch files.

use super::strings::members;
use super::tokens::Token;
use super::{Language, Reader, Use};
use crate::AccessKind::{self, Delete, Link, Metadata, Move, Read, Write};
use crate::eval::{Result, items};
use crate::mark::{self, ITEM, STAR};
use crate::{Word, word};

/// What a function does with its arguments.
#[derive(Clone, Copy)]
pub enum Effect {
    /// Runs a command line, or a program with arguments.
    Start,
    /// Runs code of the same language.
    Evaluate,
    Print,
    ChangeFolder,
    DeleteTree,
    /// Deletes all that is in a folder.
    Empty,
    /// Uses the first path in this way.
    Touch(AccessKind),
    /// Uses the first path in this way, and writes the second.
    Transfer(AccessKind),
    /// Reads or writes the first path, as a mode says.
    Open,
}

/// What a function called `name` does, in whichever language has one.
pub fn effect_of(name: &str) -> Option<Effect> {
    Some(match name {
        "system"
        | "popen"
        | "Popen"
        | "run"
        | "call"
        | "check_call"
        | "check_output"
        | "getoutput"
        | "getstatusoutput"
        | "create_subprocess_shell"
        | "create_subprocess_exec"
        | "exec"
        | "execSync"
        | "execFile"
        | "execFileSync"
        | "spawn"
        | "spawnSync"
        | "execa"
        | "execaSync"
        | "execl"
        | "execlp"
        | "execv"
        | "execvp"
        | "spawnl"
        | "spawnlp"
        | "spawnv"
        | "spawnvp"
        | "posix_spawn"
        | "posix_spawnp"
        | "shell_exec"
        | "passthru"
        | "proc_open"
        | "capture2"
        | "capture2e"
        | "capture3"
        | "popen2"
        | "popen3"
        | "execute"
        | "script"
        | "Command" => Effect::Start,
        "eval" => Effect::Evaluate,
        "print" | "puts" | "say" | "log" => Effect::Print,
        "chdir" => Effect::ChangeFolder,
        "rmtree"
        | "remove_tree"
        | "rm_rf"
        | "rm_r"
        | "remove_dir"
        | "remove_entry"
        | "remove_entry_secure"
        | "rimraf"
        | "rimrafSync"
        | "removeSync" => Effect::DeleteTree,
        "emptyDir" | "emptyDirSync" => Effect::Empty,
        "rm" | "rmSync" | "rmdir" | "rmdirSync" | "rm_f" | "remove" | "unlink" | "unlinkSync"
        | "delete" => Effect::Touch(Delete),
        "writeFile" | "writeFileSync" | "appendFile" | "appendFileSync" | "createWriteStream"
        | "write_text" | "write_bytes" | "write" | "file_put_contents" | "truncate"
        | "truncateSync" | "writeTextFile" | "writeTextFileSync" => Effect::Touch(Write),
        "readFile" | "readFileSync" | "createReadStream" | "read_text" | "read_bytes" | "read"
        | "readlines" | "file_get_contents" | "readTextFile" | "readTextFileSync" => {
            Effect::Touch(Read)
        }
        "chmod" | "chmodSync" => Effect::Touch(Metadata),
        "rename" | "renameSync" | "move" | "mv" | "replace" => Effect::Transfer(Move),
        "copy" | "copy2" | "copyfile" | "copytree" | "copyFile" | "copyFileSync" | "cp"
        | "cpSync" => Effect::Transfer(Read),
        "symlink" | "symlinkSync" | "link" | "linkSync" | "ln_s" => Effect::Transfer(Link),
        "open" | "openSync" | "fopen" => Effect::Open,
        _ => return None,
    })
}

impl Use<'_> {
    /// Whether the call has the named option `name`, and that is not false.
    fn has_option(&self, name: &str) -> bool {
        self.tokens.windows(3).any(|tokens| match *tokens {
            [Token::Name(given) | Token::Text(given, _), _, value] => {
                given == name && value != Token::Name("false")
            }
            _ => false,
        })
    }
}

/// Whether `usage` calls the file or process function of that name, and not some object's method.
/// Many objects have a `remove`, a `write` or a `run`.
fn is_system_function(usage: &Use) -> bool {
    match usage.name {
        "remove" | "delete" | "write" | "read" | "readlines" | "replace" | "copy" | "move"
        | "execute" | "link" | "truncate" => {
            matches!(
                usage.owner,
                "os" | "shutil"
                    | "fs"
                    | "fs-extra"
                    | "fse"
                    | "promises"
                    | "File"
                    | "IO"
                    | "FileUtils"
                    | "Deno"
                    | "Bun"
            )
        }
        "run" | "call" => matches!(usage.owner, "" | "subprocess" | "sp" | "s" | "sub"),
        // A regular expression has an `exec` too. It has a receiver, and a module has none.
        "exec" => usage.receiver.is_none(),
        _ => true,
    }
}

impl Reader<'_, '_> {
    /// Notes the commands that `usage` starts and the files that it uses. False if there are none.
    pub fn apply_effect(&mut self, usage: &Use) -> Result<bool> {
        let name = self.aliases.get(usage.name).map_or(usage.name, String::as_str);
        let effect = match (name, usage.owner) {
            ("exec", _) if self.language == Language::Python => Some(Effect::Evaluate),
            ("require", _) if usage.args.first().is_some_and(|it| it.ends_with(".json")) => {
                Some(Effect::Touch(Read))
            }
            ("sync", "rimraf") | ("remove", "fs-extra" | "fse") => Some(Effect::DeleteTree),
            _ => effect_of(name).filter(|_| is_system_function(usage)),
        };
        let is_called = !usage.tokens.is_empty()
            || (usage.receiver.is_some() && self.language == Language::Ruby);
        let Some(effect) = effect.filter(|_| is_called) else { return Ok(false) };
        // A method of a path has that path first.
        let values: Vec<_> = usage.receiver.iter().chain(&usage.args).map(String::as_str).collect();
        let Some(&first) = values.first() else { return Ok(true) };
        let has = |option| usage.has_option(option);
        match effect {
            Effect::Start if name == "Command" && has("args") => {
                self.start(
                    &[first.into(), self.variables.get("args").cloned().unwrap_or_default()],
                    has("cwd"),
                )?;
            }
            Effect::Start => self.start(&usage.args, has("cwd"))?,
            Effect::Evaluate => _ = self.read(first)?,
            Effect::Print => items(first).for_each(|line| self.shell.print_line(line)),
            Effect::ChangeFolder => self.shell.enter(members(first).next().unwrap_or_default())?,
            Effect::DeleteTree if self.language == Language::Perl => {
                values.iter().try_for_each(|paths| self.touch(Delete, paths, true))?;
            }
            Effect::DeleteTree => self.touch(Delete, first, true)?,
            Effect::Empty => self.touch(Delete, &format!("{first}/{STAR}"), true)?,
            Effect::Touch(Delete) if first.starts_with('-') => {
                self.start(&[&["rm".into()], &usage.args[..]].concat(), false)?
            }
            Effect::Touch(kind) => {
                // Options that are passed in a variable may say `recursive`.
                let hides_options = matches!(name, "rmSync" | "rmdirSync") && values.len() > 1;
                self.touch(kind, first, has("recursive") || hides_options)?;
            }
            Effect::Transfer(kind) => {
                self.touch(kind, first, kind == Move)?;
                values.get(1).map_or(Ok(()), |to| self.touch(Write, to, false))?;
            }
            Effect::Open => self.open(&values, has("mode"))?,
        }
        Ok(true)
    }

    fn touch(&mut self, kind: AccessKind, paths: &str, recursive: bool) -> Result {
        // Only R reads a tilde by itself, but whoever writes one means the home folder.
        let paths = if paths.starts_with('~') { &self.expand_home(paths) } else { paths };
        items(paths).try_for_each(|path| match kind {
            Delete => self.shell.delete(&path.into(), self.by, recursive),
            _ => self.shell.touch_tree(kind, &path.into(), self.by, recursive),
        })
    }

    fn open(&mut self, values: &[&str], has_named_mode: bool) -> Result {
        // Perl has the handle first, and the mode before the path or in it.
        let (path, mode) = match (self.language, values) {
            (Language::Perl, [.., "-|" | "|-", line]) => return self.run_commands(Some(line)),
            (Language::Perl, [.., line]) if line.ends_with('|') || line.starts_with('|') => {
                return self.run_commands(Some(line.trim_matches('|')));
            }
            (Language::Perl, [.., mode, path]) if mode.starts_with(['<', '>', '+']) => {
                (*path, *mode)
            }
            (Language::Perl, [.., path]) => {
                (path.trim_start_matches(['<', '>', '+', ' ']), &path[..path.ceil_char_boundary(1)])
            }
            (_, [path, ..]) if has_named_mode => {
                (*path, self.variables.get("mode").map_or("", String::as_str))
            }
            (_, [path, rest @ ..]) => (*path, rest.first().copied().unwrap_or_default()),
            (_, []) => return Ok(()),
        };
        let writes = mode.contains(['>', '+'])
            || (self.language != Language::Perl && mode.contains(['w', 'a', 'x']));
        self.touch(if writes { Write } else { Read }, path, false)
    }

    fn start(&mut self, args: &[String], has_folder: bool) -> Result {
        let folder = self.variables.get("cwd").filter(|_| has_folder).cloned();
        let mut words: Vec<Word> = args.iter().flat_map(|arg| items(arg)).map(Word::from).collect();
        // The `spawn` family has a mode first.
        if words.len() > 2 && words[0].known().is_none() && words[1] == words[2] {
            words.remove(0);
        }
        // The `exec` family names the program twice.
        if matches!(&words[..], [path, name, ..] if path.file_name() == name.as_str()) {
            words.remove(1);
        }
        let is_line =
            words.first().is_some_and(|first| first.as_str().contains(char::is_whitespace));
        let line = if args.get(1).is_some_and(|more| more.starts_with(ITEM)) {
            &word::join(&words, ' ')
        } else {
            args.first().map_or("", String::as_str)
        };
        self.shell.subshell(|shell| {
            folder.map_or(Ok(()), |folder| {
                shell.enter(members(&folder).next().unwrap_or_default())
            })?;
            match is_line {
                true => items(line).try_for_each(|line| shell.spawn_shell(line)),
                false
                    if words.iter().all(|word| word.as_str().starts_with(mark::has_no_source)) =>
                {
                    Ok(())
                }
                // With `shell: true` the words are expanded, and without it few would hold these.
                false => {
                    let home = shell.variable("HOME");
                    let expanded = |word: Word| match word.as_str() {
                        "~" | "~/" | "$HOME" => Word::from(home.as_str()),
                        "*" | "/*" | "./*" => mark::globbed(word.as_str()).as_ref().into(),
                        _ => word,
                    };
                    shell.spawn(words.into_iter().map(expanded).collect())
                }
            }
        })
    }

    /// Hands each of `lines` to a shell.
    pub fn run_commands(&mut self, lines: Option<&str>) -> Result {
        items(lines.unwrap_or_default()).try_for_each(|line| self.shell.spawn_shell(line))
    }
}
