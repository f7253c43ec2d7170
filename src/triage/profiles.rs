//! Learns which fault models hold for a store, by trying their witnesses on it once in a run.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::checker::Checker;
use super::settings::{Supervisor, TriageSettings};
use super::traits::{Leases, Triage};
use crate::finding::{FaultModel, Finding, Kind, Oracle};

/// After so many witnesses have crashed or hung the store, the others are not worth the wait.
const MOST_FATAL: usize = 2;

#[derive(Default)]
pub struct StoreProfile<L: Triage> {
    pub profile: L::Profile,
    /// By the model's name: its witness, as the stores answer it.
    pub findings: BTreeMap<&'static str, Finding<L>>,
}

/// Of the stores of one run, by name.
#[derive(Default)]
pub struct Profiles<L: Triage> {
    /// The names of the models that may be used; `None` for all.
    allowed: Option<Vec<&'static str>>,
    probed: Mutex<BTreeMap<String, Arc<StoreProfile<L>>>>,
}

impl<L: Triage> Profiles<L> {
    pub fn of_models(allowed: Option<Vec<&'static str>>) -> Self {
        Profiles { allowed, ..Profiles::default() }
    }

    /// Probes at the first call. `None` if that was cut short, so that the next call probes again.
    pub fn get(
        &self,
        store_set: &mut L::StoreSet,
        store: usize,
        supervisor: Supervisor,
    ) -> Option<Arc<StoreProfile<L>>> {
        let name = store_set.info(store).name.clone();
        let mut probed = self.probed.lock().unwrap_or_else(PoisonError::into_inner);
        if !probed.contains_key(&name) {
            let settings = TriageSettings { referee: true, ..TriageSettings::default() };
            let profile = self.probe(Checker::new(store_set, store, settings, supervisor))?;
            probed.insert(name.clone(), Arc::new(profile));
        }
        probed.get(&name).cloned()
    }

    fn probe(&self, mut checker: Checker<L>) -> Option<StoreProfile<L>> {
        let (mut probed, mut fatal) = (StoreProfile::default(), 0);
        if checker.store_set.is_read_only(checker.store) {
            return Some(probed);
        }
        // What a round has left in the store is not to decide which plans the witnesses get.
        checker.store_set.renew(checker.store);
        // Where writes show late, each witness would be judged on the data of an earlier one.
        checker.store_set.check_writes(checker.store);
        let is_allowed =
            |model: &&L::Model| self.allowed.as_ref().is_none_or(|names| names.contains(&model.name()));
        for model in L::models().filter(is_allowed) {
            if checker.must_stop() || fatal == MOST_FATAL {
                break;
            }
            let witness = model.witness();
            let result = checker.store_set.check_case(checker.store, &witness, None, &Oracle::Referee.into());
            let Some(mismatch) = result.mismatch() else { continue };
            fatal += usize::from(matches!(mismatch.kind, Kind::Crash | Kind::Hang));
            let mut alone = L::Profile::default();
            L::add_to_profile(&mut alone, model, mismatch);
            let is_predicted =
                result.is_bug() && checker.store_set.explains(checker.store, &alone, (&witness, &result));
            // Any error meets the prediction of an error, so the trigger must be seen to make the difference.
            let is_triggered = is_predicted
                && (!model.is_of_failure()
                    || checker.workaround(&witness, Oracle::Referee, mismatch, model.workaround()).is_some());
            if is_triggered
                && let Some(mut finding) =
                    checker.confirmed_finding(&witness, Oracle::Referee, mismatch, false)
            {
                finding.signature.cause = Some(model.name().to_owned());
                finding.original = Some(witness.into());
                probed
                    .findings
                    .insert(model.name(), checker.completed(finding, mismatch, model.workaround()));
                L::add_to_profile(&mut probed.profile, model, mismatch);
            }
        }
        (!checker.must_stop()).then_some(probed)
    }
}
