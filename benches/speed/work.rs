//! What a campaign sends, as `rd2 gen` writes it.

use std::path::Path;
use std::process::{Command, Stdio};

/// A dataset in TriG, and the queries on it.
pub struct Work {
    pub data: String,
    pub queries: Vec<String>,
}

fn work_in(folder: &Path) -> Work {
    let mut files = Vec::from_iter(folder.join("queries").read_dir().unwrap().map(|it| it.unwrap().path()));
    files.sort();
    let read = |file: &Path| std::fs::read_to_string(file).unwrap();
    Work { data: read(&folder.join("data.trig")), queries: files.iter().map(|file| read(file)).collect() }
}

/// The rounds of `rd2 --seed 1`, each followed by its supplements.
pub fn work_of(rounds: u64) -> Vec<Work> {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_rd2"));
    command.args(["gen", "--seed", "1", "--update-num", "0", "--db-num", &rounds.to_string(), "--out"]);
    assert!(command.arg(folder.path()).stdout(Stdio::null()).status().unwrap().success());
    let mut rounds = Vec::from_iter(folder.path().read_dir().unwrap().map(|it| it.unwrap().path()));
    rounds.sort();
    let parts = rounds.iter().flat_map(|round| ["", "rare", "large"].map(|part| round.join(part)));
    parts.filter(|part| part.join("queries").is_dir()).map(|part| work_in(&part)).collect()
}
