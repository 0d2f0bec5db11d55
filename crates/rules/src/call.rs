//! A call that rules are matched against, with what is worked out once for all of them.

use std::cell::OnceCell;
use std::sync::Arc;

use hookgate_core::{Context, ToolCall};
use hookgate_shell::{Analysis, Error};

use crate::command;
use crate::files::{self, File};
use crate::syntax::Usage;

pub struct Call<'a> {
    pub tool: &'a ToolCall,
    pub cx: &'a Context,
    pub analysis: Arc<Analysis>,
    forms: OnceCell<Vec<Vec<String>>>,
    read: OnceCell<Vec<File>>,
    changed: OnceCell<Vec<File>>,
}

impl<'a> Call<'a> {
    /// Fails for a shell line that is too large to follow.
    pub fn new(tool: &'a ToolCall, cx: &'a Context) -> Result<Self, Error> {
        let (forms, read, changed) = Default::default();
        Ok(Self { tool, cx, analysis: cx.analysis(tool)?, forms, read, changed })
    }

    /// The [forms](command::forms) of the command at `index`.
    pub fn forms(&self, index: usize) -> &[String] {
        let all = 0..self.analysis.commands.len();
        &self.forms.get_or_init(|| all.map(|at| command::forms(&self.analysis, at)).collect())
            [index]
    }

    /// The files that it uses in this way.
    pub fn files(&self, usage: Usage) -> &[File] {
        let files = if usage == Usage::Read { &self.read } else { &self.changed };
        files.get_or_init(|| files::used(usage, &self.analysis, &self.cx.project))
    }
}
