//! Runs exported manifests as an engine's test suite would, on Oxigraph.

use std::path::{Path, PathBuf};
use std::process::Command;

use rd2::internals::finding::{Deviation, Kind};
use rd2::internals::sparql::record::Finding;
use rd2::internals::sparql::store::{Oxigraph, Store, read_xml_results};
use rd2::internals::sparql::syntax::*;
use tempfile::tempdir;

use super::samples::*;
use crate::support::manifest::{Entry, read_manifest};

const GRAPHS: &str = ":a :p 0, :g . :g { :a :p 1 } :h { :a :p 2 . :g :q 3 }";

fn of_query(trig: &str, text: &str) -> Finding {
    Finding { case: Case::of_query(data(trig), query(text)), original: None, ..missing_row() }
}

/// A reduced finding in which a store gives `actual` for `expected`.
fn wrong(trig: &str, text: &str, deviation: Deviation, expected: &[Term], actual: &[Term]) -> Finding {
    let mismatch = mismatch(Kind::WrongResult, deviation, expected, actual);
    finding(
        Case::of_query(data(trig), query(text)),
        column(expected),
        store_result("alpha", column(actual), Some(mismatch)),
    )
}

/// `call` gives an empty string with a tag.
fn lost_tag(call: &str) -> Finding {
    let text = format!("SELECT ({call} AS ?x) {{}}");
    wrong("", &text, Deviation::Altered, &[Term::tagged("", "en")], &[Term::string("")])
}

fn lost_column() -> Finding {
    wrong("", "SELECT * { VALUES ?x {} }", Deviation::Columns, &[], &[])
}

/// Sorted rows, each a sorted list of `variable=value`.
fn rows(answer: Answer) -> Vec<String> {
    let mut rows: Vec<String> = match answer {
        Answer::Boolean(value) => vec![value.to_string()],
        Answer::Graph(triples) => to_ntriples(&triples).lines().map(str::to_owned).collect(),
        Answer::Solutions(Solutions { vars, rows }) => {
            let binding =
                |(var, cell): (&Var, &Option<Term>)| Some(format!("{:?}={}", var.name(), cell.as_ref()?));
            rows.iter().map(|row| joined(vars.iter().zip(row).filter_map(binding).collect())).collect()
        }
        other => panic!("an unknown kind of answer: {other:?}"),
    };
    rows.sort();
    rows
}

fn joined(mut parts: Vec<String>) -> String {
    parts.sort();
    parts.join(" ")
}

fn expected_rows(file: &Path) -> Vec<String> {
    if file.extension() == Some("srx".as_ref()) {
        return rows(read_xml_results(&std::fs::read(file).unwrap()).unwrap());
    }
    let graph = read_data(file).unwrap().default;
    let objects = |subject: Option<&Term>, name: &str| -> Vec<&Term> {
        let predicate = Term::iri(format!("http://www.w3.org/2001/sw/DataAccess/tests/result-set#{name}"));
        let matches =
            graph.iter().filter(|it| it.predicate == predicate && subject.is_none_or(|s| it.subject == *s));
        matches.map(|triple| &triple.object).collect()
    };
    if objects(None, "resultVariable").is_empty() {
        return rows(Answer::Graph(graph.iter().cloned().collect()));
    }
    let binding =
        |node| format!("{}={}", objects(Some(node), "variable")[0], objects(Some(node), "value")[0]);
    let row = |solution| joined(objects(Some(solution), "binding").into_iter().map(binding).collect());
    let mut rows: Vec<_> = objects(None, "solution").into_iter().map(row).collect();
    rows.sort();
    rows
}

/// Whether Oxigraph passes the test, and how many rows or quads the test expects.
fn run(entry: &Entry, overrides_from: bool) -> (bool, usize) {
    let store = Oxigraph::new(true);
    store.load(&entry.data.load()).unwrap();
    let mut text = format!("BASE <{}>\n{}", file_iri(&entry.request).unwrap(), read(entry.request.clone()));
    if overrides_from && let Ok(query) = parse_query(&text, None) {
        text = Query { dataset: DatasetClause::default(), ..query }.to_string();
    }
    let (got, expected) = if entry.kind == "QueryEvaluationTest" {
        (rows(store.query(&text).unwrap()), expected_rows(entry.result.as_ref().unwrap()))
    } else {
        let all = "SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }";
        let after = Oxigraph::new(true);
        store.update(&text).and_then(|()| after.load(&entry.result_data.load())).unwrap();
        (rows(store.query(all).unwrap()), rows(after.query(all).unwrap()))
    };
    (got == expected, expected.len())
}

/// Every entry as most runners take it, and the one approved entry as RDF4J's does. All must come out alike.
fn export_and_run(finding: Finding) -> (bool, usize) {
    let out = tempdir().unwrap();
    let entries = read_manifest(&exported(out.path(), finding).join("manifest.ttl"));
    let approved: Vec<_> = entries.iter().filter(|entry| entry.is_approved).collect();
    assert_eq!(approved.len(), 1);
    let outcome = run(approved[0], true);
    assert!(entries.iter().all(|entry| run(entry, false) == outcome));
    outcome
}

