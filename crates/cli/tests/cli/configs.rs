//! Configs as people save and mistype them.

use std::path::Path;

use hookgate::Source;
use hookgate::internal::config::Config;
use serde_json::json;

use crate::assert_says;
use crate::support::Sandbox;

const AI4J: &str =
    "{\n  \"hooks\": {\n    \"preToolUse\": [{\"command\": \"echo größer >&2; exit 2\"}]\n  }\n}\n";
const CLAUDE: &str = "{\n  \"hooks\": {\n    \"PreToolUse\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"echo größer >&2; exit 2\"}]}]\n  }\n}\n";
const FILES: [(&str, &str); 3] = [
    (".ai4j/workspace.json", AI4J),
    (".hookgate/hooks.json", CLAUDE),
    ("~/.hookgate/hooks.json", CLAUDE),
];

#[test]
fn marks_line_ends_comments_and_trailing_commas_are_ordinary() {
    let variants: [fn(&str) -> Vec<u8>; 5] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace("{\n", "{ // why\n /* so */").into(),
        |text| text.replace("}]", "},]").replace("]\n", "],\n").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for (file, text) in FILES {
        for variant in variants {
            let sandbox = Sandbox::new();
            let reply = sandbox.write(file, variant(text)).trust().shell("ls");
            assert_eq!(reply.blocked().as_deref(), Some("größer"), "{file}");
            assert!(!reply.notice().contains(".json"), "{reply}");
        }
    }
}

#[test]
fn a_user_config_that_does_not_parse_blocks_and_names_the_place() {
    let table: [(&[u8], &str); 4] = [
        (b"{\n  \"hooks\": {\n    \"Stop\": []\n    \"SessionEnd\": []\n}}", "hooks.json:3:15"),
        (
            b"{\"hooks\": {\"Stop\": [{\"hooks\": [\n{\"timeout\": \"9\"}]}]}}",
            "hooks.json:2:13: invalid type",
        ),
        (
            b"{\"hooks\": {\"Stop\": [{\"hooks\": [{\"onFailure\": \"deny\"}]}]}}",
            "expected `block` or `allow`",
        ),
        (b"{\"description\": \"gr\xf6\xdfer\"}", "save it as UTF-8"),
    ];
    for (text, place) in table {
        let sandbox = Sandbox::new();
        sandbox.write("~/.hookgate/hooks.json", text);
        assert_says!(sandbox.shell("ls").blocked(), place);
        assert_eq!(sandbox.claude("Stop", json!({})).success().stdout, "");
    }
}

#[test]
fn a_workspace_config_that_does_not_parse_cannot_be_approved() {
    let sandbox = Sandbox::new();
    let refused =
        sandbox.write(".ai4j/workspace.json", "{\n  hooks: {}\n}").run(&["trust", "--dir", "."]);
    assert_eq!(refused.code, Some(1));
    assert_says!(refused.stderr, "workspace.json:2:3", "Nothing was approved");
}

