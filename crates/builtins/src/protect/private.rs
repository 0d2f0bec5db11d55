//! Holds each touch against `protect.paths`, the files that the agent may neither read nor write.

use std::cell::LazyCell;
use std::path::Path;

use hookgate_shell::AccessKind;

use super::Denial;
use super::disk::Disk;
use super::patterns::Patterns;
use super::search::Search;
use super::touch::Touch;

/// Large folders that hold none of the user's own files. They are not looked into from above.
const FOREIGN: [&str; 2] = [".git", "node_modules"];

/// What the model is told to do, by how its call comes to the file.
const NAMED: &str = "If the task needs it, ask the user.";
const REACHED: &str = "This call reaches it through a folder or a glob. Name narrower paths.";
const SEARCHED: &str = "This search would show lines of it. Search a narrower folder, or leave \
    that file out with a glob.";

/// Judges one touch.
#[inline(never)] // Most users have no such patterns.
pub fn check(touch: &Touch, lists: &[Patterns], disk: &Disk) -> Result<(), Denial> {
    let check = Check { touch, lists, disk };
    let written = touch.as_written();
    check.named(&written)?;

    // What a search only comes across is no loss unless it would show some of it.
    let search = LazyCell::new(|| touch.reader.and_then(Search::of));
    let come_across = |path: &Path, root: &Path, pattern: &str| match &*search {
        Some(search) if !search.may_show(path, root) => Ok(()),
        Some(_) => Err(denial(path, pattern, SEARCHED)),
        None => Err(denial(path, pattern, REACHED)),
    };
    let roots = match touch.glob_base() {
        Some(base) => disk.expand(&touch.path, base)?,
        None if touch.recursive => vec![written],
        None => return Ok(()),
    };
    roots.iter().try_for_each(|root| check.tree(root, &come_across))
}

struct Check<'a> {
    touch: &'a Touch<'a>,
    lists: &'a [Patterns<'a>],
    disk: &'a Disk,
}

impl Check<'_> {
    fn covering(&self, path: &Path, is_folder: bool) -> Option<&str> {
        self.lists.iter().find_map(|list| list.covering(path, is_folder))
    }

    /// Judges a path that the call names. To search a folder that is all private is to name it.
    fn named(&self, path: &Path) -> Result<(), Denial> {
        let is_folder = path.is_dir();
        let spellings = self.disk.spellings(path, self.touch.follows);
        let pattern = spellings.iter().find_map(|path| {
            let as_a_whole =
                || self.covering(&path.join("…"), false).filter(|_| self.touch.recursive);
            self.covering(path, is_folder).or_else(as_a_whole)
        });
        pattern.map_or(Ok(()), |pattern| Err(denial(path, pattern, NAMED)))
    }

    /// Tells `found` of each private file that the touch reaches at `root` or under it.
    fn tree(
        &self,
        root: &Path,
        found: &impl Fn(&Path, &Path, &str) -> Result<(), Denial>,
    ) -> Result<(), Denial> {
        let is_folder = root.is_dir();
        let spellings = self.disk.spellings(root, self.touch.follows);
        if !is_folder {
            let pattern = spellings.iter().find_map(|path| self.covering(path, false));
            return pattern.map_or(Ok(()), |pattern| found(root, root, pattern));
        }
        // A folder that is copied into or gets another mode keeps what it has, and a removed link its target.
        let is_reached = self.touch.recursive
            && !matches!(self.touch.kind, AccessKind::Write | AccessKind::Metadata);
        let Some(root) = spellings.last().filter(|it| is_reached && !it.is_symlink()) else {
            return Ok(());
        };

        self.disk.walk(root, |path, is_folder| {
            if is_folder {
                let may_hold = |list: &Patterns| list.may_be_under(path);
                return Ok(!FOREIGN.iter().any(|name| path.ends_with(name))
                    && self.lists.iter().any(may_hold));
            }
            self.covering(path, false).map_or(Ok(()), |pattern| found(path, root, pattern))?;
            Ok(false)
        })
    }
}

fn denial(path: &Path, pattern: &str, advice: &str) -> Denial {
    let reason = format!(
        "{} is private (`{pattern}` in protect.paths): you may neither read nor change it. {advice}",
        path.display()
    );
    Denial { rule: "paths", reason }
}
