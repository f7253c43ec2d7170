//! Patterns on triple terms and reifiers. Each generalises a statement of the data about a triple.

use super::triples::Generaliser;
use crate::sparql::generate::Feature;
use crate::sparql::generate::builder::Builder;
use crate::sparql::generate::catalog::Edge;
use crate::sparql::syntax::{Annotation, Node, Term, Triple, TriplePattern, Triples};

impl Generaliser<'_> {
    /// `<<( s p o )>>` for a triple term, or `<< s p o >>` for a reifier.
    pub(super) fn enclosed(&mut self, b: &mut Builder, term: &Term, takes_reified: bool) -> Option<Node> {
        if let Some(triple) = term.as_triple() {
            return b
                .dares(Feature::TRIPLE_TERM, 50)
                .then(|| Node::triple_term(self.inside(b, triple, false)));
        }
        (takes_reified && b.dares(Feature::REIFIED_TRIPLE, 25)).then(|| self.reified(b, term))?
    }

    /// The object of a pattern for `edge`, with annotations: mostly only if its triple has a reifier.
    pub(super) fn annotated(&mut self, b: &mut Builder, object: Node, edge: Edge) -> Node {
        let mut annotations = Vec::new();
        while annotations.len() < 3
            && b.dares(Feature::ANNOTATION, if annotations.is_empty() { 60 } else { 20 })
        {
            let term = edge.triple().into();
            let reifier = match b.catalog.edge_at(b.random, &self.graphs, &term, |it| it.reifies()) {
                Some(reifying) => reifying.subject,
                None if b.percent(4) => edge.subject,
                None => break,
            };
            let mut annotation = self.annotation(b, reifier);
            // A block that follows a lone reifier would belong to it.
            if annotations.last().is_some_and(|last: &Annotation| last.properties.is_empty()) {
                annotation.reifier.get_or_insert(Node::Anonymous(Vec::new()));
            }
            annotations.push(annotation);
        }
        if annotations.is_empty() { object } else { Node::Annotated(object.into(), annotations) }
    }

    /// For a triple that reifies another: that one with an annotation, which needs it to be asserted too, or the reified
    /// triple on its own, which does not.
    pub(super) fn about_a_triple(&mut self, b: &mut Builder, edge: Edge) -> Option<Triples> {
        let triple = edge.object.as_triple().filter(|_| edge.reifies())?;
        if b.dares(Feature::ANNOTATION, 35) {
            let TriplePattern { subject, verb, object } = self.inside(b, triple, false);
            let annotation = self.annotation(b, edge.subject);
            return Some(Triples::single(subject, verb, Node::Annotated(object.into(), vec![annotation])));
        }
        let subject = b.dares(Feature::REIFIED_TRIPLE, 45).then(|| self.reified(b, edge.subject))??;
        let Annotation { properties, .. } = self.annotation(b, edge.subject);
        Some(Triples { subject, properties })
    }

    fn reified(&mut self, b: &mut Builder, reifier: &Term) -> Option<Node> {
        let edge =
            b.catalog.edge_at(b.random, &self.graphs, reifier, |it| it.subject == reifier && it.reifies())?;
        let triple = self.inside(b, edge.object.as_triple()?, true);
        Some(Node::Reified(triple.into(), b.percent(50).then(|| self.reifier(b, reifier).into())))
    }

    fn annotation(&mut self, b: &mut Builder, reifier: &Term) -> Annotation {
        let about =
            b.catalog.edge_at(b.random, &self.graphs, reifier, |it| it.subject == reifier && !it.reifies());
        let properties = Vec::from_iter(about.filter(|_| b.percent(75)).map(|edge| self.property(b, edge)));
        Annotation {
            reifier: (properties.is_empty() || b.percent(50)).then(|| self.reifier(b, reifier)),
            properties,
        }
    }

    fn reifier(&mut self, b: &mut Builder, term: &Term) -> Node {
        if b.percent(15) { Node::Anonymous(Vec::new()) } else { self.node(b, term, 25) }
    }

    fn inside(&mut self, b: &mut Builder, triple: &Triple, takes_reified: bool) -> TriplePattern {
        let part = |this: &mut Self, b: &mut Builder, term| {
            // A reifier may stand in its own triple.
            let takes_reified = takes_reified && b.percent(50);
            match this.enclosed(b, term, takes_reified) {
                Some(node) => node,
                None if b.chance(Feature::BLANK_NODE, 6) => Node::Anonymous(Vec::new()),
                None => this.node(b, term, 25),
            }
        };
        let (subject, verb) = (part(self, b, &triple.subject), self.verb(b, &triple.predicate));
        TriplePattern { subject, verb, object: part(self, b, &triple.object) }
    }
}
