//! The presets against the real servers of `fixtures/stores`.

use rd2::internals::server::{FailureKind, RunId};
use rustix::process::{Pid, Signal, kill_process_group};

use super::*;
use crate::stored::listed_bugs_reproduce;
use crate::support::program::Workspace;

const CASE: &str = ":a :p :b, 'é%41+\\\\ 😀\\n', _:x . :g { _:x :q :c } :h { :a :p 1 }";

/// The built-in entry of this name, on a free port. Its recipe leaves its process id in `folder`.
pub fn shipped(name: &str, folder: &Path) -> toml::Table {
    let file: toml::Table = include_str!("../../../fixtures/stores/recipes.toml").parse().unwrap();
    let recipe =
        file["recipe"].as_array().unwrap().iter().find(|recipe| recipe["name"].as_str() == Some(name));
    let mut entry = recipe.unwrap().as_table().unwrap().clone();
    let mut url = url::Url::parse(entry["url"].as_str().unwrap()).unwrap();
    url.set_port(Some(free_port())).unwrap();
    entry["url"] = url.as_str().into();
    let (pid, root) = (folder.join("pid"), env!("CARGO_MANIFEST_DIR"));
    let script = format!(
        "echo $$ > '{}'; exec '{root}'/fixtures/stores/{}",
        pid.display(),
        entry["start"].as_str().unwrap()
    );
    entry["start"] = vec!["sh", "-c", &script].into();
    entry.insert("scratch".into(), true.into());
    entry.retain(|key, _| !["name", "about", "needs"].contains(&key));
    entry
}

fn add_flags(entry: &mut toml::Table, flags: &str) {
    entry["start"][2] = format!("{} {flags}", entry["start"][2].as_str().unwrap()).into();
}

/// Whether DELETE/INSERT is sent, and has its effect.
fn assert_modifies(name: &str, flags: &str, folder: &Path) -> Arc<Target> {
    let mut entry = shipped(name, folder);
    add_flags(&mut entry, flags);
    let config = config_in(folder, &format!("[stores.{name}]\n{entry}")).unwrap().remove(0);
    let target = Target::open(&config, &RunId::fresh(), None).unwrap();
    let mut lease = loaded(&target, ":g { :a :p :b }");
    update(
        &mut lease,
        "DELETE { GRAPH :g { ?s :p ?o } } INSERT { GRAPH :g { ?o :q ?s } } WHERE { GRAPH :g { ?s :p ?o } }",
    )
    .unwrap();
    assert_eq!(rows(&lease, "SELECT ?s ?p ?o FROM :g { ?s ?p ?o }"), [":b :q :a"]);
    assert_eq!(rows(&lease, "ASK { ?s :q ?o }"), ["false"]);
    target
}

/// With the recipe's own flags, the engine's listed bugs are replayed too: on the same server, if it takes a second run.
fn exercise(name: &str, flags: &str) -> Arc<Target> {
    let folder = tempfile::tempdir().unwrap();
    let mut entry = shipped(name, folder.path());
    add_flags(&mut entry, flags);
    let config = config_in(folder.path(), &format!("[stores.{name}]\n{entry}")).unwrap().remove(0);
    let open = || Target::open(&config, &RunId::fresh(), None).unwrap();
    let target = open();
    assert!(
        target.info().version.as_ref().is_some_and(|it| it.starts_with(char::is_numeric)),
        "{:?}",
        target.info()
    );
    assert_eq!(
        target.info().graph_store_url.is_some(),
        !["rdflib", "blazegraph", "comunica"].contains(&name)
    );
    let assert_holds_case = |lease: &Lease| {
        assert_eq!(lease.read_back().unwrap().len(), 6);
        assert_eq!(rows(lease, "SELECT ?o { :a :p ?o FILTER(?o = 'é%41+\\\\ 😀\\n') }").len(), 1);
        assert_eq!(rows(lease, "SELECT ?g ?o { :a :p ?x GRAPH ?g { ?x :q ?o } }"), [":g :c"]);
        assert_eq!(rows(lease, "CONSTRUCT { ?s :r ?o } { GRAPH :new { ?s ?p ?o } }"), [":a :r :d"]);
        assert_eq!(rows(lease, "ASK { :a :p :d }"), ["false"]);
    };
    let mut lease = loaded(&target, ":old :p :old . :g { :old :p :old }");
    lease.load(&data(CASE)).unwrap();
    update(&mut lease, "INSERT DATA { GRAPH :new { :a :p :d } }").unwrap();
    assert_holds_case(&lease);

    let server = std::fs::read_to_string(folder.path().join("pid")).unwrap().trim().parse().unwrap();
    kill_process_group(Pid::from_raw(server).unwrap(), Signal::KILL).unwrap();
    assert_holds_case(&lease);
    drop(lease);

    let replay_listed = || {
        let listed = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/findings").join(name);
        if flags.is_empty() && listed.exists() {
            let here = Workspace::with_stores(&[format!("[stores.{name}]\n{entry}")]);
            listed_bugs_reproduce(&here, name, name);
        }
    };

    // A second run finds the server running, and must clean up after itself.
    let before = leftovers(&config).unwrap();
    let takes_second_run = target.lease().unwrap().is_confined() || entry.contains_key("create");
    if takes_second_run {
        assert_eq!(rows(&loaded(&open(), ":a :p :z ."), "SELECT ?o { ?s ?p ?o }"), [":z"]);
        assert_eq!(leftovers(&config).unwrap(), before);
        replay_listed();
    }
    target.close();
    let port = url::Url::parse(entry["url"].as_str().unwrap()).unwrap().port().unwrap();
    assert!(std::net::TcpStream::connect(("127.0.0.1", port)).is_err(), "the server still runs");
    if !takes_second_run {
        replay_listed();
    }
    target
}

