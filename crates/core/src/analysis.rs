//! The one analysis of a call: the commands that it would run and the paths that it would touch.
//!
//! Built-ins, rules, modules and undo all ask [`Context::analysis`], so they cannot disagree about
//! what a call does, and a shell line is followed only once for each event.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hookgate_platform::fs::git_root;
use hookgate_shell::{Access, AccessKind, Analysis, Dialect, Environment, Error, Place, Target};
use serde_json::Value;

use crate::vocabulary::Field;
use crate::{Context, Tool, ToolCall, patch};

/// The arguments in which tools that we do not know, such as an MCP server's, name files.
const PATH_KEYS: &str = "path paths file files file_path filePath filename source destination";
/// Such a tool changes those files if its name has one of these words.
const CHANGING_VERBS: &str = "write edit create delete remove move rename append replace patch";

impl Context {
    /// What `call` would do. A call that runs no shell line has accesses and no commands.
    ///
    /// It fails only for a line that is too large to follow.
    pub fn analysis(&self, call: &ToolCall) -> Result<Arc<Analysis>, Error> {
        let Some(line) = call.command() else {
            let mut analysis = Analysis::default();
            analysis.accesses = self.tool_accesses(call);
            return Ok(analysis.into());
        };
        let environment = environment(line, call, self.cwd_of(call), &self.home);
        self.analyzer.get_or_make(line, environment, |environment| {
            hookgate_shell::analyze(line, environment).map(with_patches)
        })
    }

    /// What a file tool, a search or a patch touches.
    fn tool_accesses(&self, call: &ToolCall) -> Vec<Access> {
        let access = |kind, path| Access::new(kind, Target::of(&self.resolve(path)), path);
        let kind = match call.tool() {
            Some(Tool::Patch) => {
                let files = patch::files(call.text(Field::Patch).unwrap_or_default());
                return files.map(|(kind, path)| access(kind, path)).collect();
            }
            Some(Tool::Write | Tool::Edit) => AccessKind::Write,
            None if is_changing(&call.name) => AccessKind::Write,
            None | Some(Tool::Read | Tool::Grep | Tool::Glob) => AccessKind::Read,
            Some(_) => return Vec::new(),
        };
        let (mut paths, is_search) = (named_paths(call), call.tool() == Some(Tool::Grep));
        paths.extend((is_search && paths.is_empty()).then_some("."));
        let mut accesses: Vec<_> = paths.into_iter().map(|path| access(kind, path)).collect();
        accesses.iter_mut().for_each(|access| access.recursive = is_search);
        accesses
    }
}

fn environment(line: &str, call: &ToolCall, cwd: PathBuf, home: &Path) -> Environment {
    let mut environment = Environment::new(&cwd, home)
        .with_dialect(Dialect::of_tool(&call.name))
        .with_variable("TMPDIR", &env::temp_dir().to_string_lossy());
    // Finding the repository takes system calls, and few lines ask for it.
    if line.contains("--show-toplevel") {
        environment.git_root = git_root(&cwd).map(Path::to_owned);
    }
    environment
}

/// Adds the files of each patch that the line hands to Codex's `apply_patch` program.
fn with_patches(mut analysis: Analysis) -> Analysis {
    for (index, command) in analysis.commands.iter().enumerate() {
        if !matches!(&*command.program, "apply_patch" | "applypatch")
            || command.place != Place::Here
        {
            continue;
        }
        let argument = command.args().first().map(|word| word.as_str());
        let text = argument.or(command.stdin.as_ref().map(|input| input.as_str()));
        for (kind, path) in patch::files(text.unwrap_or_default()) {
            let mut access = Access::new(kind, command.cwd.join(path), path);
            access.command = Some(index);
            analysis.accesses.push(access);
        }
    }
    analysis
}

fn is_changing(tool: &str) -> bool {
    let tool = tool.to_ascii_lowercase();
    CHANGING_VERBS.split(' ').any(|verb| tool.contains(verb))
}

fn named_paths(call: &ToolCall) -> Vec<&str> {
    let values: Vec<_> = match call.tool() {
        Some(_) => call.get(Field::Path).into_iter().collect(),
        None => PATH_KEYS.split(' ').filter_map(|key| call.input.get(key)).collect(),
    };
    let items = values
        .into_iter()
        .flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    items.filter_map(Value::as_str).collect()
}
