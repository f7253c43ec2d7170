//! What a store would hold if it kept every literal as it was given.

use std::sync::Arc;

use super::view::{Author, View};
use crate::sparql::referee::{self, Quirks};
use crate::sparql::syntax::{Dataset, Step};

#[derive(Clone)]
pub(super) struct GivenData {
    loaded: Arc<View>,
    /// Those that the store has taken since.
    pub writes: Vec<Step>,
}

impl GivenData {
    pub fn new(loaded: Arc<Dataset>, quirks: &Quirks) -> Self {
        GivenData { loaded: View::new(loaded, quirks.without_rewrites()), writes: Vec::new() }
    }

    /// `None` if the referee cannot tell.
    pub fn view(&self, author: Author) -> Option<Arc<View>> {
        self.writes.iter().try_fold(self.loaded.clone(), |before, step| {
            let effect = referee::apply(&before.data, step, &before.quirks, author.budget()).ok()?;
            Some(View::new(Arc::new(effect.state), before.quirks.clone()))
        })
    }
}
