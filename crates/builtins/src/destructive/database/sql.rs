//! Finds the statements of SQL that lose data.

use std::collections::BTreeSet;

use crate::destructive::rules::Rule::{self, DatabaseDrop, DatabaseEmpty};
use crate::destructive::tokens::Token::{self, Sign, Text, Word};
use crate::destructive::tokens::{Syntax, tokens};

/// What holds data, after `DROP`. An index, a view or a function can be made again.
const HOLDS_DATA: &str =
    "table database schema keyspace tablespace owned column partition measurement";
/// What `ALTER TABLE … DROP` can name besides a column.
const NO_COLUMN: &str =
    "constraint index key primary foreign unique check default not identity expression trigger";
/// The words after which another statement may begin.
const BEFORE_STATEMENT: &str = "begin then else loop null analyze verbose detach transaction tran";

/// How deeply SQL may be nested in the strings of other SQL.
const MAX_NESTING: usize = 3;

/// One connection to a database, which may be sent several texts.
pub struct Session {
    syntax: Syntax,
    /// The tables and databases that it has made itself, in which nothing older can be lost.
    created: BTreeSet<String>,
    /// The rules that its statements break so far.
    broken: Vec<Rule>,
    /// How many of those came before the open transaction.
    transaction: Option<usize>,
}

impl Session {
    pub fn new(syntax: Syntax) -> Self {
        Self { syntax, created: BTreeSet::new(), broken: Vec::new(), transaction: None }
    }

    pub fn broken_rules(self) -> Vec<Rule> {
        self.broken
    }

    pub fn send(&mut self, sql: &str) {
        self.read(sql, 0);
    }

    fn read(&mut self, sql: &str, nesting: usize) {
        let tokens = tokens(self.syntax, sql);
        let mut statements = tokens.split(|token| *token == Sign(';'));
        while let Some(statement) = statements.next() {
            let has = |words| statement.iter().any(|token| token.is(words));
            match statement {
                [first, rest @ ..] if first.is("create") => {
                    self.note_created(rest);
                    // The body of a trigger or a procedure is only stored.
                    if has("begin") && !statement.last().is_some_and(|last| last.is("end")) {
                        statements.find(|statement| ends_body(statement));
                    }
                }
                [first, ..] if first.is("grant revoke show help prepare merge comment") => {}
                // In Cypher, the condition comes before the `DELETE`.
                [first, ..]
                    if first.is("match") && (has("where") || statement.contains(&Sign('{'))) => {}
                // A lone word is the name of a user or a database, unless more is added at run time.
                [_] if nesting == 0 && !has("rollback commit end begin") => {}
                [first, ..] if first.is("explain") && !has("analyze") => {}
                [first, ..] if first.is("rollback") && !has("to") => self.roll_back(),
                [first, ..] if first.is("commit end") => self.transaction = None,
                _ => {
                    if statement.first().is_some_and(|first| first.is("begin start")) {
                        self.transaction.get_or_insert(self.broken.len());
                    }
                    self.judge(statement);
                    if nesting < MAX_NESTING && runs_its_strings(statement) {
                        for token in statement {
                            if let Text(sql) = token {
                                self.read(sql, nesting + 1);
                            }
                        }
                    }
                }
            }
        }
    }

    /// MySQL commits at once when a table is dropped, so there only lost rows come back.
    fn roll_back(&mut self) {
        let mut undone =
            self.broken.split_off(self.transaction.take().unwrap_or(self.broken.len()));
        undone.retain(|&rule| rule == DatabaseDrop && self.syntax == Syntax::MySql);
        self.broken.extend(undone);
    }

    fn note_created(&mut self, after_create: &[Token]) {
        let is_temporary = after_create.first().is_some_and(|first| first.is("temp temporary"));
        if let [kind, rest @ ..] = &after_create[usize::from(is_temporary)..]
            && kind.is("table database schema")
            // With `IF NOT EXISTS`, it may have been there before.
            && (is_temporary || !rest.first().is_some_and(|first| first.is("if")))
        {
            self.created.extend(names(rest));
        }
    }

