//! The audit log: one [`Record`] for each event and one [`Action`] for each change that the user
//! makes, as JSON Lines in `~/.hookgate/log/`.
//!
//! Every event writes to the log, so writing takes no lock and does not sync to disk. A record is a
//! single append, which the operating system does not interleave with those of other processes. A
//! record that cannot be written is lost, and never changes a verdict.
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

mod action;
mod excerpt;
mod files;
mod reader;
mod record;
mod writer;

pub use action::{Action, ActionKind};
pub use files::{FILE_SIZE, FILES_KEPT};
pub use reader::{Batch, Reader};
pub use record::{HookRecord, Record};
pub(crate) use writer::Writer;

#[cfg(all(test, not(feature = "builtins")))]
mod tests {
    use crate::{Answer, Prompt, Session, ToolCall};

    #[test]
    fn without_a_redactor_no_text_is_logged() {
        let home = tempfile::tempdir().unwrap();
        let echo = |call: &ToolCall| Answer::block(call.command().unwrap());
        let builder = Session::builder(&home).home(&home).tool_interceptor("echo", echo);
        let session = builder.build().unwrap();
        _ = session.pre_tool_use(&ToolCall::shell("hunter2"));
        _ = session.user_prompt_submit(&Prompt::new("hunter2"));

        let log = std::fs::read_to_string(super::files::current(&session.store().log())).unwrap();
        assert_eq!((log.matches(r#""cut":true"#).count(), log.contains("hunter2")), (2, false));
    }
}
