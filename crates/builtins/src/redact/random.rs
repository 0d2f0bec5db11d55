//! Tells what a machine drew at random from what a person wrote.
//!
//! Entropy cannot: `getAccessTokenFromHeader` has as much of it as a key of that length. But names
//! are made of words, and words of a few hundred pairs of letters.

use super::class::Class;

/// For each letter from `a` to `z`, those that often follow it in English and in code. A letter's
/// place, in the list and in a set, is its code modulo 32, which is the same in both cases.
const FOLLOWERS: [u32; 32] = sets(
    "bcdfgiklmnprstuvwxy aeijlorsuy acehiklortuy abdeiorsuy abcdefglmnpqrstvwxy aefilortu aeghilnorsu \
     aeiotu abcdefglmnoprstvxz aeosu aeis adeilostuy abdeilmopsuy acdefgiknostuvy \
     abcdfgiklmnoprstuvwx aehiloprstu lu acdegikmnorstuvy acehiklopqstuwy acehiloprstuy \
     abcdefgilmnprst aeio aehinor aeipt elmnops aeio",
);

const fn sets(letters: &str) -> [u32; 32] {
    let (mut sets, mut index, mut rest) = ([0; 32], 1, letters.as_bytes());
    while let [c, others @ ..] = rest {
        match c {
            b' ' => index += 1,
            _ => sets[index] |= 1 << (*c % 32),
        }
        rest = others;
    }
    sets
}

/// How much of a value is looked at. More would not change the answer.
pub const SAMPLE: usize = 128;

/// How many in a hundred of the neighbouring letters and digits in `value` could be part of a word.
/// That is about 20 for a random token, and 80 for a name.
pub fn wordiness(value: &str) -> u32 {
    let (mut pairs, mut usual) = (0, 0);
    // Random text would make any branch here a wrong guess half of the time.
    for &[a, b] in value.as_bytes().array_windows().take(SAMPLE) {
        pairs += u32::from(Class::ALNUM.has(a) & Class::ALNUM.has(b));
        let in_one_word =
            a.is_ascii_alphabetic() & b.is_ascii_alphabetic() & (a & 0x20 <= b & 0x20);
        usual += u32::from(in_one_word) & FOLLOWERS[usize::from(a % 32)] >> (b % 32);
    }
    (usual * 100).checked_div(pairs).unwrap_or(100)
}

/// Whether `value` is more like a token than like a name.
pub fn is_random(value: &str) -> bool {
    wordiness(value) < 65
}

/// Whether `value` has both small and capital letters.
pub fn is_mixed_case(value: &str) -> bool {
    value.bytes().any(|c| c.is_ascii_uppercase()) && value.bytes().any(|c| c.is_ascii_lowercase())
}

/// Whether `value` has a digit.
pub fn has_digit(value: &str) -> bool {
    value.bytes().any(|c| c.is_ascii_digit())
}

/// Whether `value` has a digit or capitals in odd places, unlike a word of prose or a name in code.
pub fn is_unlike_word(value: &str) -> bool {
    has_digit(value) || (is_mixed_case(value) && wordiness(value) < 50)
}

/// Whether `value` has the jumble of letters and punctuation that a password generator makes. Such
/// a value may by chance start like a template, a path or an expression.
pub fn is_jumbled(value: &str) -> bool {
    let signs =
        value.bytes().take(SAMPLE).filter(|&c| !const { Class::NAME.and(".(){}$\"' ") }.has(c));
    let distinct = signs.fold(0_u128, |set, c| set | 1 << (c % 128)).count_ones();
    value.len() >= 12
        && distinct >= 3
        && is_mixed_case(value)
        && wordiness(value) < 45
        && value.bytes().all(|c| c.is_ascii_graphic())
}
