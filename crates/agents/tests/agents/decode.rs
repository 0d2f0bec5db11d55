//! Whatever the agent, hooks see the same event.

use std::fs;
use std::path::Path;

use hookgate_agents::find;
use hookgate_core::Event;
use hookgate_core::format::claude;
use serde_json::{Value, json};

use crate::{Machine, PROJECT, Sample, parsed, payloads, sample};

/// What a Claude-format hook reads.
fn seen(name: &str) -> Value {
    let request = Machine::new().request(name);
    claude::payload(&request.cx, &request.event.expect(name))
}

fn all_samples() -> Vec<String> {
    let folders = fs::read_dir(payloads()).unwrap().map(|entry| entry.unwrap().path());
    let files = folders.filter_map(|folder| fs::read_dir(folder).ok()).flatten();
    let name = |path: &Path| {
        let folder = path.parent().unwrap().file_name().unwrap();
        format!("{}/{}", folder.display(), path.file_stem().unwrap().display())
    };
    files.map(|file| name(&file.unwrap().path())).collect()
}

#[test]
fn every_payload_is_an_event_but_the_quirks() {
    let machine = Machine::new();
    let is_event = |name: &String| {
        let Sample { agent, event, bytes } = sample(name);
        let named = String::from_utf8_lossy(&bytes).contains("hook_event_name");
        let request = agent.decode((!named).then_some(&*event), &bytes, &machine.env).expect(name);
        request.is_some_and(|request| {
            assert_eq!(request.cx.project.components().take(4).count(), 4, "{name}");
            assert!(agent.name == "pi" || !request.cx.session.is_empty(), "{name}");
            request.event.is_some()
        })
    };
    let mut quirks: Vec<_> = all_samples().into_iter().filter(|name| !is_event(name)).collect();
    quirks.sort();
    let expected = [
        "claude/PostToolBatch",
        "gemini/PreCompress",
        "qwen/PostToolBatch",
        "qwen/UserPromptSubmit-empty",
    ];
    assert_eq!(quirks, expected);
}

#[test]
fn a_shell_result_is_what_the_command_printed() {
    for name in [
        "claude/PostToolUse-Bash",
        "codex/PostToolUse-Bash",
        "gemini/AfterTool-run_shell_command",
        "copilot/postToolUse-bash",
        "copilot-pascalcase/PostToolUse-Bash",
        "qwen/PostToolUse-run_shell_command",
        "cursor/postToolUse-Shell",
        "opencode/tool.execute.after-bash",
        "pi/tool_result-bash",
    ] {
        let seen = seen(name);
        assert_eq!(seen["tool_name"], "Bash", "{name}");
        assert_eq!(seen["tool_input"]["command"], "echo hello", "{name}");
        assert_eq!(seen["tool_response"]["stdout"].as_str().unwrap().trim(), "hello", "{name}");
        assert_eq!(seen["cwd"], PROJECT, "{name}");
    }
}

#[test]
fn a_command_that_exits_with_3_has_failed() {
    for name in [
        "claude/PostToolUseFailure-Bash",
        "gemini/AfterTool-run_shell_command-failed",
        "copilot/postToolUse-bash-failed",
        "qwen/PostToolUseFailure-run_shell_command",
        "opencode/tool.execute.after-bash-failed",
        "pi/tool_result-bash-failed",
    ] {
        let seen = seen(name);
        assert_eq!(seen["hook_event_name"], "PostToolUseFailure", "{name}");
        assert!(seen["error"].as_str().unwrap().contains("oops"), "{name}");
        let Some(Event::PostToolUse(_, result)) = Machine::new().request(name).event else {
            panic!()
        };
        assert_eq!(result.exit_code, Some(3), "{name}");
    }
}

#[test]
fn an_edit_has_the_same_fields() {
    for name in [
        "claude/PreToolUse-Edit",
        "gemini/BeforeTool-replace",
        "copilot/preToolUse-edit",
        "qwen/PreToolUse-edit",
        "opencode/tool.execute.before-edit",
        "pi/tool_call-edit",
    ] {
        let input = &seen(name)["tool_input"];
        let fields = ["file_path", "old_string", "new_string"].map(|key| input[key].as_str());
        assert_eq!(
            fields,
            ["/home/user/project/notes.txt", "hello", "goodbye"].map(Some),
            "{name}"
        );
    }
}

#[test]
fn a_patch_is_file_changes_and_no_shell_line() {
    for name in ["codex/PreToolUse-apply_patch", "copilot/preToolUse-apply_patch"] {
        let Some(Event::PreToolUse(call)) = Machine::new().request(name).event else { panic!() };
        assert_eq!(call.command(), None);
        assert!(call.parts()[0].path().unwrap().ends_with("notes.txt"), "{name}");
    }
}

#[test]
fn prompts_and_stops_carry_their_text() {
    for name in
        ["gemini/BeforeAgent", "cursor/beforeSubmitPrompt", "opencode/chat.message", "pi/input"]
    {
        assert!(seen(name)["prompt"].as_str().unwrap().contains("tidy the project"), "{name}");
    }
    for name in ["codex/Stop", "gemini/AfterAgent", "pi/agent_end"] {
        assert_eq!(seen(name)["last_assistant_message"], "All done.", "{name}");
    }
    assert_eq!(seen("copilot/sessionStart")["source"], "startup");
}

