//! The queries on a dataset of rare terms that growing one clause at a time would hardly reach.

use crate::sparql::generate::builder::Builder;
use crate::sparql::generate::sorts::GRAPH_NAME;
use crate::sparql::syntax::{
    Body, Builtin, Element, Expr, Form, Function, Group, Node, Projection, Property, Term, Triples, Values,
    VarOrIri, Verb,
};

/// No answer in XML can hold them, so no dataset does.
const CONTROLS: [&str; 6] = ["a\u{1}b", "\u{8}", "a\u{C}", "\u{B}a", "\u{1B}[0m", "\u{1F}"];

impl Builder<'_> {
    pub fn rare_query(&mut self) -> Option<(Form, Body)> {
        let pattern = match self.random.below(100) {
            0..24 => self.date_pattern()?,
            24..29 => self.described_graph()?,
            29..31 => self.control_characters(),
            31..45 => return self.stored_values(),
            _ => return self.query(),
        };
        Some((Form::Select(Projection::default()), pattern.into()))
    }

    /// The variable of GRAPH is also a subject or an object, inside it or beside it.
    fn described_graph(&mut self) -> Option<Group> {
        let name = self.constant(GRAPH_NAME);
        let graphs: Vec<usize> = (0..=self.catalog.graph_names().len()).collect();
        let edge = self.catalog.edge_at(self.random, &graphs, &name, |_| true)?;
        let (graph, verb) = (self.unused_var(), Verb::link(edge.predicate.as_iri()?.clone()));
        let about = |b: &mut Self| {
            let mut ends = [Node::Var(graph.clone()), Node::Var(b.unused_var())];
            ends.rotate_left(usize::from(*edge.subject != name));
            let [subject, object] = ends;
            Element::Triples(Triples::single(subject, verb.clone(), object))
        };
        let mut inside = vec![about(self)];
        if self.percent(35) {
            let second = about(self);
            inside.push(if self.percent(50) { second } else { Element::Optional(Group::of([second])) });
        }
        let mut elements = vec![Element::Graph(VarOrIri::Var(graph.clone()), Group::of(inside))];
        if self.percent(35) {
            elements.insert(self.random.below(2), about(self));
        }
        Some(Group::of(elements))
    }

    fn control_characters(&mut self) -> Group {
        let (text, result) = (self.unused_var(), self.unused_var());
        let rows = (0..3).map(|_| vec![Some(Term::string(self.random.one_of(&CONTROLS)))]).collect();
        let function =
            self.random.one_of(&[Builtin::StrLen, Builtin::EncodeForUri, Builtin::Ucase, Builtin::Md5]);
        let call = Expr::Call(Function::Builtin(function), vec![Expr::Var(text.clone())]);
        Group::of([Element::Values(Values { vars: vec![text], rows }), Element::Bind(call, result)])
    }

    /// Many terms go into the answer as they are, or a few into the query, to try formats and spellings on.
    fn stored_values(&mut self) -> Option<(Form, Body)> {
        let edge = self.catalog.edge(self.random, &[0])?;
        let [subject, object] =
            [edge.subject, edge.object].map(|term| match !term.has_blank() && self.percent(25) {
                true => Node::Term(term.clone()),
                false => Node::Var(self.unused_var()),
            });
        let verb = if self.percent(40) {
            Verb::Var(self.unused_var())
        } else {
            Verb::link(edge.predicate.as_iri()?.clone())
        };
        let triples = Triples { subject, properties: vec![Property { verb, objects: vec![object] }] };
        let form = if self.percent(40) {
            Form::Construct(vec![triples.clone()])
        } else {
            Form::Select(Projection::default())
        };
        Some((form, Group::of([Element::Triples(triples)]).into()))
    }
}
