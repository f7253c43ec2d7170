//! Stores that are never wrong: the referee behind the [`Store`] trait.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use indexmap::IndexSet;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rd2::internals::sparql::referee::{Budget, DateOperations, Effect, Quirks, Referee, Undecided, apply};
use rd2::internals::sparql::syntax::{Query, Step, parse_query, parse_update};
use rd2::{Answer, Dataset, Failure, FailureKind, Store, Term};

/// Well above that of a generated query, which a fault or a random choice may make heavier.
const BUDGET: Budget = Budget { steps: 4_000_000, rows: 40_000 };

pub fn with_date_operations() -> Quirks {
    Quirks { date_operations: DateOperations::ALL, ..Quirks::default() }
}

fn gave_up(why: Undecided) -> Failure {
    Failure::new(FailureKind::Skipped, why.to_string())
}

/// Always gives the answer that the specification prefers.
pub struct Correct {
    state: Mutex<Arc<(Dataset, Referee)>>,
    /// Held through an update, or two rounds on one shared server would lose each other's writes.
    writer: Mutex<()>,
}

impl Default for Correct {
    fn default() -> Self {
        Correct { state: Mutex::new(indexed(Dataset::default())), writer: Mutex::default() }
    }
}

fn indexed(data: Dataset) -> Arc<(Dataset, Referee)> {
    let referee = Referee::new(&data, with_date_operations());
    Arc::new((data, referee))
}

impl Correct {
    pub fn answer(&self, query: &Query) -> Result<Answer, Failure> {
        self.held().1.answer(query, BUDGET).map_err(gave_up)
    }

    fn held(&self) -> Arc<(Dataset, Referee)> {
        self.state.lock().unwrap().clone()
    }

    fn hold(&self, mut data: Dataset, keeps_empty_graphs: bool) {
        data.named.retain(|_, graph| keeps_empty_graphs || !graph.is_empty());
        *self.state.lock().unwrap() = indexed(data);
    }

    fn effect(&self, text: &str) -> Result<Effect, Failure> {
        let update = Step::Update(parse_update(text, None).map_err(Failure::refused)?);
        apply(&self.held().0, &update, &with_date_operations(), BUDGET).map_err(gave_up)
    }
}

impl Store for Correct {
    fn load(&self, data: &Dataset) -> Result<(), Failure> {
        self.hold(data.clone(), false);
        Ok(())
    }

    fn query(&self, text: &str) -> Result<Answer, Failure> {
        self.answer(&parse_query(text, None).map_err(Failure::refused)?)
    }

    fn update(&self, text: &str) -> Result<(), Failure> {
        let _alone = self.writer.lock().unwrap();
        self.effect(text).map(|effect| self.hold(effect.state, false))
    }
}

/// Makes every lawful choice at random, anew for each request.
pub struct Lawful {
    engine: Correct,
    next_seed: AtomicU64,
}

impl Lawful {
    pub fn new(seed: u64) -> Self {
        Lawful { engine: Correct::default(), next_seed: AtomicU64::new(seed << 32) }
    }

    fn chance(&self) -> Pcg64Mcg {
        Pcg64Mcg::seed_from_u64(self.next_seed.fetch_add(1, Ordering::Relaxed))
    }
}

impl Store for Lawful {
    fn load(&self, data: &Dataset) -> Result<(), Failure> {
        self.engine.load(data)
    }

    fn query(&self, text: &str) -> Result<Answer, Failure> {
        let (query, mut chance) = (parse_query(text, None).map_err(Failure::refused)?, self.chance());
        let mut answer =
            self.engine.held().1.random_answer(&query, BUDGET, chance.random()).map_err(gave_up)?;
        rearrange(&mut answer, &mut chance);
        renumber_blank_nodes(&mut answer);
        Ok(answer)
    }

    fn update(&self, text: &str) -> Result<(), Failure> {
        let _alone = self.engine.writer.lock().unwrap();
        let (effect, mut chance) = (self.engine.effect(text)?, self.chance());
        if effect.may_fail && chance.random() {
            return Err(Failure::refused("this store chooses to refuse"));
        }
        self.engine.hold(effect.state, chance.random());
        Ok(())
    }
}

/// Shuffles columns or triples, and sends some triple twice.
fn rearrange(answer: &mut Answer, chance: &mut Pcg64Mcg) {
    match answer {
        Answer::Solutions(solutions) => {
            for last in 1..solutions.vars.len() {
                let other = chance.random_range(0..=last);
                solutions.vars.swap(last, other);
                solutions.rows.iter_mut().for_each(|row| row.swap(last, other));
            }
        }
        Answer::Graph(triples) => {
            triples.extend(triples.first().filter(|_| chance.random()).cloned());
            triples.shuffle(chance);
        }
        _ => {}
    }
}

/// Counts from `b0` in each answer, so that one label names different nodes in two answers.
fn renumber_blank_nodes(answer: &mut Answer) {
    let mut seen = IndexSet::new();
    answer.change_leaves(|term| match term {
        Term::Blank(label) => Term::blank(format!("b{}", seen.insert_full(label.clone()).0)),
        other => other.clone(),
    });
}
