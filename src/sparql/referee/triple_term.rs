//! Puts triple terms together from cells, in constants, patterns and templates.

use super::Freedoms;
use super::call::combinations;
use super::cell::{Cell, Range};
use super::datum::Datum;

/// Each triple term that these may make, and unbound where they may make no legal one.
pub(super) fn triple_term(parts: [&Cell; 3]) -> Cell {
    let [subject, predicate, _] = parts;
    let is_never = |cell: &Cell, fits: fn(&Datum) -> bool| {
        cell.alternatives().iter().all(|one| one.is_unbound() || one.datum().is_some_and(|it| !fits(it)))
    };
    if parts.iter().any(|part| part.is_unbound())
        || is_never(subject, |it| it.term.is_resource())
        || is_never(predicate, |it| it.term.as_iri().is_some())
    {
        return Cell::Unbound;
    }
    if let [Some(subject), Some(predicate), Some(object)] = parts.map(Cell::datum) {
        return Datum::of_triple([subject, predicate, object].map(Clone::clone)).into();
    }
    let freedoms: Freedoms = parts.iter().map(|part| part.freedoms()).collect();
    match combinations(&parts.map(Cell::alternatives)) {
        Some(ways) if ways.len() > 1 => {
            Cell::one_of(freedoms, ways.iter().map(|way| triple_term([&way[0], &way[1], &way[2]])))
        }
        _ => Cell::free(freedoms, Range::Anything),
    }
}
