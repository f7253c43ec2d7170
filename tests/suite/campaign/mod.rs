//! Whole campaigns, through the real binary and the library.

mod disturbances;
mod gaps;
mod library;
mod own;
mod privacy;
mod repeatable;
mod sparql_1_2;
mod stopping;
