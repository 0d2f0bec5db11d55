//! Resolving paths.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;

use hookgate_platform::fs::{canonicalize, resolve};

#[test]
fn a_path_is_resolved_as_far_as_it_exists() {
    let dir = tempfile::tempdir().unwrap();
    let root = canonicalize(dir.path()).unwrap();
    fs::create_dir_all(root.join("real/inner")).unwrap();
    fs::write(root.join("file"), "").unwrap();
    symlink("real/inner", root.join("link")).unwrap();
    symlink("nowhere", root.join("dangling")).unwrap();
    for (written, resolved) in [
        ("real//./inner/", "real/inner"),
        ("real/new/newer", "real/new/newer"),
        ("real/inner/../new", "real/new"),
        ("new/../real", "real"),
        ("link", "real/inner"),
        ("link/new", "real/inner/new"),
        ("link/..", "real"),
        ("dangling/new", "dangling/new"),
        ("file/new", "file/new"),
    ] {
        assert_eq!(resolve(&root.join(written)).as_os_str(), root.join(resolved), "{written}");
    }
}
