//! What rd2 finds out about a store before it trusts an answer. `rd2 doctor` prints it.

mod access;
mod dataset;
mod dates;
mod edition;
mod features;
mod protocol;
mod simplest_uses;
mod terms;

pub(super) use access::{Access, establish, establish_offline};
pub(super) use dataset::Fixture;
pub(super) use edition::report_1_2;
pub(super) use features::unsupported_features;
pub(super) use protocol::offered_variations;
#[cfg(feature = "internals")]
pub use simplest_uses::simplest_steps;
