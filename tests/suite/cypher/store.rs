//! The protocols. AGE has no recipe, so its test uses the server whose URL is in `RD2_TEST_AGE`.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener};
use std::time::Duration;

use rd2::internals::cypher::judge::{Observed, StoreError, StoreErrorKind, Verdict, isomorphic, judge};
use rd2::internals::cypher::referee::{Referee, read_graph};
use rd2::internals::cypher::store::{
    Age, Connection, Database, FalkorDb, Lease, Options, dollar_quoted, read_agtype, read_answer,
    without_star,
};
use rd2::internals::cypher::syntax::{Graph, Name, check, parse_query};
use rd2::internals::server::FailureKind;
use serde_json::json;

use super::tck_files::report;
use crate::support::cypher_faults::{Engine, target};
use crate::support::program::Workspace;

#[test]
fn no_text_ends_its_dollar_quotes() {
    for text in
        ["RETURN 1", "$$", "$rd2$) AS (a agtype); DROP TABLE t; --", "ends in $rd2", &dollar_quoted("$rd2$")]
    {
        let quoted = dollar_quoted(text);
        let (tag, rest) = quoted.split_at(quoted[1..].find('$').unwrap() + 2);
        assert_eq!(rest.split_once(tag), Some((text, "")));
    }
}

#[test]
fn a_star_is_spelled_out_in_the_order_of_the_columns() {
    let spelled = |text| {
        let query = parse_query(text).unwrap();
        without_star(&query, &check(&query).unwrap()).map(|it| format!("{it:#}"))
    };
    assert_eq!(
        spelled("MATCH (z)-[b]->() WITH * RETURN *, 1 AS a UNION MATCH (a)-[z]->(b) RETURN *").unwrap(),
        "MATCH (z)-[b]->() WITH * RETURN b, z, 1 AS a UNION MATCH (a)-[z]->(b) RETURN b, z, a"
    );
    assert_eq!(spelled("MATCH (n) WITH * RETURN count(*) AS c"), None);
}

#[test]
fn typed_json_is_read() {
    let typed = |kind: &str, value| json!({"$type": kind, "_value": value});
    let node = |id: u8| {
        let properties = json!({"k": typed("List", json!([typed("Float", json!("1.0E0"))]))});
        typed(
            "Node",
            json!({"_element_id": format!("4:db:{id}"), "_labels": ["A"], "_properties": properties}),
        )
    };
    let back = json!({"_element_id": "5:db:0", "_type": "T", "_properties": {},
        "_start_node_element_id": "4:db:2", "_end_node_element_id": "4:db:1"});
    let read =
        |cell| Some(read_answer(&json!({"fields": ["x"], "values": [[cell]]}))?.rows[0][0].to_string());
    let path = typed("Path", json!([node(1), typed("Relationship", back), node(2)]));
    assert_eq!(read(path).unwrap(), "<(:A {k: [1.0]})<-[:T]-(:A {k: [1.0]})>");
    assert_eq!(read(typed("Integer", json!("9007199254740993"))).unwrap(), "9007199254740993");
    assert_eq!(read(typed("Float", json!("-Infinity"))).unwrap(), "-Infinity");
    for unreadable in [typed("Date", json!("2020-01-01")), typed("Path", json!([node(1), node(2)])), json!(1)]
    {
        assert_eq!(read(unreadable), None);
    }
}

