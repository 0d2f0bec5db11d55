//! Puts a call to each kind of rule, and keeps the finding with the strictest verdict.

use std::fmt::Display;
use std::ops::Range;

use hookgate_core::text::shorten;
use hookgate_core::{Context, ToolCall};
use hookgate_shell::{Access, AccessKind, Place, Target};

use super::line::Line;
use super::programs::{self, Role};
use super::rules::Rule;
use super::verdicts::{Verdict, Verdicts};
use super::{
    database, deletes, deployments, devices, git, nested, requests, tools, uncommitted, volumes,
};

/// The most bytes of a command or a path that a message repeats.
const MAX_SHOWN: usize = 200;

/// How often git is asked for one line. Past that, a command is judged as if git had failed.
const MAX_QUESTIONS: usize = 32;

/// A rule that a call breaks, and the part of the call that does.
pub struct Finding {
    pub rule: Rule,
    pub verdict: Verdict,
    pub subject: String,
}

pub struct Findings<'v> {
    verdicts: &'v Verdicts,
    strictest: Option<Finding>,
    /// One item for each time that git may still be asked.
    questions: Range<usize>,
}

impl<'v> Findings<'v> {
    /// The first finding that blocks `call`, or else the first that asks.
    pub fn strictest(call: &ToolCall, cx: &Context, verdicts: &'v Verdicts) -> Option<Finding> {
        let mut findings = Self { verdicts, strictest: None, questions: 0..MAX_QUESTIONS };
        // An MCP server's tool may run a shell line, send SQL or delete something by itself.
        let is_foreign = call.tool().is_none();
        match (is_foreign || call.command().is_some()).then(|| cx.analysis(call)) {
            Some(Ok(analysis)) => findings.judge_line(&Line::new(&analysis, cx, cx.cwd_of(call))),
            Some(Err(error)) => findings.add([Rule::TooLarge], || error.to_string()),
            None => {}
        }
        if is_foreign {
            findings.add(tools::broken_rules(call), || quoted("this call of ", &call.name));
        }
        findings.strictest
    }

    /// Whether breaking `rule` would make the verdict stricter than it is so far.
    fn matters(&self, rule: Rule) -> bool {
        self.verdicts.of(rule) > self.strictest.as_ref().map_or(Verdict::Allow, |it| it.verdict)
    }

    fn may_ask_git(&mut self, rule: Rule) -> bool {
        self.matters(rule) && self.questions.next().is_some()
    }

    fn add(&mut self, rules: impl IntoIterator<Item = Rule>, subject: impl Fn() -> String) {
        for rule in rules {
            if self.matters(rule) {
                let verdict = self.verdicts.of(rule);
                self.strictest = Some(Finding { rule, verdict, subject: subject() });
            }
        }
    }

    fn judge_line(&mut self, line: &Line) {
        (0..line.analysis.commands.len()).for_each(|index| self.judge_command(line, index));
        line.analysis.accesses.iter().for_each(|access| self.judge_access(line, access));
        for access in deletes::moved_and_deleted(&line.analysis.accesses) {
            let rule = line.places().judge(access, line.analysis);
            let rule =
                rule.filter(|rule| !matches!(rule, Rule::DeleteOutside | Rule::DeleteUnknown));
            self.add(rule, || of_path("moving and then deleting ", access));
        }
    }

    fn judge_command(&mut self, line: &Line, index: usize) {
        let command = &line.analysis.commands[index];
        let subject = || quoted("", command);
        let by_git = git::judge(command).filter(|&rule| {
            !(matches!(rule, Rule::GitDiscard | Rule::GitForceSwitch)
                && self.may_ask_git(rule)
                && uncommitted::nothing_is_lost(line.analysis, index))
        });
        self.add(by_git, subject);
        self.add(devices::judge(command), subject);
        self.add(
            volumes::is_emptied_by(command, line.analysis).then_some(Rule::ContainerVolumes),
            subject,
        );
        for found in programs::matches(command) {
            let broken = match found.role {
                Role::Breaks(rule) => vec![rule],
                Role::Http => requests::broken_rules(line, command, found.args),
                Role::DeletesObjects if deployments::deletes_holder(line, command, found.args) => {
                    vec![Rule::KubernetesDelete]
                }
                Role::AppliesPlan if deployments::applies_destroying_plan(line, found.args) => {
                    vec![Rule::InfraDestroy]
                }
                _ => database::broken_rules(line, command, &found),
            };
            self.add(broken, subject);
        }
    }

    fn judge_access(&mut self, line: &Line, access: &Access) {
        match access.kind {
            AccessKind::Write => {
                self.add(devices::judge_write(access), || of_path("writing to ", access))
            }
            AccessKind::Delete if access.recursive => {
                self.add(line.places().judge(access, line.analysis), || {
                    of_path("deleting ", access)
                });
                if access.place == Place::Here && self.matters(Rule::NestedRepo) {
                    self.judge_nested(line, &deletes::resolved(access));
                }
            }
            // Without `-r`, all the files of a folder may still go: `rm ~/pics/*`.
            AccessKind::Delete if access.path.emptied().is_some() => {
                let rule = line.places().judge(access, line.analysis).filter(|rule| {
                    matches!(rule, Rule::DeleteOutside | Rule::DeleteHome | Rule::DeleteSystem)
                });
                self.add(rule, || of_path("deleting ", access));
            }
            _ => {}
        }
    }

    fn judge_nested(&mut self, line: &Line, target: &Target) {
        if line.places().holds(target)
            && let Some(root) = nested::with_unpushed_work(target, &mut self.questions)
        {
            self.add([Rule::NestedRepo], || quoted("deleting ", &root.display()));
        }
    }
}

fn quoted(verb: &str, code: &impl Display) -> String {
    format!("{verb}`{}`", shorten(&code.to_string(), MAX_SHOWN))
}

fn of_path(verb: &str, access: &Access) -> String {
    match access.path.is_unknown() {
        true => quoted(verb, &access.spelling),
        false => quoted(verb, &access.path),
    }
}
