//! From words as written to arguments: tildes, substitutions, field splitting and wildcards.

use super::braces::{self, Piece};
use super::simple::Assignment;
use super::state::array;
use super::{Result, Shell, Text};
use crate::Word;
use crate::mark::{self, GENERATED, ITEM, SOME_NAME, STAR};
use crate::syntax::{Part, RawWord};

/// The fields that a word is turning into.
#[derive(Default)]
struct Fields {
    done: Vec<String>,
    current: Option<String>,
    /// Whether it stays one field with no live wildcards, as in an assignment.
    whole: bool,
}

impl Fields {
    fn push(&mut self, text: &str) {
        self.current.get_or_insert_default().push_str(text);
    }

    fn push_bare(&mut self, text: &str) {
        match self.whole {
            _ if text.is_empty() => {}
            true => self.push(text),
            false => self.push(&mark::globbed(text)),
        }
    }

    /// Adds the result of an expansion, which is split at `separators` if there are any.
    fn push_value(&mut self, value: &str, separators: Option<&str>) {
        if self.whole || (separators.is_none() && mark::is_plain(value)) {
            return self.push(value);
        }
        let splits = |c| c == ITEM || separators.is_some_and(|separators| separators.contains(c));
        for (index, field) in value.split(splits).enumerate() {
            if index > 0 {
                self.done.extend(self.current.take());
            }
            if separators.is_some() { self.push_bare(field) } else { self.push(field) }
        }
    }
}

impl Shell<'_> {
    /// The arguments that `words` stand for.
    pub(super) fn expand_all(&mut self, words: &[RawWord]) -> Result<Vec<Word>> {
        let declares = words.first().is_some_and(|first| {
            matches!(first.source, "export" | "local" | "declare" | "typeset" | "readonly")
        });
        let mut expanded = Vec::with_capacity(words.len());
        for word in words {
            self.check_parts(&word.parts, word.source);
            let whole = declares && Assignment::parse(word.source).is_some();
            let mut fields = Fields { whole, ..Fields::default() };
            if word.parts.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('{')))
                && !whole
            {
                self.budget.spend(8 * word.source.len())?;
                for pieces in self.expand_braces(braces::pieces(&word.parts))? {
                    self.expand_pieces(pieces.into_iter(), &mut fields)?;
                    fields.done.extend(fields.current.take());
                }
            } else {
                self.expand_pieces(word.parts.iter().map(Piece::of), &mut fields)?;
            }
            for value in fields.done.into_iter().chain(fields.current) {
                self.budget.spend(word.source.len())?;
                expanded.push(Word::spelled(value, word.source));
            }
        }
        Ok(expanded)
    }

    /// `word` as one text.
    pub(super) fn expand_whole(&mut self, word: &RawWord) -> Result<String> {
        self.check_parts(&word.parts, word.source);
        self.expand_text(&word.parts)
    }

    pub(super) fn expand_text(&mut self, parts: &[Part]) -> Result<String> {
        let mut fields = Fields { whole: true, ..Fields::default() };
        self.expand_pieces(parts.iter().map(Piece::of), &mut fields)?;
        Ok(fields.current.unwrap_or_default())
    }

    pub(super) fn expand_document(&mut self, body: &Part) -> Result<Text> {
        self.check_parts(std::slice::from_ref(body), "a here-document");
        match body {
            Part::Quoted(text) => self.budget.spend(text.len()).map(|()| Text::from(&**text)),
            _ => Ok(self.expand_text(std::slice::from_ref(body))?.into()),
        }
    }

    fn expand_pieces<'p, 'a: 'p>(
        &mut self,
        pieces: impl Iterator<Item = Piece<'p, 'a>>,
        fields: &mut Fields,
    ) -> Result {
        for (index, piece) in pieces.enumerate() {
            match piece {
                Piece::Bare(text) => {
                    self.budget.spend(text.len())?;
                    let rest = if index == 0 { self.expand_tilde(text, fields) } else { text };
                    fields.push_bare(rest);
                }
                Piece::Letter(letter) => fields.push(&letter.to_string()),
                Piece::Number(number) => {
                    fields.push(&number.map_or(GENERATED.into(), |n| n.to_string()))
                }
                Piece::Part(part) => self.expand_part(part, false, fields)?,
            }
        }
        Ok(())
    }

    /// Expands a tilde at the start of `text` or of the value that it assigns, and returns the
    /// rest.
    fn expand_tilde<'t>(&mut self, text: &'t str, fields: &mut Fields) -> &'t str {
        let value = Assignment::parse(text).map_or(text, |assignment| assignment.value);
        let Some(path) = value.strip_prefix('~') else { return text };
        let (user, rest) = path.split_at(path.find(['/', ':']).unwrap_or(path.len()));
        let folder = match user {
            "" => self.variable("HOME"),
            "+" => self.variable("PWD"),
            "-" => self.variable("OLDPWD"),
            "root" => "/root".into(),
            _ if user.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') => {
                format!("/home/{user}")
            }
            _ => return text,
        };
        fields.push(&text[..text.len() - value.len()]);
        fields.push(&folder);
        rest
    }

    fn expand_part(&mut self, part: &Part, mut quoted: bool, fields: &mut Fields) -> Result {
        let value = match part {
            Part::Bare(text) => (*text).to_owned(),
            Part::Quoted(text) => return self.budget.spend(text.len()).map(|()| fields.push(text)),
            Part::Double(parts) => {
                if parts.is_empty() {
                    fields.push("");
                }
                return parts.iter().try_for_each(|part| self.expand_part(part, true, fields));
            }
            Part::Parameter(parameter) => match self.nested(|shell| shell.parameter(parameter))? {
                Some(expansion) => {
                    quoted |= expansion.quoted;
                    expansion.value
                }
                None => return Ok(()),
            },
            Part::Command(node) => self.output_of(|shell| shell.run(node))?,
            Part::Backticks(code) => self.output_of(|shell| shell.run_code(code))?,
            Part::Process(node) => {
                let text = self.output_of(|shell| shell.run(node))? + "\n";
                self.pipe_file(text.into())
            }
            Part::Arithmetic(parts) => {
                self.nested(|shell| shell.expand_text(parts)).map(|_| GENERATED.into())?
            }
            Part::Pattern { takes_most, inner } => {
                self.nested(|shell| shell.expand_text(inner))?;
                if *takes_most { STAR } else { SOME_NAME }.into()
            }
            Part::Array(words) => {
                let words = self.nested(|shell| shell.expand_all(words))?;
                array(words.iter().map(Word::as_str))
            }
        };
        let splits = !quoted && !fields.whole;
        self.budget.spend(if splits { 4 * value.len() } else { value.len() })?;
        let separators = splits.then(|| self.separators());
        fields.push_value(&value, separators.as_deref());
        Ok(())
    }

    fn output_of<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<String> {
        // Bash turns `set -e` off in a substitution.
        let work = |shell: &mut Self| shell.set_errexit(false).and_then(|()| work(shell));
        let (_, text) = self.nested(|shell| shell.capture(|shell| shell.subshell(work)))?;
        Ok(text.trim_end_matches('\n').to_owned())
    }
}
