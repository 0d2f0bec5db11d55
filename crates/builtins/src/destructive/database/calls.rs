//! Finds the calls that lose data in code for Mongo's shell, a framework's console or a driver.

use super::sql::Session;
use crate::destructive::rules::Rule::{self, DatabaseDrop, DatabaseEmpty};
use crate::destructive::tokens::Token::{self, Sign, Text, Word};
use crate::destructive::tokens::{Syntax, tokens};

const DROPS: &str = "dropDatabase drop_database dropCollection drop_collection drop_all \
    dropAllTables drop_table dropTable dropSchema";
const EMPTIES: &str = "flushall flushdb";
/// These take every row or document unless their first argument is a filter.
const TAKE_FILTER: &str = "deleteMany delete_many updateMany update_many";
/// These take every row when they are called on a model itself.
const ON_MODEL: &str = "delete_all destroy_all truncate";
/// These send their first argument as SQL.
const SEND_SQL: &str = "execute executescript exec query raw text statement unprepared sql \
    executeRaw executeRawUnsafe queryRaw queryRawUnsafe exec_driver_sql prepare";

pub fn broken_rules(code: &str) -> Vec<Rule> {
    let (tokens, mut session) = (tokens(Syntax::Script, code), Session::new(Syntax::Sql));
    let mut broken = Vec::new();
    for (at, name) in tokens.iter().enumerate().filter(|(_, token)| matches!(token, Word(_))) {
        let (before, after) = (&tokens[..at], &tokens[at + 1..]);
        match after {
            // The word before a string is a prefix, such as Python's `f`.
            [Sign('('), Text(sql), ..] | [Sign('('), Word(_), Text(sql), ..] | [Text(sql), ..]
                if name.is(SEND_SQL) =>
            {
                session.send(&sql.replace("\\n", "\n").replace("\\\"", "\"").replace("\\'", "'"))
            }
            _ => broken.extend(judge(before, name, after)),
        }
    }
    broken.extend(session.broken_rules());
    broken
}

fn judge(before: &[Token], name: &Token, after: &[Token]) -> Option<Rule> {
    let receiver = match before {
        [receiver @ .., Sign('.')]
        | [receiver @ .., Sign(':'), Sign(':')]
        | [receiver @ .., Sign('-'), Sign('>')] => receiver,
        // `db.runCommand({ dropDatabase: 1 })`.
        [.., Sign('{')] if name.is("dropDatabase") => return Some(DatabaseDrop),
        _ => return None,
    };
    let has_no_argument = matches!(after, [Sign('('), Sign(')'), ..]);
    let has_empty_filter = matches!(after, [Sign('('), Sign('{'), Sign('}'), ..]);
    if (name.is(DROPS) && matches!(after, [Sign('('), ..])) || (name.is("drop") && has_no_argument)
    {
        return Some(DatabaseDrop);
    }
    let empties = name.is(EMPTIES)
        || (name.is(TAKE_FILTER) && (has_no_argument || has_empty_filter))
        || (name.is("remove") && has_empty_filter)
        || (name.is(ON_MODEL) && is_whole_table(receiver))
        || (name.is("delete") && has_no_argument && is_whole_table(receiver));
    empties.then_some(DatabaseEmpty)
}

/// Whether `receiver` ends in `User`, `User.all`, `objects.all()`, `query()` or `table('users')`.
fn is_whole_table(receiver: &[Token]) -> bool {
    match receiver {
        [.., name, Sign('('), Text(_), Sign(')')] => name.is("table"),
        [owner @ .., Sign('.' | ':'), name, Sign('('), Sign(')')]
        | [owner @ .., Sign('.'), name]
            if name.is("all query unscoped") =>
        {
            let owner = owner.strip_suffix(&[Sign(':')]).unwrap_or(owner);
            owner.last().is_some_and(|last| last.is("objects") || is_model(last))
        }
        [.., last] => is_model(last),
        [] => false,
    }
}

fn is_model(token: &Token) -> bool {
    matches!(token, Word(name) if name.starts_with(|c: char| c.is_ascii_uppercase()))
}
