//! Searches a text for many values at once, with next to nothing to build.
//!
//! Each value is listed under the five groups of four bytes in its middle eight. So looking at every
//! fifth place of a text meets each occurrence once, and the rest is compared from there.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use crate::redact::random::{has_digit, is_mixed_case, is_random};

/// The length of the shortest value.
pub const SHORTEST: usize = 8;
const STRIDE: usize = SHORTEST - 3;
/// The length from which a random part of a value may count as the value.
const SHORTEST_PART: usize = 16;
const FILTER_WORDS: usize = 512;

/// A set of values.
#[derive(Default)]
pub struct Index {
    values: Vec<Value>,
    /// The [`bits`] of each group.
    filter: Vec<u64>,
    /// Four bytes, the number of a value that has them, and their place in it, in order. Most texts
    /// never get past the filter, so this is made only once one does.
    groups: OnceLock<Vec<(u32, usize, usize)>>,
}

struct Value {
    text: Box<str>,
    counts: LazyLock<bool, Box<dyn FnOnce() -> bool + Send>>,
}

impl Index {
    /// Adds `value`, which has at least [`SHORTEST`] bytes.
    pub fn add(&mut self, value: &str) {
        self.add_if(value, || true);
    }

    /// Adds `value` on a `condition`, which is checked only once a text gets past the filter.
    pub fn add_if(&mut self, value: &str, condition: impl FnOnce() -> bool + Send + 'static) {
        self.filter.resize(FILTER_WORDS, 0);
        for (word, bits) in groups_of(value).map(|(group, _)| bits(group)) {
            self.filter[word] |= bits;
        }
        self.values.push(Value { text: value.into(), counts: LazyLock::new(Box::new(condition)) });
        self.groups.take();
    }

    pub fn is_empty(&self) -> bool {
        !self.values.iter().any(|it| *it.counts)
    }

    pub fn contains(&self, value: &str) -> bool {
        self.values.iter().any(|it| *it.text == *value && *it.counts)
    }

    /// Where the values, or large parts of them, are in `text`.
    pub fn find<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = Range<usize>> + 'a {
        let text = if self.values.is_empty() { &[] } else { text };
        let places = text.array_windows().enumerate().step_by(STRIDE);
        let hits = places.filter_map(|(at, &group)| {
            let group = u32::from_le_bytes(group);
            let (word, bits) = bits(group);
            (self.filter[word] & bits == bits).then_some((at, group))
        });
        hits.flat_map(move |(at, group)| {
            let groups = self.groups.get_or_init(|| self.sorted_groups());
            let later = groups[groups.partition_point(|&(other, ..)| other < group)..].iter();
            let listed = later.take_while(move |&&(other, ..)| other == group);
            listed.filter_map(move |&(_, nth, offset)| {
                compare(text, at, &self.values[nth].text, offset)
            })
        })
    }

    fn sorted_groups(&self) -> Vec<(u32, usize, usize)> {
        let mut groups = Vec::with_capacity(self.values.len() * STRIDE);
        for (nth, value) in self.values.iter().enumerate().filter(|(_, it)| *it.counts) {
            groups.extend(groups_of(&value.text).map(|(group, offset)| (group, nth, offset)));
        }
        // A value that is there many times is compared once.
        let key =
            |&(group, nth, offset): &(u32, usize, usize)| (group, offset, &self.values[nth].text);
        groups.sort_unstable_by_key(key);
        groups.dedup_by_key(|it| key(it));
        groups
    }
}

/// The groups that `value` is listed under, each with its place.
fn groups_of(value: &str) -> impl Iterator<Item = (u32, usize)> {
    let start = (value.len() - SHORTEST) / 2;
    let groups = value.as_bytes()[start..].array_windows().take(STRIDE);
    groups.copied().map(u32::from_le_bytes).zip(start..)
}

/// A word of the filter, and the two bits in it that stand for `group`.
fn bits(group: u32) -> (usize, u64) {
    let hash = u64::from(group).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((hash >> 32) as usize % FILTER_WORDS, 1 << (hash >> 58) | 1 << ((hash >> 52) % 64))
}

/// The stretch around `at` that `text` shares with `value` around `offset`, if that is enough of it.
fn compare(text: &[u8], at: usize, value: &str, offset: usize) -> Option<Range<usize>> {
    let (head, tail) = value.as_bytes().split_at(offset);
    let before = head.iter().rev().zip(text[..at].iter().rev()).take_while(|(a, b)| a == b).count();
    let after = tail.iter().zip(&text[at..]).take_while(|(a, b)| a == b).count();
    is_enough(value.get(offset - before..offset + after)?, value).then(|| at - before..at + after)
}

/// Whether `part` gives `value` away. It does if it is long, random and half of it, or if it is most
/// of a password with digits and capitals.
fn is_enough(part: &str, value: &str) -> bool {
    let is_most = part.len() >= SHORTEST.max(value.len() * 3 / 4);
    part.len() == value.len()
        || (part.len() >= SHORTEST_PART.max(value.len() / 2) && is_random(part))
        || (is_most && has_digit(part) && is_mixed_case(part))
}
