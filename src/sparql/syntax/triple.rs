//! Triples, and what lies inside triple terms. The *leaves* of a term are the IRIs, blank nodes and literals in it.

use smallvec::SmallVec;

use super::{Literal, Term, Triple};

/// How deep triple terms may nest. Readers of JSON stop at about twice that.
pub const MAX_TRIPLE_DEPTH: usize = 32;

pub fn triple_nested_too_deep() -> String {
    format!("triple terms are nested deeper than the limit of {MAX_TRIPLE_DEPTH}")
}

impl Triple {
    /// A triple of these terms.
    pub fn new(subject: Term, predicate: Term, object: Term) -> Self {
        Self { subject, predicate, object }
    }

    pub fn terms(&self) -> [&Term; 3] {
        [&self.subject, &self.predicate, &self.object]
    }

    /// Its IRIs, blank nodes and literals, also those inside triple terms.
    pub fn leaves(&self) -> impl Iterator<Item = &Term> {
        self.terms().into_iter().flat_map(Term::leaves)
    }

    pub fn has_blank(&self) -> bool {
        self.terms().into_iter().any(Term::has_blank)
    }

    /// Replaces each of its [leaves](Triple::leaves).
    pub fn map(&self, mut change: impl FnMut(&Term) -> Term) -> Triple {
        self.replace(&mut |term| term.as_triple().is_none().then(|| change(term)))
    }

    /// Like [`Term::replace`].
    pub fn replace(&self, change: &mut dyn FnMut(&Term) -> Option<Term>) -> Triple {
        Triple::new(self.subject.replace(change), self.predicate.replace(change), self.object.replace(change))
    }

    /// Itself, then the triple terms that its object holds, from the outside in.
    pub fn with_nested(&self) -> impl Iterator<Item = &Triple> {
        std::iter::successors(Some(self), |triple| triple.object.as_triple())
    }

    /// Whether it has a triple term or a base direction.
    pub fn uses_1_2(&self) -> bool {
        let has_direction = |literal: &Literal| literal.language().is_some_and(|it| it.direction().is_some());
        self.object.as_triple().is_some() || self.object.as_literal().is_some_and(has_direction)
    }

    /// Whether RDF 1.2 allows it: only an object may be a literal or a triple term.
    pub fn is_legal(&self) -> bool {
        self.with_nested().all(|triple| triple.subject.is_resource() && triple.predicate.as_iri().is_some())
    }
}

impl Term {
    /// The term itself, or the IRIs, blank nodes and literals inside a triple term, from left to right.
    pub fn leaves(&self) -> impl Iterator<Item = &Term> {
        let (mut next, mut pending) = (Some(self), SmallVec::<[&Term; 4]>::new());
        std::iter::from_fn(move || {
            let mut term = next.take().or_else(|| pending.pop())?;
            while let Term::Triple(triple) = term {
                pending.extend([&triple.object, &triple.predicate]);
                term = &triple.subject;
            }
            Some(term)
        })
    }

    /// The last of its [leaves](Term::leaves), which is the only one that may be a literal.
    pub fn innermost(&self) -> &Term {
        self.as_triple().map_or(self, |triple| triple.object.innermost())
    }

    /// With another [innermost](Term::innermost) term.
    pub fn with_innermost(&self, innermost: Term) -> Term {
        match self {
            Term::Triple(triple) => {
                Triple { object: triple.object.with_innermost(innermost), ..Triple::clone(triple) }.into()
            }
            _ => innermost,
        }
    }

    /// How many triple terms lie inside each other here.
    pub fn depth(&self) -> usize {
        self.as_triple()
            .map_or(0, |triple| 1 + triple.terms().into_iter().map(Term::depth).fold(0, usize::max))
    }

    /// Whether it is a blank node or holds one.
    pub fn has_blank(&self) -> bool {
        self.as_triple().map_or(self.is_blank(), Triple::has_blank)
    }

    /// Replaces each of its [leaves](Term::leaves).
    pub fn map(&self, mut change: impl FnMut(&Term) -> Term) -> Term {
        match self {
            Term::Triple(triple) => triple.map(change).into(),
            _ => change(self),
        }
    }

    /// What `change` makes of it. A triple term for which that is `None` has its parts replaced.
    pub fn replace(&self, change: &mut dyn FnMut(&Term) -> Option<Term>) -> Term {
        change(self)
            .unwrap_or_else(|| self.as_triple().map_or_else(|| self.clone(), |it| it.replace(change).into()))
    }

    /// With one label for all its blank nodes.
    pub fn without_labels(&self) -> Term {
        self.map(|leaf| if leaf.is_blank() { Term::blank("any") } else { leaf.clone() })
    }
}
