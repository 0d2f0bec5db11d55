//! Finds the lines of private files in a text, by their content.
//!
//! Both can be large, so time has to stay linear in each. A table of the text's short pieces rules
//! out nearly every private line at once, and only the rest are searched for.

use std::collections::HashSet;
use std::fs;
use std::ops::Range;
use std::path::PathBuf;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use hookgate_platform::fs::decode_lossy;
use hookgate_shell::is_listed;

use crate::redact::pair;

/// The length of a piece, in bytes. No shorter line is looked for.
const PIECE: usize = 4;
/// What opening a file counts as against a budget of bytes.
const COST_OF_OPENING: u64 = 4096;

/// The text of a private file.
pub struct Content {
    pub path: PathBuf,
    pub text: String,
}

/// A private line in a text.
pub struct Hit<'c> {
    /// Where it is in the text.
    pub range: Range<usize>,
    /// The file that has it.
    pub file: &'c Content,
    /// The line, which is a slice of that file's text.
    pub line: &'c str,
}

/// The content of as many of `files` as fit into `budget` bytes.
pub fn read(files: impl IntoIterator<Item = PathBuf>, mut budget: u64) -> Vec<Content> {
    let mut contents = Vec::new();
    for path in files {
        let Some(left) = budget.checked_sub(COST_OF_OPENING) else { break };
        budget = left;
        // A pipe is never opened, since reading it might not end.
        let size = path.metadata().ok().filter(|it| it.is_file()).map(|it| it.len());
        if let Some(left) = size.and_then(|size| budget.checked_sub(size))
            && let Ok(bytes) = fs::read(&path)
        {
            budget = left;
            contents.push(Content { text: decode_lossy(&bytes).0.into_owned(), path });
        }
    }
    contents
}

impl Content {
    /// Its lines that could not be anyone's. A file's only line is never anyone's.
    pub fn telling_lines(&self) -> impl Iterator<Item = &str> {
        let whole = self.text.trim();
        let is_telling = move |line: &&str| line.len() == whole.len() || !is_anyones(line);
        split(whole).filter(|line| line.len() >= PIECE).filter(is_telling)
    }

    /// The lines before `line`, the nearest first, and those after it. `line` is a slice of its text.
    pub fn around(&self, line: &str) -> (impl Iterator<Item = &str>, impl Iterator<Item = &str>) {
        let start = line.as_ptr().addr() - self.text.as_ptr().addr();
        (split(&self.text[..start]).rev(), split(&self.text[start + line.len()..]))
    }
}

/// The trimmed lines of `text` that are not empty. Those of a binary file are its runs of text.
fn split(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let is_break = |c: char| (c.is_control() && c != '\t') || c == char::REPLACEMENT_CHARACTER;
    text.split(is_break).map(str::trim).filter(|line| !line.is_empty())
}

/// Whether `line` says too little to tell whose it is, like `}`, `end` or `"options": {`.
pub fn is_anyones(line: &str) -> bool {
    let word = line.trim_matches(|c: char| !c.is_alphanumeric());
    word.chars().filter(|c| c.is_alphanumeric()).count() < 6
        || is_short_word(word.strip_prefix("import ").unwrap_or(word))
        || word.split_once('=').is_some_and(|(name, value)| is_usual_setting(name, value))
}

fn is_short_word(word: &str) -> bool {
    word.len() < 12 && word.chars().all(|c| c.is_ascii_alphabetic())
}

/// Whether most projects have this setting, such as `NODE_ENV=development` or `PORT=3000`.
fn is_usual_setting(name: &str, value: &str) -> bool {
    const VALUES: &str = "development dev production test local true false 0 1 debug info warn \
        error localhost 127.0.0.1 0.0.0.0 UTC";
    let value = value.trim_matches(['"', '\'']);
    match name.rsplit(['_', ' ']).next() {
        Some("PORT" | "URL") => {
            value.trim_start_matches("http://localhost:").parse::<u16>().is_ok()
        }
        Some("ENV" | "ENVIRONMENT" | "DEBUG" | "LEVEL" | "HOST" | "TZ") => is_listed(VALUES, value),
        _ => false,
    }
}

