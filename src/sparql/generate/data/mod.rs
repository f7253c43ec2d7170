//! Datasets: made up from a schema that each round draws, or sampled from the user's.

mod literals;
mod names;
mod rare;
mod sample;
mod statements;

pub use literals::{LANGUAGES, Literals, OPAQUE_DATATYPE, ill_typed};
pub use names::{absent_iri, graph_name};
pub use rare::is_required_rare_literal;
pub use sample::UserData;
pub use statements::with_direction;

use super::Settings;
use super::sorts::{
    ANY, BOOLEAN, DATE_TIME, DECIMAL, FLOATING, INTEGER, NUMBER, STRING, Sorts, TAGGED, TEXT,
};
use crate::runtime::Random;
use crate::sparql::syntax::{Dataset, Graph, Prologue, RDF_FIRST, RDF_NIL, RDF_REST, RDF_TYPE, Term, Triple};
use names::Names;

/// With about this many triples to a predicate, one pattern stays far below the budget of rows.
const TRIPLES_PER_SCHEMA: usize = 300;

/// How the triples of a linking predicate lie.
#[derive(Clone, Copy)]
enum Topology {
    Chain,
    Cycle,
    Star,
    /// Forward edges only, so that several routes join one pair.
    Diamonds,
    Scattered,
}

struct Link {
    predicate: Term,
    shape: Topology,
    /// Where its chain, cycle or star lies among the nodes.
    start: usize,
    edges: usize,
}

struct Attribute {
    predicate: Term,
    sorts: Sorts,
    values: Vec<Term>,
}

struct Maker<'a> {
    random: &'a mut Random,
    literals: Literals,
    nodes: Vec<Term>,
    classes: Vec<Term>,
    links: Vec<Link>,
    attributes: Vec<Attribute>,
    /// Of all graphs so far, for later graphs to share.
    made: Vec<Triple>,
    list_cells: usize,
}

/// A dataset of exactly `size` quads, and its prefixes.
pub fn dataset(
    random: &mut Random,
    size: usize,
    literals: Literals,
    settings: &Settings,
) -> (Dataset, Prologue) {
    let (mut names, share) = (Names::new(random), statements::share(size, settings));
    let mut data = made_up(random, &mut names, size - share, literals);
    statements::add(&mut data, share, (random, &mut names, literals, settings));
    (data, names.prologue())
}

/// A dataset in which rare terms are common, and graphs are described in themselves and in each other.
pub fn rare_dataset(
    random: &mut Random,
    turn: u64,
    beyond: bool,
    settings: &Settings,
) -> (Dataset, Prologue) {
    const SIZE: usize = 40;
    const VALUES_OF_A_SUBJECT: usize = 3;
    let mut names = Names::new(random);
    let mut data = made_up(random, &mut names, SIZE, Literals::Rare { beyond });
    let mut literals: Vec<Term> = rare::third_of_the_literals(turn, beyond).collect();
    random.shuffle(&mut literals);
    let predicates = [(); VALUES_OF_A_SUBJECT].map(|()| names.predicate(random));
    for values in literals.chunks(VALUES_OF_A_SUBJECT) {
        let subject = names.rare_thing(random);
        let triple = |(predicate, value): (&Term, &Term)| {
            Triple::new(subject.clone(), predicate.clone(), value.clone())
        };
        data.default.extend(predicates.iter().zip(values).map(triple));
    }
    let (graphs, about) = (Vec::from_iter(data.named.keys().cloned()), names.predicate(random));
    for (number, home) in (0..).zip([None].into_iter().chain(graphs.iter().map(Some))) {
        for described in graphs.iter().cloned().map(Term::from) {
            data.insert(
                home,
                match random.percent(70) {
                    true => Triple::new(described, about.clone(), Term::integer(number)),
                    false => Triple::new(names.thing(random), about.clone(), described),
                },
            );
        }
    }
    let share = statements::share(data.len(), settings);
    statements::add(&mut data, share, (random, &mut names, Literals::Rare { beyond }, settings));
    (data, names.prologue())
}

