use std::fs;
use std::path::Path;

use rd2::internals::finding::*;
use rd2::internals::report::{Style, closing_table, render};
use rd2::internals::sparql::record::Finding;
use rd2::internals::sparql::syntax::Case;
use rd2::internals::sparql::{Folder, Run};
use tempfile::tempdir;

use super::samples::*;

/// Round `number` of an imagined campaign. Its example of the missing row gets smaller until round 40.
fn round(number: u64) -> Vec<Finding> {
    let mut row = Finding { origin: Origin { round: number, step: 3 }, count: 2, ..missing_row() };
    let bystanders: String = (number..40).map(|index| format!(":a :r :n{index} .")).collect();
    row.case.data = data(&format!(":a :p :b . :a :q :b . {bystanders}"));
    [row].into_iter().chain((number % 2 == 1).then(|| crash("boom"))).collect()
}

fn commit(folder: &mut Folder, rounds: impl IntoIterator<Item = u64>) {
    for number in rounds {
        folder.commit(Some(number), &tally(10), round(number)).unwrap();
    }
}

fn plain_run(rounds: u64) -> Run {
    let out = tempdir().unwrap();
    commit(&mut new_folder(out.path()), 0..rounds);
    Run::read(out.path()).unwrap()
}

/// All that must not depend on the order of rounds.
fn results(run: &Run) -> String {
    format!("{:#?}\n{:#?}", run.summary.tally, run.findings().collect::<Vec<_>>())
}

fn error<T>(result: Result<T, FileError>) -> String {
    result.err().expect("an error").to_string()
}

#[test]
fn a_finding_is_read_back_whole() {
    let written = "# as a person wrote it\nPREFIX : <http://example.org/>\nSELECT ?x WHERE { :a :p|:q ?x . }";
    let by_hand = Finding { written_text: Some(written.to_owned()), ..missing_row() };
    let loading =
        Finding { case: Case { steps: Vec::new(), ..missing_row().case }, original: None, ..missing_row() };
    let compared = Finding { oracle: Oracle::Rewrite, related: vec![query("ASK {}")], flaky: true, ..note() };
    for finding in [missing_row(), crash(HOSTILE), lost_update(), hostile(), by_hand, loading, compared] {
        let out = tempdir().unwrap();
        finding.write(out.path()).unwrap();
        assert_eq!(format!("{:#?}", Finding::read(out.path()).unwrap()), format!("{finding:#?}"));
    }
}

#[test]
fn a_finding_opens_without_its_natural_case_if_that_is_no_valid_query() {
    let out = tempdir().unwrap();
    Finding { natural: Some(missing_row().case), ..missing_row() }.write(out.path()).unwrap();
    assert!(Finding::read(out.path()).unwrap().natural.is_some());
    fs::write(out.path().join("natural/query.rq"), "SELECT (?o AS ?x) { ?s ?p ?o } GROUP BY (0)").unwrap();
    assert_eq!(format!("{:#?}", Finding::read(out.path()).unwrap()), format!("{:#?}", missing_row()));
}

#[test]
fn the_files_have_the_documented_names() {
    let out = tempdir().unwrap();
    lost_update().write(out.path()).unwrap();
    let names: Vec<_> = tree(out.path()).into_iter().map(|(path, _)| path.display().to_string()).collect();
    let case = "data.trig steps/1.nt steps/2.rq update.ru";
    for name in
        "answers/alpha.trig expected.trig finding.json original/update.ru".split(' ').chain(case.split(' '))
    {
        assert!(names.iter().any(|found| found == name), "{name} is not among {names:?}");
    }
}

#[test]
fn the_summary_has_the_fields_that_scripts_rely_on() {
    let out = tempdir().unwrap();
    rendered(out.path(), vec![note(), missing_row(), missing_row()]);
    let summary: serde_json::Value = serde_json::from_str(&read(out.path().join("summary.json"))).unwrap();
    let expected = serde_json::json!({
        "/format_version": 1, "/seed": 7, "/complete": true, "/queries": 1000, "/non_empty": 500, "/firm": 1000,
        "/stores/alpha/version": "1.2.3", "/features/optional": 500, "/features/minus": 0, "/options/triples": 50,
        "/findings/0/id": missing_row().id(), "/findings/0/verdict": "bug", "/findings/0/kind": "wrong-result",
        "/findings/0/stores": ["alpha"], "/findings/0/count": 2, "/findings/1/verdict": "note",
    });
    for (pointer, value) in expected.as_object().unwrap() {
        assert_eq!(summary.pointer(pointer), Some(value), "{pointer}");
    }
    assert!(summary["seconds"].is_number());
}

