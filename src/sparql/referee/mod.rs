//! What SPARQL requires of a query on a dataset, and which freedoms the answer rests on.
//!
//! A plain bottom-up evaluator, to be held against §17 and §18. Where the specification leaves a choice,
//! a cell holds the range of lawful terms and a row the freedoms by which it may be absent; every operator
//! carries those doubts on to just the cells and rows that they can reach.

mod aggregate;
mod algebra;
mod basic;
mod budget;
mod call;
mod cell;
mod datum;
mod distinct;
mod evaluator;
mod expectation;
mod expression;
mod forms;
mod freedom;
mod functions;
mod grouping;
mod hooks;
mod index;
mod join;
mod order;
mod parts;
mod path;
mod possible;
mod probe;
mod quirks;
mod reading;
mod refusal;
mod sequence;
mod star;
mod table;
mod template;
mod term_range;
mod translate;
mod triple_term;
mod update;
mod xsd;
mod zero_path;

use std::time::SystemTime;

pub use budget::{Budget, Undecided};
pub use cell::{Cell, Holds, Range};
pub use datum::{Datum, Value, ValueOrigin, hash_of};
pub use expectation::{Bounds, Expectation, NarrowStar};
pub use freedom::{Freedom, Freedoms, Stance};
pub use functions::{CallResult, Callee, DateOperation, DateOperations, call, compare_values};
pub use hooks::{Hooks, LATERAL};
pub use order::{Directions, Relation, SortKeys};
pub use possible::{possible_freedoms, possible_refusal};
pub use probe::{Active, Probe};
pub use quirks::{Quirks, Rewrite, rewrite_samples};
pub use sequence::Ranked;
pub use table::{Buckets, Table};
pub use term_range::TermRange;
pub use update::{Effect, apply, apply_with, as_update};
pub use xsd::{Number, REQUIRED_DIGITS, StoredValue, TemporalType};

use crate::sparql::syntax::{Answer, Dataset, DatasetClause, Iri, Query};
use evaluator::{Evaluator, FIXED_CLOCK};
use index::Database;
use parts::Parts;
use reading::Reading;

/// An indexed dataset, as one store holds it.
pub struct Referee {
    database: Database,
    quirks: Quirks,
    clock: String,
}

impl Referee {
    pub fn new(data: &Dataset, quirks: Quirks) -> Self {
        Referee { database: Database::new(data), quirks, clock: FIXED_CLOCK.to_owned() }
    }

    /// Sets NOW() in the preferred answer. Any time is lawful.
    pub fn with_clock(self, now: SystemTime) -> Self {
        Referee { clock: humantime::format_rfc3339_seconds(now).to_string(), ..self }
    }

    fn evaluator(&self, dataset: &DatasetClause, reading: Reading, budget: Budget) -> Evaluator<'_> {
        let mut evaluator = Evaluator::new(&self.database, dataset, &self.quirks, reading, budget);
        evaluator.clock = &self.clock;
        evaluator
    }

    fn leaving_open(&self, open: Freedoms) -> Reading {
        Reading::leaving_open(open, self.quirks.matches_by_value)
    }

    /// The lawful answers.
    pub fn expect(&self, query: &Query, budget: Budget) -> Result<Expectation, Undecided> {
        self.expect_with(query, budget, None)
    }

    /// The answers that a store with the faults of these hooks may give.
    pub fn expect_with(
        &self,
        query: &Query,
        budget: Budget,
        hooks: Option<&dyn Hooks>,
    ) -> Result<Expectation, Undecided> {
        self.expect_part(query, budget, hooks, None)
    }

    /// Expectations whose rows, one part after the other, are those of [`Referee::expect`]. A long answer is then
    /// never in memory at once. `triples` is the size of the data.
    pub fn expect_in_parts<'a>(
        &'a self,
        query: &'a Query,
        budget: Budget,
        triples: usize,
    ) -> impl Iterator<Item = Result<Expectation, Undecided>> + 'a {
        let mut parts = Parts::of(query, budget, triples);
        std::iter::from_fn(move || parts.next(|budget, part| self.expect_part(query, budget, None, part)))
    }

    fn expect_part(
        &self,
        query: &Query,
        budget: Budget,
        hooks: Option<&dyn Hooks>,
        part: Option<std::ops::Range<usize>>,
    ) -> Result<Expectation, Undecided> {
        let evaluator = |open| {
            let mut evaluator =
                self.evaluator(&query.dataset, self.leaving_open(open), budget).with_hooks(hooks);
            evaluator.part.clone_from(&part);
            evaluator
        };
        let mut widest = evaluator(Freedoms::all());
        let lawful = widest.query(query)?;
        let certainty = lawful.bounds.certainty();
        let is_plain = !widest.reading.hesitated || certainty.freedoms.is_empty();
        let answer = if is_plain { lawful.answer } else { evaluator(Freedoms::NONE).query(query)?.answer };
        let unremarkable = match certainty.freedoms.with_stance(Stance::Noted).is_empty() {
            true => None,
            false => {
                let silent = Freedoms::all().without(Freedoms::all().with_stance(Stance::Noted));
                Some(evaluator(silent).query(query)?.bounds)
            }
        };
        let narrow_star = self.with_narrow_star(query, budget)?;
        let mut freedoms = certainty.freedoms;
        if narrow_star.is_some() {
            freedoms |= Freedom::TrailingValues;
        }
        Ok(Expectation {
            answer,
            freedoms,
            firm: certainty.firm,
            refusal: lawful.bounds.void.without(Freedom::Describe) | refusal::freedoms(query),
            lawful: lawful.bounds,
            unremarkable,
            narrow_star,
        })
    }

    fn with_narrow_star(&self, query: &Query, budget: Budget) -> Result<Option<NarrowStar>, Undecided> {
        let left_out = star::all_contested_columns(query);
        if left_out.is_empty() {
            return Ok(None);
        }
        let mut evaluator = self.evaluator(&query.dataset, self.leaving_open(Freedoms::all()), budget);
        evaluator.narrows_stars = true;
        Ok(Some(NarrowStar { bounds: evaluator.query(query)?.bounds, left_out }))
    }

    /// Only the preferred answer.
    pub fn answer(&self, query: &Query, budget: Budget) -> Result<Answer, Undecided> {
        Ok(self.evaluator(&query.dataset, self.leaving_open(Freedoms::NONE), budget).query(query)?.answer)
    }

    /// An answer with every lawful choice made at random.
    #[cfg(feature = "internals")]
    pub fn random_answer(&self, query: &Query, budget: Budget, seed: u64) -> Result<Answer, Undecided> {
        Ok(self.evaluator(&query.dataset, Reading::at_random(seed), budget).query(query)?.answer)
    }

    /// Evaluates a query piece by piece, for the generator. Cheap: make one per query.
    pub fn probe(&self, dataset: &DatasetClause, base: Option<&Iri>, budget: Budget) -> Probe<'_> {
        let mut evaluator = self.evaluator(dataset, self.leaving_open(Freedoms::all()), budget);
        evaluator.base = base.cloned();
        Probe(evaluator)
    }
}
