//! A shell line → the commands that it would run and the paths that it would touch.
//!
//! Matching text cannot tell `rm -rf ~` from `echo 'rm -rf ~'`, so this crate runs the line on
//! paper. `syntax` parses it, `eval` follows it as a shell would, and `programs` knows what common
//! programs do with their arguments. `scripts` and `windows` read other languages into the same
//! terms. Nothing is started and no file is opened: the disk is asked only whether the folder of a
//! `cd` exists. What only a real run could tell stays in the [`Word`] as a gap, and every branch
//! counts as taken.
//!
//! ```
//! use hookgate_shell::{AccessKind, Environment, analyze};
//! use std::path::Path;
//!
//! let environment = Environment::new(Path::new("/src/app"), Path::new("/home/me"));
//! let analysis = analyze("d=~/old; sudo sh -c \"cd $d && rm -r logs\"", &environment)?;
//! let access = &analysis.accesses[0];
//! assert_eq!(access.kind, AccessKind::Delete);
//! assert_eq!(access.path.exact(), Some(Path::new("/home/me/old/logs")));
//! # Ok::<(), hookgate_shell::Error>(())
//! ```

#![forbid(unsafe_code)]
#![deny(clippy::exit, clippy::print_stderr, clippy::print_stdout)]

mod analysis;
mod command;
mod environment;
mod eval;
mod executed;
mod glob;
mod invocation;
mod limits;
mod mark;
mod options;
mod plain;
mod programs;
mod scripts;
mod syntax;
mod target;
mod windows;
mod word;

pub use analysis::{Access, AccessKind, Analysis, Source, Unclear, Why};
pub use command::{Command, Input, Origin, Place};
pub use environment::{Dialect, Environment};
pub use executed::{Executed, ExecutedFile, executed};
pub use invocation::{Invocation, usual_name};
pub use limits::{Error, MAX_BYTES, MAX_DEPTH};
pub use options::Options;
pub use plain::{plain_words, quote};
pub use programs::git::Git;
pub use target::Target;
pub use word::{Word, is_listed};

/// What `line` would do in `environment`.
///
/// Bad syntax is no error, since a shell runs what comes before it: see [`Analysis::malformed`].
/// Only a line past a limit is refused.
pub fn analyze(line: &str, environment: &Environment) -> Result<Analysis, Error> {
    eval::Shell::analyze(line, environment)
}
