//! `destructive`: blocks shell commands that lose work for good.
//!
//! The shell analysis says what a line would run and touch. This module only judges that: recursive
//! deletes by where they land, and git and disk tools by their options.

mod deletes;
mod devices;
mod git;
mod rules;

use std::cell::LazyCell;
use std::sync::Arc;

use hookgate_core::settings::{self, Mode};
use hookgate_core::text::{did_you_mean, inert, shorten};
use hookgate_core::{Answer, Context, Outcome, Run, ToolCall, ToolInterceptor};
use hookgate_shell::AccessKind;

use crate::line::Lines;
use deletes::Places;
pub use git::root_of;
use rules::Rule;

/// The most bytes of a command or a path that a message repeats.
const MAX_SHOWN: usize = 200;

/// The built-in, with the user's options.
pub struct Destructive {
    allowed: Vec<Rule>,
    mode: Mode,
    lines: Arc<Lines>,
}

/// A rule that a line breaks, and the part of the line that does.
struct Finding {
    rule: Rule,
    subject: String,
}

impl Destructive {
    pub fn new(options: Option<&settings::Destructive>, lines: Arc<Lines>) -> Self {
        let ids = options.into_iter().flat_map(|options| &options.allow);
        let allowed = ids.filter_map(|id| Rule::with_id(id)).collect();
        Self { allowed, mode: options.map(|options| options.mode).unwrap_or_default(), lines }
    }

    /// The first rule that the line of `call` breaks and that the user has not switched off.
    fn judge(&self, call: &ToolCall, cx: &Context) -> Option<Finding> {
        let applies = |rule: &Rule| !self.allowed.contains(rule);
        let analysis = match self.lines.analyze(call, cx)? {
            Ok(analysis) => analysis,
            Err(error) => {
                let finding = |rule| Finding { rule, subject: error.to_string() };
                return Some(Rule::TooLarge).filter(applies).map(finding);
            }
        };
        let by_command = analysis.commands.iter().find_map(|command| {
            let rule = git::judge(command).or_else(|| devices::judge(command)).filter(applies)?;
            Some(Finding {
                rule,
                subject: format!("`{}`", shorten(&command.to_string(), MAX_SHOWN)),
            })
        });
        // Finding the project takes system calls, and most lines delete nothing.
        let places = LazyCell::new(|| Places::new(cx, &cx.cwd_of(call)));
        by_command.or_else(|| {
            analysis.accesses.iter().find_map(|access| {
                let (rule, verb) = match access.kind {
                    AccessKind::Delete if access.recursive => (places.judge(access), "deleting"),
                    AccessKind::Write => (devices::judge_write(access), "writing to"),
                    _ => return None,
                };
                let rule = rule.filter(applies)?;
                let path = match access.path.is_unknown() {
                    true => access.spelling.clone(),
                    false => access.path.to_string(),
                };
                Some(Finding { rule, subject: format!("{verb} `{}`", shorten(&path, MAX_SHOWN)) })
            })
        })
    }
}

impl ToolInterceptor for Destructive {
    fn before(&self, call: &ToolCall, run: &mut Run<'_>) -> Outcome<ToolCall> {
        let finding = self.judge(call, run.cx);
        let Some(Finding { rule, subject }) = finding else { return Ok(Answer::pass()) };
        let row = rule.row();
        run.rule = Some(row.id.into());
        let reason = format!("{} {} (rule {}). {}", inert(&subject), row.reason, row.id, row.safer);
        Ok(match self.mode {
            Mode::Block => Answer::block(reason),
            Mode::Ask => Answer::ask(reason),
        })
    }
}

/// One message for each id in `allow` that is no rule's.
pub fn faults(options: &settings::Destructive) -> impl Iterator<Item = String> {
    options.allow.iter().filter(|id| Rule::with_id(id).is_none()).map(|id| {
        let ids = Rule::ALL.map(|rule| rule.row().id);
        let hint = match did_you_mean(id, ids) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("the rules are `{}`", ids.join("`, `")),
        };
        format!("`builtins.destructive.allow` names no rule `{}`; {hint}", inert(id))
    })
}
