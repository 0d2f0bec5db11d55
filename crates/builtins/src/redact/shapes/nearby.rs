//! Random values that have a secret's or a provider's name near them, in whatever syntax.
//!
//! The other finders start at a name and need to know the way to its value. This one starts at the
//! value and reads back, so it also covers layouts that nobody has listed. The more a value looks
//! like a hash or an id, the nearer and plainer the name has to be: [`reach`] has the table.

use std::ops::Range;

use hookgate_core::text::tail;

use super::cue::{self, Cue};
use super::scan::{REACH, Scan, head, line_so_far, rest_of_line, unnumbered};
use super::unnamed::has_id_prefix;
use crate::redact::class::Class;
use crate::redact::name::Hint;
use crate::redact::random::{has_digit, is_mixed_case, wordiness};

/// What a value looks like.
#[derive(Clone, Copy, PartialEq)]
enum Look {
    /// Hexadecimal, and as long as a commit's id or a usual checksum.
    Hash,
    Uuid,
    /// Other hexadecimal.
    Hex,
    /// Random, and as short as a password.
    Short,
    /// Plainly random, and as long as the ids that many databases draw.
    Drawn,
    /// Plainly random, and longer than those.
    Long,
}

/// Where a value stands.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// After a name of its own and `=`, or in an XML element.
    Assigned,
    /// After a label and `:`.
    Labelled,
    /// In quotes, as an argument of a call.
    Argument,
    /// After other words on its line.
    Prose,
    /// Alone on its line, below one that ends in a colon or opens a list.
    Announced,
    /// Alone on its line, below one that ends in a word. A web page, copied as text, looks like that.
    Below,
}

/// How many other words may stand between a cue and a value. `None` if the cue says too little.
fn reach(look: Look, place: Place, cue: Cue) -> Option<usize> {
    use {Cue::*, Look::*, Place::*};
    Some(match (look, place, cue) {
        (Short, Announced, Password) => 8,
        (Short, Assigned | Labelled, Password) => 1,
        (Short, Prose, Password) => 0,
        (Short, ..) => return None,
        (_, _, Service) => 0,
        // A lock file has a commit or a checksum after each package's name.
        (Hash, Labelled, Provider) => return None,
        (_, Assigned | Labelled | Argument, Provider) => 0,
        (Long, Prose, Provider) => 0,
        (Drawn | Long, Announced, Secret | Password) => 8,
        (Drawn | Long, Assigned | Labelled | Argument, Secret | Password) => 3,
        (Long, Prose, Secret | Password) => 2,
        (Drawn | Long, Prose | Below, Secret | Password) => 0,
        (Drawn | Long, Assigned | Labelled | Argument, Weak) => 0,
        (Drawn | Long | Hex, Argument, Client) => 0,
        (Hex, Announced, Password) => 4,
        (Hex, Assigned | Labelled | Argument, Secret | Password) => 1,
        (Hex, Announced | Below, Secret | Password) => 0,
        (Hex, Assigned | Argument, Weak) => 0,
        (Hash, Argument, Secret | Password) => 1,
        (Hash | Uuid, Assigned | Labelled, Secret | Password) => 0,
        _ => return None,
    })
}

/// Finds out whether the long run of letters and digits at `run` is such a value.
pub fn find(scan: &mut Scan<'_>, run: Range<usize>) {
    let text = scan.text;
    let (before, token, after) = (&text[..run.start], &text[run.clone()], &text[run.end..]);
    // A file's name may have a random part, and a package's a commit.
    let is_part = before.ends_with(['.', '\\', '$', '@'])
        || (after.starts_with('.') && after[1..].starts_with(char::is_lowercase));
    let Some(look) = Look::of(token).filter(|_| !is_part) else { return };
    let is_near = |(place, label): (Place, &str)| {
        cue::last(label).is_some_and(|(cue, between)| Some(between) <= reach(look, place, cue))
    };
    let is_secret = continues_list(scan, &run)
        || labels(before, after).into_iter().flatten().any(is_near)
        || (look != Look::Hash && is_piped_to_login(after));
    if is_secret && !has_id_prefix(token) {
        // Some tokens have further parts after a colon or a dot.
        let whole = const { Class::ANY.and(":") }.prefix(head(&text[run.start..], run.len() + 256));
        let hint = if look == Look::Short { Hint::Secret } else { Hint::Token };
        scan.judge(hint, whole.trim_end_matches(['.', ':']));
    }
}

