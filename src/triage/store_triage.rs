//! The order of work for one store: explain what the profile can, and reduce the rest against it.

use std::collections::BTreeMap;

use super::check_result::CheckResult;
use super::checker::{Checker, Criterion};
use super::confirm::{Recurrence, TRIES};
use super::diagnosis::Diagnosis;
use super::failing_case::FailingCase;
use super::ledger::Ledger;
use super::pending::{PendingCase, Queue};
use super::profiles::StoreProfile;
use super::traits::{Explanation, Triage};
use crate::finding::{
    Deviation, FaultModel, FeatureNames, Finding, Kind, Oracle, Origin, Signature, Verdict, error_class,
};
use crate::reduce::Reduced;

/// The try at which a failing case recurred, and whether others passed.
type Confirmed<L> = (Option<Box<CheckResult<L>>>, bool);

/// `--check` multiplies the budget for bugs by this.
const THOROUGH: u64 = 4;
/// Of a model's matches that are not weak, one is reduced in every so many rounds.
const ROUNDS_BETWEEN_SAMPLES: u64 = 5;

pub struct StoreTriage<'a, 's, L: Triage> {
    pub checker: Checker<'a, L>,
    pub ledger: Ledger<'s, L>,
    /// How many of the failing cases were explained without a reduction.
    pub explained: u64,
    probed: &'s StoreProfile<L>,
    queue: Queue<'s, L>,
    /// For each model, the match that is to be reduced all the same, and whether it is weak.
    samples: BTreeMap<&'static str, (bool, PendingCase<'s, L>)>,
    /// What a wrong call was reduced to, by its function, its kinds of term and how it is wrong.
    reduced_calls: BTreeMap<Signature, Signature>,
    /// The class and the constructs of each reduced error, which is all that a model of an error has too.
    errors: Vec<(String, FeatureNames, Signature)>,
}

/// Why a failing case has no reduced finding.
enum Untraced<L: Triage> {
    /// It recurred at this try, and is reported as it is.
    Unreduced { result: Option<Box<CheckResult<L>>>, is_flaky: bool },
    /// It is not put down to the engine.
    Retracted(String),
    /// The run is ending, or the store cannot be relied on.
    Stopped,
}

impl<'a, 's, L: Triage> StoreTriage<'a, 's, L> {
    pub fn new(
        checker: Checker<'a, L>,
        probed: &'s StoreProfile<L>,
        failing_cases: &'s [FailingCase<L>],
    ) -> Self {
        let queue = Queue { cases: failing_cases.iter().map(PendingCase::new).collect(), ..Queue::default() };
        let (ledger, samples, reduced_calls, errors) = Default::default();
        StoreTriage { checker, ledger, explained: 0, probed, queue, samples, reduced_calls, errors }
    }

    pub fn run(&mut self) {
        for mut pending in std::mem::take(&mut self.queue.cases) {
            self.checker.narrow(&mut pending);
            self.diagnose(pending);
        }
        let (budget, thorough) = (self.checker.settings.budget, self.checker.settings.thorough);
        // Each kind has a budget of its own: crashes and hangs often come and go, and must not decide what else
        // is reduced.
        self.reduce_within(budget, |_, case| case.mismatch.kind == Kind::Crash);
        self.reduce_within(budget.saturating_mul(if thorough { THOROUGH } else { 1 }), |_, case| {
            case.is_bug() && !case.is_fatal()
        });
        self.reduce_samples(budget / 5);
        self.reduce_within(budget / 5, |_, case| !case.is_bug() && !case.is_fatal());
        // Last, since each try costs a wait that an interrupt may cut short. One is all that is worth it.
        self.reduce_within(1, |_, case| case.mismatch.kind == Kind::Hang);
        if thorough {
            self.reduce_within(u64::MAX, |queue, case| match case.is_fatal() {
                true => !queue.turns.contains_key(&case.symptom),
                false => case.is_bug() && queue.is_novel(case),
            });
        }
    }

    /// Counts the case to its causes, or queues it.
    fn diagnose(&mut self, mut pending: PendingCase<'s, L>) {
        let is_refereed = self.checker.settings.referee && pending.oracle == Oracle::Referee;
        if !is_refereed
            || !pending.mismatch.may_have_a_cause()
            || pending.is_fatal()
            || pending.steps.is_empty()
            || self.checker.must_stop()
        {
            return self.queue.cases.push(pending);
        }
        match self.checker.diagnose(&self.probed.profile, &pending) {
            Diagnosis::Explained(explanation) if !self.checker.settings.keeps_own_cases => {
                self.explained += u64::from(pending.is_bug());
                self.count_to_causes(&explanation, pending.failing);
                self.offer_as_sample(
                    &explanation,
                    PendingCase { is_explained: true, confirmed: true, ..pending },
                );
            }
            Diagnosis::Explained(_) | Diagnosis::Unconfirmed => {
                pending.is_explained = true;
                self.queue.cases.push(pending);
            }
            Diagnosis::WrongCalls(calls) => {
                self.explained += 1;
                self.queue.cases.extend(calls);
            }
            Diagnosis::New => self.queue.cases.push(pending),
        }
    }

