//! Whether a case may be handed on.

use rustc_hash::FxHashSet;

use crate::sparql::edits::for_each_term;
use crate::sparql::syntax::{Case, Term};

/// Whether `case` still has an IRI or a literal of the case as it was met, the standards' vocabulary aside.
pub fn has_terms_of(case: &Case, original: &Case) -> bool {
    let is_standard =
        |term: &Term| term.as_iri().is_some_and(|iri| iri.as_str().starts_with("http://www.w3.org/"));
    let mut left = FxHashSet::default();
    for_each_term(case, &mut |term| {
        if !term.is_blank() && term.as_triple().is_none() && !is_standard(term) {
            left.insert(term.clone());
        }
    });
    let mut is_shared = false;
    for_each_term(original, &mut |term| is_shared |= left.contains(term));
    is_shared
}