/// Each place where `text` has a telling line of one of `files`, and no longer word.
pub fn find<'c>(files: &'c [Content], text: &str) -> Vec<Hit<'c>> {
    if files.is_empty() || text.len() < PIECE {
        return Vec::new();
    }
    let pieces = Pieces::of(text.as_bytes());
    let lines = files.iter().flat_map(|file| file.telling_lines().map(move |line| (file, line)));
    let lines: Vec<_> = lines.filter(|(_, line)| pieces.may_hold(line.as_bytes())).collect();
    if lines.is_empty() {
        return Vec::new();
    }
    let searcher = AhoCorasick::builder()
        .kind(Some(AhoCorasickKind::NoncontiguousNFA))
        .match_kind(MatchKind::LeftmostLongest)
        .build(lines.iter().map(|(_, line)| line))
        .expect("the budget for private files is far below the searcher's limits");
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let stands_alone = |Hit { range, line, .. }: &Hit| {
        let (before, after) = (&text[..range.start], &text[range.end..]);
        // In JSON, a line follows the two characters `\n`.
        let joins_before =
            line.starts_with(is_word) && before.ends_with(is_word) && !before.ends_with("\\n");
        let joins_after = line.ends_with(is_word) && after.starts_with(is_word);
        !joins_before && !joins_after
    };
    let hits = searcher.find_iter(text).map(|found| {
        let (file, line) = lines[found.pattern()];
        Hit { range: found.range(), file, line }
    });
    hits.filter(stands_alone).collect()
}

/// Each place where `text` has the value that one of `files` gives to one of these `variables`.
pub fn values_of(files: &[Content], variables: &[&str], text: &str) -> Vec<Range<usize>> {
    let lines = files.iter().flat_map(Content::telling_lines);
    let settings = lines.filter_map(pair).filter(|(name, _)| variables.contains(name));
    let values = settings.map(|(_, value)| value).filter(|value| value.len() >= PIECE);
    let places = values.flat_map(|value| text.match_indices(value));
    places.map(|(at, value)| at..at + value.len()).collect()
}

/// Those of `fragments` that could not be anyone's and are part of a line of one of `files`.
pub fn parts_of<'f>(
    files: &[&Content],
    fragments: impl Iterator<Item = &'f str>,
) -> HashSet<&'f str> {
    let mut open: HashSet<_> = fragments.filter(|it| !is_anyones(it)).collect();
    let texts = files.iter().map(|file| &*file.text).collect::<Vec<_>>().join("\n");
    let pieces = Pieces::of(texts.as_bytes());
    open.retain(|fragment| pieces.may_hold(fragment.as_bytes()));
    let open = Vec::from_iter(open);
    match AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(&open) {
        Ok(searcher) => {
            searcher.find_overlapping_iter(&texts).map(|it| open[it.pattern()]).collect()
        }
        Err(_) => open.into_iter().collect(),
    }
}

/// One bit for each piece that a text has. Several pieces may share a bit.
struct Pieces(Vec<u64>);

impl Pieces {
    fn of(text: &[u8]) -> Self {
        let mut pieces = Self(vec![0; (text.len() / 8).clamp(64, 1 << 16).next_power_of_two()]);
        for &piece in text.array_windows() {
            let (word, bit) = pieces.place(piece);
            pieces.0[word] |= bit;
        }
        pieces
    }

    fn may_hold(&self, line: &[u8]) -> bool {
        line.array_windows().map(|&it| self.place(it)).all(|(word, bit)| self.0[word] & bit != 0)
    }

    fn place(&self, piece: [u8; PIECE]) -> (usize, u64) {
        let hash = u64::from(u32::from_le_bytes(piece)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        ((hash >> 6) as usize & (self.0.len() - 1), 1 << (hash & 63))
    }
}
