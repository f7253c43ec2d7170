//! Takes the leases of a round.

use std::sync::Arc;

use super::workload::Workload;
use crate::language::CampaignState;
use crate::sparql::check::{Author, LoadedData, StoreHandle, StoreSet};
use crate::sparql::judge::Sparql;
use crate::sparql::store::Target;

impl Workload {
    pub(super) fn probe_1_2(&self, campaign: &CampaignState<Sparql>) {
        // A store that gives no lease now is lost in its first round.
        let leases =
            campaign.targets.iter().filter(|_| self.uses_1_2).filter_map(|target| target.lease().ok());
        leases.for_each(|mut lease| _ = lease.probe_1_2());
    }

    /// Makes sure, once for the whole run, that each read-only store holds the user's data.
    pub(super) fn check_read_only_stores(&mut self, campaign: &CampaignState<Sparql>) {
        for target in campaign.targets.iter().filter(|target| target.is_read_only()) {
            let name = &target.info().name;
            match self.read_data_of(target) {
                Ok(loaded_data) => drop(self.read_only_data.insert(name.clone(), loaded_data)),
                Err(why) => campaign.lose(name, why),
            }
        }
    }

    fn read_data_of(&self, target: &Arc<Target>) -> Result<LoadedData, String> {
        let whole = self.whole.as_ref();
        let whole = whole.ok_or("it is read-only; give --data the file that it already holds")?;
        let mut handle = StoreHandle::new(target.lease().map_err(|why| why.0)?, Author::User);
        handle.load(whole).map_err(|failure| format!("{failure}; load it with the file given to --data"))
    }

    /// A lease on each store that is still in the run, taken in one order so that workers cannot deadlock.
    pub fn take_store_set(&self, campaign: &CampaignState<Sparql>, author: Author) -> StoreSet {
        let present = campaign.targets.iter().filter(|target| campaign.why_dropped(target).is_none());
        let leases = present.take_while(|_| !campaign.stop.is_cut_off()).filter_map(|target| {
            target.lease().map_err(|why| campaign.lose(&target.info().name, why.0)).ok()
        });
        let mut store_set = StoreSet::for_author(leases.collect(), author);
        for handle in &mut store_set.handles {
            if let Some(loaded_data) = self.read_only_data.get(&handle.target().info().name) {
                handle.assume(loaded_data.clone());
            }
        }
        store_set
    }
}
