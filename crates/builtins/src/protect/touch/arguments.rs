//! Reads that the shell analysis cannot be sure of. For a private file, a doubt is enough.

use std::path::Path;

use hookgate_shell::{AccessKind, Analysis, Command, Git, Word, is_listed};

use super::{Reader, Touch};
use crate::protect::search;

/// Programs that take a file's name and leave its content alone, or whose files are all known.
const NAMING_PROGRAMS: &str = "echo printf ls stat test [ [[ file find fd du tree basename dirname \
    realpath readlink cd pushd export local set which grep egrep rg sed awk jq tr xargs true :";
/// The subcommands of git that show, store or overwrite the files that they are given.
const GIT_FILE_COMMANDS: &str = "show diff blame log add cat-file checkout restore hash-object";

/// What the commands of a line may read, besides what the analysis knows of: the folder of a search
/// that names none, and each file that a program of unknown habits is given.
pub fn of_arguments<'a>(analysis: &'a Analysis) -> Vec<Touch<'a>> {
    let mut is_known = vec![false; analysis.commands.len()];
    let known = analysis.accesses.iter().filter(|access| access.kind != AccessKind::Execute);
    known.filter_map(|access| access.command).for_each(|by| is_known[by] = true);

    let mut touches = Vec::new();
    for (index, command) in
        analysis.commands.iter().enumerate().filter(|(index, _)| !is_known[*index])
    {
        let cwd =
            Git::of(command).map_or_else(|| command.cwd.clone(), |git| git.folder(&command.cwd));
        let read = |path: &str| Touch::new(AccessKind::Read, cwd.join(path));
        if let Some(folders) = search::folders(command) {
            let reader = Some(Reader::Command(command));
            touches.extend(folders.into_iter().map(|it| Touch {
                recursive: true,
                reader,
                ..read(it)
            }));
        } else if may_read_arguments(command, analysis.commands.get(index + 1)) {
            // `--env-file=.env`, `HEAD:.env` and `@.env` name files too.
            let names = command
                .args()
                .iter()
                .filter_map(|word| word.as_str().rsplit(['=', ':', '@']).next());
            let exists =
                |touch: &Touch| touch.path.exact().map_or(touch.path.is_glob(), Path::is_file);
            touches.extend(names.map(read).filter(exists));
        }
    }
    touches
}

fn may_read_arguments(command: &Command, next: Option<&Command>) -> bool {
    let is_wrapper =
        next.is_some_and(|next| !next.words.is_empty() && command.args().ends_with(&next.words));
    match command.program.as_str() {
        "git" => {
            command.args().iter().map(Word::as_str).any(|word| is_listed(GIT_FILE_COMMANDS, word))
        }
        program => !is_wrapper && !is_listed(NAMING_PROGRAMS, program),
    }
}
