//! Graphs and datasets, as sets that remember the order of insertion.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Iri, Term, Triple};

/// From this many quads on, loading is slow, and reading them back may be over the cap on answers.
pub const LARGE_DATA: usize = 50_000;

pub type Graph = IndexSet<Triple, FxBuildHasher>;

/// A default graph and named graphs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dataset {
    pub default: Graph,
    pub named: BTreeMap<Iri, Graph>,
}

impl Dataset {
    /// The graph of this name, or the default graph for `None`.
    pub fn graph(&self, name: Option<&Iri>) -> Option<&Graph> {
        name.map_or(Some(&self.default), |name| self.named.get(name))
    }

    /// Like [`Dataset::graph`], but creates a missing graph.
    pub fn graph_mut(&mut self, name: Option<&Iri>) -> &mut Graph {
        match name {
            Some(name) => self.named.entry(name.clone()).or_default(),
            None => &mut self.default,
        }
    }

    pub fn insert(&mut self, graph: Option<&Iri>, triple: Triple) -> bool {
        self.graph_mut(graph).insert(triple)
    }

    /// The default graph, then the named ones.
    pub fn graphs(&self) -> impl Iterator<Item = (Option<&Iri>, &Graph)> {
        std::iter::once((None, &self.default))
            .chain(self.named.iter().map(|(name, graph)| (Some(name), graph)))
    }

    /// Every triple with the name of its graph, `None` for the default graph.
    pub fn quads(&self) -> impl Iterator<Item = (Option<&Iri>, &Triple)> {
        self.graphs().flat_map(|(name, graph)| graph.iter().map(move |triple| (name, triple)))
    }

    /// The number of quads.
    pub fn len(&self) -> usize {
        self.graphs().map(|(_, graph)| graph.len()).sum()
    }

    pub fn without_named_graphs(&self) -> Dataset {
        Dataset { default: self.default.clone(), ..Dataset::default() }
    }

    /// Whether it has a triple term or a base direction.
    pub fn uses_1_2(&self) -> bool {
        self.quads().any(|(_, triple)| triple.uses_1_2())
    }

    /// Whether there is no quad.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Replaces every IRI, blank node and literal, in graph names and triple terms too. A name stays if its
    /// replacement is no IRI.
    pub fn map(&self, mut change: impl FnMut(&Term) -> Term) -> Dataset {
        self.replace(&mut |term| term.as_triple().is_none().then(|| change(term)))
    }

    /// Like [`Dataset::map`], in the way of [`Term::replace`].
    pub fn replace(&self, change: &mut dyn FnMut(&Term) -> Option<Term>) -> Dataset {
        let mut changed = Dataset::default();
        for (name, graph) in self.graphs() {
            let renamed =
                |name: &Iri| Term::from(name.clone()).replace(change).as_iri().unwrap_or(name).clone();
            let name = name.map(renamed);
            changed.graph_mut(name.as_ref()).extend(graph.iter().map(|triple| triple.replace(change)));
        }
        changed
    }
}

impl<'a> FromIterator<(Option<&'a Iri>, Triple)> for Dataset {
    fn from_iter<I: IntoIterator<Item = (Option<&'a Iri>, Triple)>>(quads: I) -> Self {
        let mut dataset = Dataset::default();
        for (graph, triple) in quads {
            dataset.insert(graph, triple);
        }
        dataset
    }
}
