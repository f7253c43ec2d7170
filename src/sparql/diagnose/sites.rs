//! The parts of a query on which an explanation at a site can be confirmed.

use super::model::{Model, Prediction};
use super::normalise::normalise;
use crate::sparql::syntax::{Form, Group, Projection, Query, Site, Step};

/// Each group of `query` in which the model has a site, as a query of its own. The smallest comes first.
pub fn groups_with_a_site(model: &Model, query: &Query) -> Vec<Query> {
    let Prediction::AtSites(rule) = model.prediction else { return Vec::new() };
    let mut parts = Vec::new();
    Group::each(query, &mut |group| {
        let form = Form::Select(Projection::default());
        let part = Query { form, body: group.clone().into(), ..query.clone() };
        let has_site = rule.count_sites(&normalise(Step::Query(part.clone()))) > 0;
        parts.extend((has_site && part.validate().is_ok()).then_some(part));
    });
    parts.sort_by_cached_key(|part| part.to_string().len());
    parts
}
