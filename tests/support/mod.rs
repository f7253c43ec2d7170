//! Test stores and helpers that the tests and benchmarks share.

pub mod browser;

pub mod manifest;

pub mod mutation;

pub mod server;

pub mod program;

pub mod faults;

pub mod lawful;

pub mod cypher_faults;
