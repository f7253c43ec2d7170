//! Servers that die, stall, cut their answers or ask for patience.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use rd2::internals::finding::Kind;
use rd2::internals::server::FailureKind;

use super::*;

const FAULTY: &str = "SELECT ?faulty { ?s ?p ?faulty }";

/// A lease on a server that alters its response to [`FAULTY`].
fn faulty(settings: &str, alter: impl Fn(Response) -> Response + Send + Sync + 'static) -> (Server, Lease) {
    let server = Server::start();
    let lease = loaded(&open(&server.entry("mock", settings)), ":a :p :b .");
    server.intercept(
        move |request, next| if mentions(request, "faulty") { alter(next(request)) } else { next(request) },
    );
    server.take_log();
    (server, lease)
}

fn assert_usable(lease: &Lease) {
    assert_eq!(rows(lease, "SELECT ?o { ?s ?p ?o }"), [":b"]);
}

/// Brings the server back whenever it is down, as a supervisor would, once rd2 has had time to notice.
fn supervised<T>(server: &Server, work: impl FnOnce() -> T) -> T {
    let is_done = AtomicBool::new(false);
    std::thread::scope(|threads| {
        threads.spawn(|| {
            for _ in (0..3000).take_while(|_| !is_done.load(SeqCst)) {
                std::thread::sleep(Duration::from_millis(10));
                if server.is_down() {
                    std::thread::sleep(Duration::from_millis(500));
                    server.revive();
                }
            }
        });
        let result = work();
        is_done.store(true, SeqCst);
        result
    })
}

#[test]
fn each_broken_response_is_named_and_the_lease_goes_on() {
    type Alter = fn(Response) -> Response;
    let cases: [(Alter, FailureKind, &str); 9] = [
        (|it| it.delivered(Delivery::Cut), FailureKind::Malformed, "cut off"),
        (|it| Response { body: it.body[..30].into(), ..it }, FailureKind::Malformed, "not valid SPARQL JSON"),
        (|it| Response { body: it.body + "\nError: oops", ..it }, FailureKind::Malformed, "oops"),
        (|_| Response::new(200, "text/html", "<!DOCTYPE html><p>Sorry"), FailureKind::Skipped, "HTML page"),
        (|it| it.delivered(Delivery::Endless), FailureKind::Malformed, "max_answer"),
        (
            |_| Response::new(500, "text/html", "<body><b>NPE</b>\u{1b}[2J"),
            FailureKind::Refused,
            "Error: NPE \\u001B[2J",
        ),
        (|_| Response::text(503, "Query timed out"), FailureKind::Hang, "no answer"),
        (|_| Response::text(429, "slow down"), FailureKind::Skipped, "slow down"),
        (|it| it.with_header("X-SQL-State", "S1TAT"), FailureKind::Skipped, "partial"),
    ];
    for (alter, kind, words) in cases {
        let (_server, lease) = faulty("max_answer = '2MB'\nretries = 1", alter);
        let failure = ask(&lease, FAULTY).unwrap_err();
        assert!(failure.kind == kind && failure.message.contains(words), "{failure:?}");
        assert_usable(&lease);
    }
}

#[test]
fn a_stall_is_a_hang_only_if_it_recurs() {
    let asked = AtomicUsize::new(0);
    let stalls =
        move |it: Response| if asked.fetch_add(1, SeqCst) == 1 { it } else { it.delivered(Delivery::Stall) };
    let (_server, lease) = faulty("timeout = '1s'", stalls);
    assert_eq!(rows(&lease, FAULTY), [":b"]);
    assert_eq!(kind(ask(&lease, FAULTY)), FailureKind::Hang);
    assert_usable(&lease);
}

#[test]
fn a_stall_in_a_reduction_is_tried_once_unless_the_store_has_been_slow() {
    let asked = AtomicUsize::new(0);
    let stalls = move |it: Response| match asked.fetch_add(1, SeqCst) {
        2 | 4 => it,
        _ => it.delivered(Delivery::Stall),
    };
    let (_server, mut lease) = faulty("timeout = '1s'", stalls);
    lease.set_reducing(Some(Kind::Error));
    assert_eq!(kind(ask(&lease, FAULTY)), FailureKind::Hang);
    lease.set_reducing(None);
    assert_eq!(rows(&lease, FAULTY), [":b"]);
    lease.set_reducing(Some(Kind::Error));
    assert_eq!(rows(&lease, FAULTY), [":b"]);
    assert!(lease.slow_requests() >= 3);
}

#[test]
fn a_busy_server_is_asked_again() {
    let asked = AtomicUsize::new(0);
    let (server, lease) = faulty("", move |it| match asked.fetch_add(1, SeqCst) {
        0 => Response::text(429, "").with_header("Retry-After", "0"),
        1 => Response::text(503, "starting"),
        _ => it,
    });
    assert_eq!(rows(&lease, FAULTY), [":b"]);
    assert_eq!(server.take_log().len(), 3);
}

