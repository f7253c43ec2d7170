//! The judge accepts every lawful answer and rejects the others.

mod blank_nodes;
mod freedoms;
mod loading;
mod properties;

use rd2::internals::finding::Verdict;
use rd2::internals::sparql::judge::{Mismatch, judge_answer};
use rd2::internals::sparql::referee::{Budget, Expectation, Quirks, Referee};
use rd2::internals::sparql::syntax::*;

const PREFIXES: &str = "PREFIX : <http://example.org/> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#> ";

pub fn data(text: &str) -> Dataset {
    parse_trig(&format!("{PREFIXES}{text}")).unwrap()
}

pub fn query(text: &str) -> Query {
    parse_query(&format!("{PREFIXES}{text}"), None).unwrap_or_else(|error| panic!("{text}: {error}"))
}

pub fn expect(data_text: &str, query_text: &str) -> Expectation {
    Referee::new(&data(data_text), Quirks::default()).expect(&query(query_text), Budget::GENEROUS).unwrap()
}

/// An answer in the columns of `model`, written as the rows of VALUES. `<_:a>` stands for a blank node.
pub fn table(model: &Answer, rows: &str) -> Answer {
    let Answer::Solutions(Solutions { vars, .. }) = model else { panic!("not a table") };
    let names: Vec<String> = vars.iter().map(Var::to_string).collect();
    let text = format!("ASK {{}} VALUES ({}) {{ {} }}", names.join(" "), rows.replace("<_:", "<blank:"));
    let unmask = |term: Term| match term.as_iri().and_then(|iri| iri.as_str().strip_prefix("blank:")) {
        Some(label) => Term::blank(label),
        None => term,
    };
    let rows = query(&text).body.values.unwrap().rows.into_iter();
    let rows = rows.map(|row| {
        row.into_iter().map(|cell| cell.map(|term| term.map(|leaf| unmask(leaf.clone())))).collect()
    });
    Answer::Solutions(Solutions { vars: vars.clone(), rows: rows.collect() })
}

fn judge_rows(expected: &Expectation, rows: &str) -> Option<Mismatch> {
    judge_answer(expected, &Ok(table(&expected.answer, rows)))
}

fn verdict_on(expected: &Expectation, rows: &str) -> Option<Verdict> {
    judge_rows(expected, rows).map(|mismatch| mismatch.verdict)
}
