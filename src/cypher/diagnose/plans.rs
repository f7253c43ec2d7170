//! Queries as engines with a fault in planning run them. These need the whole query, or the graph's indexes.

use std::collections::BTreeMap;

use crate::cypher::syntax::{
    Binary, Clause, Expr, Graph, Item, Name, NodePattern, Part, PartMut, Pattern, Projection, Query, Unary,
    Value,
};

fn has_index(graph: &Graph, on_relationships: bool, labels: &[Name], key: &Name) -> bool {
    let mut indexes = graph.indexes.iter().filter(|index| index.on_relationships == on_relationships);
    indexes.any(|index| labels.contains(&index.label) && index.keys.contains(key))
}

fn is_indexed(operand: &Expr, patterns: &[Pattern], graph: &Graph) -> bool {
    let Expr::Property(subject, key) = operand else { return false };
    let Expr::Variable(name) = &**subject else { return false };
    let nodes = patterns.iter().flat_map(Pattern::nodes).map(|node| (false, &node.variable, &node.labels));
    let steps =
        patterns.iter().flat_map(|it| &it.steps).map(|(step, _)| (true, &step.variable, &step.labels));
    let mut elements = nodes.chain(steps).filter(|(_, variable, _)| variable.as_ref() == Some(name));
    elements.any(|(is_step, _, labels)| has_index(graph, is_step, labels, key))
}

/// True if `empty` is the empty list, and `other` a list that begins with a number.
fn is_empty_beside_numbers(empty: &Expr, other: &Expr) -> Expr {
    let with_nothing = |list: &Expr, operator| list.clone().binary(operator, Expr::List(Vec::new()));
    let is_comparable = other.clone().binary(Binary::Less, Expr::List(vec![Expr::integer(0)]));
    with_nothing(empty, Binary::Equal)
        .binary(Binary::And, with_nothing(other, Binary::NotEqual))
        .binary(Binary::And, is_comparable.unary(Unary::IsNotNull))
}

/// Gives `change` each comparison of an indexed property that a planner can turn into a lookup, and that property.
fn each_lookup(query: &mut Query, graph: &Graph, change: fn(&mut Expr, Expr)) {
    fn within(filter: &mut Expr, is_indexed: &dyn Fn(&Expr) -> bool, change: fn(&mut Expr, Expr)) {
        match filter {
            Expr::Unary(Unary::Not, inner) => within(inner, is_indexed, change),
            Expr::Binary(Binary::And | Binary::Or, left, right) => {
                within(left, is_indexed, change);
                within(right, is_indexed, change);
            }
            Expr::Binary(_, left, right) => {
                let indexed = [&**left, &**right].into_iter().find(|it| is_indexed(it)).cloned();
                if let Some(property) = indexed {
                    change(filter, property);
                }
            }
            _ => {}
        }
    }
    PartMut::Query(query).walk(&mut |part| {
        if let PartMut::Clause(Clause::Match { patterns, filter: Some(filter), .. }) = part {
            within(filter, &|operand| is_indexed(operand, patterns, graph), change);
        }
    });
}

fn null_when(condition: Expr, otherwise: &mut Expr) {
    let branches = vec![(condition, Expr::NULL)];
    *otherwise = Expr::Case { subject: None, branches, otherwise: Some(Box::new(otherwise.clone())) };
}

pub(super) fn index_misplaces_empty_list(query: &mut Query, graph: &Graph) {
    use Binary::{Greater, GreaterOrEqual, Less, LessOrEqual, Or};
    each_lookup(query, graph, |lookup, _| {
        if let Expr::Binary(Less | LessOrEqual | Greater | GreaterOrEqual, left, right) = lookup {
            null_when(
                is_empty_beside_numbers(left, right).binary(Or, is_empty_beside_numbers(right, left)),
                lookup,
            );
        }
    });
}

pub(super) fn index_misses_empty_string(query: &mut Query, graph: &Graph) {
    fn empty() -> Expr {
        Expr::Literal(Value::string(""))
    }
    each_lookup(query, graph, |lookup, property| {
        if let Expr::Binary(Binary::Equal | Binary::In, ..) = lookup {
            null_when(property.binary(Binary::Equal, empty()), lookup);
        }
    });
    PartMut::Query(query).walk(&mut |part| {
        let PartMut::Clause(Clause::Match { patterns, .. }) = part else { return };
        for NodePattern { labels, properties, .. } in patterns.iter_mut().flat_map(Pattern::nodes_mut) {
            for (key, value) in properties.iter_mut().flatten() {
                if *value == empty() && has_index(graph, false, labels, key) {
                    *value = Expr::NULL;
                }
            }
        }
    });
}

fn uses(part: Part) -> BTreeMap<Name, usize> {
    let mut counts = BTreeMap::new();
    part.variables().for_each(|name| *counts.entry(name.clone()).or_default() += 1);
    counts
}

/// A constant key stands for the outer variables: with any key, no rows give no group.
pub(super) fn grouped_by_outer_variables(query: &mut Query, _: &Graph) {
    let everywhere = uses(Part::Query(query));
    let has_no_key = |projection: &Projection| {
        !projection.star && projection.items.iter().all(|item| item.expression.has_aggregate())
    };
    let keyed = |mut projection: Projection| {
        projection.items.push(Item { expression: Expr::integer(0), name: "outer variables".into() });
        Clause::With(projection)
    };
    let regrouped = |clause| match clause {
        Clause::With(projection) if has_no_key(&projection) => vec![keyed(projection)],
        Clause::Return(projection) if has_no_key(&projection) && !projection.order.is_empty() => {
            let columns = projection.items.iter().map(|item| Item::variable(&item.name)).collect();
            vec![keyed(projection), Clause::Return(Projection::of(columns))]
        }
        other => vec![other],
    };
    PartMut::Query(query).walk(&mut |part| {
        if let PartMut::Expr(Expr::Subquery(_, body)) = part
            && uses(Part::Query(body)).iter().any(|(name, count)| everywhere.get(name) > Some(count))
        {
            for clauses in &mut body.branches {
                *clauses = std::mem::take(clauses).into_iter().flat_map(regrouped).collect();
            }
        }
    });
}
