//! The real binary, in a throwaway home, against a scripted model on loopback.
#![cfg(unix)]

mod chat;
mod encode;
mod failures;
mod hooks;
mod modules;
mod rig;
mod sandbox;
mod server;
mod tools;
mod trust;

/// Asserts that a text contains each of the parts.
#[macro_export]
macro_rules! assert_says {
    ($text:expr, $($part:expr),+ $(,)?) => {{
        let text = $text.to_string();
        $(assert!(text.contains($part), "{:?} is not in:\n{text}", $part);)+
    }};
}
