//! Tells other built-ins whether a text has a secret that the settings do not allow.

use std::cell::OnceCell;

use hookgate_core::Context;

use super::secret::{OTHER, Secret};
use super::{Redact, Redactor};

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
        self.redact.to_replace(text, self.redactor().find(None, text)).first().map(|it| it.kind)
    }

    /// The user's own keys in `text`. Passwords are left out, since a project's source may have one
    /// for development on purpose.
    pub fn keys_in<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t str> {
        let keys = self.redactor().known.find_keys(text).map(|range| Secret { range, kind: OTHER });
        self.redact.to_replace(text, keys.collect()).into_iter().map(|key| &text[key.range])
    }

    fn redactor(&self) -> &Redactor {
        self.redactor.get_or_init(|| self.redact.redactor(self.cx, None))
    }
}
