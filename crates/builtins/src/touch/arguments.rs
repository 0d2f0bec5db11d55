//! Reads that the shell analysis cannot be sure of. For a file that must not be read, a doubt is
//! enough.

use std::path::Path;

use hookgate_shell::{AccessKind, Analysis, Command, Git, Place, Target, Word, is_listed};

use super::search::{searched_folders, working_folder};
use super::{Reader, Touch};

/// Programs that take a file's name and leave its content alone, or whose files are all known.
const NAMING_PROGRAMS: &str = "echo printf ls stat test [ [[ file find fd du tree basename dirname \
    realpath readlink cd pushd export local set which cat grep egrep rg sed awk jq tr xargs true : source .";
/// The subcommands of git that show, store or overwrite the files that they are given.
const GIT_FILE_COMMANDS: &str = "show diff blame log add cat-file checkout restore hash-object";
/// How the options begin with which `git log` shows no line of a file.
const LISTING_OPTIONS: &str = "--all --date --diff-filter --follow --format --full-history --graph \
    --max-count --name- --oneline --pretty --since --stat -n";
/// A long option or a `name=` loads the file after it if its name has one of these.
const LOADING_WORDS: [&str; 10] =
    ["env", "key", "cert", "conf", "cred", "ident", "secret", "pass", "netrc", "var-file"];

/// What the commands of a line may read, besides what the analysis knows of: the folder of a search
/// that names none, and each file that an unknown program is given other than to load it.
pub fn of_arguments<'a>(analysis: &'a Analysis) -> Vec<Touch<'a>> {
    let mut is_known = vec![false; analysis.commands.len()];
    let known = analysis.accesses.iter().filter(|access| access.kind != AccessKind::Execute);
    known.filter_map(|access| access.command).for_each(|by| is_known[by] = true);

    let mut touches = Vec::new();
    let commands = analysis.commands.iter().enumerate();
    for (index, command) in
        commands.filter(|(index, it)| !is_known[*index] && it.place == Place::Here)
    {
        let read = |path| Touch::new(AccessKind::Read, path);
        if let Some(folders) = searched_folders(command) {
            let reader = Some(Reader::Command(command));
            touches.extend(folders.into_iter().map(|it| Touch {
                recursive: true,
                reader,
                ..read(it)
            }));
        } else if may_read_arguments(command, analysis.commands.get(index + 1)) {
            let exists = |path: &Target| path.exact().map_or(path.is_glob(), Path::is_file);
            let shown = files_in_arguments(command).filter(|&(_, is_loaded)| !is_loaded);
            touches.extend(shown.map(|(path, _)| path).filter(exists).map(read));
        }
    }
    touches
}

/// Whether `command` names `path` only to load it, as with `--env-file .env` or `ssh -i key`.
pub fn is_loaded_by(command: &Command, path: &Target) -> bool {
    let mut uses = files_in_arguments(command).filter(|(named, _)| named == path).peekable();
    uses.peek().is_some() && uses.all(|(_, is_loaded)| is_loaded)
}

/// What each argument of `command` would be as a path, and whether that is only loaded.
fn files_in_arguments(command: &Command) -> impl Iterator<Item = (Target, bool)> {
    let cwd = working_folder(command);
    command.words.array_windows().map(move |[previous, word]| {
        // `--env-file=.env`, `HEAD:.env` and `@.env` name files too.
        let (before, name) =
            word.as_str().rsplit_once(['=', ':', '@']).unwrap_or(("", word.as_str()));
        let is_loaded = match before {
            "" => previous.as_str().starts_with('-') && loads(&command.program, previous.as_str()),
            _ => word.as_str()[before.len()..].starts_with('=') && loads(&command.program, before),
        };
        (cwd.join(name), is_loaded)
    })
}

/// Whether `program` loads the file that it is given with `option`.
fn loads(program: &str, option: &str) -> bool {
    match option {
        // Docker's `--secret id=env,src=.env`.
        _ if option.starts_with("id=") => option.ends_with(",src") || option.ends_with(",source"),
        _ if option.contains('=') || program == "git" => false,
        "-i" | "-F" => is_listed("ssh scp sftp ssh-copy-id", program),
        "-e" | "-f" => {
            program.contains("dotenv")
                || is_listed("npx bunx env-cmd foreman heroku honcho", program)
        }
        "-K" | "-E" => program == "curl",
        _ => {
            let name = option.to_ascii_lowercase();
            LOADING_WORDS.iter().any(|word| name.contains(word))
        }
    }
}

fn may_read_arguments(command: &Command, next: Option<&Command>) -> bool {
    let is_wrapper =
        next.is_some_and(|next| !next.words.is_empty() && command.args().ends_with(&next.words));
    match command.program.as_str() {
        "git" if Git::of(command).is_some_and(|git| only_lists_commits(&git)) => false,
        "git" => {
            command.args().iter().map(Word::as_str).any(|word| is_listed(GIT_FILE_COMMANDS, word))
        }
        program => !is_wrapper && !is_listed(NAMING_PROGRAMS, program),
    }
}

/// Whether `git` is a `git log` that shows no line of a file.
pub fn only_lists_commits(git: &Git<'_>) -> bool {
    let is_listing = |word: &str| {
        !word.starts_with('-')
            || word == "--"
            || word[1..].parse::<u32>().is_ok()
            || LISTING_OPTIONS.split(' ').any(|option| word.starts_with(option))
    };
    git.subcommand == "log" && git.args.iter().all(|word| word.known().is_some_and(is_listing))
}
