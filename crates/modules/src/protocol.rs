//! What a client and a worker say to each other.
//!
//! A request is two lines: a [`Request`] in JSON, and a body that the worker passes on unread. Each
//! of the worker's lines is a word and some text. It speaks first, with a greeting that lists all
//! that is loaded, so a client whose modules are there asks for nothing but calls.
//!
//! A module is known by its number, which is its position in its bundle.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::time::Duration;

use hookgate_core::OnFailure;
use serde::{Deserialize, Serialize};

/// The worker's process id, its [version](Launch::version) and a [`Greeting`].
pub(crate) const HELLO: &str = "hello";
/// The result of a load or of a call.
pub(crate) const REPLY: &str = "reply";
/// A dialog for the agent's UI, which the client answers.
pub(crate) const QUESTION: &str = "question";
/// The load or the call has failed. The text is the cause.
pub(crate) const FAILED: &str = "failed";
/// The call was cut off by another's fault, and can be made again once its module is reloaded. The
/// text is the cause.
pub(crate) const INTERRUPTED: &str = "interrupted";

/// The reply of a handler that returned, changed and said nothing.
pub(crate) const QUIET: &str = "{}";

/// What a worker is started with.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Launch {
    pub socket: PathBuf,
    /// Tells this build of hookgate from others.
    pub build: String,
    /// Changes with the build, and with any file of the worker's modules.
    pub version: String,
    /// The name of each module that it is to run, by number.
    pub names: BTreeMap<usize, String>,
    pub is_plugin: bool,
    /// The id and the start time of the process that it may not outlive.
    pub agent: Option<(u32, u64)>,
    pub session: String,
    pub project: PathBuf,
    pub home: PathBuf,
    /// The folder for bytecode.
    pub cache: PathBuf,
    /// The file for `api.appendEntry`.
    pub journal: Option<PathBuf>,
    /// The file of the session's [mailbox](crate::mailbox).
    pub mailbox: PathBuf,
}

/// A handler to be called.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Target {
    pub module: usize,
    /// Its position among the module's registrations.
    pub handler: usize,
    pub timeout: Duration,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Request {
    /// Start the engine, unless it runs already. The body is the bundle's units.
    Open { engine: EngineKind, reads_commands: bool },
    /// Load a module. The body is `Load` in `runtime/api/engine.ts`.
    Load { module: usize, timeout: Duration },
    /// List a module that is not loaded, so that later events do not try it again.
    List { module: usize, listing: Result<Listing, String> },
    /// Greet again.
    Describe,
    /// Run the first handler on the event in the body, and each next one as long as the replies are
    /// [`QUIET`]. That spares a round trip for each module that has nothing to say.
    Call(VecDeque<Target>),
    /// The body answers a [`QUESTION`].
    Answer,
    /// End the worker.
    Quit,
}

/// What runs a worker's modules.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum EngineKind {
    Sandbox,
    Embedded,
    Node(PathBuf),
    Bun(PathBuf),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Greeting {
    /// Each module that has been tried, with its registrations or why it cannot be loaded.
    pub modules: BTreeMap<usize, Result<Listing, String>>,
    /// Whether a tool event should come with its [analysis](crate::analysis).
    pub reads_commands: bool,
}

/// What a module has done with its `api`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Listing {
    pub registrations: Vec<Registration>,
    /// The members that it has used and that do nothing here.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inert: Vec<String>,
    /// Why it could not be loaded, if it is known to be no guard and so blocks nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skipped: Option<String>,
}

/// One call of `api.on`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Registration {
    pub event: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_failure: Option<OnFailure>,
}
