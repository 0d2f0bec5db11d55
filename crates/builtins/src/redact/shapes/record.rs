//! Values that have a field of their own, in a record that has a secret's name:
//! `{"Name": "db/password", "Type": "String", "Value": …}`, `variable "token" { default = … }`,
//! `<input type="password" value=…>`.

use std::ops::Range;

use super::link::Link;
use super::phrase::string;
use super::scan::{REACH, Scan, head, line_so_far, rest_of_line, skip, unnumbered};
use crate::redact::class::Class;
use crate::redact::name::Hint;
use crate::redact::stand_in::is_one_of;

/// The most text of a record that is searched for its value.
const LONGEST_RECORD: usize = 512;

/// The value of the record whose name is at `name`: its link, and the text from it or its quote on.
pub fn value(text: &str, name: Range<usize>) -> Option<(Link, &str)> {
    let (before, after) = (&text[..name.start], &text[name.end..]);
    let closed = skip(after, b"\\\"'");
    let is_quoted = closed.len() < after.len();
    let record = head(closed, LONGEST_RECORD);
    let fields = match closed.as_bytes() {
        [b':', b' ', b'{', ..] | [b':' | b' ', b'{', ..] if is_quoted => {
            record.split('}').next()?
        }
        [b':', b'\r' | b'\n', ..] => indented_block(before, record)?,
        [b' ', ..] if is_tag_name(before) => return element_text(closed),
        [b',' | b' ' | b'\r' | b'\n' | b'/' | b'>', ..] if follows_name_field(before) => {
            match open_tag(before) {
                Some(tag) => {
                    let attributes = name.start - tag.len()..name.end + record.find('>')?;
                    let value = value_field(text, attributes).map(|it| (Link::Field, it));
                    return value.or_else(|| element_text(closed));
                }
                None => rest_of_record(record),
            }
        }
        _ => return None,
    };
    let start = text.len() - closed.len();
    value_field(text, start..start + fields.len()).map(|value| (Link::Field, value))
}

/// Finds the value of the AWS parameter whose type, in quotes at `at`, says that it is a secret.
pub fn find_secure_string(scan: &mut Scan<'_>, at: usize) -> usize {
    const TYPE: &str = "\"SecureString\"";
    let Some(rest) = scan.text[at..].strip_prefix(TYPE) else { return at };
    let fields = scan.range_of(rest_of_record(head(rest, LONGEST_RECORD)));
    let value = value_field(scan.text, fields).and_then(|it| string(rest_of_line(it, 4096), 0));
    value.into_iter().for_each(|it| scan.judge(Hint::Password, it));
    at
}

/// The text after the first field within `fields` that is called `value`, `default` or the like.
fn value_field(text: &str, fields: Range<usize>) -> Option<&str> {
    let (mut rest, end) = (&text[fields.start..], text.len() - fields.end);
    while rest.len() > end {
        rest = &rest[rest.find(|c: char| c.is_ascii_alphabetic())?..];
        let field = Class::NAME.prefix(head(rest, REACH));
        let is_option = text[..text.len() - rest.len()].ends_with(" --");
        rest = &rest[field.len()..];
        let holds_value = field.ends_with("Value")
            || ["value", "default"].iter().any(|it| it.eq_ignore_ascii_case(field));
        if holds_value && rest.len() >= end {
            let sign = skip(rest, b" \\\"").strip_prefix([':', '=']);
            if let Some(value) = sign.or(is_option.then_some(rest)) {
                return Some(skip(value, b" "));
            }
        }
    }
    None
}

/// Whether `before` ends where a field such as `name` or `key` has its value.
fn follows_name_field(before: &str) -> bool {
    let path = const { Class::NAME.and("./") }.suffix(before, REACH);
    let lead = before[..before.len() - path.len()].trim_end_matches([' ', '"', '\'', '\\']);
    let Some(field) = lead.strip_suffix([':', '=']) else { return lead.ends_with("--name") };
    let field = Class::ALNUM.suffix(field.trim_end_matches([' ', '"', '\\']), REACH);
    is_one_of("name key keyName ParameterKey OutputKey variable", field)
        || (field.eq_ignore_ascii_case("type") && open_tag(before).is_some())
}

/// `text`, up to where its record ends or the next one starts.
fn rest_of_record(text: &str) -> &str {
    let ends = |&(at, _): &(usize, &str)| {
        let line = unnumbered(head(&text[at + 1..], REACH)).trim_start_matches([' ', '"']);
        let field = Class::ALNUM.prefix(line);
        field.is_empty() || is_one_of("name key", field)
    };
    let text = text.split(['}', '{', ')']).next().unwrap_or_default();
    text.match_indices('\n').find(ends).map_or(text, |(at, _)| &text[..at])
}

/// The lines of `text` that YAML nests under the key that `before` leads up to.
fn indented_block<'t>(before: &str, text: &'t str) -> Option<&'t str> {
    let indentation = |line: &str| line.len() - skip(line, b" ").len();
    let own = unnumbered(line_so_far(before, 2 * REACH));
    own.trim_start().is_empty().then_some(())?;
    let mut lines = text.split_inclusive('\n');
    let first = lines.next()?.len();
    let depth = indentation(unnumbered(&text[first..]));
    let nested = lines.take_while(|line| indentation(unnumbered(line)) == depth);
    (depth > own.len()).then(|| &text[..first + nested.map(str::len).sum::<usize>()])
}

/// Whether `before` ends where the name of an XML element starts.
fn is_tag_name(before: &str) -> bool {
    let prefix = before.strip_suffix(':').map_or(0, |it| Class::LOWER.suffix(it, 8).len() + 1);
    before[..before.len() - prefix].ends_with('<')
}

/// What `before` has of an XML tag that is still open at its end.
fn open_tag(before: &str) -> Option<&str> {
    let (_, tag) = line_so_far(before, LONGEST_RECORD / 2).rsplit_once('<')?;
    (tag.starts_with(char::is_alphabetic) && !tag.contains('>')).then_some(tag)
}

/// The content of the element in whose opening tag `text` starts.
fn element_text(text: &str) -> Option<(Link, &str)> {
    let content = skip(&text[head(text, LONGEST_RECORD / 2).find('>')? + 1..], b" \t\r\n");
    Some((Link::Element, content.strip_prefix("<value>").unwrap_or(content)))
}
