//! Stand-ins for the servers that cannot run here. Each refuses what its vendor's documentation does not allow.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use rd2::internals::finding::telling_line;
use rd2::internals::server::{FailureKind, MarkLogicFlags, RunId, Selection, StoreInfo};

use super::auth::demand_digest;
use super::*;
use crate::support::program::Workspace;

fn exercise(config: &StoreConfig) -> StoreInfo {
    let lease =
        loaded(&Target::open(config, &RunId::fresh(), None).unwrap(), ":a :p :b, [] . :g { :a :p :c }");
    assert_eq!(rows(&lease, "SELECT ?o { ?s ?p ?o FILTER isIRI(?o) }"), [":b"]);
    assert_eq!(
        lease.read_back().unwrap().default.iter().filter(|triple| triple.object.is_blank()).count(),
        1
    );
    assert_eq!(lease.target().info().graph_store_url.is_some(), config.name != "graphdb");
    lease.target().info().clone()
}

fn is_direct(request: &Request) -> bool {
    request.method == "GET"
        || request.header("content-type").is_some_and(|it| it.starts_with("application/sparql-"))
}

#[test]
fn marklogic_is_reached_by_the_papers_flags() {
    let server = Union::server();
    server.store().load(&data(THEIRS)).unwrap();
    server.intercept(|request, next| {
        if let Some(challenge) = demand_digest(request) {
            return challenge;
        }
        let mut response = match (&*request.path, request.query(), request.update()) {
            _ if request.parameter("database").as_deref() != Some("my db") => {
                Response::text(404, "no such database")
            }
            ("/v1/graphs/sparql", Some(_), _) if is_direct(request) => next(&request.at("/query")),
            ("/v1/graphs/sparql", _, Some(_)) if is_direct(request) => next(&request.at("/update")),
            ("/v1/graphs", ..) if request.parameter("graph").is_some() => next(&request.at("/store")),
            // Without a graph, DELETE removes every one.
            ("/v1/graphs", ..) => next(
                &request
                    .at("/update")
                    .with_header("Content-Type", "application/sparql-update")
                    .with_body("DROP ALL"),
            ),
            _ => Response::text(400, "REST-INVALIDPARAM"),
        };
        if let Ok(Answer::Solutions(mut solutions)) = read_json_results(response.body.as_bytes()) {
            for term in solutions.rows.iter_mut().flatten().flatten() {
                if let Term::Blank(label) = term {
                    *term = Term::iri(format!("http://marklogic.com/semantics/blank/{label}"));
                }
            }
            response.body = Answer::Solutions(solutions).to_json();
        }
        response
    });
    let marklogic = MarkLogicFlags {
        host: Some("127.0.0.1".into()),
        port: Some(server.port()),
        dbname: Some("my db".into()),
        username: Some("me".into()),
        password: Some("p&ss w0rd".into()),
    };
    let stores = configure(&Selection { marklogic, ..Selection::default() }).unwrap();
    assert_eq!(stores.len(), 3);
    assert_eq!(exercise(&stores[2]).query_url, Some(server.url("/v1/graphs/sparql?database=my+db")));
    assert_eq!(content(&server).named, data(THEIRS).named);
}

