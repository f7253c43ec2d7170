//! What RDF 1.2 adds to a dataset: statements about its triples, and strings with a base direction.

use super::Literals;
use super::names::Names;
use crate::runtime::Random;
use crate::sparql::generate::sorts::TAGGED;
use crate::sparql::generate::{Feature, Settings};
use crate::sparql::syntax::{BaseDirection, Dataset, Graph, Iri, RDF_REIFIES, Term, Triple};

/// How many of a dataset's quads are of these kinds.
pub(super) fn share(size: usize, settings: &Settings) -> usize {
    let percent =
        |feature, share| if settings.has_1_2 && !settings.without.contains(feature) { share } else { 0 };
    size * (percent(Feature::TRIPLE_TERM, 36) + percent(Feature::BASE_DIRECTION, 8)) / 100
}

/// A tagged string with a direction. Any other term stays as it is.
pub fn with_direction(random: &mut Random, term: Term) -> Term {
    let Some((literal, language)) = term.as_literal().and_then(|it| Some((it, it.language()?))) else {
        return term;
    };
    let direction = random.one_of(&[BaseDirection::Ltr, BaseDirection::Rtl]);
    Term::in_language(literal.lexical.clone(), language.clone().with_direction(Some(direction)))
}

/// Adds exactly `count` quads to data that has some.
pub(super) fn add(
    data: &mut Dataset,
    count: usize,
    (random, names, literals, settings): (&mut Random, &mut Names, Literals, &Settings),
) {
    if count == 0 {
        return;
    }
    let homes: Vec<Option<Iri>> = data.quads().map(|(graph, _)| graph.cloned()).collect();
    let [says, label] = [(); 2].map(|()| names.predicate(random));
    let mut writer = Statements { random, names, literals, settings, says, label, reifiers: 0 };
    let size = data.len() + count;
    while data.len() < size {
        let room = size - data.len();
        let graph = data.graph_mut(homes[writer.random.below(homes.len())].as_ref());
        let triples = writer.next(graph);
        graph.extend(triples.into_iter().take(room));
    }
}

/// It takes every term from the graph that it adds to, so that no two graphs come to share a blank node.
struct Statements<'a> {
    random: &'a mut Random,
    names: &'a mut Names,
    literals: Literals,
    settings: &'a Settings,
    /// Its objects are triple terms.
    says: Term,
    /// Its objects are tagged strings, with either direction or none.
    label: Term,
    reifiers: usize,
}

impl Statements<'_> {
    fn next(&mut self, graph: &Graph) -> Vec<Triple> {
        let is_only = self.settings.without.contains(Feature::TRIPLE_TERM);
        if self.settings.dares(self.random, Feature::BASE_DIRECTION, if is_only { 100 } else { 18 }) {
            return self.labels(graph);
        }
        let mut triple = self.stated(graph);
        let mut triples = Vec::new();
        // Two statements on triples that are alike, or on one, are what tells terms from values and reifiers apart.
        for _ in 0..self.random.one_of(&[1, 1, 2]) {
            if self.random.percent(60) {
                self.reify(&triple, graph, &mut triples);
            } else {
                triples.push(Triple::new(self.any(graph).subject, self.says.clone(), triple.clone().into()));
            }
            if self.random.percent(60) {
                triple.object = self.literals.lookalike(self.random, &triple.object).unwrap_or(triple.object);
            }
        }
        triples
    }

    fn any(&mut self, graph: &Graph) -> Triple {
        graph[self.random.below(graph.len())].clone()
    }

    /// Mostly one that the graph asserts, which may have a triple term itself.
    fn stated(&mut self, graph: &Graph) -> Triple {
        const DEEPEST: usize = 3;
        let mut triple = self.any(graph);
        if self.random.percent(25) {
            triple.object = self.any(graph).object;
        }
        if triple.object.depth() >= DEEPEST {
            triple.object = triple.object.innermost().clone();
        }
        triple
    }

    fn reify(&mut self, triple: &Triple, graph: &Graph, into: &mut Vec<Triple>) {
        let reifies = Term::iri(RDF_REIFIES);
        let earlier: Vec<&Term> =
            graph.iter().filter(|it| it.predicate == reifies).map(|it| &it.subject).collect();
        self.reifiers += 1;
        let reifier = match (self.random.below(10), self.random.pick(&earlier)) {
            (0 | 1, Some(earlier)) => Term::clone(earlier),
            (0..=3, _) => self.any(graph).subject,
            (4..=6, _) => self.names.thing(self.random),
            _ => Term::blank(format!("reifier{}", self.reifiers)),
        };
        into.push(Triple::new(reifier.clone(), reifies, triple.clone().into()));
        for _ in 0..self.random.one_of(&[0, 1, 1, 1, 2]) {
            into.push(Triple { subject: reifier.clone(), ..self.any(graph) });
        }
    }

    fn labels(&mut self, graph: &Graph) -> Vec<Triple> {
        let text = self.literals.draw(self.random, TAGGED);
        let mut texts = vec![with_direction(self.random, text.clone())];
        if self.random.percent(60) {
            texts.push(if self.random.percent(50) { with_direction(self.random, text) } else { text });
        }
        let subject = self.any(graph).subject;
        texts.into_iter().map(|text| Triple::new(subject.clone(), self.label.clone(), text)).collect()
    }
}
