//! Bugs in dates, spellings, sizes and formats are judged, reduced to what they need, and replayed.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use rd2::internals::finding::{Oracles, Verdict};
use rd2::internals::language::Plan;
use rd2::internals::report::{Style, finding_text};
use rd2::internals::sparql::check::StoreSet;
use rd2::internals::sparql::referee::DateOperation;
use rd2::internals::sparql::syntax::*;
use rd2::internals::triage::Leases;

use crate::store::open;
use crate::support::faults::{Base, Subject, fault, new_bugs};
use crate::support::lawful::{Correct, Lawful};
use crate::support::program::Workspace;
use crate::support::server::{Response, Server};

const PREFIXES: &str = "PREFIX : <http://example.org/> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>\n";

fn workspace(server: &Server, settings: &str, data: &str, query: &str) -> Workspace {
    let here = Workspace::with_stores(&[server.entry("it", settings)]);
    here.write("data.trig", &format!("{PREFIXES}{data}"));
    here.write("query.rq", &format!("{PREFIXES}{query}"));
    here
}

#[test]
fn operations_on_dates_have_the_values_of_xpath() {
    let (store, referee) = (Correct::default(), |text: &str| {
        parse_query(&format!("{PREFIXES}SELECT ({text} AS ?v) {{}}"), None).unwrap()
    });
    for (expr, value) in [
        ("'4001-03-01T00:00:00Z'^^xsd:dateTime - '1001-03-01T00:00:00Z'^^xsd:dateTime", "P1095728D"),
        ("'2000-10-30T06:12:00-05:00'^^xsd:dateTime - '1999-11-28T09:00:00Z'^^xsd:dateTime", "P337DT2H12M"),
        ("'2000-02-29Z'^^xsd:date - 'P1Y'^^xsd:yearMonthDuration", "1999-02-28Z"),
        ("'2000-10-30'^^xsd:date - 'P3DT1H15M'^^xsd:dayTimeDuration", "2000-10-26"),
        ("'23:12:00+03:00'^^xsd:time + 'P1DT3H15M'^^xsd:dayTimeDuration", "02:27:00+03:00"),
        ("'PT0.25S'^^xsd:dayTimeDuration = 'P0M'^^xsd:yearMonthDuration", "false"),
        ("'2004-12-25-12:00'^^xsd:date = '2004-12-26+12:00'^^xsd:date", "true"),
        ("'PT1S'^^xsd:dayTimeDuration - 'PT1M0.5S'^^xsd:dayTimeDuration", "-PT59.5S"),
        ("xsd:yearMonthDuration('P14M3D'^^xsd:duration)", "P1Y2M"),
        ("xsd:date('0999-12-31T23:00:00-05:00'^^xsd:dateTime)", "0999-12-31-05:00"),
        ("MONTH('1900-03-01'^^xsd:date)", "3"),
        ("xsd:yearMonthDuration('PT0S')", ""),
        ("xsd:dayTimeDuration('P0M')", ""),
        // The implicit time zone is free.
        ("'2020-01-01'^^xsd:date - '2020-01-01Z'^^xsd:date", ""),
    ] {
        let Answer::Solutions(solutions) = store.answer(&referee(expr)).unwrap() else { panic!("no table") };
        assert_eq!(
            solutions.rows[0][0].as_ref().and_then(Term::as_literal).map_or("", |it| &it.lexical),
            value,
            "{expr}"
        );
    }
}

#[test]
fn a_wrong_date_is_a_bug_only_in_a_store_that_has_the_operation() {
    let all = Subject::new(Correct::default).target().date_operations();
    assert_eq!(all.len(), DateOperation::all().len());
    let query = "SELECT ('2020-03-01'^^xsd:date - 'P1D'^^xsd:dayTimeDuration AS ?day) {}";
    for (has_it, verdict) in [(true, "it: bug"), (false, "it: note")] {
        let server = Server::over(Arc::new(Correct::default()));
        server.intercept(move |request, next| {
            let response = next(request);
            match request.query() {
                Some(text) if !has_it && text.contains("PT1H30M") => Response::text(400, "no durations"),
                _ => Response { body: response.body.replace("2020-02-29", "2020-02-28"), ..response },
            }
        });
        let here = workspace(&server, "scratch = true", "", query);
        here.run("replay --query query.rq").says(verdict);
        if has_it {
            here.run("reduce --query query.rq --out small").says("this store extends the operators to dates");
        }
    }
}

