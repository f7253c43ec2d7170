//! Names the cause of a wrong outcome, and learns what a store lacks.

mod catalogue;
mod model;
mod overrides;
mod plans;
mod probes;
mod profile;
mod rewrites;

pub use catalogue::MODELS;
pub use model::Model;
pub use profile::{Profile, lacking_features};
