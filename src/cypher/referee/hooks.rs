//! Where a fault model may make the referee depart from the language.

use super::halt::QueryError;
use crate::cypher::syntax::{Aggregate, Binary, Function, Value};

#[derive(Clone, Debug, Default)]
pub struct Hooks {
    pub overrides: Vec<Override>,
    pub switches: Vec<Switch>,
}

/// Gives the result of an operation on these values, or `None` to leave it to the referee.
pub type Override = fn(Operation, &[Value]) -> Option<Result<Value, QueryError>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Binary(Binary),
    Function(Function),
    /// On the values of a group, without its nulls.
    Aggregate(Aggregate),
    /// Whether the subject of a CASE matches a WHEN.
    CaseMatch,
    /// What a property holds when it is given the value.
    Store,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    /// Each relationship pattern is matched without regard to the others.
    RepeatedRelationships,
    /// The same, but only for the patterns that commas part.
    RepeatedAcrossPatterns,
    /// Of parallel relationships, a pattern whose variable is never read matches one.
    UnreadParallelsCollapse,
    /// The same, and likewise for the node between two such patterns.
    UnreadNodesCollapse,
    /// Every branch of CASE and every argument of coalesce is evaluated.
    EagerBranches,
    /// An undirected pattern of variable length walks each loop in both directions.
    LoopsTwice,
    DeleteDetaches,
    DistinctNans,
}
