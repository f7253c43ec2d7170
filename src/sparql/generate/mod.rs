//! Datasets, queries, updates and rewrites from a seed.

mod builder;
mod catalog;
mod data;
mod expression;
mod family;
mod feature;
mod feature_collector;
mod feature_label;
mod large;
mod mutate;
mod query;
mod reification;
mod respell;
mod rewrite;
mod round;
mod scope;
mod scope_rows;
mod sorts;
mod style;
mod updates;
mod vary;

use std::sync::Arc;

use crate::runtime::Random;

pub use data::UserData;
pub use family::Family;
pub use feature::{Feature, Features};
#[cfg(feature = "internals")]
pub use rewrite::Relation;
pub use rewrite::{Metamorphic, relations};
pub use round::{Generated, Round, Supplement};
pub use updates::{RARE_WRITES, rare_writes, update_steps};

#[derive(Clone, Debug)]
pub struct Settings {
    /// The number of quads in a round's dataset.
    pub triples: usize,
    /// Also generate SPARQL 1.2.
    pub has_1_2: bool,
    pub without: Features,
    /// Mutate queries from the pool.
    pub mutation: bool,
    /// Let the referee's rows guide each step, and lower the weight of what has been used.
    pub feedback: bool,
    /// The user's dataset: each round takes a connected sample of it.
    pub data: Option<Arc<UserData>>,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            triples: 50,
            has_1_2: false,
            without: Features::default(),
            mutation: true,
            feedback: true,
            data: None,
        }
    }
}

impl Settings {
    /// Whether to use a feature of SPARQL 1.2 that has this chance in percent. It draws nothing if that is left out.
    fn dares(&self, random: &mut Random, feature: Feature, chance: usize) -> bool {
        self.has_1_2 && !self.without.contains(feature) && random.percent(chance)
    }
}
