//! Writes that match a pattern: DELETE WHERE, and DELETE/INSERT (Update §3.1.3).

use super::Writer;
use super::data::verb;
use crate::runtime::Random;
use crate::sparql::generate::Round;
use crate::sparql::syntax::{
    BinaryOp, Element, Expr, Form, Group, Iri, Literal, Modify, Node, Operation, Path, Property, Quads,
    Query, Site, SubSelect, Term, Triple, TriplePattern, Triples, Var, VarOrIri, Verb, Xsd,
};

/// The rows of a WHERE clause, as far as templates need to know them.
struct Rows {
    /// Triples that each row matches, so that deleting them has an effect.
    matched: Vec<TriplePattern>,
    vars: Vec<Var>,
}

fn var(name: &str) -> Node {
    Node::Var(Var::new(name))
}

fn element(pattern: &TriplePattern) -> Element {
    Element::Triples(pattern.clone().into())
}

fn backwards(pattern: &TriplePattern) -> TriplePattern {
    TriplePattern {
        subject: pattern.object.clone(),
        verb: pattern.verb.clone(),
        object: pattern.subject.clone(),
    }
}

fn block(graph: Option<VarOrIri>, patterns: Vec<TriplePattern>) -> Quads {
    Quads { graph, triples: patterns.into_iter().map(Triples::from).collect() }
}

