//! The commands of hookgate itself that only the user may run.

use hookgate_shell::{Command, Options, Word};

use super::Denial;
use super::disk::Disk;

const OPTIONS: &str = "[help]|h|V list [change]|dir|add|revoke|remove? [look]|check|dry-run";

/// Denies `command` if it is hookgate and would change which hooks run.
pub fn check(command: &Command, disk: &Disk) -> Result<(), Denial> {
    if !changes_hooks(command.args()) || !is_hookgate(command, disk) {
        return Ok(());
    }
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

/// Whether the program is hookgate by its name, by a link, or by the name of a variable.
fn is_hookgate(command: &Command, disk: &Disk) -> bool {
    let Some(word) = command.words.first() else { return false };
    let is_linked = |path| {
        let path = command.cwd.join(path);
        let real = path.exact().map(|path| disk.resolve(path));
        real.is_some_and(|real| {
            real.file_stem().is_some_and(|it| it.eq_ignore_ascii_case("hookgate"))
        })
    };
    match word.known() {
        _ if command.program.split('@').next() == Some("hookgate") => true,
        Some(path) => path.contains('/') && is_linked(path),
        None => {
            let is_ours = command.args().first().is_some_and(|it| it.as_str() == "trust");
            command.program.is_empty()
                && (is_ours || word.spelling().to_lowercase().contains("hookg"))
        }
    }
}
