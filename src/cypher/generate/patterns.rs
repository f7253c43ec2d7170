//! Patterns that follow a walk through the graph, so that they match.

use std::sync::Arc;

use super::builder::Builder;
use super::draft::{Draft, Variables};
use crate::cypher::referee::Bindings;
use crate::cypher::syntax::{
    Direction, Expr, Id, Length, Name, Node, NodePattern, Path, Pattern, Properties, Relationship,
    RelationshipPattern, Type, Value,
};

/// Where a pattern stands, which limits its form.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Place {
    #[default]
    Match,
    /// Has one type and no length for each relationship, and says enough to find just what it walked.
    Merge,
    /// Starts at a bound node, and has a relationship.
    Comprehension,
    /// The same, and binds nothing.
    Predicate,
}

#[derive(Default)]
pub(super) struct Walk {
    pub pattern: Pattern,
    /// Those that the pattern adds, and their values on the walk.
    pub variables: Variables,
    pub values: Bindings,
    place: Place,
    is_undirected: bool,
}

impl Walk {
    fn may_bind(&self) -> bool {
        self.place != Place::Predicate
    }

    /// The chance in a hundred of a label or a property, which is `usual` outside MERGE.
    fn detail(&self, usual: usize) -> usize {
        if self.place == Place::Merge { (usual * 4).min(100) } else { usual }
    }
}

/// The variables of a sample that stand for this entity.
fn names_of(at: &Draft, kind: &Type, id: Id) -> Vec<Name> {
    let row = at.row();
    let is_it = |name: &Name| match row.get(name) {
        Some(Value::Node(node)) => node.id == id,
        Some(Value::Relationship(relationship)) => relationship.id == id,
        _ => false,
    };
    at.of_type(kind).into_iter().filter(is_it).collect()
}

impl Builder {
    pub(super) fn walk(&mut self, at: &Draft, place: Place) -> Walk {
        let is_in_expression = matches!(place, Place::Comprehension | Place::Predicate);
        let is_undirected =
            self.random.percent(22) && self.allows("undirected") || self.favours("undirected");
        let mut walk = Walk { place, is_undirected, ..Walk::default() };
        let graph = at.graph();
        let bound = self.variable(at, &[Type::Node]).filter(|_| is_in_expression || self.random.percent(80));
        let start = match bound.as_ref().and_then(|bound| at.value(bound)) {
            Some(Value::Node(node)) => graph.nodes.get(&node.id).cloned(),
            _ => self.node(at),
        };
        let mut path = Path { nodes: vec![start.unwrap_or_default()], relationships: Vec::new() };
        walk.pattern.start = match bound {
            Some(Expr::Variable(name)) => NodePattern {
                variable: Some(name),
                labels: self.some_labels(&path.nodes[0], 15),
                properties: None,
            },
            _ => self.node_pattern(at, &path.nodes[0], &mut walk),
        };
        let is_bound = walk.variables.is_empty() && walk.pattern.start.variable.is_some();
        let needs_a_step = is_in_expression || is_bound && (place == Place::Merge || self.random.percent(55));
        let steps = self.random.one_of(&[0, 0, 1, 1, 1, 1, 1, 2, 2, 3]).max(usize::from(needs_a_step));
        for _ in 0..steps {
            let is_long = place != Place::Merge && self.uses("variable-length", 22);
            let before = path.relationships.len();
            let hops = match is_long {
                true if self.uses("zero-length", 15) => 0,
                true => self.random.one_of(&[1, 2, 2, 3]),
                false => 1,
            };
            // A length is mostly written with a direction, so its hops keep to one where they can.
            let mut directions: Vec<Direction> = Vec::new();
            for _ in 0..hops {
                let kept = directions.last().copied().filter(|_| self.random.percent(85));
                directions.extend(self.hop(at, &mut path, kept, place == Place::Predicate));
            }
            if hops > 0 && directions.is_empty() && (!walk.pattern.steps.is_empty() || !is_in_expression) {
                break;
            }
            let relationship =
                self.relationship_pattern(at, &path.relationships[before..], &directions, is_long, &mut walk);
            let node = self.node_pattern(at, &path.nodes[path.nodes.len() - 1], &mut walk);
            walk.pattern.steps.push((relationship, node));
        }
        if place != Place::Merge && self.uses("near-miss", if is_in_expression { 40 } else { 12 }) {
            self.stray(at, &mut walk);
        }
        let has_length = walk.pattern.steps.iter().any(|(step, _)| step.length.is_some());
        if walk.may_bind() && self.uses("named-path", if has_length { 30 } else { 10 }) {
            walk.pattern.path = Some(self.bind(&mut walk, Type::Path, Value::Path(Arc::new(path))));
        } else if self.random.percent(45) {
            walk.pattern = walk.pattern.reversed();
        }
        walk
    }

