//! How a [`Review`] looks.
//!
//! Every line of a workspace's text is escaped and stands behind a gutter, so it can neither hide
//! anything nor pose as one of our own lines.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter, Write};
use std::time::Duration;

use hookgate_core::text::{inert, inert_lines};
use similar::{ChangeTag, TextDiff};

use super::{Review, Version};
use crate::Source;
use crate::config::{AI4J_FILE, HOOKS_FILE};

const BOLD: &str = "1";
const RED: &str = "31";
const GREEN: &str = "32";
const YELLOW: &str = "33";

impl Display for Review {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (old, new) =
            (self.baseline.as_ref().map(|(version, _)| version), &self.capture.version);
        let root = self.root().to_string_lossy();
        let compared =
            if old.is_some_and(|old| old != new) { ", against the approved version" } else { "" };
        line(f, BOLD, format_args!("Hooks of {}{compared}", inert(&root)))?;
        self.show_history(f)?;
        if new.is_empty() {
            writeln!(f, "\nThere are no hooks.")?;
        }
        self.show_declarations(f, old.unwrap_or(new), new)?;
        let names: BTreeSet<_> = old.into_iter().chain([new]).flat_map(shown_files).collect();
        names.into_iter().try_for_each(|name| self.show_file(f, name))?;
        self.show_warnings(f)
    }
}

impl Review {
    /// The commands, the names of the pinned files and the warnings, without any file's text.
    pub fn summary(&self) -> impl Display {
        fmt::from_fn(|f| {
            let version = &self.capture.version;
            self.show_history(f)?;
            self.show_declarations(f, version, version)?;
            if !version.files.is_empty() {
                line(f, BOLD, "\nPinned files")?;
            }
            shown_files(version).try_for_each(|name| writeln!(f, "  {}", inert(name)))?;
            self.show_warnings(f)
        })
    }

    fn show_history(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let news = "This version was approved before. You have approved another one since.";
        if self.is_earlier { line(f, YELLOW, news) } else { Ok(()) }
    }

    fn show_declarations(
        &self,
        f: &mut Formatter<'_>,
        old: &Version,
        new: &Version,
    ) -> fmt::Result {
        let sections = [
            (Source::Claude, HOOKS_FILE),
            (Source::Ai4j, AI4J_FILE),
            (Source::Module, "Modules and plugins"),
        ];
        for (source, file) in sections {
            let [old, new] = [old, new].map(|version| declarations(version, source));
            if old.is_empty() && new.is_empty() {
                continue;
            }
            line(f, BOLD, format_args!("\n{file}"))?;
            for change in diff(&old, &new).iter_all_changes() {
                let text = change.value().strip_suffix('\n').unwrap_or_default();
                changed_line(f, change.tag(), "", text)?;
                let remarks =
                    self.capture.unpinned.get(text).filter(|_| change.tag() != ChangeTag::Delete);
                for remark in remarks.into_iter().flatten() {
                    line(f, YELLOW, format_args!("    ! {}", inert(remark)))?;
                }
            }
        }
        Ok(())
    }

    fn show_file(&self, f: &mut Formatter<'_>, name: &str) -> fmt::Result {
        let (old_pin, old) = match &self.baseline {
            Some((version, contents)) => (version.files.get(name), contents.get(name)),
            None => (None, None),
        };
        let pin = self.capture.version.files.get(name);
        let status = match (old_pin, pin) {
            (None, _) if self.baseline.is_none() => "",
            (None, _) => " (new)",
            (_, None) => " (no longer part of the hooks)",
            (Some(old), Some(new)) if old.sha256 != new.sha256 => " (changed)",
            (Some(old), Some(new)) if old != new => " (its run bit changed)",
            _ => " (unchanged)",
        };
        line(f, BOLD, format_args!("\n{}{status}", inert(name)))?;
        let (Some(pin), Some(new)) = (pin, self.capture.contents.get(name)) else { return Ok(()) };
        if old_pin.is_some_and(|old| old.sha256 == pin.sha256) {
            return Ok(());
        }
        if **new == *hookgate_modules::TYPES.as_bytes() {
            return writeln!(f, "  hookgate's own types, as `hookgate init` writes them");
        }
        if is_compiled(new) {
            let (size, hash) = (new.len(), &pin.sha256);
            return line(
                f,
                YELLOW,
                format_args!(
                    "  ! compiled code, which cannot be shown: {size} bytes, sha256 {hash}"
                ),
            );
        }
        let new = escaped(new);
        let Some(old) = old.map(|old| escaped(old)) else {
            return new
                .lines()
                .zip(1..)
                .try_for_each(|(text, number)| writeln!(f, "  {number:>4} | {text}"));
        };
        let diff = diff(&old, &new);
        for (index, group) in diff.grouped_ops(3).iter().enumerate() {
            if index > 0 {
                writeln!(f, "   ...")?;
            }
            for change in group.iter().flat_map(|op| diff.iter_changes(op)) {
                let number = change.new_index().or(change.old_index()).unwrap_or_default() + 1;
                changed_line(
                    f,
                    change.tag(),
                    &format!("{number:>4} | "),
                    change.value().trim_end_matches('\n'),
                )?;
            }
        }
        Ok(())
    }

