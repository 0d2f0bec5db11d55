//! Reading the disk. Nothing here writes to it, or knows of calls.

pub(crate) mod case;
pub(crate) mod git;
mod ignores;
mod index;
mod parallel;
mod scan;
mod status;

pub(crate) use ignores::Ignores;
pub(crate) use index::{Index, Update};
pub(crate) use scan::{Depth, Scan, Start};
pub(crate) use status::{Keep, Status};
