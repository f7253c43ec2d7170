//! The cases in `fixtures/cases`, through the binary.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use rd2::internals::sparql::store::read_json_results;
use rd2::internals::sparql::syntax::{Answer, read_query};

use crate::w3c::{expected, plain_comparison::agree};

/// Those that rest on a contested point, where a store that differs gets a note.
const CONTESTED: [&str; 5] = [
    "datetime-hour-24",
    "group-by-no-rows",
    "group-concat-language",
    "optional-inner-group-filter",
    "zero-path-absent-constant",
];

fn cases() -> Vec<PathBuf> {
    let entries = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/cases")).unwrap();
    let cases: Vec<_> = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
    assert!(cases.len() >= 32);
    cases
}

fn run(arguments: &[&str], case: &Path) -> Output {
    let data =
        ["data.ttl", "data.trig"].map(|name| case.join(name)).into_iter().find(|path| path.exists()).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_rd2"));
    command
        .args(arguments)
        .arg("--data")
        .arg(data)
        .arg("--query")
        .arg(case.join("query.rq"))
        .current_dir(case);
    let parameters = std::fs::read_to_string(case.join("params.txt")).unwrap_or_default();
    command.args(parameters.lines().map(|parameter| format!("--{parameter}")));
    command.output().unwrap()
}

#[test]
fn eval_gives_the_expected_answer() {
    for case in cases() {
        let answer: Answer = read_json_results(&run(&["eval"], &case).stdout).unwrap();
        let query = read_query(&case.join("query.rq")).unwrap();
        assert!(
            agree(&query, &answer, &expected::read(&case.join("expected.srj")), false),
            "{case:?}: {answer:?}"
        );
    }
}

#[test]
fn replay_blames_embedded_oxigraph_for_just_its_known_bugs() {
    for case in cases() {
        let about = std::fs::read_to_string(case.join("about.txt")).unwrap();
        let is_wrong =
            about.lines().any(|line| line.starts_with("wrong on:") && line.contains("pyoxigraph 0.5.13"));
        let is_contested =
            CONTESTED.iter().any(|name| case.file_name().unwrap().to_str().unwrap().starts_with(name));
        let output = run(&["replay"], &case);
        let text = String::from_utf8_lossy(&output.stdout).to_lowercase();
        assert_eq!(output.status.code(), Some(i32::from(is_wrong && !is_contested)), "{case:?}: {text}");
        assert_eq!(text.contains("note"), is_wrong && is_contested, "{case:?}: {text}");
    }
}
