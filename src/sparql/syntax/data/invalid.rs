//! Triples with an ill-formed IRI, language tag or blank node label.

use std::borrow::Cow;
use std::ops::Range;

use oxrdf::{BlankNode, GraphNameRef, Literal, NamedNode, Quad, TermRef};

use crate::sparql::syntax::escape::is_language_tag;
use crate::text::{one_line, shortened};

/// Takes the place of a tag at which the parser would lose its way.
pub const STAND_IN_TAG: &str = "x-rd2-invalid";
const MOST_NAMED: usize = 20;

/// Those that were left out of a file.
#[derive(Debug, Default)]
pub struct Invalid {
    pub triples: u64,
    /// The first few distinct ones, such as ``the IRI `a b` ``.
    pub terms: Vec<String>,
}

impl Invalid {
    pub(super) fn add(&mut self, kind: &str, term: &str) {
        self.triples += 1;
        let named = format!("the {kind} `{}`", one_line(&shortened(term, 200)));
        if self.terms.len() < MOST_NAMED && !self.terms.contains(&named) {
            self.terms.push(named);
        }
    }
}

/// The text with [`STAND_IN_TAG`] for each of these tags that the grammar does not allow.
pub fn with_stand_in_tags<'t>(text: &'t str, tags: &[Range<usize>]) -> Cow<'t, str> {
    let (mut mended, mut copied) = (Cow::Borrowed(""), 0);
    for tag in tags.iter().filter(|tag| !is_language_tag(&text[(*tag).clone()])) {
        mended.to_mut().extend([&text[copied..tag.start], STAND_IN_TAG]);
        copied = tag.end;
    }
    mended + &text[copied..]
}

/// Its kind and its text.
pub fn ill_formed_part(quad: &Quad) -> Option<(&'static str, String)> {
    let graph = match quad.graph_name.as_ref() {
        GraphNameRef::NamedNode(iri) => Some(iri.into()),
        GraphNameRef::BlankNode(blank) => Some(blank.into()),
        GraphNameRef::DefaultGraph => None,
    };
    let terms = [quad.subject.as_ref().into(), quad.predicate.as_ref().into(), quad.object.as_ref()];
    terms.into_iter().chain(graph).find_map(ill_formed)
}

fn ill_formed(term: TermRef<'_>) -> Option<(&'static str, String)> {
    let iri = |iri: &str| NamedNode::new(iri).is_err().then(|| ("IRI", iri.to_owned()));
    match term {
        TermRef::NamedNode(node) => iri(node.as_str()),
        TermRef::BlankNode(blank) => {
            BlankNode::new(blank.as_str()).is_err().then(|| ("blank node label", blank.as_str().to_owned()))
        }
        TermRef::Literal(literal) => match literal.language() {
            Some(tag) => (tag == STAND_IN_TAG || Literal::new_language_tagged_literal("", tag).is_err())
                .then(|| ("language tag", tag.to_owned())),
            None => iri(literal.datatype().as_str()),
        },
        TermRef::Triple(triple) => {
            let triple = triple.as_ref();
            [triple.subject.into(), triple.predicate.into(), triple.object].into_iter().find_map(ill_formed)
        }
    }
}
