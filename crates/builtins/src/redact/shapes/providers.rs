//! The names of providers. Many have tokens with no prefix, which people store under that name.
//!
//! `providers.txt` lists them in order. It leaves out names that are everyday words, and those of
//! programs that people run themselves, whose names also label containers and checksums.

use std::cmp::Ordering;

const NAMES: &str = include_str!("providers.txt");

/// Whether `name`, in small letters, is a provider's. This is a binary search in the text itself, so
/// that a new process has no list to build.
pub fn is_provider(name: &str) -> bool {
    let mut names = NAMES.as_bytes().trim_ascii();
    while !names.is_empty() {
        let (left, right) = names.split_at(names.len() / 2);
        let start = left.iter().rposition(u8::is_ascii_whitespace).map_or(0, |space| space + 1);
        let end = left.len() + right.iter().take_while(|c| !c.is_ascii_whitespace()).count();
        names = match name.as_bytes().cmp(&names[start..end]) {
            Ordering::Equal => return true,
            Ordering::Less => names[..start].trim_ascii_end(),
            Ordering::Greater => names[end..].trim_ascii_start(),
        };
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_is_found_and_no_part_of_one() {
        let lost: Vec<_> = NAMES.split_whitespace().filter(|name| !is_provider(name)).collect();
        assert!(lost.is_empty(), "out of order: {lost:?}");
        assert!(!["", "a", "data", "dog", "zz"].into_iter().any(is_provider));
    }
}
