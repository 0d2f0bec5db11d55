//! `setup`: what it registers, what it leaves alone, and what the registered command does.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use hookgate::EventKind::{PostToolUse, PreCompact, SessionStart, UserPromptSubmit};
use hookgate_agents::{ALL, Ability, Environment, Role};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::assert_says;
use crate::support::{BINARY, Sandbox, bash};

const CLAUDE: &str = "~/.claude/settings.json";
const CODEX: &str = "~/.codex/hooks.json";

fn settings(sandbox: &Sandbox, file: &str) -> Value {
    sandbox.read(file).parse().unwrap()
}

fn entry(sandbox: &Sandbox, file: &str, event: &str) -> Value {
    settings(sandbox, file)["hooks"][event][0]["hooks"][0].clone()
}

#[test]
fn it_finds_the_agents_and_says_what_works() {
    let sandbox = Sandbox::new();
    let setup = |args: &[&str]| sandbox.feed(sandbox.command(args).env("PATH", "/nowhere"), "");
    assert_says!(setup(&["setup"]).stderr, "no agent was found", "hookgate setup AGENT");

    sandbox.write("~/.codex/config.toml", "").write("~/.gemini/settings.json", "{}");
    let ran = setup(&["setup"]);
    assert_says!(ran.success().stderr.clone(), "is in a build folder");
    assert_says!(
        ran.stdout,
        "Codex: registered in",
        "Gemini CLI: registered in",
        "A test event went through",
        "Trust all and continue",
        "redact",
    );
    assert!(!sandbox.exists(CLAUDE));
}

#[test]
fn every_agent_can_be_set_up_twice_and_removed_without_a_trace() {
    let sandbox = Sandbox::new();
    let setup = [&["setup"][..], &ALL.map(|agent| agent.name)].concat();
    sandbox.run(&setup).success();
    assert_eq!(sandbox.run(&setup).success().stdout.matches("already registered").count(), 8);
    sandbox.run(&["setup", "--check"]).success();

    sandbox.run(&["setup", "--remove"]).success();
    let left: Vec<_> =
        fs::read_dir(&sandbox.home).unwrap().map(|it| it.unwrap().file_name()).collect();
    assert_eq!(left, [".hookgate"]);
    assert_says!(sandbox.run(&["setup", "--remove"]).stdout, "nothing to remove");
}

#[test]
fn a_file_as_people_save_it_comes_back_to_the_byte() {
    for original in [
        "",
        "{}",
        "// only a comment\n",
        "{\"hooks\":{}}\n",
        "{\"hooks\": {\"Stop\": []}, \"z\": 1.50}",
        "\u{feff}{\r\n\t// mine\r\n\t\"z\": 1, /* é */\r\n\t\"a\": [1,],\r\n}\r\n",
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("~/.gemini/settings.json", original).run(&["setup", "gemini"]).success();
        let edited = sandbox.read("~/.gemini/settings.json");
        assert_says!(edited.clone(), "hook gemini BeforeTool");
        let mut rest = edited.chars();
        assert!(original.chars().all(|c| c == ' ' || rest.any(|it| it == c)), "{edited}");
        if original.contains('\r') {
            assert_eq!(edited.matches('\n').count(), edited.matches("\r\n").count());
        }
        sandbox.run(&["setup", "--remove"]).success();
        assert_eq!(sandbox.read("~/.gemini/settings.json"), original);
    }
}

#[test]
fn later_edits_survive_the_removal() {
    let sandbox = Sandbox::new();
    sandbox.run(&["setup", "claude"]).success();
    let mut edited = settings(&sandbox, CLAUDE);
    let own = json!({ "hooks": [{ "type": "command", "command": "other hook claude" }] });
    edited["hooks"]["Stop"].as_array_mut().unwrap().push(own.clone());
    edited["model"] = "opus".into();
    sandbox.write(CLAUDE, format!("{edited:#}")).run(&["setup", "--remove"]).success();
    assert_eq!(settings(&sandbox, CLAUDE), json!({ "hooks": { "Stop": [own] }, "model": "opus" }));
}

#[test]
fn a_link_and_a_mode_are_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("~/dotfiles/claude.json", "{}").write("~/.claude/other", "");
    let target = sandbox.path("~/dotfiles/claude.json");
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&target, sandbox.path(CLAUDE)).unwrap();
    sandbox.run(&["setup", "claude"]).success();
    assert!(sandbox.path(CLAUDE).is_symlink());
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
    assert_says!(sandbox.read("~/dotfiles/claude.json"), "hook claude");
}

