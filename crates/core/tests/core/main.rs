//! The chain, the formats and translation, with no process and no file.

mod ai4j;
mod analysis;
mod chain;
mod claude;
mod docs;
mod fake;
mod fuzz;
mod permission;
mod translate;