impl Writer<'_> {
    pub(super) fn delete_where(&mut self) -> Option<Operation> {
        let (graph, triple) = self.state.present(&mut self.random, self.named_only)?;
        let first = self.generalize(&triple)?;
        let second = match self.neighbour(graph.as_ref(), &triple) {
            Some(neighbour) if self.random.percent(50) => Some(neighbour),
            _ => None,
        };
        let name = self.name_or_variable(graph);
        Some(Operation::DeleteWhere(match second {
            Some(second) if self.random.percent(30) => {
                let elsewhere =
                    if self.random.percent(50) { name.clone() } else { self.target().map(VarOrIri::Iri) };
                vec![block(name, vec![first]), block(elsewhere, vec![second])]
            }
            _ => vec![block(name, [first].into_iter().chain(second).collect())],
        }))
    }

    /// DELETE/INSERT on a small pattern around a quad of the store, so that its rows interfere.
    pub(super) fn modify_matches(&mut self) -> Option<Operation> {
        let (graph, triple) = self.state.present(&mut self.random, false)?;
        let first = self.generalize(&triple)?;
        let mut elements = vec![element(&first)];
        let mut matched = vec![first.clone()];
        match (self.random.below(10), self.neighbour(graph.as_ref(), &triple)) {
            (0 | 1, Some(second)) => {
                elements.push(element(&second));
                matched.push(second);
            }
            (2 | 3, Some(second)) => {
                elements.push(Element::Optional(Group::of([element(&second)])));
                matched.push(second);
            }
            // A store that writes while it still matches sees its own changes here.
            (4, _) => {
                let absent = Group::of([element(&backwards(&first))]);
                elements.push(Element::Filter(Expr::Exists { negated: true, pattern: absent }));
            }
            (5, _) => elements = vec![Element::Union(vec![Group::of(elements); 2])],
            (6, _) if triple.object.as_literal().and_then(Literal::xsd) == Some(Xsd::Integer) => {
                let next =
                    Expr::binary(BinaryOp::Add, Expr::Var(Var::new("o")), Expr::Term(Term::integer(1)));
                elements.push(Element::Bind(next, Var::new("x")));
            }
            _ => {}
        }
        let mut modify = Modify { pattern: Group { elements }, ..Modify::default() };
        let rows = Rows { matched, vars: modify.pattern.vars_in_scope() };
        let home = self.read_from(graph, &mut modify);
        self.fill_templates(&rows, home, &mut modify);
        Some(Operation::Modify(modify))
    }

    /// DELETE/INSERT on the pattern of a generated query, which brings in the whole query language.
    pub(super) fn modify_by_query(&mut self) -> Option<Operation> {
        let query = self.generated_query();
        let matched = query.body.pattern.elements.iter().filter_map(|element| match element {
            Element::Triples(triples) => Some(triples.expand(&mut || Node::Anonymous(Vec::new()))),
            _ => None,
        });
        let is_deletable = |pattern: &TriplePattern| {
            let is_blank = |node| {
                Node::count(node, |it| matches!(it, Node::Anonymous(_))) + Term::count(node, Term::is_blank)
                    > 0
            };
            matches!(pattern.verb, Verb::Var(_) | Verb::Path(Path::Link(_)))
                && !is_blank(&pattern.subject)
                && !is_blank(&pattern.object)
        };
        let matched = matched.flatten().filter(|pattern| is_deletable(pattern)).collect();
        let pattern = match query.form {
            Form::Select(projection) if self.random.percent(40) => {
                Group::of([Element::Select(Box::new(SubSelect { projection, body: query.body }))])
            }
            _ => query.body.pattern,
        };
        let rows = Rows { matched, vars: pattern.vars_in_scope() };
        let home = query.dataset.default.first().cloned().map(VarOrIri::Iri);
        let mut modify = Modify { using: query.dataset, pattern, ..Modify::default() };
        self.fill_templates(&rows, home, &mut modify);
        Some(Operation::Modify(modify))
    }

    pub(super) fn generated_query(&mut self) -> Query {
        let random = Random::new(&[self.random.word()]);
        Round::over(self.state.data.clone(), self.prologue.clone(), random, self.settings).next_query().query
    }

    /// A pattern that the triple matches, in `?s`, `?p` and `?o`.
    pub(super) fn generalize(&mut self, triple: &Triple) -> Option<TriplePattern> {
        let [keeps_subject, keeps_predicate, keeps_object] = self.random.one_of(&[
            [false, true, false],
            [false, true, false],
            [false, true, false],
            [true, true, false],
            [false, true, true],
            [true, false, false],
            [false, false, true],
            [true, false, true],
        ]);
        let node = |kept: bool, term: &Term, name| {
            if kept && !term.has_blank() { Node::Term(term.clone()) } else { var(name) }
        };
        let object_name = if triple.subject == triple.object && self.random.percent(50) { "s" } else { "o" };
        Some(TriplePattern {
            subject: node(keeps_subject, &triple.subject, "s"),
            verb: if keeps_predicate { verb(&triple.predicate)? } else { Verb::Var(Var::new("p")) },
            object: self
                .generalize_term(&triple.object)
                .unwrap_or_else(|| node(keeps_object, &triple.object, object_name)),
        })
    }

    /// A pattern that leads on to `?x` from one end of the triple.
    fn neighbour(&mut self, graph: Option<&Iri>, triple: &Triple) -> Option<TriplePattern> {
        let adjacent = self.state.data.graph(graph)?.iter();
        let adjacent: Vec<_> =
            adjacent.filter(|it| it.subject == triple.subject || it.subject == triple.object).collect();
        let next = self.random.pick(&adjacent)?;
        let subject = var(if next.subject == triple.object { "o" } else { "s" });
        Some(TriplePattern { subject, verb: verb(&next.predicate)?, object: var("x") })
    }

    fn name_or_variable(&mut self, graph: Option<Iri>) -> Option<VarOrIri> {
        let name = graph?;
        Some(if !self.named_only && self.random.percent(50) {
            VarOrIri::Var(Var::new("g"))
        } else {
            VarOrIri::Iri(name)
        })
    }

    /// Points the WHERE clause at the graph, by GRAPH, WITH or USING, often with a WITH that these override.
    /// Returns what a template writes to reach the same graph.
    fn read_from(&mut self, graph: Option<Iri>, modify: &mut Modify) -> Option<VarOrIri> {
        let name = graph.clone()?;
        let mut home = Some(VarOrIri::Iri(name.clone()));
        match self.random.below(10) {
            0..=2 => {
                modify.with = graph;
                return None;
            }
            3..=5 => {
                modify.using.default.push(name);
                let other = self.graph_name();
                if self.state.has_triples(Some(&other)) && self.random.percent(40) {
                    modify.using.default.push(other);
                }
            }
            style => {
                modify.using.named.extend((style < 8).then_some(name));
                home = self.name_or_variable(graph);
                modify.pattern =
                    Group::of([Element::Graph(home.clone()?, std::mem::take(&mut modify.pattern))]);
            }
        }
        if self.random.percent(55) {
            modify.with = Some(self.graph_name());
        }
        home
    }

    fn fill_templates(&mut self, rows: &Rows, home: Option<VarOrIri>, modify: &mut Modify) {
        let (deletes, inserts) =
            self.random.one_of(&[(true, true), (true, true), (true, false), (false, true), (false, true)]);
        let has_with = modify.with.is_some();
        let mut template = |is_insert: bool| -> Vec<Quads> {
            let blocks = if self.random.percent(20) { 2 } else { 1 };
            let one_block = |_| {
                let mut graph =
                    if self.random.percent(70) { home.clone() } else { self.target().map(VarOrIri::Iri) };
                if has_with && self.random.percent(30) {
                    graph = None;
                } else if self.named_only && !has_with && graph.is_none() {
                    graph = Some(VarOrIri::Iri(self.graph_name()));
                }
                let lines = self.random.one_of(&[1, 1, 2, 3]);
                block(graph, (0..lines).filter_map(|_| self.template_triple(rows, is_insert)).collect())
            };
            (0..blocks).map(one_block).collect()
        };
        modify.delete = deletes.then(|| template(false));
        modify.insert = inserts.then(|| template(true));
    }

    /// A matched triple as it is or backwards, or with a part replaced. Some rows leave it unbound or illegal,
    /// which must drop that triple alone.
    fn template_triple(&mut self, rows: &Rows, is_insert: bool) -> Option<TriplePattern> {
        let other_verb = verb(&self.state.familiar(&mut self.random).predicate)?;
        let mut pattern = match self.random.pick(&rows.matched) {
            Some(matched) => matched.clone(),
            None => TriplePattern {
                subject: self.bound(rows),
                verb: other_verb.clone(),
                object: self.bound(rows),
            },
        };
        if self.random.percent(if is_insert { 15 } else { 60 }) {
            return Some(pattern);
        }
        let blank = Node::Term(Term::blank(self.random.one_of(&["new", "new", "other"])));
        match self.random.below(if is_insert { 14 } else { 10 }) {
            0..=2 => pattern = backwards(&pattern),
            3 | 4 => pattern.verb = other_verb,
            5 | 6 => pattern.object = self.bound(rows),
            7 => pattern.subject = self.bound(rows),
            8 => pattern.verb = Verb::Var(self.random.pick(&rows.vars)?.clone()),
            9 => pattern.object = var("unbound"),
            10 => pattern.subject = blank,
            11 => pattern.object = blank,
            12 => {
                pattern.object =
                    Node::Anonymous(vec![Property { verb: other_verb, objects: vec![pattern.object] }])
            }
            _ => {
                let constant = &self.state.familiar(&mut self.random).object;
                pattern.object = if constant.has_blank() { blank } else { Node::Term(constant.clone()) };
            }
        }
        Some(pattern)
    }

    fn bound(&mut self, rows: &Rows) -> Node {
        self.random.pick(&rows.vars).cloned().map_or_else(|| var("unbound"), Node::Var)
    }
}
