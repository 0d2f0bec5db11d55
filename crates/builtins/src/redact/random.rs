//! Tells what a machine drew at random from what a person wrote.
//!
//! Entropy cannot: `getAccessTokenFromHeader` has as much of it as a key of that length. But names
//! are made of words, and words of a few hundred pairs of letters.

/// For each letter from `a` to `z`, those that often follow it in English and in code.
const FOLLOWERS: [u32; 26] = sets(
    "bcdfgiklmnprstuvwxy aeijlorsuy acehiklortuy abdeiorsuy abcdefglmnpqrstvwxy aefilortu aeghilnorsu \
     aeiotu abcdefglmnoprstvxz aeosu aeis adeilostuy abdeilmopsuy acdefgiknostuvy \
     abcdfgiklmnoprstuvwx aehiloprstu lu acdegikmnorstuvy acehiklopqstuwy acehiloprstuy \
     abcdefgilmnprst aeio aehinor aeipt elmnops aeio",
);

const fn sets(letters: &str) -> [u32; 26] {
    let (mut sets, mut index, mut rest) = ([0; 26], 0, letters.as_bytes());
    while let [c, others @ ..] = rest {
        match c {
            b' ' => index += 1,
            _ => sets[index] |= 1 << (*c - b'a'),
        }
        rest = others;
    }
    sets
}

/// How much of a value is looked at. More would not change the answer.
const SAMPLE: usize = 128;

/// Whether too few of the neighbouring letters and digits in `value` could be part of a word.
pub fn is_random(value: &str) -> bool {
    let (mut pairs, mut usual) = (0, 0);
    for &[a, b] in value.as_bytes().array_windows().take(SAMPLE) {
        pairs += usize::from(a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric());
        let in_one_word =
            matches!((a, b), (b'a'..=b'z' | b'A'..=b'Z', b'a'..=b'z') | (b'A'..=b'Z', b'A'..=b'Z'));
        if in_one_word {
            let index = |letter: u8| letter.to_ascii_lowercase() - b'a';
            usual += (FOLLOWERS[usize::from(index(a))] >> index(b) & 1) as usize;
        }
    }
    usual * 5 < pairs * 3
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
    let is_variable = |name: &str| !is_random(name) || !name.contains(char::is_lowercase);
    match value.as_bytes() {
        [b'$' | b'#' | b'%', b'{' | b'(', ..] | [b'{', b'{', ..] | [b'%', b's' | b'v'] => true,
        [b'<', .., b'>'] | [b'{', .., b'}'] | [b'[', .., b']'] | [b'%', .., b'%'] => true,
        [b'$', ..] => is_variable(value),
        _ => value.contains("${") && value.contains('}'),
    }
}
