//! `replay.sh` checks a store as rd2 does, sends what rd2 sent, and leaves nothing behind.

use std::process::{Command, Stdio};
use std::sync::{Mutex, mpsc};

use rd2::internals::server::Sending;
use rd2::internals::sparql::record::Finding;
use rd2::internals::sparql::syntax::Case;
use tempfile::tempdir;

use super::replay::{assert_untouched, query_under_test, replay, shared_server};
use super::samples::*;
use crate::support::server::{Request, Response};

fn is_destructive(request: &Request) -> bool {
    ["PUT", "DELETE"].contains(&request.method.as_str())
}

#[test]
#[ignore = "needs curl"]
fn a_graph_store_that_ignores_the_graph_is_never_written_to() {
    let (server, urls) = shared_server();
    server.intercept(|request, next| match request.path.as_str() {
        "/store" => next(&Request { parameters: "default".into(), ..request.clone() }),
        _ => next(request),
    });
    let without_updates = [urls[0].clone(), server.url("/nowhere"), urls[2].clone()];
    for (finding, urls, code) in [
        (missing_row(), &urls[..], 0),
        (lost_update(), &urls[..], 3),
        (missing_row(), &without_updates[..], 3),
    ] {
        let replayed = replay(finding, urls, &[]);
        assert_eq!(replayed.code, Some(code), "{}", replayed.output);
        assert!(!replayed.output.contains("theirs"));
        assert!(server.take_log().iter().all(|request| request.path != "/store" || request.method == "GET"));
        assert_untouched(&server);
    }
}

#[test]
#[ignore = "needs curl"]
fn a_store_without_updates_is_loaded_through_its_graph_store() {
    let (server, mut urls) = shared_server();
    urls[1] = server.url("/nowhere");
    let replayed = replay(missing_row(), &urls, &[]);
    assert_eq!(replayed.code, Some(0), "{}", replayed.output);
    assert!(replayed.answer().contains("example.org/b") && server.take_log().iter().any(is_destructive));
    assert_untouched(&server);
}

/// Without each `keyword` and the IRI after it.
fn without(text: &str, keyword: &str) -> String {
    let mut parts = text.split(&format!("{keyword} <")).map(str::to_owned).collect::<Vec<_>>();
    parts[1..].iter_mut().for_each(|part| *part = part.split_once('>').unwrap().1.to_owned());
    parts.concat()
}

#[test]
#[ignore = "needs curl"]
fn a_store_that_does_not_keep_to_a_dataset_clause_is_not_sent_the_case() {
    for ignored in ["FROM", "USING"] {
        let (server, urls) = shared_server();
        server.intercept(move |request, next| {
            let bare = |text: String| without(&without(&text, &format!("{ignored} NAMED")), ignored);
            match (request.query(), request.update()) {
                (Some(text), _) => next(&request.with_query(&bare(text))),
                (_, Some(text)) => next(
                    &request.with_header("Content-Type", "application/sparql-update").with_body(&bare(text)),
                ),
                _ => next(request),
            }
        });
        let replayed = replay(lost_update(), &urls, &[]);
        assert_eq!(replayed.code, Some(3), "{}", replayed.output);
        assert_has(&replayed.output, &["The case is not sent", ignored]);
        assert!(!replayed.output.contains("theirs") && !server.take_log().iter().any(is_destructive));
        assert_untouched(&server);
    }
}

#[test]
#[ignore = "needs curl"]
fn a_load_that_fails_half_way_is_removed() {
    let (server, urls) = shared_server();
    server.intercept(|request, next| {
        match request.method == "PUT" && request.parameters.contains("padding") {
            true => Response::text(415, "no"),
            false => next(request),
        }
    });
    assert_eq!(replay(missing_row(), &urls, &[]).code, Some(3));
    assert_eq!(server.take_log().iter().filter(|request| request.method == "PUT").count(), 2);
    assert_untouched(&server);
}

#[test]
#[ignore = "needs curl"]
fn a_graph_that_outlives_its_drop_is_deleted_or_named() {
    let (server, urls) = shared_server();
    server.intercept(|request, next| match request.update() {
        Some(text) if text.starts_with("DROP") => Response::text(204, ""),
        _ => next(request),
    });
    assert_eq!(replay(missing_row(), &urls, &[]).code, Some(0));
    assert_untouched(&server);
    let replayed = replay(missing_row(), &urls[..2], &[]);
    assert_eq!(replayed.code, Some(3));
    assert_has(&replayed.output, &[":0:default> may still be in the store"]);
}

