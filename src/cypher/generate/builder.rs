//! What lasts from one query of a round to the next, and the smallest choices.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::draft::Draft;
use super::schema::{Schema, value};
use crate::cypher::syntax::{Expr, Feature, Features, Graph, Name, Node, Type};
use crate::runtime::Random;

pub(super) struct Builder {
    pub random: Random,
    pub schema: Schema,
    pub without: Features,
    /// The graph before any write.
    pub original: Graph,
    /// How many queries with rows have used each key.
    pub key_uses: BTreeMap<Name, usize>,
    /// The number of the next variable.
    pub next_variable: usize,
    pub style: Style,
}

/// What a style may favour: features, and from `index-lookup` on, other choices of the generator.
const FAVOURITES: [Feature; 23] = [
    "variable-length",
    "undirected",
    "named-path",
    "several-patterns",
    "distinct",
    "order-by",
    "limit",
    "star",
    "union",
    "union-all",
    "call",
    "call-scope",
    "merge-action",
    "pattern-property",
    "where",
    "optional-match",
    "pattern-predicate",
    "pattern-comprehension",
    "quantifier",
    "index-lookup",
    "entity-list",
    "near-miss",
    "null",
];

/// Is drawn for each query, as in swarm testing, so that rare choices meet.
#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    /// The last is taken over by features as they are used, so that a plan has the same operator twice.
    favoured: [Feature; 4],
    /// Few and bare clauses, for which engines have shortcuts.
    pub is_terse: bool,
    /// A clause may leave no rows.
    pub runs_empty: bool,
    /// The chance in a hundred that a choice among variables falls on one of the last clause.
    pub chaining: usize,
    /// Chooses one of the graph's indexes.
    pub index: usize,
}

impl Style {
    pub fn new(random: &mut Random) -> Style {
        let [first, second, third] = [(); 3].map(|()| random.one_of(&FAVOURITES));
        Style {
            favoured: [first, second, third, first],
            is_terse: random.percent(25),
            runs_empty: random.percent(20),
            chaining: random.one_of(&[20, 60, 90]),
            index: random.below(1 << 16),
        }
    }
}

impl Builder {
    pub fn allows(&self, feature: Feature) -> bool {
        !self.without.0.contains(feature)
    }

    /// True with this chance in a hundred, as the style changes it, unless the feature is left out.
    pub fn uses(&mut self, feature: Feature, chance: usize) -> bool {
        let chance = match chance {
            1.. if self.style.favoured.contains(&feature) => chance.max(65),
            ..100 if self.style.is_terse => chance / 3,
            _ => chance,
        };
        let is_used = self.random.percent(chance) && self.allows(feature);
        if is_used && chance < 20 && FAVOURITES.contains(&feature) && self.random.percent(50) {
            self.style.favoured[3] = feature;
        }
        is_used
    }

    /// For a choice that is made in another way unless the style favours it.
    pub fn favours(&mut self, feature: Feature) -> bool {
        self.style.favoured.contains(&feature) && self.random.percent(50) && self.allows(feature)
    }

    pub fn fresh(&mut self, kind: &Type) -> Name {
        let letter = match kind {
            Type::Node => 'n',
            Type::Relationship => 'r',
            Type::Path => 'p',
            _ => 'v',
        };
        self.next_variable += 1;
        format!("{letter}{}", self.next_variable - 1).into()
    }

    /// Of two keys, the one that fewer queries with rows have used: GDsmith's feedback.
    pub fn key(&mut self, fits: impl Fn(&Name, &Type) -> bool) -> Option<(Name, Type)> {
        let keys: Vec<_> = self.schema.keys.iter().filter(|(key, kind)| fits(key, kind)).collect();
        let pair = [*self.random.pick(&keys)?, *self.random.pick(&keys)?];
        pair.into_iter().min_by_key(|(key, _)| self.key_uses.get(key)).cloned()
    }

    pub fn label(&mut self) -> Name {
        self.schema.labels[self.random.below(self.schema.labels.len())].clone()
    }

    pub fn relationship_type(&mut self) -> Name {
        self.schema.types[self.random.below(self.schema.types.len())].clone()
    }

    /// A variable of one of these types. Recent ones are likelier, which chains the clauses together.
    pub fn variable(&mut self, at: &Draft, kinds: &[Type]) -> Option<Expr> {
        let fitting = at.scope.iter().filter(|(_, kind)| kinds.contains(kind));
        let names = Vec::from_iter(fitting.map(|(name, _)| name));
        let newest = Vec::from_iter(names.iter().copied().filter(|name| at.newest.contains(name)));
        let is_chained = !newest.is_empty() && self.random.percent(self.style.chaining);
        self.random
            .pick(if is_chained { &newest } else { &names })
            .map(|name| Expr::Variable((*name).clone()))
    }

    /// Whether a projection or a subquery takes this variable along, which the newest mostly are.
    pub fn keeps(&mut self, at: &Draft, name: &Name, chance: usize) -> bool {
        at.newest.contains(name) && self.random.percent(self.style.chaining) || self.random.percent(chance)
    }

    pub fn has_written(&self, at: &Draft) -> bool {
        *at.graph() != self.original
    }

    /// Mostly one that the query has created or changed, if there is any.
    pub fn node(&mut self, at: &Draft) -> Option<Arc<Node>> {
        let all = Vec::from_iter(at.graph().nodes.values());
        let is_written = |node: &&Arc<Node>| self.original.nodes.get(&node.id) != Some(node);
        let written = Vec::from_iter(all.iter().copied().filter(is_written));
        let is_reread = !written.is_empty() && self.random.percent(70);
        self.random.pick(if is_reread { &written } else { &all }).copied().cloned()
    }

    pub fn scalar_type(&mut self) -> Type {
        self.random.one_of(&[
            Type::Integer,
            Type::Integer,
            Type::Integer,
            Type::String,
            Type::String,
            Type::Float,
            Type::Boolean,
        ])
    }

    /// Often a type that some variable has.
    pub fn any_type(&mut self, at: &Draft) -> Type {
        match self.random.below(20) {
            0..4 => self.random.pick(&at.scope).map_or(Type::Integer, |(_, kind)| kind.clone()),
            4..7 => self.scalar_type().list(),
            7 => Type::Map,
            8 => Type::Any,
            _ => self.scalar_type(),
        }
    }

    pub fn literal(&mut self, kind: &Type) -> Expr {
        Expr::of(&value(&mut self.random, kind)).unwrap_or(Expr::NULL)
    }
}
