//! Whole queries: the dataset clause, the pattern and the form.

mod aggregate;
mod dates;
mod group;
mod leak;
mod lookup;
mod path;
mod rare;
mod reifiers;
mod select;
mod single_clause;
mod triples;
mod values;

use super::builder::{Aim, Builder};
use super::catalog::Catalog;
use super::scope::{Scope, Slot};
use super::sorts::{ANY, IRI, NODE, READABLE, Sorts};
use super::style::Style;
use super::{Feature, reification};
use crate::runtime::Random;
use crate::sparql::syntax::{
    Body, DatasetClause, Form, Group, Iri, Node, Projection, Property, RDF_TYPE, SubSelect, Term,
    TriplePattern, Triples, Var, VarOrIri, Verb,
};

const FORMS: [(Feature, usize); 5] = [
    (Feature::SELECT, 174),
    (Feature::ASK, 8),
    (Feature::CONSTRUCT, 13),
    (Feature::CONSTRUCT_WHERE, 2),
    (Feature::DESCRIBE, 1),
];

/// The least and most clauses of a query, and how often.
const SIZES: [(i64, i64, usize); 7] =
    [(1, 1, 17), (2, 2, 27), (3, 3, 23), (4, 5, 21), (6, 9, 9), (10, 16, 2), (17, 40, 1)];

/// Mostly none. It names only graphs that exist.
pub fn dataset_clause(random: &mut Random, catalog: &Catalog, style: &Style) -> DatasetClause {
    if !random.percent(10) {
        return DatasetClause::default();
    }
    let mut some_graphs = |feature, chance| {
        let mut names =
            if style.chance(random, feature, chance) { catalog.graph_names().to_vec() } else { Vec::new() };
        random.shuffle(&mut names);
        names.truncate(random.one_of(&[1, 1, 2, 2, 2, 3]));
        names
    };
    DatasetClause { default: some_graphs(Feature::FROM, 78), named: some_graphs(Feature::FROM_NAMED, 50) }
}

impl Builder<'_> {
    /// A new query's form and body.
    pub fn query(&mut self) -> Option<(Form, Body)> {
        if self.percent(5) {
            let scope = self.leak_trap()?;
            return self.continue_query(scope, 0);
        }
        if self.chance(Feature::SELECT, 30) {
            return self
                .single_clause()
                .map(|SubSelect { projection, body }| (Form::Select(projection), body));
        }
        let &(least, most, _) = self.random.weighted(&SIZES, |row| row.2)?;
        let size = self.random.between(least, most) as usize;
        if (3..10).contains(&size) && self.percent(50) {
            self.choose_theme();
        }
        self.continue_query(self.top_scope(), size)
    }

    /// Adds about `size` clauses to a query's outermost group, and closes it.
    pub fn continue_query(&mut self, mut scope: Scope, size: usize) -> Option<(Form, Body)> {
        let style = self.style;
        let is_open = |form: Feature| {
            style.allows(form) && (form != Feature::CONSTRUCT_WHERE || style.allows(Feature::CONSTRUCT))
        };
        let weight = |(form, weight): &(Feature, usize)| {
            if is_open(*form) { style.weight(*form, *weight).max(1) } else { 0 }
        };
        let (form, _) = *self.random.weighted(&FORMS, weight)?;
        if form == Feature::CONSTRUCT_WHERE && scope.elements.is_empty() {
            return Some((Form::ConstructWhere, self.plain_triples(scope, size.min(3))));
        }
        self.tries = 5 + 3 * size;
        self.grow(&mut scope, size);
        if style.feedback && self.percent(if form == Feature::ASK { 40 } else { 6 }) {
            self.starve(&mut scope);
        }
        let form = match form {
            Feature::SELECT => {
                let SubSelect { projection, body } = self.select(scope, None);
                return Some((Form::Select(projection), body));
            }
            Feature::ASK => Form::Ask,
            Feature::DESCRIBE => Form::Describe(self.described(&scope)),
            _ => Form::Construct(
                (0..self.random.one_of(&[1, 1, 2, 2, 3])).map(|_| self.template(&scope)).collect(),
            ),
        };
        let mut body = Body::from(Group::of(std::mem::take(&mut scope.elements)));
        if self.percent(50) {
            self.order_and_slice(&scope, &Projection::default(), &mut body, true);
        }
        if self.chance(Feature::TRAILING_VALUES, 3) {
            body.values = Some(values::table(self, &scope));
        }
        Some((form, body))
    }

    fn plain_triples(&mut self, mut scope: Scope, size: usize) -> Body {
        for _ in 0..size {
            if let Some(element) = triples::pattern(self, &scope) {
                self.offer_either_way(&mut scope, element, Aim::SomeRows);
            }
        }
        Group::of(scope.elements).into()
    }

    fn described(&mut self, scope: &Scope) -> Vec<VarOrIri> {
        let var = self.random.pick(&scope.slots).map(|slot| VarOrIri::Var(slot.var.clone()));
        let iri = self.constant(IRI).as_iri().cloned().map(VarOrIri::Iri);
        [var, iri].into_iter().flatten().filter(|_| self.percent(65)).collect()
    }

    /// Now and then a triple that is illegal or incomplete for some rows, which alone must be left out.
    fn template(&mut self, scope: &Scope) -> Triples {
        let graphs: Vec<usize> = (0..=self.catalog.graph_names().len()).collect();
        let predicate = self.catalog.edge(self.random, &graphs).and_then(|edge| edge.predicate.as_iri());
        let link = Verb::link(predicate.cloned().unwrap_or_else(|| Iri::new(RDF_TYPE)));
        let verb = match self.template_var(scope, IRI) {
            Some(var) if self.chance(Feature::PREDICATE_VARIABLE, 15) => Verb::Var(var),
            _ => link.clone(),
        };
        let (subject, object) = (self.template_node(scope, NODE), self.template_node(scope, ANY));
        if let Some(way) = reification::WAYS.into_iter().find(|way| self.dares(*way, 18)) {
            let (reifier, value) = (self.template_node(scope, NODE), self.template_node(scope, ANY));
            let remark = TriplePattern { subject: reifier, verb: link, object: value };
            return reification::about(self.random, way, TriplePattern { subject, verb, object }, remark);
        }
        let object = match self.random.below(20) {
            0 if self.style.allows(Feature::LIST) => Node::List(vec![object, self.template_node(scope, ANY)]),
            1 if self.style.allows(Feature::BLANK_NODE) => {
                Node::Anonymous(vec![Property { verb: link, objects: vec![object] }])
            }
            _ => object,
        };
        Triples::single(subject, verb, object)
    }

    fn template_node(&mut self, scope: &Scope, sorts: Sorts) -> Node {
        if self.chance(Feature::BLANK_NODE, 16) {
            return self
                .random
                .one_of(&[Some("t"), Some("t"), Some("u"), None])
                .map_or(Node::Anonymous(Vec::new()), |label| Node::Term(Term::blank(label)));
        }
        match self.template_var(scope, sorts) {
            Some(var) if self.percent(90) => Node::Var(var),
            _ => Node::Term(self.constant(sorts & READABLE)),
        }
    }

    fn template_var(&mut self, scope: &Scope, sorts: Sorts) -> Option<Var> {
        let weight =
            |slot: &Slot| if slot.sorts.meets(sorts) { 8 + 8 * usize::from(slot.may_be_unbound) } else { 1 };
        self.random.weighted(&scope.slots, weight).map(|slot| slot.var.clone())
    }
}
