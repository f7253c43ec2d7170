//! Finds the causes of a stored case, of which only the difference from the right answer is kept.

use super::model::{Model, Prediction};
use super::models::models;
use super::prediction::{Evidence, Expected, Faults, Observed};
use crate::finding::{Deviation, Kind, Verdict};
use crate::reduce::is_same_difference;
use crate::sparql::judge::{Mismatch, judge_answered, judge_write};
use crate::sparql::referee::{Budget, Quirks, Referee};
use crate::sparql::syntax::Case;

/// The models that each give, alone, the very rows that are missing and extra in a reduced case.
pub fn models_that_predict(case: &Case, mismatch: &Mismatch) -> Vec<&'static Model> {
    let ([step], Verdict::Bug) = (&case.steps[..], mismatch.verdict) else { return Vec::new() };
    let quirks = &Quirks::default();
    let referee = &Referee::new(&case.data, quirks.clone());
    let (data, budget, observed) = (&case.data, Budget::GENERATED, Observed::Failure);
    let evidence = Evidence { data, quirks, referee, budget, step, observed, mismatch };
    let Some(right) = Faults::default().predict(&evidence, false) else { return Vec::new() };
    let gives_it = |faults: Faults| {
        let Some(predicted) = faults.predict(&evidence, false) else { return false };
        let difference = match (&right.expected, &predicted.expected) {
            _ if predicted.fired.iter().any(|it| matches!(it.prediction, Prediction::Unordered(_))) => {
                return mismatch.deviation == Deviation::Order;
            }
            _ if predicted.fired.iter().any(|it| matches!(it.prediction, Prediction::ConfusedValues)) => {
                return mismatch.deviation == Deviation::Altered;
            }
            (Expected::Answer(right), Expected::Answer(wrong)) => judge_answered(right, &wrong.answer),
            (Expected::State(right), Expected::State(wrong)) => judge_write(right, &Ok(()), &wrong.state),
            _ => None,
        };
        difference.is_some_and(|difference| is_same_difference(&difference, mismatch))
    };
    let predicts = |model: &&'static Model| match model.prediction {
        Prediction::Failure(has_trigger) => mismatch.kind == Kind::Error && has_trigger(step),
        Prediction::AtSites(rule) => {
            let sites = Faults::default().at_sites(step).map_or(0, |(step, _)| rule.count_sites(&step));
            (0..sites).any(|site| gives_it(Faults { sites: vec![(*model, Some(site))], ..Faults::default() }))
        }
        _ => gives_it(Faults { models: vec![*model], ..Faults::default() }),
    };
    models().filter(predicts).collect()
}

/// The preferred answer of a store that has these faults, each at all of its sites.
#[cfg(feature = "internals")]
pub fn predicted_answer(
    models: &[&'static Model],
    data: &crate::sparql::syntax::Dataset,
    step: &crate::sparql::syntax::Step,
) -> Option<crate::sparql::syntax::Answer> {
    let (quirks, mismatch) = (&Quirks::default(), &Mismatch::bug(Kind::WrongResult, Deviation::Altered));
    let (referee, budget) = (&Referee::new(data, quirks.clone()), Budget::GENERATED);
    let evidence = Evidence { data, quirks, referee, budget, step, observed: Observed::Failure, mismatch };
    let (at_sites, constant): (Vec<_>, Vec<_>) =
        models.iter().partition(|it| matches!(it.prediction, Prediction::AtSites(_)));
    let predict = |site| {
        let sites = at_sites.iter().map(|model| (*model, site)).collect();
        Faults { models: constant.clone(), sites, ..Faults::default() }.predict(&evidence, false)
    };
    // Some sites appear only when the joins are taken in another order.
    match predict(None).or_else(|| predict(Some(0)))?.expected {
        Expected::Answer(expected) => Some(expected.answer),
        Expected::State(_) => None,
    }
}
