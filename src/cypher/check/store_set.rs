//! One lease on each store, as triage sees them.

use std::cell::Cell;
use std::sync::Arc;

use super::differential::compare_stores;
use super::store_run::StoreRun;
use super::test_query::{TestQuery, last_step_alone};
use crate::cypher::diagnose::{Model, Profile};
use crate::cypher::judge::{Case, Cypher, Observed, judge};
use crate::cypher::store::{Lease, Target};
use crate::finding::{Kind, Oracle, Oracles, Outcome, StoreResult};
use crate::language::OpenStore;
use crate::server::{RequestError, StoreInfo};
use crate::triage::{CheckResult, Checked, Explanation, Leases};

const DATA_CHANGED: &str = "its graph changed though rd2 wrote nothing, as after a wipe or another writer";

pub struct StoreSet {
    pub leases: Vec<Lease>,
    is_disturbed: Vec<Cell<bool>>,
    /// Of each store's last check, if the referee saw a bug in it: the rows and the graph, of which a
    /// finding shows only one.
    wrong: Vec<Option<(TestQuery, Observed)>>,
}

impl StoreSet {
    pub fn new<'t>(targets: impl IntoIterator<Item = &'t Arc<Target>>) -> StoreSet {
        let leases: Vec<_> = targets.into_iter().map(Lease::new).collect();
        let (is_disturbed, wrong) = leases.iter().map(|_| (Cell::new(false), None)).unzip();
        StoreSet { leases, is_disturbed, wrong }
    }

    fn run_case(&mut self, store: usize, case: &Case, oracles: &Oracles) -> StoreRun {
        if case.steps.is_empty() {
            return StoreRun::of_loading(&mut self.leases[store], &case.data);
        }
        let Some(Case { data, mut steps }) = last_step_alone(case) else {
            let why = RequestError::skipped("the earlier steps do not leave one known graph");
            return StoreRun { reply: Err(why), time: Default::default(), is_judged: false, violation: None };
        };
        let test = TestQuery::new(steps.remove(0), &Arc::new(data));
        let mut run = StoreRun::check(&mut self.leases[store], &test, oracles);
        let is_refereed = oracles.referee() && test.expectation.is_some();
        if oracles.differential() && !is_refereed && run.violation.is_none() && run.answered().is_some() {
            let mut own = Some(run);
            let ask = |(other, lease): (usize, &mut Lease)| match other == store {
                true => own.take(),
                false => Some(StoreRun::ask(lease, &test)),
            };
            let mut runs: Vec<_> = self.leases.iter_mut().enumerate().map(ask).collect();
            compare_stores(&self.leases, &test, &mut runs, oracles);
            run = runs.swap_remove(store).expect("the store has its run");
        }
        if let (Some(Oracle::Referee), Ok(observed)) =
            (run.violation.as_ref().map(|it| it.oracle), &run.reply)
        {
            self.wrong[store] = Some((test, observed.clone()));
        }
        run
    }

    fn with_quirks(&self, store: usize, profile: &Profile) -> Profile {
        Profile { quirks: self.leases[store].target.quirks, ..profile.clone() }
    }
}

impl Leases<Cypher> for StoreSet {
    fn len(&self) -> usize {
        self.leases.len()
    }

    fn info(&self, store: usize) -> &StoreInfo {
        self.leases[store].target.info()
    }

    fn requests(&self) -> u64 {
        self.leases.iter().map(|lease| lease.requests).sum()
    }

    fn slow_requests(&self) -> u64 {
        self.leases.iter().map(|lease| lease.slow_requests).sum()
    }

    /// A query is always sent as rd2 prints it.
    fn check_case(
        &mut self,
        store: usize,
        case: &Case,
        _: Option<&str>,
        oracles: &Oracles,
    ) -> CheckResult<Cypher> {
        self.wrong[store] = None;
        let run = self.run_case(store, case, oracles);
        let outcome = match run.answered().and_then(|it| it.graph.clone()) {
            Some(graph) if case.steps.is_empty() => Outcome::State(graph),
            _ => run.outcome(None),
        };
        let store_result =
            StoreResult { store: self.info(store).clone(), sent: None, outcome, mismatch: None };
        let mut result =
            CheckResult { judged: run.is_judged, ..CheckResult::unjudged(store_result, oracles.first()) };
        if let Some(violation) = run.violation {
            (result.store_result.outcome, result.store_result.mismatch) =
                (violation.outcome, Some(violation.mismatch));
            (result.oracle, result.expected) = (violation.oracle, violation.reference);
            (result.related, result.failed_query) = (violation.related, violation.failed_query);
        }
        result
    }

    fn explain(
        &self,
        store: usize,
        profile: &Profile,
        (_, result): Checked<Cypher>,
    ) -> Option<Explanation<Model>> {
        let (test, observed) = self.wrong[store].as_ref().filter(|_| result.is_bug())?;
        let causes = self.with_quirks(store, profile).explain(&test.query, &test.graph, observed)?;
        let is_weak = !observed.as_ref().is_ok_and(|it| !it.answer.rows.is_empty() || it.graph.is_some());
        Some(Explanation { causes, at_sites: Vec::new(), is_weak })
    }

    /// Not if the store's known faults lead into a freedom that allows the outcome.
    fn can_predict(&self, store: usize, profile: &Profile, (_, result): Checked<Cypher>) -> bool {
        let wrong = self.wrong[store].as_ref().filter(|_| result.is_bug() && !profile.models.is_empty());
        let Some((test, observed)) = wrong.filter(|(test, _)| test.expectation.is_some()) else {
            return true;
        };
        let quirks = self.leases[store].target.quirks;
        profile.predict(&test.query, &test.graph).is_some_and(|it| judge(&it, observed, quirks).is_bug())
    }

    fn is_dropped(&self, store: usize) -> bool {
        self.leases[store].target.dropped().is_some()
    }

    fn is_remote(&self, _: usize) -> bool {
        true
    }

    fn check_data(&self, store: usize) {
        if self.leases[store].has_changed() {
            self.is_disturbed[store].set(true);
        }
    }

    fn is_disturbed(&self, store: usize) -> bool {
        self.is_disturbed[store].get()
    }

    fn take_disturbance(&self, store: usize) -> Option<String> {
        self.is_disturbed[store].take().then(|| {
            self.leases[store].distrust();
            DATA_CHANGED.to_owned()
        })
    }

    fn distrust(&mut self, store: usize) {
        self.leases[store].distrust();
    }

    fn set_reducing(&mut self, store: usize, kind: Option<Kind>) {
        self.leases[store].reducing = kind;
    }
}
