//! Why an evaluation ends without a result.

use crate::cypher::syntax::{Feature, Freedom, Value, foreign_feature};
use crate::text::shortened;

/// An error that the language asks for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct QueryError {
    pub kind: ErrorKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Semantic,
    Type,
    Argument,
    Arithmetic,
    DeletedEntity,
    Constraint,
}

/// The referee has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("the referee does not support the feature {0}")]
    Unsupported(Feature),
    #[error("the query takes more steps than the referee's budget")]
    Budget,
}

impl Refusal {
    pub(super) fn of_function(name: &str) -> Refusal {
        Refusal::Unsupported(foreign_feature(name).unwrap_or("other-function"))
    }
}

#[derive(Clone, Debug)]
pub(super) enum Halt {
    /// `required` if no order of evaluation avoids it.
    Error {
        error: QueryError,
        required: bool,
    },
    /// A freedom has reached so far that any outcome may be lawful.
    Open(Freedom),
    Refused(Refusal),
}

pub(super) type Evaluated<T = Value> = Result<T, Halt>;

impl From<QueryError> for Halt {
    fn from(error: QueryError) -> Halt {
        Halt::Error { error, required: false }
    }
}

pub(super) fn fail<T>(kind: ErrorKind, message: impl Into<String>) -> Evaluated<T> {
    Err(QueryError { kind, message: message.into() }.into())
}

pub(super) fn mistyped<T>(operation: &str, values: &[Value]) -> Evaluated<T> {
    let values: Vec<String> = values.iter().map(|value| shortened(&value.to_string(), 40)).collect();
    fail(ErrorKind::Type, format!("{operation} does not take {}", values.join(" and ")))
}
