//! Runs `replay.sh` against servers that hold someone else's data.

use std::path::Path;
use std::process::{Command, Stdio};

use rd2::internals::sparql::record::Finding;
use rd2::internals::sparql::syntax::{Case, Step};
use tempfile::tempdir;

use super::samples::*;
use crate::support::server::{Request, Response, Server};

const THEIRS: &str = ":a :p :theirs . :g { :a :p :theirs } :h { :a :q :theirs }";

pub(super) struct Replayed {
    pub code: Option<i32>,
    pub output: String,
}

impl Replayed {
    /// What the script printed as the store's answer.
    pub fn answer(&self) -> &str {
        let after =
            self.output.split_once("The store's answer:").unwrap_or_else(|| panic!("{}", self.output)).1;
        after.split("\nExpected").next().unwrap()
    }
}

/// With nothing on the PATH but curl.
pub(super) fn replay(finding: Finding, urls: &[String], environment: &[(&str, String)]) -> Replayed {
    let root = tempdir().unwrap();
    let script = exported(&root.path().join("out"), finding).join("replay.sh");
    let tools = root.path().join("tools");
    let path = std::env::var_os("PATH").unwrap();
    std::fs::create_dir(&tools).unwrap();
    // Without /proc the script also needs the time.
    for tool in ["curl"].into_iter().chain((!Path::new("/proc/sys").exists()).then_some("date")) {
        let found = std::env::split_paths(&path).map(|folder| folder.join(tool)).find(|file| file.exists());
        std::os::unix::fs::symlink(found.expect("curl is installed"), tools.join(tool)).unwrap();
    }
    let before = tree(&root.path().join("out"));
    let mut command = Command::new("/bin/sh");
    command.arg(script).args(urls).env_clear().env("PATH", tools).envs(environment.iter().cloned());
    let output = command.current_dir(root.path().join("out")).output().unwrap();
    assert!(tree(&root.path().join("out")) == before, "the script wrote a file");
    Replayed {
        code: output.status.code(),
        output: String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    }
}

pub(super) fn shared_server() -> (Server, Vec<String>) {
    let server = Server::start();
    server.store().load(&data(THEIRS)).unwrap();
    let urls = ["/query", "/update", "/store"].map(|path| server.url(path)).to_vec();
    (server, urls)
}

pub(super) fn assert_untouched(server: &Server) {
    let content = |server: &Server| {
        let quads = "{ ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } UNION { GRAPH ?g {} }";
        server.store().query(&format!("SELECT * {{ {quads} }} ORDER BY ?g ?p")).unwrap()
    };
    assert_eq!(content(server), content(&shared_server().0));
}

/// The case's own query, where the script's checks all begin with ASK.
pub(super) fn query_under_test(request: &Request) -> Option<String> {
    request.query().filter(|text| !text.starts_with("ASK"))
}

#[test]
#[ignore = "needs curl"]
fn it_shows_the_answer_on_its_own_graphs_and_removes_them() {
    let (server, urls) = shared_server();
    let mut graphs = Vec::new();
    for given in [2, 3] {
        let replayed = replay(missing_row(), &urls[..given], &[]);
        assert_eq!(replayed.code, Some(0), "{}", replayed.output);
        assert!(replayed.answer().contains("http://example.org/b") && !replayed.output.contains("theirs"));
        assert!(replayed.output.contains("Expected:\n  ?x\n  :b\n  :b\n"), "{}", replayed.output);
        let log = server.take_log();
        assert_eq!(log.iter().any(|request| request.method == "PUT"), given == 3);
        graphs.extend(log.iter().find_map(query_under_test));
        assert_untouched(&server);
    }
    assert_ne!(graphs[0], graphs[1], "each replay has graph names of its own");
}

#[test]
#[ignore = "needs curl"]
fn it_runs_every_step_and_reads_the_state_back() {
    let (server, urls) = shared_server();
    let names = ["RD2_QUERY_URL", "RD2_UPDATE_URL", "RD2_GRAPH_STORE_URL"];
    let replayed = replay(lost_update(), &[], &names.into_iter().zip(urls.clone()).collect::<Vec<_>>());
    assert_eq!(replayed.answer().matches("put").count(), 2, "{}", replayed.output);
    assert!(!replayed.output.contains("theirs") && !replayed.output.contains("failed"));
    assert_untouched(&server);
    assert_eq!(replay(lost_update(), &urls[..2], &[]).code, Some(2));
}

