//! A store that is started and probed, and the slots that it has for datasets.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};

use super::backend::Backend;
use super::command::{LineProtocol, OneShot};
use super::config::Commands;
use super::custom::{Custom, MakeStore};
use super::data_files::DataFiles;
use super::embedded::Embedded;
use super::http::{Endpoint, HttpDataset, Loader, Marker};
use super::support::lacks_updates;
use super::traits::{Terms, Traits};
use super::write_guard::Scope;
use crate::runtime::lock;
use crate::server::{FailureKind, Halt, Limits, Purpose, RequestError, RunId, StoreInfo, Untestable};
use crate::sparql::generate::Features;
use crate::sparql::referee::DateOperations;
use crate::sparql::syntax::{Dataset, Variation, Variations};

/// A store that is started, probed and ready. Dropping it removes rd2's graphs and stops what rd2 started.
pub struct Target {
    pub(super) info: StoreInfo,
    run: RunId,
    kind: BackendKind,
    pub(super) traits: Traits,
    pub(super) terms: OnceLock<Terms>,
    pub(super) unsupported: OnceLock<Features>,
    /// There once a run has needed to know.
    pub(super) unsupported_of_1_2: OnceLock<Features>,
    pub(super) offered: OnceLock<Variations>,
    pub(super) is_scratch: bool,
    /// Whether it goes unconfined even if its default graph is the union of all.
    pub(super) keeps_graph_names: bool,
    pub(super) tests_updates: bool,
    pub(super) matches_by_value: bool,
    allows_service: AtomicBool,
    halt: Arc<Halt>,
    pool: Mutex<Pool>,
    freed: Condvar,
}

pub(super) enum BackendKind {
    Embedded {
        optimizer: bool,
        limits: Limits,
    },
    Custom(MakeStore),
    Command {
        commands: Arc<Commands>,
        limits: Limits,
    },
    /// `loader` is there if it is loaded offline.
    Http {
        endpoint: Box<Endpoint>,
        creates: bool,
        loader: Option<Arc<Loader>>,
    },
}

/// A place for one dataset. It outlives its lease, and serves the next.
#[derive(Clone)]
pub(super) struct Slot {
    pub backend: Arc<dyn Backend>,
    pub scope: Scope,
    /// How many leases it has served.
    pub leases: u64,
}

#[derive(Default)]
struct Pool {
    idle: Vec<Slot>,
    /// Whatever must be cleaned up.
    all: Vec<Slot>,
    /// It goes to the one slot of a scratch dataset.
    marker: Option<Marker>,
}

impl Target {
    pub(super) fn new(info: StoreInfo, run: &RunId, kind: BackendKind, halt: Arc<Halt>) -> Self {
        Target {
            info,
            run: run.clone(),
            kind,
            traits: Traits::default(),
            terms: OnceLock::new(),
            unsupported: OnceLock::new(),
            unsupported_of_1_2: OnceLock::new(),
            offered: OnceLock::new(),
            is_scratch: true,
            keeps_graph_names: true,
            tests_updates: true,
            matches_by_value: false,
            allows_service: AtomicBool::new(false),
            halt,
            pool: Mutex::default(),
            freed: Condvar::new(),
        }
    }

    /// A store of the library's user has none.
    pub(super) fn limits(&self) -> Option<Limits> {
        match &self.kind {
            BackendKind::Embedded { limits, .. } | BackendKind::Command { limits, .. } => Some(*limits),
            BackendKind::Http { endpoint, .. } => Some(endpoint.server.limits),
            BackendKind::Custom(_) => None,
        }
    }

    pub(super) fn keep_marker(&self, marker: Option<Marker>) {
        lock(&self.pool).marker = marker;
    }

    pub fn info(&self) -> &StoreInfo {
        &self.info
    }

    pub fn matches_by_value(&self) -> bool {
        self.matches_by_value
    }

    /// `referee::rewrite_samples()` as the store gives them back, from its data or as constants of a query.
    pub fn samples_read_back(&self) -> Option<&Dataset> {
        self.terms.get()?.samples_read_back.as_ref()
    }

    /// Whether blank node labels hold from one answer to the next.
    pub fn keeps_blank_labels(&self) -> bool {
        self.terms.get().is_some_and(|terms| terms.keeps_blank_labels)
    }