    fn count_to_causes(&mut self, explanation: &Explanation<L::Model>, failing: &'s FailingCase<L>) {
        for witness in explanation.causes.iter().filter_map(|model| self.probed.findings.get(model.name())) {
            if !self.ledger.is_known(&witness.signature) {
                self.ledger.file(failing.as_original_of(witness.clone()));
            }
            self.ledger.count(&witness.signature, failing);
        }
    }

    fn offer_as_sample(&mut self, explanation: &Explanation<L::Model>, pending: PendingCase<'s, L>) {
        let is_weak = explanation.is_weak;
        if !is_weak && !pending.failing.origin.round.is_multiple_of(ROUNDS_BETWEEN_SAMPLES) {
            return;
        }
        let Some(model) = explanation.causes.last() else { return };
        let rank = |is_weak: bool, case: &PendingCase<L>| (!is_weak, case.weight);
        if self
            .samples
            .get(model.name())
            .is_none_or(|(was_weak, kept)| rank(is_weak, &pending) < rank(*was_weak, kept))
        {
            self.samples.insert(model.name(), (is_weak, pending));
        }
    }

    /// Equal answers can be chance. What a model no longer explains once it is small, is new.
    fn reduce_samples(&mut self, budget: u64) {
        let limit = self.checker.spent.saturating_add(budget);
        let mut samples: Vec<_> = std::mem::take(&mut self.samples).into_values().collect();
        samples.sort_by_key(|(is_weak, case)| (!is_weak, case.failing.origin));
        for (_, sample) in samples {
            if self.checker.spent < limit && !self.checker.must_stop() {
                self.checker.origin = sample.failing.origin;
                self.reduce_and_file(&sample, false);
            }
        }
    }

    fn reduce_within(&mut self, budget: u64, is_wanted: impl Fn(&Queue<L>, &PendingCase<L>) -> bool) {
        let limit = self.checker.spent.saturating_add(budget);
        while self.checker.spent < limit
            && !self.checker.must_stop()
            && let Some(pending) = self.queue.take_next(&is_wanted)
        {
            self.reduce_pending(pending);
            for waiting in std::mem::take(&mut self.queue.cases) {
                match self.finding_without_reduction(&waiting) {
                    Some(signature) => self.ledger.count(&signature, waiting.failing),
                    None => self.queue.cases.push(waiting),
                }
            }
        }
    }

    /// The finding that a case belongs to as it stands.
    fn finding_without_reduction(&self, pending: &PendingCase<L>) -> Option<Signature> {
        let signature = &pending.signature;
        let has_its_trigger = |(class, trigger, known): &&(String, FeatureNames, Signature)| {
            (known.verdict, known.kind) == (signature.verdict, signature.kind)
                && *class == error_class(&pending.mismatch)
                && trigger.is_subset(&pending.features)
        };
        if let Some((.., known)) = self.errors.iter().find(has_its_trigger) {
            return Some(known.clone());
        }
        let is_the_same = |known: &&Signature| match pending.is_bug() && pending.mismatch.kind != Kind::Hang {
            true => {
                *known == signature || pending.is_call && self.reduced_calls.get(signature) == Some(known)
            }
            // A note can be put down to any one of the freedoms that could explain it, and a hang is not tried twice.
            false => {
                (known.verdict, known.kind) == (signature.verdict, signature.kind)
                    && known.constructs.iter().all(|name| signature.constructs.contains(name))
            }
        };
        self.ledger.findings().map(|finding| &finding.signature).find(is_the_same).cloned()
    }

    fn reduce_pending(&mut self, mut pending: PendingCase<'s, L>) {
        self.checker.origin = pending.failing.origin;
        let mut traced = self.trace(&mut pending);
        if matches!(traced, Err(Untraced::Retracted(_) | Untraced::Unreduced { is_flaky: true, .. }))
            && self.checker.move_to_unsliced(&mut pending)
        {
            traced = self.trace(&mut pending);
        }
        match traced {
            Ok(()) => {}
            Err(Untraced::Unreduced { result, is_flaky }) => {
                let signature =
                    self.ledger.file(self.checker.unreduced_finding(pending.failing, result, is_flaky));
                self.ledger.count(&signature, pending.failing);
            }
            Err(Untraced::Retracted(why)) => {
                // Its symptom is still owed a case that recurs.
                self.queue.turns.remove(&pending.symptom);
                self.ledger.retract(pending.failing, why);
            }
            Err(Untraced::Stopped) => self.queue.cases.push(pending),
        }
    }

