//! What `redact` does where it will not get to see a call's output.
//!
//! No hook can replace what Qwen Code's `monitor` prints, a shell command in a Claude Code skill, or
//! most of Cursor's tools. There, a call that plainly shows secrets is blocked before it runs.

use std::path::Path;
use std::sync::Arc;

use hookgate_core::text::inert;
use hookgate_core::{Answer, Context, Outcome, Run, Tool, ToolCall, ToolInterceptor};
use hookgate_shell::{Analysis, Place, Source};

use crate::disk::read_text;
use crate::flow;
use crate::marker::Seal;
use crate::redact::{Checker, Redact, is_printer, may_hold_secrets};

/// The hook that `redact` has before a call. It also keeps markers off the disk.
pub struct RedactBefore {
    pub seal: Arc<Seal>,
    pub redact: Arc<Redact>,
}

impl ToolInterceptor for RedactBefore {
    fn before(&self, call: &ToolCall, run: &mut Run<'_>) -> Outcome<ToolCall> {
        let cx = run.cx;
        let is_unredacted = cx.cannot_replace_output && !call.is_mcp();
        let Some(secret) = is_unredacted.then(|| self.first_shown(call, cx)).flatten() else {
            return self.seal.before(call, run);
        };
        (run.rule, run.waivable) = (Some("unredacted".into()), true);
        Ok(Answer::block(format!(
            "hookgate redact: this would show {}, and the agent lets no hook take secrets out of \
             this tool's output. Use a secret by its variable without printing it, or ask the user.",
            inert(&secret),
        )))
    }
}

impl RedactBefore {
    /// The first secret that `call` shows, in words for a message.
    fn first_shown(&self, call: &ToolCall, cx: &Context) -> Option<String> {
        let analysis = cx.analysis(call).ok()?;
        let checker = Checker::new(&self.redact, cx);
        let has_secret = |text: &str| checker.kind_in(text).is_some();
        let holds_secret = |file: &&Path| {
            may_hold_secrets(file, &cx.home) && read_text(file).is_some_and(|it| has_secret(&it))
        };
        shown(call, &analysis).into_iter().find_map(|source| match source {
            Source::File(read) => {
                let file = read.path.exact().filter(|_| read.place == Place::Here);
                Some(format!("the secrets in {}", file.filter(holds_secret)?.display()))
            }
            Source::Output(command) if flow::prints_environment(command) => {
                flow::environment_lines()
                    .any(|line| has_secret(&line))
                    .then(|| "the secrets in the environment".into())
            }
            Source::Output(command) => {
                is_printer(command).then(|| format!("the secret that `{command}` prints"))
            }
        })
    }
}

/// The files and commands whose text is in the output of `call`, directly or through viewers.
fn shown<'a>(call: &ToolCall, analysis: &'a Analysis) -> Vec<Source<'a>> {
    match call.tool() {
        Some(Tool::Read | Tool::Grep) => flow::reads_by(analysis, None).collect(),
        _ => flow::shown_through_filters(analysis),
    }
}
