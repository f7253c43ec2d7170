//! A second set of faults in writes, written later than the first.

use rd2::internals::cypher::referee::Execution;
use rd2::internals::cypher::syntax::{
    Answer, Assignment, Binary, Clause, Expr, Function, Graph, Item, Name, NodePattern, PartMut, Pattern,
    Projection, Query, Value,
};

use super::trees::{FALSE, each_clause, each_in_place, execute, in_place, is_mentioned};
use super::{Fault, Flaw};

pub fn faults() -> Vec<Fault> {
    vec![
        // https://github.com/apache/age/issues/2390
        Flaw::Tree(match_misses_created_nodes).shown_by(
            "match-misses-created-nodes",
            "",
            "CREATE (a:A) WITH a MATCH (b:A) RETURN b",
        ),
        // https://github.com/FalkorDB/FalkorDB/issues/1956
        Flaw::Tree(relationship_merge_collapses_rows).shown_by(
            "relationship-merge-collapses-rows",
            "CREATE (:A), (:B)",
            "UNWIND [1, 1] AS x MATCH (a:A), (b:B) MERGE (a)-[r:R]->(b) ON CREATE SET r.k = x RETURN x",
        ),
        // https://github.com/FalkorDB/FalkorDB/issues/1955
        Flaw::Tree(merge_after_collected_creation_drops_rows).shown_by(
            "merge-after-collected-creation-drops-rows",
            "CREATE (:A)",
            "UNWIND [1, 2] AS x CREATE (c:C) WITH collect(c) AS made \
             MATCH (a:A) MERGE (a)-[:R]->(b:B) WITH b RETURN b",
        ),
        // https://github.com/apache/age/issues/2485
        Flaw::Stored(alias_overwrites_earlier_change).shown_by(
            "alias-overwrites-earlier-change",
            "CREATE (:A)",
            "MATCH (a:A), (b:A) SET a.k = 1 SET b.j = 2",
        ),
        // https://github.com/memgraph/memgraph/issues/691
        Flaw::Tree(inner_foreach_forgets_outer_node).shown_by(
            "inner-foreach-forgets-outer-node",
            "CREATE (:A)",
            "MATCH (a:A) FOREACH (n IN [a] | FOREACH (x IN [1] | MERGE (n)-[:R]->(:B)))",
        ),
        // https://github.com/memgraph/memgraph/issues/4540
        Flaw::Answer(star_returns_foreach_variable).shown_by(
            "star-returns-foreach-variable",
            "CREATE (:A)",
            "MATCH (a:A) FOREACH (x IN [1] | CREATE (:B)) RETURN *",
        ),
        // https://github.com/memgraph/memgraph/issues/2320
        Flaw::Internal(foreach_walks_pattern_comprehension).shown_by(
            "foreach-over-pattern-comprehension-fails",
            "CREATE (:A)-[:R]->(:B)",
            "FOREACH (x IN [(a)-[:R]->() | 1] | CREATE (:C))",
        ),
        // https://github.com/apache/age/issues/2528
        Flaw::Internal(second_create_uses_new_nodes).shown_by(
            "second-create-on-new-nodes-fails",
            "",
            "UNWIND [1, 2] AS x CREATE (a:A) WITH a CREATE (a)-[:R]->(:B)",
        ),
        // https://github.com/apache/age/issues/1159
        Flaw::Internal(map_is_added_beside_list).shown_by(
            "adding-map-beside-list-fails",
            "CREATE (:A {k: [1]})",
            "MATCH (a:A) SET a += {j: 2}",
        ),
        // https://github.com/apache/age/issues/899
        Flaw::Internal(property_is_set_to_disjunction).shown_by(
            "setting-disjunction-fails",
            "CREATE (:A)",
            "MATCH (a:A) SET a.k = (false OR true)",
        ),
    ]
}

fn has_rows(graph: &Graph, clauses: &[Clause], least: usize) -> bool {
    execute(graph, clauses).is_some_and(|execution| execution.rows().len() >= least)
}

fn is_starred(clause: &Clause) -> bool {
    clause.projection().is_some_and(|projection| projection.star)
}

