//! Expressions and paths, with the parentheses that they need.

use super::Printer;
use super::term::unsigned_number;
use crate::sparql::syntax::precedence::{PathTightness, Tightness};
use crate::sparql::syntax::{Aggregate, BinaryOp, Expr, Function, Path, Term, UnaryOp, Var, Variation};

impl Printer<'_> {
    pub(super) fn operand(&mut self, expr: &Expr, needed: Tightness) {
        let loose = needed > Tightness::Or && expr.tightness() < needed;
        self.parenthesized(loose, |printer| printer.expr(expr));
    }

    /// `(expr AS ?var)`.
    pub(super) fn assignment(&mut self, expr: &Expr, var: &Var) {
        self.text("(");
        self.expr(expr);
        self.keyword(" AS ");
        self.var(var);
        self.text(")");
    }

    pub(super) fn expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Var(var) => self.var(var),
            Expr::Term(term) => self.term(term),
            Expr::Unary(op, operand) => {
                self.text(op.symbol());
                let is_bare =
                    self.bare_negation && *op == UnaryOp::Not && matches!(**operand, Expr::Unary(..));
                self.operand(operand, if is_bare { Tightness::Unary } else { op.operand_tightness() });
            }
            Expr::Binary(op, left, right) => {
                let (on_left, on_right) = op.operand_tightness();
                self.operand(left, on_left);
                if self.variations.has(Variation::SignedOperand)
                    && matches!(op, BinaryOp::Add | BinaryOp::Subtract)
                    && let Some(digits) = unsigned_number(right)
                {
                    return self.out.extend([" ", op.symbol(), digits]);
                }
                // Without the spaces `?a<2&&?b>0` would hold an IRI, and `?a -1` a signed number.
                self.out.extend([" ", op.symbol(), " "]);
                self.operand(right, on_right);
            }
            Expr::In { negated, needle, list } => {
                self.operand(needle, Tightness::Sum);
                self.keyword(if *negated { " NOT IN " } else { " IN " });
                self.arguments(false, list);
            }
            Expr::Bound(var) => {
                self.keyword("BOUND");
                self.parenthesized(true, |printer| printer.var(var));
            }
            Expr::Exists { negated, pattern } => {
                self.keyword(if *negated { "NOT EXISTS " } else { "EXISTS " });
                self.group(pattern);
            }
            Expr::Call(function, arguments) => {
                match function {
                    Function::Builtin(builtin) => self.keyword(builtin.keyword()),
                    Function::TripleTerm => return self.triple_term(arguments),
                    Function::Cast(xsd) => self.iri(xsd.iri()),
                    Function::Extension { iri, .. } => self.iri(iri.as_str()),
                }
                self.arguments(matches!(function, Function::Extension { distinct: true, .. }), arguments);
            }
            Expr::Aggregate(aggregate) => self.aggregate(aggregate),
            Expr::Paren(inner) => self.parenthesized(true, |printer| printer.expr(inner)),
        }
    }

    fn triple_term(&mut self, parts: &[Expr]) {
        self.text("<<(");
        for (position, part) in parts.iter().enumerate() {
            self.text(" ");
            match part {
                Expr::Term(Term::Iri(iri)) if position == 1 => self.predicate(iri.as_str()),
                _ => self.expr(part),
            }
        }
        self.text(" )>>");
    }

    fn arguments(&mut self, distinct: bool, arguments: &[Expr]) {
        self.text("(");
        self.keyword_if(distinct, "DISTINCT ");
        self.separated(arguments, ", ", Self::expr);
        self.text(")");
    }

    fn aggregate(&mut self, aggregate: &Aggregate) {
        self.keyword(aggregate.function.keyword());
        self.text("(");
        self.keyword_if(aggregate.distinct, "DISTINCT ");
        match &aggregate.argument {
            Some(argument) => self.expr(argument),
            None => self.text("*"),
        }
        if let Some(separator) = &aggregate.separator {
            self.keyword("; SEPARATOR = ");
            self.string(separator);
        }
        self.text(")");
    }

    pub(super) fn path(&mut self, path: &Path, needed: PathTightness) {
        self.parenthesized(path.tightness() < needed, |printer| printer.bare_path(path));
    }

    fn bare_path(&mut self, path: &Path) {
        match path {
            Path::Link(iri) => self.predicate(iri.as_str()),
            Path::Inverse(inner) => {
                self.text("^");
                self.path(inner, PathTightness::Repeated);
            }
            Path::Sequence(left, right) => {
                self.path(left, PathTightness::Sequence);
                self.text("/");
                self.path(right, PathTightness::Inverse);
            }
            Path::Alternative(left, right) => {
                self.path(left, PathTightness::Alternative);
                self.text("|");
                self.path(right, PathTightness::Sequence);
            }
            Path::ZeroOrOne(inner) => self.repeated(inner, "?"),
            Path::ZeroOrMore(inner) => self.repeated(inner, "*"),
            Path::OneOrMore(inner) => self.repeated(inner, "+"),
            Path::Negated(links) => {
                self.text("!");
                self.parenthesized(links.len() != 1, |printer| {
                    printer.separated(links, "|", |printer, link| {
                        printer.text(if link.inverse { "^" } else { "" });
                        printer.predicate(link.iri.as_str());
                    });
                });
            }
            Path::Paren(inner) => self.parenthesized(true, |printer| printer.bare_path(inner)),
        }
    }

    fn repeated(&mut self, path: &Path, modifier: &str) {
        self.path(path, PathTightness::Primary);
        self.text(modifier);
    }
}
