//! `try` and `list`.

use hookgate::{EventKind, Source};
use serde_json::{Value, json};

use crate::assert_says;
use crate::support::Sandbox;

const PAYLOADS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../agents/tests/payloads");

fn tried(sandbox: &Sandbox, args: &[&str]) -> Value {
    sandbox.run(&[&["try", "--json"], args].concat()).json()
}

fn why(report: &Value, name: &str) -> String {
    let hook = report["skipped"].as_array().unwrap().iter().find(|hook| hook["name"] == name);
    hook.unwrap_or_else(|| panic!("{name} is not in {report:#}"))["why"].as_str().unwrap().into()
}

fn guarded() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("guard.sh", "touch ran; echo 'Not today.' >&2; exit 2");
    sandbox.write("writes.sh", "").ai4j(json!({ "preToolUse": [
        { "command": "sh writes.sh", "match": "write_file" },
        { "command": "sh guard.sh", "match": "bash" },
    ]}));
    sandbox
}

#[test]
fn nothing_unapproved_runs_unless_the_user_says_so() {
    let sandbox = guarded();
    let report = tried(&sandbox, &["ls"]);
    assert_eq!((&report["verdict"], &report["reason"]), (&json!("allow"), &Value::Null));
    assert_eq!(why(&report, "guard.sh"), "its workspace is untrusted");
    assert!(!sandbox.exists("ran"));

    assert_eq!(tried(&sandbox, &["--unreviewed", "ls"])["reason"], "Not today.");
    assert_eq!(sandbox.shell("ls").blocked(), None, "trying approves nothing");
}

#[test]
fn each_hook_has_its_answer_or_why_it_did_not_run() {
    let sandbox = guarded();
    let report = tried(sandbox.trust(), &["ls"]);
    let hook = &report["hooks"][0];
    assert_eq!(
        [&hook["name"], &hook["verdict"], &hook["stderr"]],
        ["guard.sh", "block", "Not today.\n"]
    );
    assert!(hook["ms"].as_f64().unwrap() > 0.0);
    assert_eq!(why(&report, "writes.sh"), "its matcher `write_file` does not take `bash`");
    assert_eq!(why(&report, "destructive"), "an earlier hook blocked");

    sandbox.ai4j(json!({ "preToolUse": [{ "command": "sh new.sh" }] })).write("new.sh", "");
    let report = tried(&sandbox, &["ls"]);
    assert_eq!(report["hooks"][0]["source"], ".ai4j/workspace.json (as approved)");
    assert_eq!(why(&report, "new.sh"), "it is new or changed, and not approved yet");
    sandbox.run(&["disable", "guard.sh"]).success();
    assert_eq!(why(&tried(&sandbox, &["ls"]), "guard.sh"), "it is disabled");
}

#[test]
fn trying_leaves_the_log_and_the_notices_alone() {
    let sandbox = guarded();
    let payload =
        json!({ "session_id": "s1", "hook_event_name": "UserPromptSubmit", "prompt": "hi" });
    sandbox.write("payload.json", payload.to_string());
    tried(&sandbox, &["--payload", "payload.json"]);
    tried(&sandbox, &["--agent", "claude", "--output", "PASSWORD=t7Kq2mVx9Lp4", "--failed"]);
    assert!(!sandbox.exists("~/.hookgate/log") && !sandbox.exists("~/.hookgate/pending"));
    assert_says!(sandbox.shell("ls").notice(), "have not approved");
}

