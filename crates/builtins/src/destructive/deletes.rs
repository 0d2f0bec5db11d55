//! Judges a recursive delete by where it lands.

use std::env;
use std::path::{Path, PathBuf};

use hookgate_core::Context;
use hookgate_platform::fs::resolve;
use hookgate_shell::{Access, Target};

use super::git::root_of;
use super::rules::Rule;

const TEMPORARY: &str = "/tmp /var/tmp /private/tmp /private/var/tmp /dev/shm";

/// The folders at the top that are the system's.
const SYSTEM: &str = "bin boot dev etc lib lib32 lib64 opt proc run sbin snap sys usr var private \
    applications library system windows programdata program";

/// What git leaves behind when it is interrupted, and tells its user to remove.
const GIT_LEFTOVERS: &str = "rebase-merge rebase-apply sequencer refs/original filter-repo";

/// A longer path is not looked up on disk.
const MAX_RESOLVED: usize = 1024;

/// The folders that tell a harmless delete from a harmful one, with their links resolved.
pub struct Places {
    home: PathBuf,
    /// The project, and the linked worktree that the agent is in. Inside them, deletes are fine.
    projects: Vec<PathBuf>,
    /// Those, and the repository that the agent is in. Each must survive, along with its `.git`.
    roots: Vec<PathBuf>,
    temporary: Vec<PathBuf>,
}

impl Places {
    pub fn new(cx: &Context, cwd: &Path) -> Self {
        let (home, folder, cwd) = (resolve(&cx.home), resolve(&cx.project), resolve(cwd));
        let is_below_home = |folder: &&Path| !home.starts_with(folder);
        let folders = TEMPORARY.split(' ').map(PathBuf::from).chain([resolve(&env::temp_dir())]);
        let temporary: Vec<_> =
            folders.filter(|folder| *folder != home && folder.parent().is_some()).collect();

        let current = root_of(&cwd).filter(is_below_home);
        let project =
            [root_of(&folder), Some(&folder), current].into_iter().flatten().find(is_below_home);
        let worktree = current.filter(|root| root.join(".git").is_file());
        let projects: Vec<_> = project.into_iter().chain(worktree).map(Path::to_owned).collect();
        let is_scratch = |root: &&Path| {
            !root.starts_with(&folder) && temporary.iter().any(|it| root.starts_with(it))
        };
        let roots = project.into_iter().chain(current.filter(|root| !is_scratch(root)));
        Self { roots: roots.map(Path::to_owned).collect(), home, projects, temporary }
    }

    pub fn judge(&self, access: &Access) -> Option<Rule> {
        let target = resolved(access);
        let rule = self.rule_for(&target)?;
        Some(if target.is_unknown() { Rule::DeleteUnknown } else { rule })
    }

    fn rule_for(&self, target: &Target) -> Option<Rule> {
        let emptied = target.emptied();
        let removes = |path: &Path| {
            target.may_contain(path) || emptied.as_ref().is_some_and(|it| it.may_contain(path))
        };
        let is_in = |folder: &PathBuf| target.is_under(folder);
        let is_scratch = |folder: &PathBuf| {
            let holds_home = self.home.starts_with(folder) && target.is_under(&self.home);
            !holds_home && (is_in(folder) || target.exact() == Some(folder))
        };
        if removes(&self.home) {
            Some(if is_system(target) { Rule::DeleteSystem } else { Rule::DeleteHome })
        } else if self.roots.iter().any(|root| removes(root)) {
            Some(Rule::DeleteProject)
        } else if self.roots.iter().any(|root| harms_history(target, &root.join(".git"))) {
            Some(Rule::DeleteGit)
        } else if self.projects.iter().any(is_in) || self.temporary.iter().any(is_scratch) {
            None
        } else if is_system(target) && !is_in(&self.home) {
            Some(Rule::DeleteSystem)
        } else {
            Some(Rule::DeleteOutside)
        }
    }
}

/// The path with the links on the way to it followed. A link at its end is only unlinked.
fn resolved(access: &Access) -> Target {
    let target = &access.path;
    let base =
        target.base().filter(|base| base.is_absolute() && base.as_os_str().len() <= MAX_RESOLVED);
    let Some(base) = base else { return target.clone() };
    let spelling = access.spelling.trim_end_matches(['"', '\'', '.']);
    target.rebased(&match base.parent().zip(base.file_name()) {
        Some((parent, name)) if target.exact().is_some() && !spelling.ends_with('/') => {
            resolve(parent).join(name)
        }
        _ => resolve(base),
    })
}

fn is_system(target: &Target) -> bool {
    let base = target.base().map(Path::to_string_lossy).unwrap_or_default().to_lowercase();
    let top = base.split(['/', ' ']).nth(1).unwrap_or_default();
    top.is_empty() || SYSTEM.split_whitespace().any(|folder| folder == top)
}

fn harms_history(target: &Target, git: &Path) -> bool {
    let is_leftover = || {
        target.to_string().ends_with(".lock")
            || GIT_LEFTOVERS.split(' ').any(|name| target.exact() == Some(&git.join(name)))
    };
    target.may_be(git) || (target.is_under(git) && !is_leftover())
}
