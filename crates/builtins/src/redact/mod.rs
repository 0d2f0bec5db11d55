//! `redact`: replaces secrets in a tool's result before the model sees them.
//!
//! [`scan`] makes one pass over each text and starts a finder where a secret may be: [`formats`]
//! for providers' tokens, [`private_key`], [`url`], [`login`] and [`assignment`]. It touches no
//! file, so a full disk or a missing home folder cannot keep it from working.

mod assignment;
mod class;
mod formats;
mod login;
mod name;
mod private_key;
mod random;
mod scan;
mod url;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use hookgate_core::text::inert;
use hookgate_core::{Answer, Outcome, Run, ToolCall, ToolInterceptor, ToolResult, json, settings};
use regress::Regex;

use crate::marker::Seal;
use crate::media;
use scan::Secret;

/// The `redact` hook.
#[derive(Debug, Default)]
pub struct Redact {
    seal: Option<Seal>,
    allow: Vec<String>,
    /// Compiled once there is a secret to try them on.
    allowed: OnceLock<Vec<Regex>>,
}

/// `text` with each secret replaced by `[REDACTED:kind]`, whatever the settings.
///
/// ```
/// let line = hookgate_builtins::redact_text("psql postgres://app:hunter2@db/shop");
/// assert_eq!(line, "psql postgres://app:[REDACTED:password]@db/shop");
/// ```
pub fn redact_text(text: &str) -> Cow<'_, str> {
    Redact::default().text(text)
}

/// Like [`redact_text`], for a `part` of a `text` that a structure holds under `key`. Of the rest,
/// only enough is read to recognise a secret that the part has half of.
///
/// ```
/// let part = hookgate_builtins::redact_part(None, "psql postgres://app:hunter2@db/shop", 5..24);
/// assert_eq!(part, "postgres://app:[REDACTED:password]");
/// ```
pub fn redact_part<'t>(key: Option<&str>, text: &'t str, part: Range<usize>) -> Cow<'t, str> {
    const MARGIN: usize = 8 << 10;
    let from = text.floor_char_boundary(part.start.saturating_sub(MARGIN));
    let redact = Redact::default();
    let mut secrets = redact.secrets(key, &text[from..text.ceil_char_boundary(part.end + MARGIN)]);
    let within = |at: usize| (from + at).clamp(part.start, part.end) - part.start;
    secrets.retain_mut(|Secret { range, .. }| {
        *range = within(range.start)..within(range.end);
        range.start < range.end
    });
    let part = &text[part];
    redact.replace(part, &secrets).map_or(Cow::Borrowed(part), Cow::Owned)
}

/// One message for each expression in `options` that cannot be used.
pub fn faults(options: &settings::Redact) -> impl Iterator<Item = String> {
    options.allow.iter().filter_map(|pattern| {
        let error = Regex::new(pattern).err()?;
        let pattern = inert(pattern);
        Some(format!("`{pattern}` in `builtins.redact.allow` is no regular expression: {error}"))
    })
}

impl Redact {
    pub fn new(seal: Seal, options: Option<&settings::Redact>) -> Self {
        let allow = options.map(|options| options.allow.clone()).unwrap_or_default();
        Self { seal: Some(seal), allow, allowed: OnceLock::new() }
    }

    /// `text` with a marker in the place of each secret.
    pub fn text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.replace(text, &self.secrets(None, text)).map_or(Cow::Borrowed(text), Cow::Owned)
    }

    /// The secrets in `text`, which a structure holds under `key`. They are in order, and apart.
    fn secrets(&self, key: Option<&str>, text: &str) -> Vec<Secret> {
        let mut secrets = scan::secrets(text);
        if let Some(kind) = key.and_then(|key| assignment::judge_field(key, text)) {
            secrets.insert(0, Secret { range: 0..text.len(), kind });
        }
        secrets.retain(|secret| !self.allows(&text[secret.range.clone()]));
        secrets.sort_by_key(|secret| secret.range.start);
        secrets.dedup_by(|later, earlier| {
            let overlaps = later.range.start < earlier.range.end;
            if overlaps {
                // A name is found before its value, whose format says more.
                earlier.kind = if later.range == earlier.range { later.kind } else { earlier.kind };
                earlier.range.end = earlier.range.end.max(later.range.end);
            }
            overlaps
        });
        secrets
    }

    fn allows(&self, secret: &str) -> bool {
        let compile = || self.allow.iter().filter_map(|it| Regex::new(it).ok()).collect();
        self.allowed.get_or_init(compile).iter().any(|regex| regex.find(secret).is_some())
    }

    fn replace(&self, text: &str, secrets: &[Secret]) -> Option<String> {
        secrets.first()?;
        let mut redacted = String::with_capacity(text.len() + 32 * secrets.len());
        let mut copied = 0;
        for Secret { range, kind } in secrets {
            redacted.push_str(&text[copied..range.start]);
            redacted.extend(crate::marker::redacted(kind, self.seal.as_ref()));
            copied = range.end;
        }
        Some(redacted + &text[copied..])
    }
}

impl ToolInterceptor for Redact {
    fn after(&self, _: &ToolCall, result: &ToolResult, run: &mut Run<'_>) -> Outcome<ToolResult> {
        let output = json::map_strings(&result.output, &mut |key, text| {
            if media::is_encoded(key, text) {
                return None;
            }
            let secrets = self.secrets(key, text);
            let first = secrets.first()?;
            run.rule.get_or_insert_with(|| first.kind.into());
            self.replace(text, &secrets)
        });
        Ok(output.map_or_else(Answer::pass, |output| Answer::modify(result.with_output(output))))
    }
}
