//! Events, verdicts, the hook traits and the chain: how hookgate decides. It opens no file.
//!
//! An [`Event`] goes through a [`Chain`] of [`Hook`]s and leaves as a [`Verdict`]. Each kind of
//! hook implements one of three traits: [`ToolInterceptor`], [`PromptInterceptor`] or
//! [`LifecycleObserver`].
//!
//! There is no neutral spelling of a tool call, because a round trip through one would lose
//! fields. A [`ToolCall`] keeps the words of whoever made it, along with the [`Vocabulary`] that
//! explains them, and is translated only for a hook that speaks another one.

#![forbid(unsafe_code)]
#![deny(clippy::exit, clippy::print_stderr, clippy::print_stdout)]

mod analysis;
mod call;
mod chain;
mod closures;
pub mod command;
pub mod diff;
pub mod digest;
mod effects;
pub mod event;
mod exit;
pub mod format;
pub mod guarded;
mod hook;
pub mod id;
pub mod json;
mod matcher;
mod patch;
pub mod path;
mod result;
mod run;
pub mod settings;
mod source;
pub mod text;
mod ui;
mod verdict;
pub mod vocabulary;

pub use call::{Edit, ToolCall};
pub use chain::Chain;
pub use effects::{ClaudeOnly, Effects};
pub use event::{Context, Event, EventKind, EventRef, Lifecycle, Moment, Prompt};
pub use hook::{
    Answer, Failure, Handler, Hook, LifecycleObserver, OnFailure, Outcome, PromptInterceptor,
    ToolInterceptor,
};
pub use matcher::{CallFilter, Matcher};
pub use result::ToolResult;
pub use run::Run;
pub use source::Source;
pub use ui::Ui;
pub use verdict::{Change, Ruling, Said, Step, Verdict};
pub use vocabulary::{Tool, Vocabulary};
