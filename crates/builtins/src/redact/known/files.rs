//! The files that hold secrets.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use hookgate_core::Context;
use hookgate_platform::fs::decode_lossy;
use hookgate_shell::Analysis;

/// The usual credential files, relative to the home folder. SSH keys come on top of these.
const CREDENTIAL_FILES: &[&str] = &[
    ".aws/credentials",
    ".cache/huggingface/token",
    ".cargo/credentials.toml",
    ".claude/.credentials.json",
    ".codex/auth.json",
    ".config/gcloud/application_default_credentials.json",
    ".config/gh/hosts.yml",
    ".config/git/credentials",
    ".config/glab-cli/config.yml",
    ".config/rclone/rclone.conf",
    ".databrickscfg",
    ".docker/config.json",
    ".env",
    ".gem/credentials",
    ".gemini/oauth_creds.json",
    ".git-credentials",
    ".gradle/gradle.properties",
    ".kube/config",
    ".m2/settings.xml",
    ".my.cnf",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    ".s3cfg",
    ".terraform.d/credentials.tfrc.json",
    ".vault-token",
];

/// The folders in which a monorepo keeps its parts.
const PART_FOLDERS: [&str; 3] = ["apps", "packages", "services"];
/// The most entries of a folder that are looked at, and the most folders that a call leads to.
const MOST_ENTRIES: usize = 256;
const MOST_FOLDERS: usize = 8;
/// A larger file is data, and no list of credentials.
const LARGEST_FILE: u64 = 1 << 20;

/// Whether `path` is a usual credential file, a private SSH key or a `.env` file.
pub fn is_credential_file(path: &Path, home: &Path) -> bool {
    let in_home = path.strip_prefix(home).ok();
    path.file_name().is_some_and(is_env_file)
        || in_home.is_some_and(|path| CREDENTIAL_FILES.iter().any(|it| path == Path::new(it)))
        || in_home.is_some_and(is_ssh_key)
}

/// Whether `name` is that of a `.env` file with real values, and not of an example for one.
fn is_env_file(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    let is_example = |part| matches!(part, "example" | "sample" | "template" | "tpl" | "dist");
    name.starts_with(".env") && !name.split(['.', '-', '_']).any(is_example)
}

fn is_ssh_key(in_home: &Path) -> bool {
    let name = in_home.strip_prefix(".ssh").ok().and_then(Path::to_str).unwrap_or_default();
    (name.starts_with("id_") || name.ends_with(".pem")) && !name.ends_with(".pub")
}

/// The files to learn values from. Some of them may not exist.
///
/// No tree is walked, which could take seconds. Every `.env*` file is found in the project's root
/// and where the call works, and `.env` itself one folder down and in the parts of a monorepo.
pub fn with_secrets(cx: &Context, analysis: Option<&Analysis>) -> impl Iterator<Item = PathBuf> {
    let usual = CREDENTIAL_FILES.iter().map(|file| cx.home.join(file));
    let keys = entries(&cx.home.join(".ssh")).map(|entry| entry.path());
    let keys = keys.filter(|path| is_credential_file(path, &cx.home));
    usual.chain(keys).chain(around_call(cx, analysis))
}

/// The `.env` files of the project and of the folders that a call works in, and the credential
/// files that it names.
fn around_call(cx: &Context, analysis: Option<&Analysis>) -> BTreeSet<PathBuf> {
    let (mut files, mut folders) = (BTreeSet::new(), BTreeSet::from([&*cx.project, &*cx.cwd]));
    if let Some(analysis) = analysis {
        let working = analysis.commands.iter().filter_map(|command| command.cwd.exact());
        folders.extend(working.take(MOST_FOLDERS));
        let named = analysis.local_accesses().filter_map(|access| access.path.exact());
        let named = named.filter(|path| is_credential_file(path, &cx.home));
        files.extend(named.take(MOST_ENTRIES).map(Path::to_owned));
    }
    for folder in folders {
        // A folder may have more entries than are looked at.
        files.extend([".env", ".env.local"].map(|name| folder.join(name)));
        for entry in entries(folder) {
            let name = entry.file_name();
            if is_env_file(&name) {
                files.insert(entry.path());
            } else if PART_FOLDERS.iter().any(|it| name == *it) {
                files.extend(entries(&entry.path()).map(|part| part.path().join(".env")));
            } else if folder == cx.project && entry.file_type().is_ok_and(|it| it.is_dir()) {
                files.insert(entry.path().join(".env"));
            }
        }
    }
    files
}

fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().take(MOST_ENTRIES)
}

/// The text of a small regular file. Password managers serve `.env` as a pipe, which must not be
/// opened: it would wait for the user.
pub fn read(path: &Path) -> Option<String> {
    fs::metadata(path).ok().filter(|it| it.is_file() && it.len() <= LARGEST_FILE)?;
    Some(decode_lossy(&fs::read(path).ok()?).0.into_owned())
}
