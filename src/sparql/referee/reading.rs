//! One way to read the specification's freedoms. Every free point of an evaluation goes through here.
//!
//! An open freedom leaves a doubt on the cell or row that it reaches. Any other is settled on the spot,
//! as the specification prefers or at random, so that a reading with none open gives a plain answer.

use std::sync::Arc;

use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::Rng;

use super::cell::{Cell, Holds, Range};
use super::datum::{Datum, Value, ValueOrigin, hash_of};
use super::{Freedom, Freedoms, TermRange};
use crate::sparql::syntax::{Term, Xsd};

pub(super) struct Reading {
    open: Freedoms,
    chance: Option<(u64, Pcg64Mcg)>,
    matches_by_value: bool,
    /// Whether a doubt has been raised. If not, the result is the preferred one too.
    pub hesitated: bool,
}

impl Reading {
    pub fn leaving_open(open: Freedoms, matches_by_value: bool) -> Self {
        Reading { open, chance: None, matches_by_value, hesitated: false }
    }

    #[cfg(feature = "internals")]
    pub fn at_random(seed: u64) -> Self {
        Reading {
            chance: Some((seed, rand_pcg::rand_core::SeedableRng::seed_from_u64(seed))),
            ..Self::leaving_open(Freedoms::NONE, false)
        }
    }

    pub fn is_open(&self, freedom: Freedom) -> bool {
        self.open.contains(freedom)
    }

    pub fn is_random(&self) -> bool {
        self.chance.is_some()
    }

    /// Whether the freedom stays open here.
    pub fn doubts(&mut self, freedom: Freedom) -> bool {
        self.hesitated |= self.is_open(freedom);
        self.is_open(freedom)
    }

    /// 0, the preferred choice, unless choosing at random.
    pub fn pick(&mut self, choices: usize) -> usize {
        self.chance.as_mut().map_or(0, |(_, random)| (random.next_u64() % choices.max(1) as u64) as usize)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        if self.is_random() {
            (1..items.len()).rev().for_each(|last| items.swap(last, self.pick(last + 1)));
        }
    }

    /// One of the options, of which the first is preferred.
    pub fn choose(&mut self, freedom: Freedom, mut options: Vec<Cell>) -> Cell {
        if self.is_open(freedom) {
            let cell = Cell::one_of(freedom, options);
            self.hesitated |= cell.range().is_some();
            return cell;
        }
        let index = self.pick(options.len());
        options.get_mut(index).map(std::mem::take).unwrap_or_default()
    }

    pub fn anything(&mut self, freedom: Freedom, preferred: Cell) -> Cell {
        if self.doubts(freedom) {
            return Cell::free(freedom, Range::Anything);
        }
        match self.pick(8) {
            1 => Cell::Unbound,
            2 => Term::boolean(true).into(),
            3 => Term::integer(0).into(),
            4 => Term::string("extension").into(),
            _ => preferred,
        }
    }

    pub fn shaped(&mut self, freedom: Freedom, shape: TermRange, example: Datum) -> Cell {
        if self.doubts(freedom) {
            Cell::free(freedom, Range::Shaped(shape, example.into()))
        } else {
            example.into()
        }
    }

    pub fn whether(&mut self, freedom: Freedom, preferred: bool) -> Holds {
        if self.doubts(freedom) {
            Holds::Maybe(freedom.into())
        } else {
            (preferred != (self.pick(2) == 1)).into()
        }
    }

    /// A value whose spelling is the store's choice.
    pub fn spell(&mut self, mut datum: Datum, origin: ValueOrigin) -> Cell {
        match &self.chance {
            _ if !datum.has_spellings() => datum.into(),
            Some((seed, _)) => respell(&datum, hash_of((seed, origin)) >> 8).into(),
            None => {
                datum.origin = Some(origin);
                datum.into()
            }
        }
    }

