//! How large a line may be. Past these limits the answer is an error, never a partial analysis.

/// The longest line, here-documents included.
pub const MAX_BYTES: usize = 16 << 20;

/// How deeply commands, substitutions, wrappers and calls may nest.
pub const MAX_DEPTH: usize = 64;

/// The most words and parts of words in one text, which bounds the memory that its tree takes.
pub(crate) const MAX_PARTS: usize = 1 << 19;

/// Why a line was not analysed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// It is longer than [`MAX_BYTES`].
    #[error("the command is longer than {} MiB", MAX_BYTES >> 20)]
    TooLong,
    /// It nests deeper than [`MAX_DEPTH`].
    #[error("the command nests more than {MAX_DEPTH} levels deep")]
    TooDeep,
    /// It has too many words, or loops, braces or variables multiply it far beyond its own size.
    #[error("the command expands to too many words and commands")]
    TooMuchWork,
}

/// The work that is left, in bytes of text made or read. It keeps time linear in the line's size.
#[derive(Debug)]
pub(crate) struct Budget(usize);

impl Budget {
    /// What a word or a command costs besides its text.
    pub const STEP: usize = 32;

    pub fn for_line(line: &str) -> Result<Self, Error> {
        match line.len() {
            ..=MAX_BYTES => Ok(Self((12 << 20) + 8 * line.len() + 32 * line.len().min(1 << 20))),
            _ => Err(Error::TooLong),
        }
    }

    /// Charges for a copy, which is cheap. If that uses the budget up, the next `spend` fails.
    pub fn note(&mut self, bytes: usize) {
        self.0 = self.0.saturating_sub(bytes / 8);
    }

    pub fn spend(&mut self, bytes: usize) -> Result<(), Error> {
        self.0 = self.0.checked_sub(bytes.saturating_add(Self::STEP)).ok_or(Error::TooMuchWork)?;
        Ok(())
    }
}
