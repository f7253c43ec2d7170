//! Runs a campaign's rounds on worker threads, and stores each as it ends.

use std::sync::mpsc::{RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use crate::finding::{FileError, Folder, Shard, StoreTally, Summary, Tally, Verdict};
use crate::language::{CampaignState, Extent, Observer, OpenStore, QueryLanguage, RoundResult, RoundSource};
use crate::report;
use crate::runtime::{Stop, catch_panic, stack_bytes, under_memory_limit};
use crate::server::Untestable;
use crate::triage::Profiles;

/// A run with so many panics tests too little to be worth going on with.
const MOST_PANICS: usize = 1000;

pub struct Runner<L: QueryLanguage> {
    pub workload: L::Workload,
    pub targets: Vec<Arc<L::Target>>,
    /// The stores that could not be opened, each with why.
    pub absent: Vec<(String, String)>,
    pub jobs: usize,
    pub stop: Arc<Stop>,
    pub observer: Arc<dyn Observer>,
}

/// How a run ended, beyond what its summary says.
#[derive(Default)]
pub struct Ending {
    /// Panics in rd2's own code.
    pub panics: Vec<String>,
}

type Pending = Box<dyn Iterator<Item = u64> + Send>;

/// The rounds of this shard that the folder does not hold yet.
fn pending_rounds(summary: &Summary, rounds: Option<u64>) -> Pending {
    let done = summary.rounds_done.clone();
    Box::new(rounds_of(summary.shard, rounds).filter(move |round| !done.contains(*round)))
}

/// A shard's share of so many rounds, or of endless ones.
pub fn rounds_of(shard: Option<Shard>, rounds: Option<u64>) -> impl Iterator<Item = u64> {
    let Shard { index, count } = shard.unwrap_or(Shard { index: 0, count: 1 });
    let ours = std::iter::successors(Some(index), move |round| round.checked_add(count.max(1)));
    ours.take_while(move |round| rounds.is_none_or(|rounds| *round < rounds))
}

impl<L: QueryLanguage> Runner<L> {
    /// Leaves the folder finished, with the stores still open.
    pub fn run(self, folder: &mut Folder<L>) -> Result<Ending, FileError> {
        /// Counting the queries ahead of a longer run is not worth the wait.
        const MOST_ROUNDS_COUNTED: usize = 1 << 20;
        let Runner { mut workload, targets, absent, jobs, stop, observer } = self;
        let rounds = workload.rounds();
        let pending = |folder: &Folder<L>| pending_rounds(folder.summary(), rounds);
        let ahead = pending(folder).take(MOST_ROUNDS_COUNTED);
        let (count, queries) = ahead
            .fold((0, 0u64), |(count, sum), it| (count + 1, sum.saturating_add(workload.queries_in(it))));
        let campaign = CampaignState::<L> {
            plan: workload.plan().clone(),
            is_private: workload.fingerprint().is_some(),
            stores_asked_for: targets.len() + absent.len(),
            profiles: Profiles::of_models(workload.plan().models.clone()),
            targets,
            stop,
            observer,
            rounds_begun: folder.summary().rounds_begun.clone(),
            lost: Mutex::default(),
        };
        workload.prepare(&campaign, count, jobs);
        campaign
            .targets
            .iter()
            .for_each(|target| folder.add_store(target.info(), target.unsupported_names()));
        absent.iter().for_each(|(name, why)| folder.drop_store(name, why));
        folder.add_untested(workload.never_sent(&campaign.targets));
        folder.add_remarks(workload.remarks().iter().map(|remark| remark.public.clone()));
        campaign.observer.begin((count < MOST_ROUNDS_COUNTED).then_some(queries));

        let (campaign, workload) = (Arc::new(campaign), Arc::new(workload));
        let mut ending = Ending::default();
        let collected =
            collect((&campaign, &workload), pending(folder), jobs.min(count), folder, &mut ending);
        note_dropped(&campaign, folder);
        if !campaign.stop.is_interrupted() {
            folder.add_untested(workload.sent_too_late(folder.summary()));
        }
        let Tally { stores, untested, disagreements, .. } = &folder.summary().tally;
        let has_no_gap = untested.is_empty()
            && disagreements.is_empty()
            && stores.values().all(|store| store.dropped.is_none() && store.turned_away == 0);
        let did_all = match rounds {
            Some(_) => pending(folder).next().is_none(),
            None => !campaign.stop.is_interrupted(),
        };
        collected?;
        folder.finish(did_all && has_no_gap && ending.panics.is_empty())?;
        Ok(ending)
    }
}

fn collect<L: QueryLanguage>(
    (campaign, workload): (&Arc<CampaignState<L>>, &Arc<L::Workload>),
    pending: Pending,
    workers: usize,
    folder: &mut Folder<L>,
    ending: &mut Ending,
) -> Result<(), FileError> {
    let (sender, results) = sync_channel(workers);
    let pending = Arc::new(Mutex::new(pending));
    for _ in 0..workers {
        let (campaign, workload) = (campaign.clone(), workload.clone());
        let (pending, sender) = (pending.clone(), sender.clone());
        // Not scoped, so that an interrupted run need not wait for a store that does not answer.
        let worker = thread::Builder::new().name("worker".into()).stack_size(stack_bytes());
        if let Err(error) = worker.spawn(move || work(&campaign, &workload, &pending, &sender)) {
            ending.panics.push(format!(
                "cannot start a worker: {error}{}; try a smaller --jobs",
                under_memory_limit()
            ));
            break;
        }
    }
    drop(sender);
    let mut stored = Ok(());
    loop {
        match results.recv_timeout(Duration::from_millis(200)) {
            Ok(result) if stored.is_ok() => stored = store(campaign, result, folder, ending),
            Ok(_) => {}
            Err(RecvTimeoutError::Timeout) if !campaign.stop.is_overdue() => note_dropped(campaign, folder),
            Err(_) => return stored,
        }
        if stored.is_err() || ending.panics.len() >= MOST_PANICS {
            campaign.stop.abort();
        }
    }
}

fn work<L: QueryLanguage>(
    campaign: &CampaignState<L>,
    workload: &L::Workload,
    pending: &Mutex<Pending>,
    results: &SyncSender<RoundResult<L>>,
) {
    let has_a_store = || campaign.targets.iter().any(|target| campaign.why_dropped(target).is_none());
    let next = || pending.lock().ok()?.next();
    // The first round begins however little time is left, so that resuming always advances.
    let mut is_first = true;
    while (std::mem::take(&mut is_first) || !campaign.stop.ends_testing()) && has_a_store() {
        let Some(number) = next() else { return };
        let result = catch_panic(|| workload.play_round(campaign, number)).unwrap_or_else(|panic| {
            let (tally, findings, files) = Default::default();
            RoundResult {
                number,
                extent: Extent::Unfinished,
                tally,
                findings,
                rows: None,
                files,
                panics: vec![panic.to_string()],
            }
        });
        if results.send(result).is_err() {
            return;
        }
    }
}

fn store<L: QueryLanguage>(
    campaign: &CampaignState<L>,
    result: RoundResult<L>,
    folder: &mut Folder<L>,
    ending: &mut Ending,
) -> Result<(), FileError> {
    let RoundResult { number, extent, tally, findings, rows, files, panics } = result;
    for panic in panics {
        campaign.observer.panic(number, &panic);
        ending.panics.push(format!("round {number}, {panic}"));
    }
    let is_listed = |id: &String| folder.summary().findings.iter().any(|listed| listed.id == *id);
    let new: Vec<String> = findings.iter().map(|finding| finding.id()).filter(|id| !is_listed(id)).collect();
    note_dropped(campaign, folder);
    rows.into_iter().for_each(|rows| folder.record(rows));
    let changed = match extent {
        Extent::Whole => folder.commit(Some(number), &tally, findings)?,
        Extent::UpTo(queries) => folder.commit_part((number, queries), &tally, findings)?,
        Extent::Unfinished => folder.commit(None, &tally, findings)?,
    };
    report::export(folder, &changed)?;
    files.iter().for_each(|verdict| campaign.observer.file(verdict));
    for listed in folder.summary().findings.iter().filter(|listed| new.contains(&listed.id)) {
        campaign.observer.new_finding(listed);
    }
    let listed = &folder.summary().findings;
    let bugs = listed.iter().filter(|listed| listed.verdict == Verdict::Bug).count();
    campaign.observer.stored(bugs, listed.len() - bugs);
    Ok(())
}

fn note_dropped<L: QueryLanguage>(campaign: &CampaignState<L>, folder: &mut Folder<L>) {
    // An interrupt closes the stores, which they are not to blame for.
    if campaign.stop.is_interrupted() {
        return;
    }
    for target in &campaign.targets {
        let name = &target.info().name;
        let is_noted = folder.summary().tally.stores.get(name).is_some_and(|store| store.dropped.is_some());
        if !is_noted && let Some(why) = campaign.why_dropped(target) {
            // A target that has dropped its store names it in the reason; the campaign's own reasons do not.
            let named =
                if target.dropped().is_some() { why.clone() } else { Untestable::of_store(name, &why).0 };
            campaign.observer.dropped(name, &named);
            folder.drop_store(name, &why);
        }
    }
}

/// Whether nothing at all was tested on a store.
pub fn is_idle(store: &StoreTally) -> bool {
    store.queries == 0 && store.updates == 0
}
