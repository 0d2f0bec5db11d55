//! Tells other built-ins whether a text has a secret that the settings do not allow.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::Path;

use hookgate_core::Context;
use hookgate_shell::is_listed;

use super::guessable::is_guessable;
use super::known::files::name_of;
use super::known::pairs::{pair, user_names};
use super::secret::{OTHER, PASSWORD, Secret};
use super::{Redact, Redactor};

/// The parts of a name such as `.env.test` which say that the file is not for production.
const TEST_STAGES: &str = "ci defaults dev development e2e test testing";
/// The kinds of key that a web page may hold, as Firebase's and Supabase's do.
const PUBLIC_KINDS: &str = "google jwt secret";

/// Checks any number of texts. It reads the known values once, for the first of them.
pub(crate) struct Checker<'a> {
    redact: &'a Redact,
    cx: &'a Context,
    redactor: OnceCell<Redactor>,
}

impl<'a> Checker<'a> {
    pub fn new(redact: &'a Redact, cx: &'a Context) -> Self {
        Self { redact, cx, redactor: OnceCell::new() }
    }

    /// The kind of the first secret in `text`.
    pub fn kind_in(&self, text: &str) -> Option<&'static str> {
        self.secrets_in(text).first().map(|it| it.kind)
    }

    /// Whether the file of variables at `path`, which has this `text`, has a secret that a repository
    /// should not have. Projects commit values for tests and for browsers on purpose.
    pub fn has_real_secret(&self, path: &Path, text: &str) -> bool {
        let is_for_tests = name_of(path).split('.').any(|part| is_listed(TEST_STAGES, part));
        let public = text.lines().filter_map(pair).filter(|(name, _)| name.contains("PUBLIC_"));
        let public: BTreeSet<_> = public.map(|(_, value)| value).collect();
        let users = user_names(text);
        let is_harmless = |Secret { range, kind }: &Secret| {
            let value = &text[range.clone()];
            (is_for_tests && is_guessable(value))
                || (public.contains(value) && is_listed(PUBLIC_KINDS, kind))
                // A password that is the user's name is a default.
                || (users.contains(value) && *kind == PASSWORD)
        };
        !self.secrets_in(text).iter().all(is_harmless)
    }

    /// The user's own keys in `text`. Passwords are left out, since a project's source may have one
    /// for development on purpose.
    pub fn keys_in<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t str> {
        let keys = self.redactor().known.find_keys(text).map(|range| Secret { range, kind: OTHER });
        self.redact.to_replace(text, keys.collect()).into_iter().map(|key| &text[key.range])
    }

    fn secrets_in(&self, text: &str) -> Vec<Secret> {
        self.redact.to_replace(text, self.redactor().find(None, text))
    }

    fn redactor(&self) -> &Redactor {
        self.redactor.get_or_init(|| self.redact.redactor(self.cx, None))
    }
}
