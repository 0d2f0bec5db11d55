//! TypeScript hooks and sandboxed plugins.
//!
//! A module goes through three steps, and only the last runs any of it:
//!
//! 1. A [`Catalog`] lists the modules of a folder with all that they import. This is what trust pins.
//! 2. The compiler makes a *bundle* of the pinned files. Nothing outside of it can be imported.
//! 3. A *worker* process loads the bundle, on QuickJS or else on Bun or Node, and keeps it for the
//!    agent session. Each `api.on` comes back from [`load`] as a [`Hook`](hookgate_core::Hook).
//!
//! The user's modules, each workspace's and each plugin have [`Workers`] of their own, so none can
//! delay or end another's. Modules share a worker only where they may share variables, or where they
//! are unlikely to disturb each other and one process is faster than several.
//!
//! The compiler and the worker are this same program, started again: see [`serve`]. So no
//! file, however hostile, can crash or hang the process that owes the agent an answer, and that
//! process pays for neither.
//!
//! The API that modules see is TypeScript, in `runtime/`, and the same on all three engines.

#![forbid(unsafe_code)]
#![deny(clippy::exit, clippy::print_stderr, clippy::print_stdout)]

mod analysis;
mod bundle;
mod cache;
mod catalog;
mod client;
#[cfg(feature = "engine")]
mod compiler;
mod events;
mod job;
mod mailbox;
pub mod plugin;
mod protocol;
#[cfg(feature = "engine")]
mod worker;

pub use catalog::{Capture, Catalog, Declaration, Folders, Reader, overlooked, path_of};
pub use client::{ModuleHooks, ModuleSet, Warning, Workers, WorkersInUse, load};
pub use job::{is_available, serve};

/// The type declarations of the API, for a file called `hookgate.d.ts`. A module in the folder below
/// that file gets them with `import type { HookAPI } from "../hookgate"`.
pub const TYPES: &str = include_str!("../runtime/hookgate.d.ts");