#[test]
fn the_order_of_rounds_changes_nothing_and_none_counts_twice() {
    let out = tempdir().unwrap();
    commit(&mut new_folder(out.path()), [44, 3, 41, 3].into_iter().chain((0..45).rev()));
    let run = Run::read(out.path()).unwrap();
    assert_eq!(results(&run), results(&plain_run(45)));
    let (listed, example) = run.findings().next().unwrap();
    assert_eq!((listed.count, example.origin.round, example.case.data.len()), (90, 40, 2));
}

#[test]
fn a_reduced_example_beats_a_smaller_one_that_is_not() {
    let (large, small) = (round(0).remove(0), Finding { original: None, ..missing_row() });
    assert!(large.is_better_example_than(&small) && !small.is_better_example_than(&large));
}

fn shard(index: u64) -> Run {
    let out = tempdir().unwrap();
    let summary = Summary::new(7, Some(Shard { index, count: 3 }), serde_json::Value::Null);
    let mut folder = Folder::create(out.path(), summary).unwrap();
    commit(&mut folder, (index..9).step_by(3));
    folder.finish(true).unwrap();
    Run::read(out.path()).unwrap()
}

#[test]
fn merged_shards_are_the_plain_run() {
    let nested = Run::merge(vec![shard(1), Run::merge(vec![shard(2), shard(0)]).unwrap()]).unwrap();
    let out = tempdir().unwrap();
    drop(Folder::create_with(out.path(), nested).unwrap());
    let merged = Run::read(out.path()).unwrap();
    assert_eq!(results(&merged), results(&plain_run(9)));
    assert!(merged.summary.complete);
    assert!(error(Folder::resume(out.path())).contains("merged"));
}

#[test]
fn merging_names_missing_shards_and_refuses_a_round_twice() {
    let partial = Run::merge(vec![shard(0), shard(2)]).unwrap();
    assert!(!partial.summary.complete);
    assert!(
        closing_table(&partial, Some(Path::new("out")), Style::Plain)
            .contains("Missing shards of seed 7: 1/3.")
    );
    assert!(Run::merge(vec![partial, shard(2)]).unwrap_err().contains("round 2 of seed 7"));
    assert!(Run::merge(vec![plain_run(2), shard(1)]).unwrap_err().contains("round 1 of seed 7"));
    assert!(Run::merge(vec![plain_run(2), shard(2)]).is_ok());
}

