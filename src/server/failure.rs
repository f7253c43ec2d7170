//! Why a store gave no answer, as the library and findings know it.

/// A request that did not end in a well-formed answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub kind: FailureKind,
    /// The store's own words where it gave some: bounded in length, and free of secrets.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FailureKind {
    /// The store said no, and lives.
    Refused,
    /// The answer is cut off, endless, or no result document.
    Malformed,
    Crash,
    Hang,
    /// No verdict: the request was not sent, or its answer cannot be used (the write guard, a row cap, a slow query).
    Skipped,
    /// No verdict: the store is out of the run.
    Unavailable,
}

impl Failure {
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Failure { kind, message: message.into() }
    }

    /// The store reports an error for this request.
    pub fn refused(message: impl ToString) -> Self {
        Self::new(FailureKind::Refused, message.to_string())
    }

    /// Whether this says nothing about the store's correctness.
    pub fn is_inconclusive(&self) -> bool {
        self.kind.is_inconclusive()
    }
}

impl FailureKind {
    pub(crate) fn is_inconclusive(self) -> bool {
        matches!(self, FailureKind::Skipped | FailureKind::Unavailable)
    }
}
