//! What a query evaluates to.

use super::{Term, Triple, Var};

/// The answer to a query.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer {
    /// Of SELECT.
    Solutions(Solutions),
    /// Of ASK.
    Boolean(bool),
    /// Of CONSTRUCT and DESCRIBE. A triple may occur more than once.
    Graph(Vec<Triple>),
}

/// A sequence of solutions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Solutions {
    /// The columns.
    pub vars: Vec<Var>,
    /// One cell for each column, `None` where it is unbound.
    pub rows: Vec<Vec<Option<Term>>>,
}

impl Answer {
    /// Replaces every IRI, blank node and literal, inside triple terms too.
    pub fn change_leaves(&mut self, mut change: impl FnMut(&Term) -> Term) {
        match self {
            Answer::Solutions(solutions) => {
                solutions.rows.iter_mut().flatten().flatten().for_each(|term| *term = term.map(&mut change));
            }
            Answer::Graph(triples) => triples.iter_mut().for_each(|triple| *triple = triple.map(&mut change)),
            Answer::Boolean(_) => {}
        }
    }

    /// The terms of its rows or triples.
    pub fn terms(&self) -> Box<dyn Iterator<Item = &Term> + '_> {
        match self {
            Answer::Solutions(solutions) => Box::new(solutions.rows.iter().flatten().flatten()),
            Answer::Graph(triples) => Box::new(triples.iter().flat_map(Triple::terms)),
            Answer::Boolean(_) => Box::new(std::iter::empty()),
        }
    }

    /// The number of rows or triples; 1 for true and 0 for false.
    pub fn size(&self) -> usize {
        match self {
            Answer::Solutions(solutions) => solutions.rows.len(),
            Answer::Boolean(value) => usize::from(*value),
            Answer::Graph(triples) => triples.len(),
        }
    }
}
