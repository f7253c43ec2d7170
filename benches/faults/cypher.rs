//! The planted Cypher faults, and the lawful Cypher engine, under a default campaign.

use rd2::internals::finding::Shard;
use rd2::internals::language::Plan;

use crate::support::cypher_faults::{Engine, Fault, Shuffling, campaign, faults, target};
use crate::{Options, target as figure};

/// Round by round, each on the faults that are not caught yet. A shorter round sends the first of the same
/// queries, so the rounds are first played with a tenth of them.
pub fn catch(options: &Options) -> bool {
    let whole = Plan { reduce: false, updates: Some(options.plan.updates()), ..options.plan.clone() };
    let with_target = |fault: Fault| (fault, target(fault.name, move || Engine::new(&[fault])));
    let (mut left, count) =
        (Vec::from_iter(faults().into_iter().map(with_target)), whole.rounds.unwrap_or(1));
    for plan in [Plan { queries: whole.queries / 10, ..whole.clone() }, Plan { updates: Some(0), ..whole }] {
        for index in 0..count {
            if left.is_empty() {
                break;
            }
            let targets = left.iter().map(|(_, target)| target.clone()).collect();
            let (run, _) = campaign(targets, &plan, Some(Shard { index, count }));
            left.retain(|(fault, _)| {
                let bugs = run.summary.tally.stores[fault.name].bugs;
                if bugs > 0 {
                    let kind = if fault.is_write { "writing" } else { "reading" };
                    println!(
                        "{kind} {:45} round {index} of {} queries: {bugs} wrong",
                        fault.name, plan.queries
                    );
                }
                bugs == 0
            });
        }
    }
    let left = Vec::from_iter(left.into_iter().map(|(fault, _)| fault));
    left.iter().for_each(|fault| println!("{:53} not caught", fault.name));
    let tally = |is_write: bool, is_further: bool| {
        let is_counted = |fault: &&Fault| fault.is_write == is_write && fault.is_further == is_further;
        let all = faults().iter().filter(is_counted).count();
        (all - left.iter().filter(is_counted).count(), all)
    };
    let met = [("reading", false, 18), ("writing", true, 9)].map(|(word, is_write, least)| {
        let (caught, all) = tally(is_write, false);
        figure(caught >= least, format!("{caught} of {all} {word} faults are caught (at least {least})"))
    });
    for (word, is_write) in [("reading", false), ("writing", true)] {
        let (caught, all) = tally(is_write, true);
        println!("{caught} of {all} further {word} faults are caught");
    }
    met == [true; 2]
}

pub fn lawful(options: &Options) -> bool {
    let seed = options.plan.seed;
    let (run, _) = campaign(vec![target("lawful", move || Shuffling::new(seed))], &options.plan, None);
    let store = &run.summary.tally.stores["lawful"];
    run.findings().for_each(|(listed, it)| println!("{}\n{}{}\n", listed.id, it.case.data, it.case.steps[0]));
    figure(
        store.bugs == 0,
        format!("{} bugs in {} queries and {} writes", store.bugs, store.queries, store.updates),
    )
}
