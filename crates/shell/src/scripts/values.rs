//! The functions and attributes that make paths and command lines.

use super::{Language, Reader, Use, Value};
use crate::eval::{Result, array, items};
use crate::mark::{self, ANY_FOLDERS, GENERATED, ITEM, SOME_NAME, STAR, UNKNOWN};
use crate::programs::decode;

/// `value` with `change` made to it, or to each of its members.
fn each(value: &str, mut change: impl FnMut(&str) -> String) -> Value {
    match value.starts_with(ITEM) {
        true => array(items(value).map(change).collect::<Vec<_>>().iter().map(String::as_str)),
        false => change(value),
    }
}

impl Reader<'_, '_> {
    /// Carries out what `usage` does, and returns its value if that is known.
    pub fn evaluate(&mut self, usage: Use) -> Result<Option<Value>> {
        let is_plain_call =
            usage.owner.is_empty() && usage.receiver.is_none() && !usage.tokens.is_empty();
        if (is_plain_call && self.call(usage.name, &usage.args)?) || self.apply_effect(&usage)? {
            return Ok(None);
        }
        let value = match self.known_value(&usage).or_else(|| text_from(&usage)) {
            Some(value) => Some(value),
            None => self.path_from(&usage)?,
        };
        self.shell.budget.spend(value.as_ref().map_or(0, |value| value.len() / 8))?;
        Ok(value)
    }

    /// A value that the script or its surroundings hold.
    fn known_value(&mut self, usage: &Use) -> Option<Value> {
        let Use { owner, receiver, name, args, tokens } = usage;
        let variable =
            self.variables.get(*name).filter(|_| tokens.is_empty() && receiver.is_none());
        Some(match *name {
            "getenv" => self.shell.variable(args.first()?),
            "get" | "fetch" if is_environment(owner) => self.shell.variable(args.first()?),
            _ if is_environment(owner) => self.shell.variable(name),
            _ if variable.is_some() => variable?.clone(),
            _ if self.language == Language::Awk => {
                self.field(name.strip_prefix('$')?.parse().ok()?)?
            }
            "argv" | "ARGV" | "@ARGV" | "$ARGV" | "$argv" => self.shell.variable("@"),
            "home" | "homedir" => self.shell.variable("HOME"),
            "getcwd" | "cwd" | "pwd" | "getwd" | "__dirname" | "curdir" => {
                self.shell.cwd().as_str().into()
            }
            "tmpdir" | "gettempdir" | "sys_get_temp_dir" => self.shell.variable("TMPDIR"),
            "mkdtemp" | "mkdtempSync" | "mktmpdir" | "tempdir" | "TemporaryDirectory"
            | "makeTempDir" | "makeTempDirSync" => format!("/tmp/{GENERATED}"),
            "getpid" | "pid" | "now" | "time" | "uuid4" | "randomUUID" | "range" => {
                GENERATED.into()
            }
            // A number, or an index into a list.
            _ if name.starts_with(|c: char| c.is_ascii_digit()) => {
                receiver.clone().unwrap_or_else(|| GENERATED.into())
            }
            _ => return None,
        })
    }

    /// awk's `$number`, for each line of the input.
    fn field(&self, number: usize) -> Option<Value> {
        let field = |line| match number.checked_sub(1) {
            Some(index) => str::split_whitespace(line).nth(index),
            None => Some(line),
        };
        let fields: Option<Vec<_>> = self.input.lines().map(field).collect();
        fields.map(array)
    }

    fn path_from(&mut self, usage: &Use) -> Result<Option<Value>> {
        let Use { receiver, name, args, tokens, .. } = usage;
        if tokens.is_empty() && receiver.is_none() {
            return Ok(None);
        }
        let subject = args.first().or(receiver.as_ref()).map_or(".", String::as_str);
        let followed_by = |rest: String| each(subject, |path| format!("{path}/{rest}"));
        Ok(Some(match *name {
            "expanduser" | "expand_path" | "expandvars" => {
                each(subject, |path| self.expand_home(path))
            }
            "join" | "joinpath" | "resolve" | "Path" | "PurePath" | "Pathname" | "catfile"
            | "catdir" => {
                let mut path = String::new();
                for part in receiver.iter().chain(args) {
                    let starts_over = part.starts_with('/')
                        && (*name != "join" || self.language == Language::Python);
                    path = self.combined(if starts_over { "" } else { &path }, part, true)?;
                }
                if path.is_empty() { ".".into() } else { path }
            }
            "dirname" | "parent" => followed_by("..".into()),
            "basename" => SOME_NAME.into(),
            "listdir" | "readdirSync" | "readdir" | "entries" => STAR.into(),
            "iterdir" | "scandir" | "children" => followed_by(STAR.into()),
            "walk" => followed_by(format!("{ANY_FOLDERS}/{SOME_NAME}")),
            "glob" | "iglob" | "globSync" | "rglob" => {
                let pattern = if *name == "rglob" {
                    format!("**/{subject}")
                } else {
                    self.expand_home(subject)
                };
                let pattern = pattern.replace("**", &ANY_FOLDERS.to_string());
                self.combined(
                    receiver.as_deref().unwrap_or_default(),
                    &mark::globbed(&pattern),
                    true,
                )?
            }
            "format" => {
                let Some(text) = receiver.clone() else { return Ok(None) };
                self.formatted(text, "{}", args.iter().map(String::as_str))?
            }
            _ => return Ok(None),
        }))
    }

    pub fn expand_home(&mut self, path: &str) -> String {
        match ["~", "$HOME", "${HOME}"].iter().find_map(|start| path.strip_prefix(start)) {
            Some(rest) => self.shell.variable("HOME") + rest,
            None => path.replace('$', &UNKNOWN.to_string()),
        }
    }
}

/// Text that is only converted, split or joined.
fn text_from(usage: &Use) -> Option<Value> {
    let (receiver, first) = (usage.receiver.as_deref(), usage.args.first().map(String::as_str));
    Some(match usage.name {
        "join" => {
            let (a, b) = receiver.zip(first)?;
            let (list, glue) = if a.starts_with(ITEM) { (a, b) } else { (b, a) };
            (list.starts_with(ITEM) && glue.len() <= 4)
                .then(|| items(list).collect::<Vec<_>>().join(glue))?
        }
        "split" => array(receiver.or(first)?.split_whitespace()),
        "str" | "String" | "abspath" | "realpath" | "normpath" | "normalize" | "absolute"
        | "fspath" | "quote" | "list" | "sorted" | "new" => first.or(receiver)?.into(),
        "to_s" | "toString" | "strip" | "trim" | "decode" | "name" | "path" | "as_posix"
        | "filter" | "each" => receiver?.into(),
        "b64decode" | "atob" | "decode_base64" | "decode64" | "base64_decode" => {
            decode::text(decode::base64(first?)?)
        }
        _ => return None,
    })
}

fn is_environment(name: &str) -> bool {
    matches!(name, "environ" | "env" | "ENV" | "$ENV" | "$_ENV" | "$_SERVER" | "ENVIRON")
}
