//! The workload as the runner sees it.

use std::sync::Arc;

use super::files::write_round;
use super::fingerprint::generator_fingerprint;
use super::play::play_round;
use super::threading::Threading;
use super::untested::{never_sent, sent_too_late};
use super::workload::Workload;
use crate::finding::{Summary, Untested};
use crate::language::{CampaignState, CommandError, Plan, RoundResult, RoundSource};
use crate::sparql::judge::Sparql;
use crate::sparql::store::Target;
use crate::text::Remark;
use std::path::Path;

impl RoundSource<Sparql> for Workload {
    fn new(plan: Plan) -> Result<Self, String> {
        Workload::new(plan)
    }

    fn plan(&self) -> &Plan {
        &self.plan
    }

    fn rounds(&self) -> Option<u64> {
        Workload::rounds(self)
    }

    fn queries_in(&self, round: u64) -> u64 {
        Workload::queries_in(self, round)
    }

    fn fingerprint(&self) -> Option<String> {
        Workload::fingerprint(self)
    }

    fn generator_fingerprint(&self) -> Result<String, String> {
        generator_fingerprint(self)
    }

    fn write_round(&self, round: u64, folder: &Path) -> Result<(), CommandError> {
        write_round(self, round, folder)
    }

    fn play_round(&self, campaign: &CampaignState<Sparql>, round: u64) -> RoundResult<Sparql> {
        play_round(self, campaign, round)
    }

    fn prepare(&mut self, campaign: &CampaignState<Sparql>, rounds: usize, jobs: usize) {
        self.threading = Threading::of(&campaign.targets, rounds, jobs);
        self.probe_1_2(campaign);
        self.check_read_only_stores(campaign);
    }

    fn remarks(&self) -> &[Remark] {
        &self.remarks
    }

    fn unreadable(&self) -> &[Untested] {
        self.own.as_ref().map_or(&[], |own| &own.untested)
    }

    fn never_sent(&self, targets: &[Arc<Target>]) -> Vec<Untested> {
        never_sent(self, targets)
    }

    fn sent_too_late(&self, summary: &Summary) -> Vec<Untested> {
        sent_too_late(self, summary)
    }
}