/// One that cut all answers at 512 rows would be taken to have a configured limit.
#[derive(Default)]
struct LosesRow513(Correct);

impl rd2::Store for LosesRow513 {
    fn load(&self, data: &Dataset) -> Result<(), rd2::Failure> {
        self.0.load(data)
    }

    fn query(&self, text: &str) -> Result<Answer, rd2::Failure> {
        let mut answer = self.0.query(text)?;
        if let Answer::Solutions(solutions) = &mut answer
            && solutions.vars.len() == 1
            && solutions.rows.len() > 512
        {
            solutions.rows.remove(512);
        }
        Ok(answer)
    }

    fn update(&self, text: &str) -> Result<(), rd2::Failure> {
        self.0.update(text)
    }
}

#[test]
fn a_reduced_finding_states_its_threshold() {
    let numbers: String = (0..900).map(|number| format!("{number} ")).collect();
    let triples: String = (0..900).map(|number| format!(":a :p {number} . ")).collect();
    let server = Server::over(Arc::new(LosesRow513::default()));
    for (data, query, threshold) in [
        (":a :q 1 .", &*format!("SELECT * {{ VALUES ?v {{ {numbers} }} }}"), "513 rows of VALUES"),
        (&*triples, "SELECT * { :a :p ?x }", "513 triples"),
    ] {
        let here = workspace(&server, "scratch = true", data, query);
        here.run("reduce --data data.trig --query query.rq --out small").exits(0).says(threshold);
    }
}

#[test]
fn a_finding_keeps_the_spelling_and_the_format_that_it_needs() {
    let plan = Plan { seed: 1, rounds: Some(30), queries: 200, updates: Some(0), ..Plan::default() };
    for (name, needed) in [
        ("dot-after-semicolon-refused", Variation::DanglingSemicolon),
        ("tsv-leaves-quotes-unescaped", Variation::ResultsTsv),
    ] {
        let subject = Subject::with_faults(Base::Correct, &[fault(name)]);
        let folder = tempfile::tempdir().unwrap();
        subject.first_bug(&plan, None).expect(name).write(folder.path()).unwrap();
        let bug = rd2::internals::sparql::record::Finding::read(folder.path()).unwrap();
        let text = finding_text(&bug, Style::Plain);
        assert!(
            bug.case.steps[0].variations().iter().eq([needed]) && text.contains(needed.label()),
            "{text}"
        );
        let mut stores = StoreSet::new(vec![subject.target().lease().unwrap()]);
        assert!(
            stores.check_case(0, &bug.case, bug.written_text.as_deref(), &Oracles::default()).is_bug(),
            "{text}"
        );
    }
}

#[test]
fn dataset_parameters_go_only_to_a_store_that_holds_nothing_else() {
    let server = Server::over(Arc::new(Correct::default()));
    // Only the last one counts.
    server.intercept(|request, next| {
        match (request.query(), request.all_parameters("default-graph-uri").pop()) {
            (Some(text), Some(last)) => {
                next(&request.with_query(&text.replace("{ ?t", &format!("FROM <{last}> {{ ?t"))))
            }
            _ => next(request),
        }
    });
    let replay = "replay --data data.trig --query query.rq \
        --default-graph-uri http://example.org/g1 --default-graph-uri http://example.org/g2";
    let here = |settings| {
        workspace(
            &server,
            settings,
            ":ash :h 7 . :g1 { :oak :h 9 } :g2 { :elm :h 4 }",
            "SELECT ?t { ?t :h ?h }",
        )
    };
    here("").run(replay).exits(0);
    assert!(server.take_log().iter().all(|request| request.parameter("default-graph-uri").is_none()));
    here("scratch = true").run(replay).exits(1).says("elm");
}

