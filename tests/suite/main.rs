//! The integration tests, in one binary so that they link once.

#[path = "../support/mod.rs"]
mod support;

mod campaign;
mod cli;
mod compare;
mod cypher;
mod diagnose;
mod faults;
mod fuzz;
mod generate;
mod input;
mod judge;
mod layers;
mod reduce;
mod referee;
mod report;
mod rewrite;
mod store;
mod stored;
mod syntax;
mod w3c;
