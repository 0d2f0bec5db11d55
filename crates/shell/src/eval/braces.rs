//! Brace expansion, which turns one word into several before anything else is expanded.

use super::{Result, Shell};
use crate::syntax::Part;

/// Longer runs of numbers count as one unknown number.
const MAX_SEQUENCE: u64 = 4;

/// A piece of a word during brace expansion.
#[derive(Clone, Copy)]
pub enum Piece<'p, 'a> {
    Bare(&'p str),
    Letter(char),
    Number(Option<i64>),
    Part(&'p Part<'a>),
}

impl<'p, 'a> Piece<'p, 'a> {
    pub fn of(part: &'p Part<'a>) -> Self {
        match part {
            Part::Bare(text) => Self::Bare(text),
            part => Self::Part(part),
        }
    }
}

/// The pieces of `parts`, with each brace and comma as one of its own.
pub fn pieces<'p, 'a>(parts: &'p [Part<'a>]) -> Vec<Piece<'p, 'a>> {
    let mut pieces = Vec::new();
    for part in parts {
        let Part::Bare(text) = part else {
            pieces.push(Piece::Part(part));
            continue;
        };
        for run in text.split_inclusive(['{', ',', '}']) {
            let (text, sign) = run.split_at(run.trim_end_matches(['{', ',', '}']).len());
            pieces.extend([text, sign].into_iter().filter(|s| !s.is_empty()).map(Piece::Bare));
        }
    }
    pieces
}

impl Shell<'_> {
    /// The words that the braces in `word` stand for.
    pub(super) fn expand_braces<'p, 'a>(
        &mut self,
        word: Vec<Piece<'p, 'a>>,
    ) -> Result<Vec<Vec<Piece<'p, 'a>>>> {
        let (mut waiting, mut done) = (vec![word], Vec::new());
        while let Some(word) = waiting.pop() {
            let Some((open, close, choices)) = first_group(&word) else {
                done.push(word);
                continue;
            };
            for choice in choices.iter().rev() {
                self.budget.spend(4 * word.len())?;
                waiting.push([&word[..open], choice, &word[close + 1..]].concat());
            }
        }
        Ok(done)
    }
}

/// The first braces that hold a list or a sequence, and its members.
fn first_group<'p, 'a>(word: &[Piece<'p, 'a>]) -> Option<(usize, usize, Vec<Vec<Piece<'p, 'a>>>)> {
    let sequence_in = |open: usize, close: usize| match word[open + 1..close] {
        [Piece::Bare(text)] => sequence(text),
        _ => None,
    };
    // A group is the places of its opening brace, its commas and its closing brace.
    let (mut open, mut closed): (Vec<Vec<usize>>, Vec<_>) = Default::default();
    for (at, piece) in word.iter().enumerate() {
        match (piece, open.last_mut()) {
            (Piece::Bare("{"), _) => open.push(vec![at]),
            (Piece::Bare(","), Some(group)) => group.push(at),
            (Piece::Bare("}"), Some(group)) => {
                group.push(at);
                closed.extend(open.pop());
            }
            _ => {}
        }
    }
    let expands = |group: &Vec<usize>| group.len() > 2 || sequence_in(group[0], group[1]).is_some();
    let group = closed.into_iter().filter(expands).min()?;
    let members = match group[..] {
        [open, close] => sequence_in(open, close)?,
        _ => group.windows(2).map(|pair| word[pair[0] + 1..pair[1]].to_vec()).collect(),
    };
    Some((group[0], *group.last()?, members))
}

fn sequence<'p, 'a>(text: &str) -> Option<Vec<Vec<Piece<'p, 'a>>>> {
    let mut bounds = text.split("..");
    let (from, to) = (bounds.next()?, bounds.next()?);
    let pieces: Vec<_> =
        match (from.parse::<i64>(), to.parse::<i64>(), from.as_bytes(), to.as_bytes()) {
            (Ok(a), Ok(b), ..) if a.abs_diff(b) < MAX_SEQUENCE => {
                (a.min(b)..=a.max(b)).map(|number| Piece::Number(Some(number))).collect()
            }
            (Ok(_), Ok(_), ..) => vec![Piece::Number(None)],
            (_, _, &[a], &[b]) => (a.min(b)..=a.max(b)).map(|c| Piece::Letter(c.into())).collect(),
            _ => return None,
        };
    Some(pieces.into_iter().map(|piece| vec![piece]).collect())
}
