//! Reads which file each line of some output is from, where the output says so.
//!
//! Searches put the file's name before a line or above it, and diffs above their hunks. Whether
//! such a name is really a file's is left to the caller.

use std::collections::HashSet;
use std::ops::Range;

/// No longer text is taken for a name.
const MAX_NAME: usize = 512;

/// One line of output.
pub struct Line<'t> {
    /// Where it is in the output, without its line break.
    pub range: Range<usize>,
    /// What may be the name of its file, in each way that the output can be read.
    pub names: Vec<&'t str>,
    /// Whether the names are from the header of a diff, so that the file need not exist.
    pub is_in_diff: bool,
}

/// The part of a diff that is about one file.
struct Section<'t> {
    names: Vec<&'t str>,
    /// How many columns `git log --graph` takes up before each line.
    indent: usize,
    /// How many lines of the old file and of the new one the hunk still has.
    left: [usize; 2],
}

/// The lines of `text`.
pub fn lines(text: &str) -> Vec<Line<'_>> {
    let all: Vec<_> = text.lines().collect();
    let labels: HashSet<_> = all.iter().flat_map(|line| labels_of(line)).collect();
    let (mut section, mut heading) = (None::<Section>, None);
    let mut lines = Vec::with_capacity(all.len());
    for (index, &line) in all.iter().enumerate() {
        if section.as_ref().is_none_or(|it| it.left == [0, 0])
            && let Some(new) = all.get(index + 1).and_then(|next| Section::starting(line, next))
        {
            section = Some(new);
        } else {
            section.take_if(|section| !section.goes_on_with(line));
        }
        let names = match &section {
            Some(section) => section.names.clone(),
            None if is_numbered(line) => heading.into_iter().collect(),
            None => {
                if line != "--" {
                    heading =
                        Some(line.strip_prefix("File: ").unwrap_or(line).trim_end_matches(':'));
                }
                // A line of context has a `-` after the label that a match has a `:` after.
                let before_dash = start_of(line).match_indices('-').map(|(at, _)| &line[..at]);
                let labels = before_dash.filter(|it| labels.contains(it)).chain(labels_of(line));
                labels.map(|label| split_field(label).map_or(label, |(_, path)| path)).collect()
            }
        };
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        lines.push(Line { range: start..start + line.len(), names, is_in_diff: section.is_some() });
    }
    lines
}

/// Whether `name` is written like a path, so that no look at the disk is needed to believe it.
pub fn is_like_path(name: &str) -> bool {
    name.contains(['/', '.']) && !name.contains([' ', '=', '"'])
}

/// What is before the first colon and before the second: `path`, or `revision:path` of `git grep`.
fn labels_of(line: &str) -> impl Iterator<Item = &str> {
    let first = split_field(start_of(line));
    let second = first.and_then(|(first, rest)| {
        let (second, _) =
            rest.split_once(':').filter(|(it, _)| !it.bytes().all(|c| c.is_ascii_digit()))?;
        Some(&line[..first.len() + 1 + second.len()])
    });
    first.map(|(first, _)| first).into_iter().chain(second)
}

/// Splits at the first colon that is not that of a drive, as in `C:\src`.
fn split_field(text: &str) -> Option<(&str, &str)> {
    let skipped = if matches!(text.as_bytes(), [_, b':', b'\\', ..]) { 2 } else { 0 };
    let at = skipped + text[skipped..].find(':')?;
    Some((&text[..at], &text[at + 1..]))
}

fn start_of(line: &str) -> &str {
    &line[..line.floor_char_boundary(MAX_NAME)]
}

/// Whether `line` starts like one under a heading: `12:`, `12-`, `L12:` or `  Line 12:`.
fn is_numbered(line: &str) -> bool {
    let number = line.strip_prefix("  Line ").or(line.strip_prefix('L')).unwrap_or(line);
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_date_in_name = rest.starts_with('-') && labels_of(line).next().is_some_and(is_like_path);
    rest.len() < number.len() && rest.starts_with([':', '-']) && !is_date_in_name
}

impl<'t> Section<'t> {
    /// The section that starts with these two lines, if they are `--- old` and `+++ new`.
    fn starting(first: &'t str, second: &'t str) -> Option<Self> {
        let old = first.trim_start_matches(['|', ' ']);
        let indent = first.len() - old.len();
        let names = [old.strip_prefix("--- ")?, second.get(indent..)?.strip_prefix("+++ ")?];
        let names = names.into_iter().flat_map(|name| {
            let name = name.split('\t').next().unwrap_or(name).trim_matches('"');
            // git puts `a/` or `b/` before the path.
            name.split_once('/').map(|(_, path)| path).into_iter().chain([name])
        });
        Some(Self { names: names.collect(), indent, left: [0, 0] })
    }

    /// Whether `line` belongs to it. The count of lines tells so for a word diff, which marks none.
    fn goes_on_with(&mut self, line: &str) -> bool {
        let line = line.get(self.indent..).unwrap_or_default();
        if line.starts_with("@@") {
            self.left = ['-', '+'].map(|sign| {
                let range = line.split(' ').find(|part| part.starts_with(sign)).unwrap_or_default();
                range.split_once(',').map_or(1, |(_, count)| count.parse().unwrap_or(0))
            });
            return true;
        }
        let is_counted = self.left != [0, 0] && !line.starts_with("diff --git ");
        let is_removed = line.starts_with('-') || (line.starts_with("[-") && line.ends_with("-]"));
        let is_added = line.starts_with('+') || (line.starts_with("{+") && line.ends_with("+}"));
        if !line.starts_with('\\') {
            let [old, new] = &mut self.left;
            *old = old.saturating_sub((!is_added).into());
            *new = new.saturating_sub((!is_removed).into());
        }
        is_counted || line.starts_with(['+', '-', '\\', ' '])
    }
}
