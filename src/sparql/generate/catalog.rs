//! What exists in a round's data, indexed for drawing from, and how much of it queries have used.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::sorts::{GRAPH_NAME, Sorts};
use crate::runtime::Random;
use crate::sparql::syntax::{Dataset, Iri, Query, RDF_REIFIES, Term, Triple, Visit, Walk};

/// Graphs by their place in the catalog, where the default graph is 0.
pub type GraphNumbers = SmallVec<[usize; 4]>;

/// A triple of the data.
#[derive(Clone, Copy)]
pub struct Edge<'c> {
    pub subject: &'c Term,
    pub predicate: &'c Term,
    pub object: &'c Term,
}

impl<'c> Edge<'c> {
    pub fn triple(self) -> Triple {
        Triple::new(self.subject.clone(), self.predicate.clone(), self.object.clone())
    }

    pub fn reifies(self) -> bool {
        self.predicate.as_iri().is_some_and(|iri| iri.as_str() == RDF_REIFIES)
            && self.object.as_triple().is_some()
    }
}

#[derive(Default)]
pub struct Catalog {
    terms: IndexSet<Term, FxBuildHasher>,
    /// Of each term: in how many non-empty queries it stands.
    uses: Vec<usize>,
    /// Of each term: the triples that it is in.
    incident: Vec<Vec<usize>>,
    triples: Vec<[usize; 3]>,
    /// The triples of each graph.
    graphs: Vec<Range<usize>>,
    /// Sorted. Graph 1 has the first.
    names: Vec<Iri>,
}

impl Catalog {
    pub fn new(data: &Dataset) -> Self {
        let mut catalog = Catalog::default();
        for (name, graph) in data.graphs().filter(|(name, graph)| name.is_none() || !graph.is_empty()) {
            let first = catalog.triples.len();
            for triple in graph {
                let terms = triple.terms().map(|term| catalog.terms.insert_full(term.clone()).0);
                catalog.incident.resize(catalog.terms.len(), Vec::new());
                terms.iter().for_each(|term| catalog.incident[*term].push(catalog.triples.len()));
                catalog.triples.push(terms);
            }
            catalog.graphs.push(first..catalog.triples.len());
            catalog.names.extend(name.cloned());
        }
        catalog.uses = vec![0; catalog.terms.len()];
        catalog
    }

    pub fn size(&self) -> usize {
        self.triples.len()
    }

    pub fn graph_names(&self) -> &[Iri] {
        &self.names
    }

    pub fn graph_number(&self, name: &Iri) -> Option<usize> {
        self.names.binary_search(name).ok().map(|index| index + 1)
    }

    pub fn has_triples(&self, graphs: &[usize]) -> bool {
        graphs.iter().any(|graph| !self.graphs[*graph].is_empty())
    }

    pub fn sort(&self, term: &Term) -> Sorts {
        match term {
            Term::Iri(iri) if self.names.contains(iri) => GRAPH_NAME,
            _ => Sorts::of(term),
        }
    }

    /// Any triple of these graphs.
    pub fn edge(&self, random: &mut Random, graphs: &[usize]) -> Option<Edge<'_>> {
        let range = &self.graphs[*random.weighted(graphs, |graph| self.graphs[*graph].len())?];
        let rivals = [(); 2].map(|()| range.start + random.below(range.len()));
        Some(self.less_used(random, rivals))
    }

    /// A triple of these graphs that has `term` in it and is `wanted`.
    pub fn edge_at(
        &self,
        random: &mut Random,
        graphs: &[usize],
        term: &Term,
        wanted: impl Fn(Edge) -> bool,
    ) -> Option<Edge<'_>> {
        let incident = self.incident[self.terms.get_index_of(term)?].iter().copied();
        let found: SmallVec<[usize; 32]> = incident
            .filter(|triple| graphs.iter().any(|graph| self.graphs[*graph].contains(triple)))
            .filter(|triple| wanted(self.resolve(*triple)))
            .collect();
        let rivals = [*random.pick(&found)?, *random.pick(&found)?];
        Some(self.less_used(random, rivals))
    }

    /// A subject or object of the data that has one of these sorts, if a few draws find one.
    pub fn term(&self, random: &mut Random, sorts: Sorts) -> Option<&Term> {
        (0..6).find_map(|_| {
            let rivals = [random.below(self.size()), random.below(self.size())];
            let edge = (self.size() > 0).then(|| self.less_used(random, rivals))?;
            [edge.object, edge.subject].into_iter().find(|term| self.sort(term).within(sorts))
        })
    }

    /// Lowers the weight of the predicates and terms of a query that returned rows.
    pub fn note_use(&mut self, query: &Query) {
        query.walk(self);
    }

    /// Each of the two wins in proportion to how much the other has been used.
    fn less_used(&self, random: &mut Random, rivals: [usize; 2]) -> Edge<'_> {
        let [first, second] =
            rivals.map(|triple| 1 + self.triples[triple].iter().map(|term| self.uses[*term]).sum::<usize>());
        self.resolve(rivals[usize::from(random.below(first + second) < first)])
    }

    fn resolve(&self, triple: usize) -> Edge<'_> {
        let [subject, predicate, object] = self.triples[triple].map(|term| &self.terms[term]);
        Edge { subject, predicate, object }
    }

    fn count(&mut self, term: &Term) {
        if let Some(index) = self.terms.get_index_of(term) {
            self.uses[index] += 1;
        }
    }
}

impl Visit for Catalog {
    fn term(&mut self, term: &Term) {
        if !term.is_resource() {
            self.count(term);
        }
    }

    fn iri(&mut self, iri: &Iri) {
        self.count(&iri.clone().into());
    }
}
