//! SPARQL as `reduce/` sees it.

use std::hash::DefaultHasher;
use std::hash::Hash;

use super::context::{Candidate, EditContext};
use super::parts::Parts;
use super::passes::{PASSES, has_long_list, without_quads};
use super::rename::renamings;
use super::weight::Weight;
use crate::reduce::{Edits, Passes, bag};
use crate::sparql::judge::Sparql;
use crate::sparql::referee::Referee;
use crate::sparql::syntax::{Answer, Case, Dataset, Dimension, GraphStoreRequest, Step, Term, Triple};
use std::ops::Range;

impl Edits for Sparql {
    type Weight = Weight;
    type DataIndex = Referee;
    type StepIndex = Parts;

    const PASSES: Passes<Self> = PASSES;
    const LEAST_THRESHOLD: usize = Dimension::Triples.least();

    fn weight_of_data(data: &Dataset) -> Weight {
        Weight::of_data(data)
    }

    fn weight_of_steps(steps: &[Step]) -> Weight {
        Weight::of_steps(steps)
    }

    fn hash_data(data: &Dataset, hasher: &mut DefaultHasher) {
        data.quads().for_each(|quad| quad.hash(hasher));
    }

    fn hash_step(step: &Step, hasher: &mut DefaultHasher) {
        match step {
            Step::Query(query) => (0, query).hash(hasher),
            Step::Update(update) => (1, update).hash(hasher),
            Step::GraphStore(GraphStoreRequest { method, graph, body, variations }) => {
                (2, *method as u8, graph, body.as_slice(), variations).hash(hasher);
            }
        }
    }

    fn is_valid(step: &Step) -> bool {
        match step {
            Step::Query(query) => query.validate().is_ok(),
            Step::Update(update) => update.validate().is_ok(),
            Step::GraphStore(request) => request.body.iter().all(Triple::is_legal),
        }
    }

    fn without_items(context: &EditContext, items: Range<usize>) -> Candidate {
        without_quads(context, items)
    }

    fn has_long_list(context: &EditContext) -> bool {
        has_long_list(context)
    }

    fn renamings(case: &Case) -> Vec<Candidate> {
        renamings(case)
    }

    fn type_of(term: &Term) -> Option<&str> {
        Some(term.as_literal()?.datatype.iri())
    }

    fn is_anonymous(term: &Term) -> bool {
        term.has_blank()
    }
}

/// In any order, and under any blank node labels.
pub fn is_same_answer(one: &Answer, other: &Answer) -> bool {
    match (one, other) {
        (Answer::Solutions(one), Answer::Solutions(other)) => {
            one.rows.len() == other.rows.len() && bag::<Sparql>(&one.rows) == bag::<Sparql>(&other.rows)
        }
        _ => one == other,
    }
}
