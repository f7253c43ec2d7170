//! Conditions and the functional forms (§17.2, §17.4.1), which do not simply evaluate all their arguments.

use super::algebra::{Exists, Expression};
use super::cell::{Cell, Holds, Range};
use super::datum::Value;
use super::evaluator::{Evaluated, Evaluator};
use super::functions::{Callee, effective_boolean};
use super::index::Merge;
use super::table::Row;
use super::{Freedom, Freedoms};
use crate::sparql::syntax::{BinaryOp, Xsd};

/// Which of true, false and error a condition may come to.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Truth {
    yes: bool,
    no: bool,
    error: bool,
    freedoms: Freedoms,
}

impl Truth {
    const ERROR: Truth = Truth { yes: false, no: false, error: true, freedoms: Freedoms::NONE };

    fn of(holds: Holds) -> Truth {
        Truth {
            yes: holds != Holds::No,
            no: holds != Holds::Yes,
            error: false,
            freedoms: holds.doubt().unwrap_or_default(),
        }
    }

    fn anything(freedoms: Freedoms) -> Truth {
        Truth { yes: true, no: true, error: true, freedoms }
    }

    /// One that can come to only one thing rests on no freedom.
    fn settled(self) -> Truth {
        let is_settled = u8::from(self.yes) + u8::from(self.no) + u8::from(self.error) == 1;
        if is_settled { Truth { freedoms: Freedoms::NONE, ..self } } else { self }
    }

    /// Covers both.
    fn union(self, other: Truth) -> Truth {
        let (yes, no, error) = (self.yes || other.yes, self.no || other.no, self.error || other.error);
        Truth { yes, no, error, freedoms: self.freedoms | other.freedoms }
    }

    fn not(self) -> Truth {
        Truth { yes: self.no, no: self.yes, ..self }
    }

    fn or(self, other: Truth) -> Truth {
        let error = self.error && (other.no || other.error) || other.error && self.no;
        Truth {
            yes: self.yes || other.yes,
            no: self.no && other.no,
            error,
            freedoms: self.freedoms | other.freedoms,
        }
        .settled()
    }

    /// Whether a filter keeps the row.
    pub fn holds(self) -> Holds {
        match (self.yes, self.no || self.error) {
            (false, _) => Holds::No,
            (true, false) => Holds::Yes,
            (true, true) => Holds::Maybe(self.freedoms),
        }
    }
}

impl<'d> Evaluator<'d> {
    fn lookup<'a>(&'a self, slot: usize, row: &'a Row) -> &'a Cell {
        Some(row.get(slot)).filter(|cell| !cell.is_unbound()).unwrap_or(self.substitution.get(slot))
    }

    /// Whether `&&` or `||` has an operand `"1"` or `"0"` of type boolean, which a store may hand back as it is.
    fn connects_a_digit(&self, expression: &Expression, row: &Row) -> bool {
        let is_digit =
            |cell: &Cell| cell.datum().is_some_and(|it| it.xsd() == Some(Xsd::Boolean) && it.is_digit());
        match expression {
            Expression::Or(operands) | Expression::And(operands) => {
                operands.iter().any(|operand| self.connects_a_digit(operand, row))
            }
            Expression::Variable(slot) => is_digit(self.lookup(*slot, row)),
            Expression::Constant(cell) => is_digit(cell),
            _ => false,
        }
    }

    pub(super) fn value(&mut self, expression: &Expression, row: &Row, graph: &Merge<'d>) -> Evaluated<Cell> {
        self.spend(1)?;
        Ok(match expression {
            Expression::Variable(slot) => self.lookup(*slot, row).clone(),
            Expression::Constant(cell) => cell.clone(),
            Expression::Call(operation, arguments) => {
                let arguments = arguments.iter().map(|argument| self.value(argument, row, graph));
                let arguments = arguments.collect::<Evaluated<smallvec::SmallVec<[Cell; 3]>>>()?;
                self.call(*operation, &arguments)?
            }
            Expression::If(parts) => {
                let [condition, then, otherwise] = &**parts;
                let (truth, mut options) = (self.truth(condition, row, graph)?, Vec::new());
                for (is_taken, branch) in [(truth.yes, then), (truth.no, otherwise)] {
                    options.extend(is_taken.then(|| self.value(branch, row, graph)).transpose()?);
                }
                options.extend(truth.error.then_some(Cell::Unbound));
                Cell::one_of(truth.freedoms, options)
            }
            Expression::Coalesce(candidates) => {
                let (mut options, mut freedoms) = (Vec::new(), Freedoms::NONE);
                for candidate in candidates {
                    let cell = self.value(candidate, row, graph)?;
                    options.extend(cell.alternatives().iter().filter(|option| !option.is_unbound()).cloned());
                    freedoms |= cell.freedoms();
                    if cell.is_bound() == Holds::Yes {
                        return Ok(Cell::one_of(freedoms, options));
                    }
                }
                Cell::one_of(freedoms, options.into_iter().chain([Cell::Unbound]))
            }
            _ => {
                let truth = self.truth(expression, row, graph)?;
                // A connective is an operator too, so an extension may give any term for its type error.
                let is_connective =
                    matches!(expression, Expression::Not(_) | Expression::Or(_) | Expression::And(_));
                if is_connective && truth.error && truth.freedoms.contains(Freedom::Extension) {
                    return Ok(Cell::free(truth.freedoms, Range::Anything));
                }
                let mut options = smallvec::SmallVec::<[Cell; 3]>::new();
                let is_digit = self.connects_a_digit(expression, row);
                options.extend(truth.yes.then(|| self.boolean_or_digit(true, is_digit)));
                options.extend(truth.no.then(|| self.boolean_or_digit(false, is_digit)));
                options.extend(truth.error.then_some(Cell::Unbound));
                if options.len() == 1 { options.remove(0) } else { Cell::one_of(truth.freedoms, options) }
            }
        })
    }

