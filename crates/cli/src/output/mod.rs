//! How the commands look. `anstream` drops the colours for a pipe and under `NO_COLOR`.

mod event;
mod table;
mod units;

use std::env;
use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::LazyLock;

use anstream::{AutoStream, eprintln, println};
use anstyle::{AnsiColor, Style};
use clap::builder::Styles;
use hookgate::Said;
use hookgate::internal::text::inert_lines;
use hookgate::text::{inert, inert_prose};
use hookgate_platform::fs::resolve;

pub use event::{arguments, one_line_summary};
pub use table::Table;
pub use units::{bytes, counted, local, millis};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const WARN: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

pub const HELP_STYLES: Styles =
    Styles::styled().header(GOOD).usage(GOOD).literal(AnsiColor::Cyan.on_default().bold());

/// Prints an error. The text may be untrusted, so control characters are escaped.
pub fn error(message: &str) {
    eprintln!("{BAD}error:{BAD:#} {}", inert_lines(message));
}

/// Prints a warning. The text may be untrusted, so control characters are escaped.
pub fn warning(message: &str) {
    eprintln!("{WARN}warning:{WARN:#} {}", inert_lines(message));
}

/// Prints a problem that keeps hooks from running, and how to fix it.
pub fn finding(finding: &hookgate_agents::setup::Finding) {
    println!("  {WARN}!{WARN:#} {}\n    {}", inert(&finding.problem), inert(&finding.cure));
}

/// Standard output for a long listing. It has to be flushed.
pub fn buffered() -> BufWriter<Box<dyn Write>> {
    let stdout = io::stdout().lock();
    BufWriter::new(if stdout.is_terminal() {
        Box::new(AutoStream::auto(stdout))
    } else {
        // Without a second buffer, each piece between two colour codes would be written by itself.
        let choice = AutoStream::choice(&stdout);
        Box::new(AutoStream::new(Box::new(BufWriter::new(stdout)) as Box<dyn Write>, choice))
    })
}

/// Turns the result of printing into an exit code. A broken pipe, as after `| head`, is a success.
pub fn until_closed(printed: anyhow::Result<()>) -> anyhow::Result<ExitCode> {
    let is_closed = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match printed {
        Err(error) if !error.downcast_ref().is_some_and(is_closed) => Err(error),
        _ => Ok(ExitCode::SUCCESS),
    }
}

/// A path with its control characters escaped, so that it is safe to print.
pub fn path(path: &Path) -> impl Display {
    inert(&path.to_string_lossy()).to_string()
}

/// Prints a report for `--json`.
pub fn json(report: &impl serde::Serialize) -> anyhow::Result<()> {
    println!("{}", inert_json(&serde_json::to_string_pretty(report)?));
    Ok(())
}

/// The same JSON, with an escape for each character that a terminal would act on or hide.
pub fn inert_json(json: &str) -> impl Display {
    let is_hidden = |c: char| c > '~' && !inert(&c.to_string()).to_string().starts_with(c);
    std::fmt::from_fn(move |f| {
        json.split_inclusive(is_hidden).try_for_each(|piece| {
            let plain = piece.trim_end_matches(is_hidden);
            f.write_str(plain)?;
            piece[plain.len()..].encode_utf16().try_for_each(|unit| write!(f, "\\u{unit:04x}"))
        })
    })
}

/// Shortens a path for display: relative to the working folder if it is inside, or else to `~`.
pub fn short_path(path: &Path) -> String {
    static HOME: LazyLock<Option<PathBuf>> = LazyLock::new(|| Some(resolve(&env::home_dir()?)));
    static HERE: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
        Some(resolve(&env::current_dir().ok()?)).filter(|here| Some(here) != HOME.as_ref())
    });
    let inside = |base: &Option<PathBuf>| {
        path.strip_prefix(base.as_ref()?).ok().filter(|rest| !rest.as_os_str().is_empty())
    };
    let from_home = || inside(&HOME).map(|rest| Path::new("~").join(rest));
    let short = inside(&HERE).map(Path::to_owned).or_else(from_home);
    short.as_deref().unwrap_or(path).to_string_lossy().into_owned()
}

/// Puts `margin` before each line of untrusted `text`, and escapes its control characters.
pub fn indented(margin: &str, text: &str) -> impl Display {
    std::fmt::from_fn(move |f| {
        text.trim_end().lines().try_for_each(|line| writeln!(f, "{margin}{}", inert_prose(line)))
    })
}

/// The colour of a verdict.
pub fn style_of(verdict: Said) -> Style {
    match verdict {
        Said::Allow => GOOD,
        Said::Block => BAD,
        Said::Ask | Said::Modify => WARN,
    }
}
