//! A throwaway home and project, and the real binary run in them with a clean environment.
#![allow(dead_code, reason = "each test binary uses a part of this")]

use std::ffi::OsStr;
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::Duration;
use std::{fmt, fs, thread};

use serde_json::{Value, json};

pub const BINARY: &str = env!("CARGO_BIN_EXE_hookgate");
pub const PATH: &str = "/usr/local/bin:/usr/bin:/bin:/opt/homebrew/bin";

pub struct Sandbox {
    _dir: tempfile::TempDir,
    /// The folder that holds the other two.
    pub root: PathBuf,
    pub home: PathBuf,
    pub project: PathBuf,
}

impl Sandbox {
    pub fn new() -> Self {
        Self::named("home", "project")
    }

    pub fn named(home: &str, project: &str) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let root = dir.path().canonicalize().unwrap();
        let (home, project) = (root.join(home), root.join(project));
        fs::create_dir_all(&home).unwrap();
        fs::create_dir_all(&project).unwrap();
        Self { _dir: dir, root, home, project }
    }

    /// Gives all that runs from now on an `/etc` of its own: the machine's, with a scratch layer over
    /// it. That takes Linux with mount namespaces.
    pub fn own_etc(&self) -> &Self {
        ["etc", "etc-work"].iter().for_each(|dir| fs::create_dir_all(self.root.join(dir)).unwrap());
        self
    }

    /// A path in the project, after `~/` in the home folder, or after `/etc/` in its own `/etc`.
    pub fn path(&self, path: &str) -> PathBuf {
        if let Some(rest) = path.strip_prefix("/etc/") {
            return self.own_etc().root.join("etc").join(rest);
        }
        path.strip_prefix("~/").map_or_else(|| self.project.join(path), |rest| self.home.join(rest))
    }

    /// Writes a file. One that starts with `#!` gets its run bit.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let (path, content) = (self.path(path), content.as_ref());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        if content.starts_with(b"#!") {
            fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        }
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn exists(&self, path: &str) -> bool {
        self.path(path).exists()
    }

    /// Writes the project's AI4J hooks.
    pub fn ai4j(&self, hooks: Value) -> &Self {
        self.write(".ai4j/workspace.json", json!({ "hooks": hooks }).to_string())
    }

    /// Writes the user's Claude-format hooks.
    pub fn user_hooks(&self, hooks: Value) -> &Self {
        self.write("~/.hookgate/hooks.json", json!({ "hooks": hooks }).to_string())
    }

    /// Approves the project as it is.
    pub fn trust(&self) -> &Self {
        self.run(&["trust", "--dir", "."]).success();
        self
    }

    /// Any program, set to run in the project with a clean environment.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(&program);
        if self.root.join("etc-work").exists() {
            let mount =
                r#"mount -t overlay -o "lowerdir=/etc,upperdir=$0,workdir=$0-work" etc /etc"#;
            command = Command::new("unshare");
            command.args(["-rm", "sh", "-c", &format!(r#"{mount} && exec "$@""#)]);
            command.arg(self.root.join("etc")).arg(program);
        }
        command.env_clear().env("HOME", &self.home).env("PATH", PATH).current_dir(&self.project);
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(args);
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.feed(&mut self.command(args), "")
    }

    /// Runs `command` on `stdin`.
    pub fn feed(&self, command: &mut Command, stdin: impl AsRef<[u8]>) -> Ran {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut pipe, stdin) = (child.stdin.take().unwrap(), stdin.as_ref());
        thread::scope(|scope| {
            scope.spawn(move || pipe.write_all(stdin));
            self.ran(child.wait_with_output().unwrap())
        })
    }

    /// Runs `command` with a terminal as its input. When it prints `[y/N]`, `answer` is typed.
    pub fn at_terminal(&self, command: &mut Command, answer: impl FnOnce() -> &'static str) -> Ran {
        use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

        let keyboard = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        grantpt(&keyboard).and_then(|()| unlockpt(&keyboard)).unwrap();
        let flags =
            rustix::fs::OFlags::RDWR | rustix::fs::OFlags::NOCTTY | rustix::fs::OFlags::CLOEXEC;
        let terminal =
            rustix::fs::open(ptsname(&keyboard, []).unwrap(), flags, rustix::fs::Mode::empty())
                .unwrap();
        let mut child =
            command.stdin(terminal).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();

        let (mut shown, mut byte, mut keyboard) = (Vec::new(), [0], fs::File::from(keyboard));
        while !shown.ends_with(b"[y/N]")
            && child.stdout.as_mut().unwrap().read(&mut byte).unwrap() == 1
        {
            shown.extend(byte);
        }
        keyboard.write_all(answer().as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        self.ran(Output { stdout: [shown, output.stdout].concat(), ..output })
    }

    fn ran(&self, output: Output) -> Ran {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Ran {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
            root: self.root.clone(),
        }
    }

    /// Sends an event as Claude Code would in `project`. `fields` may replace the usual ones.
    pub fn claude_in(&self, project: &Path, event: &str, fields: Value) -> Ran {
        let mut payload = json!({ "session_id": "s1", "cwd": project, "hook_event_name": event });
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let mut command = self.command(&["hook", "claude"]);
        self.feed(command.env("CLAUDE_PROJECT_DIR", project), payload.to_string())
    }

    pub fn claude(&self, event: &str, fields: Value) -> Ran {
        self.claude_in(&self.project, event, fields)
    }

    /// Asks, as Claude Code would, about a shell line. It is never run.
    pub fn shell(&self, line: &str) -> Ran {
        self.claude("PreToolUse", bash(line))
    }

    /// Sends, as Claude Code would, a shell line's output.
    pub fn shell_result(&self, stdout: &str) -> Ran {
        let mut fields = bash("ls");
        fields["tool_response"] =
            json!({ "stdout": stdout, "stderr": "", "interrupted": false, "isImage": false });
        self.claude("PostToolUse", fields)
    }

    /// Whether the process with this id still runs.
    pub fn is_running(&self, pid: &str) -> bool {
        let state =
            self.feed(self.program("ps").args(["-o", "stat=", "-p", pid.trim()]), "").stdout;
        !(state.trim().is_empty() || state.trim().starts_with('Z'))
    }

    pub fn git(&self, args: &[&str]) {
        let mut git = self.program("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(args);
        self.feed(&mut git, "").success();
    }
}

/// The fields of Claude Code's payload for a shell line.
pub fn bash(line: &str) -> Value {
    json!({ "tool_name": "Bash", "tool_input": { "command": line }, "tool_use_id": "call_1" })
}

/// Waits, for up to half a minute, until `condition` holds.
pub fn eventually(condition: impl Fn() -> bool) -> bool {
    (0..1500).any(|_| condition() || (thread::sleep(Duration::from_millis(20)), false).1)
}

/// What a run printed. It displays as a snapshot, with `[ROOT]` for the sandbox.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    root: PathBuf,
}

impl Ran {
    #[track_caller]
    pub fn success(&self) -> &Self {
        assert_eq!(self.code, Some(0), "{self}");
        self
    }

    /// Its output as JSON, or `null` if there is none. It must have succeeded.
    #[track_caller]
    pub fn json(&self) -> Value {
        match self.success().stdout.trim() {
            "" => Value::Null,
            text => text.parse().unwrap_or_else(|error| panic!("{error}: {self}")),
        }
    }

    /// Why a reply to Claude Code blocks, if it does.
    #[track_caller]
    pub fn blocked(&self) -> Option<String> {
        let reply = self.json();
        let specific = &reply["hookSpecificOutput"];
        let denied = (specific["permissionDecision"] == "deny")
            .then_some(&specific["permissionDecisionReason"]);
        let reason = denied.or((reply["decision"] == "block").then_some(&reply["reason"]))?;
        reason.as_str().map(String::from)
    }

    /// What a reply to Claude Code tells the user.
    #[track_caller]
    pub fn notice(&self) -> String {
        self.json()["systemMessage"].as_str().unwrap_or_default().into()
    }
}

impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text =
            format!("exit: {}\n", self.code.map_or("signal".into(), |code| code.to_string()));
        for (name, stream) in [("stdout", &self.stdout), ("stderr", &self.stderr)] {
            if !stream.is_empty() {
                text += &format!("--- {name}\n{stream}");
            }
        }
        f.write_str(&text.replace(self.root.to_str().unwrap(), "[ROOT]"))
    }
}

/// Asserts that a text, or the text in an `Option`, contains each of the parts.
#[macro_export]
macro_rules! assert_says {
    ($text:expr, $($part:expr),+ $(,)?) => {{
        let text = Option::<String>::from($text).expect("there is no text");
        $(assert!(text.contains(&*$part), "{:?} is not in:\n{text}", $part);)+
    }};
}
