//! Groups and their elements.

use super::expression::placed;
use super::{Parsed, Parser, fail};
use crate::sparql::syntax::precedence::Tightness;
use crate::sparql::syntax::triple_context::TripleContext;
use crate::sparql::syntax::validate::check_row;
use crate::sparql::syntax::{Element, Expr, Group, SubSelect, Term, Values};

impl Parser<'_> {
    pub(super) fn group(&mut self) -> Parsed<Group> {
        self.enclosed("{", "}", |parser| {
            if parser.accept("SELECT") {
                let select = SubSelect { projection: parser.projection()?, body: parser.body()? };
                return Ok(Group::of([Element::Select(Box::new(select))]));
            }
            let mut elements = Vec::new();
            loop {
                elements
                    .extend(parser.triples_block(TripleContext::Pattern)?.into_iter().map(Element::Triples));
                if parser.sees("}") {
                    break;
                }
                parser.link()?;
                elements.push(parser.element()?);
                parser.accept(".");
            }
            if elements.len() > 1 {
                elements.iter_mut().for_each(drop_braces_of_subquery);
            }
            Ok(Group { elements })
        })
    }

    /// Any but triples.
    fn element(&mut self) -> Parsed<Element> {
        Ok(if self.sees("{") {
            let branches = self.one_or_more(
                |parser| parser.accept("UNION"),
                |parser| parser.group().and_then(|branch| parser.link().map(|()| branch)),
            )?;
            <[Group; 1]>::try_from(branches).map_or_else(Element::Union, |[only]| Element::Group(only))
        } else if self.accept("OPTIONAL") {
            Element::Optional(self.group()?)
        } else if self.accept("MINUS") {
            Element::Minus(self.group()?)
        } else if self.accept("GRAPH") {
            Element::Graph(self.var_or_iri()?, self.group()?)
        } else if self.accept("SERVICE") {
            Element::Service {
                silent: self.accept("SILENT"),
                endpoint: self.var_or_iri()?,
                pattern: self.group()?,
            }
        } else if self.accept("FILTER") {
            Element::Filter(placed(self.constraint()?, Tightness::Call))
        } else if self.accept("BIND") {
            let (expr, var) = self.assignment()?;
            Element::Bind(expr, var)
        } else if self.accept("VALUES") {
            Element::Values(self.values()?)
        } else {
            return self.expected("a pattern or `}`");
        })
    }

    pub(super) fn values(&mut self) -> Parsed<Values> {
        let is_table = !self.sees_var();
        let vars = if is_table {
            self.enclosed("(", ")", |parser| parser.repeat(|parser| !parser.sees(")"), Self::var))?
        } else {
            vec![self.var()?]
        };
        let row = |parser: &mut Self| {
            if !is_table {
                return Ok(vec![parser.cell()?]);
            }
            let start = parser.start;
            let row =
                parser.enclosed("(", ")", |parser| parser.repeat(|parser| !parser.sees(")"), Self::cell))?;
            parser.obey(start, check_row(&vars, &row))?;
            Ok(row)
        };
        let rows = self.enclosed("{", "}", |parser| parser.repeat(|parser| !parser.sees("}"), row))?;
        Ok(Values { vars, rows })
    }

    fn cell(&mut self) -> Parsed<Option<Term>> {
        let start = self.start;
        if self.accept("UNDEF") {
            Ok(None)
        } else if !self.sees("<<(") {
            self.constant("an IRI, a literal or UNDEF").map(Some)
        } else if let Expr::Term(term) = self.triple_term_expression()? {
            Ok(Some(term))
        } else {
            fail(start, "a variable is not allowed in a value of VALUES")
        }
    }
}

/// Among other elements, the braces around a subquery are its own and no group.
fn drop_braces_of_subquery(element: &mut Element) {
    if let Element::Group(group) = element
        && matches!(group.elements[..], [Element::Select(_)])
    {
        *element = group.elements.remove(0);
    }
}
