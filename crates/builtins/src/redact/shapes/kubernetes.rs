//! The `data` and `stringData` of a Kubernetes Secret, whatever the names in them.

use hookgate_core::text::tail;

use super::scan::{Scan, head, line_so_far, skip, unnumbered};
use crate::redact::class::Class;
use crate::redact::secret::OTHER;
use crate::redact::stand_in::is_stand_in;

/// How far from its `kind` the data of a Secret on one line is looked for.
const REACH: usize = 16 << 10;

/// Finds the data of the object whose `kind: Secret` has its `Sec` at `at`, and returns how far it
/// read.
pub fn find(scan: &mut Scan<'_>, at: usize) -> usize {
    let (before, rest) = scan.text.split_at(at);
    let is_secret =
        rest.strip_prefix("Secret").is_some_and(|it| !it.starts_with(char::is_alphanumeric));
    let line = line_so_far(before, 80);
    let key = line.trim_end_matches([' ', '"', '\'', '\\', ':']).strip_suffix("kind");
    let Some(indent) = key.filter(|_| is_secret) else { return at };
    if !unnumbered(indent).chars().all(|c| " \t-\"".contains(c)) {
        return on_one_line(scan, scan.range_of(indent).end);
    }

    // The object is the lines around this one that are indented at least as far.
    let (start, depth) = (at - line.len(), indentation(line));
    let is_inside = |line: &&str| indentation(line) >= depth && !line.starts_with("---");
    let starts_item = |line: &str| indentation(line) == depth && is_item(line);
    let mut first = start;
    for earlier in scan.text[..start].lines().rev().take_while(is_inside) {
        if starts_item(&scan.text[first..]) {
            break;
        }
        first = scan.range_of(earlier).start;
    }
    let (mut end, mut is_in_data) = (at, false);
    for line in scan.text[first..].lines().take_while(is_inside) {
        let range = scan.range_of(line);
        if indentation(line) > depth {
            if is_in_data {
                note_value(scan, unnumbered(line));
            }
        } else if range.start > start && is_item(line) {
            break;
        } else {
            let key = Class::ALNUM.prefix(skip(unnumbered(line).trim_start(), b" -\""));
            is_in_data = matches!(key, "data" | "stringData");
        }
        end = range.end;
    }
    end
}

/// JSON with no line breaks, as in the annotation that `kubectl apply` leaves. The data comes
/// right before `kind`, or before the next object's.
fn on_one_line(scan: &mut Scan<'_>, kind: usize) -> usize {
    let text = scan.text;
    let before = tail(&text[..kind], REACH).trim_end_matches(['"', '\\', ',', ' ']);
    let earlier = before.strip_suffix('}').and_then(|it| it.rsplit_once('{'));
    let after = head(&text[kind..], REACH).split('\n').next().unwrap_or_default();
    let after = after
        .split("apiVersion")
        .take(2)
        .last()
        .map_or(after, |last| &after[..scan.range_of(last).end - kind]);
    let later = after.split('}').filter_map(|piece| piece.rsplit_once('{'));
    for (key, entries) in earlier.into_iter().chain(later) {
        let key = Class::ALNUM.suffix(key.trim_end_matches([':', '"', '\\', ' ']), 16);
        if matches!(key, "data" | "stringData") {
            entries.split(',').for_each(|entry| note_value(scan, entry));
        }
    }
    kind + after.len()
}

/// Notes the value of `name: value`, or all of a line that goes on with a longer value.
fn note_value(scan: &mut Scan<'_>, entry: &str) {
    let entry = entry.trim();
    let pair = entry.split_once("\":").or_else(|| entry.split_once(": "));
    let value = pair.map_or(entry, |(_, value)| value).trim_matches([' ', '"', '\'', '\\', ',']);
    if value.len() > 2 && !value.ends_with(':') && !entry.starts_with('#') && !is_stand_in(value) {
        scan.found(scan.range_of(value), OTHER);
    }
}

/// How far the key on `line` is indented. The dash of a list's item counts as indentation.
fn indentation(line: &str) -> usize {
    let line = if line.starts_with("- ") { line } else { unnumbered(line) };
    let key = line.trim_start_matches([' ', '\t', '-']);
    if key.is_empty() { usize::MAX } else { line.len() - key.len() }
}

fn is_item(line: &str) -> bool {
    line.starts_with("- ") || unnumbered(line).trim_start().starts_with("- ")
}
