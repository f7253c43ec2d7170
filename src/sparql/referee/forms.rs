//! The four query forms (§16).

use super::algebra::{Select, TermPattern};
use super::cell::{Cell, Holds};
use super::evaluator::{Evaluated, Evaluator};
use super::expectation::Bounds;
use super::table::{Row, Table};
use super::{Freedom, Freedoms};
use crate::sparql::syntax::{
    Answer, Duplicates, Edition, Element, Form, Projection, Query, Solutions, Triple, Triples, VarOrIri,
};

/// The result of one reading. The answer is a lawful one only if the reading did not hesitate.
pub(super) struct Evaluation {
    pub bounds: Bounds,
    pub answer: Answer,
}

impl Evaluator<'_> {
    pub(super) fn query(&mut self, query: &Query) -> Evaluated<Evaluation> {
        self.base = query.prologue.base.clone();
        self.edition = Edition::of(query, &query.prologue);
        let pattern = self.translate_group(&query.body.pattern)?;
        let everything = Projection::default();
        let projection = query.projection().unwrap_or(&everything);
        let mut select = self.translate_select(pattern, projection, &query.body)?;
        if query.projection().is_none() {
            select.columns = (0..self.slots.len()).collect();
        }
        let unsliced = match query.form {
            Form::Ask if select.offset > 0 || select.limit == Some(0) => {
                let pattern = self.translate_group(&query.body.pattern)?;
                let whole = self.translate_select(pattern, projection, &query.body)?;
                Some(Select { offset: 0, limit: None, ..whole })
            }
            _ => None,
        };
        let mut bounds = match &query.form {
            Form::Select(projection) => {
                self.select(&select, Bounds { vars: projection.columns(&query.body), ..Bounds::default() })
            }
            Form::Ask => {
                let mut found = self.has_solutions(&select)?;
                if let Some(unsliced) = unsliced.as_ref()
                    && found != Holds::Yes
                {
                    let without_slice = self.has_solutions(unsliced)?;
                    found = found.or(without_slice.and(self.reading.whether(Freedom::AskSlice, false)));
                }
                Ok(Bounds::of_rows(Vec::new(), found.doubt().map(|doubt| (Vec::new(), doubt))))
            }
            Form::Construct(template) => self.construct(template.iter(), &select),
            Form::ConstructWhere => {
                let triples = query.body.pattern.elements.iter().filter_map(|element| match element {
                    Element::Triples(triples) => Some(triples),
                    _ => None,
                });
                self.construct(triples, &select)
            }
            Form::Describe(targets) => self.describe(targets, &select),
        }?;
        if self.database.is_contested(&query.dataset, self.reads_named_graphs)
            && self.reading.is_open(Freedom::DatasetClause)
        {
            bounds.void |= Freedom::DatasetClause;
        }
        let rows = bounds
            .sequence
            .preferred()
            .map(|row| row.cells.iter().map(|cell| cell.term().cloned()).collect::<Vec<_>>());
        let answer = match query.form {
            Form::Select(_) => {
                Answer::Solutions(Solutions { vars: bounds.vars.clone(), rows: rows.collect() })
            }
            Form::Ask => Answer::Boolean(rows.count() > 0),
            _ => {
                let triple = |row: Vec<_>| match <[_; 3]>::try_from(row) {
                    Ok([Some(subject), Some(predicate), Some(object)]) => {
                        Some(Triple::new(subject, predicate, object))
                    }
                    _ => None,
                };
                Answer::Graph(rows.filter_map(triple).collect())
            }
        };
        Ok(Evaluation { bounds, answer })
    }

    fn solutions(&mut self, select: &Select) -> Evaluated<Table> {
        self.subquery(select, None, &self.view.default.clone())
    }

    fn has_solutions(&mut self, select: &Select) -> Evaluated<Holds> {
        Ok(self.solutions(select)?.rows.iter().fold(Holds::No, |found, row| found.or(row.is_present())))
    }

    fn select(&mut self, select: &Select, bounds: Bounds) -> Evaluated<Bounds> {
        let mut sequence = self.sequence(select, None, &self.view.default.clone())?;
        if self.reading.is_open(Freedom::Slice) {
            self.place_rows(&mut sequence)?;
        }
        Ok(Bounds { sequence, distinct: select.duplicates == Duplicates::Distinct, ..bounds })
    }

    fn construct<'a>(
        &mut self,
        triples: impl Iterator<Item = &'a Triples>,
        select: &Select,
    ) -> Evaluated<Bounds> {
        let template = self.translate_template(triples.map(|triples| (None, triples)));
        let solutions = self.solutions(select)?;
        let mut instances = self.instantiate(&template, &solutions)?;
        if solutions.rows.iter().all(|row| !row.doubt.is_empty()) {
            for row in self.instantiate(&template.constant_part(), &Table::unit())? {
                instances.extend(row.provided(self.reading.whether(Freedom::ConstantTemplate, false)));
            }
        }
        self.graph_of(&instances)
    }

    fn graph_of(&mut self, triples: &[Row]) -> Evaluated<Bounds> {
        let classes = self.classes(triples)?;
        let distinct = classes.iter().map(|class| (triples[class.members[0]].cells.clone(), class.doubt));
        Ok(Bounds::of_rows(Bounds::triple_vars(), distinct))
    }

    /// Any graph is lawful. The preferred one has the triples of which a target is the subject.
    fn describe(&mut self, targets: &[VarOrIri], select: &Select) -> Evaluated<Bounds> {
        let solutions = self.solutions(select)?;
        let mut subjects: Vec<Cell> = Vec::new();
        for target in targets {
            match self.graph_place(target) {
                TermPattern::Constant(iri) => subjects.push(iri),
                TermPattern::Variable(slot) => {
                    subjects.extend(solutions.rows.iter().map(|row| row.get(slot).clone()))
                }
            }
        }
        if targets.is_empty() {
            subjects.extend(solutions.rows.into_iter().flat_map(|row| row.cells));
        }
        let mut triples = Vec::new();
        for subject in subjects.iter().filter_map(Cell::datum) {
            let facts = self
                .view
                .default
                .candidates([Some(subject.class), None, None])
                .filter(|fact| fact[0].term == subject.term);
            triples.extend(
                facts.map(|fact| Row { cells: fact.clone().map(Cell::Bound).into(), doubt: Freedoms::NONE }),
            );
            self.check_size(triples.len())?;
        }
        Ok(Bounds { void: Freedom::Describe.into(), ..self.graph_of(&triples)? })
    }
}
