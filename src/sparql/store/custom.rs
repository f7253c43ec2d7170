//! A [`Store`] in this process, whose panics count as crashes.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use super::backend::{AnswerKind, Backend, Scale, Trouble, update_text};
use crate::runtime::{catch_panic, lock};
use crate::server::{Failure, FailureKind, Gate, RequestError, Untestable, excerpt};
use crate::sparql::syntax::{Answer, Dataset, Step};

/// An RDF store under test. It is rd2's alone: loading replaces all that it holds.
pub trait Store: Send + Sync {
    /// Replaces the whole content.
    fn load(&self, data: &Dataset) -> Result<(), Failure>;
    /// Answers a SPARQL query.
    fn query(&self, text: &str) -> Result<Answer, Failure>;
    /// Runs a SPARQL update.
    fn update(&self, text: &str) -> Result<(), Failure>;
}

pub(super) type MakeStore = Arc<dyn Fn() -> Box<dyn Store> + Send + Sync>;

pub(super) struct Custom {
    make: MakeStore,
    store: Mutex<Option<Arc<dyn Store>>>,
    gate: Gate,
    epoch: AtomicU64,
}

impl Custom {
    pub fn new(make: MakeStore) -> Self {
        Custom { make, store: Mutex::default(), gate: Gate::default(), epoch: AtomicU64::default() }
    }

    fn call<T>(&self, call: impl FnOnce(&dyn Store) -> Result<T, Failure>) -> Result<T, RequestError> {
        crash_on_panic(|| {
            let store = lock(&self.store).get_or_insert_with(|| (self.make)().into()).clone();
            Ok(call(&*store)?)
        })
    }
}

impl Backend for Custom {
    fn load(&self, data: &Arc<Dataset>, _: Scale) -> Result<(), RequestError> {
        self.call(|store| store.load(data))
    }

    fn query(&self, text: &str, _: AnswerKind, _: Scale) -> Result<Answer, RequestError> {
        self.call(|store| store.query(text))
    }

    fn write(&self, step: &Step, text: Option<&str>, _: Scale) -> Result<(), RequestError> {
        let text = update_text(step, text)?;
        self.call(|store| store.update(&text))
    }

    fn gate(&self) -> &Gate {
        &self.gate
    }

    fn epoch(&self) -> u64 {
        self.epoch.load(Ordering::SeqCst)
    }

    fn recover(&self, _: Trouble) -> Result<(), Untestable> {
        *lock(&self.store) = None;
        self.epoch.fetch_add(1, Ordering::SeqCst);
        Ok(())
    }
}

/// An engine's panic is a crash with its message.
pub(super) fn crash_on_panic<T>(call: impl FnOnce() -> Result<T, RequestError>) -> Result<T, RequestError> {
    catch_panic(call).unwrap_or_else(|panic| {
        Err(RequestError::new(FailureKind::Crash, format!("panic: {}", excerpt(&panic.message))))
    })
}
