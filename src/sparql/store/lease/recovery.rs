//! Brings a store back after a crash or hang, loads it again, and gives the request a second try.

use std::sync::atomic::Ordering;
use std::time::Instant;

use super::{Lease, without_data};
use crate::finding::Kind;
use crate::runtime::lock;
use crate::server::{ErrorSource, FailureKind, RequestError, Untestable};
use crate::sparql::store::backend::{Backend, Scale, Trouble, one_triple};

/// Where a failure arose.
enum Failed {
    Loading(RequestError),
    Request(RequestError),
}

impl Failed {
    /// A request that ran out of time is `after_timeout`.
    fn trouble(&self, after_timeout: Trouble) -> Option<Trouble> {
        match self.failure() {
            RequestError { kind: FailureKind::Crash, .. } => Some(Trouble::Lost),
            RequestError { kind: FailureKind::Hang, .. } => Some(after_timeout),
            RequestError { cause: ErrorSource::TurnedAway, .. } => Some(Trouble::TurnedAway),
            _ => None,
        }
    }

    fn failure(&self) -> &RequestError {
        let (Failed::Loading(failure) | Failed::Request(failure)) = self;
        failure
    }
}

impl Lease {
    /// Waits for a store that fails even the simplest query, and drops it if it goes on doing so.
    pub fn check_health(&self) -> Result<(), Untestable> {
        let _alone = self.slot.backend.gate().take_whole();
        self.recover(Trouble::TurnedAway)
    }

    /// A store that refuses even one plain triple is out of order, and no data is to blame. It is restarted if rd2
    /// started it, and dropped if it still refuses.
    pub fn check_that_it_loads(&mut self) -> Result<(), Untestable> {
        let Some(refusal) = self.refusal_of_one_triple() else { return Ok(()) };
        {
            let _alone = self.slot.backend.gate().take_whole();
            self.recover(Trouble::Hung)?;
        }
        let seen = format!("it refused to load even one triple: {}", refusal.headline());
        if self.refusal_of_one_triple().is_some() {
            return Err(self.drop_store(Untestable(seen)));
        }
        self.note_retried(seen);
        Ok(())
    }

    fn refusal_of_one_triple(&mut self) -> Option<RequestError> {
        self.distrust();
        self.load(&one_triple()).err().filter(|failure| failure.kind == FailureKind::Refused)
    }

    pub(super) fn attempt_load(&self) -> Result<(), RequestError> {
        self.try_twice(false, self.scale, |_, _| Ok(()))
            .map_err(|(Failed::Loading(failure) | Failed::Request(failure))| failure)
    }

    /// Sends `request`, after the data if the store may have lost that.
    pub(super) fn attempt<T>(
        &self,
        is_write: bool,
        scale: Scale,
        request: impl Fn(&dyn Backend, Scale) -> Result<T, RequestError>,
    ) -> Result<T, RequestError> {
        self.try_twice(is_write, scale, request).map_err(|failed| match failed {
            Failed::Loading(failure) => without_data(failure),
            Failed::Request(failure) => failure,
        })
    }

    fn try_twice<T>(
        &self,
        is_write: bool,
        scale: Scale,
        request: impl Fn(&dyn Backend, Scale) -> Result<T, RequestError>,
    ) -> Result<T, Failed> {
        let backend = &*self.slot.backend;
        let slow = self.target.limits().map(|limits| scale.hasty().apply(limits).time);
        let once = |scale| {
            self.ensure_loaded(self.scale.patient()).map_err(Failed::Loading)?;
            let start = Instant::now();
            let result = request(backend, scale);
            if slow.is_some_and(|slow| start.elapsed() >= slow) {
                self.slow_requests.fetch_add(1, Ordering::Relaxed);
            }
            result.map_err(|failure| {
                if is_write && failure.kind != FailureKind::Refused {
                    *lock(&self.loaded_in) = None;
                }
                Failed::Request(failure)
            })
        };
        let trouble_of =
            |result: &Result<T, Failed>, after_timeout| result.as_ref().err()?.trouble(after_timeout);
        let beside_others = backend.gate().share();
        let mut result = once(scale);
        let trouble = trouble_of(&result, if self.is_hasty() { Trouble::Hung } else { Trouble::Slow });
        if let (Err(first), Some(trouble)) = (&result, trouble) {
            let (_alone, is_only_failure) = beside_others.take_whole_after_failure();
            let seen = what_was_seen(first.failure());
            if !(is_only_failure && self.trusts_first_try(trouble)) {
                // A write goes on after its client has left, and would change the data of the second try.
                let treated_as = if is_write && trouble == Trouble::Slow { Trouble::Hung } else { trouble };
                self.recover(treated_as).map_err(|reason| Failed::Request(reason.into()))?;
                if trouble == Trouble::Hung {
                    return result;
                }
                result = once(scale.patient());
            }
            match trouble_of(&result, Trouble::Hung) {
                Some(trouble) => {
                    if let (
                        Trouble::Lost,
                        Err(Failed::Loading(crash) | Failed::Request(crash)),
                        Some(output),
                    ) = (trouble, &mut result, backend.last_output())
                    {
                        crash.message = format!("{}\n{output}", crash.message);
                    }
                    // The failure stands, whether or not the store comes back.
                    let _ = self.recover(trouble);
                }
                None if trouble == Trouble::Slow => self.has_been_slow.store(true, Ordering::SeqCst),
                None => lock(&self.retried).extend(seen),
            }
        } else {
            drop(beside_others);
        }
        result.map_err(|failed| match failed {
            Failed::Loading(failure) | Failed::Request(failure)
                if failure.kind == FailureKind::Unavailable =>
            {
                Failed::Request(self.drop_store(Untestable(failure.message)).into())
            }
            other => other,
        })
    }

    /// A reduced case is confirmed, so a step on the way may do without a second try.
    fn trusts_first_try(&self, trouble: Trouble) -> bool {
        match trouble {
            Trouble::Lost => self.reducing == Some(Kind::Crash),
            Trouble::Slow => self.reducing.is_some() && !self.has_been_slow.load(Ordering::SeqCst),
            Trouble::Hung | Trouble::TurnedAway => false,
        }
    }

    /// The caller holds the whole gate.
    fn recover(&self, trouble: Trouble) -> Result<(), Untestable> {
        let recovered = self.target.halt().check().and_then(|()| self.slot.backend.recover(trouble));
        recovered.map_err(|why| self.drop_store(why))
    }

    fn ensure_loaded(&self, scale: Scale) -> Result<(), RequestError> {
        self.target.halt().check()?;
        let backend = &self.slot.backend;
        let mut loaded_in = lock(&self.loaded_in);
        let epoch = backend.epoch();
        if *loaded_in != Some(epoch) {
            self.loads.fetch_add(1, Ordering::SeqCst);
            backend.load(&self.physical, scale)?;
            self.pause(self.lag)?;
            for (step, text) in &self.history {
                match self.write_and_wait(&**backend, step, text.as_deref(), scale) {
                    Err(failure) if failure.kind != FailureKind::Refused => return Err(failure),
                    _ => {}
                }
            }
            *loaded_in = Some(epoch);
        }
        Ok(())
    }
}

/// Nothing for a slow answer, which a busy machine explains.
fn what_was_seen(failure: &RequestError) -> Option<String> {
    (failure.kind != FailureKind::Hang).then(|| format!("{}; the request was sent again", failure.headline()))
}
