//! Finding the files that a command hook runs, without reading or running any of them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hookgate_core::path::relative;
use hookgate_platform::fs::{git_root, has_run_bit, resolve};
use hookgate_platform::process::POSIX_SHELL;
use hookgate_shell::{Environment, Executed, is_listed};

use super::installed::Installed;
use super::probe::Probe;

/// A script in one of these is pinned along with the source files beside it.
const HOOK_FOLDERS: [&str; 4] = [".hookgate/", ".ai4j/", ".gjc/", ".claude/hooks/"];

/// The endings of files that an interpreter may load as code.
const SOURCE_EXTENSIONS: &str = "py pyw pyc pyd pth so dylib dll node wasm js mjs cjs jsx ts mts cts tsx \
    sh bash zsh ksh fish nu ps1 psm1 bat cmd rb pl pm php lua tcl awk jq sed r go rs java jar kts exs";

/// Whether a file with this ending is code.
pub(crate) fn is_source(extension: &str) -> bool {
    SOURCE_EXTENSIONS.split_ascii_whitespace().any(|known| known.eq_ignore_ascii_case(extension))
}

/// Whether a path below a workspace's root is in a folder that is only for hooks.
pub(crate) fn is_in_hook_folder(path: &str) -> bool {
    let path = format!("/{path}");
    HOOK_FOLDERS.iter().any(|folder| path.contains(&format!("/{folder}")))
}

/// The files that `line` runs as code when it is a hook in `dir`.
pub(crate) fn executed(line: &str, dir: &Path, home: &Path) -> Executed {
    let mut environment =
        Environment::new(dir, home).with_variable("CLAUDE_PROJECT_DIR", &dir.to_string_lossy());
    environment.git_root = git_root(dir).map(Into::into);
    let as_posix =
        || line.replace('\\', "/").replace("%CLAUDE_PROJECT_DIR%", "$CLAUDE_PROJECT_DIR");
    let executed = match POSIX_SHELL {
        true => hookgate_shell::executed(line, &environment),
        false => hookgate_shell::executed(&as_posix(), &environment),
    };
    executed.unwrap_or_else(|_| Executed { indirect: vec![line.into()], ..Executed::default() })
}

/// Whether a command in `script` has `.`, `source` or a shell, and then a path with the name of `file`.
pub(super) fn is_sourced_by(script: &[u8], file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default();
    String::from_utf8_lossy(script).split(['\n', ';', '&', '|']).any(|command| {
        let words =
            command.split([' ', '\t', '\r', '"', '\'']).take_while(|it| !it.starts_with('#'));
        let mut after = words.skip_while(|word| !is_listed(". source sh bash zsh", word));
        after.any(|word| Path::new(word).file_name() == Some(name))
    })
}

/// How a manifest writes `path`: by its name below `root`, else in full.
pub(super) fn name_of(root: &Path, path: &Path) -> String {
    relative(root, path).unwrap_or_else(|| path.to_string_lossy().into_owned())
}

/// What is at a path that a command runs.
#[derive(Debug, PartialEq)]
pub(super) enum Script {
    /// A file outside the workspace, which is the user's own.
    Outside,
    /// A tool that a package manager installs.
    Installed,
    /// Nothing.
    Missing,
    /// A link to this path, which is outside the workspace or installed.
    LinkOut(PathBuf),
    /// This file or folder of the workspace, with links resolved.
    At(PathBuf),
}

/// Looks for scripts in one workspace.
///
/// A path that cannot be looked at counts as found. So it cannot be approved, and where it has come
/// since an approval it is kept from running.
pub(super) struct Finder<'a> {
    root: &'a Path,
    pub probe: &'a mut Probe,
    pub installed: Installed<'a>,
    searched: BTreeSet<PathBuf>,
    /// The files among sources that have neither an ending nor a run bit. A script may read one as
    /// code, or keep its state there.
    pub unclear: Vec<PathBuf>,
}