#[test]
fn a_file_that_makes_no_sense_is_refused_and_the_other_agents_are_set_up() {
    for (original, complaint) in [
        (&b"{\n  \"a\": 1\n  \"b\": 2\n}"[..], "settings.json:2:"),
        (b"[]", "not a JSON object"),
        (b"{\"hooks\": []}", "not an object"),
        (b"{\"hooks\": {\"Stop\": {}}}", "not a list"),
        (b"{\"hooks\": {}, \"hooks\": {}}", "twice"),
        (b"\xff\xfe{\0}\0", "UTF-8"),
    ] {
        let sandbox = Sandbox::new();
        let ran = sandbox.write(CLAUDE, original).run(&["setup", "claude", "codex"]);
        assert_eq!(ran.code, Some(1));
        assert_says!(ran.stderr, complaint, "unchanged");
        assert_eq!(fs::read(sandbox.path(CLAUDE)).unwrap(), original);
        assert!(sandbox.exists(CODEX));
    }
}

#[test]
fn check_and_json_write_nothing() {
    let sandbox = Sandbox::new();
    assert_snapshot!(sandbox.run(&["setup", "claude", "--check"]), @r"
    exit: 1
    --- stdout
    Claude Code: missing ([ROOT]/home/.claude/settings.json)
      ! hookgate is not registered in [ROOT]/home/.claude/settings.json
        Run `hookgate setup claude`.
    ");
    assert_eq!(sandbox.run(&["setup", "cursor", "--json"]).json()["agents"][0]["verified"], false);
    assert_eq!(fs::read_dir(&sandbox.home).unwrap().count(), 0);
}

#[test]
fn the_agents_own_variables_move_their_folders() {
    for (agent, variable, file) in [
        ("claude", "CLAUDE_CONFIG_DIR", "settings.json"),
        ("codex", "CODEX_HOME", "hooks.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("copilot", "COPILOT_HOME", "hooks/hookgate.json"),
        ("qwen", "QWEN_HOME", "settings.json"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/plugins/hookgate.js"),
        ("pi", "PI_CODING_AGENT_DIR", "extensions/hookgate.ts"),
    ] {
        let sandbox = Sandbox::new();
        let mut setup = sandbox.command(&["setup", agent]);
        sandbox.feed(setup.env(variable, sandbox.path("~/moved")), "").success();
        assert!(sandbox.exists(&format!("~/moved/{file}")), "{agent}");
    }
}

#[test]
fn each_agent_s_own_switches_are_set() {
    let sandbox = Sandbox::new();
    sandbox.run(&["setup", "claude", "codex", "gemini", "qwen", "cursor"]).success();
    for file in [CLAUDE, CODEX] {
        assert_eq!(entry(&sandbox, file, "PreToolUse")["onFailure"], "block");
        assert_eq!(entry(&sandbox, file, "PreToolUse")["timeout"], 3600);
        assert_eq!(entry(&sandbox, file, "Stop")["onFailure"], Value::Null);
    }
    assert_eq!(entry(&sandbox, "~/.gemini/settings.json", "BeforeTool")["timeout"], 3_600_000);
    assert_eq!(entry(&sandbox, "~/.qwen/settings.json", "PreToolUse")["timeout"], 3_600_000);
    let cursor = settings(&sandbox, "~/.cursor/hooks.json");
    assert_eq!(
        (&cursor["version"], &cursor["hooks"]["preToolUse"][0]["failClosed"]),
        (&json!(1), &json!(true))
    );
}

#[test]
fn no_codex_entry_changes_its_place() {
    let sandbox = Sandbox::new();
    let own = |command| json!({ "hooks": [{ "type": "command", "command": command }] });
    let ours = own("/old/hookgate hook codex Stop || true");
    sandbox.write(CODEX, json!({ "hooks": { "Stop": [own("a"), ours, own("b")] } }).to_string());

    sandbox.run(&["setup", "codex"]).success();
    let stop = &settings(&sandbox, CODEX)["hooks"]["Stop"];
    assert_says!(stop[1].to_string(), BINARY);
    assert_eq!([&stop[0], &stop[2], &stop[3]], [&own("a"), &own("b"), &Value::Null]);

    sandbox.run(&["setup", "--remove"]).success();
    let expected = json!({ "hooks": { "Stop": [own("a"), { "hooks": [] }, own("b")] } });
    assert_eq!(settings(&sandbox, CODEX), expected);
}

#[test]
fn the_registered_command_blocks_when_the_binary_is_gone() {
    let sandbox = Sandbox::named("it's \"my\" $HOME", "project");
    let binary = sandbox.path("~/`a`;b/hookgate");
    sandbox.write("~/`a`;b/other", "");
    sandbox.feed(sandbox.program("cp").arg(BINARY).arg(&binary), "").success();
    sandbox.feed(sandbox.program(&binary).args(["setup", "claude"]), "").success();
    let fire = |event: &str| {
        let line = entry(&sandbox, CLAUDE, event)["command"].as_str().unwrap().to_owned();
        sandbox.feed(sandbox.program("sh").args(["-c", &line]), bash("ls").to_string())
    };
    assert_eq!(fire("PreToolUse").blocked(), None);

    fs::remove_file(&binary).unwrap();
    let ran = fire("PreToolUse");
    assert_eq!(ran.code, Some(2));
    assert_says!(ran.stderr, "`hook claude` entries", sandbox.path(CLAUDE).to_str().unwrap());
    assert_eq!(fire("PostToolUse").json()["continue"], false);
    assert_eq!(fire("Stop").json(), Value::Null);
}

#[test]
fn a_binary_in_a_package_manager_s_cache_is_not_what_gets_registered() {
    for (marker, binary, is_copied) in [
        ("~/cache/uv/CACHEDIR.TAG", "~/cache/uv/archive/a1/bin/hookgate", true),
        ("~/cache/_npx/a1/package.json", "~/cache/_npx/a1/node_modules/linux/bin/hookgate", true),
        (
            "~/cache/node_modules/cli/package.json",
            "~/cache/node_modules/cli/node_modules/linux/hookgate",
            false,
        ),
    ] {
        let sandbox = Sandbox::new();
        let binary = sandbox.write(marker, "").path(binary);
        std::fs::create_dir_all(binary.parent().unwrap()).unwrap();
        sandbox.feed(sandbox.program("cp").arg(crate::support::BINARY).arg(&binary), "").success();
        sandbox.feed(sandbox.program(&binary).args(["setup", "claude"]), "").success();

        std::fs::remove_dir_all(sandbox.path("~/cache")).unwrap();
        assert_eq!(sandbox.exists("~/.hookgate/bin/hookgate"), is_copied, "{marker}");
        assert_eq!(sandbox.run(&["doctor"]).code == Some(0), is_copied, "{marker}");
    }
}

#[test]
fn an_outdated_registration_is_told_once_a_session_under_every_agent() {
    for agent in ALL {
        let sandbox = Sandbox::new();
        sandbox.run(&["setup", agent.name]).success();
        // Some agents get the notice with the first event after the start that can carry it.
        let times_told = |session: &str| {
            let payload = json!({
                "session_id": session, "prompt": "Hello", "tool_name": "other", "tool_response": "",
            });
            let send = |kind| {
                let event = agent.trigger_for(Role::Event(kind)).unwrap().name;
                let mut hook = sandbox.command(&["hook", agent.name, event]);
                sandbox.feed(&mut hook, payload.to_string()).success().stdout.clone()
            };
            let replies = [SessionStart, UserPromptSubmit, SessionStart, PostToolUse].map(send);
            // Where a message is not always shown, the model is asked to pass it on.
            let start = if agent.can(Ability::Message) { "" } else { r"to the user:\n" };
            replies.concat().matches(&format!("{start}hookgate: its entries in")).count()
        };
        assert_eq!(times_told("up-to-date"), 0, "{}", agent.name);

        let (home, cwd) = (sandbox.home.clone(), sandbox.project.clone());
        let file = agent.file(&Environment { home, cwd, variable: |_| None });
        let event = agent.trigger_for(Role::Event(PreCompact)).unwrap().name;
        fs::write(&file, fs::read_to_string(&file).unwrap().replace(event, "Other")).unwrap();
        assert_eq!([times_told("one"), times_told("two")], [1, 1], "{}", agent.name);
    }
}
