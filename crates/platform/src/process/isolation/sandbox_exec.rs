//! macOS's `sandbox-exec`. On a system that lacks it, the trial run fails.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Command;

use super::Mount;

/// The arguments of `sandbox-exec`.
#[derive(Debug)]
pub(super) struct Isolation(Vec<OsString>);

impl Isolation {
    pub fn mounting(_: &[Mount]) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn refusing(paths: &[PathBuf]) -> io::Result<Self> {
        let (mut args, mut profile) = (Vec::new(), String::from("(version 1)(allow default)"));
        // As parameters, paths need no escaping.
        for (index, path) in paths.iter().enumerate() {
            let mut parameter = OsString::from(format!("P{index}="));
            parameter.push(path);
            args.extend(["-D".into(), parameter]);
            profile +=
                &format!(r#"(deny file-read-data process-exec* (subpath (param "P{index}")))"#);
        }
        args.extend(["-p".into(), profile.into()]);
        Ok(Self(args))
    }

    pub fn apply(&self, command: Command) -> Command {
        let mut sandbox = Command::new("/usr/bin/sandbox-exec");
        sandbox.args(&self.0);
        crate::process::wrap(sandbox, &command)
    }
}
