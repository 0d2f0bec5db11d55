//! Reads names and values from the lines of `.env`, INI, TOML, YAML and indented JSON files.

use std::collections::BTreeSet;

use crate::redact::class::Class;

/// The name and the value that `line` sets. A setting that is commented out counts too, since an
/// old key may still work.
pub fn pair(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let is_comment = line.starts_with(['#', ';']);
    let is_sign = |&(at, sign): &(usize, &str)| {
        sign == "=" || (!is_comment && line[at + 1..].starts_with([' ', '\t', '"']))
    };
    let (at, _) = line.match_indices(['=', ':']).find(is_sign)?;
    let name = const { Class::NAME.and(".") }
        .suffix(line[..at].trim_end_matches([' ', '\t', '"', '\'']), 128);
    let value = unquoted(line[at + 1..].trim_start());
    (!name.is_empty() && !value.trim_matches('=').is_empty()).then_some((name, value))
}

/// The values that `text` gives to names such as `DB_USER`.
pub fn user_names(text: &str) -> BTreeSet<&str> {
    let is_user = |(name, _): &(&str, &str)| name.ends_with("USER") || name.ends_with("USERNAME");
    text.lines().filter_map(pair).filter(is_user).map(|(_, value)| value).collect()
}

/// The value that `text` starts with, without its quotes or the comment after it.
fn unquoted(text: &str) -> &str {
    let Some(rest) = text.strip_prefix(['"', '\'', '`']) else {
        let mut comments = text.match_indices('#').map(|(at, _)| &text[..at]);
        return comments.find(|value| value.ends_with([' ', '\t'])).unwrap_or(text).trim_end();
    };
    let is_last = |&(at, _): &(usize, &str)| {
        let after = rest[at + 1..].trim_start();
        !rest[..at].ends_with('\\') && (after.is_empty() || after.starts_with(['#', ',', ';', '}']))
    };
    let end = rest.match_indices(&text[..1]).find(is_last);
    end.map_or(rest.trim_end_matches(&text[..1]), |(end, _)| &rest[..end])
}
