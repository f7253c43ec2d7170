//! A plan with its inputs read: it knows what each round sends.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::plan::Plan;
use super::round_log::RoundResult;
use super::state::CampaignState;
use super::stores::StoreKinds;
use crate::finding::{Summary, Untested};
use crate::text::Remark;

/// What ends a command early.
pub enum CommandError {
    /// Bad input, or a file that cannot be written.
    Usage(String),
    /// No answer could be given.
    Untested(String),
    /// In rd2's own code.
    Panic(String),
}

pub trait RoundSource<L: StoreKinds>: Sized + Send + Sync + 'static {
    /// The error is for the user: a file, a name or a flag that is wrong.
    fn new(plan: Plan) -> Result<Self, String>;
    fn plan(&self) -> &Plan;
    /// `None` if only time ends the run.
    fn rounds(&self) -> Option<u64>;
    fn queries_in(&self, round: u64) -> u64;
    /// Changes whenever the user's data or queries do. `None` if the user gave none.
    fn fingerprint(&self) -> Option<String>;
    /// A digest of what the generator makes. It is the same for all shards, stores and lengths of a run.
    fn generator_fingerprint(&self) -> Result<String, String>;
    /// Writes what a round sends, for `rd2 gen`.
    fn write_round(&self, round: u64, folder: &Path) -> Result<(), CommandError>;
    /// Sends it. Workers call this side by side, and each takes its own leases.
    fn play_round(&self, campaign: &CampaignState<L>, round: u64) -> RoundResult<L>;

    /// Comes once, before so many rounds are played by so many workers.
    fn prepare(&mut self, _campaign: &CampaignState<L>, _rounds: usize, _jobs: usize) {}
    /// What the user is to be told about how the files were read.
    fn remarks(&self) -> &[Remark] {
        &[]
    }
    /// The user's files that no store gets.
    fn unreadable(&self) -> &[Untested] {
        &[]
    }
    /// Those, and all else that the user asked for and these stores will not get.
    fn never_sent(&self, targets: &[Arc<L::Target>]) -> Vec<Untested>;
    /// The user's files that the time budget kept from every round.
    fn sent_too_late(&self, _summary: &Summary) -> Vec<Untested> {
        Vec::new()
    }
}

/// The updates that the user asked for and does not get: the `own` ones by name, and those of `--update-num`.
/// `refusing` are the stores that take none, each with why.
pub fn unsent_updates<'a>(
    plan: &Plan,
    mut own: Vec<String>,
    refusing: impl Iterator<Item = (&'a str, &'a str)>,
) -> Vec<Untested> {
    let mut untested = Vec::new();
    if plan.updates.is_some_and(|count| count > 0) {
        let name = "--update-num".to_owned();
        if plan.own_queries.is_empty() {
            own.push(name);
        } else {
            let reason = "no updates are generated beside --queries".to_owned();
            untested.push(Untested { name, store: None, reason });
        }
    }
    for (store, reason) in refusing {
        let on_store = |name| Untested { name, store: Some(store.into()), reason: reason.into() };
        untested.extend(own.iter().cloned().map(on_store));
    }
    untested
}

/// For [`RoundSource::write_round`].
pub fn write_generated(folder: &Path, name: &str, text: &str) -> Result<(), CommandError> {
    let file = folder.join(name);
    // Only the first file of a folder needs the second try.
    let written =
        fs::write(&file, text).or_else(|_| fs::create_dir_all(folder).and_then(|()| fs::write(&file, text)));
    written.map_err(|error| CommandError::Usage(format!("cannot write {}: {error}", file.display())))
}

/// Of the numbers in the names of generated files.
pub fn number_width(most: u64) -> usize {
    most.to_string().len().max(4)
}
