//! Filter, Join, LeftJoin and Minus (§18.5).

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::algebra::{Expression, Optional};
use super::cell::{Cell, Holds};
use super::evaluator::{Evaluated, Evaluator};
use super::index::Merge;
use super::table::{Buckets, Row, Slot, Table};
use super::{Freedom, TermRange};

/// The rows of the right side, hashed by the variables that every row of both sides binds.
struct Partners {
    keys: Vec<Slot>,
    buckets: Buckets,
}

impl Partners {
    fn new(left: &Table, right: &Table) -> Self {
        let is_key =
            |slot: &Slot| left.rows.iter().chain(&right.rows).all(|row| row.get(*slot).datum().is_some());
        let keys: Vec<_> = (0..right.rows.first().map_or(0, |row| row.cells.len())).filter(is_key).collect();
        Partners { buckets: right.rows.iter().map(|row| class(row, &keys)).collect(), keys }
    }

    fn of(&self, row: &Row) -> impl Iterator<Item = usize> {
        self.buckets.candidates(class(row, &self.keys))
    }
}

fn class(row: &Row, keys: &[Slot]) -> Option<u64> {
    Buckets::class(keys.iter().map(|slot| row.get(*slot).class()))
}

/// Of a borrowed table, only the rows that stay are copied.
fn keep_rows(table: Cow<Table>, mut stays: impl FnMut(&Row) -> Evaluated<Holds>) -> Evaluated<Table> {
    let mut keep = |row: Cow<Row>| match stays(&row) {
        Ok(Holds::No) => None,
        Ok(holds) => row.into_owned().provided(holds).map(Ok),
        Err(undecided) => Some(Err(undecided)),
    };
    match table {
        Cow::Owned(table) => table.rows.into_iter().filter_map(|row| keep(Cow::Owned(row))).collect(),
        Cow::Borrowed(table) => table.rows.iter().filter_map(|row| keep(Cow::Borrowed(row))).collect(),
    }
}

/// The union of two compatible solutions.
fn merge(left: &Row, right: &Row) -> Row {
    let width = left.cells.len().max(right.cells.len());
    let cells = (0..width).map(|slot| match (left.get(slot), right.get(slot)) {
        (Cell::Unbound, cell) | (cell, Cell::Unbound) => cell.clone(),
        // A store that matches by value, or rewrites a constant to match it, may keep either term.
        (one @ Cell::Bound(a), other @ Cell::Bound(b))
            if a.term != b.term
                && a.origin.or(b.origin).is_none_or(|it| it.freedom == Freedom::Rewriting) =>
        {
            Cell::one_of(Freedom::Rewriting, [one.clone(), other.clone()])
        }
        (one, other) if (one.freedoms() | other.freedoms()).contains(Freedom::Rewriting) => {
            Cell::one_of(one.freedoms() | other.freedoms(), [one.clone(), other.clone()])
        }
        (cell @ Cell::Bound(datum), _) | (_, cell @ Cell::Bound(datum)) if datum.origin.is_none() => {
            cell.clone()
        }
        (cell, _) | (_, cell) if cell.is_bound() == Holds::Yes => cell.clone(),
        (one, other) => Cell::one_of(one.freedoms(), [one.clone(), other.clone()]),
    });
    Row { cells: cells.collect(), doubt: left.doubt | right.doubt }
}

impl<'d> Evaluator<'d> {
    pub(super) fn compatible(&mut self, left: &Row, right: &Row) -> Holds {
        let mut holds = Holds::Yes;
        for (one, other) in left.cells.iter().zip(&right.cells) {
            if !one.is_unbound() && !other.is_unbound() {
                holds = holds.and(self.reading.same(one, other).or(!one.is_bound()).or(!other.is_bound()));
                if holds == Holds::No {
                    break;
                }
            }
        }
        holds
    }

    fn satisfies(&mut self, row: &Row, conditions: &[Expression], graph: &Merge<'d>) -> Evaluated<Holds> {
        conditions.iter().try_fold(Holds::Yes, |holds, condition| match holds {
            Holds::No => Ok(holds),
            _ => Ok(holds.and(self.truth(condition, row, graph)?.holds())),
        })
    }

    pub(super) fn filter(
        &mut self,
        table: Cow<Table>,
        conditions: &[Expression],
        graph: &Merge<'d>,
    ) -> Evaluated<Table> {
        keep_rows(table, |row| self.satisfies(row, conditions, graph))
    }

