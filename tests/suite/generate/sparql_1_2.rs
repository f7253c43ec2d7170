use rd2::internals::sparql::generate::{Family, Features, Round, Settings};
use rd2::internals::sparql::syntax::*;

use super::figures::refusal_by_spargebra;

fn queries(settings: &Settings, count: usize) -> impl Iterator<Item = (Query, bool)> {
    (0..4).flat_map(move |number| {
        let mut round = Round::new(1, number, settings);
        (0..count).map(move |_| (round.next_query().query, round.data().uses_1_2()))
    })
}

#[test]
fn each_feature_is_generated_and_another_parser_reads_it() {
    let mut unseen = Vec::from_iter(Features::of_family(Family::Sparql12).iter());
    for (query, _) in queries(&Settings { has_1_2: true, ..Settings::default() }, 200) {
        assert_eq!(refusal_by_spargebra(&query), None);
        let reread = parse_query(&query.to_string(), None).unwrap_or_else(|error| panic!("{error}\n{query}"));
        let plain = |query: &Query| Query::new(query.form.clone(), query.body.clone()).to_string();
        assert_eq!(plain(&reread), plain(&query));
        let features = Features::of_query(&query);
        unseen.retain(|feature| !features.contains(*feature));
    }
    assert_eq!(unseen, []);
}

#[test]
fn none_of_it_is_generated_unasked_or_when_left_out() {
    let left_out =
        Settings { has_1_2: true, without: Features::of_family(Family::Sparql12), ..Settings::default() };
    for settings in [Settings::default(), left_out] {
        for (query, is_in_data) in queries(&settings, 30) {
            assert!(!is_in_data && !Novelty::is_in(&query), "{query}");
        }
    }
}
