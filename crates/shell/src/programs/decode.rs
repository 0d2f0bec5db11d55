//! Filters that can be computed, so that `base64 -d | sh` hides nothing.

use super::Call;
use crate::syntax::escape;
use crate::{Options, Word, mark};

/// What `call` prints for `input`, if that is simple to tell.
pub fn decoded(call: Call, input: &str) -> Option<String> {
    let options = Options::parse("decode|d|D|r|-revert [script]|e=", call.args);
    let operand = |at: usize| options.operands.get(at).map(|word| word.as_str());
    match call.program {
        "base64" if options.has("decode") => base64(input).map(text),
        "xxd" if options.has("decode") => digits(input, 4, |c| c.to_digit(16)).map(text),
        "rev" => Some(input.lines().flat_map(|line| line.chars().rev().chain(['\n'])).collect()),
        "tr" => translate(input, operand(0)?, if options.has("decode") { "" } else { operand(1)? }),
        "sed" => substitute(input, options.value("script").map(Word::as_str).or(operand(0))?),
        _ => None,
    }
}

pub fn text(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes).into_owned()
}

pub fn base64(input: &str) -> Option<Vec<u8>> {
    const ALPHABET: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    digits(input.trim_end().trim_end_matches('='), 6, |c| ALPHABET.find(c).map(|at| at as u32))
}

/// The bytes that `input` spells with `width` bits to a digit.
fn digits(input: &str, width: u32, value: impl Fn(char) -> Option<u32>) -> Option<Vec<u8>> {
    let (mut bytes, mut buffer, mut bits) = (Vec::new(), 0, 0);
    for digit in input.chars().filter(|c| !c.is_whitespace()) {
        (buffer, bits) = (buffer << width | value(digit)?, bits + width);
        if bits >= 8 {
            bits -= 8;
            bytes.push((buffer >> bits) as u8);
        }
    }
    Some(bytes)
}

fn translate(input: &str, from: &str, to: &str) -> Option<String> {
    let members = |set: &str| {
        let set = escape::decode(set);
        let (mut rest, mut members) = (set.as_bytes(), Vec::new());
        while let [first, tail @ ..] = rest {
            let (last, tail) =
                if let [b'-', last, tail @ ..] = tail { (last, tail) } else { (first, tail) };
            members.extend((*first..=*last).map(char::from));
            rest = tail;
        }
        (set.is_ascii() && !set.contains("[:") && members.len() <= 128).then_some(members)
    };
    let (from, to) = (members(from)?, members(to)?);
    let translated = |c| match from.iter().position(|&member| member == c) {
        Some(at) => to.get(at).or(to.last()).copied(),
        None => Some(c),
    };
    Some(input.chars().filter_map(translated).collect())
}

/// `s/old/new/`, where `old` is plain text, `^` or `$`.
fn substitute(input: &str, script: &str) -> Option<String> {
    let mut chars = script.strip_prefix('s')?.chars();
    let delimiter = chars.next()?;
    let [old, new, flags] = chars.as_str().split(delimiter).collect::<Vec<_>>()[..] else {
        return None;
    };
    let is_literal = !old.is_empty()
        && !old.contains(['.', '*', '[', '\\', '^', '$', '(', '+'])
        && mark::is_plain(input);
    if new.contains(['&', '\\']) || input.len().saturating_mul(new.len()) > 1 << 20 {
        return None;
    }
    let change = |line: &str| match old {
        "^" => Some(format!("{new}{line}\n")),
        "$" => Some(format!("{line}{new}\n")),
        _ => is_literal
            .then(|| line.replacen(old, new, if flags == "g" { usize::MAX } else { 1 }) + "\n"),
    };
    input.lines().map(change).collect()
}
