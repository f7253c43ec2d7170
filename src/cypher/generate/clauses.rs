//! Grows a draft by clauses that keep it valid, small, settled and not empty.

use super::builder::Builder;
use super::conditions::COMPARISONS;
use super::draft::{Draft, Variables};
use super::patterns::Place;
use crate::cypher::syntax::{
    Binary, Clause, Expr, Graph, Item, Name, NodePattern, Open, Part, Pattern, Projection, Query, Subquery,
    Type, Value,
};

const MAX_ROWS: usize = 40;
const ATTEMPTS: usize = 6;

/// A clause, and the variables in scope after it.
pub(super) type Step = (Clause, Variables);

/// An entry of a skeleton.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Match,
    OptionalMatch,
    With,
    Unwind,
    Call,
    Write,
    WritingCall,
}

const READS: [Kind; 5] = [Kind::Match, Kind::OptionalMatch, Kind::With, Kind::Unwind, Kind::Call];

fn is_deleted(value: &Value, graph: &Graph) -> bool {
    match (value, value.as_open()) {
        (Value::Node(node), _) => !graph.nodes.contains_key(&node.id),
        (Value::Relationship(relationship), _) => !graph.relationships.contains_key(&relationship.id),
        (Value::Path(path), _) => {
            path.nodes.iter().any(|node| !graph.nodes.contains_key(&node.id))
                || path.relationships.iter().any(|r| !graph.relationships.contains_key(&r.id))
        }
        (_, Some(Open::Unordered(items, _))) => {
            items.iter().any(|item| item.holds(|inner| is_deleted(inner, graph)))
        }
        _ => false,
    }
}

impl Builder {
    /// The kinds of the clauses that follow the draft's before RETURN, with this share of writes in a hundred.
    pub(super) fn skeleton(&mut self, draft: &Draft, length: usize, writes: usize) -> Vec<Kind> {
        let (mut kinds, mut has_matched) =
            (Vec::new(), matches!(draft.clauses.last(), Some(Clause::Match { .. })));
        for position in draft.clauses.len()..draft.clauses.len() + length {
            // As in real queries, matching and projecting take turns.
            let weights = if has_matched { [17, 24, 34, 16, 9] } else { [45, 18, 13, 14, 10] };
            let reads = Vec::from_iter(READS.into_iter().zip(weights));
            // Writes come in runs, which engines fuse or must keep apart.
            let chance = if kinds.last() == Some(&Kind::Write) { writes.max(70) } else { writes };
            let kind = match self.random.percent(chance) {
                _ if position == 0 && self.random.percent(65 - writes / 3) => Kind::Match,
                true if self.uses("call", if has_matched { 35 } else { 5 }) => Kind::WritingCall,
                true => Kind::Write,
                false if self.favours("call") => Kind::Call,
                false if position > 0 && self.favours("optional-match") => Kind::OptionalMatch,
                false => {
                    self.random.weighted(&reads, |(_, weight)| *weight).map_or(Kind::Match, |(kind, _)| *kind)
                }
            };
            has_matched = matches!(kind, Kind::Match | Kind::OptionalMatch);
            kinds.push(kind);
        }
        kinds
    }

    /// The draft with this step, unless that spoils it.
    fn tried(&mut self, draft: &Draft, (clause, mut scope): Step, may_be_empty: bool) -> Option<Draft> {
        let mut clauses = draft.clauses.clone();
        clauses.push(clause);
        let recent = clauses.iter().rposition(|clause| matches!(clause, Clause::With(_))).unwrap_or(0);
        if !self.without.0.is_empty()
            && self.without.used_by(Part::Query(&Query::new(clauses[recent..].to_vec()))).is_some()
        {
            return None;
        }
        let clause = clauses.last()?;
        let execution = draft.execution.then(clause)?;
        let is_last = matches!(clause, Clause::Return(_)) && draft.nesting == 0;
        let is_blank = execution
            .rows()
            .flat_map(|row| row.values())
            .any(|value| value.holds(|inner| matches!(inner.as_open(), Some(Open::Any(_)))));
        let (rows, graph) = (execution.rows().len(), execution.graph());
        let is_lost = rows == 0 && draft.execution.rows().len() > 0 && !may_be_empty;
        let has_grown = graph.nodes.len() + graph.relationships.len()
            > draft.graph().nodes.len() + draft.graph().relationships.len() + MAX_ROWS;
        if rows > MAX_ROWS.max(graph.nodes.len())
            || is_lost
            || has_grown
            || is_blank
            || execution.has_doubts() && !is_last
        {
            return None;
        }
        scope.retain(|(name, _)| {
            !execution
                .rows()
                .filter_map(|row| row.get(name))
                .any(|value| value.holds(|inner| is_deleted(inner, graph)))
        });
        let newest = draft.newest_of(&scope);
        Some(Draft { clauses, scope, outer: draft.outer.clone(), newest, execution, ..*draft })
    }

