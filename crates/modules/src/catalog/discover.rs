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

    /// Whether `root` may have any. This is cheaper than looking.
    pub fn may_be_in(self, root: &Path) -> bool {
        let is_absent = |folder| root.join(folder).try_exists().is_ok_and(|exists| !exists);
        ![".hookgate/hooks", self.plugins, ".gjc"].into_iter().all(is_absent)
    }
}

const EXTENSIONS: [&str; 4] = ["ts", "mts", "js", "mjs"];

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

/// The modules in `folders`. Each still has its path in place of its key.
pub(super) fn modules(reader: &mut dyn Reader, root: &Path, folders: Folders) -> Vec<Declaration> {
    let (mut all, mut names) = (Vec::new(), BTreeSet::new());
    for folder in folders.modules {
        if reader.metadata(&root.join(folder)).is_ok_and(|found| found.is_none()) {
            continue;
        }
        for (phase, event) in PHASES {
            let declare = |file: &str, problem: Option<String>| {
                let path = format!("{folder}/{phase}{file}");
                let tool = hook_stem(file).filter(|stem| !phase.is_empty() && is_tool(stem));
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
                // It may hold guards.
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

/// The name of the file, if it is a module. A link that leads nowhere is one, and fails to load.
fn hook_file(reader: &mut dyn Reader, path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy();
    hook_stem(&name)?;
    let is_folder = reader.metadata(path).is_ok_and(|found| found.is_some_and(|it| it.is_dir()));
    (!is_folder).then(|| name.into())
}

fn hook_stem(name: &str) -> Option<&str> {
    let (stem, extension) = name.rsplit_once('.')?;
    let is_helper = name.starts_with(['.', '_']) || stem.ends_with(".d") || name.contains(".test.");
    (EXTENSIONS.contains(&extension) && !is_helper).then_some(stem)
}

fn is_tool(name: &str) -> bool {
    gajae::VOCABULARY.find(name).is_some()
        || OTHER_TOOLS.split(' ').any(|tool| tool == name)
        || name.strip_prefix("mcp__").is_some_and(|server_and_tool| server_and_tool.contains("__"))
}
