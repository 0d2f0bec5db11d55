//! The file that a program makes beside the one that it is given, as `gzip a` makes `a.gz`.

use std::path::{Path, PathBuf};

use hookgate_shell::{Command, Options, usual_name};

/// The suffix that `command` adds to the name of each file that it is given, or takes off it.
pub(super) fn suffix(command: &Command) -> Option<String> {
    let suffix = match usual_name(&command.program) {
        "gzip" | "gunzip" | "pigz" => ".gz",
        "bzip2" | "bunzip2" => ".bz2",
        "xz" | "unxz" => ".xz",
        "zstd" | "unzstd" => ".zst",
        "sed" => {
            let options = Options::parse("in-place|i|I? expression|e= file|f=", command.args());
            return Some(options.value("in-place")?.to_string()).filter(|it| !it.is_empty());
        }
        _ => return None,
    };
    Some(suffix.into())
}

/// `file` without `suffix` if it has that, and else with it.
pub(super) fn toggled(file: &Path, suffix: &str) -> PathBuf {
    if let Some(stem) = file.to_str().and_then(|it| it.strip_suffix(suffix)) {
        return stem.into();
    }
    if file.extension().is_some_and(|it| it == "tgz") {
        return file.with_extension("tar");
    }
    let mut path = file.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}
