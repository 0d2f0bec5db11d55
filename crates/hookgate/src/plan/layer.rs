//! The two layers of hooks that need no approval: the organisation's and the user's.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hookgate_modules::{Folders, ModuleSet};
use hookgate_platform::fs::if_present;
use serde::{Deserialize, Serialize};

use super::{Scope, builtin_faults};
use crate::config::{Config, Entry, Summary, plugin_entries};
use crate::trust::{Probe, own_modules, remembered};
use crate::{Diagnostic, Error, EventRef, Source, Store};

/// A `hooks.json` with the modules and plugins around it.
pub(super) struct Layer {
    pub scope: Scope,
    /// `None` if there is no such file and no plugin.
    config: Option<ConfigOverview>,
    pub modules: Option<ModuleSet>,
    /// The files elsewhere that its modules import.
    pub imports: Vec<PathBuf>,
}

/// The parts of a `hooks.json` that every event needs, without the command hooks themselves.
#[derive(Debug, Default, Serialize, Deserialize)]
struct ConfigOverview {
    summary: Summary,
    requires_trust: bool,
    diagnostics: Vec<Diagnostic>,
    is_broken: bool,
}

impl Layer {
    /// The layers in their running order.
    pub fn all(store: &Store, is_listing: bool) -> [Self; 2] {
        [Self::of_organisation(store, is_listing), Self::of_user(store)]
    }

    fn of_user(store: &Store) -> Self {
        let (files, cache) = (Files::of(&Scope::User, store), || store.cache(store.home()));
        let survey = || remembered(&cache().join("hooks"), |probe| files.survey(probe, true));
        let config = files.may_have_config().then(survey);
        let (modules, imports) = own_modules(files.root, files.folders, store.dir(), cache).unzip();
        Self { scope: Scope::User, config, modules, imports: imports.unwrap_or_default() }
    }

    /// Reads the organisation's file afresh for each event, because the user could tamper with a
    /// cached copy. The user cannot fix its faults, so they are collected only for a listing.
    fn of_organisation(store: &Store, is_listing: bool) -> Self {
        let scope = Scope::Organisation;
        if !may_exist(store.organisation()) {
            return Self { scope, config: None, modules: None, imports: Vec::new() };
        }
        let (files, cache) =
            (Files::of(&scope, store), || store.cache(store.home()).join("organisation"));
        let config = files.may_have_config().then(|| files.survey(&mut Probe::new(), is_listing));
        let (modules, imports) = own_modules(files.root, files.folders, files.root, cache).unzip();
        Self { scope, config, modules, imports: imports.unwrap_or_default() }
    }

    pub fn is_empty(&self) -> bool {
        self.config.is_none() && self.modules.is_none()
    }

    /// Its settings and rules.
    pub fn summary(&self) -> Option<&Summary> {
        self.config.as_ref().map(|config| &config.summary)
    }

    pub fn requires_trust(&self) -> bool {
        self.config.as_ref().is_some_and(|config| config.requires_trust)
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.config.as_ref().map_or(&[], |config| &config.diagnostics)
    }

    /// Whether its file has command hooks, or may have if it could be read.
    pub fn may_have_commands(&self) -> bool {
        self.config.as_ref().is_some_and(|it| it.is_broken || it.summary.has_commands())
    }

    /// Whether any of its hooks could want `event`.
    pub fn may_concern(&self, event: EventRef<'_>) -> bool {
        self.modules.is_some()
            || self.config.as_ref().is_some_and(|it| it.is_broken || it.summary.may_concern(event))
    }
}

/// The command hooks of the layer of `scope`.
pub(super) fn entries(scope: &Scope, store: &Store) -> Result<Vec<Arc<Entry>>, Error> {
    let config = Files::of(scope, store).read(&mut Probe::new())?;
    Ok(config.entries.into_iter().map(Arc::new).collect())
}

/// Where a layer's files are.
struct Files<'a> {
    config: PathBuf,
    root: &'a Path,
    folders: Folders,
}

impl<'a> Files<'a> {
    fn of(scope: &Scope, store: &'a Store) -> Self {
        let (root, folders) = match scope {
            Scope::Organisation => (store.organisation(), Folders::ORGANISATION),
            _ => (store.home(), Folders::USER),
        };
        Self { config: scope.hooks_file(store), root, folders }
    }

    /// Whether there may be a `hooks.json`, or plugins, which can declare command hooks too.
    fn may_have_config(&self) -> bool {
        may_exist(&self.config) || self.folders.has_plugins(self.root)
    }

    fn survey(&self, probe: &mut Probe, with_faults: bool) -> ConfigOverview {
        let Ok(Config { entries, builtins, permissions, requires_trust, faults }) =
            self.read(probe)
        else {
            return ConfigOverview { is_broken: true, ..ConfigOverview::default() };
        };
        let diagnose = || {
            let faults =
                (faults.into_iter().chain(builtins.faults()).chain(builtin_faults(&builtins)))
                    .chain(entries.iter().filter_map(Entry::fault));
            faults.map(|fault| Diagnostic::new(&self.config, fault)).collect()
        };
        let diagnostics = with_faults.then(diagnose).unwrap_or_default();
        let entries: Vec<_> = entries.into_iter().map(Arc::new).collect();
        let summary = Summary::new(&entries, builtins, permissions.into(), false);
        ConfigOverview { summary, requires_trust, diagnostics, is_broken: false }
    }

    fn read(&self, probe: &mut Probe) -> Result<Config, Error> {
        let Self { config: file, root, folders } = self;
        let mut config = match probe.read(file)? {
            Some((bytes, _)) => Config::parse(Source::Claude, file, &bytes)?,
            None if file.is_symlink() => {
                return Err(Error::unusable(file, "it is a link that leads nowhere"));
            }
            None => Config::default(),
        };
        // Make plugin paths absolute, because these hooks run in the project folder, not in `root`.
        let absolute =
            |entry: Entry| Entry { plugin: entry.plugin.map(|it| root.join(it)), ..entry };
        config.entries.extend(plugin_entries(probe, root, *folders)?.into_iter().map(absolute));
        Ok(config)
    }
}

/// Whether `path` exists or cannot be checked. An inaccessible path may hold guards, so it must not
/// count as absent.
fn may_exist(path: &Path) -> bool {
    !matches!(if_present(fs::symlink_metadata(path)), Ok(None))
}