/// For the unbound nodes of a MATCH after CREATE and WITH.
fn match_misses_created_nodes(query: &mut Query, graph: &Graph) {
    let first_new = Expr::integer(graph.next_id() as i64);
    each_in_place(query, |before, clause, after| {
        let [.., Clause::Create(_), Clause::With(_)] = before else { return };
        let Clause::Match { patterns, filter, .. } = clause else { return };
        for (position, node) in patterns.iter_mut().flat_map(Pattern::nodes_mut).enumerate() {
            // A star would show the name.
            if !after.iter().any(is_starred) {
                node.variable.get_or_insert_with(|| format!("anonymous_{}_{position}", before.len()).into());
            }
            if let Some(name) = &node.variable
                && !is_mentioned(&node.variable, before)
            {
                let id = Expr::Function(Function::Id, vec![Expr::Variable(name.clone())]);
                let is_old = id.binary(Binary::Less, first_new.clone());
                *filter =
                    Some(filter.take().into_iter().fold(is_old, |all, own| all.binary(Binary::And, own)));
            }
        }
    });
}

/// Of rows that are the same in all variables, one is left.
fn relationship_merge_collapses_rows(query: &mut Query, _: &Graph) {
    for clauses in &mut query.branches {
        for position in (1..clauses.len()).rev() {
            if matches!(&clauses[position], Clause::Merge { pattern, .. } if !pattern.steps.is_empty()) {
                clauses.insert(position, Clause::With(Projection { distinct: true, ..Projection::star() }));
            }
        }
    }
}

/// CREATE, a WITH that aggregates, MATCH, a MERGE of a relationship to an unbound node, and WITH.
fn merge_after_collected_creation_drops_rows(query: &mut Query, _: &Graph) {
    each_in_place(query, |before, clause, _| {
        if let [earlier @ .., Clause::Merge { pattern, .. }] = &*before
            && let [.., Clause::Create(_), Clause::With(collected), Clause::Match { .. }] = earlier
            && let Clause::With(projection) = clause
            && (collected.aggregates() && !pattern.steps.is_empty())
            && pattern.nodes().any(|node| !is_mentioned(&node.variable, earlier))
        {
            projection.filter = Some(FALSE);
        }
    });
}

/// The variables whose properties a SET or REMOVE changes.
fn changed_variables(clause: &Clause) -> Vec<Expr> {
    let (Clause::Set(assignments) | Clause::Remove(assignments)) = clause else { return Vec::new() };
    let targets = assignments.iter().filter_map(|assignment| match assignment {
        Assignment::Property { target, .. } | Assignment::Map { target, .. } => Some(target),
        Assignment::Labels { .. } => None,
    });
    targets.filter(|target| matches!(target, Expr::Variable(_))).cloned().collect()
}

/// Where two clauses in a row change one entity under two names, the second starts from its old properties.
fn alias_overwrites_earlier_change(query: &mut Query, _: &Graph) {
    let with = |items| Clause::With(Projection { items, ..Projection::star() });
    let [stale, entity] = ["stale_properties", "stale_entity"].map(Name::from);
    for clauses in &mut query.branches {
        let Some((second, names, alias)) = (1..clauses.len()).find_map(|second| {
            let names = changed_variables(&clauses[second - 1]);
            let alias = changed_variables(&clauses[second]).into_iter().find(|it| !names.contains(it))?;
            (!names.is_empty()).then_some((second, names, alias))
        }) else {
            continue;
        };
        // The second clause's values still see the first change.
        let mut values = Vec::new();
        if let Clause::Set(assignments) = &mut clauses[second] {
            for assignment in assignments {
                if let Assignment::Property { value, .. } | Assignment::Map { map: value, .. } = assignment {
                    let name = Name::from(format!("value_{}", values.len()));
                    values.push(Item {
                        expression: std::mem::replace(value, Expr::Variable(name.clone())),
                        name,
                    });
                }
            }
        }
        let is_alias = Expr::Variable(entity.clone()).binary(Binary::In, Expr::List(names));
        let list = Expr::Comprehension {
            variable: entity.clone(),
            list: Box::new(Expr::List(vec![alias.clone()])),
            filter: Some(Box::new(is_alias)),
            map: None,
        };
        let [target, map] = [&entity, &stale].map(|name| Expr::Variable(name.clone()));
        let body = vec![Clause::Set(vec![Assignment::Map { target, map, keep: false }])];
        clauses
            .splice(second..second, [with(values), Clause::Foreach { variable: entity.clone(), list, body }]);
        let expression = Expr::Function(Function::Properties, vec![alias]);
        clauses.insert(second - 1, with(vec![Item { expression, name: stale.clone() }]));
    }
}

