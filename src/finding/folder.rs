//! The output folder of a run that is under way.
//!
//! A commit first puts better examples in place and then replaces `summary.json`, which alone holds counts
//! and the rounds done. Keeping the better example twice changes nothing, so a round that dies between the
//! two is simply run again. Each part is synced before the next, so the order holds through a power cut.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::examples::Examples;
use super::files::{TEMPORARY_PREFIX, at, file_inside, inside, sync, sync_tree, write_json};
use super::notation::Naming;
use super::requests::{Recording, RequestRows, require_length, write_after};
use super::run::{Addition, REPLACED_FOLDER};
use super::trees::Trees;
use super::{
    Baseline, FINDINGS_FOLDER, FileError, Finding, Run, SUMMARY_FILE, Summary, Tally, Untested,
    finding_folder,
};
use crate::server::StoreInfo;

const LOCK_FILE: &str = ".lock";
const STAGING_FOLDER: &str = ".staging";

/// An output folder, locked for writing until this is dropped.
pub struct Folder<L: Trees> {
    path: PathBuf,
    run: Run<L>,
    baseline: Option<Baseline<L>>,
    /// Those of the round that is committed next.
    next_rows: Option<RequestRows>,
    /// Those of rounds cut short, which wait for the end of the run.
    unfinished_rows: Option<RequestRows>,
    opened: Instant,
    seconds_before: f64,
    _lock: File,
}

impl<L: Naming> Folder<L> {
    /// Starts a run in a new or empty folder.
    pub fn create(path: &Path, mut summary: Summary) -> Result<Folder<L>, FileError> {
        for feature in L::features() {
            summary.tally.features.entry(feature.name.to_owned()).or_default();
        }
        Folder::create_with(path, Run::new(summary))
    }

    /// Stores a whole run, such as a merged one, in a new or empty folder.
    pub fn create_with(path: &Path, run: Run<L>) -> Result<Folder<L>, FileError> {
        fs::create_dir_all(path)
            .map_err(|error| FileError::new(path, format!("cannot make the folder: {error}")))?;
        // Once before locking, to leave no lock file among someone's files, and once after, for a race.
        require_empty(path)?;
        let folder = Folder::holding(path, lock(path)?, run);
        require_empty(path)?;
        for (listed, examples) in folder.run.examples() {
            folder.place(&listed.id, examples)?;
        }
        write_json(path, SUMMARY_FILE, &folder.run.summary)?;
        Ok(folder)
    }

    /// Opens a stored run, to render it again.
    pub fn open(path: &Path) -> Result<Folder<L>, FileError> {
        // Reading first leaves a folder that is not ours untouched.
        Run::<L>::read(path)?;
        let lock = lock(path)?;
        let folder = Folder::holding(path, lock, Run::read(path)?);
        folder.repair()?;
        Ok(folder)
    }

    /// Opens a stored run to go on with it. Rounds that were cut short count as not done.
    pub fn resume(path: &Path) -> Result<Folder<L>, FileError> {
        let mut folder = Folder::open(path)?;
        let summary = &mut folder.run.summary;
        if !summary.sources.is_empty() {
            return Err(FileError::new(path, "is a merged run; resume its shards, then merge them again"));
        }
        // The output of the stores that rd2 starts is appended to these.
        for log in names_in(path).filter(|name| name.to_lowercase().ends_with(".log")) {
            file_inside(path, &log)?;
        }
        require_length(path, summary.recorded)?;
        summary.take_back_unfinished();
        // The files are read again, and those that no store gets are named again.
        summary.tally.untested.retain(|untested| untested.store.is_some() || untested.was_sent(L::STANDARD));
        summary.complete = false;
        summary.tally.stores.values_mut().for_each(|store| store.dropped = None);
        folder.run.follow_summary();
        Ok(folder)
    }

