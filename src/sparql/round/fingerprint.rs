//! Tells one generator from another by what it makes, since two builds can have one version.

use sha2::{Digest, Sha256};

use super::workload::{Piece, Workload};
use crate::finding::step_texts;
use crate::language::Plan;
use crate::sparql::check::Author;
use crate::sparql::generate::{Family, Feature};
use crate::sparql::judge::Sparql;
use crate::sparql::syntax::{Case, Prologue};

/// Each round draws its own productions, so several short ones show more than a long one.
const FIXED_ROUNDS: u64 = 4;
const QUERIES: u64 = 12;
const UPDATES: u64 = 3;

/// A digest of the features, of a few rounds of a fixed seed, and of how this run's round 0 begins. It is the same
/// for all shards, stores and lengths of a run.
pub fn generator_fingerprint(workload: &Workload) -> Result<String, String> {
    let mut digest = Sha256::new();
    let is_used = |feature: &Feature| workload.uses_1_2 || feature.family() != Family::Sparql12;
    Feature::all().into_iter().filter(is_used).for_each(|feature| digest.update(feature.name()));
    let fixed = Workload::new(Plan {
        sparql: workload.plan.sparql.clone(),
        queries: QUERIES,
        updates: Some(UPDATES),
        ..Plan::default()
    })?;
    for round in 0..FIXED_ROUNDS {
        add_round(&mut digest, &fixed, round, u64::MAX);
    }
    add_round(&mut digest, workload, 0, workload.queries_in(0).min(1));
    digest.update(workload.fingerprint().unwrap_or_default());
    Ok(format!("{:x}", digest.finalize()))
}

fn add_round(digest: &mut Sha256, workload: &Workload, round: u64, pieces: u64) {
    let script = workload.script(round);
    // All of the user's data is in their files' fingerprint already.
    if workload.whole.is_none() || script.author == Author::Generator {
        digest.update(script.data.to_trig(&Prologue::default()));
    }
    for (_, piece) in (0..pieces).zip(script) {
        match piece {
            Piece::Query(item) => digest.update(&item.text),
            Piece::Updates(sequence) => {
                let writes = Case { steps: sequence.steps, ..Case::default() };
                digest.update(step_texts::<Sparql>(&writes, None).concat());
            }
            Piece::Panic(_) => {}
        }
    }
}
