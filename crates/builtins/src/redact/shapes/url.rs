//! Secrets in URLs: `scheme://user:password@host`, `scheme://host?password=…`, and the end of a
//! webhook's address.

use super::scan::{REACH, Scan, head, last_word, skip};
use crate::redact::class::Class;
use crate::redact::name::{Hint, words};
use crate::redact::random::{is_random, is_unlike_word};
use crate::redact::secret::{OTHER, PASSWORD};
use crate::redact::stand_in::{is_placeholder, is_stand_in};

/// The longest password. Some clouds put a whole signed token there.
const MAX_BYTES: usize = 4096;
/// The most that is read of a webhook's address.
const LONGEST_ADDRESS: usize = 256;

/// Finds the credentials after the `://` at `at`, and returns how far it read.
pub fn find(scan: &mut Scan<'_>, at: usize) -> usize {
    // Some writers of JSON escape each slash, and Java's properties each colon.
    let rest = &scan.text[at..];
    let Some(rest) = rest.strip_prefix("://").or_else(|| rest.strip_prefix(r":\/\/")) else {
        return at;
    };
    let start = scan.text.len() - rest.len();
    let user = const { Class::ALNUM.and("_-.~%+@$#!{}<>=,") }.prefix(rest);
    let password = skip(&rest[user.len()..], b"\\").strip_prefix(':').and_then(password);

    // Some hosts take a token as the user's name.
    let name = if password.is_some() { Some(user) } else { user.split_once('@').map(|it| it.0) };
    if let Some(name) = name.filter(|name| is_token(name)) {
        scan.found(start..start + name.len(), OTHER);
    }
    // A password that is the user's name, as in `app:app@db`, is a default too.
    if let Some(password) = password.filter(|&it| !is_stand_in(it) && (it != user || is_token(it)))
    {
        scan.found(scan.range_of(password), PASSWORD);
    }
    if is_webhook(&scan.text[..at], user) {
        let address = const { Class::NAME.and("./:") }.prefix(head(rest, LONGEST_ADDRESS));
        let last = address.trim_end_matches(['/', '.']).rsplit_once('/').map(|it| it.1);
        // A package with `hook` in its name may come from a commit.
        let is_commit = |part: &str| part.len() == 40 && Class::HEX.covers(part);
        if let Some(token) = last.filter(|it| it.len() >= 20 && !is_commit(it)) {
            scan.judge(Hint::Token, token);
        }
    }
    start
}

/// Whether a URL's `host`, or the name that it is given to, says that its path is all that a caller
/// needs. That is so for webhooks, and for the RPC nodes of blockchains. `before` ends in the scheme.
fn is_webhook(before: &str, host: &str) -> bool {
    let is_hook = |word: &str| {
        ["hook", "hooks", "webhook", "rpc"].iter().any(|it| it.eq_ignore_ascii_case(word))
    };
    let Some(lead) = before.strip_suffix("https") else { return false };
    let sign = lead.trim_end_matches([' ', '"', '\'']).strip_suffix(['=', ':']).unwrap_or_default();
    let name = Class::NAME.suffix(sign.trim_end_matches([' ', '"', '\'']), REACH);
    is_hook(Class::ALNUM.prefix(host)) || words(name.as_bytes()).any(|word| is_hook(&name[word]))
}

/// Finds the password of a URL that has the parameter for one at `at`, as JDBC's do.
pub fn find_parameter(scan: &mut Scan<'_>, at: usize) {
    let (before, rest) = scan.text.split_at(at);
    let Some(value) = rest.strip_prefix("password=") else { return };
    if !last_word(before).contains("://") {
        return;
    }
    let value = &value[..value.floor_char_boundary(MAX_BYTES)];
    let password = const { Class::ANY.and("%!@#$^*{}<>") }.prefix(value);
    if !is_stand_in(password) {
        let start = at + "password=".len();
        scan.found(start..start + password.len(), PASSWORD);
    }
}

/// What comes before the `@` that starts the host. People do not escape `@`, `/` or `#`.
fn password(text: &str) -> Option<&str> {
    let after_port = text.trim_start_matches(|c: char| c.is_ascii_digit());
    if after_port.len() < text.len() && after_port.starts_with(['/', '?', ',', ';']) {
        return None;
    }
    let mut end = None;
    for (at, c) in text.bytes().enumerate().take(MAX_BYTES) {
        match c {
            b'@' => end = Some(at),
            b'/' | b'?' | b',' if end.is_some_and(|end| text[end..at].contains(['.', ':'])) => {
                break;
            }
            b'/' if text[..at].ends_with([':', '}', ']', '>']) => break,
            ..=b' ' | b'"' | b'\'' | b'`' | b'\\' => break,
            _ => {}
        }
    }
    Some(&text[..end?])
}

fn is_token(name: &str) -> bool {
    let longest = name.split(['-', '_']).map(str::len).max().unwrap_or_default();
    let is_long = longest >= 24 || (longest >= 20 && is_unlike_word(name));
    is_long && Class::NAME.covers(name) && is_random(name) && !is_placeholder(name)
}
