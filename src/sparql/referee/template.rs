//! The templates of CONSTRUCT, INSERT and DELETE (§16.2).

use rustc_hash::FxHashMap;

use super::algebra::TermPattern;
use super::cell::{Cell, Holds, Range};
use super::evaluator::{Evaluated, Evaluator};
use super::table::{Row, Table};
use super::triple_term::triple_term;
use crate::sparql::syntax::{Node, Term, Triples, VarOrIri};

/// A subject, predicate, object and, unless it is for the default graph, a graph name.
pub(super) struct Template(Vec<Vec<Place>>);

#[derive(Clone)]
enum Place {
    Plain(TermPattern),
    TripleTerm(Box<[Place; 3]>),
}

impl Place {
    fn is_constant(&self) -> bool {
        match self {
            Place::Plain(place) => matches!(place, TermPattern::Constant(_)),
            Place::TripleTerm(parts) => parts.iter().all(Place::is_constant),
        }
    }
}

impl Template {
    /// Those of its triples that have no variable.
    pub fn constant_part(&self) -> Template {
        Template(self.0.iter().filter(|places| places.iter().all(Place::is_constant)).cloned().collect())
    }
}

impl Evaluator<'_> {
    pub(super) fn translate_template<'a>(
        &mut self,
        blocks: impl IntoIterator<Item = (Option<&'a VarOrIri>, &'a Triples)>,
    ) -> Template {
        let (mut template, mut unnamed) = (Vec::new(), 0);
        for (graph, triples) in blocks {
            let mut fresh = || {
                unnamed += 1;
                Node::Term(Term::blank(format!("#{unnamed}")))
            };
            for pattern in triples.expand(&mut fresh) {
                let Some(predicate) = pattern.verb.as_node() else { continue };
                let mut places: Vec<_> = [pattern.subject, predicate, pattern.object]
                    .iter()
                    .map(|node| self.template_place(node))
                    .collect();
                places.extend(graph.map(|name| Place::Plain(self.graph_place(name))));
                template.push(places);
            }
        }
        Template(template)
    }

    fn template_place(&mut self, node: &Node) -> Place {
        match node.parts() {
            Some(parts) => Place::TripleTerm(parts.map(|part| self.template_place(&part)).into()),
            None => Place::Plain(self.place(node)),
        }
    }

    fn fill<'t>(&mut self, place: &'t Place, solution: &Row, blanks: &mut FxHashMap<&'t Term, Cell>) -> Cell {
        match place {
            Place::Plain(TermPattern::Variable(slot)) => solution.get(*slot).clone(),
            Place::Plain(TermPattern::Constant(cell)) => match cell.term().filter(|term| term.is_blank()) {
                Some(label) => blanks.entry(label).or_insert_with(|| self.fresh_blank().into()).clone(),
                None => cell.clone(),
            },
            Place::TripleTerm(parts) => {
                triple_term(parts.each_ref().map(|part| self.fill(part, solution, blanks)).each_ref())
            }
        }
    }

    /// The legal instances for each solution, with new blank nodes for each.
    pub(super) fn instantiate(&mut self, template: &Template, solutions: &Table) -> Evaluated<Vec<Row>> {
        let mut instances = Vec::new();
        for solution in &solutions.rows {
            self.spend(template.0.len())?;
            let mut blanks = FxHashMap::<&Term, Cell>::default();
            for places in &template.0 {
                let mut instance = Some(Row { cells: Vec::new(), doubt: solution.doubt });
                for (position, place) in places.iter().enumerate() {
                    let (cell, is_legal) = legal_part(self.fill(place, solution, &mut blanks), position);
                    instance = instance.and_then(|row| row.with(position, cell).provided(is_legal));
                }
                instances.extend(instance);
            }
            self.check_size(instances.len())?;
        }
        Ok(instances)
    }
}

/// What of a cell may stand at this position of a quad, and whether it does.
fn legal_part(cell: Cell, position: usize) -> (Cell, Holds) {
    let is_legal = |option: &&Cell| {
        option.term().is_some_and(|term| match position {
            // Stores that allow blank graph names make one here; `update` sees to that.
            0 | 3 => term.is_resource(),
            1 => term.as_iri().is_some(),
            _ => true,
        })
    };
    if matches!(cell.range(), Some(Range::Anything)) {
        return (cell.clone(), Holds::Maybe(cell.freedoms()));
    }
    match cell.alternatives().iter().filter(is_legal).count() {
        0 => (cell, Holds::No),
        legal if legal == cell.alternatives().len() => (cell, Holds::Yes),
        _ => {
            let legal = cell.alternatives().iter().filter(is_legal).cloned();
            (Cell::one_of(cell.freedoms(), legal), Holds::Maybe(cell.freedoms()))
        }
    }
}
