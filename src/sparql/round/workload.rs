//! A plan with its inputs read: it knows what each round sends.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::own_queries::{OwnQueries, name_of};
use super::threading::Threading;
use crate::language::Plan;
use crate::runtime::{Random, catch_panic};
use crate::sparql::check::{Author, LoadedData, TestQuery, View};
use crate::sparql::diagnose::models;
use crate::sparql::generate::{
    Feature, Features, RARE_WRITES, Round, Settings, Supplement, UserData, rare_writes, update_steps,
};
use crate::sparql::input::{DataFiles, NamedQuery, UserFiles};
use crate::sparql::syntax::{Dataset, Prologue, Step};
use crate::text::Remark;

/// A longer sequence of writes starts again from the round's data, which bounds what a finding must carry.
const WRITES_IN_A_SEQUENCE: u64 = 100;
/// The user's queries rarely match a sample, so their mutants run on all the data if it is no larger.
const MOST_QUADS_FOR_MUTANTS: usize = 5_000;
/// The generator has run dry when so many tries in a row give no query.
const MOST_VAIN_TRIES: u32 = 50;

pub struct Workload {
    pub plan: Plan,
    /// All of `--data`.
    pub whole: Option<Arc<Dataset>>,
    pub own: Option<OwnQueries>,
    /// What the user is to be told about how the files were read.
    pub remarks: Vec<Remark>,
    /// Of the files of `--data`.
    digest: Sha256,
    settings: Settings,
    /// Whether anything that it sends may be SPARQL 1.2.
    pub(super) uses_1_2: bool,
    pub(super) threading: Threading,
    /// What each read-only store was seen to hold, by its name.
    pub(super) read_only_data: BTreeMap<String, LoadedData>,
}

/// Writes that start from the round's data, with queries between them.
pub struct WriteSequence {
    /// The number of its first step.
    pub first: u64,
    pub steps: Vec<Step>,
    /// For each step, where the user wrote it. Empty if they were generated.
    pub files: Vec<Arc<Path>>,
    /// For each step, what the user wrote. Empty if they were generated.
    pub texts: Vec<String>,
}

pub enum Piece {
    Query(Box<TestQuery>),
    Updates(WriteSequence),
    /// The generator panicked.
    Panic(String),
}

impl Workload {
    /// The error is for the user: a file or a name that is wrong.
    pub fn new(mut plan: Plan) -> Result<Self, String> {
        let without = plan.without.iter().try_fold(Features::default(), |without, name| {
            Features::parse(name)
                .map(|more| without.union(more))
                .map_err(|error| format!("--without: {error}"))
        })?;
        if !without.leaves_a_query_form() {
            return Err("--without leaves no form of query; keep SELECT, ASK or CONSTRUCT".into());
        }
        let has_1_2 = match plan.sparql.as_deref() {
            None | Some("1.1") => false,
            Some("1.2") => true,
            Some(other) => return Err(format!("--sparql: there is no SPARQL {other}; give 1.1 or 1.2")),
        };
        let requests = plan.own_queries.iter().map(PathBuf::as_path);
        let (mut reader, whole) = UserFiles::open(DataFiles::of(&plan)?, plan.prefixes.as_deref(), requests)
            .map_err(|error| error.to_string())?;
        let own = (!plan.own_queries.is_empty()).then(|| OwnQueries::read(&plan, &mut reader)).transpose()?;
        // The user's updates may well start from nothing.
        if let Some(whole) = &whole
            && whole.quads().next().is_none()
            && own.as_ref().is_none_or(|own| own.updates.is_empty())
        {
            return Err(format!(
                "{} holds no triples; give other data, or leave out --data",
                DataFiles::of(&plan)?.names()
            ));
        }
        let whole = whole.map(Arc::new);
        let sampled = if own.is_none() || plan.mutate { whole.as_ref() } else { None };
        let settings = Settings {
            triples: plan.triples,
            has_1_2,
            without,
            mutation: plan.mutation,
            feedback: plan.feedback,
            data: sampled.map(|data| Arc::new(UserData::new(data.clone()))),
        };
        let uses_1_2 = has_1_2
            || whole.as_ref().is_some_and(|whole| whole.uses_1_2())
            || own.as_ref().is_some_and(OwnQueries::use_1_2);
        if !uses_1_2 && plan.models.is_none() {
            plan.models = Some(models().filter(|it| !it.witness().uses_1_2()).map(|it| it.name).collect());
        }
        let (threading, read_only_data) = (Threading::Overlapped, BTreeMap::new());
        let (remarks, digest) = (reader.remarks(), reader.digest);
        Ok(Workload { plan, whole, own, remarks, digest, settings, uses_1_2, threading, read_only_data })
    }

