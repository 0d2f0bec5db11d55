//! The audit log, and `log`, `stats` and `try --replay`, which read it.

use std::fs::{self, File};
use std::io::Write;
use std::ops::Range;
use std::os::unix::fs::PermissionsExt;
use std::thread;

use hookgate::audit::{FILE_SIZE, FILES_KEPT};
use serde_json::{Value, json};

use crate::assert_says;
use crate::support::{BINARY, Sandbox, bash, eventually};

const LOG: &str = "~/.hookgate/log/audit.jsonl";
const PASSWORD: &str = "t7Kq2mVx9Lp4Zr8w";

fn records(sandbox: &Sandbox, args: &[&str]) -> Vec<Value> {
    let ran = sandbox.run(&[&["log", "--json"], args].concat());
    ran.success().stdout.lines().map(|line| line.parse().unwrap()).collect()
}

fn commands(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    let command = |record: &Value| record["input"]["command"].as_str().unwrap().into();
    records(sandbox, args).iter().map(command).collect()
}

fn append(sandbox: &Sandbox, text: &str) {
    File::options()
        .append(true)
        .open(sandbox.path(LOG))
        .unwrap()
        .write_all(text.as_bytes())
        .unwrap();
}

/// Pads the current file with spaces, until only `room` bytes are left.
fn fill(sandbox: &Sandbox, room: u64) {
    let size = fs::metadata(sandbox.path(LOG)).unwrap().len();
    append(sandbox, &(" ".repeat((FILE_SIZE - room - size) as usize) + "\n"));
}

#[test]
fn a_record_says_who_ran_which_call_and_how_it_ended() {
    let sandbox = Sandbox::new();
    let mut event = bash("make");
    event["hook_event_name"] = "PostToolUseFailure".into();
    (event["tool_use_id"], event["error"]) = ("call-7".into(), "Exit code 2\nno rule".into());
    event["cwd"] = json!(sandbox.project);
    sandbox.feed(sandbox.command(&["hook", "claude"]).env("USER", "ann"), event.to_string());
    let record = &records(&sandbox, &[])[0];
    let fields = ["user", "call", "failed", "exit_code"].map(|field| &record[field]);
    assert_eq!(json!(fields), json!(["ann", "call-7", true, 2]));
    assert_says!(sandbox.run(&["log"]).stdout, "the tool failed with exit code 2");
}

