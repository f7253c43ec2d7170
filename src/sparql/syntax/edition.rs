//! What SPARQL 1.2 adds, and which of it a request uses. "1.2" before a section is the editor's draft of
//! SPARQL 1.2 Query of 30 July 2026 (w3c/sparql-query 0a1aaaf).

use super::{Expr, Function, Node, Prologue, Spelling, Term, UnaryOp, Visit, Walk};

/// The labels of VERSION (1.2 §4.3.1). Each includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edition {
    #[default]
    V1_1,
    /// Without triple terms.
    V1_2Basic,
    V1_2,
}

impl Edition {
    pub fn label(self) -> &'static str {
        match self {
            Edition::V1_1 => "1.1",
            Edition::V1_2Basic => "1.2-basic",
            Edition::V1_2 => "1.2",
        }
    }

    pub fn labelled(label: &str) -> Option<Edition> {
        [Edition::V1_1, Edition::V1_2Basic, Edition::V1_2].into_iter().find(|it| it.label() == label)
    }

    /// That which a request is written in, by what it declares and what it uses.
    pub fn of(request: &impl Walk, prologue: &Prologue) -> Edition {
        prologue
            .version
            .as_deref()
            .and_then(Edition::labelled)
            .unwrap_or_default()
            .max(Edition::needed_by(request))
    }

    /// The earliest that has all of the request but its VERSION.
    pub fn needed_by(request: &impl Walk) -> Edition {
        let mut edition = Edition::V1_1;
        Novelty::each(request, &mut |novelty| edition = edition.max(novelty.edition()));
        edition
    }
}

/// A part of SPARQL 1.2 that 1.1 lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Novelty {
    TripleTerm,
    ReifiedTriple,
    Annotation,
    BaseDirection,
    Version,
    DoubleNegation,
    Function(super::Builtin),
}

impl Novelty {
    /// In the order of the text, with repeats.
    pub fn each(tree: &impl Walk, each: &mut dyn FnMut(Novelty)) {
        tree.walk(&mut Novelties { each, has_bare_negation: false });
    }

    pub fn is_in(tree: &impl Walk) -> bool {
        let mut is_found = false;
        Novelty::each(tree, &mut |_| is_found = true);
        is_found
    }

    fn edition(self) -> Edition {
        match self {
            Novelty::Version => Edition::V1_1,
            Novelty::Function(builtin) if builtin.is_on_triple_terms() => Edition::V1_2,
            Novelty::BaseDirection | Novelty::DoubleNegation | Novelty::Function(_) => Edition::V1_2Basic,
            Novelty::TripleTerm | Novelty::ReifiedTriple | Novelty::Annotation => Edition::V1_2,
        }
    }
}

struct Novelties<'a> {
    each: &'a mut dyn FnMut(Novelty),
    has_bare_negation: bool,
}

impl Visit for Novelties<'_> {
    fn prologue(&mut self, prologue: &Prologue) {
        if prologue.version.is_some() {
            (self.each)(Novelty::Version);
        }
    }

    fn spelling(&mut self, spelling: &Spelling) {
        self.has_bare_negation = spelling.bare_negation;
    }

    fn node(&mut self, node: &Node) {
        (self.each)(match node {
            Node::TripleTerm(_) => Novelty::TripleTerm,
            Node::Reified(..) => Novelty::ReifiedTriple,
            Node::Annotated(..) => Novelty::Annotation,
            _ => return,
        });
    }

    fn expr(&mut self, expr: &Expr) {
        (self.each)(match expr {
            Expr::Call(Function::TripleTerm, _) => Novelty::TripleTerm,
            Expr::Call(Function::Builtin(builtin), _) if builtin.is_of_1_2() => Novelty::Function(*builtin),
            Expr::Unary(UnaryOp::Not, inner)
                if self.has_bare_negation && matches!(**inner, Expr::Unary(..)) =>
            {
                Novelty::DoubleNegation
            }
            _ => return,
        });
    }

    fn term(&mut self, term: &Term) {
        (self.each)(match term {
            Term::Triple(_) => Novelty::TripleTerm,
            Term::Literal(it) if it.language().is_some_and(|tag| tag.direction().is_some()) => {
                Novelty::BaseDirection
            }
            _ => return,
        });
    }
}
