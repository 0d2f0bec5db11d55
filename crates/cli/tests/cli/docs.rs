//! Every example in README.md and docs/, run from the top of its page in one throwaway project.
//!
//! | Fence | What happens |
//! |---|---|
//! | `LANGUAGE file=PATH` | it is written to that path in the project, the home folder or a scratch `/etc` |
//! | `console` | each `$ ` line runs under `sh`, and must print the lines below it |
//! | `json`, `jsonc` | it must parse |
//!
//! A comment `<!-- user: LINE -->` runs a line unseen, and `<!-- agent: LINE -->` runs it as a tool
//! call of Claude Code's.
//!
//! In expected output, `…` stands for any text, and on a line of its own for any lines. Times,
//! dates and log ids match any other. A line with no output must succeed, and its comment
//! `# blocked` or `# passes` must be the verdict.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{BINARY, PATH, Sandbox};

#[test]
fn every_example_does_what_its_page_says() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let is_page = |path: &PathBuf| path.is_file() && path.extension().is_some_and(|it| it == "md");
    let (mut commands, mut failures) = (0, Vec::new());
    for page in docs.chain([root.join("README.md")]).filter(is_page) {
        match run_page(&fs::read_to_string(&page).unwrap()) {
            Ok(count) => commands += count,
            Err(failure) => {
                failures.push(format!("{}: {failure}", page.file_name().unwrap().display()))
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    assert!(commands > 20, "only {commands} commands were found");
}

#[test]
fn a_wrong_example_is_caught() {
    for wrong in [
        "```console\n$ hookgate try ls\n…\nblock\n```",
        "```console\n$ hookgate try ls\nallow\n```",
        "```console\n$ hookgate try ls # blocked\n```",
        "```console\n$ hookgate no-such-command\n```",
        "```jsonc\n{ \"hooks\": \n```",
    ] {
        assert!(run_page(wrong).is_err(), "{wrong}");
    }
}

/// Gives the number of commands that it ran.
fn run_page(page: &str) -> Result<usize, String> {
    let sandbox = Sandbox::named("home", "home/project");
    if page.contains(" file=/etc/") {
        if !cfg!(target_os = "linux") {
            return Ok(0);
        }
        sandbox.own_etc();
    }
    let (mut lines, mut commands) = (page.lines(), 0);
    while let Some(line) = lines.next() {
        if let Some(hidden) = line.strip_prefix("<!-- ").and_then(|it| it.strip_suffix(" -->")) {
            run_hidden(&sandbox, hidden)?;
        }
        let Some(info) = line.trim_start().strip_prefix("```") else { continue };
        let margin = &line[..line.len() - line.trim_start().len()];
        let block = lines.by_ref().take_while(|line| line.trim() != "```");
        let block: String =
            block.flat_map(|it| [it.strip_prefix(margin).unwrap_or(it), "\n"]).collect();
        match (info, info.split_once(" file=")) {
            (_, Some((_, path))) => _ = sandbox.write(path, block),
            ("console", _) => {
                for exchange in format!("\n{block}").split("\n$ ").skip(1) {
                    let (command, expected) = exchange.split_once('\n').unwrap_or((exchange, ""));
                    run_command(&sandbox, command, expected)?;
                    commands += 1;
                }
            }
            ("json" | "jsonc", _) => {
                let parsed = hookgate::internal::config::from_jsonc::<serde_json::Value>(
                    "block".as_ref(),
                    &block,
                );
                parsed.map_err(|error| format!("{error}\n{block}"))?;
            }
            _ => {}
        }
    }
    Ok(commands)
}

fn run_hidden(sandbox: &Sandbox, comment: &str) -> Result<(), String> {
    match comment.split_once(": ") {
        Some(("user", line)) => run_command(sandbox, line, ""),
        Some(("agent", line)) => {
            assert_eq!(sandbox.shell(line).blocked(), None);
            run_command(sandbox, line, "").map(|()| _ = sandbox.shell_result(""))
        }
        _ => Ok(()),
    }
}

fn run_command(sandbox: &Sandbox, command: &str, expected: &str) -> Result<(), String> {
    let path = format!("{}:{PATH}", Path::new(BINARY).parent().unwrap().display());
    let mut shell = sandbox.program("sh");
    let ran =
        sandbox.feed(shell.env("PATH", path).args(["-c", &format!("exec 2>&1; {command}")]), "");
    let printed = ran.stdout.replace(sandbox.home.to_str().unwrap(), "~");
    let holds = match command.rsplit_once(" # ").map_or("", |(_, comment)| comment) {
        _ if !expected.trim().is_empty() => lines_match(&lines(expected), &lines(&printed)),
        comment if comment.starts_with("blocked") => printed.contains("\nblock: "),
        comment if comment.starts_with("passes") => printed.ends_with("\nallow\n"),
        _ => ran.code == Some(0),
    };
    holds
        .then_some(())
        .ok_or_else(|| format!("$ {command}\n{expected}\n--- but it printed\n{printed}"))
}

/// The lines that count, with single spaces and without what differs from run to run.
fn lines(text: &str) -> Vec<String> {
    let steady = |line: &str| {
        let words: Vec<_> = line.split_whitespace().collect();
        let steady = words.iter().enumerate().map(|(at, &word)| {
            let is_number =
                |word: &str| word.starts_with(char::is_numeric) && word.parse::<f64>().is_ok();
            let is_unit = |word: &str| matches!(word, "ms" | "s");
            let is_time = (is_number(word) && words.get(at + 1).is_some_and(|&next| is_unit(next)))
                || (is_unit(word) && at > 0 && is_number(words[at - 1]));
            let is_stamp = matches!(word.len(), 8 | 10)
                && word.bytes().all(|c| c.is_ascii_hexdigit() || b"-:".contains(&c));
            if is_time || is_stamp { "#" } else { word }
        });
        steady.collect::<Vec<_>>().join(" ")
    };
    text.lines().map(steady).filter(|line| !line.is_empty()).collect()
}

fn lines_match(expected: &[String], printed: &[String]) -> bool {
    match (expected, printed) {
        ([any, rest @ ..], _) if any == "…" => {
            (0..=printed.len()).any(|skipped| lines_match(rest, &printed[skipped..]))
        }
        ([pattern, rest @ ..], [line, others @ ..]) => {
            line_matches(pattern, line) && lines_match(rest, others)
        }
        _ => expected.is_empty() && printed.is_empty(),
    }
}

fn line_matches(pattern: &str, line: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('…') else { return pattern == line };
    line.strip_prefix(start).is_some_and(|line| {
        (0..=line.len()).any(|at| line.get(at..).is_some_and(|line| line_matches(rest, line)))
    })
}
