//! One lease, and what it is known to hold.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::by_value::ByValue;
use super::foreign_terms::hide_foreign_terms;
use super::given_data::GivenData;
use super::test_query::{Needs, TestQuery};
use super::view::{Author, Evaluation, View};
use crate::finding::Verdict;
use crate::runtime::spawn;
use crate::server::{ErrorSource, FailureKind, RequestError, StoreInfo};
use crate::sparql::judge::{
    BlankTable, Mismatch, judge_answered, judge_failed_query, judge_failure, judge_loading, judge_write,
};
use crate::sparql::record::{Outcome, StoreResult};
use crate::sparql::referee::{self, Effect, Freedom, Quirks, Undecided};
use crate::sparql::store::{Lease, Target};
use crate::sparql::syntax::{Answer, Dataset, LARGE_DATA, Query, Site, Sizes, Step, Term};

pub type Reply = Result<Answer, RequestError>;

pub fn outcome_of(reply: &Reply) -> Outcome {
    match reply {
        Ok(answer) => Outcome::Answer(answer.clone()),
        Err(error) => Outcome::Failure(error.failure()),
    }
}

fn not_loaded() -> RequestError {
    RequestError::turned_away("the data could not be loaded")
}

fn other_data() -> RequestError {
    RequestError::skipped("the store is read-only and holds other data")
}

/// Whether a store could fail so on anything that is large enough, without a bug.
fn is_at_a_limit(failure: &RequestError) -> bool {
    failure.kind == FailureKind::Hang || failure.cause == ErrorSource::TurnedAway
}

fn as_too_large(failure: &RequestError) -> RequestError {
    RequestError::skipped(format!("{}, but the case is a large one", failure.headline()))
}

/// What a load left in a store.
#[derive(Clone)]
pub struct LoadedData {
    pub loaded: Arc<Dataset>,
    pub view: Arc<View>,
    /// How the data as read back differs from what was loaded: a bug first, then notes.
    pub mismatches: Vec<Mismatch>,
    /// The data as it was loaded, if it came back wrong.
    before_wrong_load: Option<Arc<View>>,
    given: GivenData,
    blanks: Arc<BlankTable>,
    /// The lease's count of loads when `blanks` was learnt. After a crash the store has other labels.
    pub(super) loads: u64,
    pub(super) written_to: bool,
    /// Whether `view` is what the store gave back, and not just what it was given.
    pub was_read_back: bool,
}

impl LoadedData {
    fn is_wrong(&self) -> bool {
        self.mismatches.iter().any(|mismatch| mismatch.verdict == Verdict::Bug)
    }
}

/// What a write came to.
pub struct Written {
    pub effect: Result<Effect, Undecided>,
    pub result: Result<(), RequestError>,
    /// The quads read back afterwards.
    pub state: Result<Arc<Dataset>, RequestError>,
    needs: Needs,
}

pub struct StoreHandle {
    pub lease: Lease,
    pub(super) author: Author,
    /// What the probe showed of the store.
    quirks: Quirks,
    loaded_data: Option<LoadedData>,
    /// What it held before the last write under test.
    pub(super) before_write: Option<Arc<View>>,
    requests: AtomicU64,
    /// Why the answers since it was last cleared cannot be trusted.
    disturbance: Mutex<Option<String>>,
}

impl StoreHandle {
    pub fn new(lease: Lease, author: Author) -> Self {
        let target = lease.target();
        let rewrites = target
            .samples_read_back()
            .map(|stored| judge_loading(&referee::rewrite_samples(), stored).rewrites)
            .unwrap_or_default();
        let quirks = Quirks {
            matches_by_value: target.matches_by_value(),
            rewrites,
            date_operations: target.date_operations(),
            prefers_date_operations: false,
        };
        StoreHandle {
            lease,
            author,
            quirks,
            loaded_data: None,
            before_write: None,
            requests: AtomicU64::new(0),
            disturbance: Mutex::default(),
        }
    }

    pub fn info(&self) -> &StoreInfo {
        self.target().info()
    }

    pub fn target(&self) -> &Arc<Target> {
        self.lease.target()
    }

    pub fn requests(&self) -> u64 {
        self.requests.load(Ordering::Relaxed)
    }

    fn count_request(&self) {
        self.requests.fetch_add(1, Ordering::Relaxed);
    }

