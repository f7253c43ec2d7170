//! Walks over every node of a syntax tree, to read it or to change it in place.

use std::sync::Arc;

use super::var::drop_repeats;
use super::{
    Aggregate, Annotation, Body, Case, DatasetClause, Element, Expr, Form, GraphSet, GraphStoreRequest,
    Group, GroupKey, Iri, Modify, NegatedLink, Node, Operation, OrderKey, Path, Projected, Projection,
    Prologue, Property, Quads, Query, Spelling, Step, SubSelect, Term, Triple, TriplePattern, Triples,
    Update, Values, Var, VarOrIri, Verb,
};

/// Called on each node before its children, in the order of the text.
pub trait Visit {
    fn prologue(&mut self, _prologue: &Prologue) {}
    fn spelling(&mut self, _spelling: &Spelling) {}
    /// Of the query or a subquery.
    fn projection(&mut self, _projection: &Projection) {}
    fn body(&mut self, _body: &Body) {}
    fn group(&mut self, _group: &Group) {}
    fn element(&mut self, _element: &Element) {}
    /// In a pattern or a template.
    fn triples(&mut self, _triples: &Triples) {}
    fn node(&mut self, _node: &Node) {}
    fn path(&mut self, _path: &Path) {}
    fn values(&mut self, _values: &Values) {}
    fn expr(&mut self, _expr: &Expr) {}
    fn operation(&mut self, _operation: &Operation) {}
    /// Every occurrence of a variable.
    fn var(&mut self, _var: &Var) {}
    /// Every constant in a triple's subject or object, an expression or VALUES, and each part of one.
    fn term(&mut self, _term: &Term) {}
    /// Every IRI but datatypes and function names: predicates, graph names, and terms after `term`.
    fn iri(&mut self, _iri: &Iri) {}
}

/// Like [`Visit`]. The walk goes on into whatever a call leaves in the node's place.
pub trait VisitMut {
    fn prologue(&mut self, _prologue: &mut Prologue) {}
    fn spelling(&mut self, _spelling: &mut Spelling) {}
    /// Of the query or a subquery.
    fn projection(&mut self, _projection: &mut Projection) {}
    fn body(&mut self, _body: &mut Body) {}
    fn group(&mut self, _group: &mut Group) {}
    fn element(&mut self, _element: &mut Element) {}
    /// In a pattern or a template.
    fn triples(&mut self, _triples: &mut Triples) {}
    fn node(&mut self, _node: &mut Node) {}
    fn path(&mut self, _path: &mut Path) {}
    fn values(&mut self, _values: &mut Values) {}
    fn expr(&mut self, _expr: &mut Expr) {}
    fn operation(&mut self, _operation: &mut Operation) {}
    /// Every occurrence of a variable.
    fn var(&mut self, _var: &mut Var) {}
    /// Every constant in a triple's subject or object, an expression or VALUES, and each part of one.
    fn term(&mut self, _term: &mut Term) {}
    /// Every IRI but datatypes and function names: predicates, graph names, and terms after `term`.
    fn iri(&mut self, _iri: &mut Iri) {}
}

pub trait Walk {
    fn walk(&self, visitor: &mut dyn Visit);
    fn walk_mut(&mut self, visitor: &mut dyn VisitMut);

    /// Every variable written here, each once, whether in scope or not.
    fn mentioned_vars(&self) -> Vec<Var> {
        struct Mentioned(Vec<Var>);
        impl Visit for Mentioned {
            fn var(&mut self, var: &Var) {
                self.0.push(var.clone());
            }
        }
        let mut mentioned = Mentioned(Vec::new());
        self.walk(&mut mentioned);
        drop_repeats(&mut mentioned.0);
        mentioned.0
    }
}

/// Implements both walks from one list of a type's shapes and the children of each.
macro_rules! walk {
    ($type:ty $(, $hook:ident)? { $($shape:pat => [$($child:ident),*]),* $(,)? }) => {
        impl Walk for $type {
            fn walk(&self, _visitor: &mut dyn Visit) {
                $(_visitor.$hook(self);)?
                match self { $($shape => { $($child.walk(_visitor);)* })* }
            }

            fn walk_mut(&mut self, _visitor: &mut dyn VisitMut) {
                $(_visitor.$hook(self);)?
                match self { $($shape => { $($child.walk_mut(_visitor);)* })* }
            }
        }
    };
}

macro_rules! walk_members {
    ($($container:ty),*) => {$(
        impl<T: Walk> Walk for $container {
            fn walk(&self, visitor: &mut dyn Visit) {
                self.iter().for_each(|member| member.walk(visitor));
            }

            fn walk_mut(&mut self, visitor: &mut dyn VisitMut) {
                self.iter_mut().for_each(|member| member.walk_mut(visitor));
            }
        }
    )*};
}

walk_members!([T], Vec<T>, Option<T>);

impl<T: Walk> Walk for Box<T> {
    fn walk(&self, visitor: &mut dyn Visit) {
        T::walk(self, visitor);
    }

    fn walk_mut(&mut self, visitor: &mut dyn VisitMut) {
        T::walk_mut(self, visitor);
    }
}

