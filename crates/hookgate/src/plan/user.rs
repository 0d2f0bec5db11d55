//! The user's own `hooks.json`, and the command hooks of the user's plugins.

use std::fs;
use std::sync::Arc;

use hookgate_modules::Folders;
use hookgate_platform::fs::if_present;
use serde::{Deserialize, Serialize};

use super::builtin_faults;
use crate::config::{Config, Entry, Summary, plugin_entries};
use crate::trust::{Probe, remembered};
use crate::{Diagnostic, Error, Source, Store};

/// What is remembered of the file.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Survey {
    pub summary: Summary,
    pub diagnostics: Vec<Diagnostic>,
    pub is_broken: bool,
}

/// `None` if there is no such file and no plugin.
pub(super) fn survey(store: &Store) -> Option<Survey> {
    let file = store.hooks_file();
    if matches!(if_present(fs::symlink_metadata(&file)), Ok(None))
        && !Folders::USER.has_plugins(store.home())
    {
        return None;
    }
    Some(remembered(&store.cache(store.home()).join("hooks.json"), |probe| {
        let Ok(Config { entries, builtins, permissions, faults }) = read(probe, store) else {
            return Survey { is_broken: true, ..Survey::default() };
        };
        let faults = (faults.into_iter().chain(builtins.faults()).chain(builtin_faults(&builtins)))
            .chain(entries.iter().filter_map(Entry::fault));
        let diagnostics = faults.map(|fault| Diagnostic::new(&file, fault)).collect();
        let entries: Vec<_> = entries.into_iter().map(Arc::new).collect();
        Survey {
            summary: Summary::new(&entries, builtins, permissions.into(), false),
            diagnostics,
            is_broken: false,
        }
    }))
}

/// Its command hooks.
pub(super) fn entries(store: &Store) -> Result<Vec<Arc<Entry>>, Error> {
    let config = read(&mut Probe::new(), store)?;
    Ok(config.entries.into_iter().map(Arc::new).collect())
}

fn read(probe: &mut Probe, store: &Store) -> Result<Config, Error> {
    let (file, home) = (&store.hooks_file(), store.home());
    let mut config = match probe.read(file)? {
        Some((bytes, _)) => Config::parse(Source::Claude, file, &bytes)?,
        None if file.is_symlink() => {
            return Err(Error::unusable(file, "it is a link that leads nowhere"));
        }
        None => Config::default(),
    };
    // These hooks run in the project folder, from where a relative path would lead astray.
    let absolute = |entry: Entry| Entry { plugin: entry.plugin.map(|it| home.join(it)), ..entry };
    config.entries.extend(plugin_entries(probe, home, Folders::USER)?.into_iter().map(absolute));
    Ok(config)
}
