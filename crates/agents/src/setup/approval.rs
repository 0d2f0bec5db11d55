//! Codex's approvals, which it keeps in `config.toml` by a hook's place and a hash of its entry.

use std::path::Path;

use hookgate_core::digest;
use hookgate_platform::fs::resolve;
use serde_json::{Value, json};

use super::document::Placed;

/// Whether Codex runs one of hookgate's own entries.
pub(crate) fn codex_approves(settings: &Value, file: &Path, hook: &Placed) -> bool {
    let mut normalized = hook.value.clone();
    normalized["async"] = false.into();
    let mut identity = json!({ "event_name": snake_case(&hook.event), "hooks": [normalized] });
    identity.sort_all_objects();
    let hash = digest::sha256(identity.to_string());
    state(settings, file, hook)["trusted_hash"] == format!("sha256:{hash}")
        && !is_switched_off(settings, file, hook)
}

pub(super) fn is_switched_off(settings: &Value, file: &Path, hook: &Placed) -> bool {
    state(settings, file, hook)["enabled"] == false
}

fn state<'a>(settings: &'a Value, file: &Path, hook: &Placed) -> &'a Value {
    let (event, (group, index)) = (snake_case(&hook.event), hook.place);
    let under = |file: &Path| {
        settings["hooks"]["state"].get(format!("{}:{event}:{group}:{index}", file.display()))
    };
    under(file).or_else(|| under(&resolve(file))).unwrap_or(&Value::Null)
}

fn snake_case(name: &str) -> String {
    let word = |(at, c): (usize, char)| {
        (at > 0 && c.is_uppercase()).then_some('_').into_iter().chain(c.to_lowercase())
    };
    name.char_indices().flat_map(word).collect()
}
