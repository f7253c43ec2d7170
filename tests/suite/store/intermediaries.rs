//! Proxies, caches, logins and limits between rd2 and a sound store.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use rd2::internals::server::{FailureKind, RequestError};

use super::*;

const ALL: &str = "SELECT ?o { ?s ?p ?o } ORDER BY ?o";

fn assert_turned_away<T: std::fmt::Debug>(result: Result<T, RequestError>, words: &str) {
    let failure = result.unwrap_err();
    assert!(failure.kind == FailureKind::Skipped && failure.message.contains(words), "{failure:?}");
}

#[test]
fn what_was_not_taken_is_no_fault_of_the_engine() {
    let server = Server::start();
    let lease = loaded(&open(&server.entry("mock", "retries = 0")), ":a :p :b .");
    for (status, body) in [(302, ""), (403, ""), (414, ""), (502, ""), (503, ""), (500, "Error D1CTX: full")]
    {
        server.intercept(move |request, next| {
            if mentions(request, "faulty") { Response::text(status, body) } else { next(request) }
        });
        assert_turned_away(ask(&lease, "SELECT ?faulty {}"), &status.to_string());
    }
    assert_eq!(ask(&lease, "SELECT ?faulty {}").unwrap_err().headline(), "over a limit of the store (D1CTX)");
    assert_eq!(rows(&lease, ALL), [":b"]);
}

