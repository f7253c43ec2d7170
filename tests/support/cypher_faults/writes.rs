//! Faults in the writing clauses.

use rd2::internals::cypher::referee::{Execution, Switch};
use rd2::internals::cypher::syntax::{
    Assignment, Clause, Direction, Expr, Function, Graph, Name, Part, PartMut, Pattern, Query,
};

use super::trees::{
    FALSE, each_clause, each_expression, each_in_place, execute, first_rows, has_limit_zero,
    has_variable_length, in_place,
};
use super::{Fault, Flaw};

pub fn faults() -> Vec<Fault> {
    vec![
        // https://github.com/apache/age/issues/1691
        Flaw::Tree(merge_misses_earlier_rows).shown_by(
            "merge-misses-earlier-rows",
            "",
            "UNWIND [1, 2] AS x MERGE (n:A {k: 'a'}) RETURN n",
        ),
        // https://github.com/FalkorDB/FalkorDB/issues/830
        Flaw::Tree(merge_misses_earlier_branch).shown_by(
            "merge-misses-earlier-branch",
            "",
            "MERGE () RETURN 0 AS v UNION MERGE () RETURN 0 AS v",
        ),
        // https://github.com/apache/age/issues/1219
        Flaw::Tree(merge_drops_property_from_variable).shown_by(
            "merge-drops-property-from-variable",
            "CREATE (:A {k: [1, 2]})",
            "MATCH (a:A) MERGE (b:B {j: 2, k: a.k}) RETURN b",
        ),
        // https://github.com/apache/age/issues/2067
        Flaw::Stored(set_on_merged_relationship_is_lost).shown_by(
            "set-on-merged-relationship-is-lost",
            "CREATE (:A), (:B)",
            "MATCH (a:A), (b:B) MERGE (a)-[r:R {j: 2}]->(b) SET r.k = 2 RETURN r",
        ),
        // https://github.com/RedisGraph/RedisGraph/issues/3030
        Flaw::Stored(limit_zero_skips_creation).shown_by(
            "limit-zero-skips-creation",
            "",
            "CREATE () WITH 0 AS x LIMIT 0 RETURN 1 AS v",
        ),
        // https://github.com/RedisGraph/RedisGraph/issues/3033
        Flaw::Tree(new_start_node_has_no_properties).shown_by(
            "new-start-node-has-no-properties",
            "",
            "CREATE ({k: 0})-[r:R]->() CREATE ({k: startNode(r).k})",
        ),
        // https://github.com/FalkorDB/FalkorDB/issues/2234
        Flaw::Stored(subquery_deletes_for_first_row).shown_by(
            "subquery-deletes-for-first-row",
            "CREATE (:A)-[:R]->(:B), (:A)-[:R]->(:B)",
            "MATCH ()-[r:R]->() CALL { WITH r DELETE r } RETURN count(*) AS v",
        ),
        // https://github.com/FalkorDB/FalkorDB/issues/2573
        Flaw::Switch(Switch::DeleteDetaches, Query::writes).shown_by(
            "delete-detaches",
            "CREATE (:A)-[:R]->(:B)",
            "MATCH (a)-[:R]->(b) DELETE a",
        ),
        // https://github.com/apache/age/issues/884
        Flaw::Internal(set_reads_merged_end_node).shown_by(
            "merged-end-node-in-set-fails",
            "",
            "MERGE ()-[r:R]->() SET r = {j: endNode(r).k}",
        ),
        // https://github.com/memgraph/memgraph/issues/1888
        Flaw::Internal(set_follows_deleting_branch).shown_by(
            "set-after-deleting-branch-fails",
            "CREATE (:A)-[:R]->(:B)",
            "MATCH (n)-[*..2]-() DETACH DELETE n RETURN 1 AS v \
             UNION OPTIONAL MATCH (n) SET n.k = 1 RETURN 1 AS v",
        ),
    ]
}

fn finds_nothing(execution: &Execution, pattern: &Pattern) -> bool {
    let search = Clause::Match { optional: false, patterns: vec![pattern.clone()], filter: None };
    execution.then(&search).is_some_and(|found| found.rows().len() == 0)
}

/// The pattern of a MERGE without ON CREATE and ON MATCH.
fn plainly_merged(clause: &Clause) -> Option<&Pattern> {
    let Clause::Merge { pattern, on_create, on_match } = clause else { return None };
    (on_create.is_empty() && on_match.is_empty()).then_some(pattern)
}

fn relationship_variables(pattern: &Pattern) -> impl Iterator<Item = &Name> {
    pattern.steps.iter().flat_map(|(step, _)| &step.variable)
}

fn is_relationship_of(expression: &Expr, pattern: &Pattern) -> bool {
    matches!(expression, Expr::Variable(name) if relationship_variables(pattern).any(|own| own == name))
}

fn is_end_of(expression: &Expr, end: Function, pattern: &Pattern) -> bool {
    matches!(expression, Expr::Function(function, arguments)
        if *function == end && is_relationship_of(&arguments[0], pattern))
}

fn writes(clause: &Clause) -> bool {
    Part::Clause(clause).writes()
}

/// Where no row finds its pattern in the graph as it was before the clause.
fn merge_misses_earlier_rows(query: &mut Query, graph: &Graph) {
    each_in_place(query, |before, clause, _| {
        if let Some(pattern) = plainly_merged(clause)
            && let Some(execution) = execute(graph, &*before)
            && (execution.rows().len() > 1 && finds_nothing(&execution, pattern))
            && execution.then(clause).is_some()
        {
            *clause = Clause::Create(vec![pattern.clone()]);
        }
    });
}

