//! What a file holds after a call, as far as that can be worked out before it runs.

use std::path::{Path, PathBuf};

use hookgate_core::Edit;
use hookgate_shell::{Access, AccessKind, Command, Options};

use crate::disk::read_text;

/// What a call leaves at a path.
#[derive(Debug, Clone)]
pub enum Content<'a> {
    /// Only a real run could tell.
    Unknown,
    /// Nothing.
    Gone,
    /// This text.
    Text(&'a str),
    /// What was there, and then this text.
    Appended(&'a str),
    /// What was there, with these replacements.
    Edited(Vec<Edit<'a>>),
    /// What was there, after a command such as `sed -i`.
    Rewritten(&'a Command),
    /// What is at another path, after these earlier accesses of the line.
    Copy(PathBuf, &'a [Access]),
}

impl Content<'_> {
    /// The text of a file that held `before`, if it can be known.
    pub fn after(&self, before: &str) -> Option<String> {
        match self {
            Self::Unknown => None,
            Self::Gone => Some(String::new()),
            Self::Text(text) => Some((*text).into()),
            Self::Appended(text) => Some([before, text].concat()),
            Self::Edited(edits) if edits.is_empty() => None,
            Self::Edited(edits) => {
                edits.iter().try_fold(before.replace("\r\n", "\n"), |text, it| edit(&text, it))
            }
            Self::Rewritten(command) => substitute(before, command),
            Self::Copy(source, earlier) if is_written(source, earlier) => None,
            Self::Copy(source, _) => read_text(source),
        }
    }

    /// What is left at `rest` under a folder that gets this content. None if that stays as it is.
    /// Of unknown content, as of an archive, that is assumed unless it `may_replace` the file.
    pub fn under(&self, rest: &Path, may_replace: bool) -> Option<Self> {
        match self {
            Self::Gone => Some(Self::Gone),
            Self::Copy(source, earlier) if source.exists() => {
                let source = source.join(rest);
                (source.exists() || is_written(&source, earlier))
                    .then_some(Self::Copy(source, earlier))
            }
            Self::Text(_) | Self::Appended(_) => None,
            _ => may_replace.then_some(Self::Unknown),
        }
    }
}

fn is_written(path: &Path, accesses: &[Access]) -> bool {
    accesses.iter().any(|access| access.kind == AccessKind::Write && access.path.may_be(path))
}

/// Agents' tools forgive wrong indentation, so this does too. Where they would have to guess at the
/// place, there is no answer.
fn edit(text: &str, edit: &Edit) -> Option<String> {
    let old = &edit.old.replace("\r\n", "\n");
    match text.matches(old).take(2).count() {
        // A hunk with no context goes to the end.
        _ if old.is_empty() => return Some([text, edit.new].concat()),
        1 => return Some(text.replace(old, edit.new)),
        2 if edit.all == Some(true) => return Some(text.replace(old, edit.new)),
        _ => {}
    }
    let (lines, old): (Vec<_>, Vec<_>) = (text.lines().collect(), old.lines().collect());
    let place = |trim: fn(&str) -> &str| {
        let is_match = |window: &[&str]| window.iter().zip(&old).all(|(a, b)| trim(a) == trim(b));
        let mut places = (0..).zip(lines.windows(old.len())).filter(|(_, window)| is_match(window));
        places.next().filter(|_| places.next().is_none()).map(|(at, _)| at)
    };
    let at = place(str::trim_end).or_else(|| place(str::trim))?;
    Some([&lines[..at], &[edit.new], &lines[at + old.len()..]].concat().join("\n"))
}

/// `text` after `sed -i s/old/new/`, where neither has a character that is special to sed.
fn substitute(text: &str, command: &Command) -> Option<String> {
    let options =
        Options::parse("in-place|i? expression|e= [other]|quiet|silent|n|file|f|z", command.args());
    let first = options.operands.iter().copied().find(|word| !word.as_str().is_empty());
    let mut scripts: Vec<_> = options.values("expression").collect();
    scripts.extend(first.filter(|_| scripts.is_empty()));
    if !command.program.ends_with("sed") || options.has("other") {
        return None;
    }
    scripts.into_iter().try_fold(text.to_owned(), |text, script| {
        let mut script = script.known()?.strip_prefix('s')?.chars();
        let delimiter = script.next()?;
        let [old, new, flags @ ("" | "g")] =
            script.as_str().split(delimiter).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let is_plain =
            !old.contains(|c| r"\.*[]^$+?(){}|".contains(c)) && !new.contains(['\\', '&']);
        let count = if flags == "g" { usize::MAX } else { 1 };
        is_plain.then(|| {
            text.split_inclusive('\n').map(|line| line.replacen(old, new, count)).collect()
        })
    })
}
