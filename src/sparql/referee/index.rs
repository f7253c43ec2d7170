//! A dataset indexed by subject, predicate and object.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::datum::Datum;
use crate::sparql::syntax::{Dataset, DatasetClause, Iri, Term};

pub(super) type Fact = [Arc<Datum>; 3];

#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    facts: Vec<Fact>,
    /// For each of the three positions, the facts by the class of their term there.
    by_class: [FxHashMap<u64, SmallVec<[u32; 4]>>; 3],
    blanks: OnceLock<FxHashSet<Term>>,
    nodes: OnceLock<Vec<Arc<Datum>>>,
}

impl Index {
    pub fn facts(&self) -> &[Fact] {
        &self.facts
    }

    pub fn push(&mut self, fact: Fact) {
        for (lists, datum) in self.by_class.iter_mut().zip(&fact) {
            lists.entry(datum.class).or_default().push(self.facts.len() as u32);
        }
        self.facts.push(fact);
        self.blanks.take();
        self.nodes.take();
    }

    /// At least the facts whose terms are of these classes.
    pub fn candidates(&self, classes: [Option<u64>; 3]) -> impl Iterator<Item = &Fact> {
        let lists = self.by_class.iter().zip(classes).filter_map(|(lists, class)| Some(lists.get(&class?)));
        let shortest = lists.map(|list| list.map_or(&[][..], |list| list)).min_by_key(|list| list.len());
        let all = if shortest.is_none() { &self.facts[..] } else { &[] };
        shortest.into_iter().flatten().map(|index| &self.facts[*index as usize]).chain(all)
    }

    fn contains(&self, fact: &Fact) -> bool {
        let classes = fact.each_ref().map(|datum| Some(datum.class));
        self.candidates(classes).any(|known| known.iter().zip(fact).all(|(a, b)| a.term == b.term))
    }

    /// The subjects and objects, each once.
    fn nodes(&self) -> &[Arc<Datum>] {
        self.nodes.get_or_init(|| {
            let ends = self.facts.iter().flat_map(|fact| [&fact[0], &fact[2]]);
            each_once(ends, self.by_class[0].len() + self.by_class[2].len()).cloned().collect()
        })
    }

    fn blanks(&self) -> &FxHashSet<Term> {
        self.blanks.get_or_init(|| {
            self.facts
                .iter()
                .flatten()
                .flat_map(|datum| datum.term.leaves())
                .filter(|term| term.is_blank())
                .cloned()
                .collect()
        })
    }
}

impl FromIterator<Fact> for Index {
    fn from_iter<I: IntoIterator<Item = Fact>>(facts: I) -> Self {
        let mut index = Index::default();
        facts.into_iter().for_each(|fact| index.push(fact));
        index
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Database {
    pub default: Index,
    pub named: BTreeMap<Iri, Index>,
}

impl Database {
    pub fn new(data: &Dataset) -> Self {
        let mut known = FxHashMap::<&Term, Arc<Datum>>::default();
        let mut database = Database::default();
        for (name, graph) in data.graphs() {
            let facts = graph.iter().map(|triple| {
                triple.terms().map(|term| {
                    match term.innermost().as_literal().and_then(|literal| literal.language()) {
                        // Equal tags may differ in case, and each keeps its own.
                        Some(_) => Arc::new(Datum::new(term.clone())),
                        None => {
                            known.entry(term).or_insert_with(|| Arc::new(Datum::new(term.clone()))).clone()
                        }
                    }
                })
            });
            *database.graph_mut(name) = facts.collect();
        }
        database
    }

    pub fn graph(&self, name: Option<&Iri>) -> Option<&Index> {
        name.map_or(Some(&self.default), |name| self.named.get(name))
    }

    pub fn graph_mut(&mut self, name: Option<&Iri>) -> &mut Index {
        match name {
            Some(name) => self.named.entry(name.clone()).or_default(),
            None => &mut self.default,
        }
    }

    pub fn graphs(&self) -> impl Iterator<Item = (Option<&Iri>, &Index)> {
        std::iter::once((None, &self.default))
            .chain(self.named.iter().map(|(name, graph)| (Some(name), graph)))
    }

    pub fn has_triples_in(&self, name: Option<&Iri>) -> bool {
        self.graph(name).is_some_and(|graph| !graph.facts.is_empty())
    }

    pub fn has_blank(&self, blank: &Term) -> bool {
        self.graphs().any(|(_, graph)| graph.blanks().contains(blank))
    }

    /// The dataset that a query runs against (§13.2).
    pub fn view(&self, clause: &DatasetClause) -> GraphView<'_> {
        let is_listed = |list: &[Iri], name: &Iri| list.contains(name);
        let listed = |list| self.named.iter().filter(move |(name, _)| is_listed(list, name));
        if clause.is_empty() {
            return GraphView { default: Merge::of(&self.default), named: self.named.iter().collect() };
        }
        GraphView {
            default: Merge {
                graphs: listed(&clause.default)
                    .flat_map(|(name, graph)| {
                        clause.default.iter().filter(move |it| *it == name).map(move |_| graph)
                    })
                    .collect(),
                keeps_copies: false,
            },
            named: listed(&clause.named).collect(),
        }
    }

    /// Whether stores may differ on what this clause means (§13.2.3): it names a graph that they may not
    /// have, or lets the query meet one blank node by two ways.
    pub fn is_contested(&self, clause: &DatasetClause, reads_named_graphs: bool) -> bool {
        let names = || clause.default.iter().chain(&clause.named);
        if !names().all(|name| self.has_triples_in(Some(name))) {
            return true;
        }
        let read =
            names().take(clause.default.len() + if reads_named_graphs { clause.named.len() } else { 0 });
        let blanks: Vec<_> = read.filter_map(|name| self.named.get(name)).map(Index::blanks).collect();
        (0..blanks.len()).any(|last| blanks[..last].iter().any(|earlier| !earlier.is_disjoint(blanks[last])))
    }
}

pub(super) struct GraphView<'d> {
    pub default: Merge<'d>,
    pub named: Vec<(&'d Iri, &'d Index)>,
}

