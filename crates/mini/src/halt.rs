//! The ways in which a turn ends early. None of them ends the session.

/// Why a turn ended before the model's final answer.
#[derive(Debug, thiserror::Error)]
pub enum Halt {
    /// The user pressed Ctrl-C.
    #[error("The user cancelled the turn.")]
    Cancelled,
    /// A hook blocked the prompt or ended the turn.
    #[error("A hook stopped the turn: {0}")]
    Hook(String),
    /// The request is too long for the model, which compaction may cure.
    #[error("the conversation does not fit the model's context: {0}")]
    Overflow(String),
    /// The model gave no answer.
    #[error("{0}")]
    Failed(String),
}
