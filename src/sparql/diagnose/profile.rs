//! The models that hold for one store, and the search for the fewest of them that give its wrong answer.

use super::model::{Model, Prediction};
use super::prediction::{Evidence, Faults, Observed, Predicted, SiteChoice};
use crate::finding::{Kind, error_class};
use crate::sparql::judge::Mismatch;

/// Of the referee, in the search for one explanation.
const MOST_EVALUATIONS: usize = 64;

#[derive(Clone, Default)]
pub struct Profile {
    /// In the order of the catalogue, each with the class of the error that the store gave for its witness.
    models: Vec<(&'static Model, String)>,
}

pub type Explanation = crate::triage::Explanation<Model>;

impl Profile {
    /// `mismatch` is what the store made of the model's witness.
    pub fn add(&mut self, model: &'static Model, mismatch: &Mismatch) {
        self.models.push((model, error_class(mismatch)));
    }

    /// With this model alone.
    #[cfg(feature = "internals")]
    pub fn of(model: &'static Model, mismatch: &Mismatch) -> Profile {
        Profile { models: vec![(model, error_class(mismatch))] }
    }

    pub fn models(&self) -> impl Iterator<Item = &'static Model> {
        self.models.iter().map(|(model, _)| *model)
    }

    /// Quicker than [`Profile::explain`].
    pub fn explains(&self, evidence: &Evidence) -> bool {
        match evidence.observed {
            Observed::Failure => self.cause_of_failure(evidence).is_some(),
            _ => self.search(evidence).is_some(),
        }
    }

    /// Whether the referee can follow the store's faults here. They can make a query far heavier than it is.
    pub fn can_predict(&self, evidence: &Evidence) -> bool {
        self.models.is_empty()
            || matches!(evidence.observed, Observed::Failure)
            || self.constant_faults().predict(evidence, false).is_some()
    }

    pub fn explain(&self, evidence: &Evidence) -> Option<Explanation> {
        if matches!(evidence.observed, Observed::Failure) {
            let causes = vec![self.cause_of_failure(evidence)?];
            return Some(Explanation { causes, at_sites: Vec::new(), is_weak: true });
        }
        let (mut faults, mut predicted) = self.search(evidence)?;
        faults.models.retain(|model| predicted.fired.contains(model));
        for model in faults.models.clone().into_iter().rev() {
            let mut fewer = faults.clone();
            fewer.models.retain(|kept| *kept != model);
            if let Some(simpler) = fewer.predict(evidence, false).filter(|it| fits(&fewer, it, evidence)) {
                (faults, predicted) = (fewer, simpler);
            }
        }
        let mut at_sites: Vec<_> = faults.sites.iter().map(|(model, _)| *model).collect();
        at_sites.dedup();
        let is_empty = matches!(evidence.observed, Observed::Answer(answer) if answer.size() == 0);
        let is_unordered = faults
            .models
            .iter()
            .any(|it| matches!(it.prediction, Prediction::Unordered(_) | Prediction::ConfusedValues));
        Some(Explanation {
            is_weak: is_empty || is_unordered || !predicted.expected.is_firm(),
            causes: [faults.models, at_sites.clone()].concat(),
            at_sites,
        })
    }

    fn cause_of_failure(&self, evidence: &Evidence) -> Option<&'static Model> {
        let class = (evidence.mismatch.kind == Kind::Error).then(|| error_class(evidence.mismatch))?;
        let is_cause = |(model, its_class): &&(&Model, String)| {
            *its_class == class && matches!(model.prediction, Prediction::Failure(has) if has(evidence.step))
        };
        self.models.iter().find(is_cause).map(|(model, _)| *model)
    }

    /// The faults that the store has under every plan.
    pub(super) fn constant_faults(&self) -> Faults {
        let is_constant =
            |it: &&Model| !matches!(it.prediction, Prediction::AtSites(_) | Prediction::Failure(_));
        Faults { models: self.models().filter(is_constant).collect(), ..Faults::default() }
    }

    /// Tries the constant faults, then with single sites, then without one of them, then with pairs of sites.
    fn search(&self, evidence: &Evidence) -> Option<(Faults, Predicted)> {
        if self.models.is_empty() {
            return None;
        }
        let constant = self.constant_faults();
        let first = constant.predict(evidence, false)?;
        if fits(&constant, &first, evidence) {
            return Some((constant, first));
        }
        let singles = self.with_one_more_site(&constant, evidence);
        let without_one = first.fired.iter().map(|model| Faults {
            models: constant.models.iter().copied().filter(|kept| kept != model).collect(),
            ..Faults::default()
        });
        let pairs = singles.iter().flat_map(|single| self.with_one_more_site(single, evidence));
        singles.iter().cloned().chain(without_one).chain(pairs).take(MOST_EVALUATIONS).find_map(|faults| {
            let predicted = faults.predict(evidence, false).filter(|it| fits(&faults, it, evidence))?;
            Some((faults, predicted))
        })
    }

    fn with_one_more_site(&self, faults: &Faults, evidence: &Evidence) -> Vec<Faults> {
        let Some((step, _)) = faults.at_sites(evidence.step) else { return Vec::new() };
        let mut choices: Vec<SiteChoice> = Vec::new();
        // A pair is tried in one order only.
        let is_earlier = |model: &&Model| faults.sites.last().is_some_and(|(last, _)| last != model);
        for model in self.models().skip_while(is_earlier) {
            let Prediction::AtSites(rule) = model.prediction else { continue };
            let sites = rule.count_sites(&step);
            choices.extend((0..sites).map(|site| (model, Some(site))));
            choices.extend((sites > 1).then_some((model, None)));
        }
        let with = |choice| Faults { sites: [&faults.sites[..], &[choice]].concat(), ..faults.clone() };
        choices.into_iter().map(with).collect()
    }
}

fn fits(faults: &Faults, predicted: &Predicted, evidence: &Evidence) -> bool {
    (!predicted.fired.is_empty() || !faults.sites.is_empty()) && predicted.expected.admits(evidence.observed)
}
