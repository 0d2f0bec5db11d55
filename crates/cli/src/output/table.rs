//! A table with aligned columns. Cells may hold untrusted text, so control characters are escaped.

use std::fmt;

use anstyle::Style;
use hookgate::text::inert;

use super::{DIM, indented};

/// The maximum width of a column. A longer cell shifts the rest of its own row instead.
const WIDEST: usize = 48;

#[derive(Default)]
pub struct Table {
    margin: &'static str,
    /// The indexes of the right-aligned columns.
    numeric: &'static [usize],
    rows: Vec<Row>,
}

struct Row {
    cells: Vec<(Style, String)>,
    notes: String,
}

impl Table {
    pub fn new(margin: &'static str, numeric: &'static [usize]) -> Self {
        Self { margin, numeric, rows: Vec::new() }
    }

    pub fn heading<'a>(&mut self, titles: impl IntoIterator<Item = &'a str>) {
        self.row(titles.into_iter().map(|title| (DIM, title.into())));
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = (Style, String)>) {
        let cells = cells.into_iter().map(|(style, text)| (style, inert(&text).to_string()));
        self.rows.push(Row { cells: cells.collect(), notes: String::new() });
    }

    /// Puts `text` below the last row, with a `label` before each of its lines.
    pub fn note(&mut self, style: Style, label: &str, text: &str) {
        let margin = format!("{}    {style}{label}{style:#} ", self.margin);
        if let Some(row) = self.rows.last_mut() {
            row.notes += &indented(&margin, text).to_string();
        }
    }

    fn width(&self, column: usize) -> usize {
        let cells = self.rows.iter().filter_map(|row| row.cells.get(column));
        let widths = cells.map(|(_, text)| text.chars().count());
        widths.filter(|&width| width <= WIDEST).max().unwrap_or_default()
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = self.rows.iter().map(|row| row.cells.len()).max().unwrap_or_default();
        let widths: Vec<_> = (0..columns).map(|column| self.width(column)).collect();
        for Row { cells, notes } in &self.rows {
            let last = cells.iter().rposition(|(_, text)| !text.is_empty()).unwrap_or_default();
            for (column, (style, text)) in cells.iter().enumerate().take(last + 1) {
                let (gap, width) = (if column == 0 { self.margin } else { "  " }, widths[column]);
                match (self.numeric.contains(&column), column == last) {
                    (true, _) => write!(f, "{gap}{style}{text:>width$}{style:#}")?,
                    (false, false) => write!(f, "{gap}{style}{text:width$}{style:#}")?,
                    (false, true) => write!(f, "{gap}{style}{text}{style:#}")?,
                }
            }
            write!(f, "\n{notes}")?;
        }
        Ok(())
    }
}
