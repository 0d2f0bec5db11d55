//! Asking the user about a workspace.

use std::collections::BTreeMap;
use std::io::{self, BufRead, IsTerminal, Write};
use std::path::Path;

use hookgate_platform::fs::{canonicalize, write_cache};

use super::list::line_for;
use super::notices::DECLINED;
use super::probe::Probe;
use super::record::{History, Record};
use super::{Capture, Place, Version};
use crate::error::At;
use crate::{Diagnostic, Error, Store};

/// A workspace's hooks as they were at one moment, for the user to approve or decline.
///
/// It displays every command and file in full, or as a diff against the approved version, with
/// nothing that a terminal would act on. `{:#}` adds colours.
#[derive(Debug)]
pub struct Review {
    store: Store,
    place: Place,
    pub(super) capture: Capture,
    /// The latest approved version, with those of its files that are intact.
    pub(super) baseline: Option<(Version, BTreeMap<String, Vec<u8>>)>,
    /// Whether the user approved this very version before the latest one.
    pub(super) is_earlier: bool,
    pub(super) warnings: Vec<String>,
}

/// The user's answer to a [`Review`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Consent {
    /// Run these hooks.
    Yes,
    /// Do not, and do not ask again until they change.
    No,
    /// Nobody was there to answer. The hooks do not run, and the question stands.
    Unanswered,
}

impl From<bool> for Consent {
    fn from(yes: bool) -> Self {
        if yes { Self::Yes } else { Self::No }
    }
}

impl Review {
    /// Reads the hooks of the folder `dir`, and runs nothing.
    ///
    /// # Errors
    /// If `dir` is no folder or is the home folder, or if a hook source cannot be read or parsed.
    pub fn of(store: &Store, dir: &Path) -> Result<Self, Error> {
        let root = canonicalize(dir).at(dir)?;
        if !root.is_dir() {
            return Err(Error::unusable(&root, "it is not a folder"));
        }
        line_for(&root)?;
        let place = Place::at(&root, store.home()).ok_or_else(|| {
            Error::unusable(&root, "the home folder is no workspace; its hooks need no approval")
        })?;
        let versions = History::of(store, &place).unwrap_or_default().versions;
        let baseline = versions.last().and_then(|stored| {
            let (version, mut probe) = (stored.version().ok()?, Probe::new());
            let read = |(name, pin): (&String, _)| {
                Some((name.clone(), stored.read(&mut probe, name, pin).ok()?))
            };
            let contents = version.files.iter().filter_map(read).collect();
            Some((version, contents))
        });
        let capture = Capture::now(&root, store.home())?;
        let id = capture.version.id();
        let is_earlier = versions.iter().rev().skip(1).any(|stored| stored.id == id)
            && versions.last().is_some_and(|latest| latest.id != id);
        let (store, warnings) = (store.clone(), Vec::new());
        Ok(Self { store, place, capture, baseline, is_earlier, warnings })
    }

    /// The workspace's root.
    pub fn root(&self) -> &Path {
        &self.capture.root
    }

    /// What is amiss in its hook sources.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.capture.diagnostics
    }

    /// Adds something that the user should know before answering.
    pub fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
    }

    /// Shows the review on `output` and reads the answer from `input`. Only `y` or `yes` is a yes,
    /// and only from a terminal: a pipe is not read at all.
    ///
    /// # Errors
    /// If either stream fails.
    pub fn ask(
        &self,
        mut input: impl BufRead + IsTerminal,
        mut output: impl Write,
    ) -> io::Result<Consent> {
        write!(output, "{self:#}")?;
        if !input.is_terminal() {
            return Ok(Consent::Unanswered);
        }
        let empty = self.capture.version.is_empty();
        let question = if empty {
            "Approve having no hooks here?"
        } else {
            "Approve these hooks? They run with all your rights."
        };
        write!(output, "\n{question} [y/N] ")?;
        output.flush()?;
        let mut answer = Vec::new();
        input.read_until(b'\n', &mut answer)?;
        if !answer.ends_with(b"\n") {
            return writeln!(output).map(|()| Consent::Unanswered);
        }
        Ok(matches!(&*answer.trim_ascii().to_ascii_lowercase(), b"y" | b"yes").into())
    }

    /// Approves the bytes that this review shows, whatever the workspace holds by now.
    ///
    /// # Errors
    /// If the store cannot be written.
    pub fn approve(&self) -> Result<(), Error> {
        let _lock = self.store.lock()?;
        Record::approve(&self.store, &self.place, &self.capture, false)?;
        _ = std::fs::remove_file(self.store.cache(self.root()).join(DECLINED));
        self.store.sweep_caches();
        Ok(())
    }

    /// Acts on the user's answer.
    ///
    /// # Errors
    /// If the store cannot be written.
    pub fn conclude(&self, consent: Consent) -> Result<(), Error> {
        let declined = self.store.cache(self.root()).join(DECLINED);
        match consent {
            Consent::Yes => self.approve(),
            Consent::No => {
                self.store.label_cache(self.root());
                write_cache(&declined, self.capture.version.id().as_bytes()).at(&declined)
            }
            Consent::Unanswered => Ok(()),
        }
    }
}
