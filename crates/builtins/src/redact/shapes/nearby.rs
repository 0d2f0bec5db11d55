//! Random values that have a secret's or a provider's name near them, in whatever syntax.
//!
//! The other finders start at a name and need to know the way to its value. This one starts at the
//! value and reads back, so it also covers layouts that nobody has listed. The more a value looks
//! like a hash or an id, the nearer and plainer the name has to be: [`reach`] has the table.

use std::ops::Range;

use super::cue::{self, Cue};
use super::label::{self, Place};
use super::scan::{REACH, Scan, head, last_word, rest_of_line, skip};
use super::unnamed::has_id_prefix;
use crate::redact::class::Class;
use crate::redact::name::Hint;
use crate::redact::random::{has_digit, is_mixed_case, wordiness};

/// What a value looks like.
#[derive(Clone, Copy, PartialEq)]
enum Look {
    /// Hexadecimal, and as long as a commit's id, which may stand anywhere in a sentence.
    Commit,
    /// Hexadecimal, and as long as a usual checksum.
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
        (Commit | Hash, Labelled, Provider) => return None,
        (_, Assigned | Labelled | Argument, Provider) => 0,
        (Long, Prose, Provider) => 0,
        (Drawn | Long, Announced, Secret | Password) => 8,
        (Drawn | Long, Assigned | Labelled | Argument, Secret | Password) => 3,
        (Long, Prose, Secret | Password) => 2,
        (Drawn | Long, Prose | Below, Secret | Password) => 0,
        (Drawn | Long, Assigned | Labelled | Argument, Weak) => 0,
        (Drawn | Long | Hex | Commit | Hash, Argument, Client) => 0,
        (Hex | Commit | Hash, Announced, Password) => 4,
        (Hex, Assigned | Labelled | Argument, Secret | Password) => 1,
        (Hex, Announced | Below | Prose, Secret | Password) => 0,
        (Hex, Assigned | Argument, Weak) => 0,
        (Commit | Hash, Argument, Secret | Password) => 1,
        (Commit | Hash | Uuid, Assigned | Labelled, Secret | Password) => 0,
        (Hash | Uuid, Announced | NextWord, Secret | Password) => 0,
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
    // Some tokens have further parts after a colon or a dot.
    let length = run.len() + const { Class::ANY.and(":") }.prefix(head(after, 256)).len();
    let (whole, after_whole) = text[run.start..].split_at(length);
    let is_secret = continues_list(scan, &run)
        || label::all(before, after).into_iter().flatten().any(is_near)
        || (look == Look::Long && is_bare_setting(before, whole, after_whole))
        || (matches!(look, Look::Drawn | Look::Long) && is_grant(before, after_whole))
        || (!matches!(look, Look::Commit | Look::Hash) && is_handed_over(after));
    if is_secret && !has_id_prefix(token) {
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
                40 => Some(Self::Commit),
                64 | 96 | 128 => Some(Self::Hash),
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
            // Web-safe base64 has dashes and underscores, as names do, so it has to be less wordy.
            (20.., true, true) if longest >= 8 => (Self::Drawn, 33),
            (20.., false, true) if longest >= 20 => (Self::Drawn, 55),
            (length, true, true) if longest == length => (Self::Short, 50),
            (length, true, false) if longest == length => (Self::Short, 35),
            _ => return None,
        };
        (wordiness(token) < most_wordy).then_some(look)
    }
}

/// Whether `token` is all that a setting holds, as in `ACME=…`, and has the size of a key.
///
/// With no word for a secret in the name, only the size tells a key from an id. Generators make keys
/// of 32, 40, 48 or 64 letters and digits. Ids, addresses and digests are shorter, or have signs in
/// them, or have a length such as 43 or 46 that comes from encoding a number of bytes.
fn is_bare_setting(before: &str, token: &str, after: &str) -> bool {
    matches!(token.len(), 32 | 40 | 48 | 64)
        && Class::ALNUM.covers(token)
        && label::setting(before, after).is_some_and(|name| !cue::names_no_secret(name))
}

/// Whether the value between `before` and `after` is the `code` in a URL that OAuth trades for a
/// token, or that Azure Functions takes as a key. Other links have a program or a coupon there.
fn is_grant(before: &str, after: &str) -> bool {
    (before.ends_with("?code=") || before.ends_with("&code="))
        && (after.starts_with("&state=") || last_word(before).contains("/api/"))
}

/// Whether the value at `run` is the item after a secret of the same length.
fn continues_list(scan: &Scan<'_>, run: &Range<usize>) -> bool {
    let Some(last) = scan.secrets.last().filter(|it| it.range.len() == run.len()) else {
        return false;
    };
    let gap = scan.text.get(last.range.end..run.start).filter(|gap| gap.len() < REACH);
    gap.is_some_and(|gap| {
        gap.contains([',', '-', '+']) && gap.bytes().all(|c| b" \t\r\n\"',->+".contains(&c))
    })
}

/// Whether `after` hands the value to a program that reads a secret, as in `… | docker login`, or
/// writes it to a file that is named after one, as in `… > ~/.vault-token`.
fn is_handed_over(after: &str) -> bool {
    const READERS: [&str; 4] = [" login", "passwd", " secret ", "sudo -S"];
    let rest = skip(after, b"\"'=");
    if let Some(command) = rest.strip_prefix(" | ") {
        let command = rest_of_line(command, 2 * REACH);
        return READERS.iter().any(|reader| command.contains(reader));
    }
    rest.strip_prefix(" > ").is_some_and(|path| {
        let name = label::file_name(const { Class::NAME.and("./~") }.prefix(head(path, 2 * REACH)));
        matches!(cue::last(name), Some((cue, 0)) if cue >= Cue::Service)
    })
}
