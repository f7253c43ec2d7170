//! One round: a graph, and as many queries on it as are asked for.

use std::collections::{BTreeMap, HashSet};

use super::builder::{Builder, Style};
use super::clauses::Kind;
use super::draft::{Draft, Variables};
use super::schema::Schema;
use crate::cypher::referee::{Bindings, Execution};
use crate::cypher::syntax::{
    Clause, Expr, Features, Graph, Item, Name, Part, Projection, Query, Type, check, digest,
};
use crate::runtime::Random;

const POOL: usize = 50;
/// Rounds take these in turn, so that every campaign has some of each.
const MOST_INDEXES: [usize; 5] = [20, 0, 30, 8, 30];

#[derive(Clone, Debug)]
pub struct Settings {
    /// There are one to two relationships for each.
    pub nodes: usize,
    pub without: Features,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { nodes: 10, without: Features::default() }
    }
}

/// The graph and each series of queries depend on nothing but the seed, the number and the settings.
pub struct Round {
    pub graph: Graph,
    reads: Builder,
    writes: Builder,
    /// Reading queries that gave rows, without their RETURN.
    pool: Vec<Vec<Draft>>,
    seen: HashSet<u64>,
}

impl Round {
    pub fn new(seed: u64, number: u64, settings: &Settings) -> Round {
        let mut random = Random::new(&[seed, number, 0]);
        let schema = Schema::new(&mut random);
        let most_labels = if settings.without.0.contains("several-labels") { 1 } else { 3 };
        let most_indexes = MOST_INDEXES[number as usize % MOST_INDEXES.len()];
        let graph = schema.graph(&mut random, settings.nodes, most_labels, most_indexes);
        Round::with(graph, &schema, [seed, number], settings)
    }

    /// On the user's graph, with its labels and keys.
    pub fn on(graph: &Graph, seed: u64, number: u64, settings: &Settings) -> Round {
        let schema = Schema::new(&mut Random::new(&[seed, number, 0])).fitted_to(graph);
        Round::with(graph.clone(), &schema, [seed, number], settings)
    }

    fn with(graph: Graph, schema: &Schema, [seed, number]: [u64; 2], settings: &Settings) -> Round {
        let builder = |purpose| Builder {
            random: Random::new(&[seed, number, purpose]),
            schema: schema.clone(),
            without: settings.without.clone(),
            original: graph.clone(),
            key_uses: BTreeMap::new(),
            next_variable: 0,
            style: Style::default(),
        };
        let (reads, writes) = (builder(1), builder(2));
        Round { graph, reads, writes, pool: Vec::new(), seen: HashSet::new() }
    }

    /// The next query that only reads.
    pub fn read(&mut self) -> Query {
        let fallback = || {
            Query::new(vec![Clause::Return(Projection::of(vec![Item {
                expression: Expr::integer(1),
                name: "v0".into(),
            }]))])
        };
        self.first_new(|round| round.new_read()).unwrap_or_else(fallback)
    }

    /// The next short query that writes; `None` if the features that it needs are left out.
    pub fn write(&mut self) -> Option<Query> {
        let length = self.writes.random.between(2, 5) as usize;
        self.first_new(|round| round.new_write(length, 55))
    }

    /// The next of Dinkel's long queries, whose clauses read what earlier ones wrote.
    pub fn long_write(&mut self) -> Option<Query> {
        let length = self.writes.random.between(9, 18) as usize;
        self.first_new(|round| round.new_write(length, 35))
    }

    fn first_new(&mut self, mut make: impl FnMut(&mut Round) -> Option<Query>) -> Option<Query> {
        (0..20).find_map(|_| {
            let query = make(self)?;
            let is_fit = check(&query).is_ok() && self.reads.without.used_by(Part::Query(&query)).is_none();
            (is_fit && self.seen.insert(digest(query.to_string()))).then_some(query)
        })
    }

    fn new_read(&mut self) -> Option<Query> {
        let builder = &mut self.reads;
        builder.style = Style::new(&mut builder.random);
        let is_terse = builder.style.is_terse;
        let pooled =
            builder.random.pick(&self.pool).cloned().filter(|_| !is_terse && builder.random.percent(25));
        let (mut stages, length) = match pooled {
            Some(stages) => builder.mutated(stages)?,
            None if is_terse => (vec![Draft::new(&self.graph)], builder.random.one_of(&[1, 1, 2])),
            None => (vec![Draft::new(&self.graph)], builder.random.one_of(&[1, 2, 2, 3, 3, 4, 4, 5, 6])),
        };
        let mut draft = stages.last()?.clone();
        builder.next_variable = next_variable(&draft.clauses);
        for kind in builder.skeleton(&draft, length, 0) {
            if builder.grow(&mut draft, kind) {
                stages.push(draft.clone());
            }
        }
        let query = builder.query(draft, 0)?;
        if stages.len() > 1 && stages.last()?.execution.rows().len() > 0 {
            for key in Part::Query(&query).all().flat_map(|part| part.own_labels_and_keys().1) {
                *builder.key_uses.entry(key.clone()).or_default() += 1;
            }
            if self.pool.len() == POOL {
                self.pool.swap_remove(builder.random.below(POOL));
            }
            self.pool.push(stages);
        }
        Some(query)
    }

