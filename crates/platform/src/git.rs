//! Asking git about a repository that is not trusted.
//!
//! A repository's settings can name programs that git starts even when it only looks: a file
//! monitor, filters, hooks, and what fetches the missing objects of a partial clone.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::process::{self, Limits, Output};

const LIMITS: Limits = Limits { time: Duration::from_secs(3), output: 64 << 20 };

/// What git prints for `args` in `folder`. None if it fails, is too slow or prints no UTF-8.
///
/// It starts no program that the repository names, provided that the subcommand is `status` or
/// plumbing that reads no file of the worktree. `status` does not look into submodules.
pub fn ask(folder: &Path, args: &[&str]) -> Option<String> {
    let mut git = command(folder);
    match args {
        ["status", options @ ..] => {
            for key in filter_settings(folder)?.split_terminator('\0') {
                git.args(["-c", &format!("{key}=")]);
            }
            git.args(["status", "--ignore-submodules=dirty"]).args(options)
        }
        _ => git.args(args),
    };
    let output = process::run(git, b"", LIMITS).ok().filter(|output| output.code == 0)?;
    String::from_utf8(output.stdout).ok()
}

/// The content of the objects with these `ids`, in their order. None if git fails or lacks one.
pub fn objects(folder: &Path, ids: &[&str]) -> Option<Vec<Vec<u8>>> {
    let mut git = command(folder);
    git.args(["cat-file", "--batch=%(objectsize)"]);
    let output = process::run(git, (ids.join("\n") + "\n").as_bytes(), LIMITS).ok()?;
    let mut rest = output.stdout.as_slice();
    let next = |_| {
        let (size, after) = rest.split_at(rest.iter().position(|&c| c == b'\n')?);
        let (content, after) =
            after[1..].split_at_checked(str::from_utf8(size).ok()?.parse().ok()?)?;
        rest = after.strip_prefix(b"\n")?;
        Some(content.to_vec())
    };
    ids.iter().map(next).collect()
}

fn command(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("-C").arg(folder).args(["--no-optional-locks", "-c", "core.fsmonitor="]);
    git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
    git
}

/// The names of the settings that define filters. None if one of them cannot be set with `-c`.
fn filter_settings(folder: &Path) -> Option<String> {
    let mut git = command(folder);
    git.args(["config", "-z", "--name-only", "--get-regexp", r"^filter\."]);
    // It exits with 1 when there are none.
    let Output { code: 0 | 1, stdout, .. } = process::run(git, b"", LIMITS).ok()? else {
        return None;
    };
    String::from_utf8(stdout).ok().filter(|keys| !keys.contains('='))
}
