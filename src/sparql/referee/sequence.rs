//! A level of a query from its pattern on: §18.2.4, then OrderBy, Project, Distinct, Reduced and Slice.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::algebra::Select;
use super::cell::{Cell, Holds, Range as CellRange};
use super::evaluator::{Evaluated, Evaluator};
use super::index::Merge;
use super::order::{Directions, Relation, SortKeys};
use super::table::{Row, Slot, Table};
use super::{Freedom, Freedoms};
use crate::sparql::syntax::Duplicates;

/// Comparing every pair of sort keys is quadratic; beyond this many, a partial order places no row.
const MOST_PAIRED_KEYS: usize = 3000;

/// A projected row, and where it can stand.
#[derive(Clone, Debug)]
pub struct Ranked {
    pub cells: Vec<Cell>,
    /// The freedoms by which it may be absent before any slice.
    pub doubt: Freedoms,
    pub keys: SortKeys,
    /// The positions that some lawful order gives it.
    pub places: Range<usize>,
}

/// All the rows in the preferred order, and the slice that is asked for.
#[derive(Clone, Debug, Default)]
pub struct Sequence {
    pub rows: Vec<Ranked>,
    pub directions: Directions,
    pub window: Range<usize>,
    /// Whether each row's places say all that there is to say about the order.
    pub is_settled_by_places: bool,
}

impl Sequence {
    /// Whether the slice takes this row, if it is there.
    pub fn takes(&self, row: &Ranked, freedom: Freedom) -> Holds {
        if row.places.end <= self.window.start
            || row.places.start >= self.window.end
            || self.window.is_empty()
        {
            Holds::No
        } else if self.window.start <= row.places.start && row.places.end <= self.window.end {
            Holds::Yes
        } else {
            Holds::Maybe(freedom.into())
        }
    }

    /// How many rows the slice has, at least and at most.
    pub fn sizes(&self) -> (usize, usize) {
        let size = |rows: usize| rows.min(self.window.end).saturating_sub(self.window.start);
        (size(self.rows.iter().filter(|row| row.doubt.is_empty()).count()), size(self.rows.len()))
    }

    /// The slice of the preferred order, without the rows that are in doubt.
    pub(super) fn preferred(&self) -> impl Iterator<Item = &Ranked> {
        self.rows.iter().filter(|row| row.doubt.is_empty()).take(self.window.end).skip(self.window.start)
    }
}

impl<'d> Evaluator<'d> {
    /// `rows` are those of the pattern, if they are known already.
    pub(super) fn sequence(
        &mut self,
        select: &Select,
        rows: Option<Table>,
        graph: &Merge<'d>,
    ) -> Evaluated<Sequence> {
        let mut table = rows.map_or_else(|| self.evaluate(&select.pattern, graph), Ok)?;
        if let Some(grouping) = &select.grouping {
            table = self.group(table, grouping, graph)?;
        }
        if !select.having.is_empty() {
            table = self.filter(Cow::Owned(table), &select.having, graph)?;
        }
        table = self.join_values_and_extend(table, select, graph)?;
        self.reading.shuffle(&mut table.rows);
        let directions = Directions(select.order.iter().map(|(_, descends)| *descends).collect());
        let mut rows = Vec::with_capacity(table.len());
        for row in &table.rows {
            let keys = select
                .order
                .iter()
                .map(|(key, _)| self.value(key, row, graph))
                .collect::<Evaluated<Vec<_>>>()?;
            let keys = if keys.is_empty() { Vec::new() } else { vec![keys] };
            rows.push(Ranked { cells: row.pick(&select.columns), doubt: row.doubt, keys, places: 0..0 });
        }
        for key in 0..select.order.len() {
            if self.loses_order(rows.iter().map(|row| &row.keys[0][key])) {
                // An order that is not total also spoils the later keys.
                let later = rows.iter_mut().flat_map(|row| &mut row.keys[0][key..]);
                later.for_each(|cell| *cell = Cell::free(Freedom::Slice, CellRange::Anything));
            }
        }
        if !directions.is_empty() {
            self.confuse_equal_values(&mut rows)?;
            rows.sort_by(|left, right| directions.total(&left.keys[0], &right.keys[0]));
            self.swap_unordered_rows(&mut rows, &directions);
        }
        if select.duplicates != Duplicates::Kept {
            rows = self.deduplicate(rows, select.duplicates)?;
        }
        let window =
            select.offset..select.limit.map_or(usize::MAX, |limit| select.offset.saturating_add(limit));
        Ok(Sequence { rows, directions, window, is_settled_by_places: true })
    }

