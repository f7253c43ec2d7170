//! Faults to plant in a test store. Each breaks the specification in one narrow way, as engines have.
//!
//! A fault stands in front of an engine and rewrites the request or the answer. They are written without
//! regard to what the generator produces, so that a miss shows a gap in it.

mod aggregates;
mod campaign;
mod datasets;
mod formula;
mod functions;
mod held_out;
mod modifiers;
mod optimiser;
pub mod paper;
mod parser;
mod paths;
mod reported;
mod rewrite;
mod scoping;
mod sparql_1_2;
mod store;
mod updates;

use std::sync::LazyLock;

pub use campaign::{Subject, new_bugs};
use rd2::internals::sparql::syntax::*;
pub use store::{Base, Faulty, content};

use crate::support::server::{Next, Request, Response};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    Scoping,
    Optimiser,
    Parser,
    Paths,
    Datasets,
    Aggregates,
    Modifiers,
    Functions,
    /// The kinds of bug that the RD² paper reports.
    Paper,
    Updates,
    /// Written after the generator and without sight of it.
    HeldOut,
    /// In values, syntax, sizes and the protocol: from public reports, and without sight of the generator.
    Reported,
    /// Only a campaign with `--sparql 1.2` can meet them.
    Sparql12,
}

pub struct Fault {
    pub name: &'static str,
    flaw: Flaw,
    data: &'static str,
    requests: Vec<&'static str>,
}

type Hook = fn(&Request, Next<'_>) -> Response;
type Change<T> = Box<dyn Fn(&mut T) + Send + Sync>;

enum Flaw {
    Storage(fn(&Dataset) -> Dataset),
    Query(Change<Query>),
    Answer(fn(&Query, &mut Answer)),
    /// The query as the store reads it. Text that no longer parses stands for a refusal.
    Text(fn(&str) -> String),
    /// Stands in front of a server. Its witness shows it when it is sent with this variation.
    Http(Hook, Variation),
    Update(Change<Update>),
    /// Remembers the answer to each query that names a predicate, until an update of which this holds.
    Cache(fn(&Operation) -> bool),
    /// Answers each query that names a predicate from a copy that only follows these operations.
    Index(fn(&Operation) -> bool),
}

impl Flaw {
    /// Names the fault and gives it a witness: data in TriG, and a request that goes wrong on it.
    fn shown_by(self, name: &'static str, data: &'static str, request: &'static str) -> Fault {
        Fault { name, flaw: self, data, requests: vec![request] }
    }
}

const PREFIXES: &str = "PREFIX : <http://example.org/> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>\n";

impl Fault {
    /// Adds a request to the witness. The last is the one that goes wrong.
    fn then(mut self, request: &'static str) -> Self {
        self.requests.push(request);
        self
    }

    /// Whether it shows only in what a store holds, and not in its reading of one query.
    pub fn is_in_the_state(&self) -> bool {
        !matches!(self.flaw, Flaw::Query(_) | Flaw::Answer(_) | Flaw::Text(_) | Flaw::Http(..))
    }

    pub fn over_http(&self) -> Option<(Hook, Variation)> {
        if let Flaw::Http(hook, variation) = self.flaw { Some((hook, variation)) } else { None }
    }

    /// False only if the fault cannot change the answer to this query.
    pub fn may_touch(&self, query: &Query) -> bool {
        let Flaw::Query(change) = &self.flaw else { return true };
        let mut misread = query.clone();
        change(&mut misread);
        misread != *query
    }

    pub fn witness_data(&self) -> String {
        format!("{PREFIXES}{}", self.data)
    }

    pub fn witness_requests(&self) -> impl Iterator<Item = String> {
        self.requests.iter().map(|request| format!("{PREFIXES}{request}"))
    }
}

static CATALOGUE: LazyLock<[(Area, Vec<Fault>); 13]> = LazyLock::new(|| {
    [
        (Area::Scoping, scoping::faults()),
        (Area::Optimiser, optimiser::faults()),
        (Area::Parser, parser::faults()),
        (Area::Paths, paths::faults()),
        (Area::Datasets, datasets::faults()),
        (Area::Aggregates, aggregates::faults()),
        (Area::Modifiers, modifiers::faults()),
        (Area::Functions, functions::faults()),
        (Area::Paper, paper::faults()),
        (Area::Updates, updates::faults()),
        (Area::HeldOut, held_out::faults()),
        (Area::Reported, reported::faults()),
        (Area::Sparql12, sparql_1_2::faults()),
    ]
});

pub fn catalogue() -> impl Iterator<Item = (Area, &'static Fault)> {
    CATALOGUE.iter().flat_map(|(area, faults)| faults.iter().map(|fault| (*area, fault)))
}

#[track_caller]
pub fn fault(name: &str) -> &'static Fault {
    catalogue().find(|(_, fault)| fault.name == name).unwrap_or_else(|| panic!("no fault {name}")).1
}
