//! Searches: who makes one, and which folders it is of.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hookgate_core::ToolCall;
use hookgate_shell::{AccessKind, Analysis, Command, Git, Options, Target};

use crate::disk::is_deep;

/// The options of grep, ripgrep and `git grep`.
const OPTIONS: &str = "regexp|e= [regexp]|file|f= [recursive]|recursive|r|R [only]|include|glob|iglob|g= \
    count|c [except]|exclude|exclude-dir= [hidden]|hidden|u|.|no-index|untracked files \
    max-count|m= A= B= C= context= type|t= type-add= type-not|T= max-depth|d= color?";

/// Who reads a file.
#[derive(Clone, Copy)]
pub enum Reader<'a> {
    /// An agent's tool that searches or reads many files.
    Tool(&'a ToolCall),
    /// A program, which may be a search.
    Command(&'a Command),
}

/// The options of `command`, if it is a search.
pub fn search_options(command: &Command) -> Option<Options<'_>> {
    let args = match command.program.as_str() {
        "grep" | "egrep" | "fgrep" | "ggrep" | "rg" | "ag" | "ack" => command.args(),
        _ => Git::of(command).filter(|git| git.subcommand == "grep")?.args,
    };
    Some(Options::parse(OPTIONS, args))
}

/// Whether the line searches, and prints only how many lines match in each file.
pub fn counts_matches(analysis: &Analysis) -> bool {
    let mut searches = analysis.commands.iter().filter_map(search_options).peekable();
    searches.peek().is_some() && searches.all(|options| options.has("count"))
}

/// The folders whose files `command` searches, if it is a search of folders.
pub fn searched_folders(command: &Command) -> Option<Vec<Target>> {
    let options = search_options(command).filter(|it| !it.has("files"))?;
    let is_recursive = options.has("recursive") || !command.program.ends_with("grep");
    let named = options.operands.iter().skip(usize::from(!options.has("regexp")));
    let mut folders: Vec<_> = named.map(|word| word.as_str()).collect();
    // With no path, ripgrep searches what is piped to it.
    let reads_pipe = command.stdin.is_some() && command.program == "rg";
    folders.extend((folders.is_empty() && !reads_pipe).then_some("."));
    let cwd = working_folder(command);
    is_recursive.then(|| folders.into_iter().map(|folder| cwd.join(folder)).collect())
}

/// The folders whose files a shell line reads without naming them.
pub fn swept_folders(analysis: &Analysis) -> Vec<PathBuf> {
    let reads = analysis.local_accesses().filter(|it| it.kind == AccessKind::Read);
    let sweeps = reads.filter(|it| it.command.is_some() && (it.recursive || is_deep(&it.path)));
    let searched = analysis.commands.iter().filter_map(searched_folders).flatten();
    let targets = sweeps.map(|access| access.path.clone()).chain(searched);
    let folders: BTreeSet<_> = targets.filter_map(|it| it.base().map(Path::to_owned)).collect();
    folders.into_iter().collect()
}

/// The folder that the paths in the arguments of `command` count from.
pub fn working_folder(command: &Command) -> Target {
    Git::of(command).map_or_else(|| command.cwd.clone(), |git| git.folder(&command.cwd))
}

/// The globs of a tool that reads all the files they match, as Gemini CLI's `read_many_files` does.
pub fn globs_read(call: &ToolCall) -> Option<impl Iterator<Item = &str>> {
    texts_under(call, "include").filter(|_| call.tool().is_none() && call.only_reads())
}

/// The texts in the list that `call` has under `key`.
pub fn texts_under<'c>(
    call: &'c ToolCall,
    key: &str,
) -> Option<impl Iterator<Item = &'c str> + use<'c>> {
    Some(call.input.get(key)?.as_array()?.iter().filter_map(|item| item.as_str()))
}
