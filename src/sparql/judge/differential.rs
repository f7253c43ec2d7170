//! Compares two answers with each other, where the referee has none or is not asked.

use super::answer::{as_rows, column_fault};
use super::{Cells, Mismatch, rows};
use crate::finding::{Deviation, Kind};
use crate::sparql::referee::{
    Bounds, Cell, Datum, Directions, Freedom, Freedoms, Range, Relation, SortKeys, TermRange, ValueOrigin,
};
use crate::sparql::syntax::{
    Answer, Builtin, Direction, Duplicates, Expr, Function, Query, SetFunction, Term, Var,
};

/// Checking every pair is quadratic, so the order of later rows is checked only between neighbours.
const MOST_PAIRED_ROWS: usize = 1000;

/// Compares two stores' answers to `query`, or one store's answers to equivalent queries, with `reference`
/// in the referee's place. `freedoms` are those that the queries rest on (`Expectation::freedoms`, else
/// `possible_freedoms`): the common ones are allowed for, and any other makes a difference at most a note.
pub fn compare_answers(
    query: &Query,
    freedoms: Freedoms,
    reference: &Answer,
    answer: &Answer,
) -> Option<Mismatch> {
    if reference == answer || freedoms.contains(Freedom::Describe) {
        return None;
    }
    let (ours, theirs) = match (as_rows(reference, reference), as_rows(reference, answer)) {
        (Ok(ours), Ok(theirs)) => (ours, theirs),
        (Err(mismatch), _) | (_, Err(mismatch)) => return Some(*mismatch),
    };
    let vars = match reference {
        Answer::Solutions(solutions) => solutions.vars.clone(),
        Answer::Boolean(_) => Vec::new(),
        Answer::Graph(_) => Bounds::triple_vars(),
    };
    let is_reduced =
        query.projection().is_some_and(|projection| projection.duplicates == Duplicates::Reduced);
    let is_cut = query.body.offset.is_some_and(|offset| offset > 0)
        || query.body.limit.is_some_and(|limit| ours.len().max(theirs.len()) as u64 >= limit);
    let order = Order::of(query, &vars);
    let mismatch = match (is_cut && query.projection().is_some(), is_reduced) {
        (true, true) => None,
        (true, false) if freedoms.contains(Freedom::Slice) || ours.len() != theirs.len() => {
            order.compare_slices(query, &vars, &ours, &theirs)
        }
        (_, true) => rows::compare(&bounds(query, &vars, &distinct(&ours)), &distinct(&theirs)),
        _ => rows::compare(&bounds(query, &vars, &ours), &theirs),
    };
    let mismatch =
        mismatch.or_else(|| column_fault(reference, answer)).or_else(|| order.inversion(&theirs))?;
    let allowed_for =
        if query.projection().is_some() { Freedoms::from(Freedom::Slice) } else { Freedoms::NONE };
    Some(mismatch.explained_by(freedoms.without(allowed_for)))
}

fn distinct(rows: &[Cells]) -> Vec<Cells> {
    indexmap::IndexSet::<_, rustc_hash::FxBuildHasher>::from_iter(rows).into_iter().cloned().collect()
}

/// Nobody knows here which values were computed, so any spelling and the last digits are allowed for.
pub(super) fn by_value(term: Option<Term>) -> Cell {
    let Some(whole) = term.map(Datum::new) else { return Cell::Unbound };
    let mut datum = whole.innermost().clone();
    datum.origin = datum.has_spellings().then_some(ValueOrigin { freedom: Freedom::Spelling, source: 0 });
    datum.allow_for_rounding();
    whole.with_innermost(datum).into()
}

fn bounds(query: &Query, vars: &[Var], rows: &[Cells]) -> Bounds {
    let selected = |var: &Var| query.projection()?.items.iter().find(|item| item.var == *var)?.expr.as_ref();
    let exprs: Vec<_> = vars.iter().map(selected).collect();
    let cells =
        |row: &Cells| row.iter().zip(&exprs).map(|(term, expr)| cell(term, expr.map(Expr::bare))).collect();
    Bounds::of_rows(vars.to_vec(), rows.iter().map(|row| (cells(row), Freedoms::NONE)))
}