    /// Whether one of a few attempts was kept.
    pub(super) fn attempt(
        &mut self,
        draft: &mut Draft,
        mut make: impl FnMut(&mut Builder, &Draft, &Draft) -> Option<Step>,
    ) -> bool {
        let may_be_empty = self.random.percent(if self.style.runs_empty {
            70
        } else if draft.nesting > 0 {
            12
        } else if draft.clauses.len() < 6 {
            2
        } else {
            0
        });
        let mut candidates = (0..ATTEMPTS).filter_map(|_| {
            let sample = draft.sample(&mut self.random);
            let step = make(self, draft, &sample)?;
            self.tried(draft, step, may_be_empty)
        });
        let longer = candidates.next().map(|first| match first.is_idle_after(draft) {
            true => candidates.next().unwrap_or(first),
            false => first,
        });
        longer.map(|longer| *draft = longer).is_some()
    }

    pub(super) fn grow(&mut self, draft: &mut Draft, kind: Kind) -> bool {
        if draft.ends_in_update()
            && !matches!(kind, Kind::Write | Kind::With)
            && !self.grow(draft, Kind::With)
        {
            return false;
        }
        self.attempt(draft, |builder, draft, at| match kind {
            Kind::Match | Kind::OptionalMatch => {
                let optional = kind == Kind::OptionalMatch;
                let indexed =
                    builder.uses("index-lookup", 19).then(|| builder.index_lookup(at, optional)).flatten();
                Some(indexed.unwrap_or_else(|| builder.matching(at, optional)))
            }
            Kind::With => builder.with(draft, at),
            Kind::Unwind => {
                let element = if builder.random.percent(8) { Type::Any } else { builder.element_type(at) };
                let (variable, list, inner) = builder.iteration(at, &element, 1);
                Some((Clause::Unwind { list: *list, variable }, inner.scope))
            }
            Kind::Call | Kind::WritingCall => builder.call_clause(at, kind == Kind::WritingCall),
            Kind::Write => builder.write(draft, at),
        })
    }

    fn matching(&mut self, at: &Draft, optional: bool) -> Step {
        let (mut patterns, mut inner) = (Vec::new(), at.clone());
        for _ in 0..if self.uses("several-patterns", 25) { self.random.one_of(&[2, 2, 3]) } else { 1 } {
            // Only nodes may be shared between the patterns of a clause.
            let mut shared = inner.clone();
            shared.scope.retain(|variable| variable.1 == Type::Node || patterns.is_empty());
            // A pattern that stands apart is joined by a later one, by a condition, or not at all.
            if !patterns.is_empty() && self.random.percent(25) {
                shared.scope.clear();
            }
            let walk = self.walk(&shared, Place::Match);
            inner = inner.with(&walk.variables, walk.values);
            patterns.push(walk.pattern);
        }
        let depth = self.random.one_of(&[1, 1, 2, 2, 3]);
        let filter = self.uses("where", 55).then(|| {
            if optional && self.random.percent(30) {
                self.expression(&inner, &Type::Boolean, depth)
            } else if let Some(join) =
                (patterns.len() > 1 && self.random.percent(40)).then(|| self.join(&inner)).flatten()
            {
                join
            } else {
                self.condition(&inner, depth)
            }
        });
        (Clause::Match { optional, patterns, filter }, inner.scope)
    }

    /// A MATCH that one of the graph's indexes can serve.
    fn index_lookup(&mut self, at: &Draft, optional: bool) -> Option<Step> {
        let on_nodes = at.graph().indexes.iter().filter(|index| !index.on_relationships);
        // Mostly the same one throughout a query, so that a plan reads it several times.
        let (indexes, choice) = (Vec::from_iter(on_nodes), self.style.index);
        let choice = if self.random.percent(75) { choice } else { self.random.below(indexes.len()) };
        let index = indexes[choice.checked_rem(indexes.len())?];
        let key = &index.keys[0];
        let indexed = at.graph().nodes.values().filter(|node| node.labels.contains(&index.label));
        let values = Vec::from_iter(indexed.filter_map(|node| Expr::of(node.properties.get(key)?)));
        let [first, second, other] =
            [self.random.pick(&values)?, self.random.pick(&values)?, self.random.pick(&values)?];
        // A value that several nodes share shows more than a unique one.
        let value =
            std::cmp::max_by_key(first, second, |value| values.iter().filter(|own| own == value).count());
        let [value, other] = [value, other].map(Expr::clone);
        let name = self.fresh(&Type::Node);
        let mut start =
            NodePattern { variable: Some(name.clone()), labels: vec![index.label.clone()], properties: None };
        let test = |operator, value| Expr::Variable(name.clone()).property(key).binary(operator, value);
        let filter = match self.random.below(8) {
            0 | 4 => {
                start.properties = Some(vec![(key.clone(), value)]);
                None
            }
            1 => Some(test(Binary::In, Expr::List(vec![value, other]))),
            5 => Some(test(Binary::Equal, value)),
            2 | 3 => Some(
                test(Binary::Equal, value).binary(Binary::Or, test(self.random.one_of(&COMPARISONS), other)),
            ),
            _ => Some(test(self.random.one_of(&COMPARISONS), value)),
        };
        let patterns = vec![Pattern { start, ..Pattern::default() }];
        Some((Clause::Match { optional, patterns, filter }, [&at.scope[..], &[(name, Type::Node)]].concat()))
    }

