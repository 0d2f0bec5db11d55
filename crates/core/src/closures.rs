//! Implementations of the hook traits for closures.

use crate::{
    Answer, EventKind, Failure, Lifecycle, LifecycleObserver, Outcome, Prompt, PromptInterceptor,
    Run, ToolCall, ToolInterceptor,
};

/// A closure judges calls before they run.
impl<F: Fn(&ToolCall) -> Answer<ToolCall> + Send + Sync> ToolInterceptor for F {
    fn events(&self) -> &'static [EventKind] {
        &[EventKind::PreToolUse]
    }

    fn before(&self, call: &ToolCall, _: &mut Run<'_>) -> Outcome<ToolCall> {
        Ok(self(call))
    }
}

impl<F: Fn(&Prompt) -> Answer<Prompt> + Send + Sync> PromptInterceptor for F {
    fn submit(&self, prompt: &Prompt, _: &mut Run<'_>) -> Outcome<Prompt> {
        Ok(self(prompt))
    }
}

impl<F: Fn(&Lifecycle) + Send + Sync> LifecycleObserver for F {
    fn observe(&self, event: &Lifecycle, _: &mut Run<'_>) -> Result<(), Failure> {
        self(event);
        Ok(())
    }
}
