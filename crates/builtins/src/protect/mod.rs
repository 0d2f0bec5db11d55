//! `protect`: keeps the agent from switching hooks off, and away from the user's private files.
//!
//! Whatever the tool, a call first becomes a list of [`touch`]es of paths. Those that change
//! something are held against the [`guarded`] files, and all of them against the [`private`]
//! patterns. A shell line's own [`commands`] may be hookgate's too.

mod commands;
mod content;
mod disk;
mod guarded;
mod patterns;
mod private;
mod search;
mod settings;
mod touch;

use std::path::PathBuf;
use std::sync::Arc;

use hookgate_core::guarded::{AgentProgram, Guarded};
use hookgate_core::settings::options;
use hookgate_core::{Answer, Context, Outcome, Run, ToolCall, ToolInterceptor};

use crate::Setup;
use disk::Disk;
use guarded::Guard;
use patterns::Patterns;
pub use patterns::faults;

/// The `protect` hook.
pub struct Protect {
    guarded: Arc<dyn Fn() -> Guarded + Send + Sync>,
    agents: Vec<AgentProgram>,
    /// Each list of `protect.paths`, with the root of its workspace. The user's has none.
    lists: Vec<(Option<PathBuf>, Vec<String>)>,
}

/// Why a call may not go ahead.
#[derive(Debug)]
struct Denial {
    rule: &'static str,
    reason: String,
}

impl Protect {
    pub fn new(setup: &Setup) -> Self {
        let workspaces = setup.workspaces.iter().map(|(root, settings)| (Some(root), settings));
        let lists =
            [(None, &setup.user)].into_iter().chain(workspaces).filter_map(|(root, settings)| {
                let paths = &options(&settings.protect)?.paths;
                (!paths.is_empty()).then(|| (root.cloned(), paths.clone()))
            });
        Self {
            guarded: setup.guarded.clone(),
            agents: setup.agents.clone(),
            lists: lists.collect(),
        }
    }

    fn check(&self, call: &ToolCall, cx: &Context) -> Result<(), Denial> {
        let (disk, original) = (Disk::new(&cx.project), call);

        let analysis =
            call.command().map(|_| cx.analysis(call)).transpose().map_err(|error| Denial {
                rule: "limit",
                reason: format!(
                    "{error}, so it cannot be checked. Split it into simpler commands."
                ),
            })?;
        let mut touches = Vec::new();
        let mut patch = None;
        if let Some(analysis) = &analysis {
            commands::check(analysis, &self.agents, &disk)?;
            touches = touch::of_line(analysis, call, cx, &disk);
            touches.extend(touch::of_diffs(analysis, call.command().unwrap_or_default())?);
            patch = touch::patch_in_line(analysis, call, cx);
        }
        let (call, cx) = patch.as_ref().map_or((call, cx), |(patch, cx)| (patch, cx));
        let parts = call.parts();
        touches.extend(touch::of_tool(call, &parts, cx, &disk));

        let commands = analysis.iter().flat_map(|analysis| &analysis.commands);
        let checkouts: Vec<_> = commands.filter_map(touch::of_checkout).collect();
        let mut changes =
            touches.iter().chain(&checkouts).filter(|it| it.kind.changes()).peekable();
        if changes.peek().is_some() {
            let guarded = (self.guarded)();
            let mut guard = Guard::new(&guarded, original, cx, &disk);
            changes.try_for_each(|touch| guard.check(touch))?;
        }

        if self.lists.is_empty() {
            return Ok(());
        }
        touches.extend(analysis.iter().flat_map(|analysis| touch::of_arguments(analysis)));
        let lists =
            self.lists.iter().map(|(root, list)| Patterns::new(list, root.as_deref(), cx, &disk));
        let lists: Vec<_> = lists.collect();
        touches.iter().try_for_each(|touch| private::check(touch, &lists, &disk))
    }
}

impl ToolInterceptor for Protect {
    fn before(&self, call: &ToolCall, run: &mut Run<'_>) -> Outcome<ToolCall> {
        let Err(Denial { rule, reason }) = self.check(call, run.cx) else {
            return Ok(Answer::pass());
        };
        run.rule = Some(rule.into());
        Ok(Answer::block(format!("hookgate protect: {}", hookgate_core::text::inert(&reason))))
    }
}
