//! What `setup` and `import` did for one agent, so that it can be undone to the byte.

use std::fs;
use std::path::{Path, PathBuf};

use hookgate::Error;
use hookgate::internal::At;
use hookgate::internal::store::{Format, load, save};
use hookgate_platform::admin::create_public_dir;
use hookgate_platform::fs::{if_present, write_atomic};
use hookgate_platform::posix::set_mode;
use serde::{Deserialize, Serialize};

use super::Setup;
use super::imported::Imported;
use super::rules::CopiedRule;

/// The text of a file before and after a change. `None` is no file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    /// The file.
    pub path: PathBuf,
    /// What it holds.
    pub before: Option<String>,
    /// What it will hold.
    pub after: Option<String>,
}

impl Edit {
    /// Whether the two differ.
    pub fn changes(&self) -> bool {
        self.before != self.after
    }

    fn write(&self) -> Result<(), Error> {
        match &self.after {
            _ if !self.changes() => Ok(()),
            Some(text) => write_atomic(&self.path, text.as_bytes()),
            None => if_present(fs::remove_file(&self.path)).map(drop),
        }
        .at(&self.path)
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Receipt {
    format: Format,
    /// For each file, its text before hookgate's first change and after its last. If nobody has
    /// edited the file since, the original text can be restored.
    edits: Vec<Edit>,
    /// The folders that had to be made, outer ones first.
    folders: Vec<PathBuf>,
    pub imported: Vec<Imported>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<CopiedRule>,
    #[serde(skip)]
    path: PathBuf,
    /// Whether its files are for all users to read.
    #[serde(skip)]
    is_managed: bool,
}

impl Receipt {
    pub fn exists(setup: Setup<'_>) -> bool {
        Self::path(setup).exists()
    }

    pub fn load(setup: Setup<'_>) -> Result<Self, Error> {
        let path = Self::path(setup);
        Ok(Self {
            path: path.clone(),
            is_managed: setup.is_managed,
            ..load(&path)?.unwrap_or_default()
        })
    }

    fn path(setup: Setup<'_>) -> PathBuf {
        let store = setup.store();
        let folder = if setup.is_managed { store.organisation() } else { store.dir() };
        folder.join("setup").join(format!("{}.json", setup.agent.name))
    }

    /// Notes the edits and then makes them, in order.
    pub fn commit(mut self, edits: &[Edit]) -> Result<(), Error> {
        for edit in edits.iter().filter(|edit| edit.changes()) {
            let mut missing: Vec<_> = edit
                .path
                .ancestors()
                .skip(1)
                .take_while(|it| !it.exists())
                .map(Path::to_owned)
                .collect();
            missing.reverse();
            self.folders.extend(missing);
            match self.edits.iter_mut().find(|known| known.path == edit.path) {
                Some(known) if [&known.before, &known.after].contains(&&edit.before) => {
                    known.after.clone_from(&edit.after);
                }
                // Someone else has edited the file, so its exact original can no longer be
                // restored.
                Some(known) => (known.before, known.after) = (None, None),
                None => self.edits.push(edit.clone()),
            }
        }
        if self.is_managed {
            return self.commit_for_all_users(edits);
        }
        save(&self.path, &self)?;
        edits.iter().try_for_each(Edit::write)
    }

    /// Writes a managed registration. New files and folders are private by default, so this makes
    /// them readable by all users.
    fn commit_for_all_users(&self, edits: &[Edit]) -> Result<(), Error> {
        for folder in self.path.parent().into_iter().chain(self.folders.iter().map(|it| &**it)) {
            create_public_dir(folder).at(folder)?;
        }
        save(&self.path, self)?;
        edits.iter().try_for_each(|edit| {
            edit.write()?;
            let is_new = edit.before.is_none() && edit.after.is_some();
            if is_new { set_mode(&edit.path, 0o644).at(&edit.path) } else { Ok(()) }
        })
    }

    /// Applies `edits`, which remove hookgate, and deletes the receipt. Returns whether any file
    /// changed. A file gets its exact original text back if that is equivalent to the edit's
    /// result.
    pub fn undo(self, mut edits: Vec<Edit>) -> Result<bool, Error> {
        for edit in &mut edits {
            let known =
                self.edits.iter().find(|it| it.path == edit.path && it.after == edit.before);
            let is_enough = |known: &&Edit| match self.is_managed {
                true => known.before.as_ref().is_none_or(|text| !text.contains("hookgate")),
                false => have_same_content(known, edit),
            };
            if let Some(known) = known.filter(is_enough) {
                edit.after.clone_from(&known.before);
            }
            edit.write()?;
        }
        if_present(fs::remove_file(&self.path)).at(&self.path)?;
        // A folder that has been given other files since stays.
        for folder in self.folders.iter().map(PathBuf::as_path).rev().chain(self.path.parent()) {
            _ = fs::remove_dir(folder);
        }
        Ok(edits.iter().any(Edit::changes))
    }
}

/// Whether the original text has the same hooks and rules as `undoing` would leave. It may not: it
/// could have had hookgate in it already, or lack a hook or a rule that is still needed.
fn have_same_content(known: &Edit, undoing: &Edit) -> bool {
    let hooks = |text: &Option<String>| {
        let document = super::Document::parse(&known.path, text.clone()).ok()?;
        let hooks =
            document.hooks().into_iter().map(|hook| format!("{} {}", hook.event, hook.value));
        let rules = ["deny", "ask"].into_iter().flat_map(|list| document.rules(list));
        Some(hooks.chain(rules).collect::<std::collections::BTreeSet<_>>())
    };
    hooks(&known.before).is_some_and(|before| Some(before) == hooks(&undoing.after))
}
