//! One dataset in one store, kept loaded through crashes and hangs.

mod raw;
mod recovery;
mod varied;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::backend::{AnswerKind, Backend, Scale, quads_in};
use super::confine::{self, Names};
use super::target::Slot;
use super::write_guard::{self, Scope};
use super::{Target, support};
use crate::finding::Kind;
use crate::runtime::lock;
use crate::server::{ErrorSource, FailureKind, RequestError, Untestable};
use crate::sparql::generate::Features;
use crate::sparql::referee::{Budget, Quirks, Referee};
use crate::sparql::syntax::{Answer, Dataset, Operation, Query, Step, Term};

/// A dataset that rd2 created is made anew after so many. Fuseki's get slower the more was ever written to them.
const LEASES_OF_A_DATASET: u64 = 10;

/// One dataset in one store; `Send + Sync`. It speaks logical graph names in both directions.
///
/// After a crash or hang it restarts or awaits the store, reloads, and tries that request alone again:
/// `Crash` and `Hang` come back only if they recur, and the lease is usable afterwards. A request that was
/// turned away gets a second try too, once the store answers again.
pub struct Lease {
    target: Arc<Target>,
    slot: Slot,
    /// There if the lease is confined.
    names: Option<Names>,
    data: Arc<Dataset>,
    physical: Arc<Dataset>,
    scale: Scale,
    /// The writes since the load, as sent.
    history: Vec<(Step, Option<String>)>,
    /// The backend's epoch in which it got the data and the history.
    loaded_in: Mutex<Option<u64>>,
    loads: AtomicU64,
    slow_requests: AtomicU64,
    /// How long after its acknowledgement a write may stay invisible.
    lag: Duration,
    reducing: Option<Kind>,
    /// Whether the store has needed the longer time of a second try to answer.
    has_been_slow: AtomicBool,
    /// What went wrong with requests that passed at the second try.
    retried: Mutex<Vec<String>>,
}

impl Target {
    /// Waits while a lone scratch dataset is taken. To avoid deadlock, take several in the order of the configuration.
    pub fn lease(self: &Arc<Self>) -> Result<Lease, Untestable> {
        let mut lease = Lease::new(self.clone(), self.take_slot()?);
        lease.slot.leases += 1;
        if self.creates_datasets() && lease.slot.leases.is_multiple_of(LEASES_OF_A_DATASET) {
            lease.renew();
        }
        Ok(lease)
    }
}

impl Lease {
    fn new(target: Arc<Target>, slot: Slot) -> Self {
        let mut lease = Lease {
            target,
            slot,
            names: None,
            data: Arc::default(),
            physical: Arc::default(),
            scale: Scale::ONE,
            history: Vec::new(),
            loaded_in: Mutex::default(),
            loads: AtomicU64::default(),
            slow_requests: AtomicU64::default(),
            lag: Duration::ZERO,
            reducing: None,
            has_been_slow: AtomicBool::new(false),
            retried: Mutex::default(),
        };
        lease.hold(&Arc::default());
        lease
    }

    pub fn target(&self) -> &Arc<Target> {
        &self.target
    }

    /// What it was last given to load.
    pub fn data(&self) -> &Dataset {
        &self.data
    }

    /// Whether its queries are confined by dataset clauses: a shared store, or a union default graph.
    pub fn is_confined(&self) -> bool {
        self.names.is_some()
    }

    /// Whether the store may hold data that is not rd2's.
    pub fn is_shared(&self) -> bool {
        self.target.is_shared()
    }

    pub fn lag(&self) -> Duration {
        self.lag
    }

    /// Waits so long after every later write.
    pub fn allow_for_lag(&mut self, lag: Duration) {
        self.lag = lag;
    }

    /// While a hang is reduced, a query gets part of its time and no second try. A crash then gets none either,
    /// unless another request could have caused it. Both are only suspicions.
    pub fn set_reducing(&mut self, kind: Option<Kind>) {
        self.reducing = kind;
    }

    fn is_hasty(&self) -> bool {
        self.reducing == Some(Kind::Hang)
    }

    pub fn note_retried(&self, what: String) {
        lock(&self.retried).push(what);
    }