/// The patterns of an inner FOREACH take the outer one's variable for a new node.
fn inner_foreach_forgets_outer_node(query: &mut Query, _: &Graph) {
    each_clause(query, |clause| {
        let Clause::Foreach { variable, body, .. } = clause else { return };
        for inner in body.iter_mut().filter(|inner| matches!(inner, Clause::Foreach { .. })) {
            PartMut::Clause(inner).walk(&mut |part| {
                let patterns = match part {
                    PartMut::Clause(Clause::Create(patterns)) => &mut patterns[..],
                    PartMut::Clause(Clause::Merge { pattern, .. }) => std::slice::from_mut(pattern),
                    _ => return,
                };
                for node in patterns.iter_mut().flat_map(Pattern::nodes_mut) {
                    node.variable.take_if(|name| name == variable);
                }
            });
        }
    });
}

/// Through RETURN * and any WITH * before it.
fn star_returns_foreach_variable(query: &Query, answer: &mut Answer) {
    let [clauses] = &query.branches[..] else { return };
    if !clauses.last().is_some_and(is_starred) {
        return;
    }
    for clause in clauses.iter().rev().take_while(|it| it.projection().is_none() || is_starred(it)) {
        if let Clause::Foreach { variable, .. } = clause
            && !answer.columns.contains(variable)
        {
            answer.columns.push(variable.clone());
            answer.rows.iter_mut().for_each(|row| row.push(Value::Null));
        }
    }
}

/// Only if a row reaches the FOREACH.
fn foreach_walks_pattern_comprehension(query: &Query, graph: &Graph) -> bool {
    in_place(query).any(|(before, clause, _)| {
        matches!(clause, Clause::Foreach { list: Expr::PatternComprehension { .. }, .. })
            && has_rows(graph, before, 1)
    })
}

/// For several rows: CREATE, WITH, and a CREATE of a relationship at a node of the first.
fn second_create_uses_new_nodes(query: &Query, graph: &Graph) -> bool {
    in_place(query).any(|(before, clause, _)| {
        let ([earlier @ .., Clause::Create(first), Clause::With(_)], Clause::Create(second)) =
            (before, clause)
        else {
            return false;
        };
        let is_new = |node: &NodePattern| {
            node.variable.is_some()
                && first.iter().flat_map(Pattern::nodes).any(|made| made.variable == node.variable)
                && !is_mentioned(&node.variable, earlier)
        };
        second.iter().filter(|pattern| !pattern.steps.is_empty()).flat_map(Pattern::nodes).any(is_new)
            && has_rows(graph, before, 2)
    })
}

/// `+=` on an entity that has a list among its properties.
fn map_is_added_beside_list(query: &Query, graph: &Graph) -> bool {
    let has_list = |target: &Expr, execution: Execution| {
        let (properties, mut evaluator) =
            (Expr::Function(Function::Properties, vec![target.clone()]), execution.clone());
        let mut maps = execution.rows().filter_map(|row| evaluator.value(&properties, row));
        maps.any(|map| map.holds(|value| matches!(value, Value::List(_))))
    };
    in_place(query).any(|(before, clause, _)| {
        let Clause::Set(assignments) = clause else { return false };
        assignments.iter().any(|assignment| {
            matches!(assignment, Assignment::Map { target, keep: true, .. }
                if execute(graph, before).is_some_and(|execution| has_list(target, execution)))
        })
    })
}

/// Only if a row reaches the SET.
fn property_is_set_to_disjunction(query: &Query, graph: &Graph) -> bool {
    let is_hit =
        |it: &Assignment| matches!(it, Assignment::Property { value: Expr::Binary(Binary::Or, ..), .. });
    in_place(query).any(|(before, clause, _)| {
        matches!(clause, Clause::Set(assignments) if assignments.iter().any(is_hit))
            && has_rows(graph, before, 1)
    })
}
