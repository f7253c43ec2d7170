//! The workload as the runner sees it.

use std::path::Path;
use std::sync::Arc;

use super::play::play_round;
use super::workload::Workload;
use crate::cypher::judge::Cypher;
use crate::cypher::store::Target;
use crate::finding::{Notation, Summary, Untested};
use crate::language::{
    CampaignState, CommandError, OpenStore, Plan, RoundResult, RoundSource, number_width, unsent_updates,
    write_generated,
};

impl RoundSource<Cypher> for Workload {
    fn new(plan: Plan) -> Result<Self, String> {
        Workload::read(plan)
    }

    fn plan(&self) -> &Plan {
        &self.plan
    }

    fn rounds(&self) -> Option<u64> {
        if self.is_one_round() { Some(1) } else { self.plan.rounds }
    }

    fn queries_in(&self, _: u64) -> u64 {
        self.steps()
    }

    fn fingerprint(&self) -> Option<String> {
        self.digest_of_files()
    }

    fn generator_fingerprint(&self) -> Result<String, String> {
        Ok(self.digest_of_generator())
    }

    /// Files are numbered by their place in the round, which is the `step` of a finding's origin.
    fn write_round(&self, round: u64, folder: &Path) -> Result<(), CommandError> {
        let (mut script, width) = (self.script(round), number_width(self.steps()));
        write_generated(folder, Cypher::DATA_FILE, &script.graph.to_string())?;
        script.queries.try_for_each(|test| {
            let folder = folder.join(if test.query.writes() { "updates" } else { "queries" });
            write_generated(
                &folder,
                &format!("{:0width$}.cypher", test.number),
                &Cypher::print_step(&test.query),
            )
        })
    }

    fn play_round(&self, campaign: &CampaignState<Cypher>, round: u64) -> RoundResult<Cypher> {
        play_round(self, campaign, round)
    }

    fn unreadable(&self) -> &[Untested] {
        &self.unreadable
    }

    fn never_sent(&self, targets: &[Arc<Target>]) -> Vec<Untested> {
        const WHY: &str = "updates are off for this store; `updates = true` turns them on";
        let writes = self.own.iter().flatten().filter(|(_, query)| query.writes());
        let writes = writes.map(|(name, _)| name.display().to_string()).collect();
        let refusing = targets.iter().filter(|it| !it.tests_updates()).map(|it| (&*it.info().name, WHY));
        [self.unreadable.clone(), unsent_updates(&self.plan, writes, refusing)].concat()
    }

    fn sent_too_late(&self, summary: &Summary) -> Vec<Untested> {
        let sent = summary.rounds_begun.values().max().filter(|_| summary.rounds_done.count() == 0);
        let unsent = self.own.iter().flatten().skip(sent.map_or(usize::MAX, |sent| *sent as usize));
        unsent.map(|(name, _)| Untested::file(name, "the time was up; --resume goes on here")).collect()
    }
}
