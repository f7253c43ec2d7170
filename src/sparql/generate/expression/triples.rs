//! Triple terms as constants, and the functions on them (1.2 §17.4.6).

use super::{
    ANY, BOOLEAN, Builder, Builtin, Expr, ExpressionContext, Feature, Function, IRI, NODE, READABLE, Rule,
    TRIPLE, Term, call, function, rule,
};
use crate::sparql::syntax::Triple;
use Builtin::{IsTriple, Object, Predicate, Subject};

pub const RULES: &[Rule] = &[
    function(IsTriple, BOOLEAN, TRIPLE, 4, |b, at| b.apply(IsTriple, at, ANY)),
    function(Builtin::Triple, TRIPLE, ANY, 9, |b, at| call(Builtin::Triple, parts(b, at))),
    rule(Feature::TRIPLE_TERM, TRIPLE, ANY, 7, written_out),
    function(Subject, IRI, TRIPLE, 6, |b, at| part(b, at, Subject)),
    function(Predicate, IRI, TRIPLE, 4, |b, at| part(b, at, Predicate)),
    function(Object, READABLE.or(TRIPLE), TRIPLE, 3, object),
    function(Object, TRIPLE, TRIPLE, 6, |b, at| part(b, at, Object)),
];

impl Builder<'_> {
    /// Mostly one of the data, or a triple of the data as a term. It has no blank node.
    pub(super) fn triple_term(&mut self) -> Term {
        let graphs: Vec<usize> = (0..=self.catalog.graph_names().len()).collect();
        let stored = self.percent(50).then(|| self.catalog.term(self.random, TRIPLE).cloned()).flatten();
        let asserted = self.catalog.edge(self.random, &graphs).map(|edge| edge.triple().into());
        match stored.or(asserted) {
            Some(term) if self.percent(80) => {
                term.map(|leaf| if leaf.is_blank() { self.constant(IRI) } else { leaf.clone() })
            }
            _ => Triple::new(self.constant(IRI), self.constant(IRI), self.constant(READABLE)).into(),
        }
    }
}

/// Now and then a subject or predicate that may be none, which must make the whole an error.
fn parts(b: &mut Builder, at: ExpressionContext) -> [Expr; 3] {
    let [subject, predicate] = [NODE, IRI].map(|sorts| if b.percent(15) { ANY } else { sorts });
    [b.operand(at, subject), b.other_operand(at, predicate), b.operand(at, ANY)]
}

/// `<<( s p o )>>`, which takes only variables and constants.
fn written_out(b: &mut Builder, at: ExpressionContext) -> Expr {
    let [subject, predicate, object] = parts(b, ExpressionContext { depth: 0, ..at });
    let mut resource = |part| match part {
        Expr::Var(_) | Expr::Term(Term::Iri(_)) => part,
        _ => Expr::Term(b.constant(IRI)),
    };
    let (subject, predicate) = (resource(subject), resource(predicate));
    let object = match object {
        _ if b.percent(10) => written_out(b, at),
        Expr::Var(_) | Expr::Term(_) => object,
        _ => Expr::Term(b.constant(ANY)),
    };
    match [subject, predicate, object] {
        [Expr::Term(subject), Expr::Term(predicate), Expr::Term(object)] => {
            Expr::Term(Triple::new(subject, predicate, object).into())
        }
        parts => Expr::Call(Function::TripleTerm, parts.into()),
    }
}

/// Of any other term it is an error that no extension may mend, so mixed columns are welcome.
fn part(b: &mut Builder, at: ExpressionContext, builtin: Builtin) -> Expr {
    match at.focus {
        Some(focus) if focus.sorts.meets(TRIPLE) && b.percent(75) || b.percent(8) => {
            call(builtin, [focus.expr()])
        }
        _ => b.apply(builtin, at, TRIPLE),
    }
}

/// An object of the sorts that are wanted, through a triple term that is made for it.
fn object(b: &mut Builder, at: ExpressionContext) -> Expr {
    let [subject, predicate] = [(); 2].map(|()| Expr::Term(b.constant(IRI)));
    call(Object, [call(Builtin::Triple, [subject, predicate, b.operand(at, at.wanted)])])
}
