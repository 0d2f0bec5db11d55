//! Whether the whole environment is among what is sent.

use hookgate_shell::{Command, Place};

use super::scripts;
use crate::flow::prints_environment;

/// Whether `command` prints the environment of this machine.
pub fn is_printed_by(command: &Command) -> bool {
    let is_jq = command.program == "jq"
        && command.args().iter().any(|it| matches!(it.as_str(), "env" | "$ENV"));
    command.place == Place::Here
        && (prints_environment(command) || is_jq || scripts::prints_environment(command))
}
