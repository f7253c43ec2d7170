//! The query forms and their solution modifiers.

use super::expression::placed;
use super::layout::{ClauseLayout, GraphLayout};
use super::{Parsed, Parser, Token};
use crate::sparql::syntax::precedence::Tightness;
use crate::sparql::syntax::triple_context::TripleContext;
use crate::sparql::syntax::{
    Body, DatasetClause, Direction, Duplicates, Element, Expr, Form, Group, GroupKey, OrderKey, Projected,
    Projection, Query, Xsd,
};

impl Parser<'_> {
    pub(super) fn query(&mut self) -> Parsed<Query> {
        self.declarations()?;
        let form = self.form()?;
        let dataset = self.dataset_clause("FROM")?;
        let body = match form {
            Form::ConstructWhere => {
                self.expect("WHERE")?;
                let triples = self.enclosed("{", "}", |parser| {
                    let start = parser.start;
                    let block = parser.triples_block(TripleContext::Pattern)?;
                    parser.obey(
                        start,
                        block.iter().try_for_each(|triples| TripleContext::Template.check(triples)),
                    )?;
                    Ok(block)
                })?;
                self.modifiers(Group::of(triples.into_iter().map(Element::Triples)))?
            }
            Form::Describe(_) if !self.sees("WHERE") && !self.sees("{") => self.modifiers(Group::default())?,
            _ => self.body()?,
        };
        Ok(Query { prologue: self.prologue(), spelling: self.spelling, form, dataset, body })
    }

    fn form(&mut self) -> Parsed<Form> {
        if self.accept("SELECT") {
            self.projection().map(Form::Select)
        } else if self.accept("ASK") {
            Ok(Form::Ask)
        } else if self.accept("CONSTRUCT") {
            if !self.sees("{") {
                return Ok(Form::ConstructWhere);
            }
            self.enclosed("{", "}", |parser| parser.triples_block(TripleContext::Template))
                .map(Form::Construct)
        } else if self.accept("DESCRIBE") {
            if self.accept("*") {
                return Ok(Form::Describe(Vec::new()));
            }
            self.one_or_more(|parser| parser.sees_var() || parser.sees_iri(), Self::var_or_iri)
                .map(Form::Describe)
        } else {
            self.expected("SELECT, ASK, CONSTRUCT or DESCRIBE")
        }
    }

    pub(super) fn projection(&mut self) -> Parsed<Projection> {
        let modifiers = [("DISTINCT", Duplicates::Distinct), ("REDUCED", Duplicates::Reduced)];
        let duplicates = self.accept_one_of(&modifiers).unwrap_or_default();
        let items = self.repeat(
            |parser| parser.sees_var() || parser.sees("("),
            |parser| {
                if parser.sees_var() {
                    return parser.var().map(Projected::from);
                }
                parser.link()?;
                parser.assignment().map(|(expr, var)| Projected { expr: Some(expr), var })
            },
        )?;
        if items.is_empty() && !self.accept("*") {
            return self.expected("a variable, `(` or `*`");
        }
        Ok(Projection { duplicates, items })
    }

    pub(super) fn dataset_clause(&mut self, keyword: &str) -> Parsed<DatasetClause> {
        let (mut dataset, mut layout) = (DatasetClause::default(), ClauseLayout::default());
        while self.sees(keyword) {
            let start = self.start;
            self.advance();
            let (graphs, places) = if self.accept("NAMED") {
                (&mut dataset.named, &mut layout.named)
            } else {
                (&mut dataset.default, &mut layout.default)
            };
            places.push(GraphLayout { keyword: start, iri: self.start..self.end });
            graphs.push(self.iri()?);
        }
        layout.end = self.start;
        self.layout.clauses.push(layout);
        Ok(dataset)
    }

    pub(super) fn body(&mut self) -> Parsed<Body> {
        self.accept("WHERE");
        let pattern = self.group()?;
        self.modifiers(pattern)
    }

    fn modifiers(&mut self, pattern: Group) -> Parsed<Body> {
        let mut body = Body::from(pattern);
        let start = self.start;
        let sees_key = |parser: &mut Self| parser.sees_var() || parser.sees_constraint();
        if self.accept("GROUP") {
            self.expect("BY")?;
            body.group_by = self.one_or_more(sees_key, Self::group_key)?;
            self.mark(&body.group_by[..], start);
        }
        if self.accept("HAVING") {
            let condition = |parser: &mut Self| parser.link().and_then(|()| parser.key(Tightness::Call));
            body.having = self.one_or_more(|parser| parser.sees_constraint(), condition)?;
        }
        if self.accept("ORDER") {
            self.expect("BY")?;
            let goes_on = |parser: &mut Self| sees_key(parser) || parser.sees("ASC") || parser.sees("DESC");
            body.order_by = self.one_or_more(goes_on, Self::order_key)?;
        }
        body.limit = self.count("LIMIT")?;
        body.offset = self.count("OFFSET")?;
        if body.limit.is_none() {
            body.limit = self.count("LIMIT")?;
        }
        if self.accept("VALUES") {
            body.values = Some(self.values()?);
        }
        Ok(body)
    }

    fn key(&mut self, needed: Tightness) -> Parsed<Expr> {
        if needed == Tightness::Variable && self.sees_var() {
            return self.var().map(Expr::Var);
        }
        Ok(placed(self.constraint()?, needed))
    }

    fn group_key(&mut self) -> Parsed<GroupKey> {
        self.link()?;
        if !self.sees("(") {
            return Ok(GroupKey { expr: self.key(Tightness::Variable)?, alias: None });
        }
        self.enclosed("(", ")", |parser| {
            let expr = parser.expression()?;
            Ok(if parser.accept("AS") {
                GroupKey { expr, alias: Some(parser.var()?) }
            } else {
                GroupKey { expr: placed(Expr::Paren(Box::new(expr)), Tightness::Variable), alias: None }
            })
        })
    }

    fn order_key(&mut self) -> Parsed<OrderKey> {
        let direction = self.accept_one_of(&[("ASC", Direction::Ascending), ("DESC", Direction::Descending)]);
        let expr =
            if direction.is_some() { self.bracketed_expression()? } else { self.key(Tightness::Variable)? };
        Ok(OrderKey { expr, direction })
    }

    fn count(&mut self, keyword: &str) -> Parsed<Option<u64>> {
        if !self.accept(keyword) {
            return Ok(None);
        }
        match self.token {
            Token::Number(Xsd::Integer, digits) if !digits.starts_with(['+', '-']) => {
                self.advance();
                // No sequence is so long that a larger count would cut it differently.
                Ok(Some(digits.parse().unwrap_or(u64::MAX)))
            }
            _ => self.expected("a whole number without a sign"),
        }
    }
}
