//! Command hooks: turns an [`Entry`] of a config into a hook that runs a process.

mod blame;
pub(crate) mod late_reply;
mod name;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use hookgate_core::command::{CommandHook, Exit, Runner};
use hookgate_core::format::{
    Format,
    ai4j::Ai4j,
    claude::{self, Claude},
};
use hookgate_core::text::shorten;
use hookgate_platform::process::{self, Limits, POSIX_SHELL};
use hookgate_shell::ExecutedFile;
use tempfile::TempPath;

use blame::FailedHook;
pub(crate) use name::names;

use crate::config::Entry;
pub(crate) use crate::trust::executed;
use crate::trust::{Approved, Launch};
use crate::{Context, EventKind, Failure, Handler, Hook, Run, Source, Store, ToolCall, python};

/// How much more than its input a hook may print on each stream. It may echo a large result.
const OUTPUT_LIMIT: usize = 16 << 20;

/// Who owns a command hook, and the folder that it runs in.
pub(crate) enum Site {
    /// The organisation's hook, in the project folder.
    Organisation(PathBuf),
    /// A user-level hook, in the project folder.
    User(PathBuf),
    /// A workspace's hook, which only the trust check can provide.
    Workspace(Arc<Approved>),
}

impl Site {
    fn dir(&self) -> &Path {
        match self {
            Self::Organisation(project) | Self::User(project) => project,
            Self::Workspace(approved) => approved.root(),
        }
    }

