//! One file for each agent. A new agent is a new file, and a line in [`ALL`].

mod claude;
mod codex;
mod codex_transcript;
mod copilot;
mod cursor;
mod gemini;
mod gemini_path;
mod opencode;
mod pi;
mod plugin;
mod qwen;

use crate::Agent;

/// Every agent.
pub const ALL: [&Agent; 8] = [
    &claude::AGENT,
    &codex::AGENT,
    &gemini::AGENT,
    &copilot::AGENT,
    &qwen::AGENT,
    &cursor::AGENT,
    &opencode::AGENT,
    &pi::AGENT,
];
