//! Where the grammar needs parentheses. The printer adds exactly these pairs and the parser drops them.

use super::{BinaryOp, Expr, Function, Path, Term, UnaryOp, Xsd};

/// How tightly an expression holds together, or must do to stand somewhere without parentheses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tightness {
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Unary,
    /// A sign before it would become part of the literal.
    Number,
    Constant,
    /// Enough for ORDER BY and GROUP BY.
    Variable,
    /// Enough for FILTER and HAVING.
    Call,
}

impl Expr {
    pub(super) fn tightness(&self) -> Tightness {
        match self {
            Expr::Paren(inner) => inner.tightness(),
            Expr::Binary(op, ..) => op.tightness(),
            Expr::In { .. } => Tightness::Comparison,
            Expr::Unary(..) => Tightness::Unary,
            Expr::Term(Term::Literal(literal)) if literal.xsd().is_some_and(Xsd::is_numeric) => {
                Tightness::Number
            }
            Expr::Term(_) | Expr::Call(Function::TripleTerm, _) => Tightness::Constant,
            Expr::Var(_) => Tightness::Variable,
            Expr::Bound(_) | Expr::Exists { .. } | Expr::Call(..) | Expr::Aggregate(_) => Tightness::Call,
        }
    }
}

impl BinaryOp {
    pub(super) fn tightness(self) -> Tightness {
        match self {
            BinaryOp::Or => Tightness::Or,
            BinaryOp::And => Tightness::And,
            BinaryOp::Add | BinaryOp::Subtract => Tightness::Sum,
            BinaryOp::Multiply | BinaryOp::Divide => Tightness::Product,
            _ => Tightness::Comparison,
        }
    }

    /// Of the left and the right operand. Comparisons do not chain; the rest associate to the left.
    pub(super) fn operand_tightness(self) -> (Tightness, Tightness) {
        match self.tightness() {
            Tightness::Or => (Tightness::Or, Tightness::And),
            Tightness::And => (Tightness::And, Tightness::Comparison),
            Tightness::Sum => (Tightness::Sum, Tightness::Product),
            Tightness::Product => (Tightness::Product, Tightness::Unary),
            _ => (Tightness::Sum, Tightness::Sum),
        }
    }
}

impl UnaryOp {
    pub(super) fn operand_tightness(self) -> Tightness {
        if self == UnaryOp::Not { Tightness::Number } else { Tightness::Constant }
    }
}

/// Like [`Tightness`], for paths.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum PathTightness {
    Alternative,
    Sequence,
    Inverse,
    Repeated,
    Primary,
}

impl Path {
    pub(super) fn tightness(&self) -> PathTightness {
        match self {
            Path::Paren(inner) => inner.tightness(),
            Path::Alternative(..) => PathTightness::Alternative,
            Path::Sequence(..) => PathTightness::Sequence,
            Path::Inverse(_) => PathTightness::Inverse,
            Path::ZeroOrOne(_) | Path::ZeroOrMore(_) | Path::OneOrMore(_) => PathTightness::Repeated,
            Path::Link(_) | Path::Negated(_) => PathTightness::Primary,
        }
    }
}
