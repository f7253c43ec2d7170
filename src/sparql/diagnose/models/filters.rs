//! Faults in where and how a FILTER is applied.

use crate::sparql::diagnose::build::{
    as_assignment, as_equality, as_subquery, braced, call, has, hidden_var, is_filter, is_joined, is_sliced,
    lateral, mentions, operands_of, values,
};
use crate::sparql::diagnose::model::{Model, Prediction};
use crate::sparql::diagnose::rule::{Position, Rule};
use crate::sparql::syntax::{
    BinaryOp, Builtin, Element, Expr, Group, Literal, Term, UnaryOp, Var, Walk, Xsd,
};

pub const MODELS: &[Model] = &[
    Model {
        name: "empty-in-needs-truth-value",
        title: "x IN () is an error if x has no truth value, as an IRI has none",
        data: "",
        text: "SELECT (:a IN () AS ?x) {}",
        workaround: "SELECT (false AS ?x) {}",
        prediction: Prediction::Always(Rule::Expr(|expr, _| {
            let Expr::In { negated, needle, list } = expr else { return None };
            let never = Expr::Term(Term::boolean(false));
            let found =
                list.is_empty().then(|| call(Builtin::If, [(**needle).clone(), never.clone(), never]))?;
            Some(if *negated { Expr::unary(UnaryOp::Not, found) } else { found })
        })),
    },
    Model {
        name: "disjunction-as-union",
        title: "A FILTER with || or IN gives a row once for each side that is true",
        data: ":a :p :b .",
        text: "SELECT * { ?x :p ?y FILTER (?y = :b || ?x = :a) }",
        workaround: "SELECT * { ?x :p ?y FILTER (IF(?y = :b || ?x = :a, true, false)) }",
        prediction: Prediction::AtSites(Rule::Element(disjunction_as_union)),
    },
    Model {
        name: "equality-assigns",
        title: "FILTER (?x = constant) binds ?x, also in rows where it is unbound",
        data: ":a :p :b .",
        text: "SELECT * { { ?x :p ?z } UNION { ?x :q ?y } FILTER (?y = :a || ?y = :b) }",
        workaround: "SELECT * { { ?x :p ?z } UNION { ?x :q ?y } FILTER (IF(?y = :a || ?y = :b, true, false)) }",
        prediction: Prediction::AtSites(Rule::Element(equality_assigns)),
    },
    Model {
        name: "filter-below-limit",
        title: "A FILTER is applied before the LIMIT or OFFSET of a subquery",
        data: ":a :p :b . :c :p :d .",
        text: "SELECT * { { SELECT * { ?x :p ?y } ORDER BY ?x LIMIT 1 } FILTER (?y = :d) }",
        workaround: "",
        prediction: Prediction::AtSites(Rule::Element(filter_below_slice)),
    },
    Model {
        name: "undef-taken-as-bound",
        title: "A FILTER is applied right after VALUES, though UNDEF leaves its variable to a later pattern",
        data: ":a :p 1 .",
        text: "SELECT * { VALUES ?x { UNDEF } :a :p ?x FILTER (?x > 0) }",
        workaround: "",
        prediction: Prediction::AtSites(Rule::Element(|at| {
            let Element::Values(values) = at.element else { return None };
            values.rows.iter().flatten().any(Option::is_none).then(|| filters_moved_up(at, &values.vars))?
        })),
    },
    Model {
        name: "filter-ends-at-optional",
        title: "A FILTER written before an OPTIONAL covers its group only up to there",
        data: ":a :p :b . :b :r 1 .",
        text: "SELECT * { ?x :p ?y FILTER (?n > 0) OPTIONAL { ?x :q ?z } ?y :r ?n }",
        workaround: "SELECT * { ?x :p ?y OPTIONAL { ?x :q ?z } ?y :r ?n FILTER (?n > 0) }",
        prediction: Prediction::AtSites(Rule::Element(|at| {
            let applies = matches!(at.element, Element::Optional(_) | Element::Minus(_))
                && at.before.iter().any(is_filter)
                && !at.after.iter().all(is_filter);
            let covered = || braced(at.before.iter().chain([at.element]).cloned());
            applies.then(|| Group::of([covered()].into_iter().chain(at.after.iter().cloned())))
        })),
    },
    Model {
        name: "exists-equality-is-false",
        title: "EXISTS is false if all that it holds is a FILTER that compares an outer variable with an IRI",
        data: ":a :p :b .",
        text: "SELECT * { :a :p ?x FILTER EXISTS { FILTER (?x = :b) } }",
        workaround: "SELECT * { :a :p ?x FILTER (?x = :b) }",
        prediction: Prediction::AtSites(Rule::Expr(|expr, _| {
            let Expr::Exists { negated, pattern } = expr else { return None };
            let is_with_iri = |it: &Expr| as_assignment(it).is_some_and(|(_, term)| term.as_iri().is_some());
            (pattern.elements.iter().all(is_filter) && has(pattern, is_with_iri))
                .then(|| Expr::Term(Term::boolean(*negated)))
        })),
    },
    Model {
        name: "maybe-unbound-taken-as-bound",
        title: "A FILTER is applied right after a BIND, UNION or nested group that may leave its variable to a later pattern",
        data: ":a :p :b .",
        text: "SELECT * { { SELECT ?x {} } ?x :p ?y FILTER (BOUND(?x)) }",
        workaround: "",
        prediction: Prediction::AtSites(Rule::Element(filters_after_nested)),
    },
];

