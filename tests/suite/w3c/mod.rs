//! The W3C evaluation tests. The preferred answer must be the expected one, by a comparison that shares
//! nothing with the judge, and the judge must find the expected answer lawful.

pub mod expected;
pub mod plain_comparison;

use rd2::internals::finding::Verdict;
use rd2::internals::sparql::judge::{judge_answer, judge_write};
use rd2::internals::sparql::referee::{Budget, Quirks, Referee, apply};
use rd2::internals::sparql::syntax::*;

use crate::support::manifest::{Entry, entries_of};
use plain_comparison::{agree, quads_as_answer};

/// Suites that need more than SPARQL Query: entailment, federation, or results without types.
fn applies(entry: &Entry) -> bool {
    let is_csv = entry
        .result
        .as_ref()
        .is_some_and(|path| path.extension().is_some_and(|extension| extension == "csv"));
    entry.requires.iter().all(|it| entry.id.starts_with("sparql12") && it == "NoCanonicalizationOfNumerics")
        && !is_csv
}

pub fn run_query_test(entry: &Entry) -> Result<(), String> {
    let query = read_query(&entry.request).map_err(|error| error.to_string())?;
    let mut data = entry.data.load();
    for (index, name) in query.dataset.default.iter().chain(&query.dataset.named).enumerate() {
        let file = url::Url::parse(name.as_str()).ok().and_then(|url| url.to_file_path().ok());
        if let Some(file) = file.filter(|_| !data.named.contains_key(name)) {
            let relabel = |term: &Term| match term {
                Term::Blank(label) => Term::blank(format!("from{index}{label}")),
                other => other.clone(),
            };
            data.named.insert(name.clone(), read_data(&file).unwrap().map(relabel).default);
        }
    }
    let expected = expected::read(entry.result.as_ref().unwrap());
    let referees = [false, true].map(|prefers_date_operations| {
        Referee::new(&data, Quirks { prefers_date_operations, ..Quirks::default() })
    });
    let reparsed = parse_query(&query.to_string(), None).map_err(|error| format!("its print: {error}"))?;
    for (query, referee) in [&query, &reparsed].into_iter().zip(&referees) {
        let expectation = referee.expect(query, Budget::GENEROUS).map_err(|error| error.to_string())?;
        if !agree(query, &expectation.answer, &expected, entry.lax_cardinality) {
            return Err(format!("the referee says {}", expectation.answer.to_json()));
        }
        let mismatch = judge_answer(&expectation, &Ok(expected.clone()));
        if let Some(bug) =
            mismatch.filter(|mismatch| mismatch.verdict == Verdict::Bug && !respells_its_data(entry))
        {
            return Err(format!("the judge calls the expected answer a bug: {bug:?}"));
        }
    }
    Ok(())
}

/// Their expected files spell a literal otherwise than their data, which only loading may do.
fn respells_its_data(entry: &Entry) -> bool {
    ["cast-decimal", "tsv03"].iter().any(|name| entry.id.ends_with(name))
}

pub fn run_update_test(entry: &Entry) -> Result<(), String> {
    let update = read_update(&entry.request).map_err(|error| error.to_string())?;
    let reparsed = parse_update(&update.to_string(), None).map_err(|error| format!("its print: {error}"))?;
    let (before, expected) = (entry.data.load(), entry.result_data.load());
    for update in [update, reparsed] {
        let effect = apply(&before, &Step::Update(update), &Quirks::default(), Budget::GENEROUS)
            .map_err(|error| error.to_string())?;
        let any_order = Query::new(Form::Ask, Body::default());
        if !agree(&any_order, &quads_as_answer(&effect.state), &quads_as_answer(&expected), false) {
            return Err(format!("the referee leaves {}", effect.state.to_nquads()));
        }
        if let Some(mismatch) = judge_write(&effect, &Ok(()), &expected) {
            return Err(format!("the judge rejects the expected state: {mismatch:?}"));
        }
    }
    Ok(())
}

fn run_all(suites: &[&str], kind: &str, count: usize, run: fn(&Entry) -> Result<(), String>) {
    let Some(entries) = entries_of(suites) else { return };
    let entries: Vec<_> = entries.iter().filter(|entry| entry.kind == kind && applies(entry)).collect();
    let failures: Vec<_> =
        entries.iter().filter_map(|entry| Some(format!("{}: {}", entry.id, run(entry).err()?))).collect();
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
    assert_eq!(entries.len(), count);
}

#[test]
fn the_referee_passes_the_query_evaluation_tests() {
    run_all(&["sparql10", "sparql11"], "QueryEvaluationTest", 507, run_query_test);
    run_all(&["sparql12"], "QueryEvaluationTest", 63, run_query_test);
}

#[test]
fn the_referee_passes_the_update_evaluation_tests() {
    run_all(&["sparql10", "sparql11"], "UpdateEvaluationTest", 94, run_update_test);
    run_all(&["sparql12"], "UpdateEvaluationTest", 3, run_update_test);
}