#[test]
fn qlever_takes_everything_at_one_url_and_writes_only_with_its_token() {
    let server = Union::server();
    server.intercept(|request, next| match (request.query(), request.update()) {
        _ if request.path != "/" => Response::text(404, ""),
        _ if request.is_write() && request.header("authorization") != Some("Bearer t0ken") => {
            Response::text(403, "no token")
        }
        _ if request.parameter("cmd").is_some() => {
            Response::text(200, r#"{"num-triples": 7, "version-server": "0.5.4"}"#)
        }
        _ if request.parameter("timeout").is_some_and(|time| {
            time.strip_suffix('s').and_then(|it| it.parse::<u32>().ok()).is_none_or(|seconds| seconds > 30)
        }) =>
        {
            Response::text(400, "no such timeout")
        }
        (Some(text), _) if text.contains("slow") && request.parameter("timeout").is_none() => {
            Response::text(400, "it would run on")
        }
        (Some(text), _) if text.contains("slow") => Response::text(429, "Operation timed out"),
        (Some(_), _) => next(&request.at("/query")),
        (_, Some(_)) => next(&request.at("/update")),
        _ if request.header("content-type").is_some_and(|it| it != "text/turtle") => Response::text(415, ""),
        _ => next(&request.at("/store")),
    });
    let entry = format!("[stores.qlever]\nkind = 'qlever'\nurl = '{}'\n", server.url(""));
    assert!(refusal(&entry).contains("`token_env`"));
    let entry = entry + "token = 't0ken'";
    assert_eq!(exercise(&config(&entry)).version.as_deref(), Some("0.5.4"));
    assert_eq!(kind(ask(&loaded(&open(&entry), ""), "SELECT ?slow {}")), FailureKind::Hang);
    assert!(leftovers(&config(&entry)).unwrap().is_empty());
}

#[test]
fn graphdb_gets_repositories_without_inference_and_loses_only_those() {
    let server = Union::server();
    let repositories =
        Arc::new(Mutex::new(BTreeSet::from(["rd2-theirs".to_owned(), "rd2-0123456789ab-1".to_owned()])));
    let created = Arc::new(AtomicUsize::new(0));
    let (held, creations) = (repositories.clone(), created.clone());
    server.intercept(move |request, next| {
        let mut held = held.lock().unwrap();
        let is_config =
            request.header("content-type").is_some_and(|it| it.starts_with("multipart/form-data"))
                && request.body.contains("name=\"config\"");
        match (&*request.method, &request.path.split('/').skip(1).collect::<Vec<_>>()[..]) {
            ("GET", ["rest", "info", "version"]) => {
                Response::text(200, r#"{"sesame":"4.3.9","productVersion":"10.8.9"}"#)
            }
            ("GET", ["rest", "repositories"]) => Response::text(200, format!("{held:?}")),
            ("DELETE", ["rest", "repositories", id]) if held.remove(*id) => Response::text(200, ""),
            ("POST", ["rest", "repositories"]) if is_config => {
                creations.fetch_add(1, Ordering::SeqCst);
                let turtle =
                    request.body.split_once("\r\n\r\n").unwrap().1.strip_suffix("\r\n--rd2--\r\n").unwrap();
                let config = parse_trig(turtle).unwrap().default;
                let value = |key: &str| {
                    let triple =
                        config.iter().find(|triple| triple.predicate.to_string().contains(key)).unwrap();
                    triple.object.as_literal().unwrap().lexical.to_string()
                };
                Response::text(
                    if value("#ruleset") == "empty" && held.insert(value("#repositoryID")) {
                        201
                    } else {
                        400
                    },
                    "",
                )
            }
            (_, ["repositories", id, rest @ ..]) if held.contains(*id) => match rest {
                [] if request.parameter("infer").as_deref() == Some("false") => next(&request.at("/query")),
                ["statements"] => next(&request.at("/update")),
                ["rdf-graphs", "service"] => next(&request.at("/store")),
                _ => Response::text(400, ""),
            },
            _ => Response::text(404, ""),
        }
    });
    let config = config(&format!("[stores.graphdb]\nkind = 'graphdb'\nurl = '{}'", server.url("/")));
    let info = exercise(&config);
    assert_eq!((&*info.kind, &*info.engine, info.version.as_deref()), ("graphdb", "rdf4j", Some("10.8.9")));

    let target = Target::open(&config, &RunId::fresh(), None).unwrap();
    let before = created.load(Ordering::SeqCst);
    for _ in 0..20 {
        assert_eq!(rows(&loaded(&target, ":a :p :b ."), "ASK { :a :p :b }"), ["true"]);
    }
    assert_eq!(created.load(Ordering::SeqCst) - before, 2, "a repository is made anew every ten leases");
    drop(target);

    let killed = RunId("0123456789ab".into());
    assert_eq!(
        leftovers(&config).unwrap(),
        [(killed.clone(), vec!["repository rd2-0123456789ab-1".to_owned()])]
    );
    assert_eq!(remove_leftovers(&config, &killed).unwrap(), 1);
    assert_eq!(Vec::from_iter(repositories.lock().unwrap().iter()), ["rd2-theirs"]);
}

/// GraphDB with one repository, `mine`, which has a rule set. `guard` may refuse a request first.
fn graphdb(guard: impl Fn(&Request) -> Option<Response> + Send + Sync + 'static) -> Server {
    const RULE: &str = "INSERT { GRAPH ?g { ?x a ?d } } \
        WHERE { GRAPH ?g { ?x a ?c . ?c <http://www.w3.org/2000/01/rdf-schema#subClassOf> ?d } }";
    let server = Union::server();
    server.intercept(move |request, next| {
        guard(request).unwrap_or_else(|| match request.path.split('/').skip(1).collect::<Vec<_>>()[..] {
            ["rest", "repositories", ..] => Response::text(200, ""),
            ["repositories", id] => {
                if id == "mine" && request.parameter("infer").as_deref() != Some("false") {
                    let update =
                        request.at("/update").with_header("Content-Type", "application/sparql-update");
                    next(&update.with_body(RULE));
                }
                next(&request.at("/query"))
            }
            ["repositories", _, "statements"] => next(&request.at("/update")),
            ["repositories", _, "rdf-graphs", "service"] => next(&request.at("/store")),
            _ => Response::text(404, ""),
        })
    });
    server
}

fn graphdb_entry(server: &Server, path: &str, keys: &str) -> String {
    format!("[stores.graphdb]\nkind = 'graphdb'\nurl = '{}'\n{keys}\n", server.url(path))
}

#[track_caller]
fn assert_doctor_cures(entry: String, check: &str, cure: &str) {
    let out = Workspace::with_stores(&[entry]).run("doctor").exits(3).out;
    let mut lines = out.lines().skip_while(|line| !line.contains("PROBLEM"));
    assert_eq!(lines.next().and_then(|line| line.split_whitespace().nth(1)), Some(check), "{out}");
    assert!(lines.any(|line| line.contains("cure: ") && line.contains(cure)), "{out}");
}

#[test]
fn doctor_cures_graphdb_without_a_licence() {
    let refuses: [fn(&Request) -> bool; 3] =
        [|_| true, |request| request.path.starts_with("/repositories/"), |request| request.is_write()];
    for refuses in refuses {
        let server =
            graphdb(move |request| refuses(request).then(|| Response::text(500, "No license was set")));
        for path in ["/", "/repositories/mine"] {
            assert_doctor_cures(graphdb_entry(&server, path, ""), "licence", "Install a licence");
        }
    }
}

#[test]
fn doctor_cures_graphdb_that_wants_another_login() {
    // Only a repository manager creates repositories, and a user may have been granted only reading.
    let server = graphdb(|request| {
        let is =
            |name| request.header("authorization") == Some(&http_auth::basic::encode_credentials(name, "pw"));
        match (
            is("manager") || request.header("authorization") == Some("GDB t0ken"),
            is("writer"),
            is("reader"),
        ) {
            (true, ..) => None,
            (_, true, _) if !request.path.starts_with("/rest/repositories") => None,
            (.., true) if !request.is_write() => None,
            (_, false, false) => Some(Response::text(401, "Unauthorized (HTTP status 401)")),
            _ => Some(Response::text(403, "Access is denied")),
        }
    });
    let login = |name: &str| format!("username = '{name}'\npassword = 'pw'");
    for keys in [String::new(), login("stranger"), login("writer")] {
        assert_doctor_cures(
            graphdb_entry(&server, "/", &keys),
            "credentials",
            "a login that may create repositories",
        );
    }
    for keys in [String::new(), login("reader")] {
        let entry = graphdb_entry(&server, "/repositories/mine", &keys);
        assert_doctor_cures(entry, "credentials", "a login that may read and write");
    }
    open(&graphdb_entry(&server, "/", &login("manager")));
    open(&graphdb_entry(&server, "/", "token = 'GDB t0ken'"));
    open(&graphdb_entry(&server, "/repositories/mine", &login("writer")));
}

#[test]
fn doctor_cures_graphdb_that_infers() {
    let entry = |keys| {
        let server = graphdb(|_| None);
        (graphdb_entry(&server, "/repositories/mine", keys), server)
    };
    let (inferring, _server) = entry("query_params = { infer = 'true' }");
    assert_doctor_cures(inferring, "inference", "`create = true`");
    // Both cures work. The preset applies the second by itself.
    for keys in ["query_params = { infer = 'true' }\ncreate = true", ""] {
        let (cured, _server) = entry(keys);
        open(&cured);
    }
}

#[test]
fn the_version_of_a_web_server_is_not_the_engines() {
    let server = Server::start();
    for (header, due) in [("Jetty(12.0.1)", None), ("Tiny/0.3", Some("Tiny/0.3"))] {
        server.intercept(move |request, next| next(request).with_header("Server", header));
        let entry = format!("[stores.mock]\nkind = 'sparql'\nurl = '{}'", server.url("/query"));
        assert_eq!(open(&entry).info().version.as_deref(), due);
    }
}

#[test]
fn the_cause_is_found_after_an_echo_of_the_query() {
    const CAUSE: &str = "java.util.concurrent.ExecutionException: no such join";
    let server = Server::start();
    let lease = loaded(&open(&server.entry("mock", "")), "");
    let complaints: [fn(String) -> String; 3] = [
        |query| {
            let wrappers = "java.lang.RuntimeException: ".repeat(50);
            format!(
                "SPARQL-QUERY: queryStr={query}\n{wrappers}{CAUSE}\nCaused by: {wrappers}\nCaused by: {CAUSE}"
            )
        },
        |query| format!("SPARQL-QUERY: queryStr={query}\n{CAUSE}\n\tat Join.run(Join.java:1)"),
        |_| format!("Error while querying the remote engine\n{CAUSE}"),
    ];
    for complaint in complaints {
        server.intercept(move |request, next| match request.query() {
            Some(text) if text.contains("faulty") => Response::text(500, complaint(text)),
            _ => next(request),
        });
        let text = format!("SELECT ?faulty {{\n{}}}", "?s ?p ?o .\n".repeat(150));
        assert_eq!(telling_line(&ask(&lease, &text).unwrap_err().message), CAUSE);
    }
}
