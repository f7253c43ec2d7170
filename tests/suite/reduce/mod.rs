//! The reducer, signatures and triage, on engines with a fault of known cause.

mod engine;
mod forms;
mod oxigraph;
mod properties;
mod signatures;
mod triage;
