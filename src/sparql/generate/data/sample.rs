//! Connected samples of the user's dataset.

use std::hash::BuildHasher;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::names;
use crate::runtime::Random;
use crate::sparql::syntax::{Dataset, Iri, Prologue, RDF, Term, Triple, XSD};

/// A dataset indexed once for sampling.
#[derive(Debug)]
pub struct UserData {
    data: Arc<Dataset>,
    /// The graphs that hold triples, each with the number of its first quad.
    graphs: Vec<(usize, Option<Iri>)>,
    /// The numbers of all quads, once under the hash bucket of the subject and once under the object's.
    incident: Vec<usize>,
    /// Where each bucket starts in `incident`, and where the last one ends.
    buckets: Vec<usize>,
}

/// After this many steps that find nothing new, the walk has used up its part of the data.
const PATIENCE: usize = 64;

impl UserData {
    pub fn new(data: Arc<Dataset>) -> Self {
        let (mut graphs, mut size) = (Vec::new(), 0);
        for (name, graph) in data.graphs().filter(|(_, graph)| !graph.is_empty()) {
            graphs.push((size, name.cloned()));
            size += graph.len();
        }
        let ends = data.quads().flat_map(|(_, triple)| [&triple.subject, &triple.object]);
        let keys: Vec<usize> = ends.map(|term| bucket(term, size)).collect();
        let mut buckets = vec![0; size + 1];
        keys.iter().for_each(|key| buckets[*key] += 1);
        for index in 1..buckets.len() {
            buckets[index] += buckets[index - 1];
        }
        let mut incident = vec![0; keys.len()];
        for (end, key) in keys.into_iter().enumerate() {
            buckets[key] -= 1;
            incident[buckets[key]] = end / 2;
        }
        UserData { data, graphs, incident, buckets }
    }

    fn size(&self) -> usize {
        self.incident.len() / 2
    }

    fn quad(&self, number: usize) -> Option<(Option<&Iri>, &Triple)> {
        let (first, name) = &self.graphs[self.graphs.partition_point(|(first, _)| *first <= number) - 1];
        Some((name.as_ref(), self.data.graph(name.as_ref())?.get_index(number - first)?))
    }

    /// A random quad that has the subject or the object of quad `number` at one of its ends.
    fn neighbour(&self, random: &mut Random, number: usize) -> Option<usize> {
        let (_, triple) = self.quad(number)?;
        let follows_object = random.percent(if triple.object.as_literal().is_some() { 10 } else { 50 });
        let term = if follows_object { &triple.object } else { &triple.subject };
        let key = bucket(term, self.size());
        let found = *random.pick(&self.incident[self.buckets[key]..self.buckets[key + 1]])?;
        let (_, other) = self.quad(found)?;
        (other.subject == *term || other.object == *term).then_some(found)
    }

    fn walk(&self, random: &mut Random, size: usize) -> Vec<usize> {
        if size >= self.size() {
            return (0..self.size()).collect();
        }
        let mut chosen = IndexSet::<usize, FxBuildHasher>::default();
        let mut idle = PATIENCE;
        while chosen.len() < size {
            let next = if idle >= PATIENCE {
                Some(random.below(self.size()))
            } else {
                let from = chosen[random.below(chosen.len())];
                self.neighbour(random, from)
            };
            idle = if next.is_some_and(|number| chosen.insert(number)) { 0 } else { idle + 1 };
        }
        chosen.into_iter().collect()
    }

    /// Up to `size` quads that hang together as far as the data does, and prefixes for them.
    ///
    /// Stores differ on blank nodes that graphs share and on an empty default graph. So each graph gets blank
    /// nodes of its own, and a sample of named graphs alone has its first triples in the default graph too.
    pub(in crate::sparql::generate) fn sample(
        &self,
        random: &mut Random,
        size: usize,
    ) -> (Dataset, Prologue) {
        let mut quads: Vec<_> =
            self.walk(random, size).into_iter().filter_map(|number| self.quad(number)).collect();
        if quads.iter().all(|(name, _)| name.is_some()) {
            let copies: Vec<_> =
                quads[..quads.len().div_ceil(2)].iter().map(|(_, triple)| (None, *triple)).collect();
            quads.truncate(size.saturating_sub(copies.len()));
            quads.extend(copies);
        }
        let mut blanks = IndexSet::<_, FxBuildHasher>::default();
        let mut sample = Dataset::default();
        for (name, triple) in quads {
            let own = triple.map(|term| match term {
                Term::Blank(label) => {
                    Term::blank(format!("b{}", blanks.insert_full((name, label.clone())).0))
                }
                _ => term.clone(),
            });
            sample.insert(name, own);
        }
        let prologue = prefixes(&sample);
        (sample, prologue)
    }
}

fn bucket(term: &Term, buckets: usize) -> usize {
    (FxBuildHasher.hash_one(term) % buckets as u64) as usize
}

/// For the first few namespaces of the sample.
fn prefixes(sample: &Dataset) -> Prologue {
    let iris =
        sample.quads().flat_map(|(_, triple)| triple.leaves()).filter_map(Term::as_iri).map(Iri::as_str);
    let namespaces: IndexSet<&str, FxBuildHasher> = iris
        .filter_map(|iri| iri.rfind(['#', '/']).map(|end| &iri[..=end]))
        .filter(|namespace| ![RDF, XSD].contains(namespace) && !namespace.ends_with("//"))
        .collect();
    names::prologue(["", "v", "w", "x"].into_iter().zip(namespaces))
}
