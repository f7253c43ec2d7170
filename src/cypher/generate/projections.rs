//! WITH and RETURN.

use super::builder::Builder;
use super::draft::{Draft, Variables};
use super::schema::ID;
use crate::cypher::syntax::{
    Aggregate, Binary, Expr, Function, Item, Name, Part, Projection, SortKey, Type, Value,
};

impl Builder {
    /// New columns of any types.
    pub(super) fn columns(&mut self, at: &Draft, most: i64) -> Variables {
        (0..self.random.between(1, most))
            .map(|_| {
                // A test shows more of its three values in a column than in a filter.
                let kind = if self.favours("quantifier") { Type::Boolean } else { self.any_type(at) };
                (self.fresh(&kind), kind)
            })
            .collect()
    }

    /// Keeps the variables `kept`, and computes `columns`.
    pub(super) fn projection(
        &mut self,
        draft: &Draft,
        at: &Draft,
        kept: &[(Name, Type)],
        columns: &[(Name, Type)],
    ) -> Projection {
        let aggregates = self.random.percent(
            if draft.execution.rows().len() > 12 || self.style.is_terse || self.style.runs_empty {
                45
            } else {
                22
            },
        );
        let mut items: Vec<Item> = kept.iter().map(|(name, _)| Item::variable(name)).collect();
        for (position, (name, kind)) in columns.iter().enumerate().rev() {
            let aggregate = (aggregates && (position + 1 == columns.len() || self.random.percent(40)))
                .then(|| self.aggregate(at, kind))
                .flatten();
            let depth = self.random.one_of(&[0, 0, 1, 1, 2]);
            items.insert(
                kept.len(),
                Item {
                    expression: aggregate.unwrap_or_else(|| self.expression(at, kind, depth)),
                    name: name.clone(),
                },
            );
        }
        let mut projection = Projection { distinct: self.uses("distinct", 24), ..Projection::of(items) };
        if self.uses("order-by", 36) {
            let mut sortable: Vec<Expr> =
                kept.iter().chain(columns).filter_map(|(name, kind)| sort_key(name, kind)).collect();
            self.random.shuffle(&mut sortable);
            sortable.truncate(self.random.one_of(&[1, 2, 3, 8]));
            if !projection.distinct && !projection.aggregates() && self.random.percent(30) {
                let kind = self.scalar_type();
                sortable.splice(0..0, self.property(at, &kind));
            }
            if self.random.percent(25) {
                let (kind, scope) = (self.scalar_type(), [kept, columns].concat());
                let computed = draft.projected(&projection, scope).map(|projected| {
                    let sample = projected.sample(&mut self.random);
                    self.expression(&sample, &kind, 2)
                });
                sortable.splice(0..0, computed.filter(|key| Part::Expr(key).variables().next().is_some()));
            }
            projection.order = sortable
                .into_iter()
                .map(|expression| SortKey { expression, descending: self.random.percent(40) })
                .collect();
        }
        let rows = draft.execution.rows().len() as i64;
        if self.style.runs_empty && self.uses("limit", 25) {
            return Projection { limit: Some(Expr::integer(0)), ..projection };
        }
        let chance = if projection.order.is_empty() { 4 } else { 50 };
        projection.skip =
            self.uses("skip", chance / 2).then(|| Expr::integer(self.random.between(0, (rows / 2).min(3))));
        projection.limit = self
            .uses("limit", chance)
            .then(|| Expr::integer(self.random.between(0, 5).max(self.random.between(0, rows.min(8)))));
        projection
    }

    /// Nothing but a count, which engines answer from their statistics where they can.
    pub(super) fn count(&mut self, at: &Draft) -> Projection {
        let kind = self.random.one_of(&[Type::Node, Type::Relationship, Type::Relationship, Type::Path]);
        let any = self.random.pick(&at.scope).map(|(name, _)| Expr::Variable(name.clone()));
        let counted = self.variable(at, &[kind]).or(any).filter(|_| self.random.percent(80));
        let arguments = Vec::from_iter(counted);
        let distinct = !arguments.is_empty() && self.uses("distinct-aggregate", 25);
        let expression = Expr::Aggregate { function: Aggregate::Count, distinct, arguments };
        Projection::of(vec![Item { expression, name: self.fresh(&Type::Integer) }])
    }

    fn aggregate(&mut self, at: &Draft, kind: &Type) -> Option<Expr> {
        use Aggregate as A;
        let number = self.random.one_of(&[Type::Integer, Type::Float]);
        let (function, argument) = match (kind, self.random.below(10)) {
            (Type::Integer, 0..3) => (A::Count, None),
            (Type::Integer, 3..6) => (A::Count, Some(self.any_type(at))),
            (Type::Integer, 6 | 7) | (Type::Float, 0..2) => (A::Sum, Some(kind.clone())),
            (Type::Integer, 8) if self.random.percent(40) => (A::PercentileDisc, Some(Type::Integer)),
            (Type::Float, 2..5) => (A::Avg, Some(number)),
            (Type::Float, 5) => (
                self.random.one_of(&[A::StDev, A::StDevP, A::PercentileCont, A::PercentileDisc]),
                Some(Type::Float),
            ),
            (Type::List(element), _) => (A::Collect, Some((**element).clone())),
            (Type::Integer | Type::Float | Type::String | Type::Boolean | Type::Any, _) => {
                (self.random.one_of(&[A::Min, A::Max]), Some(kind.clone()))
            }
            _ => return None,
        };
        let depth = self.random.one_of(&[0, 0, 1]);
        let mut arguments: Vec<Expr> = argument.iter().map(|kind| self.expression(at, kind, depth)).collect();
        let is_percentile = matches!(function, A::PercentileCont | A::PercentileDisc);
        arguments.extend(
            is_percentile.then(|| Expr::Literal(Value::Float(self.random.one_of(&[0.0, 0.25, 0.5, 1.0])))),
        );
        let call = Expr::Aggregate {
            function,
            distinct: argument.is_some() && self.uses("distinct-aggregate", 25),
            arguments,
        };
        Some(match (kind, self.random.below(10)) {
            (Type::Integer, 0) => {
                call.binary(self.random.one_of(&[Binary::Add, Binary::Multiply]), self.literal(kind))
            }
            (Type::Integer | Type::String, 1) => {
                Expr::Function(Function::Coalesce, vec![call, self.literal(kind)])
            }
            _ => call,
        })
    }
}

/// What to sort a column by, if its order is settled.
fn sort_key(name: &Name, kind: &Type) -> Option<Expr> {
    let column = Expr::Variable(name.clone());
    match kind {
        Type::Node | Type::Relationship => Some(column.property(&ID.into())),
        Type::Path | Type::Map => None,
        Type::List(element)
            if matches!(**element, Type::Node | Type::Relationship | Type::Path | Type::Map) =>
        {
            None
        }
        _ => Some(column),
    }
}
