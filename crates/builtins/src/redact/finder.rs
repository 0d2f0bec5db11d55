//! Finds the secrets in a text: known values and shapes, also where the text disguises them.

use std::borrow::Cow;
use std::ops::Range;

use super::class::Class;
use super::known::Known;
use super::lookalike::is_lookalike;
use super::random::is_mixed_case;
use super::secret::{self, OTHER, Secret};
use super::view::{BACKSLASH, ENTITIES, Escapes, INVISIBLE, PERCENT};
use super::{encoded, shapes};

/// How many encodings of a secret are undone, one inside the other.
const DEPTH: usize = 3;

/// Replaces secrets in text, whatever the settings say. The default one knows no values, and goes
/// by shapes alone.
#[derive(Debug, Default)]
pub struct Redactor {
    pub(super) known: Known,
    /// Whether fixtures and the like are replaced too. In the log, a false alarm costs nothing.
    pub(super) is_strict: bool,
}

impl Redactor {
    /// `text` with each secret replaced by `[REDACTED:kind]`.
    pub fn text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.part(None, text, 0..text.len())
    }

    /// Like [`Redactor::text`], for a `part` of a `text` that a structure holds under `key`. Of the
    /// rest, only enough is read to recognise a secret that the part has half of.
    ///
    /// ```
    /// let redactor = hookgate_builtins::Redactor::default();
    /// let part = redactor.part(None, "psql postgres://app:hunter2@db/shop", 5..24);
    /// assert_eq!(part, "postgres://app:[REDACTED:password]");
    /// ```
    pub fn part<'t>(&self, key: Option<&str>, text: &'t str, part: Range<usize>) -> Cow<'t, str> {
        const MARGIN: usize = 8 << 10;
        let from = text.floor_char_boundary(part.start.saturating_sub(MARGIN));
        let mut secrets = self.find(key, &text[from..text.ceil_char_boundary(part.end + MARGIN)]);
        let within = |at: usize| (from + at).clamp(part.start, part.end) - part.start;
        secrets.retain_mut(|Secret { range, .. }| {
            *range = within(range.start)..within(range.end);
            range.start < range.end
        });
        secret::merge(&mut secrets);
        let part = &text[part];
        secret::replace(part, &secrets, None).map_or(Cow::Borrowed(part), Cow::Owned)
    }

    /// The secrets in `text`, which a structure holds under `key`. They may overlap.
    pub(super) fn find(&self, key: Option<&str>, text: &str) -> Vec<Secret> {
        let mut secrets = self.search(text, DEPTH);
        let Some(key) = key else { return secrets };
        if let Some(kind) = shapes::judge_field(key, text).filter(|_| !self.is_harmless(text)) {
            secrets.push(Secret { range: 0..text.len(), kind });
        }
        secrets.extend(shapes::sessions_in_field(key, text));
        secrets
    }

    /// Whether `value`, which has a secret's shape, only looks like one.
    fn is_harmless(&self, value: &str) -> bool {
        !self.is_strict && is_lookalike(value) && !self.known.has(value)
    }

    fn search(&self, text: &str, depth: usize) -> Vec<Secret> {
        let Some(view) = INVISIBLE.decode(text) else { return self.search_visible(text, depth) };
        let mut secrets = self.search_visible(&view.text, depth);
        secrets.iter_mut().for_each(|secret| secret.range = view.original(secret.range.clone()));
        secrets
    }

    fn search_visible(&self, text: &str, depth: usize) -> Vec<Secret> {
        let runs = encoded::long_runs(text);
        let mut secrets = shapes::secrets(text, &runs);
        secrets.retain(|secret| !self.is_harmless(&text[secret.range.clone()]));
        let known = self.find_known(text, depth).into_iter();
        secrets.extend(known.map(|range| Secret { range, kind: OTHER }));
        let mut read_to = 0;
        for run in runs.into_iter().filter(|_| depth > 0) {
            if run.start >= read_to && is_mixed_case(&text[run.clone()]) {
                let lines = encoded::lines(text, run);
                read_to = lines.last().map_or(read_to, |line| line.end);
                if let Some(kind) = self.kind_in_base64(text, &lines, depth - 1) {
                    secrets.extend(lines.into_iter().map(|range| Secret { range, kind }));
                }
            } else if self.is_known_in_hex(&text[run.clone()]) {
                secrets.push(Secret { range: run, kind: OTHER });
            }
        }
        secrets
    }

    fn is_known_in_hex(&self, run: &str) -> bool {
        Class::HEX.covers(run) && encoded::decode_hex(run).is_some_and(|it| self.known.is_in(&it))
    }

    /// The kind of the first secret in what `lines` of `text` decode to.
    fn kind_in_base64(
        &self,
        text: &str,
        lines: &[Range<usize>],
        depth: usize,
    ) -> Option<&'static str> {
        let bytes = match lines {
            [line] => encoded::decode(&text[line.clone()]),
            _ => encoded::decode(&lines.iter().map(|it| &text[it.clone()]).collect::<String>()),
        }?;
        match encoded::as_text(&bytes) {
            Some(decoded) => self.search(decoded, depth).first().map(|secret| secret.kind),
            None => self.known.is_in(&bytes).then_some(OTHER),
        }
    }

    /// Where the known values are in `text`, as they are or escaped.
    fn find_known(&self, text: &str, depth: usize) -> Vec<Range<usize>> {
        let mut found = self.known.find(text);
        if depth > 0 && self.known.may_be_escaped() {
            for escapes in [BACKSLASH, PERCENT, ENTITIES] {
                self.find_escaped(text, escapes, depth, &mut found);
            }
        }
        found
    }

    /// Decodes only the lines that have an escape, which in most texts are few.
    fn find_escaped(
        &self,
        text: &str,
        escapes: Escapes,
        depth: usize,
        found: &mut Vec<Range<usize>>,
    ) {
        let mut end = 0;
        while let Some(at) = escapes.find(text, end) {
            let start = text[end..at].rfind('\n').map_or(end, |newline| end + newline + 1);
            end = text[at..].find('\n').map_or(text.len(), |newline| at + newline);
            let Some(view) = escapes.decode(&text[start..end]) else { continue };
            let ranges = self.find_known(&view.text, depth.min(2) - 1).into_iter();
            found.extend(
                ranges.map(|it| view.original(it)).map(|it| start + it.start..start + it.end),
            );
        }
    }
}
