//! Seeded mutation of valid requests. Whatever comes of it is refused at a real place, or survives printing.

use rd2::internals::runtime::Random;
use rd2::internals::sparql::generate::{Round, Settings, update_steps};
use rd2::internals::sparql::syntax::*;

use super::{assert_survives_spelling, spellings};
use crate::support::mutation::mutate;

fn corpus() -> Vec<String> {
    let mut texts = Vec::new();
    for number in 0..6 {
        let settings = Settings { has_1_2: number >= 4, ..Settings::default() };
        let mut round = Round::new(7, number, &settings);
        texts.extend((0..50).map(|_| round.next_query().query.to_string()));
        texts.extend(update_steps(7, number, &round, 12, &settings).into_iter().filter_map(
            |step| match step {
                Step::Update(update) => Some(update.to_string()),
                _ => None,
            },
        ));
    }
    texts
}

fn fuzz(seed: u64, mutants: usize) {
    let (mut random, corpus, spellings) = (Random::new(&[seed]), corpus(), spellings());
    let mut accepted = 0;
    for _ in 0..mutants {
        let text = mutate(&mut random, &corpus);
        let as_update = |error| parse_update(&text, None).map(Step::Update).map_err(|_| error);
        match parse_query(&text, None).map(Step::Query).or_else(as_update) {
            Ok(request) => {
                accepted += 1;
                assert_survives_spelling(&request, *random.pick(&spellings).unwrap());
            }
            Err(error) => {
                assert!(
                    error.line <= 1 + text.matches(['\n', '\r']).count() && error.column <= 1 + text.len(),
                    "{error}"
                );
                assert!(!error.message.contains(char::is_control), "{error:?}");
            }
        }
    }
    assert!(accepted > mutants / 50, "only {accepted} mutants were valid");
}

#[test]
fn mutated_requests_never_break_the_parser() {
    fuzz(1, 3_000);
}

#[test]
#[ignore = "takes minutes"]
fn many_mutated_requests_never_break_the_parser() {
    fuzz(2, 300_000);
}
