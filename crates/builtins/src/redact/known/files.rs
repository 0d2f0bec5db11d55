//! The files that hold secrets.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use hookgate_core::Context;
use hookgate_shell::{Analysis, is_listed};

use crate::disk::read_small_text;
use crate::redact::name::names_secret;

/// The usual credential files, relative to the home folder. SSH keys come on top of these.
const CREDENTIAL_FILES: &[&str] = &[
    ".aws/credentials",
    ".bundle/config",
    ".cache/huggingface/token",
    ".cargo/credentials.toml",
    ".claude/.credentials.json",
    ".codex/auth.json",
    ".composer/auth.json",
    ".config/composer/auth.json",
    ".config/gcloud/application_default_credentials.json",
    ".config/gh/hosts.yml",
    ".config/git/credentials",
    ".config/glab-cli/config.yml",
    ".config/pip/pip.conf",
    ".config/rclone/rclone.conf",
    ".databrickscfg",
    ".dbt/profiles.yml",
    ".docker/config.json",
    ".env",
    ".gem/credentials",
    ".gemini/oauth_creds.json",
    ".git-credentials",
    ".gradle/gradle.properties",
    ".kaggle/kaggle.json",
    ".kube/config",
    ".m2/settings.xml",
    ".my.cnf",
    ".netrc",
    ".npmrc",
    ".pg_service.conf",
    ".pgpass",
    ".pypirc",
    ".s3cfg",
    ".terraform.d/credentials.tfrc.json",
    ".vault-token",
    ".yarnrc.yml",
];

/// The files that are looked for in folders that are not listed.
const USUAL_ENV_FILES: [&str; 2] = [".env", ".env.local"];
/// The key to a Rails project's credentials.
const RAILS_KEY: &str = "config/master.key";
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
    (name_of(path).starts_with(".env") && !is_example(name_of(path)))
        || path.ends_with(RAILS_KEY)
        || in_home.is_some_and(|path| CREDENTIAL_FILES.iter().any(|it| path == Path::new(it)))
        || in_home.is_some_and(is_ssh_key)
}

/// Whether `path` is a credential file, or has a name that such files often have: `prod.env`,
/// `secrets.json`, `db_password.txt`. Only its content tells for sure.
pub fn may_hold_secrets(path: &Path, home: &Path) -> bool {
    let name = name_of(path);
    let stem = name.trim_start_matches('.').trim_end_matches(".txt");
    is_credential_file(path, home)
        || is_env_file(path)
        || is_listed("credentials.json secrets.json secrets.toml", name)
        || name.ends_with(".key")
        || (!stem.contains('.') && names_secret(stem))
}

/// Whether `path` is named like a file of variables with real values.
pub fn is_env_file(path: &Path) -> bool {
    let name = name_of(path);
    let is_usual = name.starts_with(".env") || name.starts_with(".dev.vars") || name == ".flaskenv";
    (is_usual || name.ends_with(".env")) && !is_example(name)
}

fn is_example(name: &str) -> bool {
    name.split(['.', '-', '_']).any(|part| is_listed("example sample template tpl dist", part))
}

/// The last part of `path`, or nothing if that is not text.
pub fn name_of(path: &Path) -> &str {
    path.file_name().and_then(OsStr::to_str).unwrap_or_default()
}

fn is_ssh_key(in_home: &Path) -> bool {
    let name = in_home.strip_prefix(".ssh").ok().and_then(Path::to_str).unwrap_or_default();
    (name.starts_with("id_") || name.ends_with(".pem")) && !name.ends_with(".pub")
}

/// The user's credential files. Some of them may not exist.
pub fn of_user(home: &Path) -> impl Iterator<Item = PathBuf> {
    let usual = CREDENTIAL_FILES.iter().map(|file| home.join(file));
    let keys = entries(&home.join(".ssh")).map(|entry| entry.path());
    usual.chain(keys.filter(|path| is_credential_file(path, home)))
}

/// The `.env` files of the project and of the folders that a call works in, and the files that it
/// names and that may hold secrets. Some of them may not exist.
///
/// No tree is walked here. Every file of variables is found in the project's root and where the call
/// works, and the usual ones a folder down and in the parts of a monorepo.
pub fn around_call(cx: &Context, analysis: Option<&Analysis>) -> BTreeSet<PathBuf> {
    let (mut files, mut folders) = (BTreeSet::new(), BTreeSet::from([&*cx.project, &*cx.cwd]));
    if let Some(analysis) = analysis {
        let working = analysis.commands.iter().filter_map(|command| command.cwd.exact());
        folders.extend(working.take(MOST_FOLDERS));
        let named = analysis.local_accesses().filter_map(|access| access.path.exact());
        let named = named.filter(|path| may_hold_secrets(path, &cx.home));
        files.extend(named.take(MOST_ENTRIES).map(Path::to_owned));
    }
    let usual_in = |folder: PathBuf| USUAL_ENV_FILES.map(|name| folder.join(name));
    for folder in folders {
        // A folder may have more entries than are looked at, or not let anyone list them.
        files.extend(usual_in(folder.into()));
        for entry in entries(folder) {
            let path = entry.path();
            match name_of(&path) {
                name if is_env_file(&path) || name == ".npmrc" => _ = files.insert(path),
                name if PART_FOLDERS.contains(&name) => {
                    files.extend(entries(&path).flat_map(|part| usual_in(part.path())));
                }
                ".git" => {}
                name if folder == cx.project && entry.file_type().is_ok_and(|it| it.is_dir()) => {
                    files.extend((name == "config").then(|| folder.join(RAILS_KEY)));
                    files.extend(usual_in(path));
                }
                _ => {}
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
    read_small_text(path, LARGEST_FILE)
}
