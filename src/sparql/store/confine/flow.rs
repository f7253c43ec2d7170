//! Follows renamed names through a query, to find where the renaming could change its answer.
//!
//! Variables are told apart by name only, which errs on the side of not sending.

use std::ops::BitOr;

use rustc_hash::FxHashMap;

use super::Names;
use crate::server::RequestError;
use crate::sparql::syntax::{
    Body, Builtin, Element, Expr, Function, Node, Path, Projection, SetFunction, Term, TriplePattern, Values,
    Var, VarOrIri, Verb, Visit, Walk,
};

/// The IRIs that a variable or an expression may hold, be it inside a triple term.
#[derive(Clone, Copy, Default, PartialEq)]
struct Holds {
    renamed: bool,
    other: bool,
}

const RENAMED: Holds = Holds { renamed: true, other: false };
const OTHER: Holds = Holds { renamed: false, other: true };

impl BitOr for Holds {
    type Output = Holds;

    fn bitor(self, more: Holds) -> Holds {
        Holds { renamed: self.renamed || more.renamed, other: self.other || more.other }
    }
}

pub(super) struct Flow<'a> {
    names: &'a Names,
    vars: FxHashMap<Var, Holds>,
    changed: bool,
    /// A renamed name is the value of something.
    meets_names: bool,
    /// An IRI is made from a text that might be a logical name.
    builds_name: bool,
    /// An expression yields IRIs that stand in neither the data nor the query.
    pub invents_iris: bool,
    hazard: Option<&'static str>,
}

impl<'a> Flow<'a> {
    /// Fails if the renaming could show in the result.
    pub fn follow(names: &'a Names, tree: &impl Walk) -> Result<Self, RequestError> {
        let mut flow = Flow {
            names,
            vars: FxHashMap::default(),
            changed: true,
            meets_names: false,
            builds_name: false,
            invents_iris: false,
            hazard: None,
        };
        while std::mem::take(&mut flow.changed) {
            tree.walk(&mut flow);
        }
        let built = (flow.builds_name && flow.meets_names).then_some("could make a graph's name from text");
        match flow.hazard.or(built) {
            Some(hazard) => {
                Err(RequestError::skipped(format!("not sent: it {hazard}, and graphs are renamed here")))
            }
            None => Ok(flow),
        }
    }

    pub fn may_be_renamed(&self, var: &Var) -> bool {
        self.of_var(var).renamed
    }

    fn of_var(&self, var: &Var) -> Holds {
        self.vars.get(var).copied().unwrap_or_default()
    }

    fn of_term(&self, term: &Term) -> Holds {
        match term {
            Term::Iri(iri) if self.names.renamed.contains(iri) => RENAMED,
            Term::Iri(_) => OTHER,
            Term::Blank(label) => self.of_var(&blank_variable(label)),
            Term::Literal(_) => Holds::default(),
            Term::Triple(triple) => {
                triple.leaves().fold(Holds::default(), |all, leaf| all | self.of_term(leaf))
            }
        }
    }

    fn of_node(&self, node: &Node) -> Holds {
        match node {
            Node::Var(var) => self.of_var(var),
            Node::Term(term) => self.of_term(term),
            _ => node.parts().iter().flatten().fold(OTHER, |all, part| all | self.of_node(part)),
        }
    }

    fn of_expr(&self, expr: &Expr) -> Holds {
        let any = |exprs: &[Expr]| exprs.iter().fold(Holds::default(), |all, expr| all | self.of_expr(expr));
        match expr.bare() {
            Expr::Var(var) => self.of_var(var),
            Expr::Term(term) => self.of_term(term),
            Expr::Call(Function::Builtin(builtin), arguments) => match builtin {
                Builtin::If => any(arguments.get(1..).unwrap_or_default()),
                Builtin::Coalesce
                | Builtin::Triple
                | Builtin::Subject
                | Builtin::Predicate
                | Builtin::Object => any(arguments),
                Builtin::Iri | Builtin::Uri => any(arguments) | OTHER,
                Builtin::Datatype => OTHER,
                _ => Holds::default(),
            },
            Expr::Call(Function::TripleTerm, parts) => any(parts),
            Expr::Call(Function::Extension { .. }, _) => OTHER,
            Expr::Aggregate(aggregate) => match aggregate.function {
                SetFunction::Min | SetFunction::Max | SetFunction::Sample => {
                    any(aggregate.argument.as_slice())
                }
                _ => Holds::default(),
            },
            _ => Holds::default(),
        }
    }

    fn bind(&mut self, var: &Var, more: Holds) {
        let holds = self.vars.entry(var.clone()).or_default();
        self.changed |= *holds | more != *holds;
        self.meets_names |= more.renamed;
        *holds = *holds | more;
    }

