//! Secrets that are recognised by their shape or by what stands around them.
//!
//! Most kinds have three characters that they cannot be without, their *anchor*. The compiler puts
//! the anchors into a hash table, so a new process has nothing to build, and most bytes cost one
//! look-up. Only a hit starts a *finder*, which reads on from there. The other kinds are looked for
//! in the text's long runs of letters and digits.

mod assignment;
mod code;
mod cookie;
mod cue;
mod formats;
mod kubernetes;
mod label;
mod link;
mod login;
mod nearby;
mod option;
mod phrase;
mod pin;
mod piped;
mod private_key;
mod prose;
mod providers;
mod record;
mod redis;
mod scan;
mod sql;
mod table;
mod translated;
mod unnamed;
mod url;
mod value;

use std::ops::Range;

use super::class::Class;
use super::secret::Secret;
pub use assignment::judge_field;
pub use cookie::sessions_in_field;
pub use cue::names_no_secret;
use formats::FORMATS;
pub use option::password_options;
use scan::Scan;
pub use unnamed::has_id_prefix;

/// A finder's number. Those from `FORMAT` up are the formats in their order.
type Finder = u16;
const ASSIGNMENT: Finder = 1;
const TABLE: Finder = 2;
const URL: Finder = 3;
const PRIVATE_KEY: Finder = 4;
const LOGIN: Finder = 5;
const OPTION: Finder = 6;
const PHRASE: Finder = 7;
const KUBERNETES: Finder = 8;
const SQL: Finder = 9;
const SECURE_STRING: Finder = 10;
const COOKIE: Finder = 11;
const TRANSLATED: Finder = 12;
const PIN: Finder = 13;
const REDIS: Finder = 14;
const PIPED: Finder = 15;
const FORMAT: Finder = 16;

const SLOT_BITS: u32 = 15;
const SLOTS: usize = 1 << SLOT_BITS;

/// The hash table of anchors.
struct Anchors {
    /// For each [`slot`], the [`follower`] bits of the bytes that may come after its anchors. Zero if
    /// it has none. It is small enough for the processor's fastest cache.
    followers: [u8; SLOTS],
    /// The finders of an anchor are in its slot and those after it, up to an empty one.
    entries: [Entry; SLOTS + 64],
}

/// A finder, with some bits of its anchor's first byte above it. Those tell the anchor from most
/// other text that has the same slot, before the finder starts.
#[derive(Clone, Copy, PartialEq)]
struct Entry(u16);

impl Entry {
    const EMPTY: Self = Self(0);
    const FINDER_BITS: u32 = 10;

    const fn new(first_byte: u8, finder: Finder) -> Self {
        assert!(finder >> Self::FINDER_BITS == 0, "too many formats");
        Self((first_byte as u16) << Self::FINDER_BITS | finder)
    }

    /// The finder, if its anchor may start with `first_byte`.
    fn finder_for(self, first_byte: u8) -> Option<Finder> {
        let finder = self.0 % (1 << Self::FINDER_BITS);
        (self == Self::new(first_byte, finder)).then_some(finder)
    }
}

impl Anchors {
    const fn add(&mut self, anchor: [u8; 3], finder: Finder) {
        self.add_followed(anchor, u8::MAX, finder);
    }

    /// Adds an anchor that counts only before a byte whose [`follower`] bit is among `followers`.
    const fn add_followed(&mut self, [a, b, c]: [u8; 3], followers: u8, finder: Finder) {
        let mut at = slot([a, b, c, 0]);
        self.followers[at] |= followers;
        while self.entries[at].0 != Entry::EMPTY.0 {
            at += 1;
        }
        self.entries[at] = Entry::new(a, finder);
    }

    const fn add_all(&mut self, mut anchors: &[[u8; 3]], finder: Finder) {
        while let [anchor, rest @ ..] = anchors {
            self.add(*anchor, finder);
            anchors = rest;
        }
    }

    /// Adds `a` and `b` with each character of `third` after them.
    const fn add_each(&mut self, [a, b]: [u8; 2], third: &Class, finder: Finder) {
        let mut c = 0;
        while c < 128 {
            if third.has(c) {
                self.add([a, b, c], finder);
            }
            c += 1;
        }
    }
}

static ANCHORS: Anchors = {
    let mut anchors = Anchors { followers: [0; SLOTS], entries: [Entry::EMPTY; SLOTS + 64] };
    anchors.add_all(&[*b"://", *b":\\/"], URL);
    anchors.add_all(&sql::ANCHORS, SQL);
    anchors.add(*b"Sec", KUBERNETES);
    anchors.add(*b"\"Se", SECURE_STRING);
    anchors.add_all(&[*b"IVA", *b"e-L", *b"N S"], PRIVATE_KEY);
    anchors.add_all(&assignment::SHORT_WORDS, ASSIGNMENT);
    anchors.add_all(&translated::ANCHORS, TRANSLATED);
    anchors.add_all(&cookie::ANCHORS, COOKIE);
    anchors.add_all(&pin::ANCHORS, PIN);
    anchors.add_all(&redis::ANCHORS, REDIS);
    anchors.add_all(&piped::ANCHORS, PIPED);
    anchors.add_all(&login::ANCHORS, LOGIN);
    let mut digit = b'1';
    while digit <= b'9' {
        anchors.add_each([b':', digit], &Class::DIGIT, LOGIN);
        digit += 1;
    }
    anchors.add_all(&option::ANCHORS, OPTION);
    let mut index = 0;
    while index < assignment::KEYWORDS.len() {
        let [a, b, c, _] = assignment::KEYWORDS[index];
        let spellings = [[a, b, c], [a ^ 0x20, b, c], [a ^ 0x20, b ^ 0x20, c ^ 0x20]];
        anchors.add_all(&spellings, ASSIGNMENT);
        anchors.add_all(&spellings, TABLE);
        index += 1;
    }
    anchors.add_all(&phrase::ANCHORS, PHRASE);
    let mut index = 0;
    while index < formats::COUNT {
        let format = FORMAT + index as Finder;
        match *FORMATS[index].anchor() {
            [a, b, b'<', ..] => anchors.add_each([a, b], &Class::ALNUM, format),
            [a, b, c, b'<' | b'|' | b'\r' | b'\n', ..] => anchors.add([a, b, c], format),
            [a, b, c, next, ..] => anchors.add_followed([a, b, c], follower(next), format),
            _ => panic!("a format needs an anchor"),
        }
        index += 1;
    }
    anchors
};

