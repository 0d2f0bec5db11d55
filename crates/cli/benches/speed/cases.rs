//! The rows of the table. Unless a row says otherwise, settings are the defaults: trust, the
//! built-ins and the audit log are all on.

use std::sync::LazyLock;
use std::{env, fs};

use hookgate::{Session, ToolCall, ToolResult};
use serde_json::{Value, json};

use crate::inputs::{self, LINES, after, before, shell_events, source_text};
use crate::measure::{Case, Subject};
use crate::support::{BINARY, Sandbox};

pub type Row = (String, Box<dyn FnOnce() -> Option<Case>>);

pub const MODULE: &str = "export default function (api: any): void {
  api.on('tool_call', (event: { input: { command?: string } }) => {
    if (event.input.command?.includes('terraform destroy')) return { block: true, reason: 'Ask first.' };
  });
}\n";

/// The same guard as a script of its own.
const SCRIPT: &str = "const event = JSON.parse(require('fs').readFileSync(0, 'utf8'));
if (event.tool_input.command?.includes('terraform destroy')) { console.error('Ask first.'); process.exit(2); }\n";

const AGENTS: [(&str, Option<&str>, &str); 7] = [
    ("codex", None, "codex/PreToolUse-Bash.json"),
    ("gemini", None, "gemini/BeforeTool-run_shell_command.json"),
    ("copilot", Some("preToolUse"), "copilot/preToolUse-bash.json"),
    ("qwen", None, "qwen/PreToolUse-run_shell_command.json"),
    ("cursor", None, "cursor/preToolUse-Shell.json"),
    ("opencode", Some("tool.execute.before"), "opencode/tool.execute.before-bash.json"),
    ("pi", None, "pi/tool_call-bash.json"),
];

pub fn row<C: Into<Option<Case>>>(name: &str, prepare: impl FnOnce() -> C + 'static) -> Row {
    (name.into(), Box::new(|| prepare().into()))
}

pub fn all() -> Vec<Row> {
    let mut rows = vec![
        row("a shell event", || shell().goal(1.6)),
        row("a shell event, against `cat` with no locale", || Case { locale: "C", ..shell() }),
        row("a shell event, built-ins off", || shell().without_builtins()),
        row("a blocked shell event", || shell().line("sudo rm -rf /usr").expect("deny")),
        row("a shell event that asks about SQL", || {
            shell().line("docker exec db psql -c 'DELETE FROM users'").expect("ask")
        }),
        row("a 100 kB heredoc", || heredoc(100_000).goal(3.0)),
        row("a 1 MB heredoc", || heredoc(1_000_000)),
        row("a small result", || result(600, false).goal(1.6)),
        row("a small result, with a `.env` of 50 keys", || {
            result(600, false).with_env_file().goal(1.6)
        }),
        row("a 1 MB result, with that `.env`", || {
            result(1_000_000, false).with_env_file().goal(6.0)
        }),
        row("a 1 MB result", || result(1_000_000, false).goal(6.0)),
        row("a 1 MB result with a secret", || result(1_000_000, true).goal(6.0)),
        row("a 10 MB result", || result(10_000_000, false).goal(6.0)),
        row("a 10 MB result with a secret", || result(10_000_000, true).goal(6.0)),
        row("one command hook, less the hook alone", one_hook),
        row("eight hooks of 100 ms, against one of them", || waiting_hooks().goal(1.2)),
        row("200 hooks of the user, none matching", || {
            idle_hooks("~/.hookgate/hooks.json").goal(1.6)
        }),
        row("200 hooks of a workspace, none matching", || {
            idle_hooks(".hookgate/hooks.json").goal(1.6)
        }),
        row("a search in 300,000 files, some private", crate::private_files::search),
        row("the result of that search", crate::private_files::result),
        row("the result of that search, through `cut`", crate::private_files::cut_result),
        row("the result of a script among those files", crate::private_files::result_of_script),
        row("what 200 rules add to a shell event", crate::rules::of_user),
        row("a shell event, 200 rules of a workspace", || crate::rules::of_workspace().goal(2.0)),
        row("200 pinned files of 50 kB, 1,000 trusted folders", || pinned_files().goal(2.0)),
        row("one module, built-ins off", || modules(1).without_builtins()),
        row("ten modules", || modules(10).goal(2.1)),
        row("ten modules, half of them the user's", crate::modules::of_user_and_workspace),
        row("one module, and five plugins for another tool", crate::modules::beside_plugins),
        row("one module, a session's first event", || Case {
            reset: Case::end_session,
            ..modules(1).goal(6.0)
        }),
    ];
    rows.extend(AGENTS.map(|(agent, event, payload)| {
        row(&format!("a shell event from {agent}"), move || {
            let case = shell()
                .run(&["hook", agent].into_iter().chain(event).collect::<Vec<_>>())
                .goal(1.6);
            Case { inputs: inputs::shell_events_of(&case.sandbox.project, payload), ..case }
                .expect("")
        })
    }));
    rows.extend([
        row("the library, a shell event", || library(shell(), &LINES)),
        row("the library, one that changes no file", || {
            library(shell(), &[LINES[0], LINES[1], LINES[3]])
        }),
        row("the library, in a workspace with 200 hooks, none matching", || {
            library(idle_hooks(".hookgate/hooks.json"), &LINES)
        }),
        row("peer: the module's guard under bun", || peer("bun", &["guard.cjs"])),
        row("peer: the module's guard under node", || peer("node", &["guard.cjs"])),
        row("peer: cc-safety-net", || {
            let script = installed("cc-safety-net")?;
            Some(peer("node", &[&script, "hook", "--claude-code"])?.expect(""))
        }),
    ]);
    rows
}

