//! SPARQL's words in the title of a finding.

use super::{Finding, Outcome};
use crate::finding::{Deviation, Kind};
use crate::sparql::edits::telling_features;
use crate::sparql::generate::Feature;
use crate::sparql::judge::Mismatch;
use crate::sparql::syntax::{Answer, Case, Form, Literal, Step};

pub fn labels(finding: &Finding) -> Vec<String> {
    let constructs = &finding.signature.constructs;
    let mut labels: Vec<_> = constructs.iter().filter_map(|name| Feature::named(name)).collect();
    // A store's exception can stand in their place.
    if labels.is_empty() && finding.is_reduced() && finding.signature.kind != Kind::Crash {
        labels.extend(telling_features(&finding.case.steps).iter());
    }
    labels.sort_by_key(|feature| (!feature.is_write(), *feature));
    labels.into_iter().map(Feature::label).collect()
}

pub fn symptom(finding: &Finding) -> Option<&'static str> {
    let is_ask = matches!(finding.expected, Some(Outcome::Answer(Answer::Boolean(_))));
    match finding.signature.deviation {
        Deviation::Missing if is_ask => Some("False in place of true"),
        Deviation::Extra if is_ask => Some("True in place of false"),
        Deviation::Altered => cell_symptom(finding.failures().next()?.1),
        _ => None,
    }
}

fn cell_symptom(mismatch: &Mismatch) -> Option<&'static str> {
    Some(match mismatch.changed_cell()? {
        (_, _, None) => "Wrongly unbound value",
        (_, None, _) => "Wrongly bound value",
        (_, Some(expected), Some(got)) => match (expected.as_literal(), got.as_literal()) {
            (Some(expected), Some(got)) if differ_in_direction(expected, got) => "Wrong base direction",
            (Some(expected), Some(got)) if expected.datatype.iri() != got.datatype.iri() => "Wrong datatype",
            (Some(expected), Some(got)) if expected.lexical == got.lexical => "Wrong language tag",
            _ => "Wrong value",
        },
    })
}

fn differ_in_direction(one: &Literal, other: &Literal) -> bool {
    let languages = one.language().zip(other.language());
    languages.is_some_and(|(one, other)| one.direction() != other.direction())
}

/// What the outcome of the case consists of.
pub fn unit(case: &Case) -> &'static str {
    match case.steps.last() {
        Some(Step::Query(query)) if matches!(query.form, Form::Select(_) | Form::Ask) => "row",
        _ => "triple",
    }
}
