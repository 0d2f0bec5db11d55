//! Patterns in which `*` stands for any text.

use std::borrow::Cow;

/// Whether all of `text` fits `pattern`. A backslash makes a star or a parenthesis literal.
pub fn matches(pattern: &str, text: &str) -> bool {
    let mut literals = literals(pattern);
    let Some(mut rest) = literals.next().and_then(|first| text.strip_prefix(&*first)) else {
        return false;
    };
    let Some(mut last) = literals.next() else { return rest.is_empty() };
    for next in literals {
        let Some((_, after)) = rest.split_once(&*last) else { return false };
        (rest, last) = (after, next);
    }
    rest.ends_with(&*last)
}

/// Like [`matches`], for words with spaces between them. A final ` *` or `:*` stands for any further
/// words, or for none.
pub(crate) fn matches_words(pattern: &str, words: &str) -> bool {
    match without_further_words(pattern) {
        None => matches(pattern, words),
        Some(start) if start.contains(['*', '\\']) => {
            matches(start, words) || matches(&format!("{start} *"), words)
        }
        Some(start) => {
            words.strip_prefix(start).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
        }
    }
}

/// `pattern` without its final ` *` or `:*`, if it has one.
pub(crate) fn without_further_words(pattern: &str) -> Option<&str> {
    pattern.strip_suffix('*')?.strip_suffix([' ', ':']).map(str::trim_end)
}

/// The texts before, between and after the wildcards.
fn literals(pattern: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let mut previous = ' ';
    let is_wildcard = move |c| std::mem::replace(&mut previous, c) != '\\' && c == '*';
    pattern.split(is_wildcard).map(|literal| match literal.contains('\\') {
        true => literal.replace(r"\*", "*").replace(r"\(", "(").replace(r"\)", ")").into(),
        false => literal.into(),
    })
}
