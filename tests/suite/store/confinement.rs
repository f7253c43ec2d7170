//! Other people's data in a shared store: never changed, never read.

use rd2::internals::finding::{Oracles, Verdict};
use rd2::internals::server::FailureKind;
use rd2::internals::sparql::check::StoreSet;
use rd2::internals::sparql::generate::{Round, Settings};
use rd2::internals::sparql::judge;
use rd2::internals::sparql::referee::{Budget, Quirks, Referee};
use rd2::internals::triage::Leases;

use super::*;

const CASE: &str = ":a :p :b . :a :in :g2 . :g1 { :a :p :c } :g2 { :a :p :d . :g2 :q :e }";

fn shared(trig: &str) -> (Server, Lease) {
    let server = server_with(THEIRS);
    let lease = loaded(&open(&server.entry("mock", "updates = true")), trig);
    server.take_log();
    (server, lease)
}

#[test]
fn the_result_of_an_update_has_its_text_as_sent() {
    let (server, lease) = shared("");
    let mut stores = StoreSet::new(vec![lease]);
    let text = format!("{PREFIX}# mine\nINSERT {{ GRAPH :g1 {{ ?s :q ?o }} }} WHERE {{ ?s :p ?o }}");
    let steps = vec![Step::Update(parse_update(&text, None).unwrap())];
    let case = Case { data: Dataset::clone(&data(CASE)), steps };
    for text in [None, Some(&text[..])] {
        let sent = stores.check_case(0, &case, text, &Oracles::default()).store_result.sent.unwrap();
        let mut received = server.take_log().into_iter().filter_map(|request| request.update());
        assert_eq!(received.rfind(|update| update.contains("USING")), Some(sent));
    }
}

#[test]
fn a_case_keeps_its_meaning_and_leaves_nothing() {
    let (server, lease) = shared(CASE);
    assert!(lease.is_confined());
    assert_eq!(lease.read_back().unwrap(), *data(CASE));
    for (text, due) in [
        ("SELECT ?o { ?s :p ?o }", &[":b"][..]),
        ("SELECT ?g ?o { GRAPH ?g { ?s :p ?o } } ORDER BY DESC(?g)", &[":g2 :d", ":g1 :c"]),
        ("SELECT ?o { :a :in ?g GRAPH ?g { ?g :q ?o } }", &[":e"]),
        ("SELECT ?o { GRAPH ?g { ?s :p ?o } FILTER(?g = :g1 && STRLEN(STR(?o)) > 0) }", &[":c"]),
        ("SELECT (MAX(?g) AS ?last) { GRAPH ?g { ?s ?p ?o } }", &[":g2"]),
        ("SELECT ?o FROM :g1 { ?s :p ?o }", &[":c"]),
        ("SELECT ?o { :a :p ?o } ORDER BY ?o", &[":b"]),
        ("SELECT ?o { GRAPH <http://theirs.example/g> { ?s ?p ?o } }", &[]),
        ("CONSTRUCT { ?g :has ?o } { VALUES ?g { :g1 } GRAPH ?g { ?s :p ?o } }", &[":g1 :has :c"]),
    ] {
        assert_eq!(rows(&lease, text), due, "{text}");
        let sent =
            parse_query(&lease.text_as_sent(&query(text), &format!("{PREFIX}{text}")), None).unwrap().dataset;
        assert!(sent.default.len() == 1 && !sent.named.is_empty(), "{text}");
        let held = content(&server);
        assert!(sent.default.iter().chain(&sent.named).all(|graph| held.named.contains_key(graph)), "{text}");
    }
    drop(lease);
    assert_eq!(content(&server), *data(THEIRS));
}

#[test]
fn a_person_s_text_reaches_a_shared_store_as_written() {
    let (server, lease) = shared(CASE);
    let rest = "where{ # not FROM :g1\r\n  graph ?g {$s :p ?o}\tFILTER(?g!=";
    assert_eq!(rows(&lease, &format!("select $o {rest}:g2)}}")), [":c"]);
    let sent = server.take_log().pop().unwrap().query().unwrap();
    assert!(sent.starts_with(&format!("{PREFIX}select $o FROM <urn:rd2:")), "{sent}");
    assert!(sent.contains(&format!("> {rest}<urn:rd2:")) && sent.ends_with("/g2>)}"), "{sent}");
}

#[test]
fn a_text_that_a_store_may_read_otherwise_is_not_sent() {
    let (server, lease) = shared(CASE);
    assert_eq!(kind(ask(&lease, "ASK # \\u000A FROM :other \n {}")), FailureKind::Skipped);
    let other_text = format!("{PREFIX}ASK {{ ?s ?p 2 }}");
    assert_eq!(kind(lease.query(&query("ASK { ?s ?p 1 }"), &other_text)), FailureKind::Skipped);
    assert!(server.take_log().is_empty());
}

