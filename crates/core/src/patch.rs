//! A `*** Begin Patch` envelope as the writes and edits that it stands for.

use hookgate_shell::AccessKind;
use serde_json::{Value, json};

use crate::ToolCall;

#[derive(Clone, Copy, PartialEq)]
enum Header {
    Add,
    Delete,
    Update,
    MoveTo,
}

const HEADERS: [(&str, Header); 4] = [
    ("*** Add File:", Header::Add),
    ("*** Delete File:", Header::Delete),
    ("*** Update File:", Header::Update),
    ("*** Move to:", Header::MoveTo),
];

/// What a patch does to one file.
struct FileChange<'a> {
    header: Header,
    path: &'a str,
    moved_to: Option<&'a str>,
    /// The old and the new lines of each hunk.
    hunks: Vec<(Vec<&'a str>, Vec<&'a str>)>,
}

/// One `write` or `edit` for each file of `patch`. A delete and both ends of a rename are writes.
pub(crate) fn calls(patch: &str) -> Vec<ToolCall> {
    parse(patch).iter().flat_map(FileChange::calls).collect()
}

/// The files that `patch` writes, deletes or moves away.
pub(crate) fn files(patch: &str) -> impl Iterator<Item = (AccessKind, &str)> {
    parse(patch).into_iter().flat_map(|change| {
        let kind = match change.header {
            _ if change.moved_to.is_some() => AccessKind::Move,
            Header::Delete => AccessKind::Delete,
            _ => AccessKind::Write,
        };
        [(kind, change.path)].into_iter().chain(change.moved_to.map(|to| (AccessKind::Write, to)))
    })
}

/// More lenient than any agent, so that no file that one of them would change goes unseen.
fn parse(patch: &str) -> Vec<FileChange<'_>> {
    let mut changes: Vec<FileChange<'_>> = Vec::new();
    for line in patch.lines() {
        let header = HEADERS.iter().find_map(|&(mark, header)| {
            line.trim_start().strip_prefix(mark).map(|path| (header, path.trim()))
        });
        match (header, changes.last_mut()) {
            (Some((Header::MoveTo, path)), Some(change)) if change.moved_to.is_none() => {
                change.moved_to = Some(path);
            }
            (Some((header, path)), _) => {
                changes.push(FileChange { header, path, moved_to: None, hunks: Vec::new() });
            }
            (None, Some(change)) => change.read(line),
            (None, None) => {}
        }
    }
    changes
}

impl<'a> FileChange<'a> {
    fn read(&mut self, line: &'a str) {
        if line.starts_with("@@") || self.hunks.is_empty() {
            self.hunks.push(Default::default());
        }
        let Some((old, new)) = self.hunks.last_mut() else { return };
        let (mark, text) = line.split_at_checked(1).unwrap_or(("", line));
        if matches!(mark, "-" | " ") || line.is_empty() {
            old.push(text);
        }
        if matches!(mark, "+" | " ") || line.is_empty() {
            new.push(text);
        }
    }

    fn calls(&self) -> Vec<ToolCall> {
        let content = || -> String {
            self.hunks.iter().flat_map(|(_, new)| new).flat_map(|line| [line, "\n"]).collect()
        };
        match (self.header, self.moved_to) {
            (_, Some(to)) => vec![ToolCall::write(self.path, ""), ToolCall::write(to, &content())],
            (Header::Update, None) => {
                let edits: Vec<Value> = (self.hunks.iter())
                    .map(|(old, new)| json!({"old_text": old.join("\n"), "new_text": new.join("\n")}))
                    .collect();
                vec![ToolCall::new("edit", json!({ "path": self.path, "edits": edits }))]
            }
            (_, None) => vec![ToolCall::write(self.path, &content())],
        }
    }
}
