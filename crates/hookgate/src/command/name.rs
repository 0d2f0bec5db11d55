//! What a command hook is called.
//!
//! Neither config format gives hooks a name. `hookgate disable` needs one that is short, needs no
//! quotes, and does not move to another hook when the list changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::config::Entry;
use crate::digest;

/// Names each entry of one scope after its script. If it has no script, or a different command of
/// the same event uses that name too, the name is the script's or program's plus a short hash of
/// the whole command.
pub(crate) fn names(entries: &[Arc<Entry>]) -> Vec<String> {
    let scripts: Vec<_> = entries.iter().map(|entry| words(entry).find_map(script_name)).collect();
    let mut sole_user = BTreeMap::new();
    for (entry, script) in entries.iter().zip(&scripts) {
        let command = Some((&entry.command, &entry.args, entry.background));
        sole_user
            .entry((entry.event, *script))
            .or_insert(command)
            .take_if(|it| Some(*it) != command);
    }
    let name = |(entry, script): (&Arc<Entry>, &Option<&str>)| match script {
        Some(name) if sole_user[&(entry.event, *script)].is_some() => (*name).to_owned(),
        _ => {
            let program = words(entry).map(file_name).find(|word| is_plain(word));
            let whole = [&entry.command].into_iter().chain(entry.args.iter().flatten());
            let whole = whole.map(String::as_str).chain(entry.background.then_some("&"));
            let digits = digest::key(whole.collect::<Vec<_>>().join("\0"));
            format!("{}-{}", script.or(program).unwrap_or("command"), &digits[..6])
        }
    };
    let in_plugin = |(entry, name): (&Arc<Entry>, String)| match entry.plugin_name() {
        Some(plugin) => format!("{plugin}/{name}"),
        None => name,
    };
    entries.iter().zip(entries.iter().zip(&scripts).map(name)).map(in_plugin).collect()
}

/// The first few words of the command, up to any redirection. The script's name is among them.
fn words(entry: &Entry) -> impl Iterator<Item = &str> {
    let words =
        entry.command.split_whitespace().chain(entry.args.iter().flatten().map(String::as_str));
    words
        .take(8)
        .take_while(|word| !word.starts_with(['>', '<']))
        .map(|word| word.trim_matches(['"', '\'', ';']))
}

fn script_name(word: &str) -> Option<&str> {
    let name = file_name(word);
    let local = word.starts_with("./") || word.contains("hooks/") || word.contains(".hookgate/");
    let has_extension =
        name.rsplit_once('.').map(|(_, extension)| crate::trust::is_source(extension));
    (is_plain(name) && has_extension.unwrap_or(local)).then_some(name)
}

fn file_name(word: &str) -> &str {
    word.rsplit(['/', '\\']).next().unwrap_or(word)
}

fn is_plain(word: &str) -> bool {
    word.starts_with(char::is_alphanumeric)
        && word.chars().all(|c| c.is_alphanumeric() || "._-".contains(c))
}
