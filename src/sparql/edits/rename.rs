//! Short names for a reduced case: `:a`, `:p`, `:g`, `?x`, under one prefix.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;

use super::case_features::for_each_term;
use super::context::{Candidate, NAMESPACE};
use super::passes::map_terms;
use crate::sparql::syntax::{
    Case, Iri, Node, Path, RDF, RDF_REIFIES, Site, Step, Term, Triple, Var, Walk, XSD,
};

/// From the plainest names to the most cautious, for a failure that hangs on the order or text of IRIs.
pub fn renamings(case: &Case) -> Vec<Candidate> {
    let mut terms = IndexSet::new();
    for_each_term(case, &mut |term| _ = terms.insert(term.clone()));
    let iris: Vec<_> = terms.iter().filter_map(Term::as_iri).collect();
    let mut own: Vec<_> =
        iris.iter().copied().filter(|iri| !iri.as_str().starts_with("http://www.w3.org/")).collect();
    // The syntax of reifiers spells this one without its name.
    let renamable: Vec<_> =
        iris.iter().copied().filter(|iri| iri.as_str() != RDF_REIFIES || !has_reifiers(case)).collect();
    let by_role = [names_by_role(case, &renamable), names_by_role(case, &own)];
    own.sort();
    let letters = ('a'..='z').map(|letter| Term::iri(format!("{NAMESPACE}{letter}")));
    let in_order = own.into_iter().map(|iri| Term::from(iri.clone())).zip(letters).collect();

    let blanks = terms
        .iter()
        .filter(|term| term.is_blank())
        .cloned()
        .zip((1..).map(|number| Term::blank(format!("b{number}"))));
    let tables = by_role.into_iter().chain([in_order, BTreeMap::new()]);
    let renamed = tables.map(|mut table| {
        table.extend(blanks.clone());
        let mut candidate = map_terms(case, &|term| table.get(term).cloned());
        candidate.steps.iter_mut().for_each(tidy);
        candidate
    });
    renamed.collect()
}

fn has_reifiers(case: &Case) -> bool {
    Node::count(&case.steps, |node| matches!(node, Node::Reified(..) | Node::Annotated(..))) > 0
}

fn names_by_role(case: &Case, iris: &[&Iri]) -> BTreeMap<Term, Term> {
    let mut predicates: BTreeSet<_> =
        case.data.quads().filter_map(|(_, triple)| triple.predicate.as_iri().cloned()).collect();
    for_each_term(case, &mut |term| {
        predicates.extend(term.as_triple().and_then(|it| it.predicate.as_iri().cloned()))
    });
    Path::each(&case.steps, &mut |path| Iri::each(path, &mut |iri| _ = predicates.insert(iri.clone())));
    let mut nodes: BTreeSet<_> = case.data.quads().flat_map(|(_, triple)| triple.leaves()).cloned().collect();
    Term::each(&case.steps, &mut |term| _ = nodes.insert(term.clone()));
    for step in &case.steps {
        if let Step::GraphStore(request) = step {
            predicates.extend(request.body.iter().filter_map(|triple| triple.predicate.as_iri().cloned()));
            nodes.extend(request.body.iter().flat_map(Triple::leaves).cloned());
        }
    }
    let mut names = [names("gh"), names("pqr"), names("abcdef")];
    let named = iris.iter().filter_map(|iri| {
        let term = Term::from((*iri).clone());
        let role = match () {
            _ if case.data.named.contains_key(iri) => 0,
            _ if predicates.contains(iri) => 1,
            _ if nodes.contains(&term) => 2,
            _ => 0,
        };
        Some((term, Term::iri(format!("{NAMESPACE}{}", names[role].next()?))))
    });
    named.collect()
}

/// The letters, then the letters with 2, with 3, and so on.
fn names(letters: &'static str) -> impl Iterator<Item = String> {
    (1..).flat_map(move |lap| {
        letters.chars().map(move |letter| if lap == 1 { letter.into() } else { format!("{letter}{lap}") })
    })
}

/// Renames variables and blank nodes, and declares only the prefixes that the text uses.
fn tidy(step: &mut Step) {
    let vars: BTreeMap<_, _> = step.mentioned_vars().into_iter().zip(names("xyzuvw").map(Var::new)).collect();
    Var::change_each(step, &mut |var| *var = vars[var].clone());
    let mut blanks = IndexSet::new();
    Term::change_each(step, &mut |term| {
        if term.is_blank() {
            *term = Term::blank(format!("n{}", blanks.insert_full(term.clone()).0 + 1));
        }
    });
    declare_used_prefixes(step);
}

pub(super) fn declare_used_prefixes(step: &mut Step) {
    let mut prefixes: Vec<_> = [("", NAMESPACE), ("rdf", RDF), ("xsd", XSD)]
        .map(|(prefix, iri)| (prefix.into(), Iri::new(iri)))
        .into();
    let mut declare = |prefixes: &[(std::sync::Arc<str>, Iri)]| match step {
        Step::Query(query) => {
            query.prologue.prefixes = prefixes.to_vec();
            query.to_string()
        }
        Step::Update(update) => {
            update.prologue.prefixes = prefixes.to_vec();
            update.to_string()
        }
        Step::GraphStore(_) => String::new(),
    };
    let text = declare(&prefixes);
    let lines = || text.lines().filter(|line| !line.to_ascii_uppercase().starts_with("PREFIX"));
    prefixes
        .retain(|(prefix, _)| prefix.is_empty() || lines().any(|line| line.contains(&format!("{prefix}:"))));
    declare(&prefixes);
}
