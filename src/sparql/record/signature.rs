//! The constructs that make two SPARQL failures one finding.

use std::collections::BTreeSet;

use crate::finding::{Deviation, Kind, Verdict, error_class, is_panic, thrown_at};
use crate::reduce::DiffKind;
use crate::sparql::edits::{
    computes, features_of, for_each_term, has_empty_list, nests_optionals, regex_construct, telling_features,
    term_families,
};
use crate::sparql::generate::{Family, Feature, Features};
use crate::sparql::judge::Mismatch;
use crate::sparql::referee::{Freedom, Stance};
use crate::sparql::syntax::{Case, Expr, Query, Term};
use crate::text::slug;

/// Marks a path that gives the right rows too often or too seldom. How paths count is a rule of its own (§18.4).
const DUPLICATES: &str = "duplicates";

/// A feature goes unsaid beside one that is a special case of it.
const IMPLIED: [(Feature, Feature); 11] = [
    (Feature::GRAPH, Feature::GRAPH_VARIABLE),
    (Feature::VALUES, Feature::UNDEF),
    (Feature::VALUES, Feature::TRAILING_VALUES),
    (Feature::COUNT, Feature::COUNT_STAR),
    (Feature::CONSTRUCT, Feature::CONSTRUCT_WHERE),
    (Feature::PATH_NEGATED, Feature::PATH_NEGATED_INVERSE),
    (Feature::ORDER_BY, Feature::ORDER_BY_EXPRESSION),
    (Feature::GROUP_BY, Feature::GROUP_BY_EXPRESSION),
    (Feature::FILTER, Feature::NOT_EXISTS),
    (Feature::TRIPLE_TERM, Feature::REIFIED_TRIPLE),
    (Feature::TRIPLE_TERM, Feature::ANNOTATION),
];

/// A coarse signature names the first of these families that the case uses.
const AREAS: [Family; 5] =
    [Family::GraphStore, Family::Updates, Family::Datasets, Family::Paths, Family::Aggregates];

pub fn constructs(case: &Case, mismatch: &Mismatch) -> BTreeSet<String> {
    if mismatch.verdict == Verdict::Note {
        return of_note(mismatch);
    }
    if mismatch.kind == Kind::Hang {
        return of_hang(case);
    }
    let mut features = telling_features(&case.steps);
    // Many plans lead to one place in the code, but a function on its own may have its own call to it.
    let is_lone_function = features.iter().count() == 1 && features.iter().all(computes);
    if let Some(place) = thrown_at(mismatch)
        && !is_lone_function
    {
        return [without_words_of(case, &place)].into();
    }
    // A panic names its place in the code.
    if is_panic(mismatch) {
        features = Features::default();
    }
    let mut names = feature_names(features);
    if mismatch.only_copies && features.iter().any(|feature| feature.family() == Family::Paths) {
        names.insert(DUPLICATES.to_owned());
    }
    if features.contains(Feature::OPTIONAL) && nests_optionals(&case.steps) {
        names.insert("nested".to_owned());
    }
    if features.iter().any(computes) && has_empty_list(&case.steps) {
        names.insert("empty-list".to_owned());
    }
    // Many kinds of value lead to one error message, and its words tell causes apart better than they do.
    let class = without_words_of(case, &error_class(mismatch));
    if !class.is_empty() {
        names.insert(class);
    } else if mismatch.deviation != Deviation::Failed {
        names.extend(term_families(case).into_iter().chain(regex_construct(&case.steps)).map(str::to_owned));
    }
    names.extend(case.query().and_then(|query| wrong_value(query, mismatch)).map(str::to_owned));
    if case.steps.is_empty() && !case.data.named.is_empty() {
        names.insert(Feature::GRAPH.name().to_owned());
    }
    names
}

pub fn coarse_constructs(case: &Case, mismatch: &Mismatch) -> BTreeSet<String> {
    // A wrong answer has no words to tell it by.
    let area = if mismatch.kind == Kind::WrongResult { area_of(case) } else { None };
    let class = without_words_of(case, &error_class(mismatch));
    let class: Vec<_> = class.split('-').take(3).map(str::to_owned).collect();
    [area.unwrap_or_default(), class.join("-")].into_iter().filter(|name| !name.is_empty()).collect()
}

/// Every try that hangs costs a timeout, so the case may not be reduced to its end, and any function that is
/// left may be the cause.
fn of_hang(case: &Case) -> BTreeSet<String> {
    let functions = features_of(&case.steps).iter().filter(|feature| computes(*feature)).collect();
    let mut names = feature_names(telling_features(&case.steps).union(functions));
    names.extend(case.steps.is_empty().then(|| "loading".to_owned()));
    names
}

/// A note is its freedom; a rewritten literal is its kind of rewrite.
fn of_note(mismatch: &Mismatch) -> BTreeSet<String> {
    let noted = mismatch.freedoms.with_stance(Stance::Noted);
    let freedoms = if noted.is_empty() { mismatch.freedoms } else { noted };
    let mut names: BTreeSet<_> = freedoms.iter().map(|freedom| freedom.name().to_owned()).collect();
    if mismatch.kind == Kind::Storage && freedoms.contains(Freedom::Rewriting) {
        names.insert(slug(&mismatch.detail));
    }
    names
}

/// What sets apart two faults of one function or aggregate.
fn wrong_value(query: &Query, mismatch: &Mismatch) -> Option<&'static str> {
    let is_computed = |expr: &Expr| !matches!(expr, Expr::Var(_));
    let computes = query.projection()?.items.iter().any(|item| item.expr.as_ref().is_some_and(is_computed));
    match DiffKind::of(mismatch) {
        DiffKind::FewerCells if computes => Some("unbound"),
        DiffKind::OtherDatatypes if computes => Some("wrong-datatype"),
        _ => None,
    }
}

fn area_of(case: &Case) -> Option<String> {
    let used = features_of(&case.steps[case.steps.len().saturating_sub(1)..]);
    AREAS
        .into_iter()
        .find(|area| used.iter().any(|feature| feature.family() == *area))
        .map(|area| area.name().to_owned())
}

fn feature_names(features: Features) -> BTreeSet<String> {
    let is_implied = |feature: Feature| {
        IMPLIED.iter().any(|(general, special)| *general == feature && features.contains(*special))
    };
    features.iter().filter(|feature| !is_implied(*feature)).map(|feature| feature.name().to_owned()).collect()
}

/// A store's message may echo the case without quotes, and an id is handed on.
fn without_words_of(case: &Case, class: &str) -> String {
    let mut words: Vec<&str> = class.split('-').filter(|word| !word.is_empty()).collect();
    if !words.is_empty() {
        for_each_term(case, &mut |term| {
            let text = match term {
                Term::Iri(iri) if !iri.as_str().starts_with("http://www.w3.org/") => iri.as_str(),
                Term::Literal(literal) => &literal.lexical,
                _ => "",
            };
            let echoed = || text.split(|c: char| !c.is_ascii_alphabetic());
            words.retain(|word| !echoed().any(|echo| echo.eq_ignore_ascii_case(word)));
        });
    }
    words.join("-")
}
