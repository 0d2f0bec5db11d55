//! All that hookgate parses. The first byte of an input chooses the parser.
#![no_main]

use std::path::Path;

use hookgate::internal::config::Config;
use hookgate::{Source, ToolCall, text};
use hookgate_agents::ALL;
use hookgate_shell::{Dialect, Environment};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, bytes)) = input.split_first() else { return };
    let text = String::from_utf8_lossy(bytes);
    let variant = usize::from(choice / 8);
    match choice % 8 {
        0 | 1 => shell(
            &text,
            [Dialect::Posix, Dialect::Posix, Dialect::PowerShell, Dialect::Cmd][variant % 4],
        ),
        2 => payload(bytes, variant),
        3 => config(bytes, [Source::Claude, Source::Ai4j][variant % 2]),
        4 => _ = hookgate_core::command::find_reply(&text, &["decision"]),
        5 => _ = ToolCall::new("apply_patch", text.into()).parts(),
        6 => _ = hookgate_builtins::redact_text(&text),
        _ => assert!(!text::inert(&text).to_string().contains(char::is_control)),
    }
});

fn shell(line: &str, dialect: Dialect) {
    let environment =
        Environment::new(Path::new("/src/app"), Path::new("/home/me")).with_dialect(dialect);
    _ = hookgate_shell::analyze(line, &environment);
    _ = hookgate_shell::executed(line, &environment);
    let quoted = format!("run {}", hookgate_shell::quote(line));
    assert!(hookgate_shell::plain_words(&quoted).is_none_or(|words| words == ["run", line]));
}

fn payload(bytes: &[u8], agent: usize) {
    let nowhere = Path::new("/nonexistent");
    let env = hookgate_agents::Environment {
        home: nowhere.into(),
        cwd: nowhere.into(),
        variable: |_| None,
    };
    let agent = ALL[agent % ALL.len()];
    for trigger in agent.triggers {
        _ = agent.decode(Some(trigger.name), bytes, &env);
    }
}

fn config(bytes: &[u8], source: Source) {
    for entry in
        Config::parse(source, Path::new("hooks.json"), bytes).into_iter().flat_map(|it| it.entries)
    {
        _ = entry.fault();
        assert!(!entry.to_string().contains(char::is_control));
    }
}
