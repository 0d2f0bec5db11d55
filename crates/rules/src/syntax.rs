//! Reads the text of a rule: `Tool`, or `Tool(specifier)`.

use hookgate_core::format::{ai4j, claude, gajae};
use hookgate_shell::{Access, AccessKind};
use strsim::osa_distance;

/// The tools that rules have a specifier for, besides those in Claude Code's vocabulary.
const OTHER_TOOLS: [&str; 3] = ["LS", "Skill", "SlashCommand"];

/// What a rule is about.
#[derive(Debug, Clone, Copy)]
pub struct Pattern<'r> {
    /// The tool's name, perhaps with wildcards.
    pub tool: &'r str,
    pub specifier: Specifier<'r>,
}

/// Which calls of the tool a rule means.
#[derive(Debug, Clone, Copy)]
pub enum Specifier<'r> {
    /// All of them.
    Any,
    /// Those that run a command like this.
    Command(&'r str),
    /// Those that read or change a file like this, or any file.
    Path(Usage, Option<&'r str>),
    /// Those that fetch from a host like this.
    Domain(&'r str),
    /// Those whose main argument is like this, as a subagent's type or a skill's name is.
    MainArgument(&'r str),
    /// Those whose argument of this name has a value like this.
    Argument(&'r str, &'r str),
}

/// What a rule about paths covers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Read,
    Change,
}

impl Usage {
    /// What the tool of this name does with its path, if it has one.
    pub fn of_tool(name: &str) -> Option<Self> {
        match name {
            "Read" | "Grep" | "Glob" | "LS" => Some(Self::Read),
            "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => Some(Self::Change),
            _ => None,
        }
    }

    pub fn covers(self, access: &Access) -> bool {
        match self {
            Self::Read => access.kind == AccessKind::Read,
            Self::Change => access.kind.changes(),
        }
    }
}

/// Why the text of a rule cannot be used.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{problem}")]
pub struct Invalid {
    /// The tool that it is evidently about.
    pub tool: Option<String>,
    problem: String,
}

impl<'r> Pattern<'r> {
    pub fn parse(text: &'r str) -> Result<Self, Invalid> {
        let text = text.trim();
        let (tool, rest) = text.split_once('(').map_or((text, None), |(a, b)| (a, Some(b)));
        let tool = tool.trim_end();
        let meant = meant_tool(tool);
        let invalid =
            |problem: &str| Invalid { tool: meant.map(Into::into), problem: problem.into() };

        let is_name = |c: u8| c.is_ascii_alphanumeric() || b"_-.*".contains(&c);
        if tool.is_empty() || !tool.bytes().all(is_name) {
            return Err(invalid("it has to start with a tool's name, as `Bash(git push *)` does"));
        }
        if let Some(meant) = meant.filter(|&meant| meant != tool) {
            return Err(invalid(&format!("no tool is called `{tool}`; did you mean `{meant}`?")));
        }
        let inside = match rest.map(|rest| rest.strip_suffix(')').map(str::trim)) {
            Some(None) => return Err(invalid("it has to end with `)`")),
            Some(Some("")) => return Err(invalid("its parentheses are empty")),
            None | Some(Some("*")) => None,
            Some(inside) => inside,
        };
        let specifier = Specifier::parse(tool, inside).map_err(|problem| invalid(&problem))?;
        Ok(Self { tool, specifier })
    }

    /// Whether it may stand in `allow`. There a wildcard in the tool's name has to follow the name
    /// of an MCP server, and one argument does not vouch for the others.
    pub fn can_allow(&self) -> bool {
        let names_server = |start: &str| start.starts_with("mcp__") && start[5..].contains("__");
        self.tool.split_once('*').is_none_or(|(start, _)| names_server(start))
            && !matches!(self.specifier, Specifier::Argument(..))
    }
}

impl<'r> Specifier<'r> {
    fn parse(tool: &str, inside: Option<&'r str>) -> Result<Self, String> {
        Ok(match (tool, inside) {
            ("Bash" | "PowerShell" | "Monitor", Some(":*")) => {
                return Err("it has no command before `:*`".into());
            }
            ("Bash" | "PowerShell" | "Monitor", Some(inside)) if inside.contains('\u{a0}') => {
                return Err("it has a no-break space; type a plain one in its place".into());
            }
            ("Bash" | "PowerShell" | "Monitor", _) => Self::Command(inside.unwrap_or("*")),
            ("Read", None) => Self::Path(Usage::Read, None),
            ("Edit", None) => Self::Path(Usage::Change, None),
            (_, None) => Self::Any,
            (_, Some(path)) if let Some(usage) = Usage::of_tool(tool) => Self::path(usage, path)?,
            ("WebFetch", Some(inside)) => match inside.strip_prefix("domain:").map(str::trim) {
                Some(host) if !host.is_empty() && !host.contains(['/', ' ']) => Self::Domain(host),
                _ => return Err("it takes a host, as in `WebFetch(domain:example.com)`".into()),
            },
            ("Skill" | "SlashCommand" | "WebSearch", Some(inside)) => Self::MainArgument(inside),
            (_, Some(inside)) => match named_argument(inside) {
                Some((name, value)) => Self::Argument(name, value),
                None if tool.starts_with("mcp__") => {
                    return Err("an MCP tool takes only `(argument:value)`".into());
                }
                None => Self::MainArgument(inside),
            },
        })
    }

    fn path(usage: Usage, path: &'r str) -> Result<Self, String> {
        if path.ends_with(":*") {
            return Err("`:*` is only for commands; in a path, write `*` or `**`".into());
        }
        fast_glob::validate(path).map_err(|error| error.to_string())?;
        Ok(Self::Path(usage, Some(path)))
    }
}

/// The two halves of `name:value`.
pub fn named_argument(specifier: &str) -> Option<(&str, &str)> {
    let (name, value) = specifier.split_once(':')?;
    name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_').then(|| (name, value.trim()))
}

/// The known tool that `name` is, or is one typo away from, or is another agent's word for.
pub fn meant_tool(name: &str) -> Option<&str> {
    let known = || claude::VOCABULARY.tools.iter().map(|row| row.name).chain(OTHER_TOOLS);
    if name.starts_with("mcp__") || name.contains('*') || known().any(|tool| tool == name) {
        return Some(name);
    }
    let name = name.to_lowercase();
    let name = if name == "shell" { "bash" } else { &name };
    let synonym = [&gajae::VOCABULARY, &ai4j::VOCABULARY].iter().find_map(|it| it.find(name));
    let synonym = synonym.and_then(|row| claude::VOCABULARY.spell(row.tool));
    // Claude Code has both `LS` and `LSP`.
    let is_close = |tool: &&str| tool.len() > 2 && osa_distance(&tool.to_lowercase(), name) <= 1;
    synonym.map(|row| row.name).or_else(|| known().find(is_close))
}
