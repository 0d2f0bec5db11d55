//! `redact`: replaces secrets in a tool's result before the model sees them.
//!
//! A secret is found in one of three ways. It is a [`known`] value, read from the environment or a
//! file. It has one of the [`shapes`] of a secret. Or it was [`printed`] by a command whose job that
//! is. The [`finder`] looks for the first two through colour codes, escapes and base64.

mod checker;
mod class;
mod dump;
mod encoded;
mod field;
mod finder;
mod guessable;
mod judge;
mod known;
mod lookalike;
mod name;
mod printed;
mod random;
mod secret;
mod selected;
mod shapes;
mod stand_in;
pub(crate) mod view;

use std::borrow::Cow;
use std::cell::LazyCell;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hookgate_core::text::inert;
use hookgate_core::{
    Answer, Context, Outcome, Run, ToolCall, ToolInterceptor, ToolResult, json, settings,
};
use regress::Regex;

use crate::flow::shown_through_filters;
use crate::marker::Seal;
use crate::media;
pub(crate) use checker::Checker;
use field::FieldNames;
pub use finder::Redactor;
use known::Known;
pub use known::files::{is_credential_file, is_env_file, may_hold_secrets};
pub(crate) use known::pairs::pair;
pub(crate) use known::sets_secret;
pub(crate) use name::names_secret;
pub(crate) use printed::is_printer;
use secret::Secret;

/// Lists the private files, whose secrets are known values too.
pub type PrivateFiles = Arc<dyn Fn(&Context) -> Vec<PathBuf> + Send + Sync>;

/// The `redact` hook.
#[derive(Default)]
pub struct Redact {
    seal: Option<Seal>,
    allow: Vec<String>,
    /// Compiled once there is a secret to try them on.
    allowed: OnceLock<Vec<Regex>>,
    private_files: Option<PrivateFiles>,
    /// The folder in which the paths of each project's `.env` files are kept.
    cache: Option<PathBuf>,
    /// What was learnt for the last result, until the log takes it. That saves reading it twice.
    learnt: Mutex<Option<Redactor>>,
}

impl fmt::Debug for Redact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Redact").field("allow", &self.allow).finish_non_exhaustive()
    }
}

/// `text` with each secret that has a shape replaced by `[REDACTED:kind]`, whatever the settings.
///
/// ```
/// let line = hookgate_builtins::redact_text("psql postgres://app:hunter2@db/shop");
/// assert_eq!(line, "psql postgres://app:[REDACTED:password]@db/shop");
/// ```
pub fn redact_text(text: &str) -> Cow<'_, str> {
    Redactor::default().text(text)
}

/// Whether the file at `path` is named like one with secrets, and has one.
pub(crate) fn holds_secret(path: &Path, home: &Path) -> bool {
    may_hold_secrets(path, home) && Known::is_any_in(path)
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
    pub(crate) fn new(seal: Seal, store: &Path, options: Option<&settings::Redact>) -> Self {
        let allow = options.map(|options| options.allow.clone()).unwrap_or_default();
        let cache = Some(store.join("cache/env"));
        Self { seal: Some(seal), allow, cache, ..Self::default() }
    }

    /// This hook, knowing the values in some private files as well.
    #[must_use]
    pub fn with_private_files(self, list: PrivateFiles) -> Self {
        Self { private_files: Some(list), ..self }
    }

    fn redactor(&self, cx: &Context, call: Option<&ToolCall>) -> Redactor {
        Redactor::learn(cx, call, self.listed_files(cx)).for_output_of(cx, call)
    }

    /// `text`, which `call` has printed, with a marker in the place of each secret.
    pub(crate) fn text<'t>(&self, cx: &Context, call: &ToolCall, text: &'t str) -> Cow<'t, str> {
        let secrets = self.to_replace(text, self.redactor(cx, Some(call)).find(None, text));
        secret::replace(text, &secrets, self.seal.as_ref()).map_or(Cow::Borrowed(text), Cow::Owned)
    }

    fn private_files(&self, cx: &Context) -> Vec<PathBuf> {
        self.private_files.as_ref().map(|list| list(cx)).unwrap_or_default()
    }

    /// The private files, and the `.env` files anywhere in the project.
    fn listed_files(&self, cx: &Context) -> Vec<PathBuf> {
        let mut files = self.private_files(cx);
        files.extend(self.cache.iter().flat_map(|it| known::project::env_files(cx, it)));
        files
    }

    /// The `secrets` of `text` that the settings do not allow, in order and apart.
    fn to_replace(&self, text: &str, mut secrets: Vec<Secret>) -> Vec<Secret> {
        let compile = || self.allow.iter().filter_map(|it| Regex::new(it).ok()).collect();
        secrets.retain(|secret| {
            let secret = &text[secret.range.clone()];
            !self.allowed.get_or_init(compile).iter().any(|regex| regex.find(secret).is_some())
        });
        secret::merge(&mut secrets);
        secrets
    }
}

