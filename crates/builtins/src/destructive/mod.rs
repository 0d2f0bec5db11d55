//! `destructive`: blocks shell commands that lose work for good.
//!
//! The shell analysis says what a line would run and touch. This module only judges that: recursive
//! deletes by where they land, and git and disk tools by their options.

mod deletes;
mod devices;
mod git;
mod repository;
mod rules;

use std::cell::LazyCell;

use hookgate_core::settings::{self, Mode};
use hookgate_core::text::{did_you_mean, inert, shorten};
use hookgate_core::{Answer, Context, Outcome, Run, ToolCall, ToolInterceptor};
use hookgate_shell::{Access, AccessKind};

use deletes::Places;
use rules::Rule;

/// The most bytes of a command or a path that a message repeats.
const MAX_SHOWN: usize = 200;

/// The built-in, with the user's options.
pub struct Destructive {
    allowed: Vec<Rule>,
    mode: Mode,
}

/// A rule that a line breaks, and the part of the line that does.
struct Finding {
    rule: Rule,
    subject: String,
}

impl Finding {
    fn new(rule: Rule, verb: &str, code: &str) -> Self {
        Self { rule, subject: format!("{verb}`{}`", shorten(code, MAX_SHOWN)) }
    }

    fn of_path(rule: Rule, verb: &str, access: &Access) -> Self {
        match access.path.is_unknown() {
            true => Self::new(rule, verb, &access.spelling),
            false => Self::new(rule, verb, &access.path.to_string()),
        }
    }
}

impl Destructive {
    pub fn new(options: Option<&settings::Destructive>) -> Self {
        let ids = options.into_iter().flat_map(|options| &options.allow);
        let allowed = ids.filter_map(|id| Rule::with_id(id)).collect();
        Self { allowed, mode: options.map(|options| options.mode).unwrap_or_default() }
    }

    /// The first rule that the line of `call` breaks and that the user has not switched off.
    fn judge(&self, call: &ToolCall, cx: &Context) -> Option<Finding> {
        let applies = |rule: &Rule| !self.allowed.contains(rule);
        call.command()?;
        let analysis = match cx.analysis(call) {
            Ok(analysis) => analysis,
            Err(error) => {
                let finding = |rule| Finding { rule, subject: error.to_string() };
                return Some(Rule::TooLarge).filter(applies).map(finding);
            }
        };
        let by_command = analysis.commands.iter().filter_map(|command| {
            let rule = git::judge(command).or_else(|| devices::judge(command))?;
            Some(Finding::new(rule, "", &command.to_string()))
        });
        // Finding the project takes system calls, and most lines delete nothing.
        let places = LazyCell::new(|| Places::new(cx, &cx.cwd_of(call)));
        let by_access = analysis.accesses.iter().filter_map(|access| match access.kind {
            AccessKind::Delete if access.recursive => {
                Some(Finding::of_path(places.judge(access, &analysis)?, "deleting ", access))
            }
            AccessKind::Write => {
                Some(Finding::of_path(devices::judge_write(access)?, "writing to ", access))
            }
            _ => None,
        });
        let by_move = deletes::moved_and_deleted(&analysis.accesses).filter_map(|access| {
            let rule = places
                .judge(access, &analysis)
                .filter(|rule| !matches!(rule, Rule::DeleteOutside | Rule::DeleteUnknown))?;
            Some(Finding::of_path(rule, "moving and then deleting ", access))
        });
        by_command.chain(by_access).chain(by_move).find(|finding| applies(&finding.rule))
    }
}

impl ToolInterceptor for Destructive {
    fn before(&self, call: &ToolCall, run: &mut Run<'_>) -> Outcome<ToolCall> {
        let finding = self.judge(call, run.cx);
        let Some(Finding { rule, subject }) = finding else { return Ok(Answer::pass()) };
        let row = rule.row();
        (run.rule, run.waivable) = (Some(row.id.into()), true);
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
