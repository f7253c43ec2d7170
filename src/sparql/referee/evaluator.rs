//! The state of one evaluation, and the evaluation of patterns (§18.6).

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::algebra::{Operator, Pattern, TermPattern};
use super::cell::{Cell, Holds};
use super::datum::{Datum, ValueOrigin, hash_of};
use super::hooks::Hooks;
use super::index::{Database, GraphView, Index, Merge};
use super::quirks::Fate;
use super::reading::Reading;
use super::table::{Row, Slot, Table};
use super::triple_term::triple_term;
use super::{Budget, Freedom, Quirks, Undecided};
use crate::sparql::syntax::{DatasetClause, Edition, Iri, Term, Triple, Var};

pub(super) type Evaluated<T> = Result<T, Undecided>;

pub(super) struct Evaluator<'d> {
    pub database: &'d Database,
    pub view: GraphView<'d>,
    pub quirks: &'d Quirks,
    pub hooks: Option<&'d dyn Hooks>,
    pub reading: Reading,
    pub budget: Budget,
    pub base: Option<Iri>,
    /// Decides which reading is preferred where the editions differ.
    pub edition: Edition,
    /// The lexical form of NOW().
    pub clock: &'d str,
    pub slots: FxHashMap<Var, Slot>,
    pub reads_named_graphs: bool,
    /// Whether `SELECT *` leaves out the variables that only its trailing VALUES names.
    pub narrows_stars: bool,
    /// The buckets whose matches of the first triple pattern are taken, if not all.
    pub part: Option<std::ops::Range<usize>>,
    /// What the enclosing EXISTS put in the place of variables.
    pub substitution: Row,
    /// The nodes that BNODE has made of strings for the current solution, where that is well defined.
    pub named_blanks: Option<FxHashMap<String, Cell>>,
    pub fresh_values: u64,
    /// Made once, since they are the commonest values.
    booleans: Option<[Cell; 2]>,
}

/// NOW() unless a clock is given, so that one seed always gives the same findings.
pub(super) const FIXED_CLOCK: &str = "2026-01-01T00:00:00Z";

impl<'d> Evaluator<'d> {
    pub fn new(
        database: &'d Database,
        clause: &DatasetClause,
        quirks: &'d Quirks,
        reading: Reading,
        budget: Budget,
    ) -> Self {
        Evaluator {
            database,
            view: database.view(clause),
            quirks,
            reading,
            budget,
            hooks: None,
            base: None,
            edition: Edition::V1_1,
            clock: FIXED_CLOCK,
            slots: FxHashMap::default(),
            reads_named_graphs: false,
            narrows_stars: false,
            part: None,
            substitution: Row::default(),
            named_blanks: None,
            fresh_values: 0,
            booleans: None,
        }
    }

    pub fn with_hooks(mut self, hooks: Option<&'d dyn Hooks>) -> Self {
        if self.view.default.has_several_graphs() && hooks.is_some_and(Hooks::concatenates_graphs) {
            self.view.default.keep_copies();
        }
        Evaluator { hooks, ..self }
    }