impl Redactor {
    /// One that knows the secrets which the agent can reach now and around `call`, those in the
    /// private files of any of `hooks` included.
    pub fn new(hooks: &[Arc<Redact>], cx: &Context, call: Option<&ToolCall>) -> Self {
        Self::learn(cx, call, listed_files(hooks, cx)).for_output_of(cx, call)
    }

    /// Like [`Redactor::new`], and it knows the passwords that `call` itself hands to a program or
    /// writes to a credential file.
    pub fn for_log(hooks: &[Arc<Redact>], cx: &Context, call: Option<&ToolCall>) -> Self {
        let learnt = match hooks {
            [only] => only.learnt.lock().unwrap_or_else(PoisonError::into_inner).take(),
            _ => None,
        };
        let mut redactor = learnt.unwrap_or_else(|| Self::learn(cx, call, listed_files(hooks, cx)));
        redactor.is_strict = true;
        if let Some(call) = call
            && let Ok(analysis) = cx.analysis(call)
        {
            let private =
                LazyCell::new(|| Vec::from_iter(hooks.iter().flat_map(|it| it.private_files(cx))));
            let holds_secrets = |path: &Path| {
                may_hold_secrets(path, &cx.home) || private.iter().any(|it| it == path)
            };
            redactor.known.add_given(&known::given_values(call, &analysis, holds_secrets));
        }
        redactor
    }

    fn learn(cx: &Context, call: Option<&ToolCall>, listed: Vec<PathBuf>) -> Self {
        Self { known: Known::learn(cx, call, listed), is_strict: false }
    }

    fn for_output_of(mut self, cx: &Context, call: Option<&ToolCall>) -> Self {
        if let Some(call) = call
            && let (Some(line), Ok(analysis)) = (call.command(), cx.analysis(call))
        {
            self.known.expect_output_of(line, &analysis, &cx.home);
        }
        self
    }
}

fn listed_files(hooks: &[Arc<Redact>], cx: &Context) -> Vec<PathBuf> {
    hooks.iter().flat_map(|hook| hook.listed_files(cx)).collect()
}

impl ToolInterceptor for Redact {
    fn after(
        &self,
        call: &ToolCall,
        result: &ToolResult,
        run: &mut Run<'_>,
    ) -> Outcome<ToolResult> {
        let redactor = self.redactor(run.cx, Some(call));
        let analysis = run.cx.analysis(call).unwrap_or_default();
        let is_dumped = || {
            let text = dump::read(&result.text());
            !self.to_replace(&text, redactor.find(None, &text)).is_empty()
        };
        let shown = shown_through_filters(&analysis);
        let is_printed = printed::prints_secret(&shown, &analysis)
            || (dump::is_made_by(&analysis) && is_dumped());
        let selected = selected::name(&shown, &analysis);
        let mut names = FieldNames::default();
        let output = json::map_strings(&result.output, &mut |key, text| {
            if media::is_encoded(key, text) && !encoded::starts_as_text(text) {
                return None;
            }
            let mut secrets = redactor.find(names.of(key, text).as_deref(), text);
            if run.cx.cannot_replace_output {
                secrets.retain(|Secret { range, .. }| {
                    redactor.known.has(&text[range.clone()])
                        || !guessable::is_in_test(text, range.clone())
                });
            }
            let is_output = matches!(key, None | Some("stdout" | "stderr" | "text" | "output"));
            if is_output && is_printed {
                let has_failed = result.is_error || key == Some("stderr");
                let command = call.command().unwrap_or_default();
                secrets.extend(printed::lines(text, command, has_failed));
            } else if is_output && let Some(name) = selected {
                secrets.extend(selected::secrets(name, text));
            }
            let secrets = self.to_replace(text, secrets);
            let first = secrets.first()?;
            run.rule.get_or_insert_with(|| first.kind.into());
            secret::replace(text, &secrets, self.seal.as_ref())
        });
        *self.learnt.lock().unwrap_or_else(PoisonError::into_inner) = Some(redactor);
        Ok(output.map_or_else(Answer::pass, |output| Answer::modify(result.with_output(output))))
    }
}
