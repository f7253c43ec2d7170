//! Gives writes the syntax of SPARQL 1.2.

use super::Writer;
use crate::sparql::generate::{Feature, reification, respell};
use crate::sparql::syntax::{
    Annotation, Node, Operation, Path, Quads, RDF_REIFIES, Term, Triple, TriplePattern, Triples, Update, Var,
    Verb,
};

impl Writer<'_> {
    fn dares(&mut self, feature: Feature, chance: usize) -> bool {
        self.settings.dares(&mut self.random, feature, chance)
    }

    /// A pattern in `?a`, `?q` and `?b` that a triple term matches.
    pub(super) fn generalize_term(&mut self, term: &Term) -> Option<Node> {
        let Triple { subject, predicate, object } =
            term.as_triple().filter(|_| self.dares(Feature::TRIPLE_TERM, 60))?;
        let mut node = |term: &Term, name| match !term.has_blank() && self.random.percent(35) {
            true => Node::Term(term.clone()),
            false => Node::Var(Var::new(name)),
        };
        let (subject, object) = (node(subject, "a"), node(object, "b"));
        let verb = if self.random.percent(60) {
            Verb::link(predicate.as_iri()?.clone())
        } else {
            Verb::Var(Var::new("q"))
        };
        Some(Node::triple_term(TriplePattern { subject, verb, object }))
    }

    /// Has some triples of its data or templates speak of others.
    pub(super) fn with_reifiers(&mut self, mut operation: Operation) -> Operation {
        match &mut operation {
            Operation::InsertData(blocks) => self.reify(blocks, true),
            Operation::DeleteData(blocks) | Operation::DeleteWhere(blocks) => self.reify(blocks, false),
            Operation::Modify(modify) => {
                modify.delete.iter_mut().for_each(|blocks| self.reify(blocks, false));
                modify.insert.iter_mut().for_each(|blocks| self.reify(blocks, true));
            }
            _ => {}
        }
        operation
    }

    pub(super) fn declare_version(&mut self, update: &mut Update) {
        if self.dares(Feature::VERSION, 10) {
            update.prologue.version = Some(respell::version_label(&mut self.random, update).into());
        }
    }

    fn reify(&mut self, blocks: &mut [Quads], inserts: bool) {
        for line in blocks.iter_mut().flat_map(|block| &mut block.triples) {
            let Some(triple) = line.as_single() else { continue };
            if let Some(short) = self.abbreviated(&triple) {
                *line = short;
            } else if inserts
                && let Some(way) = reification::WAYS.into_iter().find(|way| self.dares(*way, 12))
            {
                *line = reification::about(&mut self.random, way, triple.clone(), triple);
            }
        }
    }

    /// `r rdf:reifies <<( s p o )>>` as `<< s p o ~ r >>`, or as `s p o ~ r`, which also has the triple itself.
    fn abbreviated(&mut self, triple: &TriplePattern) -> Option<Triples> {
        let reifies = matches!(&triple.verb, Verb::Path(Path::Link(iri)) if iri.as_str() == RDF_REIFIES);
        let (inner, reifier) = (triple.object.enclosed().filter(|_| reifies)?, triple.subject.clone());
        if self.dares(Feature::REIFIED_TRIPLE, 35) {
            return Some(Triples {
                subject: Node::Reified(inner.into(), Some(reifier.into())),
                properties: Vec::new(),
            });
        }
        let annotations = vec![Annotation { reifier: Some(reifier), properties: Vec::new() }];
        let annotated = Node::Annotated(inner.object.into(), annotations);
        self.dares(Feature::ANNOTATION, 50).then(|| Triples::single(inner.subject, inner.verb, annotated))
    }
}
