//! Cypher faults modelled on public bug reports, and written without sight of the generator.
//!
//! A report gives a trigger and a symptom. Where it gives no cause, the flaw is the simplest that fits them.

mod campaign;
mod engine;
mod expressions;
mod further_reads;
mod further_writes;
mod patterns;
mod plans;
mod trees;
mod writes;

pub use campaign::{Shuffling, campaign, target, target_with};
pub use engine::Engine;
use rd2::internals::cypher::referee::{Override, Switch};
use rd2::internals::cypher::syntax::{Answer, Graph, Query};

#[derive(Clone, Copy)]
pub struct Fault {
    pub name: &'static str,
    pub is_write: bool,
    /// Of the second set, which has no target.
    pub is_further: bool,
    pub witness: Witness,
    pub flaw: Flaw,
}

/// A case that goes wrong under its fault.
#[derive(Clone, Copy)]
pub struct Witness {
    /// The statements of a graph's file.
    pub graph: &'static str,
    pub query: &'static str,
}

/// Each `Graph` is the one before the query.
#[derive(Clone, Copy)]
pub enum Flaw {
    /// Another query is evaluated.
    Tree(fn(&mut Query, &Graph)),
    /// The answer is right, but the graph is the one that another query leaves.
    Stored(fn(&mut Query, &Graph)),
    Operation(Override),
    /// The referee departs from the language in the queries that pass the test.
    Switch(Switch, fn(&Query) -> bool),
    Answer(fn(&Query, &mut Answer)),
    /// The engine blames itself for the queries that pass the test.
    Internal(fn(&Query, &Graph) -> bool),
}

impl Flaw {
    fn shown_by(self, name: &'static str, graph: &'static str, query: &'static str) -> Fault {
        Fault { name, is_write: false, is_further: false, witness: Witness { graph, query }, flaw: self }
    }
}

pub fn faults() -> Vec<Fault> {
    let reads = [expressions::faults(), patterns::faults(), plans::faults()].concat();
    let sets = [
        (reads, false, false),
        (writes::faults(), true, false),
        (further_reads::faults(), false, true),
        (further_writes::faults(), true, true),
    ];
    let marked = sets.into_iter().flat_map(|(faults, is_write, is_further)| {
        faults.into_iter().map(move |fault| Fault { is_write, is_further, ..fault })
    });
    marked.collect()
}
