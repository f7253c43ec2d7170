//! What is made to be handed on holds nothing of the user's data that the failure does not need.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::program::{Misreading, Workspace};
use crate::support::server::{Response, Server};

fn staff(server: &Server, settings: &str) -> (Workspace, String) {
    let here = Workspace::with_stores(&[server.entry("mock", settings)]);
    let person = |number| {
        format!(
            "<http://confidential.test/{number}> <http://confidential.test/name> 'Confidential {number}' .\n"
        )
    };
    let data: String = (0..40).map(person).collect();
    here.write("d.ttl", &data);
    here.write("q.rq", "SELECT (UCASE(?name) AS ?loud) { <http://confidential.test/7> ?p ?name }");
    (here, data)
}

#[track_caller]
fn hands_nothing_on(here: &Workspace, flags: &str) {
    let ended = here.run(&format!(
        "--data d.ttl --queries q.rq --baseline known.toml --update-baseline --out run {flags}"
    ));
    assert_eq!(here.bugs("run").len(), 1, "{ended:?}");
    let is_the_case = |file: &String| {
        ["data.trig", "query.rq", "finding.json", "expected.", "answers/", "sent/", "workaround.rq"]
            .iter()
            .any(|name| file.contains(name) && !file.contains("w3c/"))
    };
    let mut leaks = here.files_with("run", "onfidential");
    leaks.retain(|file| !is_the_case(file));
    assert_eq!(leaks, [] as [String; 0]);
    assert!(!(here.read("known.toml") + &ended.out + &ended.err).to_lowercase().contains("confidential"));
}

#[test]
fn a_flaky_failure_is_reduced_all_the_same() {
    let (server, asked) = (Server::start(), AtomicUsize::new(0));
    server.intercept(move |request, next| {
        // The probe of features has LCASE too.
        let is_hit = request.query().is_some_and(|text| text.contains("UCASE") && !text.contains("LCASE"));
        match is_hit && asked.fetch_add(1, Ordering::SeqCst) % 4 == 0 {
            true => Response::text(500, "the engine is unwell"),
            false => next(request),
        }
    });
    let (here, _) = staff(&server, "scratch = true");
    hands_nothing_on(&here, "");
    let bug = &here.bugs("run")[0];
    assert!(bug["flaky"] == true && bug["reduced"] == true, "{bug}");
    assert!(here.read(&format!("run/findings/{}/report.md", bug["id"].as_str().unwrap())).contains("UCASE"));
}

#[test]
fn a_case_that_is_not_reduced_is_withheld() {
    let server = Server::over(Arc::new(Misreading::new("UCASE", "LCASE")));
    hands_nothing_on(&staff(&server, "").0, "");
    hands_nothing_on(&staff(&server, "").0, "--no-reduce");

    let (here, data) = staff(&server, "read_only = true");
    server.store().update(&format!("INSERT DATA {{ {data} }}")).unwrap();
    hands_nothing_on(&here, "");
}

#[test]
fn other_people_s_triples_in_a_wrong_answer_are_not_saved() {
    let server = Server::start();
    server.store().update("INSERT DATA { <urn:x:theirs> <urn:x:pay> 'theirs', 98765, <<( <urn:x:theirs> <urn:x:pay> 98765 )>> }").unwrap();
    server.intercept(|request, next| match request.query().filter(|text| text.contains("DISTINCT ?o")) {
        Some(_) => next(&request.with_query("SELECT DISTINCT ?o { ?s ?p ?o }")),
        None => next(request),
    });
    let (here, _) = staff(&server, "");
    here.write("q.rq", "SELECT DISTINCT ?o { ?s ?p ?o }");
    for flags in ["--out reduced", "--no-reduce --out unreduced"] {
        here.run(&format!("--data d.ttl --queries q.rq --check {flags}")).exits(1);
    }
    for word in ["theirs", "98765"] {
        assert_eq!(
            [here.files_with("reduced", word), here.files_with("unreduced", word)].concat(),
            [] as [String; 0]
        );
    }
}

#[test]
fn nothing_is_handed_on_from_inside_a_triple_term() {
    let server = Server::over(Arc::new(Misreading::new("UCASE", "LCASE")));
    let (here, data) = staff(&server, "scratch = true");
    here.write("d.ttl", &String::from_iter(data.lines().map(|line| line.replace("' .", "'@en--ltr ~ .\n"))));
    here.write(
        "q.rq",
        "SELECT (UCASE(OBJECT(?t)) AS ?loud) { ?r ?p ?t FILTER(SUBJECT(?t) = <http://confidential.test/7>) }",
    );
    hands_nothing_on(&here, "");
    let id = here.bugs("run")[0]["id"].as_str().unwrap().to_owned();
    assert!(here.read(&format!("run/findings/{id}/report.md")).contains("UCASE"));
}
