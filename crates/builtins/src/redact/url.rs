//! Passwords in URLs: `scheme://user:password@host`, and `scheme://host?password=…`.

use super::class::Class;
use super::login::last_word;
use super::random::{is_placeholder, is_random, is_template};
use super::scan::Scan;

/// What documentation writes in a password's place.
const STAND_INS: &str = "password pass passwd pwd pw token mypassword x-oauth-basic";

/// The longest password. Some clouds put a whole signed token there.
const MAX_BYTES: usize = 4096;

/// Finds the credentials after the `://` at `at`, and returns how far it read.
pub fn find(scan: &mut Scan<'_>, at: usize) -> usize {
    let Some(rest) = scan.text[at..].strip_prefix("://") else { return at };
    let start = at + "://".len();
    let user = const { Class::ALNUM.and("_-.~%+@$!{}<>") }.prefix(rest);
    let password = rest[user.len()..].strip_prefix(':').and_then(password);

    // Some hosts take a token as the user's name.
    let name = if password.is_some() { Some(user) } else { user.split_once('@').map(|it| it.0) };
    if let Some(name) = name.filter(|name| is_token(name)) {
        scan.found(start..start + name.len(), "secret");
    }
    if let Some(password) = password.filter(|password| !is_stand_in(password)) {
        let start = start + user.len() + 1;
        scan.found(start..start + password.len(), "password");
    }
    start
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
        scan.found(start..start + password.len(), "password");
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
    let run = Class::ALNUM.prefix(name);
    run.len() >= 24 && is_random(run) && !is_placeholder(name)
}

/// Whether `password` only shows where one goes.
pub fn is_stand_in(password: &str) -> bool {
    password.bytes().all(|c| matches!(c, b'*' | b'x' | b'X' | b'.'))
        || STAND_INS.split(' ').any(|word| word.eq_ignore_ascii_case(password))
        || is_template(password)
        || is_placeholder(password)
}
