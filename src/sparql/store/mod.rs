//! One `Store` trait; embedded Oxigraph, HTTP, vendor presets, start and restart.
//!
//! A [`Target`] is a store that has been started and probed. It hands out [`Lease`]s, each of which holds
//! one dataset in a `Backend` and, where the store is not rd2's alone, confines every request to it.

mod backend;
mod command;
mod config;
mod confine;
mod custom;
mod data_files;
mod delivery;
mod embedded;
mod http;
mod lease;
mod open;
mod probe;
mod received;
mod results;
mod support;
mod target;
mod traits;
mod write_guard;

#[cfg(feature = "internals")]
pub use config::configure;
pub use config::{StoreConfig, kind_of, resolve_for, url_endings};
pub use confine::{ConfinedCase, ConfinedStep, confine_case};
pub use custom::Store;
pub use delivery::{format_of, sending_of};
pub use embedded::serve_if_child;
#[cfg(feature = "internals")]
pub use embedded::{Oxigraph, use_child_program};
pub use http::{leftovers, remove_leftovers};
pub use lease::Lease;
pub use open::examine;
#[cfg(feature = "internals")]
pub use probe::simplest_steps;
pub use received::Received;
#[cfg(feature = "internals")]
pub use results::read_tsv;
pub use results::{read_json_results, read_xml_results};
pub use target::Target;
