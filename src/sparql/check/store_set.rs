//! Sets a whole case up in the stores, and checks its last step.

use std::sync::Arc;

use super::oracles::check;
use super::step_run::{QueryRun, StepRun};
use super::store_handle::{LoadedData, StoreHandle, Written, outcome_of};
use super::test_query::TestQuery;
use super::view::Author;
use super::{CheckResult, Violation};
use crate::finding::{Oracle, Oracles};
use crate::server::{Failure, FailureKind, RequestError};
use crate::sparql::judge::{Mismatch, judge_failed_loading};
use crate::sparql::record::Outcome;
use crate::sparql::store::Lease;
use crate::sparql::syntax::{Dataset, Step};

/// The leases of one round, replay or reduction, with what each holds. A store is named by its index here.
pub struct StoreSet {
    pub handles: Vec<StoreHandle>,
}

impl StoreSet {
    /// For cases that people bring.
    pub fn new(leases: Vec<Lease>) -> Self {
        Self::for_author(leases, Author::User)
    }

    pub fn for_author(leases: Vec<Lease>, author: Author) -> Self {
        StoreSet { handles: leases.into_iter().map(|lease| StoreHandle::new(lease, author)).collect() }
    }

    pub(super) fn check_loading(&mut self, store: usize, data: &Dataset) -> CheckResult {
        let handle = &mut self.handles[store];
        let (outcome, mismatches) = loading_outcome(data, handle.load(&Arc::new(data.clone())));
        let judged = !mismatches.is_empty() || !matches!(outcome, Outcome::Failure(_));
        let mut mismatches = mismatches.into_iter();
        let result = CheckResult::unjudged(handle.result(None, outcome, mismatches.next()), Oracle::Referee);
        CheckResult {
            further: mismatches.collect(),
            expected: Some(Outcome::State(data.clone())),
            judged,
            ..result
        }
    }

    pub(super) fn check_step(
        &mut self,
        store: usize,
        (data, setup): (&Dataset, &[Step]),
        (step, text): (&Step, Option<&str>),
        oracles: &Oracles,
        with_others: bool,
    ) -> CheckResult {
        if let Err(error) = self.set_up(store, data, setup) {
            return self.not_tried(store, error, oracles);
        }
        let takes_part: Vec<bool> = (0..self.handles.len())
            .map(|other| other == store || with_others && self.set_up(other, data, setup).is_ok())
            .collect();
        if let Step::Query(query) = step {
            let run = QueryRun::new(TestQuery::new(query.clone(), text), takes_part);
            let (handle, violations) =
                (&self.handles[store], check(&self.handles, store, StepRun::Query(&run), oracles));
            let Some(reply) = run.received(store) else { unreachable!("the store takes part") };
            let by_referee = (oracles.referee() || reply.is_err()).then(|| handle.evaluate(&run.query));
            let expected =
                by_referee.and_then(|it| Some(Outcome::Answer(it.as_ref().as_ref().ok()?.answer.clone())));
            return conclude(handle, Some(&run.query), (|| outcome_of(reply), expected), violations, oracles);
        }
        let sent = self.handles[store].lease.update_as_sent(step, text);
        let written = match self.handles[store].write(step, text) {
            Ok(written) => written,
            Err(error) => return self.not_tried(store, error, oracles),
        };
        let is_compared = written.judge_failure().is_none();
        let mut writes: Vec<Option<Written>> = (self.handles.iter_mut().zip(takes_part).enumerate())
            .map(|(other, (handle, takes_part))| {
                (other != store && takes_part && is_compared).then(|| handle.write(step, text).ok())?
            })
            .collect();
        let (outcome, effect) = (written.outcome(), written.effect.as_ref().ok());
        let expected = effect.map(|effect| Outcome::State(effect.state.clone()));
        writes[store] = Some(written);
        let violations = check(&self.handles, store, StepRun::Write(&writes), oracles);
        let mut result = conclude(&self.handles[store], None, (|| outcome, expected), violations, oracles);
        result.store_result.sent = sent;
        result
    }

    /// Whatever went wrong before the last step is another case's finding.
    fn not_tried(&self, store: usize, error: RequestError, oracles: &Oracles) -> CheckResult {
        let kind = if error.is_inconclusive() { error.kind } else { FailureKind::Skipped };
        let outcome = Outcome::Failure(Failure::new(kind, error.message));
        CheckResult::unjudged(self.handles[store].result(None, outcome, None), oracles.first())
    }

    fn set_up(&mut self, store: usize, data: &Dataset, setup: &[Step]) -> Result<(), RequestError> {
        if !self.handles[store].holds(data) {
            let mut loaded =
                self.handles.iter().filter(|it| it.holds(data)).filter_map(StoreHandle::loaded_data);
            let data = loaded.next().map_or_else(|| Arc::new(data.clone()), |it| it.loaded.clone());
            self.handles[store].load(&data)?;
        }
        let handle = &mut self.handles[store];
        let is_write = |step: &Step| !matches!(step, Step::Query(_));
        for steps in setup.chunk_by(|one, next| is_write(one) && is_write(next)) {
            match steps {
                [Step::Query(query)] => drop(handle.ask(&TestQuery::new(query.clone(), None))),
                writes => handle.write_unjudged(writes)?,
            }
        }
        Ok(())
    }
}

/// The worst violation stands for the case. `expected` is the referee's.
fn conclude(
    handle: &StoreHandle,
    query: Option<&TestQuery>,
    (outcome, expected): (impl FnOnce() -> Outcome, Option<Outcome>),
    violations: Option<Vec<Violation>>,
    oracles: &Oracles,
) -> CheckResult {
    let judged = violations.is_some();
    let mut violations = violations.unwrap_or_default();
    let failed_query = violations.iter().find_map(|violation| violation.failed_query.clone());
    violations.retain(|violation| violation.failed_query.is_none());
    let Some(worst) = violations.into_iter().min_by_key(|violation| violation.mismatch.verdict) else {
        let passing = CheckResult::unjudged(handle.result(query, outcome(), None), oracles.first());
        return CheckResult { expected, failed_query, judged, ..passing };
    };
    let failing =
        CheckResult::unjudged(handle.result(query, worst.outcome, Some(worst.mismatch)), worst.oracle);
    CheckResult {
        expected: worst.reference.or(expected),
        related: worst.related,
        failed_query,
        judged,
        ..failing
    }
}

/// What a load came to, and all that is wrong with that.
pub fn loading_outcome(data: &Dataset, loaded: Result<LoadedData, RequestError>) -> (Outcome, Vec<Mismatch>) {
    match loaded {
        Ok(loaded) => (Outcome::State(Dataset::clone(&loaded.view.data)), loaded.mismatches),
        Err(error) => {
            let failure = Failure::from(error);
            let mismatches = judge_failed_loading(data, &failure).into_iter().collect();
            (Outcome::Failure(failure), mismatches)
        }
    }
}
