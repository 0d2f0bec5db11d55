//! The file that Gemini CLI will really use for the path in a call.
//!
//! It works that out after its hooks have answered: `my%20notes.txt` is `my notes.txt`, `@src/a` is
//! `src/a`, and an edit of a `private.txt` that is not there goes to `conf/private.txt`. So hooks
//! are given that file in place of what the model wrote.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use hookgate_core::vocabulary::Field;
use hookgate_core::{Tool, ToolCall};
use ignore::WalkBuilder;
use percent_encoding::percent_decode_str;

/// How many folders Gemini looks into for a file to edit.
const MAX_FOLDERS: usize = 50;

/// Replaces the path in `call` with the one that Gemini will use, if they differ. `folder` is the
/// call's working directory.
pub fn correct(call: &mut ToolCall, folder: &Path) {
    let Some(written) = call.path() else { return };
    let plain = without_at_sign(written.replace('\0', ""), folder);
    let is_edit = call.tool() == Some(Tool::Edit);
    let mut real = match plain.strip_prefix("file://") {
        Some(path) if is_edit => decoded(Path::new(path)),
        _ => decoded(&folder.join(&plain)),
    };
    if is_edit && Path::new(&plain).is_relative() && call.text(Field::OldText) != Some("") {
        // Search without ignored files first, then with them, as the user's settings may allow.
        let found = || [true, false].into_iter().find_map(|skips| search(folder, &plain, skips));
        real = real.exists().then(|| real.clone()).or_else(found).map_or(real, |it| decoded(&it));
    }
    if real != folder.join(written) {
        *call = call.clone().with(Field::Path, real.to_string_lossy());
    }
}

fn without_at_sign(path: String, folder: &Path) -> String {
    let Some(rest) = path.strip_prefix('@').map(|it| it.trim_start_matches(['/', '\\'])) else {
        return path;
    };
    let first = path.split(['/', '\\']).next().unwrap_or_default();
    let is_a_name = folder.join(&path).exists() || (first != "@" && folder.join(first).exists());
    if is_a_name || rest.is_empty() { path } else { rest.into() }
}

/// Decodes `%` escapes as JavaScript's `decodeURIComponent` does. One bad escape leaves the whole
/// path unchanged.
fn decoded(path: &Path) -> PathBuf {
    let text = path.to_string_lossy();
    let is_escape = |after: &str| after.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    match percent_decode_str(&text).decode_utf8() {
        Ok(decoded) if text.split('%').skip(1).all(is_escape) => PathBuf::from(&*decoded),
        _ => path.into(),
    }
}

/// The file nearest to `root` whose path ends in `ending`.
fn search(root: &Path, ending: &str, skips_ignored: bool) -> Option<PathBuf> {
    let (name, ending) = (Path::new(ending).file_name()?, ending.replace('\\', "/"));
    let mut folders = VecDeque::from([root.to_owned()]);
    for _ in 0..MAX_FOLDERS {
        let mut walk = WalkBuilder::new(folders.pop_front()?);
        walk.standard_filters(false).max_depth(Some(1)).sort_by_file_name(Ord::cmp);
        if skips_ignored {
            walk.parents(true).git_ignore(true).git_exclude(true);
            walk.add_custom_ignore_filename(".geminiignore");
        }
        for entry in walk.build().flatten().skip(1).filter(|entry| entry.file_name() != ".git") {
            let is_meant = entry.file_name() == name
                && entry.path().to_string_lossy().replace('\\', "/").ends_with(&ending);
            match entry.file_type() {
                Some(kind) if kind.is_dir() => folders.push_back(entry.into_path()),
                Some(kind) if kind.is_file() && is_meant => return Some(entry.into_path()),
                _ => {}
            }
        }
    }
    None
}
