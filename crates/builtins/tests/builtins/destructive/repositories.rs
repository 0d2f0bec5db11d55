//! The rules that ask git, on real repositories. Only git's own commands are run, in scratch folders.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use hookgate_core::ToolCall;
use tempfile::TempDir;

use super::{context, ruling_on};

/// A repository with the files `a`, `b` and `src/c`, and a branch `other` that changes `a` and adds `n`.
struct Repository {
    home: TempDir,
}

impl Repository {
    fn new() -> Self {
        let repository = Self { home: TempDir::new().unwrap() };
        fs::create_dir(repository.root()).unwrap();
        let identity = "[user]\nname = t\nemail = t@example.com\n[init]\ndefaultBranch = main\n";
        fs::write(repository.home.path().join(".gitconfig"), identity).unwrap();
        repository.run(
            "git init; mkdir src; echo 1 | tee a b src/c; git add .; git commit -m one
             git switch -c other; echo 2 | tee a n; git add .; git commit -m two; git switch main",
        );
        repository
    }

    fn root(&self) -> PathBuf {
        hookgate_platform::fs::resolve(self.home.path()).join("app")
    }

    #[track_caller]
    fn run(&self, script: &str) -> &Self {
        let mut sh = Command::new("sh");
        sh.args(["-ec", script]).current_dir(self.root()).env_clear();
        sh.env("HOME", self.home.path()).env("PATH", std::env::var_os("PATH").unwrap());
        let output = sh.output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        self
    }

    /// Asserts the ruling on each of `lines`.
    #[track_caller]
    fn rules(&self, expected: &str, lines: &[&str]) -> &Self {
        let cx = context(self.root().parent().unwrap(), self.root());
        for line in lines {
            assert_eq!(ruling_on(&ToolCall::shell(line), &cx), expected, "{line}");
        }
        self
    }

    /// Runs each of `lines` as an agent would: only if it passes.
    #[track_caller]
    fn follows(&self, lines: &[&str]) -> &Self {
        lines.iter().fold(self, |repository, line| repository.rules("pass", &[line]).run(line))
    }

    fn in_conflict() -> Self {
        let repository = Self::new();
        repository.run("echo 3 > a; git commit -am three; ! git merge other");
        repository
    }
}

#[test]
fn paths_are_checked_out_where_nothing_would_be_lost() {
    Repository::new()
        .run("echo edit >> b; echo new > untracked; mv src/c ../c")
        .rules(
            "pass",
            &[
                "git checkout -- a",
                "git checkout a",
                "git checkout other a n",
                "git restore --source=other -SW a",
                "git restore src",
                "cd src && git checkout HEAD -- c ../a",
                "git status; git diff > /tmp/x.patch; git -C src checkout -- . && make > log",
                "git fetch && git checkout other -- a && git checkout other -- n",
            ],
        )
        .rules(
            "git-discard",
            &[
                "git checkout -- b",
                "git checkout .",
                "git checkout other -- a b",
                "git restore '[ab]'",
                "git restore *",
                "git checkout -- a && git checkout -- b",
                "git checkout -- no-such-file",
                "git checkout -- \"$file\"",
                "git checkout no-such-branch -- a",
            ],
        );
}

#[test]
fn the_answer_does_not_count_if_the_line_could_change_it() {
    Repository::new().rules("pass", &["git restore a"]).rules(
        "git-discard",
        &[
            "echo x >> a; git restore a",
            "cp ~/work a && git restore a",
            "npm run format && git restore a",
            "sh fix.sh; git restore a",
            "git stash pop && git restore a",
            "git add . && git restore -SW .",
            "git fetch && git checkout other -- .",
            "GIT_WORK_TREE=../x git restore a",
            "git --work-tree=../x restore a",
            "ssh box git -C ~/app restore a",
        ],
    );
}

#[test]
fn what_status_alone_would_not_show_is_not_lost() {
    let repository = Repository::new();
    repository
        .run("echo staged > a; git add a")
        .rules("pass", &["git checkout -- a", "git restore -s other a"])
        .rules("git-discard", &["git checkout HEAD -- a", "git restore -SW a"])
        .run("git reset --hard; echo mine > n; echo n > .git/info/exclude")
        .rules("git-discard", &["git checkout other -- n", "git restore -s other ."])
        .run("git update-index --assume-unchanged b; echo hidden > b")
        .rules("git-discard", &["git restore b"])
        .run("mv a ../a; mkdir a; echo mine > a/file")
        .rules("git-discard", &["git restore a"]);
}

