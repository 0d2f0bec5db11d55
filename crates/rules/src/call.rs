//! A call that rules are matched against, with what is worked out once for all of them.

use std::cell::OnceCell;
use std::sync::Arc;

use hookgate_core::{Context, ToolCall};
use hookgate_shell::{Analysis, Error};

use crate::branch::Branches;
use crate::files::{self, File};
use crate::forms::{self, Forms};
use crate::syntax::Usage;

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

    /// The files that it uses in this way.
    pub fn files(&self, usage: Usage) -> &[File] {
        let files = if usage == Usage::Read { &self.read } else { &self.changed };
        files.get_or_init(|| files::used(usage, &self.analysis, &self.cx.project))
    }
}