    fn show_warnings(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let diagnostics = self.capture.diagnostics.iter().map(ToString::to_string);
        let mut all =
            diagnostics.chain(self.warnings.iter().map(|text| inert(text).to_string())).peekable();
        if all.peek().is_some() {
            writeln!(f)?;
        }
        all.try_for_each(|warning| line(f, YELLOW, format_args!("warning: {warning}")))
    }
}

/// The files that are shown by name. Those of an npm package go by its name, version and hash.
fn shown_files(version: &Version) -> impl Iterator<Item = &String> {
    let packaged = version.modules.packaged_files();
    let is_script = |name: &String| version.scripts.values().any(|script| script == name);
    version.files.keys().filter(move |name| !packaged.contains(name.as_str()) || is_script(name))
}

/// What `version` has from one source, a line each.
fn declarations(version: &Version, source: Source) -> String {
    if source == Source::Module {
        return version.modules.to_string();
    }
    let entries = version.entries.iter().filter(|entry| entry.source == source);
    let mut lines: String = entries.map(|entry| format!("{entry}\n")).collect();
    for (action, rule) in version.permissions.rules().filter(|_| source == Source::Claude) {
        _ = writeln!(lines, "{action}: {rule}");
    }
    if source == Source::Claude && version.builtins != Default::default() {
        _ = writeln!(
            lines,
            "builtins: {}",
            inert(&serde_json::json!(version.builtins).to_string())
        );
    }
    lines
}

fn diff<'a>(old: &'a str, new: &'a str) -> TextDiff<'a, 'a, str> {
    TextDiff::configure().timeout(Duration::from_secs(2)).diff_lines(old, new)
}

fn changed_line(f: &mut Formatter<'_>, tag: ChangeTag, gutter: &str, text: &str) -> fmt::Result {
    match tag {
        ChangeTag::Equal => writeln!(f, "  {gutter}{text}"),
        ChangeTag::Delete => line(f, RED, format_args!("- {gutter}{text}")),
        ChangeTag::Insert => line(f, GREEN, format_args!("+ {gutter}{text}")),
    }
}

fn line(f: &mut Formatter<'_>, style: &str, text: impl Display) -> fmt::Result {
    if f.alternate() { writeln!(f, "\x1b[{style}m{text}\x1b[0m") } else { writeln!(f, "{text}") }
}

fn escaped(bytes: &[u8]) -> String {
    let chunk = |chunk: std::str::Utf8Chunk<'_>| {
        format!("{}{}", inert_lines(chunk.valid()), chunk.invalid().escape_ascii())
    };
    bytes.utf8_chunks().map(chunk).collect()
}

/// A script with a stray NUL or invalid bytes is still shown: only these formats are not.
fn is_compiled(bytes: &[u8]) -> bool {
    const MAGIC: [&[u8]; 6] =
        [b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\0asm", b"PK\x03\x04"];
    let is_python_bytecode = bytes.get(2..4) == Some(b"\r\n") && bytes.get(5..8) == Some(&[0; 3]);
    is_python_bytecode
        || (MAGIC.iter().any(|magic| bytes.starts_with(magic))
            && bytes.iter().take(16).any(|&byte| byte == 0))
}
