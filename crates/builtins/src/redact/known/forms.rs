//! What programs make of a value when they read it, which may be what they print.

use super::SHORTEST_KEY;
use crate::redact::class::Class;
use crate::redact::encoded;
use crate::redact::view::{BACKSLASH, PERCENT};

/// The other forms of the `value` that is set under `name`.
pub fn others(name: &str, value: &str) -> Vec<String> {
    let mut forms = Vec::new();
    if !Class::NAME.covers(value) {
        forms.extend([BACKSLASH, PERCENT].iter().filter_map(|it| Some(it.decode(value)?.text)));
        // The shell quotes a quote in one of two ways.
        let quoted = ["'\\''", "'\"'\"'"].map(|quote| value.replace('\'', quote));
        forms.extend(quoted.into_iter().filter(|form| form != value));
        // A form writes `+` for a space, and `cut -d= -f2` stops at the next `=`.
        forms.extend(value.contains(' ').then(|| value.replace(' ', "+")));
        forms.extend(value.split_once('=').map(|(start, _)| start.into()));
        // A setting may list several keys.
        let items = value.split(',').map(str::trim).filter(|it| it.len() >= SHORTEST_KEY);
        forms.extend(items.filter(|&it| it != value).map(String::from));
        // Compose reads `$$` as `$`.
        forms.extend(value.contains("$$").then(|| value.replace("$$", "$")));
        // `BASIC_AUTH` has `user:password`, and `NEO4J_AUTH` has `user/password`.
        let login = value.split_once([':', '/']).filter(|_| name.ends_with("AUTH"));
        forms.extend(login.map(|(_, password)| password.into()));
    }
    // Docker and npm keep `user:password` in base64.
    if name.ends_with("auth") || matches!(name, "_password" | "") {
        let login = encoded::decode(value).and_then(|it| String::from_utf8(it).ok());
        forms.extend(login.map(|it| it.split_once(':').map_or(&*it, |it| it.1).into()));
    }
    forms
}

/// Whether `value` is a long token that has no [other forms](others).
pub fn is_only_form(name: &str, value: &str) -> bool {
    value.len() >= SHORTEST_KEY
        && const { Class::NAME.and("+/.") }.covers(value.trim_end_matches('='))
        && !(name.ends_with("auth") || name.ends_with("AUTH") || name == "_password")
}
