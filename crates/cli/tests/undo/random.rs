//! Random calls between random edits of the user's, undone in a random order.
//!
//! It goes through the library, once with a watcher and once walking, as macOS does.
//! `HOOKGATE_TEST_SEEDS` raises the number of seeds.

use std::collections::BTreeSet;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use fastrand::Rng;
use hookgate::undo::{Error, Selection};
use hookgate::{Prompt, Session, ToolCall, ToolResult};

use super::tree::{Item, Tree, tree};
use crate::support::Sandbox;

struct Trial {
    sandbox: Sandbox,
    session: Session,
    rng: Rng,
}

/// A call that changed something.
struct Made {
    id: String,
    before: Tree,
    after: Tree,
}

fn differences<'a>(one: &'a Tree, other: &'a Tree) -> BTreeSet<&'a PathBuf> {
    one.keys().chain(other.keys()).filter(|&path| one.get(path) != other.get(path)).collect()
}

impl Trial {
    fn new(seed: u64) -> Self {
        println!("seed {seed}");
        let sandbox = Sandbox::new();
        if seed.is_multiple_of(3) {
            sandbox.write(".gitignore", "b\n");
        }
        let builder = Session::builder(&sandbox.project).home(&sandbox.home);
        // This program serves no jobs, so with a process per event it gets no watcher.
        let builder = if seed.is_multiple_of(2) { builder } else { builder.process_per_event() };
        let mut trial =
            Self { session: builder.build().unwrap(), sandbox, rng: Rng::with_seed(seed) };
        trial.change_files(20);
        trial
    }

    fn tree(&self) -> Tree {
        tree(&self.sandbox.project)
    }

    /// Few names, so that changes meet.
    fn path(&mut self) -> PathBuf {
        let names = (0..self.rng.usize(1..4)).map(|_| ["a", "b", "c"][self.rng.usize(..3)]);
        self.sandbox.project.join(PathBuf::from_iter(names))
    }

    /// Tries up to `most` operations. Many fail, such as writing to a folder.
    fn change_files(&mut self, most: usize) {
        for _ in 0..self.rng.usize(1..=most) {
            let (path, other, content) = (self.path(), self.path(), [self.rng.u8(b'a'..b'h'); 3]);
            let remove = || fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
            _ = match self.rng.usize(..12) {
                0..3 => fs::write(&path, content),
                3..5 => fs::create_dir_all(&path),
                5 => remove(),
                6 => remove().and_then(|()| fs::write(&path, content)),
                7 => fs::rename(&path, other),
                8 => symlink(["a", "b/c", "none"][self.rng.usize(..3)], &path),
                9 => {
                    fs::set_permissions(&path, Permissions::from_mode(self.rng.u32(0o700..0o1000)))
                }
                10 => remove().and_then(|()| fs::create_dir(&path)),
                _ => path.metadata().and_then(|old| {
                    fs::write(&path, content)?;
                    File::open(&path)?.set_modified(old.modified()?)
                }),
            };
        }
    }

    fn call(&mut self) -> Option<Made> {
        let (call, before) = (ToolCall::shell("make"), self.tree());
        // The user's edits come between turns. Within one, undo would give `b` up.
        if self.sandbox.project.join(".gitignore").exists() {
            _ = self.session.user_prompt_submit(&Prompt::new("Go on."));
        }
        let entries = self.session.history().entries().unwrap().len();
        assert_eq!(self.session.pre_tool_use(&call).effects.notices, [""; 0]);
        self.change_files(8);
        _ = self.session.post_tool_use(&call, &ToolResult::new(""));

        let (after, listed) = (self.tree(), self.session.history().entries().unwrap());
        assert_eq!(listed.len() - entries, usize::from(before != after));
        (before != after).then(|| Made { id: listed[0].entry.label.id.clone(), before, after })
    }

    /// Undoes one call in whatever state the tree is, and checks all that undo promises.
    fn undo(&mut self, Made { id, before, after }: &Made) {
        let (history, now, changed) =
            (self.session.history(), self.tree(), differences(before, after));
        let undo = |id: &str, force| {
            history.undo(history.plan(&Selection::Id(id.into()), &[])?, force, "test")
        };
        let is_foreign =
            |&path: &&PathBuf| ![before.get(path), after.get(path)].contains(&now.get(path));
        let is_blocked = |path: &Path| {
            let is_no_folder =
                |it: &Path| self.tree().get(it).is_some_and(|it| !matches!(it, Item::Folder(_)));
            path.ancestors().skip(1).any(is_no_folder)
        };
        let outcome = match undo(id, false) {
            Err(Error::ChangedSince(_)) => {
                assert!(changed.iter().any(|path| is_foreign(path) || is_blocked(path)));
                assert_eq!(self.tree(), now);
                undo(id, true).unwrap()
            }
            outcome => {
                assert!(!changed.iter().any(is_foreign));
                outcome.unwrap()
            }
        };

        let undone = self.tree();
        let is_parent =
            |path: &Path| !now.contains_key(path) && changed.iter().any(|it| it.starts_with(path));
        for path in differences(&now, &undone) {
            assert!(changed.contains(path) || is_parent(path), "{path:?} was touched");
        }
        for &path in changed.iter().filter(|&&path| undone.get(path) != before.get(path)) {
            let holds_others = undone.keys().any(|it| it.parent() == Some(path));
            assert!(holds_others || is_blocked(path), "{path:?} was not restored");
            assert!(outcome.left.iter().any(|(left, _)| *left == self.sandbox.project.join(path)));
        }
        if now != undone && self.rng.bool() {
            undo(&outcome.entry.label.id, false).unwrap();
            assert!(differences(&now, &self.tree()).into_iter().all(|path| is_parent(path)));
        }
    }
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("HOOKGATE_TEST_SEEDS").map_or(40, |count| count.parse().unwrap())
}

#[test]
fn in_any_order_among_the_user_s_edits() {
    for mut trial in seeds().map(Trial::new) {
        let mut calls = Vec::new();
        for _ in 0..10 {
            calls.extend(trial.call());
            if trial.rng.bool() {
                trial.change_files(3);
            }
        }
        trial.rng.shuffle(&mut calls);
        for call in calls {
            trial.undo(&call);
            if trial.rng.usize(..4) == 0 {
                trial.call();
            }
        }
    }
}

#[test]
fn newest_first_or_all_at_once() {
    for mut trial in seeds().map(Trial::new) {
        let (first, history) = (trial.tree(), trial.session.history());
        let mut calls: Vec<_> = (0..10).filter_map(|_| trial.call()).collect();
        let undo = |selection| {
            history.undo(history.plan(&selection, &[]).unwrap(), false, "test").unwrap()
        };
        for call in calls.split_off(calls.len().div_ceil(2)).iter().rev() {
            undo(Selection::Newest);
            assert_eq!(trial.tree(), call.before);
        }
        undo(Selection::Since(SystemTime::UNIX_EPOCH));
        assert_eq!(trial.tree(), first);
    }
}