    /// Whether the hooks free the order of these values.
    pub fn loses_order<'a>(&self, cells: impl Iterator<Item = &'a Cell>) -> bool {
        self.hooks.is_some_and(|hooks| {
            // A cell that may hold any term may hold a literal that compares with no other.
            let unknown = Datum::new(Term::typed("", "urn:rd2:unknown"));
            let data = cells.flat_map(Cell::alternatives).filter_map(|cell| match cell.is_anything() {
                true => Some(&unknown),
                false => cell.datum().map(|datum| &**datum),
            });
            hooks.loses_order(&data.collect::<Vec<_>>())
        })
    }

    pub fn spend(&mut self, steps: usize) -> Evaluated<()> {
        let left = self.budget.steps.checked_sub(steps as u64);
        self.budget.steps = left.unwrap_or(0);
        left.map(drop).ok_or(Undecided::OverBudget)
    }

    pub fn check_size(&self, rows: usize) -> Evaluated<()> {
        if rows > self.budget.rows { Err(Undecided::OverBudget) } else { Ok(()) }
    }

    pub fn boolean(&mut self, truth: bool) -> Cell {
        let origin = ValueOrigin { freedom: Freedom::Spelling, source: 0 };
        let both = || [false, true].map(|truth| self.reading.spell(Datum::of_boolean(truth), origin));
        self.booleans.get_or_insert_with(both)[usize::from(truth)].clone()
    }

    /// One made from a digit need not be spelled as other computed booleans are.
    pub fn boolean_or_digit(&mut self, truth: bool, is_from_digit: bool) -> Cell {
        if !is_from_digit {
            return self.boolean(truth);
        }
        self.reading.spell(Datum::of_boolean(truth), ValueOrigin { freedom: Freedom::Spelling, source: 1 })
    }

    /// A term written in the query, which a store that rewrites literals may rewrite too.
    pub fn constant(&mut self, datum: Datum) -> Cell {
        if let Some(parts) = datum.parts().filter(|_| datum.term.as_triple().is_some_and(Triple::is_legal)) {
            return triple_term(parts.each_ref().map(|part| self.constant(Datum::clone(part))).each_ref());
        }
        let origin =
            |datum: &Datum| ValueOrigin { freedom: Freedom::Rewriting, source: hash_of(&datum.term) };
        match self.quirks.fate_of(&datum) {
            // A store that reads the sign as an operator computes this number.
            Fate::Kept if is_signed_and_out_of_range(&datum) => {
                self.reading.anything(Freedom::Overflow, datum.into())
            }
            Fate::Kept => datum.into(),
            Fate::Respelled => self.reading.spell(datum.clone(), origin(&datum)),
            Fate::Unknown => self.reading.anything(Freedom::Rewriting, datum.into()),
            Fate::Retyped(types) => {
                let retyped = types.iter().filter(|xsd| Some(**xsd) != datum.xsd()).filter_map(|xsd| {
                    let number = datum.number()?.cast(xsd.family()).filter(|number| number.fits(*xsd))?;
                    Some(Datum::of_number_as(number, *xsd))
                });
                let options = std::iter::once(datum.clone()).chain(retyped);
                let options = options.map(|option| self.reading.spell(option, origin(&datum))).collect();
                self.reading.choose(Freedom::Rewriting, options)
            }
        }
    }

    pub fn fresh_blank(&mut self) -> Datum {
        loop {
            self.fresh_values += 1;
            let blank = Term::blank(format!("new{}", self.fresh_values));
            if !self.database.has_blank(&blank) {
                return Datum {
                    origin: Some(ValueOrigin { freedom: Freedom::Fresh, source: 0 }),
                    ..Datum::new(blank)
                };
            }
        }
    }

    /// The constant that stands in this place, written there or substituted by EXISTS; else its variable.
    pub fn resolve(&self, place: &TermPattern) -> TermPattern {
        match place {
            TermPattern::Variable(slot) if !self.substitution.get(*slot).is_unbound() => {
                TermPattern::Constant(self.substitution.get(*slot).clone())
            }
            _ => place.clone(),
        }
    }

    pub fn evaluate(&mut self, pattern: &Pattern, graph: &Merge<'d>) -> Evaluated<Table> {
        self.spend(1)?;
        let table = match pattern {
            Pattern::Basic(links) => self.match_basic(links, graph)?,
            Pattern::Group(operators) => operators
                .iter()
                .try_fold(Table::unit(), |table, operator| self.apply(Cow::Owned(table), operator, graph))?,
            Pattern::Union(branches) => {
                let mut table = Table::default();
                for branch in branches {
                    table.rows.extend(self.evaluate(branch, graph)?.rows);
                    self.check_size(table.len())?;
                }
                table
            }
            Pattern::Graph(name, pattern) => self.evaluate_graph(&self.resolve(name), pattern)?,
            Pattern::Values(table) => {
                self.spend(table.len())?;
                self.agreeing_with_substitution(table.clone())
            }
            Pattern::Select(select) => {
                let table = self.subquery(select, None, graph)?;
                self.agreeing_with_substitution(table)
            }
        };
        self.check_size(table.len())?;
        Ok(table)
    }

    pub fn apply(&mut self, table: Cow<Table>, operator: &Operator, graph: &Merge<'d>) -> Evaluated<Table> {
        match operator {
            Operator::Join(pattern) => {
                let right = self.evaluate(pattern, graph)?;
                self.join(&table, right)
            }
            Operator::LeftJoin(optional, None) => self.left_join(&table, optional, graph),
            Operator::LeftJoin(optional, Some(other_reading)) => {
                if !self.reading.doubts(Freedom::NestedFilter) {
                    let reading = [optional, other_reading][self.reading.pick(2)];
                    return self.left_join(&table, reading, graph);
                }
                let preferred = self.left_join(&table, optional, graph)?;
                Ok(preferred.or(self.left_join(&table, other_reading, graph)?, Freedom::NestedFilter))
            }
            Operator::Minus(pattern) => {
                let right = self.evaluate(pattern, graph)?;
                self.minus(table, &right)
            }
            Operator::Extend(slot, expression) => {
                let extended = table.into_owned().rows.into_iter().map(|row| {
                    let value = self.value(expression, &row, graph)?;
                    Ok(row.with(*slot, value))
                });
                let table = extended.collect::<Evaluated<_>>()?;
                Ok(self.agreeing_with_substitution(table))
            }
            Operator::Filter(condition) => self.filter(table, std::slice::from_ref(condition), graph),
            Operator::Lateral(operator) => self.apply_to_each_row(&table, operator, graph),
        }
    }

    fn apply_to_each_row(
        &mut self,
        table: &Table,
        operator: &Operator,
        graph: &Merge<'d>,
    ) -> Evaluated<Table> {
        let mut joined = Table::default();
        for row in &table.rows {
            let bound = row.cells.iter().enumerate().filter(|(_, cell)| !cell.is_unbound());
            let substitution =
                bound.fold(self.substitution.clone(), |outer, (slot, cell)| outer.with(slot, cell.clone()));
            let enclosing = std::mem::replace(&mut self.substitution, substitution);
            let rows = self.apply(Cow::Owned(Table { rows: vec![row.clone()] }), operator, graph);
            self.substitution = enclosing;
            joined.rows.extend(rows?.rows);
            self.check_size(joined.len())?;
        }
        Ok(joined)
    }

    /// The pattern runs in each graph with the name unbound, and is then joined with the name.
    fn evaluate_graph(&mut self, name: &TermPattern, pattern: &Pattern) -> Evaluated<Table> {
        let mut table = Table::default();
        let named: Vec<(&Iri, &'d Index)> = self.view.named.clone();
        self.spend(named.len())?;
        for (iri, graph) in named {
            let this_name = Cell::Bound(Arc::new(Datum::new(iri.clone().into())));
            let (row, is_meant) = match name {
                TermPattern::Variable(slot) => (Row::default().with(*slot, this_name), Holds::Yes),
                TermPattern::Constant(constant) => (Row::default(), self.reading.same(constant, &this_name)),
            };
            let Some(row) = row.provided(is_meant) else { continue };
            let exists = if graph.facts().is_empty() {
                self.reading.whether(Freedom::EmptyGraph, true)
            } else {
                Holds::Yes
            };
            let Some(row) = row.provided(exists) else { continue };
            let inner = self.evaluate(pattern, &Merge::of(graph))?;
            table.rows.extend(self.join(&inner, Table { rows: vec![row] })?.rows);
            self.check_size(table.len())?;
        }
        Ok(table)
    }

    /// Where EXISTS cannot substitute a term for a variable, the rows must at least agree with it.
    fn agreeing_with_substitution(&mut self, table: Table) -> Table {
        if self.substitution.cells.is_empty() {
            return table;
        }
        let substitution = self.substitution.clone();
        let agreeing = |row: Row| {
            let agrees = self.compatible(&row, &substitution);
            row.provided(agrees)
        };
        table.rows.into_iter().filter_map(agreeing).collect()
    }
}

fn is_signed_and_out_of_range(datum: &Datum) -> bool {
    datum.beyond_requirements() == Some(Freedom::Overflow)
        && datum.term.as_literal().is_some_and(|literal| literal.lexical.starts_with(['-', '+']))
}
