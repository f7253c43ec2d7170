//! Writing clauses that use the variables and the graph as earlier clauses left them.

use super::builder::Builder;
use super::clauses::{Kind, Step};
use super::draft::{Draft, Variables};
use super::patterns::{Place, Walk};
use crate::cypher::syntax::{
    Assignment, Clause, Direction, Expr, Name, NodePattern, Part, Pattern, RelationshipPattern, Type,
};

const ENTITIES: &[Type] = &[Type::Node, Type::Relationship];

#[derive(Clone, Copy)]
enum Write {
    Create,
    Merge,
    Foreach,
    Set,
    Remove,
    Delete,
}

/// The weights with no entity in scope, after a clause that made entities, and otherwise. Real queries fill in
/// what they have just made, and change or delete what they have matched.
const WRITES: [(Write, [usize; 3]); 6] = [
    (Write::Create, [42, 26, 20]),
    (Write::Merge, [52, 16, 25]),
    (Write::Foreach, [6, 5, 10]),
    (Write::Set, [0, 42, 18]),
    (Write::Remove, [0, 5, 7]),
    (Write::Delete, [0, 7, 24]),
];

impl Builder {
    pub(super) fn write(&mut self, draft: &Draft, at: &Draft) -> Option<Step> {
        let situation = match draft.clauses.last() {
            _ if !at.scope.iter().any(|(_, kind)| ENTITIES.contains(kind)) => 0,
            Some(Clause::Create(_) | Clause::Merge { .. }) => 1,
            _ => 2,
        };
        let clause = match self.random.weighted(&WRITES, |(_, weights)| weights[situation])?.0 {
            Write::Create => {
                let mut scope = at.scope.clone();
                let patterns = (0..self.random.one_of(&[1, 1, 1, 2]))
                    .map(|_| self.new_pattern(at, &mut scope, false))
                    .collect();
                return Some((Clause::Create(patterns), scope));
            }
            Write::Merge => return self.merge(at),
            Write::Foreach => self.foreach(at)?,
            Write::Set => Clause::Set(self.assignments(at)?),
            Write::Remove => Clause::Remove(vec![match self
                .variable(at, &[Type::Node])
                .filter(|_| self.random.percent(40))
            {
                Some(target) => Assignment::Labels { target, labels: vec![self.label()] },
                None => Assignment::Property {
                    target: self.entity(at)?,
                    key: self.key(|_, _| true)?.0,
                    value: Expr::NULL,
                },
            }]),
            Write::Delete => {
                let targets = (0..self.random.one_of(&[1, 1, 1, 1, 2]))
                    .map(|_| self.variable(at, &[Type::Node, Type::Relationship, Type::Path]))
                    .collect::<Option<_>>()?;
                Clause::Delete { detach: self.random.percent(65), targets }
            }
        };
        Some((clause, at.scope.clone()))
    }

    fn foreach(&mut self, at: &Draft) -> Option<Clause> {
        (at.nesting < 2 && self.allows("foreach")).then_some(())?;
        let element = self.element_type(at);
        let (variable, list, inner) = self.iteration(at, &element, 1);
        let mut body = inner.importing(inner.scope.clone(), true);
        for _ in 0..self.random.between(1, 2) {
            self.grow(&mut body, Kind::Write);
        }
        (!body.clauses.is_empty()).then_some(Clause::Foreach { variable, list: *list, body: body.clauses })
    }

    fn assignments(&mut self, at: &Draft) -> Option<Vec<Assignment>> {
        let first = self.entity(at)?;
        (0..self.random.one_of(&[1, 1, 1, 1, 2, 3]))
            .map(|position| {
                let target =
                    if position > 0 && self.random.percent(50) { self.entity(at)? } else { first.clone() };
                self.assignment(at, target)
            })
            .collect()
    }

    /// A relationship as often as a node, though patterns bind fewer.
    fn entity(&mut self, at: &Draft) -> Option<Expr> {
        let (kind, row) = (self.random.one_of(&[Type::Node, Type::Relationship]), at.row());
        // What is changed under one name must show under the other.
        let names = at.of_type(&kind);
        let has_alias =
            |name: &&Name| names.iter().any(|other| other != *name && row.get(other) == row.get(*name));
        if let Some(name) = self
            .random
            .pick(&Vec::from_iter(names.iter().filter(has_alias)))
            .filter(|_| self.random.percent(60))
        {
            return Some(Expr::Variable((*name).clone()));
        }
        self.variable(at, &[kind]).or_else(|| self.variable(at, ENTITIES))
    }