    /// Only under hooks.
    fn confuse_equal_values(&mut self, rows: &mut [Ranked]) -> Evaluated<()> {
        let Some(hooks) = self.hooks else { return Ok(()) };
        for column in 0..rows.first().map_or(0, |row| row.cells.len()) {
            let mut classes = FxHashMap::<u64, Vec<Cell>>::default();
            for cell in rows.iter().map(|row| &row.cells[column]) {
                let Some(class) = cell.datum().map(|datum| classes.entry(datum.class).or_default()) else {
                    continue;
                };
                class.extend((!class.contains(cell)).then(|| cell.clone()));
            }
            for cell in rows.iter_mut().map(|row| &mut row.cells[column]) {
                let Some(datum) = cell.datum().cloned() else { continue };
                self.spend(classes[&datum.class].len())?;
                let is_twin = |other: &&Cell| {
                    other.datum().is_some_and(|it| it.term != datum.term && it.same_value(&datum))
                };
                let twins: Vec<Cell> = classes[&datum.class].iter().filter(is_twin).cloned().collect();
                if !twins.is_empty() && hooks.confuses_equal_values() {
                    *cell = self.reading.choose(Freedom::Rewriting, [vec![cell.clone()], twins].concat());
                }
            }
        }
        Ok(())
    }

    /// 1.1 joins trailing VALUES before the SELECT expressions; a raised erratum would join them after.
    fn join_values_and_extend(
        &mut self,
        table: Table,
        select: &Select,
        graph: &Merge<'d>,
    ) -> Evaluated<Table> {
        let Some(values) = &select.values else { return self.extend(table, select, graph) };
        let is_contested = !select.extensions.is_empty();
        let is_open = is_contested && self.reading.doubts(Freedom::TrailingValues);
        let mut late = None;
        if is_open || is_contested && self.reading.pick(2) == 1 {
            let first_fresh = self.fresh_values;
            let extended = self.extend(table.clone(), select, graph)?;
            late = Some(self.join_values(&extended, values, &select.unselected_keys)?);
            self.fresh_values = if is_open { first_fresh } else { self.fresh_values };
        }
        if let Some(late) = late.take_if(|_| !is_open) {
            return Ok(late);
        }
        let joined = self.join_values(&table, values, &select.unselected_keys)?;
        let early = self.extend(joined, select, graph)?;
        Ok(late.into_iter().fold(early, |early, late| early.or(late, Freedom::TrailingValues)))
    }

    /// Engines let VALUES restrict any group key, but by the letter of §18.2.4.1 a key has no name after grouping.
    fn join_values(&mut self, table: &Table, values: &Table, unselected_keys: &[Slot]) -> Evaluated<Table> {
        let is_contested = !unselected_keys.is_empty();
        let without_keys = || {
            let unbind = |row: Row, key: &Slot| row.with(*key, Cell::Unbound);
            values.rows.iter().map(|row| unselected_keys.iter().fold(row.clone(), unbind)).collect()
        };
        if is_contested && self.reading.doubts(Freedom::TrailingValues) {
            let unrestricted = self.join(table, without_keys())?;
            return Ok(self.join(table, values.clone())?.or(unrestricted, Freedom::TrailingValues));
        }
        let hides_keys = is_contested && self.reading.pick(2) == 1;
        self.join(table, if hides_keys { without_keys() } else { values.clone() })
    }

