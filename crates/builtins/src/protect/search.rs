//! Whether a search of a folder would show lines of a private file in it.
//!
//! Nearly every project with a private `.env` has it at the root, where agents search all day.
//! Blocking each such search would get `protect.paths` switched off, so the search is tried on the
//! private files. In doubt it counts as showing them.

use std::path::Path;

use glob::Pattern;
use hookgate_core::ToolCall;
use hookgate_core::vocabulary::Field;
use hookgate_shell::{Command, Git, Options, Word};
use regress::Regex;

use super::content;
use super::patterns::MATCHING;

/// The options of grep, ripgrep and `git grep`. Those called `other` widen what is shown.
const OPTIONS: &str = "regexp|e= [recursive]|recursive|r|R [only]|include|glob|iglob|g= \
    [except]|exclude|exclude-dir= [hidden]|hidden|u|.|no-index|untracked files \
    [other]|invert-match|v|passthru|L|z|U|multiline \
    [other]|file|f= max-count|m= A= B= C= context= type|t= type-not|T= max-depth|d= color?";
/// A longer line could take a careless expression too long.
const MAX_LINE: usize = 512;

/// Who reads a file.
#[derive(Clone, Copy)]
pub enum Reader<'a> {
    /// An agent's search tool.
    Tool(&'a ToolCall),
    /// A program, which may be a search.
    Command(&'a Command),
}

/// What a search looks for, and where.
pub struct Search {
    expressions: Vec<String>,
    /// Globs for the files that it looks at, if not all, and for those that it does not.
    only: Vec<String>,
    except: Vec<String>,
    skips_hidden: bool,
}

fn options(command: &Command) -> Option<Options<'_>> {
    match command.program.as_str() {
        "grep" | "egrep" | "fgrep" | "ggrep" | "rg" | "ag" => {
            Some(Options::parse(OPTIONS, command.args()))
        }
        "git" => {
            let git = Git::of(command).filter(|git| git.subcommand == "grep")?;
            Some(Options::parse(OPTIONS, git.args))
        }
        _ => None,
    }
}

/// The folders that `command` searches, if it is a search of folders.
pub fn folders(command: &Command) -> Option<Vec<&str>> {
    let options =
        options(command).filter(|it| it.has("recursive") || !command.program.ends_with("grep"))?;
    let named = options.operands.iter().skip(usize::from(!options.has("regexp")));
    let folders: Vec<_> = named.map(|word| word.as_str()).collect();
    Some(if folders.is_empty() { vec!["."] } else { folders })
}

/// The globs of a tool that reads all the files they match, as Gemini CLI's `read_many_files` does.
pub fn globs_read(call: &ToolCall) -> Option<impl Iterator<Item = &str>> {
    list(call, "include").filter(|_| call.tool().is_none())
}

fn list<'c>(call: &'c ToolCall, key: &str) -> Option<impl Iterator<Item = &'c str> + use<'c>> {
    Some(call.input.get(key)?.as_array()?.iter().filter_map(|item| item.as_str()))
}

impl Search {
    /// The search that `reader` makes, if it is one and shows nothing but what it finds.
    pub fn of(reader: Reader) -> Option<Self> {
        let (expressions, globs, mut except, skips_hidden) = match reader {
            // To read whole files is to search them for the empty text.
            Reader::Tool(call) if let Some(globs) = globs_read(call) => {
                let except = list(call, "exclude").into_iter().flatten().map(String::from);
                (vec![String::new()], globs.map(String::from).collect(), except.collect(), false)
            }
            Reader::Tool(call) => {
                let globs = call.text(Field::Include).into_iter().flat_map(str::split_whitespace);
                (
                    vec![call.text(Field::Pattern)?.into()],
                    globs.map(String::from).collect(),
                    Vec::new(),
                    false,
                )
            }
            Reader::Command(command) => {
                let options = options(command).filter(|options| !options.has("other"))?;
                let shown = |name| options.values(name).map(Word::to_string).collect::<Vec<_>>();
                let first = options
                    .operands
                    .first()
                    .filter(|_| !options.has("regexp") && !options.has("files"));
                let expressions = options.values("regexp").chain(first.copied());
                let expressions =
                    expressions.map(|it| it.known().map(String::from)).collect::<Option<_>>()?;
                let skips_hidden = !command.program.ends_with("grep")
                    && !options.has("hidden")
                    && !options.has("only");
                (expressions, shown("only"), shown("except"), skips_hidden)
            }
        };
        let (negated, only): (Vec<String>, _) =
            globs.into_iter().partition(|it: &String| it.starts_with('!'));
        except.extend(negated.iter().map(|glob| glob[1..].to_owned()));
        Some(Self { expressions, only, except, skips_hidden })
    }

    /// Whether this search of `root` may show some of `file`.
    pub fn may_show(&self, file: &Path, root: &Path) -> bool {
        let rest = file.strip_prefix(root).unwrap_or(file);
        let is_hidden = rest.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
        let is_skipped = (self.skips_hidden && is_hidden)
            || self.except.iter().any(|glob| takes(glob, file, rest) == Some(true))
            || (!self.only.is_empty()
                && self.only.iter().all(|glob| takes(glob, file, rest) == Some(false)));
        if is_skipped || self.expressions.is_empty() {
            return false;
        }
        let text = content::read(file);
        text.is_none_or(|text| {
            self.expressions.iter().flat_map(|it| it.split('\n')).any(|it| may_match(it, &text))
        })
    }
}

/// Whether `glob` takes `file`, which is at `rest` in the searched folder. None if it is not known.
fn takes(glob: &str, file: &Path, rest: &Path) -> Option<bool> {
    if let Some((start, (choices, end))) =
        glob.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?)))
    {
        let each =
            choices.split(',').map(|choice| takes(&[start, choice, end].concat(), file, rest));
        return (!end.contains('{'))
            .then(|| each.collect::<Option<Vec<_>>>())?
            .map(|it| it.contains(&true));
    }
    let glob =
        Pattern::new(&format!("**/{}", glob.trim_start_matches("./").trim_matches('/'))).ok()?;
    let mut paths = file.ancestors().take(rest.iter().count().max(1));
    Some(paths.any(|path| glob.matches_path_with(path, MATCHING)))
}

/// Whether `expression` may match in `text`, as plain text or in any dialect, in any letter case.
fn may_match(expression: &str, text: &str) -> bool {
    // What JavaScript's expressions lack, or could take exponential time over.
    const UNTRIED: [&str; 11] =
        ["[:", "\\p", "\\P", "\\A", "\\z", "\\n", "\\K", ")*", ")+", "){", ")\\"];
    let basic = "|(){}+?"
        .chars()
        .fold(expression.to_owned(), |it, c| it.replace(&format!("\\{c}"), &c.to_string()));
    let matches = |expression: &str| {
        let regex =
            Regex::with_flags(&expression.replace("\\<", "").replace("\\>", ""), "i").ok()?;
        let is_simple = !expression.contains(['*', '+', '{']);
        Some(
            text.lines()
                .any(|line| (line.len() > MAX_LINE && !is_simple) || regex.find(line).is_some()),
        )
    };
    UNTRIED.iter().any(|it| expression.contains(it))
        || expression.matches(['*', '+']).count() > 3
        || text.to_lowercase().contains(&expression.to_lowercase())
        || match [matches(expression), matches(&basic)] {
            // `(?i)` is no error to ripgrep, where `run(` is one, or plain text.
            [None, None] => expression.contains("(?"),
            tried => tried.contains(&Some(true)),
        }
}