    fn with(&mut self, draft: &Draft, at: &Draft) -> Option<Step> {
        let own: Variables =
            draft.scope.iter().filter(|variable| !draft.outer.contains(variable)).cloned().collect();
        let chance = if own.len() > 6 { 40 } else { 60 };
        let is_star = !own.is_empty() && self.uses("star", 15);
        let kept: Variables =
            own.into_iter().filter(|(name, _)| is_star || self.keeps(draft, name, chance)).collect();
        let columns =
            if kept.is_empty() || self.random.percent(65) { self.columns(at, 2) } else { Vec::new() };
        let mut projection = self.projection(draft, at, &kept, &columns);
        if is_star && !projection.aggregates() {
            projection.star = true;
            projection.items.drain(..kept.len());
        }
        let scope = [draft.outer.clone(), kept, columns].concat();
        if self.uses("where", if self.style.runs_empty { 45 } else { 25 }) {
            let sample = draft.projected(&projection, scope.clone())?.sample(&mut self.random);
            projection.filter = Some(self.condition(&sample, 2));
        }
        Some((Clause::With(projection), scope))
    }

    /// Ends the draft in a RETURN of these columns.
    pub(super) fn finish(
        &mut self,
        draft: &mut Draft,
        kept: &[(Name, Type)],
        columns: &[(Name, Type)],
    ) -> bool {
        self.attempt(draft, |builder, draft, at| {
            Some((Clause::Return(builder.projection(draft, at, kept, columns)), Vec::new()))
        })
    }

    fn call_clause(&mut self, at: &Draft, writes: bool) -> Option<Step> {
        if at.nesting >= 2 || !self.allows("call") {
            return None;
        }
        let imported: Variables =
            at.scope.iter().filter(|(name, _)| self.keeps(at, name, 40)).cloned().collect();
        let is_scoped = self.uses("call-scope", 40);
        let is_union = self.random.percent(25);
        let (mut columns, mut body) = (None, Query { branches: Vec::new(), all: self.random.percent(50) });
        let is_unit = writes && !is_union && self.random.percent(70);
        let mut start = at.importing(imported.clone(), is_scoped);
        if !is_scoped && !imported.is_empty() {
            start.clauses.push(Clause::With(Projection::of(
                imported.iter().map(|(name, _)| Item::variable(name)).collect(),
            )));
        }
        for _ in 0..=usize::from(is_union) {
            let mut branch = start.clone();
            let length = self.random.one_of(if writes { &[0, 0, 0, 0, 1, 2] } else { &[1, 1, 1, 2, 2, 2] });
            for kind in self.skeleton(&branch, length, if writes { 30 } else { 0 }) {
                self.grow(&mut branch, kind);
            }
            let has_written = writes && self.grow(&mut branch, Kind::Write);
            // The columns of a UNION have types of which every branch can make a value.
            let from = if is_union { &start } else { &branch };
            let columns =
                columns.get_or_insert_with(|| if is_unit { Vec::new() } else { self.columns(from, 2) });
            (if is_unit { has_written } else { self.finish(&mut branch, &[], columns) }).then_some(())?;
            body.branches.push(branch.clauses);
        }
        body.all &= is_union;
        let imports = is_scoped.then(|| imported.into_iter().map(|(name, _)| name).collect());
        Some((Clause::Call { imports, body }, [at.scope.clone(), columns?].concat()))
    }

    /// `element` is the type of the column, if there is one.
    pub(super) fn subquery(&mut self, at: &Draft, kind: Subquery, element: &Type) -> Option<Expr> {
        let feature = match kind {
            Subquery::Exists => "exists-subquery",
            Subquery::Count => "count-subquery",
            Subquery::Collect => "collect-subquery",
        };
        if at.nesting >= 2 || !self.uses(feature, if at.nesting == 0 { 100 } else { 40 }) {
            return None;
        }
        let mut body = at.importing(at.scope.clone(), true);
        let length = self.random.one_of(&[1, 1, 1, 2]);
        for kind in self.skeleton(&body, length, 0) {
            self.grow(&mut body, kind);
        }
        if kind == Subquery::Collect
            || !matches!(body.clauses[..], [Clause::Match { optional: false, .. }])
            || self.random.percent(25)
        {
            let column = [(self.fresh(element), element.clone())];
            self.finish(&mut body, &[], &column).then_some(())?;
        }
        Some(Expr::Subquery(kind, Box::new(Query::new(body.clauses))))
    }
}