/// The set union of some graphs.
#[derive(Clone, Default)]
pub(super) struct Merge<'d> {
    graphs: SmallVec<[&'d Index; 2]>,
    /// Only under hooks: a triple counts once for each graph.
    keeps_copies: bool,
}

impl<'d> Merge<'d> {
    pub fn of(graph: &'d Index) -> Self {
        Merge { graphs: SmallVec::from_slice(&[graph]), keeps_copies: false }
    }

    pub fn has_several_graphs(&self) -> bool {
        self.graphs.len() > 1
    }

    pub fn keep_copies(&mut self) {
        self.keeps_copies = true;
    }

    pub fn candidates(&self, classes: [Option<u64>; 3]) -> impl Iterator<Item = &'d Fact> {
        self.graphs.iter().enumerate().flat_map(move |(place, graph)| {
            let is_new = move |fact: &&Fact| {
                self.keeps_copies || !self.graphs[..place].iter().any(|earlier| earlier.contains(fact))
            };
            graph.candidates(classes).filter(is_new)
        })
    }

    /// Whether it is a subject or an object (§18.4).
    pub fn has_node(&self, node: &Datum) -> bool {
        self.candidates([Some(node.class), None, None]).any(|fact| fact[0].term == node.term)
            || self.candidates([None, None, Some(node.class)]).any(|fact| fact[2].term == node.term)
    }

    pub fn nodes(&self) -> Vec<&'d Arc<Datum>> {
        if let [graph] = self.graphs[..] {
            return graph.nodes().iter().collect();
        }
        let most = self.graphs.iter().map(|graph| graph.nodes().len()).sum();
        each_once(self.graphs.iter().flat_map(|graph| graph.nodes()), most).collect()
    }
}

/// `expected` sizes the set, since growing it would read every node again.
pub(super) fn each_once<'d>(
    nodes: impl Iterator<Item = &'d Arc<Datum>>,
    expected: usize,
) -> impl Iterator<Item = &'d Arc<Datum>> {
    let mut seen = FxHashSet::with_capacity_and_hasher(expected, Default::default());
    nodes.filter(move |node| seen.insert(ByTerm(node)))
}

/// A datum as a key, with the hash that it already has.
pub(super) struct ByTerm<'d>(pub &'d Arc<Datum>);

impl PartialEq for ByTerm<'_> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(self.0, other.0) || self.0.term == other.0.term
    }
}

impl Eq for ByTerm<'_> {}

impl std::hash::Hash for ByTerm<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.class);
    }
}
