//! Queries as engines with a fault read them, and queries that avoid a fault.

use std::collections::BTreeSet;

use crate::cypher::syntax::{
    Aggregate, Binary, Clause, Expr, Function, Item, Name, NodePattern, Part, PartMut, Pattern, Projection,
    Query, Subquery, Unary, Value, digest,
};

/// Puts `replace(projection)` in the place of each WITH that both cuts and filters.
fn split_with(part: PartMut, replace: fn(Projection) -> [Projection; 2]) {
    let PartMut::Query(Query { branches, .. }) = part else { return };
    for clauses in branches {
        let split = |clause| match clause {
            Clause::With(projection) if projection.is_sliced() && projection.filter.is_some() => {
                replace(projection).map(Clause::With).to_vec()
            }
            other => vec![other],
        };
        *clauses = std::mem::take(clauses).into_iter().flat_map(split).collect();
    }
}

pub(super) fn filter_before_slice(part: PartMut) {
    split_with(part, |mut first| {
        // The sort keys become columns, since they may use variables that the first WITH drops.
        let mut order = std::mem::take(&mut first.order);
        let mut second = Projection {
            star: first.star,
            ..Projection::of(first.items.iter().map(|item| Item::variable(&item.name)).collect())
        };
        if !first.distinct && !first.aggregates() && !first.star {
            for (number, key) in order.iter_mut().enumerate().filter(|(_, key)| matches!(&key.expression, Expr::Property(of, _) if !second.items.iter().any(|item| item.expression == **of))) {
                let name = Name::from(format!("sort key {number}"));
                first.items.push(Item { expression: std::mem::replace(&mut key.expression, Expr::Variable(name.clone())), name });
            }
        }
        (second.order, second.skip, second.limit) = (order, first.skip.take(), first.limit.take());
        [first, second]
    });
}

pub(super) fn filter_in_own_with(part: PartMut) {
    split_with(part, |mut first| {
        let second = Projection { filter: first.filter.take(), ..Projection::star() };
        [first, second]
    });
}

pub(super) fn comprehension_without_nulls(part: PartMut) {
    if let PartMut::Expr(Expr::PatternComprehension { filter, map, .. }) = part {
        let conditions =
            filter.take().map(|filter| *filter).into_iter().chain([(**map).clone().unary(Unary::IsNotNull)]);
        *filter = conditions.reduce(|a, b| a.binary(Binary::And, b)).map(Box::new);
    }
}

pub(super) fn chain_from_left(part: PartMut) {
    if let PartMut::Expr(expression) = part
        && let Expr::Chain(first, rest) = expression.clone()
    {
        let (mut first, mut equalities) = (*first, Vec::<(Binary, Expr)>::new());
        for (operator, right) in rest {
            if matches!(operator, Binary::Equal | Binary::NotEqual) {
                equalities.push((operator, right));
            } else {
                let left = equalities.last_mut().map_or(&mut first, |(_, operand)| operand);
                *left = left.clone().binary(operator, right);
            }
        }
        *expression =
            equalities.into_iter().fold(first, |left, (operator, right)| left.binary(operator, right));
    }
}

pub(super) fn chain_as_conjunction(part: PartMut) {
    if let PartMut::Expr(expression) = part
        && let Expr::Chain(first, rest) = expression.clone()
    {
        let links = rest.into_iter().scan(*first, |left, (operator, right)| {
            Some(std::mem::replace(left, right.clone()).binary(operator, right))
        });
        *expression = links.reduce(|a, b| a.binary(Binary::And, b)).unwrap_or(Expr::NULL);
    }
}

pub(super) fn case_by_equality(part: PartMut) {
    if let PartMut::Expr(Expr::Case { subject, branches, .. }) = part
        && let Some(subject) = subject.take()
    {
        branches
            .iter_mut()
            .for_each(|(when, _)| *when = (*subject).clone().binary(Binary::Equal, when.clone()));
    }
}

pub(super) fn literals_as_floats(part: PartMut) {
    if let PartMut::Expr(Expr::Binary(Binary::Equal | Binary::NotEqual, left, right)) = part
        && let (Expr::Literal(a @ Value::Integer(_)), Expr::Literal(Value::Float(_)))
        | (Expr::Literal(Value::Float(_)), Expr::Literal(a @ Value::Integer(_))) =
            (&mut **left, &mut **right)
    {
        *a = a.as_float().map_or(Value::Null, Value::Float);
    }
}

pub(super) fn null_as_one_element(part: PartMut) {
    let list = match part {
        PartMut::Clause(Clause::Unwind { list, .. }) => list,
        PartMut::Expr(Expr::Comprehension { list, .. }) => list,
        _ => return,
    };
    *list = Expr::Function(Function::Coalesce, vec![list.clone(), Expr::List(vec![Expr::NULL])]);
}