#[test]
fn a_query_that_kills_the_server_twice_is_a_crash_and_its_neighbours_are_not() {
    let (server, lease) = faulty("", |it| it.delivered(Delivery::Die));
    let neighbour = loaded(lease.target(), ":a :p :b .");
    supervised(&server, || {
        assert_eq!(kind(ask(&lease, FAULTY)), FailureKind::Crash);
        assert_usable(&lease);
        assert_usable(&neighbour);
    });
}

#[test]
fn while_a_crash_is_reduced_only_a_request_that_lost_the_server_beside_another_is_sent_again() {
    let (server, mut lease) = faulty("", |it| it.delivered(Delivery::Die));
    let mut neighbour = loaded(lease.target(), ":a :p :b .");
    lease.set_reducing(Some(Kind::Crash));
    neighbour.set_reducing(Some(Kind::Crash));
    assert_eq!(kind(supervised(&server, || ask(&lease, FAULTY))), FailureKind::Crash);
    assert_eq!(server.take_log().iter().filter(|request| mentions(request, "faulty")).count(), 1);

    assert_usable(&lease);
    assert_usable(&neighbour);
    let (both_are_sent, is_first) = (std::sync::Barrier::new(2), [true, true].map(AtomicBool::new));
    server.intercept(move |request, next| {
        let which = ["faulty", "innocent"].iter().position(|word| mentions(request, word));
        let is_beside_the_other = which.is_some_and(|which| is_first[which].swap(false, SeqCst));
        if is_beside_the_other {
            both_are_sent.wait();
        }
        if is_beside_the_other || which == Some(0) {
            next(request).delivered(Delivery::Die)
        } else {
            next(request)
        }
    });
    supervised(&server, || {
        std::thread::scope(|threads| {
            threads.spawn(|| assert_eq!(kind(ask(&lease, FAULTY)), FailureKind::Crash));
            assert_eq!(rows(&neighbour, "SELECT ?innocent { ?s ?p ?innocent }"), [":b"]);
        });
    });
}

#[test]
fn a_server_killed_from_outside_is_awaited_and_gets_its_data_and_writes_again() {
    let (server, mut lease) = faulty("scratch = true", |it| it);
    update(&mut lease, "INSERT DATA { :a :q :c }").unwrap();
    let loads = lease.loads();
    server.kill();
    assert_eq!(supervised(&server, || rows(&lease, "SELECT ?o { ?s ?p ?o } ORDER BY ?o")), [":b", ":c"]);
    assert_eq!(lease.loads(), loads + 1);
}

#[test]
fn a_server_that_stays_away_is_dropped() {
    let (server, lease) = faulty("wait = '200ms'", |it| it);
    server.kill();
    assert_eq!(kind(ask(&lease, FAULTY)), FailureKind::Unavailable);
    assert!(lease.target().dropped().unwrap().0.contains("did not come back"));
    assert!(lease.target().lease().is_err());
}

#[test]
fn closing_ends_a_stalled_query_and_cleans_up() {
    let (stalled, has_stalled) = std::sync::mpsc::channel();
    let (server, lease) = faulty("timeout = '1h'", move |it| {
        stalled.send(()).unwrap();
        it.delivered(Delivery::Stall)
    });
    std::thread::scope(|threads| {
        let asking = threads.spawn(|| kind(ask(&lease, FAULTY)));
        has_stalled.recv().unwrap();
        lease.target().close();
        assert_eq!(asking.join().unwrap(), FailureKind::Unavailable);
    });
    assert!(content(&server).is_empty() && lease.target().dropped().is_none());
}

#[test]
fn concurrency_is_limited_and_connections_are_kept() {
    let (running, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let seen = most.clone();
    let (server, lease) = faulty("concurrency = 2", move |it| {
        seen.fetch_max(running.fetch_add(1, SeqCst) + 1, SeqCst);
        std::thread::sleep(Duration::from_millis(2));
        running.fetch_sub(1, SeqCst);
        it
    });
    std::thread::scope(|threads| {
        for _ in 0..6 {
            threads.spawn(|| (0..20).for_each(|_| assert_eq!(rows(&lease, FAULTY), [":b"])));
        }
    });
    assert_eq!(most.load(SeqCst), 2);
    assert!(server.connections() < 10, "{}", server.connections());
}

#[test]
fn a_complaint_in_json_is_unwrapped() {
    let (_server, lease) =
        faulty("", |_| Response::new(400, "application/json", r#"{"message":"no \"such\" thing"}"#));
    assert_eq!(ask(&lease, FAULTY).unwrap_err().message, r#"HTTP 400 Bad Request: no "such" thing"#);
}