    /// Changes whenever the user's data or queries do. Their texts hold the prefixes that they were given.
    pub fn fingerprint(&self) -> Option<String> {
        let mut digest = self.digest.clone();
        if let Some(own) = &self.own {
            for query in &own.queries {
                digest.update(&*query.text);
                for dataset in query.dataset.iter() {
                    dataset.default.iter().for_each(|graph| digest.update(format!("FROM {graph}")));
                    dataset.named.iter().for_each(|graph| digest.update(format!("FROM NAMED {graph}")));
                }
            }
            own.updates.iter().for_each(|update| digest.update(&update.text));
        }
        (self.whole.is_some() || self.own.is_some()).then(|| format!("{:x}", digest.finalize()))
    }

    /// The user's queries on the user's data make round 0. Only their mutants need further rounds.
    fn is_all_own(&self) -> bool {
        self.whole.is_some() && self.own.is_some()
    }

    /// `None` if only time ends the run.
    pub fn rounds(&self) -> Option<u64> {
        match (self.is_all_own(), self.plan.mutate) {
            (true, false) => Some(1),
            (true, true) => self.plan.rounds.map(|rounds| rounds.saturating_add(1)),
            (false, _) => self.plan.rounds,
        }
    }

    /// How many of the user's queries a round sends, and how many generated ones.
    fn shares(&self, round: u64) -> (u64, u64) {
        let Some(own) = &self.own else { return (0, self.plan.queries) };
        let mutants = if self.plan.mutate { self.plan.queries } else { 0 };
        match (self.is_all_own(), round) {
            (true, 0) => (own.queries.len() as u64, 0),
            (true, _) => (0, mutants),
            (false, _) => (own.queries.len() as u64, mutants),
        }
    }

    pub fn queries_in(&self, round: u64) -> u64 {
        let (own, generated) = self.shares(round);
        own.saturating_add(generated)
    }

    /// No query or write of the round has so high a number.
    pub fn most_steps_in(&self, round: u64) -> u64 {
        /// More than a generated write ever has queries after it.
        const STEPS_A_WRITE: u64 = 10;
        let own_updates = self.own.as_ref().map_or(0, |own| own.updates.len() as u64);
        self.queries_in(round)
            .saturating_add(self.plan.updates().max(own_updates).saturating_mul(STEPS_A_WRITE))
    }

    /// The numbers of the queries that each supplement takes from the end of a round.
    fn supplement_steps(&self) -> Vec<(Supplement, Range<u64>)> {
        let share =
            |it: Supplement| if self.own.is_some() { 0 } else { it.share(self.plan.queries, &self.settings) };
        let mut next = self.plan.queries - Supplement::ALL.map(share).iter().sum::<u64>();
        let steps = Supplement::ALL.into_iter().filter(|it| share(*it) > 0).map(|supplement| {
            next += share(supplement);
            (supplement, next - share(supplement)..next)
        });
        steps.collect()
    }

