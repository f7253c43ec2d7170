//! Requests that the grammar allows and a store may yet refuse.
//!
//! The rules of §18.2.1 only forbid a target of AS that is in scope, but the prose of §10.1 and §18.2.4.4
//! forbids one that has been "used". Whether an aggregate may hold another, in a subquery under EXISTS, is not said.
//! Substitution into EXISTS (§18.6) makes no valid pattern of a BIND whose target has a value outside, and
//! §11.4 lets a query that groups select no other variable than a key, with no exception for those of EXISTS.
//! Update §3.1.3 has a template leave out a triple that RDF forbids, but §3.1.1 says no such thing of data.

use std::sync::Arc;

use super::{Freedom, Freedoms};
use crate::sparql::syntax::{
    Body, Edition, Element, Expr, Group, Node, Operation, Projection, Prologue, Site, Spelling, Term,
    Triples, Var, Visit, Walk,
};

pub(super) fn freedoms(tree: &impl Walk) -> Freedoms {
    let mut search = RefusalFinder::default();
    tree.walk(&mut search);
    let if_found = |is_found, freedom: Freedom| if is_found { freedom.into() } else { Freedoms::NONE };
    let is_mislabelled =
        |label: &str| Edition::labelled(label).is_none_or(|it| it < Edition::needed_by(tree));
    if_found(search.reuses_alias, Freedom::AliasReuse)
        | if_found(search.version.as_deref().is_some_and(is_mislabelled), Freedom::VersionLabel)
        | if_found(search.has_escape_outside_terms, Freedom::CodepointEscape)
        | if_found(search.has_illegal_data, Freedom::IllegalData)
        | if_found(search.nests_aggregate, Freedom::NestedAggregate)
        | if_found(
            search.selects_ungrouped
                || search.bound_in_exists.iter().any(|(var, inside)| uses(tree, var) > *inside),
            Freedom::Exists,
        )
}

fn uses(tree: &impl Walk, var: &Var) -> usize {
    Var::count(tree, |used| used == var)
}

fn has_illegal_subject(tree: &impl Walk) -> bool {
    let is_illegal = |subject: &Node| match subject {
        Node::Term(term) => !term.is_resource(),
        other => matches!(other, Node::TripleTerm(_)),
    };
    let holds_one = |node: &Node| match node {
        Node::TripleTerm(triple) | Node::Reified(triple, _) => is_illegal(&triple.subject),
        Node::Term(Term::Triple(triple)) => !triple.is_legal(),
        _ => false,
    };
    Triples::count(tree, |it| is_illegal(&it.subject)) + Node::count(tree, holds_one) > 0
}

/// Those that an EXISTS names outside any aggregate.
fn vars_of_exists(expr: &Expr) -> Vec<Var> {
    match expr {
        Expr::Exists { pattern, .. } => pattern.mentioned_vars(),
        Expr::Aggregate(_) => Vec::new(),
        _ => expr.operands().into_iter().flat_map(vars_of_exists).collect(),
    }
}

#[derive(Default)]
struct Selected {
    targets: Vec<Var>,
    in_exists: Vec<Var>,
    aggregates: bool,
}

#[derive(Default)]
struct RefusalFinder {
    version: Option<Arc<str>>,
    /// By each projection whose body is still to come.
    selected: Vec<Selected>,
    selects_ungrouped: bool,
    reuses_alias: bool,
    nests_aggregate: bool,
    has_illegal_data: bool,
    has_escape_outside_terms: bool,
    /// Each with how often its EXISTS uses it.
    bound_in_exists: Vec<(Var, usize)>,
}

impl Visit for RefusalFinder {
    fn prologue(&mut self, prologue: &Prologue) {
        self.version.clone_from(&prologue.version);
    }

    fn spelling(&mut self, spelling: &Spelling) {
        self.has_escape_outside_terms = spelling.escape_outside_terms;
    }

    fn operation(&mut self, operation: &Operation) {
        if let Operation::InsertData(quads) | Operation::DeleteData(quads) = operation {
            self.has_illegal_data |= has_illegal_subject(quads);
        }
    }

    fn expr(&mut self, expr: &Expr) {
        if let Expr::Exists { pattern, .. } = expr {
            Element::each(pattern, &mut |element| {
                if let Element::Bind(_, target) = element {
                    self.bound_in_exists.push((target.clone(), uses(pattern, target)));
                }
            });
        }
        let is_aggregate = |expr: &Expr| matches!(expr, Expr::Aggregate(_));
        self.nests_aggregate |= is_aggregate(expr) && Expr::count(expr, is_aggregate) > 1;
    }

    fn projection(&mut self, projection: &Projection) {
        let (mut used, mut selected) = (Vec::new(), Selected::default());
        for (expr, target) in
            projection.items.iter().filter_map(|item| Some((item.expr.as_ref()?, &item.var)))
        {
            used.extend(expr.mentioned_vars());
            self.reuses_alias |= used.contains(target);
            selected.targets.push(target.clone());
            selected.in_exists.extend(vars_of_exists(expr));
            selected.aggregates |= expr.has_aggregate();
        }
        self.selected.push(selected);
    }

    fn body(&mut self, body: &Body) {
        let Selected { mut targets, in_exists, aggregates } = self.selected.pop().unwrap_or_default();
        let is_key = |var: &Var| body.group_by.iter().any(|key| key.var() == Some(var));
        self.selects_ungrouped |= !in_exists.iter().all(is_key) && (aggregates || body.is_grouped(None));
        targets.extend(body.group_by.iter().filter_map(|key| key.alias.clone()));
        if !targets.is_empty() {
            let keys: Vec<_> = body.group_by.iter().flat_map(|key| key.expr.mentioned_vars()).collect();
            self.reuses_alias |=
                body.pattern.mentioned_vars().iter().chain(&keys).any(|var| targets.contains(var));
        }
    }

    fn group(&mut self, group: &Group) {
        let Some(last) = group.elements.iter().rposition(|element| matches!(element, Element::Bind(..)))
        else {
            return;
        };
        let mut used = Vec::new();
        for element in &group.elements[..=last] {
            if let Element::Bind(expr, target) = element {
                self.reuses_alias |= used.contains(target) || expr.mentioned_vars().contains(target);
            }
            used.extend(element.mentioned_vars());
        }
    }
}