    /// Leaves the walk at its end, so that the pattern may only nearly match.
    fn stray(&mut self, at: &Draft, walk: &mut Walk) {
        let before = walk.pattern.nodes().nth(walk.pattern.steps.len().saturating_sub(1)).cloned();
        let (Some((step, end)), Some(before)) = (walk.pattern.steps.last_mut(), before) else { return };
        let bound = match self.variable(at, &[Type::Node]) {
            Some(Expr::Variable(name)) => Some(name),
            _ => None,
        };
        let step = match self.random.below(5) {
            0 => {
                end.labels = vec![self.label()];
                return;
            }
            3 if bound.is_some() && walk.variables.last().map(|(name, _)| name) == end.variable.as_ref() => {
                walk.variables.pop();
                *end = NodePattern { variable: bound, ..NodePattern::default() };
                return;
            }
            // Back the way it came, which only another relationship may match.
            1 | 4 => {
                let back = RelationshipPattern {
                    variable: None,
                    direction: step.direction.reversed(),
                    ..step.clone()
                };
                walk.pattern.steps.push((back, before));
                return;
            }
            _ => RelationshipPattern { direction: step.direction, ..RelationshipPattern::default() },
        };
        let variable = bound.filter(|_| self.random.percent(50));
        walk.pattern.steps.push((step, NodePattern { variable, ..NodePattern::default() }));
    }

    fn hop(
        &mut self,
        at: &Draft,
        path: &mut Path,
        direction: Option<Direction>,
        closes: bool,
    ) -> Option<Direction> {
        let from = path.nodes.last()?.id;
        let near = at.graph().relationships.values().filter(|r| {
            (r.start == from && direction != Some(Direction::Left)
                || r.end == from && direction != Some(Direction::Right))
                && path.relationships.iter().all(|used| used.id != r.id)
        });
        // A walk that takes loops as often as they come stays where it is.
        let near = Vec::from_iter(near);
        let pair = [*self.random.pick(&near)?, *self.random.pick(&near)?];
        // One that leads to a node with a name closes a cycle.
        let is_open =
            |r: &Relationship| [r.start, r.end].iter().any(|end| names_of(at, &Type::Node, *end).is_empty());
        let next = pair.into_iter().min_by_key(|r| (r.start == r.end, closes && is_open(r)))?.clone();
        let (to, direction) =
            if next.start == from { (next.end, Direction::Right) } else { (next.start, Direction::Left) };
        path.nodes.push(at.graph().nodes.get(&to)?.clone());
        path.relationships.push(next);
        Some(direction)
    }

    fn bind(&mut self, walk: &mut Walk, kind: Type, value: Value) -> Name {
        let name = self.fresh(&kind);
        walk.variables.push((name.clone(), kind));
        walk.values.insert(name.clone(), value);
        name
    }

    fn some_labels(&mut self, node: &Node, chance: usize) -> Vec<Name> {
        let mut labels: Vec<Name> =
            node.labels.iter().filter(|_| self.uses("label", chance)).cloned().collect();
        labels.truncate(if self.allows("several-labels") { 2 } else { 1 });
        labels
    }

