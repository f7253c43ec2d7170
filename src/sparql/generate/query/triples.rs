//! Triple patterns. Each generalises a triple of the data that touches the rows so far.

use crate::sparql::generate::Feature;
use crate::sparql::generate::builder::Builder;
use crate::sparql::generate::catalog::{Edge, GraphNumbers};
use crate::sparql::generate::data::absent_iri;
use crate::sparql::generate::scope::{Binding, Scope};
use crate::sparql::generate::sorts::Sorts;
use crate::sparql::syntax::{
    Element, Node, Property, RDF_FIRST, RDF_NIL, RDF_REST, Term, Triples, Var, Verb,
};

/// Turns terms of the data into the nodes of one pattern.
pub struct Generaliser<'s> {
    scope: &'s Scope,
    pub graphs: GraphNumbers,
    /// A row so far, and the variables that this pattern adds to it.
    sample_row: Vec<Binding>,
    added: Vec<Var>,
}

impl<'s> Generaliser<'s> {
    pub fn new(b: &mut Builder, scope: &'s Scope) -> Self {
        let mut graphs = b.graphs(&scope.graph);
        if !b.catalog.has_triples(&graphs) || b.percent(2) {
            // A triple of another graph, which must not match here.
            graphs = (0..=b.catalog.graph_names().len()).collect();
        }
        Generaliser { scope, graphs, sample_row: b.sample_row(scope), added: Vec::new() }
    }

    /// A variable to join on, and a triple that its value is in.
    pub fn anchor<'r>(
        &self,
        b: &mut Builder<'r>,
        wanted: fn(Edge, &Term) -> bool,
    ) -> Option<(Binding, Edge<'r>)> {
        if b.percent(if self.scope.slots.is_empty() { 8 } else { 4 }) {
            return None;
        }
        let weight = |binding: &Binding| {
            let own = match self.scope.slots.iter().find(|slot| slot.var == binding.var) {
                Some(slot) if slot.may_be_unbound => 8,
                Some(_) => 4,
                None => 1,
            };
            if binding.term.as_literal().is_some() { own } else { own * 3 }
        };
        (0..3).find_map(|_| {
            let binding = b.random.weighted(&self.sample_row, weight)?;
            let edge = b
                .catalog
                .edge_at(b.random, &self.graphs, &binding.term, |edge| wanted(edge, &binding.term))?;
            Some((binding.clone(), edge))
        })
    }

    /// A node that matches `term`, `constant` percent of the time by being it.
    pub fn node(&mut self, b: &mut Builder, term: &Term, constant: usize) -> Node {
        // In a large dataset, variables alone match too much.
        let constant = if b.catalog.size() > 400 { constant * 2 } else { constant };
        if !term.has_blank() && b.percent(constant) {
            let lookalike = b.percent(12).then(|| b.style.literals.lookalike(b.random, term)).flatten();
            return Node::Term(lookalike.unwrap_or_else(|| term.clone()));
        }
        Node::Var(self.var(b, term))
    }

    pub fn var(&mut self, b: &mut Builder, term: &Term) -> Var {
        let scope = self.scope;
        let same = b.random.weighted(&self.sample_row, |binding| usize::from(binding.term == *term));
        if let Some(binding) = same
            && b.percent(45)
        {
            return binding.var.clone();
        }
        let is_open = |var: &Var| self.sample_row.iter().all(|binding| binding.var != *var);
        let unbound = b.random.weighted(&scope.slots, |slot| usize::from(is_open(&slot.var)));
        let outer = b.random.weighted(&scope.outer, |outer| {
            usize::from(!scope.has(&outer.var) && b.catalog.sort(&outer.term) == Sorts::of(term))
        });
        let var = match (unbound, outer) {
            (Some(slot), _) if b.percent(40) => slot.var.clone(),
            // It agrees with the outer row only by luck, so where the join happens decides the answer.
            (_, Some(outer)) if b.percent(if scope.slots.is_empty() { 8 } else { 25 }) => outer.var.clone(),
            _ => b.fresh_var(scope, &self.added),
        };
        self.added.push(var.clone());
        self.sample_row.push(Binding { var: var.clone(), term: term.clone() });
        var
    }

    pub(super) fn verb(&mut self, b: &mut Builder, predicate: &Term) -> Verb {
        match predicate {
            _ if b.random.below(200) == 0 => Verb::link(absent_iri()),
            Term::Iri(iri) if !b.chance(Feature::PREDICATE_VARIABLE, 9) => Verb::link(iri.clone()),
            _ => Verb::Var(self.var(b, predicate)),
        }
    }

    /// Like [`Generaliser::node`], but also a blank node or a list.
    fn end(&mut self, b: &mut Builder, term: &Term, constant: usize) -> Node {
        if let Some(node) = self.enclosed(b, term, true) {
            return node;
        }
        if b.chance(Feature::LIST, 60)
            && let Some(members) = self.members(b, term)
        {
            return Node::List(members.into_iter().map(|member| self.node(b, &member, 25)).collect());
        }
        if !b.chance(Feature::BLANK_NODE, 6) {
            return self.node(b, term, constant);
        }
        let onward = b.catalog.edge_at(b.random, &self.graphs, term, |edge| edge.subject == term);
        Node::Anonymous(match onward {
            Some(edge) if b.percent(65) => vec![self.property(b, edge)],
            _ => Vec::new(),
        })
    }

    pub(super) fn property(&mut self, b: &mut Builder, edge: Edge) -> Property {
        let (verb, object) = (self.verb(b, edge.predicate), self.end(b, edge.object, 12));
        Property { verb, objects: vec![self.annotated(b, object, edge)] }
    }

    /// Of the short RDF list that starts at `head`.
    fn members(&self, b: &mut Builder, head: &Term) -> Option<Vec<Term>> {
        let is = |term: &Term, iri: &str| term.as_iri().is_some_and(|own| own.as_str() == iri);
        let (mut members, mut cell) = (Vec::new(), head);
        while !is(cell, RDF_NIL) {
            if !cell.is_blank() || members.len() == 4 {
                return None;
            }
            let mut follow = |link| {
                b.catalog.edge_at(b.random, &self.graphs, cell, |edge| {
                    edge.subject == cell && is(edge.predicate, link)
                })
            };
            members.push(follow(RDF_FIRST)?.object.clone());
            cell = follow(RDF_REST)?.object;
        }
        Some(members)
    }
}

