//! `truncate`: cuts the middle out of a long result, and saves the whole where the agent can read it.

use std::cmp::Reverse;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use hookgate_core::{
    Answer, Outcome, Run, Tool, ToolCall, ToolInterceptor, ToolResult, json, settings,
};

use crate::marker::{self, Seal};
use crate::media;
use crate::redact::Redact;

const DEFAULT_MAX_BYTES: usize = 20_000;
/// The fewest bytes that a text is cut to. Fewer would leave no room beside the marker.
const LEAST_SHARE: usize = 512;
/// Saved output is deleted at this age, and from the oldest on where there is more than this.
const KEPT_FOR: Duration = Duration::from_hours(7 * 24);
const KEPT_BYTES: u64 = 256 << 20;

/// The `truncate` hook.
#[derive(Debug)]
pub struct Truncate {
    max_bytes: usize,
    folder: PathBuf,
    seal: Seal,
    /// No secret is saved, even where `redact` is off.
    redact: Arc<Redact>,
}

impl Truncate {
    pub fn new(store: &Path, redact: Arc<Redact>, options: Option<&settings::Truncate>) -> Self {
        let max_bytes = options.and_then(|it| it.max_bytes).map_or(DEFAULT_MAX_BYTES, usize::from);
        Self { max_bytes, folder: store.join("output"), seal: Seal::of(store), redact }
    }

    /// The head and tail of `text` around a marker, in `limit` bytes. A limit that the marker would
    /// use up still keeps half that many bytes of text. None if the result is no shorter.
    fn cut(&self, text: &str, limit: usize, redact: impl Fn(&str) -> String) -> Option<String> {
        if text.len() <= limit {
            return None;
        }
        let whereabouts = match self.save(&redact(text)) {
            Ok(path) => {
                format!("The whole output is in {}; search it or read it in parts", path.display())
            }
            Err(error) => format!("The whole output could not be saved: {error}"),
        };
        let marker = |bytes: usize, first: usize, last: usize| {
            let note =
                format!("hookgate cut {bytes} bytes here, lines {first}-{last}. {whereabouts}");
            marker::truncated(&note, &self.seal)
        };
        let longest = marker(text.len(), text.len(), text.len()).len();
        let kept = limit.saturating_sub(longest).max(limit / 2);
        let (start, end) = (head_end(text, kept / 2), tail_start(text, kept / 2));
        let line = |at: usize| 1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..at]).count();
        let head = text[..start].strip_suffix('\n').unwrap_or(&text[..start]);
        let cut = [head, &marker(end - start, line(start), line(end - 1)), &text[end..]].concat();
        (cut.len() < text.len()).then_some(cut)
    }

    fn save(&self, text: &str) -> io::Result<PathBuf> {
        // Named by its content, so that reading it whole does not save it once more.
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        let path = self.folder.join(format!("{:016x}.txt", hasher.finish()));
        self.clean_up();
        hookgate_platform::fs::write_cache(&path, text.as_bytes())?;
        Ok(path)
    }

    /// What cannot be deleted now is tried again at the next cut.
    fn clean_up(&self) {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let described = entries.filter_map(|entry| {
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), entry.path()))
        });
        let mut files: Vec<_> = described.collect();
        files.sort_unstable_by_key(|(saved, ..)| Reverse(*saved));
        let mut total = 0;
        for (saved, size, path) in files {
            total += size;
            if total > KEPT_BYTES || saved.elapsed().is_ok_and(|age| age > KEPT_FOR) {
                _ = fs::remove_file(path);
            }
        }
    }
}

impl ToolInterceptor for Truncate {
    fn after(
        &self,
        call: &ToolCall,
        result: &ToolResult,
        run: &mut Run<'_>,
    ) -> Outcome<ToolResult> {
        // The result of a write holds the file for the agent's display; the model gets one line.
        if matches!(call.tool(), Some(Tool::Write | Tool::Edit)) && result.output.is_object() {
            return Ok(Answer::pass());
        }
        let mut lengths = Vec::new();
        json::map_strings(&result.output, &mut |key, text| {
            lengths.extend((!media::is_encoded(key, text)).then_some(text.len()));
            None
        });
        let Some(share) = share(lengths, self.max_bytes) else { return Ok(Answer::pass()) };
        let redact = |text: &str| self.redact.text(run.cx, call, text).into_owned();
        if share < LEAST_SHARE.min(self.max_bytes / 4) {
            // So many short texts, as in a list of files, are cut as one.
            let cut = self.cut(&result.text(), self.max_bytes, redact);
            return Ok(cut.map_or_else(Answer::pass, |cut| Answer::modify(result.with_text(&cut))));
        }
        let output = json::map_strings(&result.output, &mut |key, text| {
            if media::is_encoded(key, text) { None } else { self.cut(text, share, redact) }
        });
        Ok(output.map_or_else(Answer::pass, |output| Answer::modify(result.with_output(output))))
    }
}

/// The length to cut the longer texts to, so that all fit into `budget`. None if they do already.
fn share(mut lengths: Vec<usize>, mut budget: usize) -> Option<usize> {
    lengths.sort_unstable();
    for (index, &length) in lengths.iter().enumerate() {
        let share = budget / (lengths.len() - index);
        if length > share {
            return Some(share);
        }
        budget -= length;
    }
    None
}

/// Where a head of at most `limit` bytes ends: after a line, unless that loses half of it.
fn head_end(text: &str, limit: usize) -> usize {
    let end = text.floor_char_boundary(limit);
    let line_end = text[..end].rfind('\n').map(|at| at + 1).filter(|&at| at > limit / 2);
    line_end.unwrap_or_else(|| marker_around(text, end).map_or(end, |(start, _)| start))
}

/// Where a tail of at most `limit` bytes starts, likewise.
fn tail_start(text: &str, limit: usize) -> usize {
    let start = text.ceil_char_boundary(text.len() - limit);
    let line_start = text[start..].find('\n').filter(|&at| at < limit / 2).map(|at| start + at + 1);
    line_start.unwrap_or_else(|| marker_around(text, start).map_or(start, |(_, end)| end))
}

/// The start and end of the marker of `redact` that a cut at `at` would split. Half of one would
/// not be known again.
fn marker_around(text: &str, at: usize) -> Option<(usize, usize)> {
    let near = hookgate_core::text::tail(&text[..at], 48);
    let start = at - near.len() + near.rfind('[')?;
    let end = start
        + text[start..].strip_prefix(marker::REDACTED)?.find(']')?
        + marker::REDACTED.len()
        + 1;
    (end > at).then_some((start, end))
}