/// The sides of the first conjunct of a filter that `is_wanted`, and the other conjuncts as filters.
fn disjuncts(element: &Element, is_wanted: fn(&[Expr]) -> bool) -> Option<(Vec<Expr>, Vec<Element>)> {
    let Element::Filter(condition) = element else { return None };
    let mut conjuncts = operands_of(BinaryOp::And, condition);
    let chosen = conjuncts.iter().position(|conjunct| is_wanted(&operands_of(BinaryOp::Or, conjunct)))?;
    let sides = operands_of(BinaryOp::Or, &conjuncts.remove(chosen));
    Some((sides, conjuncts.into_iter().map(Element::Filter).collect()))
}

/// Each row is copied for each side, and a copy stays if its side is true.
fn disjunction_as_union(at: Position) -> Option<Group> {
    let is_split = |sides: &[Expr]| sides.len() > 1 && sides.iter().any(|side| as_equality(side).is_some());
    let (sides, others) = disjuncts(at.element, is_split)?;
    let (copy, numbers) = (hidden_var(at.element), (0..sides.len() as i64).map(Term::integer));
    let is_kept = sides.into_iter().zip(numbers.clone()).map(|(side, number)| {
        let is_its_copy = call(Builtin::SameTerm, [Expr::Var(copy.clone()), Expr::Term(number)]);
        Expr::binary(BinaryOp::And, is_its_copy, side)
    });
    let filter = Element::Filter(is_kept.reduce(|a, b| Expr::binary(BinaryOp::Or, a, b))?);
    let mut group = at.holding(others.into_iter().chain([filter]));
    group.elements.push(values(copy, numbers));
    Some(group)
}

fn equality_assigns(at: Position) -> Option<Group> {
    let (sides, others) = disjuncts(at.element, |sides| sides.iter().any(|it| as_assignment(it).is_some()))?;
    let (filters, pattern): (Vec<_>, Vec<_>) = at.holding(others).elements.into_iter().partition(is_filter);
    let pattern = braced(pattern);
    let is_number = |term: &Term| term.as_literal().and_then(Literal::xsd).is_some_and(Xsd::is_numeric);
    let branch = |side: &Expr| match as_assignment(side) {
        Some((var, term)) if matches!(side, Expr::Call(..)) || !is_number(term) => {
            Group::of([values(var.clone(), [term.clone()]), lateral(pattern.clone())])
        }
        _ => Group::of([pattern.clone(), Element::Filter(side.clone())]),
    };
    Some(Group::of([Element::Union(sides.iter().map(branch).collect())].into_iter().chain(filters)))
}

/// The conjuncts of the group's filters that `is_moved`, and what is left before and after the element.
fn take_filters(at: Position, is_moved: impl Fn(&Expr) -> bool) -> Option<[Vec<Element>; 3]> {
    let mut moved = Vec::new();
    let [before, after] = [at.before, at.after].map(|elements| {
        let mut kept = Vec::new();
        for element in elements {
            let Element::Filter(condition) = element else {
                kept.push(element.clone());
                continue;
            };
            for conjunct in operands_of(BinaryOp::And, condition) {
                if is_moved(&conjunct) { &mut moved } else { &mut kept }.push(Element::Filter(conjunct));
            }
        }
        kept
    });
    (!moved.is_empty()).then_some([moved, before, after])
}

fn reads_only(condition: &impl Walk, vars: &[Var]) -> bool {
    condition.mentioned_vars().iter().all(|var| vars.contains(var))
}

fn filter_below_slice(at: Position) -> Option<Group> {
    let mut select = as_subquery(at.element).filter(|select| is_sliced(select))?.clone();
    let vars = select.projection.columns(&select.body);
    let [moved, before, after] = take_filters(at, |it| reads_only(it, &vars) && mentions(it, &vars))?;
    select.body.pattern = Group::of([Element::Group(select.body.pattern)].into_iter().chain(moved));
    Some(Group::of([before, vec![Element::Select(Box::new(select))], after].concat()))
}

/// Applies the filters on `vars` right after the element.
fn filters_moved_up(at: Position, vars: &[Var]) -> Option<Group> {
    let known = [at.left_vars(), vars.to_vec()].concat();
    let [moved, before, after] = take_filters(at, |it| reads_only(it, &known) && mentions(it, vars))?;
    let at = Position { before: &before, after: &after, ..at };
    if is_joined(at.element) && moved.iter().all(|filter| reads_only(filter, vars)) {
        return Some(at.holding([braced([vec![at.element.clone()], moved].concat())]));
    }
    let early = braced([at.left(), vec![at.element.clone()], moved].concat());
    (!after.iter().all(is_filter)).then(|| at.starting_with(early))
}

fn filters_after_nested(at: Position) -> Option<Group> {
    use Element::{Bind, Select, Union};
    if !matches!(at.element, Bind(..) | Union(_) | Select(_) | Element::Group(_)) {
        return None;
    }
    let mut vars = Vec::new();
    at.element.add_to_scope(&mut vars);
    let is_met_later = at.after.iter().any(|it| is_joined(it) && mentions(it, &vars));
    is_met_later.then(|| filters_moved_up(at, &vars))?
}
