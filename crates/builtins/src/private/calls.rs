//! Blocks a call that would show, copy or change a private file.
//!
//! Three kinds of read pass. A program may load the file, as with `source` or `--env-file`, or only
//! count or hash it. And a search or a viewer may come across it, since its lines are then taken out of the output.

use std::cell::LazyCell;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use hookgate_core::{Context, Tool};
use hookgate_shell::{AccessKind, Analysis, Command, is_listed, usual_name};

use super::excludes::Excludes;
use super::patterns::{Pattern, Patterns};
use super::search::Search;
use crate::denial::Denial;
use crate::disk::{Disk, MAX_FILES, is_deep};
use crate::flow::{self, Upstream};
use crate::touch::{Reader, Touch, is_loaded_by, search_options};
use crate::walk::{Found, walk};

/// Programs that print lines of their files as they are, or only facts about them.
pub const VIEWERS: &str = "cat tac head tail less more bat nl sed awk gawk sort uniq cut diff strings \
    wc cmp md5sum sha1sum sha256sum shasum cksum";
/// Programs after which no line can be recognised in the output.
const ENCODERS: &str =
    "base64 base32 basenc uuencode xxd od hexdump rev gzip bzip2 xz zstd openssl";
/// Commands that put the text that they are given into variables.
const LOADERS: &str = "export declare typeset eval env set";

/// What the model is told to do, by how its call comes to the file.
const NAMED: &str = "If the task needs it, ask the user.";
const REACHED: &str = "This call reaches it through a folder or a glob. Name narrower paths.";
const SEARCHED: &str = "This search would look into it. Search a narrower folder, or leave that \
    file out with a glob.";

/// Judges the `touches` of a call.
#[inline(never)] // Most users have no private files.
pub fn check(
    touches: &[Touch],
    analysis: &Analysis,
    patterns: &Patterns,
    cx: &Context,
    disk: &Disk,
) -> Result<(), Denial> {
    let is_encoded = analysis.commands.iter().any(|it| is_listed(ENCODERS, &it.program));
    let can_filter = !cx.cannot_replace_output && !is_encoded;
    let loaded = LazyCell::new(|| loaded_into_variables(analysis));
    for touch in touches.iter().filter(|touch| touch.kind != AccessKind::Execute) {
        let check = Check { touch, patterns, disk };
        let outcome = check.named().and_then(|()| match can_filter && only_shows_lines(touch) {
            true => Ok(()),
            false => check.reached(),
        });
        let stays_unseen = || {
            touch.access.filter(|access| access.kind == AccessKind::Read).is_some_and(|access| {
                loaded.reads.iter().any(|&it| std::ptr::eq(it, access))
                    || flow::user_of(analysis, access)
                        .is_some_and(|it| flow::is_summary(it) || is_loaded_by(it, &access.path))
            })
        };
        if outcome.is_err() && !stays_unseen() {
            return outcome;
        }
    }
    Ok(())
}

/// The files that go into variables or a sign-in, as in `export $(cat .env | xargs)`.
fn loaded_into_variables(analysis: &Analysis) -> Upstream<'_> {
    let is_loader = |command: &&Command| {
        is_listed(LOADERS, &command.program)
            || command
                .args()
                .iter()
                .any(|it| matches!(it.as_str(), "--password-stdin" | "--with-token"))
    };
    Upstream::of(analysis, analysis.commands.iter().filter(is_loader).flat_map(flow::inputs), &[])
}

/// Whether `touch` is a search, or a viewer that is given all that a walk finds.
fn only_shows_lines(touch: &Touch) -> bool {
    match touch.reader {
        Some(Reader::Tool(call)) => call.tool() == Some(Tool::Grep),
        Some(Reader::Command(command)) => {
            let is_walk = touch.recursive || is_deep(&touch.path);
            search_options(command).is_some()
                || (is_walk && is_listed(VIEWERS, usual_name(&command.program)))
        }
        None => false,
    }
}

struct Check<'a> {
    touch: &'a Touch<'a>,
    patterns: &'a Patterns,
    disk: &'a Disk,
}

impl Check<'_> {
    /// Judges the path as the call names it. To search a folder that is all private is to name it.
    fn named(&self) -> Result<(), Denial> {
        let written = self.touch.as_written();
        let is_folder = written.is_dir();
        let pattern = self.disk.spellings(&written, self.touch.follows).iter().find_map(|path| {
            let any_file = || self.touch.recursive.then(|| path.join("…"));
            let as_a_whole = || self.patterns.covering(&any_file()?, false);
            self.patterns.covering(path, is_folder).or_else(as_a_whole)
        });
        pattern.map_or(Ok(()), |pattern| Err(denial(&written, pattern, NAMED)))
    }

    /// Judges the files that the call comes to through a glob or a folder.
    fn reached(&self) -> Result<(), Denial> {
        let is_private = |folder: Vec<PathBuf>| {
            move |name: &OsStr| {
                folder.iter().any(|it| self.patterns.covering(&it.join(name), false).is_some())
            }
        };
        let roots = match self.touch.glob_base() {
            Some(base) => self.disk.expand(&self.touch.path, base, is_private)?,
            None if self.touch.recursive => vec![self.touch.as_written()],
            None => return Ok(()),
        };
        let search = self.touch.reader.and_then(Search::of);
        let advice = if search.is_some() { SEARCHED } else { REACHED };
        let excludes = match self.touch.reader {
            Some(Reader::Command(command)) if search.is_none() => Some(Excludes::of(command)),
            _ => None,
        };
        for root in roots {
            let mut spellings = self.disk.spellings(&root, self.touch.follows);
            let (files, root) = match spellings.pop_if(|_| root.is_dir()) {
                Some(real) => (self.files_under(&real)?, real),
                None => (spellings, root),
            };
            let is_reached = |file: &&PathBuf| {
                search.as_ref().is_none_or(|it| it.reaches(file, &root))
                    && !excludes.as_ref().is_some_and(|it| it.leaves_out(file))
            };
            for file in files.iter().filter(is_reached) {
                if let Some(pattern) = self.patterns.covering(file, false) {
                    return Err(denial(file, pattern, advice));
                }
            }
        }
        Ok(())
    }

    /// The private files that the touch reaches under `folder`.
    fn files_under(&self, folder: &Path) -> Result<Vec<PathBuf>, Denial> {
        // A folder that is copied into or gets another mode keeps what it has, and removing a link
        // leaves its target alone.
        let keeps_files = matches!(self.touch.kind, AccessKind::Write | AccessKind::Metadata);
        if !self.touch.recursive || keeps_files || folder.is_symlink() {
            return Ok(Vec::new());
        }
        match walk(self.patterns, vec![folder.into()], MAX_FILES) {
            Found { files, is_complete: false, .. } if files.is_empty() => {
                Err(Denial::too_many_files(folder))
            }
            Found { files, .. } => Ok(files),
        }
    }
}

fn denial(path: &Path, pattern: &Pattern, advice: &str) -> Denial {
    let path = path.display();
    Denial::private(format!(
        "{path} is private ({pattern}): you may neither read nor change it. {advice}"
    ))
}
