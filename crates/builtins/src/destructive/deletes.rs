//! Judges a recursive delete by where it lands.

use std::env;
use std::path::{Path, PathBuf};

use hookgate_core::Context;
use hookgate_platform::fs::{git_root, resolve};
use hookgate_shell::{Access, AccessKind, Analysis, Place, Target, is_listed};

use super::rules::Rule;

const TEMPORARY: &str = "/tmp /var/tmp /private/tmp /private/var/tmp /dev/shm";

/// The folders at the top that are the system's.
const SYSTEM: &str = "bin boot dev etc lib lib32 lib64 opt proc run sbin snap sys usr var private \
    applications library system windows programdata program";

/// What holds no history of its own in `.git`: what an interrupted command leaves behind, and what
/// a fetch brings back.
const GIT_LEFTOVERS: &str = "rebase-merge rebase-apply sequencer refs/original filter-repo rr-cache \
    refs/remotes logs/refs/remotes lfs/tmp gc.log gc.pid FETCH_HEAD ORIG_HEAD MERGE_HEAD";

/// The names of files that tools make again by themselves, wherever they lie.
const CACHES: &str = "*.pyc *.pyo *.py[co] *.py[cod] __pycache__ .pytest_cache .mypy_cache .ruff_cache \
    .eslintcache *.tsbuildinfo *.o *.class *.tmp .DS_Store .ds_store ._* Thumbs.db *:Zone.Identifier";

/// A path of more names is not looked up on disk.
const MAX_NAMES: usize = 48;

/// How many accesses after a move are searched for a delete of what was moved.
const MOVE_LOOKAHEAD: usize = 16;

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
        let (home, folder) = (cx.home.clone(), cx.project.clone());
        let cwd = if cwd == folder { folder.clone() } else { resolve(cwd) };
        let is_below_home = |folder: &&Path| !home.starts_with(folder);
        let folders = TEMPORARY.split(' ').map(PathBuf::from).chain([resolve(&env::temp_dir())]);
        let temporary: Vec<_> =
            folders.filter(|folder| *folder != home && folder.parent().is_some()).collect();

        let current = git_root(&cwd).filter(is_below_home);
        let root = if cwd == folder { current } else { git_root(&folder) };
        let project = [root, Some(&folder), current].into_iter().flatten().find(is_below_home);
        let worktree = current.filter(|root| root.join(".git").is_file());
        let projects: Vec<_> = project.into_iter().chain(worktree).map(Path::to_owned).collect();
        let is_scratch = |root: &&Path| {
            !root.starts_with(&folder) && temporary.iter().any(|it| root.starts_with(it))
        };
        let roots = project.into_iter().chain(current.filter(|root| !is_scratch(root)));
        Self { roots: roots.map(Path::to_owned).collect(), home, projects, temporary }
    }

    pub fn judge(&self, access: &Access, analysis: &Analysis) -> Option<Rule> {
        if access.path.is_new() {
            return None;
        }
        if access.place == Place::Host {
            return self.rule_on_host(&access.path);
        }
        let target = resolved(access);
        let from = access.command.and_then(|by| analysis.commands[by].cwd.exact());
        let is_neighbour = || from.is_some_and(|from| self.is_neighbour(&target, access, from));
        let rule =
            self.rule_for(&target).or_else(|| is_neighbour().then_some(Rule::DeleteOutside))?;
        if target.is_unknown() {
            return Some(Rule::DeleteUnknown);
        }
        let is_cache =
            target.to_string().rsplit('/').next().is_some_and(|it| is_listed(CACHES, it));
        (!is_cache).then_some(rule)
    }

    /// Judges a delete on another host, which has no project, whatever its paths are called.
    fn rule_on_host(&self, target: &Target) -> Option<Rule> {
        let (home, temporary) = (self.home.clone(), self.temporary.clone());
        let host = Self { home, temporary, projects: Vec::new(), roots: Vec::new() };
        let is_like_project = self.projects.iter().any(|project| target.may_be_within(project));
        let rule = host.rule_for(target).or(is_like_project.then_some(Rule::DeleteOutside))?;
        Some(if target.is_unknown() { Rule::DeleteUnknown } else { rule })
    }

    /// Whether `target` lies inside the project.
    pub fn holds(&self, target: &Target) -> bool {
        self.projects.iter().any(|project| target.is_under(project))
    }

    /// Whether `target` lies in a temporary folder, and not in a project or a home folder there.
    pub fn is_scratch(&self, target: &Target) -> bool {
        target.is_new() || (!self.holds(target) && self.rule_for(target).is_none())
    }

    /// Whether a line climbs out of a project that lies in a temporary folder. What it finds there
    /// is more likely another project than scratch.
    fn is_neighbour(&self, target: &Target, access: &Access, from: &Path) -> bool {
        let Some(project) = self.projects.first() else { return false };
        let is_temporary = self.temporary.iter().any(|folder| project.starts_with(folder));
        if !is_temporary || !is_short(from) || self.holds(target) {
            return false;
        }
        let from = resolve(from);
        match from.starts_with(project) {
            true => access
                .spelling
                .trim_start_matches(['"', '\''])
                .trim_start_matches("./")
                .starts_with(".."),
            false => {
                project.starts_with(&from)
                    && target.is_under(&from)
                    && !self.temporary.contains(&from)
            }
        }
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
        } else if self.holds(target) || self.temporary.iter().any(is_scratch) {
            None
        } else if is_system(target) && !is_in(&self.home) {
            Some(Rule::DeleteSystem)
        } else {
            Some(Rule::DeleteOutside)
        }
    }
}

/// The moves whose destination the line then deletes.
pub fn moved_and_deleted(accesses: &[Access]) -> impl Iterator<Item = &Access> {
    accesses.windows(2).enumerate().filter_map(|(at, pair)| {
        let to =
            pair[1].path.base().filter(|to| pair[0].kind == AccessKind::Move && is_short(to))?;
        let deletes = |later: &Access| {
            later.kind == AccessKind::Delete && later.recursive && later.path.may_contain(to)
        };
        accesses[at..].iter().take(MOVE_LOOKAHEAD).any(deletes).then_some(&pair[0])
    })
}

/// The path with the links on the way to it followed. A link at its end is only unlinked.
pub fn resolved(access: &Access) -> Target {
    let target = &access.path;
    let base = target.base().filter(|base| base.is_absolute() && is_short(base));
    let Some(base) = base else { return target.clone() };
    target.rebased(&match base.parent().zip(base.file_name()) {
        Some((parent, name)) if target.exact().is_some() && !access.ends_in_slash() => {
            resolve(parent).join(name)
        }
        _ => resolve(base),
    })
}

fn is_short(path: &Path) -> bool {
    path.components().nth(MAX_NAMES).is_none()
}

fn is_system(target: &Target) -> bool {
    let base = target.base().map(Path::to_string_lossy).unwrap_or_default().to_lowercase();
    let top = base.split(['/', ' ']).nth(1).unwrap_or_default();
    top.is_empty() || is_listed(SYSTEM, top)
}

fn harms_history(target: &Target, git: &Path) -> bool {
    let is_leftover = || {
        target.to_string().ends_with(".lock")
            || GIT_LEFTOVERS
                .split_whitespace()
                .any(|name| target.base().is_some_and(|base| base.starts_with(git.join(name))))
    };
    target.may_be(git) || (target.is_under(git) && !is_leftover())
}
