//! Stores that are programs, and servers that are loaded offline.

use rd2::internals::server::{FailureKind, RequestError, RunId, Untestable};
use serde_json::json;

use super::*;
use crate::support::program::Workspace;

const RD2: &str = env!("CARGO_BIN_EXE_rd2");

/// In a folder that lasts, since commands run there.
fn try_open(entry: &str) -> Result<Arc<Target>, Untestable> {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap().keep();
    Target::open(&config_in(&folder, entry).unwrap()[0], &RunId::fresh(), None)
}

fn open(entry: &str) -> Arc<Target> {
    try_open(entry).unwrap()
}

fn script(body: &str) -> String {
    toml::Value::from(vec!["sh", "-c", body, RD2, "{data}", "{query}"]).to_string()
}

/// `rd2 eval`, but for what `cases` does with some texts.
fn evaluator_but(cases: &str, more: &str) -> Arc<Target> {
    let run = script(&format!(
        r#"echo 'no logger is set' >&2; case $(cat "$2") in {cases} esac; exec "$0" eval --data "$1" --query "$2""#
    ));
    open(&format!("[stores.tool]\nkind = 'command'\nrun = {run}\n{more}"))
}

#[test]
fn the_referee_as_a_command_gives_no_bug() {
    let here = Workspace::with_stores(&[format!(
        "[stores.eval]\nkind = 'command'\ndata_format = 'nquads'\n\
         run = ['{RD2}', 'eval', '--data', '{{data}}', '--query', '{{query}}']\n\
         run_update = ['{RD2}', 'eval', '--data', '{{data}}', '--update', '{{update}}']"
    )]);
    here.run("--seed 3 --db-num 1 --query-num 100 --update-num 8 --check --out run").exits(0).says("says");
    let store = &here.summary("run")["stores"]["eval"];
    assert_eq!(
        (&store["queries"], &store["updates"], &store["unsupported"]),
        (&json!(100), &json!(8), &json!([]))
    );
}

#[test]
fn the_exit_status_tells_a_refusal_from_a_crash() {
    let cases = r#"*refuse*) echo "no: $2 $MY_TOKEN" >&2; exit 1;; *panic*) exit 101;; *signal*) kill -SEGV $$;;
        *python*) printf 'Traceback (most recent call last):\n  File\nKeyError: 1\n' >&2; exit 1;;
        *garbage*) echo hello; exit 0;; *forever*) sleep 60;;"#;
    let target = evaluator_but(cases, "timeout = '1s'\nenv = { MY_TOKEN = 'hunter22' }");
    assert_eq!(target.unsupported().names().iter().map(|it| it.0).collect::<Vec<_>>(), ["updates"]);
    let lease = loaded(&target, ":a :p :b .");
    let failure = |word: &str| ask(&lease, &format!("SELECT ?{word} {{ ?{word} ?p ?o }}")).unwrap_err();
    assert_eq!(failure("refuse"), RequestError::refused("no: request.rq ***"));
    assert!(failure("python").message.starts_with("KeyError: 1\n"));
    for (word, kind) in [
        ("panic", FailureKind::Crash),
        ("signal", FailureKind::Crash),
        ("garbage", FailureKind::Malformed),
        ("forever", FailureKind::Hang),
    ] {
        assert_eq!(failure(word).kind, kind, "{word}");
    }
    assert_eq!(rows(&lease, "SELECT ?o { :a :p ?o FILTER(?o != '$(touch x); `id`') }"), [":b"]);

    let lease = loaded(&evaluator_but(cases, "crash_statuses = [1]"), "");
    assert_eq!(ask(&lease, "ASK { ?refuse ?p ?o }").unwrap_err().kind, FailureKind::Crash);
}

#[test]
fn a_command_may_build_an_index_and_read_its_query_from_standard_input() {
    let run = toml::Value::from(vec![RD2, "eval", "--data", "{dir}/index.nt", "--query", "/dev/stdin"]);
    let target = open(&format!(
        "[stores.tool]\nkind = 'command'\ndata_format = 'ntriples'\nload = 'cp {{data}} {{dir}}/index.nt'\nrun = {run}"
    ));
    assert!(!target.has_named_graphs());
    assert_eq!(rows(&loaded(&target, ":a :p :b ."), "CONSTRUCT { ?o :q ?s } { ?s :p ?o }"), [":b :q :a"]);
}

