//! Rewrites a test's query where a lenient runner would pass the wrong answer.
//!
//! npm's `rdf-test-suite` compares literals by their value alone, and the variables only of answers with rows.

use std::collections::BTreeSet;

use crate::finding::Deviation;
use crate::sparql::record::{Finding, Outcome};
use crate::sparql::referee::{Datum, Value};
use crate::sparql::syntax::{
    Answer, Body, Builtin, Duplicates, Element, Expr, Form, Function, Group, Language, Literal, Projected,
    Projection, Query, Solutions, SubSelect, Term, Var,
};

/// A query on which such a runner sees what is wrong, and a remark that says what was changed.
pub(super) fn stricter_query(
    finding: &Finding,
    query: &Query,
    expected: &Answer,
) -> Option<(Query, &'static str)> {
    const ROW: &str =
        "An empty group is added, since some runners compare the variables only if there is a row.";
    const PARTS: &str = "The parts of a literal are selected too, since some runners compare only its value.";
    let (Answer::Solutions(expected), Outcome::Answer(Answer::Solutions(actual))) =
        (expected, &finding.failures().next()?.0.outcome)
    else {
        return None;
    };
    match finding.signature.deviation {
        Deviation::Columns => Some((with_a_row(query).filter(|_| expected.rows.is_empty())?, ROW)),
        deviation => {
            Some((with_parts_of_literals(query, expected, actual, deviation == Deviation::Order)?, PARTS))
        }
    }
}

fn with_a_row(query: &Query) -> Option<Query> {
    let branches = vec![query.body.pattern.clone(), Group::default()];
    let body = Body { pattern: Group::of([Element::Union(branches)]), ..query.body.clone() };
    query.projection()?.items.is_empty().then(|| Query { body, ..query.clone() })
}

fn with_parts_of_literals(
    query: &Query,
    expected: &Solutions,
    actual: &Solutions,
    is_about_order: bool,
) -> Option<Query> {
    let projection = query.projection()?;
    let [mut due, mut given] = [expected, actual].map(|answer| rows_by_value(answer, &expected.vars));
    if !is_about_order {
        due.sort();
        given.sort();
    }
    if projection.duplicates == Duplicates::Reduced {
        due.dedup();
        given.dedup();
    }
    if due != given {
        return None;
    }
    let mut items: Vec<Projected> = expected.vars.iter().cloned().map(Projected::from).collect();
    for var in &expected.vars {
        let terms: BTreeSet<&Term> = column(expected, var).chain(column(actual, var)).flatten().collect();
        let mut by_value: Vec<_> = terms.into_iter().map(|term| (value_of(term), term)).collect();
        by_value.sort();
        let alike = by_value.iter().zip(by_value.iter().skip(1)).filter(|(one, other)| one.0 == other.0);
        let mut parts: Vec<_> = alike.filter_map(|(one, other)| telling_part(one.1, other.1)).collect();
        parts.sort_by_key(|(name, _)| *name);
        parts.dedup();
        items.extend(parts.into_iter().map(|(name, function)| Projected {
            expr: Some(Expr::Call(Function::Builtin(function), vec![Expr::Var(var.clone())])),
            var: Var::new(format!("{name}_of_{}", var.name())),
        }));
    }
    let added = items.get(expected.vars.len()..).filter(|added| !added.is_empty())?;
    if is_about_order {
        // A subquery would lose the order.
        let items = if projection.items.is_empty() { items } else { [&projection.items, added].concat() };
        return Some(Query {
            form: Form::Select(Projection { items, ..projection.clone() }),
            ..query.clone()
        });
    }
    // Further columns of the query itself could hide a fault of DISTINCT or REDUCED.
    let inner = SubSelect { projection: projection.clone(), body: query.body.clone() };
    Some(Query {
        form: Form::Select(Projection { items, ..Projection::default() }),
        body: Group::of([Element::Select(Box::new(inner))]).into(),
        ..query.clone()
    })
}

/// The function that tells two literals of one value apart, and a name for its column.
fn telling_part(one: &Term, other: &Term) -> Option<(&'static str, Builtin)> {
    let (one, other) = (one.as_literal()?, other.as_literal()?);
    let direction = |literal: &Literal| literal.language().and_then(Language::direction);
    Some(if direction(one) != direction(other) {
        ("direction", Builtin::LangDir)
    } else if one.language() != other.language() {
        ("language", Builtin::Lang)
    } else if one.datatype != other.datatype {
        ("datatype", Builtin::Datatype)
    } else {
        ("text", Builtin::Str)
    })
}

/// A cell for each row.
fn column<'a>(answer: &'a Solutions, var: &Var) -> impl Iterator<Item = Option<&'a Term>> {
    let place = answer.vars.iter().position(|known| known == var);
    answer.rows.iter().map(move |row| row[place?].as_ref())
}

fn rows_by_value(answer: &Solutions, vars: &[Var]) -> Vec<Vec<Option<String>>> {
    let mut rows = vec![Vec::new(); answer.rows.len()];
    for var in vars {
        rows.iter_mut().zip(column(answer, var)).for_each(|(row, cell)| row.push(cell.map(value_of)));
    }
    rows
}

/// As much of a term as a lenient runner sees.
fn value_of(term: &Term) -> String {
    match (term, Datum::new(term.clone()).value) {
        // It reads a float's text as a double.
        (Term::Literal(literal), Value::Number(number)) => {
            (literal.lexical.parse().unwrap_or(number.double) + 0.0).to_string()
        }
        (_, Value::Boolean(truth)) => truth.to_string(),
        (_, Value::DateTime(moment)) => format!("{:?}", moment.instant()),
        (Term::Literal(literal), _) => format!("{:?}", literal.lexical),
        (Term::Blank(_), _) => "[]".to_owned(),
        (Term::Iri(iri), _) => iri.to_string(),
        (Term::Triple(triple), _) => format!("{:?}", triple.terms().map(value_of)),
    }
}
