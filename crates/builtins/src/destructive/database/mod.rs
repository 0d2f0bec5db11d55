//! Judges what a command sends to a database: SQL, Redis commands, or calls of a driver.

mod calls;
mod sql;

use std::borrow::Cow;

use hookgate_shell::{Command, Place, Source, Word};

use super::line::Line;
use super::programs::{Match, Role};
use super::rules::Rule;
use super::tokens::{Syntax, Token};
use sql::Session;

/// The rules that `command` breaks as the client that `found` says it is.
pub fn broken_rules(line: &Line, command: &Command, found: &Match) -> Vec<Rule> {
    let texts = |ending| line.texts(command, found.args, ending);
    match found.role {
        Role::Sql => judge_sql(Syntax::Sql, texts(".sql")),
        Role::MySql => judge_sql(Syntax::MySql, texts(".sql")),
        Role::Sqlite => {
            let texts = texts(".sql");
            let opens_another = |text: &Cow<str>| {
                text.contains(".open ")
                    || text.split_whitespace().any(|it| Token::Word(it).is("attach"))
            };
            let database = found.options().operands.first().copied();
            match is_scratch_database(line, command, database) && !texts.iter().any(opens_another) {
                true => Vec::new(),
                false => judge_sql(Syntax::Sql, texts),
            }
        }
        Role::Redis => Vec::from_iter(empties_redis(line, command).then_some(Rule::DatabaseEmpty)),
        Role::Console => texts(".js").iter().flat_map(|code| calls::broken_rules(code)).collect(),
        Role::Interpreter => judge_inline_code(command, found),
        _ => Vec::new(),
    }
}

/// The rules that `texts` break if they are sent over one connection.
pub fn judge_sql(syntax: Syntax, texts: impl IntoIterator<Item: AsRef<str>>) -> Vec<Rule> {
    let mut session = Session::new(syntax);
    texts.into_iter().for_each(|text| session.send(text.as_ref()));
    session.broken_rules()
}

/// Whether SQLite's database is in memory or in a temporary folder.
fn is_scratch_database(line: &Line, command: &Command, database: Option<&Word>) -> bool {
    let name = database.map_or("", Word::as_str);
    name.is_empty()
        || is_in_memory(name)
        || (command.place == Place::Here && line.places().is_scratch(&command.cwd.join(name)))
}

fn is_in_memory(text: &str) -> bool {
    [":memory:", "mode=memory", "sqlite://\"", "sqlite://'"].iter().any(|sign| text.contains(sign))
}

/// Whether the input flushes the server, or the command deletes all the keys that another lists.
fn empties_redis(line: &Line, command: &Command) -> bool {
    let has = |command: &Command, words| {
        command.args().iter().any(|arg| Token::Word(arg.as_str()).is(words))
    };
    let lists_all = |source| match source {
        Source::Output(lister) => {
            let takes_all = lister.args().last().is_some_and(|last| last.to_string() == "*");
            (has(lister, "keys --scan") && takes_all)
                || (has(lister, "--scan") && !has(lister, "--pattern"))
        }
        Source::File(_) => false,
    };
    let input = command.stdin.as_ref().map_or("", |input| input.as_str());
    let mut verbs = input.lines().filter_map(|line| line.split_whitespace().next());
    let mut sources = command.args().iter().flat_map(|arg| line.analysis.sources(arg.as_str()));
    verbs.any(|verb| Token::Word(verb).is("flushall flushdb"))
        || (has(command, "del unlink") && sources.any(lists_all))
}

/// Judges the code of `python -c` and its like, or that of a here-document.
fn judge_inline_code(command: &Command, found: &Match) -> Vec<Rule> {
    let options = found.options();
    let runs_input = options.operands.first().is_none_or(|script| script.as_str() == "-");
    let input = command.stdin.as_ref().filter(|_| runs_input).map(|input| input.as_str());
    let code = options.value("code").map(Word::as_str).or(input);
    code.filter(|code| !is_in_memory(code)).map(calls::broken_rules).unwrap_or_default()
}
