//! The rules of one file as one link of the chain.

use std::sync::Arc;

use hookgate_core::json::at_line_of;
use hookgate_core::text::inert;
use hookgate_core::{
    Answer, Failure, Handler, Hook, Matcher, Outcome, Ruling, Run, Source, ToolCall,
    ToolInterceptor,
};
use hookgate_platform::fs::read_text;

use crate::approval::approve;
use crate::call::Call;
use crate::syntax::Invalid;
use crate::{Action, Policy, Rule};

/// The name of the hook that applies a file's rules.
pub const HOOK: &str = "permissions";

/// The hook for the policy at `index`. It gets the others too, since the `allow` rules of all files
/// together may cover a line that those of no one file do.
pub fn hook(policies: Arc<[Policy]>, index: usize) -> Hook {
    let handler = Handler::Before(Arc::new(Rules { policies, index }));
    Hook { matcher: Matcher::whole_calls(), ..Hook::new(HOOK, Source::Rule, handler) }
}

struct Rules {
    policies: Arc<[Policy]>,
    index: usize,
}

impl ToolInterceptor for Rules {
    fn before(&self, call: &ToolCall, run: &mut Run<'_>) -> Outcome<ToolCall> {
        let policy = &self.policies[self.index];
        let permissions = &policy.permissions;
        let call = match Call::new(call, run.cx) {
            Ok(call) => call,
            Err(_) if permissions.deny.is_empty() && permissions.ask.is_empty() => {
                return Ok(Answer::pass());
            }
            Err(error) => {
                run.waivable = true;
                return Ok(Answer::block(format!("hookgate: {error}, so no rule can check it.")));
            }
        };

        for (action, rules) in [(Action::Deny, &permissions.deny), (Action::Ask, &permissions.ask)]
        {
            let Some((rule, subject)) = policy.list(rules).first_match(&call) else { continue };
            run.rule = Some(rule.name().into());
            let subject = subject.map_err(|invalid| broken(policy, action, rule, &invalid))?;
            run.waivable = true;
            return Ok(objection(action, rule, &subject));
        }

        if permissions.allow.is_empty() {
            return Ok(Answer::pass());
        }
        let lists: Vec<_> = self.policies.iter().map(|it| it.list(&it.permissions.allow)).collect();
        let own = approve(&lists, &call).filter(|allowing| allowing.list == self.index);
        run.rule = own.map(|allowing| allowing.rule.name().into());
        Ok(own.map_or(Ruling::Pass, |_| Ruling::Allow).into())
    }
}

fn objection(action: Action, rule: &Rule, subject: &str) -> Answer<ToolCall> {
    let reason = rule.details().and_then(|details| details.reason.as_deref()).unwrap_or_default();
    let message = |verb: &str| {
        let message =
            format!("hookgate: the rule `{}` {verb} {subject}. {reason}", inert(rule.name()));
        message.trim_end().to_owned()
    };
    match action {
        Action::Deny => Answer::block(message("denies")),
        Action::Ask | Action::Allow => Answer::ask(message("asks you to confirm")),
    }
}

fn broken(policy: &Policy, action: Action, rule: &Rule, invalid: &Invalid) -> Failure {
    let source = read_text(&policy.file).ok().flatten().unwrap_or_default();
    let (file, at) = (policy.file.display(), at_line_of(&source, rule.text()));
    let cause =
        format!("{file}: {at}the {action} rule `{}` does not parse: {invalid}", rule.text());
    let review = if policy.workspace.is_some() { " and run `hookgate trust`" } else { "" };
    Failure::new(inert(&cause).to_string()).with_cure(format!("The user has to fix it{review}."))
}
