//! Running an approved version after its files have changed in the workspace.
//!
//! [`Changes`] lists what differs from the pins. A [`Substitute`] lets commands see the approved
//! files instead. [`restore`] knows the calls that put those files back.

mod changes;
mod mirror;
pub(super) mod restore;
mod substitute;
mod view;

pub(super) use changes::{Change, Changes};
pub(super) use mirror::{Mirror, complaint, replace_word};
pub(super) use substitute::Substitute;
