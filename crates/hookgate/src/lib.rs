//! Hooks for coding agents: written once, run only as the user approved them, failing closed.
//!
//! A [`Session`] runs the user's hooks, the approved hooks of each workspace, your own hooks in
//! Rust and the built-in guards, with one call per event:
//!
//! ```
//! use hookgate::{Answer, Ruling, Session, ToolCall};
//! # let (project, home) = (tempfile::tempdir()?, tempfile::tempdir()?);
//!
//! let session = Session::builder(&project)
//! #   .home(&home)
//!     .tool_interceptor("no-sudo", |call: &ToolCall| match call.command() {
//!         Some(line) if line.starts_with("sudo ") => Answer::block("Do without root."),
//!         _ => Answer::pass(),
//!     })
//!     .build()?;
//!
//! let verdict = session.pre_tool_use(&ToolCall::shell("sudo make install"));
//! assert_eq!(verdict.ruling, Ruling::Block("Do without root.".into()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The library never prints and never exits. Calls block until the hooks have answered, and a
//! session is `Send + Sync`.

#![forbid(unsafe_code)]
#![deny(clippy::exit, clippy::print_stderr, clippy::print_stdout)]

pub mod audit;
mod builder;
mod command;
mod config;
mod disabled;
mod dispatch;
mod error;
#[doc(hidden)]
pub mod internal;
mod notices;
mod plan;
mod plugin;
mod python;
#[cfg(feature = "rig")]
pub mod rig;
mod session;
mod setup;
mod store;
pub mod trust;
#[cfg(feature = "builtins")]
pub mod undo;
mod waiver;

pub use builder::Builder;
pub use error::Error;
pub use hookgate_core::{
    Answer, Change, Context, Edit, Effects, Event, EventKind, EventRef, Failure, Handler, Hook,
    Lifecycle, LifecycleObserver, Matcher, Moment, OnFailure, Outcome, Prompt, PromptInterceptor,
    Ruling, Run, Said, Source, Step, Tool, ToolCall, ToolInterceptor, ToolResult, Ui, Verdict,
    Vocabulary, guarded,
};
pub use session::Session;
pub use store::Store;

use config::Diagnostic;
use disabled::Disabled;
use error::At;
use hookgate_core::{digest, json};
use plan::{Plan, Planned, Scope, Standing};
use waiver::Waiver;

/// Escaping text from hooks, so that it is safe to print to a terminal.
pub mod text {
    pub use hookgate_core::text::{inert, inert_prose};
}

/// Telling hookgate what your agent calls its tools.
pub mod vocabulary {
    pub use hookgate_core::format::gajae::VOCABULARY as DEFAULT;
    pub use hookgate_core::vocabulary::{Field, Form, Key, Spelling};
}

/// Lets this program run modules. Call it first thing in `main`.
///
/// hookgate starts this same executable again to compile and run modules and, for the `hookgate`
/// command, to run undo's watcher. In those child processes this call does that work and never
/// returns. In any other process it returns at once.
pub fn serve_modules_if_asked() {
    if let Some(job) = hookgate_platform::daemon::job::asked() {
        #[cfg(feature = "builtins")]
        hookgate_undo::serve(&job);
        hookgate_modules::serve(&job);
    }
}