#[test]
fn a_side_of_a_conflict_may_be_taken() {
    Repository::in_conflict()
        .run("echo edit >> b")
        .rules("pass", &["git checkout --ours a", "git restore --theirs -- a"])
        .rules("pass", &["git checkout --theirs a && git add a && git checkout --ours src"])
        .rules(
            "git-discard",
            &["git checkout --ours b", "git checkout --theirs .", "git checkout -m a"],
        );
}

#[test]
fn a_clean_worktree_may_be_removed_by_force() {
    Repository::new()
        .run("git worktree add ../second other")
        .rules("pass", &["git worktree remove --force ../second", "git worktree remove -f second"])
        .rules("git-force-switch", &["touch ../second/x; git worktree remove -f ../second"])
        .run("echo new > ../second/x")
        .rules(
            "git-force-switch",
            &["git worktree remove -f ../second", "git worktree remove -f nil"],
        );
}

#[test]
fn git_runs_no_program_that_the_repository_names() {
    let repository = Repository::new();
    repository
        .run(
            r#"printf '#!/bin/sh\ntouch "%s/ran"\n' "$HOME" > ../spy; chmod +x ../spy
            git clone . inner; git -C inner switch other; git add inner; git commit -m inner
            for r in . inner; do (cd $r
              echo '* filter=one diff=one' > .git/info/attributes; echo 'b filter=two' >> .git/info/attributes
              for key in core.fsmonitor core.pager filter.one.clean filter.two.process diff.one.textconv; do
                git config $key "$HOME/spy"
              done
              cp "$HOME/spy" .git/hooks/post-index-change; touch -t 200001010000 a b
            ); done"#,
        )
        .rules("pass", &["git checkout other -- a b"])
        .rules("git-discard", &["git restore ."])
        .rules("pass", &["rm -rf inner"]);
    assert!(!repository.home.path().join("ran").exists());
    // The repository does name a program, which plain `git status` runs.
    repository.run("git status || true; test -e ../ran");
}

#[test]
fn a_nested_repository_is_kept_while_it_has_unpushed_work() {
    let all = ["rm -rf vendor", "rm -rf vendor/lib", "rm -rf vendor/*", "cd vendor && rm -r lib/"];
    let history = ["rm -rf vendor/lib/.git", "find vendor -name .git -exec rm -rf {} +"];
    Repository::new()
        .run("git clone . vendor/lib; mkdir -p vendor/plain/.git; ln -s vendor/lib link")
        .rules("pass", &all)
        .run("echo new > vendor/lib/x")
        .rules("nested-repo", &all)
        .rules("pass", &history)
        .run("cd vendor/lib; git add x; git commit -m x")
        .rules("nested-repo", &all)
        .rules("nested-repo", &history)
        .rules("pass", &["rm -rf vendor/plain vendor/lib/src link", "find . -name '*.o' -delete"])
        .run("git -C vendor/lib push origin HEAD:pushed")
        .rules("pass", &all)
        .run("cd vendor/lib; echo edit >> a; git stash")
        .rules("nested-repo", &all);
}

#[test]
fn each_safer_way_passes_and_works() {
    let edited = || {
        let repository = Repository::new();
        repository.run("echo mine | tee a n");
        repository
    };
    let is_kept = "git stash show -p -u | grep mine";
    edited().follows(&["git stash -u", "git reset --keep other"]).run("grep 2 a").run(is_kept);
    edited().follows(&["git clean -n", "git stash -u"]).run("test ! -e n").run(is_kept);
    edited().follows(&["git stash -u", "git switch other"]).run(is_kept);
    edited().follows(&["git stash", "git stash pop"]).run("grep mine a");
    edited()
        .rules("git-discard", &["git checkout other -- a n"])
        .follows(&["git stash push -u -- a n", "git checkout other -- a n"])
        .run("grep 2 a; grep 2 n")
        .run(is_kept);
    Repository::in_conflict().follows(&["git checkout --theirs -- a"]).run("grep -x 2 a");
    Repository::in_conflict().follows(&["git merge --abort"]).run("grep -x 3 a");
    Repository::new()
        .run("git clone --bare . ../remote; git remote add origin ../remote; git fetch")
        .follows(&["git commit --amend -m new", "git push --force-with-lease origin main"])
        .follows(&["git gc", "git clone --no-local . ../fresh"])
        .run("git -C ../remote log -1 main | grep new; git cat-file -e 'HEAD@{1}'");
}
