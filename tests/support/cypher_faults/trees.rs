//! What the flaws ask of a query's tree, and how they reach its parts.

use rd2::internals::cypher::referee::Execution;
use rd2::internals::cypher::syntax::{
    Clause, Expr, Graph, Name, NodePattern, Part, PartMut, Pattern, Projection, Query, Value,
};

pub const FALSE: Expr = Expr::Literal(Value::Boolean(false));

/// Inner expressions come first, so `change` never meets its own output.
pub fn each_expression(mut part: PartMut, change: &mut impl FnMut(&mut Expr)) {
    for child in part.reborrow().children() {
        each_expression(child, change);
    }
    if let PartMut::Expr(expression) = part {
        change(expression);
    }
}

/// Subqueries included.
pub fn each_clause(query: &mut Query, mut change: impl FnMut(&mut Clause)) {
    PartMut::Query(query).walk(&mut |part| {
        if let PartMut::Clause(clause) = part {
            change(clause);
        }
    });
}

/// Each outermost clause, between those before and after it in its branch.
pub fn each_in_place(query: &mut Query, mut change: impl FnMut(&mut [Clause], &mut Clause, &mut [Clause])) {
    for clauses in &mut query.branches {
        for position in 0..clauses.len() {
            let (before, rest) = clauses.split_at_mut(position);
            if let [clause, after @ ..] = rest {
                change(before, clause, after);
            }
        }
    }
}

/// Each outermost clause, between those before and after it in its branch.
pub fn in_place(query: &Query) -> impl Iterator<Item = (&[Clause], &Clause, &[Clause])> {
    query.branches.iter().flat_map(|clauses| {
        clauses.iter().enumerate().map(|(at, clause)| (&clauses[..at], clause, &clauses[at + 1..]))
    })
}

/// None unless the clause is a MATCH.
pub fn matched(clause: &Clause) -> &[Pattern] {
    if let Clause::Match { patterns, .. } = clause { patterns } else { &[] }
}

pub fn is_mentioned(variable: &Option<Name>, clauses: &[Clause]) -> bool {
    let mut names = clauses.iter().flat_map(|clause| Part::Clause(clause).variables());
    variable.as_ref().is_some_and(|variable| names.any(|name| name == variable))
}

pub fn is_bare(node: &NodePattern) -> bool {
    node.labels.is_empty() && node.properties.is_none()
}

/// The pattern is nothing but a node of the earlier clauses.
pub fn is_lone_bound_node(pattern: &Pattern, before: &[Clause]) -> bool {
    pattern.steps.is_empty() && is_bare(&pattern.start) && is_mentioned(&pattern.start.variable, before)
}

/// `WITH * LIMIT count`
pub fn first_rows(count: i64) -> Clause {
    Clause::With(Projection { limit: Some(Expr::integer(count)), ..Projection::star() })
}

pub fn has_variable_length(clause: &Clause) -> bool {
    matched(clause).iter().flat_map(|pattern| &pattern.steps).any(|(step, _)| step.length.is_some())
}

pub fn has_limit_zero(clause: &Clause) -> bool {
    clause.projection().is_some_and(|projection| projection.limit == Some(Expr::integer(0)))
}

/// The columns that a query's last clause names.
pub fn returned(query: &Query) -> impl Iterator<Item = &Name> {
    let last = query.branches.iter().flatten().last().and_then(Clause::projection);
    last.into_iter().flat_map(|projection| &projection.items).map(|item| &item.name)
}

pub fn execute<'a>(graph: &Graph, clauses: impl IntoIterator<Item = &'a Clause>) -> Option<Execution> {
    clauses.into_iter().try_fold(Execution::new(graph), |execution, clause| execution.then(clause))
}
