//! One round, from its seed to its findings.

use std::collections::BTreeMap;
use std::sync::{MutexGuard, TryLockError};

use super::results::{count_query, record_violation};
use super::workload::{Script, Workload};
use crate::cypher::check::{StoreRun, StoreSet, TestQuery, compare_stores};
use crate::cypher::judge::Cypher;
use crate::cypher::store::Lease;
use crate::cypher::syntax::Features;
use crate::finding::Origin;
use crate::language::{CampaignState, Extent, RoundLog, RoundResult, TestResults};
use crate::runtime::{catch_panic, lock, side_by_side};
use crate::triage::{ATTEMPTS, Leases};

/// Triage follows every so many queries, so that memory does not grow with the length of a round.
const QUERIES_IN_A_LEG: usize = 1100;
/// The stores answer so many side by side, and then they are compared.
const QUERIES_IN_A_BATCH: usize = 50;

struct RoundState<'c> {
    campaign: &'c CampaignState<Cypher>,
    number: u64,
    stores: &'c mut StoreSet,
    log: RoundLog<'c, Cypher>,
    /// The number of the first query that has not been sent.
    next_query: u64,
    is_out_of_time: bool,
    /// For each store, the reading queries and the writes that needed a feature which it lacks.
    unsupported: Vec<[u64; 2]>,
}

/// A round during which a store was disturbed is played again from its start, since it is the same every time.
pub fn play_round(workload: &Workload, campaign: &CampaignState<Cypher>, number: u64) -> RoundResult<Cypher> {
    let first_query = campaign.rounds_begun.get(&number).copied().unwrap_or(0);
    let script = || {
        let Script { graph, queries } = workload.script(number);
        Script { graph, queries: Box::new(queries.skip(first_query as usize)) }
    };
    let mut first = script();
    let takes_turns = campaign.targets.iter().any(|target| target.has_one_graph());
    let _turn = takes_turns.then(|| await_turn(workload, campaign, &mut first));
    let mut stores = StoreSet::new(campaign.targets.iter().filter(|it| campaign.why_dropped(it).is_none()));
    let (mut seen, mut next, mut attempts) = (TestResults::<Cypher>::default(), first, 0);
    loop {
        let mut round = RoundState {
            campaign,
            number,
            unsupported: vec![[0; 2]; stores.len()],
            stores: &mut stores,
            log: RoundLog::new(campaign, number),
            next_query: first_query,
            is_out_of_time: false,
        };
        round.play(workload, next);
        let reached =
            if workload.own.is_some() { Extent::UpTo(round.next_query) } else { Extent::Unfinished };
        let mut result = round.log.finish(round.stores, round.is_out_of_time.then_some(reached));
        let mut is_sound = true;
        attempts += 1;
        for store in 0..stores.len() {
            for what in std::mem::take(&mut stores.leases[store].retried) {
                seen.note_disturbance(stores.info(store), what);
            }
            let Some(what) = stores.take_disturbance(store) else { continue };
            if attempts >= ATTEMPTS {
                campaign.lose(
                    &stores.info(store).name,
                    format!("{what}. Test it while nothing else writes to it"),
                );
            }
            seen.note_disturbance(stores.info(store), what);
            is_sound = false;
        }
        if is_sound {
            result.tally.add(&seen.tally);
            return result;
        }
        stores = StoreSet::new(campaign.targets.iter().filter(|it| campaign.why_dropped(it).is_none()));
        next = script();
    }
}

/// Makes the first queries meanwhile.
fn await_turn<'w>(
    workload: &'w Workload,
    campaign: &CampaignState<Cypher>,
    script: &mut Script,
) -> MutexGuard<'w, ()> {
    let mut ahead = Vec::new();
    let turn = loop {
        match workload.turn.try_lock() {
            Ok(turn) => break turn,
            Err(TryLockError::Poisoned(turn)) => break turn.into_inner(),
            Err(TryLockError::WouldBlock) => {}
        }
        let has_room = ahead.len() < QUERIES_IN_A_LEG && !campaign.stop.ends_testing();
        match has_room.then(|| script.queries.next()).flatten() {
            Some(test) => ahead.push(test),
            None => break lock(&workload.turn),
        }
    };
    let rest = std::mem::replace(&mut script.queries, Box::new(std::iter::empty()));
    script.queries = Box::new(ahead.into_iter().chain(rest));
    turn
}

