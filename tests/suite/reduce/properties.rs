//! What holds of every reduction, on generated cases.

use std::collections::BTreeSet;

use rd2::internals::finding::{Verdict, error_class};
use rd2::internals::reduce::{Memory, reduce};
use rd2::internals::sparql::TestOutcome;
use rd2::internals::sparql::edits::{Weight, natural_case};
use rd2::internals::sparql::generate::{Round, Settings};
use rd2::internals::sparql::syntax::*;

use super::engine::*;
use crate::generate::figures::refusal_by_spargebra;

const FLAWS: [Flaw; 5] =
    [Flaw::IgnoresMinus, Flaw::IgnoresDistinct, Flaw::OptionalIsJoin, Flaw::PlusIsStar, Flaw::FailsOnUnion];

/// Generated cases on which the flaw is a bug, two from each round.
fn failing(flaw: Flaw, count: usize) -> Vec<Case> {
    let of_round = |number| {
        let mut round = Round::new(7, number, &Settings::default());
        let cases =
            (0..150).map(move |_| Case::of_query(Dataset::clone(round.data()), round.next_query().query));
        cases.filter(|case| judged(flaw, case).is_some_and(|found| found.verdict == Verdict::Bug)).take(2)
    };
    let cases: Vec<_> = (0..40).flat_map(of_round).take(count).collect();
    assert_eq!(cases.len(), count, "{flaw:?} is met too seldom");
    cases
}

#[test]
fn a_reduction_is_valid_lighter_still_failing_and_final() {
    for flaw in FLAWS {
        let (mut signatures, mut quads, mut lengths) = (BTreeSet::new(), Vec::new(), Vec::new());
        for case in failing(flaw, 7) {
            let before = judged(flaw, &case).unwrap();
            let mut tried = BTreeSet::new();
            let mut examiner = |candidate: &Case| {
                let text = candidate.query().unwrap().to_string();
                assert_eq!(refusal_by_spargebra(candidate.query().unwrap()), None);
                assert!(tried.insert(format!("{candidate:?}")), "tried twice: {text}");
                reply(flaw, candidate)
            };
            let result = reduce(case.clone(), before.clone(), &mut examiner, &mut Memory::default());

            assert!(result.complete);
            assert!(Weight::of(&result.case) < Weight::of(&case));
            let after = judged(flaw, &result.case).expect("the reduced case fails");
            assert_eq!(after, result.mismatch);
            assert_eq!(
                (after.verdict, after.kind, error_class(&after)),
                (Verdict::Bug, before.kind, error_class(&before))
            );
            assert_eq!(
                Weight::of(&reduced(flaw, &result.case).case),
                Weight::of(&result.case),
                "{}",
                text(&result.case)
            );
            signatures.insert(signature(&result).id());
            quads.push(result.case.data.len());
            lengths.push(text(&result.case).len());
        }
        quads.sort();
        lengths.sort();
        assert!(signatures.len() <= 2, "{flaw:?}: {signatures:?}");
        assert!(quads[3] <= 3 && lengths[3] <= 150, "{flaw:?}: {quads:?} {lengths:?}");
    }
}

#[test]
fn a_natural_case_is_valid() {
    let mut round = Round::new(7, 0, &Settings::default());
    // Constants move into the data only where the query has no pattern.
    let without_pattern = (0..300).map(|_| round.next_query().query).filter_map(|mut query| {
        query.body.pattern.elements.clear();
        query.validate().is_ok().then(|| Case::of_query(Dataset::default(), query))
    });
    let written =
        ["SELECT (true AS ?x) {} GROUP BY (0)", "SELECT (1 + COUNT(*) AS ?n) {}", "SELECT (1 AS ?object) {}"];
    let cases = without_pattern.chain(written.map(|text| case("", text)));
    let naturals: Vec<Case> = cases.filter_map(|case| natural_case(&case)).collect();
    assert!(naturals.iter().any(|natural| !natural.data.is_empty()));
    for natural in naturals {
        let printed = natural.query().unwrap().to_string();
        assert!(parse_query(&printed, None).is_ok(), "{printed}");
    }
}

