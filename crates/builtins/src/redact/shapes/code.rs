//! Tells an expression such as `os.Getenv("PW")` from a password such as `Kq7vR2(mX9p`.

use crate::redact::class::Class;
use crate::redact::random::{is_jumbled, is_mixed_case, wordiness};

/// Whether `word`, which has no space in it, is an expression or the start of one. A lone name is
/// none: only its place can tell that from a password.
pub fn is_expression(word: &str) -> bool {
    let body = word.trim_start_matches(['&', '*', '!', '$', '@', '(', '[', '{', '<', ':', '.']);
    let has_syntax = body.len() < word.len()
        || body.trim_end_matches('.').contains(['(', '[', '<', '{', '.'])
        || body.contains("::")
        || body.contains("->")
        || body.ends_with([',', ';', ')', '?']);
    let mut names = body.split(|c: char| !c.is_ascii_alphanumeric());
    has_syntax && !is_jumbled(word) && is_well_formed(body) && names.all(is_name)
}

/// Whether each character follows one that it could follow in code.
fn is_well_formed(code: &str) -> bool {
    let mut depth = 0;
    code.as_bytes().array_windows().all(|&[a, b]| {
        depth += usize::from(matches!(a, b'(' | b'[' | b'{' | b'<'));
        match a {
            b'#' | b'%' | b'^' | b'~' | b'@' => false,
            b')' | b']' | b'}' => !Class::ALNUM.has(b),
            b'.' => !b.is_ascii_digit() || depth > 0 || code.len() < 8 || code.contains(".0"),
            // Bundlers tell two names apart as `utils` and `utils$1`.
            b'$' => depth > 0 || !b.is_ascii_alphabetic(),
            b'!' | b'?' | b'*' | b'&' | b'=' | b'+' | b';' => depth > 0 || !Class::ALNUM.has(b),
            _ => true,
        }
    })
}

/// Whether `run`, of letters and digits, could be a word of a name, or a number.
fn is_name(run: &str) -> bool {
    match run.as_bytes() {
        [b'0'..=b'9', ..] => {
            Class::DIGIT.covers(run) || run.starts_with("0x") || run.ends_with("32")
        }
        [] | [_] => true,
        [_, rest @ ..] if !is_mixed_case(run) || !rest.iter().any(u8::is_ascii_uppercase) => {
            run.len() <= 6 || wordiness(run) >= 30
        }
        _ => wordiness(run) >= 45,
    }
}
