//! The freedoms that a query could rest on, read from its text alone.

use super::{Freedom, Freedoms, refusal};
use crate::sparql::syntax::{
    BinaryOp, Body, Builtin, Duplicates, Element, Expr, Form, Function, Path, Projection, Query, SetFunction,
    Term, UNREACHED_LIMIT, UnaryOp, Visit, Walk, Xsd,
};

/// For queries that the referee cannot evaluate. It errs towards too many.
pub fn possible_freedoms(query: &Query) -> Freedoms {
    let mut possible = Possible(Freedoms::NONE);
    query.walk(&mut possible);
    if is_sliced(&query.body) {
        possible.0 |= if query.projection().is_some() { Freedom::Slice } else { Freedom::InnerSlice };
    }
    if matches!(query.form, Form::Describe(_)) {
        possible.0 |= Freedom::Describe;
    }
    if !query.dataset.is_empty() {
        possible.0 |= Freedom::DatasetClause;
    }
    possible.0
}

/// Those by which a store could refuse the query.
pub fn possible_refusal(query: &Query) -> Freedoms {
    let refusable = refusal::freedoms(query);
    if query.dataset.is_empty() { refusable } else { refusable | Freedom::DatasetClause }
}

struct Possible(Freedoms);

fn is_sliced(body: &Body) -> bool {
    body.limit.is_some_and(|limit| limit < UNREACHED_LIMIT) || body.offset.is_some_and(|offset| offset > 0)
}

/// Whether this condition is true or false for any terms, so that no extension can change it.
fn is_total(expr: &Expr) -> bool {
    use Builtin::{HasLang, HasLangDir, IsBlank, IsIri, IsLiteral, IsTriple, IsUri, SameTerm};
    let is_iri = |expr: &Expr| matches!(expr.bare(), Expr::Term(Term::Iri(_)));
    let is_plain = |expr: &Expr| is_iri(expr) || matches!(expr.bare(), Expr::Var(_));
    match expr.bare() {
        Expr::Bound(_) | Expr::Exists { .. } => true,
        Expr::Unary(UnaryOp::Not, inner) => is_total(inner),
        Expr::Binary(BinaryOp::And | BinaryOp::Or, left, right) => is_total(left) && is_total(right),
        Expr::Binary(BinaryOp::Equal | BinaryOp::NotEqual, left, right) => {
            is_plain(left) && is_plain(right) && (is_iri(left) || is_iri(right))
        }
        Expr::In { needle, list, .. } => is_plain(needle) && !list.is_empty() && list.iter().all(is_iri),
        Expr::Call(
            Function::Builtin(
                IsIri | IsUri | IsBlank | IsLiteral | IsTriple | HasLang | HasLangDir | SameTerm,
            ),
            arguments,
        ) => arguments.iter().all(is_plain),
        _ => false,
    }
}

impl Visit for Possible {
    fn projection(&mut self, projection: &Projection) {
        if projection.duplicates == Duplicates::Reduced {
            self.0 |= Freedom::Reduced;
        }
    }

    fn body(&mut self, body: &Body) {
        if !body.group_by.is_empty() {
            self.0 |= Freedom::EmptyGroup;
        }
        if body.values.is_some() {
            self.0 |= Freedom::TrailingValues;
        }
        if !body.having.iter().all(is_total) {
            self.0 |= Freedom::Extension;
        }
    }

    fn element(&mut self, element: &Element) {
        self.0 |= match element {
            Element::Select(select)
                if is_sliced(&select.body) || select.projection.duplicates == Duplicates::Reduced =>
            {
                Freedom::InnerSlice
            }
            Element::Filter(condition) if !is_total(condition) => Freedom::Extension,
            Element::Service { .. } => Freedom::Extension,
            Element::Optional(group)
                if group.elements.iter().any(|inner| matches!(inner, Element::Group(_))) =>
            {
                Freedom::NestedFilter
            }
            _ => return,
        };
    }

    fn path(&mut self, path: &Path) {
        match path {
            Path::ZeroOrOne(_) => self.0 |= Freedoms::from(Freedom::ZeroPath) | Freedom::PathCount,
            Path::ZeroOrMore(_) => self.0 |= Freedom::ZeroPath,
            Path::Negated(_) => self.0 |= Freedom::PathCount,
            _ => {}
        }
    }

    fn term(&mut self, term: &Term) {
        if term
            .as_literal()
            .is_some_and(|literal| literal.language().is_none() && literal.xsd() != Some(Xsd::String))
        {
            self.0 |= Freedom::Rewriting;
        }
    }

    fn expr(&mut self, expr: &Expr) {
        use Builtin::{Now, Rand, StrUuid, Uuid};
        self.0 |= match expr {
            Expr::Exists { .. } => Freedom::Exists,
            Expr::Call(Function::Builtin(Rand | Now | Uuid | StrUuid), _) => Freedom::Fresh,
            Expr::Aggregate(aggregate) => match aggregate.function {
                SetFunction::Count => return,
                SetFunction::Sample => Freedom::Sample,
                SetFunction::Min | SetFunction::Max => Freedom::Extremum,
                SetFunction::GroupConcat => Freedom::ConcatOrder,
                SetFunction::Sum | SetFunction::Avg => Freedom::Extension,
            },
            Expr::Var(_) | Expr::Term(_) | Expr::Paren(_) => return,
            _ if is_total(expr) => return,
            _ => Freedom::Extension,
        };
    }
}