/// Only where the MERGE is the first clause of its branch.
fn merge_misses_earlier_branch(query: &mut Query, graph: &Graph) {
    let start = Execution::new(graph);
    for clause in query.branches.iter_mut().skip(1).filter_map(|clauses| clauses.first_mut()) {
        if let Some(pattern) = plainly_merged(clause)
            && (finds_nothing(&start, pattern) && start.then(clause).is_some())
        {
            *clause = Clause::Create(vec![pattern.clone()]);
        }
    }
}

/// For one named node, and a value that is a variable or a property of one.
fn merge_drops_property_from_variable(query: &mut Query, _: &Graph) {
    let is_from_variable = |value: &Expr| match value {
        Expr::Property(subject, _) => matches!(**subject, Expr::Variable(_)),
        _ => matches!(value, Expr::Variable(_)),
    };
    each_clause(query, |clause| {
        if let Clause::Merge { pattern, on_create, .. } = clause
            && let (Some(node), []) = (&pattern.start.variable, &pattern.steps[..])
        {
            for (key, _) in pattern.start.properties.iter().flatten().filter(|(_, it)| is_from_variable(it)) {
                let target = Expr::Variable(node.clone());
                on_create.insert(0, Assignment::Property { target, key: key.clone(), value: Expr::NULL });
            }
        }
    });
}

/// Only if the relationship is new, and no second SET follows.
fn set_on_merged_relationship_is_lost(query: &mut Query, _: &Graph) {
    for clauses in &mut query.branches {
        let Some(last) = clauses.iter().rposition(writes) else { continue };
        if let [.., Clause::Merge { pattern, on_match, .. }, Clause::Set(assignments)] = &mut clauses[..=last]
            && assignments.iter().all(|assignment| {
                matches!(assignment, Assignment::Property { target, .. } if is_relationship_of(target, pattern))
            })
        {
            on_match.append(assignments);
            clauses.remove(last);
        }
    }
}

/// For a CREATE or MERGE directly before the LIMIT.
fn limit_zero_skips_creation(query: &mut Query, _: &Graph) {
    for clauses in &mut query.branches {
        let is_skipped = |pair: &[Clause]| {
            matches!(pair[0], Clause::Create(_) | Clause::Merge { .. }) && has_limit_zero(&pair[1])
        };
        if clauses.windows(2).any(is_skipped) {
            let no_rows =
                Clause::Match { optional: false, patterns: vec![Pattern::default()], filter: Some(FALSE) };
            clauses.insert(0, no_rows);
        }
    }
}

/// In a CREATE directly after the one that creates the node and its relationship.
fn new_start_node_has_no_properties(query: &mut Query, _: &Graph) {
    each_in_place(query, |before, clause, _| {
        let ([.., Clause::Create(patterns)], Clause::Create(_)) = (&*before, &*clause) else { return };
        let is_new = |pattern: &&Pattern| {
            let [(step, end)] = &pattern.steps[..] else { return false };
            let start = if step.direction == Direction::Left { end } else { &pattern.start };
            start.properties.is_some()
        };
        each_expression(PartMut::Clause(clause), &mut |expression| {
            if let Expr::Property(subject, _) = expression
                && patterns.iter().filter(is_new).any(|it| is_end_of(subject, Function::StartNode, it))
            {
                *expression = Expr::NULL;
            }
        });
    });
}

/// For a CALL that returns nothing, only deletes, and is the last write.
fn subquery_deletes_for_first_row(query: &mut Query, _: &Graph) {
    for clauses in &mut query.branches {
        if let Some(last) = clauses.iter().rposition(writes)
            && let Clause::Call { body, .. } = &clauses[last]
            && let [inner] = &body.branches[..]
            && let [Clause::Delete { .. }] | [Clause::With(_), Clause::Delete { .. }] = &inner[..]
        {
            clauses.insert(last, first_rows(1));
        }
    }
}

/// Only if the MERGE creates nodes.
fn set_reads_merged_end_node(query: &Query, graph: &Graph) -> bool {
    in_place(query).any(|(before, clause, after)| {
        let (Clause::Merge { pattern, .. }, [set @ Clause::Set(_), ..]) = (clause, after) else {
            return false;
        };
        let creates_nodes = |old: Execution| {
            old.then(clause).is_some_and(|new| new.graph().nodes.len() > old.graph().nodes.len())
        };
        Part::Clause(set).expressions().any(|expression| is_end_of(expression, Function::EndNode, pattern))
            && execute(graph, before).is_some_and(creates_nodes)
    })
}

/// One branch detaches nodes of a pattern of variable length, and the next sets what an OPTIONAL MATCH finds.
fn set_follows_deleting_branch(query: &Query, graph: &Graph) -> bool {
    query.branches.windows(2).any(|pair| {
        matches!(&pair[0][..], [walk, Clause::Delete { detach: true, .. }, ..] if has_variable_length(walk))
            && matches!(&pair[1][..], [Clause::Match { optional: true, .. }, Clause::Set(_), ..])
            && execute(graph, &pair[0][..2])
                .is_some_and(|after| after.graph().nodes.len() < graph.nodes.len())
    })
}
