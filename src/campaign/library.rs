//! A campaign on stores that live in the caller's process.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::runner::{Runner, is_idle};
use crate::finding::{Baseline, Folder, Summary, Verdict};
use crate::language::{Plan, Unobserved};
use crate::report::{self, Style};
use crate::runtime::{Stop, default_jobs, join, spawn};
use crate::sparql::judge::Sparql;
use crate::sparql::round::Workload;
use crate::sparql::store::{Store, Target};

type Factory = Box<dyn Fn() -> Box<dyn Store> + Send + Sync>;

/// Generates datasets, queries and updates, and checks what your stores make of them.
///
/// The defaults are those of the command line, but the seed is 0 so that a test is repeatable.
#[derive(Default)]
#[must_use]
pub struct Campaign {
    plan: Plan,
    stores: Vec<(String, Factory)>,
    jobs: Option<usize>,
    time: Option<Duration>,
    out: Option<PathBuf>,
    baseline: Option<PathBuf>,
}

/// Why a campaign could not be run to its end.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct CampaignError(String);

fn failed(error: impl ToString) -> CampaignError {
    CampaignError(error.to_string())
}

/// What a campaign did and found. It displays as the command line's closing table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CampaignOutcome {
    /// How many queries were run.
    pub queries: u64,
    /// How many updates were run.
    pub updates: u64,
    /// Bugs first, and of those the most severe.
    pub findings: Vec<Discovery>,
    /// The stores that refuse even the simplest uses of a feature, each with that feature's name.
    pub unsupported: Vec<(String, String)>,
    table: String,
}

/// One cause of wrong behaviour. It displays as its reduced case with what went wrong.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Discovery {
    /// The same in every run that meets this cause.
    pub id: String,
    /// One line that says what is wrong.
    pub title: String,
    /// Whether the specification is broken.
    pub verdict: Verdict,
    /// Whether the baseline lists it.
    pub known: bool,
    /// The stores that fail the reduced case.
    pub stores: Vec<String>,
    /// How often it was met.
    pub count: u64,
    text: String,
}

impl CampaignOutcome {
    /// The bugs that the baseline does not list: what `--check` would fail on.
    pub fn new_bugs(&self) -> impl Iterator<Item = &Discovery> {
        self.findings.iter().filter(|finding| finding.verdict == Verdict::Bug && !finding.known)
    }
}

impl fmt::Display for CampaignOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.table)
    }
}