    fn bind_node(&mut self, node: &Node, more: Holds) {
        match node {
            Node::Var(var) => self.bind(var, more),
            Node::Term(Term::Blank(label)) => self.bind(&blank_variable(label), more),
            _ => node.parts().iter().flatten().for_each(|part| self.bind_node(part, more)),
        }
    }

    fn sorts(&mut self, key: &Expr) {
        if self.of_expr(key) == RENAMED | OTHER {
            self.hazard = Some("sorts graph names among other IRIs");
        }
    }

    fn reads(&mut self, operands: &[Expr]) {
        if operands.iter().any(|operand| self.of_expr(operand).renamed) {
            self.hazard = Some("reads the text of a graph's name");
        }
    }

    fn might_spell_a_name(&self, text: &Expr) -> bool {
        match text.bare() {
            // A relative IRI is the end of what it resolves to, but for its dots.
            Expr::Term(Term::Literal(literal)) => {
                let end = literal.lexical.rsplit("./").next().unwrap_or_default();
                self.names.renamed.iter().any(|name| name.as_str().ends_with(end))
            }
            Expr::Term(_) => false,
            _ => true,
        }
    }
}

/// A blank node in a pattern acts as a variable.
fn blank_variable(label: &str) -> Var {
    Var::new(format!("_:{label}"))
}

impl Visit for Flow<'_> {
    fn projection(&mut self, projection: &Projection) {
        for item in &projection.items {
            if let Some(expr) = &item.expr {
                self.bind(&item.var, self.of_expr(expr));
            }
        }
    }

    fn body(&mut self, body: &Body) {
        for key in &body.group_by {
            if let Some(alias) = &key.alias {
                self.bind(alias, self.of_expr(&key.expr));
            }
        }
        body.order_by.iter().for_each(|key| self.sorts(&key.expr));
    }

    fn element(&mut self, element: &Element) {
        match element {
            Element::Graph(VarOrIri::Var(var), _) => self.bind(var, RENAMED),
            Element::Bind(expr, var) => self.bind(var, self.of_expr(expr)),
            Element::Service { .. } => (self.builds_name, self.invents_iris) = (true, true),
            Element::Triples(triples) => {
                for TriplePattern { subject, verb, object } in
                    triples.expand(&mut || Node::Term(Term::blank("")))
                {
                    let places = &self.names.places;
                    let at =
                        |position, predicate| Holds { renamed: places.has(position, predicate), other: true };
                    let (start, end) = match &verb {
                        Verb::Path(Path::Link(predicate)) => (at(0, Some(predicate)), at(2, Some(predicate))),
                        Verb::Var(_) => (at(0, None), at(2, None)),
                        // A path may run backwards, or have length zero and hand one end to the other.
                        Verb::Path(_) => {
                            let ends =
                                at(0, None) | at(2, None) | self.of_node(&subject) | self.of_node(&object);
                            (ends, ends)
                        }
                    };
                    if let Verb::Var(var) = &verb {
                        self.bind(var, at(1, None));
                    }
                    self.bind_node(&subject, start);
                    self.bind_node(&object, end);
                }
            }
            _ => {}
        }
    }

    fn values(&mut self, values: &Values) {
        for (var, cell) in values.rows.iter().flat_map(|row| values.vars.iter().zip(row)) {
            if let Some(term) = cell {
                self.bind(var, self.of_term(term));
            }
        }
    }

    fn expr(&mut self, expr: &Expr) {
        use Builtin::{
            Coalesce, Datatype, HasLang, HasLangDir, If, Iri, IsBlank, IsIri, IsLiteral, IsNumeric, IsUri,
            Lang, LangDir, SameTerm, Uri,
        };
        match expr {
            Expr::Call(Function::Builtin(Iri | Uri), arguments) => {
                self.invents_iris = true;
                self.builds_name |= arguments.iter().any(|text| self.might_spell_a_name(text));
            }
            Expr::Call(Function::Builtin(Datatype), _) => self.invents_iris = true,
            Expr::Call(
                Function::Builtin(
                    If | Coalesce | SameTerm | IsIri | IsUri | IsBlank | IsLiteral | IsNumeric | Lang,
                ),
                _,
            ) => {}
            Expr::Call(Function::TripleTerm | Function::Builtin(HasLang | HasLangDir | LangDir), _) => {}
            Expr::Call(Function::Builtin(builtin), _) if builtin.is_on_triple_terms() => {}
            Expr::Call(function, arguments) => {
                self.invents_iris |= matches!(function, Function::Extension { .. });
                self.reads(arguments);
            }
            Expr::Aggregate(aggregate) => match (aggregate.function, &aggregate.argument) {
                (SetFunction::Min | SetFunction::Max, Some(argument)) => self.sorts(argument),
                (SetFunction::GroupConcat, argument) => self.reads(argument.as_slice()),
                _ => {}
            },
            _ => {}
        }
    }

    fn term(&mut self, term: &Term) {
        self.meets_names |= self.of_term(term).renamed;
    }
}
