//! One round, from its seed to its findings.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;
use std::sync::mpsc::sync_channel;
use std::thread;

use super::*;
use crate::finding::{Finding, Oracle, Origin, Tally};
use crate::sparql::{Dataset, SharedCase};

/// Triage follows every so many queries, so that memory does not grow with the length of a round.
const QUERIES_IN_A_LEG: usize = 1000;
/// Threads hand generated queries over in batches, to wake each other less often.
const QUERIES_IN_A_BATCH: usize = 20;

pub struct RoundResult {
    pub number: u64,
    /// Whether it is all that this round gives in any run of the campaign.
    pub whole: bool,
    pub tally: Tally,
    pub findings: Vec<Finding>,
    pub files: Vec<FileVerdict>,
    pub faults: Vec<String>,
}

struct Playing<'c> {
    crew: &'c Crew,
    number: u64,
    data: Arc<Dataset>,
    source: Source,
    plain: Option<Arc<View>>,
    bench: Bench,
    harvest: Harvest,
    findings: BTreeMap<String, Finding>,
}

pub fn play_round(crew: &Crew, number: u64) -> RoundResult {
    let mut script = crew.workload.script(number);
    if !crew.targets.iter().any(|target| target.tests_updates()) {
        script.leave_out_updates();
    }
    let (data, source, plain) = (script.data.clone(), script.source, script.plain_view());
    let queries_in_a_batch = match (source, crew.pace) {
        // They are few and may be slow.
        (Source::User, _) => 1,
        // Few enough for their rows to stay in the core's cache.
        (Source::Generator, Pace::InTurns) => 5,
        (Source::Generator, _) => QUERIES_IN_A_BATCH,
    };
    let mut deliveries = Deliveries::new(script, queries_in_a_batch);
    let play = |deliveries: &mut dyn Iterator<Item = Delivery>| {
        let (bench, (harvest, findings)) = (crew.take_bench(source), Default::default());
        let mut playing = Playing { crew, number, data, source, plain, bench, harvest, findings };
        playing.play(deliveries);
        playing
    };
    let mut playing = match crew.pace {
        Pace::InTurns => play(&mut deliveries),
        Pace::Overlapped => made_ahead(&mut deliveries, 8, play),
        Pace::FarAhead => made_ahead(&mut deliveries, QUERIES_IN_A_LEG / QUERIES_IN_A_BATCH, play),
    };
    playing.harvest.faults.extend(deliveries.faults);
    playing.result()
}

/// Has another thread keep so many deliveries ready.
fn made_ahead<T>(
    deliveries: &mut Deliveries,
    ahead: usize,
    consume: impl FnOnce(&mut dyn Iterator<Item = Delivery>) -> T,
) -> T {
    thread::scope(|scope| {
        let (sender, receiver) = sync_channel(ahead);
        let generator = spawn(scope, "generator", move || deliveries.all(|it| sender.send(it).is_ok()));
        let result = consume(&mut receiver.into_iter());
        join(generator);
        result
    })
}

