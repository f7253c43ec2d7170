//! Normalises answers, maps blank nodes, compares, and gives the verdict.

mod answer;
mod blanks;
mod change;
mod comparison;
mod differential;
mod isomorphism;
mod loading;
mod matching;
mod ordering;
mod rows;
mod state;
mod trees;

#[cfg(feature = "internals")]
pub use answer::judge_answer;
pub use answer::{judge_answered, judge_failed_query, judge_failure};
pub use change::{Difference, Excerpt, Ties, has_same_rows, steady_columns};
pub use differential::compare_answers;
pub use loading::{BlankTable, judge_failed_loading, judge_loading, meaning};
pub use state::{compare_states, judge_write};
pub use trees::{Cells, Mismatch, Sparql};
