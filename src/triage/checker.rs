//! Makes every request of one store's triage, and charges it.

use std::collections::BTreeMap;

use super::check_result::CheckResult;
use super::confirm::{Recurrence, TRIES, confirm};
use super::failing_case::{FailingCase, shorten_mismatch};
use super::pending::SMALL_DATA;
use super::settings::{Supervisor, TriageSettings};
use super::traits::{Leases, Triage};
use crate::finding::{CaseOf, FeatureNames, Kind, Mismatch, Oracle, Origin, Signature, Verdict, error_class};
use crate::reduce::{InterestingnessTest, Memory, Reduced, TestOutcome, reduce};

/// In requests: a crash costs a restart, and a slow try at least a quarter of a timeout.
const CRASH: u64 = 20;
const SLOW: u64 = 250;

pub struct Checker<'a, L: Triage> {
    pub store_set: &'a mut L::StoreSet,
    pub store: usize,
    pub settings: TriageSettings,
    pub supervisor: Supervisor<'a>,
    /// In requests.
    pub spent: u64,
    /// By the oracle, and by whether a profile was taken out of the replies.
    memories: BTreeMap<(Oracle, bool), Memory<L>>,
    /// Of the mismatch at hand.
    pub origin: Origin,
    /// The cases that crashed the store when they were tried for another reason.
    pub crashes: Vec<FailingCase<L>>,
}

/// What counts as failing in one reduction.
pub struct Criterion<'a, L: Triage> {
    pub oracle: Oracle,
    /// A failure that this explains, or might, counts as a pass, so that the reduction cannot slide into a known bug.
    pub profile: Option<&'a L::Profile>,
    /// A case that has all of these counts as a pass. Empty, unless a second cause is sought.
    pub without: &'a FeatureNames,
    /// A flaky case gets several tries at each step.
    pub is_flaky: bool,
    /// Cuts the reduction short at the form of a finding that is there already.
    pub is_known: &'a dyn Fn(&Signature) -> bool,
}

impl<'a, L: Triage> Checker<'a, L> {
    pub fn new(
        store_set: &'a mut L::StoreSet,
        store: usize,
        settings: TriageSettings,
        supervisor: Supervisor<'a>,
    ) -> Self {
        let (memories, origin, crashes) = Default::default();
        Checker { store_set, store, settings, supervisor, spent: 0, memories, origin, crashes }
    }

    pub fn must_stop(&self) -> bool {
        (self.supervisor.stop)() || !self.is_reliable()
    }

    /// Whether the store's answers say something about its engine.
    pub fn is_reliable(&self) -> bool {
        !self.store_set.is_dropped(self.store) && !self.store_set.is_disturbed(self.store)
    }

    pub fn try_case(&mut self, case: &CaseOf<L>, oracle: Oracle, like: &Mismatch<L>) -> CheckResult<L> {
        let (before, slow_before) = (self.store_set.requests(), self.store_set.slow_requests());
        let result = try_like(self.store_set, self.store, case, None, oracle, like);
        (self.supervisor.progress)(&self.store_set.info(self.store).name, self.spent);
        self.spent += (self.store_set.requests() - before).max(1);
        // Ridding a case of the user's data is worth the wait.
        let was_slow = self.store_set.slow_requests() > slow_before && !self.settings.is_private;
        self.spent += match result.mismatch().map(|mismatch| mismatch.kind) {
            kind if was_slow || kind == Some(Kind::Hang) => SLOW,
            Some(Kind::Crash) => CRASH,
            _ => 0,
        };
        if let Some(mismatch) = result.mismatch()
            && mismatch.kind == Kind::Crash
            && (like.kind, error_class(like)) != (Kind::Crash, error_class(mismatch))
        {
            self.crashes.push(FailingCase {
                store: self.store,
                oracle,
                origin: self.origin,
                data: case.data.clone().into(),
                steps: case.steps.clone(),
                written_text: None,
                mismatch: mismatch.clone(),
                outcome: result.store_result.outcome.clone(),
            });
        }
        result
    }

    /// Charged as one try, however many a server needs.
    pub fn confirm(
        &mut self,
        case: &CaseOf<L>,
        text: Option<&str>,
        oracle: Oracle,
        like: &Mismatch<L>,
    ) -> Recurrence<L> {
        let (store, stop) = (self.store, self.supervisor.stop);
        if self.must_stop() {
            return Recurrence::Unknown;
        }
        self.spent += 1;
        confirm(self.store_set, store, like, |store_set| {
            (!stop()).then(|| try_like(store_set, store, case, text, oracle, like))
        })
    }

