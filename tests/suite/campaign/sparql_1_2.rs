//! Who is sent SPARQL 1.2, and what becomes of a store that lacks it.

use std::sync::Arc;

use rd2::internals::sparql::syntax::{Novelty, parse_query, parse_update};

use crate::support::lawful::Correct;
use crate::support::program::Workspace;
use crate::support::server::{Request, Response, Server};

const SHORT: &str = "--seed 1 --db-num 2 --query-num 40 --update-num 5 --no-reduce";

fn uses_1_2(request: &Request) -> bool {
    match (request.query(), request.update()) {
        (Some(text), _) => parse_query(&text, None).is_ok_and(|query| Novelty::is_in(&query)),
        (_, Some(text)) => parse_update(&text, None).is_ok_and(|update| Novelty::is_in(&update)),
        _ => ["<<", "--ltr", "--rtl"].iter().any(|sign| request.body.contains(sign)),
    }
}

/// A correct store that refuses each request of which this holds.
fn refusing(is_refused: fn(&Request) -> bool) -> (Server, Workspace) {
    let server = Server::over(Arc::new(Correct::default()));
    server.intercept(move |request, next| match is_refused(request) {
        true => Response::text(400, "syntax error"),
        false => next(request),
    });
    let here = Workspace::with_stores(&[server.entry("mock", "scratch = true")]);
    (server, here)
}

#[test]
fn only_a_campaign_that_asks_for_it_sends_it() {
    let (server, here) = refusing(|_| false);
    here.run(&format!("{SHORT} --check --out old")).exits(0);
    assert!(!server.take_log().iter().any(uses_1_2));
    here.run(&format!("{SHORT} --sparql 1.2 --check --out new")).exits(0);
    assert!(server.take_log().iter().filter(|it| uses_1_2(it)).count() > 40);
}

#[test]
fn a_store_without_it_says_so_and_gets_no_bug() {
    let (_server, here) = refusing(uses_1_2);
    here.run(&format!("{SHORT} --sparql 1.2 --check --out run")).exits(0);
    let store = &here.summary("run")["stores"]["mock"];
    assert!(store["unsupported"][0] == "sparql-1.2" && store["firm"].as_u64() > Some(60), "{store}");
    here.run("doctor").says("it has none of it");
}

#[test]
fn a_store_without_one_part_is_tested_on_the_rest() {
    let (server, here) = refusing(|request| request.query().is_some_and(|text| text.contains("{|")));
    here.run("doctor").says("it lacks annotation\n");
    here.run(&format!("{SHORT} --sparql 1.2 --without updates --check --out run")).exits(0);
    assert!(server.take_log().iter().filter(|it| uses_1_2(it)).count() > 40);
}

#[test]
fn a_user_s_case_is_untested_on_a_store_without_it() {
    let (_server, here) = refusing(uses_1_2);
    here.write("new.ttl", "<urn:a> <urn:p> 1 {| <urn:q> 'x'@en--rtl |} .");
    here.write("old.ttl", "<urn:a> <urn:p> 1 .");
    here.write("new.rq", "SELECT * { ?s ?p ?o {| ?q ?v |} }");
    here.write("old.rq", "SELECT * { ?s ?p ?o }");
    for (data, query) in [("new.ttl", "old.rq"), ("old.ttl", "new.rq")] {
        here.run(&format!("replay --data {data} --query {query}")).exits(3);
        here.run(&format!("--data {data} --queries {query} --check")).exits(3);
        here.run(&format!("replay --data {data} --query {query} --store oxigraph")).exits(0);
    }
}

#[test]
fn the_flag_is_refused_for_another_language() {
    Workspace::default().run("gen --language cypher --sparql 1.2 --out cases").exits(2).says("--sparql");
}
