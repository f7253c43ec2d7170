//! Faults in what SPARQL 1.2 adds. Each spares the simplest use, which would only mark the feature as lacking.

use rd2::internals::sparql::syntax::*;

use super::formula::{reads, reads_each};
use super::rewrite::{everywhere, hidden, in_query, replace, single};
use super::{Fault, Flaw};

const DATA: &str = ":a :p :b ~ :r {| :q 1 |} ~ :s {| :n 2 |} . << :a :p :c ~ :t >> :q 3 .";

pub fn faults() -> Vec<Fault> {
    [patterns(), triple_functions(), directions(), requests()].into_iter().flatten().collect()
}

fn patterns() -> Vec<Fault> {
    vec![
        everywhere(predicate_unchecked).shown_by(
            "triple-term-predicate-unchecked",
            DATA,
            "SELECT ?r { ?r ?x <<( ?s :other ?o )>> }",
        ),
        everywhere(nested_matches_all).shown_by(
            "nested-triple-term-unchecked",
            DATA,
            "SELECT ?r { ?r ?x <<( ?s :p <<( ?t :p :b )>> )>> }",
        ),
        everywhere(reifier_ignored).shown_by(
            "named-reifier-ignored",
            DATA,
            "SELECT ?v { << :a :p :b ~ :s >> :q ?v }",
        ),
        everywhere(reified_asserts).shown_by(
            "reified-triple-must-be-asserted",
            DATA,
            "SELECT ?o { << :a :p ?o >> :q ?v }",
        ),
        everywhere(annotation_does_not_assert).shown_by(
            "annotated-triple-need-not-be-asserted",
            DATA,
            "SELECT ?o { :a :p ?o {| :q ?v |} }",
        ),
        everywhere(later_annotations_dropped).shown_by(
            "second-annotation-dropped",
            DATA,
            "SELECT * { :a :p ?o {| :q ?v |} {| :n ?w |} }",
        ),
        Flaw::Answer(inner_blank_nodes_apart).shown_by(
            "blank-node-relabelled-in-triple-term",
            "_:x :p <<( _:x :p 1 )>> .",
            "SELECT * { ?s :p ?o }",
        ),
        Flaw::Storage(asserts_triple_terms).shown_by(
            "triple-term-asserted-on-loading",
            DATA,
            "SELECT * { :a :p ?o }",
        ),
    ]
}

fn triple_functions() -> Vec<Fault> {
    vec![
        reads("TRIPLE($a, $b, $c)", "IF(isBlank($a), 1/0, TRIPLE($a, $b, $c))").shown_by(
            "triple-refuses-blank-subject",
            "_:x :p 1 .",
            "SELECT (TRIPLE(?s, :p, 1) AS ?v) { ?s :p 1 }",
        ),
        reads("SUBJECT($a)", "IF(isTRIPLE(OBJECT($a)), SUBJECT(OBJECT($a)), SUBJECT($a))").shown_by(
            "subject-of-the-inner-triple",
            "",
            "SELECT (SUBJECT(<<( :a :p <<( :b :p 1 )>> )>>) AS ?v) {}",
        ),
        reads("PREDICATE($a)", "IF(isIRI($a), $a, PREDICATE($a))").shown_by(
            "predicate-of-an-iri",
            "",
            "SELECT (PREDICATE(:a) AS ?v) {}",
        ),
        reads("OBJECT($a)", "IF(hasLANG(OBJECT($a)), STR(OBJECT($a)), OBJECT($a))").shown_by(
            "object-drops-tag",
            "",
            "SELECT (OBJECT(<<( :a :p 'a'@en )>>) AS ?v) {}",
        ),
        reads("isTRIPLE($a)", "isTRIPLE($a) || isBlank($a)").shown_by(
            "blank-node-is-triple",
            "",
            "SELECT (isTRIPLE(BNODE()) AS ?v) {}",
        ),
        reads("isLiteral($a)", "isLiteral($a) || isTRIPLE($a)").shown_by(
            "triple-term-is-literal",
            "",
            "SELECT (isLiteral(<<( :a :p :b )>>) AS ?v) {}",
        ),
        reads_each(&[
            ("$a = $b", "IF(isTRIPLE($a), sameTerm($a, $b), $a = $b)"),
            ("$a != $b", "IF(isTRIPLE($a), !sameTerm($a, $b), $a != $b)"),
        ])
        .shown_by(
            "triple-terms-equal-by-spelling",
            "",
            "SELECT (<<( :a :p 1 )>> = <<( :a :p 1.0 )>> AS ?v) {}",
        ),
    ]
}