#[test]
#[ignore = "needs real servers"]
fn real_fuseki() {
    assert!(!exercise("fuseki", "").keeps_blank_labels());
}

#[test]
#[ignore = "needs real servers"]
fn real_fuseki_tdb2() {
    let samples = rd2::internals::sparql::referee::rewrite_samples();
    assert_ne!(exercise("fuseki-tdb2", "").samples_read_back(), Some(&samples));
}

#[test]
#[ignore = "needs real servers"]
fn real_rdf4j() {
    assert!(exercise("rdf4j", "").keeps_blank_labels());
}

#[test]
#[ignore = "needs real servers"]
fn real_rdf4j_native() {
    exercise("rdf4j-native", "");
}

#[test]
#[ignore = "needs real servers"]
fn real_rdf4j_server_on_tomcat() {
    exercise("rdf4j", "--war");
}

#[test]
#[ignore = "needs real servers"]
fn real_virtuoso() {
    assert!(exercise("virtuoso", "").matches_by_value());
}

#[test]
#[ignore = "needs real servers"]
fn real_virtuoso_may_refuse_what_is_too_large_for_it() {
    let folder = tempfile::tempdir().unwrap();
    let lease = loaded(&assert_modifies("virtuoso", "", folder.path()), ":a :p 1 .");
    let repeated = |count, part: &str, between| {
        Vec::from_iter((0..count).map(|n: u32| part.replace('N', &n.to_string()))).join(between)
    };
    for pattern in [
        format!("?s ?p ?o FILTER (?o IN ({}))", repeated(4096, "N", ", ")),
        repeated(1024, "{ :sN :p ?o }", " UNION "),
        format!("VALUES ?o {{ 1 2 }} BIND ({} AS ?v)", repeated(512, "?o = N", " || ")),
    ] {
        let failure = ask(&lease, &format!("SELECT * {{ {pattern} }}")).unwrap_err();
        assert_eq!(failure.kind, FailureKind::Skipped, "{failure}");
        assert!(failure.headline().starts_with("over a limit of the store"), "{failure}");
    }
}

#[test]
#[ignore = "needs real servers"]
fn real_oxigraph_server() {
    exercise("oxigraph-server", "");
}

#[test]
#[ignore = "needs real servers"]
fn real_rdflib() {
    exercise("rdflib", "");
}

#[test]
#[ignore = "needs real servers"]
fn real_rdflib_takes_delete_insert_in_old_releases_too() {
    for version in ["7.6.0", "6.1.1", "5.0.0"] {
        let folder = tempfile::tempdir().unwrap();
        let target = assert_modifies("rdflib", &format!("--version {version}"), folder.path());
        assert_eq!(target.info().version.as_deref(), Some(version));
    }
}

#[test]
#[ignore = "needs real servers"]
fn real_blazegraph() {
    assert!(exercise("blazegraph", "").has_union_default());
}

#[test]
#[ignore = "needs real servers"]
fn real_comunica() {
    exercise("comunica", "");
}

#[test]
#[ignore = "needs real servers"]
fn real_comunica_says_at_once_that_an_answer_will_not_end() {
    let folder = tempfile::tempdir().unwrap();
    let lease = loaded(&assert_modifies("comunica", "", folder.path()), ":a :p :b .");
    let stalled = ask(&lease, "SELECT * { ?x (:q/:p)* ?y }").unwrap_err();
    assert!(stalled.kind == FailureKind::Refused && stalled.message.contains("stopped working"), "{stalled}");
    assert_eq!(rows(&lease, "ASK { :a :p :b }"), ["true"]);
}

#[test]
#[ignore = "needs real servers"]
fn real_comunica_is_restarted_after_a_write_that_goes_on_without_its_client() {
    let folder = tempfile::tempdir().unwrap();
    let entry = format!("[stores.comunica]\ntimeout = '1s'\n{}", shipped("comunica", folder.path()));
    let config = config_in(folder.path(), &entry).unwrap().remove(0);
    let target = Target::open(&config, &RunId::fresh(), None).unwrap();
    let data = String::from_iter((0..50).map(|number| format!(":s{number} :p :o{number} . ")));
    let mut lease = loaded(&target, &data);
    // The engine matches the triples that it inserts.
    let failure = update(&mut lease, "INSERT { _:new ?p ?o . ?o ?p ?s } WHERE { ?s ?p ?o }").unwrap_err();
    assert_eq!(failure.kind, FailureKind::Hang, "{failure}");
    assert_eq!(rows(&lease, "SELECT * { ?s ?p ?o }").len(), 50);
}
