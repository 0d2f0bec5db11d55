//! `cp`, `mv`, `ln`, `rsync` and their kin: which paths they take from, write and clear.

use super::Call;
use crate::AccessKind::{self, Link, Move, Read, Write};
use crate::eval::{Result, Shell, Text};
use crate::mark::STAR;
use crate::{Options, Word};

/// One run of such a program.
struct Transfer<'t> {
    /// What is done to the sources.
    kind: AccessKind,
    options: &'t Options<'t>,
    call: Call<'t>,
    destination: &'t Word,
    /// Whether the line tells that the destination is a folder, and no new name.
    is_folder: bool,
}

impl Transfer<'_> {
    fn is_recursive(&self) -> bool {
        self.options.has("recursive") || self.kind == Move
    }

    fn is_local(&self, path: &Word) -> bool {
        let host = path.as_str().split_once(':').map_or("", |(host, _)| host);
        !matches!(self.call.program, "rsync" | "scp") || host.len() < 2 || host.contains('/')
    }

    /// Where `source` may end up.
    fn places(&self, source: &Word) -> Vec<Word> {
        let (from, to, is_rsync) =
            (source.as_str(), self.destination, self.call.program == "rsync");
        let name = source.file_name().rsplit(':').next().unwrap_or_default();
        let inside = Word::spelled(format!("{}/{name}", to.as_str()), to.spelling());
        // `rsync a/ b` and `cp -r a/. b` copy what is in `a`, where others make `b/a`. So
        // does `cp -R a/ b` on macOS.
        let is_bsd_cp = cfg!(target_os = "macos") && self.call.program == "cp";
        let is_content = name == "." || ((is_rsync || is_bsd_cp) && from.ends_with('/'));
        if !self.is_local(to) {
            Vec::new()
        } else if is_content || self.options.has("exact") {
            vec![to.clone()]
        } else if self.is_folder || (is_rsync && self.is_recursive()) {
            vec![inside]
        } else {
            vec![to.clone(), inside]
        }
    }
}

impl Shell<'_> {
    pub(super) fn transfer(&mut self, kind: AccessKind, options: &Options, call: Call) -> Result {
        let here = Word::from(".");
        let (destination, sources) = match (options.value("into"), &options.operands[..]) {
            (Some(folder), sources) => (folder, sources),
            (None, sources @ [_]) if kind == Link => (&here, sources),
            (None, [sources @ .., last]) => (*last, sources),
            (None, []) => return Ok(()),
        };
        let is_folder = options.has("into")
            || sources.len() > 1
            || destination.as_str().ends_with('/')
            || matches!(destination.file_name(), "." | "..")
            || self.resolve(destination.as_str()).exact() == Some(&self.environment.home);
        let kind = if options.has("link") || options.has("symbolic") { Link } else { kind };
        let transfer = Transfer { kind, options, call, destination, is_folder };
        for source in sources {
            let text = self.take_from(source, &transfer)?;
            for place in transfer.places(source) {
                self.put(source, text.clone(), &place, &transfer)?;
            }
        }
        Ok(())
    }

    /// Notes the use of `source`, and returns what is known of its content.
    fn take_from(&mut self, source: &Word, transfer: &Transfer) -> Result<Option<Text>> {
        if !transfer.is_local(source) || transfer.options.has("symbolic") {
            return Ok(None);
        }
        let (by, recursive) = (transfer.call.index, transfer.is_recursive());
        if transfer.options.has("remove-source-files") {
            self.delete(source, by, recursive)?;
        }
        if transfer.kind == Read && !recursive {
            return self.read(Read, source, Some(by)).map(Some);
        }
        self.touch_tree(transfer.kind, source, by, recursive)?;
        self.written(source)
    }

    fn put(
        &mut self,
        source: &Word,
        text: Option<Text>,
        place: &Word,
        transfer: &Transfer,
    ) -> Result {
        let by = transfer.call.index;
        if transfer.options.has("delete") {
            self.empty(place, by)?;
        }
        let Some(index) = self.touch(Write, place, Some(by))? else { return Ok(()) };
        self.analysis.accesses[index].recursive = transfer.is_recursive();
        if transfer.options.has("symbolic") {
            // A relative link is read from its own folder.
            let name = self.analysis.accesses[index].path.clone();
            let target = name.join("..").join(source.as_str());
            self.touch(Link, &Word::spelled(target.as_str().into(), source.spelling()), Some(by))?;
            self.link(name, target);
        }
        text.map_or(Ok(()), |text| self.store(index, text))
    }

    /// Follows `robocopy from to`, which deletes what is not in `from` if it mirrors.
    pub(super) fn robocopy(&mut self, call: Call) -> Result {
        let has = |switch| call.args.iter().any(|arg| arg.as_str().eq_ignore_ascii_case(switch));
        match call.args.get(1) {
            Some(to) if (has("/mir") || has("/purge")) && !has("/l") => self.empty(to, call.index),
            _ => Ok(()),
        }
    }

    /// Notes the delete of all that is in `folder`.
    fn empty(&mut self, folder: &Word, by: usize) -> Result {
        let content = format!("{}/{STAR}", folder.as_str());
        self.delete(&Word::spelled(content, folder.spelling()), by, true)
    }
}
