//! A second set of faults in reading queries, written later than the first.

use rd2::internals::cypher::referee::{Bindings, Execution, Operation, QueryError};
use rd2::internals::cypher::syntax::{
    Answer, Binary, Clause, Expr, Function, Graph, Name, Part, PartMut, Pattern, Projection, Query, Value,
};

use super::trees::{
    FALSE, each_expression, each_in_place, first_rows, in_place, is_lone_bound_node, is_mentioned, matched,
};
use super::{Fault, Flaw};

pub fn faults() -> Vec<Fault> {
    vec![
        // https://github.com/FalkorDB/FalkorDB/issues/2208
        Flaw::Operation(case_matches_null).shown_by(
            "case-matches-null",
            "CREATE (:A)",
            "MATCH (a:A) RETURN CASE a.k WHEN a.j THEN 'same' ELSE 'other' END AS v",
        ),
        // https://github.com/FalkorDB/FalkorDB/issues/2251
        Flaw::Answer(row_of_null_calls_is_dropped).shown_by(
            "row-of-null-calls-is-dropped",
            "CREATE (:A)",
            "MATCH (a:A) RETURN trim(a.k) AS v",
        ),
        // https://github.com/memgraph/memgraph/issues/4335
        Flaw::Tree(pattern_ignores_list_element).shown_by(
            "pattern-ignores-list-element",
            "CREATE (:A)-[:R]->(:B)-[:R]->(:C)",
            "MATCH (a:A) RETURN [x IN [a] | size([(x)-[:R]->() | 1])] AS v",
        ),
        // https://github.com/FalkorDB/FalkorDB/issues/2435
        Flaw::Tree(optional_ignores_lone_null_node).shown_by(
            "optional-ignores-lone-null-node",
            "CREATE (:A)",
            "OPTIONAL MATCH (b:B) OPTIONAL MATCH (b), (a:A) RETURN a",
        ),
        // https://github.com/apache/age/issues/945, with the cause in https://github.com/apache/age/pull/1288
        Flaw::Tree(anonymous_node_is_not_scanned).shown_by(
            "anonymous-node-is-not-scanned",
            "CREATE (:A), (:A)",
            "MATCH (:A) RETURN count(*) AS v",
        ),
        // https://github.com/FalkorDB/FalkorDB/issues/868
        Flaw::Tree(constant_conjunct_filters_aggregate).shown_by(
            "constant-conjunct-filters-aggregate",
            "CREATE (:A {k: 1}), (:B {k: 1})",
            "MATCH (a:A), (b:B) WHERE a.k = b.k AND 2 < 1 RETURN count(*) AS v",
        ),
        // https://github.com/memgraph/memgraph/issues/3043
        Flaw::Tree(equality_before_product_fails_all).shown_by(
            "equality-before-product-fails-all",
            "CREATE (:A)-[:R {k: 1}]->(:B)-[:S {k: 1}]->(:C)",
            "MATCH ()-[r:R]->(b), (b)-[s:S]->() WHERE r.k = s.k MATCH (c:C) RETURN c",
        ),
        // https://github.com/neo4j/neo4j/issues/12673
        Flaw::Tree(limit_after_nested_union_keeps_two_rows).shown_by(
            "limit-after-nested-union-keeps-two-rows",
            "",
            "UNWIND [1, 2, 3] AS x CALL { WITH x CALL { WITH x RETURN x AS y UNION WITH x RETURN x AS y } \
             RETURN y LIMIT 1 } RETURN y",
        ),
        // https://github.com/kuzudb/kuzu/issues/2701
        Flaw::Internal(lone_node_is_joined_later).shown_by(
            "lone-node-joined-later-fails",
            "",
            "MATCH (a), (b)-[:R]->(b), (b)-[:S]->(a) RETURN a",
        ),
        // https://github.com/RedisGraph/RedisGraph/issues/3196
        Flaw::Internal(sorted_reduce_starts_from_alias).shown_by(
            "sorted-reduce-from-alias-fails",
            "CREATE (:A {k: 1})",
            "MATCH (a:A) WITH a.k AS k ORDER BY reduce(s = k, x IN [1] | s + x) RETURN k",
        ),
    ]
}

fn conjuncts(filter: &Expr) -> Vec<&Expr> {
    let Expr::Binary(Binary::And, left, right) = filter else { return vec![filter] };
    [conjuncts(left), conjuncts(right)].concat()
}

fn share_a_variable(one: &Pattern, other: &Pattern) -> bool {
    one.variables().any(|name| other.variables().any(|own| own == name))
}

fn case_matches_null(operation: Operation, values: &[Value]) -> Option<Result<Value, QueryError>> {
    (operation == Operation::CaseMatch && values.iter().all(Value::is_null))
        .then_some(Ok(Value::Boolean(true)))
}

/// Where all columns are null, and one is a call of a function that the report names.
fn row_of_null_calls_is_dropped(query: &Query, answer: &mut Answer) {
    use Function::{Keys, Reverse, Split, Trim};
    if let [clauses] = &query.branches[..]
        && let Some(Clause::Return(Projection { items, .. })) = clauses.last()
        && items
            .iter()
            .any(|item| matches!(item.expression, Expr::Function(Keys | Reverse | Split | Trim, _)))
    {
        answer.rows.retain(|row| !row.iter().all(Value::is_null));
    }
}

