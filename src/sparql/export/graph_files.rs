//! What becomes of a dataset whose graphs each come from a file of their own.

use std::collections::{BTreeMap, BTreeSet};

use crate::sparql::syntax::{Answer, Dataset, DatasetClause, Iri, Query, Term, VisitMut};

/// The dataset that `clause` builds from the graphs of `data`.
pub(super) fn described(clause: &DatasetClause, data: &Dataset) -> Dataset {
    let triples = |name| data.graph(Some(name)).into_iter().flatten().cloned();
    let mut described =
        Dataset { default: clause.default.iter().flat_map(triples).collect(), ..Dataset::default() };
    for name in &clause.named {
        described.graph_mut(Some(name)).extend(triples(name));
    }
    described
}

/// The dataset as it is once each graph has come from a file of its own: no two share a blank node.
pub(super) fn apart(data: &Dataset) -> Dataset {
    let mut homes = BTreeMap::new();
    let mut split = Dataset::default();
    for (index, (name, graph)) in data.graphs().enumerate() {
        let mut own = |term: &Term| match term {
            Term::Blank(label) if *homes.entry(label.clone()).or_insert(index) != index => {
                Term::blank(format!("{label}_in_{index}"))
            }
            _ => term.clone(),
        };
        split.graph_mut(name).extend(graph.iter().map(|triple| triple.map(&mut own)));
    }
    split
}

/// The relative IRI of each graph's file.
pub(super) struct FileNames(pub BTreeMap<Iri, Iri>);

impl FileNames {
    pub fn of(data: &Dataset, query: &Query) -> Self {
        let named = data.named.keys().chain(&query.dataset.default).chain(&query.dataset.named);
        let sorted: BTreeSet<_> = named.cloned().collect();
        // Padded, so that the files sort as the graphs did.
        let digits = sorted.len().to_string().len();
        let files = (1..).map(|number| Iri::new(format!("graph-{number:0digits$}.ttl")));
        FileNames(sorted.into_iter().zip(files).collect())
    }

    pub fn term(&self, term: &Term) -> Term {
        term.as_iri().and_then(|iri| self.0.get(iri)).map_or_else(|| term.clone(), |file| file.clone().into())
    }

    pub fn answer(&self, answer: &Answer) -> Answer {
        let mut renamed = answer.clone();
        renamed.change_leaves(|term| self.term(term));
        renamed
    }

    /// Not every runner resolves a relative IRI in XML results, and XML cannot hold most control characters.
    pub fn needs_turtle(&self, term: &Term) -> bool {
        match term {
            Term::Iri(iri) => self.0.values().any(|file| file == iri),
            Term::Literal(literal) => literal.lexical.contains(|c: char| c < ' ' && !"\t\n\r".contains(c)),
            Term::Blank(_) => false,
            Term::Triple(triple) => triple.leaves().any(|leaf| self.needs_turtle(leaf)),
        }
    }
}

impl VisitMut for FileNames {
    fn iri(&mut self, iri: &mut Iri) {
        if let Some(file) = self.0.get(iri) {
            *iri = file.clone();
        }
    }
}
