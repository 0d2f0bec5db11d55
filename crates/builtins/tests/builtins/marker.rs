//! A marker that hookgate issued never reaches the disk.

use hookgate_core::ToolCall;
use serde_json::json;

use crate::machine::{Machine, edit, patch, token};

fn writes(text: &str) -> [ToolCall; 6] {
    [
        ToolCall::write(".env", text),
        edit(".env", "A=1", text),
        edit(".env", text, "A=1"),
        patch(&format!("*** Add File: .env\n+{}", text.replace('\n', "\n+"))),
        ToolCall::shell(&format!("sed -i 's/A/{}/' .env", text.replace('[', "\\["))),
        ToolCall::new("mcp__files__save", json!({"files": [{"text": text}]})),
    ]
}

#[test]
fn an_issued_marker_blocks_every_kind_of_write() {
    let redacting = Machine::new(json!({}));
    let truncating = Machine::new(json!({"redact": false, "truncate": {"maxBytes": 600}}));
    for (machine, output) in [(redacting, token()), (truncating, "line\n".repeat(500))] {
        let shown = machine.shown_text(&output);
        for call in writes(&shown) {
            assert!(machine.blocked(&call).unwrap().contains("the marker would replace it"));
        }
        assert_eq!(machine.blocked(&ToolCall::new("search", json!({"pattern": shown}))), None);
    }
}

#[test]
fn text_that_only_shows_the_format_passes() {
    let machine = Machine::new(json!({}));
    let elsewhere = Machine::new(json!({})).shown_text(&token());
    for text in
        ["[REDACTED]", "[REDACTED:github#0123456789]", "[TRUNCATED#0123456789: x]", &elsewhere]
    {
        assert_eq!(writes(text).iter().find_map(|call| machine.blocked(call)), None);
    }
}

#[test]
fn a_marker_needs_no_file_and_says_nothing_of_its_secret() {
    let machine = Machine::new(json!({}));
    std::fs::remove_dir_all(&machine.cx.home).unwrap();
    let [one, other] =
        ["one", "other"].map(|it| machine.shown_text(&format!("ftp://me:{it}@host")));
    assert_eq!(one, other);
    assert!(machine.blocked(&ToolCall::write("a", &one)).is_some());
    assert!(!machine.cx.home.exists());
}