    fn approved(&self) -> Option<&Approved> {
        match self {
            Self::Organisation(_) | Self::User(_) => None,
            Self::Workspace(approved) => Some(approved),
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

struct Process {
    entry: Arc<Entry>,
    site: Arc<Site>,
    store: Store,
}

impl Process {
    /// Sets the working folder and the environment variables of `command`.
    fn prepared(&self, mut command: Command, launch: &Launch<'_>) -> Command {
        let dir = self.site.dir();
        command.current_dir(dir).env("PWD", dir).env("CLAUDE_PROJECT_DIR", dir);
        if let (Some(folder), Some(name)) = (&self.entry.plugin, self.entry.plugin_name()) {
            let data = self.store.dir().join("plugin-data").join(name);
            _ = hookgate_platform::fs::create_private_dir(&data);
            command.env("CLAUDE_PLUGIN_ROOT", dir.join(folder)).env("CLAUDE_PLUGIN_DATA", data);
        }
        if let Site::Organisation(_) = *self.site {
            hookgate_platform::admin::ignore_users_variables(&mut command);
        }
        command.envs(launch.variables.iter().map(|(name, value)| (name, value)));
        if self.may_import_by_accident(&self.entry.line(dir)) {
            let path = python::search_path(&self.store.python_startup(), &command);
            command.envs(path.map(|path| ("PYTHONPATH", path)));
        }
        command
    }

    /// Whether Python could import a file from the working folder in place of the module that the
    /// hook intends. An approved workspace file that is run with `-m` is intended, and does not
    /// count.
    fn may_import_by_accident(&self, line: &str) -> bool {
        let (dir, is_bare) = (self.site.dir(), python::may_start_without_script(line));
        // In a command of plain words the script is one of the words, so skip the shell analysis.
        if !is_bare && let Some(words) = hookgate_shell::plain_words(line) {
            return words.iter().any(|word| python::is_started_bare_by(&dir.join(word)));
        }
        let files = executed(line, dir, self.store.home()).files;
        let is_pinned_module = |file: &ExecutedFile| {
            file.spelling.is_empty() && self.site.approved().is_some_and(|it| it.pins(&file.path))
        };
        (is_bare && !files.iter().any(is_pinned_module))
            || files.iter().any(|file| python::is_started_bare_by(&file.path))
    }

    /// Returns the shell's message if the hook's own script has a syntax error. A shell then exits
    /// with 2, which would otherwise be read as a block. An error in another script, as from a hook
    /// that runs `bash -n`, stays a block.
    fn own_syntax_error(&self, line: &str, output: &process::Output) -> Option<String> {
        let stderr = str::from_utf8(&output.stderr).ok().filter(|_| output.code == 2)?;
        let complaint = stderr.lines().rev().take(2).find(|it| it.contains("yntax error"))?;
        let script = complaint.split_once(": ")?.0;
        let (dir, home) = (self.site.dir(), self.store.home());
        let script = hookgate_core::path::fold(&dir.join(script));
        let is_own = executed(line, dir, home).files.iter().any(|file| file.path == script);
        is_own.then(|| shorten(complaint, 1000).into_owned())
    }

    fn error_is_about_project(&self, stdin: &[u8], stderr: &[u8]) -> bool {
        let dir = self.site.dir();
        let files = executed(&self.entry.line(dir), dir, self.store.home()).files;
        let scripts: Vec<_> = files.into_iter().map(|file| file.path).collect();
        let (event, payload) = (self.entry.event, &String::from_utf8_lossy(stdin));
        FailedHook { event, dir, scripts: &scripts, payload }
            .error_is_about_project(&String::from_utf8_lossy(stderr))
    }

    /// Creates the transcript and environment files that Claude Code gives a hook and other agents
    /// do not, since scripts fail without them. Returns the file for `CLAUDE_ENV_FILE`, which is
    /// deleted when dropped.
    fn imitate_claude_code(&self, launch: &mut Launch<'_>, cx: &Context) -> Option<TempPath> {
        const ENV_FILE: &str = "CLAUDE_ENV_FILE";
        if self.entry.source != Source::Claude {
            return None;
        }
        if let Some(transcript) = claude::stand_in_transcript(cx) {
            hookgate_platform::fs::mark(&transcript);
        }
        if self.entry.event != EventKind::SessionStart || std::env::var_os(ENV_FILE).is_some() {
            return None;
        }
        let file = tempfile::NamedTempFile::new().ok()?.into_temp_path();
        launch.variables.push((ENV_FILE, file.as_os_str().into()));
        Some(file)
    }

    /// The command without a shell, where that gives the same result and saves a process.
    fn direct(&self, launch: &Launch<'_>) -> Option<Command> {
        let may = launch.isolation.is_none() && (POSIX_SHELL || self.entry.args.is_some());
        let words = hookgate_shell::plain_words(&launch.line).filter(|_| may)?;
        let (program, args) = words.split_first()?;
        let mut command = match program.contains('/') {
            true => Command::new(self.site.dir().join(program)),
            false => Command::new(program),
        };
        command.args(args);
        Some(self.prepared(command, launch))
    }

    fn start(
        &self,
        launch: &Launch<'_>,
        stdin: &[u8],
        run: &Run<'_>,
    ) -> Result<process::Output, process::Error> {
        let time = run.timeout();
        let shell = || self.prepared(process::shell(&launch.line), launch);
        if self.entry.background {
            let stdout = late_reply::destination(&self.store, run.cx);
            let started =
                process::run_in_background(shell(), stdin, stdout, time, launch.isolation);
            return started.map(|()| process::Output::default()).map_err(process::Error::Start);
        }
        let limits = Limits { time, output: OUTPUT_LIMIT + 2 * stdin.len() };
        match self.direct(launch).map(|command| process::run(command, stdin, limits)) {
            // Fall back to the shell. It can run a script that has no `#!`, and it prints a useful
            // error for anything else that cannot start.
            None | Some(Err(process::Error::Start(_))) => {
                process::run(process::isolated(shell(), launch.isolation), stdin, limits)
            }
            Some(outcome) => outcome,
        }
    }
}

impl Runner for Process {
    fn run(&self, stdin: &[u8], run: &Run<'_>) -> Result<Exit, Failure> {
        let approved = self.site.approved();
        let mut launch = match approved {
            Some(approved) => approved.launch(&self.entry)?,
            None => Launch::plain(self.entry.line(self.site.dir())),
        };
        let _env_file = self.imitate_claude_code(&mut launch, run.cx);
        match self.start(&launch, stdin, run) {
            Ok(output)
                if let Some(failure) = approved.and_then(|it| it.missed_file(&output.stderr)) =>
            {
                Err(failure)
            }
            Ok(output) if let Some(complaint) = self.own_syntax_error(&launch.line, &output) => {
                Err(Failure::new(format!("its script has a syntax error: {complaint}")))
            }
            Ok(process::Output { code, stdout, stderr }) => {
                let is_about_other_code = code != 0 && self.error_is_about_project(stdin, &stderr);
                Ok(Exit { code, stdout, stderr, is_about_other_code })
            }
            Err(process::Error::Timeout) => Err(Failure::timeout(run.timeout())),
            Err(error) => Err(Failure::new(error.to_string())),
        }
    }

    fn explain(&self, failure: Failure) -> Failure {
        match self.site.approved() {
            Some(approved) => approved.explain(&self.entry, failure),
            None => failure,
        }
    }

    fn is_repaired_by(&self, call: &ToolCall, cx: &Context) -> bool {
        self.site.approved().is_some_and(|approved| approved.is_restored_by(call, cx))
    }
}

impl Entry {
    /// The files that its command names and runs as code in `dir`. They need not exist.
    pub fn scripts(&self, dir: &Path, home: &Path) -> Vec<PathBuf> {
        let files = executed(&self.line(dir), dir, home).files.into_iter();
        files.filter(|file| !file.spelling.is_empty()).map(|file| file.path).collect()
    }
}
