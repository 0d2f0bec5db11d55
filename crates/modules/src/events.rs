//! The names that modules have for events.

use hookgate_core::{EventKind, Source};

/// The events of Gajae-Code and pi that happen inside their own process, where no hook reaches.
const IN_PROCESS: &str = "context session_before_switch session_switch session_before_branch \
    session_branch session_before_fork session.compacting session_before_tree session_tree \
    auto_compaction_start auto_compaction_end auto_retry_start auto_retry_end ttsr_triggered \
    todo_reminder goal_updated input user_bash resources_discover model_select \
    thinking_level_select before_provider_request after_provider_response message_start \
    message_update message_end tool_execution_start tool_execution_update tool_execution_end";

/// Each event, under Gajae-Code's name and under ours.
pub(crate) fn names() -> impl Iterator<Item = (&'static str, EventKind)> {
    EventKind::named_in(Source::Module).flat_map(|(name, it)| [(name, it), (it.name(), it)])
}

pub(crate) fn called(name: &str) -> Option<EventKind> {
    names().find(|&(known, _)| known == name).map(|(_, event)| event)
}

pub(crate) fn is_in_process(name: &str) -> bool {
    IN_PROCESS.split(' ').any(|known| known == name)
}
