//! The coding agents that hookgate runs under.
//!
//! Each [`Agent`] is one file of data with two functions: one reads its payloads, and one writes
//! its replies. Nothing else asks which agent it is. What an agent cannot do is made up for in one
//! place, [`Request::fit`], from the [`Ability`] list of its adapter.
//!
//! An event passes [`Agent::decode`], [`Request::admit`], the hooks, [`Request::fit`] and
//! [`Request::encode`]. The `hook` command calls them in that order.

#![forbid(unsafe_code)]

mod ability;
mod adapters;
mod admit;
mod agent;
mod answer;
mod encode;
mod environment;
mod fit;
mod hold;
mod mcp;
mod once;
mod output;
mod payload;
mod pending;
mod plugins;
mod request;
mod response;
pub mod setup;
mod transcript;

pub use ability::Ability;
pub use adapters::ALL;
pub use agent::{Agent, Role, Trigger};
pub use environment::Environment;
pub use pending::Pending;
pub use plugins::{AgentPlugin, agent_plugins};
pub use request::{Request, Unreadable};
pub use response::Response;

/// The agent called `name`, such as `claude`.
pub fn find(name: &str) -> Option<&'static Agent> {
    ALL.into_iter().find(|agent| agent.name == name)
}
