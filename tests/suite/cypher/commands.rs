//! The program, where it needs no server.

use crate::support::program::Workspace;

#[test]
fn what_gen_writes_eval_reads() {
    let here = Workspace::default();
    here.run("gen --language cypher --seed 1 --db-num 1 --query-num 2 --update-num 1 --out cases").exits(0);
    assert_eq!(here.list("cases/0000/queries"), ["0000.cypher", "0001.cypher"]);
    here.run("eval --data cases/0000/data.cypher --query cases/0000/updates/0002.cypher")
        .exits(0)
        .says("columns");
    here.run("features --language cypher").exits(0).says("writes: create");
}

#[test]
fn eval_prints_rows_a_graph_or_the_error() {
    let here = Workspace::default();
    here.write("set.cypher", "CREATE (:A {k: 2})");
    here.write("read.cypher", "MATCH (n) RETURN n.k AS n");
    here.write("fail.cypher", "RETURN 1 / 0");
    here.write("bad.cypher", "MATCH (n)\nRETURN m");
    let answer = here.run("eval --update set.cypher --query read.cypher").exits(0).out;
    assert_eq!(answer, "{\"columns\":[\"n\"],\"rows\":[[2]]}\n");
    here.run("eval --update set.cypher").exits(0).says("CREATE (n0:A {k: 2});");
    here.run("eval --query fail.cypher").exits(3).says("the query fails");
    here.run("eval --query bad.cypher").exits(2).says("bad.cypher: line 2, column 8");
}

#[test]
fn mistaken_settings_are_refused_before_anything_is_sent() {
    let here = Workspace::default();
    here.run("--store oxigraph,falkordb").exits(2).says("different query languages");
    here.run("--endpoint mine=rediss://127.0.0.1:1").exits(2).says("without TLS");
    here.run("--endpoint mine=redis://127.0.0.1:1 --store mine,oxigraph")
        .exits(2)
        .says("different query languages");
    for (entry, words) in [
        ("url = 'neo4j+ssc://127.0.0.1:1'\nscratch = true", "checks certificates"),
        ("kind = 'neo4j'\nurl = 'bolt://127.0.0.1:1'", "scratch = true"),
        ("kind = 'neo4j'\nurl = 'http://127.0.0.1:1'", "scratch = true"),
        ("kind = 'neo4j'\nurl = 'http://127.0.0.1:1/browser/'\nscratch = true", "http://localhost:7474"),
        ("kind = 'bolt'\nurl = 'http://127.0.0.1:1'\nscratch = true", "bolt://localhost:7687"),
        ("url = 'bolt://127.0.0.1:1'\nscratch = true\nca_file = 'ca.pem'", "needs a `url` with TLS"),
        ("kind = 'neo4j'\nurl = 'bolt://127.0.0.1:1'\nscratch = true\nplanner = 'dp MATCH'", "one word"),
        ("url = 'redis://127.0.0.1:1'\nplanner = 'dp'", "kind falkordb has no `planner`"),
        ("kind = 'embedded'\nindexes = false", "has no `indexes`"),
    ] {
        here.write("endpoints.toml", &format!("[stores.mine]\n{entry}"));
        here.run("--out run").exits(2).says(words);
    }
}

#[test]
fn doctor_takes_both_languages_and_no_password_is_shown_or_saved() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("redis://tester:hunter22@{}", listener.local_addr().unwrap());
    let server = std::thread::spawn(move || listener.incoming().take(2).for_each(drop));
    let here = Workspace::with_stores(&[format!(
        "[stores.rdf]\nkind = 'embedded'\n[stores.graph]\nurl = '{url}'\n"
    )]);
    let examined = here.run("doctor").exits(3).says("rdf\n").says("does not answer");
    let run = here.run("--store graph --out run").exits(3);
    server.join().unwrap();
    assert!(![examined.out, examined.err, run.out, run.err].concat().contains("hunter22"));
    assert_eq!(here.files_with("run", "hunter22"), [""; 0]);
}
