//! Matches names against patterns whose wildcards and gaps are [marks](crate::mark).

use crate::mark::{self, ANY_CHAR, ANY_FOLDERS, CLASS, SOME_NAME, STAR};

/// Whether `pattern` may stand for `text`. A wildcard takes slashes and leading dots too.
pub fn matches(pattern: &str, text: &str) -> bool {
    let (mut pattern, mut text) = (pattern, text);
    // Only the last star ever needs to take more, which keeps this from being exponential.
    let mut retry = None;
    loop {
        let is_run = |c| matches!(c, STAR | ANY_FOLDERS | SOME_NAME) || mark::is_unknown(c);
        if let Some(rest) = pattern.strip_prefix(is_run) {
            (pattern, retry) = (rest, Some((rest, text)));
            continue;
        }
        let Some(c) = text.chars().next() else { return pattern.is_empty() };
        if let Some(rest) = take(pattern, c) {
            (pattern, text) = (rest, &text[c.len_utf8()..]);
        } else if let Some((rest, taken)) = retry {
            let longer = &taken[taken.ceil_char_boundary(1)..];
            (pattern, text, retry) = (rest, longer, Some((rest, longer)));
        } else {
            return false;
        }
    }
}

/// The rest of `pattern`, if its first element takes `c`.
fn take(pattern: &str, c: char) -> Option<&str> {
    let mut chars = pattern.chars();
    match chars.next()? {
        ANY_CHAR => Some(chars.as_str()),
        CLASS => take_class(chars.as_str(), c),
        literal => (literal == c).then_some(chars.as_str()),
    }
}

fn take_class(class: &str, c: char) -> Option<&str> {
    let body = class.strip_prefix(['!', '^']).unwrap_or(class);
    if let Some((_, rest)) = body.strip_prefix(CLASS).and_then(|named| named.split_once(":]]")) {
        return c.is_alphanumeric().then_some(rest);
    }
    let first = body.ceil_char_boundary(1);
    let Some(end) = body[first..].find(']').map(|at| first + at) else {
        return (c == '[').then_some(class);
    };
    let members: Vec<char> = body[..end].chars().collect();
    let in_range = |range: &[char]| range[1] == '-' && (range[0]..=range[2]).contains(&c);
    let listed = members.contains(&c) || members.windows(3).any(in_range);
    (listed == (body.len() == class.len())).then_some(&body[end + 1..])
}
