//! Gives some requests a rare spelling, and another way to travel. A store that does not offer that way gets the
//! request in its usual one.

use super::{Feature, Features};
use crate::runtime::Random;
use crate::sparql::referee::Expectation;
use crate::sparql::syntax::{
    Answer, Builtin, Graph, Iri, Query, Site, Step, Term, Var, Variation, Variations, Walk, all_iris,
    write_graph,
};

/// Each kind of first and later character that a variable may have, and names that differ only in case.
const VARIABLES: [&str; 9] = ["1", "A", "é", "2a", "a_b", "select", "日本", "a·b", "B"];

pub struct Variety {
    /// Of its own, so that a variation changes nothing else about a round.
    random: Random,
    without: Features,
    /// The percentage of requests that get a rare spelling.
    spellings: usize,
    /// The percentage that get another format, and that are sent in another way.
    deliveries: usize,
}

impl Variety {
    pub fn new(random: &Random, without: Features, [spellings, deliveries]: [usize; 2]) -> Self {
        Variety { random: Random::new(&[random.clone().word()]), without, spellings, deliveries }
    }

    fn allows(&self, variation: Variation) -> bool {
        !self.without.contains(Feature::of_variation(variation))
    }

    /// Adds one of the alternatives that are allowed and that fit, if there is one.
    fn add(
        &mut self,
        variations: &mut Variations,
        alternatives: &[Variation],
        fits: impl Fn(Variation) -> bool,
    ) {
        let mut alternatives = alternatives.to_vec();
        self.random.shuffle(&mut alternatives);
        *variations = alternatives
            .into_iter()
            .find(|it| self.allows(*it) && fits(*it))
            .map_or(*variations, |it| variations.with(it));
    }

    /// One or two, of those that show in the text.
    fn spellings(&mut self, print: impl Fn(Variations) -> String) -> Variations {
        let spellings: Vec<_> = Variation::ALL.iter().copied().filter(|it| !it.is_of_protocol()).collect();
        let mut chosen = Variations::default();
        chosen.variant = self.random.word() as u8;
        for _ in 0..self.random.one_of(&[1, 1, 2]) {
            let (before, text) = (chosen, print(chosen));
            // Few requests have a place for these, so they get the first chance.
            let scarce = [
                Variation::SignedOperand,
                Variation::OffsetFirst,
                Variation::RawStrings,
                Variation::LocalNames,
            ];
            let shows = |it| print(before.with(it)) != text;
            if self.random.percent(40) {
                self.add(&mut chosen, &scarce, shows);
            }
            if chosen == before {
                self.add(&mut chosen, &spellings, shows);
            }
        }
        chosen.filtered(|_| true)
    }

    /// Comes before the referee sees the query, since it may rename variables.
    pub fn respell(&mut self, query: &mut Query) {
        if !self.random.percent(self.spellings) {
            return;
        }
        if self.random.percent(15) && self.allows(Variation::LocalNames) {
            self.rename(query);
        }
        let mut prepared = query.clone();
        self.prepare_prologue(&mut prepared);
        let varied = |variations: Variations| {
            let mut varied = query.clone();
            if variations.has(Variation::RelativeIris) {
                varied.prologue.base.clone_from(&prepared.prologue.base);
            }
            if variations.has(Variation::LocalNames) {
                varied.prologue.prefixes.clone_from(&prepared.prologue.prefixes);
            }
            varied.spelling.variations = variations;
            varied
        };
        *query = varied(self.spellings(|variations| varied(variations).to_string()));
    }

    fn rename(&mut self, query: &mut Query) {
        let (old, mut new) = (query.mentioned_vars(), VARIABLES.map(Var::new).to_vec());
        new.retain(|var| !old.contains(var));
        self.random.shuffle(&mut new);
        Var::change_each(query, &mut |var| {
            if let Some((_, name)) = old.iter().zip(&new).find(|(old, _)| *old == var) {
                *var = name.clone();
            }
        });
        Term::change_each(query, &mut |term| {
            if let Term::Blank(label) = term {
                *term = Term::blank(format!("1.é-{label}"));
            }
        });
    }

