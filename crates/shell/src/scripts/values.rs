//! The functions and attributes that make paths and command lines.

use super::reader::{Reader, Use, Value};
use crate::eval::{Result, array, items};
use crate::mark::{self, DEEP, FRESH, ITEM, NAME, STAR, UNKNOWN};
use crate::programs::decode;

/// The members of a list, or else the value itself.
pub fn members(value: &str) -> impl Iterator<Item = &str> {
    items(value).chain(value.is_empty().then_some(""))
}

/// `value` with `change` made to it, or to each of its members.
fn each(value: &str, mut change: impl FnMut(&str) -> String) -> Value {
    match value.starts_with(ITEM) {
        true => array(items(value).map(change).collect::<Vec<_>>().iter().map(String::as_str)),
        false => change(value),
    }
}

impl Reader<'_, '_> {
    /// Each of `left` followed by each of `right`, as text or as a path.
    pub fn combined(&mut self, left: &str, right: &str, as_path: bool) -> Result<Value> {
        let (lefts, rights) = (members(left).count(), members(right).count());
        self.shell.budget.spend((lefts * right.len() + rights * left.len()) / 8)?;
        let join = |left: &str, right: &str| match as_path {
            // Where `join` would start over, JavaScript's does not, and is no worse for it.
            true if left.is_empty() => right.to_owned(),
            true => format!("{left}/{right}"),
            false => format!("{left}{right}"),
        };
        Ok(match (left.starts_with(ITEM), right.starts_with(ITEM)) {
            (true, true) if !as_path => format!("{left}{right}"),
            (true, _) => items(left)
                .flat_map(|l| members(right).map(move |r| format!("{ITEM}{}", join(l, r))))
                .collect(),
            (false, _) => each(right, |right| join(left, right)),
        })
    }

    /// Carries out what `usage` does, and returns its value if that is known.
    pub fn evaluate(&mut self, usage: Use) -> Result<Option<Value>> {
        if self.carry_out(&usage)? {
            return Ok(None);
        }
        let Use { owner, receiver, name, args, tokens } = usage;
        let first = args.first().or(receiver.as_ref()).cloned();
        let subject = || first.clone().unwrap_or_else(|| ".".into());
        let value = match name {
            "getenv" | "get" | "fetch" if name == "getenv" || is_environment(owner) => {
                self.shell.variable(&subject())
            }
            _ if is_environment(owner) => self.shell.variable(name),
            "argv" | "ARGV" | "@ARGV" | "$ARGV" | "$argv" => self.shell.variable("@"),
            _ if name.starts_with(|c: char| c.is_ascii_digit()) => {
                receiver.unwrap_or_else(|| FRESH.into())
            }
            _ if tokens.is_empty() && self.variables.contains_key(name) && receiver.is_none() => {
                self.variables[name].clone()
            }
            "home" | "homedir" => self.shell.variable("HOME"),
            "getcwd" | "cwd" | "pwd" | "getwd" | "__dirname" | "curdir" => {
                self.shell.cwd().as_str().into()
            }
            "tmpdir" | "gettempdir" | "sys_get_temp_dir" => self.shell.variable("TMPDIR"),
            "mkdtemp" | "mkdtempSync" | "mktmpdir" | "tempdir" | "TemporaryDirectory"
            | "makeTempDir" | "makeTempDirSync" => format!("/tmp/{FRESH}"),
            "getpid" | "pid" | "now" | "time" | "uuid4" | "randomUUID" | "range" => FRESH.into(),
            "expanduser" | "expand_path" | "expandvars" => {
                let home = self.shell.variable("HOME");
                each(&subject(), |path| {
                    match ["~", "$HOME", "${HOME}"]
                        .iter()
                        .find_map(|start| path.strip_prefix(start))
                    {
                        Some(rest) => format!("{home}{rest}"),
                        None => path.replace('$', &UNKNOWN.to_string()),
                    }
                })
            }
            "join" if receiver.is_some() => {
                match (receiver.as_deref().unwrap_or_default(), &args[..]) {
                    (list, [glue]) if list.starts_with(ITEM) => {
                        items(list).collect::<Vec<_>>().join(&glue[..glue.floor_char_boundary(4)])
                    }
                    (glue, [list]) if list.starts_with(ITEM) => {
                        items(list).collect::<Vec<_>>().join(&glue[..glue.floor_char_boundary(4)])
                    }
                    _ => return Ok(None),
                }
            }
            "join" | "joinpath" | "resolve" | "Path" | "PurePath" | "Pathname" | "catfile"
            | "catdir" => {
                let mut parts = receiver.iter().chain(&args);
                let path = parts.try_fold(String::new(), |path, part| {
                    match part.starts_with('/') && name != "join" {
                        true => Ok(part.clone()),
                        false => self.combined(&path, part, true),
                    }
                })?;
                if path.is_empty() { ".".into() } else { path }
            }
            "str" | "String" | "abspath" | "realpath" | "normpath" | "normalize" | "absolute"
            | "fspath" | "quote" | "list" | "sorted" | "new" => return Ok(first),
            "to_s" | "toString" | "strip" | "trim" | "decode" | "name" | "path" | "as_posix"
            | "filter" => return Ok(receiver),
            "dirname" | "parent" => each(&subject(), |path| format!("{path}/..")),
            "basename" => NAME.into(),
            "listdir" | "readdirSync" | "readdir" | "entries" => STAR.into(),
            "iterdir" | "scandir" | "children" => each(&subject(), |path| format!("{path}/{STAR}")),
            "walk" => each(&subject(), |path| format!("{path}/{DEEP}/{NAME}")),
            "glob" | "iglob" | "globSync" | "rglob" => {
                let deep = if name == "rglob" { "**/" } else { "" };
                let pattern = format!("{deep}{}", subject()).replace("**", &DEEP.to_string());
                let pattern = match pattern.strip_prefix('~') {
                    Some(rest) => self.shell.variable("HOME") + rest,
                    None => pattern,
                };
                self.combined(&receiver.unwrap_or_default(), &mark::globbed(&pattern), true)?
            }
            "split" => {
                array(receiver.or(first).unwrap_or_else(|| UNKNOWN.into()).split_whitespace())
            }
            "format" => match receiver {
                Some(text) => {
                    args.iter().take(8).fold(text, |text, arg| text.replacen("{}", arg, 1))
                }
                None => return Ok(None),
            },
            "b64decode" | "atob" | "decode_base64" | "decode64" | "base64_decode" => {
                return Ok(decode::base64(&subject()).map(decode::text));
            }
            _ => return Ok(None),
        };
        self.shell.budget.spend(value.len() / 8)?;
        Ok(Some(value))
    }
}

fn is_environment(name: &str) -> bool {
    matches!(name, "environ" | "env" | "ENV" | "$ENV" | "$_ENV" | "$_SERVER" | "ENVIRON")
}
