//! Fault models, profiles and explanations.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use rd2::internals::finding::Verdict;
use rd2::internals::runtime::Random;
use rd2::internals::sparql::diagnose::{
    Evidence, Model, Observed, Profile, model_named, models, models_that_predict, predicted_answer,
};
use rd2::internals::sparql::edits::is_same_answer;
use rd2::internals::sparql::generate::{Round, Settings};
use rd2::internals::sparql::judge::{Mismatch, judge_answered};
use rd2::internals::sparql::record::Finding;
use rd2::internals::sparql::referee::{Budget, Quirks, Referee};
use rd2::internals::sparql::syntax::*;

use crate::support::faults::{Base, Subject};
use crate::support::lawful::{Lawful, with_date_operations};
use crate::support::program::Workspace;
use crate::support::server::Server;

fn bug(referee: &Referee, query: &Query, answer: &Answer) -> Option<Mismatch> {
    judge_answered(&referee.expect(query, Budget::GENERATED).ok()?, answer)
        .filter(|it| it.verdict == Verdict::Bug)
}

/// A wrong order has no one answer to predict.
fn is_of_order(model: &Model) -> bool {
    model.title.starts_with("ORDER BY")
}

#[test]
fn every_model_predicts_a_bug_for_its_witness() {
    assert_eq!(models().map(|model| model.name).collect::<BTreeSet<_>>().len(), models().count());
    for model in models() {
        let Case { data, steps } = &model.witness();
        let [step @ Step::Query(query)] = &steps[..] else { continue };
        if !model.is_of_failure() && !is_of_order(model) {
            let wrong = predicted_answer(&[model], data, step)
                .unwrap_or_else(|| panic!("{model:?} predicts nothing"));
            assert!(
                bug(&Referee::new(data, with_date_operations()), query, &wrong).is_some(),
                "{model:?}: {wrong:?}"
            );
        }
    }
}

#[test]
fn every_workaround_has_the_answer_of_its_witness() {
    for model in models() {
        let (witness, workaround) = (model.witness(), model.workaround());
        assert!(workaround.is_some() || !model.is_of_failure(), "{model:?} needs a workaround");
        let (Some(query), Some(workaround)) = (witness.query(), workaround) else { continue };
        let answer = |query| {
            Referee::new(&witness.data, with_date_operations()).answer(query, Budget::GENERATED).unwrap()
        };
        assert!(is_same_answer(&answer(query), &answer(&workaround)), "{model:?}");
    }
}

/// The answer with a row dropped, copied or changed.
fn altered(mut solutions: Solutions, random: &mut Random) -> Answer {
    let stray = vec![Some(Term::string("stray")); solutions.vars.len()];
    let rows = &mut solutions.rows;
    let at = random.word() as usize % rows.len().max(1);
    match random.word() % 3 {
        0 if !rows.is_empty() => drop(rows.remove(at)),
        1 if !rows.is_empty() => rows.insert(at, rows[at].clone()),
        _ => rows.push(stray),
    }
    Answer::Solutions(solutions)
}

#[test]
fn wrong_rows_are_explained_only_if_the_prediction_is_the_stores_answer() {
    let (mut explained, mut refuted) = (0, 0);
    let names = [
        "graph-pushed-to-triples",
        "from-concatenates",
        "alternative-is-a-set",
        "nan-unordered",
        "count-of-error",
    ];
    for (seed, model) in (0..).zip(names.map(|name| model_named(name).unwrap())) {
        let (mut round, mut random) = (Round::new(seed, 0, &Settings::default()), Random::new(&[seed]));
        let (data, quirks) = (&Dataset::clone(round.data()), &Quirks::default());
        let referee = &Referee::new(data, quirks.clone());
        for _ in 0..250 {
            let generated = round.next_query();
            let (query, step) = (&generated.query, &Step::Query(generated.query.clone()));
            let Some(Answer::Solutions(predicted)) = predicted_answer(&[model], data, step) else { continue };
            let causes = |answer: &Answer| {
                let mismatch = &bug(referee, query, answer)?;
                let (budget, observed) = (Budget::GENERATED, Observed::Answer(answer));
                let evidence = Evidence { data, quirks, referee, budget, step, observed, mismatch };
                Some(Profile::of(model, mismatch).explain(&evidence))
            };
            let has_own_columns =
                matches!(&generated.expectation.answer, Answer::Solutions(it) if it.vars == predicted.vars);
            let mut leaves_room = !generated.expectation.freedoms.is_empty();
            if has_own_columns && let Some(explanation) = causes(&Answer::Solutions(predicted.clone())) {
                let explanation =
                    explanation.unwrap_or_else(|| panic!("{model:?} does not explain itself: {query}"));
                assert_eq!(explanation.causes, [model]);
                leaves_room |= explanation.is_weak && !predicted.rows.is_empty();
                explained += 1;
            }
            if has_own_columns
                && !leaves_room
                && let Some(explanation) = causes(&altered(predicted, &mut random))
            {
                assert!(explanation.is_none(), "{model:?} explains other rows: {query}");
                refuted += 1;
            }
        }
    }
    assert!(explained > 10 && refuted > 300, "{explained} explained, {refuted} refuted");
}

