//! Triple terms, reified triples and annotations (1.2 §19.7).

use super::{Parsed, Parser, Token, fail};
use crate::sparql::syntax::triple_context::TripleContext;
use crate::sparql::syntax::validate::check_triple_term;
use crate::sparql::syntax::{
    Annotation, Expr, Function, MAX_TRIPLE_DEPTH, Node, Triple, TriplePattern, Verb, triple_nested_too_deep,
};

impl Parser<'_> {
    pub(super) fn triple_term(&mut self, place: TripleContext) -> Parsed<Node> {
        self.in_triple_term(|parser| parser.triple(place)).map(Node::triple_term)
    }

    pub(super) fn reified_triple(&mut self, place: TripleContext) -> Parsed<Node> {
        self.count_triple(place)?;
        self.enclosed("<<", ">>", |parser| {
            Ok(Node::Reified(Box::new(parser.triple(place)?), parser.reifier(place)?.map(Box::new)))
        })
    }

    /// The object with the reifiers and annotation blocks that follow it.
    pub(super) fn annotated(&mut self, object: Node, place: TripleContext) -> Parsed<Node> {
        let annotation = |parser: &mut Self| {
            parser.count_triple(place)?;
            let reifier = parser.reifier(place)?;
            let properties = match parser.sees("{|") {
                true => parser.enclosed("{|", "|}", |parser| parser.properties(place))?,
                false => Vec::new(),
            };
            Ok(Annotation { reifier, properties })
        };
        let annotations = self.repeat(|parser| parser.sees("~") || parser.sees("{|"), annotation)?;
        Ok(if annotations.is_empty() { object } else { Node::Annotated(Box::new(object), annotations) })
    }

    pub(super) fn triple_term_expression(&mut self) -> Parsed<Expr> {
        let start = self.start;
        let part = |parser: &mut Self| match parser.token {
            Token::Var(_) => parser.var().map(Expr::Var),
            Token::Symbol("<<(") => parser.triple_term_expression(),
            _ => parser.constant("a variable, an IRI, a literal or a triple term").map(Expr::Term),
        };
        let predicate = |parser: &mut Self| match parser.sees_var() {
            true => parser.var().map(Expr::Var),
            false => parser.predicate().map(|iri| Expr::Term(iri.into())),
        };
        let parts = self.in_triple_term(|parser| Ok([part(parser)?, predicate(parser)?, part(parser)?]))?;
        self.obey(start, check_triple_term(&parts))?;
        Ok(match parts {
            [Expr::Term(subject), Expr::Term(predicate), Expr::Term(object)] => {
                Expr::Term(Triple::new(subject, predicate, object).into())
            }
            parts => Expr::Call(Function::TripleTerm, parts.into()),
        })
    }

    fn in_triple_term<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.triple_depth == MAX_TRIPLE_DEPTH {
            return fail(self.start, triple_nested_too_deep());
        }
        self.triple_depth += 1;
        let inside = self.enclosed("<<(", ")>>", rule)?;
        self.triple_depth -= 1;
        Ok(inside)
    }

    fn triple(&mut self, place: TripleContext) -> Parsed<TriplePattern> {
        let subject = self.node(place)?;
        let verb = if self.sees_var() { Verb::Var(self.var()?) } else { Verb::link(self.predicate()?) };
        Ok(TriplePattern { subject, verb, object: self.node(place)? })
    }

    fn reifier(&mut self, place: TripleContext) -> Parsed<Option<Node>> {
        if !self.accept("~") {
            return Ok(None);
        }
        let is_written =
            self.sees_var() || self.sees_iri() || matches!(self.token, Token::Blank(_) | Token::Symbol("["));
        Ok(Some(if is_written { self.node(place)? } else { Node::Anonymous(Vec::new()) }))
    }
}
