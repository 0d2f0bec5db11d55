//! Which files of a hooks folder are modules, and which tool each is for.

use std::collections::BTreeSet;
use std::path::Path;

use hookgate_core::EventKind;
use hookgate_core::format::gajae;

use super::{Declaration, Reader};

/// Where modules and plugins are looked for, from a root.
#[derive(Debug, Clone, Copy)]
pub struct Folders {
    /// The folders of modules.
    pub modules: &'static [&'static str],
    pub(crate) plugins: &'static str,
}

impl Folders {
    /// In a workspace.
    pub const WORKSPACE: Self =
        Self { modules: &[".hookgate/hooks", ".gjc/hooks"], plugins: ".hookgate/plugins" };
    /// In the home folder.
    pub const USER: Self =
        Self { modules: &[".hookgate/hooks", ".gjc/hooks", ".gjc/agent/hooks"], ..Self::WORKSPACE };
    /// In the organisation's folder, which has no `.hookgate` of its own.
    pub const ORGANISATION: Self = Self { modules: &["hooks"], plugins: "plugins" };

    /// Whether `root` has a folder for plugins.
    #[inline]
    pub fn has_plugins(self, root: &Path) -> bool {
        root.join(self.plugins).exists()
    }

    /// Whether `root` has any of these folders. This is cheaper than listing them.
    #[inline]
    pub fn may_be_in(self, root: &Path) -> bool {
        let is_absent = |folder| root.join(folder).try_exists().is_ok_and(|exists| !exists);
        ![self.modules[0], self.plugins, ".gjc"].into_iter().all(is_absent)
    }
}

pub(super) const EXTENSIONS: [&str; 4] = ["ts", "mts", "js", "mjs"];

/// The folders of a hooks folder, in running order.
const PHASES: [(&str, EventKind); 3] = [
    ("", EventKind::PreToolUse),
    ("pre/", EventKind::PreToolUse),
    ("post/", EventKind::PostToolUse),
];

/// Gajae-Code's tools that its vocabulary has no row for.
const OTHER_TOOLS: &str = "ask ast_edit ast_grep bisect browser calc checkpoint computer cron debug \
    eval github irc job lsp monitor recall reflect render_mermaid resolve retain rewind skill \
    skill_discovery ssh subagent telegram_send vim yield";

/// The modules in `folders`. Each one's `file` is its path until a [`Capture`](super::Capture) reads it.
pub(super) fn modules(reader: &mut dyn Reader, root: &Path, folders: Folders) -> Vec<Declaration> {
    let (mut all, mut names) = (Vec::new(), BTreeSet::new());
    for folder in folders.modules {
        if reader.metadata(&root.join(folder)).is_ok_and(|found| found.is_none()) {
            continue;
        }
        for (phase, event) in PHASES {
            let declare = |file: &str, problem: Option<String>| {
                let path = format!("{folder}/{phase}{file}");
                let stem = file.split_once('/').map(|(folder, _)| folder).or(hook_stem(file));
                let tool = stem.filter(|stem| !phase.is_empty() && is_tool(stem));
                Declaration {
                    name: if file.is_empty() { path.clone() } else { format!("{phase}{file}") },
                    file: problem.map_or_else(|| Ok(path.clone()), Err),
                    tool: tool.map(Into::into),
                    plugin: None,
                    event,
                    path,
                }
            };
            let found = match reader.list(&root.join(folder).join(phase)) {
                Ok(paths) => (paths.iter().filter_map(|path| hook_file(reader, path)))
                    .map(|file| declare(&file, None))
                    .collect(),
                // A folder that cannot be read may hold guards, so it fails as one.
                Err(problem) => vec![declare("", Some(problem))],
            };
            for mut module in found {
                if !names.insert(module.name.clone()) {
                    module.name.clone_from(&module.path);
                }
                all.push(module);
            }
        }
    }
    all
}

/// The module at `path`, from its parent folder: the file itself, or a folder's `index.ts`. A link that
/// leads nowhere is one, and fails to load.
fn hook_file(reader: &mut dyn Reader, path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy();
    if is_helper(&name) {
        return None;
    }
    if !reader.metadata(path).is_ok_and(|found| found.is_some_and(|it| it.is_dir())) {
        return hook_stem(&name).map(|_| name.to_string());
    }
    let mut indexes = EXTENSIONS.iter().map(|extension| format!("{name}/index.{extension}"));
    let exists =
        |index: &String| matches!(reader.metadata(&path.with_file_name(index)), Ok(Some(_)));
    indexes.find(exists).filter(|index| is_index(index))
}

/// Whether the module at `path` is a folder's `index.ts`, and not a file among the others.
pub(super) fn is_index(path: &str) -> bool {
    let folder = path.rsplit('/').nth(1);
    folder.is_some_and(|folder| !["hooks", "pre", "post"].contains(&&*folder.to_ascii_lowercase()))
}

/// Whether a file or a folder of this name is never a hook.
pub(super) fn is_helper(name: &str) -> bool {
    let is_types = name.rsplit_once('.').is_some_and(|(stem, _)| stem.ends_with(".d"));
    name.starts_with(['.', '_']) || name.contains(".test.") || is_types || name == "node_modules"
}

fn hook_stem(name: &str) -> Option<&str> {
    let (stem, extension) = name.rsplit_once('.')?;
    EXTENSIONS.contains(&extension).then_some(stem)
}

fn is_tool(name: &str) -> bool {
    gajae::VOCABULARY.find(name).is_some()
        || OTHER_TOOLS.split(' ').any(|tool| tool == name)
        || name.strip_prefix("mcp__").is_some_and(|server_and_tool| server_and_tool.contains("__"))
}