    fn holding(path: &Path, lock: File, run: Run<L>) -> Folder<L> {
        let seconds_before = run.summary.seconds;
        Folder {
            path: path.to_owned(),
            run,
            baseline: None,
            next_rows: None,
            unfinished_rows: None,
            opened: Instant::now(),
            seconds_before,
            _lock: lock,
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn run(&self) -> &Run<L> {
        &self.run
    }

    pub fn summary(&self) -> &Summary {
        &self.run.summary
    }

    /// Marks the findings that `baseline` knows, now and in every later commit.
    pub fn use_baseline(&mut self, baseline: Baseline<L>) -> Result<(), FileError> {
        self.run.mark_known(&baseline);
        self.baseline = Some(baseline);
        write_json(&self.path, SUMMARY_FILE, &self.run.summary)
    }

    /// Has the next commit add these rows to `requests.csv`.
    pub fn record(&mut self, rows: RequestRows) {
        self.next_rows = Some(rows);
    }

    /// Adds the rows of a run that was merged into this one.
    pub fn adopt(&mut self, recording: Recording) -> Result<(), FileError> {
        let summary = &mut self.run.summary;
        summary.recorded = write_after(&self.path, summary.recorded, |file| recording.copy_to(file))?;
        write_json(&self.path, SUMMARY_FILE, summary)
    }

    /// Adds a round, wholly or not at all; one that is already in is left out. `round` is `None` for work
    /// that is no whole round: it is shown, and taken back on resuming.
    ///
    /// Returns the ids of the findings whose example is new or better.
    pub fn commit(
        &mut self,
        round: Option<u64>,
        tally: &Tally,
        findings: Vec<Finding<L>>,
    ) -> Result<Vec<String>, FileError> {
        if round.is_some_and(|round| self.summary().rounds_done.contains(round)) {
            self.next_rows = None;
            return Ok(Vec::new());
        }
        let counts: Vec<_> = findings.iter().map(|finding| (finding.id(), finding.count)).collect();
        let mut addition = self.run.plan(tally, findings, self.baseline.as_ref());
        match round {
            Some(round) => {
                addition.summary.rounds_done.insert(round);
                addition.summary.rounds_begun.remove(&round);
            }
            None => {
                let unfinished = addition.summary.unfinished.get_or_insert_default();
                unfinished.tally.add(tally);
                if let Some(rows) = self.next_rows.take() {
                    self.unfinished_rows.get_or_insert_default().append(rows);
                }
                for (id, count) in counts {
                    *unfinished.counts.entry(id).or_default() += count;
                }
            }
        }
        self.store(addition)
    }

    /// Adds the part of a round that ends with so many of the user's queries sent.
    pub fn commit_part(
        &mut self,
        (round, queries_sent): (u64, u64),
        tally: &Tally,
        findings: Vec<Finding<L>>,
    ) -> Result<Vec<String>, FileError> {
        let mut addition = self.run.plan(tally, findings, self.baseline.as_ref());
        addition.summary.rounds_begun.insert(round, queries_sent);
        self.store(addition)
    }

    fn store(&mut self, mut addition: Addition<L>) -> Result<Vec<String>, FileError> {
        addition.summary.seconds = self.seconds();
        if let Some(rows) = self.next_rows.take() {
            addition.summary.recorded =
                write_after(&self.path, self.summary().recorded, |file| rows.copy_to(file))?;
        }
        for (id, examples) in &addition.examples {
            self.place(id, examples)?;
            self.run.replace_example(id, examples);
        }
        write_json(&self.path, SUMMARY_FILE, &addition.summary)?;
        let changed = addition.examples.keys().cloned().collect();
        self.run.accept(addition);
        Ok(changed)
    }

    /// Lists a store before it has counts. The next commit, or `finish`, stores it.
    pub fn add_store(&mut self, info: &StoreInfo, unsupported: Vec<String>) {
        self.run.summary.tally.store(info).unsupported.extend(unsupported);
    }

    /// Names what the user gave and no round will test. The next commit, or `finish`, stores it.
    pub fn add_untested(&mut self, untested: impl IntoIterator<Item = Untested>) {
        self.run.summary.tally.untested.extend(untested);
    }

    /// Keeps what is to be said of how the user's files were read. The next commit, or `finish`, stores it.
    pub fn add_remarks(&mut self, remarks: impl IntoIterator<Item = String>) {
        self.run.summary.tally.remarks.extend(remarks);
    }

    /// Records why a store is out of the run. The next commit, or `finish`, stores it.
    pub fn drop_store(&mut self, name: &str, reason: &str) {
        self.run.summary.tally.stores.entry(name.to_owned()).or_default().dropped = Some(reason.to_owned());
    }

    /// Ends the run: `complete` says whether it did all that was asked.
    pub fn finish(&mut self, complete: bool) -> Result<(), FileError> {
        self.run.summary.complete = complete;
        self.run.summary.seconds = self.seconds();
        self.end_record()?;
        write_json(&self.path, SUMMARY_FILE, &self.run.summary)?;
        for (listed, examples) in self.run.examples() {
            examples.write_record(&finding_folder(&self.path, &listed.id)?)?;
        }
        self.remove_unlisted()
    }

    /// Leaves `requests.csv` with the committed rows, and then those of the rounds that this run cut short.
    fn end_record(&mut self) -> Result<(), FileError> {
        let summary = &mut self.run.summary;
        if summary.recorded > 0 || self.unfinished_rows.is_some() {
            summary.recorded = write_after(&self.path, summary.recorded, |_| Ok(()))?;
        }
        if let (Some(rows), Some(unfinished)) = (self.unfinished_rows.take(), &mut summary.unfinished) {
            let length = write_after(&self.path, summary.recorded, |file| rows.copy_to(file))?;
            unfinished.recorded = length - summary.recorded;
        }
        Ok(())
    }

    fn seconds(&self) -> f64 {
        ((self.seconds_before + self.opened.elapsed().as_secs_f64()) * 1000.0).round() / 1000.0
    }

    /// Writes the example aside and swaps it in. Between the two renames, readers use the replaced one.
    fn place(&self, id: &str, examples: &Examples<L>) -> Result<(), FileError> {
        let target = finding_folder(&self.path, id)?;
        let staging = inside(&self.path, STAGING_FOLDER)?;
        let shelf = inside(&self.path, REPLACED_FOLDER)?;
        self.repair()?;
        examples.write(&staging)?;
        sync_tree(&staging)?;
        let findings = self.path.join(FINDINGS_FOLDER);
        for folder in [&shelf, &findings] {
            fs::create_dir_all(folder).map_err(at(folder))?;
        }
        if target.exists() {
            fs::rename(&target, shelf.join(id)).map_err(at(&target))?;
        }
        fs::rename(&staging, &target).map_err(at(&target))?;
        sync(&findings)?;
        remove_folder(&shelf)
    }

    /// Undoes what a commit that died left half done.
    fn repair(&self) -> Result<(), FileError> {
        let shelf = inside(&self.path, REPLACED_FOLDER)?;
        for id in names_in(&shelf) {
            let target = finding_folder(&self.path, &id)?;
            if !target.exists() {
                fs::rename(shelf.join(&id), &target).map_err(at(&target))?;
            }
        }
        for name in names_in(&self.path).filter(|name| name.starts_with(TEMPORARY_PREFIX)) {
            fs::remove_file(self.path.join(name)).map_err(at(&self.path))?;
        }
        remove_folder(&shelf)?;
        remove_folder(&inside(&self.path, STAGING_FOLDER)?)
    }

    /// Removes the examples of rounds that died and, run again, did not give them. A person's own copy
    /// of a finding has another name than the id inside it, and stays.
    fn remove_unlisted(&self) -> Result<(), FileError> {
        let findings = inside(&self.path, FINDINGS_FOLDER)?;
        for name in names_in(&findings) {
            let path = findings.join(&name);
            let listed = self.summary().findings.iter().any(|listed| listed.id == name);
            if !listed && Finding::<L>::read(&path).is_ok_and(|finding| finding.id() == name) {
                remove_folder(&path)?;
            }
        }
        Ok(())
    }
}

fn names_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok())
}