fn directions() -> Vec<Fault> {
    let undirected = |call: &str| {
        reads(call, &format!("IF(hasLANGDIR({call}), STRLANG(STR({call}), LANG({call})), {call})"))
    };
    vec![
        undirected("UCASE($a)").shown_by(
            "upper-case-drops-direction",
            "",
            "SELECT (UCASE('a'@en--rtl) AS ?v) {}",
        ),
        undirected("CONCAT($a, $b)").shown_by(
            "concat-drops-direction",
            "",
            "SELECT (CONCAT('a'@en--rtl, 'b'@en--rtl) AS ?v) {}",
        ),
        reads("LANG($a)", "IF(hasLANGDIR($a), CONCAT(LANG($a), '--', LANGDIR($a)), LANG($a))").shown_by(
            "lang-includes-direction",
            "",
            "SELECT (LANG('a'@en--rtl) AS ?v) {}",
        ),
        reads("LANGDIR($a)", "IF(hasLANG($a) && !hasLANGDIR($a), 'ltr', LANGDIR($a))").shown_by(
            "direction-defaults-to-ltr",
            "",
            "SELECT (LANGDIR('a'@en) AS ?v) {}",
        ),
        reads("hasLANG($a)", "hasLANG($a) && !hasLANGDIR($a)").shown_by(
            "directed-string-has-no-language",
            "",
            "SELECT (hasLANG('a'@en--rtl) AS ?v) {}",
        ),
        reads("hasLANGDIR($a)", "LANGDIR($a) != ''").shown_by(
            "has-direction-fails-on-iri",
            "",
            "SELECT (hasLANGDIR(:a) AS ?v) {}",
        ),
        reads("STRLANGDIR($a, $b, $c)", "STRLANGDIR($a, $b, LCASE($c))").shown_by(
            "direction-in-any-case",
            "",
            "SELECT (STRLANGDIR('a', 'en', 'RTL') AS ?v) {}",
        ),
    ]
}

fn requests() -> Vec<Fault> {
    vec![
        reads("!!$a", "$a").shown_by("double-negation-dropped", "", "SELECT (!!2 AS ?v) {}"),
        Flaw::Text(|text| text.replace("1.2-basic", "1.2\n")).shown_by(
            "basic-version-refused",
            "",
            "VERSION '1.2-basic' ASK {}",
        ),
        in_query(|query| replace(&mut query.form, annotation_dropped)).shown_by(
            "construct-drops-annotation",
            DATA,
            "CONSTRUCT { ?s :p ?o {| :q 1 |} } { ?s :p ?o }",
        ),
        Flaw::Update(Box::new(|update| replace(update, annotation_dropped))).shown_by(
            "update-drops-annotation",
            DATA,
            "INSERT { ?s :n ?o ~ :u } WHERE { ?s :p ?o }",
        ),
    ]
}

fn predicate_unchecked(node: &Node) -> Option<Node> {
    let Node::TripleTerm(triple) = node else { return None };
    let any = TriplePattern { verb: Verb::Var(hidden()), ..*triple.clone() };
    matches!(triple.verb, Verb::Path(_)).then(|| Node::TripleTerm(any.into()))
}

fn nested_matches_all(node: &Node) -> Option<Node> {
    let Node::TripleTerm(triple) = node else { return None };
    let any = TriplePattern { object: Node::Anonymous(Vec::new()), ..*triple.clone() };
    matches!(triple.object, Node::TripleTerm(_)).then(|| Node::TripleTerm(any.into()))
}

fn reifier_ignored(node: &Node) -> Option<Node> {
    let Node::Reified(triple, Some(reifier)) = node else { return None };
    matches!(**reifier, Node::Term(_)).then(|| Node::Reified(triple.clone(), None))
}

fn reified_asserts(element: &Element) -> Option<Element> {
    let Element::Triples(Triples { subject: Node::Reified(triple, _), .. }) = element else { return None };
    let TriplePattern { subject, verb, object } = *triple.clone();
    Some(Element::Group(Group::of([
        element.clone(),
        Element::Triples(Triples::single(subject, verb, object)),
    ])))
}

fn annotation_does_not_assert(element: &Element) -> Option<Element> {
    let (subject, verb, Node::Annotated(object, annotations)) = single(element)? else { return None };
    let [Annotation { reifier, properties }] = &annotations[..] else { return None };
    let triple = TriplePattern { subject: subject.clone(), verb: verb.clone(), object: *object.clone() };
    let subject = Node::Reified(triple.into(), reifier.clone().map(Box::new));
    Some(Element::Triples(Triples { subject, properties: properties.clone() }))
}

fn later_annotations_dropped(node: &Node) -> Option<Node> {
    let Node::Annotated(object, annotations) = node else { return None };
    (annotations.len() > 1).then(|| Node::Annotated(object.clone(), annotations[..1].to_vec()))
}

fn annotation_dropped(node: &Node) -> Option<Node> {
    if let Node::Annotated(object, _) = node { Some(*object.clone()) } else { None }
}

fn inner_blank_nodes_apart(_: &Query, answer: &mut Answer) {
    let Answer::Solutions(solutions) = answer else { return };
    for term in solutions.rows.iter_mut().flatten().flatten().filter(|term| term.as_triple().is_some()) {
        *term = term.map(|leaf| match leaf {
            Term::Blank(label) => Term::blank(format!("inner{label}")),
            other => other.clone(),
        });
    }
}

fn asserts_triple_terms(data: &Dataset) -> Dataset {
    data.quads().flat_map(|(graph, triple)| triple.with_nested().map(move |it| (graph, it.clone()))).collect()
}
