//! Computes what a store with some faults would give, and holds that against what the store gave.

use std::cell::RefCell;

use indexmap::{IndexMap, IndexSet};

use super::build::unbound_var;
use super::call::Call;
use super::model::{Model, Prediction};
use super::normalise::normalise;
use crate::finding::Verdict;
use crate::sparql::judge::{Mismatch, judge_answered, judge_write};
use crate::sparql::referee::{
    Budget, CallResult, Callee, Datum, Effect, Expectation, Hooks, Quirks, Referee, apply_with, call,
};
use crate::sparql::syntax::{Answer, Dataset, Step, Term};

/// A step on which a store went wrong.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    /// As the store held it before the step.
    pub data: &'a Dataset,
    pub quirks: &'a Quirks,
    /// Of that data, if the step is a query.
    pub referee: &'a Referee,
    pub budget: Budget,
    pub step: &'a Step,
    pub observed: Observed<'a>,
    pub mismatch: &'a Mismatch,
}

#[derive(Clone, Copy)]
pub enum Observed<'a> {
    Answer(&'a Answer),
    /// After a write.
    State(&'a Dataset),
    Failure,
}

/// Where a model with sites is taken to fire: at the site of this number, or at all of them.
pub(super) type SiteChoice = (&'static Model, Option<usize>);

/// The faults that one prediction assumes.
#[derive(Clone, Default)]
pub(super) struct Faults {
    /// Those without sites.
    pub models: Vec<&'static Model>,
    /// Each counts its sites in what the one before has made of the step.
    pub sites: Vec<SiteChoice>,
    /// What the store gave for single calls, where that is wrong.
    pub values: IndexMap<Call, Option<Term>>,
}

pub(super) enum Expected {
    Answer(Box<Expectation>),
    State(Effect),
}

pub(super) struct Predicted {
    pub expected: Expected,
    /// Of [`Faults::models`], those that changed anything.
    pub fired: Vec<&'static Model>,
    /// Those on which no model fired, if they were asked for.
    pub calls: IndexSet<Call>,
}

impl Faults {
    /// The step as the models with sites leave it, and the models that fired on the way.
    pub fn at_sites(&self, step: &Step) -> Option<(Step, Vec<&'static Model>)> {
        let (mut step, mut fired) = (step.clone(), Vec::new());
        for model in &self.models {
            if let Prediction::AsWritten(rule) = model.prediction
                && let Some(rewritten) = rule.everywhere(&step)
            {
                step = rewritten;
                fired.push(*model);
            }
        }
        step = normalise(step);
        for (model, site) in &self.sites {
            let Prediction::AtSites(rule) = model.prediction else { return None };
            step = match site {
                Some(site) => rule.at_site(&step, *site)?,
                None => rule.everywhere(&step)?,
            };
        }
        Some((step, fired))
    }

    /// `None` if the referee cannot follow.
    pub fn predict(&self, evidence: &Evidence, lists_calls: bool) -> Option<Predicted> {
        let (mut step, mut fired) = self.at_sites(evidence.step)?;
        for model in &self.models {
            if let Prediction::Always(rule) = model.prediction
                && let Some(rewritten) = rule.everywhere(&step)
            {
                step = rewritten;
                fired.push(*model);
            }
        }
        let calls = lists_calls.then(RefCell::default);
        let hooks = FaultHooks { faults: self, fired: fired.into(), calls };
        let expected = match &step {
            Step::Query(query) => Expected::Answer(
                evidence.referee.expect_with(query, evidence.budget, Some(&hooks)).ok()?.into(),
            ),
            _ => Expected::State(
                apply_with(evidence.data, &step, evidence.quirks, evidence.budget, Some(&hooks)).ok()?,
            ),
        };
        let calls = hooks.calls.map(RefCell::into_inner).unwrap_or_default();
        Some(Predicted { expected, fired: hooks.fired.into_inner(), calls })
    }
}

impl Expected {
    /// Whether a store with just these faults can give this.
    pub fn admits(&self, observed: Observed) -> bool {
        let mismatch = match (self, observed) {
            (Expected::Answer(expected), Observed::Answer(answer)) if expected.lawful.void.is_empty() => {
                let mut answer = answer.clone();
                if let Answer::Solutions(solutions) = &mut answer
                    && expected.lawful.vars.contains(&unbound_var())
                {
                    solutions.vars.push(unbound_var());
                }
                judge_answered(expected, &answer)
            }
            (Expected::State(effect), Observed::State(state)) => judge_write(effect, &Ok(()), state),
            _ => return false,
        };
        mismatch.is_none_or(|mismatch| mismatch.verdict == Verdict::Note)
    }

    /// Whether it fixes every row and cell.
    pub fn is_firm(&self) -> bool {
        match self {
            Expected::Answer(expected) => expected.firm,
            Expected::State(effect) => effect.firm,
        }
    }
}

struct FaultHooks<'a> {
    faults: &'a Faults,
    fired: RefCell<Vec<&'static Model>>,
    calls: Option<RefCell<IndexSet<Call>>>,
}

impl FaultHooks<'_> {
    fn first_to_fire<T>(&self, fire: impl Fn(Prediction) -> Option<T>) -> Option<T> {
        let (model, result) = self.faults.models.iter().find_map(|it| Some((*it, fire(it.prediction)?)))?;
        self.note_fired(model);
        Some(result)
    }

    fn note_fired(&self, model: &'static Model) {
        let mut fired = self.fired.borrow_mut();
        if !fired.contains(&model) {
            fired.push(model);
        }
    }

    /// Every model of an argument has its say, and then the first model of a value.
    fn modelled(
        &self,
        models: &[&'static Model],
        callee: Callee,
        arguments: &[&Datum],
    ) -> Option<CallResult> {
        for (position, model) in models.iter().enumerate() {
            if let Prediction::Argument(read) = model.prediction
                && let Some((place, argument)) = read(callee, arguments)
            {
                self.note_fired(model);
                let mut changed = arguments.to_vec();
                changed[place] = &argument;
                let later = self.modelled(&models[position + 1..], callee, &changed);
                return later.or_else(|| Some(call(callee, &changed, None)));
            }
        }
        self.first_to_fire(|prediction| match prediction {
            Prediction::Value(value) => value(callee, arguments),
            _ => None,
        })
    }
}

impl Hooks for FaultHooks<'_> {
    fn call(&self, callee: Callee, arguments: &[&Datum]) -> Option<CallResult> {
        let modelled = self.modelled(&self.faults.models, callee, arguments);
        if modelled.is_some() || self.calls.is_none() && self.faults.values.is_empty() {
            return modelled;
        }
        let call = Call::of(callee, arguments)?;
        if let Some(value) = self.faults.values.get(&call) {
            return Some(value.clone().map_or(CallResult::Error, |term| CallResult::Value(Datum::new(term))));
        }
        self.calls.iter().for_each(|calls| _ = calls.borrow_mut().insert(call.clone()));
        None
    }

    fn loses_order(&self, keys: &[&Datum]) -> bool {
        self.first_to_fire(|it| matches!(it, Prediction::Unordered(holds) if holds(keys)).then_some(()))
            .is_some()
    }

    fn confuses_equal_values(&self) -> bool {
        self.first_to_fire(|it| matches!(it, Prediction::ConfusedValues).then_some(())).is_some()
    }

    fn concatenates_graphs(&self) -> bool {
        self.first_to_fire(|it| matches!(it, Prediction::ConcatenatedGraphs).then_some(())).is_some()
    }
}
