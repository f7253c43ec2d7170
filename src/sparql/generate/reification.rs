//! Makes a triple of a template speak of a triple, in each of the ways of SPARQL 1.2.

use super::Feature;
use crate::runtime::Random;
use crate::sparql::syntax::{Annotation, Node, Property, TriplePattern, Triples};

pub const WAYS: [Feature; 3] = [Feature::TRIPLE_TERM, Feature::REIFIED_TRIPLE, Feature::ANNOTATION];

/// `remark` about `triple`, where `way` is one of [`WAYS`]. The remark's subject may become the reifier.
pub fn about(random: &mut Random, way: Feature, triple: TriplePattern, remark: TriplePattern) -> Triples {
    let TriplePattern { subject, verb, object } = remark;
    let is_named = random.percent(50);
    let reifier = is_named.then(|| subject.clone());
    let is_bare = is_named && random.percent(25);
    let properties = if is_bare {
        Vec::new()
    } else {
        vec![Property { verb: verb.clone(), objects: vec![object.clone()] }]
    };
    match way {
        Feature::ANNOTATION => {
            let annotated = Node::Annotated(triple.object.into(), vec![Annotation { reifier, properties }]);
            Triples::single(triple.subject, triple.verb, annotated)
        }
        Feature::REIFIED_TRIPLE => {
            let reified = Node::Reified(triple.into(), reifier.map(Box::new));
            if random.percent(70) {
                Triples { subject: reified, properties }
            } else {
                Triples::single(subject, verb, reified)
            }
        }
        // No RDF triple has a triple term as its subject, so this one must be left out.
        _ if random.percent(10) => Triples::single(Node::triple_term(triple), verb, object),
        _ => Triples::single(subject, verb, Node::triple_term(triple)),
    }
}
