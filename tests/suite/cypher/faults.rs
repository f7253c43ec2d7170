//! Each planted fault shows on its witness, and the judge calls it a bug.

use std::collections::BTreeSet;

use rd2::internals::cypher::judge::{Verdict, judge};
use rd2::internals::cypher::referee::{Referee, read_graph};
use rd2::internals::cypher::store::Connection;
use rd2::internals::cypher::syntax::{check, parse_query};

use crate::support::cypher_faults::{Engine, Fault, Witness, faults};

fn verdict(witness: Witness, planted: &[Fault]) -> Verdict {
    let (graph, query) = (read_graph(witness.graph).unwrap(), parse_query(witness.query).unwrap());
    let mut engine = Engine::new(planted);
    engine.load(&graph).unwrap();
    let observed = engine.run(&query.to_string(), &check(&query).unwrap(), query.writes());
    assert_eq!(engine.graph().unwrap(), graph.without_indexes(), "not undone: {query}");
    judge(&Referee::default().expect(&query, &graph).unwrap(), &observed, engine.quirks())
}

#[test]
fn each_witness_is_a_bug_under_its_fault() {
    let verdicts = faults().into_iter().map(|fault| (fault.name, verdict(fault.witness, &[fault])));
    let missed: Vec<_> = verdicts.filter(|(_, verdict)| !verdict.is_bug()).collect();
    assert!(missed.is_empty(), "{missed:?}");
}

#[test]
fn each_witness_is_lawful_without_its_fault() {
    for fault in faults() {
        let others: Vec<_> = faults().into_iter().filter(|other| other.name != fault.name).collect();
        assert_eq!(verdict(fault.witness, &[]), Verdict::Lawful, "{} without faults", fault.name);
        assert_eq!(verdict(fault.witness, &others), Verdict::Lawful, "{} under the others", fault.name);
    }
}

#[test]
fn faults_have_their_own_names_and_say_whether_they_write() {
    let mut names = BTreeSet::new();
    for fault in faults() {
        assert!(names.insert(fault.name), "{} is there twice", fault.name);
        assert_eq!(parse_query(fault.witness.query).unwrap().writes(), fault.is_write, "{}", fault.name);
    }
}

/// The benchmark's targets are counts, which would loosen if their sets grew.
#[test]
fn further_faults_stay_apart_from_those_with_a_target() {
    let count = |kind| faults().iter().filter(|fault| (fault.is_further, fault.is_write) == kind).count();
    assert_eq!([(false, false), (false, true), (true, false), (true, true)].map(count), [20, 10, 10, 10]);
}
