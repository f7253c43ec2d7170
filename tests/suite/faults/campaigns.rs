//! The quick part of the fault benchmark.

use rd2::internals::finding::Oracles;
use rd2::internals::language::Plan;
use rd2::internals::report::{Style, finding_text};

use crate::support::faults::{Base, Subject, fault, new_bugs};
use crate::support::lawful::Lawful;

fn short() -> Plan {
    Plan { seed: 1, rounds: Some(60), queries: 50, updates: Some(0), reduce: false, ..Plan::default() }
}

fn missed(names: &[&'static str], plan: &Plan) -> Vec<&'static str> {
    let is_missed =
        |name: &&str| Subject::with_faults(Base::Correct, &[fault(name)]).first_bug(plan, None).is_none();
    names.iter().copied().filter(is_missed).collect()
}

#[test]
fn a_short_campaign_catches_a_fault_of_each_area() {
    let names = [
        "optional-filter-blind",
        "filter-pushed-into-optional",
        "subtraction-from-the-right",
        "alternative-as-set",
        "second-from-ignored",
        "count-includes-unbound",
        "unbound-sorts-last",
        "lower-case-drops-tag",
    ];
    assert_eq!(missed(&names, &short()), [""; 0]);
}

#[test]
fn a_short_campaign_in_sparql_1_2_catches_its_faults() {
    let plan = Plan { sparql: Some("1.2".into()), ..short() };
    assert_eq!(missed(&["reified-triple-must-be-asserted"], &plan), [""; 0]);
}

#[test]
fn the_metamorphic_oracles_alone_catch_an_optimiser_fault() {
    let plan = Plan { oracles: Oracles::metamorphic().collect(), ..short() };
    assert_eq!(missed(&["constant-filter-dropped"], &plan), [""; 0]);
}

#[test]
fn update_faults_are_caught_and_reduced_to_three_steps() {
    let plan = Plan { queries: 10, updates: Some(50), reduce: true, ..short() };
    for name in ["where-evaluated-twice", "cache-survives-delete"] {
        let bug = Subject::with_faults(Base::Correct, &[fault(name)]).first_bug(&plan, None).expect(name);
        assert!(bug.is_reduced() && bug.case.steps.len() <= 3, "{}", finding_text(&bug, Style::Plain));
    }
}

#[test]
fn the_lawful_store_gets_no_bug() {
    let by_referee = Plan { rounds: Some(3), queries: 150, updates: Some(15), ..short() };
    let by_itself = Plan { rounds: Some(2), oracles: Oracles::metamorphic().collect(), ..short() };
    let in_1_2 = Plan { sparql: Some("1.2".into()), queries: 80, ..by_referee.clone() };
    for plan in [by_referee, by_itself, in_1_2] {
        let run = Subject::new(|| Lawful::new(1)).run(&plan, None);
        let alarms: Vec<_> = new_bugs(&run).iter().map(|bug| finding_text(bug, Style::Plain)).collect();
        assert!(alarms.is_empty(), "{}", alarms.join("\n"));
        let tally = &run.summary.tally;
        assert!(!plan.oracles.referee() || 2 * tally.firm > tally.queries);
    }
}