/// Hashes the first three of four bytes: the factor's low byte is zero, so the fourth drops out. Of
/// many random factors, this one made the least source code collide with an anchor.
const fn slot(bytes: [u8; 4]) -> usize {
    (u32::from_le_bytes(bytes).wrapping_mul(0x7c8e_b500) >> (32 - SLOT_BITS)) as usize
}

/// One of eight bits for the `byte` after an anchor. Most formats have a longer prefix than their
/// anchor, so this rules out most words that merely start like one: `const` is no `configcat-`.
const fn follower(byte: u8) -> u8 {
    1 << (byte % 8)
}

/// A finder that has read this far ahead does not start again within what it read, so that no text
/// takes quadratic time.
const FAR: usize = 128;

/// The secrets in `text`, whose long runs of letters and digits are at `runs`. They may overlap.
pub fn secrets(text: &str, runs: &[Range<usize>]) -> Vec<Secret> {
    let mut scan = Scan { text, secrets: Vec::new() };
    let mut paused: Vec<(Finder, usize)> = Vec::new();
    let mut from = 0;
    while let Some((at, slot)) = next_hit(text.as_bytes(), from) {
        from = at + 1;
        let rest = &text.as_bytes()[at..];
        let entries = ANCHORS.entries[slot..].iter().take_while(|&&entry| entry != Entry::EMPTY);
        for finder in entries.filter_map(|entry| entry.finder_for(rest[0])) {
            let may_start = match finder.checked_sub(FORMAT) {
                Some(format) => FORMATS[usize::from(format)].may_start(rest),
                None if finder == TRANSLATED => text.is_char_boundary(at),
                None => rest[0].is_ascii(),
            };
            if !may_start {
                continue;
            }
            paused.retain(|&(_, until)| until > at);
            if paused.iter().any(|&(it, _)| it == finder) {
                continue;
            }
            let read_to = find(finder, &mut scan, at);
            if read_to > at + FAR {
                paused.push((finder, read_to));
            }
        }
    }
    let mut read_to = 0;
    for run in runs {
        if run.start >= read_to {
            read_to = private_key::find_body(&mut scan, run.clone());
            private_key::find_number(&mut scan, run.clone());
            unnamed::find(&mut scan, run.clone());
            login::find_before_host(&mut scan, run.clone());
            login::find_after_proxy(&mut scan, run.clone());
            nearby::find(&mut scan, run.clone());
        }
    }
    scan.secrets
}

/// Starts `finder` at its anchor, and returns how far it read.
#[inline(never)] // Inlined, the loop over the anchors loses its registers.
fn find(finder: Finder, scan: &mut Scan<'_>, at: usize) -> usize {
    match finder {
        ASSIGNMENT => assignment::find(scan, at),
        TABLE => table::find(scan, at),
        URL => url::find(scan, at),
        PRIVATE_KEY => private_key::find(scan, at),
        LOGIN => login::find(scan, at),
        TRANSLATED => translated::find(scan, at),
        COOKIE => cookie::find(scan, at),
        PIN => pin::find(scan, at),
        REDIS => redis::find(scan, at),
        PIPED => piped::find(scan, at),
        OPTION => option::find(scan, at),
        PHRASE => phrase::find(scan, at),
        KUBERNETES => kubernetes::find(scan, at),
        SQL => sql::find(scan, at),
        SECURE_STRING => record::find_secure_string(scan, at),
        _ => FORMATS[usize::from(finder - FORMAT)].find(scan, at),
    }
}

/// The next place that may hold an anchor, and its slot.
#[inline(never)] // Inlined, the loop loses its registers to the finders.
fn next_hit(text: &[u8], mut from: usize) -> Option<(usize, usize)> {
    let followers = |bytes: &[u8; 4]| ANCHORS.followers[slot(*bytes)];
    let is_hit = |bytes: &[u8; 4]| followers(bytes) & follower(bytes[3]) != 0;
    // Eight places at a time take one branch, and most such stretches have no anchor at all.
    while let Some(stretch) = text[from..].first_chunk::<{ 8 + 3 }>() {
        // A build for size unrolls no loop, so the eight are written out.
        let at = |place: usize| stretch[place..].first_chunk().map_or(0, followers);
        let has_anchor = at(0) | at(1) | at(2) | at(3) | at(4) | at(5) | at(6) | at(7) != 0;
        if has_anchor && let Some(at) = stretch.array_windows().position(is_hit) {
            return Some((from + at, slot(*stretch[at..].first_chunk()?)));
        }
        from += 8;
    }
    let (at, bytes) = (from..).zip(text[from..].array_windows()).find(|(_, it)| is_hit(it))?;
    Some((at, slot(*bytes)))
}
