//! What undo needs to know of a tool call.

use std::fs;
use std::path::{Path, PathBuf};

use hookgate_core::text::shorten;
use hookgate_core::{Context, Tool, ToolCall, digest, json};
use hookgate_platform::fs::resolve;
use hookgate_shell::{Access, AccessKind, Command, Options, Place, Target};
use serde::{Deserialize, Serialize};

use super::beside;
use super::named::NamedPaths;
use super::transcript::Transcript;
use crate::any_path::AnyPath;
use crate::disk::{case, in_real_folder, is_rebuildable};
use crate::entry::Label;
use crate::limits::MAX_NAMED_PATHS;

/// The most links in a row that are followed.
const MAX_LINKS: usize = 8;
/// The most bytes that are kept of a tool's name.
const MAX_NAME: usize = 256;

/// What pairs the event after a call with the one before it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallKey {
    /// The agent's id for the call. Some agents give none.
    pub(super) id: String,
    pub(super) tool: String,
    /// The hash of the arguments, where there is no id.
    pub(super) input: String,
}

impl CallKey {
    /// The key of `call`, or `None` if its tool changes no files. A subagent's calls are events of
    /// their own.
    pub fn of(call: &ToolCall) -> Option<Self> {
        use Tool::{Fetch, Glob, Grep, Read, Task, Todo, WebSearch};

        if matches!(call.tool(), Some(Read | Glob | Grep | Fetch | WebSearch | Task | Todo)) {
            return None;
        }
        let input = call.id.is_empty().then(|| digest::key(format!("{:?}", call.input)));
        Some(Self {
            id: call.id.clone(),
            tool: call.name.clone(),
            input: input.unwrap_or_default(),
        })
    }
}

/// A call that may change files.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Call {
    /// Its summary is empty at first, since that is [added afterwards](crate::Sent::describe).
    pub(crate) label: Label,
    pub(super) key: CallKey,
    pub(super) named: NamedPaths,
    /// Whether it is a file tool, which changes only what it names. Whatever else changes while it
    /// runs or waits for the user's permission is somebody else's doing.
    pub(super) is_file_tool: bool,
    pub(super) transcript: Option<Transcript>,
    /// Whether it is already known that the user will be asked.
    pub is_asked: bool,
}

impl Call {
    /// Finds the paths that `call` names. `None` if its tool changes no files. `id` is that of the
    /// event's record in the audit log.
    pub fn new(call: &ToolCall, cx: &Context, id: &str) -> Option<Self> {
        let (key, analysis) = (CallKey::of(call)?, cx.analysis(call).unwrap_or_default());
        let mut named = NamedPaths::new();
        let mut add = |path: PathBuf, with_content: bool| {
            *named.entry(AnyPath(path)).or_default() |= with_content;
        };
        for access in analysis.local_accesses() {
            let command = access.command.and_then(|by| analysis.commands.get(by));
            let suffix = command.and_then(beside::suffix);
            if !access.kind.changes() && suffix.is_none() {
                continue;
            }
            let paths = expand(&access.path, &cx.project);
            for made in
                suffix.iter().flat_map(|it| paths.iter().map(|path| beside::toggled(path, it)))
            {
                in_real_folder(&made).into_iter().for_each(|path| add(path, false));
            }
            let changed = paths.iter().filter(|_| access.kind.changes());
            for path in changed.flat_map(|path| reached(path, access)) {
                // `tar x` in the home folder names all of it, and is no reason to copy that.
                let is_too_wide = access.kind == AccessKind::Write && cx.home.starts_with(&path);
                add(path, access.recursive && !is_too_wide);
            }
        }
        let cleaned = analysis.commands.iter().filter(|command| cleans_ignored_files(command));
        cleaned.filter_map(|git| git.cwd.exact()).for_each(|folder| add(resolve(folder), true));

        let is_file_tool = matches!(call.tool(), Some(Tool::Write | Tool::Edit | Tool::Patch));
        let is_file_tool = is_file_tool && !named.is_empty();
        let transcript = json::text(&cx.extra, "transcript_path").filter(|_| !call.id.is_empty());
        let transcript = transcript
            .map(|file| Transcript { file: Path::new(file).into(), call_id: call.id.clone() });
        let (agent, tool) = (cx.agent.clone(), shorten(&call.name, MAX_NAME).into());
        let label = Label { id: id.into(), agent, tool, summary: String::new() };
        Some(Self { label, key, named, is_file_tool, transcript, is_asked: false })
    }
}

/// `git clean -x` and `git stash --all` name no path, but they remove ignored folders.
fn cleans_ignored_files(command: &Command) -> bool {
    let has = |spec| Options::parse(spec, command.args()).has("ignored");
    command.program == "git"
        && command.place == Place::Here
        && match command.subcommand() {
            Some("clean") => has("[ignored]|x|X"),
            Some("stash") => has("[ignored]|all|a"),
            _ => false,
        }
}

/// The paths that `target` stands for, as the disk spells them. One with an unknown part stands for none.
fn expand(target: &Target, project: &Path) -> Vec<PathBuf> {
    let Some(written) = target.base().filter(|_| !target.is_unknown()) else { return Vec::new() };
    let base = case::as_listed(written, project);
    if target.exact().is_some() {
        return vec![base];
    }
    let (target, mut folders) = (target.rebased(&base), vec![base]);
    let (mut paths, mut looks_left) = (Vec::new(), MAX_NAMED_PATHS);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten().take(looks_left) {
            looks_left -= 1;
            let (path, name) = (entry.path(), entry.file_name());
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if is_folder && name != ".git" && !is_rebuildable(&path) && target.may_be_within(&path)
            {
                folders.push(path.clone());
            }
            paths.extend(target.may_be(&path).then_some(path));
        }
    }
    paths
}

/// `path` in its real folder, and what it leads to if `access` goes through a link.
fn reached(path: &Path, access: &Access) -> impl Iterator<Item = PathBuf> {
    let follows =
        !matches!(access.kind, AccessKind::Delete | AccessKind::Move) || access.ends_in_slash();
    let target_of =
        move |link: &PathBuf| in_real_folder(&link.parent()?.join(link.read_link().ok()?));
    let is_kernel_file =
        |path: &Path| ["/dev", "/proc", "/sys"].iter().any(|it| path.starts_with(it));
    std::iter::successors(in_real_folder(path), target_of)
        .take(if follows { MAX_LINKS } else { 1 })
        .filter(move |path| path.starts_with("/dev/shm") || !is_kernel_file(path))
}
