//! Secrets in SQL: the password after `IDENTIFIED BY`, and the values that `INSERT` or a dump's
//! `COPY` puts into a column with a secret's name.

use hookgate_core::text::tail;

use super::phrase::string;
use super::scan::{Scan, head, line_so_far, rest_of_line, skip};
use crate::redact::class::Class;
use crate::redact::name::Hint;

/// The end of `IDENTIFIED BY`, and the end of a list of columns with what follows it.
pub const ANCHORS: [[u8; 3]; 7] = [*b"D B", *b"d B", *b"d b", *b") V", *b") v", *b")\nV", *b") F"];

/// Finds the secrets of the statement that has an anchor at `at`, and returns how far it read.
pub fn find(scan: &mut Scan<'_>, at: usize) -> usize {
    let (before, rest) = scan.text.split_at(at + 1);
    let after = |words: &str| {
        let rest = rest.get(1..)?;
        head(rest, words.len()).eq_ignore_ascii_case(words).then(|| &rest[words.len()..])
    };
    let unread = if let Some(rest) = after("by ") {
        let password = password(before, rest_of_line(rest, 512));
        password.into_iter().for_each(|it| scan.judge(Hint::Password, it));
        None
    } else if let Some(rows) = after("values") {
        columns(before).map(|hints| inserted_rows(scan, &hints, rows))
    } else if let Some(rows) = after("from stdin;\n") {
        columns(before).map(|hints| copied_rows(scan, &hints, rows))
    } else {
        None
    };
    unread.map_or(at, |unread| scan.text.len() - unread.len())
}

/// The password after `IDENTIFIED BY`, or MySQL's `IDENTIFIED WITH …_password BY`. Oracle takes one
/// with no quotes. In small letters those words may be prose, so the statement has to name a user.
fn password<'t>(before: &str, after: &'t str) -> Option<&'t str> {
    let statement = line_so_far(before, 128);
    let lowered = statement.to_ascii_lowercase();
    let names_user =
        ["create user ", "alter user ", "grant "].iter().any(|it| lowered.contains(it));
    let is_sql = statement.contains("IDENTIFIED") || (names_user && lowered.contains("identified"));
    let bare = || after.split([' ', ';']).next().filter(|_| names_user);
    is_sql.then(|| string(after, 0).or_else(bare))?
}

/// What each name says in the list of columns that `before` ends in, if any says something.
fn columns(before: &str) -> Option<Vec<Option<Hint>>> {
    let (_, names) = tail(before.strip_suffix(')')?, 1024).rsplit_once('(')?;
    let is_list = const { Class::WORD.and(", \n`\"[]") }.covers(names);
    let hints: Vec<_> = names.split(',').map(Hint::of).collect();
    (is_list && hints.iter().any(Option::is_some)).then_some(hints)
}

/// Judges the strings in `(…), (…)`, and returns the text after those rows.
fn inserted_rows<'t>(scan: &mut Scan<'t>, hints: &[Option<Hint>], mut text: &'t str) -> &'t str {
    while let Some(mut row) = skip(text, b" \t\r\n,").strip_prefix('(') {
        for hint in hints {
            let Some((value, rest)) = first_value(row) else { return row };
            let string = value.trim().trim_start_matches(['N', 'E']).strip_prefix('\'');
            if let (Some(hint), Some(string)) = (hint, string.and_then(|it| it.strip_suffix('\'')))
            {
                scan.judge(*hint, string);
            }
            row = rest;
        }
        text = row;
    }
    text
}

/// The first value of `row`, and what follows the comma or the parenthesis that ends it.
fn first_value(row: &str) -> Option<(&str, &str)> {
    let (mut is_quoted, mut is_escaped, mut depth) = (false, false, 0);
    let end = row.bytes().take(4096).position(|c| {
        match c {
            _ if std::mem::take(&mut is_escaped) => {}
            b'\\' => is_escaped = true,
            b'\'' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b',' | b')' if depth == 0 => return true,
            b'(' => depth += 1,
            b')' => depth -= 1,
            _ => {}
        }
        false
    })?;
    Some((&row[..end], &row[end + 1..]))
}

/// Judges the cells of the lines with tabs that `text` starts with, and returns the text after them.
fn copied_rows<'t>(scan: &mut Scan<'t>, hints: &[Option<Hint>], mut text: &'t str) -> &'t str {
    while let Some((row, rest)) = text.split_once('\n')
        && row.split('\t').count() == hints.len()
        && row != "\\."
    {
        for (cell, hint) in row.split('\t').zip(hints) {
            hint.iter().for_each(|&hint| scan.judge(hint, cell));
        }
        text = rest;
    }
    text
}