impl Look {
    fn of(token: &str) -> Option<Self> {
        let digits = token.strip_prefix("0x").unwrap_or(token);
        if Class::HEX.covers(digits) {
            return match digits.len() {
                // The address of an Ethereum account.
                40 if digits.len() < token.len() => None,
                40 | 64 | 96 | 128 => Some(Self::Hash),
                20.. => Some(Self::Hex),
                _ => None,
            };
        }
        if token.len() == 36 && const { Class::HEX.and("-") }.covers(token) {
            return Some(Self::Uuid);
        }
        let longest = token.as_bytes().split(|&c| !Class::ALNUM.has(c)).map(<[u8]>::len).max()?;
        let (look, most_wordy) = match (token.len(), is_mixed_case(token), has_digit(token)) {
            (32.., true, true) if longest >= 12 => (Self::Long, 55),
            (20.., true, _) if longest >= 16 => (Self::Drawn, 42),
            (20.., false, true) if longest >= 20 => (Self::Drawn, 55),
            (length, true, true) if longest == length => (Self::Short, 50),
            (length, true, false) if longest == length => (Self::Short, 35),
            _ => return None,
        };
        (wordiness(token) < most_wordy).then_some(look)
    }
}

/// The texts that may say what the value between `before` and `after` is, and how each is tied to it.
fn labels<'t>(before: &'t str, after: &str) -> [Option<(Place, &'t str)>; 2] {
    const IN_NAME: Class = Class::NAME.and(".?&");
    let line = line_so_far(before, 2 * REACH);
    if unnumbered(line).trim_start_matches([' ', '\t', '-', '"', '\'']).is_empty() {
        let rest = rest_of_line(after, REACH);
        let is_alone = rest.trim_start_matches(['=', '"', '\'', ',', ' ']).is_empty();
        return [label_above(&before[..before.len() - line.len()]).filter(|_| is_alone), None];
    }
    let lead = unpadded(line);
    let is_quoted = line.ends_with(['"', '\'', '`']);
    let own = match lead.as_bytes() {
        [.., b'=' | b'>'] | [.., b'%', b'3', b'D'] => {
            let name =
                lead.trim_end_matches("%3D").trim_end_matches(['=', '>', '-', ':', '.', '?']);
            Some((Place::Assigned, IN_NAME.suffix(unpadded(name), REACH)))
        }
        [.., b':'] | [.., b'%', b'3', b'A'] => {
            let label = unpadded(lead.trim_end_matches("%3A").trim_end_matches([':', '.']));
            Some((Place::Labelled, const { IN_NAME.and(" :()") }.suffix(label, REACH)))
        }
        [.., b'(' | b','] | [.., b'(', b'b'] if is_quoted => {
            lead.rsplit_once('(').map(|(callee, _)| (Place::Argument, callee))
        }
        _ => None,
    };
    [own, Some((Place::Prose, tail(lead, REACH)))]
}

/// The last line of `before` that is not blank, if it may be a label.
fn label_above(before: &str) -> Option<(Place, &str)> {
    let label = line_so_far(tail(before, 4 * REACH).trim_end(), 3 * REACH);
    match label.chars().next_back()? {
        ':' if !label.trim_start().contains(' ') => Some((Place::Labelled, label)),
        ':' | '[' => Some((Place::Announced, label)),
        last => last.is_alphabetic().then_some((Place::Below, label)),
    }
}

/// `text` without the spaces, brackets and quotes at its end, however they are escaped.
fn unpadded(mut text: &str) -> &str {
    loop {
        text = text.trim_end_matches([' ', '\t', '"', '\'', '`', '\\', '*', '[', ']']);
        match ["&quot;", "%22", "u0022"].iter().find_map(|quote| text.strip_suffix(quote)) {
            Some(rest) => text = rest,
            None => return text,
        }
    }
}

/// Whether the value at `run` is the item after a secret of the same length.
fn continues_list(scan: &Scan<'_>, run: &Range<usize>) -> bool {
    let Some(last) = scan.secrets.last().filter(|it| it.range.len() == run.len()) else {
        return false;
    };
    let gap = scan.text.get(last.range.end..run.start).filter(|gap| gap.len() < REACH);
    gap.is_some_and(|gap| {
        gap.contains([',', '-']) && gap.bytes().all(|c| b" \t\r\n\"',->".contains(&c))
    })
}

/// Whether `after` pipes the value into a program that reads a secret: `… | docker login`.
fn is_piped_to_login(after: &str) -> bool {
    let command = head(after, 2 * REACH).trim_start_matches(['"', '\'', '=']).strip_prefix(" | ");
    command.map(|it| rest_of_line(it, 2 * REACH)).is_some_and(|command| {
        command.contains(" login") || command.contains("passwd") || command.contains(" secret ")
    })
}
