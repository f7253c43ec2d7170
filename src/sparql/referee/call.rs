//! Calls functions on cells that may be in doubt, and turns what they say into cells.

use smallvec::SmallVec;

use super::cell::{Cell, MOST_ALTERNATIVES, Range};
use super::datum::{Datum, Value, ValueOrigin, hash_of};
use super::evaluator::{Evaluated, Evaluator};
use super::functions::{self, CallResult, Callee, DateOperations};
use super::xsd::Number;
use super::{Freedom, Freedoms, TermRange, Undecided};
use crate::sparql::syntax::{BinaryOp, Builtin, MAX_TRIPLE_DEPTH, Term, Xsd};

/// A function's result may not be longer; repeated doubling would otherwise fill the memory.
const LONGEST_RESULT: usize = 1 << 24;
const LONGEST_NUMBER: usize = 20_000;

/// Every way to take one member of each list, unless there are too many.
pub(super) fn combinations<T: Clone>(lists: &[&[T]]) -> Option<Vec<Vec<T>>> {
    lists.iter().try_fold(1_usize, |count, list| {
        Some(count * list.len()).filter(|count| *count <= MOST_ALTERNATIVES)
    })?;
    let mut all = vec![Vec::with_capacity(lists.len())];
    for list in lists {
        all = match list {
            [only] => all
                .into_iter()
                .map(|mut start| {
                    start.push(only.clone());
                    start
                })
                .collect(),
            _ => list
                .iter()
                .flat_map(|next| all.iter().map(|start| [start, std::slice::from_ref(next)].concat()))
                .collect(),
        };
    }
    Some(all)
}

/// What the spelling of a result may depend on. Stores keep the scale of decimals, and some hand an
/// argument's text or sign back as it is; but none spells equal integers from one operation differently for no reason.
pub(super) fn spelling_source(operation: impl std::hash::Hash, arguments: &[&Datum], result: &Datum) -> u64 {
    let is_oddly_spelled = |datum: &Datum| match (&datum.value, datum.term.as_literal()) {
        (Value::Number(number), Some(literal)) if number.kind == Xsd::Integer => {
            datum.origin.is_some() || *literal.lexical != number.canonical()
        }
        (Value::Number(number), _) => {
            number.double.is_sign_negative() && result.number().is_some_and(|it| it.double == 0.0)
        }
        _ => datum.simple().is_some_and(|text| {
            let read = Datum::new(Term::xsd(text.trim(), Xsd::Integer));
            read.same_value(result) && Term::xsd(text, Xsd::Integer) != result.term
        }),
    };
    if result.xsd().is_some_and(Xsd::is_integer) && !matches!(arguments, [only] if is_oddly_spelled(only)) {
        return hash_of(operation);
    }
    arguments.iter().fold(hash_of(operation), |hash, datum| hash_of((hash, &datum.term, datum.origin)))
}

