//! Takes the lines of private files out of a tool's result.
//!
//! A line goes if the output [labels](super::labels) it with a private file's name, or if it has
//! the [content](super::lines) of a private line and is not from another file that has the same.

use std::cell::{LazyCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};

use hookgate_core::{Context, ToolCall, ToolResult, json, path};
use hookgate_platform::fs::git_root;
use hookgate_shell::{Access, AccessKind, Analysis, Git, is_listed, usual_name};
use serde_json::Value;

use super::calls::VIEWERS;
use super::labels::{self, Line, is_like_path};
use super::lines::{self, Content, Hit, is_anyones};
use super::patterns::Patterns;
use super::{PrivateFiles, history, listing};
use crate::disk::{Disk, MAX_FILES, read_text};
use crate::flow::{Upstream, cuts_lines, printed_variables};
use crate::marker::{self, Seal};
use crate::redact::view::INVISIBLE;
use crate::walk::walk;
use crate::{media, touch};

/// How many bytes of private files any output is compared with.
const USUAL_BUDGET: u64 = 256 << 10;
/// The same for the output of a call that reads whole folders and does not label its lines.
const THOROUGH_BUDGET: u64 = 256 << 20;
/// How many of the files that a call names are read, to see whether a line is their own.
const MAX_NAMED: usize = 32;
/// Programs that show only names, or lines of the files and folders that the analysis lists for them.
const SEARCHERS: &str = "find git grep ls rg";

/// The output of `result` with a marker in the place of private lines. `None` if it has none.
pub fn without_private_lines(
    private: &PrivateFiles,
    call: &ToolCall,
    result: &ToolResult,
    cx: &Context,
    seal: &Seal,
) -> Option<Value> {
    let disk = Disk::new(&cx.project);
    let analysis = cx.analysis(call).unwrap_or_default();
    let filter = Filter {
        patterns: private.patterns(cx, &disk),
        folders: folders_of(&analysis, call, cx),
        runs_git: analysis.commands.iter().any(|command| Git::of(command).is_some()),
        analysis: &analysis,
        cx,
        disk: &disk,
        texts: RefCell::default(),
    };
    let contents = LazyCell::new(|| filter.private_contents(private, &result.text()));
    let marker = marker::redacted("private-file", Some(seal)).concat();
    json::map_strings(&result.output, &mut |key, original| {
        if original.is_empty() || media::is_encoded(key, original) {
            return None;
        }
        let view = INVISIBLE.decode(original);
        let text = view.as_ref().map_or(original, |view| &view.text);
        let ranges = filter.private_ranges(text, &contents);
        (!ranges.is_empty()).then(|| replaced(text, ranges, &marker))
    })
}

/// The folders that the names in a call's output may count from.
fn folders_of(analysis: &Analysis, call: &ToolCall, cx: &Context) -> BTreeSet<PathBuf> {
    let mut folders = BTreeSet::from([cx.cwd_of(call)]);
    for command in &analysis.commands {
        let folder = touch::working_folder(command);
        let repository = Git::of(command).and_then(|_| git_root(folder.exact()?));
        folders.extend(folder.exact().into_iter().chain(repository).map(Path::to_owned));
    }
    // An agent's search tool may count from the folder that it searches.
    let searched = analysis.accesses.iter().filter(|it| it.recursive && it.command.is_none());
    folders.extend(searched.filter_map(|access| access.path.exact()).map(Path::to_owned));
    folders
}

struct Filter<'a> {
    patterns: Patterns,
    folders: BTreeSet<PathBuf>,
    runs_git: bool,
    analysis: &'a Analysis,
    cx: &'a Context,
    disk: &'a Disk,
    /// The text of each file that was read to see whether a line is its own.
    texts: RefCell<HashMap<PathBuf, Option<String>>>,
}

