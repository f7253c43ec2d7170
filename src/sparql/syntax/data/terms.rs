//! Turns the parser's terms into ours: equal texts are shared, and blank nodes get stable labels.

use std::sync::Arc;

use oxrdf::{GraphNameRef, LiteralRef, TermRef, TripleRef};
use rustc_hash::{FxHashMap, FxHashSet};

use super::xml::NO_LANGUAGE;
use crate::sparql::syntax::{Datatype, Iri, Language, Term, Triple, Xsd, escape};

/// SPARQL has no graphs named by blank nodes, so these get IRIs (RDF 1.1 Concepts §3.5).
const SKOLEM_NAMESPACE: &str = "http://example.org/.well-known/genid/";

#[derive(Default)]
pub struct Terms {
    texts: FxHashSet<Arc<str>>,
    /// The total length of `texts`.
    pub bytes: usize,
    labels: FxHashMap<Box<str>, Arc<str>>,
    labels_taken: FxHashSet<Arc<str>>,
    labels_made: usize,
    /// The blank nodes that name a graph.
    pub skolemized: FxHashMap<Term, Iri>,
}

impl Terms {
    /// A label stands for another node in each file.
    pub fn begin_file(&mut self) {
        self.labels.clear();
    }

    /// `tag` is a literal's as the file spells it, since the parser lowers its case.
    pub fn term(&mut self, term: TermRef<'_>, tag: Option<&str>) -> Term {
        match term {
            TermRef::NamedNode(iri) => Term::iri(self.shared(iri.as_str())),
            TermRef::BlankNode(blank) => Term::Blank(self.label(blank.as_str())),
            TermRef::Literal(literal) => {
                Term::literal(self.shared(literal.value()), self.datatype(literal, tag))
            }
            TermRef::Triple(triple) => self.triple(triple.as_ref(), tag).into(),
        }
    }

    pub fn triple(&mut self, triple: TripleRef<'_>, tag: Option<&str>) -> Triple {
        let terms = [triple.subject.into(), triple.predicate.into(), triple.object];
        let [subject, predicate, object] = terms.map(|term| self.term(term, tag));
        Triple::new(subject, predicate, object)
    }

    pub fn graph_name(&mut self, name: GraphNameRef<'_>) -> Option<Iri> {
        match name {
            GraphNameRef::DefaultGraph => None,
            GraphNameRef::NamedNode(iri) => Some(Iri::new(self.shared(iri.as_str()))),
            GraphNameRef::BlankNode(blank) => {
                let label = self.label(blank.as_str());
                let iri = self.skolemized.entry(Term::Blank(label.clone()));
                Some(iri.or_insert_with(|| Iri::new(format!("{SKOLEM_NAMESPACE}{label}"))).clone())
            }
        }
    }

    fn datatype(&mut self, literal: LiteralRef<'_>, tag: Option<&str>) -> Datatype {
        if literal.language() == Some(NO_LANGUAGE) {
            return Datatype::Xsd(Xsd::String);
        }
        if let Some(lowered) = literal.language() {
            let spelled = tag.filter(|spelled| spelled.eq_ignore_ascii_case(lowered));
            let language = Language::new(self.shared(spelled.unwrap_or(lowered)));
            return Datatype::Tagged(language.with_direction(literal.direction().map(Into::into)));
        }
        let iri = literal.datatype().as_str();
        Xsd::from_iri(iri).map_or_else(|| Datatype::Other(Iri::new(self.shared(iri))), Datatype::Xsd)
    }

    fn shared(&mut self, text: &str) -> Arc<str> {
        if let Some(known) = self.texts.get(text) {
            return known.clone();
        }
        let new = Arc::<str>::from(text);
        self.bytes += text.len();
        self.texts.insert(new.clone());
        new
    }

    /// The file's label where it prints as it is, else a numbered one.
    fn label(&mut self, given: &str) -> Arc<str> {
        if let Some(known) = self.labels.get(given) {
            return known.clone();
        }
        // The parser names an unlabelled node by 128 random bits.
        let is_random = given.len() > 16 && given.bytes().all(|byte| byte.is_ascii_hexdigit());
        let mut kept = (!is_random && escape::label(given) == given).then(|| Arc::<str>::from(given));
        let label = loop {
            let candidate = kept.take().unwrap_or_else(|| {
                self.labels_made += 1;
                format!("anon{}", self.labels_made).into()
            });
            if self.labels_taken.insert(candidate.clone()) {
                break candidate;
            }
        };
        self.labels.insert(given.into(), label.clone());
        label
    }
}
