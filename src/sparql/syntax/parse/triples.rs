//! Triples with their abbreviations, and property paths.

use super::{Parsed, Parser, Token};
use crate::sparql::syntax::precedence::PathTightness;
use crate::sparql::syntax::triple_context::TripleContext;
use crate::sparql::syntax::{Iri, NegatedLink, Node, Path, Property, RDF_TYPE, Term, Triples, Verb};

/// Drops the pair of parentheses that the path needs in a place that demands this tightness.
fn placed(path: Path, needed: PathTightness) -> Box<Path> {
    match path {
        Path::Paren(inner) if inner.tightness() < needed => inner,
        other => Box::new(other),
    }
}

impl Parser<'_> {
    pub(super) fn sees_triples(&self) -> bool {
        match self.token {
            Token::Symbol(symbol) => matches!(symbol, "[" | "(" | "<<" | "<<("),
            Token::Word(_) => self.sees("true") || self.sees("false"),
            Token::Language(_) | Token::Invalid(_) | Token::End => false,
            _ => true,
        }
    }

    /// Triples separated by dots, with or without one at the end.
    pub(super) fn triples_block(&mut self, place: TripleContext) -> Parsed<Vec<Triples>> {
        let mut block = Vec::new();
        while self.sees_triples() {
            block.push(self.triples(place)?);
            if !self.accept(".") {
                return if self.sees_triples() { self.expected("`.`") } else { Ok(block) };
            }
        }
        Ok(block)
    }

    fn triples(&mut self, place: TripleContext) -> Parsed<Triples> {
        let start = self.start;
        let subject = self.node(place)?;
        let is_bracketed = matches!(subject, Node::Anonymous(_) | Node::List(_) | Node::Reified(..));
        let properties = if is_bracketed && !self.sees_verb() { Vec::new() } else { self.properties(place)? };
        let triples = Triples { subject, properties };
        self.obey(start, place.check(&triples))?;
        Ok(triples)
    }

    fn sees_verb(&self) -> bool {
        self.sees_var()
            || self.sees_iri()
            || matches!(self.token, Token::Word("a") | Token::Symbol("(" | "^" | "!"))
    }

    pub(super) fn properties(&mut self, place: TripleContext) -> Parsed<Vec<Property>> {
        let another = |parser: &mut Self| {
            let separated = parser.sees(";");
            while parser.accept(";") {}
            separated && parser.sees_verb()
        };
        self.one_or_more(another, |parser| {
            let verb = if parser.sees_var() {
                Verb::Var(parser.var()?)
            } else {
                Verb::Path(parser.level(Self::path)?)
            };
            let annotated =
                |parser: &mut Self| parser.object(place).and_then(|it| parser.annotated(it, place));
            let objects = parser.one_or_more(|parser| parser.accept(","), annotated)?;
            Ok(Property { verb, objects })
        })
    }

    fn object(&mut self, place: TripleContext) -> Parsed<Node> {
        self.count_triple(place).and_then(|()| self.node(place))
    }

    /// Each triple that is matched is one more join. Those that are only written are not chained.
    pub(super) fn count_triple(&mut self, place: TripleContext) -> Parsed<()> {
        if matches!(place, TripleContext::Pattern | TripleContext::Deletion) { self.link() } else { Ok(()) }
    }

    pub(super) fn node(&mut self, place: TripleContext) -> Parsed<Node> {
        match self.token {
            Token::Var(_) => self.var().map(Node::Var),
            Token::Blank(label) => {
                let label = std::sync::Arc::<str>::from(label);
                self.mark(&*label, self.start);
                self.advance();
                Ok(Node::Term(Term::Blank(label)))
            }
            Token::Symbol("[") => self.enclosed("[", "]", |parser| {
                Ok(Node::Anonymous(if parser.sees("]") { Vec::new() } else { parser.properties(place)? }))
            }),
            Token::Symbol("(") => self.enclosed("(", ")", |parser| {
                parser.repeat(|parser| !parser.sees(")"), |parser| parser.object(place)).map(Node::List)
            }),
            Token::Symbol("<<(") => self.triple_term(place),
            Token::Symbol("<<") => self.reified_triple(place),
            _ => self.constant("a variable or a term").map(Node::Term),
        }
    }

    fn path(&mut self) -> Parsed<Path> {
        let mut path = self.sequence()?;
        while self.accept("|") {
            self.link()?;
            path = Path::Alternative(Box::new(path), placed(self.sequence()?, PathTightness::Sequence));
        }
        Ok(path)
    }

    fn sequence(&mut self) -> Parsed<Path> {
        let mut path = self.step()?;
        while self.accept("/") {
            self.link()?;
            let next = placed(self.step()?, PathTightness::Inverse);
            path = Path::Sequence(placed(path, PathTightness::Sequence), next);
        }
        Ok(path)
    }

    fn step(&mut self) -> Parsed<Path> {
        let inverse = self.accept("^");
        let mut path = if self.sees("(") {
            Path::Paren(Box::new(self.enclosed("(", ")", Self::path)?))
        } else if self.accept("!") {
            Path::Negated(self.negated_links()?)
        } else {
            Path::Link(self.predicate()?)
        };
        type Modifier = fn(Box<Path>) -> Path;
        let modifiers: [(_, Modifier); 3] =
            [("?", Path::ZeroOrOne), ("*", Path::ZeroOrMore), ("+", Path::OneOrMore)];
        if let Some(repeat) = self.accept_one_of(&modifiers) {
            path = repeat(placed(path, PathTightness::Primary));
        }
        Ok(if inverse { Path::Inverse(placed(path, PathTightness::Repeated)) } else { path })
    }

    fn negated_links(&mut self) -> Parsed<Vec<NegatedLink>> {
        let link =
            |parser: &mut Self| Ok(NegatedLink { inverse: parser.accept("^"), iri: parser.predicate()? });
        if !self.sees("(") {
            return Ok(vec![link(self)?]);
        }
        self.enclosed("(", ")", |parser| {
            if parser.sees(")") {
                Ok(Vec::new())
            } else {
                parser.one_or_more(|parser| parser.accept("|"), link)
            }
        })
    }

    pub(super) fn predicate(&mut self) -> Parsed<Iri> {
        if self.token == Token::Word("a") {
            self.advance();
            Ok(Iri::new(RDF_TYPE))
        } else if self.sees_iri() {
            self.iri()
        } else {
            self.expected("a predicate")
        }
    }
}
