//! Finds the calls that lose data in code for Mongo's shell, a framework's console or a driver.

use super::sql::Session;
use crate::destructive::rules::Rule::{self, DatabaseDrop, DatabaseEmpty};
use crate::destructive::tokens::Token::{self, Sign, Text, Word};
use crate::destructive::tokens::{Syntax, tokens, unescaped};

const DROPS: &str = "dropDatabase drop_database dropCollection drop_collection drop_all \
    dropAllTables drop_table dropTable dropSchema";
const EMPTIES: &str = "flushall flushdb";
/// These take every row or document unless their first argument is a filter.
const TAKE_FILTER: &str = "deleteMany delete_many updateMany update_many";
/// These take every row when they are called on a whole table.
const TAKE_TABLE: &str = "delete truncate";
/// Ruby's, which need no parentheses.
const TAKE_MODEL: &str = "delete_all destroy_all";
/// These send their first argument as SQL.
const SEND_SQL: &str = "execute executescript exec query raw statement unprepared prepare unsafe \
    executeRaw executeRawUnsafe queryRaw queryRawUnsafe exec_driver_sql";

pub fn broken_rules(code: &str) -> Vec<Rule> {
    let (tokens, mut session) = (tokens(Syntax::Script, code), Session::new(Syntax::Sql));
    let mut broken = Vec::new();
    for (at, name) in tokens.iter().enumerate().filter(|(_, token)| matches!(token, Word(_))) {
        let (before, after) = (&tokens[..at], &tokens[at + 1..]);
        match (receiver(before), first_string(after)) {
            (Some(_), Some(sql)) if name.is(SEND_SQL) => session.send(&unescaped(sql)),
            (Some(receiver), _) => broken.extend(judge(receiver, name, after)),
            // `db.runCommand({ dropDatabase: 1 })`.
            _ if before.ends_with(&[Sign('{')]) && name.is("dropDatabase") => {
                broken.push(DatabaseDrop)
            }
            _ => {}
        }
    }
    broken.extend(session.broken_rules());
    broken
}

/// What comes before the dot, if `before` ends where the name of a method follows.
fn receiver<'r, 't>(before: &'r [Token<'t>]) -> Option<&'r [Token<'t>]> {
    match before {
        [receiver @ .., Sign('.')]
        | [receiver @ .., Sign('.'), Sign('$')]
        | [receiver @ .., Sign(':'), Sign(':')]
        | [receiver @ .., Sign('-'), Sign('>')] => Some(receiver),
        _ => None,
    }
}

/// The string that a call's arguments start with, as in `("…")`, `(f"…")` and `(text("…"))`.
fn first_string<'t>(arguments: &[Token<'t>]) -> Option<&'t str> {
    match arguments {
        [Text(text), ..]
        | [Sign('('), Text(text), ..]
        | [Sign('('), Word(_), Text(text), ..]
        | [Sign('('), Word(_), Sign('('), Text(text), ..] => Some(text),
        _ => None,
    }
}

fn judge(receiver: &[Token], name: &Token, after: &[Token]) -> Option<Rule> {
    let has_no_argument = matches!(after, [Sign('('), Sign(')'), ..]);
    let has_empty_filter = matches!(after, [Sign('('), Sign('{'), Sign('}'), ..]);
    // Many things have a `drop` or a `remove`, so these count only on a collection.
    let is_collection = || {
        let mut chain = receiver.iter().rev().take(5);
        chain.any(|token| token.is("db collection getCollection getSiblingDB __table__"))
    };
    if (name.is(DROPS) && matches!(after, [Sign('('), ..]))
        || (name.is("drop") && has_no_argument && is_collection())
    {
        return Some(DatabaseDrop);
    }
    let empties = name.is(EMPTIES)
        || (name.is(TAKE_FILTER) && (has_no_argument || has_empty_filter))
        || (name.is("remove") && has_empty_filter && is_collection())
        || (name.is(TAKE_MODEL) && is_whole_table(receiver))
        || (name.is(TAKE_TABLE) && has_no_argument && is_whole_table(receiver));
    empties.then_some(DatabaseEmpty)
}

/// Whether `receiver` ends in `User`, `User.all`, `objects.all()`, `query(User)` or `table('users')`.
fn is_whole_table(receiver: &[Token]) -> bool {
    match receiver {
        [.., name, Sign('('), Text(_), Sign(')')] => name.is("table"),
        [.., name, Sign('('), model, Sign(')')] => name.is("query") && is_model(model),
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
