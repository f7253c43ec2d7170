//! Terms to and from those of `oxrdf`. Nothing is validated on the way.

use super::{
    BaseDirection, Datatype, Iri, Language, MAX_TRIPLE_DEPTH, Term, Triple, Xsd, triple_nested_too_deep,
};

/// The datatype of the literal that shows an illegal triple term, which `oxrdf` cannot hold.
const ILLEGAL_TRIPLE: &str = "http://example.org/rd2/illegal-triple-term";

impl From<&Iri> for oxrdf::NamedNode {
    fn from(iri: &Iri) -> Self {
        oxrdf::NamedNode::new_unchecked(iri.as_str())
    }
}

impl From<&Term> for oxrdf::Term {
    fn from(term: &Term) -> Self {
        let literal = match term {
            Term::Blank(label) => return oxrdf::BlankNode::new_unchecked(&**label).into(),
            Term::Iri(iri) => return oxrdf::NamedNode::from(iri).into(),
            Term::Literal(literal) => literal,
            Term::Triple(triple) => {
                let [subject, predicate, object] = triple.terms().map(oxrdf::Term::from);
                return oxrdf::Triple::from_terms(subject, predicate, object)
                    .map_or_else(|_| (&Term::typed(term.to_string(), ILLEGAL_TRIPLE)).into(), Into::into);
            }
        };
        let lexical = &*literal.lexical;
        oxrdf::Term::Literal(match &literal.datatype {
            Datatype::Xsd(Xsd::String) => oxrdf::Literal::new_simple_literal(lexical),
            Datatype::Tagged(tag) => match tag.direction() {
                Some(direction) => oxrdf::Literal::new_directional_language_tagged_literal_unchecked(
                    lexical,
                    tag.as_str(),
                    direction,
                ),
                None => oxrdf::Literal::new_language_tagged_literal_unchecked(lexical, tag.as_str()),
            },
            other => oxrdf::Literal::new_typed_literal(lexical, oxrdf::NamedNode::new_unchecked(other.iri())),
        })
    }
}

impl From<oxrdf::TermRef<'_>> for Term {
    fn from(term: oxrdf::TermRef<'_>) -> Self {
        match term {
            oxrdf::TermRef::NamedNode(iri) => Term::iri(iri.as_str()),
            oxrdf::TermRef::BlankNode(blank) => Term::blank(blank.as_str()),
            oxrdf::TermRef::Literal(literal) => match literal.language() {
                Some(tag) => {
                    let direction = literal.direction().map(Into::into);
                    Term::in_language(literal.value(), Language::new(tag).with_direction(direction))
                }
                None => Term::typed(literal.value(), literal.datatype().as_str()),
            },
            oxrdf::TermRef::Triple(triple) => Triple::from(triple.as_ref()).into(),
        }
    }
}

impl From<&oxrdf::Term> for Term {
    fn from(term: &oxrdf::Term) -> Self {
        term.as_ref().into()
    }
}

impl From<oxrdf::TripleRef<'_>> for Triple {
    fn from(triple: oxrdf::TripleRef<'_>) -> Self {
        let subject = oxrdf::TermRef::from(triple.subject).into();
        Triple::new(subject, Term::iri(triple.predicate.as_str()), triple.object.into())
    }
}

impl From<BaseDirection> for oxrdf::BaseDirection {
    fn from(direction: BaseDirection) -> Self {
        match direction {
            BaseDirection::Ltr => oxrdf::BaseDirection::Ltr,
            BaseDirection::Rtl => oxrdf::BaseDirection::Rtl,
        }
    }
}

impl From<oxrdf::BaseDirection> for BaseDirection {
    fn from(direction: oxrdf::BaseDirection) -> Self {
        match direction {
            oxrdf::BaseDirection::Ltr => BaseDirection::Ltr,
            oxrdf::BaseDirection::Rtl => BaseDirection::Rtl,
        }
    }
}

/// The triple terms inside each other, from the outside in, unless they are nested too deep to work on.
pub fn nested_triples(term: oxrdf::TermRef<'_>) -> Result<Vec<&oxrdf::Triple>, String> {
    fn triple(term: oxrdf::TermRef<'_>) -> Option<&oxrdf::Triple> {
        if let oxrdf::TermRef::Triple(triple) = term { Some(triple) } else { None }
    }
    let nested = std::iter::successors(triple(term), |outer| triple(outer.object.as_ref()));
    let nested: Vec<_> = nested.take(MAX_TRIPLE_DEPTH + 1).collect();
    if nested.len() > MAX_TRIPLE_DEPTH { Err(triple_nested_too_deep()) } else { Ok(nested) }
}