    /// Confirms the case, reduces it, and files what comes of it.
    fn trace(&mut self, pending: &mut PendingCase<'s, L>) -> Result<(), Untraced<L>> {
        if !pending.confirmed {
            let (result, is_flaky) = match self.confirm(pending.failing) {
                Err(Untraced::Retracted(why)) => {
                    return self.reduce_unsteady(pending).ok_or(Untraced::Retracted(why));
                }
                confirmed => confirmed?,
            };
            if let Some(again) = result.as_ref().and_then(|result| result.mismatch()) {
                pending.mismatch = again.clone();
            }
            if is_flaky {
                return self.reduce_flaky(pending).ok_or(Untraced::Unreduced { result, is_flaky });
            }
            // The print of a user's query may not fail as their text does.
            if pending.failing.written_text.is_some() && result.is_some() {
                let printed = self.checker.try_case(&pending.case(), pending.oracle, &pending.mismatch);
                pending.mismatch =
                    printed.store_result.mismatch.ok_or(Untraced::Unreduced { result, is_flaky })?;
            }
        }
        // A server that lost its data for a moment misleads one reduction, but hardly two.
        for _ in 0..if pending.mismatch.kind == Kind::Hang { 1 } else { 2 } {
            if self.reduce_and_file(pending, false).is_some() {
                return Ok(());
            }
            self.checker.forget_replies();
        }
        if self.checker.must_stop() {
            return Err(Untraced::Stopped);
        }
        let (result, _) = self.confirm(pending.failing)?;
        let is_flaky = pending.mismatch.kind != Kind::Hang;
        self.reduce_flaky(pending).ok_or(Untraced::Unreduced { result, is_flaky })
    }

    /// A wrong sort depends on the order in which rows arrive, which a smaller case may settle.
    fn reduce_unsteady(&mut self, pending: &PendingCase<'s, L>) -> Option<()> {
        (pending.mismatch.deviation == Deviation::Order).then(|| self.reduce_and_file(pending, false))?
    }

    /// Several tries at each step are worth their cost only to rid a case of the user's data.
    fn reduce_flaky(&mut self, pending: &PendingCase<'s, L>) -> Option<()> {
        let is_worth_it = self.checker.settings.is_private && pending.mismatch.kind != Kind::Hang;
        self.reduce_unsteady(pending).or_else(|| is_worth_it.then(|| self.reduce_and_file(pending, true))?)
    }

    /// `None` if the reduced case does not fail again in the same way.
    fn reduce_and_file(&mut self, pending: &PendingCase<'s, L>, is_flaky: bool) -> Option<()> {
        let (mut reduced, oracle) = self.reduce(pending, is_flaky);
        reduced.complete &= !is_flaky;
        let Reduced { case, mismatch, complete } = &reduced;
        let mut signature =
            if *complete { Signature::of(case, mismatch) } else { Signature::coarse(case, mismatch) };
        let may_be_explained = oracle == Oracle::Referee
            && mismatch.verdict == Verdict::Bug
            && !pending.is_fatal()
            && !self.probed.findings.is_empty();
        let explanation =
            may_be_explained.then(|| self.checker.explain(&self.probed.profile, case, mismatch)).flatten();
        match &explanation {
            Some(explanation) if !self.checker.settings.keeps_own_cases => {
                self.count_to_causes(explanation, pending.failing);
                return Some(());
            }
            Some(explanation) => {
                signature.cause = explanation.causes.last().map(|model| model.name().to_owned())
            }
            None => {}
        }
        if !self.ledger.is_known(&signature) {
            let mut finding = self.checker.reduced_finding(pending.failing, oracle, &reduced, is_flaky)?;
            finding.signature.cause = signature.cause.clone();
            if finding.signature != signature {
                return None;
            }
            self.ledger.file(finding);
        }
        self.ledger.count(&signature, pending.failing);
        let telling = L::telling_features(&case.steps);
        // A cause may go by other constructs before the reducer has put one for another.
        let as_met = &telling & &pending.features;
        self.queue.reduced.extend([(mismatch.kind, telling), (mismatch.kind, as_met.clone())]);
        if *complete && !as_met.is_empty() && !error_class(mismatch).is_empty() {
            self.errors.push((error_class(mismatch), as_met, signature));
        } else if pending.is_call {
            self.reduced_calls.insert(pending.signature.clone(), signature);
        } else if *complete && pending.is_bug() && !pending.is_fatal() && !as_met.is_empty() {
            self.queue_other_cause(pending, &as_met);
        }
        Some(())
    }

