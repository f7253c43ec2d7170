//! Output folders: where they go, how a run is summed up, `rd2 report` and `rd2 merge`.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::console::{self, counted};
use super::options::GateFlags;
use super::resume::Options;
use super::{Done, Exit, Problem, baseline};
use crate::campaign::{Plan, is_idle};
use crate::finding::{Folder, Run, Summary};
use crate::report;

const DEFAULT_PARENT: &str = "rd2-out";

/// The folder that the user named, or else a new one that is named after the time.
pub fn output_path(named: Option<&Path>) -> Result<PathBuf, Problem> {
    if let Some(path) = named {
        return Ok(path.to_owned());
    }
    let now = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
    let stamp = now.replace(['-', ':', 'Z'], "").replace('T', "-");
    let mut attempt = 1;
    loop {
        let name = if attempt == 1 { stamp.clone() } else { format!("{stamp}-{attempt}") };
        let path = Path::new(DEFAULT_PARENT).join(name);
        match fs::create_dir_all(DEFAULT_PARENT).and_then(|()| fs::create_dir(&path)) {
            Ok(()) => return Ok(path),
            Err(error) if error.kind() == ErrorKind::AlreadyExists && path.exists() => attempt += 1,
            Err(error) => {
                return Err(Problem::usage(format!("cannot make {}: {error}; give --out", path.display())));
            }
        }
    }
}

/// Renders the run, prints its closing table, and gives its exit code.
pub fn conclude(mut folder: Folder, gate: &GateFlags) -> Done {
    let mut added = None;
    if let Some(mut baseline) = baseline::read(gate)? {
        if gate.update_baseline {
            added = Some(baseline::add(&mut baseline, folder.run().findings().map(|(_, finding)| finding))?);
        }
        folder.use_baseline(baseline)?;
    }
    report::render(&folder)?;
    console::rendered(&report::closing_table(folder.run(), Some(folder.path()), console::style()));
    added.inspect(|line| console::result(line));
    let summary = folder.summary();
    if gate.check && summary.new_bugs() > 0 {
        console::error(&format!("--check fails: {}", counted(summary.new_bugs(), "new bug")));
        return Ok(Exit::Bug);
    }
    // The closing table has named the stores that were dropped.
    for name in
        summary.tally.stores.iter().filter(|(_, it)| it.dropped.is_none() && is_idle(it)).map(|it| it.0)
    {
        console::error(&format!("nothing was tested on {name}"));
    }
    let mut stores = summary.tally.stores.values();
    Ok(Exit::Untested
        .when(stores.len() == 0 || stores.any(|store| store.dropped.is_some() || is_idle(store))))
}

/// Rendering is these commands' whole job, so only `--check` makes them answer for how the runs went.
fn conclude_stored(folder: Folder, gate: &GateFlags) -> Done {
    let has_gaps = !folder.summary().complete;
    let exit = conclude(folder, gate)?;
    if gate.check && has_gaps && exit == Exit::Done {
        return Err(Problem::untested("--check does not pass a run that is not complete"));
    }
    Ok(exit.when(gate.check))
}

pub fn report(path: &Path, gate: &GateFlags) -> Done {
    conclude_stored(Folder::open(path)?, gate)
}

pub fn merge(paths: &[PathBuf], out: Option<&Path>, gate: &GateFlags) -> Done {
    baseline::read(gate)?;
    let runs = paths.iter().map(|path| Run::read(path)).collect::<Result<Vec<_>, _>>()?;
    for (index, (path, run)) in paths.iter().zip(&runs).enumerate() {
        if !run.summary.complete {
            console::warning(&format!("{} is not complete", path.display()));
        }
        let mut earlier = paths.iter().zip(&runs).take(index);
        if let Some((sibling, _)) = earlier.find(|(_, other)| differ_in_work(&other.summary, &run.summary)) {
            let (one, other) = (sibling.display(), path.display());
            console::warning(&format!("{one} and {other} are shards of one seed, but their options differ"));
        }
        for (other_path, other) in paths.iter().zip(&runs).take(index) {
            if let Some(why) = clash(&other.summary, &run.summary) {
                return Err(Problem::usage(format!("{} and {} {why}", other_path.display(), path.display())));
            }
        }
    }
    let merged = Run::merge(runs).map_err(Problem::usage)?;
    let folder = Folder::create_with(&output_path(out)?, merged)?;
    conclude_stored(folder, gate)
}

fn are_siblings(one: &Summary, other: &Summary) -> bool {
    one.seed == other.seed && one.shard.zip(other.shard).is_some_and(|(a, b)| a.count == b.count && a != b)
}

/// Paths do not count, since each machine has its own.
fn differ_in_work(one: &Summary, other: &Summary) -> bool {
    let work = |run: &Summary| {
        let Options { plan, fingerprint, .. } = serde_json::from_value(run.options.clone()).ok()?;
        Some((Plan { data: None, own_queries: None, ..plan }, fingerprint))
    };
    are_siblings(one, other) && work(one) != work(other)
}

/// What the lists of finished rounds cannot show.
fn clash(one: &Summary, other: &Summary) -> Option<&'static str> {
    let share_a_store = one.tally.stores.keys().any(|store| other.tally.stores.contains_key(store));
    if one.seed != other.seed || !share_a_store || one.options.is_null() || other.options.is_null() {
        return None;
    }
    let is_cut = |run: &Summary| run.unfinished.as_ref().is_some_and(|part| part.tally.queries > 0);

    let is_plain = one.sources.is_empty() && other.sources.is_empty();
    (is_plain && !are_siblings(one, other) && (is_cut(one) || is_cut(other)))
        .then_some("test the same rounds of one seed, which would count twice; give each run or shard once")
}