#[test]
#[ignore = "needs curl"]
fn it_refuses_a_case_that_reaches_beyond_its_graphs() {
    let (server, urls) = shared_server();
    let writes = [
        "DROP ALL",
        "DELETE WHERE { ?s ?p ?o }",
        "DELETE WHERE { GRAPH ?g { ?s ?p ?o } }",
        "LOAD :a INTO GRAPH :g",
    ];
    let reads = ["DESCRIBE :a", "ASK { SERVICE :a { ?s ?p ?o } }"].map(|text| Step::Query(query(text)));
    for step in writes.map(update).into_iter().chain(reads) {
        let case = Case { data: data(":g { :a :p :b }"), steps: vec![step] };
        let replayed = replay(Finding { case, ..lost_update() }, &urls, &[]);
        assert_eq!(replayed.code, Some(2));
        assert!(replayed.output.contains("nothing is sent"), "{}", replayed.output);
    }
    assert!(server.take_log().is_empty());
}

#[test]
#[ignore = "needs curl"]
fn hostile_text_reaches_the_store_unchanged_and_runs_nothing() {
    let (server, urls) = shared_server();
    let replayed = replay(hostile(), &urls, &[]);
    assert!(
        replayed.answer().contains("$(touch owned)") && !replayed.output.contains("not found"),
        "{}",
        replayed.output
    );
    let sent = server.take_log().iter().find_map(query_under_test).unwrap();
    assert_eq!(query(&sent).body, hostile().case.query().unwrap().body);

    server.intercept(|request, next| match query_under_test(request) {
        Some(_) => Response::text(500, HOSTILE),
        None => next(request),
    });
    let replayed = replay(hostile(), &urls, &[]);
    assert!(replayed.output.contains("(HTTP status 500): </script>") && !replayed.output.contains('\u{1b}'));
    assert_untouched(&server);
}

#[test]
#[ignore = "needs curl"]
fn it_uses_the_stored_addresses_only_when_given_none_and_holds_no_secret() {
    let ((server, urls), (other, other_urls)) = (shared_server(), shared_server());
    let mut finding = missing_row();
    let store = &mut finding.store_results[0].store;
    let stored = |index: usize| Some(urls[index].replace("http://", "http://ann:hunter2@"));
    (store.query_url, store.update_url, store.graph_store_url) = (stored(0), stored(1), stored(2));
    let out = tempdir().unwrap();
    assert!(!read(exported(out.path(), finding.clone()).join("replay.sh")).contains("hunter2"));
    assert_eq!(replay(finding.clone(), &other_urls[..2], &[]).code, Some(0));
    assert!(server.take_log().is_empty() && !other.take_log().is_empty());
    assert_eq!(replay(finding, &[], &[]).code, Some(0));
    assert!(!server.take_log().is_empty() && other.take_log().is_empty());
    assert_eq!(replay(missing_row(), &[], &[]).code, Some(2));
}

#[test]
#[ignore = "needs curl"]
fn a_store_that_refuses_the_data_is_not_asked() {
    let (server, urls) = shared_server();
    server.intercept(|_, _| Response::text(403, "read-only"));
    let replayed = replay(missing_row(), &urls, &[]);
    assert_eq!(
        (replayed.code, replayed.output.trim()),
        (Some(3), "Loading failed (HTTP status 403): read-only")
    );
    assert!(server.take_log().iter().all(|request| request.query().is_none()));
}

/// Stops the recipe, which stops its server, when dropped.
struct Started(std::process::Child);

impl Drop for Started {
    fn drop(&mut self) {
        let _ = Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status();
        let _ = self.0.wait();
    }
}

#[test]
#[ignore = "needs real servers"]
fn real_oxigraph_shows_its_wrong_answer() {
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut recipe = Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/stores/oxigraph"));
    recipe.args(["--version", "0.5.13"]).env("RD2_PORT", port.to_string()).stdout(Stdio::null());
    let mut server = Started(recipe.spawn().unwrap());
    let is_up = (0..1200).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(250));
        assert!(server.0.try_wait().unwrap().is_none(), "the recipe ended");
        std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()
    });
    assert!(is_up);
    let urls = ["query", "update", "store"].map(|path| format!("http://127.0.0.1:{port}/{path}"));
    // This release gives a pair once, though both sides of the alternative link it.
    let replayed = replay(missing_row(), &urls, &[]);
    assert_eq!(replayed.answer().matches("http://example.org/b").count(), 1, "{}", replayed.output);

    let left =
        Command::new("curl").args(["-sS", "-H", "Accept: application/n-quads", &urls[2]]).output().unwrap();
    assert!(left.status.success() && left.stdout.is_empty());
}
