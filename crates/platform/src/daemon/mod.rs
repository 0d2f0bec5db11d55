//! A process that outlives the one that started it: cutting it loose, watching over it, ending it.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod imp;

pub use imp::{detach, end_group, own_group, prepare, signal, with_channel};

/// How much stack the main thread has, unless the user has lowered that.
pub const MAIN_STACK: usize = if cfg!(windows) { 1 << 20 } else { 8 << 20 };

/// Programs that only start others, and so are never the agent.
const GO_BETWEENS: &str = "sh bash dash ash zsh ksh mksh fish csh tcsh nu busybox pwsh powershell \
    cmd env timeout time nohup nice sudo xargs";

/// A living process.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Process {
    /// Its id.
    pub id: u32,
    /// When it started, in the system's own unit. This tells it from a later one of the same id.
    pub started: u64,
    /// The bytes of memory that it holds.
    pub memory: u64,
    parent: u32,
    name: String,
}

impl Process {
    /// The process with this id, unless it has ended.
    pub fn find(id: u32) -> Option<Self> {
        imp::find(id)
    }

    /// The agent that ran this process as a hook: the nearest ancestor that is no shell.
    pub fn agent() -> Option<Self> {
        let parent = |process: &Self| Self::find(process.parent).filter(|it| it.id != process.id);
        let ancestors = std::iter::successors(Self::find(std::process::id()), parent).skip(1);
        ancestors.take(64).find(|process| !process.is_go_between())
    }

    fn is_go_between(&self) -> bool {
        // A script goes by its own name, but its program is the shell.
        let program = std::fs::read_link(format!("/proc/{}/exe", self.id)).unwrap_or_default();
        let names = [std::path::Path::new(&self.name), &program].map(|path| path.file_stem());
        let is = |known: &str| names.iter().flatten().any(|name| name.eq_ignore_ascii_case(known));
        GO_BETWEENS.split(' ').any(is)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_is_found_until_it_ends() {
        let mut child = crate::process::shell("exit 0").spawn().unwrap();
        child.wait().unwrap();
        assert_eq!(Process::find(child.id()), None);

        let [first, second] = [(); 2].map(|()| Process::find(std::process::id()).unwrap());
        assert_eq!(first.started, second.started);
        assert!(first.memory > 100_000);
    }
}
