//! A recursive-descent parser for SPARQL 1.1 and 1.2, Query and Update (§19.8), with one token of look-ahead.

mod codepoints;
mod expression;
mod layout;
mod lexer;
mod pattern;
mod query;
mod reification;
mod term;
mod triples;
mod update;

use std::mem;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::validate;
use super::violation::{Violation, address};
use super::{Edition, Iri, Prefixes, Query, Spelling, Update};
use crate::runtime::{
    MAX_DEPTH, MAX_NESTING, MAX_TEXT_BYTES, nested_too_deep, under_memory_limit, within_stack,
};
use crate::text::{SyntaxError, parse_deeply, too_large};

pub(super) use self::codepoints::{Unescaped, has_escaped_delimiter};
pub(super) use self::layout::{ClauseLayout, Layout};
pub(super) use self::lexer::{ESCAPABLE, UNEXPECTED, is_blank_label, number_at_start};
pub use self::lexer::{Token, local_name_for, tokens};

/// Relative IRIs are resolved against `base` until the text declares its own. Only a declared one
/// enters the prologue. The tree is in the plain spelling, but for its local names, `!!` and escapes.
pub fn parse_query(text: &str, base: Option<&str>) -> Result<Query, SyntaxError> {
    lay_out_query(text, base, None).map(|(query, _)| query)
}

/// Like [`parse_query`].
pub fn parse_update(text: &str, base: Option<&str>) -> Result<Update, SyntaxError> {
    lay_out_update(text, base, None).map(|(update, _)| update)
}

pub(super) type LaidOut<T> = Result<(T, Layout), SyntaxError>;

/// `known` stand in for the prefixes that the text does not declare.
pub(super) fn lay_out_query(text: &str, base: Option<&str>, known: Option<&Prefixes>) -> LaidOut<Query> {
    parse(text, base, known, |parser| parser.query(), validate::check_query)
}

pub(super) fn lay_out_update(text: &str, base: Option<&str>, known: Option<&Prefixes>) -> LaidOut<Update> {
    parse(text, base, known, |parser| parser.update(), validate::check_update)
}

fn parse<T: Send>(
    text: &str,
    base: Option<&str>,
    known: Option<&Prefixes>,
    rule: fn(&mut Parser<'_>) -> Parsed<T>,
    check: fn(&T) -> Result<(), Violation>,
) -> LaidOut<T> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(SyntaxError::at("", 0, too_large(MAX_TEXT_BYTES)));
    }
    let mark_length = text.len() - text.trim_start_matches('\u{FEFF}').len();
    let text = &text[mark_length..];
    let unescaped = Unescaped::new(text);
    let whole = || {
        let mut parser = Parser::new(&unescaped.text, known);
        let start = parser.start;
        parser.layout.first_token = start;
        let escape_outside_terms = unescaped.escape_outside_terms();
        parser.spelling.escape_outside_terms = escape_outside_terms.is_some();
        base.into_iter().try_for_each(|base| parser.set_base(base))?;
        let tree = rule(&mut parser)?;
        if parser.token != Token::End {
            return parser.expected("the end of the request");
        }
        parser.obey(start, check(&tree))?;
        if parser.version.as_deref().and_then(Edition::labelled) > Some(Edition::V1_1)
            && let Some(offset) = escape_outside_terms
        {
            return fail(offset, "SPARQL 1.2 allows a \\u escape only in a string or an IRI");
        }
        parser.layout.map_offsets(|offset| mark_length + unescaped.original_offset(offset));
        Ok((tree, parser.layout))
    };
    parse_deeply(|| {
        whole().map_err(|error| SyntaxError::at(text, unescaped.original_offset(error.offset), error.message))
    })
}

struct ParseError {
    offset: usize,
    message: String,
}

type Parsed<T> = Result<T, ParseError>;

fn fail<T>(offset: usize, message: impl Into<String>) -> Parsed<T> {
    Err(ParseError { offset, message: message.into() })
}

struct Parser<'a> {
    text: &'a str,
    /// The next token, and where it starts and ends.
    token: Token<'a>,
    start: usize,
    end: usize,
    base: Option<oxiri::Iri<String>>,
    declared_base: Option<Iri>,
    version: Option<Arc<str>>,
    prefixes: IndexMap<&'a str, Iri, FxBuildHasher>,
    known_prefixes: Option<&'a Prefixes>,
    layout: Layout,
    spelling: Spelling,
    /// The total length of the IRIs so far.
    iri_bytes: usize,
    /// Where the parts that a violation may blame were read: their addresses and offsets.
    marks: Vec<(usize, usize)>,
    nesting: usize,
    /// How many triple terms are open.
    triple_depth: usize,
    level: Level,
}

