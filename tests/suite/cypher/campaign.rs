//! Campaigns on engines in this process.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use rd2::internals::cypher::generate::Measure;
use rd2::internals::cypher::judge::{Observed, StoreError, StoreErrorKind};
use rd2::internals::cypher::store::{Connection, Lease, Options};
use rd2::internals::cypher::syntax::{Graph, Name, parse_query};
use rd2::internals::finding::{Kind, Oracle, Oracles, Verdict};
use rd2::internals::language::Plan;

use crate::support::cypher_faults::{Engine, Shuffling, campaign, faults, target, target_with};
use crate::support::program::Workspace;

fn small() -> Plan {
    Plan { seed: 1, rounds: Some(1), queries: 30, updates: Some(4), ..Plan::default() }
}

/// A correct engine behind something that changes the text, or fails with the error that it gives.
struct Behind {
    engine: Engine,
    front: fn(&str) -> Result<String, StoreErrorKind>,
    refuses: fn(&Graph) -> bool,
    is_down: bool,
}

fn behind(front: fn(&str) -> Result<String, StoreErrorKind>) -> impl Fn() -> Behind {
    move || Behind { engine: Engine::new(&[]), front, refuses: |_| false, is_down: false }
}

fn refusing(refuses: fn(&Graph) -> bool) -> impl Fn() -> Behind {
    move || Behind { refuses, ..behind(|text| Ok(text.into()))() }
}

impl Connection for Behind {
    fn version(&mut self) -> Result<String, StoreError> {
        match std::mem::take(&mut self.is_down) {
            true => Err(StoreError::new(StoreErrorKind::ConnectionLost, "refused")),
            false => self.engine.version(),
        }
    }

    fn load(&mut self, graph: &Graph) -> Result<(), StoreError> {
        if (self.refuses)(graph) {
            return Err(StoreError::new(StoreErrorKind::Syntax, "no"));
        }
        self.engine.load(graph)
    }

    fn graph(&mut self) -> Result<Graph, StoreError> {
        self.engine.graph()
    }

    fn run(&mut self, text: &str, columns: &[Name], writes: bool) -> Observed {
        let text = (self.front)(text);
        self.is_down = text == Err(StoreErrorKind::ConnectionLost);
        self.engine.run(&text.map_err(|kind| StoreError::new(kind, "no"))?, columns, writes)
    }

    fn clear(&mut self) -> Result<(), StoreError> {
        self.engine.clear()
    }
}

fn own(here: &Workspace, graph: &str, query: &str) -> Plan {
    here.write("graph.cypher", graph);
    here.write("query.cypher", query);
    let (data, own_queries) = (vec![here.path("graph.cypher")], vec![here.path("query.cypher")]);
    Plan { data, own_queries, allow_updates: true, updates: None, ..small() }
}

#[test]
fn lawful_engines_get_no_bug_from_any_oracle() {
    let stores = || vec![target("one", || Shuffling::new(1)), target("other", || Shuffling::new(2))];
    for oracles in [Oracles::default(), Oracles::all().filter(|it| *it != Oracle::Referee).collect()] {
        let (run, _) = campaign(stores(), &Plan { oracles, ..small() }, None);
        let tally = &run.summary.tally;
        assert!(run.summary.complete && (tally.queries, tally.updates) == (30, 4), "{tally:?}");
        assert!(tally.stores.values().all(|store| store.bugs + store.undecided == 0), "{tally:?}");
    }
}

#[test]
fn a_planted_fault_in_reads_and_one_in_writes_end_as_findings_with_exports() {
    for is_write in [false, true] {
        let (fault, here) =
            (faults().into_iter().find(|it| it.is_write == is_write).unwrap(), Workspace::default());
        let plan = own(&here, fault.witness.graph, fault.witness.query);
        let (run, folder) = campaign(vec![target("faulty", move || Engine::new(&[fault]))], &plan, None);
        let (listed, finding) = run.findings().next().expect(fault.name);
        assert!(listed.verdict == Verdict::Bug && finding.is_reduced(), "{finding:?}");
        let read = |name| {
            std::fs::read_to_string(folder.path().join("findings").join(&listed.id).join(name)).unwrap()
        };
        assert_eq!(read("scenario.feature").contains("When executing query"), !finding.private);
        assert_eq!(read("replay.sh").contains(":rollback"), !finding.private);
    }
}

