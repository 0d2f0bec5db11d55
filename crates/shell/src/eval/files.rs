//! Notes accesses, and remembers the files and links that the line has made itself.

use std::fmt::Display;

use super::{Result, Shell, Text, joined};
use crate::mark::{self, ANY_FOLDERS};
use crate::{Access, AccessKind, Analysis, Input, Target, Why, Word};

impl Shell<'_> {
    /// Where `path` leads from the working folder, through the links that the line has made.
    /// A link at its very end is followed only with a slash after it.
    pub fn resolve(&mut self, path: &str) -> Target {
        let target = self.cwd().join(path);
        let follows = path.ends_with('/') || path.ends_with("/.");
        let text = target.as_str();
        let slashes = text.match_indices('/').map(|(at, _)| at).take(crate::MAX_DEPTH);
        let mut ends =
            slashes.chain(follows.then_some(text.len())).filter(|_| !self.links.is_empty());
        let linked = ends.find_map(|end| {
            let to = self.links.get(&Target::folded(text[..end].into()))?;
            Some(to.join(&format!(".{}", &text[end..])))
        });
        linked.unwrap_or(target)
    }

    pub fn link(&mut self, name: Target, to: Target) {
        self.links.insert(name, to);
    }

    /// The file that the line has made `path` a link to, or a copy of.
    pub fn original_of(&self, path: &Target) -> Option<Word> {
        let copied = || {
            let index = self.files.get(path)?.first()?.chars().next().and_then(mark::content_of)?;
            Some(&self.analysis.accesses.get(index)?.path)
        };
        self.links.get(path).or_else(copied).map(|original| original.as_str().into())
    }

    /// Notes that the command at index `by` uses the path in `word`, and returns the access's
    /// index.
    pub fn touch(
        &mut self,
        kind: AccessKind,
        word: &Word,
        by: Option<usize>,
    ) -> Result<Option<usize>> {
        let mut path = self.resolve(word.as_str());
        self.budget.spend(path.as_str().len())?;
        if word.as_str().is_empty() || is_stream(path.as_str()) {
            return Ok(None);
        }
        match kind {
            AccessKind::Delete | AccessKind::Move => _ = self.links.remove(&path),
            AccessKind::Write => path = self.links.get(&path).cloned().unwrap_or(path),
            _ => {}
        }
        let access = Access::new(kind, path, &mark::shown(word.spelling()));
        let commands_before = self.analysis.commands.len();
        let access = Access { command: by, commands_before, place: self.place, ..access };
        self.analysis.accesses.push(access);
        Ok(Some(self.analysis.accesses.len() - 1))
    }

    /// Like [`touch`](Self::touch), for all that is under the path too if `recursive`.
    pub fn touch_tree(
        &mut self,
        kind: AccessKind,
        word: &Word,
        by: usize,
        recursive: bool,
    ) -> Result {
        if let Some(index) = self.touch(kind, word, Some(by))? {
            self.analysis.accesses[index].recursive = recursive;
        }
        Ok(())
    }

    /// Notes a delete. Deleting what `find` selects counts as recursive.
    pub fn delete(&mut self, word: &Word, by: usize, recursive: bool) -> Result {
        let recursive = recursive || word.as_str().contains(ANY_FOLDERS);
        // A substitution whose branches print different paths leaves one on each line.
        if word.as_str().contains('\n') {
            let mut paths = word.as_str().lines().map(Word::from);
            return paths
                .try_for_each(|path| self.touch_tree(AccessKind::Delete, &path, by, recursive));
        }
        self.touch_tree(AccessKind::Delete, word, by, recursive)
    }

    /// Notes a read or a run of the file in `word`, and returns its content.
    pub fn read(&mut self, kind: AccessKind, word: &Word, by: Option<usize>) -> Result<Text> {
        if matches!(word.as_str(), "-" | "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0") {
            return Ok(self.take_stdin());
        }
        let index = self.touch(kind, word, by)?;
        Ok(self.written(word)?.unwrap_or_else(|| match index {
            Some(index) => format!("{}\n", mark::content(index)).into(),
            None if word.as_str() == "/dev/null" => "".into(),
            None => super::unknown(),
        }))
    }

    /// What the line has written to the file in `word`.
    pub fn written(&mut self, word: &Word) -> Result<Option<Text>> {
        let path = self.resolve(word.as_str());
        self.files.get(&path).map(|pieces| joined(pieces, &mut self.budget)).transpose()
    }

    /// Gives `text` to the write access at `index`.
    pub fn store(&mut self, index: usize, text: Text) -> Result {
        let access = &mut self.analysis.accesses[index];
        access.text = mark::is_plain(&text).then(|| text.clone());
        access.input = Some(Input(text.clone()));
        self.budget.spend(text.len() / 16)?;
        let pieces = self.files.entry(access.path.clone()).or_default();
        if !access.appends {
            pieces.clear();
        }
        pieces.push(text);
        Ok(())
    }

    /// A file that holds `text`, as `<(…)` makes one.
    pub(super) fn pipe_file(&mut self, text: Text) -> String {
        self.open_descriptor(self.files.len() + 100, text)
    }

    /// Makes `text` what can be read from a descriptor, and returns the descriptor's path.
    pub(super) fn open_descriptor(&mut self, number: impl Display, text: Text) -> String {
        let path = format!("/dev/fd/{number}");
        self.files.insert(Target::folded(path.clone()), vec![text]);
        path
    }

    /// Notes that the files and the outputs that stand in `code` are run.
    pub fn note_run_contents(&mut self, code: &str) {
        let mut marks: Vec<_> = code.chars().filter(|&c| mark::is_unknown(c)).collect();
        if marks.iter().any(|&c| mark::content_of(c).is_none()) {
            self.note_unclear(Why::Code, code);
        }
        while let Some(c) = marks.pop() {
            let Analysis { accesses, commands, .. } = &mut self.analysis;
            if let Some(access) = mark::content_of(c).and_then(|index| accesses.get_mut(index))
                && access.kind == AccessKind::Read
            {
                access.kind = AccessKind::Execute;
            }
            // What went into a filter is run too: `curl … | gunzip | sh`.
            if let Some(command) = mark::output_of(c).and_then(|index| commands.get_mut(index))
                && !std::mem::replace(&mut command.output_is_run, true)
            {
                let input = command.stdin.as_ref().map_or("", Input::as_str);
                self.budget.note(input.len());
                marks.extend(input.chars().filter(|&c| mark::output_of(c).is_some()));
            }
        }
    }
}

/// Whether `path` is a stream of the process, and no file.
fn is_stream(path: &str) -> bool {
    path.strip_prefix("/dev/").is_some_and(|name| {
        matches!(name, "null" | "stdin" | "stdout" | "stderr" | "tty") || name.starts_with("fd/")
    })
}
