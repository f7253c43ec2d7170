//! Matches patterns, one element at a time for all partial matches.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::comparison::{equal, order};
use super::evaluator::{Bindings, Evaluator, Row};
use super::halt::{Evaluated, Halt, mistyped};
use super::hooks::Switch;
use crate::cypher::syntax::{
    Direction, Expr, Id, Length, Name, Node, NodePattern, Part, Path, Pattern, Properties, Relationship,
    RelationshipPattern, Value,
};

#[derive(Clone)]
struct Partial {
    bindings: Bindings,
    used: Vec<Id>,
    path: Path,
    /// What tells it from other matches where unread elements collapse. Empty otherwise.
    route: Vec<Id>,
    /// Each pattern's properties that could not be tested yet, with what they were asked of.
    pending: Vec<(usize, Value)>,
}

/// The property maps of the patterns of one clause that use variables of that clause.
type Deferred<'a> = Vec<&'a [(Name, Expr)]>;

const ONE_HOP: Length = Length { least: 1, most: Some(1) };

fn is_one_hop(pattern: &RelationshipPattern) -> bool {
    pattern.length.is_none_or(|length| length == ONE_HOP)
}

fn has_all(properties: &Properties, wanted: &Properties) -> bool {
    wanted.iter().all(|(key, value)| properties.get(key).is_some_and(|own| equal(own, value) == Some(true)))
}

impl Partial {
    /// False if the variable stands for something else.
    fn bind(&mut self, variable: &Option<Name>, value: Value) -> bool {
        let Some(name) = variable else { return true };
        order(self.bindings.entry(name.clone()).or_insert_with(|| value.clone()), &value).is_eq()
    }
}

/// What an element of a pattern asks of properties: now, or once the match is whole.
struct Wanted {
    now: Properties,
    later: Option<usize>,
}

impl Evaluator {
    pub(super) fn matches_of(&mut self, patterns: &[Pattern], row: &Bindings) -> Evaluated<Vec<Row>> {
        let path = Path { nodes: Vec::new(), relationships: Vec::new() };
        let mut partials = vec![Partial {
            bindings: row.clone(),
            used: Vec::new(),
            path: path.clone(),
            route: Vec::new(),
            pending: Vec::new(),
        }];
        let own: Vec<&Name> = patterns.iter().flat_map(Pattern::variables).collect();
        own.iter().filter_map(|name| row.get(*name)).try_for_each(|bound| self.usable(bound))?;
        let unbound: Vec<&Name> = own.into_iter().filter(|name| !row.contains_key(*name)).collect();
        let mut deferred = Deferred::new();
        for pattern in patterns {
            let wanted = self.wanted(&pattern.start.properties, row, &unbound, &mut deferred)?;
            if self.has(Switch::RepeatedAcrossPatterns) {
                partials.iter_mut().for_each(|partial| partial.used.clear());
            }
            let mut started = Vec::new();
            for partial in &partials {
                let nodes: Vec<Arc<Node>> =
                    match pattern.start.variable.as_ref().and_then(|name| partial.bindings.get(name)) {
                        Some(Value::Node(node)) => vec![self.node(node.id)?],
                        _ => self.graph.nodes.values().cloned().collect(),
                    };
                self.spend(nodes.len())?;
                for node in nodes.into_iter().filter(|node| fits(node, &pattern.start, &wanted)) {
                    let path = Path { nodes: vec![node], ..path.clone() };
                    started.extend(self.arrived(
                        Partial { path, ..partial.clone() },
                        &pattern.start,
                        &wanted,
                    )?);
                }
            }
            partials = started;
            for (position, (relationship, node)) in pattern.steps.iter().enumerate() {
                let of_relationship = self.wanted(&relationship.properties, row, &unbound, &mut deferred)?;
                let of_node = self.wanted(&node.properties, row, &unbound, &mut deferred)?;
                let mut longer = Vec::new();
                for partial in partials {
                    let collapses = self.collapses(pattern, relationship);
                    for partial in self.expanded(partial, relationship, &of_relationship, collapses)? {
                        longer.extend(self.arrived(partial, node, &of_node)?);
                    }
                }
                partials = longer;
                if let Some(before) = position.checked_sub(1).map(|before| &pattern.steps[before]) {
                    self.collapse_middle(pattern, before, relationship, &mut partials);
                }
            }
            partials.retain_mut(|partial| {
                pattern.path.is_none()
                    || partial.bind(&pattern.path, Value::Path(Arc::new(partial.path.clone())))
            });
        }
        let mut rows = Vec::new();
        for partial in partials {
            let mut holds = true;
            for (position, entity) in &partial.pending {
                let wanted = self.settled_entries(deferred[*position], &partial.bindings)?;
                holds &= self.in_properties(entity, |own| has_all(own, &wanted))? == Some(true);
            }
            rows.extend(holds.then(|| Row::of(partial.bindings)));
        }
        Ok(rows)
    }

