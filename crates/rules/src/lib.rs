//! Rules without code: the `permissions` block of Claude Code's settings, for any agent's calls.
//!
//! A rule is matched against the call's [analysis](hookgate_core::Context::analysis), not its text.
//! The two kinds of rule err in opposite directions, so each has its own matcher:
//!
//! - `deny`, `ask` and a hook's `if` match anything that the call *may* do, however it is spelled
//!   (`matching`).
//! - `allow` approves only a call of which *every* part is understood and allowed (`approval`).
//!
//! An event is a new process, so nothing is compiled. A rule stays the text that it was written as,
//! and most are dismissed by their first word.

#![forbid(unsafe_code)]
#![deny(clippy::exit, clippy::print_stderr, clippy::print_stdout)]

mod approval;
mod branch;
mod call;
mod command;
mod conditions;
mod files;
mod filter;
mod forms;
mod hook;
mod matching;
mod options;
mod path;
mod permissions;
mod policy;
mod rule;
mod syntax;
mod tool;
pub mod wildcard;

pub use filter::Filter;
pub use hook::{HOOK, hook};
pub use permissions::{Action, Permissions};
pub use policy::{DeniedRead, Policy};
pub use rule::Rule;