impl Evaluator<'_> {
    pub(super) fn call(&mut self, operation: Callee, arguments: &[Cell]) -> Evaluated<Cell> {
        if arguments.iter().any(Cell::is_unbound) {
            return Ok(Cell::Unbound);
        }
        if let Some(data) = arguments
            .iter()
            .map(|cell| cell.datum().map(|datum| &**datum))
            .collect::<Option<SmallVec<[_; 4]>>>()
        {
            return self.call_on_terms(operation, &data);
        }
        let freedoms: Freedoms = arguments.iter().map(Cell::freedoms).collect();
        if arguments.iter().all(|cell| cell.alternatives().len() == 1) {
            return self.call_on_shapes(operation, arguments, freedoms);
        }
        let lists: Vec<&[Cell]> = arguments.iter().map(Cell::alternatives).collect();
        let Some(combinations) = combinations(&lists) else {
            return Ok(Cell::free(freedoms, Range::Anything));
        };
        let results = combinations.iter().map(|arguments| self.call(operation, arguments));
        Ok(Cell::one_of(freedoms, results.collect::<Evaluated<Vec<_>>>()?))
    }

    fn call_on_terms(&mut self, operation: Callee, arguments: &[&Datum]) -> Evaluated<Cell> {
        if let Some(outcome) = self.hooks.and_then(|hooks| hooks.call(operation, arguments)) {
            return Ok(self.realize(outcome, &mut |result| spelling_source(operation, arguments, result)));
        }
        if let Some(cell) = self.fresh_value(operation, arguments) {
            return Ok(cell);
        }
        let length = |datum: &Datum| datum.term.as_literal().map_or(0, |literal| literal.lexical.len());
        self.spend(arguments.iter().map(|datum| length(datum) / 16).sum())?;
        let extended = match self.quirks.prefers_date_operations {
            true => (DateOperations::ALL.call(operation, arguments))
                .map(|result| result.under(Some(Freedom::Extension))),
            false => self.quirks.date_operations.call(operation, arguments),
        };
        let outcome = extended.unwrap_or_else(|| functions::call(operation, arguments, self.base.as_ref()));
        if let (Callee::Cast(_), [source], CallResult::Boolean(truth)) = (operation, arguments, &outcome) {
            return Ok(self.boolean_or_digit(*truth, source.is_digit()));
        }
        let cell = self.realize(outcome, &mut |result| spelling_source(operation, arguments, result));
        match cell.example() {
            Some(result)
                if length(result)
                    > if result.number().is_some() { LONGEST_NUMBER } else { LONGEST_RESULT } =>
            {
                Err(Undecided::OverBudget)
            }
            Some(result) if result.term.depth() > MAX_TRIPLE_DEPTH => Err(Undecided::OverBudget),
            _ => Ok(cell),
        }
    }

    /// Only a few things can be said of a term of which just the shape is known.
    fn call_on_shapes(
        &mut self,
        operation: Callee,
        arguments: &[Cell],
        mut freedoms: Freedoms,
    ) -> Evaluated<Cell> {
        let shapes: Vec<_> = arguments.iter().map(shape_of).collect();
        let is_comparison = matches!(operation, Callee::Binary(op) if BinaryOp::COMPARISONS.contains(&op));
        let is_outside_unit_range = |cell: &Cell| {
            let number = cell.datum().and_then(|datum| datum.number());
            number.is_some_and(|number| number.tolerance == 0.0 && !(0.0..1.0).contains(&number.double))
        };
        let is_alike = match (operation, &shapes[..]) {
            (Callee::Builtin(function), [Some(shape)]) => shape.is_alike_under(function),
            (_, [Some(TermRange::Now), Some(TermRange::Now)]) => is_comparison,
            (_, [Some(TermRange::Random), None] | [None, Some(TermRange::Random)]) => {
                let is_zero = |cell: &Cell| {
                    cell.datum().and_then(|datum| datum.number()).is_some_and(|n| n.double == 0.0)
                };
                let is_at_least_zero =
                    matches!(operation, Callee::Binary(BinaryOp::GreaterOrEqual | BinaryOp::Less));
                is_comparison && arguments.iter().any(is_outside_unit_range)
                    || is_at_least_zero && is_zero(&arguments[1])
            }
            _ => false,
        };
        match arguments.iter().map(|cell| cell.example().map(|datum| &**datum)).collect::<Option<Vec<_>>>() {
            Some(examples) if is_alike => self.call_on_terms(operation, &examples),
            _ => {
                shapes.into_iter().flatten().for_each(|shape| freedoms = shape.leak(freedoms));
                Ok(Cell::free(freedoms, Range::Anything))
            }
        }
    }

    /// The functions whose value is new with each call or query.
    fn fresh_value(&mut self, operation: Callee, arguments: &[&Datum]) -> Option<Cell> {
        let Callee::Builtin(function) = operation else { return None };
        let (shape, example) = match (function, arguments) {
            (Builtin::Bnode, []) => return Some(self.fresh_blank().into()),
            (Builtin::Bnode, [name]) => {
                let (name, blank) = (name.simple()?, self.fresh_blank());
                match &mut self.named_blanks {
                    Some(made) => {
                        return Some(made.entry(name.to_owned()).or_insert_with(|| blank.into()).clone());
                    }
                    None => (TermRange::Relabelled, blank),
                }
            }
            (Builtin::Now, _) => (TermRange::Now, Datum::new(Term::xsd(self.clock, Xsd::DateTime))),
            (Builtin::Rand, _) => {
                let fraction = (self.fresh_bits() >> 11) as f64 / (1_u64 << 53) as f64;
                (TermRange::Random, Datum::of_number(Number::floating(fraction, Xsd::Double)))
            }
            (Builtin::Uuid, _) => {
                (TermRange::Uuid, Datum::new(Term::iri(format!("urn:uuid:{}", self.fresh_uuid()))))
            }
            (Builtin::StrUuid, _) => (TermRange::UuidText, Datum::of_string(self.fresh_uuid(), None)),
            _ => return None,
        };
        Some(self.reading.shaped(Freedom::Fresh, shape, example))
    }

    fn fresh_bits(&mut self) -> u64 {
        self.fresh_values += 1;
        hash_of(hash_of((self.clock, self.fresh_values, self.reading.pick(usize::MAX))))
    }

    fn fresh_uuid(&mut self) -> String {
        let digits = format!("{:016x}{:016x}", self.fresh_bits(), self.fresh_bits());
        format!(
            "{}-{}-4{}-8{}-{}",
            &digits[..8],
            &digits[8..12],
            &digits[13..16],
            &digits[17..20],
            &digits[20..]
        )
    }

    /// `source` says what the spelling of a computed value may depend on.
    pub(super) fn realize(&mut self, outcome: CallResult, source: &mut dyn FnMut(&Datum) -> u64) -> Cell {
        match outcome {
            CallResult::Error => Cell::Unbound,
            CallResult::Boolean(truth) => self.boolean(truth),
            CallResult::Constant(datum) => self.constant(datum),
            CallResult::Part(datum) => Cell::Bound(datum),
            CallResult::Value(datum) if !datum.has_spellings() => datum.into(),
            CallResult::Value(datum) => {
                let origin = ValueOrigin { freedom: Freedom::Spelling, source: source(&datum) };
                self.reading.spell(datum, origin)
            }
            CallResult::Choice(freedom, options) => {
                let options = options.into_iter().map(|option| self.realize(option, source)).collect();
                self.reading.choose(freedom, options)
            }
            CallResult::Anything(freedom, _) if self.reading.is_open(freedom) => {
                self.reading.anything(freedom, Cell::Unbound)
            }
            CallResult::Anything(freedom, preferred) => {
                let preferred = self.realize(*preferred, source);
                self.reading.anything(freedom, preferred)
            }
            CallResult::Shaped(freedom, shape, example) => self.reading.shaped(freedom, shape, example),
        }
    }
}

fn shape_of(cell: &Cell) -> Option<&TermRange> {
    match cell.range()? {
        Range::Shaped(shape, _) => Some(shape),
        _ => None,
    }
}
