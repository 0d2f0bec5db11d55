//! Reports the patterns in `protect.paths` that cannot match what their writer meant.

use hookgate_core::settings;
use hookgate_core::text::inert;

use super::patterns::compile;

/// One message for each such pattern in `options`.
pub fn faults(options: &settings::Protect) -> impl Iterator<Item = String> {
    options.paths.iter().enumerate().filter_map(|(index, written)| {
        let line = written.trim();
        let fault = match line.strip_prefix('!') {
            _ if line.starts_with('#') => None,
            Some(line) => fault(line).or_else(|| idle_exception(line, &options.paths[..index])),
            None => fault(line),
        };
        Some(format!("`{}` in `builtins.protect.paths` {}", inert(written), fault?))
    })
}

fn fault(line: &str) -> Option<String> {
    if let Err(error) = compile(line) {
        let cause = match error {
            ignore::Error::Glob { err, .. } => err,
            other => other.to_string(),
        };
        return Some(format!("is taken as a plain name: {cause}"));
    }
    let first = line.split('/').next().unwrap_or_default();
    let variable = first.strip_prefix(['$', '%']).map(|name| name.trim_start_matches('{'));
    let is_variable = variable.is_some_and(|name| name.starts_with(char::is_uppercase));
    let is_from_home = ["~/", "$HOME/", "${HOME}/"].iter().any(|it| line.starts_with(it));
    let escapes_plain = |after: &str| after.starts_with(|c: char| c.is_alphanumeric() || c == '.');
    let below_root = line.trim_start_matches("./").trim_start_matches("../").trim_matches('/');
    let cause = if (is_variable || first.starts_with('~') && !first.contains(['*', '$']))
        && !is_from_home
    {
        "only `~/` and `$HOME/` are expanded"
    } else if line.starts_with('^') || line.ends_with('$') || line.contains('|') {
        "it is read as in a .gitignore, not as a regular expression"
    } else if line.split('\\').skip(1).any(escapes_plain) {
        "it is read as in a .gitignore, with `/` between folders and no `\\`"
    } else if line.contains(", ") || line.contains('\n') {
        "each pattern has to be an item of its own"
    } else if below_root.split('/').any(|name| matches!(name, "" | "." | "..")) {
        "it has an empty name, `.` or `..` in it"
    } else {
        return None;
    };
    Some(format!("never matches: {cause}"))
}

/// Why the exception for `line` takes nothing out of the `earlier` patterns, if it does not.
fn idle_exception(line: &str, earlier: &[String]) -> Option<String> {
    let mut earlier =
        earlier.iter().map(|it| it.trim()).filter(|it| !it.starts_with('!')).peekable();
    if earlier.peek().is_none() {
        return Some(
            "has no effect: an exception has to follow the pattern that it is from".into(),
        );
    }
    let is_above = |folder: &&str| {
        line.trim_start_matches('/')
            .strip_prefix(folder)
            .is_some_and(|it| it.starts_with('/') && it != "/")
    };
    let folder = inert(earlier.map(|it| it.trim_matches('/')).find(is_above)?);
    Some(format!("has no effect: the folder `{folder}` is private as a whole; write `{folder}/*`"))
}
