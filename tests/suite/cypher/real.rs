//! The program against the real engines of `fixtures/stores`. Each is started once.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rd2::internals::cypher::judge::{Cypher, StoreErrorKind, isomorphic};
use rd2::internals::cypher::referee::read_graph;
use rd2::internals::cypher::store::{Connection, Database, FalkorDb, Lease, Options};
use rd2::internals::cypher::syntax::parse_query;
use rd2::internals::language::{StoreKinds, StoreUse};
use rd2::internals::server::{EndpointsFile, FailureKind, RunId, Selection, select};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::store::exercise;
use crate::stored::listed_bugs_reproduce;
use crate::support::program::{Workspace, wait_until};

const RECIPES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/stores");
const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/format-1/cypher/run");
const OTHERS: &str = "CREATE (:Customer {name: 'Ada'})";

struct Started(Child);

impl Drop for Started {
    fn drop(&mut self) {
        let _ = (kill_process(Pid::from_child(&self.0), Signal::TERM), self.0.wait());
    }
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn start(recipe: &str, scheme: &str, variables: &[(&str, String)]) -> (Started, String) {
    let (port, mut command) = (free_port(), Command::new(format!("{RECIPES}/{recipe}")));
    command.envs(variables.iter().cloned());
    let mut server =
        Started(command.args(["--port", &port.to_string()]).stdout(Stdio::null()).spawn().unwrap());
    for _ in 0..6000 {
        if TcpStream::connect(("127.0.0.1", port)).is_ok() || server.0.try_wait().unwrap().is_some() {
            break;
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    (server, format!("{scheme}://127.0.0.1:{port}"))
}

#[test]
#[ignore = "needs real servers"]
fn real_neo4j_is_tested_under_two_planners_and_only_while_it_is_empty() {
    let port = free_port();
    let (_server, url) = start("neo4j", "bolt", &[("RD2_HTTP_PORT", port.to_string())]);
    exercise(&url, Database::connect);
    let http = format!("http://127.0.0.1:{port}");
    let connect = || Database::connect(Options::new(http.parse().unwrap(), "rd2_test".into()));
    wait_until(|| connect().is_ok());
    exercise(&http, Database::connect);
    let mut impatient = connect().unwrap();
    impatient.set_timeout(Duration::from_secs(2));
    let endless =
        "UNWIND range(1, 999999) AS x UNWIND range(1, 999999) AS y WITH count(x + y) AS k CREATE ({k: k})";
    assert_eq!(impatient.run(endless, &[], true).unwrap_err().kind, StoreErrorKind::Timeout);
    assert_eq!(impatient.is_still_running(), Ok(true));
    wait_until(|| impatient.is_still_running() == Ok(false));

    let entry = |name, more| {
        format!("[stores.{name}]\nkind = 'neo4j'\nurl = '{url}'\nscratch = true\ntimeout = 30\n{more}\n")
    };
    let here =
        Workspace::with_stores(&[entry("usual", ""), entry("other", "planner = 'dp'\nruntime = 'legacy'")]);
    // A campaign's probes of features would take a cold Neo4j longer than all of this.
    here.run("gen --language cypher --seed 1 --db-num 1 --query-num 4 --update-num 1 --out cases").exits(0);
    let data = "--data cases/0000/data.cypher";
    here.run(&format!("compare usual other {data} --queries cases/0000/queries --out compared")).exits(0);
    let comparison: serde_json::Value = serde_json::from_str(&here.read("compared/comparison.json")).unwrap();
    let is_right = |query: &&serde_json::Value| query["status"] == "same" || query["right"] == "both";
    assert_eq!(comparison["queries"].as_array().unwrap().iter().filter(is_right).count(), 4, "{comparison}");
    here.run(&format!("replay --store usual {data} --query cases/0000/updates/0004.cypher"))
        .exits(0)
        .says("usual: ok");
    listed_bugs_reproduce(&here, "neo4j", "usual");

    let (mut owner, others) = (
        Database::connect(Options::new(url.parse().unwrap(), String::new())).unwrap(),
        read_graph(OTHERS).unwrap(),
    );
    owner.load(&others).unwrap();
    here.run("--store usual --out refused").exits(3).says("holds data");
    here.write("endpoints.toml", &entry("usual", "").replace(&url, &http));
    here.run("--out refused-again").exits(3).says("holds data");
    assert_eq!(isomorphic(&owner.graph().unwrap(), &others), Some(true));
}

#[test]
#[ignore = "needs real servers"]
fn real_falkordb_gives_findings_that_replay_and_keeps_other_graphs() {
    let (_server, url) = start("falkordb", "redis", &[]);
    exercise(&url, FalkorDb::connect);
    let left = "rd2_0123456789ab_0";
    let mut owner = FalkorDb::connect(Options::new(url.parse().unwrap(), left.into())).unwrap();
    let others = read_graph(OTHERS).unwrap();
    owner.load(&others).unwrap();
    let here = Workspace::with_stores(&[format!("[stores.graph]\nurl = '{url}'\n")]);
    here.write("graph.cypher", "CREATE (:A {k: 1}), (:A {k: 2})");
    here.write("sum.cypher", "MATCH (a:A) RETURN sum(a.k) AS total");
    let known = "--data graph.cypher --queries sum.cypher --baseline known.toml";
    here.run(&format!("{known} --update-baseline --out first")).exits(0);
    assert_eq!(here.bugs("first")[0]["cause"], "float-sum");
    here.run(&format!("{known} --check --out second")).exits(0);
    here.run("replay first/findings/float-sum").exits(1);
    here.run(&format!("replay {STORED}")).exits(1).says("4 of 4 ");
    assert_eq!(isomorphic(&owner.graph().unwrap(), &others), Some(true));
    assert_eq!(owner.graph_names().unwrap(), [left]);
    here.run("clean").exits(0).says(left);
    here.run("clean --run 0123456789ab").exits(0).says("removed 1");

    let mut admin = TcpStream::connect(url.trim_start_matches("redis://")).unwrap();
    admin.write_all(b"CONFIG SET requirepass hunter22\r\n").unwrap();
    admin.read_exact(&mut [0; 5]).unwrap();
    here.run("replay first/findings/float-sum").exits(3).says("NOAUTH");
    here.write("endpoints.toml", &format!("[stores.graph]\nurl = '{url}'\npassword = 'hunter22'\n"));
    here.run("--data graph.cypher --queries sum.cypher --check --out third").exits(1);
    assert_eq!(here.files_with("third", "hunter22"), [""; 0]);
}

#[test]
#[ignore = "needs real servers"]
fn real_falkordb_is_restarted_and_loaded_again_after_it_is_killed_or_ignores_a_timeout() {
    let here = Workspace::default();
    let script = format!("echo $$ > pid; TMPDIR=$PWD exec {RECIPES}/falkordb");
    let url = format!("redis://127.0.0.1:{}", free_port());
    let entry = format!("[stores.graph]\nurl = '{url}'\ntimeout = 2\nstart = ['sh', '-c', '{script}']");
    here.write("endpoints.toml", &entry);
    let endpoints_file = EndpointsFile::Named(here.path("endpoints.toml"));
    let entries = select(&Selection { endpoints_file, ..Selection::default() }, &[]).unwrap();
    let config = Cypher::configure(&entries[0], StoreUse::Cases).unwrap();
    let mut lease = Lease::new(&Cypher::open(&config, &RunId::fresh(), None, Default::default()).unwrap());
    let (graph, query) =
        (read_graph(OTHERS).unwrap(), parse_query("MATCH (n) RETURN n.name AS name").unwrap());
    let before = lease.run(&graph, &query, &query.to_string()).unwrap().unwrap();
    kill_process_group(Pid::from_raw(here.read("pid").trim().parse().unwrap()).unwrap(), Signal::KILL)
        .unwrap();
    assert_eq!(lease.run(&graph, &query, &query.to_string()), Ok(Ok(before.clone())));
    assert_eq!(lease.retried.len(), 1);

    let inner = "reduce(t = 0, y IN range(1, 99999) | t + y % 2)";
    let endless = format!("CREATE ({{k: reduce(s = 0, x IN range(1, 99999) | s + x + {inner})}})");
    let server = here.read("pid");
    lease.reducing = Some(rd2::internals::finding::Kind::Hang);
    assert_eq!(
        lease.run(&graph, &parse_query(&endless).unwrap(), &endless).unwrap_err().kind,
        FailureKind::Hang
    );
    assert_ne!(here.read("pid"), server);
    assert_eq!(lease.run(&graph, &query, &query.to_string()), Ok(Ok(before)));

    // Some of these take the server down, so they need an entry that can start it.
    drop(lease);
    listed_bugs_reproduce(&here, "falkordb", "graph");
}