#[test]
fn a_right_engine_passes_query_tests() {
    for (text, expected) in [
        ("SELECT ?x { :a :p ?x FILTER isLiteral(?x) }", 1),
        ("ASK { GRAPH :h { :g :q 3 } }", 1),
        ("SELECT ?g ?x { GRAPH ?g { :a :p ?x } } ORDER BY ?g", 2),
        ("SELECT ?x { :a :p ?g GRAPH ?g { :a :p ?x } }", 1),
        ("SELECT ?x FROM :g FROM :h { :a :p ?x }", 2),
        ("SELECT * FROM :g FROM NAMED :h { { :a :p ?x } UNION { GRAPH ?g { ?s ?p ?x } } }", 3),
        ("CONSTRUCT { ?g :has ?x } WHERE { GRAPH ?g { ?s ?p ?x } }", 3),
    ] {
        assert_eq!(export_and_run(of_query(GRAPHS, text)), (true, expected), "{text}");
    }
    assert_eq!(export_and_run(hostile()), (true, 1));
}

#[test]
fn a_right_engine_passes_tests_of_updates_and_of_loading() {
    let steps =
        vec![update("INSERT DATA { GRAPH :new { :a :p 4 } }"), update("MOVE :h TO :new ; ADD :g TO DEFAULT")];
    let case = Case { data: data(GRAPHS), steps };
    assert_eq!(export_and_run(Finding { case, ..lost_update() }), (true, 6));
    let case = Case { data: data(GRAPHS), steps: Vec::new() };
    assert_eq!(export_and_run(Finding { case, ..lost_update() }), (true, 5));
}

#[test]
fn the_result_is_the_specifications_and_not_the_stores() {
    let out = tempdir().unwrap();
    let entry = read_manifest(&exported(out.path(), missing_row()).join("manifest.ttl")).remove(0);
    assert_eq!(entry.name, "Missing rows with path p|q");
    assert_eq!(expected_rows(&entry.result.unwrap()), ["\"x\"=<http://example.org/b>"; 2]);
}

#[test]
fn what_the_format_cannot_say_is_left_out_with_the_reason() {
    let mut put = lost_update();
    put.case.steps.truncate(1);
    for (finding, reason) in [
        (of_query(GRAPHS, "SELECT (STR(?g) AS ?x) { GRAPH ?g { :a :p 1 } }"), "names of graphs"),
        (of_query("_:b :p 1 . :g { _:b :p 2 }", "SELECT ?x { ?s :p 1 GRAPH :g { ?s :p ?x } }"), "blank node"),
        (put, "Graph Store"),
        (disagreement(None), "nobody vouches"),
    ] {
        let out = tempdir().unwrap();
        let manifest = exported(out.path(), finding).join("manifest.ttl");
        assert!(read_manifest(&manifest).is_empty());
        assert!(read(manifest).contains(reason));
    }
}

#[test]
fn order_is_checked_where_it_is_fixed_or_is_the_bug() {
    let checks_order = |text: &str, deviation| {
        let mut finding = of_query(":a :p 2, 1 ; :q 0 .", text);
        finding.signature.deviation = deviation;
        let out = tempdir().unwrap();
        let manifest = exported(out.path(), finding).join("manifest.ttl");
        let result = read(read_manifest(&manifest).remove(0).result.unwrap());
        assert_eq!(result.contains("rs:index 2"), read(manifest).contains("mf:checkOrder true"));
        result.contains("rs:index 2")
    };
    let tied = "SELECT ?x { :a ?p ?x } ORDER BY ?p";
    assert!(checks_order("SELECT ?x { :a :p ?x } ORDER BY ?x", Deviation::Missing));
    assert!(checks_order(tied, Deviation::Order));
    assert!(
        !checks_order(tied, Deviation::Missing)
            && !checks_order("SELECT ?x { :a :p ?x }", Deviation::Missing)
    );
}

#[test]
fn a_difference_that_a_lenient_runner_would_miss_is_brought_out() {
    let one = |text, datatype| [Term::xsd(text, datatype)];
    let altered = |expected: &[Term], actual: &[Term]| {
        let trig = format!(":a :p {} .", expected[0]);
        wrong(&trig, "SELECT ?x { :a :p ?x }", Deviation::Altered, expected, actual)
    };
    let integer = one("1", Xsd::Integer);
    for (finding, added) in [
        (lost_tag("STRBEFORE('1'@en, '1')"), Some("LANG(?x)")),
        (altered(&integer, &one("1.0", Xsd::Decimal)), Some("DATATYPE(?x)")),
        (altered(&integer, &one("01", Xsd::Integer)), Some("STR(?x)")),
        (altered(&integer, &one("2.0", Xsd::Decimal)), None),
        (lost_column(), Some("UNION")),
    ] {
        let out = tempdir().unwrap();
        let folder = exported(out.path(), finding);
        let entry = read_manifest(&folder.join("manifest.ttl")).remove(0);
        let text = read(entry.request.clone());
        assert!(added.map_or(text == read(folder.join("query.rq")), |added| text.contains(added)), "{text}");
        assert_eq!(run(&entry, false), (true, 1), "{text}");
    }
}

