//! Keeps other people's data out of a saved answer.

use rustc_hash::FxHashSet;

use crate::sparql::judge::{Cells, Mismatch};
use crate::sparql::record::Outcome;
use crate::sparql::referee::Datum;
use crate::sparql::syntax::{Answer, Body, Dataset, Element, Iri, Projection, Query, Term, Var, Visit, Walk};

/// Stands for a term that is neither in the case's data nor in its query.
const FOREIGN: &str = "http://example.org/rd2/term-from-outside-the-case";
/// The names that rd2 itself and the standards bring into an answer.
const PUBLIC: [&str; 2] = ["http://example.org/rd2/", "http://www.w3.org/"];

/// A variable that no expression assigns can only hold terms of the data or the query. Others are replaced.
pub fn hide_foreign_terms(
    data: &Dataset,
    query: &Query,
    outcome: &mut Outcome,
    mismatch: Option<&mut Mismatch>,
) {
    let (Outcome::Answer(answer), Some(mismatch)) = (outcome, mismatch) else { return };
    let mut known = KnownTerms::default();
    query.walk(&mut known);
    data.named.keys().for_each(|name| known.iri(name));
    data.quads().flat_map(|(_, triple)| triple.leaves()).for_each(|term| known.term(term));
    match answer {
        Answer::Solutions(solutions) => {
            known.hide_in(&solutions.vars, &mut solutions.rows);
            known.hide_in(&mismatch.vars, &mut mismatch.extra);
        }
        Answer::Graph(triples) if known.computed.is_empty() => {
            triples.iter_mut().for_each(|triple| *triple = triple.map(|term| known.shown(term)));
            known.hide_in(&mismatch.vars, &mut mismatch.extra);
        }
        Answer::Graph(_) | Answer::Boolean(_) => {}
    }
}

#[derive(Default)]
struct KnownTerms {
    /// By value, since a store may respell a literal.
    values: FxHashSet<u64>,
    computed: FxHashSet<Var>,
}

impl KnownTerms {
    fn shown(&self, term: &Term) -> Term {
        let is_public = |iri: &Iri| PUBLIC.iter().any(|start| iri.as_str().starts_with(start));
        let is_known = term.is_blank()
            || term.as_iri().is_some_and(is_public)
            || self.values.contains(&Datum::new(term.clone()).class);
        if is_known { term.clone() } else { Term::iri(FOREIGN) }
    }

    fn hide_in(&self, vars: &[Var], rows: &mut [Cells]) {
        for (var, cell) in rows.iter_mut().flat_map(|row| vars.iter().zip(row)) {
            if !self.computed.contains(var) {
                *cell = cell.as_ref().map(|term| term.map(|leaf| self.shown(leaf)));
            }
        }
    }
}

impl Visit for KnownTerms {
    fn projection(&mut self, projection: &Projection) {
        let assigned = projection.items.iter().filter(|item| item.expr.is_some());
        self.computed.extend(assigned.map(|item| item.var.clone()));
    }

    fn body(&mut self, body: &Body) {
        self.computed.extend(body.group_by.iter().filter_map(|key| key.alias.clone()));
    }

    fn element(&mut self, element: &Element) {
        if let Element::Bind(_, var) = element {
            self.computed.insert(var.clone());
        }
    }

    fn term(&mut self, term: &Term) {
        self.values.insert(Datum::new(term.clone()).class);
    }

    fn iri(&mut self, iri: &Iri) {
        self.term(&iri.clone().into());
    }
}
