//! One dataset and the queries over it.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::builder::Builder;
use super::catalog::Catalog;
use super::data::{self, Literals};
use super::large::Large;
use super::style::Style;
use super::vary::Variety;
use super::{Family, Feature, Features, Settings, query, respell};
use crate::runtime::Random;
use crate::sparql::referee::{Budget, Expectation, Quirks, Referee};
use crate::sparql::syntax::{
    Dataset, Dimension, Element, Form, Group, Iri, Node, Projection, Prologue, Query, RDF_TYPE, Term,
    Triples, Var, Verb,
};

const POOL_SIZE: usize = 64;
/// The share of queries, in percent, that start as a mutation.
const MUTANTS: usize = 20;
const ATTEMPTS: usize = 40;
/// How many queries a round remembers, to avoid repeating them.
const MEMORY: usize = 50_000;

/// Round `number` of `seed`: its dataset and an endless, repeatable stream of queries.
pub struct Round {
    data: Arc<Dataset>,
    referee: Arc<Referee>,
    prologue: Prologue,
    catalog: Catalog,
    style: Style,
    random: Random,
    mutates: bool,
    /// Recent queries that returned rows.
    pool: Vec<Query>,
    adopted: Vec<Query>,
    seen: FxHashSet<u64>,
    variety: Variety,
    /// There if the queries are the large ones.
    large: Option<Large>,
}

/// A further dataset at the end of a round, with queries of its own. Such data would crowd out the round's other
/// queries, and a store may refuse it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Supplement {
    Rare,
    Large,
}

impl Supplement {
    pub const ALL: [Supplement; 2] = [Supplement::Rare, Supplement::Large];

    pub fn name(self) -> &'static str {
        match self {
            Supplement::Rare => "rare",
            Supplement::Large => "large",
        }
    }

    /// How many of a round's queries it takes. A short round is not worth a further load.
    pub fn share(self, queries: u64, settings: &Settings) -> u64 {
        match self {
            _ if queries < 500 || settings.data.is_some() => 0,
            Supplement::Rare => queries / 8,
            Supplement::Large if settings.without.includes(Features::of_family(Family::Sizes)) => 0,
            Supplement::Large => 14,
        }
    }
}

pub struct Generated {
    pub query: Query,
    /// On the round's data, for a store without quirks.
    pub expectation: Expectation,
    pub features: Features,
}

impl Round {
    pub fn new(seed: u64, number: u64, settings: &Settings) -> Self {
        let mut random = Random::new(&[seed, number]);
        let literals = if number.is_multiple_of(2) { Literals::Plain } else { Literals::Wide };
        let size = settings.triples.max(1);
        let (data, prologue) = match &settings.data {
            Some(user_data) => user_data.sample(&mut random, size),
            None => data::dataset(&mut random, size, literals, settings),
        };
        Self::with_literals(Arc::new(data), prologue, random, settings, literals)
    }

    pub fn supplement(seed: u64, number: u64, supplement: Supplement, settings: &Settings) -> Self {
        let mut random = Random::new(&[seed, number, supplement as u64]);
        if supplement == Supplement::Rare {
            let beyond = number % 2 == 1;
            let (data, prologue) = data::rare_dataset(&mut random, number / 2, beyond, settings);
            let round =
                Self::with_literals(Arc::new(data), prologue, random, settings, Literals::Rare { beyond });
            return Round { variety: Variety::new(&round.random, settings.without, [50, 50]), ..round };
        }
        let allows = |dimension| !settings.without.contains(Feature::of_dimension(dimension));
        let (large, data, prologue) = Large::new(Random::new(&[random.word()]), number, allows);
        let round = Self::over(Arc::new(data), prologue, random, settings);
        let variety = Variety::new(&round.random, settings.without, [0, 25]);
        Round { large: Some(large), mutates: false, variety, ..round }
    }

    /// A generator of queries over other data, such as the state after an update.
    pub fn over(data: Arc<Dataset>, prologue: Prologue, random: Random, settings: &Settings) -> Self {
        Self::with_literals(data, prologue, random, settings, Literals::Plain)
    }

    fn with_literals(
        data: Arc<Dataset>,
        prologue: Prologue,
        mut random: Random,
        settings: &Settings,
        literals: Literals,
    ) -> Self {
        Round {
            referee: Arc::new(Referee::new(&data, Quirks::default())),
            catalog: Catalog::new(&data),
            variety: Variety::new(&random, settings.without, [12, 20]),
            large: None,
            style: Style::new(&mut random, literals, settings),
            data,
            prologue,
            random,
            mutates: settings.mutation,
            pool: Vec::new(),
            adopted: Vec::new(),
            seen: FxHashSet::default(),
        }
    }

    pub fn data(&self) -> &Arc<Dataset> {
        &self.data
    }

    pub fn referee(&self) -> &Arc<Referee> {
        &self.referee
    }

    /// The prefixes of this round, to show its data with.
    pub fn prologue(&self) -> &Prologue {
        &self.prologue
    }

    pub fn next_query(&mut self) -> Generated {
        for _ in 0..ATTEMPTS {
            let mutates = self.mutates && self.pool.len() >= 8 && self.random.percent(MUTANTS);
            let candidate = if mutates { self.mutant(false) } else { self.fresh() };
            if let Some(generated) = candidate.and_then(|query| self.admit(query, mutates)) {
                return generated;
            }
        }
        self.last_resort()
    }

