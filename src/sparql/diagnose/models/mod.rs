//! The catalogue. Each model stands for a fault of a real engine, and names none.

mod aggregates;
mod comparisons;
mod dates;
mod failures;
mod filters;
mod graphs;
mod joins;
mod numbers;
mod paths;
mod sparql_1_2;
mod spellings;
mod strings;

use super::model::Model;

/// In the order in which their rules are applied.
pub fn models() -> impl Iterator<Item = &'static Model> {
    [
        graphs::MODELS,
        aggregates::MODELS,
        paths::MODELS,
        filters::MODELS,
        joins::MODELS,
        comparisons::MODELS,
        numbers::MODELS,
        dates::MODELS,
        strings::MODELS,
        failures::MODELS,
        spellings::MODELS,
        sparql_1_2::MODELS,
    ]
    .into_iter()
    .flatten()
}

#[cfg(feature = "internals")]
pub fn model_named(name: &str) -> Option<&'static Model> {
    models().find(|model| model.name == name)
}
