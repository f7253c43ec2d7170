//! Cuts of graph patterns, property paths and VALUES.

use super::level::level_cuts;
use super::{changed, shorter, with_shorter};
use crate::sparql::edits::context::{Candidate, EditContext};
use crate::sparql::syntax::{
    Annotation, Answer, Element, Expr, Form, Group, NegatedLink, Node, Path, Projection, Property, Query,
    Site, Term, Triple, Triples, Values, Var, VarOrIri, Verb,
};

/// How many graphs or predicates of the data are tried for a variable.
const GUESSES: usize = 4;

/// Either half of a long group.
pub(super) fn halves(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    context.vary(site, |group: &Group| match group.elements.len() {
        0..4 => Vec::new(),
        _ => shorter(&group.elements).into_iter().take(2).map(Group::of).collect(),
    })
}

/// An element dropped, replaced by what it holds, or cut.
pub(super) fn elements(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    context.at_element(site, |place| {
        let mut replacements = vec![Vec::new()];
        let mut inner = Vec::new();
        match place.element() {
            Element::Group(group) | Element::Minus(group) | Element::Optional(group) => inner.push(group),
            Element::Graph(_, pattern) | Element::Service { pattern, .. } => inner.push(pattern),
            Element::Union(branches) => inner.extend(branches),
            Element::Select(select) => inner.push(&select.body.pattern),
            Element::Filter(condition) => {
                if let Expr::Exists { pattern, .. } = condition.bare() {
                    inner.push(pattern);
                }
            }
            Element::Triples(_) | Element::Bind(..) | Element::Values(_) => {}
        }
        replacements.extend(inner.iter().map(|group| group.elements.clone()));
        // Braces alone keep the scope of what is in them, which may be all that the construct did.
        let is_scoped = |element: &Element| {
            matches!(
                element,
                Element::Filter(_) | Element::Bind(..) | Element::Optional(_) | Element::Minus(_)
            )
        };
        let scoped = inner.iter().filter(|group| group.elements.iter().any(is_scoped));
        replacements.extend(scoped.map(|group| vec![Element::Group((*group).clone())]));
        match place.element() {
            Element::Union(branches) if branches.len() > 2 => {
                let fewer = shorter(branches).into_iter().filter(|branches| branches.len() > 1);
                replacements.extend(fewer.map(|branches| vec![Element::Union(branches)]));
            }
            Element::Select(select) => {
                replacements
                    .extend(level_cuts(select).into_iter().map(|cut| vec![Element::Select(Box::new(cut))]));
            }
            _ => {}
        }
        replacements.into_iter().map(|elements| Candidate::cut(context.splicing(place, elements))).collect()
    })
}

/// `GRAPH ?g` to one of the graphs.
pub(super) fn graph_variables(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    context.vary(site, |element: &Element| match element {
        Element::Graph(VarOrIri::Var(_), group) => {
            let names = context.data().named.keys().take(GUESSES);
            names.map(|name| Element::Graph(VarOrIri::Iri(name.clone()), group.clone())).collect()
        }
        _ => Vec::new(),
    })
}

/// Fewer properties and objects, and a predicate of the data for a variable.
pub(super) fn triples(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    context.vary(site, |triples: &Triples| {
        let mut cuts = with_shorter(triples, |triples| &mut triples.properties);
        for (index, property) in triples.properties.iter().enumerate() {
            if property.objects.len() > 1 {
                cuts.extend(with_shorter(triples, |triples| &mut triples.properties[index].objects));
            }
            if matches!(property.verb, Verb::Var(_)) {
                let in_data =
                    context.data().quads().filter_map(|(_, triple)| triple.predicate.as_iri().cloned());
                let links = in_data.take(GUESSES).chain(context.fresh_iris().take(1)).map(Verb::link);
                cuts.extend(
                    links.map(|verb| changed(triples, |triples| triples.properties[index].verb = verb)),
                );
            }
        }
        cuts
    })
}

/// A new variable or an IRI for a subject or object, and less inside brackets.
pub(super) fn nodes(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    context.vary(site, |node: &Node| {
        let mut cuts: Vec<_> = context.fresh_vars().take(1).map(Node::Var).collect();
        match node {
            Node::Anonymous(properties) => cuts.extend(shorter(properties).into_iter().map(Node::Anonymous)),
            Node::List(members) => cuts.extend(shorter(members).into_iter().map(Node::List)),
            Node::TripleTerm(triple) => cuts.push(triple.object.clone()),
            Node::Reified(triple, reifier) => {
                cuts.extend(
                    reifier.iter().flat_map(|it| [Node::clone(it), Node::Reified(triple.clone(), None)]),
                );
            }
            Node::Annotated(object, annotations) => cuts.extend(annotation_cuts(object, annotations)),
            Node::Term(Term::Triple(triple)) => cuts.push(Node::Term(triple.object.clone())),
            Node::Var(_) | Node::Term(_) => {}
        }
        cuts.extend(context.fresh_iris().take(1).map(|iri| Node::Term(iri.into())));
        cuts
    })
}

