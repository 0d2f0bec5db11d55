//! The command hooks of Claude Code's plugins that are installed in hookgate.

use std::path::Path;

use hookgate_modules::plugin::command_files;
use hookgate_modules::{Folders, Reader};

use super::{Config, Entry};
use crate::{Error, Source};

/// Reads the command hooks of the plugins installed under `root`. Each entry's `plugin` path is
/// relative to `root`.
pub(crate) fn plugin_entries(
    reader: &mut dyn Reader,
    root: &Path,
    folders: Folders,
) -> Result<Vec<Entry>, Error> {
    let mut all = Vec::new();
    for (folder, file) in command_files(reader, root, folders) {
        if let Some(bytes) = reader.read(&file).map_err(|cause| Error::unusable(&file, cause))? {
            let entries = Config::parse(Source::Claude, &file, &bytes)?.entries.into_iter();
            all.extend(entries.map(|entry| Entry { plugin: Some(folder.clone().into()), ..entry }));
        }
    }
    Ok(all)
}