#[test]
fn an_order_among_literals_of_one_value_is_brought_out() {
    let sorted = [Term::xsd("0.1", Xsd::Double), Term::xsd("0.1", Xsd::Float)];
    let (trig, inverted) =
        (format!(":a :p {}, {} .", sorted[0], sorted[1]), [sorted[1].clone(), sorted[0].clone()]);
    let finding = wrong(&trig, "SELECT * { :a :p ?x } ORDER BY ?x", Deviation::Order, &sorted, &inverted);
    let out = tempdir().unwrap();
    let entry = read_manifest(&exported(out.path(), finding).join("manifest.ttl")).remove(0);
    let text = read(entry.request);
    assert!(text.contains("DATATYPE(?x)") && text.matches("SELECT").count() == 1, "{text}");
    assert_has(&read(entry.result.unwrap()), &["rs:index 2", "datatype_of_x"]);
}

#[test]
fn a_failure_that_needs_from_gets_no_test_without_it() {
    let finding =
        wrong(GRAPHS, "SELECT ?x FROM :g { :a :p ?x }", Deviation::Missing, &[Term::integer(1)], &[]);
    let out = tempdir().unwrap();
    let entries = read_manifest(&exported(out.path(), finding).join("manifest.ttl"));
    assert!(matches!(&entries[..], [only] if read(only.request.clone()).contains("FROM")));
}

#[test]
fn the_manifest_of_a_run_includes_that_of_every_finding() {
    for findings in [vec![missing_row(), lost_update(), hostile(), note()], Vec::new()] {
        let out = tempdir().unwrap();
        let manifest_of = |it: &Finding| out.path().join(format!("findings/{}/manifest.ttl", it.id()));
        let mut due: Vec<_> = findings.iter().map(manifest_of).collect();
        rendered(out.path(), findings);
        let graph = read_data(&out.path().join("manifest.ttl")).unwrap().default;
        let members = graph.iter().filter(|triple| triple.predicate == Term::iri(RDF_FIRST));
        let file =
            |triple: &Triple| url::Url::parse(triple.object.as_iri()?.as_str()).ok()?.to_file_path().ok();
        let mut included: Vec<_> = members.filter_map(file).filter(|file| file.exists()).collect();
        due.sort();
        included.sort();
        assert_eq!(included, due);
    }
}

/// `.ci/run` installs the runner, and the recipe the engine.
#[test]
#[ignore = "needs Comunica and rdf-test-suite"]
fn real_comunica_fails_the_tests_of_its_own_bugs_under_rdf_test_suite() {
    let sorted = |trig: &str, direction: &str, rows: &[Term]| {
        wrong(
            trig,
            &format!("SELECT ?x {{ :a :p ?x }} ORDER BY {direction}(?x)"),
            Deviation::Order,
            rows,
            rows,
        )
    };
    let unreal = |text| wrong(GRAPHS, text, Deviation::Missing, &[iri("a")], &[]);
    let own = [sorted(":a :p 'a', 'A' .", "ASC", &[]), lost_tag("STRBEFORE('1'@en, '1')"), lost_column()];
    let others = [
        sorted(":a :p 1, 3, 2 .", "DESC", &[]),
        lost_tag("UCASE(''@en)"),
        unreal("SELECT ?x { GRAPH ?x { :a :p 1 } }"),
    ];
    let cache = std::env::var_os("RD2_CACHE").map(PathBuf::from).unwrap_or_else(|| {
        let usual = || std::env::home_dir().unwrap().join(".cache");
        std::env::var_os("XDG_CACHE_HOME").map_or_else(usual, PathBuf::from).join("rd2")
    });
    let modules = ["comunica-5.3.0", "ci/node"].map(|name| cache.join(name).join("node_modules"));
    for (findings, passed) in [(own, 0), (others, 3)] {
        let out = tempdir().unwrap();
        rendered(out.path(), findings.to_vec());
        let output = Command::new("node")
            .arg(modules[1].join("rdf-test-suite/bin/Runner.js"))
            .args(["examples/rdf-test-suite.cjs", "http://example.org/manifest.ttl", "-m"])
            .arg(format!("http://example.org/~{}/", out.path().display()))
            .env("NODE_PATH", std::env::join_paths(&modules).unwrap())
            .output()
            .expect("node is on the PATH");
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert_has(&said, &[&format!("{passed} / 3 tests succeeded")]);
        assert_eq!(said.matches("Invalid query evaluation").count(), 3 - passed, "{said}");
    }
}
