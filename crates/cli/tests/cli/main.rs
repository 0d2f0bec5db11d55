//! hookgate as users meet it: the real binary, in a throwaway home.
#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod allow;
mod authoring;
mod builtins;
mod command_hooks;
mod configs;
mod disable;
mod docs;
mod doctor;
mod faults;
mod hook;
mod import;
mod load;
mod log;
mod managed;
mod modules;
mod organisation;
mod python;
mod review;
mod rules;
mod secrets;
mod setup;
mod stored;
mod trust;
mod trying;
