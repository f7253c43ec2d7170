//! Edits that keep the meaning and only write it plainly.

use std::collections::BTreeMap;

use super::{once, shorter};
use crate::sparql::edits::context::{Candidate, EditContext};
use crate::sparql::syntax::{
    Body, Element, Expr, Form, Group, Node, Often, Path, Projected, Projection, Prologue, Query, Site,
    Spelling, Step, Term, Triples, Update, Var, Walk,
};

/// The plain spelling, no needless parentheses and one triple to a statement, all in one try.
pub(super) fn plain(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    once(site, || {
        let mut steps = respelled(context, |_, spelling| *spelling = Spelling::default());
        Expr::change_each(&mut steps, &mut |expr| {
            if matches!(expr, Expr::Paren(_)) {
                *expr = expr.bare().clone();
            }
        });
        Path::change_each(&mut steps, &mut |path| {
            while let Path::Paren(inner) = path {
                *path = (**inner).clone();
            }
        });
        let mut blank = fresh_blanks(context);
        Group::change_each(&mut steps, &mut |group| {
            let elements =
                std::mem::take(&mut group.elements).into_iter().flat_map(|element| match element {
                    Element::Triples(triples) => {
                        dissolved(&triples, &mut blank).map(Element::Triples).collect()
                    }
                    other => vec![other],
                });
            group.elements = elements.collect();
        });
        vec![Candidate::cut(steps)]
    })
}

/// One variation less.
pub(super) fn variations(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    let step = context.steps().get(site)?;
    let without = |dropped| {
        let mut steps = context.steps().to_vec();
        steps[site] = step.clone().with_variations(step.variations().filtered(|it| it != dropped));
        Candidate::cut(steps)
    };
    Some(step.variations().iter().map(without).collect())
}

/// Each choice of spelling reset on its own, no BASE or VERSION, and variables for the blank nodes of patterns.
pub(super) fn choices(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    once(site, || {
        let choices = 0..Spelling::default().choices_mut().len();
        let mut variants: Vec<_> = choices
            .map(|choice| respelled(context, |_, spelling| *spelling.choices_mut()[choice] = Often::Never))
            .collect();
        variants.push(respelled(context, |prologue, _| prologue.base = None));
        variants.push(respelled(context, |prologue, _| prologue.version = None));
        variants.push(respelled(context, |_, spelling| spelling.bare_negation = false));
        variants.push(with_blanks_named(context, context.steps().to_vec()));
        variants.push(with_blanks_named(context, with_stars_spelled_out(context.steps())));
        variants.into_iter().map(Candidate::cut).collect()
    })
}

fn with_blanks_named(context: &EditContext, mut steps: Vec<Step>) -> Vec<Step> {
    let mut named = BTreeMap::new();
    let mut fresh = context.fresh_vars();
    Group::change_each(&mut steps, &mut |group| {
        Node::change_each(group, &mut |node| {
            if let Node::Term(term) = node
                && term.has_blank()
                && let Some(triple) = node.enclosed()
            {
                *node = Node::TripleTerm(triple.into());
            }
            if let Node::Term(blank @ Term::Blank(_)) = node
                && let Some(var) = named.entry(blank.clone()).or_insert_with(|| fresh.next())
            {
                *node = Node::Var(var.clone());
            }
        });
    });
    steps
}

/// So that a new variable is no new column. A level without columns gets one that is never bound.
fn with_stars_spelled_out(steps: &[Step]) -> Vec<Step> {
    let spell_out = |projection: &mut Projection, body: &Body| {
        if projection.items.is_empty() {
            projection.items = projection.columns(body).into_iter().map(Projected::from).collect();
        }
        if projection.items.is_empty() {
            projection.items.push(Var::new("unbound").into());
        }
    };
    let mut steps = steps.to_vec();
    if let Some(Step::Query(Query { form: Form::Select(projection), body, .. })) = steps.last_mut() {
        spell_out(projection, body);
    }
    Element::change_each(&mut steps, &mut |element| {
        if let Element::Select(select) = element {
            spell_out(&mut select.projection, &select.body);
        }
    });
    steps
}

/// One statement with `;`, `,`, `[ ]`, `( )` or reifiers as plain triples.
pub(super) fn abbreviations(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    context.at_element(site, |place| match place.element() {
        Element::Triples(triples) => {
            let plain = dissolved(triples, &mut fresh_blanks(context)).map(Element::Triples).collect();
            vec![Candidate::cut(context.splicing(place, plain))]
        }
        _ => Vec::new(),
    })
}

/// A template or block of data with fewer statements, or without abbreviations.
pub(super) fn template_cuts(template: &[Triples]) -> Vec<Vec<Triples>> {
    let mut blank = unused_blanks(template, "t");
    let mut cuts = shorter(template);
    cuts.push(template.iter().flat_map(|triples| dissolved(triples, &mut blank)).collect());
    cuts
}

fn respelled(context: &EditContext, change: impl Fn(&mut Prologue, &mut Spelling)) -> Vec<Step> {
    let mut steps = context.steps().to_vec();
    for step in &mut steps {
        match step {
            Step::Query(Query { prologue, spelling, .. })
            | Step::Update(Update { prologue, spelling, .. }) => {
                change(prologue, spelling);
            }
            Step::GraphStore(_) => {}
        }
    }
    steps
}

fn dissolved(triples: &Triples, blank: &mut dyn FnMut() -> Node) -> impl Iterator<Item = Triples> + use<> {
    triples.expand(blank).into_iter().map(Triples::from)
}

fn fresh_blanks(context: &EditContext) -> impl FnMut() -> Node {
    unused_blanks(context.steps(), "n")
}

fn unused_blanks<T: Walk>(tree: &[T], stem: &'static str) -> impl FnMut() -> Node + use<T> {
    let mut used = Vec::new();
    Term::each(tree, &mut |term| used.extend(Some(term.clone()).filter(Term::is_blank)));
    let mut number = 0;
    move || {
        loop {
            number += 1;
            let blank = Term::blank(format!("{stem}{number}"));
            if !used.contains(&blank) {
                return Node::Term(blank);
            }
        }
    }
}