impl fmt::Display for Discovery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Campaign {
    /// A campaign with no store yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a store. `make` gives a new, empty instance for each round.
    pub fn store<S: Store + 'static>(
        mut self,
        name: &str,
        make: impl Fn() -> S + Send + Sync + 'static,
    ) -> Self {
        self.stores.push((name.to_owned(), Box::new(move || Box::new(make()))));
        self
    }

    /// One seed always gives the same datasets, queries and findings.
    pub fn seed(mut self, seed: u64) -> Self {
        self.plan.seed = seed;
        self
    }

    /// How many datasets to try.
    pub fn rounds(mut self, rounds: u64) -> Self {
        self.plan.rounds = Some(rounds);
        self
    }

    /// How many queries to try on each dataset.
    pub fn queries(mut self, queries: u64) -> Self {
        self.plan.queries = queries;
        self
    }

    /// How many updates to try on each dataset; 0 for a store that has none.
    pub fn updates(mut self, updates: u64) -> Self {
        self.plan.updates = Some(updates);
        self
    }

    /// The size of each dataset.
    pub fn triples(mut self, triples: usize) -> Self {
        self.plan.triples = triples;
        self
    }

    /// With `"1.2"`, triple terms, base directions and the rest of that draft are generated too.
    pub fn sparql(mut self, version: &str) -> Self {
        self.plan.sparql = Some(version.to_owned());
        self
    }

    /// Leaves out a feature, or a family of them, by a name that `rd2 features` lists.
    pub fn without(mut self, feature: &str) -> Self {
        self.plan.without.push(feature.to_owned());
        self
    }

    /// How many rounds run at once.
    pub fn jobs(mut self, jobs: usize) -> Self {
        self.jobs = Some(jobs.max(1));
        self
    }

    /// Sends no further query after this long.
    pub fn time(mut self, time: Duration) -> Self {
        self.time = Some(time);
        self
    }

    /// Keeps the findings and the report in this new or empty folder. Without it nothing stays on disk.
    pub fn out(mut self, folder: impl Into<PathBuf>) -> Self {
        self.out = Some(folder.into());
        self
    }

    /// A file of known findings, as `rd2 baseline` writes it.
    pub fn baseline(mut self, file: impl Into<PathBuf>) -> Self {
        self.baseline = Some(file.into());
        self
    }

    /// Runs the campaign. Finding bugs is no error; a store that cannot be tested is.
    pub fn run(self) -> Result<CampaignOutcome, CampaignError> {
        // A test's own thread has too small a stack for the deepest queries.
        std::thread::scope(|scope| join(spawn(scope, "campaign", || self.run_here())))
    }

    fn run_here(self) -> Result<CampaignOutcome, CampaignError> {
        let names: std::collections::BTreeSet<_> = self.stores.iter().map(|(name, _)| name).collect();
        if names.is_empty() || names.len() < self.stores.len() {
            return Err(failed("a campaign needs at least one store, and each store a name of its own"));
        }
        let workload = Workload::new(Plan { thorough: true, ..self.plan }).map_err(failed)?;
        let baseline = self.baseline.as_deref().map(Baseline::<Sparql>::read).transpose().map_err(failed)?;
        let targets = self.stores.into_iter().map(|(name, make)| Target::custom(&name, make));
        let targets = targets.collect::<Result<_, _>>().map_err(failed)?;
        let temporary = tempfile::tempdir().map_err(failed)?;
        let summary = Summary::new(workload.plan.seed, None, serde_json::Value::Null);
        let path = self.out.as_deref().unwrap_or(temporary.path());
        let mut folder = Folder::create(path, summary).map_err(failed)?;
        if let Some(baseline) = baseline {
            folder.use_baseline(baseline).map_err(failed)?;
        }
        let stop = Arc::new(Stop::default());
        self.time.inspect(|time| stop.after(*time));
        let jobs = self.jobs.unwrap_or_else(default_jobs);
        let runner =
            Runner { workload, targets, absent: Vec::new(), jobs, stop, observer: Arc::new(Unobserved) };
        let ending = runner.run(&mut folder).map_err(failed)?;
        if self.out.is_some() {
            report::render(&folder).map_err(failed)?;
        }
        if let Some(panic) = ending.panics.first() {
            return Err(failed(format!("internal error in {panic}")));
        }
        for (name, store) in &folder.summary().tally.stores {
            if let Some(why) = store.dropped.as_deref().or(is_idle(store).then_some("it answered no query")) {
                return Err(failed(format!("{name} could not be tested: {why}")));
            }
        }
        if let Some((store, feature)) = folder.summary().lost_features().next() {
            return Err(failed(format!(
                "{store} does not support {feature}, and the baseline does not list it so"
            )));
        }
        Ok(outcome(&folder, self.out.is_some()))
    }
}

fn outcome(folder: &Folder<Sparql>, is_kept: bool) -> CampaignOutcome {
    let findings = folder.run().findings().map(|(listed, finding)| Discovery {
        id: listed.id.clone(),
        title: listed.title.clone(),
        verdict: listed.verdict,
        known: listed.known.is_some(),
        stores: listed.stores.clone(),
        count: listed.count,
        text: report::finding_text(finding, Style::Plain),
    });
    CampaignOutcome {
        queries: folder.summary().tally.queries,
        updates: folder.summary().tally.updates,
        findings: findings.collect(),
        unsupported: (folder.summary().tally.stores.iter())
            .flat_map(|(name, store)| {
                store.unsupported.iter().map(move |feature| (name.clone(), feature.clone()))
            })
            .collect(),
        table: report::closing_table(folder.run(), is_kept.then(|| folder.path()), Style::Plain),
    }
}
