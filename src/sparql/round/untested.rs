//! What the user asked for and a run leaves out as a whole. Single requests are counted where they fail.

use std::sync::Arc;

use super::own_queries::name_of;
use super::workload::Workload;
use crate::finding::{Summary, Untested};
use crate::language::unsent_updates;
use crate::sparql::store::Target;

/// What is known at the start.
pub fn never_sent(workload: &Workload, targets: &[Arc<Target>]) -> Vec<Untested> {
    let updates = workload.own.iter().flat_map(|own| &own.updates).map(|update| update.place.to_string());
    let refusing =
        targets.iter().filter(|target| !target.tests_updates() || target.is_read_only()).map(|target| {
            let reason = match target.is_read_only() {
                true => "the store is read-only",
                false => "updates are off for this store; `updates = true` and an `update` URL turn them on",
            };
            (target.info().name.as_str(), reason)
        });
    let unreadable = workload.own.iter().flat_map(|own| &own.untested).cloned();
    unreadable.chain(unsent_updates(&workload.plan, updates.collect(), refusing)).collect()
}

/// The user's files that the time budget kept from every round.
pub fn sent_too_late(workload: &Workload, summary: &Summary) -> Vec<Untested> {
    let Some(own) = &workload.own else { return Vec::new() };
    // On the user's data only round 0 sends them.
    let sends_them = |round: &u64| workload.whole.is_none() || *round == 0;
    let was_done = match workload.whole {
        Some(_) => summary.rounds_done.contains(0),
        None => summary.rounds_done.count() > 0,
    };
    if was_done {
        return Vec::new();
    }
    let begun = summary.rounds_begun.iter().filter(|(round, _)| sends_them(round));
    let Some(sent) = begun.map(|(_, sent)| *sent as usize).max() else {
        return Vec::new();
    };
    let queries = own.queries.iter().skip(sent).map(|query| &query.place);
    let files = queries.chain(own.updates.iter().map(|update| &update.place));
    files.map(|place| Untested::file(&name_of(place), "the time was up; --resume goes on here")).collect()
}
