//! Passwords that a statement or a call takes by position, as in `IDENTIFIED BY '…'` and
//! `auth=("me", "…")`, and the words that recover a wallet.

use super::scan::{Scan, head, rest_of_line, skip};
use crate::redact::name::Hint;
use crate::redact::secret::PASSWORD;

/// What comes before such a password, and which of the strings after it that is.
const PHRASES: [(&str, usize); 14] = [
    ("IDENTIFIED ", 0),
    ("' identified by ", 0),
    ("To-SecureString ", 0),
    ("workCredential(", 1),
    ("workCredential]::new(", 1),
    ("icAuth(", 1),
    ("auth=(", 1),
    ("auth = (", 1),
    (".login(", 1),
    ("getConnection(", 2),
    ("ql_connect(", 2),
    ("qli_connect(", 2),
    ("->connect(", 2),
    ("PDO(", 2),
];

/// The first three characters of each phrase, and of `mnemonic` and `phrase`.
pub const ANCHORS: [[u8; 3]; 18] = [
    *b"IDE", *b"' i", *b"To-", *b"wor", *b"icA", *b"aut", *b".lo", *b"get", *b"ql_", *b"qli",
    *b"->c", *b"PDO", *b"mne", *b"Mne", *b"MNE", *b"phr", *b"Phr", *b"PHR",
];

/// The fewest words of a recovery phrase.
const RECOVERY_WORDS: usize = 12;

/// Finds the password after the phrase at `at`, and returns how far it read.
pub fn find(scan: &mut Scan<'_>, at: usize) -> usize {
    let rest = &scan.text[at..];
    let starts_with = |word: &&str| head(rest, word.len()).eq_ignore_ascii_case(word);
    if let Some(name) = ["mnemonic", "phrase"].into_iter().find(starts_with) {
        if let Some(words) = recovery_words(skip(&rest[name.len()..], b" :=\"'")) {
            scan.found(scan.range_of(words), PASSWORD);
        }
    } else if let Some((phrase, position)) = PHRASES.iter().find(|it| rest.starts_with(it.0)) {
        let arguments = rest_of_line(&rest[phrase.len()..], 512);
        // MySQL may name a plugin first, and `AS` gives a hash in the password's place.
        let password = match arguments.strip_prefix("WITH ") {
            Some(rest) => rest.split_once(" BY ").and_then(|(_, rest)| string(rest, 0)),
            None => string(
                arguments.trim_start_matches("BY ").trim_start_matches("-String "),
                *position,
            ),
        };
        password.into_iter().for_each(|password| scan.judge(Hint::Password, password));
    }
    at
}

/// The argument at `position`, if it is a string.
fn string(mut arguments: &str, position: usize) -> Option<&str> {
    for _ in 0..position {
        let after = string(arguments, 0).map_or(0, |string| string.len());
        arguments = skip(arguments.get(after..)?.split_once(',')?.1, b" ");
    }
    let arguments = skip(arguments, b"\\");
    let quote = arguments.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    Some(arguments[1..].split_once(quote)?.0.trim_end_matches('\\'))
}

/// The short words that `text` starts with, if there are as many as a recovery phrase has.
fn recovery_words(text: &str) -> Option<&str> {
    let length =
        text.bytes().take(256).take_while(|&c| c.is_ascii_lowercase() || c == b' ').count();
    let words = text[..length].trim_end();
    let is_listed =
        |word: &str| (3..=8).contains(&word.len()) && !matches!(word, "the" | "and" | "test");
    (words.split(' ').count() >= RECOVERY_WORDS && words.split(' ').all(is_listed)).then_some(words)
}
