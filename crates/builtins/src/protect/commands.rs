//! The commands that only the user may run: hookgate's own, and those that undo its set-up.

use std::cell::LazyCell;
use std::path::Path;

use hookgate_core::guarded::{AgentProgram, Switch};
use hookgate_shell::{AccessKind, Analysis, Command, Options, Word, is_listed};
use serde_json::json;

use crate::denial::Denial;
use crate::disk::Disk;

const OPTIONS: &str = "[help]|h|V list [change]|dir|add|revoke|remove? check [look]|json|dry-run";

/// Denies a line that runs a command of hookgate's that is only for the user, or that runs one of
/// the `agents` so as to switch its hooks off.
pub fn check(analysis: &Analysis, agents: &[AgentProgram], disk: &Disk) -> Result<(), Denial> {
    let is_copied = LazyCell::new(|| {
        let read = analysis.accesses.iter().filter(|access| access.kind == AccessKind::Read);
        read.filter_map(|access| access.path.exact()).any(|path| is_binary(path) && path.is_file())
    });
    let mut suspects = analysis.commands.iter().filter(|command| is_for_the_user(command.args()));
    let ours = suspects.find(|command| is_hookgate(command, &is_copied, disk));
    let undoes_setup = |command: &&Command| {
        uninstalls(command) || agents.iter().any(|agent| switches_hooks_off(command, agent))
    };
    let Some(command) = ours.or_else(|| analysis.commands.iter().find(undoes_setup)) else {
        return Ok(());
    };
    let reason = format!(
        "`{}` changes which hooks run, overrules them or takes work back, which only the user \
         may do. Ask them to run it in a terminal of their own.",
        hookgate_core::text::shorten(&command.to_string(), 200)
    );
    Err(Denial::new("command", reason))
}

/// Whether hookgate with these arguments does more than look.
fn is_for_the_user(args: &[Word]) -> bool {
    let mut operands = args.iter().filter(|word| !word.as_str().starts_with('-'));
    let options = || Options::parse(OPTIONS, args);
    let changes = match operands.next().map(Word::known) {
        // These start hookgate's background jobs, which read undo's store.
        _ if args.first().is_some_and(|it| it.as_str().starts_with("--hookgate-")) => true,
        Some(Some("undo")) => !options().has("list"),
        Some(Some("trust")) => {
            options().last_of(&["list", "check"]).is_none() || options().has("change")
        }
        Some(Some("setup" | "import")) => options().last_of(&["look", "check"]).is_none(),
        Some(Some("plugin")) => {
            operands.next().is_some_and(|it| !matches!(it.as_str(), "list" | "help"))
        }
        Some(Some("allow" | "disable" | "enable") | None) => true,
        Some(Some(_)) | None => false,
    };
    changes && !options().is_inert()
}

/// Whether the program is hookgate by its name, by a link, by a copy that the line makes, or by
/// the name of a variable.
fn is_hookgate(
    command: &Command,
    is_copied: &LazyCell<bool, impl FnOnce() -> bool>,
    disk: &Disk,
) -> bool {
    let Some(word) = command.words.first() else { return false };
    let is_linked =
        |path| command.cwd.join(path).exact().is_some_and(|it| is_binary(&disk.resolve(it)));
    match word.known() {
        _ if command.program.split('@').next() == Some("hookgate") => true,
        Some(path) => path.contains('/') && (is_linked(path) || **is_copied),
        None => {
            let is_ours = command.args().first().is_some_and(|it| it.as_str() == "trust");
            command.program.is_empty()
                && (is_ours || word.spelling().to_lowercase().contains("hookg"))
        }
    }
}

/// Whether it has a package manager remove the binary.
fn uninstalls(command: &Command) -> bool {
    let managers = "cargo brew npm pnpm yarn bun pip pip3 pipx uv";
    is_listed(managers, &command.program)
        && has_arguments(command, "uninstall|remove|rm hookgate|hookgate-cli")
}

fn switches_hooks_off(command: &Command, agent: &AgentProgram) -> bool {
    let is_set = |switch: &Switch| {
        let mut values = command.env.iter().filter(|(name, _)| Some(&**name) == switch.variable());
        values.any(|(name, value)| switch.is_off(&json!({ "env": { name: value.as_str() } })))
    };
    command.program == agent.name
        && (agent.arguments.iter().any(|words| has_arguments(command, words))
            || agent.switches.iter().any(is_set))
}

/// Whether `command` has these `words`, which are written as in [`AgentProgram::arguments`].
fn has_arguments(command: &Command, words: &str) -> bool {
    let has = |word: &str| {
        let mut args = command.args().iter().map(Word::as_str);
        args.any(|arg| word.strip_prefix('*').map_or(arg == word, |part| arg.contains(part)))
    };
    words
        .split(' ')
        .all(|word| word.strip_prefix('!').map_or_else(|| word.split('|').any(has), |it| !has(it)))
}

fn is_binary(path: &Path) -> bool {
    path.file_stem().is_some_and(|name| name.eq_ignore_ascii_case("hookgate"))
}
