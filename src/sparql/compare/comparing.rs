//! The two stores as `campaign/compare/` sees them.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::causes::trace;
use super::census::count_both;
use super::examination::Examination;
use super::request::{Request, Requests};
use super::shape::shape_of;
use super::sides::Sides;
use crate::finding::{Cause, Change, ComparedQuery, ComparedStore, DataCounts, HabitSeen, Oracle, Verdict};
use crate::language::{
    ComparedFiles, Comparing, Examined, GivenQuery, Openness, Plan, Texts, UserQuery, describe,
};
use crate::sparql::check::StoreSet;
use crate::sparql::input::{DataFiles, NamedQuery, QueryFiles, Status, UserFiles};
use crate::sparql::judge::Sparql;
use crate::sparql::syntax::{Dataset, LARGE_DATA};
use crate::text::Place;
use crate::triage::{Leases, Supervisor};

/// Data up to this size is loaded again so often; larger data once, and large data never.
const SMALL_DATA: usize = 2_000;

const RELOADS: usize = 10;

impl Comparing<Sparql> for Sides {
    type Query = NamedQuery;
    type Examination<'q> = Examination<'q>;

    fn read(plan: &Plan, new_queries: &[PathBuf]) -> Result<ComparedFiles<Dataset, NamedQuery>, String> {
        let paths = plan.own_queries.iter().chain(new_queries).map(PathBuf::as_path);
        let (mut files, data) = UserFiles::open(DataFiles::of(plan)?, plan.prefixes.as_deref(), paths)
            .map_err(|it| it.to_string())?;
        let mut read = |paths| {
            let list = QueryFiles { paths, ..QueryFiles::of(plan)? }.read(&mut files);
            list.map(|it| it.queries).map_err(|it| it.to_string())
        };
        let old = read(&plan.own_queries)?;
        let new = if new_queries.is_empty() { Vec::new() } else { read(new_queries)? };
        let caution = "Some queries were sent with PREFIX lines that they lack. If the application relies on prefixes \
                       that the old store knows by itself, the new one may refuse them";
        let cautions = Vec::from_iter(files.has_added_prefixes().then(|| caution.to_owned()));
        Ok(ComparedFiles { data, old, new, remarks: files.remarks(), cautions })
    }

    fn store(&self, side: usize) -> ComparedStore {
        let target = self.handle(side).target();
        let info = target.info().clone();
        // A dataset that rd2 created is gone by now.
        let url = info.query_url.filter(|_| !target.creates_datasets());
        ComparedStore { name: info.name, version: info.version, url }
    }

    fn load(&mut self, data: &Arc<Dataset>, cautions: &mut Vec<String>) -> Result<(), String> {
        for (loaded, handle) in Sides::load(self, data).into_iter().zip(&self.stores.handles) {
            let name = &handle.target().info().name;
            match loaded {
                Err(why) if handle.target().is_read_only() => {
                    cautions.push(format!(
                        "{name} is not known to hold --data, so the referee cannot say who is right: {why}"
                    ));
                }
                Err(why) => return Err(format!("{name} did not take the data: {why}")),
                Ok(()) => {
                    let damage = handle
                        .loaded_data()
                        .iter()
                        .flat_map(|it| &it.mismatches)
                        .find(|it| it.verdict == Verdict::Bug)
                        .map(|it| describe(it, Oracle::Referee));
                    cautions.extend(damage.map(|damage| {
                        format!("{name} does not give the data back as it was loaded: {damage}")
                    }));
                }
            }
        }
        Ok(())
    }

    /// A store names blank nodes anew with each load, and its order of rows can follow the names.
    fn reloads(&self, data: &Dataset) -> usize {
        let has_blank_nodes = data.quads().any(|(_, it)| it.has_blank());
        match has_blank_nodes.then(|| data.len()) {
            _ if self.stores.len() == 1 || !self.are_writable() => 0,
            Some(..=SMALL_DATA) => RELOADS,
            Some(..LARGE_DATA) => 1,
            _ => 0,
        }
    }

