//! A hook runs in a folder that anyone may have filled, and Python takes its modules from there when
//! it is started without a script. Such a hook gets the `sitecustomize.py` beside this file.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::{env, iter};

use hookgate_platform::fs::write_cache;

const STARTUP: &str = include_str!("sitecustomize.py");

/// How much of a script is searched.
const SCRIPT_LIMIT: u64 = 1 << 20;

/// Whether a line of shell may start Python with no script: on `-c`, `-m` or standard input.
pub(crate) fn is_started_bare(line: &str) -> bool {
    let is_bare = |word: &str| match word.strip_prefix('-') {
        Some("") => true,
        Some(letters) => letters.trim_start_matches(['B', 'O', 's', 'u']).starts_with(['c', 'm']),
        None => word.starts_with("<<") || word == "\\",
    };
    let is_python =
        |word: &str| ["python", "PYTHON", "$PY", "{PY"].iter().any(|it| word.contains(it));
    line.split_whitespace().skip_while(|word| !is_python(word)).any(is_bare)
}

/// Whether any line of `script` does.
pub(super) fn is_started_bare_by(script: &Path) -> bool {
    let Some(Ok(file)) = script.is_file().then(|| File::open(script)) else { return false };
    let lines = BufReader::new(file.take(SCRIPT_LIMIT)).split(b'\n').map_while(Result::ok);
    let mut text = lines.take_while(|line| !line.contains(&0));
    text.any(|line| is_started_bare(&String::from_utf8_lossy(&line)))
}

/// A `PYTHONPATH` that begins with `folder`, where the start-up file is put if it is missing.
pub(super) fn search_path(folder: &Path) -> Option<OsString> {
    let file = folder.join("sitecustomize.py");
    if !fs::read(&file).is_ok_and(|bytes| bytes == STARTUP.as_bytes()) {
        write_cache(&file, STARTUP.as_bytes()).ok()?;
    }
    // An empty entry would be the working folder.
    let inherited = env::var_os("PYTHONPATH").filter(|path| !path.is_empty());
    env::join_paths(iter::once(folder.into()).chain(inherited.iter().flat_map(env::split_paths)))
        .ok()
}
