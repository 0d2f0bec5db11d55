//! Known values that are short or everyday words, such as `hunter2` or `sunshine`.
//!
//! Any text may have one by chance, so it is replaced only where something says that it is the
//! secret: its name before it, or a call that asks for it.

use std::ops::Range;
use std::path::Path;

use hookgate_core::text::tail;
use hookgate_shell::Analysis;

use super::files::may_hold_secrets;
use super::reshaped::may_drop_names;
use crate::flow::{Upstream, printed_variables};

/// One such value.
pub struct Plain {
    name: String,
    pub value: String,
    reach: Reach,
}

/// Where a value is replaced, besides after its name.
#[derive(Clone, Copy)]
enum Reach {
    NowhereElse,
    /// Where it has a line to itself.
    Line,
    /// Wherever it is a whole word.
    Word,
}

impl Plain {
    /// A `value` with an empty `name` is replaced wherever it is a whole word.
    pub fn new(name: &str, value: &str) -> Self {
        let reach = if name.is_empty() { Reach::Word } else { Reach::NowhereElse };
        Self { name: name.into(), value: value.into(), reach }
    }

    /// Where the value is a secret in `text`.
    pub fn find(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let places = memchr::memmem::find_iter(text.as_bytes(), &self.value);
        let places = places.map(|at| at..at + self.value.len());
        places.filter(|at| self.is_secret_between(&text[..at.start], &text[at.end..]))
    }

    fn is_secret_between(&self, before: &str, after: &str) -> bool {
        let starts_word = !before.ends_with(char::is_alphanumeric);
        !after.starts_with(char::is_alphanumeric)
            && match self.reach {
                // The value of a short option may be attached to it: `-phunter2`.
                Reach::Word => starts_word || matches!(before.as_bytes(), [.., b'-' | b'\\', _]),
                Reach::Line if has_line_to_itself(before, after) => true,
                _ => starts_word && self.is_named_by(before),
            }
    }

    /// Whether `before` ends in the name, or in `NAME is` or `NAME value`, and any signs.
    fn is_named_by(&self, before: &str) -> bool {
        let is_sign = |c: char| !c.is_alphanumeric();
        let label = tail(before, self.name.len() + 48).trim_end_matches(is_sign);
        let ends_in_name =
            |text: &str| tail(text, self.name.len()).eq_ignore_ascii_case(&self.name);
        let mut past_filler = ["value", " is"].iter().filter_map(|word| label.strip_suffix(word));
        ends_in_name(label) || past_filler.any(|it| ends_in_name(it.trim_end_matches(is_sign)))
    }
}

/// Widens the reach of the `values` that the shell `line` may print without their names.
pub fn expect_in_output(values: &mut [Plain], line: &str, analysis: &Analysis, home: &Path) {
    if values.is_empty() {
        return;
    }
    let output = Upstream::of_output(analysis);
    let mut files = output.reads.iter().filter_map(|read| read.path.exact());
    let prints_file = files.any(|path| may_hold_secrets(path, home));
    let variables = printed_variables(analysis);
    // In the output of other commands beside it, the word is just a word.
    let drops_names = may_drop_names(analysis) && analysis.printed_sources().count() == 1;
    for plain in values.iter_mut().filter(|it| !it.name.is_empty()) {
        let is_asked_for = prints_file || line.contains(&plain.name);
        if variables.contains(&&*plain.name) || (is_asked_for && drops_names) {
            plain.reach = Reach::Word;
        } else if is_asked_for {
            plain.reach = Reach::Line;
        }
    }
}

/// Whether only quotes, padding and a comment share a line with what is between `before` and `after`.
fn has_line_to_itself(before: &str, after: &str) -> bool {
    const PADDING: [char; 4] = [' ', '\t', '"', '\''];
    matches!(before.trim_end_matches(PADDING).as_bytes(), [] | [.., b'\n'])
        && matches!(after.trim_start_matches(PADDING).as_bytes(), [] | [b'\r' | b'\n' | b'#', ..])
}