impl Playing<'_> {
    fn play(&mut self, deliveries: impl Iterator<Item = Delivery>) {
        let mut deliveries = deliveries.peekable();
        let rules = Rules { oracles: &self.crew.workload.plan.oracles, stop: &self.crew.stop };
        if !self.must_end() {
            self.load(true);
        }
        while deliveries.peek().is_some() && !self.must_end() {
            let is_updates = |delivery: &Delivery| matches!(delivery, Delivery::Updates(_));
            if let Some(Delivery::Updates(sequence)) = deliveries.next_if(is_updates) {
                let start = (&self.data, self.source);
                let found =
                    UpdatePhase::new(self.number, &sequence, start, &mut self.bench.seats, rules).run();
                self.harvest.add(found);
            } else {
                let mut taken = 0;
                let leg = std::iter::from_fn(|| {
                    let goes_on = taken < QUERIES_IN_A_LEG && !rules.stop.ends_testing();
                    let Delivery::Queries(items) = deliveries.next_if(|it| goes_on && !is_updates(it))?
                    else {
                        return None;
                    };
                    taken += items.len();
                    Some(items)
                });
                self.ask(leg, rules);
                if deliveries.peek().is_some_and(is_updates) {
                    // Triage would replace the data that the updates start from.
                    continue;
                }
            }
            self.triage();
        }
        self.triage();
    }

    fn must_end(&mut self) -> bool {
        let all_gone = self.bench.seats.iter().all(|seat| seat.target().dropped().is_some());
        self.harvest.cut_short |= all_gone || self.crew.stop.ends_testing();
        self.harvest.cut_short
    }

    /// A read-only store holds all the data, whatever sample the queries were made from.
    fn scenes(&self) -> Vec<SharedCase> {
        let whole = self.crew.workload.whole.as_ref();
        let data = |seat: &Seat| whole.filter(|_| seat.target().is_read_only()).unwrap_or(&self.data).clone();
        self.bench.seats.iter().map(|seat| SharedCase { data: data(seat), steps: Vec::new() }).collect()
    }

    /// Gives the round's data to each store that does not hold it.
    fn load(&mut self, on_trial: bool) {
        let scenes = self.scenes();
        let seats = self.bench.seats.iter_mut().zip(&scenes).enumerate();
        let loads =
            side_by_side(seats.filter(|(_, (seat, scene))| !seat.holds(&scene.data)), |(store, it)| {
                (store, it.0.load(&it.1.data))
            });
        for (store, loaded) in loads.into_iter().filter(|_| on_trial && !self.crew.stop.is_interrupted()) {
            let seat = &self.bench.seats[store];
            self.harvest.count_failure(seat, loaded.as_ref().err());
            if loaded.as_ref().is_ok_and(|holding| holding.mismatches.is_empty()) {
                continue;
            }
            let origin = Origin { round: self.number, step: 0 };
            let place = Place { origin, scene: &scenes[store], file: None };
            let (outcome, mismatches) = loading_outcome(&scenes[store].data, loaded);
            for mismatch in mismatches {
                let outcome = outcome.clone();
                let miss =
                    Miss { oracle: Oracle::Referee, step: None, written_text: None, mismatch, outcome };
                self.harvest.suspect(store, seat, place, miss);
            }
        }
        let mut views: Vec<Arc<View>> = self.plain.iter().cloned().collect();
        for seat in &mut self.bench.seats {
            seat.share(&views);
            views.extend(seat.holding().map(|holding| holding.view.clone()));
        }
    }

    fn ask(&mut self, leg: impl Iterator<Item = Vec<Item>>, rules: Rules) {
        self.load(false);
        let progress = |count| self.crew.observer.advance(count);
        let (seats, scenes) = (&self.bench.seats, &self.scenes());
        let phase = QueryPhase { round: self.number, seats, scenes, rules, progress: &progress };
        let found = if self.crew.pace == Pace::InTurns { phase.run_in_turns(leg) } else { phase.run(leg) };
        self.harvest.add(found);
    }

    fn triage(&mut self) {
        let mut suspects = std::mem::take(&mut self.harvest.suspects);
        if suspects.is_empty() {
            return;
        }
        // Threads met them in no particular order.
        suspects.sort_by_key(|suspect| (suspect.origin, suspect.store, suspect.oracle));
        let mut all = vec![0; self.bench.len()];
        suspects.iter().for_each(|suspect| all[suspect.store] += 1);
        self.bench
            .seats
            .iter_mut()
            .zip(&all)
            .filter(|(_, met)| **met > 0)
            .for_each(|(seat, _)| seat.distrust());
        let Plan { reduce, thorough, ref oracles, .. } = self.crew.workload.plan;
        let referee = oracles.referee();
        let settings = TriageSettings { reduce, every_group: thorough, referee, ..TriageSettings::default() };
        let stop = || self.crew.stop.ends_reduction();
        let triaged =
            guarded(|| triage(&mut self.bench, suspects, settings, &stop)).unwrap_or_else(|fault| {
                self.harvest.faults.push(format!("reducing: {fault}"));
                Triaged { unreduced: all, ..Triaged::default() }
            });
        for (seat, unreduced) in self.bench.seats.iter().zip(triaged.unreduced) {
            self.harvest.store(seat).unreduced += unreduced;
        }
        triaged.findings.into_iter().for_each(|finding| self.keep(finding));
    }

    fn keep(&mut self, finding: Finding) {
        match self.findings.entry(finding.id()) {
            Entry::Vacant(free) => drop(free.insert(finding)),
            Entry::Occupied(mut kept) => {
                let count = kept.get().count + finding.count;
                if finding.is_better_example_than(kept.get()) {
                    kept.insert(finding);
                }
                kept.get_mut().count = count;
            }
        }
    }

    fn result(self) -> RoundResult {
        let Harvest { tally, mut files, faults, cut_short, .. } = self.harvest;
        files.sort_by(|a, b| (&a.file, &a.store).cmp(&(&b.file, &b.store)));
        let has_all_stores = self.bench.len() == self.crew.stores_asked_for
            && self.bench.seats.iter().all(|seat| seat.target().dropped().is_none());
        let whole = has_all_stores && !cut_short && !self.crew.stop.is_interrupted();
        let findings = self.findings.into_values().collect();
        RoundResult { number: self.number, whole, tally, findings, files, faults }
    }
}