#[test]
fn the_project_stays_where_it_is_whatever_an_outer_agent_left_behind() {
    let mut machine = Machine::new();
    machine.env.variable = |name| (name == "CLAUDE_PROJECT_DIR").then(|| "/outer".into());
    assert_eq!(machine.request("claude/PreToolUse-Bash-after-cd").cx.project, Path::new("/outer"));
    for name in [
        "codex/PreToolUse-Bash-in-subdir",
        "gemini/BeforeTool-run_shell_command-in-subdir",
        "qwen/PreToolUse-run_shell_command-in-subdir",
    ] {
        assert_eq!(machine.request(name).cx.project, Path::new(PROJECT), "{name}");
        assert_eq!(seen(name)["cwd"], "/home/user/project/sub", "{name}");
    }
}

#[test]
fn a_subagent_s_stop_is_no_event() {
    let payload = br#"{"sessionId": "inner", "agentId": "inner", "parentAgentId": "outer"}"#;
    let request = find("copilot").unwrap().decode(Some("agentStop"), payload, &Machine::new().env);
    let request = request.unwrap().unwrap();
    assert_eq!((request.event, request.cx.session.as_str()), (None, "outer"));
}

#[test]
fn pi_s_at_sign_hides_no_path() {
    let payload = br#"{"type": "tool_call", "toolName": "read", "input": {"path": "@.env"}}"#;
    let request = find("pi").unwrap().decode(None, payload, &Machine::new().env).unwrap().unwrap();
    assert_eq!(request.event.unwrap().call().unwrap().path(), Some(".env"));
}

#[test]
fn an_event_that_comes_through_claude_s_registration_counts_once() {
    for name in ["cursor/preToolUse-Shell", "copilot-pascalcase/PreToolUse-Bash"] {
        let mut machine = Machine::new();
        machine.env.variable = |name| (name == "COPILOT_CLI").then(|| "1".into());
        let Sample { agent, bytes, .. } = sample(name);
        let decode = || find("claude").unwrap().decode(Some("PreToolUse"), &bytes, &machine.env);
        assert_eq!(decode().unwrap().unwrap().agent, agent);

        let file = agent.file(&machine.env);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, format!("hookgate hook {} preToolUse", agent.name)).unwrap();
        assert!(decode().unwrap().is_none(), "{name}");
        assert_eq!(machine.request("claude/PreToolUse-Bash").agent.name, "claude");
    }
}

#[test]
fn a_payload_that_is_cut_short_blocks_only_an_intercepted_event() {
    let machine = Machine::new();
    for name in all_samples().iter() {
        let Sample { agent, event, bytes } = sample(name);
        let cut = &bytes.trim_ascii()[..bytes.trim_ascii().len() - 1];
        let named = String::from_utf8_lossy(cut).contains("hook_event_name");
        let response = machine.refusal(agent, (!named).then_some(&*event), cut);
        let names_file = response.reply_text().contains("could not read");
        assert_eq!(names_file, agent.trigger(&event).unwrap().kind().fails_closed(), "{name}");
        assert_eq!(parsed(response).is_null(), !names_file, "{name}");
    }
}

#[test]
fn a_payload_of_no_known_event_exits_with_2() {
    let (claude, machine) = (find("claude").unwrap(), Machine::new());
    for (event, stdin) in [(None, ""), (None, "[]"), (None, "{}"), (Some("PreTool"), "{}")] {
        let response = machine.refusal(claude, event, stdin.as_bytes());
        assert_eq!(response.code, 2);
        assert!(response.stderr.contains("settings.json"), "{response:?}");
    }
}

#[test]
fn a_shell_call_without_a_command_is_blocked() {
    let payload = json!({ "tool_name": "Bash", "tool_input": { "command": ["ls"] } }).to_string();
    let claude = find("claude").unwrap();
    let reply = Machine::new().refusal(claude, Some("PreToolUse"), payload.as_bytes());
    assert_eq!(parsed(reply)["hookSpecificOutput"]["permissionDecision"], "deny");
}

#[test]
fn a_panic_blocks_only_an_intercepted_event() {
    let crash = |name| {
        let Sample { agent, event, bytes } = sample(name);
        parsed(agent.fail("crashed", Some(&event), &bytes, &Machine::new().env))
    };
    let reply = crash("gemini/BeforeTool-read_file");
    assert_eq!(reply["decision"], "deny");
    assert!(reply["reason"].as_str().unwrap().contains("hookgate crashed"));
    assert_eq!(crash("gemini/AfterAgent"), Value::Null);
}

#[test]
fn no_damage_to_a_payload_panics_or_passes_unread() {
    let noise = ["\"", "{", "}", "[", ",", "\\ud800", "null", "1e999", "\0", "\"\": 0,", "é", ""];
    let (machine, mut rng) = (Machine::new(), fastrand::Rng::with_seed(5));
    for name in all_samples() {
        let crate::Sample { agent, event, bytes } = sample(&name);
        for _ in 0..40 {
            let start = rng.usize(..bytes.len());
            let end = bytes.len().min(start + rng.usize(..12));
            let damaged =
                [&bytes[..start], rng.choice(noise).unwrap().as_bytes(), &bytes[end..]].concat();
            if agent.decode(Some(&event), &damaged, &machine.env).is_ok() {
                continue;
            }
            let response = machine.refusal(agent, Some(&event), &damaged);
            let must_block = agent.trigger(&event).is_none_or(|it| it.kind().fails_closed());
            assert_eq!(response != Default::default(), must_block, "{}", damaged.escape_ascii());
        }
    }
}
