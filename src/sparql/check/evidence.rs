//! Hands a failure that was just seen to diagnosis, with the data as the store held it.

use super::CheckResult;
use super::store_handle::StoreHandle;
use crate::finding::Oracle;
use crate::sparql::diagnose::{Evidence, Observed};
use crate::sparql::record::Outcome;
use crate::sparql::syntax::{Case, Step};

impl StoreHandle {
    /// `result` is of this store's last check, which was of `case`. `None` unless the referee saw a bug or
    /// an error in a step.
    pub fn with_evidence<T>(
        &self,
        case: &Case,
        result: &CheckResult,
        diagnose: impl FnOnce(&Evidence) -> T,
    ) -> Option<T> {
        let mismatch =
            result.mismatch().filter(|it| it.may_have_a_cause() && result.oracle == Oracle::Referee)?;
        let step = case.steps.last()?;
        let (view, meaning) = match step {
            Step::Query(query) => {
                (&self.loaded_data()?.view, self.lease.confined_meaning(query).map(Step::Query))
            }
            _ => (self.before_write.as_ref()?, None),
        };
        Some(diagnose(&Evidence {
            data: &view.data,
            quirks: &view.quirks,
            referee: if meaning.is_some() { view.padded(&self.lease) } else { view.referee() },
            budget: self.author.budget().widened_for(&view.data, step),
            step: meaning.as_ref().unwrap_or(step),
            observed: match &result.store_result.outcome {
                Outcome::Answer(answer) => Observed::Answer(answer),
                Outcome::State(state) => Observed::State(state),
                Outcome::Failure(_) => Observed::Failure,
            },
            mismatch,
        }))
    }
}
