//! Redirections: where a command's input comes from and its output goes.

use std::slice;

use super::{Result, Shell, Text};
use crate::AccessKind;
use crate::syntax::{RawWord, Redirect, RedirectKind};

#[derive(Default)]
pub struct Streams {
    input: Option<Text>,
    /// The accesses of the files that get the output.
    files: Vec<usize>,
    /// The code of each `>(…)` that gets it.
    readers: Vec<String>,
    /// Whether the output goes anywhere but on down the pipe.
    diverted: bool,
}

impl Shell<'_> {
    pub(super) fn open(&mut self, redirects: &[Redirect]) -> Result<Streams> {
        let mut streams = Streams::default();
        for Redirect { descriptor, kind } in redirects {
            match (kind, descriptor) {
                (RedirectKind::Write { to, appends }, None) => {
                    self.open_output(to, *appends, &mut streams)?
                }
                (RedirectKind::Write { to, appends }, Some(_)) => {
                    self.open_output(to, *appends, &mut Streams::default())?
                }
                (RedirectKind::Duplicate, _) => streams.diverted |= descriptor.is_none(),
                (_, None) => streams.input = self.open_input(kind)?,
                (_, Some(number)) => {
                    _ = self.open_input(kind)?.map(|text| self.open_descriptor(number, text))
                }
            }
        }
        Ok(streams)
    }

    fn open_output(&mut self, to: &RawWord, appends: bool, streams: &mut Streams) -> Result {
        let reader = to.source.strip_prefix(">(").and_then(|code| code.strip_suffix(')'));
        if let Some(code) = reader {
            streams.readers.push(code.to_owned());
            streams.diverted = true;
        }
        for word in self.expand_all(slice::from_ref(to))? {
            streams.diverted |= word.as_str() != "/dev/stdout";
            if let Some(index) = self.touch(AccessKind::Write, &word, None)? {
                self.analysis.accesses[index].appends = appends;
                streams.files.push(index);
            }
        }
        Ok(())
    }

    fn open_input(&mut self, kind: &RedirectKind) -> Result<Option<Text>> {
        Ok(match kind {
            RedirectKind::Read(from) => {
                let file = self.expand_all(slice::from_ref(from))?.pop();
                file.map(|file| self.read(AccessKind::Read, &file, None)).transpose()?
            }
            RedirectKind::ReadFrom(number) => {
                Some(self.read(AccessKind::Read, &format!("/dev/fd/{number}").into(), None)?)
            }
            RedirectKind::HereString(word) => Some((self.expand_whole(word)? + "\n").into()),
            RedirectKind::HereDocument { body, indented } => {
                let text = body.get().map_or(Ok("".into()), |body| self.expand_document(body))?;
                let lines = text.split_inclusive('\n').map(|line| line.trim_start_matches('\t'));
                Some(if *indented { lines.collect::<String>().into() } else { text })
            }
            RedirectKind::Write { .. } | RedirectKind::Duplicate => None,
        })
    }

    /// Does `work` with its input and output connected to `streams`.
    pub(super) fn with_streams<T>(
        &mut self,
        streams: Streams,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let Streams { input, files, readers, diverted } = streams;
        let work = |shell: &mut Self| match input {
            Some(input) => shell.fed(input, work),
            None => work(shell),
        };
        if !diverted {
            return work(self);
        }
        let (result, text) = self.capture(work)?;
        files.into_iter().try_for_each(|index| self.store(index, text.clone()))?;
        for code in readers {
            self.fed(text.clone(), |shell| shell.subshell(|shell| shell.run_code(&code)))?;
        }
        Ok(result)
    }
}
