//! A round's script, in the portions in which stores get it.

use std::iter::Peekable;

use super::{Item, Piece, Script, Sequence};

pub enum Delivery {
    Queries(Vec<Item>),
    Updates(Sequence),
}

pub struct Deliveries<'w> {
    script: Peekable<Script<'w>>,
    queries_in_a_batch: usize,
    /// The generator's panics so far.
    pub faults: Vec<String>,
}

impl<'w> Deliveries<'w> {
    pub fn new(script: Script<'w>, queries_in_a_batch: usize) -> Self {
        Deliveries { script: script.peekable(), queries_in_a_batch, faults: Vec::new() }
    }
}

impl Iterator for Deliveries<'_> {
    type Item = Delivery;

    fn next(&mut self) -> Option<Delivery> {
        let mut batch = Vec::with_capacity(self.queries_in_a_batch);
        while batch.len() < self.queries_in_a_batch {
            match self.script.next_if(|piece| batch.is_empty() || !matches!(piece, Piece::Updates(_))) {
                Some(Piece::Query(item)) => batch.push(*item),
                Some(Piece::Updates(sequence)) => return Some(Delivery::Updates(sequence)),
                Some(Piece::Fault(fault)) => self.faults.push(fault),
                None => break,
            }
        }
        (!batch.is_empty()).then_some(Delivery::Queries(batch))
    }
}
