//! What a store would hold if it kept every literal as it was given.

use std::sync::Arc;

use super::test_query::TestQuery;
use super::view::{Author, View};
use crate::finding::Verdict;
use crate::sparql::judge::judge_answered;
use crate::sparql::referee::{self, Quirks};
use crate::sparql::store::Lease;
use crate::sparql::syntax::{Answer, Dataset, Step};

#[derive(Clone)]
pub(super) struct GivenData {
    loaded: Arc<View>,
    /// Those that the store has taken since.
    pub writes: Vec<Step>,
}

impl GivenData {
    pub fn new(loaded: Arc<Dataset>, quirks: &Quirks) -> Self {
        let quirks = Quirks { rewrites: Default::default(), ..quirks.clone() };
        GivenData { loaded: View::new(loaded, quirks), writes: Vec::new() }
    }

    /// False also if the referee cannot tell.
    pub fn allows(&self, test_query: &TestQuery, answer: &Answer, lease: &Lease, author: Author) -> bool {
        let view = self.writes.iter().try_fold(self.loaded.clone(), |before, step| {
            let effect = referee::apply(&before.data, step, &before.quirks, author.budget()).ok()?;
            Some(View::new(Arc::new(effect.state), before.quirks.clone()))
        });
        view.is_some_and(|view| {
            test_query.evaluate(&view, lease, author).as_ref().as_ref().is_ok_and(|expected| {
                judge_answered(expected, answer).is_none_or(|mismatch| mismatch.verdict != Verdict::Bug)
            })
        })
    }
}
