//! From the syntax tree to the algebra (§18.2).

use std::sync::Arc;

use super::Undecided;
use super::algebra::{
    Aggregation, Exists, Expression, Grouping, Key, Link, Operator, Optional, Pattern, Route, Select,
    TermPattern,
};
use super::cell::Cell;
use super::datum::Datum;
use super::evaluator::{Evaluated, Evaluator};
use super::functions::Callee;
use super::hooks::LATERAL;
use super::star::contested_columns;
use super::table::{Row, Slot, Table};
use super::xsd::TemporalType;
use crate::sparql::syntax::{self as syntax, Walk};
use crate::sparql::syntax::{
    BinaryOp, Builtin, Element, Expr, Function, Node, Path, Term, UnaryOp, Var, VarOrIri, Verb,
};

impl Evaluator<'_> {
    pub(super) fn slot(&mut self, var: &Var) -> Slot {
        let next = self.slots.len();
        *self.slots.entry(var.clone()).or_insert(next)
    }

    fn slots(&mut self, vars: &[Var]) -> Vec<Slot> {
        vars.iter().map(|var| self.slot(var)).collect()
    }

    /// A variable that no query can name.
    fn hidden_var(&mut self) -> Var {
        let var = Var::new(format!("#{}", self.slots.len()));
        self.slot(&var);
        var
    }

    pub(super) fn translate_group(&mut self, group: &syntax::Group) -> Evaluated<Pattern> {
        let Optional { pattern, conditions } = self.translate_optional(group)?;
        let Pattern::Group(mut operators) = pattern else { return Ok(pattern) };
        operators.extend(conditions.into_iter().map(Operator::Filter));
        Ok(Pattern::Group(operators))
    }

    /// A group with its filters kept apart (§18.2.2.2).
    fn translate_optional(&mut self, group: &syntax::Group) -> Evaluated<Optional> {
        let (mut operators, mut conditions) = (Vec::new(), Vec::new());
        for element in &group.elements {
            match (self.translate_element(element)?, operators.last_mut()) {
                (Operator::Filter(condition), _) => conditions.push(condition),
                (Operator::Join(Pattern::Basic(links)), Some(Operator::Join(Pattern::Basic(earlier)))) => {
                    earlier.extend(links);
                }
                (operator, _) => operators.push(operator),
            }
        }
        Ok(Optional { pattern: Pattern::Group(operators), conditions })
    }

    pub(super) fn translate_element(&mut self, element: &Element) -> Evaluated<Operator> {
        Ok(match element {
            Element::Triples(triples) => Operator::Join(Pattern::Basic(self.translate_triples(triples))),
            Element::Group(group) => Operator::Join(self.translate_group(group)?),
            Element::Union(branches) => {
                let branches = branches.iter().map(|branch| self.translate_group(branch));
                Operator::Join(Pattern::Union(branches.collect::<Evaluated<_>>()?))
            }
            Element::Optional(group) => {
                let other_reading =
                    without_doubled_braces(group).map(|inner| self.translate_optional(&inner));
                Operator::LeftJoin(self.translate_optional(group)?, other_reading.transpose()?)
            }
            Element::Minus(group) => Operator::Minus(self.translate_group(group)?),
            Element::Graph(name, group) => {
                self.reads_named_graphs = true;
                Operator::Join(Pattern::Graph(self.graph_place(name), self.translate_group(group)?.into()))
            }
            Element::Service { endpoint: VarOrIri::Iri(iri), pattern, .. }
                if self.hooks.is_some() && iri.as_str() == LATERAL && pattern.elements.len() == 1 =>
            {
                Operator::Lateral(self.translate_element(&pattern.elements[0])?.into())
            }
            Element::Service { .. } => return Err(Undecided::Unsupported("SERVICE".to_owned())),
            Element::Filter(condition) => Operator::Filter(self.translate_expr(condition, None)?),
            Element::Bind(expr, var) => Operator::Extend(self.slot(var), self.translate_expr(expr, None)?),
            Element::Values(values) => Operator::Join(Pattern::Values(self.translate_values(values))),
            Element::Select(select) => {
                let pattern = self.translate_group(&select.body.pattern)?;
                Operator::Join(Pattern::Select(
                    self.translate_select(pattern, &select.projection, &select.body)?.into(),
                ))
            }
        })
    }

    pub(super) fn graph_place(&mut self, name: &VarOrIri) -> TermPattern {
        match name {
            VarOrIri::Var(var) => TermPattern::Variable(self.slot(var)),
            VarOrIri::Iri(iri) => TermPattern::Constant(Term::from(iri.clone()).into()),
        }
    }

    fn translate_triples(&mut self, triples: &syntax::Triples) -> Vec<Link> {
        let mut links = Vec::new();
        for pattern in triples.expand(&mut || Node::Var(self.hidden_var())) {
            let mut inside = Vec::new();
            let [subject, object] =
                [&pattern.subject, &pattern.object].map(|node| self.matched(node, &mut inside));
            links.push(match &pattern.verb {
                Verb::Var(var) => Link::Triple([subject, TermPattern::Variable(self.slot(var)), object]),
                Verb::Path(path) => match route(path) {
                    Route::Step { predicate, backwards } => {
                        let (from, to) = if backwards { (object, subject) } else { (subject, object) };
                        Link::Triple([from, TermPattern::Constant(Cell::Bound(predicate)), to])
                    }
                    route => Link::Path(subject, route, object),
                },
            });
            links.extend(inside);
        }
        links
    }

    /// A blank node is a variable, and so is a triple term that holds either. `inside` gets the links to its parts.
    fn matched(&mut self, node: &Node, inside: &mut Vec<Link>) -> TermPattern {
        match (node, node.parts()) {
            (Node::Term(Term::Blank(label)), _) => {
                TermPattern::Variable(self.slot(&Var::new(format!("_:{label}"))))
            }
            (Node::Term(term), _) if !term.has_blank() => self.place(node),
            (_, Some(parts)) => {
                let (var, first) = (self.hidden_var(), inside.len());
                let parts = parts.map(|part| self.matched(&part, inside));
                inside.insert(first, Link::Parts(self.slot(&var), parts));
                TermPattern::Variable(self.slot(&var))
            }
            _ => self.place(node),
        }
    }

    pub(super) fn place(&mut self, node: &Node) -> TermPattern {
        match node {
            Node::Var(var) => TermPattern::Variable(self.slot(var)),
            Node::Term(term) => TermPattern::Constant(self.constant(Datum::new(term.clone()))),
            _ => TermPattern::Constant(Cell::Unbound),
        }
    }

    fn translate_values(&mut self, values: &syntax::Values) -> Table {
        let slots = self.slots(&values.vars);
        let mut row_of = |terms: &Vec<Option<Term>>| {
            let bound = slots.iter().zip(terms).filter_map(|(slot, term)| Some((*slot, term.clone()?)));
            bound.fold(Row::default(), |row, (slot, term)| row.with(slot, self.constant(Datum::new(term))))
        };
        values.rows.iter().map(&mut row_of).collect()
    }

    /// §18.2.4 and §18.2.5, around the translation of `body.pattern`.
    pub(super) fn translate_select(
        &mut self,
        pattern: Pattern,
        projection: &syntax::Projection,
        body: &syntax::Body,
    ) -> Evaluated<Select> {
        let mut grouping =
            body.is_grouped(Some(projection)).then(|| self.translate_keys(projection, body)).transpose()?;
        let mut translate = |this: &mut Self, expr| this.translate_expr(expr, grouping.as_mut());
        let having =
            body.having.iter().map(|condition| translate(self, condition)).collect::<Evaluated<_>>()?;
        let computed = projection.items.iter().filter_map(|item| Some((&item.var, item.expr.as_ref()?)));
        let extensions = computed
            .map(|(var, expr)| Ok((self.slot(var), translate(self, expr)?)))
            .collect::<Evaluated<_>>()?;
        let order = body.order_by.iter().map(|key| {
            Ok((translate(self, &key.expr)?, key.direction == Some(syntax::Direction::Descending)))
        });
        let order = order.collect::<Evaluated<_>>()?;
        let unselected_keys = body.values.iter().flat_map(|values| &values.vars).filter(|var| {
            body.group_by.iter().any(|key| key.var() == Some(var))
                && projection.items.iter().all(|item| item.var != **var)
        });
        let unselected_keys = unselected_keys.map(|var| self.slot(var)).collect();
        let size = |count: u64| usize::try_from(count).unwrap_or(usize::MAX);
        Ok(Select {
            pattern,
            grouping,
            having,
            values: body.values.as_ref().map(|values| self.translate_values(values)),
            unselected_keys,
            extensions,
            names_blanks: projection.items.iter().filter_map(|item| item.expr.as_ref()).any(calls_bnode),
            order,
            columns: self.columns(projection, body),
            duplicates: projection.duplicates,
            offset: body.offset.map_or(0, size),
            limit: body.limit.map(size),
        })
    }

    fn columns(&mut self, projection: &syntax::Projection, body: &syntax::Body) -> Vec<Slot> {
        let left_out = if self.narrows_stars { contested_columns(projection, body) } else { Vec::new() };
        let slot = |var| {
            let shown = if left_out.contains(&var) { self.hidden_var() } else { var };
            self.slot(&shown)
        };
        projection.columns(body).into_iter().map(slot).collect()
    }

    fn translate_keys(
        &mut self,
        projection: &syntax::Projection,
        body: &syntax::Body,
    ) -> Evaluated<Grouping> {
        let mut grouping =
            Grouping { in_scope: self.slots(&body.pattern.vars_in_scope()), ..Grouping::default() };
        for key in &body.group_by {
            let is_read_early =
                key.alias.as_ref().is_some_and(|alias| is_read_before_grouping(alias, projection, body));
            let slot = key.var().map(|var| self.slot(var));
            grouping.keys.push(Key {
                expression: self.translate_expr(&key.expr, None)?,
                slot,
                is_read_early,
            });
        }
        Ok(grouping)
    }

    /// Aggregates are added to `grouping`, and stand here as variables (§18.2.4.1).
    pub(super) fn translate_expr(
        &mut self,
        expr: &Expr,
        mut grouping: Option<&mut Grouping>,
    ) -> Evaluated<Expression> {
        let mut operands = Vec::new();
        if !matches!(expr, Expr::Aggregate(_)) {
            for operand in expr.operands() {
                operands.push(self.translate_expr(operand, grouping.as_deref_mut())?);
            }
        }
        let negate_if = |negated: bool, expression| {
            if negated { Expression::Not(Box::new(expression)) } else { expression }
        };
        Ok(match expr {
            Expr::Var(var) | Expr::Bound(var) => {
                let slot = self.slot(var);
                if let Some(grouping) = grouping.filter(|grouping| grouping.in_scope.contains(&slot)) {
                    grouping
                        .ungrouped
                        .extend(grouping.keys.iter().all(|key| key.slot != Some(slot)).then_some(slot));
                }
                if matches!(expr, Expr::Var(_)) {
                    Expression::Variable(slot)
                } else {
                    Expression::Bound(slot)
                }
            }
            Expr::Term(term) => Expression::Constant(self.constant(Datum::new(term.clone()))),
            Expr::Paren(_) => operands.remove(0),
            Expr::Unary(UnaryOp::Not, _) => negate_if(true, operands.remove(0)),
            Expr::Unary(op, _) => Expression::Call(Callee::Sign(*op), operands),
            Expr::Binary(BinaryOp::Or, ..) => Expression::Or(exactly(operands)?),
            Expr::Binary(BinaryOp::And, ..) => Expression::And(exactly(operands)?),
            Expr::Binary(op, ..) => Expression::Call(Callee::Binary(*op), operands),
            Expr::In { negated, .. } => {
                negate_if(*negated, Expression::In(operands.remove(0).into(), operands))
            }
            Expr::Exists { negated, pattern } => {
                let (mentioned, delicate) =
                    (self.slots(&pattern.mentioned_vars()), self.slots(&delicate_vars(pattern)));
                let pattern = self.translate_group(pattern)?;
                negate_if(*negated, Expression::Exists(Exists { pattern, mentioned, delicate }.into()))
            }
            Expr::Call(Function::Builtin(Builtin::If), _) => Expression::If(exactly(operands)?),
            Expr::Call(Function::Builtin(Builtin::Coalesce), _) => Expression::Coalesce(operands),
            Expr::Call(Function::Builtin(Builtin::SameTerm), _) => Expression::SameTerm(exactly(operands)?),
            Expr::Call(Function::Builtin(builtin), _) => {
                Expression::Call(Callee::Builtin(*builtin), operands)
            }
            Expr::Call(Function::TripleTerm, _) => {
                Expression::Call(Callee::Builtin(Builtin::Triple), operands)
            }
            Expr::Call(Function::Cast(target), _) => Expression::Call(Callee::Cast(*target), operands),
            Expr::Call(Function::Extension { iri, distinct }, _) => match TemporalType::of_cast(iri.as_str())
            {
                Some(target) if !distinct && operands.len() == 1 => {
                    Expression::Call(Callee::DateCast(target), operands)
                }
                _ => return Err(Undecided::Unsupported(format!("the extension function {iri}"))),
            },
            Expr::Aggregate(aggregate) => {
                let grouping = grouping
                    .ok_or_else(|| Undecided::Unsupported("an aggregate in this place".to_owned()))?;
                let (var, syntax::Aggregate { function, distinct, argument, separator }) =
                    (self.hidden_var(), &**aggregate);
                let argument =
                    argument.as_ref().map(|argument| self.translate_expr(argument, None)).transpose()?;
                let separator = separator.clone().unwrap_or_else(|| " ".into());
                let aggregation =
                    Aggregation { function: *function, distinct: *distinct, argument, separator };
                grouping.aggregates.push((self.slot(&var), aggregation));
                Expression::Variable(self.slot(&var))
            }
        })
    }
}

