//! Credentials that only their place gives away, as in a shell's trace or the output of `curl -v`:
//! `Cookie: session=…`, `curl -u me:…`, `mysql -p…`, and Go's `me:…@tcp(host)`.

use super::class::Class;
use super::name::Hint;
use super::scan::Scan;
use super::url::is_stand_in;

/// Three characters of each of those places.
pub const ANCHORS: [[u8; 3]; 5] = [*b"kie", *b"-u ", *b"--u", *b"ysq", *b"@tc"];

/// How far from its anchor a credential is looked for.
const REACH: usize = 4096;

/// Finds the credentials whose anchor is at `at`, and returns how far it read.
pub fn find(scan: &mut Scan<'_>, at: usize) -> usize {
    let (before, rest) = scan.text.split_at(at);
    let after = |start: &str| rest.starts_with(start).then_some(at + start.len());
    if let Some(at) = after("kie: ") {
        cookies(scan, at)
    } else if let Some(at) = after("-u ").or_else(|| after("--user ")) {
        user_option(scan, at)
    } else if let Some(at) = after("ysql ").or_else(|| after("ysqldump ")) {
        password_option(scan, at)
    } else {
        if rest.starts_with("@tcp(")
            && let Some((_, password)) = last_word(before).split_once(':')
            && !password.starts_with("//")
            && !is_stand_in(password)
        {
            scan.found(at - password.len()..at, "password");
        }
        at
    }
}

/// The cookies that hold a session. Those with names such as `token` are found as assignments.
fn cookies(scan: &mut Scan<'_>, mut at: usize) -> usize {
    loop {
        let cookie = const { Class::ANY.and("%:|") }.prefix(&scan.text[at..]);
        let Some((name, value)) = cookie.split_once('=') else { return at + cookie.len() };
        let name = name.to_ascii_lowercase();
        at += cookie.len();
        if (name.contains("sess") || name.ends_with("sid")) && !is_stand_in(value) {
            let start = Class::ANY.prefix(value.rsplit("%3A").next().unwrap_or_default());
            note(scan, at - value.len()..at, Hint::Token.judge(start));
        }
        if !scan.text[at..].starts_with("; ") {
            return at;
        }
        at += "; ".len();
    }
}

fn user_option(scan: &mut Scan<'_>, at: usize) -> usize {
    let (start, login) = argument(scan.text, at);
    let end = start + login.len();
    if let Some((_, password)) = login.split_once(':').filter(|it| !it.1.starts_with("//")) {
        note(scan, end - password.len()..end, Hint::Password.judge(password));
    }
    end
}

fn password_option(scan: &mut Scan<'_>, at: usize) -> usize {
    let rest = &scan.text[at - 1..scan.text.floor_char_boundary(at + REACH)];
    let command = rest.split(['\n', ';', '|']).next().unwrap_or_default();
    if let Some(option) = command.find(" -p") {
        let (start, password) = argument(scan.text, at + option + "-p".len());
        note(scan, start..start + password.len(), Hint::Password.judge(password));
    }
    at + command.len()
}

fn note(scan: &mut Scan<'_>, range: std::ops::Range<usize>, kind: Option<&'static str>) {
    if let Some(kind) = kind {
        scan.found(range, kind);
    }
}

fn is_in_word(c: u8) -> bool {
    c.is_ascii_graphic() && !matches!(c, b'"' | b'\'' | b'`' | b'\\')
}

/// The word at `at` without its quotes, and where that starts.
fn argument(text: &str, at: usize) -> (usize, &str) {
    let start = at + usize::from(text[at..].starts_with(['"', '\'']));
    let length = text[start..].bytes().take(REACH).take_while(|&c| is_in_word(c)).count();
    (start, &text[start..start + length])
}

/// The end of `text`, back to a space or a quote.
pub fn last_word(text: &str) -> &str {
    &text[text.len() - text.bytes().rev().take(256).take_while(|&c| is_in_word(c)).count()..]
}
