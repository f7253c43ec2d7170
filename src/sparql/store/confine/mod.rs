//! Keeps a lease inside graphs of its own, in a store that holds others.
//!
//! Cases speak logical graph names. A physical name is the lease's prefix followed by the whole logical
//! one, so the names keep their order among themselves.

mod flow;
mod query;
mod update;
mod whole_case;

pub use whole_case::{ConfinedCase, ConfinedStep, confine_case};

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::server::RequestError;
use crate::sparql::syntax::{
    Dataset, Element, Iri, SpliceError, Term, Triple, Var, VarOrIri, Visit, VisitMut, Walk, all_iris,
};

/// Stands in for the default graph. No logical name collides with it, since an IRI has a colon.
const DEFAULT: &str = "default";
/// Fills the half of a dataset clause that would be empty, where stores fall back on all that they hold.
const PADDING: &str = "http://example.org/rd2/padding";

fn padding() -> Iri {
    Iri::new(PADDING)
}

pub(super) fn padded(data: &Dataset) -> Dataset {
    let mut padded = data.clone();
    padded.named.retain(|_, graph| !graph.is_empty());
    padded.insert(Some(&padding()), padding_triple());
    padded
}

fn padding_triple() -> Triple {
    let term = |part| Term::iri(format!("{PADDING}#{part}"));
    Triple::new(term("s"), term("p"), term("o"))
}

/// The names of one lease, as of its last load or write.
#[derive(Clone, Debug)]
pub(super) struct Names {
    prefix: String,
    /// Renamed wherever they stand, as graph or as term.
    renamed: BTreeSet<Iri>,
    /// The named graphs that hold triples, without the padding.
    present: BTreeSet<Iri>,
    has_default: bool,
    /// Every IRI that was written as a term.
    terms: FxHashSet<Iri>,
    places: Places,
}

/// Where renamed names stand as terms in the data.
#[derive(Clone, Debug, Default)]
struct Places {
    /// The predicates of the triples that have one as subject, as predicate and as object.
    by_position: [FxHashSet<Term>; 3],
    /// An update may have put one anywhere.
    anywhere: bool,
}

impl Places {
    fn has(&self, position: usize, predicate: Option<&Iri>) -> bool {
        let predicates = &self.by_position[position];
        self.anywhere
            || predicate
                .map_or(!predicates.is_empty(), |predicate| predicates.contains(&predicate.clone().into()))
    }
}

impl Names {
    pub fn new(prefix: String, data: &Dataset) -> Self {
        let filled = data.named.iter().filter(|(_, graph)| !graph.is_empty());
        let mut names = Names {
            prefix,
            renamed: data.named.keys().cloned().chain([padding()]).collect(),
            present: filled.map(|(name, _)| name.clone()).collect(),
            has_default: !data.default.is_empty(),
            terms: FxHashSet::default(),
            places: Places::default(),
        };
        data.quads().for_each(|(_, triple)| names.note(triple));
        names.note(&padding_triple());
        names
    }

    fn note(&mut self, triple: &Triple) {
        // What a triple term holds counts as standing in its place.
        let placed = triple.terms().into_iter().enumerate();
        for (position, term) in
            placed.flat_map(|(position, term)| term.leaves().map(move |leaf| (position, leaf)))
        {
            let Term::Iri(iri) = term else { continue };
            if self.renamed.contains(iri) {
                self.places.by_position[position].insert(triple.predicate.clone());
            } else if !self.terms.contains(iri) {
                self.terms.insert(iri.clone());
            }
        }
    }

    pub fn physical(&self, name: &Iri) -> Iri {
        Iri::new(format!("{}{}", self.prefix, name.as_str()))
    }

    fn default_graph(&self) -> Iri {
        self.physical(&Iri::new(DEFAULT))
    }

    fn physical_term(&self, term: &Term) -> Term {
        match term {
            Term::Iri(iri) if self.renamed.contains(iri) => self.physical(iri).into(),
            _ => term.clone(),
        }
    }

