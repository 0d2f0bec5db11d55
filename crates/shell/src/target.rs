//! A path that a line names: absolute and folded, but perhaps with wildcards or unknown parts.

use std::fmt;
use std::path::Path;

use crate::glob;
use crate::mark::{self, ANY_FOLDERS, SOME_NAME, STAR, UNKNOWN};

/// One path or many. It displays with wildcards as typed and `…` for what is unknown.
///
/// Links on disk are not followed. Names after a drive letter compare without regard to case.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target(String);

/// Whether a target may be the same as another path, above it or below it.
#[derive(Default)]
struct Relation {
    same: bool,
    above: bool,
    below: bool,
}

impl Target {
    /// The one path `path`, which should be absolute.
    pub fn of(path: &Path) -> Self {
        Self("/".into()).join(&slashed(path))
    }

    pub(crate) fn folded(path: String) -> Self {
        Self(path)
    }

    /// Where `path` leads from this folder.
    #[must_use]
    pub fn join(&self, path: &str) -> Self {
        let (start, rest) = match path.strip_prefix('/') {
            Some(rest) if has_drive(&self.0) && is_drive_letter(rest) => {
                (format!("{}:", rest[..1].to_ascii_uppercase()), &rest[1..])
            }
            Some(rest) => (String::new(), rest),
            None if has_drive(path) => (path[..2].to_ascii_uppercase(), &path[2..]),
            None if path.starts_with(mark::is_unknown) => (String::new(), path),
            None => (self.0.trim_end_matches('/').to_owned(), path),
        };
        let mut folded = start;
        folded.reserve(rest.len() + 1);
        for name in names(rest).filter(|&name| name != ".") {
            if name == ".." {
                climb(&mut folded);
                continue;
            }
            if !folded.is_empty() || !path.starts_with(mark::is_unknown) {
                folded.push('/');
            }
            folded.push_str(name);
        }
        if folded.is_empty() || (folded.len() == 2 && has_drive(&folded)) {
            folded.push('/');
        }
        Self(folded)
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    /// The path, if it is exactly one and all of it is known.
    pub fn exact(&self) -> Option<&Path> {
        mark::is_plain(&self.0).then(|| Path::new(&self.0))
    }

    /// Whether it has wildcards.
    pub fn is_glob(&self) -> bool {
        self.0.contains(mark::is_wildcard)
    }

    /// Whether it has a part that could be any text, such as a variable from outside the line.
    pub fn is_unknown(&self) -> bool {
        self.0.contains(mark::is_unknown)
    }

    /// Whether it is or lies in something that the line has just made with `mktemp`.
    pub fn is_new(&self) -> bool {
        self.0.rfind(mark::MKTEMP).is_some_and(|at| !self.0[at..].contains(mark::is_unknown))
    }

    /// The longest known path that all of it is at or under. None if even its start is unknown.
    pub fn base(&self) -> Option<&Path> {
        let Some(first) = self.0.find(mark::is_mark) else { return Some(Path::new(&self.0)) };
        let slash = self.0[..first].rfind('/')?;
        let is_root = !self.0[..slash].contains('/');
        Some(Path::new(&self.0[..slash + usize::from(is_root)]))
    }

    /// This target with its [base](Self::base) replaced, as after following links.
    #[must_use]
    pub fn rebased(&self, base: &Path) -> Self {
        let length = self.base().map_or(0, |base| base.as_os_str().len());
        Self::of(base).join(&format!("./{}", &self.0[length..]))
    }

    /// Whether it may be `path`. An unknown part stands for any names, or for none.
    pub fn may_be(&self, path: &Path) -> bool {
        self.relation(path).same
    }

    /// Whether it may be `path` or a folder above it.
    pub fn may_contain(&self, path: &Path) -> bool {
        let relation = self.relation(path);
        relation.same || relation.above
    }

    /// Whether it may be `folder` or something under it.
    pub fn may_be_within(&self, folder: &Path) -> bool {
        let relation = self.relation(folder);
        relation.same || relation.below
    }

    /// Whether it surely lies under `folder`, and is not that folder itself.
    pub fn is_under(&self, folder: &Path) -> bool {
        let folder = Self::of(folder);
        let mut own = self.names();
        self.0.starts_with(mark::is_unknown) == folder.0.starts_with(mark::is_unknown)
            && folder.names().all(|name| own.next().is_some_and(|own| self.same_name(own, name)))
            && own.any(|name| !mark::is_all_unknown(name))
    }

    /// The folder that it empties, if it ends in wildcards that take every ordinary name.
    pub fn emptied(&self) -> Option<Self> {
        let takes_all = |name: &str| {
            !name.contains(mark::is_gap)
                && ["src", "main.c"].iter().any(|usual| glob::matches(name, usual))
                && ["lib", "notes.md"].iter().any(|usual| glob::matches(name, usual))
                && ["docs", "x.py"].iter().any(|usual| glob::matches(name, usual))
        };
        let mut folder = self.0.as_str();
        while let Some((parent, _)) = folder.rsplit_once('/').filter(|(_, name)| takes_all(name)) {
            folder = parent;
        }
        (folder.len() < self.0.len()).then(|| self.join(&format!("{folder}/")))
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        names(&self.0)
    }

    fn same_name(&self, own: &str, name: &str) -> bool {
        own == name || (has_drive(&self.0) && own.eq_ignore_ascii_case(name))
    }

    fn takes(&self, pattern: &str, name: &str) -> bool {
        let hidden = name.starts_with('.')
            && pattern.starts_with(|c| mark::is_wildcard(c) || c == SOME_NAME)
            && !has_drive(&self.0);
        self.same_name(pattern, name) || (!hidden && glob::matches(pattern, name))
    }

    /// Walks both paths at once, keeping each count of `path`'s names that may be used up.
    fn relation(&self, path: &Path) -> Relation {
        let path = Self::of(path);
        let names: Vec<_> = path.names().collect();
        let mut reached = vec![false; names.len() + 1];
        reached[0] = true;
        let mut below = false;
        for pattern in self.names() {
            let Some(first) = reached.iter().position(|&reached| reached) else { break };
            below |= reached[names.len()];
            let is_deep = pattern.chars().eq([ANY_FOLDERS]) || pattern.chars().eq([STAR, STAR]);
            if is_deep || mark::is_all_unknown(pattern) {
                reached[first..].fill(true);
                below = true;
                continue;
            }
            for at in (0..names.len()).rev() {
                reached[at + 1] = reached[at] && self.takes(pattern, names[at]);
            }
            reached[0] = false;
        }
        let (same, above) = (reached[names.len()], reached[..names.len()].contains(&true));
        Relation { same, above, below }
    }
}

fn names(path: &str) -> impl Iterator<Item = &str> {
    // On so short a text, a search for one `char` is the slower one.
    path.split(['/']).filter(|name| !name.is_empty())
}

/// Takes the last name off `path`. Above an unknown part lies anything.
fn climb(path: &mut String) {
    let last = path.rfind('/').unwrap_or(if has_drive(path) { 2 } else { 0 });
    if path[last..].contains(mark::is_unknown) {
        *path = UNKNOWN.into();
    } else if !path[last..].contains(ANY_FOLDERS) {
        path.truncate(last);
    } else {
        path.truncate(last);
        path.truncate(path.rfind('/').unwrap_or(0));
    }
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/', ..] if letter.is_ascii_alphabetic())
}

/// Git Bash spells `C:/` as `/c/`.
fn is_drive_letter(path: &str) -> bool {
    matches!(path.as_bytes(), [letter] | [letter, b'/', ..] if letter.is_ascii_alphabetic())
}

/// `path` as text, with forward slashes if it is a Windows path.
pub(crate) fn slashed(path: &Path) -> String {
    let text = path.to_string_lossy();
    let text = text.strip_prefix(r"\\?\").unwrap_or(&text);
    match text.as_bytes() {
        [_, b':', ..] | [b'\\', ..] => text.replace('\\', "/"),
        _ => text.to_owned(),
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&mark::shown(&self.0))
    }
}
