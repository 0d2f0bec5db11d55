//! `protect`: keeps the agent from switching hooks off, and away from the user's private files.
//!
//! Whatever the tool, a call first becomes a list of [`touch`]es of paths. Those that change
//! something are checked against the [`guarded`] files, and all of them against undo's [`store`] and
//! the [`private`] files. A shell line's own [`commands`] may be hookgate's too. What hookgate guards
//! of itself comes first, since the user can overrule only a block for a private file.

mod commands;
mod guarded;
mod settings;
mod store;

use std::path::PathBuf;
use std::sync::Arc;

use hookgate_core::diff;
use hookgate_core::guarded::{AgentProgram, Guarded};
use hookgate_core::{
    Answer, Context, Outcome, Prompt, PromptInterceptor, Run, Tool, ToolCall, ToolInterceptor,
    ToolResult, json,
};
use hookgate_shell::{AccessKind, Analysis};

use crate::denial::Denial;
use crate::disk::Disk;
use crate::marker::Seal;
use crate::private::{self, Attachments, PrivateFiles};
use crate::touch::{self, Touch};
use guarded::Guard;

/// The `protect` hook.
pub struct Protect {
    pub guarded: Arc<dyn Fn() -> Guarded + Send + Sync>,
    pub agents: Vec<AgentProgram>,
    /// The folder that hookgate keeps its files in.
    pub store: PathBuf,
    pub private: Option<Arc<PrivateFiles>>,
    pub seal: Arc<Seal>,
}

impl Protect {
    fn check_call(&self, call: &ToolCall, cx: &Context) -> Result<(), Denial> {
        let disk = Disk::new(&cx.project);
        let too_large = |error| {
            let reason =
                format!("{error}, so it cannot be checked. Split it into simpler commands.");
            Denial::new("limit", reason)
        };
        let analysis = cx.analysis(call).map_err(too_large)?;
        commands::check(&analysis, &self.agents, &disk)?;

        let mut touches = Vec::new();
        if matches!(call.tool(), None | Some(Tool::Shell)) {
            touches = touch::of_line(&analysis, call, cx, &disk);
            let line = call.command().unwrap_or_default();
            let patched = diff::files_written(&analysis, line).map_err(too_large)?;
            touches.extend(patched.into_iter().map(|path| Touch::new(AccessKind::Write, path)));
        }
        let patch = touch::patch_in_line(&analysis, call, cx);
        let (tool, tool_cx) = patch.as_ref().map_or((call, cx), |(patch, cx)| (patch, cx));
        let parts = tool.parts();
        touches.extend(touch::of_tool(tool, &parts, tool_cx, &disk));
        self.check_changes(&touches, &analysis, call, cx, &disk)?;

        if self.private.is_some() || store::may_be_named(&self.store, &analysis) {
            touches.extend(touch::of_arguments(&analysis));
        }
        store::check(&self.store, &touches, &disk)?;

        let Some(private) = &self.private else { return Ok(()) };
        if !touches.is_empty() {
            private::check_call(&touches, &analysis, &private.patterns(cx, &disk), cx, &disk)?;
        }
        let skill = json::text(&call.input, "skill");
        if call.tool() == Some(Tool::Task) || skill.is_some() {
            let attachments =
                Attachments { patterns: &private.patterns(cx, &disk), cx, disk: &disk };
            let mut texts = call.input.values().filter_map(|value| value.as_str());
            texts.try_for_each(|text| attachments.check("this task", text))?;
            skill.map_or(Ok(()), |name| attachments.check_skill(name, &(self.guarded)().skills))?;
        }
        Ok(())
    }

    /// Checks the `touches` that change something against the files that keep hooks running.
    fn check_changes(
        &self,
        touches: &[Touch],
        analysis: &Analysis,
        call: &ToolCall,
        cx: &Context,
        disk: &Disk,
    ) -> Result<(), Denial> {
        let checkouts: Vec<_> = analysis.commands.iter().filter_map(touch::of_checkout).collect();
        let mut changes =
            touches.iter().chain(&checkouts).filter(|it| it.kind.changes()).peekable();
        if changes.peek().is_none() {
            return Ok(());
        }
        let guarded = (self.guarded)();
        let mut guard = Guard::new(&guarded, call, cx, disk);
        changes.try_for_each(|touch| guard.check(touch))
    }

    fn check_prompt(&self, prompt: &str, cx: &Context) -> Result<(), Denial> {
        let Some(private) = &self.private else { return Ok(()) };
        let disk = Disk::new(&cx.project);
        let attachments = Attachments { patterns: &private.patterns(cx, &disk), cx, disk: &disk };
        attachments.check("this prompt", prompt)?;
        let command =
            prompt.trim_start().strip_prefix('/').and_then(|it| it.split_whitespace().next());
        command.map_or(Ok(()), |name| attachments.check_skill(name, &(self.guarded)().skills))?;
        private::check_prompt_text(private, prompt, cx)
    }
}

impl ToolInterceptor for Protect {
    fn before(&self, call: &ToolCall, run: &mut Run<'_>) -> Outcome<ToolCall> {
        Denial::answer(self.check_call(call, run.cx), run)
    }

    fn after(
        &self,
        call: &ToolCall,
        result: &ToolResult,
        run: &mut Run<'_>,
    ) -> Outcome<ToolResult> {
        let shows_files =
            matches!(call.tool(), None | Some(Tool::Shell | Tool::Read | Tool::Grep | Tool::Task));
        let private = self.private.as_ref().filter(|_| shows_files);
        let filter = |private: &Arc<_>| {
            private::without_private_lines(private, call, result, run.cx, &self.seal)
        };
        let Some(output) = private.and_then(filter) else { return Ok(Answer::pass()) };
        run.rule = Some("paths".into());
        Ok(Answer::modify(result.with_output(output)))
    }
}

impl PromptInterceptor for Protect {
    fn submit(&self, prompt: &Prompt, run: &mut Run<'_>) -> Outcome<Prompt> {
        Denial::answer(self.check_prompt(&prompt.text, run.cx), run)
    }
}
