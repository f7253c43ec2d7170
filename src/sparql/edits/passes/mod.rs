//! The edits that a reduction tries. They propose freely: the search drops what is invalid or no lighter.

mod data;
mod expression;
mod level;
mod lift;
mod pattern;
mod rows;
mod sizes;
mod spelling;
mod terms;
mod update;
mod variants;

pub use data::{excerpts, without_quads};
pub use sizes::has_long_list;
pub(super) use terms::map_terms;
pub use update::last_step_alone;

use self::variants::{changed, once, shorter, with_shorter};
use super::context::Candidate;
use crate::reduce::{Passes, Strictness};
use crate::sparql::judge::Sparql;

type Pass = crate::reduce::Pass<Sparql>;

pub const PASSES: Passes<Sparql> = Passes {
    of_steps: &[update::steps],
    of_data: &[data::data_guesses],
    of_long_lists: OF_LONG_LISTS,
    of_structure: OF_STRUCTURE,
    of_detail: OF_DETAIL,
    of_form: OF_FORM,
    at_the_end: &[expression::errors_at_run_time],
};

const OF_STRUCTURE: &[Pass] = &[
    update::steps,
    spelling::plain,
    spelling::variations,
    sizes::cuts,
    lift::parts,
    lift::pinned,
    level::query,
    pattern::halves,
    pattern::elements,
    update::operations,
    expression::operands,
    pattern::paths,
    pattern::tables,
];

const OF_LONG_LISTS: &[Pass] =
    &[spelling::plain, spelling::variations, sizes::cuts, level::query, |context, site| {
        sizes::has_few_elements(context).then(|| pattern::elements(context, site))?
    }];

const OF_DETAIL: &[Pass] = &[
    data::graphs,
    data::unwrapped,
    pattern::graph_variables,
    expression::values,
    expression::inlined,
    expression::inlined_columns,
    expression::inlined_row,
    spelling::abbreviations,
    spelling::choices,
    pattern::path_ends,
    pattern::triples,
    pattern::nodes,
    |context, site| keeping_shape(terms::all_at_once(context, site)),
];

const OF_FORM: &[Pass] = &[
    rows::elements,
    rows::joins,
    rows::levels,
    update::effects,
    |context, site| keeping_shape(expression::siblings(context, site)),
    expression::all_counts,
    |context, site| keeping_shape(expression::consumers(context, site)),
    |context, site| keeping_shape(expression::opaque_truths(context, site)),
    |context, site| keeping_shape(pattern::path_siblings(context, site)),
    |context, site| keeping_shape(terms::each_everywhere(context, site)),
    |context, site| keeping_shape(terms::each_once(context, site)),
];

fn keeping_shape(candidates: Option<Vec<Candidate>>) -> Option<Vec<Candidate>> {
    Some(candidates?.into_iter().map(|candidate| candidate.keeping(Strictness::Shape)).collect())
}
