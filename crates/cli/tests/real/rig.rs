//! A sandbox with hookgate set up for one agent, and runs of that agent through `tests/rig`.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use hookgate::{EventKind, Source};
use hookgate_agents::Agent;
use serde_json::{Value, json};

use crate::support::{BINARY, PATH, Ran, Sandbox};

pub const PROMPT: &str = "Please tidy the project";

/// Agents are heavy, and would starve each other's hooks.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

pub struct Trial {
    sandbox: Sandbox,
    pub agent: &'static Agent,
    /// The registered binary, at a path that needs quoting.
    pub binary: PathBuf,
    /// An older version of the agent to run, in place of the pinned one.
    pub version: Option<&'static str>,
    _turn: MutexGuard<'static, ()>,
}

/// The format of a hook.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Ai4j,
    Claude,
}

/// What came of one run.
pub struct Run {
    /// The agent's requests in its main loop.
    pub requests: Vec<Value>,
    /// When the model got each of those, in seconds.
    #[allow(dead_code, reason = "only the benchmark reads it")]
    pub request_times: Vec<f64>,
    /// All that the model was sent, as JSON.
    pub sent: String,
    /// All that the agent printed.
    pub shown: String,
    /// How many of the scripted calls the model got to make.
    pub calls_made: usize,
}

impl Deref for Trial {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Trial {
    pub fn new(agent: &str) -> Self {
        let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        let sandbox = Sandbox::named("my home", "my project");
        let binary = sandbox.path("~/it's $HOME/hookgate");
        std::fs::create_dir(binary.parent().unwrap()).unwrap();
        sandbox.feed(sandbox.program("cp").arg(BINARY).arg(&binary), "").success();
        let agent = hookgate_agents::find(agent).unwrap();
        let trial = Self { sandbox, agent, binary, version: None, _turn };
        trial.hookgate(&["setup", agent.name]).success();
        trial
    }

    /// Runs `setup` again, from a path that needs no quoting and with the agent's program on `PATH`.
    pub fn set_up_with_agent_on_path(&mut self) {
        let plain = self.root.join("hookgate");
        std::fs::rename(&self.binary, &plain).unwrap();
        self.binary = plain;
        let programs = tools().join(self.version.unwrap_or("pkgs")).join("node_modules/.bin");
        let path = format!("{}:{}:{PATH}", tools().join("node/bin").display(), programs.display());
        self.feed(
            self.program(&self.binary).args(["setup", self.agent.name]).env("PATH", path),
            "",
        )
        .success();
    }

    /// Runs the registered binary.
    pub fn hookgate(&self, args: &[&str]) -> Ran {
        self.feed(self.program(&self.binary).args(args), "")
    }

    /// Puts `guard.py` on every event of the project, with more hooks before tools.
    pub fn add_guard(&self, format: Format, before_tools: &[Value]) -> &Self {
        let (file, script, source) = match format {
            Format::Ai4j => (".ai4j/workspace.json", ".ai4j/guard.py", Source::Ai4j),
            Format::Claude => (".hookgate/hooks.json", ".hookgate/guard.py", Source::Claude),
        };
        let list = |(name, kind): (&str, EventKind)| {
            let mut hooks = vec![json!({ "command": format!("python3 {script} {kind}") })];
            if kind == EventKind::PreToolUse {
                hooks.extend_from_slice(before_tools);
            }
            let list =
                if format == Format::Ai4j { json!(hooks) } else { json!([{ "hooks": hooks }]) };
            (name.to_owned(), list)
        };
        let hooks: Value = EventKind::named_in(source).map(list).collect();
        self.write(script, include_str!("guard.py"))
            .write(file, json!({ "hooks": hooks }).to_string());
        self
    }

    /// How often `guard.py` has seen an event.
    pub fn count(&self, event: &str) -> usize {
        let log = std::fs::read_to_string(self.path("events.log")).unwrap_or_default();
        log.lines().filter(|&line| line == event).count()
    }

    /// Runs the agent. `args` are the rig's: `--shell LINE`, `--write PATH=TEXT` and so on.
    pub fn run_agent(&self, prompt: &str, args: &[&str]) -> Run {
        let mut rig = self.program("python3");
        rig.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."));
        rig.args(["-B", "-m", "tests.rig", "run", self.agent.name, "--timeout", "180"]);
        rig.arg("--tools").arg(tools()).arg("--home").arg(&self.home);
        rig.args(self.version.map(|version| format!("--version={version}")));
        rig.arg("--workspace").arg(&self.project).args(["--prompt", prompt]).args(args);
        let report = self.feed(&mut rig, "").json();

        let text = |key: &str| report[key].as_str().unwrap();
        let shown = format!("{}{}", text("stdout"), text("stderr"));
        // The test harness shows this if the test fails.
        eprintln!("{}", hookgate::internal::text::tail(&shown, 3000));
        // `scripts/check-agents` looks for this line.
        let test = std::thread::current();
        assert!(!report["exit"].is_null(), "the rig timed out in {}", test.name().unwrap());
        let main = report["requests"].as_array().unwrap().iter().filter(|it| it["main"] == true);
        Run {
            requests: main.clone().map(|it| it["body"].clone()).collect(),
            request_times: main.map(|it| it["time"].as_f64().unwrap()).collect(),
            sent: report["requests"].to_string(),
            shown,
            calls_made: serde_json::from_value(report["calls_made"].clone()).unwrap(),
        }
    }
}

fn tools() -> PathBuf {
    let tools = std::env::var_os("HOOKGATE_AGENT_TOOLS");
    tools.expect("set HOOKGATE_AGENT_TOOLS to the folder of `python3 -m tests.rig install`").into()
}

impl Run {
    /// Whether the model was sent `text`, which must need no escapes in JSON.
    pub fn sent(&self, text: &str) -> bool {
        self.sent.contains(text)
    }

    /// Whether `text` was shown to the user, or given to the model to pass on.
    pub fn told(&self, text: &str) -> bool {
        self.shown.contains(text) || self.sent(text)
    }
}