#[test]
fn the_lawful_store_has_an_empty_profile() {
    for seed in 0..3 {
        assert_eq!(Subject::new(move || Lawful::new(seed)).profile(), [""; 0]);
    }
    let of_oxigraph = Subject::with_faults(Base::Oxigraph, &[]).profile();
    assert!(of_oxigraph.contains(&"alternative-is-a-set") && !of_oxigraph.contains(&"unbound-join-key"));
}

#[test]
fn a_case_that_an_earlier_release_stored_gets_the_cause_that_predicts_it() {
    for (case, cause) in [
        ("path-alternative-duplicates", Some("alternative-is-a-set")),
        ("graph-subquery", Some("graph-pushed-to-triples")),
        ("group-alias-refused", Some("group-alias-refused")),
        ("zero-dividend", Some("division-by-fraction")),
        ("distinct-nan", None),
    ] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/findings/oxigraph").join(case);
        let finding = Finding::read(&folder).unwrap();
        let predicting = models_that_predict(&finding.case, finding.failures().next().unwrap().1);
        assert_eq!(predicting.first().map(|model| model.name), cause, "{case}");
    }
}

fn causes_found(here: &Workspace, store: &str, data: &str, query: &str) -> Vec<serde_json::Value> {
    here.write("data.ttl", &format!("@prefix : <http://example.org/> . {data}"));
    here.write("query.rq", &format!("PREFIX : <http://example.org/> {query}"));
    here.run(&format!("--store {store} --data data.ttl --queries query.rq --out run")).exits(0);
    here.bugs("run").iter().map(|bug| bug["cause"].clone()).collect()
}

#[test]
fn a_model_explains_other_forms_of_its_fault() {
    for (data, query, cause) in [
        (":a :p 1 .", "SELECT * { ?x :p? ?z FILTER (COALESCE(?x) = 1.0) }", "path-start-taken-for-node"),
        (
            ":a :p :b . :c :q :a . :d :r :e .",
            "SELECT * { ?x :p ?y { ?z :q ?x FILTER NOT EXISTS { :d :r ?y } BIND (?y AS ?u) } }",
            "exists-sees-outer-group",
        ),
        (":a :p 1.0 .", "SELECT (?x AS ?y) (1 = ?y AS ?z) { ?x :q? ?u }", "path-start-taken-for-node"),
        (
            ":a :p :a ; :q :b .",
            "SELECT * { ?x :q ?y OPTIONAL { ?z :p ?x OPTIONAL { BIND (?x AS ?u) BIND (STR(?y) AS ?v) } } }",
            "optional-runs-for-each-joined-row",
        ),
        (
            ":a :p :b . :b :p :c .",
            "SELECT * { ?x :p ?y OPTIONAL { ?y :p ?z MINUS { FILTER (!BOUND(?y)) } } ?y :p :c }",
            "optional-runs-for-each-joined-row",
        ),
        (":a :p 1 .", "SELECT (COUNT(IF(?x, ?y, <<( :a :p :b )>>)) AS ?z) {}", "count-of-error"),
        (":a :p 1 .", "SELECT * { :a :p <<( true :q :b )>> }", "illegal-triple-term-ends-query"),
        (":a :p :b .", "SELECT * {} VALUES ?x { :v1.2.3 }", "dotted-local-name-split"),
        (
            ":a :p 1e0, -99999999.99999999 .",
            "SELECT (SUM(?x) AS ?y) { :a :p ?x }",
            "decimal-to-double-inexact",
        ),
    ] {
        assert_eq!(causes_found(&Workspace::default(), "oxigraph", data, query), [cause], "{query}");
    }
}

#[test]
fn a_refusal_for_a_known_fault_is_not_put_down_to_a_freedom() {
    let here = Workspace::default();
    // A store may refuse this for its FILTER on an alias, but Oxigraph refuses it for its dots.
    let query = "SELECT (?x AS ?y) { ?x :p :a.b.c FILTER (!BOUND(?y)) }";
    assert_eq!(causes_found(&here, "oxigraph", ":a :p :b .", query), ["dotted-local-name-refused"]);
    assert_eq!(here.summary("run")["findings"].as_array().unwrap().len(), 1);
}

#[test]
fn a_known_fault_that_shows_only_at_times_is_explained() {
    let (server, is_right) = (Server::start(), AtomicBool::new(false));
    server.intercept(move |request, next| match request.query() {
        Some(text) if text.contains("?tested") && is_right.fetch_xor(true, Ordering::SeqCst) => {
            next(&request.with_query("SELECT ?tested { ?tested ?p ?y }"))
        }
        _ => next(request),
    });
    let here = Workspace::with_stores(&[server.entry("mock", "scratch = true")]);
    let causes = causes_found(&here, "mock", ":a :p :b ; :q :b .", "SELECT ?tested { ?tested :p|:q ?y }");
    assert_eq!(causes, ["alternative-is-a-set"]);
}
