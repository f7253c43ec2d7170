//! Splits a dataset into requests. A blank node label holds only within one request, so all quads that
//! are linked by blank nodes must go together.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::sparql::syntax::{Dataset, Iri, Term, Triple};

pub type Quad<'a> = (Option<&'a Iri>, &'a Triple);

fn blanks(triple: &Triple) -> impl Iterator<Item = &Term> {
    triple.leaves().filter(|term| term.is_blank())
}

/// The graphs that share a blank node with another.
pub fn entangled(data: &Dataset) -> BTreeSet<Option<&Iri>> {
    let mut first_seen_in = FxHashMap::default();
    let mut entangled = BTreeSet::new();
    for (graph, triple) in data.quads() {
        for blank in blanks(triple) {
            let first = *first_seen_in.entry(blank).or_insert(graph);
            if first != graph {
                entangled.extend([first, graph]);
            }
        }
    }
    entangled
}

/// Batches of at most `size` quads, but for larger groups that blank nodes link. Order is kept within each.
pub fn batches<'a>(quads: Vec<Quad<'a>>, size: usize) -> Vec<Vec<Quad<'a>>> {
    if quads.len() <= size {
        return if quads.is_empty() { Vec::new() } else { vec![quads] };
    }
    // Union-find over positions; the leader of a group is its first quad.
    fn leader(parents: &mut [usize], mut position: usize) -> usize {
        while parents[position] != position {
            parents[position] = parents[parents[position]];
            position = parents[position];
        }
        position
    }
    let mut parents: Vec<usize> = (0..quads.len()).collect();
    let mut first_seen_at = FxHashMap::default();
    for (position, (_, triple)) in quads.iter().enumerate() {
        for blank in blanks(triple) {
            let first = *first_seen_at.entry(blank).or_insert(position);
            let (one, other) = (leader(&mut parents, first), leader(&mut parents, position));
            parents[one.max(other)] = one.min(other);
        }
    }
    let mut order: Vec<(usize, usize)> = (0..quads.len()).map(|at| (leader(&mut parents, at), at)).collect();
    order.sort_unstable();
    let mut batches: Vec<Vec<Quad>> = Vec::new();
    for group in order.chunk_by(|one, other| one.0 == other.0) {
        let group_quads = group.iter().map(|(_, position)| quads[*position]);
        match batches.last_mut() {
            Some(batch) if batch.len() + group.len() <= size => batch.extend(group_quads),
            _ => batches.push(group_quads.collect()),
        }
    }
    batches
}
