//! What is known about the place where a line runs.

use std::path::{Path, PathBuf};

/// The language that a line is written in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Dialect {
    /// `sh`, with the extensions of Bash.
    #[default]
    Posix,
    /// PowerShell.
    PowerShell,
    /// The Windows command prompt.
    Cmd,
}

impl Dialect {
    /// The language of an agent's shell tool, going by the tool's name.
    pub fn of_tool(name: &str) -> Self {
        let is = |other: &str| name.eq_ignore_ascii_case(other);
        if is("powershell") || is("pwsh") { Self::PowerShell } else { Self::Posix }
    }
}

/// Where a line runs. A variable that is not listed here counts as unknown, except for `HOME`,
/// `PWD`, `USER`, `SHELL` and `TMPDIR`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Environment {
    /// The folder that the line starts in.
    pub cwd: PathBuf,
    /// The user's home folder.
    pub home: PathBuf,
    /// What `git rev-parse --show-toplevel` prints there.
    pub git_root: Option<PathBuf>,
    /// Names and values of variables. A later one wins.
    pub variables: Vec<(String, String)>,
    /// The language of the line.
    pub dialect: Dialect,
}

impl Environment {
    /// A POSIX shell in `cwd`. Both paths should be absolute.
    pub fn new(cwd: &Path, home: &Path) -> Self {
        let (cwd, home) = (cwd.to_owned(), home.to_owned());
        Self { cwd, home, git_root: None, variables: Vec::new(), dialect: Dialect::Posix }
    }

    /// This environment with one more known variable.
    #[must_use]
    pub fn with_variable(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// This environment for lines in another language.
    #[must_use]
    pub fn with_dialect(self, dialect: Dialect) -> Self {
        Self { dialect, ..self }
    }

    /// The value that `name` has before the line runs.
    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        let listed = self.variables.iter().rfind(|(known, _)| known == name);
        listed.map(|(_, value)| value.clone()).or_else(|| match name {
            "HOME" => Some(crate::target::slashed(&self.home)),
            "USER" | "LOGNAME" => Some(self.home.file_name()?.to_string_lossy().into()),
            "SHELL" | "BASH" | "0" | "BASH_SOURCE" => Some("sh".into()),
            "TMPDIR" => Some("/tmp".into()),
            "IFS" => Some(" \t\n".into()),
            "RANDOM" | "SRANDOM" | "$" | "!" | "?" | "#" | "BASHPID" | "PPID" | "UID" | "EUID"
            | "SECONDS" | "EPOCHSECONDS" | "HOSTNAME" => Some(crate::mark::GENERATED.into()),
            _ => None,
        })
    }
}