/// A pattern comprehension takes the variable of a list comprehension or `reduce` for a new one.
fn pattern_ignores_list_element(query: &mut Query, _: &Graph) {
    each_expression(PartMut::Query(query), &mut |expression| {
        let (element, outside_scope) = match expression {
            Expr::Comprehension { variable, .. } => (variable.clone(), 1),
            Expr::Reduce { variable, .. } => (variable.clone(), 2),
            _ => return,
        };
        let unbound = Name::from(format!("unbound_{element}"));
        for body in PartMut::Expr(expression).children().into_iter().skip(outside_scope) {
            each_expression(body, &mut |inner| {
                if let Expr::PatternComprehension { pattern, .. } = inner
                    && pattern.nodes().any(|node| node.variable.as_ref() == Some(&element))
                {
                    PartMut::Expr(inner).walk(&mut |part| {
                        for name in part.own_variables().into_iter().filter(|name| **name == element) {
                            *name = unbound.clone();
                        }
                    });
                }
            });
        }
    });
}

/// Beside other patterns. Leaving it out changes nothing unless the node is null.
fn optional_ignores_lone_null_node(query: &mut Query, _: &Graph) {
    each_in_place(query, |before, clause, _| {
        if let Clause::Match { optional: true, patterns, .. } = clause {
            let is_kept = |pattern: &Pattern| pattern.path.is_some() || !is_lone_bound_node(pattern, before);
            if patterns.iter().any(is_kept) {
                patterns.retain(is_kept);
            }
        }
    });
}

/// A pattern of one node that nothing reads: no variable, no path and no properties.
fn anonymous_node_is_not_scanned(query: &mut Query, _: &Graph) {
    each_in_place(query, |_, clause, _| {
        let Clause::Match { optional: false, patterns, filter } = clause else { return };
        patterns
            .retain(|it| !it.steps.is_empty() || it.variables().count() > 0 || it.start.properties.is_some());
        if patterns.is_empty() {
            *clause = Clause::With(Projection { filter: filter.take(), ..Projection::star() });
        }
    });
}

/// A conjunct without variables, beside one with some, is tested after the RETURN that follows.
fn constant_conjunct_filters_aggregate(query: &mut Query, graph: &Graph) {
    let is_constant = |conjunct: &&Expr| Part::Expr(conjunct).variables().next().is_none();
    let fails = |conjunct: &&Expr| {
        let value = Execution::new(graph).value(conjunct, &Bindings::new());
        matches!(value, Some(Value::Null | Value::Boolean(false)))
    };
    each_in_place(query, |before, clause, _| {
        if let [.., Clause::Match { optional: false, filter: Some(filter), .. }] = &*before
            && let Clause::Return(projection) = clause
        {
            let (constant, others): (Vec<_>, Vec<_>) = conjuncts(filter).into_iter().partition(is_constant);
            if projection.aggregates() && !others.is_empty() && constant.iter().any(fails) {
                projection.limit = Some(Expr::integer(0));
            }
        }
    });
}

/// A MATCH equates properties of two of its patterns, and the next MATCH shares no variable with it.
fn equality_before_product_fails_all(query: &mut Query, _: &Graph) {
    each_in_place(query, |_, clause, after| {
        let Some(next @ Clause::Match { optional: false, .. }) = after.first() else { return };
        let Clause::Match { optional: false, patterns, filter: Some(filter) } = clause else { return };
        let owner = |operand: &Expr| {
            let Expr::Property(subject, _) = operand else { return None };
            let Expr::Variable(name) = &**subject else { return None };
            patterns.iter().position(|pattern| pattern.variables().any(|own| own == name))
        };
        let joins = |conjunct: &Expr| {
            matches!(conjunct, Expr::Binary(Binary::Equal, left, right)
                if owner(left).zip(owner(right)).is_some_and(|(left, right)| left != right))
        };
        let is_apart = |own: &Pattern| !matched(next).iter().any(|other| share_a_variable(own, other));
        if conjuncts(filter).into_iter().any(joins) && patterns.iter().all(is_apart) {
            *filter = FALSE;
        }
    });
}

/// Within a CALL, a LIMIT directly follows a CALL of a UNION.
fn limit_after_nested_union_keeps_two_rows(query: &mut Query, _: &Graph) {
    let is_hit = |clause: &Clause| {
        let Clause::Call { body, .. } = clause else { return false };
        in_place(body).any(|(before, inner, _)| {
            matches!(before, [.., Clause::Call { body, .. }] if body.branches.len() > 1)
                && inner.projection().is_some_and(|projection| projection.limit.is_some())
        })
    };
    for clauses in &mut query.branches {
        if let Some(position) = clauses.iter().position(is_hit) {
            clauses.insert(position, first_rows(2));
        }
    }
}

/// In one MATCH: a lone node, a pattern apart from it, and a pattern that joins the two.
fn lone_node_is_joined_later(query: &Query, _: &Graph) -> bool {
    Part::Query(query).clauses().flat_map(|clause| matched(clause).windows(3)).any(|patterns| {
        let [lone, apart, joining] = patterns else { return false };
        lone.steps.is_empty()
            && !share_a_variable(lone, apart)
            && [lone, apart].iter().all(|pattern| share_a_variable(pattern, joining))
    })
}

/// In an ORDER BY, the first value of a `reduce` reads a name that the same clause introduces.
fn sorted_reduce_starts_from_alias(query: &Query, _: &Graph) -> bool {
    in_place(query).any(|(before, clause, _)| {
        let Some(Projection { items, order, .. }) = clause.projection() else { return false };
        let is_new = |name: &Name| {
            items.iter().any(|item| item.name == *name) && !is_mentioned(&Some(name.clone()), before)
        };
        order.iter().flat_map(|key| Part::Expr(&key.expression).expressions()).any(|expression| {
            matches!(expression, Expr::Reduce { initial, .. } if Part::Expr(initial).variables().any(is_new))
        })
    })
}
