//! JSON helpers that tolerate the malformed text that real programs write.

use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseOptions, Scanner};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// A JSON object, with its keys in their written order.
pub type Object = serde_json::Map<String, Value>;

/// Parser options for JSON with comments and trailing commas, and no other extension.
pub const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// Parses a payload or a reply. Invalid UTF-8 and lone surrogates, which JavaScript and Python
/// produce whenever they cut a string, become U+FFFD.
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(bytes).or_else(|_| serde_json::from_str(&well_formed(bytes)))
}

/// JSON text with each ill-formed character replaced, and no byte-order mark.
pub fn well_formed(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let mut rest = text.trim_start_matches('\u{feff}');
    let mut mended = String::with_capacity(rest.len());
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    while let Some(at) = rest.find('\\') {
        mended.push_str(&rest[..at]);
        rest = &rest[at..];
        let (escape, length) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => (&rest[..12], 12),
            (Some(0xd800..=0xdfff), _) => ("\\ufffd", 6),
            _ if rest.starts_with("\\\\") => ("\\\\", 2),
            _ => ("\\", 1),
        };
        mended.push_str(escape);
        rest = &rest[length..];
    }
    mended + rest
}

/// The start of a message about the first key or string in `source` that is `text`: `line 7: `.
/// Empty if there is none.
pub fn at_line_of(source: &str, text: &str) -> String {
    let mut scanner = Scanner::new(source, &Default::default());
    while let Ok(Some(token)) = scanner.scan() {
        if matches!(token, Token::String(found) if found == text) {
            return format!("line {}: ", source[..scanner.token_start()].split('\n').count());
        }
    }
    String::new()
}

/// `value` as JSON text. For a long string this is much faster than its `Display`.
pub fn compact(value: &Value) -> String {
    serde_json::to_string(value).expect("a value has only text keys")
}

/// The string under `key`, if there is one.
pub fn text<'a>(object: &'a Object, key: &str) -> Option<&'a str> {
    object.get(key)?.as_str()
}

/// Removes the string under `key` and returns it, if there is one.
pub fn take_text(object: &mut Object, key: &str) -> Option<String> {
    match object.shift_remove(key)? {
        Value::String(text) => Some(text),
        _ => None,
    }
}

/// A copy of `value` in which each string is replaced by what `rewrite` returns for its key and
/// text. A string for which it returns `None` is kept. If all are kept, nothing is copied and the
/// result is `None`.
pub fn map_strings(
    value: &Value,
    rewrite: &mut impl FnMut(Option<&str>, &str) -> Option<String>,
) -> Option<Value> {
    map_under(None, value, rewrite)
}

fn map_under(
    key: Option<&str>,
    value: &Value,
    rewrite: &mut impl FnMut(Option<&str>, &str) -> Option<String>,
) -> Option<Value> {
    fn merged<'a>(
        old: impl Iterator<Item = &'a Value>,
        new: Vec<Option<Value>>,
    ) -> Option<impl Iterator<Item = Value>> {
        let changed = new.iter().any(Option::is_some);
        changed.then(|| old.zip(new).map(|(old, new)| new.unwrap_or_else(|| old.clone())))
    }

    match value {
        Value::String(text) => rewrite(key, text).map(Value::String),
        Value::Array(items) => {
            let new = items.iter().map(|item| map_under(key, item, rewrite)).collect();
            Some(merged(items.iter(), new)?.collect())
        }
        Value::Object(fields) => {
            let new =
                fields.iter().map(|(key, item)| map_under(Some(key), item, rewrite)).collect();
            Some(fields.keys().cloned().zip(merged(fields.values(), new)?).collect())
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => None,
    }
}
