//! Pairs the rows of a store's answer with those of the bounds, and describes what is left over.

use std::hash::{Hash, Hasher};

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::matching::Matching;
use super::{Cells, Mismatch};
use crate::finding::{Deviation, Kind, Verdict};
use crate::sparql::referee::{Bounds, Buckets, Cell, Datum, Freedoms, Holds};
use crate::sparql::syntax::Term;

/// Each of these is tried against every row of the answer.
const MOST_UNCLASSED_ROWS: usize = 32;

/// Equal rows of the store's answer.
pub(super) struct Given<'a> {
    pub terms: &'a Cells,
    pub data: Vec<Option<Datum>>,
    pub count: usize,
}

/// Equal rows of the bounds.
pub(super) struct Wanted<'a> {
    pub cells: &'a [Cell],
    /// Their indexes in the sequence.
    pub members: Vec<usize>,
    /// How many an answer must have.
    pub required: usize,
}

pub(super) struct Comparison<'a> {
    pub bounds: &'a Bounds,
    pub given: Vec<Given<'a>>,
    /// For each row of the answer, its place in `given`.
    pub given_at: Vec<usize>,
    pub wanted: Vec<Wanted<'a>>,
    /// For each row of the bounds, its place in `wanted`.
    pub wanted_at: Vec<usize>,
    /// For each given row, the wanted ones that it could be, blank nodes aside.
    pub candidates: Vec<Vec<usize>>,
}

/// What a largest matching leaves over: for each wanted row, and for each given row.
pub(super) struct Leftover {
    missing: Vec<usize>,
    extra: Vec<usize>,
}

impl Leftover {
    pub fn is_empty(&self) -> bool {
        self.missing.iter().chain(&self.extra).all(|count| *count == 0)
    }
}

/// What is made of blank node labels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Labels {
    /// All blank nodes are one, so that rows which differ only in them are matched in bulk.
    Ignored,
    /// They tell rows apart, but any of ours can be any of the store's.
    Open,
    Compared,
}

/// A row as a key.
struct Key<'a, T>(&'a [T], Labels);

trait Part: Hash + Eq {
    fn is_blank(&self) -> bool;
}

impl Part for Cell {
    fn is_blank(&self) -> bool {
        self.datum().is_some_and(|datum| datum.term.is_blank())
    }
}

impl Part for Option<Term> {
    fn is_blank(&self) -> bool {
        self.as_ref().is_some_and(Term::is_blank)
    }
}

impl<T: Part> Key<'_, T> {
    fn parts(&self) -> impl Iterator<Item = Option<&T>> {
        self.0.iter().map(|part| Some(part).filter(|part| self.1 != Labels::Ignored || !part.is_blank()))
    }
}

impl<T: Part> PartialEq for Key<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        self.parts().eq(other.parts())
    }
}

impl<T: Part> Eq for Key<'_, T> {}

impl<T: Part> Hash for Key<'_, T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.parts().for_each(|part| part.hash(state));
    }
}