impl RoundState<'_> {
    fn play(&mut self, workload: &Workload, script: Script) {
        self.send(script, &vec![true; self.stores.len()], true);
        let mut groups = BTreeMap::<_, Vec<bool>>::new();
        for (store, lease) in self.stores.leases.iter().enumerate() {
            let key = (lease.target.lacks().0, self.unsupported[store]);
            groups.entry(key).or_insert_with(|| vec![false; self.stores.len()])[store] = true;
        }
        for ((lacks, skipped), takes_part) in groups {
            if skipped != [0; 2] && workload.own.is_none() {
                self.send(workload.substitutes(self.number, &Features(lacks), skipped), &takes_part, false);
            }
        }
    }

    /// Of a script that `is_planned`, and not one of substitutes, one batch is sent however little time is left,
    /// so that resuming always advances.
    fn send(&mut self, Script { graph, queries }: Script, takes_part: &[bool], is_planned: bool) {
        let mut is_first = is_planned;
        if self.must_end(is_first) {
            return;
        }
        let origin = Origin { round: self.number, step: 0 };
        for (store, run) in self.each(takes_part, |lease| StoreRun::of_loading(lease, &graph)) {
            record_violation(
                &mut self.log.results,
                (self.stores.info(store), store),
                origin,
                (&graph, None),
                run,
            );
        }
        let (mut queries, mut in_leg) = (queries.peekable(), 0);
        while queries.peek().is_some() && !self.must_end(std::mem::take(&mut is_first)) {
            let batch: Vec<_> = queries.by_ref().take(QUERIES_IN_A_BATCH).collect();
            self.ask(&batch, takes_part);
            self.campaign.observer.advance(if is_planned { batch.len() as u64 } else { 0 });
            in_leg += batch.len();
            if in_leg >= QUERIES_IN_A_LEG {
                in_leg = 0;
                self.triage();
            }
        }
        self.triage();
    }

    fn must_end(&mut self, is_first: bool) -> bool {
        let stores = 0..self.stores.len();
        self.log.results.cut_short |= self.campaign.stop.is_cut_off()
            || stores.clone().all(|store| self.stores.is_dropped(store))
            || stores.clone().any(|store| self.stores.is_disturbed(store));
        self.is_out_of_time |= !is_first && self.campaign.stop.ends_testing();
        self.log.results.cut_short || self.is_out_of_time
    }

    /// Side by side, unless two stores are one database.
    fn each<T: Send>(
        &mut self,
        takes_part: &[bool],
        work: impl Fn(&mut Lease) -> T + Sync,
    ) -> Vec<(usize, T)> {
        let leases = &mut self.stores.leases;
        let shares = |store: usize| {
            leases[..store].iter().any(|it| it.target.shares_graph_with(&leases[store].target))
        };
        let take_turns = (0..leases.len()).any(shares);
        let chosen = leases.iter_mut().enumerate().filter(|(store, _)| takes_part[*store]);
        let work = |(store, lease): (usize, &mut Lease)| (store, work(lease));
        if take_turns { chosen.map(work).collect() } else { side_by_side(chosen, work) }
    }

    fn ask(&mut self, batch: &[TestQuery], takes_part: &[bool]) {
        let CampaignState { plan, stop, .. } = self.campaign;
        let asked = self.each(takes_part, |lease| {
            let tests = batch.iter().take_while(|_| !stop.is_cut_off());
            Vec::from_iter(tests.map(|test| catch_panic(|| StoreRun::check(lease, test, &plan.oracles))))
        });
        let mut asked: Vec<_> = asked.into_iter().map(|(store, runs)| (store, runs.into_iter())).collect();
        // The signal may have reached the stores as well.
        if stop.is_cut_off() {
            self.log.results.cut_short = true;
            return;
        }
        let (leases, results) = (&self.stores.leases, &mut self.log.results);
        for test in batch {
            let mut runs: Vec<Option<StoreRun>> = leases.iter().map(|_| None).collect();
            for (store, own) in &mut asked {
                match own.next().transpose() {
                    Ok(run) => runs[*store] = run,
                    Err(panic) => {
                        results.panics.push(format!("judging query {}: {panic}\n{}", test.number, test.text))
                    }
                }
                let is_lacking = leases[*store].target.lacking(&test.features, &test.graph).is_some();
                self.unsupported[*store][usize::from(test.query.writes())] += u64::from(is_lacking);
            }
            compare_stores(leases, test, &mut runs, &plan.oracles);
            count_query(results, leases, (self.number, test), runs, plan);
            self.next_query = test.number + 1;
        }
    }

    fn triage(&mut self) {
        let has_failed = |store: &usize| self.log.results.failing.iter().any(|it| it.store == *store);
        (0..self.stores.len()).filter(has_failed).for_each(|store| self.stores.check_data(store));
        self.log.triage(self.stores);
    }
}
