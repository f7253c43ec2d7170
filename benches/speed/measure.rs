//! Runs the binary and reads what it used from `/proc`.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

/// `/proc` counts time in these, on every Linux.
const TICKS_A_SECOND: f64 = 100.0;

#[derive(Default)]
pub struct Usage {
    pub seconds: f64,
    /// Of the rd2 process, without the embedded stores.
    pub own_cpu: f64,
    pub all_cpu: f64,
    pub own_megabytes: f64,
    /// The largest sum over rd2 and its children, sampled.
    pub all_megabytes: f64,
    pub folder_megabytes: f64,
    /// Until the output folder listed a bug of high severity.
    pub seconds_to_severe: Option<f64>,
    /// The findings that are bugs.
    pub bugs: usize,
}

impl Usage {
    pub fn of_median_time(mut runs: Vec<Usage>) -> Usage {
        runs.sort_by(|one, other| one.seconds.total_cmp(&other.seconds));
        runs.swap_remove(runs.len() / 2)
    }

    pub fn what_it_found(&self) -> String {
        let first = self.seconds_to_severe.map_or("never".into(), |it| format!("after {it:.1} s"));
        format!("{} bugs in {:.1} s, the first severe one {first}", self.bugs, self.seconds)
    }
}

/// The number in the argument `NAME=N`.
pub fn setting(name: &str) -> Option<usize> {
    std::env::args().find_map(|argument| argument.strip_prefix(name)?.strip_prefix('=')?.parse().ok())
}

/// How often each measurement is made.
pub fn repeats() -> usize {
    setting("repeats").unwrap_or(3)
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn read(pid: &str, file: &str) -> String {
    std::fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap_or_default()
}

/// From the state on.
fn stat(pid: &str) -> Vec<String> {
    read(pid, "stat").rsplit(") ").next().unwrap().split(' ').map(str::to_owned).collect()
}

fn seconds(fields: &[String]) -> f64 {
    fields.iter().map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / TICKS_A_SECOND
}

pub fn own_cpu_so_far() -> f64 {
    seconds(&stat("self")[11..13])
}

fn megabytes(pid: &str, field: &str) -> f64 {
    let status = read(pid, "status");
    let kilobytes =
        status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next()?.parse().ok());
    kilobytes.unwrap_or(0.0) / 1024.0
}

fn children(pid: &str) -> Vec<String> {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists = threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok());
    lists.collect::<String>().split_whitespace().map(str::to_owned).collect()
}

fn bytes_in(path: &Path) -> u64 {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| bytes_in(&entry.unwrap().path())).sum(),
        Err(_) => path.metadata().unwrap().len(),
    }
}

/// That of each bug which the output folder lists so far.
fn severities(out: &Path) -> Vec<Value> {
    let summary = std::fs::read(out.join("summary.json")).unwrap_or_default();
    let summary: Value = serde_json::from_slice(&summary).unwrap_or_default();
    let findings = summary["findings"].as_array().into_iter().flatten();
    findings.filter(|it| it["verdict"] == "bug").map(|it| it["severity"].clone()).collect()
}

/// `rd2 --seed 1` with these arguments, in an empty folder.
pub fn campaign(arguments: &[&str]) -> Usage {
    let (folder, start, mut usage) = (tempfile::tempdir().unwrap(), Instant::now(), Usage::default());
    let mut command = Command::new(env!("CARGO_BIN_EXE_rd2"));
    command.args(["--seed", "1", "--quiet"]).args(arguments).current_dir(&folder).stdout(Stdio::null());
    let out = folder.path().join("out");
    let mut child = command.arg("--out").arg(&out).spawn().unwrap();
    let pid = child.id().to_string();
    // Until it is waited for, a process that has ended keeps its times.
    let stat = loop {
        let fields = stat(&pid);
        if usage.seconds_to_severe.is_none() && severities(&out).contains(&"high".into()) {
            usage.seconds_to_severe = Some(start.elapsed().as_secs_f64());
        }
        if fields[0] == "Z" {
            break fields;
        }
        let resident = children(&pid).iter().chain([&pid]).map(|pid| megabytes(pid, "VmRSS:")).sum();
        usage.all_megabytes = usage.all_megabytes.max(resident);
        usage.own_megabytes = usage.own_megabytes.max(megabytes(&pid, "VmHWM:"));
        std::thread::sleep(Duration::from_millis(50));
    };
    usage.seconds = start.elapsed().as_secs_f64();
    assert!(child.wait().unwrap().success(), "rd2 {arguments:?} failed");
    usage.bugs = severities(&out).len();
    let folder_megabytes = bytes_in(folder.path()) as f64 / 1e6;
    Usage { own_cpu: seconds(&stat[11..13]), all_cpu: seconds(&stat[11..15]), folder_megabytes, ..usage }
}