    pub(super) fn disturb(&self, what: &str) {
        self.disturbance
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get_or_insert_with(|| what.to_owned());
    }

    pub fn is_disturbed(&self) -> bool {
        self.disturbance.lock().unwrap_or_else(PoisonError::into_inner).is_some()
    }

    pub fn take_disturbance(&self) -> Option<String> {
        self.disturbance.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    pub fn is_dropped(&self) -> bool {
        self.target().dropped().is_some()
    }

    pub fn loaded_data(&self) -> Option<&LoadedData> {
        self.loaded_data.as_ref()
    }

    /// For a read-only store, whose content need be read only once in a run.
    pub fn assume(&mut self, loaded_data: LoadedData) {
        self.loaded_data = Some(loaded_data);
    }

    /// Takes over an equal view, so that the referee's work on it is shared.
    pub fn share(&mut self, views: &[Arc<View>]) {
        if let Some(loaded_data) = &mut self.loaded_data
            && let Some(view) = views.iter().find(|view| loaded_data.view.equals(view))
        {
            loaded_data.view = view.clone();
        }
    }

    pub fn takes_updates(&self) -> bool {
        self.target().tests_updates() && !self.target().is_read_only()
    }

    /// Has the next case written anew, in case the store was emptied or restarted unnoticed.
    /// Large data is spared that, since it is to be loaded once.
    pub fn distrust(&mut self) {
        let is_large =
            self.loaded_data.as_ref().is_some_and(|loaded_data| loaded_data.loaded.len() >= LARGE_DATA);
        if !is_large {
            self.forget_data();
        }
    }

    pub fn forget_data(&mut self) {
        if !self.target().is_read_only() {
            self.loaded_data = None;
            self.lease.distrust();
        }
    }

    /// Has the next case go into a dataset that is made anew, and says whether the store can do that.
    pub fn renew(&mut self) -> bool {
        self.target().creates_datasets() && {
            self.loaded_data = None;
            self.lease.renew()
        }
    }

    /// Has the store probed for SPARQL 1.2, unless that has been done.
    pub fn probe_1_2(&mut self) {
        if self.lease.probe_1_2() {
            self.forget_data();
        }
    }

    /// In the same order too, since a bug may depend on that.
    pub fn holds(&self, data: &Dataset) -> bool {
        self.loaded_data.as_ref().is_some_and(|loaded_data| {
            !loaded_data.written_to
                && (std::ptr::eq(&*loaded_data.loaded, data) || loaded_data.loaded.quads().eq(data.quads()))
        })
    }

    /// Loads the data and reads it back.
    pub fn load(&mut self, data: &Arc<Dataset>) -> Result<LoadedData, RequestError> {
        if self.target().is_read_only()
            && let Some(loaded_data) = &self.loaded_data
        {
            return if self.holds(data) { Ok(loaded_data.clone()) } else { Err(other_data()) };
        }
        // No request that is sent to a store without named graphs could see them.
        let has_room = self.target().has_named_graphs() || data.named.is_empty();
        let mut held = if has_room { data.clone() } else { Arc::new(data.without_named_graphs()) };
        if let Err(unsupported) = self.lease.check_terms_of(&held) {
            // Generated queries are as good a test on the rest of the data. The user's would not be theirs.
            if self.author == Author::User {
                self.loaded_data = None;
                return Err(unsupported);
            }
            held = Arc::new(self.lease.supported_part(&held));
        }
        let as_loaded = View::new(held, self.quirks.clone());
        std::thread::scope(|scope| {
            if data.len() >= LARGE_DATA {
                spawn(scope, "indexer", || as_loaded.index());
            }
            let loaded = self.load_anew(data, as_loaded.clone());
            // Only the graphs that changed were written, and the server may have lost the others unnoticed.
            let is_wrong = loaded.as_ref().map_or_else(|it| !it.is_inconclusive(), LoadedData::is_wrong);
            if is_wrong && self.target().is_remote() && !self.target().is_read_only() {
                if loaded.as_ref().is_err_and(|failure| failure.kind == FailureKind::Refused) {
                    self.lease.check_that_it_loads()?;
                }
                self.lease.distrust();
                let again = self.load_anew(data, as_loaded.clone());
                if again.as_ref().is_ok_and(|loaded_data| !loaded_data.is_wrong()) {
                    self.lease.note_retried("a load went wrong; the data was sent again".to_owned());
                }
                return again;
            }
            loaded
        })
    }

    fn load_anew(&mut self, given: &Arc<Dataset>, as_loaded: Arc<View>) -> Result<LoadedData, RequestError> {
        let (data, read_only) = (&as_loaded.data.clone(), self.target().is_read_only());
        self.loaded_data = None;
        self.count_request();
        // Slowness is no bug, and the limits on time are meant for a round's usual data.
        let is_large = self.author == Author::Generator && data.len() >= 1000;
        let is_slow = |it: &RequestError| it.kind == FailureKind::Hang && is_large;
        self.lease
            .load(data)
            .map_err(|failure| if is_slow(&failure) { as_too_large(&failure) } else { failure })?;
        let mut loaded_data = LoadedData {
            loaded: given.clone(),
            view: as_loaded.clone(),
            before_wrong_load: None,
            given: GivenData::new(data.clone(), &self.quirks),
            mismatches: Vec::new(),
            loads: self.lease.loads(),
            blanks: Arc::default(),
            written_to: false,
            was_read_back: false,
        };
        match self.read_back() {
            Ok(stored) => {
                loaded_data.was_read_back = true;
                let loading = judge_loading(data, &stored);
                if let Some(changed) = loading.changed {
                    let mut quirks = self.quirks.clone();
                    quirks.rewrites.extend(loading.rewrites);
                    loaded_data.view = View::new(Arc::new(changed), quirks);
                }
                loaded_data.mismatches = loading.mismatches;
                loaded_data.mismatches.sort_by_key(|mismatch| mismatch.verdict);
                loaded_data.blanks = Arc::new(loading.blanks);
                loaded_data.before_wrong_load = loaded_data.is_wrong().then_some(as_loaded);
            }
            Err(failure) if failure.kind == FailureKind::Unavailable => return Err(failure),
            Err(failure) if data.len() >= LARGE_DATA || is_slow(&failure) => {}
            Err(failure) if failure.is_inconclusive() && !read_only => {}
            Err(failure) if read_only => return Err(RequestError::skipped(failure.message)),
            Err(failure) => return Err(failure),
        }
        if read_only && loaded_data.is_wrong() {
            return Err(other_data());
        }
        self.loaded_data = Some(loaded_data.clone());
        Ok(loaded_data)
    }

    fn read_back(&self) -> Result<Dataset, RequestError> {
        self.count_request();
        self.read_back_uncounted()
    }

    pub(super) fn read_back_uncounted(&self) -> Result<Dataset, RequestError> {
        let mut stored = self.lease.read_back()?;
        if !self.lease.is_confined() && self.target().has_union_default() {
            // What the default graph merely shows of the named ones is not held twice.
            let Dataset { default, named } = &mut stored;
            let given = &self.lease.data().default;
            default.retain(|triple| {
                given.contains(triple) || !named.values().any(|graph| graph.contains(triple))
            });
        }
        Ok(stored)
    }

    /// What the referee expects of this store.
    pub fn evaluate(&self, test_query: &TestQuery) -> Evaluation {
        match &self.loaded_data {
            Some(loaded_data) => test_query.evaluate(&loaded_data.view, &self.lease, self.author),
            None => Arc::new(Err(Undecided::Unsupported("a store whose content is unknown".into()))),
        }
    }

    /// Whether the query means something else here than it says.
    pub fn changes_meaning(&self, test_query: &TestQuery) -> bool {
        self.lease.confined_meaning(&test_query.query).is_some()
    }

    pub fn ask(&self, test_query: &TestQuery) -> Reply {
        let Some(loaded_data) = &self.loaded_data else {
            return Err(not_loaded());
        };
        self.count_request();
        let mut answer = match (self.author, &test_query.unparsed) {
            (_, Some(unparsed)) => self.lease.query_raw(&unparsed.raw, &unparsed.dataset)?,
            (Author::Generator, None) => self.ask_generated(test_query)?,
            (Author::User, None) => self.lease.query(&test_query.query, &test_query.text)?,
        };
        if self.target().keeps_blank_labels() && loaded_data.loads == self.lease.loads() {
            loaded_data.blanks.translate(&mut answer);
        }
        Ok(answer)
    }

    /// A wrong answer can have millions of rows. No table of a query within the referee's budget has more rows
    /// than that allows, so the rest need not be read.
    fn ask_generated(&self, test_query: &TestQuery) -> Reply {
        let evaluation = self.evaluate(test_query);
        if self.author.withholds(&evaluation) {
            return Err(RequestError::skipped("the query is too heavy to send"));
        }
        if !self.target().answers_with_any_character()
            && Term::count(&test_query.query, Term::is_beyond_xml) > 0
        {
            return Err(RequestError::skipped(
                "not sent: an answer in XML could not hold its control characters",
            ));
        }
        let lawful = evaluation.as_ref().as_ref().ok().map(|expected| &expected.lawful);
        let most_rows = self.author.budget().rows + lawful.map_or(0, |bounds| bounds.sequence.rows.len());
        match self.lease.query_within(&test_query.query, &test_query.text, most_rows) {
            Err(failure)
                if failure.cause == ErrorSource::TooLarge
                    && lawful.is_none_or(|bounds| !bounds.void.is_empty()) =>
            {
                Err(RequestError::skipped(format!("{failure}, but may be of any size")))
            }
            Err(failure) if is_at_a_limit(&failure) && Sizes::of(&test_query.query).is_large() => {
                Err(as_too_large(&failure))
            }
            reply => reply,
        }
    }

    /// The referee's verdict on a reply.
    pub fn judge(&self, test_query: &TestQuery, reply: &Reply) -> Option<Mismatch> {
        let evaluation = || self.evaluate(test_query);
        match reply {
            Ok(answer) => {
                let evaluation = evaluation();
                let expected = evaluation.as_ref().as_ref().ok()?;
                let mut mismatch = judge_answered(expected, answer)?;
                if mismatch.verdict == Verdict::Bug
                    && (self.rests_on_wrong_load(test_query, &expected.answer)
                        || self.is_right_in_other_spellings(test_query, answer))
                {
                    (mismatch.verdict, mismatch.freedoms) = (Verdict::Note, Freedom::Rewriting.into());
                }
                Some(mismatch)
            }
            Err(error) => {
                let failure = error.failure();
                let unevaluated = test_query.judge_failure(&failure)?;
                let mismatch = match evaluation().as_ref() {
                    Ok(expected) => judge_failed_query(&failure, expected.refusal)?,
                    Err(_) => unevaluated,
                };
                Some(Mismatch { is_endless: error.cause == ErrorSource::TooLarge, ..mismatch })
            }
        }
    }

    /// A store that gives a value back wrong may still hold it, and compute with it, rightly.
    fn rests_on_wrong_load(&self, test_query: &TestQuery, expected: &Answer) -> bool {
        let Some(as_given) = self.loaded_data.as_ref().and_then(|it| it.before_wrong_load.as_ref()) else {
            return false;
        };
        match test_query.evaluate(as_given, &self.lease, self.author).as_ref() {
            Ok(as_given) => judge_answered(as_given, expected).is_some() || !as_given.firm,
            Err(_) => true,
        }
    }

    /// A store that gives a literal back in another spelling may also give it as it was loaded, or in a third.
    fn is_right_in_other_spellings(&self, test_query: &TestQuery, answer: &Answer) -> bool {
        let Some(LoadedData { view, given, .. }) = &self.loaded_data else { return false };
        if view.quirks.rewrites.is_empty() {
            return false;
        }
        let allows = |test_query: &TestQuery, view: Arc<View>, answer: &Answer| {
            test_query.evaluate(&view, &self.lease, self.author).as_ref().as_ref().is_ok_and(|expected| {
                judge_answered(expected, answer).is_none_or(|mismatch| mismatch.verdict != Verdict::Bug)
            })
        };
        given.view(self.author).is_some_and(|view| allows(test_query, view, answer))
            || [ByValue::as_shown, ByValue::canonical].iter().any(|by_value| {
                by_value(&test_query.query, view, answer)
                    .is_some_and(|it| allows(&it.query, it.view, &it.answer))
            })
    }

    /// Sends a write and reads the store back. An error means that it was not sent.
    pub fn write(&mut self, step: &Step, text: Option<&str>) -> Result<Written, RequestError> {
        let view = self.loaded_data.as_ref().ok_or_else(not_loaded)?.view.clone();
        let effect = referee::apply(&view.data, step, &view.quirks, self.author.budget());
        self.before_write = Some(view);
        let result = self.send(step, text, &effect)?;
        let state = self.refresh(effect.as_ref().ok());
        Ok(Written { effect, result, state, needs: Needs::of(step) })
    }

    /// Sends writes that are not under test, and reads the store back only after the last.
    pub fn write_unjudged(&mut self, writes: &[Step]) -> Result<(), RequestError> {
        let view = self.loaded_data.as_ref().ok_or_else(not_loaded)?.view.clone();
        let (mut state, mut last) = (view.data.clone(), None);
        for step in writes {
            let effect = referee::apply(&state, step, &view.quirks, self.author.budget());
            drop(self.send(step, None, &effect)?);
            if let Ok(effect) = effect {
                state = Arc::new(effect.continue_from(effect.state.clone()));
                last = Some(effect);
            }
        }
        self.refresh(last.as_ref()).map(drop)
    }

    /// The outer error means that it was not sent.
    fn send(
        &mut self,
        step: &Step,
        text: Option<&str>,
        effect: &Result<Effect, Undecided>,
    ) -> Result<Result<(), RequestError>, RequestError> {
        self.count_request();
        if self.author.withholds(effect) {
            return Err(RequestError::skipped("the update is too heavy to send"));
        }
        let result = self.lease.write_as(step, text);
        match result {
            Err(failure) if failure.is_inconclusive() => Err(failure),
            _ => {
                if let Some(loaded_data) = &mut self.loaded_data {
                    loaded_data.written_to = true;
                    loaded_data.given.writes.extend(result.is_ok().then(|| step.clone()));
                }
                Ok(result)
            }
        }
    }

    /// Goes on from what the store holds now, under the store's own blank node labels.
    fn refresh(&mut self, effect: Option<&Effect>) -> Result<Arc<Dataset>, RequestError> {
        let loaded_data = self.loaded_data.take().ok_or_else(not_loaded)?;
        let mut state = self.read_back()?;
        if let Some(effect) = effect {
            state = effect.continue_from(state);
        }
        let view = View::new(Arc::new(state), loaded_data.view.quirks.clone());
        self.loaded_data = Some(LoadedData {
            view: view.clone(),
            before_wrong_load: None,
            blanks: Arc::default(),
            ..loaded_data
        });
        Ok(view.data.clone())
    }

    /// A store that holds other people's data can show it in a wrong answer.
    pub fn hide_foreign_terms(&self, query: &Query, outcome: &mut Outcome, mismatch: Option<&mut Mismatch>) {
        if let Some(loaded_data) = &self.loaded_data
            && (self.lease.is_shared() || self.target().is_read_only())
        {
            hide_foreign_terms(&loaded_data.view.data, query, outcome, mismatch);
        }
    }

    pub fn result(
        &self,
        test_query: Option<&TestQuery>,
        mut outcome: Outcome,
        mut mismatch: Option<Mismatch>,
    ) -> StoreResult {
        if let Some(test_query) = test_query {
            self.hide_foreign_terms(&test_query.query, &mut outcome, mismatch.as_mut());
        }
        let sent = test_query.and_then(|test_query| {
            Some(self.lease.text_as_sent(&test_query.query, &test_query.text))
                .filter(|sent| *sent != test_query.text)
        });
        StoreResult { store: self.target().info().clone(), sent, outcome, mismatch }
    }
}

impl Written {
    /// The referee's verdict.
    pub fn judge(&self) -> Option<Mismatch> {
        match (&self.effect, &self.state) {
            (Ok(effect), Ok(state)) => judge_write(effect, &self.result.clone().map_err(Into::into), state),
            _ => self.judge_failure(),
        }
    }

    /// What is wrong whatever the store was to hold afterwards.
    pub fn judge_failure(&self) -> Option<Mismatch> {
        let may_refuse = self.needs.extension
            || self.needs.service
            || self.effect.as_ref().map_or(true, |effect| effect.may_fail);
        match (&self.result, &self.state) {
            (Err(failure), _) if failure.kind != FailureKind::Refused || !may_refuse => {
                judge_failure(&failure.failure())
            }
            (_, Err(failure)) => judge_failure(&failure.failure()),
            _ => None,
        }
    }

    pub fn outcome(&self) -> Outcome {
        match (&self.result, &self.state) {
            (Err(failure), _) | (_, Err(failure)) => Outcome::Failure(failure.failure()),
            (Ok(()), Ok(state)) => Outcome::State(Dataset::clone(state)),
        }
    }
}
