//! Normalises answers, maps blank nodes, compares, and gives the verdict.

mod answer;
mod blanks;
mod isomorphism;
mod loading;
mod matching;
mod ordering;
mod peers;
mod rows;
mod state;
mod verdict;

pub use answer::{SURPLUS_COLUMN, judge_answer, judge_failed_query, judge_failure};
pub use loading::{BlankTable, judge_failed_loading, judge_loading};
pub use peers::compare_answers;
pub use state::{compare_states, judge_write};
pub use verdict::*;
