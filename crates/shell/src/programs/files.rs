//! Turns the arguments of the programs in [`file_table`](super::file_table) into accesses.

use super::Call;
use super::file_table::{Operands, usage};
use crate::AccessKind::{self, Delete, Execute, Metadata, Read, Write};
use crate::eval::{Result, Shell};
use crate::{Options, Word, mark};

impl Shell<'_> {
    /// Follows `call` if it is known to use files.
    pub(super) fn use_files(&mut self, call: Call) -> Result<bool> {
        let Some(usage) = usage(call.program) else { return Ok(false) };
        let args = with_plain_options(call);
        let options = Options::parse(usage.options, args.as_deref().unwrap_or(call.args));
        if !options.is_inert() {
            self.use_option_values(&options, call.index)?;
            self.use_operands(usage.operands, &options, call)?;
        }
        Ok(true)
    }

    fn use_option_values(&mut self, options: &Options, by: usize) -> Result {
        let kinds = [("input", Read), ("patterns", Read), ("output", Write), ("load", Execute)];
        for (name, kind) in kinds {
            self.use_all(kind, options.values(name), by, false)?;
        }

        for (_, file) in options.values("data").filter_map(|data| data.as_str().split_once('@')) {
            self.touch_tree(Read, &file.into(), by, false)?;
        }
        let code = options.values("code").map(|code| code.as_str().trim_start_matches("exec="));
        let escapes = options
            .values("ex")
            .filter_map(|ex| ex.as_str().trim_start_matches(':').strip_prefix('!'));
        code.chain(escapes).try_for_each(|code| self.spawn_shell(code))
    }

    fn use_operands(&mut self, form: Operands, options: &Options, call: Call) -> Result {
        let (by, recursive) = (call.index, options.has("recursive") || call.program == "rg");
        let mut operands = options.operands.iter().copied();
        match form {
            Operands::Other => Ok(()),
            Operands::All(_) if options.has("keep") => self.use_all(Read, operands, by, recursive),
            Operands::All(kind) => {
                self.use_all(kind, operands.clone(), by, recursive)?;
                let mut removed = operands.filter(|_| options.has("remove"));
                removed.try_for_each(|file| self.delete(file, by, false))
            }
            Operands::Trees(kind) => self.use_all(kind, operands, by, true),
            Operands::Removed => {
                let may_recurse = hides_options(call.args);
                let is_known = |file: &Word| !file.as_str().contains(mark::is_unknown);
                operands.try_for_each(|file| {
                    self.delete(file, by, recursive || (may_recurse && is_known(file)))
                })
            }
            Operands::AfterScript(kind) => {
                let has_script = options.last_of(&["script", "load", "patterns"]).is_some();
                let first = if has_script { None } else { operands.next() };
                let mut scripts =
                    options.values("script").chain(first).filter(|_| call.program == "sed");
                scripts.try_for_each(|script| self.run_sed_command(script.as_str()))?;
                let kind = if options.has("in-place") { Write } else { kind };
                self.use_all(kind, operands, by, recursive)
            }
            Operands::Transfer(_) if options.has("directory") => {
                self.use_all(Metadata, operands, by, false)
            }
            Operands::Transfer(kind) => self.transfer(kind, options, call),
            Operands::Pair(first, second) => {
                self.use_all(first, operands.next(), by, false)?;
                self.use_all(second, operands.next(), by, false)
            }
            Operands::Packed => {
                self.use_all(Write, operands.next(), by, false)?;
                self.use_all(Read, operands, by, true)
            }
            Operands::Unpacked => {
                self.use_all(Read, operands, by, false)?;
                if options.has("keep") { Ok(()) } else { self.unpack(options, by) }
            }
            Operands::Addresses => {
                let saves =
                    options.has("named") || (call.program == "wget" && !options.has("output"));
                if saves { self.download(options, by) } else { Ok(()) }
            }
            Operands::Keyed => self.dd(&options.operands, by),
            Operands::Archived => self.subshell(|shell| shell.tar(options, by)),
        }
    }

    fn use_all<'w>(
        &mut self,
        kind: AccessKind,
        files: impl IntoIterator<Item = &'w Word>,
        by: usize,
        recursive: bool,
    ) -> Result {
        let mut files = files.into_iter().filter(|file| file.as_str() != "-");
        files.try_for_each(|file| match kind {
            AccessKind::Delete if recursive => self.delete(file, by, true),
            _ => self.touch_tree(kind, file, by, recursive),
        })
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

    /// Follows GNU sed's `e command`.
    fn run_sed_command(&mut self, script: &str) -> Result {
        let command = script.trim_start_matches(|c: char| c.is_ascii_digit() || c == '$');
        command.strip_prefix("e ").map_or(Ok(()), |code| self.spawn_shell(code))
    }

    fn dd(&mut self, operands: &[&Word], by: usize) -> Result {
        let value = |key| operands.iter().rev().find_map(|word| word.as_str().strip_prefix(key));
        let text = self.read(Read, &value("if=").unwrap_or("-").into(), Some(by))?;
        let Some(file) = value("of=") else { return Ok(()) };
        self.touch(Write, &file.into(), Some(by))?.map_or(Ok(()), |index| self.store(index, text))
    }

    fn tar(&mut self, options: &Options, by: usize) -> Result {
        let creates = options.has("create");
        self.use_all(if creates { Write } else { Read }, options.values("archive"), by, false)?;
        if options.has("extract") {
            return self.unpack(options, by);
        }
        options.values("into").try_for_each(|folder| self.enter(folder.as_str()))?;
        let members = || options.operands.iter().copied().filter(|_| creates);
        self.use_all(Read, members(), by, true)?;
        self.use_all(Delete, members().filter(|_| options.has("remove-files")), by, true)
    }
}

/// Whether the first argument is unknown and written the way options are: `rm $flags ~`.
fn hides_options(args: &[Word]) -> bool {
    args.first().is_some_and(|first| {
        let rest = first.as_str().trim_start_matches(['-', 'f']);
        !rest.is_empty() && mark::is_all_unknown(rest) && !first.spelling().starts_with('"')
    })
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
        // `-x` and `-i` take all the patterns up to the next option.
        "zip" => {
            while let Some(word) = rest.split_off_first() {
                if matches!(word.as_str(), "-x" | "--exclude" | "-i" | "--include") {
                    let end = rest.iter().position(|it| it.as_str().starts_with(['-', '@']));
                    rest = &rest[end.unwrap_or(rest.len())..];
                } else {
                    plain.push(word.clone());
                }
            }
        }
        // BSD's `sed -i ''`.
        "sed" => plain.extend(rest.iter().filter(|word| !word.as_str().is_empty()).cloned()),
        _ => return None,
    }
    Some(plain)
}
