//! A call that rules are matched against, with what is worked out once for all of them.

use std::cell::OnceCell;
use std::sync::Arc;

use hookgate_core::{Context, ToolCall};
use hookgate_shell::{Analysis, Command, Error, is_listed};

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
    forms: OnceCell<Vec<Forms>>,
    read: OnceCell<Vec<File>>,
    changed: OnceCell<Vec<File>>,
}

impl<'a> Call<'a> {
    /// Fails for a shell line that is too large to follow.
    pub fn new(tool: &'a ToolCall, cx: &'a Context) -> Result<Self, Error> {
        let (branches, forms, read, changed) = Default::default();
        Ok(Self { tool, cx, analysis: cx.analysis(tool)?, branches, forms, read, changed })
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
        files.get_or_init(|| {
            let extra = files::restored_by_git(&self.analysis).chain(
                self.skippable_cds()
                    .take(MAX_CDS)
                    .flat_map(|cd| files::if_it_fails(cd, &self.analysis)),
            );
            files::used(usage, &self.analysis, &extra.collect::<Vec<_>>(), &self.cx.project)
        })
    }
}
