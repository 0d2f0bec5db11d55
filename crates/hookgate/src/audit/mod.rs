//! The audit log: one [`Record`] for each event, as JSON Lines in `~/.hookgate/log/`.
//!
//! Writing is on the way of every event, so it takes no lock and waits for no disk: a record is one
//! append, which the system keeps whole among those of other processes. A record that cannot be
//! written is lost, and never changes a verdict.
//!
//! ```
//! use hookgate::audit::{Reader, Record};
//! use hookgate::{Said, ToolCall};
//! # let (project, home) = (tempfile::tempdir()?, tempfile::tempdir()?);
//! # let session = hookgate::Session::builder(&project).home(&home).build()?;
//!
//! _ = session.pre_tool_use(&ToolCall::shell("ls"));
//! let batch = Reader::open(session.store())?.next().expect("there is a record")?;
//! let records: Vec<Record> = batch.lines().filter_map(Record::parse).collect();
//! assert_eq!((&*records[0].tool, records[0].verdict), ("bash", Said::Allow));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod excerpt;
mod files;
mod reader;
mod record;
mod writer;

pub use files::{FILE_SIZE, FILES_KEPT};
pub use reader::{Batch, Reader};
pub use record::{HookRecord, Record};
pub(crate) use writer::Writer;
