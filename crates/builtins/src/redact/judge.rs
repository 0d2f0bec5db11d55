//! Whether a value is a secret, given what its name says. The less the name says, the more random
//! the value has to look.

use super::class::Class;
use super::name::{Hint, words};
use super::random::{has_digit, is_jumbled, is_mixed_case, wordiness};
use super::secret::{OTHER, PASSWORD};
use super::stand_in::{is_hash, is_one_of, is_something_else, is_stand_in};

/// Words that follow a password's name in schemas, forms, settings and code.
const NOT_PASSWORDS: &str = "true false null none nil undefined yes no on off empty blank unset \
    string str text bytes bool boolean int number object any array varchar varchar2 char void unknown \
    optional required nullable hidden masked filtered sensitive encrypted hashed hash plain \
    sha256 sha512 bcrypt argon2 argon2id base64 scram-sha-256 value val data input field form self \
    this args options config env prompt stdin file auto random generated enabled disabled invalid \
    incorrect wrong valid missing error failed changed expired updated todo tbd fixme n/a login \
    lock senha wachtwoord kennwort parola heslo salasana new old current name getpass \
    one-time-code found present exists configured defined provided loaded available";
/// Words that make a value the name of a field or a message: `current-password`.
const LABEL_WORDS: &str = "password passwords passwort passwd pass pwd passphrase credentials";
/// Words that make a text with spaces a sentence, and no passphrase.
const SENTENCE_WORDS: &str = "the a an is are to of for in be must your not or and with de if";

/// The kind of secret that `value` is under a name with this `hint`, if it is one.
pub fn judge(hint: Hint, value: &str) -> Option<&'static str> {
    let may_be_chosen = match hint {
        Hint::Password => true,
        Hint::Secret => {
            value.len() >= 6
                && has_digit(value)
                && value.contains(['!', '@', '#', '$', '%', '^', '*'])
        }
        Hint::Token => {
            let is_plain = const { Class::WORD.and("!@") }.covers(value);
            is_plain && has_digit(value) && is_mixed_case(value) && value.contains(['!', '@'])
        }
        Hint::Maybe => false,
    };
    let is_secret = (is_generated(hint, value) || (may_be_chosen && is_chosen(value)))
        && !(is_stand_in(value) || is_something_else(value));
    let is_jumbled =
        || hint == Hint::Password && is_jumbled(value) && !value.contains("://") && !is_hash(value);
    (is_secret || is_jumbled()).then_some(if hint >= Hint::Secret { PASSWORD } else { OTHER })
}

/// Whether a machine may have drawn `value` at random.
fn is_generated(hint: Hint, value: &str) -> bool {
    let longest = value.split(|c: char| !c.is_ascii_alphanumeric()).map(str::len).max();
    let (length, longest) = (value.len(), longest.unwrap_or_default());
    let (digits, mixed) = (has_digit(value), is_mixed_case(value));
    let is_token = Class::ANY.covers(value);
    let is_hex_groups = const { Class::HEX.and("-_.:") }.covers(value);
    let fits = match hint {
        _ if !value.bytes().all(|c| c.is_ascii_graphic()) || is_number(value) => false,
        _ if !digits && !mixed => longest >= 24 || (longest >= 16 && wordiness(value) < 50),
        Hint::Maybe if mixed => is_token && longest >= 16 && length >= 20,
        Hint::Maybe => {
            Class::ALNUM.covers(value) && length >= 32 && !Class::HEX.covers(value) && digits
        }
        // People put a password under any name.
        Hint::Token if !is_token && digits && length >= if mixed { 16 } else { 32 } => longest >= 3,
        Hint::Token if mixed && length >= 16 => longest >= 5,
        Hint::Token if is_licence_key(value) || is_pair(value) => true,
        Hint::Token if length >= 28 && longest >= 5 && !is_hex_groups && wordiness(value) < 40 => {
            true
        }
        Hint::Token => is_token && length >= 12 && longest >= if mixed { 6 } else { 10 },
        _ if is_token && !(mixed && digits) => longest >= 8,
        _ => length >= 8 && (longest >= 3 || (mixed && length >= 12)),
    };
    // The shorter and plainer a value, the less it may resemble a name.
    let most_wordy = match length {
        24.. => 65,
        ..16 if is_token && !digits => 40,
        _ => 60,
    };
    fits && (wordiness(value) < most_wordy || (length >= 24 && Class::HEX.covers(value)))
}

/// Whether `value` is several groups of capitals and digits: `7KQ2M-X9PLW-…`.
fn is_licence_key(value: &str) -> bool {
    let is_group = |group: &str| group.len() >= 4 && Class::UPPER.covers(group);
    value.split('-').all(is_group) && value.split('-').count() >= 4 && wordiness(value) < 50
}

/// Whether `value` is an id and its secret with a colon between them.
fn is_pair(value: &str) -> bool {
    let is_part = |part: &str| part.len() >= 8 && Class::ALNUM.covers(part) && has_digit(part);
    value.split_once(':').is_some_and(|(id, secret)| is_part(id) && is_part(secret))
}

/// Whether a person may have chosen `value` as a password, and it is no label, type or message.
fn is_chosen(value: &str) -> bool {
    let mut words = words(value.as_bytes()).map(|word| &value[word]);
    let is_about_one = words.any(|word| is_one_of(LABEL_WORDS, word));
    let is_label = match value.as_bytes() {
        _ if value.contains(' ') => {
            let is_title = value.starts_with(char::is_uppercase) && !has_digit(value);
            is_about_one
                || is_title
                || value.ends_with('.')
                || value.split(' ').any(|it| is_one_of(SENTENCE_WORDS, it))
        }
        _ if Class::DIGIT.covers(value) => value.len() < 6,
        _ if has_digit(value) => is_number(value),
        // A translation of "password", or the name of a variable that holds one.
        _ if !value.is_ascii() || const { Class::UPPER.and("_") }.covers(value) => true,
        _ => is_about_one && const { Class::NAME.and("./:#[]") }.covers(value),
    };
    // The text between two strings, as in `"password=" + value + "&"`, starts with an operator.
    (4..=128).contains(&value.len())
        && !value.starts_with([' ', '=', '+', '.', ',', ';', ')', '-', '\\', '/', ':'])
        && !value.contains(char::is_control)
        && (value.contains(char::is_alphabetic) || Class::DIGIT.covers(value))
        && !is_label
        && !is_keyword(value)
}

/// Whether `value` is a word such as `true` or `required`, which says something about a password.
pub fn is_keyword(value: &str) -> bool {
    is_one_of(NOT_PASSWORDS, value.trim_matches(|c: char| !c.is_alphanumeric()))
}

/// Whether `value` is a number as source code writes one: `0x9e37_79b9`, `-16384i32`, `1000UL`.
fn is_number(value: &str) -> bool {
    let suffix = value
        .trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, '-' | '_' | '.' | ':'));
    let is_hex = |digits| const { Class::HEX.and("_uUlLin") }.covers(Class::WORD.prefix(digits));
    (value.len() < 34 && value.strip_prefix("0x").is_some_and(is_hex))
        || matches!(suffix.strip_prefix(['u', 'i', 'f']), Some("32" | "64" | "128" | "size"))
        || suffix.bytes().all(|c| matches!(c, b'u' | b'l' | b'U' | b'L' | b'n'))
}
