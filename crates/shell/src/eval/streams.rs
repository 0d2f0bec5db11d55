//! Redirections: where a command's input comes from and its output goes.

use std::slice;

use super::{Result, Shell, Text, joined};
use crate::AccessKind;
use crate::syntax::{Redirect, RedirectKind};

/// Where the numbers start that the shell picks for `{name}>file`.
const FIRST_PICKED_DESCRIPTOR: usize = 10;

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
            let number = descriptor.map(|written| self.descriptor_number(written)).transpose()?;
            let input = self.open_input(kind)?;
            let Some(number) = number else {
                streams.input = input.or(streams.input);
                self.open_output(kind, &mut streams)?;
                continue;
            };
            _ = input.map(|text| self.open_descriptor(&number, text));
            let mut opened = Streams::default();
            self.open_output(kind, &mut opened)?;
            if let Some(&index) = opened.files.last().filter(|_| number != "2") {
                let path = self.analysis.accesses[index].path.as_str().to_owned();
                self.set(&descriptor_slot(&number), path)?;
            }
        }
        Ok(streams)
    }

    /// The number of a descriptor that is written as `3` or as `{name}`.
    fn descriptor_number(&mut self, written: &str) -> Result<String> {
        let Some(name) = written.strip_prefix('{') else { return Ok(written.into()) };
        let number = (FIRST_PICKED_DESCRIPTOR + self.analysis.accesses.len()).to_string();
        self.assign_value(name.trim_end_matches('}'), &number).map(|()| number)
    }

    fn open_output(&mut self, kind: &RedirectKind, streams: &mut Streams) -> Result {
        let (to, appends) = match kind {
            RedirectKind::Write { to, appends } => (to, *appends),
            RedirectKind::ReadWrite(to) => (to, true),
            RedirectKind::WriteTo(to) => (to, false),
            _ => {
                streams.diverted |= matches!(kind, RedirectKind::Duplicate);
                return Ok(());
            }
        };
        let reader = to.source.strip_prefix(">(").and_then(|code| code.strip_suffix(')'));
        if let Some(code) = reader {
            streams.readers.push(code.to_owned());
            streams.diverted = true;
        }
        for mut word in self.expand_all(slice::from_ref(to))? {
            streams.diverted |= word.as_str() != "/dev/stdout";
            let is_descriptor = matches!(kind, RedirectKind::WriteTo(_))
                && word.as_str().bytes().all(|b| b.is_ascii_digit() || b == b'-');
            if is_descriptor {
                word = self.lookup(&descriptor_slot(word.as_str())).unwrap_or_default().into();
            }
            if let Some(index) = self.touch(AccessKind::Write, &word, None)? {
                self.analysis.accesses[index].appends = appends || is_descriptor;
                streams.files.push(index);
            }
        }
        Ok(())
    }

    fn open_input(&mut self, kind: &RedirectKind) -> Result<Option<Text>> {
        Ok(match kind {
            RedirectKind::Read(from) | RedirectKind::ReadWrite(from) => {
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
            RedirectKind::Write { .. } | RedirectKind::WriteTo(_) | RedirectKind::Duplicate => None,
        })
    }

    /// Has the rest of this shell's output go to the files of `streams`, as `exec >file` does.
    pub(super) fn keep_streams(&mut self, streams: &Streams) {
        self.kept_outputs.extend(streams.files.iter().map(|&index| (index, self.stdout.len())));
    }

    /// Gives the files that were kept open, from the `first` on, what has been printed since.
    pub(super) fn close_kept_streams(&mut self, first: usize) -> Result {
        for (index, start) in self.kept_outputs.split_off(first) {
            let text = joined(self.stdout.get(start..).unwrap_or_default(), &mut self.budget)?;
            self.store(index, text)?;
        }
        Ok(())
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

/// The slot with the path of the file that a descriptor writes to.
fn descriptor_slot(number: &str) -> String {
    ["descriptor ", number].concat()
}