#[test]
fn a_command_that_cannot_work_is_named_with_its_cause() {
    let entry = |keys: &str| format!("[stores.tool]\nkind = 'command'\n{keys}");
    for (keys, due) in [
        ("", "it needs `run` or `serve`"),
        ("run = 'engine {query}'", "must name the data"),
        ("run = 'e {data}'\nserve = 'e'", "Remove `run`"),
        ("run = 'e {data}'\nurl = 'http://127.0.0.1:1'", "a command has no `url`"),
        ("run = 'e {data}'\ndata_format = 'hdt'", "unknown data_format `hdt`"),
    ] {
        let message = configured(&entry(keys)).unwrap_err().to_string();
        assert!(message.contains(due), "{message}");
    }
    for (keys, due) in [
        ("run = 'no-such-engine {data}'", "cannot run `no-such-engine`"),
        ("run = 'echo {data}'", "printed no SPARQL results"),
        ("serve = ['sh', '-c', 'echo starting; cat']", "not one line of JSON"),
    ] {
        let message = try_open(&entry(keys)).err().unwrap().0;
        assert!(message.contains(due), "{message}");
    }
}

const RESIDENT: &str = r#"
import json, os, subprocess, sys, time
for line in sys.stdin:
    request, reply = json.loads(line), {}
    if "load" in request:
        data = request["load"]
    elif "update" in request:
        reply = {"error": "no updates"}
    elif "?die" in request["query"]:
        print("last words", file=sys.stderr, flush=True)
        os.abort()
    elif "?forever" in request["query"]:
        time.sleep(60)
    else:
        ended = subprocess.run([sys.argv[1], "eval", "--data", data, "--query", "/dev/stdin"], input=request["query"], capture_output=True, text=True)
        reply = json.loads(ended.stdout) if ended.stdout.startswith("{") else {"graph": ended.stdout}
    print(json.dumps(reply), flush=True)
"#;

#[test]
#[ignore = "needs Python"]
fn a_process_of_the_line_protocol_is_started_again_after_a_crash_or_a_hang() {
    let serve = toml::Value::from(vec!["python3", "-c", RESIDENT, RD2]);
    let target = open(&format!("[stores.tool]\nkind = 'command'\ntimeout = '1s'\nserve = {serve}"));
    assert!(target.has_named_graphs() && !target.tests_updates());
    let lease = loaded(&target, ":a :p 'é\\n' . :g { :a :p :b }");
    let crash = ask(&lease, "ASK { ?die ?p ?o }").unwrap_err();
    assert!(crash.kind == FailureKind::Crash && crash.message.ends_with("last words"), "{crash}");
    assert_eq!(ask(&lease, "ASK { ?forever ?p ?o }").unwrap_err().kind, FailureKind::Hang);
    assert_eq!(rows(&lease, "CONSTRUCT { ?o :in ?g } { :a :p 'é\\n' GRAPH ?g { :a :p ?o } }"), [":b :in :g"]);
}

const INDEX_SERVER: &str = r#"
import http.server, os, shutil, subprocess, sys
class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        query = self.rfile.read(int(self.headers["content-length"]))
        ended = subprocess.run([sys.argv[1], "eval", "--data", "served.trig", "--query", "/dev/stdin"], input=query, capture_output=True)
        self.send_response(400 if ended.returncode else 200)
        self.send_header("content-type", "application/json" if ended.stdout.startswith(b"{") else "text/turtle")
        self.end_headers()
        self.wfile.write(ended.stdout)
shutil.copy(sys.argv[2], "served.trig")
http.server.ThreadingHTTPServer(("127.0.0.1", int(os.environ["RD2_PORT"])), Handler).serve_forever()
"#;

#[test]
#[ignore = "needs Python"]
fn a_server_that_is_loaded_offline_is_started_on_each_dataset() {
    let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
    let start = toml::Value::from(vec!["python3", "-c", INDEX_SERVER, RD2, "{dir}/index"]);
    let entry = format!(
        "[stores.indexed]\nquery = 'http://127.0.0.1:{port}'\nsend = 'direct'\nload = 'cp {{data}} {{dir}}/index'\nstart = {start}"
    );
    let config = config_in(folder.path(), &entry).unwrap().remove(0);
    let target = Target::open(&config, &RunId::fresh(), None).unwrap();
    for name in [":b", ":c"] {
        let lease = loaded(&target, &format!(":g {{ :a :p {name} }}"));
        assert_eq!(rows(&lease, "SELECT ?o { GRAPH :g { :a :p ?o } }"), [name]);
    }
    let second = Target::open(&config, &RunId::fresh(), None).err().unwrap();
    assert!(second.0.contains("another program listens"), "{second}");
    target.close();
    assert!(std::net::TcpStream::connect(("127.0.0.1", port)).is_err());
}

#[test]
#[ignore = "needs RDFLib"]
fn real_rdflib_answers_through_the_example_of_the_line_protocol() {
    let python = super::recipes::cache().join("rdflib-7.6.0/venv/bin/python");
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/rdflib_engine.py");
    let here = Workspace::with_stores(&[format!(
        "[stores.lib]\nkind = 'command'\nserve = [{python:?}, {example:?}]"
    )]);
    here.run("--seed 1 --db-num 1 --query-num 40 --no-reduce --out run").exits(0);
    let store = &here.summary("run")["stores"]["lib"];
    assert!(store["queries"] == 40 && store["bugs"].as_u64() < Some(20), "{store}");
}
