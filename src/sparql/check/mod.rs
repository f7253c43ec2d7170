//! Sends a case to stores, and judges what comes back.

mod by_value;
mod confirm;
mod differential;
mod evidence;
mod foreign_terms;
mod given_data;
mod leases;
mod metamorphic;
mod oracles;
mod pairs;
mod privacy;
mod step_run;
mod store_handle;
mod store_set;
mod test_query;
mod triage;
mod view;

pub use oracles::check;
pub use pairs::count_pairs;
pub use step_run::{QueryRun, StepRun};
pub use store_handle::{LoadedData, StoreHandle, Written};
pub use store_set::{StoreSet, loading_outcome};
pub use test_query::{TestQuery, Unparsed};
pub use triage::equivalents;
pub use view::{Author, View};

use crate::sparql::judge::Sparql;

pub type CheckResult = crate::triage::CheckResult<Sparql>;
pub type FailingCase = crate::triage::FailingCase<Sparql>;
pub type Violation = crate::triage::Violation<Sparql>;