fn exactly<const N: usize>(operands: Vec<Expression>) -> Evaluated<Box<[Expression; N]>> {
    operands
        .try_into()
        .map_err(|_| Undecided::Unsupported("a call with the wrong number of arguments".to_owned()))
}

/// §18.2.2.3.
fn route(path: &Path) -> Route {
    let inner = |path| Box::new(route(path));
    let datum = |iri: &syntax::Iri| Arc::new(Datum::new(iri.clone().into()));
    match path {
        Path::Link(iri) => Route::Step { predicate: datum(iri), backwards: false },
        Path::Paren(path) => route(path),
        Path::Inverse(path) => route(path).reversed(),
        Path::Sequence(first, second) => Route::Sequence(inner(first), inner(second)),
        Path::Alternative(left, right) => Route::Alternative(inner(left), inner(right)),
        Path::ZeroOrOne(path) => Route::ZeroOrOne(inner(path)),
        Path::ZeroOrMore(path) => Route::ZeroOrMore(inner(path)),
        Path::OneOrMore(path) => Route::OneOrMore(inner(path)),
        Path::Negated(links) => {
            let half = |backwards| {
                let members = links.iter().filter(|link| link.inverse == backwards);
                Route::AnyStepBut { predicates: members.map(|link| datum(&link.iri)).collect(), backwards }
            };
            match links.iter().filter(|link| link.inverse).count() {
                0 => half(false),
                inverses if inverses == links.len() => half(true),
                _ => Route::Alternative(half(false).into(), half(true).into()),
            }
        }
    }
}