    pub(super) fn join(&mut self, left: &Table, right: Table) -> Evaluated<Table> {
        if left.is_unit() || right.is_unit() {
            return Ok(if left.is_unit() { right } else { left.clone() });
        }
        let (partners, mut joined) = (Partners::new(left, &right), Table::default());
        for row in &left.rows {
            for partner in partners.of(row).map(|index| &right.rows[index]) {
                self.spend(1)?;
                let compatible = self.compatible(row, partner);
                if compatible != Holds::No {
                    joined.rows.extend(merge(row, partner).provided(compatible));
                }
            }
            self.check_size(joined.len())?;
        }
        Ok(self.with_copied_blanks_in_doubt(joined))
    }

    pub(super) fn left_join(
        &mut self,
        left: &Table,
        optional: &Optional,
        graph: &Merge<'d>,
    ) -> Evaluated<Table> {
        let right = self.evaluate(&optional.pattern, graph)?;
        let (partners, mut joined) = (Partners::new(left, &right), Table::default());
        for row in &left.rows {
            let (mut is_extended, first) = (Holds::No, joined.len());
            for partner in partners.of(row).map(|index| &right.rows[index]) {
                self.spend(1)?;
                let compatible = self.compatible(row, partner);
                if compatible != Holds::No {
                    let merged = merge(row, partner);
                    let holds = compatible.and(self.satisfies(&merged, &optional.conditions, graph)?);
                    is_extended = is_extended.or(holds.and(partner.is_present()));
                    joined.rows.extend(merged.provided(holds));
                }
            }
            match (is_extended, &mut joined.rows[first..]) {
                (Holds::Yes, _) => {}
                // With or without its one partner, the row is there.
                (Holds::Maybe(freedoms), [only]) => {
                    *only = Row { doubt: row.doubt, ..only.or(row, freedoms) }
                }
                _ => joined.rows.extend(row.clone().provided(!is_extended)),
            }
            self.check_size(joined.len())?;
        }
        Ok(self.with_copied_blanks_in_doubt(joined))
    }

    /// BNODE() is new for each "query solution" (§17.4.2.9), and stores that evaluate one side of a join
    /// for each row of the other take that for the joined solution.
    fn with_copied_blanks_in_doubt(&mut self, mut table: Table) -> Table {
        if self.fresh_values == 0 || !self.reading.is_open(Freedom::Fresh) {
            return table;
        }
        let is_made = |cell: &&Cell| cell.datum().is_some_and(|datum| datum.has_fresh_blank());
        let mut copies = FxHashMap::<(Slot, Cell), usize>::default();
        for row in &table.rows {
            let made = row.cells.iter().enumerate().filter(|(_, cell)| is_made(cell));
            made.for_each(|(slot, cell)| *copies.entry((slot, cell.clone())).or_default() += 1);
        }
        for (slot, cell) in table.rows.iter_mut().flat_map(|row| row.cells.iter_mut().enumerate()) {
            let is_copied = is_made(&&*cell) && copies[&(slot, cell.clone())] > 1;
            if let Some(datum) = cell.datum()
                && is_copied
            {
                *cell = self.reading.shaped(Freedom::Fresh, TermRange::Relabelled, (**datum).clone());
            }
        }
        table
    }

    pub(super) fn minus(&mut self, left: Cow<Table>, right: &Table) -> Evaluated<Table> {
        let partners = Partners::new(&left, right);
        keep_rows(left, |row| {
            let mut is_removed = Holds::No;
            for partner in partners.of(row).map(|index| &right.rows[index]) {
                self.spend(1)?;
                let both_bound =
                    row.cells.iter().zip(&partner.cells).map(|(a, b)| a.is_bound().and(b.is_bound()));
                let mut overlaps = both_bound.fold(Holds::No, Holds::or);
                // Stores that pass the outer row into EXISTS find its variables on both sides.
                if overlaps != Holds::Yes && !self.substitution.cells.is_empty() {
                    overlaps = overlaps.or(self.reading.whether(Freedom::Exists, false));
                }
                is_removed =
                    is_removed.or(overlaps.and(self.compatible(row, partner)).and(partner.is_present()));
                if is_removed == Holds::Yes {
                    break;
                }
            }
            Ok(!is_removed)
        })
    }
}
