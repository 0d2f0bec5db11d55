//! Splits SQL, GraphQL and scripts into words, strings and signs, and drops their comments.
//!
//! Searching the text could not tell `DROP TABLE users` from `SELECT 'DROP TABLE users'`.

/// How a language writes strings and comments.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// Standard SQL, with the dollar quotes of PostgreSQL.
    Sql,
    /// SQL with `#` comments and backslashes in strings.
    MySql,
    /// JavaScript, Python, Ruby, PHP or GraphQL.
    Script,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Token<'t> {
    /// A keyword, a name or a number. A quoted name of SQL keeps its quotes.
    Word(&'t str),
    /// The inside of a string.
    Text(&'t str),
    /// Any other character. What ends a statement of SQL is a `;`, however it was written.
    Sign(char),
}

impl Token<'_> {
    /// Whether it is one of the words in `list`, in any letter case.
    pub fn is(&self, list: &str) -> bool {
        let Self::Word(word) = self else { return false };
        list.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
    }
}

pub fn tokens(syntax: Syntax, text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start_matches('\u{feff}'));
    let mut starts_line = true;
    while let Some(c) = rest.chars().next() {
        let token;
        (token, rest) = next(syntax, c, rest, starts_line);
        starts_line = c == '\n' || (starts_line && c.is_whitespace());
        tokens.extend(token);
    }
    tokens
}

/// The value of a script's string, as far as it matters to the SQL or the GraphQL in it.
pub fn unescaped(inside: &str) -> String {
    inside.replace("\\n", "\n").replace("\\\"", "\"").replace("\\'", "'")
}

/// The token that `text` starts with, unless that is a blank or a comment, and what follows it.
fn next(syntax: Syntax, c: char, text: &str, starts_line: bool) -> (Option<Token<'_>>, &str) {
    let is_sql = syntax != Syntax::Script;
    let from = |ends: &[char]| &text[text.find(ends).unwrap_or(text.len())..];
    let (word, after_word) = text.split_at(text.find(|c| !is_in_word(c)).unwrap_or(text.len()));
    let (token, rest) = match (c, &text[c.len_utf8()..]) {
        ('-', rest) if is_sql && rest.starts_with('-') => return (None, from(&['\n'])),
        ('/', rest) if !is_sql && rest.starts_with('/') => return (None, from(&['\n'])),
        ('#', _) if syntax != Syntax::Sql => return (None, from(&['\n'])),
        ('/', rest) if rest.starts_with('*') => return (None, enclosed(&rest[1..], "*/", false).1),
        // A client's own commands, such as `\c db` and `.tables`, end with their line.
        ('\\', rest) if is_sql && rest.starts_with("gexec") => (Token::Word("execute"), &rest[5..]),
        ('\\', _) if is_sql => (Token::Sign(';'), from(&['\n', ';'])),
        ('.', _) if is_sql && starts_line => (Token::Sign(';'), from(&['\n'])),
        _ if is_sql && starts_line && Token::Word(word).is("go delimiter") => {
            (Token::Sign(';'), from(&['\n']))
        }
        ('"' | '`', rest) if is_sql => {
            let rest = enclosed(rest, &text[..1], syntax == Syntax::MySql).1;
            (Token::Word(&text[..text.len() - rest.len()]), rest)
        }
        ('\'' | '"' | '`', _) => {
            let is_triple = !is_sql && (text.starts_with("'''") || text.starts_with("\"\"\""));
            let (quote, rest) = text.split_at(if is_triple { 3 } else { 1 });
            string(rest, quote, syntax != Syntax::Sql)
        }
        ('e' | 'E', rest) if is_sql && rest.starts_with('\'') => string(&rest[1..], "'", true),
        ('$', rest) if syntax == Syntax::Sql => match dollar_quote(text) {
            Some(quote) => string(&text[quote.len()..], quote, false),
            None => (Token::Sign(c), rest),
        },
        (_, rest) if c.is_whitespace() => return (None, rest),
        (_, rest) if word.is_empty() => (Token::Sign(c), rest),
        _ => (Token::Word(word), after_word),
    };
    (Some(token), rest)
}

/// What the shell analysis puts for an unknown part is no ASCII, and so is taken for a name.
fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !(c.is_ascii() || c.is_whitespace())
}

/// The `$$` or `$tag$` that `text` starts with.
fn dollar_quote(text: &str) -> Option<&str> {
    let after_tag = text[1..].trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '_');
    after_tag.strip_prefix('$').map(|rest| &text[..text.len() - rest.len()])
}

fn string<'t>(text: &'t str, quote: &str, has_escapes: bool) -> (Token<'t>, &'t str) {
    let (inside, rest) = enclosed(text, quote, has_escapes);
    (Token::Text(inside), rest)
}

/// `text` up to `end`, and what follows that.
fn enclosed<'t>(text: &'t str, end: &str, has_escapes: bool) -> (&'t str, &'t str) {
    let is_escaped = |at: usize| {
        has_escapes && text[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
    };
    match text.match_indices(end).find(|(at, _)| !is_escaped(*at)) {
        Some((at, _)) => (&text[..at], &text[at + end.len()..]),
        None => (text, ""),
    }
}
