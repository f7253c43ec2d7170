//! Measures rd2 on stores with planted faults: `cargo bench --bench faults -- help`.

#[path = "../../tests/support"]
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
mod support {
    pub mod cypher_faults;
    pub mod faults;
    pub mod lawful;
    pub mod server;
}

mod alarms;
mod baseline;
mod catching;
mod cypher;
mod findings;

use std::process::ExitCode;

use rd2::internals::language::Plan;
use rd2::internals::runtime::with_deep_stack;

use support::faults::{Area, Fault, catalogue};

const USAGE: &str = "\
cargo bench --bench faults -- [MODE] [seed=N] [rounds=N] [queries=N] [sparql=1.2] [FAULT or AREA]...

  (no mode)    after how many queries each fault is caught, with and without mutation and feedback
  catch        the same with both on, which is the default of a campaign
  findings     how many findings each fault gives, how small they are, and whether pairs stay apart
  metamorphic  the optimiser faults and the lawful store under the metamorphic oracles alone
  baseline     a baseline from ten seeds on Oxigraph, against ten new seeds and each fault on Oxigraph
  lawful       100,000 queries on a store that makes every lawful choice at random
  cypher       which planted Cypher faults a default campaign catches
  cypher-lawful  a default campaign on a correct Cypher engine that meets rows in another order

With sparql=1.2 the campaigns generate SPARQL 1.2, and the faults are those of the area sparql12.
The exit code is 1 if a target is missed.";

pub struct Options {
    pub plan: Plan,
    pub faults: Vec<(Area, &'static Fault)>,
}

/// Says whether its targets were met.
type Mode = fn(&Options) -> bool;

fn read(words: &[String]) -> Result<(Mode, Options), String> {
    let mut plan = Plan { seed: 1, ..Plan::default() };
    let (mode, words): (Mode, _) = match words.first().map(String::as_str) {
        Some("catch") => (catching::by_default, &words[1..]),
        Some("cypher") => (cypher::catch, &words[1..]),
        Some("cypher-lawful") => (cypher::lawful, &words[1..]),
        Some("findings") => (findings::measure, &words[1..]),
        Some("metamorphic") => (alarms::metamorphic, &words[1..]),
        Some("baseline") => (baseline::measure, &words[1..]),
        Some("lawful") => {
            plan.rounds = Some(100);
            (alarms::lawful, &words[1..])
        }
        _ => (catching::in_every_setting, words),
    };
    let mut faults = Vec::new();
    for word in words {
        match word.split_once('=').map(|(name, value)| (name, value.parse())) {
            Some(("seed", Ok(seed))) => plan.seed = seed,
            Some(("rounds", Ok(rounds @ 1..))) => plan.rounds = Some(rounds),
            Some(("queries", Ok(queries @ 1..))) => plan.queries = queries,
            _ if word == "sparql=1.2" => plan.sparql = Some("1.2".to_owned()),
            _ => {
                let before = faults.len();
                faults.extend(
                    catalogue().filter(|(area, fault)| fault.name == word || name_of(*area) == *word),
                );
                if faults.len() == before {
                    return Err(format!("`{word}` is no mode, setting, fault or area"));
                }
            }
        }
    }
    if faults.is_empty() {
        faults = catalogue().filter(|(area, _)| (*area == Area::Sparql12) == plan.sparql.is_some()).collect();
    }
    Ok((mode, Options { plan, faults }))
}

fn name_of(area: Area) -> String {
    format!("{area:?}").to_lowercase()
}

/// The upper one of an even number; 0 of none.
fn median(values: impl IntoIterator<Item = usize>) -> usize {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_unstable();
    values.get(values.len() / 2).copied().unwrap_or(0)
}

/// Prints a figure beside its target, and passes on whether that is met.
fn target(is_met: bool, figure: String) -> bool {
    println!("{} {figure}", if is_met { "ok    " } else { "MISSED" });
    is_met
}

fn main() -> ExitCode {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    if words == ["help"] {
        println!("{USAGE}");
        return ExitCode::SUCCESS;
    }
    match read(&words) {
        Ok((mode, options)) => u8::from(!with_deep_stack(|| mode(&options)).unwrap()).into(),
        Err(problem) => {
            eprintln!("{problem}\n\n{USAGE}");
            ExitCode::from(2)
        }
    }
}
