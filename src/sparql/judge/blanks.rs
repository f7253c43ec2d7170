//! Whether one table of blank node labels, ours against the store's, makes the rows agree.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Cells;
use super::comparison::{Comparison, Labels};
use super::isomorphism::{self, Isomorphism, Structure};
use crate::sparql::referee::Cell;
use crate::sparql::syntax::Term;

/// Pairs of rows to try in the search for a table. Beyond it the rows count as lawful.
const MOST_WORK: usize = 2_000_000;

/// `blind` matches the rows with all blank nodes taken for one.
pub(super) fn can_be_mapped(blind: &Comparison, rows: &[Cells]) -> bool {
    if !rows.iter().flatten().flatten().any(Term::has_blank) {
        return true;
    }
    if let Some((ours, theirs)) = as_structures(blind, rows) {
        return !matches!(isomorphism::find(&ours, &theirs), Isomorphism::Different);
    }
    let as_labelled = Comparison::new(blind.bounds, rows, Labels::Compared);
    if as_labelled.leftover(&as_labelled.candidates).is_empty() {
        return true;
    }
    let pairs_of = |(given, candidates): (&super::comparison::Given, &Vec<usize>)| {
        given.count * candidates.iter().map(|wanted| blind.wanted[*wanted].members.len()).sum::<usize>()
    };
    let cost: usize = blind.given.iter().zip(&blind.candidates).map(pairs_of).sum();
    cost > MOST_WORK || {
        let comparison = Comparison::new(blind.bounds, rows, Labels::Open);
        let theirs: IndexSet<&Term, FxBuildHasher> =
            rows.iter().flatten().flatten().flat_map(Term::leaves).filter(|term| term.is_blank()).collect();
        let mut search = LabelSearch {
            comparison: &comparison,
            table: FxHashMap::default(),
            tries: MOST_WORK / cost.max(1),
        };
        search.extend(&Vec::from_iter(theirs))
    }
}

/// Where every row is required and no choice of a term involves a blank node, this is graph isomorphism.
/// Rows that could be taken for each other get one shape.
fn as_structures<'a>(blind: &Comparison<'a>, rows: &'a [Cells]) -> Option<(Structure<'a>, Structure<'a>)> {
    let may_be_blank = |cell: &Cell| {
        cell.range().is_some()
            && cell
                .alternatives()
                .iter()
                .any(|one| one.is_anything() || one.term().is_some_and(Term::has_blank))
    };
    let is_rigid = blind
        .wanted
        .iter()
        .all(|wanted| wanted.required == wanted.members.len() && !wanted.cells.iter().any(may_be_blank));
    if !is_rigid {
        return None;
    }
    let mut shapes = isomorphism::Components::new(blind.wanted.len());
    for pair in blind.candidates.iter().flat_map(|candidates| candidates.windows(2)) {
        shapes.unite(pair[0], pair[1]);
    }
    let (mut ours, mut theirs) = (Structure::default(), Structure::default());
    for (row, wanted) in blind.bounds.sequence.rows.iter().zip(&blind.wanted_at) {
        ours.push(shapes.root(*wanted) as u64, row.cells.iter().filter_map(Cell::term));
    }
    for (row, given) in rows.iter().zip(&blind.given_at) {
        theirs.push(shapes.root(*blind.candidates[*given].first()?) as u64, row.iter().flatten());
    }
    Some((ours, theirs))
}

/// Backtracking over the store's labels, for bounds with optional rows or free cells.
struct LabelSearch<'c, 'a> {
    comparison: &'c Comparison<'a>,
    /// The store's label to ours; `None` for a node that only a free cell stands for.
    table: FxHashMap<&'a Term, Option<&'a Term>>,
    tries: usize,
}

impl<'a> LabelSearch<'_, 'a> {
    fn extend(&mut self, labels: &[&'a Term]) -> bool {
        if self.tries == 0 {
            return true;
        }
        self.tries -= 1;
        let taken: IndexSet<&Term, FxBuildHasher> = self.table.values().flatten().copied().collect();
        let same_blank = |ours: &Term, theirs: &Term| {
            self.table.get(theirs).map_or(!taken.contains(ours), |known| *known == Some(ours))
        };
        let candidates = self.comparison.candidates_where(&same_blank);
        if !self.comparison.leftover(&candidates).is_empty() {
            return false;
        }
        let Some((label, rest)) = labels.split_first() else { return true };
        let mut options = IndexSet::<Option<&'a Term>, FxBuildHasher>::default();
        for (given, candidates) in self.comparison.given.iter().zip(&candidates) {
            let has_label =
                |column: &usize| given.terms[*column].iter().flat_map(Term::leaves).any(|it| it == *label);
            for column in (0..given.terms.len()).filter(has_label) {
                let cells = candidates
                    .iter()
                    .flat_map(|wanted| self.comparison.wanted[*wanted].cells[column].alternatives());
                let blanks = cells.filter_map(Cell::datum).flat_map(|datum| datum.term.leaves());
                options.extend(blanks.filter(|ours| ours.is_blank() && !taken.contains(ours)).map(Some));
            }
        }
        let is_found = options.into_iter().chain([None]).any(|option| {
            self.table.insert(label, option);
            self.extend(rest)
        });
        self.table.remove(label);
        is_found
    }
}