/// What another store may give in a column that `expr` computes, where one gave this term.
fn cell(term: &Option<Term>, expr: Option<&Expr>) -> Cell {
    use Builtin::{Now, Rand, StrUuid, Uuid};
    let exact = by_value(term.clone());
    match expr {
        Some(Expr::Call(Function::Builtin(Now | Rand | Uuid | StrUuid), _)) => {
            Cell::free(Freedom::Fresh, Range::Anything)
        }
        Some(Expr::Aggregate(aggregate)) if aggregate.function == SetFunction::Sample => {
            Cell::free(Freedom::Sample, Range::Anything)
        }
        Some(Expr::Aggregate(aggregate)) if aggregate.function == SetFunction::GroupConcat => {
            let Some((datum, (text, _))) = exact.datum().and_then(|datum| Some((datum, datum.string()?)))
            else {
                return exact;
            };
            let separator = aggregate.separator.clone().unwrap_or_else(|| " ".into());
            let mut pieces: Vec<_> = text
                .split(&*separator)
                .filter(|piece| !separator.is_empty() || !piece.is_empty())
                .map(Into::into)
                .collect();
            pieces.sort();
            Cell::free(
                Freedom::ConcatOrder,
                Range::Shaped(TermRange::Joined { pieces, separator }, datum.clone()),
            )
        }
        _ => exact,
    }
}

/// The leading sort keys that are columns of the answer.
struct Order {
    columns: Vec<usize>,
    directions: Directions,
}

impl Order {
    fn of(query: &Query, vars: &[Var]) -> Order {
        let order_by = if query.projection().is_some() { &query.body.order_by[..] } else { &[] };
        let keys = order_by.iter().map_while(|key| {
            let Expr::Var(var) = key.expr.bare() else { return None };
            Some((vars.iter().position(|known| known == var)?, key.direction == Some(Direction::Descending)))
        });
        let (columns, descending) = keys.unzip();
        Order { columns, directions: Directions(descending) }
    }

    fn keys(&self, rows: &[Cells]) -> Vec<SortKeys> {
        self.keys_as(rows, |term| term.clone().map(Cell::from).unwrap_or_default())
    }

    fn keys_as(&self, rows: &[Cells], cell: impl Fn(&Option<Term>) -> Cell) -> Vec<SortKeys> {
        rows.iter().map(|row| vec![self.columns.iter().map(|column| cell(&row[*column])).collect()]).collect()
    }

    fn precedes(&self, early: &SortKeys, late: &SortKeys) -> bool {
        self.directions.relation(early, late) == Relation::Before
    }

    fn inversion(&self, rows: &[Cells]) -> Option<Mismatch> {
        let keys = self.keys(if self.columns.is_empty() { &[] } else { rows });
        let earlier_than = |later: usize| if later < MOST_PAIRED_ROWS { 0..later } else { later - 1..later };
        let mut pairs =
            (1..keys.len()).flat_map(|later| earlier_than(later).map(move |earlier| (earlier, later)));
        let (earlier, later) =
            pairs.find(|(earlier, later)| self.precedes(&keys[*later], &keys[*earlier]))?;
        let detail = format!("Row {} must come before row {}.", later + 1, earlier + 1);
        Some(Mismatch { detail, ..Mismatch::bug(Kind::WrongResult, Deviation::Order) })
    }

    /// Two slices have one size, and neither leaves out a row that sorts inside it.
    fn compare_slices(
        &self,
        query: &Query,
        vars: &[Var],
        ours: &[Cells],
        theirs: &[Cells],
    ) -> Option<Mismatch> {
        let mismatch = rows::compare(&bounds(query, vars, ours), theirs)?;
        let is_skipped_by = |rows: &[Cells], slice: &[Cells]| {
            let slice = self.keys(slice);
            // A label or a spelling in one answer says nothing of the same in the other, so it makes no tie.
            let apart = |term: &Option<Term>| match term {
                Some(term) if term.has_blank() => by_value(Some(term.map(|leaf| {
                    if leaf.is_blank() { Term::blank("of the other answer") } else { leaf.clone() }
                }))),
                other => by_value(other.clone()),
            };
            self.keys_as(&rows[..rows.len().min(MOST_PAIRED_ROWS)], apart).iter().any(|row| {
                let is_past_start = query.body.offset.unwrap_or(0) == 0
                    || slice.iter().any(|other| self.precedes(other, row));
                is_past_start && slice.iter().any(|other| self.precedes(row, other))
            })
        };
        match ours.len().cmp(&theirs.len()) {
            std::cmp::Ordering::Greater => Some(Mismatch { deviation: Deviation::Missing, ..mismatch }),
            std::cmp::Ordering::Less => Some(Mismatch { deviation: Deviation::Extra, ..mismatch }),
            _ => (is_skipped_by(&mismatch.missing, theirs) || is_skipped_by(&mismatch.extra, ours))
                .then_some(mismatch),
        }
    }
}
