//! Cypher. Only the tests named `real_…` need a server.

mod campaign;
pub mod cases;
mod commands;
mod diagnose;
mod edits;
mod faults;
mod generate;
mod judge;
mod real;
mod referee;
mod store;
mod syntax;
mod tck;
mod tck_files;
