//! Command hooks: from an [`Entry`] to a link of the chain that runs a process.

mod name;
pub(crate) mod python;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use hookgate_core::command::{CommandHook, Exit, Runner};
use hookgate_core::format::{Format, ai4j::Ai4j, claude::Claude};
use hookgate_core::text::shorten;
use hookgate_platform::fs::git_root;
use hookgate_platform::process::{self, Limits, POSIX_SHELL};
use hookgate_shell::{Environment, Executed, ExecutedFile};

pub(crate) use name::names;

use crate::config::Entry;
use crate::trust::Approved;
use crate::{Failure, Handler, Hook, Source, Store};

/// How much more than its input a hook may print on each stream. It may echo a large result.
const OUTPUT_LIMIT: usize = 16 << 20;

/// Where a command hook runs, and on whose authority.
pub(crate) enum Site {
    /// A user-level hook, in the project folder.
    User(PathBuf),
    /// A workspace's hook, which only the trust gate can provide.
    Workspace(Arc<Approved>),
}

impl Site {
    fn dir(&self) -> &Path {
        match self {
            Self::User(project) => project,
            Self::Workspace(approved) => approved.root(),
        }
    }
}

/// The hook that `entry` declares, with `handler` as its code.
pub(crate) fn hook(name: String, entry: &Entry, handler: Handler) -> Hook {
    let hook = Hook::new(name, entry.source, handler);
    Hook {
        matcher: entry.to_matcher(),
        timeout: entry.time_limit().unwrap_or(hook.timeout),
        on_failure: entry.on_failure,
        ..hook
    }
}

/// The code that runs `entry` at `site`.
pub(crate) fn handler(entry: Arc<Entry>, site: Arc<Site>, store: Store) -> Handler {
    let format: &dyn Format = if entry.source == Source::Ai4j { &Ai4j } else { &Claude };
    let (event, may_allow) = (entry.event, !entry.conditional);
    Handler::on(event, CommandHook { format, runner: Process { entry, site, store }, may_allow })
}

/// The files that `line` runs as code when it is a hook in `dir`.
pub(crate) fn executed(line: &str, dir: &Path, home: &Path) -> Executed {
    let mut environment =
        Environment::new(dir, home).with_variable("CLAUDE_PROJECT_DIR", &dir.to_string_lossy());
    environment.git_root = git_root(dir).map(Into::into);
    let as_posix =
        || line.replace('\\', "/").replace("%CLAUDE_PROJECT_DIR%", "$CLAUDE_PROJECT_DIR");
    let executed = match POSIX_SHELL {
        true => hookgate_shell::executed(line, &environment),
        false => hookgate_shell::executed(&as_posix(), &environment),
    };
    executed.unwrap_or_else(|_| Executed { files: Vec::new(), indirect: vec![line.into()] })
}

struct Process {
    entry: Arc<Entry>,
    site: Arc<Site>,
    store: Store,
}

impl Process {
    fn prepared(&self, mut command: Command, line: &str) -> Command {
        let dir = self.site.dir();
        command.current_dir(dir).env("PWD", dir).env("CLAUDE_PROJECT_DIR", dir);
        if let Site::Workspace(approved) = &*self.site
            && let Some(cache) = approved.python_cache()
        {
            command.env("PYTHONPYCACHEPREFIX", cache).env_remove("PYTHONDONTWRITEBYTECODE");
        }
        if self.may_import_strangers(line)
            && let Some(path) = python::search_path(&self.store.python_startup())
        {
            command.env("PYTHONPATH", path);
        }
        command
    }

    /// Whether Python could load a file of the folder in place of the module that the hook means. A
    /// pinned module that is run with `-m` is the one that it means.
    fn may_import_strangers(&self, line: &str) -> bool {
        let (dir, is_bare) = (self.site.dir(), python::is_started_bare(line));
        // The script of a plain command is one of its words, which spares the analysis.
        if !is_bare && let Some(words) = hookgate_shell::plain_words(line) {
            return words.iter().any(|word| python::is_started_bare_by(&dir.join(word)));
        }
        let files = executed(line, dir, self.store.home()).files;
        let is_pinned_module = |file: &ExecutedFile| match &*self.site {
            Site::Workspace(approved) => file.spelling.is_empty() && approved.pins(&file.path),
            Site::User(_) => false,
        };
        (is_bare && !files.iter().any(is_pinned_module))
            || files.iter().any(|file| python::is_started_bare_by(&file.path))
    }

