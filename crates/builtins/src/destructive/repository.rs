//! What git would find on disk: the repository, and whether a name is a file's or a branch's.

use std::fs;
use std::path::Path;

use hookgate_platform::fs::git_root;
use hookgate_shell::{Target, Word, is_listed};

/// Endings that files have and branches do not.
const FILE_ENDINGS: &str = "c cc cfg conf cpp cs css csv go gradle h hpp html ini ipynb java js \
    json jsx kt log md mjs mod php png py rb rs rst scss sh sql sum svelte svg swift toml ts tsx \
    txt vue xml yaml yml";

/// What the names of branches start with, even of one such as `fix/index.js`.
const BRANCH_KINDS: &str =
    "feature feat fix bugfix hotfix chore release upgrade renovate dependabot origin";

/// Whether git would take the only operand of `checkout` for a path, and not for a commit.
pub fn is_path(word: &Word, folder: &Target) -> bool {
    let text = word.as_str();
    // No branch can be called this.
    let cannot_be_branch = (text.starts_with(['.', '/', ':']) && !text.starts_with("..."))
        || text.contains("/.")
        || text.contains('*')
        || text.ends_with('/')
        || text.ends_with(".lock");
    if cannot_be_branch || word.is_glob() {
        return true;
    }
    let is_among = |list, part: Option<&str>| part.is_some_and(|part| is_listed(list, part));
    let is_named_like_file = !is_among(BRANCH_KINDS, text.split('/').next())
        && (is_among(FILE_ENDINGS, text.rsplit_once('.').map(|(_, ending)| ending))
            || is_among("Makefile Dockerfile", text.rsplit('/').next()));
    match folder.exact().zip(word.known()) {
        Some((folder, name)) => {
            (is_named_like_file || folder.join(name).exists()) && !is_ref(folder, name)
        }
        None => is_named_like_file,
    }
}

/// Whether the repository at `folder` has a branch or tag called `name`, which git would prefer.
fn is_ref(folder: &Path, name: &str) -> bool {
    let Some(mut git) = git_root(folder).map(|root| root.join(".git")) else { return false };
    // A linked worktree points to its own folder, and that points to the shared one.
    if let Ok(pointer) = fs::read_to_string(&git) {
        git = git.with_file_name(pointer.trim_start_matches("gitdir:").trim());
        git = git.join(fs::read_to_string(git.join("commondir")).unwrap_or_default().trim());
    }
    let packed = fs::read_to_string(git.join("packed-refs")).unwrap_or_default();
    ["heads", "tags", "remotes", "remotes/origin"].iter().any(|kind| {
        let reference = format!("refs/{kind}/{name}");
        git.join(&reference).is_file() || packed.contains(&format!(" {reference}\n"))
    })
}