    /// A reduction may have been misled by what it remembers.
    pub fn forget_replies(&mut self) {
        self.memories.clear();
    }

    pub fn reduce(&mut self, case: CaseOf<L>, mismatch: Mismatch<L>, criterion: Criterion<L>) -> Reduced<L> {
        // The store may still hold another case, which is padded in another way.
        let shuns_padding = !self.store_set.shows_padding(self.store, &case, &mismatch) || {
            self.try_case(&case, criterion.oracle, &mismatch);
            !self.store_set.shows_padding(self.store, &case, &mismatch)
        };
        // What a load is tried for depends on the note at hand, so those tries are not shared.
        let is_shared = !case.steps.is_empty()
            && shuns_padding
            && !criterion.is_flaky
            && criterion.without.is_empty()
            && mismatch.kind != Kind::Hang;
        let key = (criterion.oracle, criterion.profile.is_some());
        let mut memory =
            if is_shared { self.memories.remove(&key).unwrap_or_default() } else { Memory::default() };
        let limit = self.spent.saturating_add(self.settings.case_budget);
        self.store_set.set_reducing(self.store, Some(mismatch.kind));
        let mut test = StoreTest { checker: self, criterion, like: mismatch.clone(), limit, shuns_padding };
        let reduced = reduce(case, mismatch, &mut test, &mut memory);
        self.store_set.set_reducing(self.store, None);
        if is_shared {
            self.memories.insert(key, memory);
        }
        reduced
    }
}

/// Of the several ways in which a load can go wrong, the check shows the one that is `like` this.
pub fn try_like<L: Triage>(
    store_set: &mut L::StoreSet,
    store: usize,
    case: &CaseOf<L>,
    text: Option<&str>,
    oracle: Oracle,
    like: &Mismatch<L>,
) -> CheckResult<L> {
    let mut result = store_set.check_case(store, case, text, &oracle.into());
    if case.steps.is_empty() && like.verdict == Verdict::Note {
        let mut all = result.store_result.mismatch.take().into_iter().chain(result.further.drain(..));
        result.store_result.mismatch =
            all.find(|found| found.verdict == like.verdict && found.detail == like.detail);
    }
    result
}

struct StoreTest<'c, 'a, L: Triage> {
    checker: &'c mut Checker<'a, L>,
    criterion: Criterion<'c, L>,
    like: Mismatch<L>,
    limit: u64,
    shuns_padding: bool,
}

impl<L: Triage> StoreTest<'_, '_, L> {
    fn unexplained_mismatch(&mut self, case: &CaseOf<L>) -> Option<Mismatch<L>> {
        let result = self.checker.try_case(case, self.criterion.oracle, &self.like);
        let (stores, store, checked) = (&self.checker.store_set, self.checker.store, (case, &result));
        let is_explained = self.criterion.profile.is_some_and(|profile| {
            stores.explains(store, profile, checked) || !stores.can_predict(store, profile, checked)
        });
        if is_explained { None } else { result.store_result.mismatch }
    }
}

impl<L: Triage> InterestingnessTest<L> for StoreTest<'_, '_, L> {
    fn examine(&mut self, case: &CaseOf<L>) -> TestOutcome<L> {
        if self.checker.spent >= self.limit || self.checker.must_stop() {
            return TestOutcome::Stop;
        }
        let without = self.criterion.without;
        if !without.is_empty() && without.is_subset(&L::features_of(&case.steps)) {
            return TestOutcome::Passes;
        }
        let tries = if self.criterion.is_flaky { TRIES } else { 1 };
        let mut mismatch = (0..tries).find_map(|_| self.unexplained_mismatch(case));
        // The reducer remembers every reply, and a wrong answer can have a million rows.
        mismatch.iter_mut().for_each(shorten_mismatch);
        mismatch.take_if(|mismatch| {
            self.shuns_padding && self.checker.store_set.shows_padding(self.checker.store, case, mismatch)
        });
        mismatch.map_or(TestOutcome::Passes, TestOutcome::Fails)
    }

    /// A note has its signature from the start, and is reduced in the hope of a bug.
    fn knows(&self, case: &CaseOf<L>, mismatch: &Mismatch<L>) -> bool {
        mismatch.verdict == Verdict::Bug
            && L::size(&case.data) <= SMALL_DATA
            && (self.criterion.is_known)(&Signature::of(case, mismatch))
    }
}