#[test]
fn a_row_that_differs_in_csv_is_a_bug() {
    let server = Server::over(Arc::new(Correct::default()));
    let here = workspace(&server, "scratch = true", ":a :p 'x,y', 1, [] .", "SELECT ?o ?none { :a :p ?o }");
    let replay = "replay --data data.trig --query query.rq --via results-csv";
    here.run(replay).exits(0);
    server.intercept(|request, next| {
        let response = next(request);
        Response { body: response.body.replace("\"x,y\",\r", "\"x\",\r"), ..response }
    });
    here.run(replay).exits(1);
    here.run("replay --query query.rq --via results-pdf").exits(2).says("results-csv");
}

#[test]
fn a_lawful_server_gets_no_bug_in_any_format() {
    let subject = Subject::behind(Server::over(Arc::new(Lawful::new(1))));
    assert!(Variation::ALL.iter().all(|it| subject.target().offers(*it) == it.is_of_protocol()));
    let run =
        subject.run(&Plan { seed: 1, rounds: Some(1), queries: 500, reduce: false, ..Plan::default() }, None);
    let alarms: Vec<_> = new_bugs(&run).iter().map(|bug| finding_text(bug, Style::Plain)).collect();
    assert!(alarms.is_empty(), "{}", alarms.join("\n"));
    assert!(run.summary.tally.features["results-csv"] > 0 && run.summary.tally.features["many-triples"] > 0);
}

#[test]
fn an_error_that_each_format_words_differently_is_one_finding() {
    let server = Server::over(Arc::new(Correct::default()));
    let formats = Arc::new(Mutex::new(BTreeSet::new()));
    let refused = formats.clone();
    server.intercept(move |request, next| {
        let text = request.query().unwrap_or_default().to_uppercase();
        if !text.contains("CONSTRUCT") || !text.contains("OFFSET") && !text.contains("OPTIONAL") {
            return next(request);
        }
        let format = request.header("accept").unwrap_or_default().replace(['/', '+', ','], " ");
        refused.lock().unwrap().insert(format.clone());
        Response::text(500, format!("java.lang.IllegalStateException: cannot write {format}"))
    });
    let without = ["select", "ask", "describe"].map(String::from).to_vec();
    let plan = Plan { seed: 1, rounds: Some(1), queries: 200, updates: Some(0), without, ..Plan::default() };
    let run = Subject::behind(server).run(&plan, None);
    assert!(formats.lock().unwrap().len() > 1);
    assert_eq!(new_bugs(&run).len(), 1);
}

#[test]
fn eval_computes_with_dates_and_says_that_this_is_an_extension() {
    let query = "SELECT ('2020-03-01'^^xsd:date - '2020-02-01'^^xsd:date AS ?span) {}";
    let here = Workspace::default();
    here.write("query.rq", &format!("{PREFIXES}{query}"));
    here.run("eval --query query.rq").exits(0).says("P29D").says("freedom extension");
}

#[test]
fn a_server_that_ignores_dataset_parameters_is_sent_none() {
    let server = Server::over(Arc::new(Correct::default()));
    server.intercept(|request, next| {
        let mut request = request.clone();
        for text in [&mut request.parameters, &mut request.body] {
            *text = text.replace("-graph-uri=", "-ignored=");
        }
        next(&request)
    });
    let subject = Subject::behind(server);
    let target = subject.target();
    assert!(target.offers(Variation::QueryByGet) && !target.offers(Variation::DatasetParameters));
}

#[test]
fn a_value_that_comes_back_wrong_makes_no_bug_of_an_answer_that_is_right_for_the_data() {
    let server = Server::over(Arc::new(Correct::default()));
    server.intercept(|request, next| {
        let response = next(request);
        Response { body: response.body.replace("1969Z", "1970"), ..response }
    });
    let here = workspace(
        &server,
        "scratch = true",
        ":a :p '1969Z'^^xsd:gYear .",
        "SELECT ?x { ?x :p '1969Z'^^xsd:gYear }",
    );
    here.run("--data data.trig --queries query.rq --out run").exits(0);
    assert_eq!(Vec::from_iter(here.bugs("run").iter().map(|bug| bug["kind"].clone())), ["storage"]);
}

