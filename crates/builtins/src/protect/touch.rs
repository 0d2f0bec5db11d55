//! A call of any tool as the paths that it touches.

use std::path::{Path, PathBuf};

use hookgate_core::vocabulary::Field;
use hookgate_core::{Context, Tool, ToolCall};
use hookgate_shell::{Access, AccessKind, Analysis, Command, Target, Word};
use serde_json::Value;

use super::content::Content;
use super::disk::Disk;
use super::search::{self, Reader};

/// The arguments in which tools that we do not know, such as an MCP server's, name files.
const PATH_KEYS: &str = "path paths file files file_path filePath filename source destination";
/// Such a tool changes them if its name has one of these words.
const CHANGING_VERBS: &str = "write edit create delete remove move rename append replace patch";
/// Programs that take a file's name and leave its content alone, or whose files are all known.
const NAMING_PROGRAMS: &str = "echo printf ls stat test [ [[ file find fd du tree basename dirname \
    realpath readlink cd pushd export local set which grep egrep rg sed awk jq tr xargs true :";
/// The subcommands of git that show, store or overwrite the files that they are given.
const GIT_FILE_COMMANDS: &str = "show diff blame log add cat-file checkout restore hash-object";

/// One use of one path, or of all that a glob stands for.
#[derive(Clone)]
pub struct Touch<'a> {
    pub kind: AccessKind,
    pub path: Target,
    /// Whether it is done to all that is under the path too.
    pub recursive: bool,
    /// Whether it is done to what a link at the end of the path leads to.
    pub follows: bool,
    /// What is there afterwards.
    pub content: Content<'a>,
    /// Who reads it, in case that is only a search.
    pub reader: Option<Reader<'a>>,
}

impl<'a> Touch<'a> {
    fn new(kind: AccessKind, path: Target) -> Self {
        let removes = matches!(kind, AccessKind::Delete | AccessKind::Move);
        let content = if removes { Content::Gone } else { Content::Unknown };
        Self { kind, path, recursive: false, follows: !removes, content, reader: None }
    }

    /// The path, with wildcards and gaps taken for names. That much of it is sure.
    pub fn as_written(&self) -> PathBuf {
        self.path.exact().map_or_else(|| self.path.to_string().into(), Path::to_owned)
    }

    /// Programs fold `link/..` away, and the system climbs from where the link leads: both count.
    fn and_climbed(
        self,
        cwd: &Path,
        spelling: &str,
        disk: &Disk,
    ) -> impl Iterator<Item = Self> + use<'a> {
        let climbs = spelling.trim_start_matches(['.', '/']).contains("/..");
        let climbed = climbs.then(|| Target::of(&disk.resolve(&cwd.join(spelling))));
        climbed.map(|path| Self { path, ..self.clone() }).into_iter().chain([self])
    }
}

/// What a tool other than the shell touches. A patch does so through its `parts`.
pub fn of_tool<'a>(
    call: &'a ToolCall,
    parts: &'a [ToolCall],
    cx: &Context,
    disk: &Disk,
) -> Vec<Touch<'a>> {
    let calls = if parts.is_empty() { std::slice::from_ref(call) } else { parts };
    let patch_lines = || call.text(Field::Patch).unwrap_or_default().lines();
    let moved_to: Vec<_> = patch_lines()
        .filter_map(|line| line.trim().strip_prefix("*** Move to:"))
        .map(str::trim)
        .collect();
    let mut touches = Vec::new();
    for call in calls {
        let (kind, content) = match call.tool() {
            // A part shows only the changed lines of a file that the patch renames.
            Some(_) if call.path().is_some_and(|path| moved_to.contains(&path)) => {
                (AccessKind::Write, Content::Unknown)
            }
            Some(Tool::Write) => match call.text(Field::Content) {
                Some(text) => (AccessKind::Write, Content::Text(text)),
                None => (AccessKind::Delete, Content::Gone),
            },
            Some(Tool::Edit) => (AccessKind::Write, Content::Edited(call.edits())),
            None if is_changing(&call.name) => (AccessKind::Write, Content::Unknown),
            None | Some(Tool::Read | Tool::Grep) => (AccessKind::Read, Content::Unknown),
            Some(_) => continue,
        };
        let is_search = call.tool() == Some(Tool::Grep);
        let mut paths = paths(call);
        paths.extend((is_search && paths.is_empty()).then_some("."));
        // pi takes `@path` for `path`.
        for path in
            paths.into_iter().flat_map(|path| path.strip_prefix('@').into_iter().chain([path]))
        {
            let touch = Touch {
                recursive: is_search || kind == AccessKind::Delete,
                content: content.clone(),
                reader: is_search.then_some(Reader::Tool(call)),
                ..Touch::new(kind, Target::of(&cx.resolve(path)))
            };
            touches.extend(touch.and_climbed(&cx.cwd, path, disk));
        }
    }
    touches
}

fn is_changing(tool: &str) -> bool {
    let tool = tool.to_ascii_lowercase();
    CHANGING_VERBS.split(' ').any(|verb| tool.contains(verb))
}

fn paths(call: &ToolCall) -> Vec<&str> {
    let values: Vec<_> = match call.tool() {
        Some(_) => call.get(Field::Path).into_iter().collect(),
        None => PATH_KEYS.split(' ').filter_map(|key| call.input.get(key)).collect(),
    };
    let items = values
        .into_iter()
        .flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    items.filter_map(Value::as_str).collect()
}

/// What a shell line touches.
pub fn of_line<'a>(
    analysis: &'a Analysis,
    call: &ToolCall,
    cx: &Context,
    disk: &Disk,
) -> Vec<Touch<'a>> {
    let (mut touches, start) = (Vec::new(), cx.cwd_of(call));
    for (index, access) in analysis.accesses.iter().enumerate() {
        let command = access.command.map(|by| &analysis.commands[by]);
        let mut touch = Touch::new(access.kind, access.path.clone());
        // A new link to a folder brings all that is in it.
        let links =
            access.kind == AccessKind::Write && command.is_some_and(|it| it.program == "ln");
        touch.recursive = access.recursive || links;
        touch.follows |= access.spelling.trim_end_matches(['"', '\'', '.']).ends_with('/');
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
        touches.extend(touch.and_climbed(cwd, &access.spelling, disk));
    }
    touches
}

/// The patch that a line hands to Codex's `apply_patch` program, and where it is applied.
pub fn patch_in_line(
    analysis: &Analysis,
    call: &ToolCall,
    cx: &Context,
) -> Option<(ToolCall, Context)> {
    let is_it = |command: &&Command| matches!(&*command.program, "apply_patch" | "applypatch");
    let cwd = analysis.commands.iter().find(is_it)?.cwd.exact().unwrap_or(&cx.cwd).to_owned();
    let patch = ToolCall::new("apply_patch", Value::Null).with(Field::Patch, call.command()?);
    Some((patch, Context { cwd, ..cx.clone() }))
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
        let read = |path: &str| Touch::new(AccessKind::Read, command.cwd.join(path));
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
    let is_in = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    let is_wrapper =
        next.is_some_and(|next| !next.words.is_empty() && command.args().ends_with(&next.words));
    match command.program.as_str() {
        "git" => command.args().iter().map(Word::as_str).any(|word| is_in(GIT_FILE_COMMANDS, word)),
        program => !is_wrapper && !is_in(NAMING_PROGRAMS, program),
    }
}