    /// A BASE near one of the query's IRIs, and a prefix that is all of one.
    fn prepare_prologue(&mut self, query: &mut Query) {
        let Some(iri) = self.random.pick(&all_iris(query)).cloned() else { return };
        let reads_base = [Builtin::Iri, Builtin::Uri].map(Feature::of_builtin);
        if !Features::of_query(query).intersects(reads_base.into_iter().collect())
            && let Some(slash) = iri.as_str().rfind('/')
        {
            let (folder, document) =
                (&iri.as_str()[..=slash], iri.as_str().split(['#', '?']).next().unwrap_or_default());
            let bases =
                [folder.to_owned(), format!("{folder}a/b"), format!("{folder}a/?b=c"), document.to_owned()];
            query.prologue.base =
                Some(Iri::new(self.random.one_of(&bases))).filter(|_| folder.matches('/').count() > 2);
        }
        if self.random.percent(15) && query.prologue.prefixes.iter().all(|(name, _)| &**name != "it") {
            query.prologue.prefixes.push(("it".into(), iri));
        }
    }

    /// A format is asked for only if it can hold every lawful answer.
    pub fn deliver(&mut self, query: &mut Query, expectation: &Expectation) {
        let mut variations = query.spelling.variations;
        if variations.is_empty() {
            variations.variant = self.random.word() as u8;
        }
        let chance = self.deliveries * if matches!(expectation.answer, Answer::Graph(_)) { 3 } else { 1 };
        if self.random.percent(chance) && expectation.firm {
            match &expectation.answer {
                Answer::Boolean(_) => self.add(&mut variations, &Variation::RESULTS[..2], |_| true),
                Answer::Solutions(_) => {
                    let fits_xml = Term::count(query, Term::is_beyond_xml) == 0;
                    // JSON is what most stores are asked for anyway.
                    let formats = &Variation::RESULTS[usize::from(self.random.percent(80))..];
                    // CSV is held against a second answer, for which a store may choose anew.
                    let is_fixed = expectation.freedoms.is_empty()
                        // The draft of how CSV writes a triple term is still changing.
                        && expectation.answer.terms().all(|term| term.as_triple().is_none());
                    self.add(&mut variations, formats, |it| match it {
                        Variation::ResultsXml => fits_xml,
                        Variation::ResultsCsv => is_fixed,
                        _ => true,
                    });
                }
                Answer::Graph(triples) if expectation.freedoms.is_empty() => {
                    let graph: Graph = triples.iter().cloned().collect();
                    self.add(&mut variations, &Variation::ANSWERS, |it| holds(it, &graph));
                }
                Answer::Graph(_) => {}
            }
        }
        if self.random.percent(self.deliveries) {
            self.add(&mut variations, &Variation::QUERY_METHODS, |_| true);
        }
        if !query.dataset.is_empty() && self.random.percent(30) {
            self.add(&mut variations, &[Variation::DatasetParameters], |_| true);
        }
        query.spelling.variations = variations.filtered(|_| true);
    }

    pub fn vary_write(&mut self, step: Step) -> Step {
        let mut variations = Variations::default();
        match &step {
            Step::Update(update) => {
                if self.random.percent(self.spellings) {
                    variations = self.spellings(|variations| {
                        let mut varied = update.clone();
                        varied.spelling.variations = variations;
                        varied.to_string()
                    });
                }
                if self.random.percent(self.deliveries) {
                    self.add(&mut variations, &Variation::UPDATE_METHODS, |_| true);
                }
            }
            Step::GraphStore(request) if !request.body.is_empty() => {
                self.add(&mut variations, &Variation::LOADS, |it| holds(it, &request.body));
            }
            _ => {}
        }
        step.with_variations(variations)
    }
}

fn holds(format: Variation, graph: &Graph) -> bool {
    format.syntax().is_some_and(|syntax| write_graph(graph, syntax).is_some())
}
