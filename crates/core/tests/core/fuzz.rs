//! Seeded noise through what core parses.

use hookgate_core::format::{ai4j::Ai4j, claude::Claude};
use hookgate_core::{ToolCall, json, text};

use crate::fake::{answered, shell};

fn noise(seed: u64, pieces: &[&str]) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..rng.usize(..24)).map(|_| pieces[rng.usize(..pieces.len())]).collect()
}

#[test]
fn no_cut_of_a_block_reads_as_consent() {
    let reply = "{\n  \"reason\": \"né\",\n  \"decision\": \"block\"\n}";
    for (end, _) in reply.char_indices().skip(1) {
        for output in [reply[..end].to_owned(), format!("a log line\n{}", &reply[..end])] {
            assert!(
                answered(&Ai4j, &shell("ls"), (0, &output, "")).0.ruling.is_block(),
                "{output}"
            );
            assert!(
                answered(&Claude, &shell("ls"), (0, &output, "")).0.ruling.is_block(),
                "{output}"
            );
        }
    }
}

#[test]
fn a_block_on_the_last_line_holds_whatever_comes_before() {
    let pieces =
        ["{", "}", "\"", "\n", ":", "é", "\\", "\\ud800", "decision", "[", " ", "{\"a\":", "'"];
    for seed in 0..3000 {
        let output = noise(seed, &pieces) + "\n{\"decision\":\"block\"}";
        let (verdict, _) = answered(&Ai4j, &shell("ls"), (0, &output, ""));
        assert!(verdict.ruling.is_block(), "{output:?}");
        assert!(!verdict.ruling.reason().unwrap().contains("panicked"), "{output:?}");
    }
}

#[test]
fn every_file_that_a_patch_names_is_a_part() {
    let pieces = [
        "\n*** Add File: f\n",
        "\n *** Move to: f\r\n",
        "\n*** Update File: f\n",
        "@@",
        "+",
        "-",
        "é",
        "\n",
        " ",
    ];
    for seed in 0..3000 {
        let patch = noise(seed, &pieces);
        let parts = ToolCall::new("apply_patch", patch.as_str().into()).parts();
        assert_eq!(parts.len(), patch.matches(": f").count(), "{patch:?}");
    }
}

#[test]
fn lone_surrogates_and_invalid_bytes_are_ordinary() {
    let pieces = ["\\ud83d", "\\ude00", "\\\\", "ud800", "\\n", "é", "\\u0041"];
    for seed in 0..3000 {
        let literal = [b"\"\xff", noise(seed, &pieces).as_bytes(), b"\""].concat();
        assert!(json::parse::<String>(&literal).unwrap().starts_with('\u{fffd}'));
    }
    assert_eq!(json::parse::<String>(br#""\ud83d\ude00\ud83d""#).unwrap(), "😀\u{fffd}");
}

#[test]
fn nothing_that_a_terminal_acts_on_is_shown_raw() {
    let shown = text::inert("a\x1b]0;hid\x07\r\x08\u{9b}\u{202e}\u{200b}\né").to_string();
    assert_eq!(shown, r"a\u{1b}]0;hid\u{7}\r\u{8}\u{9b}\u{202e}\u{200b}\né");
}
