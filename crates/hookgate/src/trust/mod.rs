//! Trust: what the user approved is what runs.
//!
//! A workspace's hook entries and the files that they run are captured as a *version*. Approving
//! one stores a copy of it, and only the version that was approved last runs. Each event checks the
//! workspace again, which costs only `stat` calls while nothing changes. Where a pinned file has
//! changed, hooks get the stored one in its place.
//!
//! ```
//! use hookgate::Session;
//! use hookgate::trust::{Review, State};
//! # let (project, home) = (tempfile::tempdir()?, tempfile::tempdir()?);
//! # std::fs::create_dir(project.path().join(".ai4j"))?;
//! # let hooks = r#"{"hooks": {"stop": [{"command": "echo done"}]}}"#;
//! # std::fs::write(project.path().join(".ai4j/workspace.json"), hooks)?;
//!
//! let session = Session::builder(&project).home(&home).build()?;
//! assert_eq!(session.trust(), State::Untrusted);
//!
//! let review = Review::of(session.store(), project.path())?;
//! assert!(review.to_string().contains("echo done"));
//! review.approve()?;
//! assert_eq!(session.trust(), State::Trusted);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod approved;
mod capture;
mod changed;
mod display;
mod installed;
mod launch;
mod list;
mod modules;
mod notices;
mod place;
mod probe;
pub(crate) mod record;
mod required;
mod review;
mod scripts;
mod stored;
mod version;
pub(crate) mod workspace;

pub(crate) use approved::Approved;
pub(crate) use capture::Capture;
pub(crate) use launch::Launch;
pub(crate) use modules::own_modules;
pub(crate) use place::Place;
pub(crate) use probe::{Probe, remembered};
pub(crate) use required::required_trust;
pub use review::{Consent, Review};
pub(crate) use scripts::{executed, is_in_hook_folder, is_source};
pub(crate) use version::Version;
pub use workspace::State;
pub(crate) use workspace::Workspace;