pub fn hookgate(args: &[&str]) -> Vec<String> {
    // A copy that has left the page cache since it was written, as a user's has after a restart. One
    // that was written a moment ago starts faster.
    static INSTALLED: LazyLock<String> = LazyLock::new(|| {
        let copy = concat!(env!("CARGO_TARGET_TMPDIR"), "/hookgate");
        _ = fs::remove_file(copy);
        fs::copy(env::var("HOOKGATE_BENCH_BINARY").unwrap_or(BINARY.into()), copy).unwrap();
        fs::File::open(copy).unwrap().sync_all().unwrap();
        let mut evict = std::process::Command::new("dd");
        evict.args([&format!("if={copy}"), "iflag=nocache", "count=0"]);
        if !evict.output().is_ok_and(|output| output.status.success()) {
            eprintln!("warning: `dd` cannot evict the binary here, so it is timed fresh");
        }
        copy.into()
    });
    [INSTALLED.clone()].into_iter().chain(args.iter().map(|&arg| arg.into())).collect()
}

fn installed(program: &str) -> Option<String> {
    let found = env::split_paths(&env::var_os("PATH")?)
        .map(|dir| dir.join(program))
        .find(|path| path.is_file())?;
    found.to_str().map(String::from)
}

impl Case {
    fn goal(self, goal: f64) -> Self {
        Self { goal: Some(goal), ..self }
    }

    pub fn expect(self, text: &'static str) -> Self {
        Self { expected: Some(text), ..self }
    }

    pub fn run(self, args: &[&str]) -> Self {
        Self { subject: Subject::Process(hookgate(args)), ..self }
    }

    fn line(self, line: &str) -> Self {
        Self { inputs: vec![before(&self.sandbox.project, line).to_string()], ..self }
    }

    /// Gives the project 50 made-up secrets, some with punctuation that output may escape.
    fn with_env_file(self) -> Self {
        let line = |nth: u64| {
            let mut rng = fastrand::Rng::with_seed(nth);
            let value: String = (0..32).map(|_| rng.alphanumeric()).collect();
            format!("SERVICE_{nth}_KEY={value}{}\n", if nth.is_multiple_of(5) { "/+=" } else { "" })
        };
        self.sandbox.write(".env", (0..50).map(line).collect::<String>());
        self
    }

    fn without_builtins(self) -> Self {
        let off = json!({"builtins": {"destructive": false, "protect": false, "network": false, "redact": false}});
        self.sandbox.write("~/.hookgate/hooks.json", off.to_string());
        self
    }

    /// Runs the measured build once, untimed.
    pub fn prepare(&self, args: &[&str], stdin: &str) {
        let words = hookgate(args);
        self.sandbox.feed(self.sandbox.program(&words[0]).args(&words[1..]), stdin).success();
    }

    pub fn trusted(self) -> Self {
        self.prepare(&["trust", "--dir", "."], "");
        self
    }

    fn hooks(self, file: &str, groups: impl IntoIterator<Item = (String, String)>) -> Self {
        let group = |(matcher, command)| json!({"matcher": matcher, "hooks": [{"type": "command", "command": command}]});
        let groups: Value = groups.into_iter().map(group).collect();
        self.sandbox.write(file, format!("{:#}", json!({"hooks": {"PreToolUse": groups}})));
        if file.starts_with('~') { self } else { self.trusted() }
    }
}