#[test]
fn a_store_behind_a_refusal_is_not_up() {
    let refusals = [
        (Response::text(403, "no"), "Give a login"),
        (Response::text(302, "").with_header("Location", "/login?ticket=t1cket"), "redirect to /login)"),
        (Response::new(200, "text/html", "<form>Log in</form>"), "login page"),
        (
            Response::new(200, "application/json", r#"{"head":{"vars":["x"]},"results":{"bindings":[]}}"#),
            "cache",
        ),
    ];
    for (response, words) in refusals {
        let server = Server::start();
        let lease = loaded(&open(&server.entry("mock", "wait = '200ms'")), "");
        server.intercept(move |request, _| {
            if mentions(request, "faulty") { Response::text(502, "") } else { response.clone() }
        });
        assert_eq!(kind(ask(&lease, "SELECT ?faulty {}")), FailureKind::Unavailable);
        let reason = lease.target().dropped().unwrap().0;
        assert!(reason.contains(words), "{reason}");
    }
}

#[test]
fn a_cache_never_answers() {
    let (server, cache) = (Server::start(), Mutex::new(HashMap::new()));
    server.intercept(move |request, next| match request.query() {
        Some(text) => cache.lock().unwrap().entry(text).or_insert_with(|| next(request)).clone(),
        None => next(request),
    });
    let mut lease = open(&server.entry("mock", "scratch = true")).lease().unwrap();
    for object in [":b", ":c", ":d"] {
        let held = data(&format!(":a :p {object} ."));
        lease.load(&held).unwrap();
        assert_eq!(lease.read_back().unwrap(), *held);
        assert_eq!(rows(&lease, ALL), [object]);
    }
    assert!(server.take_log().iter().all(|request| request.header("cache-control") == Some("no-cache")));
}

#[test]
fn the_nonce_spoils_neither_a_message_nor_an_engine_without_comments() {
    let server = Server::start();
    let lease = loaded(&open(&server.entry("mock", "scratch = true")), "");
    server.intercept(|request, next| match request.query() {
        Some(text) if text.contains("faulty") => Response::text(400, format!("cannot run [{text}]")),
        _ => next(request),
    });
    for _ in 0..2 {
        let message = ask(&lease, "SELECT ?faulty {}").unwrap_err().message;
        assert!(message.ends_with("SELECT ?faulty {}]"), "{message}");
    }
    drop(lease);
    server.intercept(
        |request, next| if mentions(request, "\n#") { Response::text(400, "#?") } else { next(request) },
    );
    let lease = loaded(&open(&server.entry("mock", "")), ":a :p :b .");
    assert_eq!([rows(&lease, ALL), rows(&lease, ALL)], [[":b"], [":b"]]);
}

#[test]
fn a_write_whose_fate_is_unknown_never_lands_twice() {
    for status in [502, 503, 504] {
        let (server, seen) = (Server::start(), AtomicUsize::new(0));
        let mut lease = loaded(&open(&server.entry("mock", "scratch = true")), ":a :p :b .");
        server.intercept(move |request, next| {
            let response = next(request);
            let is_it = request.update().is_some_and(|text| text.contains("once"));
            if is_it && seen.fetch_add(1, SeqCst) == 0 { Response::text(status, "") } else { response }
        });
        let outcome = update(&mut lease, "INSERT DATA { :a :once [] }");
        assert!(outcome.as_ref().err().is_none_or(RequestError::is_inconclusive), "{outcome:?}");
        assert_eq!(rows(&lease, "SELECT ?o { :a :once ?o }").len(), usize::from(outcome.is_ok()), "{status}");
    }
}

#[test]
fn the_first_requests_survive_a_bad_gateway() {
    for disturbed in 0..12 {
        let (server, seen) = (Server::start(), AtomicUsize::new(0));
        server.intercept(move |request, next| {
            if seen.fetch_add(1, SeqCst) == disturbed { Response::text(502, "") } else { next(request) }
        });
        let target = open(&server.entry("mock", "send = 'form'"));
        assert!(target.info().update_url.is_some() && target.info().graph_store_url.is_some(), "{disturbed}");
    }
}

#[test]
fn an_update_may_succeed_with_a_redirect_or_a_page() {
    let page = Response::new(200, "text/html", "<html>Done</html>");
    let redirect = |status| Response::text(status, "").with_header("Location", "/done");
    for acknowledgement in [redirect(302), redirect(303), page] {
        let server = Server::start();
        server.intercept(move |request, next| {
            let response = next(request);
            if request.update().is_some() { acknowledgement.clone() } else { response }
        });
        let mut lease = loaded(&open(&server.entry("mock", "scratch = true")), ":a :p :b .");
        update(&mut lease, "INSERT DATA { :a :p :c }").unwrap();
        assert_eq!(rows(&lease, ALL), [":b", ":c"]);
    }
}

#[test]
fn a_login_before_writes_is_no_success() {
    let page = Response::new(200, "text/html", "<html>Log in</html>");
    for (login, words) in
        [(Response::text(302, "").with_header("Location", "/login"), "/login"), (page, "HTML")]
    {
        let server = Server::start();
        let mut lease = loaded(&open(&server.entry("mock", "updates = true")), ":a :p :b .");
        server.intercept(
            move |request, next| if request.update().is_some() { login.clone() } else { next(request) },
        );
        assert_turned_away(update(&mut lease, "INSERT DATA { GRAPH :g { :a :p :c } }"), words);
    }
}

#[test]
fn a_request_that_is_too_large_is_no_crash() {
    let server = Server::start();
    let mut lease = open(&server.entry("mock", "params = { most_bytes = 500000 }")).lease().unwrap();
    let long = Term::string("x".repeat(12 << 20));
    let triple = Triple::new(Term::iri("urn:a"), Term::iri("urn:p"), long);
    assert_turned_away(lease.load(&Arc::new([(None, triple)].into_iter().collect())), "413");

    let lease = loaded(&open(&server.entry("mock", "send = 'get'")), "");
    assert_turned_away(
        ask(&lease, &format!("SELECT ('{}' AS ?x) {{}}", "x".repeat(70_000))),
        "too long for a URL",
    );
}

#[test]
fn compressed_answers_are_read_and_turtle_names_its_charset() {
    let server = Server::start();
    server.intercept(|request, next| match request.header("content-type") {
        Some("text/turtle") => {
            next(&request.with_body(&request.body.bytes().map(char::from).collect::<String>()))
        }
        _ if request.is_write() => next(request),
        _ => next(request).delivered(Delivery::Gzip),
    });
    let lease = loaded(&open(&server.entry("mock", "")), ":a :p 'é' .");
    assert!(lease.target().info().graph_store_url.is_some());
    assert_eq!(rows(&lease, ALL), ["\"é\""]);
}

#[test]
fn retry_after_may_be_a_date() {
    let server = Server::start();
    let lease = loaded(&open(&server.entry("mock", "retries = 1")), ":a :p :b .");
    let first = std::sync::OnceLock::new();
    server.intercept(move |request, next| {
        if first.get_or_init(std::time::Instant::now).elapsed().as_secs() >= 1 {
            return next(request);
        }
        Response::text(429, "")
            .with_header("Date", "Sun, 06 Nov 1994 08:49:37 GMT")
            .with_header("Retry-After", "Sun, 06 Nov 1994 08:49:38 GMT")
    });
    server.take_log();
    assert_eq!(rows(&lease, ALL), [":b"]);
    assert_eq!(server.take_log().len(), 2);
}

#[test]
fn a_dead_proxy_is_named() {
    let place = crate::support::program::Workspace::default();
    // The name is never looked up: the request goes to the proxy.
    let mut command = place.command("doctor --endpoint a=http://store.invalid/query --store a");
    for name in ["http_proxy", "HTTP_PROXY", "no_proxy", "NO_PROXY", "all_proxy"] {
        command.env_remove(name);
    }
    let output = command.env("ALL_PROXY", format!("http://127.0.0.1:{}", free_port())).output().unwrap();
    crate::support::program::Ended::from(output).exits(3).says("Check the proxy");
}
