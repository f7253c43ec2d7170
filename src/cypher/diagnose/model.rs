//! A fault model: one departure from the language, exact enough to predict an engine's outcome.

use crate::cypher::judge::{Observed, Quirks, StoreErrorKind, Verdict, judge};
use crate::cypher::referee::{Expectation, Lawful, Override, Referee, Switch, read_graph};
use crate::cypher::syntax::{Feature, Graph, PartMut, Query, parse_query};

#[derive(Debug)]
pub struct Model {
    pub name: &'static str,
    pub sentence: &'static str,
    /// A graph's file and a query on which the model shows.
    pub witness: (&'static str, &'static str),
    /// Whether some engine's manual says that it behaves so.
    pub documented: bool,
    /// If any, it shows only in queries that use one of these.
    pub(super) features: &'static [Feature],
    pub(super) effect: Effect,
    pub(super) workaround: Option<Change>,
}

/// Is given each part of a query.
pub(super) type Change = fn(PartMut);

#[derive(Debug)]
pub(super) enum Effect {
    Override(Override),
    Switch(Switch),
    /// The engine runs another query.
    Rewrite(Change),
    /// The same, where that depends on the whole query or on the graph's indexes.
    Plan(fn(&mut Query, &Graph)),
}

fn changed(query: &Query, change: Change) -> Query {
    fn bottom_up(mut part: PartMut, change: Change) {
        part.reborrow().children().into_iter().for_each(|child| bottom_up(child, change));
        change(part);
    }
    let mut query = query.clone();
    bottom_up(PartMut::Query(&mut query), change);
    query
}

impl Model {
    pub fn witness_case(&self) -> Option<(Query, Graph)> {
        parse_query(self.witness.1).ok().zip(read_graph(self.witness.0).ok())
    }

    /// A query with the same lawful outcomes that avoids the fault. It is still to be tried on the store.
    pub fn workaround(&self, query: &Query) -> Option<Query> {
        Some(changed(query, self.workaround?)).filter(|other| other != query)
    }

    /// What an engine with just these faults does.
    pub fn predict(models: &[&Model], query: &Query, graph: &Graph) -> Option<Expectation> {
        let (mut referee, mut query) = (Referee::default(), query.clone());
        for model in models {
            match model.effect {
                Effect::Override(hook) => referee.hooks.overrides.push(hook),
                Effect::Switch(switch) => referee.hooks.switches.push(switch),
                Effect::Rewrite(change) => query = changed(&query, change),
                Effect::Plan(change) => change(&mut query, graph),
            }
        }
        referee.expect(&query, graph).ok()
    }
}

/// Whether the outcome is one that the prediction names. One that allows anything names none.
pub(super) fn fits(prediction: &Expectation, observed: &Observed, quirks: Quirks) -> bool {
    match observed {
        Err(error) => {
            prediction.plain.is_err()
                && matches!(
                    error.kind,
                    StoreErrorKind::Type | StoreErrorKind::Arithmetic | StoreErrorKind::Runtime
                )
        }
        Ok(_) => match judge(prediction, observed, quirks) {
            Verdict::Lawful => true,
            Verdict::Note(_) => matches!(prediction.lawful, Lawful::Table(_)),
            Verdict::Bug(_) | Verdict::Skipped => false,
        },
    }
}
