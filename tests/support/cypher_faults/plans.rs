//! Faults in the use of indexes, and in how clauses work together.

use rd2::internals::cypher::syntax::{
    Answer, Binary, Clause, Expr, Graph, Name, NodePattern, Part, Pattern, Query, Value,
};

use super::trees::{
    FALSE, each_clause, each_in_place, has_limit_zero, in_place, is_lone_bound_node, matched, returned,
};
use super::{Fault, Flaw};

pub fn faults() -> Vec<Fault> {
    vec![
        // https://github.com/FalkorDB/FalkorDB/issues/282
        Flaw::Tree(index_range_misses_empty_string).shown_by(
            "index-range-misses-empty-string",
            "CREATE INDEX FOR (n:A) ON (n.k); CREATE (:A {k: ''})",
            "MATCH (n:A) WHERE 'a' > n.k RETURN count(n) AS v",
        ),
        // https://github.com/FalkorDB/FalkorDB/issues/883
        Flaw::Tree(second_index_scan_keeps_one_row).shown_by(
            "second-index-scan-keeps-one-row",
            "CREATE INDEX FOR (n:A) ON (n.k); CREATE (:A {k: 1}), (:A {k: 2}), (:A {k: 3})",
            "MATCH (a:A) WHERE a.k = 1 OR a.k = 2 WITH a MATCH (b:A {k: 3}) RETURN a, b",
        ),
        // https://github.com/FalkorDB/FalkorDB/issues/1794
        Flaw::Tree(no_aggregate_after_where_false).shown_by(
            "no-aggregate-after-where-false",
            "CREATE (:A)",
            "MATCH (a:A) WITH a WHERE false RETURN count(*) AS v",
        ),
        // https://github.com/kuzudb/kuzu/issues/4337
        Flaw::Tree(distinct_after_unwind_is_unsorted).shown_by(
            "distinct-after-unwind-is-unsorted",
            "CREATE (:A {k: ['b', 'c', 'a']})",
            "MATCH (n:A) UNWIND n.k AS p RETURN DISTINCT p ORDER BY p",
        ),
        // https://github.com/memgraph/memgraph/issues/3915
        Flaw::Answer(star_omits_union_columns).shown_by(
            "star-omits-union-columns",
            "CREATE (:A)",
            "MATCH (a:A) CALL { WITH a RETURN a AS b UNION ALL WITH a RETURN a AS b } RETURN *",
        ),
        // https://github.com/memgraph/memgraph/issues/2116
        Flaw::Internal(pattern_reads_subquery_column).shown_by(
            "subquery-column-in-pattern-fails",
            "",
            "CALL { RETURN 0 AS x } MATCH ({k: x}) RETURN 0 AS v",
        ),
        // https://github.com/neo4j/neo4j/issues/12795
        Flaw::Internal(lone_optional_node_before_limit_zero).shown_by(
            "lone-optional-node-before-limit-zero-fails",
            "",
            "MATCH (a), (b) OPTIONAL MATCH (a)--(:A), (b) RETURN a LIMIT 0",
        ),
    ]
}

fn has_index(graph: &Graph, node: &NodePattern, key: &Name) -> bool {
    let mut indexes = graph.indexes.iter().filter(|index| !index.on_relationships);
    indexes.any(|index| node.labels.contains(&index.label) && index.keys.contains(key))
}

/// An indexed property of one of the patterns' nodes, and the literal that is the other operand.
fn indexed_operands<'a>(
    graph: &Graph,
    patterns: &[Pattern],
    operands: [&'a Expr; 2],
) -> Option<(&'a Expr, &'a Value)> {
    let ([property, Expr::Literal(value)] | [Expr::Literal(value), property]) = operands else { return None };
    let Expr::Property(subject, key) = property else { return None };
    let Expr::Variable(name) = &**subject else { return None };
    let mut nodes = patterns.iter().flat_map(Pattern::nodes);
    nodes
        .any(|node| node.variable.as_ref() == Some(name) && has_index(graph, node, key))
        .then_some((property, value))
}