#[test]
fn the_rounds_of_a_shard_stay_one_span() {
    let mut rounds = Rounds::new(Some(Shard { index: 1, count: 4 }));
    (0..1000).for_each(|index| assert!(rounds.insert(1 + 4 * (index ^ 3))));
    assert_eq!(serde_json::to_string(&rounds).unwrap(), r#"{"step":4,"spans":[[1,3997]]}"#);
    assert!(rounds.contains(5) && !rounds.contains(6) && !rounds.insert(9) && rounds.count() == 1000);
}

#[test]
fn a_round_cut_short_is_shown_and_then_taken_back() {
    let out = tempdir().unwrap();
    let mut folder = new_folder(out.path());
    commit(&mut folder, 0..1);
    folder.commit(None, &tally(4), vec![note(), round(0).remove(0)]).unwrap();
    folder.finish(false).unwrap();
    assert_eq!((folder.summary().tally.queries, folder.summary().findings.len()), (14, 2));
    drop(folder);
    let mut folder = Folder::resume(out.path()).unwrap();
    commit(&mut folder, 0..3);
    folder.finish(true).unwrap();
    assert_eq!(results(&Run::read(out.path()).unwrap()), results(&plain_run(3)));
    assert!(!out.path().join("findings").join(note().id()).exists());
}

#[test]
fn a_commit_that_cannot_write_loses_nothing() {
    let out = tempdir().unwrap();
    let mut folder = new_folder(out.path());
    commit(&mut folder, 0..1);
    // The examples are written, and then the summary cannot be.
    let (summary, aside) = (out.path().join("summary.json"), out.path().join("aside"));
    fs::rename(&summary, &aside).and_then(|()| fs::create_dir(&summary)).unwrap();
    assert!(error(folder.commit(Some(1), &tally(10), round(1))).contains("summary.json: cannot write"));
    fs::remove_dir(&summary).and_then(|()| fs::rename(&aside, &summary)).unwrap();
    assert_eq!(Run::read(out.path()).unwrap().summary.findings[0].count, 2);
    commit(&mut folder, 0..2);
    assert_eq!(results(&Run::read(out.path()).unwrap()), results(&plain_run(2)));
}

#[test]
fn a_death_between_two_renames_loses_nothing() {
    let out = tempdir().unwrap();
    commit(&mut new_folder(out.path()), 0..2);
    let id = missing_row().id();
    fs::create_dir(out.path().join(".replaced")).unwrap();
    fs::rename(out.path().join("findings").join(&id), out.path().join(".replaced").join(&id)).unwrap();
    assert_eq!(results(&Run::read(out.path()).unwrap()), results(&plain_run(2)));
    drop(Folder::resume(out.path()).unwrap());
    assert!(out.path().join("findings").join(&id).join("query.rq").exists());
}

/// Runs itself as a child that commits rounds, and kills that again and again.
#[test]
fn a_run_survives_being_killed() {
    const FOLDER: &str = "RD2_TEST_KILLED_FOLDER";
    if let Some(path) = std::env::var_os(FOLDER) {
        return commit(&mut Folder::resume(Path::new(&path)).unwrap(), 0..45);
    }
    let out = tempdir().unwrap();
    drop(new_folder(out.path()));
    let done = || {
        serde_json::from_str::<Summary>(&read(out.path().join("summary.json"))).unwrap().rounds_done.count()
    };
    for attempt in 0..12 {
        let before = done();
        let mut child = std::process::Command::new(std::env::current_exe().unwrap())
            .args(["--exact", "report::folder::a_run_survives_being_killed"])
            .env(FOLDER, out.path())
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap();
        while done() == before && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_micros(200));
        }
        std::thread::sleep(std::time::Duration::from_micros(300 * attempt));
        child.kill().and_then(|()| child.wait()).unwrap();
        assert_eq!(Run::read(out.path()).unwrap().summary.tally.queries, 10 * done());
    }
    assert!(done() >= 12);
    commit(&mut Folder::open(out.path()).unwrap(), 0..45);
    assert_eq!(results(&Run::read(out.path()).unwrap()), results(&plain_run(45)));
}

#[test]
fn a_folder_is_never_overwritten_or_shared() {
    let out = tempdir().unwrap();
    let create = |path: &Path| Folder::create(path, Summary::new(1, None, serde_json::Value::Null));
    fs::write(out.path().join("thesis.tex"), "mine").unwrap();
    assert!(error(create(out.path())).contains("is not empty"));
    assert!(error(Folder::resume(out.path())).contains("no summary.json"));
    assert_eq!(tree(out.path()).len(), 1);
    let run = out.path().join("a/b");
    let folder = create(&run).unwrap();
    assert!(error(Folder::resume(&run)).contains("another rd2"));
    drop(folder);
    assert!(error(create(&run)).contains("never overwrites"));
}

fn edit(path: std::path::PathBuf, from: &str, to: &str) {
    let text = read(path.clone());
    assert!(text.contains(from));
    fs::write(path, text.replace(from, to)).unwrap();
}

#[test]
fn a_later_format_and_damage_get_clear_errors() {
    let out = tempdir().unwrap();
    let finding = exported(out.path(), missing_row());
    edit(finding.join("query.rq"), "SELECT", "SELEKT");
    assert!(error(Finding::read(&finding)).contains("query.rq: line "));
    edit(finding.join("finding.json"), "\"format_version\": 1", "\"format_version\": 2");
    assert!(
        error(Run::read(out.path()))
            .contains("finding.json: has format 2, and this rd2 reads up to format 1")
    );
    fs::write(out.path().join("summary.json"), "{ \"format_").unwrap();
    assert!(error(Run::read(out.path())).contains("summary.json: is damaged"));
}

