//! Visits the parts of a query, in the order of its text.

use super::tree::{Assignment, Clause, Expr, Pattern, Projection, Query};
use super::value::Name;

macro_rules! parts {
    ($part:ident, $iter:ident $(, $mut:tt)?) => {
        pub enum $part<'a> {
            Query(&'a $($mut)? Query),
            Clause(&'a $($mut)? Clause),
            Pattern(&'a $($mut)? Pattern),
            Expr(&'a $($mut)? Expr),
        }

        impl<'a> $part<'a> {
            pub fn children(self) -> Vec<$part<'a>> {
                match self {
                    Self::Query(query) => query.branches.$iter().flatten().map(Self::Clause).collect(),
                    Self::Clause(clause) => Self::of_clause(clause),
                    Self::Expr(expression) => Self::of_expression(expression),
                    Self::Pattern(Pattern { start, steps, .. }) => {
                        let steps = steps.$iter().flat_map(|(r, n)| [&$($mut)? r.properties, &$($mut)? n.properties]);
                        let maps = [&$($mut)? start.properties].into_iter().chain(steps);
                        maps.flatten().flatten().map(|(_, value)| Self::Expr(value)).collect()
                    }
                }
            }

            fn of_assignment(assignment: &'a $($mut)? Assignment) -> Vec<Self> {
                match assignment {
                    Assignment::Property { target, value, .. } | Assignment::Map { target, map: value, .. } => {
                        vec![Self::Expr(target), Self::Expr(value)]
                    }
                    Assignment::Labels { target, .. } => vec![Self::Expr(target)],
                }
            }

            fn of_clause(clause: &'a $($mut)? Clause) -> Vec<Self> {
                match clause {
                    Clause::Match { patterns, filter, .. } => {
                        patterns.$iter().map(Self::Pattern).chain(filter.$iter().map(Self::Expr)).collect()
                    }
                    Clause::Unwind { list, .. } => vec![Self::Expr(list)],
                    Clause::With(projection) | Clause::Return(projection) => {
                        let Projection { items, order, skip, limit, filter, .. } = projection;
                        let items = items.$iter().map(|item| &$($mut)? item.expression);
                        let order = order.$iter().map(|key| &$($mut)? key.expression);
                        items.chain(order).chain(skip).chain(limit).chain(filter).map(Self::Expr).collect()
                    }
                    Clause::Call { body, .. } => vec![Self::Query(body)],
                    Clause::Create(patterns) => patterns.$iter().map(Self::Pattern).collect(),
                    Clause::Merge { pattern, on_create, on_match } => {
                        let assignments = on_create.$iter().chain(on_match).flat_map(Self::of_assignment);
                        [Self::Pattern(pattern)].into_iter().chain(assignments).collect()
                    }
                    Clause::Set(all) | Clause::Remove(all) => all.$iter().flat_map(Self::of_assignment).collect(),
                    Clause::Delete { targets, .. } => targets.$iter().map(Self::Expr).collect(),
                    Clause::Foreach { list, body, .. } => {
                        [Self::Expr(list)].into_iter().chain(body.$iter().map(Self::Clause)).collect()
                    }
                }
            }

            fn of_expression(expression: &'a $($mut)? Expr) -> Vec<Self> {
                let boxed = |inner: &'a $($mut)? Box<Expr>| Self::Expr(inner);
                let value = |(_, value): &'a $($mut)? (Name, Expr)| Self::Expr(value);
                match expression {
                    Expr::Literal(_) | Expr::Variable(_) => Vec::new(),
                    Expr::Property(a, _) | Expr::HasLabels(a, _) | Expr::Unary(_, a) => vec![boxed(a)],
                    Expr::Binary(_, a, b) | Expr::Index(a, b) | Expr::Quantifier { list: a, filter: b, .. } => {
                        vec![boxed(a), boxed(b)]
                    }
                    Expr::List(all)
                    | Expr::Function(_, all)
                    | Expr::Foreign(_, all)
                    | Expr::Aggregate { arguments: all, .. } => all.$iter().map(Self::Expr).collect(),
                    Expr::Map(entries) => entries.$iter().map(value).collect(),
                    Expr::MapProjection { subject, entries, .. } => {
                        [boxed(subject)].into_iter().chain(entries.$iter().map(value)).collect()
                    }
                    Expr::Chain(first, rest) => {
                        [boxed(first)].into_iter().chain(rest.$iter().map(|(_, next)| Self::Expr(next))).collect()
                    }
                    Expr::Slice { list, from: a, to: b } | Expr::Comprehension { list, filter: a, map: b, .. } => {
                        [list].into_iter().chain(a).chain(b).map(boxed).collect()
                    }
                    Expr::Case { subject, branches, otherwise } => {
                        let branches = branches.$iter().flat_map(|(when, then)| [when, then]).map(Self::Expr);
                        subject.$iter().map(boxed).chain(branches).chain(otherwise.$iter().map(boxed)).collect()
                    }
                    Expr::Reduce { initial, list, step, .. } => vec![boxed(initial), boxed(list), boxed(step)],
                    Expr::Pattern(pattern) => vec![Self::Pattern(pattern)],
                    Expr::PatternComprehension { pattern, filter, map } => {
                        [Self::Pattern(pattern)].into_iter().chain(filter.$iter().chain([map]).map(boxed)).collect()
                    }
                    Expr::Subquery(_, query) => vec![Self::Query(query)],
                }
            }

            /// The variables that this part itself names, whether it binds or reads them.
            pub fn own_variables(self) -> Vec<&'a $($mut)? Name> {
                match self {
                    Self::Clause(Clause::Unwind { variable, .. } | Clause::Foreach { variable, .. })
                    | Self::Expr(
                        Expr::Variable(variable) | Expr::Comprehension { variable, .. } | Expr::Quantifier { variable, .. },
                    ) => vec![variable],
                    Self::Expr(Expr::Reduce { accumulator, variable, .. }) => vec![accumulator, variable],
                    Self::Clause(Clause::With(projection) | Clause::Return(projection)) => {
                        projection.items.$iter().map(|item| &$($mut)? item.name).collect()
                    }
                    Self::Clause(Clause::Call { imports, .. }) => imports.$iter().flatten().collect(),
                    Self::Pattern(Pattern { path, start, steps }) => {
                        let steps = steps.$iter().flat_map(|(r, n)| [&$($mut)? r.variable, &$($mut)? n.variable]);
                        [path, &$($mut)? start.variable].into_iter().chain(steps).flatten().collect()
                    }
                    _ => Vec::new(),
                }
            }

            /// The labels and relationship types that this part itself names, and its property keys.
            pub fn own_labels_and_keys(self) -> (Vec<&'a $($mut)? Name>, Vec<&'a $($mut)? Name>) {
                let (mut all_labels, mut keys, mut assignments) = (Vec::new(), Vec::new(), Vec::new());
                let key = |(key, _): &'a $($mut)? (Name, Expr)| key;
                match self {
                    Self::Expr(Expr::Property(_, key)) => keys.push(key),
                    Self::Expr(Expr::HasLabels(_, labels)) => all_labels.extend(labels),
                    Self::Expr(Expr::Map(entries) | Expr::MapProjection { entries, .. }) => {
                        keys.extend(entries.$iter().map(key));
                    }
                    Self::Clause(Clause::Set(all) | Clause::Remove(all)) => assignments.extend(all),
                    Self::Clause(Clause::Merge { on_create, on_match, .. }) => {
                        assignments.extend(on_create.$iter().chain(on_match));
                    }
                    Self::Pattern(Pattern { start, steps, .. }) => {
                        all_labels.extend(start.labels.$iter());
                        keys.extend(start.properties.$iter().flatten().map(key));
                        for (r, n) in steps {
                            all_labels.extend(r.labels.$iter().chain(n.labels.$iter()));
                            keys.extend(r.properties.$iter().chain(n.properties.$iter()).flatten().map(key));
                        }
                    }
                    _ => {}
                }
                for assignment in assignments {
                    match assignment {
                        Assignment::Property { key, .. } => keys.push(key),
                        Assignment::Labels { labels, .. } => all_labels.extend(labels),
                        Assignment::Map { .. } => {}
                    }
                }
                (all_labels, keys)
            }
        }
    };
}

parts!(Part, iter);
parts!(PartMut, iter_mut, mut);

impl Copy for Part<'_> {}

impl Clone for Part<'_> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a> Part<'a> {
    /// This part and all within it, each before its children.
    pub fn all(self) -> impl Iterator<Item = Part<'a>> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children().into_iter().rev());
            Some(next)
        })
    }

    pub fn clauses(self) -> impl Iterator<Item = &'a Clause> {
        self.all().filter_map(|part| if let Part::Clause(clause) = part { Some(clause) } else { None })
    }

    pub fn expressions(self) -> impl Iterator<Item = &'a Expr> {
        self.all().filter_map(|part| if let Part::Expr(expression) = part { Some(expression) } else { None })
    }

    /// Every mention of a variable.
    pub fn variables(self) -> impl Iterator<Item = &'a Name> {
        self.all().flat_map(Part::own_variables)
    }

    /// Whether an expression in it is a pattern or a subquery, whose value depends on the whole graph.
    pub fn searches(self) -> bool {
        self.expressions()
            .any(|it| matches!(it, Expr::Pattern(_) | Expr::PatternComprehension { .. } | Expr::Subquery(..)))
    }

    pub fn writes(self) -> bool {
        self.clauses().any(Clause::is_update)
    }
}