/// `{ { P FILTER(c) } }` as `{ P FILTER(c) }`, which is how SPARQL 1.0 could be read.
fn without_doubled_braces(group: &syntax::Group) -> Option<syntax::Group> {
    let is_filter = |element: &&Element| matches!(element, Element::Filter(_));
    let (filters, others): (Vec<_>, Vec<_>) = group.elements.iter().partition(is_filter);
    let [Element::Group(inner)] = others[..] else { return None };
    let mut inner = without_doubled_braces(inner).unwrap_or_else(|| inner.clone());
    let has_filter = inner.elements.iter().any(|element| is_filter(&element));
    inner.elements.extend(filters.into_iter().cloned());
    has_filter.then_some(inner)
}

/// The variables in subqueries, MINUS, VALUES, BOUND and the targets of BIND.
fn delicate_vars(pattern: &syntax::Group) -> Vec<Var> {
    struct Delicate(Vec<Var>);
    impl syntax::Visit for Delicate {
        fn element(&mut self, element: &Element) {
            match element {
                Element::Select(_) | Element::Minus(_) | Element::Values(_) => {
                    self.0.extend(element.mentioned_vars())
                }
                Element::Bind(_, var) => self.0.push(var.clone()),
                _ => {}
            }
        }

        fn expr(&mut self, expr: &Expr) {
            if let Expr::Bound(var) = expr {
                self.0.push(var.clone());
            }
        }
    }
    let mut delicate = Delicate(Vec::new());
    pattern.walk(&mut delicate);
    delicate.0
}

fn is_read_before_grouping(alias: &Var, projection: &syntax::Projection, body: &syntax::Body) -> bool {
    fn is_aggregated(alias: &Var, expr: &Expr) -> bool {
        match expr {
            Expr::Aggregate(aggregate) => aggregate.mentioned_vars().contains(alias),
            _ => expr.operands().into_iter().any(|operand| is_aggregated(alias, operand)),
        }
    }
    let selected = projection.items.iter().filter_map(|item| item.expr.as_ref());
    let mut later = selected.chain(&body.having).chain(body.order_by.iter().map(|key| &key.expr));
    later.any(|expr| is_aggregated(alias, expr))
        || body
            .group_by
            .iter()
            .any(|key| key.alias.as_ref() != Some(alias) && key.expr.mentioned_vars().contains(alias))
}

fn calls_bnode(expr: &Expr) -> bool {
    matches!(expr, Expr::Call(Function::Builtin(Builtin::Bnode), _))
        || expr.operands().into_iter().any(calls_bnode)
}