#[test]
fn what_the_renaming_could_change_is_not_sent() {
    let (server, lease) = shared(CASE);
    for text in [
        "SELECT (STR(?g) AS ?t) { GRAPH ?g { ?s ?p ?o } }",
        "ASK { :a :in ?x FILTER(STRENDS(STR(?x), '2')) }",
        "ASK { FILTER(STRLEN(STR(?y)) > 3) { SELECT (SAMPLE(COALESCE(?g, 1)) AS ?y) { GRAPH ?g {} } } }",
        "SELECT ?o { :a ?p ?o } ORDER BY ?o",
        "SELECT (MIN(?x) AS ?m) { { GRAPH ?x {} } UNION { ?x :p :b } }",
        "SELECT (GROUP_CONCAT(?g) AS ?all) { GRAPH ?g {} }",
        "ASK { :g1 :none* ?x FILTER(STR(?x) = '') }",
        "ASK { GRAPH ?g {} FILTER(?g = IRI('http://example.org/g1')) }",
        "ASK FROM <http://theirs.example/g> { ?s ?p ?o }",
        "DESCRIBE :a",
    ] {
        assert_eq!(kind(ask(&lease, text)), FailureKind::Skipped, "{text}");
    }
    assert!(server.take_log().is_empty());
}

#[test]
fn graphs_are_renamed_inside_triple_terms_too() {
    let case = ":a :says <<( :b :in <<( :g1 :q :e )>> )>> . :g1 { :a :p :c {| :by :g1 |} }";
    let (server, lease) = shared(case);
    for (text, due) in [
        ("SELECT ?o { :a :says <<( :b :in <<( ?g :q :e )>> )>> GRAPH ?g { ?s :p ?o } }", ":c"),
        ("SELECT ?s { ?s :says <<( :b :in <<( :g1 :q :e )>> )>> }", ":a"),
        ("SELECT (OBJECT(?t) AS ?inner) { :a :says ?t }", "<<( :g1 :q :e )"),
        ("SELECT ?s { GRAPH ?g { ?s :p :c {| :by :g1 |} } }", ":a"),
    ] {
        assert_eq!(rows(&lease, text), [due], "{text}");
    }
    server.take_log();
    for text in [
        "ASK { :a :says ?t FILTER(STRLEN(STR(SUBJECT(OBJECT(?t)))) > 3) }",
        "ASK { :a :says <<( :b :in <<( ?g :q :e )>> )>> FILTER(STRLEN(STR(?g)) > 3) }",
    ] {
        assert_eq!(kind(ask(&lease, text)), FailureKind::Skipped, "{text}");
    }
    assert!(server.take_log().is_empty());
    drop(lease);
    assert_eq!(content(&server), *data(THEIRS));
}

#[test]
fn the_referee_sees_the_padding_that_the_store_sees() {
    for trig in ["", ":a :p :b .", ":g1 { :a :p :c }", CASE] {
        let (_server, lease) = shared(trig);
        let plain = Oxigraph::new(true);
        for clause in
            ["", "FROM :g1", "FROM NAMED :g1"].into_iter().filter(|it| it.is_empty() || trig.contains("g1"))
        {
            for pattern in ["?s ?p ?o", "GRAPH ?g { ?s ?p ?o }"] {
                let text = format!("SELECT * {clause} {{ {pattern} }}");
                let meaning = lease.confined_meaning(&query(&text));
                plain
                    .load(&if meaning.is_some() { lease.padded(&data(trig)) } else { (*data(trig)).clone() })
                    .unwrap();
                let mut due = lines(&plain.query(&meaning.unwrap_or(query(&text)).to_string()).unwrap());
                let mut got = rows(&lease, &text);
                due.sort();
                got.sort();
                assert_eq!(got, due, "{text} on {trig}");
            }
        }
    }
}

#[test]
fn the_guard_sends_no_write_that_could_reach_other_graphs() {
    let (server, mut lease) = shared(CASE);
    for text in [
        "DROP ALL",
        "CLEAR NAMED",
        "DROP SILENT DEFAULT",
        "INSERT DATA { :a :p :z }",
        "DELETE WHERE { ?s ?p ?o }",
        "DELETE WHERE { GRAPH ?g { ?s ?p ?o } }",
        "WITH :g1 DELETE { GRAPH ?g { ?s ?p ?o } } WHERE { GRAPH ?g { ?s ?p ?o } }",
        "INSERT { ?s ?p ?o } WHERE { GRAPH :g1 { ?s ?p ?o } }",
        "INSERT { GRAPH :g1 { ?s ?p ?o } } USING <http://theirs.example/g> WHERE { ?s ?p ?o }",
        "MOVE DEFAULT TO :g1",
        "COPY :g1 TO DEFAULT",
        "CLEAR GRAPH :g1 ; DROP ALL",
        "LOAD :document INTO GRAPH :g1",
    ] {
        assert_eq!(kind(update(&mut lease, text)), FailureKind::Skipped, "{text}");
    }
    let request = GraphStoreRequest::new(GraphStoreMethod::Delete, None, Graph::default());
    assert_eq!(kind(lease.write(&Step::GraphStore(request))), FailureKind::Skipped);
    assert!(server.take_log().is_empty());

    let mut without_updates = loaded(&open(&server.entry("mock", "")), CASE);
    assert_eq!(kind(update(&mut without_updates, "CLEAR GRAPH :g1")), FailureKind::Skipped);
}