    pub fn tests_updates(&self) -> bool {
        self.tests_updates && !lacks_updates(self.unsupported())
    }

    /// The features of which it refuses even the simplest uses.
    pub fn unsupported(&self) -> Features {
        let sets = [&self.unsupported, &self.unsupported_of_1_2].into_iter().filter_map(OnceLock::get);
        sets.copied().fold(Features::default(), Features::union)
    }

    /// Until it is, [`Target::unsupported`] has nothing of SPARQL 1.2.
    pub fn is_probed_for_1_2(&self) -> bool {
        self.unsupported_of_1_2.get().is_some()
    }

    pub fn date_operations(&self) -> DateOperations {
        self.terms.get().map(|terms| terms.date_operations).unwrap_or_default()
    }

    /// Whether it takes requests in this format or way of the protocol.
    pub fn offers(&self, variation: Variation) -> bool {
        self.offered.get().is_some_and(|offered| offered.has(variation))
    }

    /// Those that may be tried on it. What its entry prescribes is kept to.
    pub(super) fn may_offer(&self, variation: Variation) -> bool {
        let BackendKind::Http { endpoint, .. } = &self.kind else { return false };
        let remote = &endpoint.server.remote;
        let is_method =
            Variation::QUERY_METHODS.contains(&variation) || Variation::UPDATE_METHODS.contains(&variation);
        !(remote.read_only
            || is_method && remote.prescribes_sending
            || Variation::RESULTS.contains(&variation) && remote.prescribes_results)
    }

    /// Whether its answers are known not to come in XML, which cannot hold every character.
    pub fn answers_with_any_character(&self) -> bool {
        match &self.kind {
            BackendKind::Embedded { .. } | BackendKind::Custom(_) => true,
            BackendKind::Command { .. } => false,
            BackendKind::Http { endpoint, .. } => {
                self.offers(Variation::ResultsJson) && !endpoint.server.remote.prefers_xml
            }
        }
    }

    pub fn has_named_graphs(&self) -> bool {
        !self.traits.lacks_named_graphs
    }

    /// It already holds `--data`; `load` does nothing and nothing is written.
    pub fn is_read_only(&self) -> bool {
        matches!(&self.kind, BackendKind::Http { endpoint, .. } if endpoint.server.remote.read_only)
    }

    /// Whether it is behind HTTP, where proxies, caches and other clients may interfere.
    pub fn is_remote(&self) -> bool {
        matches!(self.kind, BackendKind::Http { .. })
    }

    /// Whether rd2 makes a dataset of its own on the server for each lease.
    pub fn creates_datasets(&self) -> bool {
        matches!(self.kind, BackendKind::Http { creates: true, .. })
    }

    /// Whether its default graph shows the triples of its named graphs.
    pub fn has_union_default(&self) -> bool {
        self.traits.union_default
    }

    pub fn is_embedded(&self) -> bool {
        matches!(self.kind, BackendKind::Embedded { .. })
    }

    /// How many queries one lease can usefully have under way.
    pub fn concurrency(&self) -> usize {
        match &self.kind {
            BackendKind::Http { endpoint, .. } => endpoint.server.remote.concurrency,
            BackendKind::Command { commands, .. } => commands.concurrency,
            BackendKind::Embedded { .. } | BackendKind::Custom(_) => 1,
        }
    }

    /// From now on, requests with SERVICE are sent. Only a user's own wish may turn this on.
    pub fn allow_service(&self) {
        self.allows_service.store(true, Ordering::Relaxed);
    }

    pub(super) fn allows_service(&self) -> bool {
        self.allows_service.load(Ordering::Relaxed)
    }

    pub(super) fn is_shared(&self) -> bool {
        !self.is_scratch
    }

    pub(super) fn traits(&self) -> Traits {
        self.traits
    }

    pub(super) fn halt(&self) -> &Halt {
        &self.halt
    }

