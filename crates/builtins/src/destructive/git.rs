//! Judges git commands, reading each one's options as git does.

use hookgate_shell::{Command, Git, Options, Word};

use super::repository::is_path;
use super::rules::Rule::{
    self, GitClean, GitDiscard, GitForcePush, GitForceSwitch, GitPrune, GitReset, GitStashDrop,
};

/// The options of each subcommand that can lose work. Harmless ones are listed where they take a
/// value, or where their name starts like a harmful one's.
pub fn options_of(subcommand: &str) -> Option<&'static str> {
    Some(match subcommand {
        "reset" => "hard merge soft mixed keep [help]|h",
        "clean" => "force|f dry-run|n interactive|i exclude|e= [help]|h",
        "checkout" => {
            "force|f [new]|b|B|orphan= pathspec-from-file= [side]|ours|theirs|2|3 conflict= track|t? \
             unified|U|inter-hunk-context= [help]|h"
        }
        "restore" => {
            "staged|S worktree|W source|s= [side]|ours|theirs pathspec-from-file= conflict= [help]|h"
        }
        "switch" => "force|f|discard-changes create|c|force-create|C|orphan= track|t? [help]|h",
        "stash" => "message|m= [help]|h",
        "push" | "send-pack" => {
            "force|f mirror dry-run|n force-with-lease? force-if-includes delete|d \
             push-option|o|repo|receive-pack|exec= [help]|h"
        }
        "worktree" | "checkout-index" => "force|f prefix= [help]|h",
        "read-tree" => "reset u dry-run|n",
        "rm" => "force|f dry-run|n|cached [help]|h",
        "reflog" | "update-ref" => "all d dry-run|n expire= expire-unreachable= m= [help]|h",
        "gc" => "[expire]|prune? [help]|h",
        "prune" => "dry-run|n expire= [help]|h",
        _ => return None,
    })
}

pub fn judge(command: &Command) -> Option<Rule> {
    let git = Git::of(command)?;
    let subcommand = git.subcommand.to_ascii_lowercase();
    let options = Options::parse(options_of(&subcommand)?, git.args);
    let parsed = Parsed { command, git, options };
    let has = |option| parsed.options.has(option);
    match (&*subcommand, parsed.action()) {
        _ if parsed.options.is_inert() => None,
        ("reset", _) if parsed.resets_files() => Some(GitReset),
        ("read-tree", _) if has("reset") && has("u") => Some(GitReset),
        ("clean", _) if has("force") || parsed.cleans_without_force() => Some(GitClean),
        ("checkout", _) if parsed.checks_out_paths() => Some(GitDiscard),
        ("restore", _) if parsed.restores_files() => Some(GitDiscard),
        ("checkout-index", _) if has("force") && !has("prefix") => Some(GitDiscard),
        ("rm", _) if has("force") && parsed.names_everything() => Some(GitDiscard),
        ("checkout" | "switch", _) | ("worktree", "remove") if has("force") => Some(GitForceSwitch),
        ("stash", "drop" | "clear") => Some(GitStashDrop),
        ("update-ref", _) if has("d") && parsed.names_stash() => Some(GitStashDrop),
        ("reflog", "delete" | "expire" | "drop") if parsed.names_stash() => Some(GitStashDrop),
        ("reflog", "expire") if has("all") && parsed.is_now("expire") => Some(GitStashDrop),
        ("reflog", "expire") | ("gc", _)
            if parsed.is_now("expire") || parsed.is_now("expire-unreachable") =>
        {
            Some(GitPrune)
        }
        ("reflog", "drop") => Some(GitPrune),
        ("prune", _) if !has("expire") || parsed.is_now("expire") => Some(GitPrune),
        ("gc", _)
            if parsed.git.settings().any(|(key, value)| {
                key.starts_with("gc.") && key.contains("expire") && is_now(value)
            }) =>
        {
            Some(GitPrune)
        }
        ("push" | "send-pack", _) if parsed.overwrites_remote() => Some(GitForcePush),
        _ => None,
    }
}

/// A git command with its subcommand's options.
struct Parsed<'c> {
    command: &'c Command,
    git: Git<'c>,
    options: Options<'c>,
}

impl Parsed<'_> {
    fn operands(&self) -> impl Iterator<Item = &str> {
        self.options.operands.iter().map(|word| word.as_str())
    }

    /// The subcommand's own subcommand, such as `drop`.
    fn action(&self) -> &str {
        self.operands().next().filter(|_| self.options.separator != Some(0)).unwrap_or_default()
    }

    fn resets_files(&self) -> bool {
        let mode = self.options.last_of(&["hard", "merge", "soft", "mixed", "keep"]);
        matches!(mode, Some("hard" | "merge"))
    }

    fn cleans_without_force(&self) -> bool {
        let lifts_need = |(key, value): (String, _)| key == "clean.requireforce" && !is_true(value);
        !self.options.has("interactive") && self.git.settings().any(lifts_need)
    }

    fn checks_out_paths(&self) -> bool {
        // The value of `--track` or `--recurse-submodules`, written apart from it, is no commit.
        let is_value = matches!(self.action(), "direct" | "inherit" | "on-demand" | "checkout");
        let Options { operands, separator, .. } = &self.options;
        match (separator, &operands[usize::from(is_value)..]) {
            _ if self.options.has("pathspec-from-file") => true,
            (Some(before), _) => *before < operands.len(),
            _ if self.options.has("new") => false,
            (None, [only]) => {
                self.options.has("side") || is_path(only, &self.git.folder(&self.command.cwd))
            }
            (None, operands) => !operands.is_empty(),
        }
    }

    fn restores_files(&self) -> bool {
        let has = |option| self.options.has(option);
        let has_paths = !self.options.operands.is_empty() || has("pathspec-from-file");
        has_paths && (has("worktree") || !has("staged"))
    }

    fn names_everything(&self) -> bool {
        let is_all = |path: &&Word| matches!(&*path.to_string(), "." | "./" | "*" | ":/");
        self.options.operands.iter().any(is_all)
    }

    fn names_stash(&self) -> bool {
        self.operands()
            .any(|name| name.trim_start_matches("refs/").split('@').next() == Some("stash"))
    }

    /// Whether `option` sets a time of expiry that spares nothing.
    fn is_now(&self, option: &str) -> bool {
        self.options.value(option).is_some_and(|time| is_now(time.as_str()))
    }

    fn overwrites_remote(&self) -> bool {
        let has = |option| self.options.has(option);
        let is_forced = |refspec: &str| {
            let deleted = refspec.strip_prefix(':').or(has("delete").then_some(refspec));
            let deleted = deleted.map(|name| name.trim_start_matches("refs/heads/"));
            refspec.starts_with('+') || matches!(deleted, Some("main" | "master"))
        };
        let forces = |(key, value): (String, &str)| match key
            .strip_prefix("remote.")
            .and_then(|key| key.rsplit('.').next())
        {
            Some("mirror") => is_true(value),
            Some("push") => is_forced(value),
            _ => false,
        };
        has("force")
            || has("mirror")
            || self.operands().any(is_forced)
            || self.git.settings().any(forces)
    }
}

fn is_now(time: &str) -> bool {
    matches!(time, "now" | "all" | "0")
}

fn is_true(value: &str) -> bool {
    ["true", "yes", "on", "1"].iter().any(|word| value.eq_ignore_ascii_case(word))
}
