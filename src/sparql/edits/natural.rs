//! A reduced case as a person would meet it: its values in the data, and names that say what things are.

use std::collections::BTreeMap;

use super::case_features::for_each_term;
use super::context::NAMESPACE;
use super::passes::map_terms;
use super::rename::declare_used_prefixes;
use crate::reduce::Edits;
use crate::sparql::judge::Sparql;
use crate::sparql::syntax::{
    Case, Element, Expr, Iri, Node, Path, Site, Step, Term, Triple, Triples, Var, VarOrIri, Verb, Walk, Xsd,
};

/// In alphabetical order, as the names that they replace are taken, since a failure may hang on that order.
const PEOPLE: &[&str] = &["alice", "bob", "carol", "dave", "erin", "frank", "grace", "heidi"];
const GRAPHS: &[&str] = &["payroll", "staff", "visitors"];
const RELATIONS: &[&str] = &["knows", "likes", "manages", "trusts"];

/// `None` if that is the case itself, or is not valid. Whether a store fails it too is for the caller to see.
pub fn natural_case(case: &Case) -> Option<Case> {
    let mut natural = with_a_value_in_the_data(case).unwrap_or_else(|| case.clone());
    let names = readable_names(&natural)?;
    let renamed = map_terms(&natural, &|term| names.get(term).cloned());
    (natural.data, natural.steps) = (renamed.data.unwrap_or(natural.data), renamed.steps);
    for step in &mut natural.steps {
        rename_variables(step);
        declare_used_prefixes(step);
    }
    // A variable may not stand wherever a constant may, as beside GROUP BY.
    (natural != *case && natural.steps.iter().all(Sparql::is_valid)).then_some(natural)
}

fn named(name: &str) -> Term {
    Term::iri(format!("{NAMESPACE}{name}"))
}

/// Of a query that only computes on constants.
fn with_a_value_in_the_data(case: &Case) -> Option<Case> {
    let [Step::Query(query)] = &case.steps[..] else { return None };
    if !case.data.is_empty() || !query.body.pattern.elements.is_empty() {
        return None;
    }
    let (mut query, mut value) = (query.clone(), None);
    let [subject, object] = ["subject", "object"].map(Var::new);
    Expr::change_each(&mut query, &mut |expr| {
        if let (Expr::Term(literal @ Term::Literal(_)), None) = (&*expr, &value) {
            value = Some(literal.clone());
            *expr = Expr::Var(object.clone());
        }
    });
    let verb = Verb::link(named("p").as_iri()?.clone());
    query.body.pattern.elements.push(Element::Triples(Triples::single(
        Node::Var(subject),
        verb,
        Node::Var(object),
    )));
    let data = [(None, Triple::new(named("a"), named("p"), value?))].into_iter().collect();
    Some(Case { data, steps: vec![Step::Query(query)] })
}

/// `None` if there are more IRIs than names.
fn readable_names(case: &Case) -> Option<BTreeMap<Term, Term>> {
    let mut choices: BTreeMap<Term, &[&str]> = BTreeMap::new();
    for_each_term(case, &mut |term| {
        if term.as_iri().is_some_and(|iri| iri.as_str().starts_with(NAMESPACE)) {
            choices.insert(term.clone(), PEOPLE);
        }
    });
    let mut choose = |term: Term, names| _ = choices.entry(term).and_modify(|choice| *choice = names);
    Path::each(&case.steps, &mut |path| Iri::each(path, &mut |iri| choose(iri.clone().into(), RELATIONS)));
    for (graph, triple) in case.data.quads() {
        graph.into_iter().for_each(|graph| choose(graph.clone().into(), GRAPHS));
        triple.with_nested().for_each(|it| choose(it.predicate.clone(), properties_for(&it.object)));
    }
    let mut names = BTreeMap::new();
    for (term, choices) in choices {
        let free =
            choices.iter().map(|name| named(name)).find(|name| !names.values().any(|taken| taken == name))?;
        names.insert(term, free);
    }
    Some(names)
}

fn properties_for(object: &Term) -> &'static [&'static str] {
    match object.as_literal().map(|literal| literal.xsd()) {
        None => RELATIONS,
        Some(Some(xsd)) if xsd.is_numeric() => &["score", "size", "weight"],
        Some(Some(Xsd::Boolean)) => &["active", "verified"],
        Some(Some(Xsd::DateTime)) => &["born", "joined"],
        Some(_) => &["name", "nickname", "title"],
    }
}

/// Each for the first place in which a pattern binds it.
fn rename_variables(step: &mut Step) {
    let mut roles: BTreeMap<Var, String> = BTreeMap::new();
    let mut note = |var: &Var, role: &str| _ = roles.entry(var.clone()).or_insert_with(|| role.to_owned());
    Element::each(step, &mut |element| match element {
        Element::Graph(VarOrIri::Var(var), _) => note(var, "source"),
        Element::Triples(Triples { subject, properties }) => {
            subject.mentioned_vars().iter().for_each(|var| note(var, "person"));
            for property in properties {
                let role = match &property.verb {
                    Verb::Path(Path::Link(iri)) => iri.as_str().strip_prefix(NAMESPACE),
                    _ => None,
                };
                let role = role.filter(|name| !RELATIONS.contains(name)).unwrap_or("other");
                property.verb.mentioned_vars().iter().for_each(|var| note(var, "property"));
                property.objects.mentioned_vars().iter().for_each(|var| note(var, role));
            }
        }
        _ => {}
    });
    let (mut names, mut uses) = (BTreeMap::new(), BTreeMap::<&str, usize>::new());
    for var in step.mentioned_vars() {
        let role = roles.get(&var).map_or("value", String::as_str);
        let number = *uses.entry(role).and_modify(|number| *number += 1).or_insert(1);
        names.insert(var, Var::new(if number == 1 { role.to_owned() } else { format!("{role}{number}") }));
    }
    Var::change_each(step, &mut |var| *var = names[var].clone());
}
