//! Whether a tool call is still part of a conversation, from the agent's transcript.
//!
//! Claude Code and Qwen Code only ever append to a transcript. Each entry names its parent, and a
//! rewind starts a new branch, so the conversation is the way from the newest entry to the root.

use std::collections::HashMap;

use serde::Deserialize;

/// What a transcript says about a call.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    /// It is in the conversation.
    Present,
    /// The conversation was rewound to before it.
    Rewound,
    /// It was rewound to its very start, and has had no message since. If Claude Code resumes such
    /// a conversation, it undoes the rewind.
    Emptied,
    /// The transcript does not have it.
    Absent,
    /// The transcript has nothing that the model said, or the call has no id.
    Unknown,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    r#type: &'a str,
    uuid: Option<&'a str>,
    parent_uuid: Option<&'a str>,
    /// The parent of a compaction, whose summary may repeat anything before it.
    logical_parent_uuid: Option<&'a str>,
    prompt_id: Option<&'a str>,
    #[serde(default)]
    is_sidechain: bool,
    /// With `explicit`, the entry that the user has gone back to.
    leaf_uuid: Option<&'a str>,
    #[serde(default)]
    explicit: bool,
}

/// Looks for the call with the id `call`, made in the turn of the prompt with the id `prompt`. Calls
/// that were made together lie on side branches, so any entry of that turn stands for the call.
pub(crate) fn find_call(transcript: &str, call: &str, prompt: &str) -> Presence {
    let quoted = format!("\"{call}\"");
    let (mut entries, mut newest) = (HashMap::new(), None);
    let (mut has_call, mut has_answer) = (false, false);
    for line in transcript.lines() {
        let Ok(entry @ Entry { is_sidechain: false, .. }) = serde_json::from_str(line) else {
            continue;
        };
        newest = entry.uuid.or(entry.leaf_uuid.filter(|_| entry.explicit)).or(newest);
        let Some(id) = entry.uuid else { continue };
        let is_call = line.contains(&quoted);
        has_call |= is_call;
        has_answer |= entry.r#type == "assistant";
        let parent = entry.parent_uuid.or(entry.logical_parent_uuid);
        entries.insert(id, (parent, is_call || entry.prompt_id == Some(prompt), entry.r#type));
    }
    if call.is_empty() || !has_answer {
        return Presence::Unknown;
    }
    let mut is_empty = true;
    while let Some((parent, is_of_turn, kind)) = newest.and_then(|id| entries.remove(id)) {
        if is_of_turn {
            return Presence::Present;
        }
        is_empty &= !matches!(kind, "user" | "assistant");
        newest = parent;
    }
    match (has_call, is_empty) {
        (false, _) => Presence::Absent,
        (true, true) => Presence::Emptied,
        (true, false) => Presence::Rewound,
    }
}
