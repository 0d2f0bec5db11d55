//! Private keys in PEM, OpenSSH, PGP, PuTTY, OpenVPN, JWK and .NET's XML.
//!
//! Output seldom shows such a file as it is: lines get numbers, `+` or quotes, or are joined by
//! `\n`, and `head` or `tail` cuts one end off. So a key's body is taken to be the runs of base64
//! that follow its first line closely, or lead up to its last. Each run is replaced by itself, which
//! keeps the lines' numbers true.

use std::ops::Range;

use hookgate_core::text::tail;

use super::scan::{Scan, head};
use crate::redact::class::Class;
use crate::redact::encoded;
use crate::redact::random::is_random;
use crate::redact::stand_in::{is_one_of, is_placeholder};

const KIND: &str = "private-key";
/// The most text between two lines of a body, or before the first, where headers stand.
const GAP: usize = 256;
/// The most text that the body of a key has.
const BODY: usize = 16 << 10;

/// Finds the key whose label has its `IVA`, `e-L` or `N S` at `at`, and returns how far it read.
pub fn find(scan: &mut Scan<'_>, at: usize) -> usize {
    let (before, rest) = scan.text.split_at(at);
    if before.ends_with("Privat") && rest.starts_with("e-Lines: ") {
        return after_first_line(scan, at, false);
    }
    if before.ends_with("BEGIN OpenVP") && rest.starts_with("N Static key") {
        return after_first_line(scan, at, false);
    }
    let Some(before) = before.strip_suffix("PR").filter(|_| rest.starts_with("IVATE KEY")) else {
        return at;
    };
    let is_label = |c: &u8| c.is_ascii_uppercase() || c.is_ascii_digit() || *c == b' ';
    let length = before.bytes().rev().take(32).take_while(is_label).count();
    let (before, label) = before.split_at(before.len() - length);
    if !before.ends_with("----") {
        return at;
    }
    let before = before.trim_end_matches('-');
    match label.split_whitespace().next() {
        Some("BEGIN") => after_first_line(scan, at, before.ends_with('+')),
        Some("END") => {
            before_last_line(scan, before.len());
            at
        }
        _ => at,
    }
}

/// Finds the key whose body starts at `run` with no label before it, and returns how far it read.
pub fn find_body(scan: &mut Scan<'_>, run: Range<usize>) -> usize {
    // A diff's `+` and the `n` of `\n` look like base64 too.
    let line = scan.text[run.clone()].trim_start_matches(['+', '-', 'n']);
    let start = line.get(..20).filter(|it| line.len() >= 40 && it.starts_with(['M', 'b']));
    match start.and_then(encoded::decode) {
        Some(bytes) if starts_key(&bytes) => after_first_line(scan, run.end - line.len(), false),
        _ => run.start,
    }
}

/// Finds out whether `run` is one of the secret numbers of a key that is written as JSON or XML.
pub fn find_number(scan: &mut Scan<'_>, run: Range<usize>) {
    let (before, after) = (&scan.text[..run.start], &scan.text[run.end..]);
    if run.len() < 32 || !before.ends_with(['"', '\'', '>']) {
        return;
    }
    let field = Class::ALNUM.suffix(before.trim_end_matches(['"', '\'', '\\', ':', ' ', '>']), 16);
    let names_key = |text: &str| text.contains("kty") || text.contains("RSAKeyValue");
    if is_one_of("d p q dp dq qi k InverseQ", field)
        && (names_key(tail(before, BODY / 4)) || names_key(head(after, BODY / 4)))
    {
        let padding = after.bytes().take(2).take_while(|&c| c == b'=').count();
        scan.found(run.start..run.end + padding, KIND);
    }
}

/// Whether `bytes` are the start of a private key: OpenSSH's, or a sequence in DER that opens with
/// a version number and then a modulus, an algorithm or a point. Certificates and public keys open
/// with another sequence.
fn starts_key(bytes: &[u8]) -> bool {
    let content = match bytes {
        [0x30, 0x82, _, _, content @ ..] | [0x30, 0x81, _, content @ ..] => content,
        [0x30, ..=0x7f, content @ ..] => content,
        _ => return bytes.starts_with(b"openssh-key-v1"),
    };
    matches!(
        content,
        [2, 1, 0, 2, ..] | [2, 1, 0 | 1, 0x30, _, 6, ..] | [2, 1, 1, 4, 0x20..=0x42, ..]
    )
}

fn after_first_line(scan: &mut Scan<'_>, start: usize, in_diff: bool) -> usize {
    let text = scan.text;
    let mut end = start;
    for mut run in runs(text, start) {
        if run.start > end + GAP || matches!(&text[run.clone()], "END" | "MAC") {
            break;
        }
        run.start += usize::from(in_diff && text[run.start..].starts_with('+'));
        let is_line = is_line(&text[run.clone()], 16);
        if is_line || (end > start && is_last_line(text, &run)) {
            end = if is_line { run.end } else { end };
            scan.found(run, KIND);
        }
    }
    end
}

fn before_last_line(scan: &mut Scan<'_>, mut end: usize) {
    let text = &scan.text[..end];
    let window = text.ceil_char_boundary(end.saturating_sub(BODY));
    let start = text[window..].rfind("----").map_or(window, |dashes| window + dashes);
    if text[..start].trim_end_matches('-').ends_with("PRIVATE KEY") {
        return;
    }
    let mut short = None;
    for run in runs(text, start).collect::<Vec<_>>().into_iter().rev() {
        if run.end + GAP / 2 < end {
            break;
        } else if is_line(&text[run.clone()], 60) {
            end = run.start;
            short.take().into_iter().chain([run]).for_each(|run| scan.found(run, KIND));
        } else if end == text.len() && is_last_line(scan.text, &run) {
            short = Some(run);
        }
    }
}

/// Whether `run` is a line of a body. One of the usual width is, however it looks.
fn is_line(run: &str, least: usize) -> bool {
    let is_full = matches!(run.len(), 64 | 70);
    run.len() >= least && (is_full || is_random(run)) && !is_placeholder(run)
}

/// Whether `run` is the short line that ends a body.
fn is_last_line(text: &str, run: &Range<usize>) -> bool {
    let after = &text[run.end..text.floor_char_boundary(run.end + GAP / 2)];
    let ends_line = after.starts_with(['\n', '\r', '\\', '"', '\'']) || after.starts_with(" -");
    ends_line && run.len() >= 4 && (after.contains("--END") || after.contains("Private-MAC"))
}

/// The runs of base64 from `at` on. The letter of an escape such as `\n` is part of none.
fn runs(text: &str, mut at: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let bytes = text.as_bytes();
        while !Class::BASE64.has(*bytes.get(at)?) {
            at += if matches!(bytes[at..], [b'\\', b'n' | b'r' | b't', ..]) { 2 } else { 1 };
        }
        let start = at;
        // Some writers of JSON escape each slash.
        while let [c, rest @ ..] = &bytes[at..]
            && (Class::BASE64.has(*c) || (*c == b'\\' && rest.starts_with(b"/")))
        {
            at += 1;
        }
        Some(start..at)
    })
}
