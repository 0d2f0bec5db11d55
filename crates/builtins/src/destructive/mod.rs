//! `destructive`: stops calls that lose work or data for good.
//!
//! The analysis of a call says what it would run and touch, and this module judges that. Recursive
//! [`deletes`] are judged by where they land, and [`git`] and the tools for [`devices`] by their
//! options. Every other program is a row in the table of [`programs`], which either names the rule
//! that it breaks or says that it is a client, whose [`database`] statements or web [`requests`]
//! are then read.

mod database;
mod deletes;
mod deployments;
mod devices;
mod findings;
mod git;
mod line;
mod nested;
mod pattern;
mod programs;
mod repository;
mod requests;
mod rules;
mod tokens;
mod tools;
mod uncommitted;
mod verdicts;
mod volumes;

use hookgate_core::settings;
use hookgate_core::text::inert;
use hookgate_core::{Answer, Outcome, Run, ToolCall, ToolInterceptor};

use findings::{Finding, Findings};
pub use verdicts::faults;
use verdicts::{Verdict, Verdicts};

/// The built-in, with its settings.
pub struct Destructive(Verdicts);

impl Destructive {
    /// The lists of `stricter`, such as a workspace's, count where they are stricter than the user's.
    pub fn new<'s>(
        user: Option<&settings::Destructive>,
        stricter: impl IntoIterator<Item = &'s settings::Destructive>,
    ) -> Self {
        let stricter = stricter.into_iter().cloned().collect();
        Self(Verdicts { user: user.cloned().unwrap_or_default(), stricter })
    }
}

impl ToolInterceptor for Destructive {
    fn before(&self, call: &ToolCall, run: &mut Run<'_>) -> Outcome<ToolCall> {
        let Some(Finding { rule, verdict, subject }) = Findings::strictest(call, run.cx, &self.0)
        else {
            return Ok(Answer::pass());
        };
        let row = rule.row();
        (run.rule, run.waivable) = (Some(row.id.into()), true);
        let reason = format!("{} {} (rule {}). {}", inert(&subject), row.reason, row.id, row.safer);
        Ok(if verdict == Verdict::Block { Answer::block(reason) } else { Answer::ask(reason) })
    }
}
