//! Gajae-Code's names for tools, which modules and plugins see.

use crate::vocabulary::Field::{self, *};
use crate::vocabulary::Form::{List, Seconds};
use crate::{Tool, Vocabulary};

/// Gajae-Code's tools.
#[rustfmt::skip]
pub static VOCABULARY: Vocabulary = Vocabulary {
    name: "gajae",
    tools: &[
        Tool::Shell.named("bash", &[Command.named("command"), Cwd.named("cwd"), Timeout.named("timeout").written_as(Seconds)]),
        Tool::Read.named("read", &[Path.named("path")]),
        Tool::Write.named("write", &[Path.named("path"), Content.named("content")]),
        Tool::Edit.named("edit", &[Path.named("path"), Edits.named("edits"), OldText.named("old_text"), NewText.named("new_text"), ReplaceAll.named("all")]),
        Tool::Patch.named("apply_patch", &[Field::Patch.named("input")]),
        Tool::Glob.named("find", &[Pattern.named("paths").written_as(List), Path.named("path")]),
        Tool::Grep.named("search", &[Pattern.named("pattern"), Path.named("paths").written_as(List)]),
        Tool::WebSearch.named("web_search", &[]),
        Tool::Task.named("task", &[]),
        Tool::Todo.named("todo_write", &[]),
    ],
};
