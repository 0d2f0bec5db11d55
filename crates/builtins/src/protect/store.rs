//! Keeps the agent from reading undo's store, which holds copies of private files and secrets too.

use std::path::Path;

use hookgate_shell::{AccessKind, Analysis};

use crate::denial::Denial;
use crate::disk::{Disk, within};
use crate::touch::Touch;

/// The folder of undo's store, in that of hookgate.
const UNDO: &str = "undo";

/// Whether an argument in the line could lead into `store`, hookgate's folder.
pub fn may_be_named(store: &Path, analysis: &Analysis) -> bool {
    let name = store.file_name().unwrap_or_default().to_string_lossy();
    analysis.commands.iter().any(|command| {
        command.cwd.base().is_some_and(|cwd| cwd.starts_with(store))
            || command.args().iter().any(|word| word.as_str().contains(&*name))
    })
}

/// Denies a read of undo's store, or of all of `store`, hookgate's folder.
pub fn check(store: &Path, touches: &[Touch], disk: &Disk) -> Result<(), Denial> {
    let reaches = |touch: &Touch| {
        let stores = disk.spellings(store, true);
        let paths = disk.spellings(&touch.as_written(), true);
        stores.iter().any(|store| {
            let undo = store.join(UNDO);
            let is_from_above = || {
                let takes_folder = touch.recursive && touch.path.may_contain(&undo);
                (takes_folder || touch.path.may_be_within(&undo.join("objects"))) && undo.exists()
            };
            let is_in = |folder| paths.iter().any(|path| within(path, folder).is_some());
            is_in(&undo) || (is_in(store) && is_from_above())
        })
    };
    let mut reads =
        touches.iter().filter(|it| matches!(it.kind, AccessKind::Read | AccessKind::Execute));
    if !reads.any(reaches) {
        return Ok(());
    }
    let reason = format!(
        "{} holds copies of the user's files for `hookgate undo`, and only the user may read it. \
         `hookgate undo --list` tells what each call changed.",
        store.join(UNDO).display()
    );
    Err(Denial::new("own-files", reason))
}