    fn assignment(&mut self, at: &Draft, target: Expr) -> Option<Assignment> {
        let depth = self.random.one_of(&[0, 1, 1, 2]);
        let is_node = matches!(&target, Expr::Variable(name) if at.of_type(&Type::Node).contains(name));
        Some(match self.random.below(10) {
            0..3 if is_node => Assignment::Labels { target, labels: vec![self.label()] },
            3 | 4 => {
                let map = if self.random.percent(20) {
                    self.variable(at, ENTITIES)?
                } else {
                    self.expression(at, &Type::Map, 1)
                };
                Assignment::Map { target, map, keep: self.random.percent(65) }
            }
            _ => {
                let (key, value) = self.entry(at, depth, |_| true)?;
                Assignment::Property { target, key, value }
            }
        })
    }

    fn merge(&mut self, at: &Draft) -> Option<Step> {
        let mut scope = at.scope.clone();
        // Without variables in scope, only a lookup can depend on what was written before.
        let chance = if at.scope.is_empty() && self.has_written(at) { 80 } else { 20 };
        let existing = self.random.percent(chance).then(|| self.existing_pattern(at, &mut scope)).flatten();
        let pattern = existing.unwrap_or_else(|| self.new_pattern(at, &mut scope, true));
        let merged = at.execution.then(&Clause::Merge {
            pattern: pattern.clone(),
            on_create: Vec::new(),
            on_match: Vec::new(),
        })?;
        let inner =
            Draft { newest: at.newest_of(&scope), scope: scope.clone(), execution: merged, ..at.clone() }
                .sample(&mut self.random);
        let [on_create, on_match] = [25, 25].map(|chance| {
            self.uses("merge-action", chance).then(|| self.assignments(&inner)).flatten().unwrap_or_default()
        });
        let clause = Clause::Merge { pattern, on_create, on_match };
        // Neo4j takes no subquery in a MERGE.
        (!Part::Clause(&clause).searches()).then_some((clause, scope))
    }

    /// One that the graph has, if it is of a form that MERGE takes.
    fn existing_pattern(&mut self, at: &Draft, scope: &mut Variables) -> Option<Pattern> {
        let Walk { mut pattern, variables, .. } = self.walk(at, Place::Merge);
        let is_bound = |name: &Option<Name>| at.scope.iter().any(|(own, _)| Some(own) == name.as_ref());
        if pattern.steps.is_empty() && is_bound(&pattern.start.variable) {
            return None;
        }
        for node in pattern.nodes_mut().filter(|node| is_bound(&node.variable)) {
            (node.labels, node.properties) = (Vec::new(), None);
        }
        scope.extend(variables);
        Some(pattern)
    }

    fn declared(&mut self, scope: &mut Variables, kind: Type, chance: usize) -> Option<Name> {
        let name = self.random.percent(chance).then(|| self.fresh(&kind))?;
        scope.push((name.clone(), kind));
        Some(name)
    }

    /// For MERGE, often those of a node of the graph, so that it matches.
    fn new_properties(&mut self, at: &Draft, merges: bool, chance: usize) -> Option<Vec<(Name, Expr)>> {
        if merges && self.random.percent(50) {
            let node = self.node(at)?;
            return self.some_property(at, &node.properties, chance);
        }
        let depth = self.random.one_of(&[0, 0, 1]);
        self.uses("pattern-property", chance).then(|| self.entries(at, depth))
    }

    fn new_node(
        &mut self,
        at: &Draft,
        scope: &mut Variables,
        merges: bool,
        may_be_bound: bool,
    ) -> NodePattern {
        if let Some(Expr::Variable(name)) =
            self.variable(at, &[Type::Node]).filter(|_| may_be_bound && self.random.percent(60))
        {
            return NodePattern { variable: Some(name), ..NodePattern::default() };
        }
        let mut labels: Vec<Name> = (0..self.random.one_of(&[0, 1, 1, 1, 2])).map(|_| self.label()).collect();
        labels.dedup();
        NodePattern {
            variable: self.declared(scope, Type::Node, 55),
            labels,
            properties: self.new_properties(at, merges, 75),
        }
    }

    fn new_pattern(&mut self, at: &Draft, scope: &mut Variables, merges: bool) -> Pattern {
        let length = self.random.one_of(&[0, 0, 1, 1, 1, 1, 1, 2]);
        let mut pattern =
            Pattern { path: None, start: self.new_node(at, scope, merges, length > 0), steps: Vec::new() };
        for _ in 0..length {
            let relationship = RelationshipPattern {
                variable: self.declared(scope, Type::Relationship, 90),
                labels: vec![self.relationship_type()],
                direction: if merges && self.uses("undirected", 12) {
                    Direction::Either
                } else {
                    self.random.one_of(&[Direction::Right, Direction::Left])
                },
                length: None,
                properties: self.new_properties(at, merges, 40),
            };
            pattern.steps.push((relationship, self.new_node(at, scope, merges, true)));
        }
        pattern.path = self.declared(scope, Type::Path, if self.allows("named-path") { 8 } else { 0 });
        pattern
    }
}
