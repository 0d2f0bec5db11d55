//! Terminal input and output. The model's text goes to standard output and the rest to standard
//! error. Control characters are escaped in all text, whoever wrote it.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};
use hookgate::ToolCall;
use hookgate::internal::text::{inert_lines, shorten};
use hookgate::text::{inert, inert_prose};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader, Split, Stdin};
use tokio::sync::Mutex;

use crate::halt::Halt;
use crate::interrupt;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const WARN: Style = AnsiColor::Yellow.on_default();
const BAD: Style = AnsiColor::Red.on_default().bold();

/// How much of a result is shown.
const PREVIEW_LINES: usize = 8;
const PREVIEW_WIDTH: usize = 200;

static LINES: LazyLock<Mutex<Split<BufReader<Stdin>>>> =
    LazyLock::new(|| Mutex::new(BufReader::new(tokio::io::stdin()).split(b'\n')));

/// Whether standard input is a terminal, so that there is a user to ask.
pub fn is_present() -> bool {
    std::io::stdin().is_terminal()
}

/// The next line of input, or `None` at its end.
pub fn read_line(question: &str) -> Result<Option<String>, Halt> {
    let line = interrupt::race(async {
        let mut lines = LINES.lock().await;
        if is_present() {
            _ = write!(anstream::stderr(), "{BOLD}{}{BOLD:#}", inert_prose(question));
        }
        let line = lines.next_segment().await.ok().flatten()?;
        Some(String::from_utf8_lossy(&line).trim_end_matches('\r').to_owned())
    });
    if is_present() && !matches!(line, Ok(Some(_))) {
        show("");
    }
    line
}

/// Asks the user. Returns `None` without a terminal: piped input holds prompts, not answers.
pub fn ask(question: &str) -> Option<String> {
    is_present().then(|| read_line(question).ok().flatten()).flatten()
}

/// Whether the user says yes.
pub fn confirm(question: &str) -> bool {
    let answer = ask(&format!("{question} [y/N] ")).unwrap_or_default();
    matches!(&*answer.trim().to_lowercase(), "y" | "yes")
}

/// Shows a piece of the model's answer at once.
pub fn stream(text: &str) {
    let mut stdout = std::io::stdout();
    _ = write!(stdout, "{}", inert_prose(text)).and_then(|()| stdout.flush());
}

/// Shows a call in full, since the user may be asked about it.
pub fn call(call: &ToolCall) {
    show(format_args!("{BOLD}* {}{BOLD:#}", inert(&call.name)));
    call.input.iter().for_each(|(key, value)| argument(key, value));
}

fn argument(key: &str, value: &Value) {
    let key = format!("  {DIM}{}:{DIM:#}", inert(key));
    match value {
        // Prefix each line with `|`, so that the argument's text cannot imitate the agent's own
        // output.
        Value::String(text) if text.contains('\n') => {
            show(key);
            for line in text.split_terminator('\n') {
                show(format_args!("  {DIM}|{DIM:#} {}", inert_lines(line)));
            }
        }
        Value::String(text) => show(format_args!("{key} {}", inert(text))),
        Value::Array(items) if !items.is_empty() && items.iter().all(Value::is_object) => {
            let fields = items.iter().filter_map(Value::as_object).flatten();
            fields.for_each(|(key, value)| argument(key, value));
        }
        other => show(format_args!("{key} {}", inert(&other.to_string()))),
    }
}

/// Shows the start of a tool's result.
pub fn result(text: &str) {
    let mut lines = text.lines();
    for line in lines.by_ref().take(PREVIEW_LINES) {
        show(format_args!("  {DIM}< {}{DIM:#}", inert_lines(&shorten(line, PREVIEW_WIDTH))));
    }
    if let more @ 1.. = lines.count() {
        show(format_args!("  {DIM}< and {more} more lines{DIM:#}"));
    }
}

/// Shows something that the user may skip.
pub fn note(text: &str) {
    show(format_args!("{DIM}{}{DIM:#}", inert_prose(text)));
}

/// Shows something that the user should read.
pub fn notice(text: &str) {
    show(format_args!("{WARN}{}{WARN:#}", inert_prose(text)));
}

/// Shows what went wrong.
pub fn error(text: &str) {
    show(format_args!("{BAD}error:{BAD:#} {}", inert_prose(text)));
}

fn show(line: impl Display) {
    _ = writeln!(anstream::stderr(), "{line}");
}
