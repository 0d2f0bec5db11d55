//! What a client and the worker say to each other.
//!
//! A request is two lines: a [`Request`] in JSON, and a body that the worker passes on unread. The
//! worker's lines are a word and some JSON. It speaks first, with a greeting that lists all that is
//! loaded, so a client whose modules are there asks for nothing but calls.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::time::Duration;

use hookgate_core::OnFailure;
use serde::{Deserialize, Serialize};

/// A [`Greeting`], after the worker's process id and its build.
pub(crate) const HELLO: &str = "hello";
/// The end of a load or of a call.
pub(crate) const REPLY: &str = "reply";
/// Something for the agent's UI, which the client answers.
pub(crate) const QUESTION: &str = "question";
/// Why the worker cannot answer, in plain text.
pub(crate) const FAILED: &str = "failed";

/// The reply of a handler that returned, changed and said nothing.
pub(crate) const QUIET: &str = "{}";

/// What a worker is started with.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Charter {
    pub socket: PathBuf,
    /// Tells this program from another release of it.
    pub build: String,
    /// The id and the start time of the process that it may not outlive.
    pub agent: Option<(u32, u64)>,
    pub session: String,
    pub project: PathBuf,
    pub home: PathBuf,
    /// The folder for bytecode.
    pub cache: PathBuf,
    /// The file for `api.appendEntry`.
    pub journal: Option<PathBuf>,
}

/// A module: the key of its group, which shares a bundle and a global object, and its place there.
pub(crate) type ModuleId = (String, usize);

/// A handler: its module, its place among that module's registrations, and its time.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Target(pub ModuleId, pub usize, pub Duration);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Request {
    /// Drop every group but these.
    Keep(Vec<String>),
    /// The body is the units of this group.
    Open { group: String, plugin: bool },
    /// Load a module. The body is the name of its unit.
    Load { module: ModuleId, engine: EngineKind, timeout: Duration },
    /// Remember that a module cannot be loaded, and why.
    Refuse { module: ModuleId, cause: String },
    /// Greet again.
    Describe,
    /// Run the first handler on the event in the body, and each next one as long as the replies are
    /// [`QUIET`]. That spares a round trip for each module that has nothing to say.
    Call(VecDeque<Target>),
    /// The body answers a question. The call has `timeout` left.
    Answer { timeout: Duration },
    /// Hand over these kinds of [`Mail`].
    Collect { notices: bool, context: bool },
    /// The session is over.
    Quit,
}

/// What runs a module.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum EngineKind {
    Sandbox,
    Embedded,
    Node(PathBuf),
    Bun(PathBuf),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Greeting {
    pub groups: BTreeMap<String, BTreeMap<usize, Result<Listing, String>>>,
    pub has_notices: bool,
    pub has_context: bool,
}

/// What a loaded module has done with its `api`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Listing {
    pub registrations: Vec<Registration>,
    /// The members that it has used and that do nothing here.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inert: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Registration {
    pub event: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_failure: Option<OnFailure>,
}

/// What modules said when no event could carry it.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Mail {
    pub notices: Vec<String>,
    pub context: Vec<String>,
}
