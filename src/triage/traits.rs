//! What triage needs of a query language and of its stores. A method with a body is for a refinement that a
//! language can go without.

use super::check_result::CheckResult;
use crate::finding::{CaseOf, FeatureNames, Kind, Mismatch, Oracles, Outcome};
use crate::reduce::Edits;
use crate::server::StoreInfo;

pub trait Triage: Edits {
    type StoreSet: Leases<Self>;
    /// The fault models that one store is seen to have.
    type Profile: Default + Send + Sync;

    /// `mismatch` is what the store made of the model's witness.
    fn add_to_profile(profile: &mut Self::Profile, model: &'static Self::Model, mismatch: &Mismatch<Self>);
    fn features_of(steps: &[Self::Step]) -> FeatureNames;
    /// Those of them that could be a cause.
    fn telling_features(steps: &[Self::Step]) -> FeatureNames;
    /// Whether `case` still has a name or a value of the case as it was met, and so may not be handed on.
    fn has_terms_of(case: &CaseOf<Self>, original: &CaseOf<Self>) -> bool;
    /// Those of `others` that have the answer of `query`, by the referee.
    fn with_same_answer(
        data: &Self::Data,
        query: &Self::Query,
        others: impl Iterator<Item = Self::Query>,
    ) -> impl Iterator<Item = Self::Query>;
    /// Cuts an outcome down to so many rows.
    fn shorten(outcome: &mut Outcome<Self>, most_rows: usize);

    /// Rewrites that may be a workaround, the shortest first.
    fn equivalents(_query: &Self::Query) -> Vec<Self::Query> {
        Vec::new()
    }
    /// The case under readable names.
    fn natural_case(_case: &CaseOf<Self>) -> Option<CaseOf<Self>> {
        None
    }
    /// Whether it may need only its size, and none of what it holds.
    fn is_large(_case: &CaseOf<Self>) -> bool {
        false
    }
    /// Parts of large data that the wrong rows are about.
    fn excerpts(
        _data: &Self::Data,
        _steps: &[Self::Step],
        _mismatch: &Mismatch<Self>,
    ) -> impl Iterator<Item = Self::Data> {
        std::iter::empty()
    }
    /// On the data that the earlier steps leave.
    fn last_step_alone(_case: &CaseOf<Self>) -> Option<CaseOf<Self>> {
        None
    }
    /// With its answer in the store's usual format; `None` if it asks for no other.
    fn in_usual_format(_case: &CaseOf<Self>) -> Option<CaseOf<Self>> {
        None
    }
    /// Without the slice of its answer; `None` if it has none.
    fn unsliced(_query: &Self::Query) -> Option<Self::Query> {
        None
    }
    /// The parts of a query in which a model of [`Explanation::at_sites`] has a site.
    fn parts_with_a_site(_model: &'static Self::Model, _query: &Self::Query) -> Vec<Self::Query> {
        Vec::new()
    }
}

/// Why a store gave its wrong answer.
pub struct Explanation<Model: 'static> {
    /// None of them can be left out.
    pub causes: Vec<&'static Model>,
    /// Those of the causes that fire only under some plans.
    pub at_sites: Vec<&'static Model>,
    /// Whether another fault could well give the same: an error, no rows, or a prediction that leaves room.
    pub is_weak: bool,
}

/// A case, and what the last check of a store made of it.
pub type Checked<'a, L> = (&'a CaseOf<L>, &'a CheckResult<L>);

/// The leases of one round, replay or reduction. A store is named by its index here.
pub trait Leases<L: Triage> {
    fn len(&self) -> usize;
    fn is_empty(&self) -> bool {
        self.len() == 0
    }
    fn info(&self, store: usize) -> &StoreInfo;
    /// How many requests have been sent, for budgets.
    fn requests(&self) -> u64;
    /// How many of those took a quarter of their time limit or more.
    fn slow_requests(&self) -> u64;
    /// Loads the data unless the store holds just that, runs the steps, and judges the last one.
    /// `text` is the last step as a user wrote it. The other stores get the case only if they are to be compared.
    fn check_case(
        &mut self,
        store: usize,
        case: &CaseOf<L>,
        text: Option<&str>,
        oracles: &Oracles,
    ) -> CheckResult<L>;
    /// `None` unless the referee saw a bug, and with the profile gives the store's very answer.
    fn explain(
        &self,
        store: usize,
        profile: &L::Profile,
        checked: Checked<L>,
    ) -> Option<Explanation<L::Model>>;
    /// Whether the store is out of the run.
    fn is_dropped(&self, store: usize) -> bool;
    /// Whether something could come between rd2 and the store, so that a mismatch must recur twice.
    fn is_remote(&self, store: usize) -> bool;
    /// Notes a disturbance unless the store still holds what its answers were judged on.
    fn check_data(&self, store: usize);
    fn is_disturbed(&self, store: usize) -> bool;
    fn take_disturbance(&self, store: usize) -> Option<String>;
    /// Has the next check load the data again.
    fn distrust(&mut self, store: usize);

    /// May be quicker than [`Leases::explain`].
    fn explains(&self, store: usize, profile: &L::Profile, checked: Checked<L>) -> bool {
        self.explain(store, profile, checked).is_some()
    }
    /// Whether the referee can follow the store's faults here.
    fn can_predict(&self, _store: usize, _profile: &L::Profile, _checked: Checked<L>) -> bool {
        true
    }
    /// A query for each call of a function whose value in the store explains the answer.
    fn wrong_calls(&self, _store: usize, _profile: &L::Profile, _checked: Checked<L>) -> Vec<L::Query> {
        Vec::new()
    }
    fn is_read_only(&self, _store: usize) -> bool {
        false
    }
    /// Notes a disturbance if writes show late, or if the store holds what rd2 did not load.
    fn check_writes(&mut self, _store: usize) {}
    /// Has the next load go into a dataset that no request has touched. False if the store cannot make one.
    fn renew(&mut self, _store: usize) -> bool {
        false
    }
    /// Says which kind of failure is being reduced. A timeout, or the crash that is sought, may then do without a
    /// second try, since the reduced case is confirmed.
    fn set_reducing(&mut self, store: usize, kind: Option<Kind>);
    /// Whether the mismatch relies on something that rd2 added to the data, which a reader would not see.
    fn shows_padding(&self, _store: usize, _case: &CaseOf<L>, _mismatch: &Mismatch<L>) -> bool {
        false
    }
}
