//! Expressions, by precedence climbing.

use super::{Parsed, Parser, Token};
use crate::sparql::syntax::precedence::Tightness;
use crate::sparql::syntax::validate::check_arity;
use crate::sparql::syntax::{Aggregate, BinaryOp, Builtin, Expr, Function, Iri, SetFunction, UnaryOp, Var};

/// Drops the pair of parentheses that the expression needs in a place that demands this tightness.
pub(super) fn placed(expr: Expr, needed: Tightness) -> Expr {
    match expr {
        Expr::Paren(inner) if inner.tightness() < needed => *inner,
        other => other,
    }
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.level(|parser| parser.operators(Tightness::Or))
    }

    pub(super) fn bracketed_expression(&mut self) -> Parsed<Expr> {
        self.enclosed("(", ")", |parser| parser.operators(Tightness::Or))
    }

    /// `(expr AS ?var)`.
    pub(super) fn assignment(&mut self) -> Parsed<(Expr, Var)> {
        self.enclosed("(", ")", |parser| {
            let expr = parser.operators(Tightness::Or)?;
            parser.expect("AS")?;
            Ok((expr, parser.var()?))
        })
    }

    pub(super) fn sees_constraint(&self) -> bool {
        self.sees("(")
            || self.sees_iri()
            || ["BOUND", "EXISTS", "NOT"].iter().any(|keyword| self.sees(keyword))
            || self.builtin().is_some()
            || self.set_function().is_some()
    }

    /// A call or an expression in parentheses, which it keeps.
    pub(super) fn constraint(&mut self) -> Parsed<Expr> {
        if self.sees_iri() {
            let iri = self.iri()?;
            self.function_call(iri)
        } else if self.sees_constraint() {
            self.primary()
        } else {
            self.expected("a function call or an expression in parentheses")
        }
    }

    /// An expression with no operator looser than `loosest`.
    fn operators(&mut self, loosest: Tightness) -> Parsed<Expr> {
        let mut left = self.unary()?;
        // That of the last operator read here. Nothing tighter may follow, nor a second comparison.
        let mut last = Tightness::Unary;
        loop {
            let op = self.binary_operator();
            let tightness = match op {
                Some(op) => op.tightness(),
                None if self.sees("IN") || self.sees("NOT") => Tightness::Comparison,
                None => return Ok(left),
            };
            if tightness < loosest || tightness > last || tightness == last && last == Tightness::Comparison {
                return Ok(left);
            }
            last = tightness;
            left = match op {
                Some(op) => self.right_side(left, op)?,
                None => self.membership(left)?,
            };
        }
    }

    fn binary_operator(&self) -> Option<BinaryOp> {
        let symbol = match self.token {
            // SPARQL 1.1 reads `?a<<iri>` as a comparison.
            Token::Symbol("<<") => "<",
            Token::Symbol(symbol) => symbol,
            // In `?a -1` the sign is the operator (§19.8, note 6).
            Token::Number(_, lexical) => &lexical[..1],
            _ => return None,
        };
        let mut all = [BinaryOp::Or, BinaryOp::And]
            .into_iter()
            .chain(BinaryOp::COMPARISONS)
            .chain(BinaryOp::ARITHMETIC);
        all.find(|op| op.symbol() == symbol)
    }

    fn right_side(&mut self, left: Expr, op: BinaryOp) -> Parsed<Expr> {
        self.link()?;
        self.end = self.start + op.symbol().len();
        self.advance();
        let (on_left, on_right) = op.operand_tightness();
        let right = self.level(|parser| parser.operators(on_right))?;
        Ok(Expr::binary(op, placed(left, on_left), placed(right, on_right)))
    }

    fn membership(&mut self, needle: Expr) -> Parsed<Expr> {
        let negated = self.accept("NOT");
        self.expect("IN")?;
        let list = self.enclosed("(", ")", Self::expressions)?;
        Ok(Expr::In { negated, needle: Box::new(placed(needle, Tightness::Sum)), list })
    }

    fn expressions(&mut self) -> Parsed<Vec<Expr>> {
        if self.sees(")") {
            return Ok(Vec::new());
        }
        self.one_or_more(|parser| parser.accept(","), Self::expression)
    }

    fn unary(&mut self) -> Parsed<Expr> {
        match self.accept_one_of(&[("!", UnaryOp::Not), ("+", UnaryOp::Plus), ("-", UnaryOp::Minus)]) {
            Some(UnaryOp::Not) if ["!", "+", "-"].iter().any(|symbol| self.sees(symbol)) => {
                self.spelling.bare_negation = true;
                Ok(Expr::unary(UnaryOp::Not, self.nested(Self::unary)?))
            }
            Some(op) => Ok(Expr::unary(op, placed(self.primary()?, op.operand_tightness()))),
            None => self.primary(),
        }
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let start = self.start;
        if self.sees_var() {
            self.var().map(Expr::Var)
        } else if self.sees("(") {
            Ok(Expr::Paren(Box::new(self.bracketed_expression()?)))
        } else if self.sees("<<(") {
            self.triple_term_expression()
        } else if self.sees_iri() {
            let iri = self.iri()?;
            if self.sees("(") { self.function_call(iri) } else { Ok(Expr::Term(iri.into())) }
        } else if let Some(builtin) = self.builtin() {
            if matches!(builtin, Builtin::Iri | Builtin::Uri) {
                self.note_use_of_base();
            }
            self.advance();
            let arguments = self.enclosed("(", ")", Self::expressions)?;
            self.obey(start, check_arity(builtin, arguments.len()))?;
            Ok(Expr::Call(Function::Builtin(builtin), arguments))
        } else if let Some(function) = self.set_function() {
            self.advance();
            let aggregate = Box::new(self.enclosed("(", ")", |parser| parser.aggregate(function))?);
            self.mark(&*aggregate, start);
            Ok(Expr::Aggregate(aggregate))
        } else if self.accept("BOUND") {
            self.enclosed("(", ")", Self::var).map(Expr::Bound)
        } else if self.sees("EXISTS") || self.sees("NOT") {
            let negated = self.accept("NOT");
            self.expect("EXISTS")?;
            Ok(Expr::Exists { negated, pattern: self.group()? })
        } else {
            self.constant("an expression").map(Expr::Term)
        }
    }

    fn builtin(&self) -> Option<Builtin> {
        let Token::Word(word) = self.token else { return None };
        Builtin::ALL.iter().copied().find(|builtin| word.eq_ignore_ascii_case(builtin.keyword()))
    }

    fn set_function(&self) -> Option<SetFunction> {
        SetFunction::ALL.into_iter().find(|function| self.sees(function.keyword()))
    }

    fn function_call(&mut self, iri: Iri) -> Parsed<Expr> {
        let start = self.start;
        let (distinct, arguments) = self.enclosed("(", ")", |parser| {
            let distinct = parser.accept("DISTINCT");
            if distinct && parser.sees(")") {
                return parser.expected("an expression");
            }
            Ok((distinct, parser.expressions()?))
        })?;
        self.mark(&arguments[..], start);
        // To the grammar a cast with other arguments is one more unknown function.
        let may_be_cast = !distinct && arguments.len() == 1;
        let function =
            if may_be_cast { Function::from_iri(iri) } else { Function::Extension { iri, distinct } };
        Ok(Expr::Call(function, arguments))
    }

    fn aggregate(&mut self, function: SetFunction) -> Parsed<Aggregate> {
        let distinct = self.accept("DISTINCT");
        let counts_rows = function == SetFunction::Count && self.accept("*");
        let argument = if counts_rows { None } else { Some(self.expression()?) };
        let mut separator = None;
        if function == SetFunction::GroupConcat && self.accept(";") {
            self.expect("SEPARATOR")?;
            self.expect("=")?;
            separator = Some(self.string()?);
        }
        Ok(Aggregate { function, distinct, argument, separator })
    }
}
