//! Sequences of updates, each aware of what the earlier ones did.

mod data;
mod graphs;
mod modify;
mod rare;
mod reads;
mod reifiers;
mod state;

pub use self::rare::{RARE_WRITES, rare_writes};
use self::state::State;
use super::vary::Variety;
use super::{Feature, Features, Round, Settings};
use crate::runtime::Random;
use crate::sparql::referee::{self, Budget, Effect, Quirks};
use crate::sparql::syntax::{Dataset, Iri, Often, Operation, Prologue, Spelling, Step, Update};

/// Names the random stream of updates among those of a round.
const STREAM: u64 = u64::from_be_bytes(*b"\0updates");
/// Draws for one write. Only a narrow choice of features lets them all fail.
const ATTEMPTS: usize = 60;

/// `count` writes that start from the round's data, with a few queries between them.
/// It depends only on the arguments, not on how many queries were drawn from `round`.
pub fn update_steps(seed: u64, number: u64, round: &Round, count: usize, settings: &Settings) -> Vec<Step> {
    let mut writer = Writer {
        random: Random::new(&[seed, number, STREAM]),
        settings,
        prologue: round.prologue().clone(),
        state: State::new(round.data()),
        named_only: false,
        blank_labels: 0,
        asked: Vec::new(),
    };
    let mut variety = Variety::new(&writer.random, settings.without, [20, 40]);
    let mut steps = Vec::new();
    for _ in 0..count {
        let Some((write, effect)) = writer.next_write() else { continue };
        writer.state.advance(effect.state);
        let (before, after) = writer.reads_around_last_write();
        steps.extend(before.map(Step::Query));
        steps.push(variety.vary_write(write));
        steps.extend(after.into_iter().map(Step::Query));
    }
    steps
}

struct Writer<'a> {
    random: Random,
    settings: &'a Settings,
    prologue: Prologue,
    state: State,
    /// Whether the write being drawn may target only constant named graphs, as a shared store requires.
    named_only: bool,
    blank_labels: usize,
    /// The queries so far.
    asked: Vec<crate::sparql::syntax::Query>,
}

/// A weight, and how to draw one kind of operation. `None` where the state offers nothing to work on.
type Production = (usize, fn(&mut Writer<'_>) -> Option<Operation>);

const PRODUCTIONS: &[Production] = &[
    (14, |writer| writer.insert_data()),
    (12, |writer| writer.delete_data()),
    (10, |writer| writer.delete_where()),
    (30, |writer| writer.modify_matches()),
    (14, |writer| writer.modify_by_query()),
    (15, |writer| writer.clear_or_drop()),
    (3, |writer| writer.create()),
    (18, |writer| writer.transfer()),
];

/// Whether a write that changes nothing does so only if the store is careful.
fn cancels_out(write: &Step) -> bool {
    let Step::Update(Update { operations, .. }) = write else { return false };
    operations.len() > 1 || matches!(&operations[..], [Operation::Transfer { from, to, .. }] if from == to)
}

impl Writer<'_> {
    fn next_write(&mut self) -> Option<(Step, Effect)> {
        let named_only = self.random.percent(45);
        (0..ATTEMPTS).find_map(|attempt| {
            self.named_only = named_only && attempt < ATTEMPTS / 2;
            let write = if self.state.is_starved() && attempt % 3 < 2 {
                self.refill()?
            } else if self.random.percent(10) {
                Step::GraphStore(self.graph_store_request())
            } else {
                self.request()?
            };
            let effect = self.effect_of(&write)?;
            self.is_welcome(&write, &effect.state, attempt).then_some((write, effect))
        })
    }

    /// One operation, or several of which each builds on those before it.
    fn request(&mut self) -> Option<Step> {
        let mut operations = vec![self.operation()?];
        // Stores collect such operations, and may then apply them in another order.
        let is_batched = matches!(operations[0], Operation::InsertData(_) | Operation::DeleteData(_));
        if self.allows(Feature::MULTIPLE_OPERATIONS) && self.random.percent(if is_batched { 50 } else { 20 })
        {
            let start = self.state.clone();
            for _ in 0..self.random.one_of(&[1, 1, 1, 2, 3]) {
                let last = self.update(operations[operations.len() - 1..].to_vec());
                let Some(effect) = self.effect_of(&last) else { break };
                self.state.advance(effect.state);
                let undoing = self.random.percent(35).then(|| self.undo_last_write()).flatten();
                let Some(next) = undoing.or_else(|| self.operation()) else { break };
                operations.push(next);
            }
            self.state = start;
        }
        Some(self.update(operations))
    }

    fn operation(&mut self) -> Option<Operation> {
        let (_, produce) = self.random.weighted(PRODUCTIONS, |(weight, _)| *weight)?;
        produce(self).map(|operation| self.with_reifiers(operation))
    }

    fn update(&mut self, operations: Vec<Operation>) -> Step {
        let mut spelling = Spelling::default();
        for choice in spelling.choices_mut() {
            if self.random.percent(12) {
                *choice = self.random.one_of(&[Often::Sometimes, Often::Always]);
            }
        }
        let mut update = Update { prologue: self.prologue.clone(), spelling, operations };
        self.declare_version(&mut update);
        Step::Update(update)
    }

    /// Only of a write that is allowed and valid, and after which every store must hold the same.
    fn effect_of(&self, write: &Step) -> Option<Effect> {
        let operations = match write {
            Step::Update(update) => update.validate().ok().map(|()| update.operations.len())?,
            _ => 1,
        };
        if Features::of_step(write).intersects(self.settings.without) {
            return None;
        }
        let size = self.state.data.len();
        let budget = Budget { steps: Budget::GENERATED.steps + 20 * size as u64, ..Budget::GENERATED };
        let effect = referee::apply(&self.state.data, write, &Quirks::default(), budget).ok()?;
        // A request that fails midway need not be undone (Update §2.2).
        (effect.firm && !(effect.may_fail && operations > 1)).then_some(effect)
    }

    /// Keeps the data between its bounds, and most writes from doing nothing.
    fn is_welcome(&mut self, write: &Step, next: &Dataset, attempt: usize) -> bool {
        let (before, after) = (self.state.data.len(), next.len());
        if after > self.state.ceiling() {
            false
        } else if after < self.state.floor() && after < before {
            // Wiping the store is worth testing, if it can be filled again.
            let can_refill = self.allows(Feature::INSERT_DATA) || self.allows(Feature::GRAPH_STORE_POST);
            can_refill && !self.state.is_starved() && self.random.percent(60)
        } else {
            *next != *self.state.data
                || cancels_out(write)
                || attempt >= ATTEMPTS / 2
                || self.random.percent(20)
        }
    }

    fn allows(&self, feature: Feature) -> bool {
        !self.settings.without.contains(feature)
    }

    /// A graph to write to, with or without triples. `None` is the default graph.
    fn target(&mut self) -> Option<Iri> {
        if !self.named_only && self.random.percent(70) { None } else { Some(self.graph_name()) }
    }

    fn graph_name(&mut self) -> Iri {
        self.state.names[self.random.below(self.state.names.len())].clone()
    }
}
