//! Finds wrong answers in RDF stores.
//!
//! Most people want the `rd2` program. This library is for an engine written in Rust: implement [`Store`]
//! for it and run a [`Campaign`] from its own tests. `examples/custom_store.rs` does so in full.
//!
//! ```no_run
//! use rd2::{Answer, Campaign, Dataset, Failure, Store};
//!
//! struct MyEngine;
//!
//! impl Store for MyEngine {
//!     fn load(&self, data: &Dataset) -> Result<(), Failure> {
//!         // Replace the whole content with `data.quads()`.
//! #       Ok(())
//!     }
//!     fn query(&self, text: &str) -> Result<Answer, Failure> {
//!         // Evaluate, and build an `Answer` or read one with `rd2::read_json_results`.
//! #       Ok(Answer::Boolean(true))
//!     }
//!     fn update(&self, text: &str) -> Result<(), Failure> {
//!         Err(Failure::refused("no updates yet"))
//!     }
//! }
//!
//! let outcome = Campaign::new().store("mine", || MyEngine).seed(1).updates(0).run()?;
//! assert_eq!(outcome.new_bugs().count(), 0, "{outcome}");
//! # Ok::<(), rd2::CampaignError>(())
//! ```

#![warn(clippy::enum_glob_use, clippy::wildcard_imports)]

// Each layer uses only those declared before it.
mod runtime;

mod text;

mod server;

mod finding;

mod reduce;

mod report;

mod triage;

mod language;

mod sparql;

mod cypher;

mod campaign;

mod cli;

pub use campaign::{Campaign, CampaignError, CampaignOutcome, Discovery};
pub use finding::Verdict;
pub use server::{Failure, FailureKind};
pub use sparql::store::{Store, read_json_results, read_xml_results};
pub use sparql::syntax::{
    Answer, BaseDirection, Dataset, Datatype, Graph, Iri, Language, Literal, Solutions, Term, Triple, Var,
    Xsd,
};

/// The whole of the `rd2` program, for its binary. Not a stable interface.
#[doc(hidden)]
pub use cli::main as run_command_line;

/// The private layers, for this repository's tests and benchmarks. Not a stable interface.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    macro_rules! open {
        ($parent:path: $($layer:ident)*) => {
            use $parent as parent;
            $(pub mod $layer { pub use super::parent::$layer::*; })*
        };
    }
    open!(crate: runtime text server finding reduce report triage language campaign cli);

    pub mod cypher {
        open!(crate::cypher: syntax referee judge generate diagnose store check round export);
    }

    pub mod sparql {
        open!(crate::sparql: syntax input referee generate store judge edits diagnose record check round compare export);

        use crate::sparql::judge::Sparql;

        pub type Baseline = crate::finding::Baseline<Sparql>;
        pub type BaselineEntry = crate::finding::BaselineEntry<Sparql>;
        pub type Folder = crate::finding::Folder<Sparql>;
        pub type Run = crate::finding::Run<Sparql>;
        pub type Profiles = crate::triage::Profiles<Sparql>;
        pub type Reduced = crate::reduce::Reduced<Sparql>;
        pub type TestOutcome = crate::reduce::TestOutcome<Sparql>;
        pub type Triaged = crate::triage::Triaged<Sparql>;
        pub type Runner = crate::campaign::Runner<Sparql>;
    }
}
