//! The tools of MCP servers that publish text or send files, known by the words of their names.

use hookgate_core::{ToolCall, json};
use hookgate_shell::{Analysis, is_listed};

use super::transfer::{Transfer, is_sign_in};

/// What others can read once it is made.
const POSTS: &str = "gist gists snippet paste issue issues comment comments pull pr review discussion \
    release note reply message tweet post publish";
/// What is done to a file that leaves the machine.
const SENDING: &str = "upload send attach attachment share email mail";

/// What `call` sends, if it is of such a tool.
pub fn transfer(call: &ToolCall, analysis: &Analysis) -> Option<Transfer> {
    if call.tool().is_some() || !call.is_mcp() || call.only_reads() {
        return None;
    }
    let words = call.name_words();
    let has = |list| words.iter().any(|word| is_listed(list, word));
    if !has(POSTS) && !has(SENDING) {
        return None;
    }
    let mut texts = Vec::new();
    json::map_strings(&call.input.clone().into(), &mut |key, text| {
        texts.extend(
            (!is_sign_in(&format!("{}=", key.unwrap_or_default()))).then(|| text.to_owned()),
        );
        None
    });
    // The `path` of a review's comment says what it is about, and sends nothing.
    let sends_files = has(SENDING) || has("gist gists snippet paste");
    let files = analysis.accesses.iter().filter(|_| sends_files).map(|it| it.path.clone());
    Some(Transfer {
        sender: call.name.clone(),
        files: files.collect(),
        texts,
        is_public: true,
        ..Transfer::default()
    })
}
