//! The commands that only the user may run: hookgate's own, and those that undo its set-up.

use std::cell::LazyCell;
use std::path::Path;

use hookgate_shell::{AccessKind, Analysis, Command, Options, Word};

use super::Denial;
use super::disk::Disk;

const OPTIONS: &str = "[help]|h|V list [change]|dir|add|revoke|remove? [look]|check|json|dry-run";

/// Denies a line that runs hookgate so as to change which hooks run.
pub fn check(analysis: &Analysis, disk: &Disk) -> Result<(), Denial> {
    let is_copied = LazyCell::new(|| {
        let read = analysis.accesses.iter().filter(|access| access.kind == AccessKind::Read);
        read.filter_map(|access| access.path.exact()).any(|path| is_binary(path) && path.is_file())
    });
    let mut suspects = analysis.commands.iter().filter(|command| changes_hooks(command.args()));
    let ours = suspects.find(|command| is_hookgate(command, &is_copied, disk));
    let Some(command) = ours.or_else(|| analysis.commands.iter().find(|it| undoes_setup(it)))
    else {
        return Ok(());
    };
    let reason = format!(
        "`{}` changes which hooks run, which only the user may do. Ask them to run it in a \
         terminal of their own.",
        hookgate_core::text::shorten(&command.to_string(), 200)
    );
    Err(Denial { rule: "command", reason })
}

fn changes_hooks(args: &[Word]) -> bool {
    let mut operands = args.iter().filter(|word| !word.as_str().starts_with('-'));
    let options = || Options::parse(OPTIONS, args);
    let changes = match operands.next().map(Word::known) {
        Some(Some("trust")) => !options().has("list") || options().has("change"),
        Some(Some("setup" | "import")) => !options().has("look"),
        Some(Some("plugin")) => {
            operands.next().is_some_and(|it| !matches!(it.as_str(), "list" | "help"))
        }
        Some(Some("disable" | "enable") | None) => true,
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

/// Whether it has a package manager remove the binary, or an agent switch its own hooks off.
fn undoes_setup(command: &Command) -> bool {
    let has = |word| command.args().iter().any(|it| it.as_str() == word);
    match &*command.program {
        "cargo" | "brew" => has("uninstall") && (has("hookgate") || has("hookgate-cli")),
        "codex" => has("features") && has("disable") && (has("hooks") || has("codex_hooks")),
        "claude" => has("config") && has("set") && has("disableAllHooks") && !has("false"),
        _ => false,
    }
}

fn is_binary(path: &Path) -> bool {
    path.file_stem().is_some_and(|name| name.eq_ignore_ascii_case("hookgate"))
}
