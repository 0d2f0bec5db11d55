//! PINs: a few digits under a name such as `KEYSTORE_PIN`, `--pin` or `passcode`.
//!
//! Under any other name so short a number is a setting. The pins of a chip have shorter numbers.

use super::link::{Link, link, opening};
use super::scan::{REACH, Scan, head};
use crate::redact::class::Class;
use crate::redact::secret::PASSWORD;
use crate::redact::stand_in::is_stand_in;

/// The words that end such a name. PKCS #11 has `pin-value`.
const WORDS: [&str; 3] = ["pin-value", "pin", "passcode"];

/// How those words start.
pub const ANCHORS: [[u8; 3]; 6] = [*b"PIN", *b"Pin", *b"pin", *b"PAS", *b"Pas", *b"pas"];

/// Finds the PIN under the word that starts at `at`, and returns how far it read.
pub fn find(scan: &mut Scan<'_>, at: usize) -> usize {
    let text = scan.text;
    let starts_here = |word: &&str| head(&text[at..], word.len()).eq_ignore_ascii_case(word);
    let Some(end) = WORDS.into_iter().find(starts_here).map(|word| at + word.len()) else {
        return at;
    };
    let Some((link, rest)) = link(&text[end..]) else { return at };
    let value = const { Class::NAME.and(".") }.prefix(head(opening(rest).1, REACH));
    if !(4..=8).contains(&value.len()) || !Class::DIGIT.covers(value) {
        return at;
    }
    // A word such as `spin` only ends like one.
    let starts_word = match text.as_bytes()[..=at] {
        [.., b'a'..=b'z', b'P'] => true,
        [.., previous, _] => !previous.is_ascii_alphabetic(),
        _ => true,
    };
    let is_given = link != Link::Space || Class::NAME.suffix(&text[..at], REACH).starts_with("--");
    if starts_word && is_given && !is_stand_in(value) {
        scan.found(scan.range_of(value), PASSWORD);
    }
    at
}