#[test]
fn a_reduction_is_repeatable() {
    for case in failing(Flaw::OptionalIsJoin, 3) {
        assert_eq!(reduced(Flaw::OptionalIsJoin, &case).case, reduced(Flaw::OptionalIsJoin, &case).case);
    }
}

#[test]
fn a_spent_budget_ends_it_with_a_case_that_fails() {
    let flaw = Flaw::IgnoresMinus;
    let case = failing(flaw, 1).remove(0);
    for budget in [0, 1, 5] {
        let mut asked = 0;
        let mut examiner = |candidate: &Case| {
            asked += 1;
            if asked > budget { TestOutcome::Stop } else { reply(flaw, candidate) }
        };
        let result =
            reduce(case.clone(), judged(flaw, &case).unwrap(), &mut examiner, &mut Memory::default());
        assert_eq!((asked, result.complete), (budget + 1, false));
        assert_eq!(judged(flaw, &result.case), Some(result.mismatch));
    }
}

#[test]
fn a_bug_never_becomes_a_note_but_a_note_may_become_a_bug() {
    let flaw = Flaw::IgnoresDistinct;
    let start = case(":a :p 1 . :b :p 1 . :c :q 2 .", "SELECT DISTINCT ?o { ?s :p ?o . ?t :q ?u }");
    let is_small = |case: &Case| case.data.len() < 3;
    for (small, large) in [(Verdict::Note, Verdict::Bug), (Verdict::Bug, Verdict::Note)] {
        let judge = |case: &Case| {
            let mut mismatch = judged(flaw, case)?;
            mismatch.verdict = if is_small(case) { small } else { large };
            Some(mismatch)
        };
        let mut examiner = |case: &Case| judge(case).map_or(TestOutcome::Passes, TestOutcome::Fails);
        let result = reduce(start.clone(), judge(&start).unwrap(), &mut examiner, &mut Memory::default());
        assert_eq!(result.mismatch.verdict, Verdict::Bug);
        assert_eq!(is_small(&result.case), small == Verdict::Bug);
    }
}

#[test]
fn large_data_is_cut_in_few_and_shrinking_loads() {
    const TRIPLES: usize = 20_000;
    let mut start = case("", "SELECT DISTINCT ?o { ?s :p ?o FILTER(?o = 77) }");
    let iri = |name: String| Term::iri(format!("http://example.com/trees#{name}"));
    for number in 0..TRIPLES {
        let predicate = iri(if number % 2 == 0 { "p" } else { "q" }.into());
        let value = if [1234, 18_000].contains(&number) { 77 } else { 100 + number as i64 };
        start.data.insert(None, Triple::new(iri(format!("s{number}")), predicate, Term::integer(value)));
    }
    let generous = |case: &Case| {
        use rd2::internals::sparql::referee::{Budget, Quirks, Referee};
        let (referee, query) = (Referee::new(&case.data, Quirks::default()), case.query()?);
        let expected = referee.expect(query, Budget::GENEROUS).ok()?;
        rd2::internals::sparql::judge::judge_answer(
            &expected,
            &answer(&[Flaw::IgnoresDistinct], &referee, query),
        )
    };
    let (mut tries, mut loaded) = (0, 0);
    let mut examiner = |case: &Case| {
        (tries, loaded) = (tries + 1, loaded + case.data.len());
        generous(case).map_or(TestOutcome::Passes, TestOutcome::Fails)
    };
    let result = reduce(start.clone(), generous(&start).unwrap(), &mut examiner, &mut Memory::default());
    assert_eq!(result.case.data.len(), 2);
    assert!(tries < 150 && loaded < 4 * TRIPLES, "{tries} tries, {loaded} triples");
}
