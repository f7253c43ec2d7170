//! Queries of one clause that put many values through functions, aggregates or a sort, with every result
//! in sight. In a larger query most rows are lost before they get there.

use super::select::take_projected;
use super::{triples, values};
use crate::sparql::generate::Feature;
use crate::sparql::generate::builder::{Aim, Builder};
use crate::sparql::generate::scope::{Scope, Slot};
use crate::sparql::generate::sorts::{ANY, DATE_TIME, INTEGER, LITERAL, NUMBER, TEXT, TRIPLE};
use crate::sparql::referee::Active;
use crate::sparql::syntax::{Body, Element, Group, Projection, SubSelect, VarOrIri};

impl Builder<'_> {
    pub(super) fn single_clause(&mut self) -> Option<SubSelect> {
        if self.has_dataset_clause() && self.chance(Feature::GRAPH, 45) {
            self.dataset_query()
        } else if self.percent(11) {
            self.lookup_query()
        } else if self.chance(Feature::FILTER, 18) {
            let scope = self.one_clause((NUMBER, 45))?;
            self.filter_query(scope)
        } else if self.chance(Feature::SUBQUERY, 8) {
            let scope = self.one_clause((INTEGER, 20))?;
            self.slice_query(scope)
        } else if self.chance(Feature::ORDER_BY, 19) {
            let bias = self.random.one_of(&[(ANY, 60), (ANY, 60), (ANY, 60), (DATE_TIME, 60)]);
            let scope = self.one_clause(bias)?;
            Some(self.sort_query(scope))
        } else if self.chance(Feature::GROUP_BY, 24) {
            let mut scope = self.one_clause((ANY, 25))?;
            self.grouped_select(&mut scope, None)
        } else {
            let scope = self.one_clause((TEXT, 10))?;
            self.function_query(scope)
        }
    }

    /// A triple pattern, or VALUES.
    fn one_clause(&mut self, bias: values::Bias) -> Option<Scope> {
        let mut scope = self.top_scope();
        for _ in 0..3 {
            let element = if bias.0 == ANY && self.chance(Feature::VALUES, 8) {
                Element::Values(values::twins(self))
            } else if self.chance(Feature::VALUES, 70) {
                Element::Values(values::tall_table(self, &scope, bias))
            } else {
                triples::pattern(self, &scope)?
            };
            if self.offer_either_way(&mut scope, element, Aim::SomeRows) {
                return Some(scope);
            }
        }
        None
    }

    /// A pattern outside GRAPH and one inside, each from triples of the store, whether or not the dataset
    /// clause lets the query see them. Growing a query by its rows never keeps a part that is hidden.
    fn dataset_query(&mut self) -> Option<SubSelect> {
        let scope = self.top_scope();
        let outside = triples::pattern(self, &scope)?;
        let (name, mut inner) = (self.random.pick(self.catalog.graph_names())?.clone(), self.top_scope());
        inner.graph = Active::Named(name.clone());
        let inside = Group::of([triples::pattern(self, &inner)?]);
        let target = match self.chance(Feature::GRAPH_VARIABLE, 60) {
            true => VarOrIri::Var(self.unused_var()),
            false => VarOrIri::Iri(name),
        };
        let branches = [outside, Element::Graph(target, inside)].map(|element| Group::of([element]));
        Some(SubSelect { body: Group::of([Element::Union(branches.into())]).into(), ..SubSelect::default() })
    }

    /// One test over many values, of the kinds that optimisers rewrite.
    fn filter_query(&mut self, mut scope: Scope) -> Option<SubSelect> {
        let weight = |slot: &Slot| match slot.sorts.ordered_family() {
            Some(_) if slot.sorts.meets(NUMBER) => 4,
            _ => 1,
        };
        let focus = self.random.weighted(&scope.slots, weight)?.clone();
        let test = self.plain_test(&scope, &focus);
        self.offer_either_way(&mut scope, Element::Filter(test), Aim::SomeRows)
            .then(|| SubSelect { body: Group::of(scope.elements).into(), ..SubSelect::default() })
    }

    /// A slice in a subquery, then one clause that an optimiser must not push below it.
    fn slice_query(&mut self, mut inner: Scope) -> Option<SubSelect> {
        let (projection, mut scope) = (Projection::default(), self.top_scope());
        let mut body = Body::from(Group::of(std::mem::take(&mut inner.elements)));
        self.order(&inner, &projection, &mut body, true);
        self.slice(&inner, &projection, &mut body);
        let sliced = Element::Select(Box::new(SubSelect { projection, body }));
        self.offer(&mut scope, sliced, Aim::SomeRows).ok()?;
        if self.percent(50) {
            return self.filter_query(scope);
        }
        self.tries = 4;
        self.grow(&mut scope, 1);
        Some(SubSelect { body: Group::of(scope.elements).into(), ..SubSelect::default() })
    }

    fn sort_query(&mut self, mut scope: Scope) -> SubSelect {
        let projection = Projection { duplicates: self.duplicates(15), items: Vec::new() };
        let mut body = Body::from(Group::of(std::mem::take(&mut scope.elements)));
        self.order(&scope, &projection, &mut body, false);
        if self.percent(25) {
            self.slice(&scope, &projection, &mut body);
        }
        SubSelect { projection, body }
    }

    fn function_query(&mut self, mut scope: Scope) -> Option<SubSelect> {
        let (clauses, operands) = (scope.elements.len(), scope.slots.clone());
        for _ in 0..self.random.one_of(&[1, 2, 3, 3, 4, 5]) {
            let focus = self
                .random
                .weighted(&operands, |slot| if slot.sorts.meets(LITERAL | TRIPLE) { 8 } else { 1 })?;
            let element = Element::Bind(self.exercise(&scope, focus), self.unused_var());
            self.offer_either_way(&mut scope, element, Aim::SomeRows);
        }
        let mut projection = Projection::default();
        if self.chance(Feature::SELECT_EXPRESSION, 60) {
            projection.items.extend(operands.into_iter().map(|slot| slot.var.into()));
            projection.items.extend(take_projected(&mut scope, clauses));
        }
        Some(SubSelect { projection, body: Group::of(scope.elements).into() })
    }
}
