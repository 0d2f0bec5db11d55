//! What stands between a name and its value, in whatever language.

use super::scan::{head, skip};
use super::value::after_scheme;
use crate::redact::class::Class;
use crate::redact::stand_in::is_one_of;

/// How a value is tied to its name.
#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    /// `=` with no space, as in a `.env` file.
    Tight,
    /// `:`, as in YAML, or the `is` of a sentence.
    Colon,
    /// Any other sign.
    Sign,
    /// The value has a field of its own: `value: …` beside `name: …`, or Terraform's `default`.
    Field,
    /// The value is the text of an XML element.
    Element,
    /// The value is the next item of a list, or the argument of a call.
    Item,
    /// The `|` or `│` between two cells of a table.
    Cell,
    /// Only space, as after an option.
    Space,
}

/// The link that `after_name` starts with, and the text from the value or its quote on.
pub fn link(after_name: &str) -> Option<(Link, &str)> {
    let closed = skip(after_name.strip_prefix("**").unwrap_or(after_name), b"\\\"'`]");
    let is_quoted = closed.len() < after_name.len();
    if let Some(value) = value_field(closed) {
        return Some((Link::Field, value));
    }
    let rest = skip(closed, b" \t");
    let is_spaced = rest.len() < closed.len();
    let operator = skip(rest, b":.+?|");
    let (link, length) = match rest.as_bytes() {
        // Make, PHP and others have their own ways to assign or append: `::=`, `.=`, `??=`.
        [b':' | b'.' | b'+' | b'?' | b'|', ..] if is_spaced && operator.starts_with("= ") => {
            (Link::Sign, rest.len() - operator.len() + 1)
        }
        [b'<', b'-', b' ', b'"' | b'\'', ..] => (Link::Sign, 2),
        [b'.', b'.', b'.', ..] if operator.starts_with(' ') => {
            (Link::Colon, rest.len() - operator.len())
        }
        [b':', b'*', b'*', b' ', ..] => (Link::Colon, 3),
        [b':', b':', ..] | [b'=', b'=', b' ' | b'=' | b'"' | b'\'', ..] => return None,
        [b'=', b'=', ..] if is_spaced => return None,
        [b'=', b'>', ..] if is_spaced || is_quoted => (Link::Sign, 2),
        [b'|', b'|', b' ', b'"' | b'\'', ..] | [b'?', b'?', b' ', b'"' | b'\'', ..]
            if !is_quoted || after_name[1..].starts_with(']') =>
        {
            (Link::Sign, 2)
        }
        [b':' | b'?', b'=', ..] | [b'=', b'>', b' ' | b'"' | b'\'', ..] => (Link::Sign, 2),
        [b'|', b' ', ..] if is_spaced => (Link::Cell, 1),
        [0xe2, 0x94, 0x82, ..] => (Link::Cell, 3),
        [b'=', ..] if !is_spaced && !is_quoted => (Link::Tight, 1),
        [b'=', ..] => (Link::Sign, 1),
        [b':', ..] => after_type(rest).map_or((Link::Colon, 1), |length| (Link::Sign, length)),
        [b'>' | b'<', ..] if !is_spaced => return element(rest),
        [b',', ..] if is_quoted => return item(&rest[1..]),
        [b'(', b'"' | b'\'', ..] => return item(&rest[1..]),
        [b')', ..] if is_quoted => return after_look_up(&rest[1..]),
        [b'\r' | b'\n', ..] => {
            return skip(rest, b" \r\n").strip_prefix("- ").map(|value| (Link::Item, value));
        }
        [b'i', b's', b':' | b' ', ..] => (Link::Colon, 3),
        [b'[', ..] => (Link::Sign, after_type(rest)?),
        _ if is_spaced && !is_quoted => {
            after_type(rest).map_or((Link::Space, 0), |it| (Link::Sign, it))
        }
        _ => return None,
    };
    let rest = skip(&rest[length..], b" \t");
    // A formatter moves a long string to the next line, in YAML after `>-` or `|`.
    let wrapped = || skip(rest, b" \t\r\n");
    let value = match (link, rest.as_bytes()) {
        (
            Link::Colon,
            [b'>' | b'|', b'\r' | b'\n', ..] | [b'>' | b'|', b'-', b'\r' | b'\n', ..],
        ) => skip(skip(rest, b">|-"), b" \r\n"),
        (Link::Sign | Link::Colon, _) if is_whole_string(wrapped()) => wrapped(),
        (Link::Sign | Link::Colon | Link::Tight, _) => unwrapped(rest),
        _ => rest,
    };
    Some((link, value))
}

