//! The output folder, baselines, and every format that a finding is shown in.

mod baseline;
mod browser;
mod folder;
mod formats;
mod gaps;
mod manifest;
mod privacy;
mod replay;
mod replay_safety;
pub mod samples;
mod tables;
