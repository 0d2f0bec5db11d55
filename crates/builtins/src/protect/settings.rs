//! Whether a change to an agent's settings leaves its hooks running.
//!
//! The file is parsed as it is and as it would be, so no way of spelling the change matters.

use std::path::Path;

use hookgate_core::ToolCall;
use hookgate_core::guarded::{Off, Registration, SettingsFile, Switch, is_dotenv, parse_dotenv};
use hookgate_core::json::JSONC;
use hookgate_shell::Command;
use serde_json::{Value, json};

use crate::denial::Denial;
use crate::touch::Content;

/// Judges the `content` that `call` leaves in the file at `path`, which holds `before`. Returns what it holds then.
pub fn check(
    file: &SettingsFile,
    path: &Path,
    before: &str,
    (call, content): (&ToolCall, &Content),
) -> Result<String, Denial> {
    let deny = |rule, what: String| Denial::new(rule, format!("{} {what}", path.display()));
    let old = parse(&file.path, before, true).unwrap_or_default();
    let registered = registration(&old, file.registration);
    let Some(after) = content.after(before) else {
        return match content {
            // Scripts write a project's `.env` all day, and it is seldom about an agent.
            _ if is_dotenv(&file.path) && !names_variable(file, call) => Ok(before.into()),
            Content::Rewritten(command) if registered.is_empty() && !mentions_switch(file, before, command) => {
                Ok(before.into())
            }
            _ => Err(deny("settings", "can switch hooks off, and what this call would leave in it cannot be worked \
                 out beforehand. Change it with the tool that writes files, or with an edit whose old \
                 text is there exactly once.".into())),
        };
    };
    if after == before {
        return Ok(after);
    }
    // Some agents skip a file with a comment, so one that registers hookgate must not get its first.
    let may_comment = registered.is_empty() || parse(&file.path, before, false).is_err();
    let new = parse(&file.path, &after, may_comment).map_err(|error| {
        deny("settings", format!("would not parse after this call, which can switch hooks off: {error}. Make the whole change in one step."))
    })?;
    if let Some(switch) = file.switches.iter().find(|it| is_thrown(it, &old, &new)) {
        let key = switch.name();
        let what = format!(
            "would get a `{key}` that switches hooks off. Only the user may do that. Leave that key as it is; other settings may change."
        );
        return Err(deny("settings", what));
    }
    let kept = registration(&new, file.registration);
    if !registered.iter().all(|entry| kept.contains(entry)) {
        let what = "registers hookgate, and this call would remove, move or change that. Only the user may do so. Leave hookgate's entries as they are; other settings may change.";
        return Err(deny("registration", what.into()));
    }
    Ok(after)
}

fn parse(path: &Path, text: &str, may_comment: bool) -> Result<Value, String> {
    let text = text.trim_start_matches('\u{feff}');
    if is_dotenv(path) {
        Ok(parse_dotenv(text))
    } else if path.extension().is_some_and(|extension| extension == "toml") {
        toml::from_str(text).map_err(|error| error.message().into())
    } else if !may_comment && !text.is_empty() {
        serde_json::from_str(text).map_err(|error| error.to_string())
    } else {
        jsonc_parser::parse_to_serde_value(text, &JSONC).map_err(|error| error.to_string())
    }
}

/// Whether a rewrite could reach a switch: it would have to name one, or find one in the file.
fn mentions_switch(file: &SettingsFile, text: &str, command: &Command) -> bool {
    let command = command.to_string();
    let mut names = file.switches.iter().filter_map(|switch| switch.key.split('.').next());
    names.any(|name| text.contains(name) || command.contains(name))
}

fn names_variable(file: &SettingsFile, call: &ToolCall) -> bool {
    let input = json!(call.input).to_string();
    file.switches.iter().filter_map(Switch::variable).any(|name| input.contains(name))
}

fn is_thrown(switch: &Switch, old: &Value, new: &Value) -> bool {
    match switch.off {
        Off::WhenChanged => switch.value(new) != switch.value(old),
        Off::WhenTrue => switch.is_off(new) && switch.value(new) != switch.value(old),
        _ => switch.is_off(new) && !switch.is_off(old),
    }
}

/// Whether `value` is a text that mentions hookgate, or a list with one.
fn mentions_hookgate(value: &Value) -> bool {
    match value {
        Value::String(text) => text.to_ascii_lowercase().contains("hookgate"),
        Value::Array(items) => items.iter().any(mentions_hookgate),
        _ => false,
    }
}

/// Each of hookgate's entries in `settings`, after all that stands on the way to it.
fn registration(settings: &Value, kind: Registration) -> Vec<Vec<Value>> {
    fn collect(value: &Value, kind: Registration, way: &[Value], entries: &mut Vec<Vec<Value>>) {
        let and = |step| [way, &[step]].concat();
        match value {
            Value::Object(fields) if fields.values().any(mentions_hookgate) => {
                entries.push(and(value.clone()))
            }
            Value::Object(fields) => {
                // A group's `matcher` decides what its entries get to see.
                let plain = fields
                    .iter()
                    .filter(|(_, it)| !way.is_empty() && !it.is_array() && !it.is_object());
                let plain: Value = plain.map(|(key, it)| (key.clone(), it.clone())).collect();
                fields
                    .iter()
                    .for_each(|(key, it)| collect(it, kind, &and(json!([key, plain])), entries));
            }
            Value::Array(items) => (0..).zip(items).for_each(|(index, it)| {
                let place = (kind == Registration::Positions).then_some::<u32>(index);
                collect(it, kind, &and(json!(place)), entries);
            }),
            _ => {}
        }
    }

    let mut entries = Vec::new();
    if kind != Registration::None {
        collect(&settings["hooks"], kind, &[], &mut entries);
    }
    entries
}
