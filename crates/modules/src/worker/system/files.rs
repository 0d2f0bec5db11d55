//! Files, for `runtime/node/fs.ts`. Each request has the name that Node gives its system call.

use std::fs::{self, FileType};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use hookgate_platform::fs::canonicalize;
use hookgate_platform::posix;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Answer;

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "lowercase")]
pub(super) enum Request {
    Open { path: PathBuf, text: bool },
    Write { path: PathBuf, append: bool, exclusive: bool, mode: u32 },
    Stat { path: PathBuf, follow: bool },
    Access { path: PathBuf, mode: u8 },
    Scandir { path: PathBuf },
    Mkdir { path: PathBuf, recursive: bool, mode: u32 },
    Rmdir { path: PathBuf, recursive: bool },
    Unlink { path: PathBuf },
    Rename { path: PathBuf, to: PathBuf },
    Copyfile { path: PathBuf, to: PathBuf },
    Symlink { path: PathBuf, to: PathBuf },
    Chmod { path: PathBuf, mode: u32 },
    Readlink { path: PathBuf },
    Realpath { path: PathBuf },
}

impl Request {
    pub fn perform(self, data: &[u8]) -> io::Result<Answer> {
        let answer: Value = match self {
            Self::Open { path, text: false } => return fs::read(path).map(Answer::Bytes),
            Self::Open { path, text: true } => {
                return Ok(Answer::Text(String::from_utf8_lossy(&fs::read(path)?).into()));
            }
            Self::Write { path, append, exclusive, mode } => {
                let (mut options, _) = posix::creating(mode);
                options
                    .write(true)
                    .create(true)
                    .create_new(exclusive)
                    .append(append)
                    .truncate(!append);
                options.open(path)?.write_all(data)?.into()
            }
            Self::Stat { path, follow: true } => stats(&fs::metadata(path)?),
            Self::Stat { path, follow: false } => stats(&fs::symlink_metadata(path)?),
            Self::Access { path, mode } => posix::access(&path, mode)?.into(),
            Self::Scandir { path } => {
                let named = |entry: fs::DirEntry| {
                    Ok((entry.file_name().to_string_lossy().into(), kind(entry.file_type()?)))
                };
                let entries = fs::read_dir(path)?.map(|entry| named(entry?));
                let mut entries: Vec<(String, _)> = entries.collect::<io::Result<_>>()?;
                entries.sort();
                json!(entries)
            }
            Self::Mkdir { path, recursive, mode } => {
                posix::creating(mode).1.recursive(recursive).create(path)?.into()
            }
            Self::Rmdir { path, recursive: true } => fs::remove_dir_all(path)?.into(),
            Self::Rmdir { path, recursive: false } => fs::remove_dir(path)?.into(),
            Self::Unlink { path } => fs::remove_file(path)?.into(),
            Self::Rename { path, to } => fs::rename(path, to)?.into(),
            // Copying a file onto itself would empty it.
            Self::Copyfile { path, to } if canonicalize(&to).ok() == Some(canonicalize(&path)?) => {
                Value::Null
            }
            Self::Copyfile { path, to } => fs::copy(path, to)?.into(),
            Self::Symlink { path, to } => posix::symlink(&path, &to)?.into(),
            Self::Chmod { path, mode } => posix::set_mode(&path, mode)?.into(),
            Self::Readlink { path } => fs::read_link(path)?.to_string_lossy().into(),
            Self::Realpath { path } => canonicalize(path)?.to_string_lossy().into(),
        };
        Ok(answer.into())
    }
}

fn kind(file_type: FileType) -> &'static str {
    match file_type {
        _ if file_type.is_file() => "file",
        _ if file_type.is_dir() => "directory",
        _ if file_type.is_symlink() => "symlink",
        _ => "other",
    }
}

fn stats(metadata: &fs::Metadata) -> Value {
    let ms = |time: io::Result<SystemTime>| {
        let since = time.ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        since.unwrap_or_default().as_secs_f64() * 1000.0
    };
    let (mode, changed) = posix::status(metadata);
    json!({
        "kind": kind(metadata.file_type()),
        "size": metadata.len(),
        "mode": mode,
        "mtimeMs": ms(metadata.modified()),
        "atimeMs": ms(metadata.accessed()),
        "ctimeMs": ms(changed),
        "birthtimeMs": ms(metadata.created()),
    })
}