fn annotation_cuts(object: &Node, annotations: &[Annotation]) -> Vec<Node> {
    let mut lists = shorter(annotations);
    for (index, annotation) in annotations.iter().enumerate() {
        let mut variants = with_shorter(annotation, |it| &mut it.properties);
        variants.push(Annotation { reifier: None, ..annotation.clone() });
        lists.extend(variants.into_iter().map(|it| changed(&annotations.to_vec(), |all| all[index] = it)));
    }
    let annotated = |list: Vec<_>| {
        if list.is_empty() { object.clone() } else { Node::Annotated(object.clone().into(), list) }
    };
    lists.into_iter().map(annotated).collect()
}

pub(super) fn paths(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    context.vary(site, |path: &Path| match path {
        Path::Link(_) => Vec::new(),
        Path::Inverse(inner) | Path::Paren(inner) => vec![(**inner).clone()],
        Path::ZeroOrOne(inner) | Path::ZeroOrMore(inner) | Path::OneOrMore(inner) => vec![(**inner).clone()],
        Path::Sequence(left, right) | Path::Alternative(left, right) => {
            vec![(**left).clone(), (**right).clone()]
        }
        Path::Negated(links) => {
            let fewer = shorter(links).into_iter().filter(|links| !links.is_empty());
            fewer.map(Path::Negated).collect()
        }
    })
}

/// `?o p ?s` for `?s ^p ?o`, and two triple patterns for a sequence (§18.2.2.4).
pub(super) fn path_ends(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    context.at_element(site, |place| {
        let Element::Triples(Triples { subject, properties }) = place.element() else { return Vec::new() };
        let [Property { verb: Verb::Path(path), objects }] = &properties[..] else { return Vec::new() };
        let ([object], Some(middle)) = (&objects[..], context.fresh_vars().next().map(Node::Var)) else {
            return Vec::new();
        };
        let triple = |from: &Node, path: &Path, to: &Node| {
            Element::Triples(Triples::single(from.clone(), Verb::Path(path.clone()), to.clone()))
        };
        let translated = match path {
            Path::Inverse(inner) => vec![triple(object, inner, subject)],
            Path::Sequence(first, second) => {
                vec![triple(subject, first, &middle), triple(&middle, second, object)]
            }
            _ => return Vec::new(),
        };
        vec![Candidate::cut(context.splicing(place, translated))]
    })
}

/// A predicate of the data for a path that only has to match, and the simplest closure or set.
pub(super) fn path_siblings(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    let mut candidates = context.vary(site, |path: &Path| {
        let in_data = context.data().quads().filter_map(|(_, triple)| triple.predicate.as_iri().cloned());
        let mut siblings: Vec<_> = in_data.take(GUESSES).map(Path::Link).collect();
        match path {
            Path::Link(_) => siblings.clear(),
            Path::ZeroOrMore(inner) | Path::OneOrMore(inner) => {
                siblings.extend([Path::ZeroOrOne(inner.clone()), Path::ZeroOrMore(inner.clone())]);
            }
            Path::Alternative(..) => {
                let twice = |link: &Path| Path::Alternative(Box::new(link.clone()), Box::new(link.clone()));
                siblings.extend(siblings.clone().iter().map(twice));
            }
            Path::Negated(links) => {
                let forward = links.iter().map(|link| NegatedLink { inverse: false, iri: link.iri.clone() });
                siblings.push(Path::Negated(forward.collect()));
            }
            _ => {}
        }
        siblings
    })?;
    candidates.extend(relinked(context, site));
    Some(candidates)
}

/// A new predicate for a path, with a triple in each graph for every pair that the path links there.
fn relinked(context: &EditContext, site: usize) -> Option<Candidate> {
    const PAIRS: usize = 12;
    let path = Path::nth(context.steps(), site).filter(|path| !matches!(path, Path::Link(_)))?;
    let link = context.fresh_iris().next()?;
    let [from, to] = ["from", "to"].map(|name| Node::Var(Var::new(name)));
    let pattern = Element::Triples(Triples::single(from, Verb::Path(path), to));
    let mut data = context.data().clone();
    for (name, _) in context.data().graphs() {
        let mut query = Query::new(Form::Select(Projection::default()), Group::of([pattern.clone()]).into());
        query.dataset.default.extend(name.cloned());
        let Answer::Solutions(pairs) = context.answer(&query)? else { return None };
        for pair in pairs.rows.iter().take(PAIRS) {
            if let [Some(subject @ (Term::Iri(_) | Term::Blank(_))), Some(object)] = &pair[..] {
                data.insert(name, Triple::new(subject.clone(), link.clone().into(), object.clone()));
            }
        }
    }
    Some(Candidate::cut(context.replacing(site, Path::Link(link))).on(data))
}

/// Fewer rows and columns of VALUES, and a value for UNDEF.
pub(super) fn tables(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    context.vary(site, |values: &Values| {
        let mut cuts = with_shorter(values, |values| &mut values.rows);
        cuts.extend((0..values.vars.len()).map(|column| {
            changed(values, |values| {
                values.vars.remove(column);
                values.rows.iter_mut().for_each(|row| drop(row.remove(column)));
            })
        }));
        cuts.push(changed(values, |values| {
            values.rows.iter_mut().flatten().for_each(|cell| _ = cell.get_or_insert(Term::integer(1)));
        }));
        cuts
    })
}