#[test]
fn a_generated_failure_is_reduced_and_drawn() {
    let forgets_optional = behind(|text| Ok(text.replace("OPTIONAL MATCH", "MATCH")));
    let (run, folder) =
        campaign(vec![target("faulty", forgets_optional)], &Plan { updates: Some(0), ..small() }, None);
    let (_, finding) = run.findings().next().unwrap();
    let query = &finding.case.steps[0];
    assert!(query.to_string().contains("OPTIONAL MATCH") && Measure::of(query).clauses <= 3, "{query}");
    assert!(std::fs::read_to_string(folder.path().join("report.html")).unwrap().contains(">OPTIONAL<"));
}

#[test]
fn a_lacking_feature_is_skipped_and_made_up_for() {
    let lacks =
        behind(|text| if text.contains("UNWIND") { Err(StoreErrorKind::Syntax) } else { Ok(text.into()) });
    let (run, _) = campaign(vec![target("dialect", lacks)], &small(), None);
    let store = &run.summary.tally.stores["dialect"];
    assert!(store.unsupported.contains("unwind") && store.skipped > 0, "{store:?}");
    assert_eq!((store.queries, store.updates, store.bugs), (30, 4, 0));
}

#[test]
fn a_crash_and_a_hang_are_findings_and_the_round_goes_on() {
    let fragile = behind(|text| match text {
        _ if text.contains("777") => Err(StoreErrorKind::ConnectionLost),
        _ if text.contains("888") => Err(StoreErrorKind::Timeout),
        _ => Ok(text.into()),
    });
    let here = Workspace::default();
    let plan = own(&here, "CREATE ()", "RETURN 777 AS x; RETURN 888 AS x; RETURN 1 AS x");
    let (run, _) = campaign(vec![target("fragile", fragile)], &plan, None);
    let mut kinds: Vec<_> = run.findings().map(|(_, finding)| finding.signature.kind).collect();
    kinds.sort();
    assert_eq!((kinds, run.summary.tally.queries), (vec![Kind::Crash, Kind::Hang], 3));
}

#[test]
fn a_timeout_in_a_reduction_is_tried_once_unless_the_store_has_been_slow() {
    static ASKED: AtomicUsize = AtomicUsize::new(0);
    let slow = behind(|text| match text.contains("888") && ![2, 4].contains(&ASKED.fetch_add(1, SeqCst)) {
        true => Err(StoreErrorKind::Timeout),
        false => Ok(text.into()),
    });
    let (mut lease, text) = (Lease::new(&target("slow", slow)), "RETURN 888 AS x");
    let answers = [Some(Kind::Error), None, Some(Kind::Error)].map(|reducing| {
        lease.reducing = reducing;
        lease.run(&Graph::default(), &parse_query(text).unwrap(), text).is_ok()
    });
    assert_eq!((answers, ASKED.load(SeqCst)), ([false, true, true], 5));
}

#[test]
fn slow_tries_use_up_the_budget_of_reduction() {
    static SENT: AtomicUsize = AtomicUsize::new(0);
    // This engine ignores its time limit, and every request takes a quarter of none.
    let [usual, slow] = [Duration::from_secs(60), Duration::ZERO].map(|timeout| {
        let faulty = behind(|text| {
            SENT.fetch_add(1, SeqCst);
            Ok(text.replace("OPTIONAL MATCH", "MATCH"))
        });
        let store = target_with("faulty", faulty, |usual| Options { timeout, ..usual });
        let (run, _) = campaign(vec![store], &Plan { updates: Some(0), ..small() }, None);
        assert!(run.findings().next().is_some());
        SENT.swap(0, SeqCst)
    });
    assert!(slow < usual, "{slow} requests, and {usual} of usual speed");
}

