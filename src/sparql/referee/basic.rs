//! Basic graph patterns (§18.3).

use super::Freedom;
use super::algebra::{Link, TermPattern};
use super::cell::{Cell, Holds};
use super::evaluator::{Evaluated, Evaluator};
use super::index::{Fact, Merge};
use super::parts::bucket_of;
use super::table::{Row, Slot, Table};
use super::triple_term::triple_term;

fn cell_at<'a>(place: &'a TermPattern, row: &'a Row) -> &'a Cell {
    match place {
        TermPattern::Variable(slot) => row.get(*slot),
        TermPattern::Constant(cell) => cell,
    }
}

impl<'d> Evaluator<'d> {
    pub(super) fn match_basic(&mut self, links: &[Link], graph: &Merge<'d>) -> Evaluated<Table> {
        let (mut table, mut pending): (_, Vec<&Link>) = (Table::unit(), links.iter().collect());
        while let Some(row) = table.rows.first()
            && !pending.is_empty()
        {
            // The patterns are a set. Taking one that meets the rows so far avoids needless cross products.
            let is_joined = |end: &TermPattern| matches!(end, TermPattern::Variable(slot) if !row.get(*slot).is_unbound());
            let is_ready = |link: &&Link| match link {
                Link::Parts(slot, parts) => {
                    !row.get(*slot).is_unbound()
                        || parts.iter().all(|part| !cell_at(&self.resolve(part), row).is_unbound())
                }
                _ => false,
            };
            let meets = |link: &&Link| match link {
                Link::Triple([subject, _, object]) | Link::Path(subject, _, object) => {
                    is_joined(subject) || is_joined(object)
                }
                Link::Parts(..) => false,
            };
            let next = pending.iter().position(is_ready).or_else(|| pending.iter().position(meets));
            table = match pending.remove(next.unwrap_or(0)) {
                Link::Parts(slot, parts) => {
                    self.match_parts(table, *slot, parts.each_ref().map(|part| self.resolve(part)))?
                }
                Link::Triple(places) => {
                    self.match_triple(table, places.each_ref().map(|place| self.resolve(place)), graph)?
                }
                Link::Path(subject, route, object) => {
                    let matches =
                        self.match_path([self.resolve(subject), self.resolve(object)], route, graph)?;
                    self.join(&table, matches)?
                }
            };
            if let Some(part) = self.part.take() {
                table.rows.retain(|row| part.contains(&bucket_of(row)));
            }
        }
        Ok(table)
    }

    fn match_triple(
        &mut self,
        table: Table,
        places: [TermPattern; 3],
        graph: &Merge<'d>,
    ) -> Evaluated<Table> {
        let mut matched = Table::default();
        for row in &table.rows {
            let known = places.each_ref().map(|place| cell_at(place, row));
            for fact in
                graph.candidates(known.map(|cell| if cell.is_unbound() { None } else { cell.class() }))
            {
                self.spend(1)?;
                matched.rows.extend(self.unify(row, &places, fact));
            }
            self.check_size(matched.len())?;
        }
        Ok(matched)
    }

    /// Takes a triple term apart, or puts it together so that the triple around it can be looked up.
    fn match_parts(&mut self, table: Table, slot: Slot, places: [TermPattern; 3]) -> Evaluated<Table> {
        self.spend(table.len())?;
        let mut matched = Table::default();
        for row in &table.rows {
            let whole = row.get(slot);
            if whole.is_unbound() {
                let made = triple_term(places.each_ref().map(|place| cell_at(place, row)));
                matched.rows.extend((!made.is_unbound()).then(|| row.clone().with(slot, made)));
            } else if let Some(parts) = whole.example().and_then(|datum| datum.parts()) {
                matched.rows.extend(self.unify(row, &places, parts));
            }
        }
        Ok(matched)
    }

    /// The row with the variables of `places` bound to the terms of `fact`, if it can agree with them.
    fn unify(&mut self, row: &Row, places: &[TermPattern; 3], fact: &Fact) -> Option<Row> {
        let mut holds = Holds::Yes;
        for (place, datum) in places.iter().zip(fact) {
            holds = holds.and(match cell_at(place, row) {
                Cell::Unbound => Holds::Yes,
                Cell::Bound(wanted) => self.reading.same_datum(wanted, datum),
                cell => self.reading.same(cell, &Cell::Bound(datum.clone())),
            });
        }
        (holds != Holds::No).then(|| self.bind(row.clone(), places, fact)?.provided(holds))?
    }

    fn bind(&mut self, mut row: Row, places: &[TermPattern; 3], fact: &Fact) -> Option<Row> {
        for (place, datum) in places.iter().zip(fact) {
            let TermPattern::Variable(slot) = *place else { continue };
            let (known, found) = (row.get(slot), Cell::Bound(datum.clone()));
            if known.is_unbound() {
                row.set(slot, found);
            } else if *known != found {
                // The variable stands twice in the triple, or the store matches by value and may keep either term.
                let same = self.reading.same(known, &found);
                let either = Cell::one_of(Freedom::Rewriting, [known.clone(), found]);
                row = row.provided(same)?.with(slot, either);
            }
        }
        Some(row)
    }
}
