//! Looks commands up in `programs.txt`, where each destructive program is a row.
//!
//! The table is text, so that an event pays for no more of it than one search for a name.

use hookgate_shell::{Command, Options, Word, is_listed, usual_name};

use super::pattern::{ends, operands};
use super::rules::Rule;

const TABLE: &str = include_str!("programs.txt");

/// The options with which any program only shows what it would do.
const DRY_RUN: &str = "help version dry-run dryrun dry_run what-if whatif pretend preview-only \
    validate-only generate-cli-skeleton dump-sql";

/// The most programs that one command is taken to launch.
const MAX_LAUNCHED: usize = 16;

/// What a heading of the table says of a program.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The command breaks this rule.
    Breaks(Rule),
    /// It starts the program or script that its next operand names.
    Launcher,
    /// It sends SQL to a server.
    Sql,
    /// The same, in the dialect of MySQL.
    MySql,
    /// It runs SQL on the file that it is given.
    Sqlite,
    /// It sends commands to Redis.
    Redis,
    /// It runs code that is connected to a database.
    Console,
    /// It runs any code.
    Interpreter,
    /// It sends a web request.
    Http,
    /// It deletes the Kubernetes objects that it is given.
    DeletesObjects,
    /// It applies a saved plan of Terraform.
    AppliesPlan,
}

impl Role {
    fn of_heading(heading: &str) -> Option<Self> {
        Some(match heading {
            "launcher" => Self::Launcher,
            "sql" => Self::Sql,
            "mysql" => Self::MySql,
            "sqlite" => Self::Sqlite,
            "redis" => Self::Redis,
            "console" => Self::Console,
            "interpreter" => Self::Interpreter,
            "http" => Self::Http,
            "deletes-objects" => Self::DeletesObjects,
            "applies-plan" => Self::AppliesPlan,
            id => Self::Breaks(Rule::with_id(id)?),
        })
    }
}

/// A row that a command matches.
pub struct Match<'c> {
    pub role: Role,
    /// The arguments of the program that the row is about.
    pub args: &'c [Word],
    /// The row's options.
    spec: &'static str,
}

impl<'c> Match<'c> {
    pub fn options(&self) -> Options<'c> {
        Options::parse(self.spec, self.args)
    }

    /// Whether the options are as the row demands. Package managers pass on those after `--`.
    fn has_its_options(&self) -> bool {
        let parts = self.args.split(|arg| arg.as_str() == "--");
        let parts: Vec<_> = parts.map(|args| Options::parse(self.spec, args)).collect();
        let is_on = |options: &Options| {
            options.has("if") && options.value("if").is_none_or(|value| value.as_str() != "false")
        };
        !parts.iter().any(|options| options.has("dry-run"))
            && (!self.spec.contains("[if]") || parts.iter().any(is_on))
    }
}

/// The rows that `command`, or a program that it launches, matches.
pub fn matches(command: &Command) -> Vec<Match<'_>> {
    let Some(first) = command.words.first() else { return Vec::new() };
    let invocation = command.invocation();
    let name = match invocation.path[0] {
        name if name == command.program => package_name(first.as_str()),
        name => name.into(),
    };
    let mut programs = vec![(name, &invocation.path[1..], invocation.args)];
    let mut matches = Vec::new();
    for next in 0..MAX_LAUNCHED {
        let Some((name, subcommands, args)) = programs.get(next).cloned() else { break };
        let mut rows = rows(&name).peekable();
        if rows.peek().is_none() || is_dry_run(subcommands, args) {
            continue;
        }
        let operands = operands(subcommands, args);
        for (role, row) in rows {
            let (pattern, spec) = row.split_once(" ; ").unwrap_or((row, ""));
            let (ends, found) = (ends(pattern, &operands), Match { role, args, spec });
            if role == Role::Launcher {
                let launched = operands.iter().zip(ends).filter(|(_, is_next)| *is_next);
                for (operand, _) in launched.take(MAX_LAUNCHED) {
                    let later = subcommands.get(operand.position + 1..).unwrap_or_default();
                    let rest = &args[(operand.position + 1).saturating_sub(subcommands.len())..];
                    programs.push((package_name(&operand.text), later, rest));
                }
            } else if ends.contains(&true) && found.has_its_options() {
                matches.push(found);
            }
        }
    }
    matches
}

/// The name that the table has for the program, script or package in `word`: `manage` for
/// `./manage.py`, `railway` for `@railway/cli@3` and `typeorm` for `node_modules/typeorm/cli.js`.
fn package_name(word: &str) -> String {
    let path = word.trim_start_matches("npm:").to_ascii_lowercase();
    let package = path.rsplit_once("node_modules/").map(|(_, package)| package);
    let name = match package.filter(|it| !it.starts_with(".bin/")).or(path.strip_prefix('@')) {
        Some(package) => package.trim_start_matches('@').split('/').next(),
        None => path.rsplit(['/', '\\']).next(),
    };
    let name = name.and_then(|name| name.split('@').next()).unwrap_or_default();
    let stem =
        name.rsplit_once('.').filter(|(_, it)| is_listed("py js ts php phar jar sh exe cmd", it));
    usual_name(stem.map_or(name, |(stem, _)| stem)).into()
}

/// The rows for the program `name`, each with its role and without its first word.
fn rows(name: &str) -> impl Iterator<Item = (Role, &'static str)> {
    let bytes = TABLE.as_bytes();
    let found = (!name.is_empty()).then(|| memchr::memmem::find_iter(bytes, name));
    found.into_iter().flatten().filter_map(move |at| {
        let is_whole = matches!(bytes[..at], [.., b'\n' | b'|'])
            && matches!(bytes[at + name.len()..], [b' ' | b'|' | b'\n', ..]);
        let (before, line) = TABLE.split_at(is_whole.then(|| TABLE[..at].rfind('\n'))?? + 1);
        let line = line.lines().next()?;
        let (names, row) = line.split_at(line.find(' ').unwrap_or(line.len()));
        if at >= before.len() + names.len() {
            return None;
        }
        let heading = before.rsplit_once("\n[")?.1.split_once(']')?.0;
        Some((Role::of_heading(heading)?, row))
    })
}

/// Whether the arguments ask for help or for a dry run, as most programs spell that.
fn is_dry_run(subcommands: &[&str], args: &[Word]) -> bool {
    let is_option = |arg: &Word| {
        let (name, value) = arg.as_str().split_once('=').unwrap_or((arg.as_str(), ""));
        name.starts_with('-')
            && is_listed(DRY_RUN, &name.trim_start_matches('-').to_ascii_lowercase())
            && !matches!(value, "none" | "false")
    };
    let mut words = subcommands.iter().copied().chain(args.iter().map(Word::as_str));
    // Before the end, `-h` names a host.
    matches!(words.clone().next_back(), Some("help" | "-h"))
        || words.next() == Some("help")
        || args.iter().any(is_option)
}

#[cfg(test)]
mod tests {
    use super::{Role, TABLE};

    #[test]
    fn each_heading_has_a_meaning_and_each_pattern_is_in_lower_case() {
        for line in TABLE.lines().filter(|line| !line.starts_with('#')) {
            let pattern = line.split(" ; ").next().unwrap();
            assert_eq!(pattern, pattern.to_lowercase());
            if let Some(heading) = line.strip_prefix('[') {
                assert!(Role::of_heading(heading.trim_end_matches(']')).is_some(), "{line}");
            }
        }
    }
}