fn index_range_misses_empty_string(query: &mut Query, graph: &Graph) {
    fn narrow(filter: &mut Expr, patterns: &[Pattern], graph: &Graph) {
        use Binary::{And, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        match filter {
            Expr::Binary(And, left, right) => {
                narrow(left, patterns, graph);
                narrow(right, patterns, graph);
            }
            Expr::Binary(Less | LessOrEqual | Greater | GreaterOrEqual, left, right) => {
                if let Some((property, Value::String(_))) = indexed_operands(graph, patterns, [left, right]) {
                    let is_filled = property.clone().binary(NotEqual, Expr::Literal(Value::string("")));
                    *filter = filter.clone().binary(And, is_filled);
                }
            }
            _ => {}
        }
    }
    each_clause(query, |clause| {
        if let Clause::Match { patterns, filter: Some(filter), .. } = clause {
            narrow(filter, patterns, graph);
        }
    });
}

/// Whether a MATCH of one node asks an index for an integer.
fn seeks_integer(graph: &Graph, clause: &Clause) -> bool {
    let Clause::Match { optional: false, patterns, filter } = clause else { return false };
    let [pattern] = &patterns[..] else { return false };
    let in_map = pattern.start.properties.iter().flatten().any(|(key, value)| {
        matches!(value, Expr::Literal(Value::Integer(_))) && has_index(graph, &pattern.start, key)
    });
    let in_filter = filter.iter().flat_map(|filter| Part::Expr(filter).expressions()).any(|expression| {
        let Expr::Binary(Binary::Equal, left, right) = expression else { return false };
        matches!(indexed_operands(graph, patterns, [left, right]), Some((_, Value::Integer(_))))
    });
    pattern.steps.is_empty() && (in_map || in_filter)
}

fn second_index_scan_keeps_one_row(query: &mut Query, graph: &Graph) {
    each_in_place(query, |before, clause, after| {
        if let Clause::With(projection) = clause
            && (!projection.is_sliced() && projection.filter.is_none())
            && [before.last(), after.first()]
                .iter()
                .all(|scan| scan.is_some_and(|it| seeks_integer(graph, it)))
        {
            projection.limit = Some(Expr::integer(1));
        }
    });
}

fn no_aggregate_after_where_false(query: &mut Query, _: &Graph) {
    each_in_place(query, |before, clause, _| {
        if let ([.., Clause::With(with)], Clause::Return(projection)) = (before, clause)
            && with.filter == Some(FALSE)
        {
            projection.limit = Some(Expr::integer(0));
        }
    });
}

fn distinct_after_unwind_is_unsorted(query: &mut Query, _: &Graph) {
    each_in_place(query, |before, clause, _| {
        if let ([.., Clause::Match { .. }, Clause::Unwind { .. }], Clause::Return(projection)) =
            (before, clause)
            && (projection.distinct && !projection.is_sliced())
        {
            projection.order.clear();
        }
    });
}

fn star_omits_union_columns(query: &Query, answer: &mut Answer) {
    if let [clauses] = &query.branches[..]
        && let [.., Clause::Call { body, .. }, Clause::Return(projection)] = &clauses[..]
        && (projection.star && body.all && body.branches.len() > 1)
    {
        for name in returned(body) {
            let Some(position) = answer.columns.iter().position(|column| column == name) else { continue };
            answer.columns.remove(position);
            for row in &mut answer.rows {
                row.remove(position);
            }
        }
    }
}

/// In a map of properties, in the MATCH that follows the CALL.
fn pattern_reads_subquery_column(query: &Query, _: &Graph) -> bool {
    in_place(query).any(|(before, clause, _)| {
        let [.., Clause::Call { body, .. }] = before else { return false };
        let values = matched(clause).iter().flat_map(|pattern| Part::Pattern(pattern).children());
        values.flat_map(Part::variables).any(|name| returned(body).any(|column| column == name))
    })
}

/// One of several optional patterns is nothing but a bound node.
fn lone_optional_node_before_limit_zero(query: &Query, _: &Graph) -> bool {
    in_place(query).any(|(before, clause, after)| {
        let Clause::Match { optional: true, patterns, .. } = clause else { return false };
        let is_lone = |pattern: &Pattern| is_lone_bound_node(pattern, before);
        patterns.len() > 1 && patterns.iter().any(is_lone) && after.first().is_some_and(has_limit_zero)
    })
}
