//! What `redact` and `truncate` put in the place of text, and the check that keeps it off the disk.
//!
//! A model that writes back what it has read would replace a real key with its marker. To tell our
//! markers from text that only shows their format, each carries a [`Seal`] that is worked out from
//! the store's path. So any later process knows them, with no record that could fail to be written,
//! and a marker says nothing about its secret. Whoever forges one only blocks their own call.

use std::path::Path;

use hookgate_core::{Answer, Outcome, Run, Tool, ToolCall, ToolInterceptor};
use serde_json::Value;

/// How a marker of `redact` starts.
pub const REDACTED: &str = "[REDACTED:";

/// The digits in each marker that one user's hookgate issues.
#[derive(Debug, Clone)]
pub struct Seal(String);

impl Seal {
    pub fn of(store: &Path) -> Self {
        // FNV-1a, since the standard library's hash may change with the next build.
        let bytes = store.iter().flat_map(|name| name.as_encoded_bytes().iter().chain(b"/"));
        let hash = bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, &byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        });
        Self(format!("{:010x}", hash >> 24))
    }

    /// Whether a text in `value` has this seal. A shell line may have escaped the rest of a marker.
    fn is_in(&self, value: &Value) -> bool {
        match value {
            Value::String(text) => text.contains(&self.0),
            Value::Array(items) => items.iter().any(|item| self.is_in(item)),
            Value::Object(fields) => fields.values().any(|item| self.is_in(item)),
            Value::Null | Value::Bool(_) | Value::Number(_) => false,
        }
    }
}

/// The pieces of the marker for a secret.
pub fn redacted<'a>(kind: &'a str, seal: Option<&'a Seal>) -> [&'a str; 5] {
    let (sign, seal) = seal.map_or(("", ""), |seal| ("#", &seal.0));
    [REDACTED, kind, sign, seal, "]"]
}

/// The marker for a cut, on a line of its own.
pub fn truncated(note: &str, Seal(seal): &Seal) -> String {
    format!("\n[TRUNCATED#{seal}: {note}]\n")
}

impl ToolInterceptor for Seal {
    fn before(&self, call: &ToolCall, run: &mut Run<'_>) -> Outcome<ToolCall> {
        // A tool that we do not know, such as an MCP server's, may write too.
        let may_write = matches!(
            call.tool(),
            None | Some(Tool::Shell | Tool::Write | Tool::Edit | Tool::Patch)
        );
        if !may_write || !call.input.values().any(|value| self.is_in(value)) {
            return Ok(Answer::pass());
        }
        run.rule = Some("marker".into());
        Ok(Answer::block(
            "hookgate: this call carries a REDACTED or TRUNCATED marker. hookgate put that marker \
             into output that you saw, in the place of a secret or of text that it cut. The real \
             content is still where it was, and the marker would replace it. Edit only the lines \
             around it, and to use a secret, refer to its variable or copy its file.",
        ))
    }
}
