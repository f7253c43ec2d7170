//! The verdict on what a store made of the data that it was given.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::isomorphism::{self, Isomorphism, Structure};
use super::{Cells, Mismatch, judge_failure, rows};
use crate::finding::{Deviation, Kind};
use crate::server::{Failure, FailureKind};
use crate::sparql::referee::{
    Bounds, Cell, Datum, Freedom, Freedoms, Range, Rewrite, StoredValue, TemporalType, TermRange, Value,
    hash_of,
};
use crate::sparql::syntax::{Answer, Dataset, Iri, Term, Triple, Xsd};

/// A store's blank node labels, mapped to those of the dataset as loaded.
#[derive(Clone, Debug, Default)]
pub struct BlankTable(FxHashMap<Term, Term>);

impl BlankTable {
    /// Of a store that keeps the labels that it was given.
    fn unchanged(data: &Dataset) -> Self {
        let blanks = data.quads().flat_map(|(_, triple)| triple.leaves()).filter(|term| term.is_blank());
        BlankTable(blanks.map(|term| (term.clone(), term.clone())).collect())
    }

    /// Gives the blank nodes of an answer our labels, and keeps the others apart from them.
    pub fn translate(&self, answer: &mut Answer) {
        if self.0.is_empty() || !answer.terms().any(Term::has_blank) {
            return;
        }
        let mut others = FxHashMap::<Term, Term>::default();
        answer.change_leaves(|term| {
            let next = others.len() + 1;
            let other = || {
                others.entry(term.clone()).or_insert_with(|| Term::blank(format!("rd2-other{next}"))).clone()
            };
            if term.is_blank() { self.0.get(term).cloned().unwrap_or_else(other) } else { term.clone() }
        });
    }
}

pub struct Loading {
    /// At most one bug, and a note for each kind of rewrite.
    pub mismatches: Vec<Mismatch>,
    pub rewrites: BTreeSet<Rewrite>,
    pub blanks: BlankTable,
    /// The data as read back, under our blank node labels; `None` if it is just what was loaded.
    pub changed: Option<Dataset>,
}

type Quad<'a> = (Option<&'a Iri>, &'a Triple);

fn blind(term: &Term) -> Option<&Term> {
    Some(term).filter(|term| !term.is_blank())
}

/// A quad but for its innermost object and the labels of its blank nodes.
fn position((graph, triple): Quad) -> u64 {
    let start = hash_of((graph, blind(&triple.subject), &triple.predicate));
    triple.with_nested().skip(1).fold(start, |hash, it| hash_of((hash, blind(&it.subject), &it.predicate)))
}

fn blind_quad(quad: Quad<'_>) -> (u64, Option<&Term>) {
    (position(quad), blind(quad.1.object.innermost()))
}

fn blind_quads(data: &Dataset) -> FxHashSet<(u64, Option<&Term>)> {
    data.quads().map(blind_quad).collect()
}

/// Sums of the quads' hashes. Large datasets are compared far sooner by these than by looking each quad up.
#[derive(Default)]
struct Digest {
    ground: u64,
    with_blanks: u64,
}

impl Digest {
    fn of(data: &Dataset) -> Self {
        let mut digest = Digest::default();
        for quad in data.quads() {
            let sum = if quad.1.has_blank() { &mut digest.with_blanks } else { &mut digest.ground };
            // Not `hash_of`, which is so nearly linear that swapped objects could cancel out.
            *sum = sum.wrapping_add(BuildHasherDefault::<DefaultHasher>::new().hash_one(quad));
        }
        digest
    }
}

/// What is the same for the literals that a store may merge: one type, derived ones aside, and one value.
pub fn meaning(term: &Term) -> u64 {
    let datum = Datum::new(term.clone());
    match &datum.value {
        Value::Number(number) => {
            hash_of((number.kind, if number.is_true() { number.plain() } else { datum.class.to_string() }))
        }
        _ => match stored_value(term) {
            None | Some(StoredValue::IllTyped) => datum.class,
            Some(StoredValue::Text(text)) => Datum::of_string(text, None).class,
            Some(value) => hash_of(value),
        },
    }
}

fn stored_value(term: &Term) -> Option<StoredValue> {
    StoredValue::of(term.as_literal()?)
}