#[test]
fn writes_to_constant_graphs_mean_what_they_say() {
    let (server, mut lease) = shared(CASE);
    let mut alone =
        loaded(&Target::custom("alone", Box::new(|| Box::new(Oxigraph::new(true)))).unwrap(), CASE);
    for text in [
        "INSERT { GRAPH :new { ?s ?p ?o . ?g :holds ?s } } WHERE { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }",
        "WITH :g1 DELETE { ?s :p ?o } INSERT { ?o :p ?s } WHERE { ?s :p ?o }",
        "INSERT DATA { GRAPH :g3 { :g3 :p :g1 } } ; INSERT { GRAPH :g1 { ?g :is :there } } WHERE { GRAPH ?g { ?s :p ?o } }",
        "INSERT { GRAPH :g3 { ?s :r ?o } } USING :g2 WHERE { ?s :p ?o }",
        "DROP SILENT GRAPH <http://theirs.example/g>",
        "DELETE WHERE { GRAPH :g2 { ?s ?p ?o } }",
        "MOVE :g3 TO :g4",
    ] {
        update(&mut lease, text).expect(text);
        update(&mut alone, text).unwrap();
        assert_eq!(lease.read_back().unwrap(), alone.read_back().unwrap(), "{text}");
    }
    drop(lease);
    assert_eq!(content(&server), *data(THEIRS));
}

#[test]
fn two_runs_do_not_disturb_each_other() {
    let (server, one) = shared(":g { :a :p :one }");
    let other = loaded(&open(&server.entry("mock", "")), ":g { :a :p :other }");
    let beside = loaded(one.target(), ":g { :a :p :beside }");
    let seen = |lease| rows(lease, "SELECT ?o { GRAPH ?g { ?s ?p ?o } }");
    assert_eq!([seen(&one), seen(&other), seen(&beside)], [[":one"], [":other"], [":beside"]]);
    one.target().close();
    assert_eq!(seen(&other), [":other"]);
    assert_eq!(kind(ask(&one, "ASK {}")), FailureKind::Unavailable);
}

#[test]
fn a_foreign_graph_name_stops_the_store_and_is_not_returned() {
    let (server, lease) = shared(CASE);
    server.intercept(|request, next| match request.query() {
        Some(_) => next(&request.with_query("SELECT ?g { GRAPH ?g { ?s ?p 'secret' } }")),
        None => next(request),
    });
    let failure = ask(&lease, "SELECT ?g { GRAPH ?g { ?s ?p ?o } }").unwrap_err();
    assert_eq!(failure.kind, FailureKind::Unavailable);
    assert!(!failure.message.contains("theirs") && lease.target().dropped().is_some());
    drop(lease);
    assert_eq!(content(&server), *data(THEIRS));
}

#[test]
fn generated_queries_are_mostly_sent_and_no_more_often_wrong() {
    let (_server, mut lease) = shared("");
    let plain = Oxigraph::new(true);
    let (mut sent, mut all) = (0, 0);
    for number in 0..4 {
        let mut round = Round::new(1, number, &Settings::default());
        lease.load(round.data()).unwrap();
        let held = lease.read_back().unwrap();
        for query in std::iter::repeat_with(|| round.next_query().query).take(40) {
            all += 1;
            let Ok(answer) = lease.query(&query, &query.to_string()) else { continue };
            sent += 1;
            let (query, data) =
                lease.confined_meaning(&query).map_or((query, held.clone()), |it| (it, lease.padded(&held)));
            plain.load(&data).unwrap();
            let Ok(due) = Referee::new(&data, Quirks::default()).expect(&query, Budget::GENEROUS) else {
                continue;
            };
            let is_bug =
                |answer| judge::judge_answer(&due, &Ok(answer)).is_some_and(|it| it.verdict == Verdict::Bug);
            assert!(!is_bug(answer) || is_bug(plain.query(&query.to_string()).unwrap()), "{query}");
        }
    }
    assert!(sent * 10 >= all * 8, "{sent} of {all}");
}
