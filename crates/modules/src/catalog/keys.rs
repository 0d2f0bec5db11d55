//! A file's *key*: its path from the root of its catalog, which is the same on every system.

use std::path::{Component, Path, PathBuf};

/// In a key, this stands for `..`, so that the copy of a file from outside stays inside the store.
const UP: &str = "(up)";

/// The key of the file at the real `path`.
pub(crate) fn key_of(root: &Path, path: &Path) -> Option<String> {
    let (ups, below) = root
        .ancestors()
        .enumerate()
        .find_map(|(ups, dir)| Some((ups, path.strip_prefix(dir).ok()?)))?;
    let name = |component| match component {
        Component::Normal(name) => name.to_str().filter(|&name| name != UP),
        _ => None,
    };
    let names = std::iter::repeat_n(Some(UP), ups).chain(below.components().map(name));
    names.collect::<Option<Vec<_>>>().map(|names| names.join("/"))
}

/// The path that a key stands for. The file need not exist any more.
pub fn path_of(root: &Path, key: &str) -> PathBuf {
    let mut path = root.to_owned();
    for name in key.split('/') {
        if name == UP { _ = path.pop() } else { path.push(name) }
    }
    path
}

/// The key of the npm package's folder that the file is in, and the package's name.
pub(crate) fn package_of(key: &str) -> Option<(&str, &str)> {
    const PACKAGES: &str = "node_modules/";
    let is_folder = |&(at, _): &(usize, _)| at == 0 || key[..at].ends_with('/');
    let start = key.rmatch_indices(PACKAGES).find(is_folder)?.0 + PACKAGES.len();
    let (length, _) = key[start..].match_indices('/').nth(key[start..].starts_with('@').into())?;
    Some((&key[..start + length], &key[start..start + length]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_leads_back_to_its_file_and_never_out_of_a_copy() {
        let root = Path::new("/work/app");
        for (path, key) in [("/work/app/a/b.ts", "a/b.ts"), ("/work/lib/c.ts", "(up)/lib/c.ts")] {
            assert_eq!(key_of(root, Path::new(path)).as_deref(), Some(key));
            assert_eq!(path_of(root, key), Path::new(path));
        }
        assert_eq!(key_of(root, Path::new("/work/app/(up)/lib/c.ts")), None);
    }

    #[test]
    fn the_innermost_package_counts() {
        let nested = "node_modules/a/node_modules/@b/c";
        assert_eq!(package_of(&format!("{nested}/lib/d.js")), Some((nested, "@b/c")));
        assert_eq!(package_of("my_node_modules/a/b.js"), None);
        assert_eq!(package_of("node_modules/loose.js"), None);
    }
}