pub fn judge_loading(loaded: &Dataset, read_back: &Dataset) -> Loading {
    let renaming = |object: &dyn Fn(&Term) -> u64| match isomorphism::find(
        &structure(loaded, object),
        &structure(read_back, object),
    ) {
        Isomorphism::Renaming(labels) => Some(BlankTable(labels)),
        Isomorphism::TooHard => (blind_quads(loaded) == blind_quads(read_back)).then(BlankTable::default),
        Isomorphism::Different => None,
    };
    let (sent, held) = (Digest::of(loaded), Digest::of(read_back));
    let exact_renaming = || match sent.with_blanks == held.with_blanks {
        true => Some(BlankTable::unchanged(loaded)),
        false => renaming(&|object| hash_of(object)),
    };
    let is_alike = loaded.len() == read_back.len() && sent.ground == held.ground;
    if let Some(blanks) = is_alike.then(exact_renaming).flatten() {
        return Loading { mismatches: Vec::new(), rewrites: BTreeSet::new(), blanks, changed: None };
    }
    let blanks = renaming(&meaning).unwrap_or_default();
    let changed = read_back.map(|term| blanks.0.get(term).unwrap_or(term).clone());
    let theirs = blind_quads(read_back);
    let (kept, absent): (Vec<_>, Vec<_>) =
        loaded.quads().partition(|quad| theirs.contains(&blind_quad(*quad)));
    let (rewrites, notes) = rewrites(absent.iter().copied(), &changed);
    let bug = rows::compare(&bounds(&kept, &absent), &quads(&changed))
        .map(|mismatch| Mismatch { kind: Kind::Storage, ..mismatch });
    // A literal that is lost or changed in value is the bug, and no rewrite besides.
    let is_lost = |note: &Mismatch| {
        let is_alike = |a: &Cells, b: &Cells| a[1..] == b[1..];
        bug.iter().any(|bug| {
            note.missing.iter().all(|row| bug.missing.iter().take(1000).any(|lost| is_alike(lost, row)))
        })
    };
    let notes: Vec<_> = notes.into_iter().filter(|note| !is_lost(note)).collect();
    Loading { mismatches: bug.into_iter().chain(notes).collect(), rewrites, blanks, changed: Some(changed) }
}

/// A store may refuse data with an ill-typed literal, or one that it need not support.
pub fn judge_failed_loading(data: &Dataset, failure: &Failure) -> Option<Mismatch> {
    let excuse = |(_, triple): Quad| match Datum::new(triple.object.innermost().clone()) {
        Datum { value: Value::IllTyped, .. } => Some(Freedom::Rewriting),
        Datum { value: Value::Opaque, term: Term::Literal(literal), .. }
            if TemporalType::from_iri(literal.datatype.iri()).is_some() =>
        {
            Some(Freedom::Calendar)
        }
        datum => datum.beyond_requirements(),
    };
    let excuses = if failure.kind == FailureKind::Refused {
        data.quads().filter_map(excuse).collect()
    } else {
        Freedoms::NONE
    };
    Some(judge_failure(failure)?.explained_by(excuses))
}

/// The quads with blank nodes, each once as far as `object` tells literals apart.
fn structure<'a>(data: &'a Dataset, object: &dyn Fn(&Term) -> u64) -> Structure<'a> {
    let (mut structure, mut seen) = (Structure::default(), FxHashSet::default());
    for quad @ (_, triple) in data.quads().filter(|(_, triple)| triple.has_blank()) {
        let shape = hash_of((position(quad), blind(triple.object.innermost()).map(object)));
        let blanks: SmallVec<[&Term; 2]> = triple.leaves().filter(|term| term.is_blank()).collect();
        if seen.insert((shape, blanks)) {
            structure.push(shape, triple.terms().into_iter());
        }
    }
    structure
}

/// Each triple must come back with the value of its object. Of those with one meaning, one is enough.
fn bounds<'a>(kept: &[Quad<'a>], absent: &[Quad<'a>]) -> Bounds {
    let (mut seen, mut cells) = (FxHashSet::default(), FxHashMap::<(&Term, bool), Cell>::default());
    let mergeable = mergeable_by_rounding(kept.iter().chain(absent).copied());
    let row = |((graph, triple), is_kept): (Quad<'a>, bool)| {
        let Triple { subject, predicate, object } = triple;
        let is_first = seen.insert((graph, subjects_and_predicates(triple), meaning(object.innermost())));
        let may_merge = !is_kept && mergeable.contains(&(graph, triple));
        let object = cells.entry((object, is_kept)).or_insert_with(|| stored_object(object, is_kept)).clone();
        // A triple that came back as it was cannot also stand for one that did not.
        let is_required = is_first && !may_merge && !may_be_lost(&object)
            || is_kept && subjects_and_predicates(triple).iter().all(|term| !term.is_blank());
        let graph = graph.map_or(Cell::Unbound, |name| Term::from(name.clone()).into());
        let doubt = if is_required { Freedoms::NONE } else { Freedom::Rewriting.into() };
        (vec![subject.clone().into(), predicate.clone().into(), object, graph], doubt)
    };
    let quads = kept.iter().map(|quad| (*quad, true)).chain(absent.iter().map(|quad| (*quad, false)));
    Bounds::of_rows(Bounds::quad_vars(), quads.map(row))
}