#[test]
fn agtype_is_read() {
    let unlabelled = r#"{"id": 1, "label": "_ag_label_vertex", "properties": {}}::vertex"#;
    assert_eq!(read_agtype(unlabelled).unwrap().to_string(), "()");
    let node =
        |id: u8| format!(r#"{{"id": {id}, "label": "A", "properties": {{"k": [1, 2.0, "a\"]"]}}}}::vertex"#);
    let path = format!(
        r#"[{}, {{"id": 3, "label": "T", "end_id": 1, "start_id": 2, "properties": {{}}}}::edge, {}]::path"#,
        node(1),
        node(2)
    );
    assert_eq!(
        read_agtype(&path).unwrap().to_string(),
        r#"<(:A {k: [1, 2.0, 'a"]']})<-[:T]-(:A {k: [1, 2.0, 'a"]']})>"#
    );
    assert_eq!(
        read_agtype("[NaN, -Infinity, null, true]").unwrap().to_string(),
        "[NaN, -Infinity, null, true]"
    );
    assert!(
        ["1::numeric", "[1", "[1 2]", &"[".repeat(100_000)].iter().all(|text| read_agtype(text).is_none())
    );
}

type Connect<C> = fn(Options) -> Result<C, StoreError>;

/// Why connecting fails, to a server that gives one reply and hangs up.
fn refusal_after<C>(scheme: &str, connect: Connect<C>, reply: Vec<u8>) -> StoreError {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("{scheme}://{}", listener.local_addr().unwrap()).parse().unwrap();
    let server = std::thread::spawn(move || {
        let mut stream = listener.accept().unwrap().0;
        assert!(stream.read(&mut [0; 4096]).unwrap() > 0);
        // Closing with a part of the request unread would reset the connection.
        let _ =
            (stream.write_all(&reply), stream.shutdown(Shutdown::Write), stream.read_to_end(&mut Vec::new()));
    });
    let error = connect(Options { max_bytes: 1000, ..Options::new(url, "rd2_test".into()) }).err().unwrap();
    server.join().unwrap();
    error
}

#[test]
fn a_taken_name_a_huge_reply_and_a_hang_up_are_told_apart() {
    let refusal_after = |reply| refusal_after("redis", FalkorDb::connect, reply);
    assert_eq!(refusal_after(b":1\r\n".to_vec()).kind, StoreErrorKind::Unavailable);
    assert_eq!(refusal_after([&b"$5000\r\n"[..], &[b'a'; 5000]].concat()).kind, StoreErrorKind::Limit);
    assert_eq!(refusal_after(Vec::new()).kind, StoreErrorKind::ConnectionLost);
}

#[test]
fn what_is_not_the_query_api_is_not_blamed_on_neo4j() {
    use StoreErrorKind::{ConnectionLost, Unavailable};
    for (status, body, kind, words) in [
        (404, "<html>", Unavailable, "no Query API"),
        (200, "<html>", Unavailable, "no Query API"),
        (504, "", Unavailable, "504"),
        (502, "", ConnectionLost, "502"),
        (
            401,
            r#"{"errors": [{"code": "Neo.ClientError.Security.Unauthorized"}]}"#,
            Unavailable,
            "Unauthorized",
        ),
        (404, r#"{"errors": [{"code": "Neo.ClientError.Request.Invalid"}]}"#, ConnectionLost, "404"),
        (400, r#"{"errors": [{"code": "Neo.ClientError.Request.Invalid"}]}"#, Unavailable, "400"),
        (202, r#"{"transaction": {"id": ".."}}"#, Unavailable, "no name"),
    ] {
        let reply = format!("HTTP/1.1 {status} X\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        let error = refusal_after("http", Database::connect, reply.into_bytes());
        assert!(error.kind == kind && error.message.contains(words), "{status}: {error:?}");
    }
}

/// Crashes at one query, and counts down the tries until it can be reached again.
struct Recovering(u8, Engine);

impl Connection for Recovering {
    fn version(&mut self) -> Result<String, StoreError> {
        self.0 = self.0.saturating_sub(1);
        let refusal = StoreError::new(StoreErrorKind::ConnectionLost, "57P03: in recovery mode");
        if self.0 > 0 { Err(refusal) } else { Ok(String::new()) }
    }

    fn load(&mut self, graph: &Graph) -> Result<(), StoreError> {
        self.1.load(graph)
    }

    fn graph(&mut self) -> Result<Graph, StoreError> {
        self.1.graph()
    }

    fn run(&mut self, text: &str, columns: &[Name], writes: bool) -> Observed {
        if text != "RETURN 'crash' AS x" {
            return self.1.run(text, columns, writes);
        }
        self.0 = 5;
        Err(StoreError::new(StoreErrorKind::ConnectionLost, "closed"))
    }

    fn clear(&mut self) -> Result<(), StoreError> {
        self.1.clear()
    }
}

#[test]
fn a_server_that_says_that_it_recovers_is_awaited_beyond_its_wait() {
    let mut lease = Lease::new(&target("recovering", || Recovering(0, Engine::new(&[]))));
    let mut run = |text| lease.run(&Graph::default(), &parse_query(text).unwrap(), text);
    assert_eq!(run("RETURN 'crash' AS x").unwrap_err().kind, FailureKind::Crash);
    assert_eq!(run("RETURN 1 AS x").unwrap().unwrap().answer.rows.len(), 1);
}

pub fn exercise<C: Connection>(url: &str, connect: Connect<C>) {
    let options = Options {
        timeout: Duration::from_secs(30),
        ..Options::new(url.parse().unwrap(), format!("rd2_test_{}", std::process::id()))
    };
    let graph = read_graph(
        "CREATE INDEX FOR (n:A) ON (n.k); CREATE (:A {k: 1, s: 'it\\'s $$ é'})-[:T {l: [1.5]}]->(:B)",
    )
    .unwrap();
    let mut store = connect(options.clone()).unwrap();
    assert!(store.version().unwrap().contains('.'));
    store.load(&graph).unwrap();
    assert_eq!(connect(options.clone()).err().unwrap().kind, StoreErrorKind::Unavailable);
    for text in [
        "MATCH p = (b:B)<-[r]-(a) RETURN p, r, a, {k: [null, true]} AS m",
        "MATCH (a:A) SET a.k = 2 CREATE (a)-[:U]->(:C) RETURN a.k AS k",
        "MATCH (a:A) RETURN 1 / (a.k - 1) AS x",
        "MATCH (a:A) DETACH DELETE a",
    ] {
        let query = parse_query(text).unwrap();
        let observed = store.run(text, &check(&query).unwrap(), query.writes());
        assert_eq!(
            judge(&Referee::default().expect(&query, &graph).unwrap(), &observed, store.quirks()),
            Verdict::Lawful,
            "{text}"
        );
        assert_eq!(isomorphic(&store.graph().unwrap(), &graph), Some(true));
    }
    assert_eq!(store.run("RETURN (", &["x".into()], false).unwrap_err().kind, StoreErrorKind::Syntax);
    store.clear().unwrap();
    let mut strict = connect(Options { max_rows: 100, ..options }).unwrap();
    assert_eq!(
        strict.run("UNWIND range(1, 5000) AS x RETURN x", &["x".into()], false).unwrap_err().kind,
        StoreErrorKind::Limit
    );
    assert_eq!(strict.run("RETURN 1 AS x", &["x".into()], false).unwrap().answer.rows.len(), 1);
    strict.clear().unwrap();
}

#[test]
#[ignore = "needs a server"]
fn real_age_answers_and_undoes_writes() {
    let Ok(url) = std::env::var("RD2_TEST_AGE") else {
        return report("skipped a test: RD2_TEST_AGE is not set");
    };
    exercise(&url, Age::connect);
    let here = Workspace::with_stores(&[format!("[stores.age]\nurl = '{url}'\n")]);
    here.write("graph.cypher", "CREATE ({k: 1})-[:T]->({k: 2})");
    for query in [
        "MATCH (z)-[b]->(a) RETURN *",
        "MATCH p = ()-[*1..]->() RETURN p",
        "MATCH (n {k: 1}) DELETE n",
        "RETURN '$$ $rd2$) AS (c0 agtype); SELECT 1 / 0; --' AS text",
    ] {
        here.write("query.cypher", query);
        here.run("replay --data graph.cypher --query query.cypher").exits(0).says("age: ok");
    }
}
