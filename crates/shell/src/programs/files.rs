//! Turns the arguments of the programs in [`file_table`](super::file_table) into accesses.

use super::Call;
use super::file_table::{Operands, usage};
use crate::AccessKind::{self, Delete, Execute, Link, Metadata, Move, Read, Write};
use crate::eval::{Result, Shell};
use crate::mark::{self, STAR};
use crate::{Options, Word};

/// Whether `rsync` or `scp` takes `path` to be on another host.
fn is_remote(path: &str) -> bool {
    path.split_once(':').is_some_and(|(host, _)| host.len() > 1 && !host.contains('/'))
}

/// Whether the first argument is unknown and written the way options are: `rm $flags ~`.
fn hides_options(args: &[Word]) -> bool {
    args.first().is_some_and(|first| {
        let rest = first.as_str().trim_start_matches(['-', 'f']);
        !rest.is_empty() && rest.chars().all(mark::is_unknown) && !first.spelling().starts_with('"')
    })
}

impl Shell<'_> {
    /// Follows `call` if it is known to use files.
    pub(super) fn use_files(&mut self, call: Call) -> Result<bool> {
        let Some(usage) = usage(call.program) else { return Ok(false) };
        let args = with_plain_options(call);
        let options = Options::parse(usage.options, args.as_deref().unwrap_or(call.args));
        if options.is_inert() {
            return Ok(true);
        }
        let by = call.index;
        // A file of patterns is data to grep, where a file of commands is code to sed and jq.
        let loaded = if call.program == "grep" { Read } else { Execute };
        for (name, kind) in [("input", Read), ("output", Write), ("load", loaded)] {
            let mut files = options.values(name).filter(|file| file.as_str() != "-");
            files.try_for_each(|file| self.touch_tree(kind, file, by, false))?;
        }
        for (_, file) in options.values("data").filter_map(|data| data.as_str().split_once('@')) {
            self.touch_tree(Read, &file.into(), by, false)?;
        }
        let (operands, recursive) =
            (&options.operands[..], options.has("recursive") || call.program == "rg");
        match usage.operands {
            Operands::Other => {}
            Operands::Trees(_) if call.program == "tar" => self.tar(&options, by)?,
            Operands::All(_) if options.has("keep") => {
                self.use_all(Read, operands, by, recursive)?
            }
            Operands::All(_) if options.has("remove") => {
                self.use_all(Write, operands, by, false)?;
                self.use_all(Delete, operands, by, false)?;
            }
            Operands::All(Delete) if call.program == "rmdir" => {
                operands
                    .iter()
                    .try_for_each(|folder| self.touch_tree(Delete, folder, by, false))?;
            }
            Operands::All(Delete) if !recursive && hides_options(call.args) => {
                self.use_all(Delete, operands, by, false)?;
                let known: Vec<_> = operands
                    .iter()
                    .copied()
                    .filter(|word| !word.as_str().contains(mark::is_unknown))
                    .collect();
                self.use_all(Delete, &known, by, true)?;
            }
            Operands::All(kind) => self.use_all(kind, operands, by, recursive)?,
            Operands::Trees(kind) => self.use_all(kind, operands, by, true)?,
            Operands::AfterScript(kind) => {
                let skipped = usize::from(!options.has("script") && !options.has("load"));
                let kind = if options.has("in-place") { Write } else { kind };
                self.use_all(kind, operands.get(skipped..).unwrap_or_default(), by, recursive)?;
            }
            Operands::Transfer(_) if options.has("directory") => {
                self.use_all(Metadata, operands, by, false)?
            }
            Operands::Transfer(kind) => self.transfer(kind, &options, call)?,
            Operands::Pair => {
                let kinds = if call.program == "patch" { [Write, Read] } else { [Read, Write] };
                operands
                    .iter()
                    .zip(kinds)
                    .try_for_each(|(file, kind)| self.use_all(kind, &[file], by, false))?;
            }
            Operands::Keyed => self.dd(operands, by)?,
        }
        match call.program {
            "unzip" if !options.has("keep") => self.unpack(&options, by)?,
            "curl" if options.has("named") => self.download(&options, by)?,
            "wget" if !options.has("output") => self.download(&options, by)?,
            _ => {}
        }
        Ok(true)
    }

    /// An archive may hold anything, and goes to the working folder unless another is named.
    fn unpack(&mut self, options: &Options, by: usize) -> Result {
        self.touch_tree(Write, options.value("into").unwrap_or(&".".into()), by, true)
    }

    /// Saves each URL under its last name.
    fn download(&mut self, options: &Options, by: usize) -> Result {
        let folder = options.value("into").map_or(".", Word::as_str);
        options.operands.iter().try_for_each(|url| {
            self.touch_tree(Write, &format!("{folder}/{}", url.file_name()).into(), by, false)
        })
    }

    fn use_all(&mut self, kind: AccessKind, files: &[&Word], by: usize, recursive: bool) -> Result {
        files.iter().filter(|file| file.as_str() != "-").try_for_each(|file| match kind {
            Delete => self.delete(file, by, recursive),
            _ => self.touch_tree(kind, file, by, recursive),
        })
    }

    fn transfer(&mut self, kind: AccessKind, options: &Options, call: Call) -> Result {
        let (by, here) = (call.index, Word::from("."));
        let (destination, sources) = match (options.value("into"), &options.operands[..]) {
            (Some(folder), sources) => (folder, sources),
            (None, sources @ [_]) if kind == Link => (&here, sources),
            (None, [sources @ .., last]) if !sources.is_empty() => (*last, sources),
            _ => return Ok(()),
        };
        let kind = if options.has("link") || options.has("symbolic") { Link } else { kind };
        let recursive = options.has("recursive") || kind == Move;
        let is_local =
            |path: &Word| !matches!(call.program, "rsync" | "scp") || !is_remote(path.as_str());
        let to = destination.as_str();
        let is_folder = options.has("into")
            || sources.len() > 1
            || to.ends_with('/')
            || matches!(destination.file_name(), "." | "..")
            || self.resolve(to).exact() == Some(&self.environment.home);
        for source in sources {
            // `rsync a/ b` and `cp -r a/. b` copy what is in `a`, where others make `b/a`.
            let is_content = source.as_str().ends_with("/.")
                || source.as_str() == "."
                || (call.program == "rsync" && source.as_str().ends_with('/'));
            let name = source.file_name().rsplit(':').next().unwrap_or_default();
            let inside = Word::spelled(format!("{to}/{name}"), destination.spelling());
            // Unless the line tells, the destination may be a folder or the new name.
            let places = match () {
                () if is_content || options.has("exact") => vec![destination],
                () if is_folder || (call.program == "rsync" && recursive) => vec![&inside],
                () => vec![destination, &inside],
            };
            let text = self.written(source);
            if is_local(source) && !options.has("symbolic") {
                self.touch_tree(kind, source, by, recursive)?;
                if options.has("remove-source-files") {
                    self.delete(source, by, recursive)?;
                }
            }
            for place in places.into_iter().filter(|_| is_local(destination)) {
                if options.has("delete") {
                    self.empty(place, by)?;
                }
                let Some(index) = self.touch(Write, place, Some(by))? else { continue };
                self.analysis.accesses[index].recursive = recursive;
                text.clone().map_or(Ok(()), |text| self.store(index, text))?;
                if options.has("symbolic") {
                    let name = self.analysis.accesses[index].path.clone();
                    let target = name.join("..").join(source.as_str());
                    self.touch_tree(
                        Link,
                        &Word::spelled(target.as_str().into(), source.spelling()),
                        by,
                        false,
                    )?;
                    self.link(name, target);
                }
            }
        }
        Ok(())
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
        self.delete(
            &Word::spelled(format!("{}/{STAR}", folder.as_str()), folder.spelling()),
            by,
            true,
        )
    }

    fn dd(&mut self, operands: &[&Word], by: usize) -> Result {
        let value = |key| {
            operands.iter().rev().find_map(|word| word.as_str().strip_prefix(key)).map(Word::from)
        };
        let text = match value("if=") {
            Some(file) => self.read(Read, &file, Some(by))?,
            None => self.take_stdin(),
        };
        match value("of=") {
            Some(file) => {
                self.touch(Write, &file, Some(by))?.map_or(Ok(()), |index| self.store(index, text))
            }
            None => Ok(()),
        }
    }

    fn tar(&mut self, options: &Options, by: usize) -> Result {
        let archives: Vec<_> = options.values("archive").collect();
        self.use_all(if options.has("create") { Write } else { Read }, &archives, by, false)?;
        self.subshell(|shell| {
            if options.has("extract") {
                return shell.unpack(options, by);
            }
            options.values("into").try_for_each(|folder| shell.enter(folder.as_str()))?;
            let kind = if options.has("remove-files") { Move } else { Read };
            shell.use_all(
                kind,
                if options.has("create") { &options.operands } else { &[] },
                by,
                true,
            )
        })
    }
}

/// The arguments of the few programs whose options `getopt` could not read, in a form that it can.
fn with_plain_options(call: Call) -> Option<Vec<Word>> {
    let mut rest = call.args;
    let mut plain = Vec::new();
    match call.program {
        "tar" => {
            let letters =
                rest.split_off_first().filter(|first| !first.as_str().starts_with('-'))?;
            let (flags, file) = (letters.as_str().replace('f', ""), letters.as_str().contains('f'));
            plain.push(format!("-{flags}{}", if file { "f" } else { "" }).into());
            plain.extend_from_slice(rest);
        }
        "jq" => {
            while let Some(word) = rest.split_off_first() {
                match word.as_str() {
                    "--arg" | "--argjson" => rest = rest.get(2..).unwrap_or_default(),
                    _ => plain.push(word.clone()),
                }
            }
        }
        // BSD's `sed -i ''`.
        "sed" => plain.extend(rest.iter().filter(|word| !word.as_str().is_empty()).cloned()),
        _ => return None,
    }
    Some(plain)
}
