//! What the commands need of a query language, and what its rounds and comparisons share with them.
//!
//! [`QueryLanguage`] is the whole of it.

mod comparing;
mod describe;
mod examined;
mod observer;
mod pace;
mod pairing;
mod plan;
mod query_language;
mod record;
mod results;
mod round_log;
mod state;
mod stores;
mod workload;

pub use comparing::{ComparedFiles, Comparing, Openness};
pub use describe::describe;
pub use examined::Examined;
pub use observer::{Observer, Unobserved};
pub use pace::Pace;
pub use pairing::{GivenQuery, Texts, UserQuery, pair_by_name};
pub use plan::{DEFAULT_QUERIES, DEFAULT_ROUNDS, DEFAULT_TRIPLES, Plan, random_seed};
pub use query_language::{CaseFiles, OwnCase, QueryLanguage};
pub use record::RecordedRequest;
pub use results::{FileVerdict, TestResults};
pub use round_log::{Extent, RoundLog, RoundResult};
pub use state::CampaignState;
pub use stores::{OpenStore, StoreKinds, StoreUse};
pub use workload::{CommandError, RoundSource, number_width, unsent_updates, write_generated};
