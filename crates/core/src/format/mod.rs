//! The hook formats: what each calls events and tools, what its hooks read, and what their replies
//! mean. hookgate invents none of them.

pub mod ai4j;
pub mod claude;
pub mod gajae;

use crate::exit::Finished;
use crate::{Answer, Context, Failure, Lifecycle, Outcome, Prompt, Run, ToolCall, ToolResult};

/// Runs the hook's command on a payload.
pub type Exchange<'a> = &'a dyn Fn(&[u8], &mut Run<'_>) -> Result<Finished, Failure>;

/// A format of command hooks. Each method builds the payload, calls `exchange` to run the command
/// on it, and interprets the command's answer.
pub trait Format: Sync {
    /// Before a tool.
    fn before(
        &self,
        call: &ToolCall,
        run: &mut Run<'_>,
        exchange: Exchange<'_>,
    ) -> Outcome<ToolCall>;

    /// On a permission request, if the format has that event.
    fn permit(&self, _: &ToolCall, _: &mut Run<'_>, _: Exchange<'_>) -> Outcome<ToolCall> {
        Ok(Answer::pass())
    }

    /// After a tool.
    fn after(
        &self,
        call: &ToolCall,
        result: &ToolResult,
        run: &mut Run<'_>,
        exchange: Exchange<'_>,
    ) -> Outcome<ToolResult>;

    /// Before a prompt is sent.
    fn submit(&self, prompt: &Prompt, run: &mut Run<'_>, exchange: Exchange<'_>)
    -> Outcome<Prompt>;

    /// On an observed event.
    fn observe(
        &self,
        event: &Lifecycle,
        run: &mut Run<'_>,
        exchange: Exchange<'_>,
    ) -> Result<(), Failure>;
}

fn cwd_text(cx: &Context, call: Option<&ToolCall>) -> String {
    call.map_or_else(|| cx.cwd.clone(), |call| cx.cwd_of(call)).to_string_lossy().into_owned()
}
