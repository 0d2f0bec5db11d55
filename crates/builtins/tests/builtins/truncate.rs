//! `truncate`.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::machine::{Machine, token};

fn numbered(count: usize) -> String {
    (1..=count).map(|number| format!("line {number} é\n")).collect()
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    text.split_once(start).unwrap().1.split_once(end).unwrap().0
}

fn cutting_at(max_bytes: usize) -> Machine {
    Machine::new(json!({"truncate": {"maxBytes": max_bytes}}))
}

#[test]
fn it_is_off_until_the_user_or_a_workspace_switches_it_on() {
    let (machine, text) = (Machine::new(json!({})), numbered(5000));
    assert_eq!(machine.shown_text(&text), text);
    let shown = machine.with_workspace(json!({"truncate": true})).shown_text(&text);
    assert!((19_000..=20_000).contains(&shown.len()), "{}", shown.len());
    assert_eq!(cutting_at(text.len()).shown_text(&text), text);
}

#[test]
fn it_keeps_head_and_tail_and_says_what_is_missing() {
    let (machine, text) = (cutting_at(1000), numbered(1000));
    let shown = machine.shown_text(&text);
    let (head, tail) =
        (shown.split_once("[TRUNCATED").unwrap().0, shown.split_once("]\n").unwrap().1);
    assert!(shown.len() <= 1000 && head.len() > 250 && tail.len() > 250, "{shown}");
    assert!(text.starts_with(head) && text.ends_with(tail) && tail.starts_with("line "));
    assert_eq!(
        between(&shown, "cut ", " bytes"),
        (text.len() - head.len() - tail.len()).to_string()
    );
    let lines = format!("{}-{}", head.lines().count() + 1, 1000 - tail.lines().count());
    assert_eq!(between(&shown, "lines ", "."), lines);
    assert_eq!(fs::read_to_string(between(&shown, " is in ", ";")).unwrap(), text);
}

#[test]
fn no_limit_splits_a_character_or_a_marker() {
    let (mut machine, text) = (cutting_at(1), format!("é€ {} ", token()).repeat(40));
    for limit in (1..700).step_by(7) {
        machine.setup.user =
            serde_json::from_value(json!({"truncate": {"maxBytes": limit}})).unwrap();
        let shown = machine.shown_text(&text);
        assert_eq!(shown.matches('[').count(), shown.matches(']').count(), "{shown}");
    }
}

#[test]
fn no_secret_is_saved_even_with_redact_off() {
    let machine = Machine::new(json!({"redact": false, "truncate": {"maxBytes": 1000}}));
    let shown = machine.shown_text(&[numbered(200), token(), "\n".into(), numbered(200)].concat());
    let saved = fs::read_to_string(between(&shown, " is in ", ";")).unwrap();
    assert!(saved.contains("[REDACTED:github#") && !saved.contains(&token()));
}

#[test]
fn the_texts_of_a_result_share_the_limit_and_images_stay_whole() {
    let image = "iVBOR".repeat(2000);
    let output = json!({"stdout": numbered(900), "stderr": "failed", "code": 1, "base64": image});
    let mut shown = cutting_at(2000).shown(output.clone());
    assert!((1800..2000).contains(&shown["stdout"].as_str().unwrap().len()));
    shown["stdout"] = output["stdout"].clone();
    assert_eq!(shown, output);

    let names: Vec<_> = (0..2000).map(|number| format!("src/{number}.rs")).collect();
    let shown = cutting_at(2000).shown(json!({"filenames": names}));
    assert!(shown["filenames"][0].as_str().unwrap().contains("src/1999.rs"), "{shown}");
}

#[test]
fn old_output_is_cleaned_up() {
    let machine = cutting_at(1000);
    let save = |count| between(&machine.shown_text(&numbered(count)), " is in ", ";").to_owned();
    let (old, recent) = (save(500), save(501));
    let long_ago = SystemTime::now() - Duration::from_hours(8 * 24);
    File::options().write(true).open(&old).unwrap().set_modified(long_ago).unwrap();
    save(502);
    assert!(!fs::exists(old).unwrap() && fs::exists(recent).unwrap());
}

#[test]
fn it_says_so_when_it_cannot_save() {
    let machine = cutting_at(1000);
    machine.write("~/.hookgate", "a file in the folder's place");
    assert!(machine.shown_text(&numbered(500)).contains("could not be saved"));
}