    fn extend(&mut self, mut table: Table, select: &Select, graph: &Merge<'d>) -> Evaluated<Table> {
        if select.extensions.is_empty() {
            return Ok(table);
        }
        // Whether BNODE("a") is one node for two equal solutions is left open.
        let mut copies = FxHashMap::<Vec<Cell>, usize>::default();
        if select.names_blanks && self.reading.is_open(Freedom::Fresh) {
            let slots = self.slots.iter().filter(|(var, _)| !var.name().starts_with(['#', '_']));
            let mut visible: Vec<_> = slots.map(|(_, slot)| *slot).collect();
            visible.sort_unstable();
            table.rows.iter().for_each(|row| *copies.entry(row.pick(&visible)).or_default() += 1);
        }
        let is_well_defined = copies.values().all(|count| *count == 1);
        for row in &mut table.rows {
            self.named_blanks = is_well_defined.then(FxHashMap::default);
            for (slot, expression) in &select.extensions {
                let value = self.value(expression, row, graph)?;
                // Trailing VALUES may have bound the variable, and Extend is then undefined.
                let value = match row.get(*slot) {
                    Cell::Unbound => value,
                    _ => self.reading.anything(Freedom::TrailingValues, value),
                };
                row.set(*slot, value);
            }
        }
        self.named_blanks = None;
        Ok(table)
    }

    /// Moves to another lawful order, when choosing at random.
    fn swap_unordered_rows(&mut self, rows: &mut [Ranked], directions: &Directions) {
        for _ in 0..if self.reading.is_random() { 8 * rows.len() } else { 0 } {
            let place = self.reading.pick(rows.len());
            if let [first, second, ..] = &mut rows[place..]
                && directions.relation(&first.keys, &second.keys) != Relation::Before
            {
                std::mem::swap(first, second);
            }
        }
    }

    pub(super) fn deduplicate(
        &mut self,
        ranked: Vec<Ranked>,
        duplicates: Duplicates,
    ) -> Evaluated<Vec<Ranked>> {
        let rows: Vec<Row> =
            ranked.iter().map(|row| Row { cells: row.cells.clone(), doubt: row.doubt }).collect();
        let mut kept = Vec::new();
        for class in self.classes(&rows)? {
            let sharing = class.members.iter().chain(class.neighbours.iter().map(|(index, _)| index));
            let mut keys: SortKeys = sharing.flat_map(|index| ranked[*index].keys.iter().cloned()).collect();
            keys.dedup();
            let first = Ranked { doubt: class.doubt, keys, ..ranked[class.members[0]].clone() };
            let copies = if duplicates == Duplicates::Reduced { &class.members[1..] } else { &[] };
            for copy in copies {
                self.spend(first.keys.len())?;
                let stays = self.reading.whether(Freedom::Reduced, false).doubt();
                kept.extend(stays.map(|doubt| {
                    (*copy, Ranked { doubt: doubt | ranked[*copy].doubt | first.doubt, ..first.clone() })
                }));
            }
            kept.push((class.members[0], first));
        }
        kept.sort_by_key(|(index, _)| *index);
        Ok(kept.into_iter().map(|(_, row)| row).collect())
    }

