//! Keeps private files out of prompts, skills and the tasks of subagents.
//!
//! An agent attaches the file that such a text mentions as `@path`, with no tool call that a hook
//! could see. Some agents do so before they tell hooks of the prompt, which then holds the file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hookgate_core::Context;

use super::patterns::Patterns;
use super::{PrivateFiles, lines};
use crate::denial::Denial;
use crate::disk::{Disk, read_text};

/// How many bytes of private files a prompt is compared with.
const BUDGET: u64 = 1 << 20;
/// How Claude Code starts a prompt that is really the output of a tool.
const TOOL_OUTPUT: &str = "<task-notification>";

/// Judges what a text would attach.
pub struct Attachments<'a> {
    pub patterns: &'a Patterns,
    pub cx: &'a Context,
    pub disk: &'a Disk,
}

impl Attachments<'_> {
    /// Denies a `text` that mentions a private file. `what` names the text for the message.
    pub fn check(&self, what: &str, text: &str) -> Result<(), Denial> {
        for path in mentions(text).map(|mention| self.cx.resolve(&mention)) {
            let spellings = self.disk.spellings(&path, true);
            let pattern = spellings.iter().find_map(|it| self.patterns.covering(it, path.is_dir()));
            if let Some(pattern) = pattern.filter(|_| path.exists()) {
                return Err(Denial::private(format!(
                    "{what} would attach {}, which is private ({pattern}). Name it without the `@`.",
                    path.display()
                )));
            }
        }
        Ok(())
    }

    /// Denies the skill or command called `name` if its file mentions a private one. `templates` say
    /// where agents keep such files.
    pub fn check_skill(&self, name: &str, templates: &[PathBuf]) -> Result<(), Denial> {
        // `plugin:review` is a plugin's `review`, and `git:review` may be in a folder `git`.
        let names = BTreeSet::from([
            name.replace(':', "/"),
            name.rsplit(':').next().unwrap_or(name).into(),
        ]);
        for (template, name) in
            templates.iter().flat_map(|it| names.iter().map(move |name| (it, name)))
        {
            let path = PathBuf::from(template.to_string_lossy().replace("{}", name));
            let mut files: Vec<_> =
                self.cx.cwd.ancestors().map(|folder| folder.join(&path)).collect();
            files.dedup();
            for file in files.iter().flat_map(|file| expanded(file)) {
                let text = read_text(&file).unwrap_or_default();
                self.check(&file.to_string_lossy(), &text)?;
            }
        }
        Ok(())
    }
}

/// The paths that `path` stands for, where a name that is `*` stands for any.
fn expanded(path: &Path) -> Vec<PathBuf> {
    path.iter().fold(vec![PathBuf::new()], |folders, name| match name == "*" {
        true => folders
            .iter()
            .flat_map(std::fs::read_dir)
            .flatten()
            .flatten()
            .map(|it| it.path())
            .collect(),
        false => folders.iter().map(|folder| folder.join(name)).collect(),
    })
}

/// Denies a `prompt` that holds all of a private file, or that is a tool's output and holds a line.
pub fn check_prompt_text(private: &PrivateFiles, prompt: &str, cx: &Context) -> Result<(), Denial> {
    let contents = lines::read(private.existing(cx), BUDGET);
    let hits = lines::find(&contents, prompt);
    let found: BTreeSet<_> = hits.iter().map(|hit| hit.line).collect();
    let is_held = |file: &&lines::Content| match prompt.starts_with(TOOL_OUTPUT) {
        true => file.telling_lines().any(|line| found.contains(line)),
        false => {
            file.telling_lines().next().is_some()
                && file.telling_lines().all(|it| found.contains(it))
        }
    };
    contents.iter().find(is_held).map_or(Ok(()), |file| {
        let path = file.path.display();
        Err(Denial::private(format!("this prompt holds the text of {path}, which is private.")))
    })
}

/// Whether `text` holds any line of a private file.
pub fn has_private_line(private: &PrivateFiles, text: &str, cx: &Context) -> bool {
    !lines::find(&lines::read(private.existing(cx), BUDGET), text).is_empty()
}

/// Each path that `text` may mean by an `@`: `@.env`, `@"my notes"`, `@my\ notes`, `@{.env}`, and
/// each of these with a range of lines or punctuation after it.
fn mentions(text: &str) -> impl Iterator<Item = String> {
    const MAX_PATH: usize = 4096;
    let signs = text.match_indices('@').filter(|&(at, _)| {
        !text[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || matches!(c, '\\' | '@'))
    });
    signs.flat_map(|(at, _)| {
        let rest = &text[at + 1..text.floor_char_boundary(at + MAX_PATH)];
        let path = match rest.strip_prefix(['"', '{']) {
            Some(quoted) => quoted.split(['"', '}']).next().unwrap_or_default().to_owned(),
            None => {
                let is_end =
                    |&(at, c): &(usize, char)| c.is_whitespace() && !rest[..at].ends_with('\\');
                let end = rest.char_indices().find(is_end).map_or(rest.len(), |(at, _)| at);
                rest[..end].replace("\\ ", " ")
            }
        };
        let name = path.split(['#', ',', ';', ')', ']']).next().unwrap_or_default();
        let name = name.trim_end_matches(|c: char| !c.is_alphanumeric()).to_owned();
        BTreeSet::from([name, path]).into_iter().filter(|path| !path.is_empty())
    })
}