#[test]
fn what_the_user_changes_is_logged_beside_the_events() {
    let sandbox = Sandbox::new();
    sandbox.write(".hookgate/hooks.json", r#"{"permissions": {"deny": ["Bash(make *)"]}}"#).trust();
    sandbox.shell("make all");
    for line in ["allow", "disable destructive", "enable --all", "trust --list", "trust --revoke ."]
    {
        sandbox.run(&line.split(' ').collect::<Vec<_>>()).success();
    }
    sandbox.run(&["setup", "claude"]).success();
    let all = records(&sandbox, &[]);
    let events: Vec<_> = all.iter().map(|record| record["event"].as_str().unwrap()).collect();
    assert_eq!(events, ["trust", "pre_tool_use", "allow", "disable", "enable", "trust", "setup"]);
    assert_eq!(all[2]["input"]["event"], all[1]["id"]);
    assert_eq!(all[5]["input"], json!({ "revoked": sandbox.project }));
    assert_says!(sandbox.run(&["log"]).stdout, r#"ran hookgate disable  {"hooks":["destructive"]"#);
    assert_eq!(commands(&sandbox, &["--agent", "claude"]), ["make all"]);
    assert_eq!(sandbox.run(&["stats"]).success().stderr, "");
}

#[test]
fn an_undo_and_a_plugin_leave_records() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.md", "mine").shell("sh tidy.sh").success();
    sandbox.write("notes.md", "lost").shell_result("").success();
    sandbox.run(&["undo", "--yes"]).success();
    let plugin = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/plugins/lockfiles");
    sandbox.run(&["plugin", "install", plugin, "--yes"]).success();
    sandbox.run(&["plugin", "remove", "lockfiles"]).success();

    let log = sandbox.run(&["log", "--json"]).stdout;
    let events = log.lines().map(|line| line.parse::<Value>().unwrap()["event"].take());
    assert_eq!(Vec::from_iter(events.skip(2)), ["undo", "plugin", "plugin"]);
}

#[test]
fn the_log_can_be_narrowed_to_a_workspace_or_a_path() {
    let sandbox = Sandbox::new();
    let lines = ["cd src && cat a.rs", "rm -r src", "cat README.md", "cat \"$ANY\""];
    lines.iter().for_each(|line| _ = sandbox.shell(line));
    sandbox.write("~/other/src/a.rs", "");
    sandbox.claude_in(&sandbox.path("~/other"), "PreToolUse", bash("cat src/a.rs"));
    assert_eq!(commands(&sandbox, &["--workspace", "."]), lines);
    assert_eq!(commands(&sandbox, &["--path", "src/a.rs"]), lines[..2]);
    assert_eq!(commands(&sandbox, &["--path", "./README.md"]), ["cat README.md"]);
}

#[test]
fn an_event_is_one_private_record() {
    let sandbox = Sandbox::new();
    sandbox.shell("git reset --hard");
    let mut record: Value = sandbox.read(LOG).parse().unwrap();
    for varying in ["/id", "/time", "/user", "/host", "/reason", "/waiver", "/hooks/0/ms"] {
        assert!(!record.pointer_mut(varying).unwrap().take().is_null());
    }
    let expected = json!({
        "format": 1, "id": null, "time": null, "user": null, "host": null,
        "agent": "claude", "session": "s1",
        "workspace": sandbox.project, "event": "pre_tool_use", "tool": "Bash", "call": "call_1",
        "input": { "command": "git reset --hard" }, "verdict": "block", "reason": null,
        "waiver": null,
        "hooks": [{ "name": "destructive", "verdict": "block", "ms": null, "rule": "git-reset-hard" }],
    });
    assert_eq!(record, expected);
    let mode = |path| fs::metadata(sandbox.path(path)).unwrap().permissions().mode() & 0o777;
    assert_eq!([LOG, "~/.hookgate/log"].map(mode), [0o600, 0o700]);
}

#[test]
fn no_part_of_a_secret_is_written_wherever_the_cut_falls() {
    let sandbox = Sandbox::new();
    let echo = json!({ "type": "command", "command": "cat >&2; exit 1" });
    let hooks = json!({ "PreToolUse": [{ "hooks": [echo] }] });
    let config = json!({ "hooks": hooks, "builtins": { "redact": false } });
    sandbox.write("~/.hookgate/hooks.json", config.to_string());
    let url = format!("postgres://app:{PASSWORD}@db/app");
    for padding in (850..1030).step_by(9).chain((1850..2050).step_by(9)).map(|it| " ".repeat(it)) {
        sandbox.shell(&format!("echo {padding}{url} {padding}"));
    }
    let input = json!({
        "db": { "password": PASSWORD }, "argv": ["--password", PASSWORD], (url): 1,
        "env": [{ "name": "DB_PASSWORD", "value": PASSWORD }],
    });
    sandbox.claude("PreToolUse", json!({ "tool_name": "mcp__db", "tool_input": input }));
    sandbox.claude("UserPromptSubmit", json!({ "prompt": format!("DB_PASSWORD={PASSWORD}") }));
    sandbox.shell_result("the output of a tool");
    let log = sandbox.read(LOG);
    for piece in PASSWORD.as_bytes().windows(4).map(|it| str::from_utf8(it).unwrap()) {
        assert!(!log.contains(piece), "{:?}", log.lines().find(|line| line.contains(piece)));
    }
    assert!(log.contains("[REDACTED") && !log.contains("the output of a tool"));
}

#[test]
fn a_large_input_makes_a_small_record_that_keeps_its_path() {
    let sandbox = Sandbox::new();
    let input =
        json!({ "content": "é".repeat(1 << 20), "file_path": "/a", "more": vec![[1]; 9999] });
    sandbox.claude("PreToolUse", json!({ "tool_name": "Write", "tool_input": input }));
    assert!(sandbox.read(LOG).len() < 5000);
    let record = &records(&sandbox, &[])[0];
    assert_eq!(record["input"]["file_path"], "/a");
    assert_says!(
        sandbox.run(&["try", "--replay", record["id"].as_str().unwrap()]).stderr,
        "too little"
    );
}

#[test]
fn no_record_is_lost_among_processes_or_in_rotation() {
    let sandbox = &Sandbox::new();
    for number in 1..=FILES_KEPT {
        sandbox.write(&format!("~/.hookgate/log/audit.{number}.jsonl"), "");
    }
    let embedded =
        hookgate::Session::builder(&sandbox.project).home(&sandbox.home).build().unwrap();
    let embed = || _ = embedded.pre_tool_use(&hookgate::ToolCall::shell("ls"));
    embed();
    fill(sandbox, 5000);
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| (0..5).for_each(|_| (sandbox.shell("ls"), embed()).1));
        }
    });
    assert_eq!(records(sandbox, &[]).len(), 81);
    let has = |number: usize| sandbox.exists(&format!("~/.hookgate/log/audit.{number}.jsonl"));
    assert_eq!([1, 2, FILES_KEPT + 1, FILES_KEPT + 2].map(has), [false, true, true, false]);
}

