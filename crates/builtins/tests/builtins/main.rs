//! The built-ins, through their public interface.

mod destructive;
mod machine;
mod marker;
mod network;
mod protect;
mod redact;
mod truncate;
