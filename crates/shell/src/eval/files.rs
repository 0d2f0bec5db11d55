//! Redirections, and what the line knows of the files that it has written itself.

use super::{Result, Shell, Text};
use crate::mark::{self, DEEP};
use crate::syntax::{Redirect, RedirectKind};
use crate::{Access, AccessKind, Target, Word};

/// Where a command's input comes from and its output goes.
#[derive(Default)]
pub struct Streams {
    input: Option<Text>,
    /// The accesses of the files that get the output.
    outputs: Vec<usize>,
    /// Whether the output goes anywhere but on down the pipe.
    diverted: bool,
}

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

    /// What the line has made `path` a link to.
    pub fn linked(&self, path: &Target) -> Option<&Target> {
        self.links.get(path)
    }

    /// Notes that the command at index `by` uses the path in `word`, and returns the access's index.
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
            AccessKind::Write => path = self.linked(&path).cloned().unwrap_or(path),
            _ => {}
        }
        let (spelling, recursive) = (mark::shown(word.spelling()).into_owned(), false);
        let access =
            Access { kind, path, recursive, text: None, appends: false, spelling, command: by };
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

    /// Notes a delete. One of all that a walk finds is recursive too.
    pub fn delete(&mut self, word: &Word, by: usize, recursive: bool) -> Result {
        let recursive = recursive || word.as_str().contains(DEEP);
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
        Ok(self.written(word).unwrap_or_else(|| match index {
            Some(index) => format!("{}\n", mark::content(index)).into(),
            None => "".into(),
        }))
    }

    /// What the line has written to the file in `word`.
    pub fn written(&mut self, word: &Word) -> Option<Text> {
        let path = self.resolve(word.as_str());
        self.files.get(&path).cloned()
    }

    /// Gives `text` to the write access at `index`.
    pub fn store(&mut self, index: usize, text: Text) -> Result {
        let access = &mut self.analysis.accesses[index];
        access.text = mark::is_plain(&text).then(|| text.clone());
        let content = match self.files.get(&access.path).filter(|_| access.appends) {
            Some(old) => [&**old, &text].concat().into(),
            None => text,
        };
        self.budget.spend(content.len() / 16)?;
        self.files.insert(access.path.clone(), content);
        Ok(())
    }

    /// A file that holds `text`, as `<(…)` makes one.
    pub(super) fn pipe_file(&mut self, text: Text) -> String {
        let path = format!("/dev/fd/{}", self.files.len() + 10);
        self.files.insert(Target::folded(path.clone()), text);
        path
    }

    /// Notes that the files whose content stands in `code` are run.
    pub fn note_run_contents(&mut self, code: &str) {
        for index in code.chars().filter_map(mark::content_of) {
            if let Some(access) = self.analysis.accesses.get_mut(index)
                && access.kind == AccessKind::Read
            {
                access.kind = AccessKind::Execute;
            }
        }
    }

    pub(super) fn open(&mut self, redirects: &[Redirect]) -> Result<Streams> {
        let mut streams = Streams::default();
        for Redirect { standard, kind } in redirects {
            let input = match kind {
                RedirectKind::Duplicate => {
                    streams.diverted |= standard;
                    continue;
                }
                RedirectKind::Write { to, appends } => {
                    for word in self.expand_all(std::slice::from_ref(to))? {
                        streams.diverted |= *standard && word.as_str() != "/dev/stdout";
                        if let Some(index) = self.touch(AccessKind::Write, &word, None)? {
                            self.analysis.accesses[index].appends = *appends;
                            streams.outputs.extend(standard.then_some(index));
                        }
                    }
                    continue;
                }
                RedirectKind::Read(from) => {
                    match self.expand_all(std::slice::from_ref(from))?.pop() {
                        Some(word) => self.read(AccessKind::Read, &word, None)?,
                        None => continue,
                    }
                }
                RedirectKind::HereString(word) => (self.expand_whole(word)? + "\n").into(),
                RedirectKind::HereDocument { body, indented } => {
                    let text =
                        body.get().map_or(Ok("".into()), |body| self.expand_document(body))?;
                    let lines =
                        text.split_inclusive('\n').map(|line| line.trim_start_matches('\t'));
                    if *indented { lines.collect::<String>().into() } else { text }
                }
            };
            if *standard {
                streams.input = Some(input);
            }
        }
        Ok(streams)
    }

    /// Does `work` with its input and output connected to `streams`.
    pub(super) fn through<T>(
        &mut self,
        streams: Streams,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let Streams { input, outputs, diverted } = streams;
        let work = |shell: &mut Self| match input {
            Some(input) => shell.fed(input, work),
            None => work(shell),
        };
        if !diverted {
            return work(self);
        }
        let (result, text) = self.capture(work)?;
        outputs.into_iter().try_for_each(|index| self.store(index, text.clone()))?;
        Ok(result)
    }
}

/// Whether `path` is a stream of the process, and no file.
fn is_stream(path: &str) -> bool {
    path.strip_prefix("/dev/").is_some_and(|name| {
        matches!(name, "null" | "stdin" | "stdout" | "stderr" | "tty") || name.starts_with("fd/")
    })
}