    /// Puts a user's query into the pool of those that are mutated.
    pub fn adopt(&mut self, query: &Query) {
        self.adopted.push(query.clone());
    }

    /// A mutation of a query of the pool, if one is valid and within the budget.
    pub fn next_mutant(&mut self) -> Option<Generated> {
        (0..ATTEMPTS).find_map(|attempt| {
            let of_adopted = !self.adopted.is_empty() && (self.pool.is_empty() || self.random.percent(70));
            // The user's query may have no rows on this sample, and then its mutants have few.
            self.mutant(of_adopted).and_then(|query| self.admit(query, attempt < ATTEMPTS / 4))
        })
    }

    fn fresh(&mut self) -> Option<Query> {
        if let Some(large) = &mut self.large {
            return Some(large.query());
        }
        let prologue = respell::prologue(&mut self.random, &self.prologue);
        let dataset = query::dataset_clause(&mut self.random, &self.catalog, &self.style);
        let round = (&self.catalog, &self.style, &*self.referee);
        let mut builder = Builder::new(&mut self.random, round, &dataset, prologue.base.as_ref());
        let is_rare = matches!(self.style.literals, Literals::Rare { .. });
        let (form, body) = if is_rare { builder.rare_query() } else { builder.query() }?;
        Some(Query { prologue, dataset, ..Query::new(form, body) })
    }

    fn mutant(&mut self, of_adopted: bool) -> Option<Query> {
        let parent = self.random.pick(if of_adopted { &self.adopted } else { &self.pool })?;
        let round = (&self.catalog, &self.style, &*self.referee);
        let mut builder =
            Builder::new(&mut self.random, round, &parent.dataset, parent.prologue.base.as_ref());
        let (form, body) = builder.mutate(parent)?;
        Some(Query {
            prologue: parent.prologue.clone(),
            dataset: parent.dataset.clone(),
            ..Query::new(form, body)
        })
    }

    /// Finishes a candidate that is new, allowed, valid and light enough. Unless the referee guided it to
    /// the end, it `is_blind`, and mostly has to have a firm answer with rows too.
    fn admit(&mut self, mut query: Query, is_blind: bool) -> Option<Generated> {
        if self.seen.len() >= MEMORY {
            self.seen.clear();
        }
        if !self.seen.insert(FxBuildHasher.hash_one((&query.form, &query.dataset, &query.body))) {
            return None;
        }
        // Labelled blank nodes would tie the clauses of a pooled query to their neighbours.
        let parent = (self.mutates && self.random.percent(30)).then(|| query.clone());
        let (mut features, mut budget) = (Features::default(), Budget::GENERATED);
        if self.large.is_some() {
            budget = budget.widened_for(&self.data, &query);
            if self.data.len() >= Dimension::Triples.least() {
                features.insert(Feature::of_dimension(Dimension::Triples));
            }
        } else {
            respell::respell(&mut self.random, &mut query);
            respell::in_1_2(&mut self.random, &self.style, &mut query);
        }
        features = features.union(Features::of_query(&query));
        if features.intersects(self.style.without) || query.validate().is_err() {
            return None;
        }
        self.variety.respell(&mut query);
        let expectation = self.referee.expect(&query, budget).ok()?;
        let has_rows = expectation.answer.size() > 0;
        if self.style.feedback {
            if is_blind && !(has_rows && expectation.firm) && self.random.percent(75) {
                return None;
            }
            if has_rows {
                self.catalog.note_use(&query);
            }
        }
        if let Some(parent) = parent
            && has_rows
            && expectation.firm
            && features.iter().count() < 24
        {
            if self.pool.len() == POOL_SIZE {
                self.pool.swap_remove(self.random.below(POOL_SIZE));
            }
            self.pool.push(parent);
        }
        self.variety.deliver(&mut query, &expectation);
        Some(Generated { features: features.with_variations(query.spelling.variations), query, expectation })
    }

    /// For when `--without` and the data leave next to nothing new to write: one pattern with a made-up
    /// subject, which has no feature but its form and matches nothing.
    fn last_resort(&mut self) -> Generated {
        let subject =
            Node::Term(Term::iri(format!("{}{}", data::absent_iri().as_str(), self.random.below(1000))));
        let pattern = Triples::single(subject, Verb::link(Iri::new(RDF_TYPE)), Node::Var(Var::new("a")));
        let forms = [
            (Feature::SELECT, Form::Select(Projection::default())),
            (Feature::CONSTRUCT, Form::Construct(vec![pattern.clone()])),
            (Feature::DESCRIBE, Form::Describe(Vec::new())),
        ];
        let form = forms.into_iter().find(|(feature, _)| self.style.allows(*feature)).map(|(_, form)| form);
        let query = Query::new(form.unwrap_or(Form::Ask), Group::of([Element::Triples(pattern)]).into());
        let expectation =
            self.referee.expect(&query, Budget::GENEROUS).expect("one look-up is within the budget");
        Generated { features: Features::of_query(&query), query, expectation }
    }
}