#[test]
#[ignore = "needs curl"]
fn signals_end_it_only_after_it_has_cleaned_up() {
    let out = tempdir().unwrap();
    let script = exported(out.path(), missing_row()).join("replay.sh");
    for signal in ["HUP", "TERM"] {
        let (server, urls) = shared_server();
        let (sender, receiver) = mpsc::channel::<u32>();
        let (receiver, process) = (Mutex::new(receiver), std::sync::OnceLock::new());
        // Once during the query, and again at every step of the clean-up.
        server.intercept(move |request, next| {
            let is_drop = request.update().is_some_and(|text| text.starts_with("DROP"));
            if is_drop || query_under_test(request).is_some() {
                let id = process.get_or_init(|| receiver.lock().unwrap().recv().unwrap());
                Command::new("sh").args(["-c", &format!("kill -{signal} {id}")]).status().unwrap();
            }
            next(request)
        });
        let mut child =
            Command::new("/bin/sh").arg(&script).args(&urls).stdout(Stdio::null()).spawn().unwrap();
        sender.send(child.id()).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_untouched(&server);
    }
}

#[test]
#[ignore = "needs curl"]
fn it_sends_as_rd2_sent_and_past_any_proxy_to_loopback() {
    const FORM: &str = "application/x-www-form-urlencoded; charset=utf-8";
    let ((server, urls), (proxy, _)) = (shared_server(), shared_server());
    for (send, query_type, update_type) in [
        (None, Some(FORM), FORM),
        (Some(Sending::Get), None, FORM),
        (Some(Sending::Direct), Some("application/sparql-query"), "application/sparql-update"),
    ] {
        let case = Case::of_query(data(":a :p \"é\" ."), query("SELECT ?x { ?x :p \"é\" }"));
        let mut finding = Finding { case, ..missing_row() };
        let store = &mut finding.store_results[0].store;
        (store.query_url, store.send) = (Some(urls[0].clone()), send);
        store.query_params = vec![("infer".into(), "a &*'é".into()), ("timeout".into(), "{timeout}s".into())];
        store.update_params = vec![("commit".into(), "now".into())];
        let environment = [("http_proxy", proxy.url("")), ("RD2_TIMEOUT", "50".to_owned())];
        let replayed = replay(finding, &urls, &environment);
        assert!(replayed.answer().contains("http://example.org/a"), "{}", replayed.output);
        for request in server.take_log() {
            let (media_type, parameter) = (request.header("content-type"), |name| request.parameter(name));
            match request.path.as_str() {
                "/query" => {
                    assert_eq!((media_type, request.method == "GET"), (query_type, query_type.is_none()));
                    assert_eq!(
                        [parameter("infer").unwrap(), parameter("timeout").unwrap()],
                        ["a &*'é", "52s"]
                    );
                }
                "/update" => {
                    assert_eq!((media_type, parameter("commit")), (Some(update_type), Some("now".into())))
                }
                _ if request.method == "PUT" => assert_eq!(media_type, Some("text/turtle; charset=utf-8")),
                _ => {}
            }
        }
        assert!(proxy.take_log().is_empty());
    }
}

#[test]
#[ignore = "needs curl"]
fn a_users_text_goes_as_it_was_written() {
    const BODY: &str = "{ :a   :p ?x # mine \u{202E}\r\n}";
    let (server, urls) = shared_server();
    let written_text = Some(format!("PREFIX : <http://example.org/> select ?x {BODY}"));
    let case = Case::of_query(data(":a :p :b ."), query("SELECT ?x { :a :p ?x }"));
    replay(Finding { case, written_text, original: None, ..missing_row() }, &urls, &[]);
    assert_has(&server.take_log().iter().find_map(query_under_test).unwrap(), &[BODY, "FROM <urn:rd2:"]);
}

#[test]
#[ignore = "needs curl"]
fn a_stores_control_characters_are_printed_as_escapes() {
    let (server, urls) = shared_server();
    server.intercept(|request, next| match query_under_test(request) {
        Some(_) => Response::text(500, "a\rb\u{9B}c\u{202E}d\u{202E}\u{1}é*\\n\r\nnext"),
        None => next(request),
    });
    let escaped = "a\\u000Db\\u009Bc\\u202Ed\\u202E\\u0001é*\\n\nnext";
    assert_has(&replay(missing_row(), &urls, &[]).output, &[escaped]);
}

#[test]
#[ignore = "needs shellcheck"]
fn real_shellcheck_passes_the_scripts() {
    let private = Finding { private: true, ..missing_row() };
    for finding in [missing_row(), lost_update(), hostile(), disagreement(None), private] {
        let out = tempdir().unwrap();
        let script = exported(out.path(), finding).join("replay.sh");
        let output = Command::new("shellcheck").arg(script).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
}
