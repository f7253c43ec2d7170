//! The user's queries, once they are read.

use std::sync::Arc;

use crate::sparql::syntax::{DatasetClause, Query, RawQuery, Update, parse_query, splice_query};
use crate::text::Place;

#[derive(Default)]
pub struct QueryList {
    /// Distinct in their text or their dataset parameters, in the order in which they were first met.
    pub queries: Vec<NamedQuery>,
    /// In the order of their files, with repeats. Empty unless updates are allowed.
    pub updates: Vec<NamedUpdate>,
}

#[derive(Clone, Debug)]
pub struct NamedQuery {
    /// Where it was first met, which displays as its name.
    pub place: Place,
    /// Where else a person wrote it. The repeats in logs are only counted.
    pub other_places: Vec<Place>,
    /// How often it was met.
    pub count: u64,
    /// As it is to be sent: filled, with the prefixes that it lacked. Empty if the file does not have it.
    pub text: Arc<str>,
    /// The protocol's parameters, which outrank FROM and FROM NAMED.
    pub dataset: Option<Arc<DatasetClause>>,
    pub status: Status,
    pub uses_1_2: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// SPARQL 1.1 or 1.2.
    Valid,
    /// It may go to a query service, but has this syntax error or breaks this rule.
    Unparsed(Box<str>),
    /// Why it must not be sent.
    NotSent(Box<str>),
}

pub struct NamedUpdate {
    pub place: Place,
    pub update: Update,
    pub text: String,
}

impl NamedQuery {
    /// Of a valid query. It is parsed anew, since the trees of a long log would take many times its texts.
    pub fn tree(&self) -> Option<Query> {
        (self.status == Status::Valid).then(|| parse_query(&self.text, None).ok())?
    }

    /// A valid query's tree and text with its dataset parameters as FROM and FROM NAMED, which means the same
    /// (SPARQL 1.1 Protocol, §2.1.4).
    pub fn self_contained(&self) -> Option<(Query, String)> {
        let tree = self.tree()?;
        let Some(dataset) = &self.dataset else { return Some((tree, self.text.to_string())) };
        let tree = Query { dataset: DatasetClause::clone(dataset), ..tree };
        let text = splice_query(&self.text, &tree).unwrap_or_else(|_| tree.to_string());
        Some((tree, text))
    }

    /// For `Lease::query_raw`. There for every unparsed query, and for a valid one whose tokens are beyond doubt.
    pub fn raw(&self) -> Option<RawQuery> {
        if matches!(self.status, Status::NotSent(_)) {
            None
        } else {
            RawQuery::screen(self.text.clone()).ok()
        }
    }
}