#[test]
fn whatever_would_silently_not_run_is_named() {
    let claude = |hook| json!({"hooks": {"PreToolUse": [{"hooks": [hook]}]}});
    let table = [
        (
            ".ai4j/workspace.json",
            json!({"hooks": {"preTooluse": []}}),
            "did you mean `preToolUse`?",
        ),
        (".ai4j/workspace.json", json!({"hook": {}}), "did you mean `hooks`?"),
        (
            ".ai4j/workspace.json",
            json!({"hooks": {"stop": [{"comand": "x"}]}}),
            "did you mean `command`?",
        ),
        (
            ".ai4j/workspace.json",
            json!({"hooks": {"stop": [{"command": " "}]}}),
            "has no `command`",
        ),
        (
            ".ai4j/workspace.json",
            json!({"hooks": {"preToolUse": [{"command": "x", "matcher": "bash"}]}}),
            "did you mean `match`?",
        ),
        (
            ".ai4j/workspace.json",
            json!({"hooks": {"preToolUse": [{"command": "x", "match": "Write"}]}}),
            "did you mean `write_file`?",
        ),
        (
            ".hookgate/hooks.json",
            json!({"hooks": {"TeammateIdle": []}}),
            "`TeammateIdle` is no event",
        ),
        (
            ".hookgate/hooks.json",
            json!({"hooks": {"PreToolUse": [{"command": "x"}]}}),
            "`hooks` is missing",
        ),
        (
            ".hookgate/hooks.json",
            json!({"hooks": {"PreToolUse": [{"matcher": "Bash(", "hooks": [{"command": "x"}]}]}}),
            "no regular expression",
        ),
        (
            ".hookgate/hooks.json",
            claude(json!({"type": "prompt", "prompt": "x"})),
            "type `prompt` is not run",
        ),
        (".hookgate/hooks.json", claude(json!({"command": "x", "timeout": -1})), "positive number"),
        (".hookgate/hooks.json", json!({"builtins": {"destructive": false}}), "is ignored"),
    ];
    for (file, config, message) in table {
        let sandbox = Sandbox::new();
        assert_says!(
            sandbox.write(file, config.to_string()).run(&["trust", "--dir", "."]).stdout,
            file,
            message
        );
        assert_says!(sandbox.claude("SessionStart", json!({})).notice(), message);
    }
}

#[test]
fn an_event_that_is_written_twice_keeps_both_lists() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".ai4j/workspace.json",
        r#"{"hooks": {"preToolUse": [{"command": "exit 2"}], "preToolUse": []}}"#,
    );
    assert!(sandbox.trust().shell("ls").blocked().is_some());
}

#[test]
fn no_damage_to_a_guards_config_turns_it_off_in_silence() {
    let noise = [
        "\"", "{", "}", "[", "]", ",", ":", "/*", "//", "\\", "\0", "null", "1e999", "\u{feff}",
        "x", "",
    ];
    let mut rng = fastrand::Rng::with_seed(11);
    for round in 0..4000 {
        let (source, text) = [(Source::Ai4j, AI4J), (Source::Claude, CLAUDE)][round % 2];
        let start = text.floor_char_boundary(rng.usize(..text.len()));
        let end = text.floor_char_boundary(start + rng.usize(..4));
        let damaged = [&text[..start], rng.choice(noise).unwrap(), &text[end..]].concat();
        let Ok(config) = Config::parse(source, Path::new("file"), damaged.as_bytes()) else {
            continue;
        };
        let is_commented_out = damaged.contains("//");
        assert!(
            config.entries.len() == 1 || !config.faults.is_empty() || is_commented_out,
            "{damaged}"
        );
    }
}

#[test]
fn a_user_config_that_is_a_dead_link_blocks() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("~/.hookgate")).unwrap();
    std::os::unix::fs::symlink("../dotfiles/hooks.json", sandbox.path("~/.hookgate/hooks.json"))
        .unwrap();
    assert_says!(sandbox.shell("ls").blocked(), "hooks.json", "leads nowhere");
    sandbox.write("~/dotfiles/hooks.json", "{}");
    assert_eq!(sandbox.shell("ls").blocked(), None);
}

#[test]
fn a_matcher_that_cannot_match_is_named_and_crashes_nothing() {
    let nested = |depth| "(".repeat(depth) + "Bash" + &")".repeat(depth);
    for (matcher, fault) in [
        ("Bash(git push:*)".into(), Some("use `Bash`")),
        (nested(100_000), Some("more than 256")),
        ("a.|".repeat(100_000) + "b", Some("more than 256")),
        (nested(200), None),
    ] {
        let sandbox = Sandbox::new();
        let hooks =
            json!({ "PreToolUse": [{ "matcher": matcher, "hooks": [{ "command": "exit 2" }] }] });
        sandbox.write(".hookgate/hooks.json", json!({ "hooks": hooks }).to_string());
        assert_says!(sandbox.shell("ls").notice(), "not approved");
        let reply = sandbox.trust().shell("ls");
        match fault {
            Some(fault) => assert_says!(reply.notice(), "never matches", fault),
            None => assert!(reply.blocked().is_some(), "{reply}"),
        }
    }
}