impl<'a> Finder<'a> {
    pub fn new(root: &'a Path, probe: &'a mut Probe) -> Self {
        let installed = Installed::new(root);
        Self { root, probe, installed, searched: BTreeSet::new(), unclear: Vec::new() }
    }

    /// What a command gets when it runs `path`.
    pub fn script(&mut self, path: &Path) -> Script {
        let root = self.root;
        if !path.starts_with(root) && !resolve(path).starts_with(root) {
            return Script::Outside;
        }
        // `node guard` runs `guard.js`.
        let candidates = [path.to_owned(), path.with_added_extension("js")];
        let found = candidates.into_iter().find(|it| !matches!(self.probe.metadata(it), Ok(None)));
        let real = found.map(|found| resolve(&found));
        match real {
            Some(real) if real.starts_with(root) && !self.installed.contains(&real) => {
                Script::At(real)
            }
            _ if self.installed.contains(path) => Script::Installed,
            Some(real) if real.parent() == path.parent() => Script::Installed,
            Some(real) => Script::LinkOut(real),
            None => Script::Missing,
        }
    }

    /// The arguments that are code for a program to run, as in `sh wrap.sh guard.sh`: a folder or a
    /// source file in a hook folder, or a source file beside a script of the same command. A file
    /// need not exist.
    pub fn scripts_among_arguments(&mut self, executed: &Executed) -> Vec<PathBuf> {
        let is_run = |path: &Path| executed.files.iter().any(|file| file.path == path);
        // `python3 -m py_compile app.py` could run a `py_compile.py` of the project, but has none.
        let mut scripts: Vec<_> = executed.files.iter().collect();
        scripts.retain(|it| {
            !it.spelling.is_empty() || !matches!(self.probe.metadata(&it.path), Ok(None))
        });
        let is_beside_script =
            |path: &Path| scripts.iter().any(|file| file.path.parent() == path.parent());
        let mut paths: Vec<_> = executed.arguments.iter().map(|it| it.path.clone()).collect();
        paths.retain(|path| {
            let Some(name) = relative(self.root, path).filter(|_| !is_run(path)) else {
                return false;
            };
            match is_in_hook_folder(&format!("{name}/")) {
                true => self.is_code(path) || self.is_folder(path),
                false => is_beside_script(path) && self.is_code(path),
            }
        });
        paths
    }

    /// All that a script in `folder` could load from there, leaving out what was found before.
    pub fn sources(&mut self, folder: &Path) -> Vec<PathBuf> {
        if !self.searched.insert(folder.into()) {
            return Vec::new();
        }
        let Ok(paths) = self.probe.list(folder) else { return vec![folder.into()] };
        let mut sources = Vec::new();
        for path in paths {
            match self.probe.metadata(&path) {
                Ok(None) => {}
                Ok(Some(_)) if self.installed.contains(&path) => {}
                Ok(Some(metadata)) if metadata.is_dir() => {
                    let name = path.file_name().unwrap_or_default().to_string_lossy();
                    let is_loop = resolve(folder).starts_with(resolve(&path));
                    if !(name.starts_with('.') || name == "__pycache__" || is_loop) {
                        sources.extend(self.sources(&path));
                    }
                }
                Ok(Some(metadata)) if !(metadata.is_file() && self.is_code(&path)) => {
                    let is_hidden =
                        path.file_name().is_some_and(|it| it.as_encoded_bytes()[0] == b'.');
                    self.unclear.extend((path.extension().is_none() && !is_hidden).then_some(path));
                }
                Ok(Some(_)) | Err(_) => sources.push(path),
            }
        }
        sources
    }

    fn is_folder(&mut self, path: &Path) -> bool {
        matches!(self.probe.metadata(path), Ok(Some(metadata)) if metadata.is_dir())
    }

    fn is_code(&mut self, path: &Path) -> bool {
        match path.extension() {
            Some(ending) => is_source(&ending.to_string_lossy()) || path.ends_with("package.json"),
            None => {
                matches!(self.probe.metadata(path), Ok(Some(it)) if it.is_file() && has_run_bit(&it))
            }
        }
    }
}