#[test]
fn a_foreign_folder_reaches_nothing_outside_itself() {
    let root = tempdir().unwrap();
    let (out, private) = (root.path().join("a/out"), root.path().join("private"));
    fs::create_dir(&private).and_then(|()| fs::write(private.join("data.trig"), "")).unwrap();
    let finding = exported(&out, hostile());
    assert!(
        tree(root.path()).iter().all(|(path, _)| path.starts_with("a/out") || path.starts_with("private"))
    );
    let link = |target: &Path, name: &str| {
        fs::rename(finding.join(name), finding.join(format!("{name}.old"))).unwrap();
        std::os::unix::fs::symlink(target, finding.join(name)).unwrap();
    };
    link(&private.join("data.trig"), "report.md");
    link(&private, "w3c");
    assert!(error(render(&Folder::open(&out).unwrap())).contains("symbolic link"));
    assert_eq!(tree(&private), [("data.trig".into(), String::new())]);
    link(&private.join("data.trig"), "data.trig");
    assert!(error(Finding::read(&finding)).contains("symbolic link"));
    edit(out.join("summary.json"), &hostile().id(), "../../../private");
    assert!(error(Run::read(&out)).contains("is not the id of a finding"));
}

#[test]
fn rendering_again_needs_only_the_folder() {
    let out = tempdir().unwrap();
    drop(rendered(out.path(), vec![missing_row(), lost_update(), note(), crash("boom"), hostile()]));
    let before = tree(out.path());
    let is_rendered = |path: &Path| {
        ["html", "xml", "md", "sh", "ttl", "srx"].iter().any(|it| path.extension() == Some(it.as_ref()))
    };
    before
        .iter()
        .filter(|(path, _)| is_rendered(path))
        .for_each(|(path, _)| fs::remove_file(out.path().join(path)).unwrap());
    render(&Folder::open(out.path()).unwrap()).unwrap();
    assert!(tree(out.path()) == before);
}

/// As `store` alone met it in this round.
fn met_by(store: &str, number: u64) -> Finding {
    let mut finding = round(number).remove(0);
    finding.store_results.truncate(1);
    finding.store_results[0].store.name = store.to_owned();
    finding
}

#[test]
fn a_finding_keeps_every_store_and_each_answer_stays_with_its_case() {
    let met = [met_by("a", 40), met_by("b", 41), met_by("c", 3), met_by("c", 5)];
    for order in [[0, 1, 2, 3], [3, 2, 1, 0], [2, 0, 3, 1]] {
        let (out, copy) = (tempdir().unwrap(), tempdir().unwrap());
        let mut folder = new_folder(out.path());
        for (number, index) in (0..).zip(order) {
            folder.commit(Some(number), &tally(10), vec![met[index].clone()]).unwrap();
        }
        drop(Folder::create_with(copy.path(), Run::merge(vec![Run::read(out.path()).unwrap()]).unwrap()));
        let run = Run::read(copy.path()).unwrap();
        let (listed, best) = run.findings().next().unwrap();
        assert_eq!((listed.stores.concat(), listed.count), ("abc".to_owned(), 8));
        assert_eq!(best.failing_stores(), ["a", "b"]);
        let further =
            run.further_examples(&listed.id).iter().map(|it| (it.failing_stores().concat(), it.origin.round));
        assert_eq!(Vec::from_iter(further), [("c".to_owned(), 5)]);
    }
}

#[test]
fn a_query_counts_once_only_where_two_stores_got_the_same_one() {
    let run = |name: &str, generator: &str, index: u64| {
        let mut summary = Summary::new(7, Some(Shard { index, count: 2 }), serde_json::Value::Null);
        summary.generator = Some(generator.to_owned());
        summary.rounds_done.insert(index);
        summary.tally.queries = 10;
        summary.tally.store(&store(name)).queries = 10;
        Run::new(summary)
    };
    let counts = |other: Run| {
        let merged = Run::merge(vec![run("a", "x", 0), other]).unwrap().summary;
        (merged.tally.queries, merged.rounds())
    };
    assert_eq!(
        [run("b", "x", 0), run("b", "x", 1), run("b", "y", 0)].map(counts),
        [(10, 1), (20, 2), (20, 2)]
    );
}

#[test]
fn resuming_forgets_the_untested_files_that_it_will_read_again() {
    let out = tempdir().unwrap();
    let unread = Untested::file(Path::new("a.rq"), "unreadable");
    let unsent = Untested { store: Some("alpha".to_owned()), ..unread.clone() };
    let mut folder = new_folder(out.path());
    folder.add_untested([unread, unsent.clone()]);
    folder.finish(false).unwrap();
    drop(folder);
    assert_eq!(Folder::resume(out.path()).unwrap().summary().tally.untested, [unsent].into());
}