    /// Whether `tokens` start with the name of something that the session has not made.
    fn names_older(&self, tokens: &[Token]) -> bool {
        let names = names(tokens);
        names.is_empty() || names.iter().any(|name| !self.created.contains(name))
    }

    fn judge(&mut self, statement: &[Token]) {
        let alters =
            matches!(statement, [first, second, ..] if first.is("alter") && second.is("table"));
        if alters && !self.names_older(&statement[2..]) {
            return;
        }
        let (mut rest, mut starts) = (statement, true);
        while let Some(token) = rest.split_off_first() {
            let (named, next) = (rest, rest.first().unwrap_or(&Sign(';')));
            let rule = if token.is("drop") {
                let drops_column = alters && !next.is(NO_COLUMN);
                // Oracle keeps a user's tables in a schema of the same name.
                let drops_user = next.is("user") && rest.get(2).is_some_and(|it| it.is("cascade"));
                (drops_column || drops_user || next.is(HOLDS_DATA)).then_some(DatabaseDrop)
            } else if token.is("truncate") && (starts || next.is("table")) {
                (!matches!(next, Sign('(' | ')' | ','))).then_some(DatabaseEmpty)
            } else if changes_rows(token, rest, starts) {
                (!takes_condition(&mut rest)).then_some(DatabaseEmpty)
            } else {
                None
            };
            self.broken.extend(rule.filter(|_| self.names_older(named)));
            starts = matches!(token, Sign('(' | ')')) || token.is(BEFORE_STATEMENT);
        }
    }
}

/// Whether `verb` begins a `DELETE` or an `UPDATE`. SQL Server needs no `;` before one, so its usual
/// forms count even where no statement `starts`.
fn changes_rows(verb: &Token, rest: &[Token], starts: bool) -> bool {
    match rest {
        [Word(_) | Sign('['), ..] if starts => verb.is("delete update"),
        [next, ..] if verb.is("delete") => next.is("from"),
        [Word(_), next, ..] | [_, Sign('.'), _, next, ..] if next.is("set") => verb.is("update"),
        _ => false,
    }
}

/// Reads a `DELETE` or an `UPDATE` up to its own `WHERE`, and tells whether that leaves any row out.
fn takes_condition(rest: &mut &[Token]) -> bool {
    let mut depth = 0;
    while let Some(token) = rest.split_off_first() {
        match token {
            Sign('(') => depth += 1,
            Sign(')') if depth == 0 => return false,
            Sign(')') => depth -= 1,
            _ if depth == 0 && token.is("where") => return !is_always_true(rest),
            _ => {}
        }
    }
    false
}

fn is_always_true(condition: &[Token]) -> bool {
    let after = match condition {
        [left, Sign('='), right, after @ ..] if left == right => after,
        [first, after @ ..] if first.is("true 1") => after,
        _ => return false,
    };
    after.first().is_none_or(|next| next.is("returning or"))
}

/// The list of names that `tokens` start with, after words such as `TABLE IF EXISTS`.
fn names(tokens: &[Token]) -> Vec<String> {
    let fillers =
        tokens.iter().take_while(|it| it.is("table database schema from only if not exists"));
    let (mut names, mut rest) = (Vec::new(), &tokens[fillers.count()..]);
    let mut name = String::new();
    while let [Word(part), after @ ..] = rest {
        name += &part.trim_matches(['"', '`']).to_lowercase();
        match after.first() {
            Some(Sign('.')) => name.push('.'),
            _ => names.push(std::mem::take(&mut name)),
        }
        let [Sign('.' | ','), after @ ..] = after else { break };
        rest = after;
    }
    names
}

/// Whether the statement is a `DO` block, or executes SQL that it puts together.
fn runs_its_strings(statement: &[Token]) -> bool {
    statement.first().is_some_and(|first| first.is("do"))
        || statement.iter().any(|token| token.is("execute exec"))
}

fn ends_body(statement: &[Token]) -> bool {
    matches!(statement, [first, rest @ ..] if first.is("end")
        && !rest.first().is_some_and(|next| next.is("if loop while case repeat")))
}
