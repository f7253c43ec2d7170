//! Finds a renaming of blank nodes that turns one multiset of rows into another.
//!
//! Connected parts are paired one by one. Within a part, colour refinement tells nodes apart, and a search
//! settles what it cannot, so the result is exact on symmetric graphs too, up to a bound on the work.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::sparql::referee::hash_of;
use crate::sparql::syntax::Term;

/// In visits to a row.
const MOST_WORK: usize = 20_000_000;

/// Rows as a shape, which stands for all but their blank nodes, and those nodes in order.
#[derive(Default)]
pub(super) struct Structure<'a> {
    labels: IndexSet<&'a Term, FxBuildHasher>,
    rows: Vec<(u64, Vec<usize>)>,
}

impl<'a> Structure<'a> {
    pub fn push(&mut self, shape: u64, terms: impl Iterator<Item = &'a Term>) {
        let nodes: Vec<usize> = terms
            .flat_map(Term::leaves)
            .filter(|term| term.is_blank())
            .map(|term| self.labels.insert_full(term).0)
            .collect();
        if !nodes.is_empty() {
            self.rows.push((shape, nodes));
        }
    }

    fn parts(&self) -> Vec<Part> {
        let mut components = Components::new(self.labels.len());
        self.rows
            .iter()
            .flat_map(|(_, nodes)| nodes.windows(2))
            .for_each(|pair| components.unite(pair[0], pair[1]));
        let mut parts = IndexMap::<usize, Part, FxBuildHasher>::default();
        for (shape, nodes) in &self.rows {
            let part = parts.entry(components.root(nodes[0])).or_default();
            let nodes = nodes.iter().map(|node| part.nodes.insert_full(*node).0).collect();
            part.rows.push((*shape, nodes));
        }
        parts.into_values().collect()
    }
}

pub(super) enum Isomorphism {
    /// Each label of the second structure, with its label in the first.
    Renaming(FxHashMap<Term, Term>),
    Different,
    TooHard,
}

/// Disjoint sets of numbers.
pub(super) struct Components(Vec<usize>);

impl Components {
    pub fn new(size: usize) -> Self {
        Components((0..size).collect())
    }

    pub fn root(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    pub fn unite(&mut self, one: usize, other: usize) {
        let (one, other) = (self.root(one), self.root(other));
        self.0[one] = other;
    }
}

/// A connected part, with its nodes numbered anew.
#[derive(Default)]
struct Part {
    nodes: IndexSet<usize, FxBuildHasher>,
    rows: Vec<(u64, Vec<usize>)>,
}

type Colours = Vec<u64>;

struct Work(usize);

impl Work {
    fn spend(&mut self, amount: usize) -> Option<()> {
        self.0 = self.0.checked_sub(amount)?;
        Some(())
    }

    /// Gives each node the colour of all its rows, until no class splits.
    fn refine(&mut self, part: &Part, mut colours: Colours) -> Option<Colours> {
        let mut classes = 0;
        loop {
            self.spend(part.rows.len())?;
            let mut next: Colours = colours.iter().map(hash_of).collect();
            for (shape, nodes) in &part.rows {
                let row = nodes.iter().fold(*shape, |hash, node| hash_of((hash, colours[*node])));
                for (position, node) in nodes.iter().enumerate() {
                    let mark = hash_of((row, position));
                    next[*node] = next[*node].wrapping_add(mark.wrapping_mul(mark.rotate_left(29) | 1));
                }
            }
            colours = next;
            let count = colours.iter().collect::<FxHashSet<_>>().len();
            if count <= classes {
                return Some(colours);
            }
            classes = count;
        }
    }

    /// For each node of `right` its node in `left`; the inner `None` if there is no such renaming.
    fn pair(&mut self, left: (&Part, &Colours), right: (&Part, &Colours)) -> Option<Option<Vec<usize>>> {
        self.spend(left.0.rows.len())?;
        let (ours, theirs) = (by_colour(left.1), by_colour(right.1));
        if !ours.iter().map(|node| left.1[*node]).eq(theirs.iter().map(|node| right.1[*node])) {
            return Some(None);
        }
        // Nodes of one colour are most often interchangeable, so any pairing is worth a try.
        let mut renaming = vec![0; theirs.len()];
        theirs.iter().zip(&ours).for_each(|(theirs, ours)| renaming[*theirs] = *ours);
        let mut renamed: Vec<_> = right
            .0
            .rows
            .iter()
            .map(|(shape, nodes)| (*shape, nodes.iter().map(|node| renaming[*node]).collect()))
            .collect();
        let mut rows = left.0.rows.clone();
        renamed.sort();
        rows.sort();
        if rows == renamed {
            return Some(Some(renaming));
        }
        let Some(tied) = ours.windows(2).find(|pair| left.1[pair[0]] == left.1[pair[1]]).map(|pair| pair[0])
        else {
            return Some(None);
        };
        let singled_out = |colours: &Colours, node: usize| {
            let mut colours = colours.clone();
            colours[node] = hash_of((colours[node], true));
            colours
        };
        let refined = self.refine(left.0, singled_out(left.1, tied))?;
        for candidate in theirs.into_iter().filter(|node| right.1[*node] == left.1[tied]) {
            let other = self.refine(right.0, singled_out(right.1, candidate))?;
            if let Some(renaming) = self.pair((left.0, &refined), (right.0, &other))? {
                return Some(Some(renaming));
            }
        }
        Some(None)
    }
}

fn by_colour(colours: &Colours) -> Vec<usize> {
    let mut nodes: Vec<usize> = (0..colours.len()).collect();
    nodes.sort_by_key(|node| colours[*node]);
    nodes
}

/// Rows without blank nodes are not looked at.
pub(super) fn find(ours: &Structure, theirs: &Structure) -> Isomorphism {
    if ours.labels.len() != theirs.labels.len() || ours.rows.len() != theirs.rows.len() {
        return Isomorphism::Different;
    }
    pair_parts(ours, theirs).unwrap_or(Isomorphism::TooHard)
}

fn pair_parts(ours: &Structure, theirs: &Structure) -> Option<Isomorphism> {
    let mut work = Work(MOST_WORK);
    let signature = |colours: &Colours| colours.iter().fold(0_u64, |sum, colour| sum.wrapping_add(*colour));
    let mut unpaired = FxHashMap::<u64, Vec<(Part, Colours)>>::default();
    for part in ours.parts() {
        let colours = work.refine(&part, vec![1; part.nodes.len()])?;
        unpaired.entry(signature(&colours)).or_default().push((part, colours));
    }
    let mut labels = FxHashMap::default();
    'parts: for part in theirs.parts() {
        let colours = work.refine(&part, vec![1; part.nodes.len()])?;
        let candidates = unpaired.entry(signature(&colours)).or_default();
        for index in (0..candidates.len()).rev() {
            let (candidate, its_colours) = &candidates[index];
            if let Some(renaming) = work.pair((candidate, its_colours), (&part, &colours))? {
                let label_pair = |(node, our_node): (&usize, usize)| {
                    (theirs.labels[*node].clone(), ours.labels[candidate.nodes[our_node]].clone())
                };
                labels.extend(part.nodes.iter().zip(renaming).map(label_pair));
                candidates.swap_remove(index);
                continue 'parts;
            }
        }
        return Some(Isomorphism::Different);
    }
    Some(Isomorphism::Renaming(labels))
}
