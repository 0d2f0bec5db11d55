//! What a command's exit code and output mean, in any hook format.

mod crash;
mod quote;
mod reply;

pub use crash::files_in_crash_report;
pub use reply::find_reply;

use crate::Failure;
use crate::json::{self, Object};

/// How much of a command's standard error a message quotes.
const QUOTED_BYTES: usize = 2000;
/// How much of a command's standard error the trace keeps, and how long a reason may be.
const KEPT_BYTES: usize = 32 * 1024;

/// The exit code and output of a process that exited without being killed.
#[derive(Debug, Clone, Default)]
pub struct Exit {
    /// Its exit code.
    pub code: i32,
    /// Its standard output.
    pub stdout: Vec<u8>,
    /// Its standard error.
    pub stderr: Vec<u8>,
    /// Whether an exception in `stderr` comes from code that the command checked, so that it does
    /// not mean that the command itself crashed.
    pub is_about_other_code: bool,
}

impl Exit {
    /// The command's answer, unless it crashed. The start of its standard error is added to `trace`.
    pub(crate) fn finish(self, trace: &mut String) -> Result<Finished, Failure> {
        let stderr = String::from_utf8_lossy(&self.stderr).into_owned();
        trace.push_str(&quote::start(&stderr, KEPT_BYTES));
        if let Some(cause) = crash::cause(self.code, &stderr, self.is_about_other_code) {
            return Err(Failure::new(quoting(&cause, &stderr)));
        }
        let status = match self.code {
            0 => Status::Success,
            2 => Status::Block,
            code => Status::Other(code),
        };
        Ok(Finished { status, stdout: json::well_formed(&self.stdout), stderr })
    }
}

/// What an exit code says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// 0: the reply, if any, decides.
    Success,
    /// 2: block.
    Block,
    /// Any other code: a [soft](Failure::soft) error, which by default does not block.
    Other(i32),
}

/// A command that answered, as opposed to one that failed.
#[derive(Debug)]
pub struct Finished {
    /// What its exit code says.
    pub status: Status,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Finished {
    /// Its JSON reply: an object with one of `keys`.
    pub fn reply(&self, keys: &[&str]) -> Result<Option<Object>, Failure> {
        find_reply(&self.stdout, keys)
    }

    /// Its standard error, else its standard output.
    pub fn message(&self) -> &str {
        let message = [&self.stderr, &self.stdout].map(|text| text.trim());
        let message = message.into_iter().find(|text| !text.is_empty()).unwrap_or_default();
        &message[..message.floor_char_boundary(KEPT_BYTES)]
    }

    /// Its exit as a soft error.
    pub fn soft_error(&self) -> Failure {
        let code = match self.status {
            Status::Success => 0,
            Status::Block => 2,
            Status::Other(code) => code,
        };
        Failure::soft(quoting(&format!("it exited with code {code}"), self.message()))
    }
}

fn quoting(cause: &str, output: &str) -> String {
    match quote::end(output.trim(), QUOTED_BYTES) {
        "" => cause.into(),
        output => format!("{cause}: {output}"),
    }
}