fn made_up(random: &mut Random, names: &mut Names, size: usize, literals: Literals) -> Dataset {
    let graphs = random.one_of(&[2, 2, 2, 3, 3]).min(size / 3);
    let named_size = (size * random.between(28, 40) as usize / 100).max(graphs);
    let mut maker = Maker::new(random, names, size, literals);
    let default_size = if graphs == 0 { size } else { size - named_size };
    let mut data = Dataset { default: maker.graph(default_size, 0), ..Dataset::default() };
    for index in 0..graphs {
        let graph = maker.graph((named_size + index) / graphs, index + 1);
        data.named.insert(graph_name(index + 1), graph);
    }
    data
}

impl<'a> Maker<'a> {
    fn new(random: &'a mut Random, names: &mut Names, size: usize, literals: Literals) -> Self {
        let node_count = (size / random.between(7, 10) as usize).max(3);
        let node = |_| match literals {
            Literals::Rare { .. } => names.rare_thing(random),
            Literals::Plain | Literals::Wide => names.thing(random),
        };
        let mut nodes: Vec<Term> = (0..node_count).map(node).collect();
        let blanks = node_count * random.one_of(&[0, 20, 20, 20, 40]) / 100;
        for (index, node) in nodes.iter_mut().take(blanks).enumerate() {
            *node = Term::blank(format!("b{index}"));
        }
        random.shuffle(&mut nodes);
        let (mut links, mut attributes) = (Vec::new(), Vec::new());
        for _ in 0..size.div_ceil(TRIPLES_PER_SCHEMA) {
            let long = random.one_of(&[Topology::Chain, Topology::Cycle, Topology::Cycle]);
            let others = [
                Topology::Star,
                Topology::Diamonds,
                Topology::Diamonds,
                Topology::Scattered,
                Topology::Scattered,
            ];
            for shape in [long, random.one_of(&others)] {
                links.push(Link {
                    predicate: names.predicate(random),
                    shape,
                    start: random.below(node_count),
                    edges: 0,
                });
            }
            let schema = [
                random.one_of(&[INTEGER, INTEGER, INTEGER | DECIMAL]),
                random.one_of(&[STRING, TEXT, TEXT]),
                random.one_of(&[NUMBER, NUMBER, DECIMAL | FLOATING, ANY]),
                random.one_of(&[DATE_TIME, DATE_TIME, BOOLEAN, TAGGED, ANY, ANY]),
            ];
            attributes.extend(schema.map(|sorts| Attribute {
                predicate: names.predicate(random),
                sorts,
                values: Vec::new(),
            }));
        }
        let classes = (0..2 + size / 100).map(|_| names.class(random)).collect();
        Maker { random, literals, nodes, classes, links, attributes, made: Vec::new(), list_cells: 0 }
    }

    /// Graph number 0 is the default graph.
    fn graph(&mut self, size: usize, number: usize) -> Graph {
        let mut graph = Graph::default();
        let earlier = self.made.len();
        if number == 0 && size >= 20 {
            for _ in 0..size.div_ceil(TRIPLES_PER_SCHEMA) {
                if self.random.percent(50) {
                    graph.extend(self.list());
                }
            }
        }
        let mut turn = 0;
        while graph.len() < size {
            let triples = match self.random.below(100) {
                // Mostly from the graph before, so that named graphs overlap with each other too.
                0..35 if number > 0 => {
                    let window =
                        if number > 1 && self.random.percent(75) { size.min(earlier) } else { earlier };
                    vec![self.made[earlier - 1 - self.random.below(window)].clone()]
                }
                0..6 | 95.. => vec![self.membership()],
                _ => {
                    turn += 1;
                    if turn % 5 % 2 == 1 { self.edge() } else { self.values(turn) }
                }
            };
            for triple in triples {
                let own = triple.map(|term| match term {
                    Term::Blank(label) if number > 0 => Term::blank(format!("g{number}{label}")),
                    _ => term.clone(),
                });
                if graph.len() < size && graph.insert(own) {
                    self.made.push(triple);
                }
            }
        }
        graph
    }