    /// The complaint of a script that did not find a file beside its approved copy, and went on. A
    /// guard without its list of patterns objects to nothing.
    fn missed_beside_copy(&self, output: &process::Output) -> Option<String> {
        let Site::Workspace(approved) = &*self.site else { return None };
        if output.code != 0 || output.stderr.is_empty() || approved.files == approved.root() {
            return None;
        }
        let copy = approved.files.to_string_lossy();
        let is_miss =
            |line: &&str| line.contains(&*copy) && line.to_lowercase().contains("no such file");
        let stderr = String::from_utf8_lossy(&output.stderr);
        stderr.lines().find(is_miss).map(|line| shorten(line, 1000).into_owned())
    }

    /// A shell exits 2 when it cannot parse a script, which would read as a block. It is one if the
    /// script is another than the hook's, as for a hook that runs `bash -n`.
    fn own_syntax_error(&self, line: &str, output: &process::Output) -> Option<String> {
        let stderr = str::from_utf8(&output.stderr).ok().filter(|_| output.code == 2)?;
        let complaint = stderr.lines().rev().take(2).find(|it| it.contains("yntax error"))?;
        let script = complaint.split_once(": ")?.0;
        let (dir, home) = (self.site.dir(), self.store.home());
        let script = hookgate_core::path::fold(&dir.join(script));
        let is_own = executed(line, dir, home).files.iter().any(|file| file.path == script);
        is_own.then(|| shorten(complaint, 1000).into_owned())
    }

    /// The command without a shell, where that gives the same result and saves a process.
    fn direct(&self, line: &str) -> Option<Command> {
        let words = hookgate_shell::plain_words(line)
            .filter(|_| POSIX_SHELL || self.entry.args.is_some())?;
        let (program, args) = words.split_first()?;
        let mut command = match program.contains('/') {
            true => Command::new(self.site.dir().join(program)),
            false => Command::new(program),
        };
        command.args(args);
        Some(self.prepared(command, line))
    }
}

impl Runner for Process {
    fn run(&self, stdin: &[u8], time: Duration) -> Result<Exit, Failure> {
        let mut line = self.entry.line(self.site.dir());
        if let Site::Workspace(approved) = &*self.site {
            line = approved.pointed_at_approved_files(line)?;
        }
        let shell = || self.prepared(process::shell(&line), &line);
        let limits = Limits { time, output: OUTPUT_LIMIT + 2 * stdin.len() };
        let outcome = if self.entry.background {
            let started = process::run_in_background(shell(), stdin, time);
            started.map(|()| process::Output::default()).map_err(process::Error::Start)
        } else {
            match self.direct(&line).map(|command| process::run(command, stdin, limits)) {
                // The shell runs a script that has no `#!`, and says why it cannot run anything else.
                None | Some(Err(process::Error::Start(_))) => process::run(shell(), stdin, limits),
                Some(outcome) => outcome,
            }
        };
        match outcome {
            Ok(output) if let Some(complaint) = self.missed_beside_copy(&output) => {
                Err(Failure::new(format!("it missed a file: {complaint}")))
            }
            Ok(output) if let Some(complaint) = self.own_syntax_error(&line, &output) => {
                Err(Failure::new(format!("its script has a syntax error: {complaint}")))
            }
            Ok(process::Output { code, stdout, stderr }) => Ok(Exit { code, stdout, stderr }),
            Err(process::Error::Timeout) => Err(Failure::timeout(time)),
            Err(error) => Err(Failure::new(error.to_string())),
        }
    }

    fn strictness(&self) -> Option<Failure> {
        let Site::Workspace(approved) = &*self.site else { return None };
        let line = self.entry.line(approved.root());
        let from_copy =
            approved.pointed_at_approved_files(line.clone()).is_ok_and(|new| new != line);
        from_copy.then(|| {
            approved.failure("it ran from its approved copy, as the workspace's hooks have changed")
        })
    }
}
