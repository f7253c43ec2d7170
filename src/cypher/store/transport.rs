//! How statements reach a server that has transactions, and what its error codes mean.

use std::time::Instant;

use super::connection::{Options, Stored, kind_by_phrase};
use crate::cypher::judge::{StoreError, StoreErrorKind as Kind};
use crate::cypher::syntax::Answer;

const CODES: &[(Kind, &str)] = &[
    (Kind::Timeout, "transactiontimedout|transaction.terminated|asked to abort"),
    (Kind::Unavailable, ".security.|databasenotfound|databaseunavailable"),
    (Kind::Limit, "outofmemory|memorylimit|memory limit|stackoverflow"),
    (Kind::Internal, ".databaseerror."),
    (Kind::Unsupported, "unsupported|not yet implemented"),
    (Kind::Syntax, "syntaxerror"),
    (Kind::Type, "typeerror"),
    (Kind::Arithmetic, "arithmeticerror"),
    (Kind::Runtime, ".clienterror."),
];

/// An error ends the open transaction, and nothing of it is committed.
pub(super) trait Transport: Send {
    fn begin(&mut self, deadline: Instant) -> Stored;

    /// In the open transaction, or else in one of its own that is committed.
    fn fetch(&mut self, text: &str, deadline: Instant) -> Stored<Answer>;

    fn end(&mut self, commits: bool, deadline: Instant) -> Stored;
}

pub(super) fn coded_error(options: &Options, code: &str, message: &str) -> StoreError {
    // Memgraph has few codes, and says the rest in words. Neo4j's words quote the query.
    let words = if code.starts_with("Memgraph") { message } else { "" };
    let kind = kind_by_phrase(&format!("{code} {words}"), CODES).unwrap_or(Kind::Internal);
    options.error(kind, format!("{code}: {message}"))
}
