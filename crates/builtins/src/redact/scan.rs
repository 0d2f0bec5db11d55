//! One pass over a text that finds every secret in it.
//!
//! Each kind of secret has three characters that it cannot be without. The compiler puts those into
//! a hash table, so a new process has nothing to build, and most bytes cost one look-up. Only a hit
//! starts a *finder*, which reads on from there.

use std::ops::Range;

use super::class::Class;
use super::formats::{self, FORMATS};
use super::{assignment, login, private_key, url};

/// A secret in a text.
#[derive(Debug)]
pub struct Secret {
    /// Where it is.
    pub range: Range<usize>,
    /// Its provider, or what it is.
    pub kind: &'static str,
}

/// A text, and the secrets found in it so far.
pub struct Scan<'t> {
    /// All of the text.
    pub text: &'t str,
    secrets: Vec<Secret>,
}

impl Scan<'_> {
    /// Notes a secret.
    pub fn found(&mut self, range: Range<usize>, kind: &'static str) {
        self.secrets.push(Secret { range, kind });
    }
}

/// A finder's number. Those from `FORMAT` up are the formats in their order.
type Finder = u8;
const NONE: Finder = 0;
const ASSIGNMENT: Finder = 1;
const URL: Finder = 2;
const PRIVATE_KEY: Finder = 3;
const LOGIN: Finder = 4;
const FORMAT: Finder = 5;

const SLOT_BITS: u32 = 15;

/// The finders for three characters are in their [`slot`] and those after it, up to an empty one.
static SLOTS: [Finder; 1 << SLOT_BITS] = {
    const fn add(slots: &mut [Finder], [a, b, c]: [u8; 3], finder: Finder) {
        let mut at = slot([a, b, c, 0]);
        while slots[at] != NONE {
            at += 1;
        }
        slots[at] = finder;
    }

    assert!(formats::COUNT <= (Finder::MAX - FORMAT) as usize);
    let mut slots = [NONE; 1 << SLOT_BITS];
    add(&mut slots, *b"://", URL);
    add(&mut slots, *b"IVA", PRIVATE_KEY);
    add(&mut slots, *b"e-L", PRIVATE_KEY);
    add(&mut slots, *b"PAT", ASSIGNMENT);
    let mut anchors = login::ANCHORS.as_slice();
    while let [anchor, rest @ ..] = anchors {
        add(&mut slots, *anchor, LOGIN);
        anchors = rest;
    }
    let mut keywords = assignment::KEYWORDS.as_slice();
    while let [[a, b, c, ..], rest @ ..] = keywords {
        let [big_a, big_b, big_c] = [*a ^ 0x20, *b ^ 0x20, *c ^ 0x20];
        add(&mut slots, [*a, *b, *c], ASSIGNMENT);
        add(&mut slots, [big_a, *b, *c], ASSIGNMENT);
        add(&mut slots, [big_a, big_b, big_c], ASSIGNMENT);
        keywords = rest;
    }
    let mut index = 0;
    while index < formats::COUNT {
        let (anchor, mut c) = (FORMATS[index].anchor(), 0);
        while c < 128 {
            let may_be_third = if anchor[2] == b'<' { Class::ALNUM.has(c) } else { anchor[2] == c };
            if may_be_third {
                add(&mut slots, [anchor[0], anchor[1], c], FORMAT + index as Finder);
            }
            c += 1;
        }
        index += 1;
    }
    slots
};

/// Hashes the first three of four bytes: the factor's low byte is zero, so the fourth drops out.
/// Of 1,500 random factors, this one starts the fewest finders in vain on code, prose and logs.
const fn slot(bytes: [u8; 4]) -> usize {
    (u32::from_le_bytes(bytes).wrapping_mul(0x51ec_f300) >> (32 - SLOT_BITS)) as usize
}

/// A finder that has read this far ahead does not start again within what it read, so that no text
/// takes quadratic time.
const FAR: usize = 128;

/// The secrets in `text`. They may overlap.
pub fn secrets(text: &str) -> Vec<Secret> {
    let mut scan = Scan { text, secrets: Vec::new() };
    let mut resting: Vec<(Finder, usize)> = Vec::new();
    let mut from = 0;
    while let Some((at, slot)) = next_hit(text.as_bytes(), from) {
        from = at + 1;
        resting.retain(|&(_, until)| until > at);
        for &finder in SLOTS[slot..].iter().take_while(|&&finder| finder != NONE) {
            if !text.as_bytes()[at].is_ascii() || resting.iter().any(|&(it, _)| it == finder) {
                continue;
            }
            let read_to = match finder {
                ASSIGNMENT => assignment::find(&mut scan, at),
                URL => url::find(&mut scan, at),
                LOGIN => login::find(&mut scan, at),
                PRIVATE_KEY => private_key::find(&mut scan, at),
                _ => FORMATS[usize::from(finder - FORMAT)].find(&mut scan, at),
            };
            if read_to > at + FAR {
                resting.push((finder, read_to));
            }
        }
    }
    scan.secrets
}

/// The next place whose slot is not empty, and that slot.
#[inline(never)] // Inlined, the loop loses its registers to the finders.
fn next_hit(text: &[u8], mut from: usize) -> Option<(usize, usize)> {
    // Eight places at a time take one branch, and most such stretches have no hit.
    while let Some(stretch) = text[from..].first_chunk::<{ 8 + 3 }>()
        && stretch.array_windows().fold(NONE, |any, bytes| any | SLOTS[slot(*bytes)]) == NONE
    {
        from += 8;
    }
    let slots = text[from..].array_windows().map(|bytes| slot(*bytes));
    (from..).zip(slots).find(|&(_, slot)| SLOTS[slot] != NONE)
}
