//! Passwords that a statement or a call takes by position, as in `IDENTIFIED BY '…'` and
//! `auth=("me", "…")`, and the words that recover a wallet.

use super::scan::{Scan, head, line_so_far, rest_of_line, skip};
use crate::redact::name::Hint;
use crate::redact::secret::PASSWORD;

/// What comes before such a password, and which of the strings after it that is.
const PHRASES: [(&str, usize); 12] = [
    ("To-SecureString ", 0),
    ("kCredential(", 1),
    ("kCredential]::new(", 1),
    ("icAuth(", 1),
    ("auth=(", 1),
    ("auth = (", 1),
    (".login(", 1),
    ("r.getConnection(", 2),
    ("ql_connect(", 2),
    ("qli_connect(", 2),
    ("->connect(", 2),
    ("PDO(", 2),
];

/// The first three characters of each phrase, of `mnemonic` and `phrase`, and of the end of `IDENTIFIED BY`.
pub const ANCHORS: [[u8; 3]; 19] = [
    *b"D B", *b"d B", *b"d b", *b"To-", *b"kCr", *b"icA", *b"aut", *b".lo", *b"r.g", *b"ql_",
    *b"qli", *b"->c", *b"PDO", *b"mne", *b"Mne", *b"MNE", *b"phr", *b"Phr", *b"PHR",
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
        let arguments = rest_of_line(&rest[phrase.len()..], 512).trim_start_matches("-String ");
        string(arguments, *position).into_iter().for_each(|it| scan.judge(Hint::Password, it));
    } else if starts_with(&"d by ") {
        let password =
            sql_password(&scan.text[..at + 1], rest_of_line(&rest["d by ".len()..], 512));
        password.into_iter().for_each(|it| scan.judge(Hint::Password, it));
    }
    at
}

/// The password after `IDENTIFIED BY`, or MySQL's `IDENTIFIED WITH …_password BY`. Oracle takes one
/// with no quotes. In small letters those words may be prose, so the statement has to name a user.
fn sql_password<'t>(before: &str, after: &'t str) -> Option<&'t str> {
    let statement = line_so_far(before, 128);
    let lowered = statement.to_ascii_lowercase();
    let names_user =
        ["create user ", "alter user ", "grant "].iter().any(|it| lowered.contains(it));
    let is_sql = statement.contains("IDENTIFIED") || (names_user && lowered.contains("identified"));
    let bare = || after.split([' ', ';']).next().filter(|_| names_user);
    is_sql.then(|| string(after, 0).or_else(bare))?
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
