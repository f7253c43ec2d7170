//! The stores as triage sees them.

use super::CheckResult;
use super::store_handle::StoreHandle;
use super::store_set::StoreSet;
use super::test_query::TestQuery;
use crate::finding::{Kind, Oracles};
use crate::server::StoreInfo;
use crate::sparql::diagnose::{Explanation, Profile, wrong_calls};
use crate::sparql::edits::is_same_answer;
use crate::sparql::judge::{Mismatch, Sparql};
use crate::sparql::referee::{Budget, Quirks, Referee};
use crate::sparql::syntax::{Case, Dataset, Query, Step, Term};
use crate::triage::{Checked, Leases};

impl Leases<Sparql> for StoreSet {
    fn len(&self) -> usize {
        self.handles.len()
    }

    fn info(&self, store: usize) -> &StoreInfo {
        self.handles[store].target().info()
    }

    fn requests(&self) -> u64 {
        self.handles.iter().map(StoreHandle::requests).sum()
    }

    fn slow_requests(&self) -> u64 {
        self.handles.iter().map(|handle| handle.lease.slow_requests()).sum()
    }

    fn check_case(
        &mut self,
        store: usize,
        case: &Case,
        text: Option<&str>,
        oracles: &Oracles,
    ) -> CheckResult {
        if self.handles.iter().any(|handle| !handle.target().is_probed_for_1_2()) && case.uses_1_2() {
            self.handles.iter_mut().for_each(StoreHandle::probe_1_2);
        }
        let Some((last, setup)) = case.steps.split_last() else {
            return self.check_loading(store, &case.data);
        };
        if oracles.referee() || !oracles.differential() {
            let result = self.check_step(store, (&case.data, setup), (last, text), oracles, false);
            if result.expected.is_some()
                || result.is_bug()
                || result.is_inconclusive()
                || !oracles.differential()
            {
                return result;
            }
        }
        self.check_step(store, (&case.data, setup), (last, text), oracles, true)
    }

    fn explain(
        &self,
        store: usize,
        profile: &Profile,
        (case, result): Checked<Sparql>,
    ) -> Option<Explanation> {
        self.handles[store].with_evidence(case, result, |it| profile.explain(it))?
    }

    fn explains(&self, store: usize, profile: &Profile, (case, result): Checked<Sparql>) -> bool {
        self.handles[store].with_evidence(case, result, |it| profile.explains(it)) == Some(true)
    }

    fn can_predict(&self, store: usize, profile: &Profile, (case, result): Checked<Sparql>) -> bool {
        self.handles[store].with_evidence(case, result, |it| profile.can_predict(it)) != Some(false)
    }

    fn wrong_calls(&self, store: usize, profile: &Profile, (case, result): Checked<Sparql>) -> Vec<Query> {
        let handle = &self.handles[store];
        let mut ask = |query: &Query| handle.ask(&TestQuery::new(query.clone(), None)).ok();
        let calls = handle.with_evidence(case, result, |it| wrong_calls(profile, it, &mut ask)).flatten();
        calls.into_iter().flatten().map(|call| call.query()).collect()
    }

    fn is_dropped(&self, store: usize) -> bool {
        self.handles[store].is_dropped()
    }

    fn is_remote(&self, store: usize) -> bool {
        self.handles[store].target().is_remote()
    }

    fn is_read_only(&self, store: usize) -> bool {
        self.handles[store].target().is_read_only()
    }

    fn check_data(&self, store: usize) {
        self.handles[store].check_data();
    }

    fn check_writes(&mut self, store: usize) {
        self.handles[store].check_writes();
    }

    fn is_disturbed(&self, store: usize) -> bool {
        self.handles[store].is_disturbed()
    }

    fn take_disturbance(&self, store: usize) -> Option<String> {
        self.handles[store].take_disturbance()
    }

    fn distrust(&mut self, store: usize) {
        self.handles[store].distrust();
    }

    fn renew(&mut self, store: usize) -> bool {
        self.handles[store].renew()
    }

    fn set_reducing(&mut self, store: usize, kind: Option<Kind>) {
        self.handles[store].lease.set_reducing(kind);
    }

    /// That is the triple that pads an empty graph of a confined store.
    fn shows_padding(&self, store: usize, case: &Case, mismatch: &Mismatch) -> bool {
        let lease = &self.handles[store].lease;
        let [Step::Query(query)] = &case.steps[..] else { return false };
        let Some(meaning) = lease.confined_meaning(query) else { return false };
        let padding = lease.padded(&Dataset::default());
        let is_padding = |term: &Term| {
            padding.quads().any(|(graph, triple)| triple.terms().contains(&term) || graph == term.as_iri())
        };
        let answer = |data, query| Referee::new(data, Quirks::default()).answer(query, Budget::GENERATED);
        mismatch.missing.iter().chain(&mismatch.extra).flatten().flatten().any(is_padding)
            || matches!(
                (answer(&case.data, query), answer(&lease.padded(&case.data), &meaning)),
                (Ok(plain), Ok(padded)) if !is_same_answer(&plain, &padded)
            )
    }
}
