//! A call that rules are matched against, with what is worked out once for all of them.

use std::cell::OnceCell;
use std::sync::Arc;

use hookgate_core::{Context, ToolCall, diff};
use hookgate_shell::{Access, AccessKind, Analysis, Command, Error, Target, is_listed};

use crate::branch::Branches;
use crate::files::{self, File};
use crate::forms::{self, Forms};
use crate::syntax::Usage;

/// How many `cd`s of a line are looked up on the disk.
const MAX_CDS: usize = 16;

pub struct Call<'a> {
    pub tool: &'a ToolCall,
    pub cx: &'a Context,
    pub analysis: Arc<Analysis>,
    pub branches: Branches,
    /// The files that the diffs which it applies name.
    patched: Vec<Target>,
    forms: OnceCell<Vec<Forms>>,
    read: OnceCell<Vec<File>>,
    changed: OnceCell<Vec<File>>,
}

impl<'a> Call<'a> {
    /// Fails for a shell line that is too large to follow.
    pub fn new(tool: &'a ToolCall, cx: &'a Context) -> Result<Self, Error> {
        let (branches, forms, read, changed) = Default::default();
        let analysis = cx.analysis(tool)?;
        let patched = diff::files_written(&analysis, tool.command().unwrap_or_default())?;
        Ok(Self { tool, cx, analysis, branches, patched, forms, read, changed })
    }

    /// The forms of the command at `index`.
    pub fn forms(&self, index: usize) -> &Forms {
        &self.forms.get_or_init(|| forms::of_commands(&self.analysis))[index]
    }

    /// The changes of folder that the line may go on without. The analysis takes each `cd` as done,
    /// but in `cd a; rm b` the second command also runs if the first fails. After `&&` it does not.
    pub fn skippable_cds(&self) -> impl Iterator<Item = &Command> {
        let line = self.tool.command().unwrap_or_default().trim_end();
        let goes_on = move || line.contains([';', '\n', '!']) || line.contains("||");
        let commands = self.analysis.commands.iter();
        commands.filter(move |it| is_listed("cd chdir pushd popd", &it.program) && goes_on())
    }

    /// The files that it uses in this way.
    pub fn files(&self, usage: Usage) -> &[File] {
        let files = if usage == Usage::Read { &self.read } else { &self.changed };
        files.get_or_init(|| files::used(usage, &self.analysis, &self.unlisted(), &self.cx.project))
    }

    /// The accesses that the analysis does not list.
    fn unlisted(&self) -> Vec<Access> {
        let patched = self.patched.iter().map(|it| Access::new(AccessKind::Write, it.clone(), ""));
        let cds = self.skippable_cds().take(MAX_CDS);
        let misplaced = cds.flat_map(|cd| files::if_it_fails(cd, &self.analysis));
        patched.chain(misplaced).chain(files::restored_by_git(&self.analysis)).collect()
    }
}