/// Bounds the depth of what stands between one pair of brackets: at worst, all its links form one
/// chain with the deepest inner level at the bottom.
#[derive(Default)]
struct Level {
    links: usize,
    deepest_inner: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, known_prefixes: Option<&'a Prefixes>) -> Self {
        let mut parser = Parser {
            text,
            token: Token::End,
            start: 0,
            end: 0,
            base: None,
            declared_base: None,
            version: None,
            prefixes: IndexMap::default(),
            known_prefixes,
            layout: Layout::default(),
            spelling: Spelling::default(),
            iri_bytes: 0,
            marks: Vec::new(),
            nesting: 0,
            triple_depth: 0,
            level: Level::default(),
        };
        parser.advance();
        parser
    }

    fn advance(&mut self) {
        self.start = self.end + lexer::blank_length(&self.text[self.end..]);
        let (token, length) = lexer::token_at_start(&self.text[self.start..]);
        (self.token, self.end) = (token, self.start + length);
    }

    /// Whether this symbol or keyword is next.
    fn sees(&self, wanted: &str) -> bool {
        match self.token {
            Token::Symbol(symbol) => symbol == wanted,
            Token::Word(word) => word.eq_ignore_ascii_case(wanted),
            _ => false,
        }
    }

    fn accept(&mut self, wanted: &str) -> bool {
        let seen = self.sees(wanted);
        if seen {
            self.advance();
        }
        seen
    }

    /// The meaning of whichever of these symbols or keywords is next.
    fn accept_one_of<T: Clone>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        choices.iter().find(|(wanted, _)| self.accept(wanted)).map(|(_, meaning)| meaning.clone())
    }

    fn expect(&mut self, wanted: &str) -> Parsed<()> {
        if self.accept(wanted) { Ok(()) } else { self.expected(&format!("`{wanted}`")) }
    }

    fn expected<T>(&self, wanted: &str) -> Parsed<T> {
        match self.token {
            Token::Invalid(reason) => fail(self.end, reason),
            Token::End => fail(self.start, format!("expected {wanted}, but the text ends")),
            _ => fail(
                self.start,
                format!("expected {wanted}, found `{:.60}`", &self.text[self.start..self.end]),
            ),
        }
    }

    fn enclosed<T>(
        &mut self,
        open: &str,
        close: &str,
        rule: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let inside = self.nested(|parser| parser.expect(open).and_then(|()| rule(parser)))?;
        self.expect(close)?;
        Ok(inside)
    }

    /// For every rule that can recur.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == within_stack(MAX_NESTING) {
            return fail(self.start, nested_too_deep());
        }
        self.nesting += 1;
        let inside = self.level(rule)?;
        self.nesting -= 1;
        Ok(inside)
    }

    /// Reads a subtree, whose chains do not lengthen those beside it.
    fn level<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = mem::take(&mut self.level);
        let subtree = rule(self)?;
        let inner = mem::replace(&mut self.level, outer);
        self.level.deepest_inner = self.level.deepest_inner.max(inner.deepest_inner + inner.links + 1);
        self.check_depth()?;
        Ok(subtree)
    }

    /// Counts one more link of a chain.
    fn link(&mut self) -> Parsed<()> {
        self.level.links += 1;
        self.check_depth()
    }

    fn check_depth(&self) -> Parsed<()> {
        let most = within_stack(MAX_DEPTH);
        if self.level.links + self.level.deepest_inner > most {
            return fail(
                self.start,
                format!(
                    "more than the limit of {most} operators and patterns in a row{}",
                    under_memory_limit()
                ),
            );
        }
        Ok(())
    }

    /// Repeats the rule while `goes_on` holds.
    fn repeat<T>(
        &mut self,
        mut goes_on: impl FnMut(&mut Self) -> bool,
        mut rule: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while goes_on(self) {
            items.push(rule(self)?);
        }
        Ok(items)
    }

    /// Like [`Parser::repeat`], but at least once.
    fn one_or_more<T>(
        &mut self,
        mut goes_on: impl FnMut(&mut Self) -> bool,
        rule: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut is_first = true;
        self.repeat(|parser| mem::take(&mut is_first) || goes_on(parser), rule)
    }

    fn mark<T: ?Sized>(&mut self, part: &T, offset: usize) {
        self.marks.push((address(part), offset));
    }

    /// Places a violation at its culprit, or else at `offset`.
    fn obey(&self, offset: usize, checked: Result<(), Violation>) -> Parsed<()> {
        checked.or_else(|violation| {
            let mark = self.marks.iter().rfind(|(address, _)| Some(*address) == violation.culprit);
            fail(mark.map_or(offset, |(_, offset)| *offset), violation.message)
        })
    }
}