    fn usable(&mut self, bound: &Value) -> Evaluated<()> {
        match bound {
            Value::Open(open) => Err(Halt::Open(open.freedom())),
            Value::Null => Ok(()),
            Value::Node(node) => self.node(node.id).map(drop),
            Value::Relationship(relationship) => self.relationship(relationship.id).map(drop),
            Value::List(items) => items.iter().try_for_each(|item| self.usable(item)),
            _ => mistyped("a pattern", std::slice::from_ref(bound)),
        }
    }

    pub(super) fn settled_entries(
        &mut self,
        entries: &[(Name, Expr)],
        row: &Bindings,
    ) -> Evaluated<Properties> {
        let properties = self.entries(entries, row)?;
        properties
            .values()
            .find_map(Value::freedom)
            .map_or(Ok(properties), |freedom| Err(Halt::Open(freedom)))
    }

    fn wanted<'a>(
        &mut self,
        entries: &'a Option<Vec<(Name, Expr)>>,
        row: &Bindings,
        unbound: &[&Name],
        deferred: &mut Deferred<'a>,
    ) -> Evaluated<Wanted> {
        let entries = entries.as_deref().unwrap_or_default();
        if entries.iter().any(|(_, value)| Part::Expr(value).variables().any(|name| unbound.contains(&name)))
        {
            deferred.push(entries);
            return Ok(Wanted { now: Properties::new(), later: Some(deferred.len() - 1) });
        }
        Ok(Wanted { now: self.settled_entries(entries, row)?, later: None })
    }

    /// The match, if the node at which its path ends is one that `pattern` asks for.
    fn arrived(
        &mut self,
        mut partial: Partial,
        pattern: &NodePattern,
        wanted: &Wanted,
    ) -> Evaluated<Option<Partial>> {
        self.spend(1 + partial.bindings.len())?;
        let Some(node) =
            partial.path.nodes.last().filter(|node| fits(node, pattern, wanted)).cloned().map(Value::Node)
        else {
            return Ok(None);
        };
        partial.pending.extend(wanted.later.map(|position| (position, node.clone())));
        if self.has(Switch::UnreadNodesCollapse) {
            partial.route.extend(partial.path.nodes.last().map(|node| node.id));
        }
        Ok(partial.bind(&pattern.variable, node).then_some(partial))
    }

    /// The relationships that lead on from a node, each with its other end. A loop counts once.
    fn hops(
        &self,
        from: Id,
        pattern: &RelationshipPattern,
        wanted: &Wanted,
    ) -> Vec<(Arc<Relationship>, Arc<Node>)> {
        let hop = |r: &Arc<Relationship>| {
            let to = match pattern.direction {
                Direction::Right | Direction::Either if r.start == from => r.end,
                Direction::Left | Direction::Either if r.end == from => r.start,
                _ => return None,
            };
            let fits = (pattern.labels.is_empty() || pattern.labels.contains(&r.label))
                && has_all(&r.properties, &wanted.now);
            Some((r.clone(), self.graph.nodes.get(&to).filter(|_| fits)?.clone()))
        };
        let doubles =
            self.has(Switch::LoopsTwice) && !is_one_hop(pattern) && pattern.direction == Direction::Either;
        let again = self.graph.relationships.values().filter(|r| doubles && r.start == r.end);
        self.graph.relationships.values().chain(again).filter_map(hop).collect()
    }

    fn is_unread(&self, variable: &Option<Name>, properties: &Option<Vec<(Name, Expr)>>) -> bool {
        properties.is_none() && variable.as_ref().is_none_or(|name| !self.read.contains(name))
    }

    fn collapses(&self, pattern: &Pattern, step: &RelationshipPattern) -> bool {
        (self.has(Switch::UnreadParallelsCollapse) || self.has(Switch::UnreadNodesCollapse))
            && pattern.path.is_none()
            && is_one_hop(step)
            && self.is_unread(&step.variable, &step.properties)
    }

    /// Of the matches that differ only in the last node but one, keeps the first, if nothing reads that node
    /// or the relationships beside it.
    fn collapse_middle(
        &self,
        pattern: &Pattern,
        (first, middle): &(RelationshipPattern, NodePattern),
        second: &RelationshipPattern,
        partials: &mut Vec<Partial>,
    ) {
        if self.has(Switch::UnreadNodesCollapse)
            && [first, second].iter().all(|step| self.collapses(pattern, step))
            && self.is_unread(&middle.variable, &middle.properties)
        {
            let mut seen = BTreeSet::new();
            partials.retain_mut(|partial| {
                partial.route.remove(partial.route.len() - 2);
                seen.insert(partial.route.clone())
            });
        }
    }

    fn expanded(
        &mut self,
        mut start: Partial,
        pattern: &RelationshipPattern,
        wanted: &Wanted,
        collapses: bool,
    ) -> Evaluated<Vec<Partial>> {
        if self.has(Switch::RepeatedRelationships) {
            start.used.clear();
        }
        let Length { least, most } = pattern.length.unwrap_or(ONE_HOP);
        let before = start.path.relationships.len();
        let (mut frontier, mut found, mut length) = (vec![start], Vec::new(), 0);
        while !frontier.is_empty() {
            let mut next = Vec::new();
            for mut partial in frontier {
                if let Some(end) = partial.path.nodes.last().filter(|_| most.is_none_or(|most| length < most))
                {
                    let (hops, mut ends) = (self.hops(end.id, pattern, wanted), BTreeSet::new());
                    self.spend(
                        self.graph.relationships.len() / 8
                            + hops.len() * (1 + partial.bindings.len() + partial.used.len()),
                    )?;
                    for (relationship, node) in hops.into_iter().filter(|(r, node)| {
                        !partial.used.contains(&r.id) && (!collapses || ends.insert(node.id))
                    }) {
                        let mut longer = partial.clone();
                        longer.used.push(relationship.id);
                        if self.has(Switch::UnreadNodesCollapse) && !collapses {
                            longer.route.push(relationship.id);
                        }
                        longer.pending.extend(
                            wanted
                                .later
                                .map(|position| (position, Value::Relationship(relationship.clone()))),
                        );
                        longer.path.relationships.push(relationship);
                        longer.path.nodes.push(node);
                        next.push(longer);
                    }
                }
                if length >= least {
                    let mut walked =
                        partial.path.relationships[before..].iter().cloned().map(Value::Relationship);
                    let value = if pattern.length.is_some() {
                        Value::list(walked)
                    } else {
                        walked.next().unwrap_or(Value::Null)
                    };
                    found.extend(partial.bind(&pattern.variable, value).then_some(partial));
                }
            }
            (frontier, length) = (next, length + 1);
        }
        Ok(found)
    }
}

fn fits(node: &Node, pattern: &NodePattern, wanted: &Wanted) -> bool {
    pattern.labels.iter().all(|label| node.labels.contains(label)) && has_all(&node.properties, &wanted.now)
}
