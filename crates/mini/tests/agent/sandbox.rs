//! A throwaway home and project with a model of their own, and a user at the agent's terminal.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, kill_process_group};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use serde_json::{Value, json};

use crate::server::{Reply, Server, Wire};

pub struct Sandbox {
    root: tempfile::TempDir,
    wire: Wire,
    pub model: Server,
}

/// How a run ended.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new(script: impl Into<Vec<Reply>>) -> Self {
        Self::speaking(Wire::OpenAi, script)
    }

    pub fn speaking(wire: Wire, script: impl Into<Vec<Reply>>) -> Self {
        let (root, model) = (tempfile::tempdir().unwrap(), Server::start(wire, script.into()));
        for dir in ["home", "project"] {
            fs::create_dir(root.path().join(dir)).unwrap();
        }
        Self { root, wire, model }
    }

    /// A path in the project, or after `~/` in the home folder.
    pub fn path(&self, path: &str) -> PathBuf {
        let (dir, rest) = path.strip_prefix("~/").map_or(("project", path), |rest| ("home", rest));
        self.root.path().join(dir).join(rest)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
        self
    }

    /// A file's text, which is empty if there is no such file.
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_default()
    }

    pub fn exists(&self, path: &str) -> bool {
        self.path(path).exists()
    }

    /// Gives the user one Claude-format command for each event.
    pub fn hooks(&self, hooks: &[(&str, &str)]) -> &Self {
        let entry = |line| json!([{ "hooks": [{ "type": "command", "command": line }] }]);
        let hooks: Value = hooks.iter().map(|&(event, line)| (event, entry(line))).collect();
        self.write("~/.hookgate/hooks.json", json!({ "hooks": hooks }).to_string())
    }

    /// The agent, in a process group of its own as a shell would start it.
    pub fn command(&self, args: &[&str]) -> Command {
        let model = if self.wire == Wire::Anthropic { "claude-test" } else { "test" };
        let mut command = Command::new(env!("CARGO_BIN_EXE_hookgate-agent"));
        command.args(["--base-url", &self.model.url, "--model", model]).args(args);
        command.env_clear().env("HOME", self.path("~/")).env("PATH", "/usr/bin:/bin");
        command.env("OPENAI_API_KEY", "openai-key").env("ANTHROPIC_API_KEY", "anthropic-key");
        command.current_dir(self.path("")).process_group(0);
        command
    }

    /// Runs the agent with no terminal.
    pub fn run(&self, args: &[&str], stdin: &str) -> Ran {
        self.feed(&mut self.command(args), stdin)
    }

    pub fn feed(&self, command: &mut Command, stdin: &str) -> Ran {
        let input = File::open(self.write("../stdin", stdin).path("../stdin")).unwrap();
        self.start(command, input.into(), None).finish()
    }

    /// Starts the agent with a pseudo-terminal as its input.
    pub fn at_terminal(&self, args: &[&str]) -> User<'_> {
        let keyboard = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        grantpt(&keyboard).and_then(|()| unlockpt(&keyboard)).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let terminal = rustix::fs::open(ptsname(&keyboard, []).unwrap(), flags, Mode::empty());
        self.start(&mut self.command(args), terminal.unwrap().into(), Some(keyboard.into()))
    }

    fn start(&self, command: &mut Command, stdin: Stdio, keyboard: Option<File>) -> User<'_> {
        let file = |name| File::create(self.path(name)).unwrap();
        command.stdin(stdin).stdout(file("../stdout")).stderr(file("../stderr"));
        User { sandbox: self, agent: command.spawn().unwrap(), keyboard, seen: 0 }
    }
}

/// Somebody in front of a running agent.
pub struct User<'a> {
    sandbox: &'a Sandbox,
    agent: Child,
    keyboard: Option<File>,
    /// How much of standard error they have read.
    seen: usize,
}

impl User<'_> {
    /// Waits until the agent shows `text`.
    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Self {
        let unread = || self.sandbox.read("../stderr").split_off(self.seen);
        assert!(eventually(|| unread().contains(text)), "{text:?} is not in:\n{}", unread());
        self.seen += unread().find(text).unwrap() + text.len();
        self
    }

    /// Waits for `question`, and types a line.
    #[track_caller]
    pub fn answers(&mut self, question: &str, line: &str) -> &mut Self {
        self.sees(question).types(&format!("{line}\n"))
    }

    pub fn types(&mut self, keys: &str) -> &mut Self {
        self.keyboard.as_ref().unwrap().write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Sends what a terminal sends for Ctrl-C, once the file at `path` holds `text`.
    #[track_caller]
    pub fn interrupts_at(&mut self, path: &str, text: &str) -> &mut Self {
        assert!(eventually(|| self.sandbox.read(path).contains(text)), "no {text:?} in {path}");
        kill_process_group(Pid::from_child(&self.agent), Signal::INT).unwrap();
        self
    }

    /// Waits for the agent to exit.
    #[track_caller]
    pub fn finish(&mut self) -> Ran {
        let exited = eventually(|| self.agent.try_wait().unwrap().is_some());
        let (stdout, stderr) = (self.sandbox.read("../stdout"), self.sandbox.read("../stderr"));
        assert!(exited, "the agent still runs:\n{stderr}");
        Ran { code: self.agent.wait().unwrap().code(), stdout, stderr }
    }
}

impl Drop for User<'_> {
    fn drop(&mut self) {
        _ = self.agent.kill();
    }
}

/// A command that prints `reply`.
pub fn echo(reply: Value) -> String {
    format!("echo '{reply}'")
}

/// Waits, for up to a minute, until `condition` holds.
pub fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    (0..3000).any(|_| condition() || (std::thread::sleep(Duration::from_millis(20)), false).1)
}
