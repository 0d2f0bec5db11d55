//! The files that `patch` and `git apply` change, which only the diff names.
//!
//! This is apart from the [analysis](crate::Context::analysis) of a call, since it reads files.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use hookgate_shell::{AccessKind, Analysis, Command, Error, Git, Options, Target};

/// How many files the diffs of one line may change.
const MAX_FILES: usize = 200_000;
/// The largest diff that is read.
const MAX_BYTES: u64 = 64 << 20;

const OPTIONS: &str = "strip|p= directory|d= input|i= [dry-run]|dry-run|check|stat|numstat|cached";

/// The files that would be written by the diffs that `line` applies. A diff may be in the line
/// itself or in a file that the line reads.
///
/// It fails if they name too many files.
pub fn files_written(analysis: &Analysis, line: &str) -> Result<Vec<Target>, Error> {
    let (mut places, mut files) = (Vec::new(), Vec::new());
    for command in &analysis.commands {
        let Some((options, folder)) = applied(command) else { continue };
        let folder = options.values("directory").fold(folder, |up, it| up.join(it.as_str()));
        let strip = options.value("strip").and_then(|count| count.as_str().parse().ok());
        // Without `-p`, git strips the first path component, and `patch` all but the last.
        places.push((
            folder,
            strip.unwrap_or(if command.program == "patch" { usize::MAX } else { 1 }),
        ));
        let operands = options.operands.iter().copied().chain(options.values("input"));
        files.extend(operands.map(|name| command.cwd.join(name.as_str())));
    }
    if places.is_empty() {
        return Ok(Vec::new());
    }
    places.dedup();

    let reads = analysis.accesses.iter().filter(|access| access.kind == AccessKind::Read);
    let files = files.iter().chain(reads.map(|access| &access.path));
    let files: BTreeSet<_> = files.filter_map(Target::exact).collect();
    let mut changed: BTreeSet<_> = names(line).map(String::from).collect();
    for diff in files.into_iter().filter_map(read) {
        changed.extend(names(&diff).map(String::from));
    }
    if places.len() * changed.len() > MAX_FILES {
        return Err(Error::TooMuchWork);
    }
    let written = places.iter().flat_map(|(folder, strip)| {
        let paths = changed.iter().filter_map(|it| it.splitn(strip.saturating_add(1), '/').last());
        paths.map(|path| folder.join(path))
    });
    Ok(written.collect())
}

/// The options of `command` and the folder that it works in, if it applies a diff.
fn applied(command: &Command) -> Option<(Options<'_>, Target)> {
    let (args, folder) = match Git::of(command) {
        Some(git) if matches!(git.subcommand, "apply" | "am") => {
            (git.args, git.folder(&command.cwd))
        }
        None if command.program == "patch" => (command.args(), command.cwd.clone()),
        _ => return None,
    };
    Some((Options::parse(OPTIONS, args), folder)).filter(|(options, _)| !options.is_inert())
}

/// The old and the new name of each file in `diff`.
fn names(diff: &str) -> impl Iterator<Item = &str> {
    let pairs = diff.lines().zip(diff.lines().skip(1));
    pairs
        .filter_map(|(old, new)| Some([old.split_once("--- ")?.1, new.strip_prefix("+++ ")?]))
        .flatten()
        .filter_map(|name| name.split('\t').next())
        .filter(|&name| name != "/dev/null")
}

fn read(path: &Path) -> Option<String> {
    fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= MAX_BYTES)?;
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).into_owned())
}
