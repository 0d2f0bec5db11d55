//! Claude Code's plugins, of which hookgate takes the hooks.

use std::path::Path;

use hookgate_core::json::{self, Object};
use hookgate_core::path::{fold, relative};
use hookgate_platform::fs::canonicalize;
use serde::Deserialize;
use serde_json::{Value, json};

use super::files::Files;
use super::manifest::parse;
use super::{Error, Manifest};

const MANIFEST: &str = ".claude-plugin/plugin.json";
pub(super) const HOOKS: &str = "hooks/hooks.json";
/// What such a plugin may have besides hooks, which stays with Claude Code.
const OTHER_PARTS: [&str; 3] = ["commands", "agents", "skills"];

#[derive(Deserialize)]
struct HooksFile {
    hooks: Object,
}

pub(super) fn is_in(dir: &Path) -> bool {
    [MANIFEST, HOOKS].iter().any(|file| dir.join(file).exists())
}

/// The plugin's name and version, and all its hooks as the text of one `hooks.json`. Without a
/// manifest it is named after its `source`.
pub(super) fn read(files: &Files, source: &str) -> Result<(Manifest, String), Error> {
    let fields: Option<Object> =
        files.0.get(MANIFEST).map(|it| parse(MANIFEST, &it.bytes)).transpose()?;
    let fields = fields.unwrap_or_default();
    let has = |part: &&str| files.0.keys().any(|file| Path::new(file).starts_with(part));
    let manifest = Manifest {
        name: json::text(&fields, "name").map_or_else(|| name_of(source), Into::into),
        version: json::text(&fields, "version").unwrap_or("0").into(),
        hooks: Vec::new(),
        unused: OTHER_PARTS.into_iter().filter(has).map(Into::into).collect(),
    };
    manifest.check()?;

    let mut all = Object::new();
    for (event, groups) in declared(files, fields.get("hooks"))?.into_iter().flatten() {
        match (all.get_mut(&event), groups) {
            (Some(Value::Array(earlier)), Value::Array(groups)) => earlier.extend(groups),
            (_, groups) => _ = all.insert(event, groups),
        }
    }
    if all.is_empty() {
        return Err(Error::new(
            "missing_file",
            format!("it has no hooks in {HOOKS} or {MANIFEST}"),
        ));
    }
    Ok((manifest, format!("{:#}\n", json!({ "hooks": all }))))
}

/// The hooks by event, from the usual file and from each thing that the manifest `lists`: the path
/// of another file, or the hooks themselves.
fn declared(files: &Files, lists: Option<&Value>) -> Result<Vec<Object>, Error> {
    let listed =
        lists.map_or(&[][..], |it| it.as_array().map_or(std::slice::from_ref(it), |it| it));
    let inner = |path: &str| relative(Path::new(""), &fold(Path::new(path))).unwrap_or_default();
    let mut paths: Vec<_> = listed.iter().filter_map(Value::as_str).map(inner).collect();
    if files.0.contains_key(HOOKS) && !paths.iter().any(|path| path == HOOKS) {
        paths.insert(0, HOOKS.into());
    }
    let read = |path: &String| {
        let missing =
            || Error::new("missing_file", format!("{MANIFEST} names the missing `{path}`"));
        parse::<HooksFile>(path, &files.0.get(path).ok_or_else(missing)?.bytes).map(|it| it.hooks)
    };
    let inline = listed.iter().filter_map(|it| it.get("hooks").unwrap_or(it).as_object());
    paths.iter().map(read).chain(inline.cloned().map(Ok)).collect()
}

/// The last part of a folder's path or of a git URL.
fn name_of(source: &str) -> String {
    let url = || source.split('#').next().unwrap_or(source).trim_end_matches(".git").into();
    let path = canonicalize(source).unwrap_or_else(|_| url());
    path.file_name().unwrap_or_default().to_string_lossy().into()
}
