//! Stores behind the SPARQL 1.1 Protocol and the Graph Store Protocol.

mod batches;
mod clean;
mod dataset;
mod discover;
mod endpoint;
mod exchange;
mod marker;
mod nonce;
mod offline;
mod receive;
mod removal;
mod server;
mod survey;

pub use clean::{leftovers, remove_leftovers};
pub(super) use dataset::HttpDataset;
pub(super) use endpoint::Endpoint;
pub(super) use marker::{Marker, Untaken};
pub(super) use offline::Loader;
pub(super) use server::Server;
pub(super) use survey::{Survey, graph_label};
