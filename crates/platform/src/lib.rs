//! Everything that differs between operating systems, behind one portable interface.
//!
//! No other crate has `unsafe` code or asks which system it is on.

pub mod admin;
pub mod daemon;
pub mod fs;
pub mod git;
pub mod line;
pub mod posix;
pub mod process;
pub mod socket;
mod stamp;
pub mod terminal;
pub mod watch;

pub use stamp::{Stamp, build_id};
