//! Judges what a command sends to a database: SQL, Redis commands, or calls of a driver.

mod calls;
mod sql;

use std::borrow::Cow;

use hookgate_platform::fs::resolve;
use hookgate_shell::{Command, Place, Source, Word};

use super::line::Line;
use super::programs::{Match, Role};
use super::rules::Rule;
use super::tokens::{Syntax, Token, tokens};
use sql::Session;

/// The rules that `command` breaks as the client that `found` says it is.
pub fn broken_rules(line: &Line, command: &Command, found: &Match) -> Vec<Rule> {
    match found.role {
        Role::Sql => judge_sql(Syntax::Sql, sql_texts(line, command, found)),
        Role::MySql => judge_sql(Syntax::MySql, sql_texts(line, command, found)),
        Role::Sqlite => {
            let texts = sql_texts(line, command, found);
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
        Role::Console => line
            .texts(command, found.args, "js")
            .iter()
            .flat_map(|code| calls::broken_rules(code))
            .collect(),
        Role::Interpreter => judge_inline_code(command, found),
        _ => Vec::new(),
    }
}

/// The SQL that a client is given. If its input is the output of a query, the strings of that query
/// are run: `mysql -e "SELECT CONCAT('DROP TABLE ', …)" | mysql`.
fn sql_texts<'c>(line: &Line, command: &'c Command, found: &Match<'c>) -> Vec<Cow<'c, str>> {
    let mut texts = line.texts(command, found.args, "sql");
    for source in command.stdin.iter().flat_map(|input| line.analysis.sources(input.as_str())) {
        if let Source::Output(query) = source
            && query.program == command.program
        {
            texts.extend(query.args().iter().map(|arg| format!("EXECUTE {}", arg.as_str()).into()));
        }
    }
    texts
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
    let file = || {
        let file = command.cwd.join(name);
        let base = file.base().filter(|base| base.is_absolute() && !file.is_new());
        base.map(|base| file.rebased(&resolve(base))).unwrap_or(file)
    };
    name.is_empty()
        || is_in_memory(name)
        || (command.place == Place::Here && line.places().is_scratch(&file()))
}

fn is_in_memory(text: &str) -> bool {
    [":memory:", "mode=memory", "sqlite://\"", "sqlite://'"].iter().any(|sign| text.contains(sign))
}

/// Whether the input or a script flushes the server, or the command deletes all the keys that another lists.
fn empties_redis(line: &Line, command: &Command) -> bool {
    let has = |command: &Command, words| {
        command.args().iter().any(|arg| Token::Word(arg.as_str()).is(words))
    };
    let is_flush = |verb: &str| Token::Word(verb).is("flushall flushdb");
    let lists_all = |source| match source {
        Source::Output(lister) => {
            let takes_all = lister.args().last().is_some_and(|last| last.to_string() == "*");
            (has(lister, "keys --scan") && takes_all)
                || (has(lister, "--scan") && !has(lister, "--pattern"))
        }
        Source::File(_) => false,
    };
    let script_flushes = |script: &Word| {
        tokens(Syntax::Script, script.as_str()).windows(3).any(|call| {
            matches!(call, [name, _, Token::Text(verb)] if name.is("call pcall") && is_flush(verb))
        })
    };
    let input = command.stdin.as_ref().map_or("", |input| input.as_str());
    let mut verbs = input.lines().filter_map(|line| line.split_whitespace().next());
    let mut sources = command.args().iter().flat_map(|arg| line.analysis.sources(arg.as_str()));
    verbs.any(is_flush)
        || (has(command, "eval") && command.args().iter().any(script_flushes))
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
