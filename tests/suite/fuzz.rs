//! Damaged input to each reader that rd2 has written, apart from SPARQL's parser in `syntax::fuzz`.
//! A reader may refuse it, but must not panic.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use rd2::internals::cypher::generate::Settings;
use rd2::internals::cypher::referee::{self, read_graph};
use rd2::internals::cypher::store::read_agtype;
use rd2::internals::cypher::syntax as cypher;
use rd2::internals::finding::Baseline;
use rd2::internals::runtime::Random;
use rd2::internals::sparql::input::{DataFiles, QueryFiles, UserFiles};
use rd2::internals::sparql::judge::Sparql;
use rd2::internals::sparql::referee::{Budget, Quirks, Referee};
use rd2::internals::sparql::store::{read_json_results, read_tsv, read_xml_results};
use rd2::internals::sparql::syntax::{Dataset, parse_query};

use crate::cypher::cases::generated;
use crate::referee::VALUES;
use crate::report::samples::tree;
use crate::store::results::{JSON, XML};
use crate::support::mutation::mutate;

/// For each reader. `RD2_MUTANTS=300000 cargo test fuzz::` runs for minutes.
fn mutants() -> usize {
    std::env::var("RD2_MUTANTS").map_or(400, |count| count.parse().unwrap())
}

/// `read` says whether it took the text. Some must be taken and some refused, or the damage tests little.
#[track_caller]
fn fuzz(corpus: &[String], read: impl Fn(&str) -> bool) {
    let (mut random, count, mut taken) = (Random::new(&[1]), mutants(), 0);
    for _ in 0..count {
        let text = mutate(&mut random, corpus);
        let outcome = catch_unwind(AssertUnwindSafe(|| read(&text)));
        taken += usize::from(outcome.unwrap_or_else(|_| panic!("on {text:?}")));
    }
    assert!(0 < taken && taken < count, "{taken} of {count} were taken");
}

#[test]
fn cypher_queries_are_refused_or_print_back_and_evaluate() {
    let cases = generated(1, 3, &Settings::default());
    fuzz(&Vec::from_iter(cases.iter().map(|(query, _)| query.to_string())), |text| {
        let Ok(query) = cypher::parse_query(text) else { return false };
        assert_eq!(cypher::parse_query(&query.to_string()).as_ref(), Ok(&query));
        referee::Referee::default().expect(&query, &cases[0].1).is_ok()
    });
}

#[test]
fn cypher_graphs() {
    let graph = "CREATE INDEX FOR (n:A) ON (n.k, n.j); // a comment\nCREATE INDEX FOR ()-[r:T]-() ON (r.k);\n\
                 CREATE (a:A:`B c` {k: [1, -2], j: 'é\\n;'}), (a)-[:T {k: 1.5e3}]->(b {k: true}); /* ; */";
    fuzz(&[graph.into()], |text| read_graph(text).is_ok());
}

#[test]
fn agtype() {
    let node = r#"{"id": 1, "label": "A", "properties": {"k": [1, -2.0e1, NaN, "a\"\u00e9]"]}}::vertex"#;
    let edge = r#"{"id": 3, "label": "T", "end_id": 1, "start_id": 1, "properties": {}}::edge"#;
    fuzz(&[node.into(), format!("[{node}, {edge}, {node}]::path")], |text| read_agtype(text).is_some());
}

#[test]
fn result_documents() {
    let tsv =
        "?a\t?b\n<urn:a>\t\"é\\t\"@en\n_:b\t1.5\n\t\"1\"^^<urn:t>\n<<( _:b <urn:p> 1 )>>\t\"a\"@en--rtl\n";
    fuzz(&[JSON.into()], |text| read_json_results(text.as_bytes()).is_ok());
    fuzz(&[XML.into()], |text| read_xml_results(text.as_bytes()).is_ok());
    fuzz(&[tsv.into()], |text| read_tsv(text.as_bytes()).is_ok());
}

/// Reaches the readers of numbers, dates, durations and regular expressions.
#[test]
fn literals_in_expressions() {
    let corpus = Vec::from_iter(VALUES.iter().map(|(expression, _)| expression.to_string()));
    let (data, prefixes) =
        (Dataset::default(), "PREFIX : <urn:> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>");
    fuzz(&corpus, |text| {
        parse_query(&format!("{prefixes} SELECT ({text} AS ?v) {{}}"), None).is_ok_and(|query| {
            Referee::new(&data, Quirks::default()).answer(&query, Budget::GENEROUS).is_ok()
        })
    });
}

/// Damages the fixtures that `is_chosen`, each in a file of its own name, which tells its format.
fn fuzz_files(folder: &str, is_chosen: impl Fn(&str) -> bool, read: impl Fn(&Path) -> bool) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(folder);
    let mut files = tree(&root);
    files.retain(|(file, _)| is_chosen(root.join(file).to_str().unwrap()));
    files.sort();
    let (place, mut random, mut taken) = (tempfile::tempdir().unwrap(), Random::new(&[1]), 0);
    for (file, whole) in files.iter().cycle().take(mutants() / 2) {
        let text = mutate(&mut random, std::slice::from_ref(whole));
        let copy = place.path().join(file.file_name().unwrap());
        std::fs::write(&copy, &text).unwrap();
        let outcome = catch_unwind(AssertUnwindSafe(|| read(&copy)));
        taken += usize::from(outcome.unwrap_or_else(|_| panic!("on {text:?} as {}", file.display())));
    }
    assert!(taken > 0);
}

#[test]
fn files_of_queries() {
    let params = [("q".to_owned(), "Q1".to_owned())];
    fuzz_files(
        "own-files",
        |file| file.contains("/queries/"),
        |file| {
            let (mut files, _) = UserFiles::open(DataFiles::default(), None, [file]).unwrap();
            QueryFiles { paths: &[file.to_owned()], params: &params, ..QueryFiles::default() }
                .read(&mut files)
                .is_ok()
        },
    );
}

#[test]
fn files_of_data() {
    fuzz_files(
        "own-files",
        |file| file.contains("/data.") || file.ends_with(".owl"),
        |file| {
            UserFiles::open(DataFiles { paths: &[file.to_owned()], ..DataFiles::default() }, None, []).is_ok()
        },
    );
}

#[test]
fn baselines() {
    fuzz_files(
        "format-1",
        |file| file.ends_with("known.toml"),
        |file| Baseline::<Sparql>::read(file).is_ok(),
    );
}
