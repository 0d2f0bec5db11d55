//! Judges git commands, reading each one's options as git does.

use std::fs;
use std::path::Path;

use hookgate_shell::{Command, Git, Options, Target, Word};

use super::rules::Rule;

/// Endings that files have and branches do not.
const FILE_ENDINGS: &str = "c cc cfg conf cpp cs css csv go gradle h hpp html ini ipynb java js json jsx \
    kt log md mjs mod php png py rb rs rst scss sh sql sum svelte svg swift toml ts tsx txt vue xml yaml yml";

/// The root of the repository that `folder` is in.
pub fn root_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

/// The options of each subcommand that can lose work. Harmless ones are listed where they take a
/// value, or where their name starts like a harmful one's.
fn options_of(subcommand: &str) -> Option<&'static str> {
    Some(match subcommand {
        "reset" => "hard merge soft mixed keep [help]|h",
        "clean" => "force|f dry-run|n interactive|i exclude|e= [help]|h",
        "checkout" => {
            "force|f [new]|b|B|orphan= pathspec-from-file= conflict= track|t? [side]|ours|theirs [help]|h"
        }
        "restore" => "staged|S worktree|W source|s= pathspec-from-file= conflict= [help]|h",
        "switch" => {
            "force|f|discard-changes create|c= force-create|C= orphan= conflict= track|t? [help]|h"
        }
        "stash" => "message|m= [help]|h",
        "push" | "send-pack" => {
            "force|f mirror dry-run|n force-with-lease? force-if-includes delete|d push-option|o= repo= \
             receive-pack|exec= [help]|h"
        }
        "worktree" | "checkout-index" => "force|f prefix= [help]|h",
        "read-tree" => "reset u dry-run|n",
        "rm" => "force|f dry-run|n|cached [help]|h",
        "reflog" | "update-ref" => "all d dry-run|n expire= m= [help]|h",
        _ => return None,
    })
}

pub fn judge(command: &Command) -> Option<Rule> {
    let git = Git::of(command)?;
    let options = Options::parse(options_of(git.subcommand)?, git.args);
    let (first, forced) =
        (options.operands.first().map_or("", |word| word.as_str()), options.has("force"));
    let names_stash = || {
        options.operands.iter().any(|word| {
            word.as_str().trim_start_matches("refs/").split('@').next() == Some("stash")
        })
    };
    let (rule, is_broken) = match git.subcommand {
        _ if options.is_inert() => return None,
        "reset" => {
            let mode = options.last_of(&["hard", "merge", "soft", "mixed", "keep"]);
            (Rule::GitReset, matches!(mode, Some("hard" | "merge")))
        }
        "read-tree" => (Rule::GitReset, options.has("reset") && options.has("u")),
        "clean" => {
            let needs_no_force =
                git.settings().any(|(key, value)| key == "clean.requireforce" && !is_true(value));
            (Rule::GitClean, forced || (needs_no_force && !options.has("interactive")))
        }
        "checkout" if checks_out_paths(&options, &git.folder(&command.cwd)) => {
            (Rule::GitDiscard, true)
        }
        "checkout" | "switch" => (Rule::GitForceSwitch, forced),
        "worktree" => (Rule::GitForceSwitch, forced && first == "remove"),
        "restore" => {
            let has_paths = !options.operands.is_empty() || options.has("pathspec-from-file");
            (Rule::GitDiscard, has_paths && (options.has("worktree") || !options.has("staged")))
        }
        "checkout-index" => (Rule::GitDiscard, forced && !options.has("prefix")),
        "rm" => (
            Rule::GitDiscard,
            forced
                && options
                    .operands
                    .iter()
                    .any(|path| matches!(&*path.to_string(), "." | "./" | "*" | ":/")),
        ),
        "stash" => {
            (Rule::GitStashDrop, matches!(first, "drop" | "clear") && options.separator != Some(0))
        }
        "update-ref" => (Rule::GitStashDrop, options.has("d") && names_stash()),
        "reflog" => {
            let expires_all = options.has("all")
                && options
                    .value("expire")
                    .is_some_and(|when| matches!(when.as_str(), "now" | "all" | "0"));
            (
                Rule::GitStashDrop,
                matches!(first, "delete" | "expire" | "drop") && (names_stash() || expires_all),
            )
        }
        _ => (Rule::GitForcePush, overwrites_remote(&git, &options)),
    };
    is_broken.then_some(rule)
}

fn is_true(value: &str) -> bool {
    ["true", "yes", "on", "1"].iter().any(|word| value.eq_ignore_ascii_case(word))
}

fn overwrites_remote(git: &Git, options: &Options) -> bool {
    let is_trunk = |name: &str| matches!(name.trim_start_matches("refs/heads/"), "main" | "master");
    let is_forced = |refspec: &str| {
        refspec.starts_with('+')
            || refspec.strip_prefix(':').is_some_and(is_trunk)
            || (options.has("delete") && is_trunk(refspec))
    };
    let is_set_to = |(key, value): (String, &str)| {
        key.starts_with("remote.")
            && ((key.ends_with(".mirror") && is_true(value))
                || (key.ends_with(".push") && is_forced(value)))
    };
    options.has("force")
        || options.has("mirror")
        || options.operands.iter().any(|refspec| is_forced(refspec.as_str()))
        || git.settings().any(is_set_to)
}

fn checks_out_paths(options: &Options, folder: &Target) -> bool {
    match (options.separator, &options.operands[..]) {
        _ if options.has("pathspec-from-file") => true,
        (Some(before), operands) => before < operands.len(),
        (None, []) => false,
        (None, _) if options.has("new") => false,
        (None, [only]) => options.has("side") || is_path(only, folder),
        (None, _) => true,
    }
}

/// Whether git would take the only operand of `checkout` for a path, and not for a commit.
fn is_path(word: &Word, folder: &Target) -> bool {
    let text = word.as_str();
    // No branch can be called this.
    let is_no_ref = (text.starts_with(['.', '/', ':']) && !text.starts_with("..."))
        || text.contains("/.")
        || text.contains('*')
        || text.ends_with('/')
        || text.ends_with(".lock");
    if is_no_ref || word.is_glob() {
        return true;
    }
    let ending = text.rsplit_once('.').map(|(_, ending)| ending);
    let is_named_like_file = FILE_ENDINGS.split_whitespace().any(|known| Some(known) == ending)
        || text.ends_with("Makefile")
        || text.ends_with("Dockerfile");
    match folder.exact().zip(word.known()) {
        Some((folder, name)) => {
            (is_named_like_file || folder.join(name).exists()) && !is_ref(folder, name)
        }
        None => is_named_like_file,
    }
}

/// Whether the repository at `folder` has a branch or tag called `name`, which git would prefer.
fn is_ref(folder: &Path, name: &str) -> bool {
    let Some(mut git) = root_of(folder).map(|root| root.join(".git")) else { return false };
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
