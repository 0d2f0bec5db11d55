//! The one analysis of a call: the commands that it would run and the paths that it would touch.
//!
//! Built-ins, rules, modules and undo all ask [`Context::analysis`], so they cannot disagree about
//! what a call does, and a shell line is followed only once for each event.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hookgate_platform::fs::git_root;
use hookgate_shell::{Access, AccessKind, Analysis, Dialect, Environment, Error, Place, Target};

use crate::vocabulary::Field;
use crate::{Context, Tool, ToolCall, patch};

impl Context {
    /// What `call` would do. A call that runs no shell line has accesses and no commands. A tool
    /// that is not known, such as an MCP server's, is judged by its arguments.
    ///
    /// It fails only for a line that is too large to follow.
    pub fn analysis(&self, call: &ToolCall) -> Result<Arc<Analysis>, Error> {
        if let Some(line) = call.command() {
            return self.line_analysis(line, call, self.cwd_of(call));
        }
        let mut analysis = match call.tool().is_none().then(|| call.line_in_arguments()) {
            Some(Some((line, folder))) => {
                let cwd = self.resolve(folder.unwrap_or("."));
                Arc::unwrap_or_clone(self.line_analysis(&line, call, cwd)?)
            }
            _ => Analysis::default(),
        };
        analysis.accesses.extend(self.tool_accesses(call));
        Ok(analysis.into())
    }

    fn line_analysis(
        &self,
        line: &str,
        call: &ToolCall,
        cwd: PathBuf,
    ) -> Result<Arc<Analysis>, Error> {
        self.analyzer.get_or_make(line, environment(line, call, cwd, &self.home), |environment| {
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
            None if !call.only_reads() => AccessKind::Write,
            None | Some(Tool::Read | Tool::Grep | Tool::Glob) => AccessKind::Read,
            Some(_) => return Vec::new(),
        };
        let mut paths =
            if call.tool().is_some() { call.paths() } else { call.paths_in_arguments() };
        let is_search = call.tool() == Some(Tool::Grep);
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