    /// Reducing loses all causes but one. If the case can fail without the constructs of that one, it has another.
    fn queue_other_cause(&mut self, pending: &PendingCase<'s, L>, without: &FeatureNames) {
        let profile = (!pending.is_explained).then_some(&self.probed.profile);
        // The first cut that still fails will do.
        let criterion =
            Criterion { oracle: pending.oracle, profile, without, is_flaky: false, is_known: &|_| true };
        let Reduced { case, mismatch, .. } =
            self.checker.reduce(pending.case(), pending.mismatch.clone(), criterion);
        let other = PendingCase {
            is_explained: pending.is_explained,
            ..pending.moved_to(case, pending.oracle, mismatch)
        };
        if other.weight < pending.weight {
            self.queue.cases.push(other);
        }
    }

    /// With the oracle by which the reduced case fails.
    fn reduce(&mut self, pending: &PendingCase<'s, L>, is_flaky: bool) -> (Reduced<L>, Oracle) {
        let is_known = &|signature: &Signature| self.ledger.is_known(signature);
        let profile = (!pending.is_explained).then_some(&self.probed.profile);
        let criterion =
            Criterion { oracle: pending.oracle, profile, without: &FeatureNames::new(), is_flaky, is_known };
        let reduced = self.checker.reduce(pending.case(), pending.mismatch.clone(), criterion);
        if self.checker.may_go_to_referee(pending.oracle) {
            // The referee may be able to tell which of the small queries is wrong, where it could not of the large.
            let mut small = pending.moved_to(reduced.case.clone(), pending.oracle, reduced.mismatch.clone());
            self.checker.narrow(&mut small);
            if small.oracle == Oracle::Referee {
                return self.reduce(&small, is_flaky);
            }
        }
        (reduced, pending.oracle)
    }

    /// The lease has repeated a hang already.
    fn confirm(&mut self, failing: &FailingCase<L>) -> Result<Confirmed<L>, Untraced<L>> {
        if failing.mismatch.kind == Kind::Hang {
            return Ok((None, false));
        }
        let FailingCase { oracle, mismatch, origin: Origin { round, step }, written_text, .. } = failing;
        let what = if mismatch.deviation == Deviation::Failed { "a failure" } else { "a wrong answer" };
        let retracted =
            |why: &str| Untraced::Retracted(format!("{what} in round {round}, step {step} {why}"));
        match self.checker.confirm(&failing.case(), written_text.as_deref(), *oracle, mismatch) {
            Recurrence::Steady(result) => Ok((Some(result), false)),
            Recurrence::Flaky(result) => Ok((Some(result), true)),
            Recurrence::Never(_) => Err(retracted(&format!("did not recur in {TRIES} tries"))),
            Recurrence::Unknown if self.checker.must_stop() => Err(Untraced::Stopped),
            Recurrence::Unknown => Err(retracted("could not be tried again")),
        }
    }

    /// Gives the cases that are left one finding for each coarse signature, with its smallest case.
    pub fn keep_the_rest(&mut self) {
        let mut left = std::mem::take(&mut self.queue.cases);
        left.retain(|pending| !self.ledger.is_counted(pending.failing));
        left.sort_by_key(|pending| (pending.weight, pending.failing.origin));
        let mut groups: BTreeMap<_, Vec<&FailingCase<L>>> = BTreeMap::new();
        left.iter().for_each(|it| groups.entry(it.failing.coarse_signature()).or_default().push(it.failing));
        groups.values().for_each(|members| self.keep_unreduced(members));
    }

    /// Files the first of them that recurs, and counts the later ones to it.
    fn keep_unreduced(&mut self, members: &[&'s FailingCase<L>]) {
        for (position, failing) in members.iter().enumerate() {
            let is_fatal = matches!(failing.mismatch.kind, Kind::Crash | Kind::Hang);
            let finding = match self.confirm(failing) {
                Ok((result, is_flaky)) | Err(Untraced::Unreduced { result, is_flaky }) => {
                    self.checker.unreduced_finding(failing, result, is_flaky)
                }
                // The lease has seen a crash or a hang recur.
                Err(Untraced::Stopped) if is_fatal || self.checker.is_reliable() => {
                    self.checker.unreduced_finding(failing, None, false)
                }
                Err(Untraced::Stopped) => {
                    let why = "a mismatch could not be confirmed, since the store was lost";
                    members[position..]
                        .iter()
                        .for_each(|failing| self.ledger.retract(failing, why.to_owned()));
                    let note = self.checker.unconfirmed_note(failing);
                    self.ledger.file(Finding { count: (members.len() - position) as u64, ..note });
                    return;
                }
                Err(Untraced::Retracted(why)) => {
                    self.ledger.retract(failing, why);
                    continue;
                }
            };
            let signature = self.ledger.file(finding);
            return members[position..].iter().for_each(|failing| self.ledger.count(&signature, failing));
        }
    }
}