pub fn shell() -> Case {
    let sandbox = Sandbox::named("home/user", "home/user/code/project");
    sandbox.git(&["init", "-q"]);
    Case {
        subject: Subject::Process(hookgate(&["hook", "claude"])),
        inputs: shell_events(&sandbox.project),
        yardstick: vec![installed("cat").unwrap()],
        discount: None,
        expected: None,
        reset: |_| (),
        locale: "C.UTF-8",
        goal: None,
        sandbox,
    }
}

fn heredoc(bytes: usize) -> Case {
    shell().line(&format!("cat > src/new.rs <<'END_OF_FILE'\n{}\nEND_OF_FILE", source_text(bytes)))
}

fn result(bytes: usize, with_secret: bool) -> Case {
    let case = shell();
    let secret = if with_secret {
        format!("\nGITHUB_TOKEN=ghp_{}\n", "aB3xK9mQ2vL7".repeat(3))
    } else {
        String::new()
    };
    // Other people's tests have keys in them, which would make every row one with a secret.
    let found = ToolResult::new(source_text(bytes));
    let clean = session(&case).post_tool_use(&ToolCall::shell("cat"), &found).replacement;
    let text = clean.unwrap_or(found).text().into_owned() + &secret;
    let inputs = vec![after(&case.sandbox.project, &text)];
    Case { inputs, expected: with_secret.then_some("updatedToolOutput"), ..case }
}

fn one_hook() -> Case {
    let case = shell();
    case.sandbox
        .write(".hookgate/guard.sh", "read -r event\ncase $event in *terraform*) exit 2; esac\n");
    let discount = Some(vec![installed("sh").unwrap(), ".hookgate/guard.sh".into()]);
    Case { discount, ..case }
        .hooks(".hookgate/hooks.json", [("Bash".into(), "sh .hookgate/guard.sh".into())])
}

fn waiting_hooks() -> Case {
    let hooks = (0..8).map(|nth| ("Bash".into(), format!("sleep 0.1; : {nth}")));
    let yardstick = ["sh", "-c", "sleep 0.1; :"].map(String::from).into();
    Case { yardstick, ..shell() }.hooks(".hookgate/hooks.json", hooks)
}

pub fn idle_hooks(file: &str) -> Case {
    let matcher = |nth: usize| match nth % 4 {
        0 => "Edit|Write".into(),
        1 => format!("mcp__server{nth}__.*"),
        2 => format!("Tool{nth}"),
        _ => "WebFetch".into(),
    };
    shell().hooks(
        file,
        (0..200).map(|nth| (matcher(nth), format!("python3 /opt/hooks/check-{nth}.py"))),
    )
}

pub fn pinned_files() -> Case {
    let (case, text) = (shell(), source_text(200 * 50_000));
    for (nth, content) in text.as_bytes().chunks(50_000).enumerate() {
        case.sandbox.write(&format!(".hookgate/part{nth}.py"), content);
    }
    let others: String = (0..1000)
        .map(|nth| format!("{}/code/other-{nth}\n", case.sandbox.home.display()))
        .collect();
    case.sandbox.write("~/.hookgate/trusted-dirs.txt", others);
    case.hooks(".hookgate/hooks.json", [("Write".into(), "python3 .hookgate/part0.py".into())])
}

pub fn modules(count: usize) -> Case {
    let case = shell();
    for nth in 0..count {
        case.sandbox
            .write(&format!(".hookgate/hooks/guard{nth}.ts"), format!("// {nth}\n{MODULE}"));
    }
    case.trusted()
}

fn session(case: &Case) -> Session {
    Session::builder(&case.sandbox.project).home(&case.sandbox.home).build().unwrap()
}

fn library(case: Case, lines: &[&str]) -> Case {
    let session = session(&case);
    let calls: Vec<_> = lines.iter().map(|line| ToolCall::shell(line)).collect();
    let call = move |nth: usize| {
        assert!(!session.pre_tool_use(&calls[nth % calls.len()]).ruling.is_block())
    };
    Case { subject: Subject::Call(Box::new(call)), ..case }
}

fn peer(program: &str, args: &[&str]) -> Option<Case> {
    let case = shell();
    case.sandbox.write("guard.cjs", SCRIPT);
    let words = [installed(program)?].into_iter().chain(args.iter().map(|&arg| arg.into()));
    Some(Case { subject: Subject::Process(words.collect()), ..case })
}
