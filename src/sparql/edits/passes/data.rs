//! Cuts of the data, and of the graphs that it is spread over.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::once;
use crate::sparql::edits::case_features::for_each_constant;
use crate::sparql::edits::context::{Candidate, EditContext};
use crate::sparql::judge::Cells;
use crate::sparql::syntax::{
    Dataset, DatasetClause, Element, GraphSet, Group, Iri, Operation, Path, Quads, RDF_REIFIES, Site, Step,
    Term, Triple, Triples, VarOrIri, Verb,
};

fn keeping(data: &Dataset, mut is_kept: impl FnMut(&Triple) -> bool) -> Dataset {
    data.quads()
        .filter(|(_, triple)| is_kept(triple))
        .map(|(graph, triple)| (graph, triple.clone()))
        .collect()
}

pub fn without_quads(context: &EditContext, dropped: Range<usize>) -> Candidate {
    let mut positions = 0..;
    let kept =
        keeping(context.data(), |_| positions.next().is_some_and(|position| !dropped.contains(&position)));
    Candidate::cut(context.steps().to_vec()).on(kept)
}

pub(in crate::sparql::edits) fn data_guesses(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    once(site, || {
        if context.data().is_empty() {
            return Vec::new();
        }
        let guesses = excerpts(context.data(), context.steps(), &context.clues);
        guesses.map(|data| Candidate::cut(context.steps().to_vec()).on(data)).collect()
    })
}

/// No data; of what the steps can touch, that which is about the terms of the wrong rows; and all of it.
pub fn excerpts<'a>(
    data: &'a Dataset,
    steps: &[Step],
    wrong_rows: &[Cells],
) -> impl Iterator<Item = Dataset> + use<'a> {
    let mut predicates = FxHashSet::from_iter([Term::iri(RDF_REIFIES)]);
    let mut any_predicate = !matches!(steps, [Step::Query(_)]);
    Path::each(steps, &mut |path| match path {
        Path::Link(iri) => _ = predicates.insert(Term::from(iri.clone())),
        Path::Negated(_) => any_predicate = true,
        _ => {}
    });
    Triples::each(steps, &mut |triples| {
        any_predicate |= triples.properties.iter().any(|property| matches!(property.verb, Verb::Var(_)));
    });
    let mut named: FxHashSet<_> = wrong_rows.iter().flatten().flatten().cloned().collect();
    for_each_constant(steps, &mut |term| _ = named.insert(term.clone()));

    let with_named_ends = move |least: usize| {
        keeping(data, |triple| {
            let ends = [&triple.subject, &triple.object].into_iter().filter(|end| named.contains(end));
            (any_predicate || predicates.contains(&triple.predicate)) && ends.count() >= least
        })
    };
    std::iter::once(Dataset::default()).chain([2, 1, 0].into_iter().map(with_named_ends))
}

/// The triples inside triple terms in the place of those that hold them, in the data and in the steps alike.
pub(super) fn unwrapped(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    once(site, || {
        let mut steps = context.steps().to_vec();
        Triples::change_each(&mut steps, &mut |triples| {
            if let Some(inner) = triples.as_single().and_then(|it| it.object.enclosed()) {
                *triples = Triples::single(inner.subject, inner.verb, inner.object);
            }
        });
        if steps == context.steps() {
            return Vec::new();
        }
        let quads =
            context.data().quads().map(|(graph, it)| (graph, it.object.as_triple().unwrap_or(it).clone()));
        vec![Candidate::cut(steps).on(quads.collect())]
    })
}

/// Everything in the default graph; one graph as the default graph; all named graphs as one.
pub(super) fn graphs(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    const GRAPHS: usize = 4;
    once(site, || {
        let data = context.data();
        let merged = |name: Option<&Iri>| -> Dataset {
            data.quads().map(|(_, triple)| (name, triple.clone())).collect()
        };
        let ungraphed = without_graphs(context.steps());
        let mut candidates = vec![Candidate::cut(ungraphed.clone()).on(merged(None))];
        if data.graphs().filter(|(_, graph)| !graph.is_empty()).count() > 1 {
            let alone = data
                .named
                .values()
                .take(GRAPHS)
                .map(|graph| Dataset { default: graph.clone(), ..Dataset::default() });
            candidates.extend(alone.map(|data| Candidate::cut(ungraphed.clone()).on(data)));
        }
        for name in data.named.keys().take(GRAPHS) {
            let moved =
                data.quads().map(|(graph, triple)| (graph.filter(|graph| *graph != name), triple.clone()));
            candidates.push(Candidate::cut(without_graph(context.steps(), name)).on(moved.collect()));
        }
        candidates
    })
}

fn without_graphs(steps: &[Step]) -> Vec<Step> {
    ungraphed(steps, &|_| true)
}

fn without_graph(steps: &[Step], name: &Iri) -> Vec<Step> {
    ungraphed(steps, &|graph| graph == Some(name))
}

/// The steps with the default graph in the place of those that `is_gone`; it gets `None` for a variable.
fn ungraphed(steps: &[Step], is_gone: &dyn Fn(Option<&Iri>) -> bool) -> Vec<Step> {
    let names_gone = |name: &VarOrIri| match name {
        VarOrIri::Iri(iri) => is_gone(Some(iri)),
        VarOrIri::Var(_) => is_gone(None),
    };
    let forget = |name: &mut Option<Iri>| drop(name.take_if(|name| is_gone(Some(name))));
    let narrow = |clause: &mut DatasetClause| {
        clause.default.retain(|name| !is_gone(Some(name)));
        clause.named.retain(|name| !is_gone(Some(name)));
    };
    let unwrap = |blocks: &mut Vec<Quads>| {
        blocks.iter_mut().for_each(|block| drop(block.graph.take_if(|name| names_gone(name))))
    };
    let mut steps = steps.to_vec();
    Group::change_each(&mut steps, &mut |group| {
        while let Some(position) = group
            .elements
            .iter()
            .position(|element| matches!(element, Element::Graph(name, _) if names_gone(name)))
        {
            let Element::Graph(_, inner) = group.elements.remove(position) else { continue };
            let is_plain = inner.elements.iter().all(|element| matches!(element, Element::Triples(_)));
            let replacement = if is_plain || group.elements.is_empty() {
                inner.elements
            } else {
                vec![Element::Group(inner)]
            };
            group.elements.splice(position..position, replacement);
        }
    });
    Operation::change_each(&mut steps, &mut |operation| match operation {
        Operation::InsertData(blocks) | Operation::DeleteData(blocks) | Operation::DeleteWhere(blocks) => {
            unwrap(blocks)
        }
        Operation::Modify(modify) => {
            forget(&mut modify.with);
            narrow(&mut modify.using);
            modify.delete.iter_mut().chain(&mut modify.insert).for_each(unwrap);
        }
        Operation::Clear { target, .. } | Operation::Drop { target, .. } => {
            if matches!(target, GraphSet::Graph(name) if is_gone(Some(name))) {
                *target = GraphSet::Default;
            }
        }
        Operation::Transfer { from, to, .. } => [from, to].into_iter().for_each(forget),
        Operation::Load { .. } | Operation::Create { .. } => {}
    });
    for step in &mut steps {
        match step {
            Step::Query(query) => narrow(&mut query.dataset),
            Step::GraphStore(request) => forget(&mut request.graph),
            Step::Update(_) => {}
        }
    }
    steps
}
