//! What a shell line touches: the accesses of its analysis, with what the disk adds to them.

use hookgate_core::vocabulary::Field;
use hookgate_core::{Context, ToolCall};
use hookgate_shell::{Access, AccessKind, Analysis, Command, Git, Place, Word, is_listed};
use serde_json::Value;

use super::{Content, Disk, Reader, Touch};

/// The subcommands of git that replace files of the folder that it works in.
const CHECKS_OUT: &str = "am checkout cherry-pick clean merge pull rebase reset restore revert \
    sparse-checkout stash switch";

/// What a shell line touches, or a tool that is known only by its arguments.
pub fn of_line<'a>(
    analysis: &'a Analysis,
    call: &ToolCall,
    cx: &Context,
    disk: &Disk,
) -> Vec<Touch<'a>> {
    let (mut touches, start) = (Vec::new(), cx.cwd_of(call));
    for (index, access) in analysis.accesses.iter().enumerate() {
        let command = access.command.map(|by| &analysis.commands[by]);
        // A patch is judged by its text, which `patch_in_line` gives.
        if access.place != Place::Here
            || (call.command().is_some() && command.is_some_and(applies_patch))
        {
            continue;
        }
        let mut touch =
            Touch { access: Some(access), ..Touch::new(access.kind, access.path.clone()) };
        // A new link to a folder brings all that is in it.
        let links =
            access.kind == AccessKind::Write && command.is_some_and(|it| it.program == "ln");
        touch.recursive = access.recursive || links;
        touch.follows |= access.ends_in_slash();
        match access.kind {
            AccessKind::Write if is_only_the_folder(&analysis.accesses, index) => continue,
            AccessKind::Write => touch.content = written(analysis, index),
            AccessKind::Metadata if command.is_some_and(|it| it.program == "touch") => {
                touch.content = Content::Appended("");
            }
            AccessKind::Read => touch.reader = command.map(Reader::Command),
            _ => {}
        }
        let cwd = command.and_then(|command| command.cwd.exact()).unwrap_or(&start);
        touches.extend(touch.in_both_readings(cwd, &access.spelling, disk));
    }
    touches
}

/// The folder in which git replaces files. Which ones cannot be told, but in a guarded folder all
/// are guarded.
pub fn of_checkout<'a>(command: &Command) -> Option<Touch<'a>> {
    let git = Git::of(command).filter(|git| is_listed(CHECKS_OUT, git.subcommand))?;
    let only_looks = |word: &Word| match git.subcommand {
        "stash" => matches!(word.as_str(), "list" | "show"),
        "clean" => matches!(word.as_str(), "-n" | "--dry-run"),
        _ => word.as_str() == "--help",
    };
    let folder = git.folder(&command.cwd);
    (folder.exact().is_some() && !git.args.first().is_some_and(only_looks))
        .then(|| Touch::new(AccessKind::Write, folder))
}

/// The patch that a line hands to Codex's `apply_patch` program, and where it is applied.
pub fn patch_in_line(
    analysis: &Analysis,
    call: &ToolCall,
    cx: &Context,
) -> Option<(ToolCall, Context)> {
    let cwd = analysis
        .commands
        .iter()
        .find(|it| applies_patch(it))?
        .cwd
        .exact()
        .unwrap_or(&cx.cwd)
        .to_owned();
    let patch = ToolCall::new("apply_patch", Value::Null).with(Field::Patch, call.command()?);
    Some((patch, Context { cwd, ..cx.clone() }))
}

fn applies_patch(command: &Command) -> bool {
    matches!(&*command.program, "apply_patch" | "applypatch")
}

/// `cp a b` writes `b` or `b/a`, and the analysis lists both. The disk tells which.
fn is_only_the_folder(accesses: &[Access], index: usize) -> bool {
    let (this, mut later) = (&accesses[index], accesses[index + 1..].iter().take(2));
    this.path.exact().is_some_and(|folder| {
        let is_inside = |next: &Access| {
            (next.kind, next.command) == (this.kind, this.command) && next.path.is_under(folder)
        };
        later.any(is_inside) && folder.is_dir()
    })
}

/// What the write at `index` leaves behind.
fn written<'a>(analysis: &'a Analysis, index: usize) -> Content<'a> {
    let (earlier, access) = (&analysis.accesses[..index], &analysis.accesses[index]);
    let command = access.command.map(|by| &analysis.commands[by]);
    match (&access.text, command.map_or("", |command| &command.program), command) {
        (Some(text), ..) if access.appends => Content::Appended(text),
        (Some(text), ..) => Content::Text(text),
        (None, "sed" | "gsed" | "perl" | "sd", Some(command)) => Content::Rewritten(command),
        (None, "cp" | "mv" | "install" | "rsync" | "ln", _) => {
            let is_source = |it: &&Access| {
                it.command == access.command
                    && it.kind != AccessKind::Write
                    && it.kind != AccessKind::Delete
            };
            let later = analysis.accesses.get(index + 1).filter(|it| it.kind == AccessKind::Link);
            let source = later.into_iter().chain(earlier.iter().rev().take(3)).find(is_source);
            let source = source.and_then(|source| source.path.exact());
            source.map_or(Content::Unknown, |source| Content::Copy(source.into(), earlier))
        }
        _ => Content::Unknown,
    }
}