    /// One of these properties, by its value or by an expression that has that value.
    pub(super) fn some_property(
        &mut self,
        at: &Draft,
        properties: &Properties,
        chance: usize,
    ) -> Option<Vec<(Name, Expr)>> {
        let (key, kind) = self
            .key(|key, _| properties.contains_key(key))
            .filter(|_| self.uses("pattern-property", chance))?;
        let value = &properties[&key];
        let computed = (0..4)
            .map(|_| self.expression(at, &kind, 0))
            .find(|expression| at.value(expression).as_ref() == Some(value));
        Some(vec![(key, computed.or_else(|| Expr::of(value))?)])
    }

    fn node_pattern(&mut self, at: &Draft, node: &Arc<Node>, walk: &mut Walk) -> NodePattern {
        let mut known = names_of(at, &Type::Node, node.id);
        known.extend(
            walk.values
                .iter()
                .filter(|(_, value)| matches!(value, Value::Node(own) if own.id == node.id))
                .map(|(name, _)| name.clone()),
        );
        let variable = match self.random.pick(&known) {
            Some(name) if self.random.percent(if walk.may_bind() { 50 } else { 80 }) => Some(name.clone()),
            _ => (walk.may_bind() && self.random.percent(82))
                .then(|| self.bind(walk, Type::Node, Value::Node(node.clone()))),
        };
        NodePattern {
            variable,
            labels: self.some_labels(node, walk.detail(45)),
            properties: self.some_property(at, &node.properties, walk.detail(18)),
        }
    }

    /// Bounds that admit so many hops. Without a direction, an open end gives too many paths.
    fn length(&mut self, hops: i64, is_straight: bool) -> Length {
        let lowest = i64::from(!self.allows("zero-length"));
        let hops = hops.max(lowest);
        let (least, most) = match self.random.below(8) {
            0 | 1 => (hops, Some(hops)),
            2 | 3 if is_straight => (hops.min(1), None),
            4 if is_straight => (self.random.between(lowest, hops), None),
            _ => (self.random.between(lowest, hops), Some(self.random.between(hops, hops + 1))),
        };
        Length { least: least as u32, most: most.map(|most| most as u32) }
    }

    fn relationship_pattern(
        &mut self,
        at: &Draft,
        walked: &[Arc<Relationship>],
        directions: &[Direction],
        is_long: bool,
        walk: &mut Walk,
    ) -> RelationshipPattern {
        let mut labels: Vec<Name> = walked.iter().map(|relationship| relationship.label.clone()).collect();
        if walk.place != Place::Merge {
            labels.extend(self.uses("type-alternatives", 15).then(|| self.relationship_type()));
            labels.sort();
            labels.dedup();
            if self.random.percent(40) {
                labels.clear();
            }
        }
        let is_straight = directions.windows(2).all(|pair| pair[0] == pair[1])
            && !(walk.is_undirected || self.uses("undirected", 8));
        let direction = if is_straight {
            directions.first().copied().unwrap_or(Direction::Right)
        } else {
            Direction::Either
        };
        let length = is_long.then(|| self.length(walked.len() as i64, is_straight));
        let mut values = walked.iter().cloned().map(Value::Relationship);
        let known = walked
            .first()
            .filter(|_| !is_long && walk.place != Place::Merge)
            .and_then(|only| names_of(at, &Type::Relationship, only.id).pop());
        let variable = match known {
            Some(name) if self.random.percent(30) => Some(name),
            _ if is_long && !self.allows("relationship-list") => None,
            _ if !walk.may_bind() || self.random.percent(if is_long { 70 } else { 30 }) => None,
            _ if is_long => Some(self.bind(walk, Type::Relationship.list(), Value::list(values))),
            _ => Some(self.bind(walk, Type::Relationship, values.next().unwrap_or(Value::Null))),
        };
        let properties = if let [only] = walked {
            self.some_property(at, &only.properties, walk.detail(10))
        } else {
            None
        };
        RelationshipPattern { variable, labels, direction, length, properties }
    }
}
