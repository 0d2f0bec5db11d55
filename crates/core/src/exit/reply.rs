//! Finding the JSON reply among whatever else a command printed.

use serde_json::Deserializer;

use crate::Failure;
use crate::json::Object;
use crate::text::shorten;

/// The last object in `output` that starts a line and has one of `keys`.
///
/// A reply that was begun and is not JSON is a failure, since it may have been a block. Text that
/// only contains braces, such as a file printed as context, is no reply.
pub fn find_reply(output: &str, keys: &[&str]) -> Result<Option<Object>, Failure> {
    let output = output.trim();
    let names_key = |text: &str| {
        let text = shorten(text, 200);
        text.split(['"', '\'']).skip(1).any(|word| keys.contains(&word))
    };
    let mut found = Ok(None);
    let mut rest = output;
    while !rest.is_empty() {
        let line = rest.split_inclusive('\n').next().unwrap_or(rest);
        let mut length = line.len();
        // After invalid JSON, an indented object is probably nested in it, so it is not a reply.
        let start = if found.is_ok() { line.trim_start() } else { line };
        if start.starts_with('{') {
            let mut objects = Deserializer::from_str(rest).into_iter::<Object>();
            match objects.next() {
                Some(Ok(object)) => {
                    length = objects.byte_offset();
                    if keys.iter().any(|&key| object.contains_key(key)) {
                        found = Ok(Some(object));
                    }
                }
                Some(Err(error))
                    if (rest.len() == output.len() && !is_dump(rest, keys))
                        || error.is_eof()
                        || names_key(rest) =>
                {
                    found = Err(broken(&error.to_string(), rest));
                }
                _ => {}
            }
        } else if length == rest.len()
            && matches!(found, Ok(None))
            && line.ends_with('}')
            && line.find("{\"").is_some_and(|at| names_key(&line[at..]))
        {
            found = Err(broken("it must start on a line of its own", rest));
        }
        rest = &rest[length..];
    }
    found
}

/// Whether `text` starts like a template, or like an object as Python or Node print one, and has
/// none of the `keys` of a reply.
fn is_dump(text: &str, keys: &[&str]) -> bool {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let inside = text[1..].trim_start();
    (inside.starts_with(['{', '\'']) || inside.trim_start_matches(is_in_word).starts_with(": "))
        && !text.split(|c| !is_in_word(c)).any(|word| keys.contains(&word))
}

fn broken(why: &str, reply: &str) -> Failure {
    let start = super::quote::start(reply.trim(), 200);
    Failure::new(format!("its reply is not valid JSON ({why}): {start}"))
}