    /// What a round sends after its [`Workload::script`], each on data of its own.
    pub fn supplements(&self, number: u64) -> impl Iterator<Item = (Supplement, Script<'_>)> {
        self.supplement_steps().into_iter().map(move |(supplement, steps)| {
            let round = Round::supplement(self.plan.seed, number, supplement, &self.settings);
            let mut script = self.script(number).asking(round, steps);
            if supplement == Supplement::Rare && self.rare_write_count() > 0 {
                let steps = rare_writes(&script.data, &script.prologue(), self.settings.without);
                let first = self.most_steps_in(number) - RARE_WRITES;
                script.last_writes =
                    Some(WriteSequence { first, steps, files: Vec::new(), texts: Vec::new() });
            }
            (supplement, script)
        })
    }

    /// How many of a round's writes its rare values take, if that leaves most to the others.
    fn rare_write_count(&self) -> u64 {
        let has_rare_values = self.supplement_steps().iter().any(|(it, _)| *it == Supplement::Rare);
        match has_rare_values && self.plan.updates() >= 4 * RARE_WRITES {
            true => {
                rare_writes(&Dataset::default(), &Prologue::default(), self.settings.without).len() as u64
            }
            false => 0,
        }
    }

    pub fn script(&self, number: u64) -> Script<'_> {
        let (own_queries, generated) = self.shares(number);
        let supplement = self.supplement_steps().first().map(|(_, steps)| steps.start);
        let sends_own = self.own.is_some() && (!self.is_all_own() || number == 0);
        let (data, generator) = match &self.whole {
            Some(whole) if sends_own => (whole.clone(), None),
            _ => {
                let round = self.generator(number);
                let view = View::plain(round.data().clone(), round.referee().clone());
                (round.data().clone(), Some((round, view)))
            }
        };
        Script {
            workload: self,
            number,
            data,
            author: if sends_own { Author::User } else { Author::Generator },
            generator,
            own_queries,
            queries: supplement.unwrap_or(own_queries.saturating_add(generated)),
            first_write: supplement.map_or(0, |_| generated),
            own_updates: sends_own,
            writes: if self.own.is_some() { 0 } else { self.plan.updates() - self.rare_write_count() },
            last_writes: None,
            next: 0,
            sequences: 0,
            vain_tries: 0,
        }
    }

    /// Queries with these `steps` as their numbers, for stores that had to skip so many of a round's.
    pub fn substitutes(
        &self,
        number: u64,
        data: &Arc<Dataset>,
        unsupported: Features,
        steps: Range<u64>,
    ) -> Option<Script<'_>> {
        let settings =
            Settings { without: self.settings.without.union(unsupported), ..self.settings.clone() };
        if self.own.is_some()
            || self.plan.oracles.needs_two_stores()
            || !settings.without.leaves_a_query_form()
        {
            return None;
        }
        let data = if unsupported.contains(Feature::GRAPH) {
            Arc::new(data.without_named_graphs())
        } else {
            data.clone()
        };
        let script = self.script(number);
        let random = Random::new(&[self.plan.seed, number, steps.start]);
        let round = Round::over(data, script.prologue(), random, &settings);
        Some(script.asking(round, steps))
    }

    fn generator(&self, number: u64) -> Round {
        let (seed, mutated) = (self.plan.seed, if self.plan.mutate { self.own.as_ref() } else { None });
        let mut round = match (&self.whole, mutated) {
            (Some(whole), Some(own)) if whole.len() <= MOST_QUADS_FOR_MUTANTS => {
                let prologue = own.queries.iter().find_map(NamedQuery::tree).map(|first| first.prologue);
                let random = Random::new(&[seed, number]);
                Round::over(whole.clone(), prologue.unwrap_or_default(), random, &self.settings)
            }
            _ => Round::new(seed, number, &self.settings),
        };
        let trees = mutated.into_iter().flat_map(|own| &own.queries).filter_map(NamedQuery::tree);
        trees.for_each(|tree| round.adopt(&tree));
        round
    }
}

/// What one round sends, in order: its queries, then its updates.
pub struct Script<'w> {
    workload: &'w Workload,
    number: u64,
    pub data: Arc<Dataset>,
    pub author: Author,
    generator: Option<(Round, Arc<View>)>,
    own_queries: u64,
    queries: u64,
    /// The numbers before it belong to queries.
    first_write: u64,
    own_updates: bool,
    /// Those still to be generated.
    writes: u64,
    /// Those of a supplement, which follow its queries.
    pub last_writes: Option<WriteSequence>,
    next: u64,
    sequences: u64,
    vain_tries: u32,
}

