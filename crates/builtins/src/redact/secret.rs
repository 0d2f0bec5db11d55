//! A secret that was found in a text, and its replacement by a marker.

use std::ops::Range;

use crate::marker::{self, Seal};

/// A secret in a text.
#[derive(Debug)]
pub struct Secret {
    /// Where it is.
    pub range: Range<usize>,
    /// Its provider, or what it is. The marker shows this.
    pub kind: &'static str,
}

/// The kind of a secret that a person may have chosen.
pub const PASSWORD: &str = "password";
/// The kind of a secret of which nothing more is known.
pub const OTHER: &str = "secret";

/// Puts `secrets` in order, and joins those that overlap. Of two that are in the same place, the
/// one that names a provider gives the kind.
pub fn merge(secrets: &mut Vec<Secret>) {
    secrets.sort_by_key(|secret| secret.range.start);
    secrets.dedup_by(|later, earlier| {
        let overlaps = later.range.start < earlier.range.end;
        if later.range == earlier.range && matches!(earlier.kind, PASSWORD | OTHER) {
            earlier.kind = if later.kind == OTHER { earlier.kind } else { later.kind };
        } else if overlaps {
            earlier.range.end = earlier.range.end.max(later.range.end);
        }
        overlaps
    });
}

/// `text` with a marker in the place of each of the merged `secrets`. `None` if there are none.
pub fn replace(text: &str, secrets: &[Secret], seal: Option<&Seal>) -> Option<String> {
    secrets.first()?;
    let mut redacted = String::with_capacity(text.len() + 32 * secrets.len());
    let mut copied = 0;
    for Secret { range, kind } in secrets {
        redacted.push_str(&text[copied..range.start]);
        redacted.extend(marker::redacted(kind, seal));
        copied = range.end;
    }
    Some(redacted + &text[copied..])
}
