//! Writes that spell their triples out: INSERT DATA, DELETE DATA and the Graph Store Protocol.

use super::Writer;
use super::state::Quad;
use crate::sparql::generate::data::Literals;
use crate::sparql::syntax::{
    GraphStoreMethod, GraphStoreRequest, Node, Novelty, Operation, Property, Quads, Step, Term, Triple,
    Triples, VarOrIri, Verb, Xsd,
};

/// Keeps a request that fills a large store again short enough to read.
const LONGEST_REFILL: usize = 200;

pub(super) fn verb(predicate: &Term) -> Option<Verb> {
    predicate.as_iri().cloned().map(Verb::link)
}

impl Writer<'_> {
    pub(super) fn insert_data(&mut self) -> Option<Operation> {
        let quads = (0..self.random.between(1, 5)).map(|_| self.quad_to_insert()).collect();
        let mut blocks = self.blocks(quads);
        if self.random.percent(15) {
            let Triple { subject, predicate, object } = self.state.familiar(&mut self.random).clone();
            let object = self.relabel(&object);
            let nested = match self.random.percent(60) {
                true => Node::Anonymous(vec![Property { verb: verb(&predicate)?, objects: vec![object] }]),
                false => Node::List(vec![object; self.random.below(3)]),
            };
            blocks.last_mut()?.triples.push(Triples::single(
                self.relabel(&subject),
                verb(&predicate)?,
                nested,
            ));
        }
        Some(Operation::InsertData(blocks))
    }

    pub(super) fn delete_data(&mut self) -> Option<Operation> {
        let mut quads: Vec<_> =
            (0..self.random.between(1, 4)).filter_map(|_| self.quad_to_delete()).collect();
        quads.retain(|(_, triple)| !triple.has_blank());
        (!quads.is_empty()).then(|| Operation::DeleteData(self.blocks(quads)))
    }

    /// Deletes what the last write inserted, or inserts what it deleted.
    pub(super) fn undo_last_write(&mut self) -> Option<Operation> {
        let mut quads = self.state.last_changes.clone();
        quads.retain(|(graph, triple)| (graph.is_some() || !self.named_only) && !triple.has_blank());
        let was_inserted = self.state.holds(self.random.pick(&quads)?);
        quads.retain(|quad| self.state.holds(quad) == was_inserted);
        quads.truncate(self.random.one_of(&[1, 2, 4]));
        let blocks = self.blocks(quads);
        Some(if was_inserted { Operation::DeleteData(blocks) } else { Operation::InsertData(blocks) })
    }

    /// Puts much of the original data back.
    pub(super) fn refill(&mut self) -> Option<Step> {
        let mut quads = self.state.original.to_vec();
        self.random.shuffle(&mut quads);
        quads.truncate((2 * self.state.floor()).min(LONGEST_REFILL));
        if self.random.percent(20) {
            let body = quads.into_iter().map(|(_, triple)| triple).collect();
            return Some(Step::GraphStore(GraphStoreRequest::new(
                GraphStoreMethod::Post,
                self.target(),
                body,
            )));
        }
        let stand_in = self.named_only.then(|| self.graph_name());
        quads.iter_mut().for_each(|(graph, _)| *graph = graph.take().or(stand_in.clone()));
        quads.sort();
        let blocks = self.blocks(quads);
        Some(self.update(vec![Operation::InsertData(blocks)]))
    }

    pub(super) fn graph_store_request(&mut self) -> GraphStoreRequest {
        let method =
            self.random.one_of(&[GraphStoreMethod::Put, GraphStoreMethod::Post, GraphStoreMethod::Delete]);
        let length = if method == GraphStoreMethod::Delete { 0 } else { self.random.between(1, 8) };
        let body = (0..length).map(|_| self.quad_to_insert().1).collect();
        GraphStoreRequest::new(method, self.target(), body)
    }

    /// One that was deleted, one that is there already, one of another graph, or a new one.
    fn quad_to_insert(&mut self) -> Quad {
        let known = match self.random.below(10) {
            0..=3 => self.random.pick(&self.state.deleted).cloned(),
            4 | 5 => self.state.present(&mut self.random, false),
            _ => None,
        };
        match known {
            Some((graph, triple)) if (graph.is_some() || !self.named_only) && self.random.percent(75) => {
                (graph, triple)
            }
            Some((_, triple)) => (self.target(), triple),
            None => {
                let subject = self.state.familiar(&mut self.random).subject.clone();
                let triple = Triple { subject, ..self.state.familiar(&mut self.random).clone() };
                (self.target(), triple)
            }
        }
    }

    /// Mostly one that is there; else a near miss, which must delete nothing else.
    fn quad_to_delete(&mut self) -> Option<Quad> {
        let (graph, mut triple) = self.state.present(&mut self.random, self.named_only)?;
        match self.random.below(10) {
            0 => return Some((self.target(), triple)),
            1 | 2 => triple.object = self.look_alike(&triple.object),
            _ => {}
        }
        Some((graph, triple))
    }

    /// Another term with the same text or value.
    fn look_alike(&mut self, term: &Term) -> Term {
        match term {
            Term::Triple(_) => term.with_innermost(self.look_alike(term.innermost())),
            Term::Literal(literal) => match literal.xsd() {
                _ if Novelty::is_in(term) => {
                    Literals::Plain.lookalike(&mut self.random, term).unwrap_or(term.clone())
                }
                Some(Xsd::Integer) if self.random.percent(60) => {
                    Term::xsd(format!("{}.0", literal.lexical), Xsd::Decimal)
                }
                Some(Xsd::String) => Term::tagged(literal.lexical.clone(), "en"),
                _ => Term::string(literal.lexical.clone()),
            },
            _ => self.state.familiar(&mut self.random).object.clone(),
        }
    }

    /// Neighbours share their GRAPH block, and sometimes their subject and predicate.
    fn blocks(&mut self, quads: Vec<Quad>) -> Vec<Quads> {
        self.blank_labels += 1;
        let abbreviates = self.random.percent(50);
        let block = |run: &[Quad]| {
            let lines = run
                .chunk_by(|(_, left), (_, right)| abbreviates && left.subject == right.subject)
                .map(|line| {
                    let properties = line
                        .chunk_by(|(_, left), (_, right)| left.predicate == right.predicate)
                        .filter_map(|same| {
                            let objects =
                                same.iter().map(|(_, triple)| self.relabel(&triple.object)).collect();
                            Some(Property { verb: verb(&same[0].1.predicate)?, objects })
                        });
                    Triples { subject: self.relabel(&line[0].1.subject), properties: properties.collect() }
                });
            Quads { graph: run[0].0.clone().map(VarOrIri::Iri), triples: lines.collect() }
        };
        quads.chunk_by(|(left, _), (right, _)| left == right).map(block).collect()
    }

    /// No two operations of a request may share a blank node label (§19.6).
    fn relabel(&self, term: &Term) -> Node {
        Node::Term(term.map(|leaf| match leaf {
            Term::Blank(label) => Term::blank(format!("{label}u{}", self.blank_labels)),
            other => other.clone(),
        }))
    }
}
