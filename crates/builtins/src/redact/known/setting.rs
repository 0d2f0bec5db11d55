//! Whether a variable or a setting holds a secret.
//!
//! These are the user's own, so the answer is yes more often than for a name and a value in output.

use super::pairs::pair;
use crate::redact::class::Class;
use crate::redact::judge::{is_keyword, judge};
use crate::redact::name::{Hint, ends_in_secret};
use crate::redact::random::has_digit;
use crate::redact::shapes;
use crate::redact::stand_in::{is_one_of, is_something_else, is_stand_in};

/// The fewest random letters and digits in a row that make a secret with no name to say so.
const SHORTEST_UNNAMED: usize = 16;

/// Whether `name` says that `value` is a secret, and the value may be one.
pub fn is_named_secret(name: &str, value: &str) -> bool {
    // The shell's `PWD` is its working folder, whatever that is called.
    let Some(hint) = Hint::of(name).filter(|_| !matches!(name, "PWD" | "OLDPWD")) else {
        return false;
    };
    if !ends_in_secret(name) {
        return judge(hint.min(Hint::Token), value).is_some();
    }
    let is_switch = is_keyword(value) || (value.len() < 6 && Class::DIGIT.covers(value));
    !(is_switch || is_stand_in(value) || is_something_else(value)) || judge(hint, value).is_some()
}

/// The same in a `.env`, where `name` needs no usual word for a secret. People call a key after its
/// provider or its use, so a random value there is one.
pub fn is_secret_in_env_file(name: &str, value: &str) -> bool {
    if is_named_secret(name, value) {
        return true;
    }
    let last_word = name.rsplit('_').next().unwrap_or(name);
    if is_one_of("mnemonic pepper phrase salt", last_word) {
        return is_named_secret(&format!("{name}_SECRET"), value);
    }
    let longest = value.split(|c: char| !c.is_ascii_alphanumeric()).map(str::len).max();
    longest >= Some(SHORTEST_UNNAMED)
        && has_digit(value)
        && !shapes::names_no_secret(name)
        && !shapes::has_id_prefix(value)
        && judge(Hint::Token, value).is_some()
}

/// Whether `line` of a `.env` sets a secret.
pub fn sets_secret(line: &str) -> bool {
    pair(line).is_some_and(|(name, value)| is_secret_in_env_file(name, value))
}