impl<'a> Comparison<'a> {
    pub fn new(bounds: &'a Bounds, rows: &'a [Cells], labels: Labels) -> Self {
        let mut given = IndexMap::<Key<_>, Given, FxBuildHasher>::default();
        let place = |terms: &'a Cells| {
            let entry = given.entry(Key(terms, labels));
            let index = entry.index();
            let data = || terms.iter().map(|term| term.clone().map(Datum::new)).collect();
            entry.or_insert_with(|| Given { terms, data: data(), count: 0 }).count += 1;
            index
        };
        let given_at = rows.iter().map(place).collect();
        let (mut wanted, mut wanted_at) = (IndexMap::<Key<_>, Wanted, FxBuildHasher>::default(), Vec::new());
        for (index, row) in bounds.sequence.rows.iter().enumerate() {
            let entry = wanted.entry(Key(&row.cells, labels));
            wanted_at.push(entry.index());
            let alike = entry.or_insert(Wanted { cells: &row.cells, members: Vec::new(), required: 0 });
            alike.members.push(index);
            alike.required += usize::from(bounds.shows(row) == Holds::Yes);
        }
        let (given, wanted) = (given.into_values().collect(), wanted.into_values().collect());
        let mut comparison =
            Comparison { bounds, given, given_at, wanted, wanted_at, candidates: Vec::new() };
        comparison.find_candidates(labels);
        comparison
    }

    /// Hashes on the columns in which nearly every wanted row has a class.
    fn find_candidates(&mut self, labels: Labels) {
        let unclassed = |column: usize| {
            self.wanted.iter().filter(|wanted| wanted.cells[column].class().is_none()).count()
        };
        let is_key = |column: &usize| unclassed(*column) <= MOST_UNCLASSED_ROWS.min(self.wanted.len() / 4);
        let columns: Vec<usize> = (0..self.bounds.vars.len()).filter(is_key).collect();
        let class = |datum: Option<&Datum>| match datum {
            Some(datum) if labels == Labels::Compared || !datum.term.has_blank() => Some(datum.class),
            _ => Some(0),
        };
        let class_of_cell = |cell: &Cell| cell.class().and(class(cell.example().map(|datum| &**datum)));
        let class_of = |wanted: &Wanted| {
            Buckets::class(columns.iter().map(|column| class_of_cell(&wanted.cells[*column])))
        };
        let buckets: Buckets = self.wanted.iter().map(class_of).collect();
        let same_blank = |ours: &Term, theirs: &Term| labels != Labels::Compared || ours == theirs;
        let candidates_of = |given: &Given| {
            let class = Buckets::class(columns.iter().map(|column| class(given.data[*column].as_ref())));
            buckets
                .candidates(class)
                .filter(|index| admits(self.wanted[*index].cells, given, &same_blank))
                .collect()
        };
        self.candidates = self.given.iter().map(candidates_of).collect();
    }

    /// The candidates under a rule for which of our blank nodes can be which of the store's.
    pub fn candidates_where(&self, same_blank: &dyn Fn(&Term, &Term) -> bool) -> Vec<Vec<usize>> {
        let narrowed = |(given, candidates): (&Given, &Vec<usize>)| {
            candidates
                .iter()
                .copied()
                .filter(|index| admits(self.wanted[*index].cells, given, same_blank))
                .collect()
        };
        self.given.iter().zip(&self.candidates).map(narrowed).collect()
    }

    /// The required rows are matched first. If they all can be, and all given rows can be, both can at once.
    pub fn leftover(&self, candidates: &[Vec<usize>]) -> Leftover {
        let supply = self.given.iter().map(|given| given.count).collect();
        let mut matching =
            Matching::new(candidates, supply, self.wanted.iter().map(|wanted| wanted.required).collect());
        let missing = matching.room.clone();
        if matching.supply.iter().any(|left| *left > 0) {
            matching.widen(self.wanted.iter().map(|wanted| wanted.members.len() - wanted.required));
        }
        Leftover { missing, extra: matching.supply }
    }

    fn differs_in_copies_alone(&self, leftover: &Leftover) -> bool {
        if leftover.is_empty() || self.candidates.iter().any(Vec::is_empty) {
            return false;
        }
        let shown: FxHashSet<_> = self.candidates.iter().flatten().collect();
        leftover.missing.iter().enumerate().all(|(wanted, count)| *count == 0 || shown.contains(&wanted))
    }

    pub fn describe(&self, rows: &[Cells], leftover: Leftover, repeats: Vec<Cells>) -> Mismatch {
        let only_copies = self.differs_in_copies_alone(&leftover);
        let example =
            |wanted: &Wanted| wanted.cells.iter().map(|cell| cell.term().cloned()).collect::<Cells>();
        let missing = self
            .wanted
            .iter()
            .zip(leftover.missing)
            .flat_map(|(wanted, count)| (0..count).map(move |_| example(wanted)));
        let extra = self
            .given
            .iter()
            .zip(leftover.extra)
            .flat_map(|(given, count)| std::iter::repeat_n(given.terms, count).cloned());
        let (missing, extra, size): (Vec<_>, Vec<_>, _) = (missing.collect(), extra.collect(), rows.len());
        let extra = if extra.is_empty() { repeats } else { extra };
        let (least, most) = self.bounds.sequence.sizes();
        let is_sliced = most < self.bounds.sequence.rows.len();
        let deviation = match (missing.is_empty(), extra.is_empty()) {
            (false, false) => Deviation::Altered,
            (_, true) if size < least => Deviation::Missing,
            (true, false) if is_sliced && size <= least => Deviation::Altered,
            (true, _) => Deviation::Extra,
            (false, true) if is_sliced => {
                if size > most {
                    Deviation::Extra
                } else {
                    Deviation::Order
                }
            }
            (false, true) => Deviation::Missing,
        };
        let detail = match (missing.is_empty() && extra.is_empty(), least == most) {
            (true, true) => format!("The answer has {size} rows where {least} are due."),
            (true, false) => format!("The answer has {size} rows where {least} to {most} are due."),
            _ => String::new(),
        };
        Mismatch {
            vars: self.bounds.vars.clone(),
            only_copies: only_copies && matches!(deviation, Deviation::Missing | Deviation::Extra),
            missing,
            extra,
            detail,
            ..Mismatch::bug(Kind::WrongResult, deviation)
        }
    }
}

fn admits(cells: &[Cell], given: &Given, same_blank: &dyn Fn(&Term, &Term) -> bool) -> bool {
    cells.iter().zip(&given.data).all(|(cell, datum)| cell.admits(datum.as_ref(), same_blank))
}

impl Mismatch {
    /// A note if there is a freedom to explain it.
    pub(super) fn explained_by(self, freedoms: Freedoms) -> Self {
        Mismatch { verdict: if freedoms.is_empty() { self.verdict } else { Verdict::Note }, freedoms, ..self }
    }
}