impl PartMut<'_> {
    pub fn reborrow(&mut self) -> PartMut<'_> {
        match self {
            PartMut::Query(query) => PartMut::Query(query),
            PartMut::Clause(clause) => PartMut::Clause(clause),
            PartMut::Pattern(pattern) => PartMut::Pattern(pattern),
            PartMut::Expr(expression) => PartMut::Expr(expression),
        }
    }

    /// Visits in the order of [`Part::all`], and goes on within what `visit` leaves.
    pub fn walk(mut self, visit: &mut impl FnMut(PartMut)) {
        visit(self.reborrow());
        self.children().into_iter().for_each(|child| child.walk(visit));
    }
}

impl Query {
    pub fn writes(&self) -> bool {
        Part::Query(self).writes()
    }

    /// A copy in which `change` has had the part at this position of [`Part::all`].
    pub fn changed_at(&self, position: usize, mut change: impl FnMut(PartMut)) -> Query {
        let (mut query, mut seen) = (self.clone(), 0);
        PartMut::Query(&mut query).walk(&mut |part| {
            if seen == position {
                change(part);
            }
            seen += 1;
        });
        query
    }
}

impl Expr {
    /// The outermost aggregates, but not those of subqueries.
    pub fn aggregates(&self) -> Vec<&Expr> {
        if matches!(self, Expr::Aggregate { .. }) {
            vec![self]
        } else {
            self.operands().into_iter().flat_map(Expr::aggregates).collect()
        }
    }

    pub fn has_aggregate(&self) -> bool {
        !self.aggregates().is_empty()
    }

    /// The expressions directly within this one.
    pub fn operands(&self) -> Vec<&Expr> {
        let children = Part::Expr(self).children().into_iter();
        children
            .filter_map(|part| if let Part::Expr(operand) = part { Some(operand) } else { None })
            .collect()
    }
}

impl Projection {
    pub fn aggregates(&self) -> bool {
        self.items.iter().any(|item| item.expression.has_aggregate())
    }
}
