//! The syntax tests of the W3C suites, and the requests of their evaluation tests.

use rd2::internals::sparql::syntax::*;
use rd2::internals::text::InputError;

use super::{assert_survives_spelling, spellings};
use crate::support::manifest::{Entry, entries_of};

fn read(entry: &Entry) -> Result<Step, InputError> {
    match entry.request.extension() {
        Some(extension) if extension == "ru" => read_update(&entry.request).map(Step::Update),
        _ => read_query(&entry.request).map(Step::Query),
    }
}

/// The tests that rd2 reads otherwise than they say, and how many there are in all.
fn misread(suites: &[&str]) -> Option<(Vec<String>, usize)> {
    let mut entries = entries_of(suites)?;
    entries.retain(|entry| entry.kind.contains("SyntaxTest"));
    let wrong = entries.iter().filter(|entry| read(entry).is_ok() != entry.kind.starts_with("Positive"));
    Some((wrong.map(|entry| entry.id.clone()).collect(), entries.len()))
}

#[test]
fn accepts_and_refuses_what_the_syntax_tests_say() {
    let Some(found) = misread(&["sparql10", "sparql11"]) else { return };
    assert_eq!(found, (Vec::new(), 368));
}

#[test]
fn the_manual_names_each_syntax_test_of_1_2_that_is_read_otherwise() {
    let Some((wrong, count)) = misread(&["sparql12"]) else { return };
    assert_eq!((wrong.len(), count), (4, 203), "{wrong:#?}");
    for id in wrong {
        assert!(include_str!("../../../docs/verdicts.md").contains(id.rsplit('/').next().unwrap()), "{id}");
    }
}

#[test]
fn every_valid_request_survives_printing() {
    let Some(mut entries) = entries_of(&["sparql10", "sparql11", "sparql12"]) else { return };
    entries.retain(|entry| !entry.kind.starts_with("Negative") && !entry.id.ends_with("group-by-scope-1"));
    assert!(entries.len() > 850, "{}", entries.len());
    for (entry, unusual) in entries.iter().zip(spellings().into_iter().skip(1).cycle()) {
        let request = read(entry).unwrap();
        assert_survives_spelling(&request, Spelling::default());
        assert_survives_spelling(&request, unusual);
    }
}