    /// Waits while there is none.
    pub(super) fn take_slot(&self) -> Result<Slot, Untestable> {
        let mut pool = lock(&self.pool);
        loop {
            self.halt.check()?;
            if let Some(slot) =
                pool.idle.pop().map_or_else(|| self.new_slot(&mut pool), |idle| Ok(Some(idle)))?
            {
                return Ok(slot);
            }
            pool = self.freed.wait_timeout(pool, Halt::TICK).unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    /// `None` if the store has room for no other dataset.
    fn new_slot(&self, pool: &mut Pool) -> Result<Option<Slot>, Untestable> {
        let number = pool.all.len() + 1;
        let scope = if self.is_read_only() {
            Scope::Nothing
        } else if self.is_shared() || self.traits.union_default && !self.keeps_graph_names {
            Scope::Graphs(self.run.graph_prefix(number))
        } else {
            Scope::Everything
        };
        let backend: Arc<dyn Backend> = match &self.kind {
            BackendKind::Custom(make) => {
                return Ok(Some(Slot { backend: Arc::new(Custom::new(make.clone())), scope, leases: 0 }));
            }
            BackendKind::Embedded { optimizer, limits } => {
                Arc::new(Embedded::new(*optimizer, *limits, self.halt.clone()))
            }
            BackendKind::Command { commands, limits } => command_backend(commands, *limits, &self.halt)
                .map_err(|why| Untestable::of_store(&self.info.name, why))?,
            BackendKind::Http { loader: Some(_), .. } if number > 1 => return Ok(None),
            BackendKind::Http { endpoint, loader: Some(loader), .. } => {
                Arc::new(HttpDataset::offline((**endpoint).clone(), loader.clone()))
            }
            BackendKind::Http { endpoint, creates: true, .. } => {
                let (server, id) = (&endpoint.server, self.run.repository(number));
                let endpoint = Endpoint::new(server, &server.repository_url(&id), endpoint.routes.clone());
                Arc::new(HttpDataset::new(endpoint.serving(Purpose::Test), scope.clone(), Some(id), None))
            }
            BackendKind::Http { .. } if scope == Scope::Everything && number > 1 => return Ok(None),
            BackendKind::Http { endpoint, .. } => {
                Arc::new(HttpDataset::new((**endpoint).clone(), scope.clone(), None, pool.marker.take()))
            }
        };
        let slot = Slot { backend, scope, leases: 0 };
        pool.all.push(slot.clone());
        Ok(Some(slot))
    }

    pub(super) fn take_back(&self, slot: Slot) {
        if !matches!(self.kind, BackendKind::Custom(_)) {
            lock(&self.pool).idle.push(slot);
            self.freed.notify_one();
        }
    }

    /// Why the store was dropped from the run, once it has been.
    pub fn dropped(&self) -> Option<Untestable> {
        self.halt.dropped()
    }

    /// Cleans up now, from any thread; later requests fail as `Unavailable`.
    pub fn close(&self) {
        self.halt.close();
        // Held to the end, so that a second caller returns only when all is clean.
        let mut pool = lock(&self.pool);
        let mut left_behind: Option<RequestError> = None;
        for Slot { backend, .. } in std::mem::take(&mut pool.all) {
            let _alone = backend.gate().take_whole();
            // A store that stalls would hold up the exit once for every lease.
            if left_behind.as_ref().is_none_or(|failure| failure.kind == FailureKind::Refused) {
                left_behind = backend.release().err().or(left_behind);
            }
        }
        if let BackendKind::Http { endpoint, .. } = &self.kind {
            if let Some(failure) = left_behind
                && !(self.is_scratch && endpoint.server.was_started())
            {
                let (name, run) = (&self.info.name, &self.run.0);
                // After a hang-up there is no terminal to write to.
                let _ = writeln!(
                    std::io::stderr(),
                    "rd2: store `{name}` may still hold data of this run ({failure}). Run `rd2 clean --run {run}`"
                );
            }
            endpoint.server.stop();
        }
    }
}

pub(super) fn command_backend(
    commands: &Arc<Commands>,
    limits: Limits,
    halt: &Arc<Halt>,
) -> Result<Arc<dyn Backend>, String> {
    let files = DataFiles::new(commands.data_format)
        .map_err(|error| format!("cannot make a temporary folder: {error}"))?;
    Ok(match commands.serve.is_empty() {
        true => Arc::new(OneShot::new(commands.clone(), files, limits, halt.clone())),
        false => Arc::new(LineProtocol::new(commands.clone(), files, limits, halt.clone())),
    })
}

impl Drop for Target {
    fn drop(&mut self) {
        self.close();
    }
}