    /// Whether the two are one term, or both unbound.
    pub fn same(&mut self, left: &Cell, right: &Cell) -> Holds {
        match (left, right) {
            (Cell::Bound(left), Cell::Bound(right)) => self.same_datum(left, right),
            (Cell::Unbound, other) | (other, Cell::Unbound) => !other.is_bound(),
            _ => {
                let (mut doubt, mut is_possible) = (left.freedoms() | right.freedoms(), false);
                for one in left.alternatives() {
                    for other in right.alternatives() {
                        let holds = match (one, other) {
                            (Cell::Free(free), rest) | (rest, Cell::Free(free)) => {
                                match (&free.range, rest) {
                                    (Range::Shaped(..), Cell::Unbound) => Holds::No,
                                    (
                                        Range::Shaped(TermRange::Uuid | TermRange::UuidText, _),
                                        Cell::Bound(_),
                                    ) => Holds::No,
                                    (Range::Shaped(shape, example), Cell::Bound(datum))
                                        if !shape.admits(example, datum) =>
                                    {
                                        Holds::No
                                    }
                                    _ => Holds::Maybe(free.freedoms),
                                }
                            }
                            _ => self.same(one, other),
                        };
                        is_possible |= holds != Holds::No;
                        doubt |= holds.doubt().unwrap_or_default();
                    }
                }
                if is_possible { Holds::Maybe(doubt) } else { Holds::No }
            }
        }
    }

    pub fn same_datum(&mut self, left: &Arc<Datum>, right: &Arc<Datum>) -> Holds {
        if Arc::ptr_eq(left, right) {
            return Holds::Yes;
        }
        let is_rounded = left.is_rounded() || right.is_rounded();
        if left.class != right.class && !is_rounded {
            return Holds::No;
        }
        if let Some(pairs) = left.paired_parts(right) {
            return pairs.into_iter().fold(Holds::Yes, |same, (a, b)| same.and(self.same_datum(a, b)));
        }
        let is_equal = left.term == right.term;
        let tag = |datum: &'_ Datum| datum.string().and_then(|(_, tag)| tag.cloned());
        let freedom = if is_equal && left.origin == right.origin {
            tag(left).zip(tag(right)).filter(|(a, b)| a.as_str() != b.as_str()).map(|_| Freedom::LanguageCase)
        } else if let Some(origin) =
            [left.origin, right.origin].into_iter().flatten().max_by_key(|origin| origin.freedom)
            && left.is_respelling_of(right)
        {
            Some(if is_rounded { Freedom::Precision } else { origin.freedom })
        } else {
            (self.matches_by_value && left.same_value(right)).then_some(Freedom::Rewriting)
        };
        match freedom {
            Some(freedom) if self.doubts(freedom) => Holds::Maybe(freedom.into()),
            _ => is_equal.into(),
        }
    }
}

/// One of the spellings of a value, and for a rounded number one of the ways to round it.
fn respell(datum: &Datum, choice: u64) -> Datum {
    let (Some(literal), choice) = (datum.term.as_literal(), choice % 4) else { return datum.clone() };
    let text = match (&datum.value, choice) {
        (Value::Boolean(truth), 1) => u8::from(*truth).to_string(),
        (Value::Number(number), _) if !number.double.is_finite() || number.out_of_range => {
            return datum.clone();
        }
        (Value::Number(number), 1) if number.tolerance > 0.0 && number.kind == Xsd::Decimal => {
            number.canonical().chars().take(21).collect()
        }
        (Value::Number(number), 1) => number.plain(),
        (Value::Number(number), 2) if number.kind == Xsd::Decimal => number.canonical() + "0",
        (Value::Number(number), 3) if !literal.lexical.starts_with('-') => {
            format!("+0{}", number.canonical())
        }
        (Value::Temporal(value), 1) if value.kind.is_duration() && !literal.lexical.contains("PT") => {
            literal.lexical.replace('P', "P0")
        }
        (Value::Temporal(value), 1) if value.kind.is_duration() => literal.lexical.replace("PT", "P0DT"),
        (Value::DateTime(_) | Value::Temporal(_), 1) => literal.lexical.replace('Z', "+00:00"),
        _ => return datum.clone(),
    };
    let mut respelled = Datum::new(Term::literal(text, literal.datatype.clone()));
    if let (Value::Number(number), Some(original)) = (&mut respelled.value, datum.number()) {
        (number.tolerance, number.out_of_range) = (original.tolerance, original.out_of_range);
    }
    respelled
}
