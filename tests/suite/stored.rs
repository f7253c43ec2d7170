//! What is kept on disk: the findings of a run, the listed bugs, and the files of released formats.

use std::fs;
use std::path::{Path, PathBuf};

use rd2::internals::cypher::judge::Cypher;
use rd2::internals::finding::{Finding, Naming, Outcome, Severity};
use rd2::internals::sparql::judge::Sparql;
use serde_json::Value;

use crate::store::real::shipped;
use crate::support::manifest::read_manifest;
use crate::support::program::Workspace;
use crate::w3c::{run_query_test, run_update_test};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn copy(from: &Path, to: &Path) {
    if from.is_dir() {
        fs::create_dir_all(to).unwrap();
        entries(from).iter().for_each(|path| copy(path, &to.join(path.file_name().unwrap())));
    } else {
        fs::copy(from, to).unwrap();
    }
}

/// Whether `now` is `then`, apart from fields that were added since. A field that is absent reads as null.
fn holds(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().all(|(key, then)| holds(now.get(key).unwrap_or(&Value::Null), then))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| holds(now, then))
        }
        _ => now == then,
    }
}

/// A copy of the fixture, whose findings have been read and written again with nothing lost from these files.
fn opened_whole(name: &str, files: &[&str]) -> Workspace {
    let here = Workspace::default();
    copy(&fixture(name), &here.path(""));
    let (stored, findings) = (here.results("run"), here.list("run/findings"));
    here.run("merge run --out merged").exits(0);
    assert!(holds(&here.results("merged").to_vec().into(), &stored.to_vec().into()));
    for id in &findings {
        let read =
            |file: &str| ["merged", "run"].map(|run| here.read(&format!("{run}/findings/{id}/{file}")));
        let [now, then] = read("finding.json").map(|text| serde_json::from_str(&text).unwrap());
        assert!(holds(&now, &then), "{now}\n{then}");
        for [now, then] in files.iter().map(|file| read(file)) {
            assert_eq!(now, then, "{id}");
        }
        assert!(here.read("merged/report.html").contains(id));
    }
    here.run("report run --check").exits(1);
    here.run("report run --check --baseline known.toml").exits(0);
    here
}

#[test]
fn a_folder_and_a_baseline_of_format_1_open_whole() {
    let here = opened_whole("format-1", &["data.trig"]);
    let all = format!("{0} of {0} ", here.list("run/findings").len());
    here.run("replay run --store oxigraph").exits(1).says(&all);
}

#[test]
fn a_cypher_folder_and_baseline_of_format_1_open_whole() {
    let files = ["data.cypher", "query.cypher", "original/data.cypher", "original/query.cypher"];
    let here = opened_whole("format-1/cypher", &files);
    assert_eq!(here.list("merged/findings").len(), 4);
    let answer = here.read("merged/findings/float-sum/answers/falkordb.json");
    assert_eq!(serde_json::from_str::<Value>(&answer).unwrap()["rows"][0][0].to_string(), "3.0");
}

#[test]
fn a_finding_in_sparql_1_2_opens_with_its_terms() {
    for (case, term) in [
        ("triple-takes-literal-subject", "<<( \"false\"^^<http://www.w3.org/2001/XMLSchema#boolean> "),
        ("direction-ends-sort", "\"A\"@en--ltr"),
    ] {
        let finding = Finding::<Sparql>::read(&fixture("findings/fuseki").join(case)).unwrap();
        let outcomes = finding.expected.iter().chain(finding.store_results.iter().map(|it| &it.outcome));
        let answers =
            outcomes.filter_map(|it| if let Outcome::Answer(answer) = it { Some(answer) } else { None });
        let has_term = answers.flat_map(|answer| answer.terms()).any(|it| it.to_string().starts_with(term));
        assert!(finding.case.uses_1_2() && has_term, "{case}");
    }
}

#[test]
fn every_finding_of_a_run_replays_and_its_manifest_passes() {
    let here = Workspace::default();
    here.run("--store oxigraph --seed 11 --db-num 2 --query-num 150 --update-num 20 --out run").exits(0);
    let findings = entries(&here.path("run/findings"));
    here.run("replay run --store oxigraph").exits(1).says(&format!("{0} of {0} ", findings.len()));
    let tests: Vec<_> =
        findings.iter().flat_map(|folder| read_manifest(&folder.join("manifest.ttl"))).collect();
    assert!(tests.len() >= 4, "{findings:?}");
    for test in tests {
        let run = if test.kind == "UpdateEvaluationTest" { run_update_test } else { run_query_test };
        assert_eq!(run(&test), Ok(()), "{}", test.id);
    }
}

/// The cases of a list whose severity is not the one that rd2 gives them.
fn misrated<L: Naming>(list: &Path) -> Vec<String> {
    let engine: toml::Table = fs::read_to_string(list).unwrap().parse().unwrap();
    let misrated = |(name, entry): (&String, &toml::Value)| {
        let mut finding = Finding::<L>::read(&list.with_extension("").join(name)).unwrap();
        // A listed case is reduced, but is kept without its original.
        finding.original = Some(finding.case.clone().into());
        let severity = Severity::of(&finding).name();
        (entry["severity"].as_str() != Some(severity))
            .then(|| format!("{}: {name} is {severity}", list.display()))
    };
    engine["case"].as_table().unwrap().iter().filter_map(misrated).collect()
}

#[test]
fn each_listed_bug_has_the_severity_that_rd2_gives_it() {
    let mut wrong = Vec::new();
    for folder in entries(&fixture("findings")).iter().filter(|path| path.is_dir()) {
        let is_cypher = entries(folder)[0].join("query.cypher").exists();
        let misrated = if is_cypher { misrated::<Cypher> } else { misrated::<Sparql> };
        wrong.extend(misrated(&folder.with_extension("toml")));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// Replays the cases of `fixtures/findings/ENGINE` on the store that has this name in `here`.
pub fn listed_bugs_reproduce(here: &Workspace, engine: &str, store: &str) {
    copy(&fixture("findings").join(engine), &here.path("listed"));
    let cases: Vec<_> = here.list("listed").iter().map(|name| format!("listed/{name}")).collect();
    let ended = here.run(&format!("replay {} --store {store}", cases.join(" "))).exits(1);
    ended.says(&format!("{0} of {0} findings reproduced", cases.len()));
}

#[test]
fn the_listed_bugs_of_oxigraph_reproduce() {
    listed_bugs_reproduce(&Workspace::default(), "oxigraph", "oxigraph");
}

fn beside(store: &str) -> Workspace {
    let here = Workspace::default();
    here.write("endpoints.toml", &format!("[stores.{store}]\n{}", shipped(store, &here.path(""))));
    here
}

#[test]
#[ignore = "needs real servers"]
fn real_servers_complete_a_short_campaign() {
    for store in ["fuseki", "rdf4j", "virtuoso", "oxigraph-server"] {
        let here = beside(store);
        here.run("--seed 1 --db-num 1 --query-num 30 --update-num 5 --out run").exits(0);
        let summary = here.summary("run");
        assert_eq!(summary["complete"], true, "{store}");
        assert!(summary["stores"][store]["firm"].as_u64().unwrap() >= 22, "{}", summary["stores"]);
    }
}