    fn new_write(&mut self, length: usize, writes: usize) -> Option<Query> {
        let (builder, mut draft) = (&mut self.writes, Draft::new(&self.graph));
        (builder.next_variable, builder.style) = (0, Style::new(&mut builder.random));
        // Few writes are sent, so each is to depend on the one before it.
        builder.style.chaining = builder.style.chaining.max(75);
        for kind in builder.skeleton(&draft, length, writes) {
            builder.grow(&mut draft, kind);
        }
        if !draft.clauses.iter().any(|clause| Part::Clause(clause).writes()) {
            builder.grow(&mut draft, Kind::Write).then_some(())?;
        }
        // No clause that fails is kept otherwise, and this one must if the node has a relationship.
        if let Some(node) = builder.variable(&draft, &[Type::Node]).filter(|_| builder.random.percent(3)) {
            draft.clauses.push(Clause::Delete { detach: false, targets: vec![node] });
            return Some(Query::new(draft.clauses));
        }
        if draft.ends_in_update() && builder.random.percent(20) {
            Some(Query::new(draft.clauses))
        } else {
            builder.query(draft, 65)
        }
    }
}

/// What the clauses make of an execution, if each can be followed and leaves no doubt.
fn settled_after(execution: Execution, clauses: &[Clause]) -> Option<Execution> {
    clauses
        .iter()
        .try_fold(execution, |before, clause| before.then(clause).filter(|after| !after.has_doubts()))
}

fn next_variable(clauses: &[Clause]) -> usize {
    let names = clauses.iter().flat_map(|clause| Part::Clause(clause).variables());
    names.filter_map(|name| name[1..].parse::<usize>().ok()).max().map_or(0, |last| last + 1)
}

impl Builder {
    /// GDsmith's mutations of a query, given as its state after each clause: return later, return earlier,
    /// or drop a condition. With the stages comes the number of clauses to add.
    fn mutated(&mut self, mut stages: Vec<Draft>) -> Option<(Vec<Draft>, usize)> {
        match self.random.below(3) {
            0 if stages.len() < 7 => return Some((stages, self.random.one_of(&[1, 1, 2]))),
            0 | 1 => stages.truncate(2 + self.random.below(stages.len().saturating_sub(2))),
            _ => {
                let mut clauses = stages.last()?.clauses.clone();
                let mut filters: Vec<&mut Option<Expr>> = clauses
                    .iter_mut()
                    .filter_map(|clause| match clause {
                        Clause::Match { filter, .. } | Clause::With(Projection { filter, .. })
                            if filter.is_some() =>
                        {
                            Some(filter)
                        }
                        _ => None,
                    })
                    .collect();
                let chosen = self.random.below(filters.len());
                filters.get_mut(chosen)?.take();
                let (mut execution, mut done) = (stages[0].execution.clone(), 0);
                for stage in &mut stages[1..] {
                    execution = settled_after(execution, &clauses[done..stage.clauses.len()])?;
                    done = stage.clauses.len();
                    (stage.clauses, stage.execution) = (clauses[..done].to_vec(), execution.clone());
                }
            }
        }
        Some((stages, 0))
    }

    /// Ends the draft in a RETURN, and now and then adds branches with this share of writes.
    fn query(&mut self, mut draft: Draft, writes: usize) -> Option<Query> {
        let all = self.random.percent(50);
        let is_union = self.uses(if all { "union-all" } else { "union" }, if writes > 0 { 55 } else { 6 });
        let star =
            |_: &mut Builder, _: &Draft, _: &Draft| Some((Clause::Return(Projection::star()), Vec::new()));
        if !is_union && !draft.scope.is_empty() && self.uses("star", 6) && self.attempt(&mut draft, star) {
            return Some(Query::new(draft.clauses));
        }
        let count = |builder: &mut Builder, _: &Draft, at: &Draft| {
            Some((Clause::Return(builder.count(at)), Vec::new()))
        };
        let chance = if self.style.is_terse || self.style.runs_empty { 30 } else { 4 };
        if !is_union && self.random.percent(chance) && self.attempt(&mut draft, count) {
            return Some(Query::new(draft.clauses));
        }
        let (chance, most) = if self.style.is_terse { (15, 1) } else { (30, 3) };
        let kept: Variables = draft
            .scope
            .iter()
            .rev()
            .filter(|(name, _)| !is_union && self.keeps(&draft, name, chance))
            .take(3)
            .cloned()
            .collect();
        let columns =
            self.columns(&if is_union { Draft::new(&Graph::default()) } else { draft.clone() }, most);
        self.finish(&mut draft, &kept, &columns).then_some(())?;
        if !is_union {
            return Some(Query::new(draft.clauses));
        }
        let (mut branches, most) = (Vec::new(), if writes > 0 { 4 } else { 2 });
        // Few writes are sent, so one holds several branches, each of which meets what the others wrote.
        while branches.is_empty() || branches.len() + 1 < most && self.random.percent(55) {
            let next = self.next_branch(&draft, &columns, writes)?;
            branches.push(std::mem::replace(&mut draft, next).clauses);
        }
        branches.push(draft.clauses);
        Some(Query { branches, all })
    }

    fn next_branch(&mut self, last: &Draft, columns: &[(Name, Type)], writes: usize) -> Option<Draft> {
        let mut next =
            Draft { execution: last.execution.nested(Bindings::new(), false), ..Draft::new(last.graph()) };
        // The same clauses again, which meet what they wrote and share what the engine keeps of their plan.
        if self.random.percent(20)
            && let Some(execution) = settled_after(next.execution.clone(), &last.clauses)
        {
            return Some(Draft { clauses: last.clauses.clone(), execution, ..next });
        }
        let length = self.random.one_of(&[1, 2, 3]) + usize::from(writes > 0);
        for kind in self.skeleton(&next, length, writes) {
            self.grow(&mut next, kind);
        }
        self.finish(&mut next, &[], columns).then_some(next)
    }
}
