//! Values that follow their name with only a space between them: `Generated token 9944b0…`.
//!
//! In a sentence anything may follow "token" or "key", so such a value has to be long, or plainly
//! drawn at random.

use super::scan::{REACH, line_so_far};
use crate::redact::class::Class;
use crate::redact::name::Hint;
use crate::redact::random::{has_digit, is_random, wordiness};
use crate::redact::stand_in::is_one_of;

/// The length from which a word of a sentence is seldom an ordinary one.
const LONG: usize = 16;

/// What a `name` says of the word after it.
pub fn weigh(hint: Hint, name: &str, is_qualified: bool, value: &str) -> Option<Hint> {
    let last = name.rsplit(' ').next().unwrap_or(name);
    // A test passes, and a compiler has passes.
    let is_pass = last == "pass" || last.ends_with("Pass");
    let is_everyday = |word| is_one_of("key keys token secret secrets password pass auth", word);
    let is_one_word =
        (is_everyday(last) && last.contains(char::is_lowercase) || is_pass) && !is_qualified;
    let is_token = || hint >= Hint::Token && !is_pass && is_drawn(value);
    match hint {
        _ if name.eq_ignore_ascii_case("requirepass") => Some(hint),
        Hint::Password if has_digit(value) && value.contains(['!', '@', '#', '$']) => {
            Some(Hint::Secret)
        }
        _ if value.starts_with("--") => None,
        _ if value.len() < LONG => is_token().then_some(Hint::Token),
        _ if !is_one_word => Some(hint.min(Hint::Secret)),
        Hint::Password if name == "password" => Some(Hint::Token),
        Hint::Maybe => None,
        _ if is_token() => Some(Hint::Token),
        _ => Some(Hint::Maybe),
    }
}

/// Whether all of `value` is random, unlike a name with a generated end: `shop-tls-5d8f9c7b6d`.
fn is_drawn(value: &str) -> bool {
    let (first, _) = value.split_once(['-', '_', '.']).unwrap_or_default();
    let is_word = first.bytes().all(|c| c.is_ascii_lowercase());
    // A UUID's first group has eight characters, which by chance may all be letters.
    let starts_with_word = is_word && !first.is_empty() && (first.len() < 8 || !is_random(first));
    wordiness(value) < 50
        && !starts_with_word
        && (value.len() >= LONG || Class::ALNUM.covers(value))
}

/// Whether `value` may be a commit, on a line that starts with another as `git log --oneline` has it.
pub fn is_commit_in_log(before: &str, value: &str) -> bool {
    let is_commit = |word: &str| word.len() >= 7 && Class::HEX.covers(word);
    value.len() == 40
        && is_commit(value)
        && is_commit(Class::ALNUM.prefix(line_so_far(before, 4 * REACH)))
}
