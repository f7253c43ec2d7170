//! A campaign against a bare replay of its queries, on one server.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::NamedTempFile;

use crate::measure::{Usage, campaign, median, repeats};
use crate::work::{Work, work_of};

const CONCURRENCY: usize = 4;

pub struct Recipe {
    name: &'static str,
    /// Of its dataset.
    path: &'static str,
    /// Where under that a PUT replaces the dataset.
    data_path: &'static str,
}

pub const FUSEKI: Recipe = Recipe { name: "fuseki", path: "/ds", data_path: "" };
pub const RDF4J: Recipe =
    Recipe { name: "rdf4j", path: "/rdf4j-server/repositories/rd2", data_path: "/statements" };

pub struct Server {
    process: Child,
    url: String,
    endpoints: NamedTempFile,
}

impl Server {
    pub fn start(Recipe { name, path, .. }: &Recipe, heap: &str) -> Server {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let (url, endpoints) = (format!("http://127.0.0.1:{port}{path}"), NamedTempFile::new().unwrap());
        let entry = format!(
            "[stores.{name}]\nkind = '{name}'\nurl = '{url}'\ncreate = true\nconcurrency = {CONCURRENCY}\n"
        );
        std::fs::write(&endpoints, entry).unwrap();
        let process = Command::new(format!("{}/fixtures/stores/{name}", env!("CARGO_MANIFEST_DIR")))
            .args(["--port", &port.to_string()])
            .env("RD2_JAVA_OPTS", format!("-Xmx{heap}"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let server = Server { process, url, endpoints };
        let is_up = (0..3000).any(|_| {
            std::thread::sleep(Duration::from_millis(200));
            TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        assert!(is_up, "{name} did not start");
        server
    }

    /// Those that make a campaign test it.
    pub fn arguments(&self) -> [&str; 2] {
        ["--endpoints", self.endpoints.path().to_str().unwrap()]
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        kill_process(Pid::from_child(&self.process), Signal::TERM).unwrap();
        self.process.wait().unwrap();
    }
}

/// A connection of its own, driven on the caller's thread.
struct Connection(tokio::runtime::Runtime, reqwest::Client);

impl Connection {
    fn new() -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        Connection(runtime, reqwest::Client::builder().no_proxy().build().unwrap())
    }

    fn send(&self, method: reqwest::Method, url: &str, content_type: &str, body: &str) -> bool {
        let request = self.1.request(method, url).header("Content-Type", content_type).body(body.to_owned());
        let request = request.header("Accept", "application/sparql-results+json, application/n-triples");
        self.0.block_on(async { request.send().await?.error_for_status()?.bytes().await }).is_ok()
    }
}

fn bare_replay(recipe: &Recipe, url: &str, work: &[Work]) -> f64 {
    let connections: Vec<_> = (0..CONCURRENCY).map(|_| Connection::new()).collect();
    let start = Instant::now();
    for Work { data, queries } in work {
        let data_url = format!("{url}{}", recipe.data_path);
        assert!(connections[0].send(reqwest::Method::PUT, &data_url, "application/trig", data));
        let next = AtomicUsize::new(0);
        std::thread::scope(|scope| {
            for connection in &connections {
                scope.spawn(|| {
                    while let Some(query) = queries.get(next.fetch_add(1, Ordering::Relaxed)) {
                        connection.send(reqwest::Method::POST, url, "application/sparql-query", query);
                    }
                });
            }
        });
    }
    start.elapsed().as_secs_f64()
}

pub fn compare(recipe: &Recipe) {
    #[allow(deprecated, reason = "reqwest needs a provider even for plain HTTP, and rd2 has only this one")]
    drop(rustls::crypto::ring::default_provider().install_default());
    let (server, work) = (Server::start(recipe, "1g"), work_of(10));
    let run = |more: &[&str]| campaign(&[&server.arguments()[..], &["--update-num", "0"], more].concat());
    // This only warms the JVM up.
    bare_replay(recipe, &server.url, &work);
    let turn = |_| (bare_replay(recipe, &server.url, &work), (run(&["--no-reduce"]), run(&[])));
    let (bare, (unreduced, reduced)): (Vec<_>, (Vec<_>, Vec<_>)) = (0..repeats()).map(turn).unzip();
    let queries = work.iter().map(|part| part.queries.len()).sum::<usize>() as f64;
    let (name, bare) = (recipe.name, queries / median(bare));
    println!("{name}: a bare replay sends {bare:.0} queries a second");
    for (how, runs, target) in [("without", unreduced, 0.8), ("with", reduced, 0.7)] {
        let run = Usage::of_median_time(runs);
        let (ours, found) = (queries / run.seconds, run.what_it_found());
        println!("{name}: {how} reduction {ours:.0}: {:.2} of it (target: {target}); {found}", ours / bare);
    }
}
