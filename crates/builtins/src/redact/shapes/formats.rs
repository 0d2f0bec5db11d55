//! The token formats of providers, which `formats.txt` lists, and the commands and settings that
//! take a password by position, which `places.txt` lists.
//!
//! A pattern is literal text and runs such as `<hex 32>` or `<alnum 20+>`. A run takes all that it
//! can and gives nothing back. What comes before a `|` stays in the output. A final `?` marks a
//! prefix that other text has too, so that the rest has to look random, or a password unlike a
//! word. A pattern is looked for by its first literal, its *anchor*, which has three characters, or
//! two before a run.
//!
//! The table is one text because an array of strings would have to be relocated at every start.

use super::code::is_expression;
use super::scan::Scan;
use crate::redact::class::Class;
use crate::redact::name::Hint;
use crate::redact::random::{is_random, is_unlike_word};
use crate::redact::secret::PASSWORD;
use crate::redact::stand_in::is_placeholder;

const TABLE: &str = concat!(include_str!("formats.txt"), include_str!("places.txt"));

/// One line of the table, by the place where its anchor starts.
#[derive(Debug, Clone, Copy)]
pub struct Format(u16);

/// How many formats there are.
pub const COUNT: usize = list(&mut []);

/// Every format.
pub static FORMATS: [Format; COUNT] = {
    let mut formats = [Format(0); COUNT];
    list(&mut formats);
    formats
};

/// Puts as many formats as fit into `formats`, and counts all of them.
const fn list(formats: &mut [Format]) -> usize {
    const fn after(mut at: usize, byte: u8) -> usize {
        while TABLE.as_bytes()[at] != byte {
            at += 1;
        }
        at + 1
    }

    let (mut count, mut line) = (0, after(0, b'\n'));
    while line < TABLE.len() {
        let pattern = after(line, b' ');
        let anchor = if TABLE.as_bytes()[pattern] == b'<' { after(pattern, b'>') } else { pattern };
        if count < formats.len() {
            formats[count] = Format(anchor as u16);
        }
        (count, line) = (count + 1, after(anchor, b'\n'));
    }
    count
}

impl Format {
    /// The table from this format's anchor on.
    pub const fn anchor(self) -> &'static [u8] {
        TABLE.as_bytes().split_at(self.0 as usize).1
    }

    /// Whether `text` starts with all of this format's first literal. Most hits of an anchor do not,
    /// and this tells before anything is parsed.
    #[inline]
    pub fn may_start(self, mut text: &[u8]) -> bool {
        let mut pattern = self.anchor();
        while let ([expected, more @ ..], [found, rest @ ..]) = (pattern, text)
            && expected == found
        {
            (pattern, text) = (more, rest);
        }
        matches!(pattern, [b'<' | b'|' | b'\r' | b'\n', ..])
    }

    /// Finds the token whose first literal is at `at`, and returns how far it read.
    pub fn find(self, scan: &mut Scan<'_>, at: usize) -> usize {
        let text = scan.text.as_bytes();
        let (earlier, pattern) = TABLE.split_at(self.0.into());
        let start = match earlier.strip_suffix('>').and_then(|it| it.rsplit_once('<')) {
            Some((_, run)) => Run::parse(run).take(text[..at].iter().rev()).map(|n| at - n),
            None => starts_word(&text[..at]).then_some(at),
        };
        let Some(mut start) = start else { return at };

        let (mut end, mut pattern) = (at, pattern.as_bytes());
        let mut body = None;
        while let [first, rest @ ..] = pattern {
            pattern = rest;
            match first {
                b'\r' | b'\n' | b'?' => break,
                b'|' => start = end,
                b'<' => {
                    let from = TABLE.len() - rest.len();
                    let length = rest.iter().take_while(|&&c| c != b'>').count();
                    let run = Run::parse(&TABLE[from..from + length]);
                    let Some(taken) = run.take(text[end..].iter()) else { return end };
                    body.get_or_insert(end);
                    (end, pattern) = (end + taken, &rest[length + 1..]);
                }
                literal if text.get(end) == Some(literal) => end += 1,
                _ => return end,
            }
        }

        let is_common = TABLE[..TABLE.len() - pattern.len()].ends_with('?');
        let line = earlier.rsplit('\n').next().unwrap_or_default();
        let kind = line.split(' ').next().unwrap_or_default();
        if kind == PASSWORD {
            // In a web page, a closing tag may follow at once.
            let argument = scan.text[start..end].split("</").next().unwrap_or_default();
            let password = argument.trim_matches(['"', '\'', '\\', ',', ';']);
            if !is_common || (is_unlike_word(password) && !is_expression(password)) {
                scan.judge(Hint::Password, password);
            }
            return end;
        }
        let body = &scan.text[body.unwrap_or(at)..end];
        let in_base64 = matches!(text[..start], [.., b'+' | b'/'] if start <= at)
            || matches!(text[end..], [b'+' | b'/' | b'=', ..]);
        let is_token = !text.get(end).is_some_and(u8::is_ascii_alphanumeric)
            && (!is_common || (!in_base64 && is_random(body)))
            && !is_placeholder(&scan.text[start..end]);
        if is_token {
            let full_stops = body.len() - body.trim_end_matches('.').len();
            scan.found(start..end - full_stops, kind);
        }
        end
    }
}

/// Whether a word starts after `before`. The letter of `\n` or `%3D` is no part of it.
fn starts_word(before: &[u8]) -> bool {
    match before {
        [.., b'\\', _] | [.., b'%', _, _] | [.., b'\\', b'u', _, _, _, _] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}

/// A number of characters of one class.
struct Run {
    class: &'static Class,
    least: usize,
    most: usize,
}

impl Run {
    fn parse(run: &str) -> Self {
        let (name, count) = run.split_at(run.bytes().take_while(|&c| c != b' ').count());
        let digits = count.bytes().filter(u8::is_ascii_digit);
        let least = digits.fold(0, |number, digit| number * 10 + usize::from(digit - b'0'));
        let most = if count.ends_with('+') { usize::MAX } else { least };
        Self { class: Class::named(name), least, most }
    }

    /// How many of `bytes` it takes, if there are enough.
    fn take<'a>(&self, bytes: impl Iterator<Item = &'a u8>) -> Option<usize> {
        let taken = bytes.take(self.most).take_while(|&&c| self.class.has(c)).count();
        (taken >= self.least).then_some(taken)
    }
}
