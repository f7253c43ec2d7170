//! What a store does to literals and blank node labels.

use std::sync::Arc;

use super::Checks;
use crate::referee::rewrite_samples;
use crate::sparql::*;
use crate::store::backend::columns;
use crate::store::{Failure, Lease, Untestable};

#[derive(Default)]
pub struct Terms {
    pub samples_read_back: Option<Dataset>,
    pub keeps_blank_labels: bool,
}

impl Terms {
    pub fn probe(lease: &mut Lease, checks: &mut Checks) -> Result<Terms, Untestable> {
        let samples = rewrite_samples();
        let read_back =
            round_trip(lease, samples.clone(), &mut 0).map_err(|failure| match lease.target().dropped() {
                Some(reason) => checks.problem(
                    "loading",
                    reason.0.split_once("`: ").map_or(&*reason.0, |it| it.1),
                    "Then try again",
                ),
                None => checks.problem(
                    "loading",
                    failure,
                    "Look into the store's log: it cannot store and return a triple",
                ),
            })?;
        let changed = samples
            .quads()
            .filter(|(graph, triple)| !read_back.graph(*graph).is_some_and(|it| it.contains(*triple)));
        match changed.count() {
            0 => checks.good("literals", "kept as loaded"),
            count => checks.quirk(
                "literals",
                format!("{count} of {} samples come back changed", samples.len()),
                None,
            ),
        }
        let keeps_blank_labels = keeps_blank_labels(lease).unwrap_or(false);
        if keeps_blank_labels {
            checks.good("blank nodes", "labels hold from one answer to the next");
        } else {
            checks.quirk("blank nodes", "labels change from one answer to the next", None);
        }
        Ok(Terms { samples_read_back: Some(read_back), keeps_blank_labels })
    }
}

/// Where a store fails on some samples, the others are still learnt, by halving.
fn round_trip(lease: &mut Lease, data: Dataset, failures: &mut usize) -> Result<Dataset, Failure> {
    const MOST_FAILURES: usize = 64;
    let data = Arc::new(data);
    let failure = match lease.load(&data).and_then(|()| lease.read_back()) {
        Ok(read_back) => return Ok(read_back),
        Err(failure) => failure,
    };
    *failures += 1;
    if data.len() < 2 || *failures > MOST_FAILURES || lease.target().dropped().is_some() {
        return Err(failure);
    }
    let quads = || data.quads().map(|(graph, triple)| (graph, triple.clone()));
    let first = round_trip(lease, quads().take(data.len() / 2).collect(), failures);
    match (first, round_trip(lease, quads().skip(data.len() / 2).collect(), failures)) {
        (Ok(one), Ok(other)) => {
            Ok(one.quads().chain(other.quads()).map(|(graph, it)| (graph, it.clone())).collect())
        }
        (one, other) => one.or(other),
    }
}

/// Asks for each of three blank nodes alone, and then for all together.
fn keeps_blank_labels(lease: &mut Lease) -> Result<bool, Failure> {
    let predicates = ["a", "b", "c"].map(|name| Term::iri(format!("http://example.org/rd2/{name}")));
    let triple = |(at, predicate): (usize, &Term)| {
        Triple::new(Term::blank(format!("b{at}")), predicate.clone(), predicate.clone())
    };
    lease.load(&Arc::new(predicates.iter().enumerate().map(|it| (None, triple(it))).collect()))?;
    let select = |pattern: String| {
        let text = format!("SELECT ?s ?p WHERE {{ {pattern} }}");
        columns(lease.query(&parse_query(&text, None).map_err(Failure::refused)?, &text)?, ["s", "p"])
            .map(Vec::from_iter)
    };
    let together = select("?s ?p ?o".into())?;
    for predicate in &predicates {
        let alone = select(format!("?s ?p {predicate}"))?;
        if alone.len() != 1 || !together.contains(&alone[0]) {
            return Ok(false);
        }
    }
    Ok(true)
}
