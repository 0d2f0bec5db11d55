//! Handles one tool call: the hooks before it, the user's consent, the tool, the hooks after it.

use hookgate::{Effects, Ruling, ToolCall, ToolResult, Verdict};
use rig_core::message;

use super::{Agent, paragraphs, show_notices_or_halt};
use crate::conversation::clip;
use crate::halt::Halt;
use crate::{interrupt, terminal, tools};

/// The most that the model gets of one result, in bytes.
const LONGEST_RESULT: usize = 50_000;

impl Agent {
    /// Runs one call with its hooks, and stores in `shown` the result that the model is to see. It
    /// is an out-parameter because a call can have a result even when the turn halts.
    pub(super) fn use_tool(
        &self,
        asked: &message::ToolCall,
        shown: &mut ToolResult,
    ) -> Result<(), Halt> {
        let function = &asked.function;
        if function.invalid_arguments.is_some() {
            *shown = refused("The arguments of a call were no JSON object, so it did not run.");
            return Ok(());
        }
        let call = ToolCall::new(function.name.as_str(), function.arguments_value());
        let call = call.with_id(asked.id.wire());

        let before = self.hooks.pre_tool_use(&call);
        terminal::call(before.replacement.as_ref().unwrap_or(&call));
        show_notices_or_halt(&before.effects)?;
        let permitted = self.permit(&before, &call);
        interrupt::check()?;
        let (result, after) = match permitted {
            Ok(call) => self.run_tool(call)?,
            Err(reason) => (refused(&reason), Effects::default()),
        };
        let text = paragraphs(&result.text(), before.effects.for_model().chain(after.for_model()));
        *shown = result.with_output(text.into());
        show_notices_or_halt(&after)
    }

    /// The call to run, or why there is none. The user gets one question at most: a hook's ask
    /// takes the place of the agent's own, and a hook's allow answers it.
    fn permit<'a>(
        &self,
        verdict: &'a Verdict<ToolCall>,
        call: &'a ToolCall,
    ) -> Result<&'a ToolCall, String> {
        let call = verdict.settle(call, |reason, _| {
            terminal::notice(reason);
            terminal::confirm("Allow this?")
        })?;
        let is_due = verdict.ruling == Ruling::Pass && !self.yes && tools::needs_consent(call);
        if !is_due || terminal::confirm("Allow this?") {
            Ok(call)
        } else if terminal::is_present() {
            Err("The user declined this call.".into())
        } else {
            Err("This call needs the user's consent: a terminal to ask at, or --yes.".into())
        }
    }

    /// Runs a call that may go ahead, and gives its result as the hooks leave it.
    fn run_tool(&self, call: &ToolCall) -> Result<(ToolResult, Effects), Halt> {
        let result = tools::run(call, self.hooks.context());
        interrupt::check()?;
        let after = self.hooks.post_tool_use(call, &result);
        interrupt::check()?;
        let result = match after.settle(&result, |_, _| false) {
            Ok(result) => {
                terminal::result(&result.text());
                // Clip only after the hooks have run: `redact` would miss a secret that is cut in
                // two.
                result.with_output(clip(&result.text(), LONGEST_RESULT).into())
            }
            Err(reason) => refused(&reason),
        };
        after.effects.feedback.iter().for_each(|feedback| terminal::notice(feedback));
        Ok((result, after.effects))
    }
}

/// Shows `reason` to the user, and returns it as an error result for the model.
fn refused(reason: &str) -> ToolResult {
    terminal::notice(reason);
    ToolResult::error(reason)
}
