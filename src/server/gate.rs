//! Lets requests share a store, and gives all of it to one that must be alone there.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

/// A second try holds all of it, so that no other request can be the cause of its failure.
#[derive(Default)]
pub struct Gate {
    /// How many of the `failures` there had been when the last of them got the whole gate.
    handled: RwLock<u64>,
    failures: AtomicU64,
}

pub struct Share<'g> {
    gate: &'g Gate,
    handled: RwLockReadGuard<'g, u64>,
}

pub struct Whole<'g> {
    handled: RwLockWriteGuard<'g, u64>,
}

impl Gate {
    pub fn share(&self) -> Share<'_> {
        Share { gate: self, handled: self.handled.read().unwrap_or_else(PoisonError::into_inner) }
    }

    pub fn take_whole(&self) -> Whole<'_> {
        Whole { handled: self.handled.write().unwrap_or_else(PoisonError::into_inner) }
    }
}

impl<'g> Share<'g> {
    /// Also says whether no other request failed beside this one. Whichever request kills or blocks a server
    /// is among those that fail, so a lone one is the cause.
    pub fn take_whole_after_failure(self) -> (Whole<'g>, bool) {
        let (gate, handled_before) = (self.gate, *self.handled);
        gate.failures.fetch_add(1, Ordering::SeqCst);
        drop(self);
        let mut whole = gate.take_whole();
        *whole.handled = gate.failures.load(Ordering::SeqCst);
        let is_only_failure = *whole.handled == handled_before + 1;
        (whole, is_only_failure)
    }
}
