//! Passwords that a call takes by position, as in `auth=("me", "…")`, and the words that recover a
//! wallet.

use super::scan::{Scan, head, rest_of_line, skip};
use crate::redact::name::Hint;
use crate::redact::random::{is_mixed_case, is_unlike_word};
use crate::redact::secret::PASSWORD;

/// What comes before such a password, and which of the strings after it that is. Each starts at
/// three characters that are rare in code, even if that is in the middle of a word.
const PHRASES: [(&str, usize); 34] = [
    ("To-SecureString ", 0),
    ("kCredential(", 1),
    ("kCredential]::new(", 1),
    ("icAuth(", 1),
    ("auth=(", 1),
    ("auth = (", 1),
    (".login(", 1),
    ("WiFi.begin(", 1),
    ("uelize(", 2),
    (".log_in(", 1),
    ("_superuser(", 2),
    ("s.basic(", 1),
    ("r.getConnection(", 2),
    ("ql_connect(", 2),
    ("qli_connect(", 2),
    ("w mysqli(", 2),
    ("->connect(", 2),
    ("DBI.connect(", 2),
    ("PDO(", 2),
    ("FTP(", 2),
    ("FTP_TLS(", 2),
    ("_bind_s(", 1),
    ("bcrypt.hash(", 0),
    ("bcrypt.hashSync(", 0),
    ("bcrypt.hashpw(b", 0),
    ("jwt.sign(", 1),
    ("jwt.verify(", 1),
    ("jwt.encode(", 1),
    ("jwt.decode(", 1),
    ("Hmac(", 1),
    ("ySpec(", 0),
    ("kieParser(", 0),
    ("PASSWORD(", 0),
    ("PRAGMA key = ", 0),
];

/// The first three characters of each phrase, and of `mnemonic` and `phrase`.
pub const ANCHORS: [[u8; 3]; 31] = [
    *b"To-", *b"kCr", *b"icA", *b"aut", *b".lo", *b"s.b", *b"r.g", *b"ql_", *b"qli", *b"->c",
    *b"DBI", *b"w m", *b"PDO", *b"WiF", *b"uel", *b"jwt", *b"Hma", *b"ySp", *b"kie", *b"FTP",
    *b"_bi", *b"bcr", *b"PAS", *b"PRA", *b"mne", *b"Mne", *b"MNE", *b"phr", *b"Phr", *b"PHR",
    *b"_su",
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
    }
    at
}

/// Finds the password among the `arguments` of a call of `name`, if that name is one for logging
/// in, like `PlainAuth` or `UsernamePasswordCredentials`. The first argument is the user.
pub fn find_in_call(scan: &mut Scan<'_>, name: &str, arguments: &str) {
    let name = name.trim_end_matches('s');
    let logs_in = |ending: &&str| {
        name.len()
            .checked_sub(ending.len())
            .is_some_and(|at| name[at..].eq_ignore_ascii_case(ending))
    };
    if ["auth", "authenticate", "authentication", "credential", "andpassword"].iter().any(logs_in) {
        let arguments = rest_of_line(arguments, 256).split(')').next().unwrap_or_default();
        // Such a call may also take a role or a scheme, which is a plainer word.
        let is_password = |it: &&str| it.len() >= 8 && is_unlike_word(it) && is_mixed_case(it);
        let password = (1..=2).rev().find_map(|position| string(arguments, position));
        password.filter(is_password).into_iter().for_each(|it| scan.judge(Hint::Password, it));
    }
}

/// The argument at `position`, if it is a string.
pub fn string(mut arguments: &str, position: usize) -> Option<&str> {
    for _ in 0..position {
        let after = string(arguments, 0).map_or(0, |string| string.len());
        arguments = skip(arguments.get(after..)?.split_once(',')?.1, b" ");
    }
    let arguments = skip(arguments.strip_prefix("Some(").unwrap_or(arguments), b"\\");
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
