//! The built-ins, through their public interface.

mod destructive;
