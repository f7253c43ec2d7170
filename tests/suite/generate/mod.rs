mod data;
mod features;
pub mod figures;
mod grammar;
mod known_bugs;
mod queries;
mod sparql_1_2;
mod supplements;

use rd2::internals::runtime::Random;

/// A seed must mean the same on every platform and after every update of a dependency.
#[test]
fn the_random_stream_is_pinned() {
    let mut random = Random::new(&[1, 2]);
    let mut order = [0, 1, 2, 3, 4];
    let drawn = (random.word(), random.below(1000), random.between(-50, 50), random.one_of(&['a', 'b', 'c']));
    random.shuffle(&mut order);
    assert_eq!((drawn, order), ((11240643137146843778, 182, -44, 'a'), [1, 0, 2, 4, 3]));
}

#[test]
fn a_weight_of_zero_is_never_drawn() {
    let mut random = Random::new(&[3]);
    assert!((0..200).all(|_| random.weighted(&[0, 3, 0, 1], |weight| *weight) != Some(&0)));
    assert_eq!(random.weighted(&[0, 0], |weight| *weight), None);
}
