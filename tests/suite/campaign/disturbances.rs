//! What happens between rd2 and a store is never the engine's bug, and hides none.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::program::{Ended, Misreading, Workspace, wait_until};
use crate::support::server::{Delivery, Next, Request, Response, Server};

const CAMPAIGN: &str = "--seed 1 --db-num 3 --jobs 1 --check --allow-updates --queries q --out run";
/// The number of the query under test at which a disturbance begins.
const ONSET: usize = 11;

/// A scratch store behind `disturb`, which also hears how many queries under test have arrived.
struct Setup {
    server: Arc<Server>,
    here: Workspace,
}

impl Setup {
    fn new(has_fault: bool) -> Self {
        let engine = if has_fault { Misreading::new("UCASE", "LCASE") } else { Misreading::new("\0", "") };
        let server = Arc::new(Server::over(Arc::new(engine)));
        let here =
            Workspace::with_stores(&[server.entry("mock", "scratch = true\nwait = '1s'\nretries = 1")]);
        for number in 0..21 {
            let value = if number == ONSET - 1 { "UCASE('Oak')".to_owned() } else { number.to_string() };
            let query = format!("SELECT ?s ?p ({value} AS ?tested) {{ ?s ?p ?o FILTER(isIRI(?s)) }}");
            here.write(&format!("q/{number:02}.rq"), &query);
        }
        here.write("q/u1.ru", "INSERT DATA { <urn:s> <urn:p> [] }");
        here.write("q/u2.ru", "INSERT DATA { <urn:s> <urn:q> 1 }");
        here.write("q/u3.ru", "DELETE WHERE { ?s <urn:q> ?o }");
        Setup { server, here }
    }

    fn run(&self, disturb: impl Fn(&Request, Next, &Server) -> Response + Send + Sync + 'static) -> Ended {
        let (tested, server) = (AtomicUsize::new(0), Arc::downgrade(&self.server));
        self.server.intercept(move |request, next| {
            let is_tested = request.query().is_some_and(|text| text.contains("?tested"));
            let so_far = tested.fetch_add(is_tested.into(), Ordering::SeqCst) + usize::from(is_tested);
            match server.upgrade() {
                Some(server) if so_far >= ONSET => disturb(request, next, &server),
                _ => next(request),
            }
        });
        self.here.run(CAMPAIGN)
    }

    fn summary(&self) -> Value {
        self.here.summary("run")
    }
}

/// True for the first `times` calls.
fn first(times: usize) -> impl Fn() -> bool + Send + Sync {
    let calls = AtomicUsize::new(0);
    move || calls.fetch_add(1, Ordering::SeqCst) < times
}

/// The run ends complete, with no bug on a sound store and just the one on a faulty store. Returns what the
/// sound store's run says that it saw.
fn passes<D>(disturbance: impl Fn() -> D) -> String
where
    D: Fn(&Request, Next, &Server) -> Response + Send + Sync + 'static,
{
    let faulty = Setup::new(true);
    faulty.run(disturbance()).exits(1);
    let bugs = faulty.here.bugs("run");
    assert!(matches!(&bugs[..], [bug] if bug["constructs"] == json!(["string", "ucase"])), "{bugs:?}");
    assert_eq!(bugs[0]["count"], 3);

    let sound = Setup::new(false);
    sound.run(disturbance()).exits(0);
    let summary = sound.summary();
    assert_eq!((&summary["complete"], &summary["queries"]), (&json!(true), &json!(63)), "{summary}");
    assert_eq!(
        (&summary["updates"], &summary["stores"]["mock"]["bugs"]),
        (&json!(9), &json!(0)),
        "{summary}"
    );
    summary["stores"]["mock"]["disturbances"].to_string()
}

fn loses_the_store(response: fn() -> Response, words: &str) {
    let setup = Setup::new(false);
    setup.run(move |_, _, _| response()).exits(3).says(words);
    let summary = setup.summary();
    assert!(summary["complete"] == false && summary["stores"]["mock"]["dropped"].is_string(), "{summary}");
    assert_eq!(setup.here.bugs("run"), [] as [Value; 0]);
}

#[test]
fn a_store_that_fails_every_request_is_out_of_reach() {
    loses_the_store(|| Response::text(403, "no"), "403");
    loses_the_store(|| Response::text(302, "").with_header("Location", "/login"), "302");
    loses_the_store(|| Response::new(200, "text/html", "<html><body>Sign in</body></html>"), "HTML");
    loses_the_store(|| Response::text(500, "the proxy is broken"), "500");
}