pub fn pattern(b: &mut Builder, scope: &Scope) -> Option<Element> {
    let mut generaliser = Generaliser::new(b, scope);
    let (anchor, edge) = match generaliser.anchor(b, |_, _| true) {
        Some((anchor, edge)) => (Some(anchor), edge),
        None => (None, b.catalog.edge(b.random, &generaliser.graphs)?),
    };
    if anchor.is_none()
        && let Some(triples) = generaliser.about_a_triple(b, edge)
    {
        return Some(Element::Triples(triples));
    }
    let anchored =
        |term: &Term| anchor.as_ref().filter(|anchor| anchor.term == *term).map(|anchor| anchor.var.clone());
    let subject = anchored(edge.subject).map_or_else(|| generaliser.end(b, edge.subject, 9), Node::Var);
    let verb = anchored(edge.predicate).map_or_else(|| generaliser.verb(b, edge.predicate), Verb::Var);
    let object = match (&subject, anchored(edge.object)) {
        (Node::Var(_), _) if edge.subject == edge.object && b.chance(Feature::REPEATED_VARIABLE, 50) => {
            subject.clone()
        }
        (_, Some(var)) if edge.subject != edge.object => Node::Var(var),
        _ => generaliser.end(b, edge.object, if anchor.is_some() { 18 } else { 8 }),
    };
    let mut triples = Triples::single(subject, verb, generaliser.annotated(b, object, edge));
    // A star around the subject, or a second value of the same predicate.
    if b.percent(14) {
        let other = b
            .catalog
            .edge_at(b.random, &generaliser.graphs, edge.subject, |other| other.subject == edge.subject)?;
        if other.predicate == edge.predicate {
            triples.properties[0].objects.push(generaliser.end(b, other.object, 15));
        } else {
            triples.properties.push(generaliser.property(b, other));
        }
    }
    Some(Element::Triples(triples))
}