fn remove_folder(path: &Path) -> Result<(), FileError> {
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(FileError::new(path, error)),
        _ => Ok(()),
    }
}

/// What a run that died before its first summary left does not count.
fn require_empty(path: &Path) -> Result<(), FileError> {
    let is_leftover = |name: &str| name == LOCK_FILE || name.starts_with(TEMPORARY_PREFIX);
    let mut entries = fs::read_dir(path).map_err(at(path))?.flatten();
    if entries.all(|entry| is_leftover(&entry.file_name().to_string_lossy())) {
        return Ok(());
    }
    Err(FileError::new(
        path,
        match path.join(SUMMARY_FILE).exists() {
            true => "holds an earlier run, which rd2 never overwrites; give another --out, or --resume it",
            false => "is not empty; give --out a new or empty folder",
        },
    ))
}

/// The system releases the lock when the process ends, however it ends.
fn lock(folder: &Path) -> Result<File, FileError> {
    let path = file_inside(folder, LOCK_FILE)?;
    let file = File::options().create(true).append(true).open(&path).map_err(|error| match error.kind() {
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => FileError::new(
            folder,
            "is read-only, and rd2 writes its reports there; `rd2 merge DIR --out NEW` renders a run elsewhere",
        ),
        _ => FileError::new(&path, error),
    })?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(FileError::new(
            folder,
            "another rd2 is writing here; wait for it to end, or use another folder",
        )),
        // Some cluster file systems have no locks, and a run there is better than none.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(file),
    }
}
