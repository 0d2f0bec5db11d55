//! Shows each line that `redact` would change in the text files under some folders.
//!
//!     cargo run --release -p hookgate-builtins --example false_positives -- ~/.cargo/registry/src
//!
//! Published source code has next to no real secrets, so what this prints are the false positives,
//! along with the keys and passwords that tests and documentation make up.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use hookgate_builtins::redact_text;
use hookgate_core::text::{inert, shorten, tail};

#[derive(Debug, Default)]
struct Count {
    files: usize,
    lines: usize,
    bytes: usize,
    changed_files: usize,
    changed_lines: usize,
}

fn main() -> io::Result<()> {
    let mut count = Count::default();
    let mut pending: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    while let Some(path) = pending.pop() {
        if fs::symlink_metadata(&path)?.is_dir() {
            for entry in fs::read_dir(path)? {
                pending.push(entry?.path());
            }
        } else if let Ok(text) = fs::read_to_string(&path) {
            check(&path, &text, &mut count);
        }
    }
    println!("{count:#?}");
    Ok(())
}

fn check(path: &Path, text: &str, count: &mut Count) {
    let redacted = redact_text(text);
    count.files += 1;
    count.lines += text.lines().count();
    count.bytes += text.len();
    if redacted == text {
        return;
    }
    count.changed_files += 1;
    for ((old, new), number) in text.lines().zip(redacted.lines()).zip(1..) {
        let Some(at) = new.find("[REDACTED:").filter(|_| old != new) else { continue };
        count.changed_lines += 1;
        let excerpt = format!("{}«{}", tail(&old[..at], 40), shorten(&old[at..], 60));
        println!("{}:{number}: {}", path.display(), inert(&excerpt));
    }
}