#[test]
fn a_refused_graph_is_a_finding_unless_the_store_refuses_all() {
    static IS_FULL: AtomicBool = AtomicBool::new(false);
    static HAS_REFUSED: AtomicUsize = AtomicUsize::new(0);
    fn is_marked(graph: &Graph) -> bool {
        graph.to_string().contains("777")
    }
    let refuses_one = refusing(is_marked);
    let refuses_all = refusing(|graph| IS_FULL.fetch_or(is_marked(graph), SeqCst) || is_marked(graph));
    let refuses_twice = refusing(|graph| {
        (is_marked(graph) || HAS_REFUSED.load(SeqCst) > 0) && HAS_REFUSED.fetch_add(1, SeqCst) < 2
    });
    let here = Workspace::default();
    let plan = own(&here, "CREATE ({k: 777})", "RETURN 1 AS x");
    let stores = vec![target("one", refuses_one), target("all", refuses_all), target("twice", refuses_twice)];
    let (run, _) = campaign(stores, &plan, None);
    let [one, all, twice] = ["one", "all", "twice"].map(|name| &run.summary.tally.stores[name]);
    assert!(twice.bugs == 0 && twice.disturbances.keys().any(|what| what.contains("one node")), "{twice:?}");
    assert!(one.bugs == 1 && one.dropped.is_none(), "{one:?}");
    assert!(all.bugs == 0 && all.dropped.as_ref().is_some_and(|why| why.contains("one node")), "{all:?}");
}

#[test]
fn a_wrong_answer_that_does_not_recur_is_no_finding() {
    static HAS_FAILED: AtomicBool = AtomicBool::new(false);
    let once = behind(|text| match text.contains("777") && !HAS_FAILED.swap(true, SeqCst) {
        true => Ok(text.replace("777", "778")),
        false => Ok(text.into()),
    });
    let here = Workspace::default();
    let (run, _) = campaign(vec![target("once", once)], &own(&here, "CREATE ()", "RETURN 777 AS x"), None);
    let store = &run.summary.tally.stores["once"];
    assert_eq!((run.findings().count(), store.bugs, store.disturbances.len()), (0, 0, 1));
}

#[test]
fn the_stores_own_answers_show_a_fault_without_the_referee() {
    let here = Workspace::default();
    let plan = own(&here, "CREATE ({k: 1}), ({k: 2})", "MATCH (n) WHERE n.k < 2 RETURN n.k AS k");
    let faulty = || target("faulty", behind(|text| Ok(text.replace(" < ", " <= "))));
    let (run, _) = campaign(vec![faulty()], &Plan { oracles: Oracle::Rewrite.into(), ..plan.clone() }, None);
    assert_eq!(run.findings().next().unwrap().1.oracle, Oracle::Rewrite);
    let stores = vec![faulty(), target("right", || Engine::new(&[]))];
    let (run, _) = campaign(stores, &Plan { oracles: Oracle::Differential.into(), ..plan }, None);
    assert!(run.findings().next().unwrap().1.is_undecided());
}

#[test]
fn writes_that_were_asked_for_and_not_sent_leave_the_run_incomplete() {
    let here = Workspace::default();
    for (updates, untested) in [(Some(4), vec!["--update-num"]), (None, vec![])] {
        let plan = Plan { updates, ..own(&here, "CREATE (:A)", "MATCH (a) RETURN count(*) AS n") };
        let (run, _) = campaign(vec![target("one", || Engine::new(&[]))], &plan, None);
        assert_eq!(Vec::from_iter(run.summary.tally.untested.iter().map(|it| &it.name)), untested);
        assert_eq!(run.summary.complete, untested.is_empty());
    }
}