impl Walk for Arc<Triple> {
    fn walk(&self, visitor: &mut dyn Visit) {
        Triple::walk(self, visitor);
    }

    fn walk_mut(&mut self, visitor: &mut dyn VisitMut) {
        Arc::make_mut(self).walk_mut(visitor);
    }
}

walk!(Case { Case { steps, .. } => [steps] });
walk!(Step {
    Step::Query(query) => [query],
    Step::Update(update) => [update],
    Step::GraphStore(GraphStoreRequest { graph, .. }) => [graph],
});
walk!(Query { Query { prologue, spelling, form, dataset, body } => [prologue, spelling, form, dataset, body] });
walk!(Prologue, prologue { _ => [] });
walk!(Spelling, spelling { _ => [] });
walk!(Form {
    Form::Select(projection) => [projection],
    Form::Construct(template) => [template],
    Form::Describe(targets) => [targets],
    Form::Ask | Form::ConstructWhere => [],
});
walk!(DatasetClause { DatasetClause { default, named } => [default, named] });
walk!(SubSelect { SubSelect { projection, body } => [projection, body] });
walk!(Projection, projection { Projection { items, .. } => [items] });
walk!(Projected { Projected { expr, var } => [expr, var] });
walk!(Body, body {
    Body { pattern, group_by, having, order_by, values, .. } => [pattern, group_by, having, order_by, values],
});
walk!(GroupKey { GroupKey { expr, alias } => [expr, alias] });
walk!(OrderKey { OrderKey { expr, .. } => [expr] });
walk!(Group, group { Group { elements } => [elements] });
walk!(Element, element {
    Element::Triples(triples) => [triples],
    Element::Group(group) | Element::Optional(group) | Element::Minus(group) => [group],
    Element::Union(branches) => [branches],
    Element::Graph(name, pattern) | Element::Service { endpoint: name, pattern, .. } => [name, pattern],
    Element::Filter(condition) => [condition],
    Element::Bind(expr, var) => [expr, var],
    Element::Values(values) => [values],
    Element::Select(select) => [select],
});
walk!(Values, values { Values { vars, rows } => [vars, rows] });
walk!(Triples, triples { Triples { subject, properties } => [subject, properties] });
walk!(Property { Property { verb, objects } => [verb, objects] });
walk!(Node, node {
    Node::Var(var) => [var],
    Node::Term(term) => [term],
    Node::Anonymous(properties) => [properties],
    Node::List(members) => [members],
    Node::TripleTerm(triple) => [triple],
    Node::Reified(triple, reifier) => [triple, reifier],
    Node::Annotated(object, annotations) => [object, annotations],
});
walk!(TriplePattern { TriplePattern { subject, verb, object } => [subject, verb, object] });
walk!(Annotation { Annotation { reifier, properties } => [reifier, properties] });
walk!(Verb { Verb::Var(var) => [var], Verb::Path(path) => [path] });
walk!(Path, path {
    Path::Link(iri) => [iri],
    Path::Inverse(inner) | Path::Paren(inner) => [inner],
    Path::ZeroOrOne(inner) | Path::ZeroOrMore(inner) | Path::OneOrMore(inner) => [inner],
    Path::Sequence(left, right) | Path::Alternative(left, right) => [left, right],
    Path::Negated(links) => [links],
});
walk!(NegatedLink { NegatedLink { iri, .. } => [iri] });
walk!(Expr, expr {
    Expr::Var(var) | Expr::Bound(var) => [var],
    Expr::Term(term) => [term],
    Expr::Unary(_, inner) | Expr::Paren(inner) => [inner],
    Expr::Binary(_, left, right) => [left, right],
    Expr::In { needle, list, .. } => [needle, list],
    Expr::Exists { pattern, .. } => [pattern],
    Expr::Call(_, arguments) => [arguments],
    Expr::Aggregate(aggregate) => [aggregate],
});
walk!(Aggregate { Aggregate { argument, .. } => [argument] });
walk!(VarOrIri { VarOrIri::Var(var) => [var], VarOrIri::Iri(iri) => [iri] });
walk!(Term, term { Term::Iri(iri) => [iri], Term::Triple(triple) => [triple], Term::Blank(_) | Term::Literal(_) => [] });
walk!(Triple { Triple { subject, predicate, object } => [subject, predicate, object] });
walk!(Var, var { _ => [] });
walk!(Iri, iri { _ => [] });
walk!(Update { Update { prologue, spelling, operations } => [prologue, spelling, operations] });
walk!(Operation, operation {
    Operation::InsertData(quads) | Operation::DeleteData(quads) | Operation::DeleteWhere(quads) => [quads],
    Operation::Modify(Modify { with, delete, insert, using, pattern }) => [with, delete, insert, using, pattern],
    Operation::Load { source, into, .. } => [source, into],
    Operation::Clear { target, .. } | Operation::Drop { target, .. } => [target],
    Operation::Create { graph, .. } => [graph],
    Operation::Transfer { from, to, .. } => [from, to],
});
walk!(Quads { Quads { graph, triples } => [graph, triples] });
walk!(GraphSet { GraphSet::Graph(iri) => [iri], GraphSet::Default | GraphSet::Named | GraphSet::All => [] });