#[test]
fn a_store_that_respells_literals_may_show_a_value_in_any_spelling() {
    let verdict_on = |trig: &str, respells: bool, shown: &'static str, query: &str| {
        let server = Server::over(Arc::new(Correct::default()));
        server.intercept(move |request, next| {
            let is_tested = request.query().unwrap_or_default().contains("?tested");
            let response = next(request);
            let body = match (is_tested, respells) {
                (true, _) => {
                    response.body.replace("\"02.5\"", "\"2.5\"").replace("\"2.5\"", &format!("\"{shown}\""))
                }
                (false, true) => response.body.replace("5.50", "5.5"),
                (false, false) => response.body.clone(),
            };
            Response { body, ..response }
        });
        let mut stores = StoreSet::new(vec![open(&server.entry("it", "scratch = true")).lease().unwrap()]);
        let query = parse_query(&format!("{PREFIXES}{query}"), None).unwrap();
        let data = parse_trig(&format!("{PREFIXES}{trig}")).unwrap();
        let case = Case { data, steps: vec![Step::Query(query)] };
        stores.check_case(0, &case, None, &Oracles::default()).mismatch().map(|it| it.verdict)
    };
    let (trig, text) = (":a :p 02.5 .", "SELECT (STR(?o) AS ?tested) { :a :p ?o }");
    assert_eq!(verdict_on(trig, true, "2.5", text), Some(Verdict::Note));
    assert_eq!(verdict_on(trig, true, "002.5", text), Some(Verdict::Bug));
    assert_eq!(verdict_on(trig, false, "2.5", text), Some(Verdict::Bug));
    let held_apart = verdict_on(":a :p 2.5 . :b :p 2.50 .", true, "2.50", "SELECT * { :a :p ?tested }");
    assert_eq!(held_apart, Some(Verdict::Bug));
    let verdict = |respells, shown, query| verdict_on(":a :p 2.5 .", respells, shown, query);
    for query in [
        "SELECT * { :a :p ?tested }",
        "SELECT * { VALUES ?tested { 2.50 2.5 02.5 } }",
        "SELECT (2.50 AS ?constant) ?tested { :a :p ?tested }",
    ] {
        assert_eq!(verdict(true, "2.50", query), Some(Verdict::Note), "{query}");
        assert_eq!(verdict(true, "2.51", query), Some(Verdict::Bug), "{query}");
        assert_eq!(verdict(false, "2.50", query), Some(Verdict::Bug), "{query}");
    }
    for of_another_datatype in ["SELECT ('2.5'^^xsd:double AS ?tested) {}", "SELECT ('2.5' AS ?tested) {}"] {
        assert_eq!(verdict(true, "2.50", of_another_datatype), Some(Verdict::Bug));
    }
}

#[test]
fn a_literal_that_comes_back_respelled_may_be_answered_as_it_was_given() {
    let server = Server::over(Arc::new(Correct::default()));
    server.intercept(|request, next| {
        let spelling = match request.query().unwrap_or_default() {
            text if text.contains("?given") => "4.0",
            text if text.contains("?neither") => "4.00",
            _ => "4",
        };
        let response = next(request);
        Response { body: response.body.replace("4.0", spelling), ..response }
    });
    let mut stores = StoreSet::new(vec![open(&server.entry("it", "scratch = true")).lease().unwrap()]);
    let insert = Step::Update(parse_update(&format!("{PREFIXES}INSERT DATA {{ :a :p 4.0 }}"), None).unwrap());
    let data = |trig| parse_trig(&format!("{PREFIXES}{trig}")).unwrap();
    for (loaded, writes) in [(data(":a :p 4.0 ."), vec![]), (data(""), vec![insert])] {
        let verdicts = ["?held", "?given", "?neither"].map(|var| {
            let query =
                parse_query(&format!("{PREFIXES}SELECT (STR(?o) AS {var}) {{ :a :p ?o }}"), None).unwrap();
            let case = Case { data: loaded.clone(), steps: [&writes[..], &[Step::Query(query)]].concat() };
            stores.check_case(0, &case, None, &Oracles::default()).mismatch().map(|it| it.verdict)
        });
        assert_eq!(verdicts, [None, Some(Verdict::Note), Some(Verdict::Bug)]);
    }
}
