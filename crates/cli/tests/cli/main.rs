//! hookgate as users meet it: the real binary, in a throwaway home.
#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod builtins;
mod command_hooks;
mod configs;
mod disable;
mod doctor;
mod hook;
mod import;
mod modules;
mod review;
mod setup;
mod trust;
