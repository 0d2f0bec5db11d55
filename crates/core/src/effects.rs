//! What a hook can say besides its answer.

use std::ops::Not;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What hooks add to an event, whatever their ruling.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effects {
    /// Text for the model.
    pub context: Vec<String>,
    /// Messages for the user.
    pub notices: Vec<String>,
    /// Objections that the model has to act on, and that withhold nothing: a Claude-format block
    /// after a tool, or at a stop, where it keeps the agent going.
    pub feedback: Vec<String>,
    /// Why the agent should end its turn.
    pub end_turn: Option<String>,
    /// Requests of Claude-format hooks that only Claude Code can carry out.
    pub claude_only: ClaudeOnly,
}

/// The parts of a Claude-format reply that mean something only to Claude Code, under its names.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ClaudeOnly {
    /// A prompt to begin the session with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initial_user_message: Option<String>,
    /// A title for the session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_title: Option<String>,
    /// Files to watch for changes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub watch_paths: Vec<String>,
    /// Whether to look for skills again.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub reload_skills: bool,
    /// Whether to leave a blocked prompt out of the message about it.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub suppress_original_prompt: bool,
    /// Permission rules to add along with a grant.
    #[serde(skip)]
    pub updated_permissions: Vec<Value>,
    /// Whether an ask was a `defer`, which pauses a headless run until it is resumed.
    #[serde(skip)]
    pub defer: bool,
}

impl ClaudeOnly {
    pub(crate) fn absorb(&mut self, other: Self) {
        self.initial_user_message = self.initial_user_message.take().or(other.initial_user_message);
        self.session_title = self.session_title.take().or(other.session_title);
        self.watch_paths.extend(other.watch_paths);
        self.reload_skills |= other.reload_skills;
        self.suppress_original_prompt |= other.suppress_original_prompt;
        self.updated_permissions.extend(other.updated_permissions);
        self.defer |= other.defer;
    }
}

impl Effects {
    /// All that the model has to be told: the context, then the feedback.
    pub fn for_model(&self) -> impl Iterator<Item = &str> {
        self.context.iter().chain(&self.feedback).map(String::as_str)
    }

    pub(crate) fn absorb(&mut self, other: Self) {
        fn add(all: &mut Vec<String>, new: Vec<String>) {
            for text in new {
                // Skip duplicates: a hook runs once for each file of a patch, and may repeat
                // itself.
                if !text.trim().is_empty() && !all.contains(&text) {
                    all.push(text);
                }
            }
        }
        add(&mut self.context, other.context);
        add(&mut self.notices, other.notices);
        add(&mut self.feedback, other.feedback);
        self.end_turn = self.end_turn.take().or(other.end_turn);
        self.claude_only.absorb(other.claude_only);
    }
}
