//! Values under a secret-looking heading: in CSV, or in a table that `psql`, `mysql`, `sqlite3` or
//! another tool has drawn.

use super::scan::{REACH, Scan, head, line_so_far, rest_of_line, skip, unnumbered};
use crate::redact::class::Class;
use crate::redact::name::Hint;

/// The longest line of headings.
const LONGEST_HEADER: usize = 1024;
const IN_HEADING: Class = Class::NAME.and(" \"().*`#");

/// What stands between two cells.
#[derive(Clone, Copy, PartialEq)]
enum Separator {
    Sign(char),
    /// Two spaces or more.
    Gap,
}

/// Finds the values under the heading that has a keyword at `at`, and returns how far it read.
pub fn find(scan: &mut Scan<'_>, at: usize) -> usize {
    let (before, rest) = scan.text.split_at(at);
    let after_name = skip(&rest[Class::NAME.prefix(head(rest, REACH)).len()..], b"\"");
    let ends_cell = match after_name.as_bytes() {
        [b',' | b';', next, ..] => *next > b' ',
        [b'|' | b'\t' | b'\r' | b'\n' | 0xe2, ..] => true,
        [b' ', b' ' | b'|' | b'\r' | b'\n' | 0xe2, ..] => true,
        _ => false,
    };
    if !ends_cell {
        return at;
    }
    let start = at - line_so_far(before, LONGEST_HEADER).len();
    let line = rest_of_line(&scan.text[start..], 2 * LONGEST_HEADER);
    let mut end = start + line.len();
    let header = unnumbered(line).trim_start_matches('\u{feff}');
    let separator = ['│', '|', '\t', ',', ';'].into_iter().find(|&sign| header.contains(sign));
    let separator = separator.map_or(Separator::Gap, Separator::Sign);
    if !cells(header, separator).all(|heading| IN_HEADING.covers(heading)) {
        return end;
    }
    let hints: Vec<_> = cells(header, separator).map(Hint::of).collect();
    let mut rows = scan.text[end..].lines().skip(1).peekable();
    let is_ruled = rows.peek().is_some_and(|row| is_rule(unnumbered(row)));
    // Code and prose line words up too, so only a plain table may have a word for a password.
    let strongest = match separator {
        _ if is_ruled => Hint::Password,
        _ if hints.len() < 2 || header.contains(", ") || header.contains(" | ") => return end,
        Separator::Gap if header.contains(char::is_lowercase) => Hint::Token,
        _ => Hint::Password,
    };
    let is_numbered = header.len() < line.trim_start_matches('\u{feff}').len();
    for line in rows.take_while(|_| hints.iter().any(Option::is_some)) {
        let row = if is_numbered { unnumbered(line) } else { line };
        if !is_rule(row) {
            if cells(row, separator).count() != hints.len()
                || row.is_empty()
                || row.starts_with('(')
            {
                break;
            }
            for (cell, hint) in cells(row, separator).zip(&hints) {
                let value = cell.trim_matches(['"', '`']);
                hint.iter().for_each(|&hint| scan.judge(hint.min(strongest), value));
            }
        }
        end = scan.range_of(line).end;
    }
    end
}

/// Whether `row` is a line that is drawn between rows.
fn is_rule(row: &str) -> bool {
    row.contains(['-', '─', '='])
        && row.chars().all(|c| "-+=|: ".contains(c) || ('─'..='╿').contains(&c))
}

/// The cells of `row`, without their padding. A separator between double quotes is none.
fn cells(row: &str, separator: Separator) -> impl Iterator<Item = &str> {
    let row = if separator == Separator::Gap { row.trim() } else { row };
    let (mut is_quoted, mut previous) = (false, ' ');
    let separates = move |c: char| {
        let is_gap = std::mem::replace(&mut previous, c) == ' ' && c == ' ';
        is_quoted ^= c == '"' && matches!(separator, Separator::Sign(',' | ';'));
        !is_quoted && (separator == Separator::Sign(c) || (separator == Separator::Gap && is_gap))
    };
    row.split(separates)
        .map(str::trim)
        .filter(move |it| separator != Separator::Gap || !it.is_empty())
}
