//! Short ways to take a syntax tree apart and to build one, for the models.

use std::hash::Hash;

use crate::sparql::referee::{LATERAL, hash_of};
use crate::sparql::syntax::{
    Aggregate, BinaryOp, Builtin, Duplicates, Element, Expr, Function, Group, Iri, Node, Projected,
    Projection, SetFunction, Site, SubSelect, Term, TriplePattern, Values, Var, VarOrIri, Walk,
};

pub fn is_filter(element: &Element) -> bool {
    matches!(element, Element::Filter(_))
}

/// Whether it meets what is before it by a plain join.
pub fn is_joined(element: &Element) -> bool {
    use Element::{Bind, Filter, Minus, Optional, Service};
    !matches!(element, Optional(_) | Minus(_) | Filter(_) | Bind(..) | Service { .. })
}

pub fn has<T: Site>(tree: &(impl Walk + ?Sized), holds: impl Fn(&T) -> bool) -> bool {
    T::count(tree, holds) > 0
}

pub fn mentions(tree: &(impl Walk + ?Sized), vars: &[Var]) -> bool {
    has(tree, |var: &Var| vars.contains(var))
}

pub fn as_triple(element: &Element) -> Option<TriplePattern> {
    if let Element::Triples(triples) = element { triples.as_single() } else { None }
}

/// The subquery that this element is, or holds alone.
pub fn as_subquery(element: &Element) -> Option<&SubSelect> {
    match element {
        Element::Select(select) => Some(select),
        Element::Group(Group { elements }) if elements.len() == 1 => as_subquery(&elements[0]),
        _ => None,
    }
}

pub fn has_subquery(element: &Element, holds: impl Fn(&SubSelect) -> bool) -> bool {
    has(element, |inner: &Element| matches!(inner, Element::Select(select) if holds(select)))
}

pub fn is_sliced(select: &SubSelect) -> bool {
    select.body.limit.is_some() || select.body.offset.is_some()
}

/// The operands of a chain of one connective.
pub fn operands_of(connective: BinaryOp, expr: &Expr) -> Vec<Expr> {
    match expr.bare() {
        Expr::Binary(op, left, right) if *op == connective => {
            [operands_of(connective, left), operands_of(connective, right)].concat()
        }
        Expr::In { negated: false, needle, list } if connective == BinaryOp::Or && !list.is_empty() => {
            let equal = |member: &Expr| Expr::binary(BinaryOp::Equal, (**needle).clone(), member.clone());
            list.iter().map(equal).collect()
        }
        other => vec![other.clone()],
    }
}

/// The two sides of `=` or sameTerm.
pub fn as_equality(expr: &Expr) -> Option<[&Expr; 2]> {
    match expr.bare() {
        Expr::Binary(BinaryOp::Equal, left, right) => Some([left.bare(), right.bare()]),
        Expr::Call(Function::Builtin(Builtin::SameTerm), pair) => {
            Some([pair.first()?.bare(), pair.last()?.bare()])
        }
        _ => None,
    }
}

/// `?x = constant`, either way round.
pub fn as_assignment(expr: &Expr) -> Option<(&Var, &Term)> {
    match as_equality(expr)? {
        [Expr::Var(var), Expr::Term(term)] | [Expr::Term(term), Expr::Var(var)] => Some((var, term)),
        _ => None,
    }
}

/// The variable that the referee makes of a node.
pub fn var_of(node: &Node) -> Option<Var> {
    match node {
        Node::Var(var) => Some(var.clone()),
        Node::Term(Term::Blank(label)) => Some(Var::new(format!("_:{label}"))),
        _ => None,
    }
}

/// A variable that no query can name, and the same for the same `source`.
pub fn hidden_var(source: impl Hash) -> Var {
    Var::new(format!("#h{}", hash_of(source)))
}

/// Never bound. It is the column of a SELECT that would have none.
pub fn unbound_var() -> Var {
    Var::new("#unbound")
}

pub fn error() -> Expr {
    Expr::Var(unbound_var())
}

pub fn call(function: Builtin, arguments: impl IntoIterator<Item = Expr>) -> Expr {
    Expr::Call(Function::Builtin(function), arguments.into_iter().collect())
}

pub fn count(argument: Option<Expr>) -> Expr {
    let function = SetFunction::Count;
    Expr::Aggregate(Box::new(Aggregate { function, distinct: false, argument, separator: None }))
}

pub fn braced(elements: impl IntoIterator<Item = Element>) -> Element {
    Element::Group(Group::of(elements))
}

pub fn values(var: Var, terms: impl IntoIterator<Item = Term>) -> Element {
    Element::Values(Values {
        vars: vec![var],
        rows: terms.into_iter().map(|term| vec![Some(term)]).collect(),
    })
}

/// Each once, and never none, which would read as `*`.
pub fn columns(vars: impl IntoIterator<Item = Var>) -> Vec<Projected> {
    let mut vars: indexmap::IndexSet<Var> = vars.into_iter().collect();
    vars.extend(vars.is_empty().then(unbound_var));
    vars.into_iter().map(Projected::from).collect()
}

pub fn subquery(duplicates: Duplicates, items: Vec<Projected>, pattern: Group) -> Element {
    Element::Select(Box::new(SubSelect {
        projection: Projection { duplicates, items },
        body: pattern.into(),
    }))
}

/// The element, evaluated once for each row before it, with that row's values put in for its variables.
pub fn lateral(element: Element) -> Element {
    let endpoint = VarOrIri::Iri(Iri::new(LATERAL));
    Element::Service { silent: false, endpoint, pattern: Group::of([element]) }
}
