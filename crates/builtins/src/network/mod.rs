//! `network`: keeps secrets on the machine, and asks before code runs straight from a download.
//!
//! A call first becomes a list of [`Transfer`](transfer::Transfer)s: what each of its [`clients`],
//! [`scripts`] or MCP [`tools`] would send to another host. The [`secrets`] among that are what
//! `send-secret` blocks, as it does a [`push`] of one. `download-run` is in [`download`].

mod clients;
mod download;
mod environment;
mod filters;
mod host;
mod push;
mod scripts;
mod secrets;
mod tools;
mod transfer;

use std::sync::Arc;

use hookgate_core::text::{inert, shorten, suggestion};
use hookgate_core::{Answer, Outcome, Run, ToolCall, ToolInterceptor, settings};

use crate::private::PrivateFiles;
use crate::redact::Redact;
use secrets::Secrets;

const SEND_SECRET: &str = "send-secret";
const DOWNLOAD_RUN: &str = "download-run";

/// The `network` hook.
pub struct Network {
    /// The rules that do not apply.
    pub allow: Vec<String>,
    pub private: Option<Arc<PrivateFiles>>,
    pub redact: Arc<Redact>,
}

/// One message for each name in `options` that is no rule's.
pub fn faults(options: &settings::Network) -> impl Iterator<Item = String> {
    let rules = [SEND_SECRET, DOWNLOAD_RUN];
    options.allow.iter().filter(move |name| !rules.contains(&name.as_str())).map(move |name| {
        format!(
            "`{}` in `builtins.network.allow` is no rule{}",
            inert(name),
            suggestion(name, rules)
        )
    })
}

impl ToolInterceptor for Network {
    fn before(&self, call: &ToolCall, run: &mut Run<'_>) -> Outcome<ToolCall> {
        let (cx, applies) = (run.cx, |rule| self.allow.iter().all(|it| it != rule));
        let analysis = match cx.analysis(call) {
            Ok(analysis) => analysis,
            Err(error) => {
                (run.rule, run.waivable) = (Some("limit".into()), true);
                return Ok(Answer::block(format!(
                    "hookgate network: {error}, so it cannot be checked. Split it into simpler commands."
                )));
            }
        };
        let secrets = Secrets {
            analysis: &analysis,
            cx,
            private: self.private.as_deref(),
            redact: &self.redact,
        };
        let mut transfers = (clients::transfers(&analysis))
            .chain(scripts::transfers(&analysis))
            .chain(tools::transfer(call, &analysis));
        let quoted = |text: &str| format!("`{}`", inert(&shorten(text, 200)));

        let (rule, answer) = if applies(SEND_SECRET)
            && let Some((secret, transfer)) = transfers
                .find_map(|it| Some((secrets.first_in(&it)?, it)))
                .or_else(|| secrets.first_pushed())
        {
            let verb = if transfer.is_public { "publish" } else { "send another host" };
            let reason = format!(
                "hookgate network: {} would {verb} {} (rule {SEND_SECRET}). Leave that out. If it \
                 has to go there, ask the user.",
                quoted(&transfer.sender),
                inert(&secret),
            );
            (SEND_SECRET, Answer::block(reason))
        } else if applies(DOWNLOAD_RUN)
            && let Some(source) = download::first_run(&analysis)
        {
            let reason = format!(
                "hookgate network: what {} downloads would be run unread (rule {DOWNLOAD_RUN}). \
                 Save it and read it first, or use a package manager.",
                quoted(&source),
            );
            (DOWNLOAD_RUN, Answer::ask(reason))
        } else {
            return Ok(Answer::pass());
        };
        (run.rule, run.waivable) = (Some(rule.into()), true);
        Ok(answer)
    }
}
