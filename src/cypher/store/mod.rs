//! Cypher engines: their settings, their protocols, start and restart. Only what rd2 has created is changed.

mod age;
mod agtype;
mod bolt;
mod config;
mod connection;
mod database;
mod falkordb;
mod falkordb_reply;
mod lease;
mod open;
mod query_api;
mod server;
mod target;
mod transport;
mod typed_json;

pub use config::{StoreConfig, is_cypher_store};
pub use lease::{Lease, Reply};
pub use open::{leftovers, open, remove_leftovers};
pub use target::Target;
#[cfg(feature = "internals")]
pub use {
    age::{Age, dollar_quoted, without_star},
    agtype::read_agtype,
    connection::{Connection, Options},
    database::Database,
    falkordb::FalkorDb,
    typed_json::read_answer,
};
