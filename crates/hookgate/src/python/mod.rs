//! Keeps a project's files from shadowing the modules that a hook's Python imports. Started without
//! a script, Python looks for modules in the working folder first, and that folder is untrusted.
//! Such a hook gets the `sitecustomize.py` beside this file, which prevents that.

use std::borrow::Cow;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::Command;
use std::{env, iter};

use hookgate_platform::fs::write_cache;

const STARTUP: &str = include_str!("sitecustomize.py");

/// How much of a script is searched.
const SCRIPT_LIMIT: u64 = 1 << 20;

/// Whether a line of shell may start Python with no script, as with `-c`, `-m` or a pipe.
pub(crate) fn may_start_without_script(line: &str) -> bool {
    // A quick check first, because this runs on every line of every hook's script.
    if !line.contains("python") && !line.contains("PY") {
        return false;
    }
    let mut words = line.split_whitespace();
    while words.any(is_python) {
        let operand = words.clone().find(|word| !word.starts_with('-') || *word == "-");
        if !operand
            .is_some_and(|word| word.trim_end_matches(['"', '\'', ';', ')']).ends_with(".py"))
        {
            return true;
        }
    }
    false
}

/// Whether `word` names Python or a variable such as `$PYTHON`. `python-lint.sh` does not count.
fn is_python(word: &str) -> bool {
    let goes_on = |c: char| c.is_ascii_alphabetic() || "-_/".contains(c);
    let mut names = ["python", "$PYTHON", "{PYTHON", "$PY", "{PY"].into_iter();
    names.any(|name| word.rsplit_once(name).is_some_and(|(_, rest)| !rest.starts_with(goes_on)))
}

/// Whether a line of `script` may start Python with no script, or sources a file that might.
pub(crate) fn is_started_bare_by(script: &Path) -> bool {
    let Some(Ok(file)) = script.is_file().then(|| File::open(script)) else { return false };
    let lines = BufReader::new(file.take(SCRIPT_LIMIT)).split(b'\n').map_while(Result::ok);
    lines.take_while(|line| !line.contains(&0)).any(|line| match line.trim_ascii_start() {
        [b'#', ..] => false,
        line if line.starts_with(b". ") || line.starts_with(b"source ") => true,
        line => may_start_without_script(&String::from_utf8_lossy(line)),
    })
}

/// Adds `-X pycache_prefix=CACHE` wherever `line` starts a Python that ignores environment
/// variables (with `-E` or `-I`, or under `env -i`), so that its bytecode still goes to `cache`.
pub(crate) fn with_bytecode_in<'a>(line: Cow<'a, str>, cache: &Path) -> Cow<'a, str> {
    let is_short_option = |word: &&str| word.starts_with('-') && !word.starts_with("--");
    let option = format!("pycache_prefix={}", cache.display());
    let (mut words, mut changed) = (line.split_inclusive(' '), String::new());
    while let Some(word) = words.next() {
        changed += word;
        let mut options = words.clone().take_while(is_short_option);
        if is_python(word.trim_end())
            && word.ends_with(' ')
            && (changed.contains("env -i ") || options.any(|it| it.contains(['E', 'I'])))
        {
            changed.extend(["-X ", &hookgate_shell::quote(&option), " "]);
        }
    }
    if changed.len() == line.len() { line } else { changed.into() }
}

/// Returns the `PYTHONPATH` of `command` with `folder` in front. It first writes `sitecustomize.py`
/// to `folder`, if that is missing or out of date.
pub(crate) fn search_path(folder: &Path, command: &Command) -> Option<OsString> {
    let file = folder.join("sitecustomize.py");
    if !fs::read(&file).is_ok_and(|bytes| bytes == STARTUP.as_bytes()) {
        write_cache(&file, STARTUP.as_bytes()).ok()?;
    }
    let set = command.get_envs().find(|(name, _)| *name == "PYTHONPATH");
    let inherited = set.map_or_else(|| env::var_os("PYTHONPATH"), |(_, path)| path.map(Into::into));
    // Drop an empty `PYTHONPATH`: Python reads an empty entry as the working folder.
    let inherited = inherited.filter(|path| !path.is_empty());
    env::join_paths(iter::once(folder.into()).chain(inherited.iter().flat_map(env::split_paths)))
        .ok()
}