impl Filter<'_> {
    /// The private files that `output` has to be compared with.
    fn private_contents(&self, private: &PrivateFiles, output: &str) -> Vec<Content> {
        let (mut files, mut budget) =
            (listing::existing(&self.patterns, &private.cache), USUAL_BUDGET);
        if self.shows_output_of_script() {
            let mut recent = listing::recent(&self.patterns, &private.cache);
            recent.retain(|file| !files.contains(file));
            files.splice(..0, recent);
        }
        let swept = touch::swept_folders(self.analysis);
        if swept.is_empty() && !self.runs_git {
            return lines::read(files, budget);
        }
        let view = INVISIBLE.decode(output);
        let output = view.as_ref().map_or(output, |view| &view.text);
        let mut unlabelled = labels::lines(output);
        unlabelled.retain(|line| !line.is_in_diff && !line.names.iter().any(|it| is_like_path(it)));
        let unlabelled = unlabelled.into_iter().map(|line| &output[line.range]);
        // `grep -l` prints only names.
        let unlabelled: Vec<_> = unlabelled
            .filter(|&line| !matches!(line, "" | "--") && !self.is_file_name(line))
            .collect();
        if !swept.is_empty() && !unlabelled.is_empty() {
            let fresh = walk(&self.patterns, swept, MAX_FILES).files;
            files = files.into_iter().chain(fresh).collect::<BTreeSet<_>>().into_iter().collect();
            budget = THOROUGH_BUDGET;
        }
        let earlier = history::earlier_lines(self.analysis, &files, &unlabelled);
        lines::read(files, budget).into_iter().chain(earlier).collect()
    }

    /// Whether the line shows the output of a program that may read any file without naming it.
    fn shows_output_of_script(&self) -> bool {
        let is_plain = |program| is_listed(VIEWERS, program) || is_listed(SEARCHERS, program);
        Upstream::of_output(self.analysis).commands().any(|it| !is_plain(usual_name(&it.program)))
    }

    fn is_file_name(&self, text: &str) -> bool {
        is_like_path(text) && self.paths_of(text).any(|path| path.is_file())
    }

    fn paths_of(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        self.folders.iter().map(move |folder| path::fold(&folder.join(name)))
    }

    /// Where `text` has private lines.
    fn private_ranges(&self, text: &str, contents: &[Content]) -> Vec<Range<usize>> {
        let (lines, mut verdicts) = (labels::lines(text), HashMap::new());
        let mut is_private = |line: &Line<'_>, name| {
            *verdicts
                .entry((name, line.is_in_diff))
                .or_insert_with(|| self.is_private(name, line.is_in_diff))
        };
        let labelled =
            lines.iter().filter(|line| line.names.iter().any(|&name| is_private(line, name)));
        // The header of a diff only names the file.
        let is_header = |it: &Range<usize>| {
            ["--- ", "+++ "].iter().any(|start| text[it.clone()].starts_with(start))
                && text[it.clone()].contains('/')
        };
        let mut ranges: Vec<_> = labelled.map(|line| line.range.clone()).collect();
        let is_count = |it: &Range<usize>| {
            text[it.clone()].rsplit_once(':').is_some_and(|(name, number)| {
                number.parse::<u64>().is_ok() && self.is_file_name(name)
            })
        };
        let counts = touch::counts_matches(self.analysis);
        ranges.retain(|range| !(is_header(range) || (counts && is_count(range))));

        for hit in lines::find(contents, text) {
            let at = lines.partition_point(|line| line.range.end < hit.range.end);
            if !self.is_from_other_file(&hit, &lines[at]) {
                let (before, after) = hit.file.around(hit.line);
                ranges.extend(same_lines(text, lines[..at].iter().rev(), before));
                ranges.extend(same_lines(text, lines[at + 1..].iter(), after));
                ranges.push(hit.range);
            }
        }
        if self.analysis.commands.iter().any(cuts_lines) {
            ranges.extend(self.cut_from_private(text, &lines, contents));
        }
        // A line may load a private file, and then print one of its variables.
        let variables = printed_variables(self.analysis);
        if !variables.is_empty() {
            ranges.extend(lines::values_of(contents, &variables, text));
        }
        ranges
    }

    /// The `lines` of `text` that are part of a line of a private file in a folder that is swept, or
    /// in a diff.
    fn cut_from_private(
        &self,
        text: &str,
        lines: &[Line],
        contents: &[Content],
    ) -> Vec<Range<usize>> {
        let folders = touch::swept_folders(self.analysis).into_iter();
        let folders = folders.chain(history::diffed_repositories(self.analysis));
        let swept: Vec<_> = folders.map(|it| self.disk.resolve(&it)).collect();
        let is_swept =
            |file: &&Content| swept.iter().any(|it| self.disk.resolve(&file.path).starts_with(it));
        let files: Vec<_> = contents.iter().filter(is_swept).collect();
        if files.is_empty() {
            return Vec::new();
        }
        let unlabelled =
            lines.iter().filter(|line| !line.names.iter().any(|it| self.is_file_name(it)));
        let ranges: Vec<_> = unlabelled.map(|line| line.range.clone()).collect();
        let trimmed =
            |range: &Range<usize>| text[range.clone()].trim_start_matches(['+', '-']).trim();
        let parts = lines::parts_of(&files, ranges.iter().map(trimmed));
        let is_private =
            |it: &Range<usize>| parts.contains(trimmed(it)) && !self.is_file_name(trimmed(it));
        ranges.into_iter().filter(is_private).collect()
    }

    /// Whether `name` is that of a private file. A file that git shows need not be on the disk.
    fn is_private(&self, name: &str, is_in_diff: bool) -> bool {
        let may_be_gone = is_in_diff || (self.runs_git && is_like_path(name));
        !name.is_empty()
            && self.paths_of(name).any(|path| {
                let spellings = match is_like_path(name) {
                    true => self.disk.spellings(&path, true),
                    false => vec![path.clone()],
                };
                spellings.iter().any(|it| self.patterns.covering(it, false).is_some())
                    && (may_be_gone || path.is_file())
            })
    }

    /// Whether the hit is from a file of the project that has the same line, as `.env.example` may.
    fn is_from_other_file(&self, hit: &Hit, line: &Line) -> bool {
        let named = self.analysis.local_accesses().filter_map(|access| access.path.exact());
        // `git show HEAD:FILE` names a file too.
        let of_git = self.analysis.commands.iter().filter_map(Git::of).flat_map(|git| git.args);
        let shown = of_git.filter_map(|word| Some(word.as_str().split_once(':')?.1));
        let names = line.names.iter().copied().chain(shown.take(MAX_NAMED));
        let labelled = names.flat_map(|name| self.paths_of(name));
        labelled.chain(named.take(MAX_NAMED).map(Path::to_owned)).any(|file| {
            let mut texts = self.texts.borrow_mut();
            let text = texts.entry(file.clone()).or_insert_with(|| self.public_text(&file));
            let modified = |file: &Path| file.metadata().and_then(|it| it.modified()).ok();
            text.as_ref().is_some_and(|text| {
                let is_copy = text.contains(hit.file.text.trim())
                    && modified(&file) > modified(&hit.file.path);
                !is_copy && text.contains(hit.line)
            })
        })
    }

    /// The text of `file`, if that is in the project, is not private and was not written by the call.
    fn public_text(&self, file: &Path) -> Option<String> {
        let real = self.disk.resolve(file);
        let writes = |access: &Access| access.kind == AccessKind::Write && access.path.may_be(file);
        let is_public = real.starts_with(&self.cx.project)
            && [file, &real].iter().all(|it| self.patterns.covering(it, false).is_none())
            && !self.analysis.accesses.iter().any(writes);
        is_public.then(|| read_text(file))?
    }
}

