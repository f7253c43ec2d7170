//! SPARQL as triage sees it.

use super::privacy::has_terms_of;
use super::store_set::StoreSet;
use crate::finding::FeatureNames;
use crate::sparql::diagnose::{Model, Profile, groups_with_a_site};
use crate::sparql::edits::{
    excerpts, features_of, is_same_answer, last_step_alone, natural_case, telling_features,
};
use crate::sparql::generate::{Feature, Metamorphic, relations};
use crate::sparql::judge::{Mismatch, Sparql};
use crate::sparql::record::Outcome;
use crate::sparql::referee::{Budget, Quirks, Referee};
use crate::sparql::syntax::{Answer, Case, Dataset, LARGE_DATA, Query, Sizes, Step, Variation};
use crate::triage::{Triage, keep_first};

impl Triage for Sparql {
    type StoreSet = StoreSet;
    type Profile = Profile;

    fn add_to_profile(profile: &mut Profile, model: &'static Model, mismatch: &Mismatch) {
        profile.add(model, mismatch);
    }

    fn features_of(steps: &[Step]) -> FeatureNames {
        features_of(steps).iter().map(Feature::name).collect()
    }

    fn telling_features(steps: &[Step]) -> FeatureNames {
        telling_features(steps).iter().map(Feature::name).collect()
    }

    fn has_terms_of(case: &Case, original: &Case) -> bool {
        has_terms_of(case, original)
    }

    fn with_same_answer(
        data: &Dataset,
        query: &Query,
        others: impl Iterator<Item = Query>,
    ) -> impl Iterator<Item = Query> {
        let referee = Referee::new(data, Quirks::default());
        let answer = referee.answer(query, Budget::GENERATED).ok();
        others.filter(move |other| {
            answer.as_ref().is_some_and(|answer| {
                referee.answer(other, Budget::GENERATED).is_ok_and(|it| is_same_answer(answer, &it))
            })
        })
    }

    fn shorten(outcome: &mut Outcome, most_rows: usize) {
        match outcome {
            Outcome::Answer(Answer::Solutions(solutions)) => keep_first(&mut solutions.rows, most_rows),
            Outcome::Answer(Answer::Graph(triples)) => keep_first(triples, most_rows),
            Outcome::State(state) if state.len() > most_rows => {
                *state = state.quads().take(most_rows).map(|(graph, it)| (graph, it.clone())).collect();
            }
            _ => {}
        }
    }

    fn equivalents(query: &Query) -> Vec<Query> {
        equivalents(query)
    }

    fn natural_case(case: &Case) -> Option<Case> {
        natural_case(case)
    }

    fn is_large(case: &Case) -> bool {
        Sizes::of_case(case).is_large()
    }

    fn excerpts(data: &Dataset, steps: &[Step], mismatch: &Mismatch) -> impl Iterator<Item = Dataset> {
        let parts = || excerpts(data, steps, &[&mismatch.missing[..], &mismatch.extra].concat());
        (data.len() >= LARGE_DATA).then(parts).into_iter().flatten()
    }

    fn last_step_alone(case: &Case) -> Option<Case> {
        last_step_alone(case)
    }

    fn in_usual_format(case: &Case) -> Option<Case> {
        let (last, setup) = case.steps.split_last()?;
        let format = last.variations().among(&[Variation::RESULTS, Variation::ANSWERS].concat())?;
        let last = last.clone().with_variations(last.variations().filtered(|it| it != format));
        Some(Case { data: case.data.clone(), steps: [setup, &[last]].concat() })
    }

    fn unsliced(query: &Query) -> Option<Query> {
        let mut query = query.clone();
        ((query.body.limit.take(), query.body.offset.take()) != (None, None)).then_some(query)
    }

    fn parts_with_a_site(model: &'static Model, query: &Query) -> Vec<Query> {
        groups_with_a_site(model, query)
    }
}

/// The rewrites that the metamorphic oracles hold to be the same query, the shortest first.
pub fn equivalents(query: &Query) -> Vec<Query> {
    let all = [Metamorphic::Rewrite, Metamorphic::NoRec].into_iter().flat_map(|kind| relations(query, kind));
    let mut queries: Vec<Query> =
        all.filter(|it| it.whole == *query && it.parts.len() == 1).flat_map(|it| it.parts).collect();
    queries.sort_by_cached_key(|query| query.to_string().len());
    queries
}
