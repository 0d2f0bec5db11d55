//! What `doctor` reports.

use serde::Serialize;

/// Something that keeps hooks from running.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// What is wrong, and where.
    pub problem: String,
    /// What to do.
    pub cure: String,
}

impl Finding {
    /// A finding of what is wrong and how to fix it.
    pub fn new(problem: impl ToString, cure: impl ToString) -> Self {
        Self { problem: problem.to_string(), cure: cure.to_string() }
    }
}