/// The lines of output that go on as the `private` file does, while those could be anyone's.
fn same_lines<'a>(
    text: &'a str,
    output: impl Iterator<Item = &'a Line<'a>>,
    private: impl Iterator<Item = &'a str>,
) -> impl Iterator<Item = Range<usize>> {
    let output = output.map(|line| line.range.clone());
    let pairs = output.filter(|range| !text[range.clone()].trim().is_empty()).zip(private);
    pairs.map_while(|(range, private)| {
        let prefix = text[range.clone()].trim_end().strip_suffix(private)?;
        (is_anyones(private) && !prefix.contains(char::is_alphabetic)).then_some(range)
    })
}

/// `text` with one `marker` for each run of `ranges` that only white space keeps apart.
fn replaced(text: &str, mut ranges: Vec<Range<usize>>, marker: &str) -> String {
    ranges.sort_by_key(|range| range.start);
    let (mut shown, mut copied) = (String::with_capacity(text.len()), None);
    for range in ranges {
        let between = text.get(copied.unwrap_or(0)..range.start).unwrap_or_default();
        if copied.is_none() || !between.trim().is_empty() {
            shown.extend([between, marker]);
        }
        copied = copied.max(Some(range.end));
    }
    shown + &text[copied.unwrap_or(0)..]
}