#[test]
fn a_store_that_comes_to_refuse_all_data_has_no_bug_in_loading_some() {
    let setup = Setup::new(false);
    let is_full = |request: &Request, next: Next, _: &Server| match request.is_write() {
        true => Response::text(500, "no space left"),
        false => next(request),
    };
    setup.run(is_full).exits(3).says("even one triple").says("no space left");
    assert_eq!(setup.here.bugs("run"), [] as [Value; 0]);
}

#[test]
fn a_cache_gives_no_stale_answer() {
    passes(|| {
        let cache = std::sync::Mutex::new(std::collections::HashMap::new());
        move |request: &Request, next: Next, _: &Server| match request.query() {
            Some(text) => cache.lock().unwrap().entry(text).or_insert_with(|| next(request)).clone(),
            None => next(request),
        }
    });
}

#[test]
fn a_wipe_is_noticed_and_the_round_played_again() {
    let seen = passes(|| {
        let once = first(1);
        move |request: &Request, next: Next, server: &Server| {
            if once() {
                server.store().update("DROP ALL").unwrap();
            }
            next(request)
        }
    });
    assert!(seen.contains("wipe"), "{seen}");
}

#[test]
fn one_failure_of_a_gateway_or_a_server_gets_another_try() {
    let kinds: [fn(&Request) -> bool; 3] =
        [|it| it.query().is_some(), |it| it.update().is_some(), |it| it.method == "PUT"];
    for (status, is_hit) in [502, 500].into_iter().flat_map(|status| kinds.map(|kind| (status, kind))) {
        let seen = passes(|| {
            let once = first(1);
            move |request: &Request, next: Next, _: &Server| match is_hit(request) && once() {
                true => Response::text(status, "try later"),
                false => next(request),
            }
        });
        assert_ne!(seen, "{}", "{status}");
    }
}

#[test]
fn a_write_whose_acknowledgement_is_lost_is_not_applied_twice() {
    let seen = passes(|| {
        let once = first(1);
        move |request: &Request, next: Next, _: &Server| {
            let response = next(request);
            let is_hit = request.update().is_some_and(|text| text.contains("<urn:p>")) && once();
            if is_hit { Response::text(503, "busy") } else { response }
        }
    });
    assert!(seen.contains("503"), "{seen}");
}

#[test]
fn a_lagging_replica_is_waited_for() {
    let seen = passes(|| {
        let lags = first(12);
        let (replica, writes) = std::sync::mpsc::channel::<(Request, u16, Instant)>();
        let behind = Arc::new(AtomicUsize::new(0));
        let applied = behind.clone();
        std::thread::spawn(move || {
            for (request, port, arrived) in writes {
                std::thread::sleep(Duration::from_millis(100).saturating_sub(arrived.elapsed()));
                resend(&request, port);
                applied.fetch_sub(1, Ordering::SeqCst);
            }
        });
        move |request: &Request, next: Next, server: &Server| {
            let is_new_write = request.is_write() && request.header("x-replica").is_none();
            if !is_new_write || !lags() && behind.load(Ordering::SeqCst) == 0 {
                return next(request);
            }
            behind.fetch_add(1, Ordering::SeqCst);
            replica.send((request.clone(), server.port(), Instant::now())).unwrap();
            Response::text(204, "")
        }
    });
    assert_ne!(seen, "{}");
}

fn resend(request: &Request, port: u16) {
    use std::io::{Read, Write};
    let Request { method, path, parameters, body, .. } = request;
    let (kind, length) = (request.header("content-type").unwrap_or("text/plain"), body.len());
    let Ok(mut stream) = std::net::TcpStream::connect(("127.0.0.1", port)) else { return };
    let head =
        format!("X-Replica: 1\r\nConnection: close\r\nContent-Type: {kind}\r\nContent-Length: {length}");
    let _ = write!(stream, "{method} {path}?{parameters} HTTP/1.1\r\n{head}\r\n\r\n{body}");
    let _ = stream.read_to_end(&mut Vec::new());
}

#[test]
fn another_writer_s_triple_is_neither_a_bug_nor_saved() {
    const INSERT: &str = "INSERT DATA { <urn:x:confidential> <urn:x:pay> 1 }";
    let once = || {
        let once = first(1);
        move |request: &Request, next: Next, server: &Server| {
            if once() {
                server.store().update(INSERT).unwrap();
            }
            next(request)
        }
    };
    assert!(passes(once).contains("another writer"));

    let setup = Setup::new(false);
    let always = |request: &Request, next: Next, server: &Server| {
        server.store().update(INSERT).unwrap();
        next(request)
    };
    setup.run(always).exits(3).says("nothing else writes");
    assert_eq!(setup.here.files_with("run", "confidential"), [] as [String; 0]);
}