    fn logical(&self, iri: &Iri) -> Option<Iri> {
        iri.as_str().strip_prefix(&self.prefix).map(Iri::new)
    }

    /// What the store is to hold for `data`.
    pub fn physical_data(&self, data: &Dataset) -> Dataset {
        let mut physical = Dataset::default();
        for (name, graph) in data.graphs().filter(|(_, graph)| !graph.is_empty()) {
            let name = name.map_or_else(|| self.default_graph(), |name| self.physical(name));
            let triples = graph.iter().map(|triple| triple.map(|term| self.physical_term(term)));
            physical.named.insert(name, triples.collect());
        }
        physical.insert(Some(&self.physical(&padding())), padding_triple());
        physical
    }

    /// Selects every quad of the case; `None` if it has none.
    pub fn read_back_query(&self) -> Option<String> {
        let default = self.has_default.then(|| self.default_graph());
        let graphs = default.into_iter().chain(self.present.iter().map(|name| self.physical(name)));
        let named: String = graphs.map(|graph| format!(" FROM NAMED {graph}")).collect();
        let from = self.physical(&padding());
        (!named.is_empty())
            .then(|| format!("SELECT ?g ?s ?p ?o FROM {from}{named} WHERE {{ GRAPH ?g {{ ?s ?p ?o }} }}"))
    }

    /// The case in what was read back, and whether anything else came with it.
    pub fn logical_data(&self, physical: &Dataset) -> (Dataset, bool) {
        let (mut data, mut has_foreign) = (Dataset::default(), false);
        for (name, graph) in physical.graphs().filter(|(_, graph)| !graph.is_empty()) {
            let Some(name) = name.and_then(|name| self.logical(name)) else {
                has_foreign = true;
                continue;
            };
            let logical =
                |term: &Term| term.as_iri().and_then(|iri| self.logical(iri)).map_or(term.clone(), Term::Iri);
            if name.as_str() != PADDING || self.present.contains(&name) {
                let name = Some(&name).filter(|name| name.as_str() != DEFAULT);
                data.graph_mut(name).extend(graph.iter().map(|triple| triple.map(logical)));
            }
        }
        (data, has_foreign)
    }

    pub fn set_present(&mut self, graph: &Iri, is_present: bool) {
        if is_present {
            self.present.insert(graph.clone());
        } else {
            self.present.remove(graph);
        }
    }

    fn rename(&self, tree: &mut impl Walk) {
        tree.walk_mut(&mut Rename(self));
    }
}

struct Rename<'a>(&'a Names);

impl VisitMut for Rename<'_> {
    /// A graph that the case lacks must not be looked for among other people's.
    fn element(&mut self, element: &mut Element) {
        if let Element::Graph(VarOrIri::Iri(name), _) = element
            && !self.0.renamed.contains(name)
        {
            *name = self.0.physical(name);
        }
    }

    fn iri(&mut self, iri: &mut Iri) {
        if self.0.renamed.contains(iri) {
            *iri = self.0.physical(iri);
        }
    }
}

/// The graphs that a tree names after GRAPH.
#[derive(Default)]
struct GraphPatterns {
    constants: BTreeSet<Iri>,
    variables: Vec<Var>,
}

impl GraphPatterns {
    fn of(tree: &impl Walk) -> Self {
        let mut found = GraphPatterns::default();
        tree.walk(&mut found);
        found
    }
}

impl Visit for GraphPatterns {
    fn element(&mut self, element: &Element) {
        match element {
            Element::Graph(VarOrIri::Iri(name), _) => drop(self.constants.insert(name.clone())),
            Element::Graph(VarOrIri::Var(var), _) => self.variables.push(var.clone()),
            _ => {}
        }
    }
}

pub(super) fn iris_in(tree: &impl Walk) -> BTreeSet<Iri> {
    all_iris(tree).into_iter().collect()
}

fn not_spliced(error: SpliceError) -> RequestError {
    RequestError::skipped(format!("not sent: {error}"))
}