#[test]
fn a_torn_line_costs_no_other_record() {
    let sandbox = Sandbox::new();
    sandbox.shell("before");
    append(&sandbox, r#"{"format":1,"id":"0"#);
    assert_eq!(commands(&sandbox, &[]), ["before"]);
    sandbox.shell("after");
    assert_eq!(commands(&sandbox, &[]), ["before", "after"]);
    assert_says!(sandbox.run(&["log"]).stderr, "skipped 1 line");
}

#[test]
fn a_log_that_cannot_be_written_changes_no_verdict() {
    let sandbox = Sandbox::new();
    let mut payload = bash("git reset --hard");
    payload["hook_event_name"] = "PreToolUse".into();
    let mut full = sandbox.program("sh");
    full.args(["-c", r#"ulimit -f 0; exec "$0" hook claude"#, BINARY]);
    assert_says!(sandbox.feed(&mut full, payload.to_string()).blocked(), "git-reset-hard");

    fs::remove_dir_all(sandbox.path("~/.hookgate/log")).unwrap();
    sandbox.write("~/.hookgate/log", "in the way");
    assert_eq!(sandbox.shell("ls").json(), Value::Null);
}

#[test]
fn log_filters() {
    let sandbox = Sandbox::new();
    sandbox
        .write("odd.sh", "! grep -q odd")
        .ai4j(json!({ "preToolUse": [{ "command": "sh odd.sh" }] }));
    sandbox.shell("ls");
    ["git reset --hard", "odd"].iter().for_each(|line| _ = sandbox.trust().shell(line));
    let cases: [(&[&str], &[&str]); 9] = [
        (&["--blocked"], &["git reset --hard"]),
        (&["--blocked", "--since", "yesterday"], &["git reset --hard"]),
        (&["--failed"], &["odd"]),
        (&["--hook", "odd.sh"], &["git reset --hard", "odd"]),
        (&["--hook", "odd.sh", "--blocked"], &[]),
        (&["--agent", "codex"], &[]),
        (&["--agent", "claude", "--since", "1h", "-n", "1"], &["odd"]),
        (&["--since", "2999-01-01"], &[]),
        (&["--since", "2001-01-01T00:00:00Z", "--session", "s2"], &[]),
    ];
    for (args, expected) in cases {
        assert_eq!(commands(&sandbox, args), expected, "{args:?}");
    }
}

#[test]
fn the_last_records_are_found_however_far_back_they_are() {
    let sandbox = Sandbox::new();
    sandbox.shell("git reset --hard");
    sandbox.shell("echo first");
    let record = sandbox.read(LOG).lines().last().unwrap().to_owned() + "\n";
    let numbered = |range: Range<usize>| -> String {
        range.map(|nth| record.replace("echo first", &format!("echo {nth}"))).collect()
    };
    append(&sandbox, &numbered(0..2000));
    fs::rename(sandbox.path(LOG), sandbox.path("~/.hookgate/log/audit.1.jsonl")).unwrap();
    sandbox.write(LOG, numbered(2000..2010));

    for count in [1, 10, 11, 50, 1500] {
        let expected: Vec<_> = (2010 - count..2010).map(|nth| format!("echo {nth}")).collect();
        assert_eq!(commands(&sandbox, &["-n", &count.to_string()]), expected);
    }
    assert_eq!(commands(&sandbox, &["-n", "9999"]).len(), 2012);
    assert_eq!(commands(&sandbox, &["-n", "1", "--blocked"]), ["git reset --hard"]);
    assert_eq!(sandbox.run(&["log", "-n", "1"]).stderr, "");
}

#[test]
fn following_goes_on_through_a_rotation() {
    let sandbox = Sandbox::new();
    let mut follow = sandbox.command(&["log", "--follow"]);
    let mut follower = follow.stdout(File::create(sandbox.path("seen")).unwrap()).spawn().unwrap();
    let arrives =
        |line| (sandbox.shell(line), eventually(|| sandbox.read("seen").contains(line))).1;
    let first = arrives("first");
    fill(&sandbox, 0);
    let arrived = [first, arrives("second"), arrives("third")];
    follower.kill().and_then(|()| follower.wait()).unwrap();
    assert_eq!((arrived, sandbox.read("seen").lines().count()), ([true; 3], 3));
}

#[test]
fn logged_text_stays_text() {
    let sandbox = Sandbox::new();
    let odd = "<script>\u{1b}[2J\u{9b}\u{202e}\r";
    sandbox.claude(
        "PreToolUse",
        json!({ "session_id": odd, "tool_name": odd, "tool_input": { "a": odd } }),
    );
    let record = &records(&sandbox, &[])[0];
    assert_eq!(record["tool"], odd);
    let id = record["id"].as_str().unwrap();
    for args in
        [&["log"][..], &["log", id], &["log", "--json"], &["stats"], &["try", "--replay", id]]
    {
        let shown = sandbox.run(args).stdout;
        assert!(
            shown.contains("[2J") && !shown.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']),
            "{shown}"
        );
    }
    sandbox.run(&["stats", "--html", "page.html"]).success();
    let page = sandbox.read("page.html");
    assert!(page.contains("&lt;script&gt;") && page.contains("<rect") && !page.contains("<script"));
}

#[test]
fn a_replay_goes_through_todays_hooks() {
    let sandbox = Sandbox::new();
    sandbox.shell("npm publish");
    sandbox.shell_result("a");
    let records = records(&sandbox, &[]);
    let replay = |at: usize| {
        sandbox.run(&["try", "--json", "--replay", records[at]["id"].as_str().unwrap()])
    };
    assert_eq!(replay(0).json()["verdict"], "allow");
    sandbox.run(&["init"]).success();
    sandbox.trust();
    assert_eq!(replay(0).json()["verdict"], "block");
    assert_says!(replay(1).stderr, "too little", "--output");
}

#[test]
fn stats_count_and_rank() {
    let sandbox = Sandbox::new();
    let record = |n: u32| {
        let verdict = if n <= 3 { "block" } else { "allow" };
        let mut hook = json!({ "name": "guard", "verdict": verdict, "ms": n });
        hook[if n == 1 { "error" } else { "rule" }] = "r".into();
        let record = json!({
            "format": 1, "id": "0", "time": "2026-05-01T10:00:00.000Z", "agent": "pi", "session": "",
            "workspace": "/", "event": if n <= 60 { "pre_tool_use" } else { "post_tool_use" },
            "tool": if n <= 20 { "read" } else { "bash" }, "input": {}, "verdict": verdict, "hooks": [hook],
        });
        format!("{record}\n")
    };
    sandbox.write(LOG, (1..=100).map(record).collect::<String>());
    let guard = &sandbox.run(&["stats", "--json"]).json()["hooks"][0];
    assert_eq!([&guard["median_ms"], &guard["p99_ms"]], [50.0, 99.0]);
    insta::assert_snapshot!(sandbox.feed(sandbox.command(&["stats"]).env("TZ", "UTC0"), ""), @r"
    exit: 0
    --- stdout
    100 events: 3 blocked, 0 asked, 0 modified, 1 with a failure
    2026-05-01 10:00:00 to 2026-05-01 10:00:00

    Calls per tool
      tool  calls  blocked
      bash     40        0  ████████████████████████
      read     20        3  ████████████

    Blocks per hook and rule
      hook      blocks
      guard: r       2  ████████████████████████
      guard          1  ████████████

    Hooks, the slowest first
      hook   runs  failures   median      p99
      guard   100         1  50.0 ms  99.0 ms  ████████████████████████

    Events per agent
      agent  events  blocked
      pi        100        3  ████████████████████████
    ");
}

#[test]
fn a_block_that_no_hook_gave_is_logged_too() {
    let sandbox = Sandbox::new();
    let ask = r#"echo '{"hookSpecificOutput": {"permissionDecision": "ask"}}'"#;
    sandbox.user_hooks(json!({ "PreToolUse": [{ "hooks": [{ "command": ask }] }] }));
    let hook = |agent, stdin: &str| {
        sandbox.feed(&mut sandbox.command(&["hook", agent, "PreToolUse"]), stdin).blocked()
    };
    let reason = hook("codex", &bash("ls").to_string()).unwrap();
    assert_eq!(reason.matches("cannot ask").count(), 1);
    assert!(hook("claude", r#"{"tool_na"#).is_some());

    let blocked = records(&sandbox, &["--blocked"]);
    assert_eq!((blocked.len(), &blocked[0]["hooks"][0]["verdict"]), (2, &json!("ask")));
    assert_says!(sandbox.run(&["log", "--blocked"]).stdout, "cannot ask", "could not read");
    let replay = sandbox.run(&["try", "--replay", blocked[1]["id"].as_str().unwrap()]);
    assert_eq!(replay.code, Some(1), "{replay}");
}
