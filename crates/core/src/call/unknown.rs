//! Tools that no vocabulary lists, such as an MCP server's.
//!
//! A server may call a tool anything: `save` writes and `run` starts a shell. So such a call is
//! judged by its arguments, unless its name says that it only reads.

use hookgate_shell::{is_listed, quote};
use serde_json::Value;

use super::ToolCall;
use crate::json::Object;

/// A tool counts as read-only if its name has a word from `READING` and none from `CHANGING`.
const READING: &str = "read get list ls search find grep glob view show describe stat info cat head \
    tail tree inspect explain lookup analyze diff status log count exists preview outline symbols \
    definition references hover diagnostics lsp";
const CHANGING: &str = "write edit create delete remove move rename append replace patch save put \
    set update insert copy apply run exec execute";

/// The arguments that hold a shell line, and the folder that it runs in. Here and below, names are
/// in lower case and without `_` or `-`.
const COMMAND_KEYS: &str = "command commands cmd commandline shellcommand";
const FOLDER_KEYS: &str = "cwd workdir workingdir workingdirectory directory dir";
/// The arguments that name files, and the endings of others that do.
const PATH_KEYS: &str = "source src destination dest dst";
const PATH_ENDINGS: [&str; 5] = ["path", "paths", "file", "files", "filename"];

impl ToolCall {
    /// The words of the tool's name in lower case, without the name of its server.
    pub fn name_words(&self) -> Vec<String> {
        let name = self.name.rsplit("__").next().unwrap_or(&self.name);
        let mut spaced = String::new();
        for (c, previous) in name.chars().zip([' '].into_iter().chain(name.chars())) {
            spaced.extend((c.is_uppercase() && previous.is_lowercase()).then_some(' '));
            spaced.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
        }
        spaced.split_whitespace().map(String::from).collect()
    }

    /// Whether the tool's name says that it only reads.
    pub fn only_reads(&self) -> bool {
        let words = self.name_words();
        let has = |list| words.iter().any(|word| is_listed(list, word));
        has(READING) && !has(CHANGING)
    }

    /// The shell line in the arguments of a tool that is not known, and the folder that they name.
    pub(crate) fn line_in_arguments(&self) -> Option<(String, Option<&str>)> {
        let argument = |keys| self.input.iter().find(|(key, _)| is_listed(keys, &plain(key)));
        let (key, command) = argument(COMMAND_KEYS).filter(|_| !self.only_reads())?;
        let mut line = match command {
            // `commands` are lines, and a `command` that is a list has one word in each item.
            Value::Array(_) if key != "commands" => quoted(command),
            _ => texts(command).collect::<Vec<_>>().join("\n"),
        };
        match argument("args arguments") {
            Some((_, Value::String(more))) => line.extend([" ", more]),
            Some((_, more)) => line.extend([" ", &quoted(more)]),
            None => {}
        }
        Some((line, argument(FOLDER_KEYS).and_then(|(_, folder)| folder.as_str())))
    }

    /// The paths in the arguments of a tool that is not known, at any depth.
    pub(crate) fn paths_in_arguments(&self) -> Vec<&str> {
        let (mut paths, mut objects): (_, Vec<&Object>) = (Vec::new(), vec![&self.input]);
        while let Some(object) = objects.pop() {
            for (key, value) in object {
                let key = plain(key);
                if is_listed(PATH_KEYS, &key) || PATH_ENDINGS.iter().any(|end| key.ends_with(end)) {
                    paths.extend(texts(value));
                } else if key == "uri" {
                    paths.extend(texts(value).filter(|uri| uri.starts_with("file://")));
                }
                objects.extend(items(value).iter().filter_map(Value::as_object));
            }
        }
        paths.retain(|path| !path.is_empty() && !path.contains('\n'));
        paths.into_iter().map(|path| path.strip_prefix("file://").unwrap_or(path)).collect()
    }
}

fn plain(key: &str) -> String {
    key.to_ascii_lowercase().replace(['_', '-'], "")
}

/// The items of a list, or else `value` itself.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

pub(super) fn texts(value: &Value) -> impl Iterator<Item = &str> {
    items(value).iter().filter_map(Value::as_str)
}

fn quoted(words: &Value) -> String {
    texts(words).map(quote).collect::<Vec<_>>().join(" ")
}
