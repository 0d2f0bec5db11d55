//! Records what each tool call really does to files, and takes it back.
//!
//! Nothing is guessed from a command's text. Each project has an *index* of what was last seen at
//! every path, whose content is in the store. It is brought up to date before a call and after it,
//! and what differs in between is the call's [`Entry`]. Paths outside the index are compared in the
//! same way if the call names them.
//!
//! | Module | Its job |
//! |---|---|
//! | `disk` | reading the disk: what is at a path, and how a tree differs from an index |
//! | `store` | `~/.hookgate/undo`: contents, entries and each project's journal |
//! | `record` | following the calls of agents, and keeping the store within its limits |
//! | `resident`, `client` | the process that keeps an index in memory, and talking to it |
//! | `history` | listing entries and undoing them |
//!
//! Whatever matters is in the store before a call may run. The resident process only saves time:
//! it can be killed at any moment, and any other process can take over from the journal.

#![forbid(unsafe_code)]
#![deny(clippy::exit, clippy::print_stderr, clippy::print_stdout)]

mod any_path;
mod client;
mod disk;
mod entry;
mod history;
mod limits;
mod node;
mod record;
mod resident;
mod store;

pub use client::{Client, Sent};
pub use entry::{Change, ChangeKind, Entry, Label};
pub use history::{
    Coverage, Error, History, Left, Listed, Outcome, Revert, Rollback, Selection, Version,
};
pub use limits::Limits;
pub use node::Unsaved;
pub use record::{Call, CallKey, Shortfall, Step};
pub use resident::serve;
