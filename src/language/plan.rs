//! All that decides what a campaign sends and finds. It is stored, so that a run can be resumed.

use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize};

use crate::finding::Oracles;

pub const DEFAULT_ROUNDS: u64 = 10;
pub const DEFAULT_QUERIES: u64 = 1000;
pub const DEFAULT_TRIPLES: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
    pub seed: u64,
    /// `None` goes on until the time is spent.
    pub rounds: Option<u64>,
    pub queries: u64,
    /// `None` is a twentieth of the queries.
    pub updates: Option<u64>,
    pub triples: usize,
    /// The edition of SPARQL to generate, if it is not 1.1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sparql: Option<String>,
    pub without: Vec<String>,
    pub oracles: Oracles,
    pub reduce: bool,
    /// Reduce every mismatch that resembles no reduced one, whatever it takes.
    pub thorough: bool,
    /// Keep a row for each query and store.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub record: bool,
    /// The fault models that may be used; `None` for all. A benchmark leaves out those that match its faults.
    #[serde(skip)]
    pub models: Option<Vec<&'static str>>,
    /// Whether the generator mutates its own earlier queries.
    pub mutation: bool,
    pub feedback: bool,
    #[serde(deserialize_with = "paths")]
    pub data: Vec<PathBuf>,
    /// By its name, as is `queries_format`.
    pub data_format: Option<String>,
    pub skip_invalid: bool,
    #[serde(deserialize_with = "paths")]
    pub own_queries: Vec<PathBuf>,
    pub queries_format: Option<String>,
    /// The values for placeholders in the user's queries.
    pub params: Vec<(String, String)>,
    /// The file of prefixes for the user's queries.
    pub prefixes: Option<PathBuf>,
    /// Whether the user's queries are mutated too.
    pub mutate: bool,
    pub allow_service: bool,
    pub allow_updates: bool,
}

impl Default for Plan {
    fn default() -> Self {
        Plan {
            seed: 0,
            rounds: Some(DEFAULT_ROUNDS),
            queries: DEFAULT_QUERIES,
            updates: None,
            triples: DEFAULT_TRIPLES,
            sparql: None,
            without: Vec::new(),
            oracles: Oracles::default(),
            reduce: true,
            thorough: false,
            record: false,
            models: None,
            mutation: true,
            feedback: true,
            data: Vec::new(),
            data_format: None,
            skip_invalid: false,
            own_queries: Vec::new(),
            queries_format: None,
            params: Vec::new(),
            prefixes: None,
            mutate: false,
            allow_service: false,
            allow_updates: false,
        }
    }
}

/// Stored runs may have null or one path in place of a list.
fn paths<'de, D: Deserializer<'de>>(stored: D) -> Result<Vec<PathBuf>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Paths {
        List(Vec<PathBuf>),
        AtMostOne(Option<PathBuf>),
    }
    Ok(match Paths::deserialize(stored)? {
        Paths::List(paths) => paths,
        Paths::AtMostOne(path) => Vec::from_iter(path),
    })
}

impl Plan {
    pub fn updates(&self) -> u64 {
        self.updates.unwrap_or(self.queries / 20)
    }
}

/// Short enough to type, and exact as a number in every reader of JSON.
pub fn random_seed() -> u64 {
    rand::random::<u32>().into()
}