/// The limit is one more than the position, so -1 leaves nothing, and less than that or null is refused.
pub(super) fn position_as_limit(part: PartMut) {
    let PartMut::Expr(Expr::Index(list, last) | Expr::Slice { list, to: Some(last), .. }) = part else {
        return;
    };
    let takes_a_limit = match &**list {
        Expr::Subquery(Subquery::Collect, body) => {
            let result = body.branches.iter().flatten().last().and_then(Clause::projection);
            result.is_some_and(|result| result.limit.is_none())
        }
        other => matches!(other, Expr::PatternComprehension { .. }),
    };
    match &**last {
        Expr::Literal(Value::Integer(-1)) if takes_a_limit => **list = Expr::List(Vec::new()),
        Expr::Literal(Value::Integer(..-1) | Value::Null) if takes_a_limit => {
            **list = Expr::List(vec![Expr::integer(1).binary(Binary::Divide, Expr::integer(0))]);
        }
        _ => {}
    }
}

pub(super) fn float_percentile(part: PartMut) {
    if let PartMut::Expr(call @ Expr::Aggregate { function: Aggregate::PercentileDisc, .. }) = part {
        *call = Expr::Function(Function::ToFloat, vec![call.clone()]);
    }
}

/// Gives `change` each clause, with the variables that the clauses before it name.
fn after_earlier(part: PartMut, change: fn(&mut Clause, &BTreeSet<Name>)) {
    let PartMut::Query(Query { branches, .. }) = part else { return };
    for clauses in branches {
        let mut earlier = BTreeSet::new();
        for clause in clauses {
            change(clause, &earlier);
            earlier.extend(Part::Clause(clause).variables().cloned());
        }
    }
}

fn is_among(node: &NodePattern, variables: &BTreeSet<Name>) -> bool {
    node.variable.as_ref().is_some_and(|name| variables.contains(name))
}

pub(super) fn optional_without_bound_labels(part: PartMut) {
    after_earlier(part, |clause, earlier| {
        let Clause::Match { optional: true, patterns, .. } = clause else { return };
        let nodes = patterns.iter_mut().flat_map(Pattern::nodes_mut);
        nodes.filter(|node| is_among(node, earlier)).for_each(|node| node.labels.clear());
    });
}

pub(super) fn without_lone_bound_nodes(part: PartMut) {
    after_earlier(part, |clause, earlier| {
        let Clause::Match { optional, patterns, filter } = clause else { return };
        let says_more = |Pattern { path, start, steps }: &Pattern| {
            path.is_some()
                || !(steps.is_empty() && start.labels.is_empty() && start.properties.is_none())
                || !is_among(start, earlier)
        };
        if patterns.iter().any(says_more) {
            patterns.retain(says_more);
        } else if !*optional {
            *clause = Clause::With(Projection { filter: filter.take(), ..Projection::star() });
        }
    });
}

pub(super) fn nothing_before_limit_zero(part: PartMut) {
    let PartMut::Query(Query { branches, .. }) = part else { return };
    let takes_none =
        |clause: &Clause| clause.projection().is_some_and(|it| it.limit == Some(Expr::integer(0)));
    for clauses in branches {
        let Some(limit) = clauses.iter().position(takes_none) else { continue };
        if let Some(write) = clauses[..limit].iter().position(|clause| Part::Clause(clause).writes()) {
            // An UNWIND of nothing may stand before any clause, and ends all rows.
            clauses.insert(write, Clause::Unwind { list: Expr::List(Vec::new()), variable: "no row".into() });
        }
    }
}

/// Names each single relationship of a MATCH, and adds the conditions that `conditions` makes of the names.
fn with_conditions(part: PartMut, conditions: fn(&[Expr]) -> Vec<Expr>) {
    let PartMut::Clause(Clause::Match { patterns, filter, .. }) = part else { return };
    let tag = digest(patterns.iter().map(ToString::to_string).collect::<String>()) % 1000;
    let steps =
        patterns.iter_mut().flat_map(|pattern| &mut pattern.steps).filter(|(step, _)| step.length.is_none());
    let names: Vec<Expr> = steps
        .zip(1..)
        .map(|((step, _), number)| {
            Expr::Variable(step.variable.get_or_insert_with(|| format!("r{tag}_{number}").into()).clone())
        })
        .collect();
    *filter = filter.take().into_iter().chain(conditions(&names)).reduce(|a, b| a.binary(Binary::And, b));
}

pub(super) fn relationships_differ(part: PartMut) {
    with_conditions(part, |names| {
        (0..names.len())
            .flat_map(|second| {
                (0..second)
                    .map(move |first| names[first].clone().binary(Binary::NotEqual, names[second].clone()))
            })
            .collect()
    });
}

pub(super) fn relationships_read(part: PartMut) {
    with_conditions(part, |names| names.iter().map(|name| name.clone().unary(Unary::IsNotNull)).collect());
}