impl Script<'_> {
    /// With only this generator's data and queries, which get these numbers.
    fn asking(mut self, round: Round, steps: Range<u64>) -> Self {
        self.data = round.data().clone();
        let view = View::plain(self.data.clone(), round.referee().clone());
        (self.generator, self.next, self.queries) = (Some((round, view)), steps.start, steps.end);
        self.leave_out_updates();
        self
    }

    pub fn prologue(&self) -> Prologue {
        self.generator.as_ref().map(|(round, _)| round.prologue().clone()).unwrap_or_default()
    }

    /// The view that generated queries come with an expectation for.
    pub fn plain_view(&self) -> Option<Arc<View>> {
        self.generator.as_ref().map(|(_, view)| view.clone())
    }

    /// For a run in which no store takes updates.
    pub fn leave_out_updates(&mut self) {
        (self.own_updates, self.writes) = (false, 0);
    }

    fn own_query(&self, number: u64) -> Option<Piece> {
        let own = self.workload.own.as_ref()?.queries.get(number as usize)?;
        Some(match TestQuery::of_user(own, name_of(&own.place), number) {
            Some(query) => Piece::Query(Box::new(query)),
            None => Piece::Panic(format!("{} was read, and cannot be read again", own.place)),
        })
    }

    fn generated_query(&mut self, number: u64) -> Option<Piece> {
        let (round, view) = self.generator.as_mut()?;
        let mutants_only = self.workload.own.is_some();
        let made = catch_panic(|| {
            let generated = match mutants_only {
                true => (0..MOST_VAIN_TRIES).find_map(|_| round.next_mutant())?,
                false => round.next_query(),
            };
            Some(Box::new(TestQuery::generated(generated, view, number)))
        });
        self.vain_tries = if made.is_ok() { 0 } else { self.vain_tries + 1 };
        match made {
            Ok(item) => item.map(Piece::Query),
            Err(_) if self.vain_tries > MOST_VAIN_TRIES => None,
            Err(panic) => Some(Piece::Panic(format!("generating query {number}: {panic}"))),
        }
    }

    fn updates(&mut self) -> Option<Piece> {
        let Workload { plan, own, settings, .. } = self.workload;
        let (mut files, mut texts) = (Vec::new(), Vec::new());
        let steps: Vec<_> = if std::mem::take(&mut self.own_updates) {
            let updates = &own.as_ref()?.updates;
            (files, texts) = updates.iter().map(|it| (name_of(&it.place), it.text.clone())).unzip();
            updates.iter().map(|it| Step::Update(it.update.clone())).collect()
        } else if self.writes > 0 {
            let (round, _) = self.generator.as_ref()?;
            let count = self.writes.min(WRITES_IN_A_SEQUENCE);
            let seed = Random::new(&[plan.seed, self.sequences]).word();
            self.writes -= count;
            self.sequences += 1;
            match catch_panic(|| update_steps(seed, self.number, round, count as usize, settings)) {
                Ok(steps) => steps,
                Err(panic) => return Some(Piece::Panic(format!("generating updates: {panic}"))),
            }
        } else {
            return None;
        };
        let first = self.next.max(self.first_write);
        self.next = first + steps.len() as u64;
        (!steps.is_empty()).then_some(Piece::Updates(WriteSequence { first, steps, files, texts }))
    }
}

impl Iterator for Script<'_> {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        let number = self.next;
        if number < self.queries {
            let piece =
                if number < self.own_queries { self.own_query(number) } else { self.generated_query(number) };
            self.next = if piece.is_some() { number + 1 } else { self.queries };
            if piece.is_some() {
                return piece;
            }
        }
        self.updates().or_else(|| self.last_writes.take().map(Piece::Updates))
    }
}
