//! Property paths against triples, UNION and each other (§18.2.2.4, §18.4).

use super::analysis::has_zero_length_path;
use super::editor::{Editor, Parts, projection_of};
use crate::sparql::syntax::{
    Duplicates, Element, Group, NegatedLink, Node, Path, Site, SubSelect, Term, Triples, Verb, Walk,
};

fn triple(subject: &Node, path: Path, object: &Node) -> Element {
    Element::Triples(Triples::single(subject.clone(), Verb::Path(path), object.clone()))
}

/// A blank node cannot be used outside its basic graph pattern.
fn has_blank_end(subject: &Node, object: &Node) -> bool {
    [subject, object].iter().any(|end| Term::count(*end, Term::is_blank) > 0)
}

fn without_parentheses(path: &Path) -> &Path {
    match path {
        Path::Paren(inner) => without_parentheses(inner),
        other => other,
    }
}

/// Replaces each path, and each plain predicate, for which `change` gives something.
fn change_paths(
    editor: &mut Editor,
    parts: &mut Parts,
    change: fn(&mut Editor, &Node, &Path, &Node) -> Option<Vec<Element>>,
) {
    editor.change_triples(parts, |editor, pattern| {
        let changed = match &pattern.verb {
            Verb::Path(path) => change(editor, &pattern.subject, without_parentheses(path), &pattern.object),
            Verb::Var(_) => None,
        };
        changed.unwrap_or_else(|| vec![Element::Triples(pattern.into())])
    });
}

/// `/` is two patterns with a blank node between them, `^` swaps the ends, and `|` is UNION.
pub fn as_triples(editor: &mut Editor, parts: &mut Parts) {
    change_paths(editor, parts, |editor, subject, path, object| {
        Some(spell_out(editor, subject, path, object))
    });
}

fn spell_out(editor: &mut Editor, subject: &Node, path: &Path, object: &Node) -> Vec<Element> {
    let halves = match path {
        Path::Paren(inner) => return spell_out(editor, subject, inner, object),
        Path::Inverse(inner) => return spell_out(editor, object, inner, subject),
        Path::Sequence(first, second) => {
            let middle = editor.fresh_blank();
            return [spell_out(editor, subject, first, &middle), spell_out(editor, &middle, second, object)]
                .concat();
        }
        Path::Alternative(left, right) => Some([(**left).clone(), (**right).clone()]),
        Path::Negated(links) => split_by_direction(links),
        _ => None,
    };
    match halves {
        Some(halves) if !has_blank_end(subject, object) => {
            vec![Element::Union(
                halves.map(|half| Group::of(spell_out(editor, subject, &half, object))).into(),
            )]
        }
        _ => vec![triple(subject, path.clone(), object)],
    }
}

/// A negated set with links of both directions is the alternative of two (§18.2.2.3).
fn split_by_direction(links: &[NegatedLink]) -> Option<[Path; 2]> {
    let set = |inverse: bool| {
        let members = links.iter().filter(|link| link.inverse == inverse);
        let members: Vec<_> =
            members.map(|link| NegatedLink { inverse: false, iri: link.iri.clone() }).collect();
        (!members.is_empty()).then_some(Path::Negated(members))
    };
    Some([set(false)?, Path::Inverse(Box::new(set(true)?))])
}

/// `s P o` is `o ^P s`.
pub fn turn_round(editor: &mut Editor, parts: &mut Parts) {
    change_paths(editor, parts, |_, subject, path, object| {
        Some(vec![triple(object, Path::Inverse(Box::new(path.clone())), subject)])
    });
}

/// `P+` is the distinct ends of `P | P/P+`, and `P*` those of `P? | P/P+`, where P is never of length zero.
pub fn unroll(editor: &mut Editor, parts: &mut Parts) {
    change_paths(editor, parts, |editor, subject, path, object| {
        let (step, shortest) = match path {
            Path::OneOrMore(step) => (step, (**step).clone()),
            Path::ZeroOrMore(step) => (step, Path::ZeroOrOne(step.clone())),
            _ => return None,
        };
        let ends = vec![subject.clone(), object.clone()].mentioned_vars();
        if editor.in_exists
            || ends.is_empty()
            || has_blank_end(subject, object)
            || has_zero_length_path(&**step)
        {
            return None;
        }
        let longer = Path::Sequence(step.clone(), Box::new(Path::OneOrMore(step.clone())));
        let branches = [shortest, longer].map(|path| Group::of([triple(subject, path, object)]));
        let body = Group::of([Element::Union(branches.into())]).into();
        Some(vec![Element::Select(Box::new(SubSelect {
            projection: projection_of(ends, Duplicates::Distinct),
            body,
        }))])
    });
}