#[test]
fn every_event_can_be_made_up() {
    let sandbox = Sandbox::new();
    let hook = json!([{ "hooks": [{ "type": "command", "command": "cat >&2" }] }]);
    let events =
        ["PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "PreCompact"];
    sandbox.user_hooks(Value::from_iter(events.map(|event| (event, hook.clone()))));
    let file = sandbox.path("a.txt");
    let cases: [(&[&str], _, _); 8] = [
        (&["--read", "a.txt"], "/tool_input/file_path", file.to_str().unwrap()),
        (&["--write", "a.txt", "--content", "-x"], "/tool_input/content", "-x"),
        (&["--write", "a.txt", "--agent", "codex"], "/tool_name", "Write"),
        (&["--tool", "mcp__db__query", "--input", r#"{"sql":"x"}"#], "/tool_input/sql", "x"),
        (&["ls", "--output", "a b"], "/tool_response/stdout", "a b"),
        (&["ls", "--output", "no", "--failed"], "/error", "no"),
        (&["--prompt", "hi"], "/prompt", "hi"),
        (&["--event", "pre_compact", "--cause", "manual"], "/trigger", "manual"),
    ];
    for (args, pointer, expected) in cases {
        let seen: Value =
            tried(&sandbox, args)["hooks"][0]["stderr"].as_str().unwrap().parse().unwrap();
        assert_eq!(seen.pointer(pointer).unwrap(), expected, "{args:?}");
    }
    assert!(!file.exists());
}

#[test]
fn a_real_payload_tells_its_agent() {
    let sandbox = guarded();
    for file in
        ["claude/PreToolUse-Bash", "gemini/BeforeTool-run_shell_command", "pi/tool_call-bash"]
    {
        let report =
            tried(&sandbox, &["--unreviewed", "--payload", &format!("{PAYLOADS}/{file}.json")]);
        assert_says!(report["reply"].as_str().unwrap().to_owned(), "Not today.");
    }
}

#[test]
fn an_agent_gets_the_verdict_that_it_can_carry_out() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.hookgate/hooks.json", r#"{"builtins": {"destructive": {"mode": "ask"}}}"#);
    assert_eq!(tried(&sandbox, &["git reset --hard"])["verdict"], "ask");
    let report = tried(&sandbox, &["--agent", "codex", "git reset --hard"]);
    assert_eq!(report["verdict"], "block");
    assert_says!(report["reply"].as_str().unwrap().to_owned(), r#""permissionDecision":"deny""#);
}

#[test]
fn the_hooks_know_what_the_agent_cannot_do() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.hookgate/hooks.json", r#"{"builtins": {"protect": {"paths": [".env"]}}}"#);
    sandbox.write(".env", "HOST=db.internal\n");
    assert_eq!(tried(&sandbox, &["--agent", "claude", "grep -r HOST ."])["verdict"], "allow");
    assert_eq!(tried(&sandbox, &["--agent", "cursor", "grep -r HOST ."])["verdict"], "block");
}

#[test]
fn an_mcp_tool_may_have_the_agent_s_name_for_it_or_ours() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.hookgate/hooks.json", r#"{"permissions": {"deny": ["mcp__github__merge"]}}"#);
    sandbox.write("~/.copilot/mcp-config.json", r#"{"mcpServers": {"github": {}}}"#);
    let names =
        ["claude", "codex", "gemini", "copilot", "opencode"].map(|it| (it, "mcp__github__merge"));
    for (agent, tool) in names.into_iter().chain([("copilot", "github-merge")]) {
        let report = tried(&sandbox, &["--agent", agent, "--tool", tool]);
        assert_eq!(report["verdict"], "block", "{agent} {tool}");
    }
}

#[test]
fn an_event_that_makes_no_sense_is_refused() {
    let sandbox = Sandbox::new();
    let cases: [(&[&str], _); 6] = [
        (&["--json"], "there is no event"),
        (&["ls", "--prompt", "hi"], "more than one event"),
        (&["ls", "--content", "x"], "goes only with `write`"),
        (&["--event", "end"], "none of stop"),
        (&["ls", "--agent", "emacs"], "is no agent"),
        (&["--payload", "gone.json"], "gone.json"),
    ];
    for (args, complaint) in cases {
        let ran = sandbox.run(&[&["try"], args].concat());
        assert_eq!(ran.code, Some(1), "{ran}");
        assert_says!(ran.stderr, complaint);
    }
}

#[test]
fn list_shows_every_source_in_running_order() {
    let sandbox = guarded();
    sandbox.write(
        "~/.hookgate/hooks/mine.ts",
        "export default (api) => api.on('agent_end', () => {})",
    );
    sandbox.trust().write(".hookgate/hooks/pre/bash.ts", "throw new Error('it was imported')");
    sandbox.user_hooks(json!({ "PreToolUs": [] }));
    insta::assert_snapshot!(sandbox.run(&["list"]), @r"
    exit: 0
    --- stdout
    EVENT          HOOK         TOOLS       SOURCE                       STATE
    pre_tool_use   writes.sh    write_file  .ai4j/workspace.json         changed: runs as approved
    pre_tool_use   guard.sh     bash        .ai4j/workspace.json         changed: runs as approved
    pre_tool_use   pre/bash.ts  bash        .hookgate/hooks/pre/bash.ts  changed: not approved
    pre_tool_use   destructive  *           built-in                     on
    pre_tool_use   protect      *           built-in                     on
    pre_tool_use   network      *           built-in                     on
    pre_tool_use   redact       *           built-in                     on
    pre_tool_use   undo         *           built-in                     on
    post_tool_use  redact       *           built-in                     on
    stop           mine.ts      -           ~/.hookgate/hooks/mine.ts    on
    --- stderr
    warning: the hooks of [ROOT]/project have changed, so they run as last approved
      Review them with `hookgate trust`. To run them as they are, `try` and `test` take --unreviewed.
    warning: [ROOT]/home/.hookgate/hooks.json: `PreToolUs` is no event that hookgate runs hooks for; did you mean `PreToolUse`?
    ");
}

#[test]
fn the_contracts_have_the_timeouts_that_hooks_get() {
    let sandbox = Sandbox::new();
    let names = |source| EventKind::named_in(source).map(|(name, _)| name);
    let on =
        |source, hook: Value| Value::from_iter(names(source).map(|name| (name, json!([hook]))));
    let command = json!({ "type": "command", "command": "true" });
    sandbox.ai4j(on(Source::Ai4j, command.clone())).trust();
    sandbox.user_hooks(on(Source::Claude, json!({ "hooks": [command] })));
    let all = Value::from_iter(names(Source::Module));
    let module =
        format!("export default (api) => {all}.forEach((name) => api.on(name, () => {{}}))");
    sandbox.write("~/.hookgate/hooks/all.ts", module);

    let contracts = sandbox.run(&["list", "--contracts", "--json"]).json()["contracts"].take();
    let hooks = sandbox.run(&["list", "--json"]).json()["hooks"].take();
    let hooks: Vec<_> =
        hooks.as_array().unwrap().iter().filter(|it| it["source"] != "builtin").collect();
    assert_eq!(
        hooks.len(),
        [Source::Ai4j, Source::Claude, Source::Module]
            .map(|it| names(it).count())
            .iter()
            .sum::<usize>()
    );
    for hook in hooks {
        let is_its = |it: &&Value| it["source"] == hook["source"] && it["event"] == hook["event"];
        let contract = contracts.as_array().unwrap().iter().find(is_its).unwrap();
        assert_eq!(contract["timeout"].as_f64(), hook["timeout"].as_f64(), "{hook}");
    }
    assert_says!(sandbox.run(&["list", "--contracts"]).stdout, "provider-owned: ask");
}