    fn node(&mut self) -> Term {
        self.nodes[self.random.below(self.nodes.len())].clone()
    }

    fn membership(&mut self) -> Triple {
        let class = self.classes[self.random.below(self.classes.len())].clone();
        Triple::new(self.node(), Term::iri(RDF_TYPE), class)
    }

    fn edge(&mut self) -> Vec<Triple> {
        let (count, index) = (self.nodes.len(), self.random.below(self.links.len()));
        let random = &mut *self.random;
        let link = &mut self.links[index];
        let (step, span) = (link.edges, count.min(7));
        let is_loop = random.percent(7);
        link.edges += usize::from(!is_loop);
        // A large graph holds many short chains, since the closure of a long one is too heavy.
        let (block, place) = (step / span * span, step % span);
        let (from, to) = match link.shape {
            _ if is_loop => (step, step),
            Topology::Chain if place + 1 < span => (step, step + 1),
            Topology::Cycle => (step, block + (place + 1) % (span - 1).max(2)),
            Topology::Star if random.percent(70) => (block, step + 1),
            Topology::Star => (step + 1, block),
            Topology::Diamonds => (step / 2, step / 2 + 1 + step % 2),
            Topology::Chain | Topology::Scattered => (block + random.below(span), block + random.below(span)),
        };
        let [from, to] = [from, to].map(|offset| self.nodes[(link.start + offset) % count].clone());
        let mut triples = vec![Triple::new(from.clone(), link.predicate.clone(), to.clone())];
        if random.percent(18) {
            // A second predicate between the same two nodes, either way round.
            let other = self.links[index ^ 1].predicate.clone();
            triples.push(if random.percent(65) {
                Triple::new(from, other, to)
            } else {
                Triple::new(to, other, from)
            });
        }
        triples
    }

    fn values(&mut self, turn: usize) -> Vec<Triple> {
        let (subject, node) = (self.node(), self.node());
        let (random, literals) = (&mut *self.random, self.literals);
        let index = if random.percent(70) { turn } else { random.below(self.attributes.len()) }
            % self.attributes.len();
        let attribute = &mut self.attributes[index];
        let value = match random.pick(&attribute.values) {
            Some(value) if random.percent(22) => value.clone(),
            _ if literals == Literals::Wide && random.below(300) == 0 => ill_typed(random),
            _ if attribute.sorts != ANY => literals.draw(random, attribute.sorts),
            _ if random.percent(20) => node,
            _ => literals.draw_mixed(random),
        };
        let has_twin = literals == Literals::Wide && random.percent(22);
        let twin = has_twin.then(|| literals.twin(random, &value)).flatten();
        attribute.values.push(value.clone());
        let objects = std::iter::once(value).chain(twin);
        objects.map(|object| Triple::new(subject.clone(), attribute.predicate.clone(), object)).collect()
    }

    fn list(&mut self) -> Vec<Triple> {
        let mut triples = Vec::new();
        let mut rest = Term::iri(RDF_NIL);
        for _ in 0..self.random.one_of(&[1, 2, 2]) {
            self.list_cells += 1;
            let cell = Term::blank(format!("cell{}", self.list_cells));
            let member =
                if self.random.percent(40) { self.node() } else { self.literals.draw(self.random, INTEGER) };
            triples.push(Triple::new(cell.clone(), Term::iri(RDF_FIRST), member));
            triples.push(Triple::new(cell.clone(), Term::iri(RDF_REST), rest));
            rest = cell;
        }
        triples.push(Triple::new(self.node(), self.links[1].predicate.clone(), rest));
        triples
    }
}
