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
const SAMPLE: usize = 128;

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

/// Whether `value` says that it stands in for a secret.
pub fn is_placeholder(value: &str) -> bool {
    let value = &value.as_bytes()[..value.len().min(SAMPLE)];
    value.array_windows().any(|five: &[u8; 5]| {
        matches!(
            five,
            b"xxxxx"
                | b"XXXXX"
                | b"*****"
                | b"your_"
                | b"your-"
                | b"YOUR_"
                | b"YOUR-"
                | b"xampl"
                | b"XAMPL"
                | b"eHold"
                | b"ehold"
                | b"EHOLD"
                | b"dummy"
                | b"DUMMY"
                | b"edact"
                | b"EDACT"
                | b"ngeme"
                | b"NGEME"
                | b"_HERE"
                | b"_here"
                | b"-here"
        )
    })
}

/// Whether `value` is where a shell, a template or a format string will put something.
pub fn is_template(value: &str) -> bool {
    let is_variable = |name: &str| {
        const { Class::ALNUM.and("_") }.prefix(name) == name
            && (!is_random(name) || !name.contains(char::is_lowercase))
    };
    match value.as_bytes() {
        [b'$' | b'#' | b'%', b'{' | b'(', ..] | [b'{', b'{', ..] | [b'%', b's' | b'v'] => true,
        [b'<', .., b'>'] | [b'{', .., b'}'] | [b'[', .., b']'] | [b'%', .., b'%'] => true,
        [b'$', ..] => is_variable(&value[1..]),
        _ => value.contains("${") && value.contains('}'),
    }
}