    /// A row stands after all that surely precede it, and before all that surely follow it.
    pub(super) fn place_rows(&mut self, sequence: &mut Sequence) -> Evaluated<()> {
        let Sequence { rows, directions, .. } = sequence;
        let count = rows.len();
        let is_tie = |a: &Ranked, b: &Ranked| {
            directions.is_empty() || directions.relation(&a.keys, &b.keys) == Relation::Same
        };
        let mut ties: Vec<&mut [Ranked]> = rows.chunk_by_mut(is_tie).collect();
        let sure: Vec<usize> =
            ties.iter().map(|tie| tie.iter().filter(|row| row.doubt.is_empty()).count()).collect();
        let relation = |a: &[Ranked], b: &[Ranked]| directions.relation(&a[0].keys, &b[0].keys);
        let is_chain = ties.windows(2).all(|pair| relation(pair[0], pair[1]) == Relation::Before);
        let mut places = vec![0..count; ties.len()];
        if is_chain {
            let (mut start, mut end) = (0, 0);
            for (index, tie) in ties.iter().enumerate() {
                end += tie.len();
                places[index] = start..end;
                start += sure[index];
            }
        } else if ties.len() <= MOST_PAIRED_KEYS {
            self.spend(ties.len() * ties.len() / 8)?;
            for (one, other) in (0..ties.len()).flat_map(|one| (0..one).map(move |other| (one, other))) {
                let (earlier, later) = match relation(ties[one], ties[other]) {
                    Relation::Before => (one, other),
                    Relation::After => (other, one),
                    _ => continue,
                };
                places[later].start += sure[earlier];
                places[earlier].end -= ties[later].len();
            }
        }
        for (tie, places) in ties.iter_mut().zip(places) {
            tie.iter_mut().for_each(|row| row.places = places.clone());
        }
        sequence.is_settled_by_places = is_chain && sure.iter().sum::<usize>() == count;
        Ok(())
    }

    /// ToMultiSet of a level: its order is lost, but for what the slice made of it.
    pub(super) fn subquery(
        &mut self,
        select: &Select,
        rows: Option<Table>,
        graph: &Merge<'d>,
    ) -> Evaluated<Table> {
        // A variable that is not projected is another variable than the outer one of its name (§12).
        let mut inner = self.substitution.clone();
        inner
            .cells
            .iter_mut()
            .enumerate()
            .filter(|(slot, _)| !select.columns.contains(slot))
            .for_each(|(_, cell)| *cell = Cell::Unbound);
        let outer = std::mem::replace(&mut self.substitution, inner);
        let sequence = self.sequence(select, rows, graph);
        self.substitution = outer;
        let rows = self.slice(sequence?)?.into_iter().map(|row| {
            let start = Row { cells: Vec::new(), doubt: row.doubt };
            select.columns.iter().zip(row.cells).fold(start, |row, (slot, cell)| row.with(*slot, cell))
        });
        Ok(rows.collect())
    }

    fn slice(&mut self, mut sequence: Sequence) -> Evaluated<Vec<Ranked>> {
        if sequence.window.start == 0 && sequence.window.end >= sequence.rows.len() {
            return Ok(sequence.rows);
        }
        if !self.reading.is_open(Freedom::InnerSlice) {
            return Ok(sequence.preferred().cloned().collect());
        }
        self.place_rows(&mut sequence)?;
        let unsure: Freedoms = sequence.rows.iter().map(|row| row.doubt).collect();
        let candidates = sequence.rows.iter().map(|row| (row, sequence.takes(row, Freedom::InnerSlice)));
        let (taken, contested): (Vec<_>, Vec<_>) =
            candidates.filter(|(_, takes)| *takes != Holds::No).partition(|(_, takes)| *takes == Holds::Yes);
        let (least, most) = sequence.sizes();
        let taken_surely = taken.iter().filter(|(row, _)| row.doubt.is_empty()).count();
        let (must_add, may_add) = (least.saturating_sub(taken.len()), most.saturating_sub(taken_surely));
        let mut copies = FxHashMap::<&[Cell], (usize, usize)>::default();
        contested.iter().for_each(|(row, _)| copies.entry(&row.cells).or_default().0 += 1);
        let mut rows: Vec<Ranked> = taken.iter().map(|(row, _)| (*row).clone()).collect();
        for (row, _) in &contested {
            // Of equal rows, as many are sure as the others cannot make room for.
            let (total, used) = copies.entry(&row.cells).or_default();
            *used += 1;
            if *used + (contested.len() - *total) <= must_add {
                rows.push(Ranked { doubt: Freedoms::NONE, ..(*row).clone() });
            } else if *used <= may_add {
                self.reading.doubts(Freedom::InnerSlice);
                rows.push(Ranked { doubt: unsure | Freedom::InnerSlice, ..(*row).clone() });
            }
        }
        Ok(rows)
    }
}