    pub(super) fn truth(
        &mut self,
        expression: &Expression,
        row: &Row,
        graph: &Merge<'d>,
    ) -> Evaluated<Truth> {
        self.spend(1)?;
        Ok(match expression {
            Expression::Not(inner) => self.truth(inner, row, graph)?.not(),
            Expression::Or(pair) => self.truth(&pair[0], row, graph)?.or(self.truth(&pair[1], row, graph)?),
            Expression::And(pair) => {
                self.truth(&pair[0], row, graph)?.not().or(self.truth(&pair[1], row, graph)?.not()).not()
            }
            Expression::Bound(slot) => Truth::of(self.lookup(*slot, row).is_bound()),
            Expression::Exists(exists) => Truth::of(self.exists(exists, row, graph)?),
            Expression::SameTerm(pair) => {
                let (left, right) = (self.value(&pair[0], row, graph)?, self.value(&pair[1], row, graph)?);
                match left.is_bound().and(right.is_bound()) {
                    Holds::No => Truth::ERROR,
                    Holds::Yes => Truth::of(self.reading.same(&left, &right)),
                    Holds::Maybe(freedoms) => Truth::anything(freedoms | left.freedoms() | right.freedoms()),
                }
            }
            Expression::In(needle, list) => {
                let (needle, mut found) = (self.value(needle, row, graph)?, Truth::of(Holds::No));
                for member in list {
                    let pair = [needle.clone(), self.value(member, row, graph)?];
                    let is_equal = self.call(Callee::Binary(BinaryOp::Equal), &pair)?;
                    found = found.or(self.effective_truth(&is_equal));
                }
                if list.is_empty() && needle.is_bound() != Holds::Yes {
                    let fails = self.reading.whether(Freedom::EmptyIn, false).and(!needle.is_bound());
                    found = Truth { yes: false, error: fails != Holds::No, ..Truth::of(fails) };
                }
                found
            }
            _ => {
                let value = self.value(expression, row, graph)?;
                self.effective_truth(&value)
            }
        })
    }

    fn effective_truth(&mut self, cell: &Cell) -> Truth {
        match cell {
            Cell::Unbound => Truth::ERROR,
            Cell::Bound(datum) => match datum.value {
                Value::Boolean(truth) => Truth::of(truth.into()),
                _ => {
                    let boolean = self.realize(effective_boolean(datum, self.edition), &mut |_| 0);
                    // An extension may give any term, and that one has a truth value in turn.
                    self.effective_truth(&boolean)
                }
            },
            Cell::Free(doubt) => match &doubt.range {
                Range::OneOf(options) => {
                    let start = Truth { freedoms: doubt.freedoms, ..Truth::default() };
                    options
                        .iter()
                        .fold(start, |truth, option| truth.union(self.effective_truth(option)))
                        .settled()
                }
                Range::Shaped(shape, _) => Truth::anything(shape.leak(doubt.freedoms)),
                Range::Anything => Truth::anything(doubt.freedoms),
            },
        }
    }

    /// By substitution (§18.6), in doubt where that is not well defined.
    fn exists(&mut self, exists: &Exists, row: &Row, graph: &Merge<'d>) -> Evaluated<Holds> {
        let outer = exists.mentioned.iter().map(|slot| (*slot, self.lookup(*slot, row).clone()));
        let outer: Vec<_> = outer.filter(|(_, cell)| !cell.is_unbound()).collect();
        let unsettled: Freedoms = outer.iter().map(|(_, cell)| cell.freedoms()).collect();
        if !unsettled.is_empty() {
            return Ok(Holds::Maybe(unsettled));
        }
        let is_blank = |cell: &Cell| cell.term().is_some_and(|term| term.has_blank());
        let found = self.has_solution(exists, outer.iter(), graph)?;
        // Put into a pattern, a blank node reads as a variable.
        let is_contested = outer.iter().any(|(slot, _)| exists.delicate.contains(slot))
            || outer.iter().any(|(_, cell)| is_blank(cell))
                && (self.reading.is_open(Freedom::Exists) || self.reading.is_random())
                && self.has_solution(exists, outer.iter().filter(|(_, cell)| !is_blank(cell)), graph)?
                    != found;
        Ok(match found {
            Holds::Maybe(freedoms) if is_contested && self.reading.doubts(Freedom::Exists) => {
                Holds::Maybe(freedoms | Freedom::Exists)
            }
            Holds::Yes | Holds::No if is_contested => {
                self.reading.whether(Freedom::Exists, found == Holds::Yes)
            }
            _ => found,
        })
    }

    fn has_solution<'a>(
        &mut self,
        exists: &Exists,
        outer: impl Iterator<Item = &'a (usize, Cell)>,
        graph: &Merge<'d>,
    ) -> Evaluated<Holds> {
        // Never empty, which is how the operators know that they are inside EXISTS.
        let inside = Row::default().with(0, Cell::Unbound);
        let substitution = outer.fold(inside, |row, (slot, cell)| row.with(*slot, cell.clone()));
        let enclosing = (std::mem::replace(&mut self.substitution, substitution), self.named_blanks.take());
        let table = self.evaluate(&exists.pattern, graph);
        (self.substitution, self.named_blanks) = enclosing;
        Ok(table?.rows.iter().fold(Holds::No, |found, row| found.or(row.is_present())))
    }
}