    fn add_cautions(&self, cautions: &mut Vec<String>) -> bool {
        let handles = &self.stores.handles;
        cautions.extend(handles.iter().filter_map(|handle| handle.target().dropped()).map(|why| why.0));
        for handle in handles.iter().filter(|handle| handle.lease.is_confined()) {
            let name = &handle.target().info().name;
            cautions.push(match handle.lease.is_shared() {
                true => format!(
                    "{name} is shared, so each query was kept to rd2's own graphs with FROM. That hides what its default graph \
                     is, and DESCRIBE is not sent. Use an empty store with `scratch = true`, or leave out --data"
                ),
                false => format!(
                    "{name} has graphs of its own and the union of all as its default graph, so the data lies under rd2's \
                     graph names. Queries with FROM or GRAPH were rewritten for them, and the others can see a padding triple"
                ),
            });
        }
        handles.iter().any(|handle| handle.is_dropped())
    }

    fn try_again(&self, examination: &mut Examination, tries: u32) {
        if tries == 2
            && examination.difference.change == Some(Change::OtherRows)
            && examination.requests.have_keyword(&["NOW"])
        {
            // Some clocks show only seconds.
            drop(self.handle(0).lease.pause(Duration::from_secs(1)));
        }
        examination.try_again(self);
    }

    fn new(stores: StoreSet, rate: Option<f64>) -> Self {
        Sides::new(stores, rate)
    }

    fn concurrency(&self) -> usize {
        self.handle(0).target().concurrency().min(self.handle(1).target().concurrency())
    }

    fn count(&self) -> DataCounts {
        count_both(self)
    }

    fn begin<'q>(&self, texts: Texts<'q, NamedQuery>, first: usize) -> Examination<'q> {
        Examination::begin(self, Requests::of_user(texts), first)
    }

    fn examined<'a>(examination: &'a Examination<'_>) -> Examined<'a> {
        examination.examined()
    }

    fn openness(examination: &Examination) -> Openness {
        match &examination.requests {
            requests if requests.are_volatile() => Openness::Volatile,
            requests if requests.leave_choices() => Openness::LeavesChoices,
            _ => Openness::Fixed,
        }
    }

    fn judge(&self, examination: &mut Examination) {
        examination.judge(self);
    }

    fn entry(examination: &Examination, given: ComparedQuery) -> ComparedQuery {
        examination.entry(given)
    }

    fn time(&self, side: usize, query: &NamedQuery) -> Option<Duration> {
        Some(self.ask(side, &Request::of_user(query)).0.ok()?.time)
    }

    fn habits(examination: &Examination) -> Vec<HabitSeen> {
        examination.habits()
    }

    fn reload(&mut self, data: &Arc<Dataset>) -> bool {
        Sides::reload(self, data)
    }

    fn trace(
        &mut self,
        data: &Arc<Dataset>,
        queries: (&[GivenQuery<NamedQuery>], &mut [ComparedQuery]),
        supervisor: Supervisor,
    ) -> Vec<Cause> {
        trace(self, data, queries, supervisor)
    }
}

impl UserQuery for NamedQuery {
    fn place(&self) -> &Place {
        &self.place
    }

    fn other_places(&self) -> &[Place] {
        &self.other_places
    }

    fn count(&self) -> u64 {
        self.count
    }

    fn is_sent_like(&self, other: &Self) -> bool {
        (&self.text, &self.dataset, &self.status) == (&other.text, &other.dataset, &other.status)
    }

    fn objection(&self) -> Option<String> {
        let Status::NotSent(why) = &self.status else { return None };
        Some(why.replace("; --allow-updates sends it", ""))
    }

    fn shape(&self) -> Option<String> {
        Some(shape_of(&self.text))
    }
}