/// All of a triple but its innermost object.
fn subjects_and_predicates(triple: &Triple) -> SmallVec<[&Term; 2]> {
    triple.with_nested().flat_map(|it| [&it.subject, &it.predicate]).collect()
}

fn may_be_lost(object: &Cell) -> bool {
    matches!(object.range(), Some(Range::Anything | Range::Shaped(TermRange::AnyLiteral, _)))
}

/// The quads that lawful rounding of their seconds can make one with another.
fn mergeable_by_rounding<'a>(quads: impl Iterator<Item = Quad<'a>>) -> FxHashSet<Quad<'a>> {
    let mut by_outcome = FxHashMap::<_, Vec<(Quad, bool)>>::default();
    for quad @ (graph, triple) in quads {
        let Some(value) = stored_value(triple.object.innermost()) else { continue };
        let roundings = value.roundings();
        let is_rounded = roundings.is_some();
        for outcome in roundings.map_or(vec![value], Vec::from) {
            let key = (graph, subjects_and_predicates(triple), outcome);
            by_outcome.entry(key).or_default().push((quad, is_rounded));
        }
    }
    let meeting = by_outcome.into_values().filter(|quads| quads.len() > 1).flatten();
    meeting.filter(|(_, is_rounded)| *is_rounded).map(|(quad, _)| quad).collect()
}

/// What a store may hold in the place of a loaded object.
fn stored_object(object: &Term, is_kept: bool) -> Cell {
    let object = Datum::new(object.clone());
    if is_kept {
        return object.into();
    }
    let literal = object.innermost();
    let shape = match stored_value(&literal.term) {
        Some(StoredValue::IllTyped) => TermRange::AnyLiteral,
        Some(value) => TermRange::Keeping(value.into()),
        None if matches!(literal.value, Value::IllTyped) || literal.beyond_requirements().is_some() => {
            TermRange::AnyLiteral
        }
        None if literal.has_spellings() => TermRange::AnyType,
        None => return object.into(),
    };
    let is_anything = matches!(shape, TermRange::AnyLiteral) && object.parts().is_none();
    Cell::free(
        Freedom::Rewriting,
        if is_anything { Range::Anything } else { Range::Shaped(shape, object.into()) },
    )
}

/// The kinds of the literals that did not come back as they were, and a note with an example for each.
fn rewrites<'a>(
    absent: impl Iterator<Item = Quad<'a>>,
    stored: &Dataset,
) -> (BTreeSet<Rewrite>, Vec<Mismatch>) {
    let mut by_position = FxHashMap::<u64, Vec<Quad>>::default();
    let is_typed = |(_, triple): &Quad| {
        triple.object.innermost().as_literal().is_some_and(|literal| literal.xsd() != Some(Xsd::String))
    };
    stored
        .quads()
        .filter(is_typed)
        .for_each(|quad| by_position.entry(position(quad)).or_default().push(quad));
    let (mut kinds, mut notes) = (BTreeSet::new(), BTreeMap::new());
    let as_row = |(graph, triple): Quad| quads(&Dataset::from_iter([(graph, triple.clone())]));
    for quad in absent {
        let loaded = Datum::new(quad.1.object.innermost().clone());
        let others = by_position.get(&position(quad)).into_iter().flatten().take(1000);
        let others = others.map(|other| (*other, Datum::new(other.1.object.innermost().clone())));
        let distance = |datum: &Datum| {
            (
                !datum.same_value(&loaded),
                datum.datatype() != loaded.datatype(),
                datum.xsd().map(Xsd::family) != loaded.xsd().map(Xsd::family),
            )
        };
        let successor = others.min_by_key(|(_, datum)| distance(datum));
        let Some(kind) = Rewrite::of(&loaded, successor.as_ref().map(|(_, datum)| datum)) else { continue };
        notes.entry(kind.to_string()).or_insert_with(|| Mismatch {
            vars: Bounds::quad_vars(),
            missing: as_row(quad),
            extra: successor.map(|(other, _)| as_row(other)).unwrap_or_default(),
            detail: format!("Loading rewrites {kind}."),
            ..Mismatch::bug(Kind::Storage, Deviation::Altered).explained_by(Freedom::Rewriting.into())
        });
        kinds.insert(kind);
    }
    (kinds, notes.into_values().collect())
}

/// As rows `s p o g`.
pub(super) fn quads(data: &Dataset) -> Vec<Cells> {
    let row = |(graph, triple): (Option<&Iri>, &Triple)| {
        triple
            .terms()
            .into_iter()
            .map(|term| Some(term.clone()))
            .chain([graph.cloned().map(Term::from)])
            .collect()
    };
    data.quads().map(row).collect()
}