/// The quote that opens `text`, if one does, and what follows it.
pub fn opening(text: &str) -> (Option<u8>, &str) {
    let rest = skip(text, b"\\");
    match rest.as_bytes() {
        [quote @ (b'"' | b'\'' | b'`'), ..] => (Some(*quote), &rest[1..]),
        [b'b' | b'r' | b'u' | b'@' | b'L' | b'N', quote @ (b'"' | b'\''), ..] => {
            (Some(*quote), &rest[2..])
        }
        _ => (None, text),
    }
}

/// Whether `text` starts with a string that is not the key of another value.
fn is_whole_string(text: &str) -> bool {
    let (quote, rest) = opening(text);
    let after = &rest[Class::NAME.prefix(head(rest, 64)).len()..];
    quote.is_some() && !matches!(after.as_bytes(), [b'"' | b'\'', b':', ..])
}

/// Kubernetes, ECS and .NET put the name in one field and the value in the next.
fn value_field(after_name: &str) -> Option<&str> {
    let field = skip(after_name, b" \t\r\n,\\\"");
    let rest = field.strip_prefix("value").or_else(|| field.strip_prefix("Value"))?;
    skip(rest, b" \\\"").strip_prefix([':', '=']).map(|value| skip(value, b" "))
}

/// The string that follows a call that looks the name up: a default, as in `getenv("TOKEN") or "…"`,
/// or what a browser's driver types into the field.
fn after_look_up(text: &str) -> Option<(Link, &str)> {
    let links: &[&str] = match text.as_bytes() {
        [b' ', ..] => &[" or ", " || ", " ?? ", " ?: ", " { "],
        [b'.', ..] => &[".unwrap_or(", ".orElse(", ".fill(", ".type(", ".send_keys(", ".sendKeys("],
        _ => return None,
    };
    item(links.iter().find_map(|link| text.strip_prefix(link))?)
}

fn item(text: &str) -> Option<(Link, &str)> {
    let text = skip(text, b" \t\r\n");
    is_whole_string(text).then_some((Link::Item, text))
}

/// The text of the element that ends its opening tag here, or that follows the name's own element.
fn element(rest: &str) -> Option<(Link, &str)> {
    let unpadded = |text| skip(text, b" \t\r\n");
    let content = match rest.strip_prefix("</") {
        Some(closing) => {
            let next =
                unpadded(closing[Class::NAME.prefix(head(closing, 16)).len()..].strip_prefix('>')?);
            ["<value>", "<Value>", "<string>", "<param-value>"]
                .iter()
                .find_map(|tag| next.strip_prefix(tag))?
        }
        None => rest.strip_prefix('>')?,
    };
    let content = unpadded(content);
    // NuGet lists each key as `<add key="URL" value="…"/>` in an element called `apikeys`.
    match content.strip_prefix("<add key=\"http") {
        Some(entry) => Some((Link::Field, &entry[head(entry, 256).find("value=")? + 6..])),
        None => Some((
            Link::Element,
            content.trim_start_matches("<Value>").trim_start_matches("<![CDATA["),
        )),
    }
}

/// `text` from the string on that it wraps, as `Some("…")` and `["…"]` do, or from the value on
/// that YAML gives an anchor or a tag.
fn unwrapped(text: &str) -> &str {
    let wrapper = const { Class::WORD.and(".:[]&!") }.prefix(head(text, 32));
    let inner = match text.as_bytes()[wrapper.len()..] {
        [b'(', b'"' | b'\'', ..] => {
            let last = Class::ALNUM.suffix(wrapper, 32);
            is_one_of("Some String from byte SecretStr Secret", last).then(|| wrapper.len() + 1)
        }
        [b'"' | b'\'', ..] if wrapper == "[" && after_scheme(&text[2..]).len() + 2 < text.len() => {
            Some(1)
        }
        [b' ', b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b'"', ..] => {
            let is_anchor =
                wrapper.starts_with('&') && !matches!(wrapper, "&mut" | "&dyn" | "&impl");
            (wrapper == "!!str" || (is_anchor && wrapper.len() > 2)).then(|| wrapper.len() + 1)
        }
        _ => None,
    };
    &text[inner.unwrap_or_default()..]
}

/// The length of a type and the `=` after it, if a string follows: `: &str =`, `string =`, `[] =`.
fn after_type(text: &str) -> Option<usize> {
    let is_type = |c: &u8| const { Class::ALNUM.and(" &'[]<>|?.()") }.has(*c);
    let length = 1 + text.bytes().skip(1).take(32).take_while(is_type).count();
    let value = text.get(length..)?.strip_prefix('=').filter(|_| text[..length].ends_with(' '))?;
    opening(skip(value, b" \t\r\n")).0.map(|_| length + 1)
}
