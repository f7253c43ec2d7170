//! A campaign against a bare replay of its queries, on one Fuseki.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::NamedTempFile;

use crate::measure::{campaign, median};
use crate::{REPEATS, Work, work_of};

const CONCURRENCY: usize = 4;

pub struct Fuseki {
    server: Child,
    url: String,
    endpoints: NamedTempFile,
}

impl Fuseki {
    pub fn start(heap: &str) -> Fuseki {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let (url, endpoints) = (format!("http://127.0.0.1:{port}/ds"), NamedTempFile::new().unwrap());
        let entry = format!(
            "[stores.fuseki]\nkind = 'fuseki'\nurl = '{url}'\ncreate = true\nconcurrency = {CONCURRENCY}\n"
        );
        std::fs::write(&endpoints, entry).unwrap();
        let server = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/stores/fuseki"))
            .args(["--port", &port.to_string()])
            .env("RD2_JAVA_OPTS", format!("-Xmx{heap}"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let fuseki = Fuseki { server, url, endpoints };
        let is_up = (0..3000).any(|_| {
            std::thread::sleep(Duration::from_millis(200));
            TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        assert!(is_up, "Fuseki did not start");
        fuseki
    }

    /// Those that make a campaign test it.
    pub fn arguments(&self) -> [&str; 2] {
        ["--endpoints", self.endpoints.path().to_str().unwrap()]
    }
}

impl Drop for Fuseki {
    fn drop(&mut self) {
        kill_process(Pid::from_child(&self.server), Signal::TERM).unwrap();
        self.server.wait().unwrap();
    }
}

/// A connection of its own, driven on the caller's thread.
struct Connection(tokio::runtime::Runtime, reqwest::Client);

impl Connection {
    fn new() -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        Connection(runtime, reqwest::Client::builder().no_proxy().build().unwrap())
    }

    fn send(&self, method: reqwest::Method, url: &str, content_type: &str, body: &str) {
        let request = self.1.request(method, url).header("Content-Type", content_type).body(body.to_owned());
        let request = request.header("Accept", "application/sparql-results+json, application/n-triples");
        drop(self.0.block_on(async { request.send().await?.bytes().await }));
    }
}

fn bare_replay(url: &str, work: &[Work]) -> f64 {
    let connections: Vec<_> = (0..CONCURRENCY).map(|_| Connection::new()).collect();
    let start = Instant::now();
    for Work { data, queries } in work {
        connections[0].send(reqwest::Method::PUT, url, "application/n-quads", data);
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

pub fn compare() {
    #[allow(deprecated, reason = "reqwest needs a provider even for plain HTTP, and rd2 has only this one")]
    drop(rustls::crypto::ring::default_provider().install_default());
    let (fuseki, work) = (Fuseki::start("1g"), work_of(10));
    let arguments = [&fuseki.arguments()[..], &["--no-reduce", "--update-num", "0"]].concat();
    // The first pair only warms the JVM up.
    let pairs = (0..=REPEATS).map(|_| (bare_replay(&fuseki.url, &work), campaign(&arguments).seconds));
    let (bare, ours): (Vec<_>, Vec<_>) = pairs.collect::<Vec<_>>().into_iter().skip(1).unzip();
    let queries = work.iter().map(|round| round.queries.len()).sum::<usize>() as f64;
    let (bare, ours) = (queries / median(bare), queries / median(ours));
    println!(
        "fuseki: {ours:.0} queries a second, bare replay {bare:.0}: {:.2} of it (target: 0.8)",
        ours / bare
    );
}