    /// What went wrong with the requests that passed at the second try, since the last call.
    pub fn take_retried(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.retried))
    }

    /// Ends early if the store leaves the run.
    pub fn pause(&self, time: Duration) -> Result<(), Untestable> {
        self.target.halt().sleep(time)
    }

    /// Grows with every load, also the unasked one after a crash. Blank node labels hold only while it stays.
    pub fn loads(&self) -> u64 {
        self.loads.load(Ordering::SeqCst)
    }

    pub fn slow_requests(&self) -> u64 {
        self.slow_requests.load(Ordering::Relaxed)
    }

    pub fn load(&mut self, data: &Arc<Dataset>) -> Result<(), RequestError> {
        self.hold(data);
        self.attempt_load()
    }

    /// Writes everything again before the next request, in case the store was restarted or emptied unnoticed.
    pub fn distrust(&mut self) {
        self.slot.backend.forget();
        *lock(&self.loaded_in) = None;
    }

    /// Like [`Lease::distrust`], into a dataset that is made anew. False if the store cannot make one.
    pub fn renew(&mut self) -> bool {
        self.distrust();
        let _beside_others = self.slot.backend.gate().share();
        self.slot.backend.renew()
    }

    fn hold(&mut self, data: &Arc<Dataset>) {
        self.names = match &self.slot.scope {
            Scope::Graphs(prefix) => Some(Names::new(prefix.clone(), data)),
            Scope::Nothing | Scope::Everything => None,
        };
        self.physical =
            self.names.as_ref().map_or_else(|| data.clone(), |names| Arc::new(names.physical_data(data)));
        self.data = data.clone();
        self.scale = Scale::of(data.len());
        self.history.clear();
        *lock(&self.loaded_in) = None;
    }

    /// The case's quads as the store holds them now, without padding.
    pub fn read_back(&self) -> Result<Dataset, RequestError> {
        const DEFAULT: &str = "{ ?s ?p ?o }";
        const NAMED: &str = "{ GRAPH ?g { ?s ?p ?o } }";
        let read = |text: &str| quads_in(self.read_all(text)?);
        if let Some(names) = &self.names {
            let Some(text) = names.read_back_query() else { return Ok(Dataset::default()) };
            let (data, has_foreign) = names.logical_data(&read(&text)?);
            self.stop_if_foreign(has_foreign)?;
            return Ok(data);
        }
        // The plainest queries that do, so that a fault in evaluation is not taken for one in storage.
        if self.data.named.is_empty() && self.history.is_empty() || !self.target.has_named_graphs() {
            read(&format!("SELECT ?s ?p ?o WHERE {DEFAULT}"))
        } else if self.target.keeps_blank_labels() {
            let default = read(&format!("SELECT ?s ?p ?o WHERE {DEFAULT}"))?.default;
            Ok(Dataset { default, ..read(&format!("SELECT ?g ?s ?p ?o WHERE {NAMED}"))? })
        } else {
            read(&format!("SELECT ?g ?s ?p ?o WHERE {{ {DEFAULT} UNION {NAMED} }}"))
        }
    }

    /// An answer about as long as the data: the store is not to blame, however long that is.
    fn read_all(&self, text: &str) -> Result<Answer, RequestError> {
        let graphs = self.physical.quads().filter_map(|(graph, _)| graph);
        let names: Vec<Term> = graphs.map(|name| name.clone().into()).collect();
        let terms = self.physical.quads().flat_map(|(_, triple)| triple.terms()).chain(&names);
        match self.ask_own(text, self.scale.with_room_for(terms)) {
            Err(failure) if failure.cause == ErrorSource::TooLarge && !self.history.is_empty() => {
                Err(RequestError::skipped(format!("{failure}, and updates may have made the data as large")))
            }
            answer => answer,
        }
    }

    /// `None` if the query means in this store what it says. Else the query that the referee must evaluate
    /// in its place, on `padded(data)`: a dataset clause whose missing half names a padding graph.
    pub fn confined_meaning(&self, query: &Query) -> Option<Query> {
        self.names.as_ref()?.meaning(query)
    }

    /// `data` with the padding graphs.
    pub fn padded(&self, data: &Dataset) -> Dataset {
        if self.is_confined() { confine::padded(data) } else { data.clone() }
    }

    /// `text` is the query's print, or what a user wrote.
    pub fn query(&self, query: &Query, text: &str) -> Result<Answer, RequestError> {
        self.query_within(query, text, usize::MAX)
    }

    /// Like [`Lease::query`], but an answer with more rows or triples is a failure.
    pub fn query_within(&self, query: &Query, text: &str, most_rows: usize) -> Result<Answer, RequestError> {
        if !self.target.allows_service() {
            write_guard::check_no_service(query)?;
        }
        self.check_support(|| Features::of_query(query))?;
        let ask = |text| self.ask_under_test(query, text, most_rows);
        let Some(names) = &self.names else { return ask(text) };
        let confined = names.confine_query(query, text)?;
        let mut answer = ask(&confined.text)?;
        self.stop_if_foreign(names.map_back(&mut answer, query, &confined))?;
        Ok(answer)
    }

    /// Running out of time or room is a fault only on a query that is light work, and beyond the room that its
    /// right answer takes.
    fn ask_under_test(&self, query: &Query, text: &str, most_rows: usize) -> Result<Answer, RequestError> {
        let answer_kind = AnswerKind::of(query);
        let ask =
            |scale| self.ask(answer_kind, scale, |backend, scale| self.deliver(backend, query, text, scale));
        let scale = if self.is_hasty() { self.scale.hasty() } else { self.scale }.with_most_rows(most_rows);
        let failure = match ask(scale) {
            Err(failure) if is_over_a_limit(&failure) => failure,
            answer => return answer,
        };
        if self.scale != Scale::ONE {
            return Err(as_heavy_work(failure));
        }
        match Referee::new(&self.data, Quirks::default()).answer(query, Budget::GENERATED) {
            Ok(due) if failure.cause == ErrorSource::TooLarge => ask(scale.with_room_for(due.terms())),
            Ok(_) => Err(failure),
            Err(_) => Err(as_heavy_work(failure)),
        }
    }

    /// The text that `query` sends.
    pub fn text_as_sent(&self, query: &Query, text: &str) -> String {
        let confined = self.names.as_ref().and_then(|names| names.confine_query(query, text).ok());
        confined.map_or_else(|| self.delivery(query, text).1.into_owned(), |confined| confined.text)
    }

    /// The text that `write_as` would send now, if the step is an update that is confined.
    pub fn update_as_sent(&self, step: &Step, text: Option<&str>) -> Option<String> {
        let (sent, _, text) = self.names.as_ref()?.confine_write(step, text, self.target.is_shared()).ok()?;
        let Step::Update(update) = sent else { return None };
        Some(text.unwrap_or_else(|| update.to_string()))
    }

    /// An update or Graph Store request, behind the write guard; `Skipped` if it is not sent.
    #[cfg(feature = "internals")]
    pub fn write(&mut self, step: &Step) -> Result<(), RequestError> {
        self.write_as(step, None)
    }

    /// Like [`Lease::write`], with an update's `text` as a user wrote it.
    pub fn write_as(&mut self, step: &Step, text: Option<&str>) -> Result<(), RequestError> {
        if !self.target.tests_updates() {
            return Err(RequestError::skipped(
                "not sent: updates are off for this store; `updates = true` turns them on",
            ));
        }
        if !self.target.allows_service() {
            write_guard::check_no_service(step)?;
        }
        self.check_support(|| support::needed_by(step))?;
        let (sent, names, text) = match &self.names {
            Some(names) => {
                let (sent, names, text) = names.confine_write(step, text, self.target.is_shared())?;
                (sent, Some(names), text)
            }
            None => (step.clone(), None, text.map(str::to_owned)),
        };
        let sent = self.as_offered(sent);
        write_guard::check(&sent, &self.slot.scope)?;
        if names.is_some() && !self.target.traits().obeys_using && has_where(&sent) {
            return Err(RequestError::skipped(
                "not sent: this store does not keep an update's WHERE to its USING",
            ));
        }
        let result = self.attempt(true, self.scale, |backend, scale| {
            self.write_and_wait(backend, &sent, text.as_deref(), scale)
        });
        // A request that is refused may have been carried out in part.
        if result.as_ref().err().is_none_or(|failure| failure.kind == FailureKind::Refused) {
            self.history.push((sent, text));
            self.names = names;
            self.learn_which_graphs_remain(step).map_err(without_data)?;
        }
        match result {
            Err(failure) if is_over_a_limit(&failure) && self.scale != Scale::ONE => {
                Err(as_heavy_work(failure))
            }
            result => result,
        }
    }

    /// Fails if the data has a kind of term that the store lacks.
    pub fn check_terms_of(&self, data: &Dataset) -> Result<(), RequestError> {
        let triples = data.quads().map(|(_, triple)| triple);
        self.check_support(|| Features::of_triples(triples))
    }

    /// Without the triples that have a kind of term that the store lacks.
    pub fn supported_part(&self, data: &Dataset) -> Dataset {
        let unsupported = self.target.unsupported();
        let quads =
            data.quads().filter(|(_, triple)| !Features::of_triples([*triple]).intersects(unsupported));
        quads.map(|(graph, triple)| (graph, triple.clone())).collect()
    }

    fn check_support(&self, used: impl FnOnce() -> Features) -> Result<(), RequestError> {
        let unsupported = self.target.unsupported();
        if unsupported.is_empty() { Ok(()) } else { support::check(used(), unsupported) }
    }

    fn write_and_wait(
        &self,
        backend: &dyn Backend,
        step: &Step,
        text: Option<&str>,
        scale: Scale,
    ) -> Result<(), RequestError> {
        backend.write(step, text, scale)?;
        Ok(self.pause(self.lag)?)
    }

    fn learn_which_graphs_remain(&mut self, step: &Step) -> Result<(), RequestError> {
        let mut targets = write_guard::targets(step).unwrap_or_default();
        targets.sort();
        targets.dedup();
        for graph in targets {
            let Some(physical) = self.names.as_ref().map(|names| names.physical(graph)) else { break };
            let text = format!("SELECT ?p WHERE {{ GRAPH {physical} {{ ?s ?p ?o }} }} LIMIT 1");
            let is_present = self.ask_own(&text, self.scale)?.size() > 0;
            self.names.iter_mut().for_each(|names| names.set_present(graph, is_present));
        }
        Ok(())
    }

    /// In a scratch store the other graphs are rd2's too, and showing them is just a wrong answer.
    fn stop_if_foreign(&self, has_foreign: bool) -> Result<(), RequestError> {
        if !has_foreign || !self.target.is_shared() {
            return Ok(());
        }
        let reason = "an answer named a graph outside its FROM NAMED clause, so other data could get into findings. \
                      The answer was not saved. Test an empty instance of this store, with `scratch = true`";
        Err(self.drop_store(Untestable(reason.into())).into())
    }

    /// Takes the store out of the run.
    pub fn drop_store(&self, reason: Untestable) -> Untestable {
        let halt = self.target.halt();
        halt.check().err().unwrap_or_else(|| halt.drop_store(&self.target.info().name, reason))
    }

    fn ask_own(&self, text: &str, scale: Scale) -> Result<Answer, RequestError> {
        self.ask(AnswerKind::Solutions, scale, |backend, scale| {
            backend.query(text, AnswerKind::Solutions, scale)
        })
    }

    fn ask(
        &self,
        answer_kind: AnswerKind,
        scale: Scale,
        request: impl Fn(&dyn Backend, Scale) -> Result<Answer, RequestError>,
    ) -> Result<Answer, RequestError> {
        let answer = self.attempt(false, scale, request)?;
        match self.target.traits().row_cap {
            Some(cap) if answer.size() == cap && answer_kind != AnswerKind::Boolean => {
                Err(RequestError::skipped(format!(
                    "the answer has {cap} rows, where this store cuts answers off"
                )))
            }
            _ if answer.size() > scale.most_rows => Err(RequestError::too_many_rows(scale.most_rows)),
            _ => Ok(answer),
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.target.take_back(self.slot.clone());
    }
}

fn is_over_a_limit(failure: &RequestError) -> bool {
    failure.kind == FailureKind::Hang || failure.cause == ErrorSource::TooLarge
}

fn as_heavy_work(failure: RequestError) -> RequestError {
    RequestError::skipped(format!("{failure}, but the request is heavy work"))
}

/// A request is not to blame if its data could not be loaded.
fn without_data(failure: RequestError) -> RequestError {
    if failure.is_inconclusive() {
        failure
    } else {
        RequestError::turned_away("the data could not be loaded")
    }
}

fn has_where(step: &Step) -> bool {
    matches!(step, Step::Update(update) if update.operations.iter().any(|it| matches!(it, Operation::Modify(_))))
}