#[test]
fn a_read_only_store_whose_data_changes_is_given_up() {
    let setup = Setup::new(false);
    setup.here.write("endpoints.toml", &setup.server.entry("mock", "read_only = true"));
    setup.here.write("d.ttl", "<urn:a> <urn:b> 1 .");
    setup.server.store().update("INSERT DATA { <urn:a> <urn:b> 1 }").unwrap();
    let server = Arc::downgrade(&setup.server);
    setup.server.intercept(move |request, next| {
        if request.query().is_some_and(|text| text.contains("(15 AS ?tested)")) {
            let insert = "INSERT DATA { <urn:x:confidential> <urn:b> 1 }";
            server.upgrade().unwrap().store().update(insert).unwrap();
        }
        next(request)
    });
    setup.here.run("--data d.ttl --queries q --check --out run").exits(3).says("data changed");
    assert_eq!(setup.here.bugs("run"), [] as [Value; 0]);
    assert_eq!(setup.here.files_with("run", "confidential"), [] as [String; 0]);
}

#[test]
fn long_literals_are_not_held_against_a_store() {
    let server = Server::start();
    let here = Workspace::with_stores(&[server.entry("mock", "max_answer = '32KB'")]);
    let triple = |number| format!("<urn:s{number}> <urn:p> '{number}{}' .\n", "x".repeat(2000));
    here.write("d.ttl", &(0..50).map(triple).collect::<String>());
    here.write("q.rq", "SELECT * { ?s ?p ?o }");
    here.run("--data d.ttl --queries q.rq --check --out run").exits(0);
    assert_eq!(here.summary("run")["stores"]["mock"]["firm"], 1);
}

#[test]
fn a_crash_that_a_reduction_runs_into_is_a_finding() {
    let server = Arc::new(Server::over(Arc::new(Misreading::new("UCASE", "LCASE"))));
    let weak = Arc::downgrade(&server);
    server.intercept(move |request, next| {
        let text = request.query().unwrap_or_default();
        if !text.contains("STRLEN") || text.contains("UCASE") {
            return next(request);
        }
        let server = weak.upgrade().unwrap();
        std::thread::spawn(move || {
            wait_until(|| server.is_down());
            std::thread::sleep(Duration::from_millis(100));
            server.revive();
        });
        Response::text(200, "").delivered(Delivery::Die)
    });
    let here = Workspace::with_stores(&[server.entry("mock", "scratch = true")]);
    here.write("d.ttl", "<urn:a> <urn:b> 'Oak' .");
    here.write("q.rq", "SELECT (STRLEN(?o) AS ?n) (UCASE(?o) AS ?u) { ?s ?p ?o }");
    here.run("--data d.ttl --queries q.rq --out run").exits(0);
    let kinds: Vec<_> = here.bugs("run").iter().map(|bug| bug["kind"].to_string()).collect();
    assert!(kinds.contains(&"\"crash\"".into()) && kinds.contains(&"\"wrong-result\"".into()), "{kinds:?}");
}

#[test]
#[ignore = "starts Fuseki"]
fn real_fuseki_that_is_restarted_in_mid_run_gives_the_bugs_of_an_undisturbed_run() {
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let start = || {
        let mut recipe =
            std::process::Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/stores/fuseki"));
        recipe.env("RD2_PORT", port.to_string());
        recipe.stdout(std::process::Stdio::null()).stderr(std::process::Stdio::null());
        Stopped(recipe.spawn().unwrap())
    };
    let entry = format!(
        "[stores.fuseki]\nkind = 'fuseki'\nurl = 'http://127.0.0.1:{port}/ds'\nscratch = true\nwait = '2m'"
    );
    let here = Workspace::with_stores(&[entry]);
    let campaign = "--seed 1 --db-num 4 --query-num 100";
    let fuseki = start();
    wait_until(|| here.command("doctor").status().unwrap().success());
    here.run(&format!("{campaign} --out calm")).exits(0);

    let running = here.start(&format!("{campaign} --out restarted"));
    wait_until(|| here.path("restarted/summary.json").exists() && here.summary("restarted")["queries"] != 0);
    drop(fuseki);
    let _fuseki = start();
    running.wait().exits(0);
    let summary = here.summary("restarted");
    assert!(
        summary["complete"] == true && summary["stores"]["fuseki"]["disturbances"] != json!({}),
        "{summary}"
    );
    let bugs =
        |run| here.bugs(run).iter().map(|bug| (bug["id"].clone(), bug["count"].clone())).collect::<Vec<_>>();
    assert!(!bugs("calm").is_empty());
    assert_eq!(bugs("restarted"), bugs("calm"));
}

/// A recipe that is stopped when this is dropped.
struct Stopped(std::process::Child);

impl Drop for Stopped {
    fn drop(&mut self) {
        kill_process(Pid::from_child(&self.0), Signal::TERM).unwrap();
        self.0.wait().unwrap();
    }
}
