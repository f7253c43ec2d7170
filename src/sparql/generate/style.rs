//! What a round draws once and all its queries share.

use super::data::Literals;
use super::{Family, Feature, Features, Settings};
use crate::runtime::Random;
use crate::sparql::syntax::Var;

/// The usual emphasis of a feature.
const EVEN: usize = 2;

/// Too much else depends on these for a round to do without them.
const STAPLES: [Feature; 7] = [
    Feature::SELECT,
    Feature::FILTER,
    Feature::BIND,
    Feature::VALUES,
    Feature::EQUAL,
    Feature::GRAPH,
    Feature::TRIPLE_TERM,
];

pub struct Style {
    pub literals: Literals,
    pub without: Features,
    pub feedback: bool,
    /// Few, so that they collide.
    pub names: Vec<Var>,
    /// Of each feature. Leaving some out and stressing others gives mixtures that even weights never reach.
    emphasis: [usize; 256],
}

impl Style {
    pub fn new(random: &mut Random, literals: Literals, settings: &Settings) -> Self {
        let mut emphasis = [0; 256];
        let is_drawn = |it: &Feature| {
            it.family().is_of_constructs() || settings.has_1_2 && it.family() == Family::Sparql12
        };
        for feature in Feature::all().into_iter().filter(is_drawn) {
            emphasis[feature.index()] = match random.below(100) {
                _ if settings.without.contains(feature) => 0,
                _ if STAPLES.contains(&feature) => EVEN,
                0..6 => 0,
                6..20 => EVEN / 2,
                20..80 => EVEN,
                _ => EVEN * 2,
            };
        }
        let names = "a b c d e f h k m n s t u w x y z".split(' ').map(Var::new).collect();
        Style { literals, without: settings.without, feedback: settings.feedback, names, emphasis }
    }

    pub fn allows(&self, feature: Feature) -> bool {
        !self.without.contains(feature)
    }

    /// A production's weight in this round.
    pub fn weight(&self, feature: Feature, usual: usize) -> usize {
        usual * self.emphasis[feature.index()]
    }

    /// The weight of a production that belongs to no feature.
    pub fn even_weight(&self, usual: usize) -> usize {
        usual * EVEN
    }

    /// Whether to use a feature that usually has this chance in percent.
    pub fn chance(&self, random: &mut Random, feature: Feature, usual: usize) -> bool {
        let weight = self.weight(feature, usual);
        random.below(weight + self.even_weight(100 - usual)) < weight
    }

    /// Like [`Style::chance`] for a feature of SPARQL 1.2. It draws nothing in a round without that feature.
    pub fn dares(&self, random: &mut Random, feature: Feature, usual: usize) -> bool {
        self.weight(feature, usual) > 0 && self.chance(random, feature, usual)
    }
}
