//! Following the calls of agents, and making an entry of each that changes files.

mod beside;
mod call;
mod data_folders;
mod formatted;
mod ledger;
mod named;
mod open;
mod recorder;
mod renamed;
mod shortfall;
mod step;
mod sweep;
mod tracker;
mod transcript;
mod waiting;
mod work;

pub use call::{Call, CallKey};
pub(crate) use recorder::Recorder;
pub use shortfall::Shortfall;
pub use step::Step;
pub(crate) use work::{Sender, Work};
