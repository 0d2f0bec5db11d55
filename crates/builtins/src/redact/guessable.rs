//! Passwords that are on every list of the most common ones, and so in every test suite:
//! `P@ssw0rd!`, `qwerty123`, `supersecret`.
//!
//! Someone may really use one, so it is replaced wherever that costs nothing. But unless it is among
//! the user's own secrets, one in a test is no reason to end a turn.

use std::ops::Range;

use super::class::Class;
use super::lookalike::spells;

/// The words that such passwords are made of, besides those of a fixture.
const COMMON_WORDS: &str = "super random your admin root user qwerty abcd letmein postgres mysql \
    mongo redis key token jwt";

/// Whether `value` is such words, perhaps with signs for letters and with counting digits after them.
pub fn is_guessable(value: &str) -> bool {
    let words = value.trim_end_matches(|c: char| !c.is_alphabetic());
    let ending = value[words.len()..].trim_matches('!');
    let letter = |c: char| match c {
        '@' | '4' => Some('a'),
        '3' => Some('e'),
        '0' => Some('o'),
        '$' | '5' => Some('s'),
        '-' | '_' | '!' => None,
        _ => Some(c.to_ascii_lowercase()),
    };
    "1234567890".starts_with(ending)
        && spells(&words.chars().filter_map(letter).collect::<String>(), COMMON_WORDS)
}

/// Whether `text` has such a password at `range`, where a test would have it: as a string in code,
/// or in the URL of a server that has no domain, such as `localhost` or Compose's `db`.
pub fn is_in_test(text: &str, range: Range<usize>) -> bool {
    let after = &text[range.end..];
    let host = after.strip_prefix('@').map(|rest| const { Class::NAME.and(".") }.prefix(rest));
    let is_local = host.is_some_and(|host| !host.contains('.') || host == "127.0.0.1");
    let line = text[..range.start].trim_end_matches(['"', '\'']);
    // `DB_PASSWORD="…"` is a deployment's setting.
    let is_setting = line.strip_suffix('=').is_some_and(|it| it.ends_with(char::is_uppercase));
    let is_string = line.len() < range.start && !is_setting;
    (is_local || is_string) && is_guessable(&text[range])
}
