//! What the referee knows of one variable in one solution: the term, or the range that it lies in.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::datum::Datum;
use super::{Freedom, Freedoms, TermRange};
use crate::sparql::syntax::Term;

/// Beyond this many alternatives a cell may be anything.
pub(super) const MOST_ALTERNATIVES: usize = 64;

#[derive(Clone, Debug, Default)]
pub enum Cell {
    /// As the value of an expression: an error that no extension can mend.
    #[default]
    Unbound,
    Bound(Arc<Datum>),
    Free(Arc<Doubt>),
}

#[derive(Debug)]
pub struct Doubt {
    pub freedoms: Freedoms,
    pub range: Range,
}

#[derive(Debug)]
pub enum Range {
    /// Two or more cells, none of which is a list or `Anything` itself.
    OneOf(Vec<Cell>),
    /// Any term of a shape, such as this one.
    Shaped(TermRange, Arc<Datum>),
    /// Any term, or none.
    Anything,
}

/// An answer that may hang on freedoms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    Yes,
    No,
    Maybe(Freedoms),
}

impl Holds {
    pub fn and(self, other: Holds) -> Holds {
        match (self, other) {
            (Holds::No, _) | (_, Holds::No) => Holds::No,
            (Holds::Yes, rest) | (rest, Holds::Yes) => rest,
            (Holds::Maybe(left), Holds::Maybe(right)) => Holds::Maybe(left | right),
        }
    }

    pub fn or(self, other: Holds) -> Holds {
        !(!self).and(!other)
    }

    /// What it hangs on, if it can hold at all.
    pub fn doubt(self) -> Option<Freedoms> {
        match self {
            Holds::Yes => Some(Freedoms::NONE),
            Holds::No => None,
            Holds::Maybe(freedoms) => Some(freedoms),
        }
    }

    /// Yes, unless one of these freedoms is taken.
    pub fn unless(doubt: Freedoms) -> Holds {
        if doubt.is_empty() { Holds::Yes } else { Holds::Maybe(doubt) }
    }
}

impl std::ops::Not for Holds {
    type Output = Holds;

    fn not(self) -> Holds {
        match self {
            Holds::Yes => Holds::No,
            Holds::No => Holds::Yes,
            maybe => maybe,
        }
    }
}

impl From<bool> for Holds {
    fn from(holds: bool) -> Self {
        if holds { Holds::Yes } else { Holds::No }
    }
}

impl Cell {
    pub fn free(freedoms: impl Into<Freedoms>, range: Range) -> Cell {
        Cell::Free(Arc::new(Doubt { freedoms: freedoms.into(), range }))
    }

    /// Any of these. It is free only if they differ.
    pub fn one_of(freedoms: impl Into<Freedoms>, options: impl IntoIterator<Item = Cell>) -> Cell {
        let (mut freedoms, mut distinct, mut is_anything) = (freedoms.into(), Vec::<Cell>::new(), false);
        for option in options {
            freedoms |= option.freedoms();
            is_anything |= option.is_anything() || distinct.len() > MOST_ALTERNATIVES;
            if is_anything {
                continue;
            }
            for alternative in option.alternatives() {
                if !distinct.iter().any(|known| known == alternative && known.is_spelled_as(alternative)) {
                    distinct.push(alternative.clone());
                }
            }
        }
        match distinct.len() {
            _ if is_anything => Cell::free(freedoms, Range::Anything),
            0 | 1 => distinct.pop().unwrap_or_default(),
            _ => Cell::free(freedoms, Range::OneOf(distinct)),
        }
    }

    /// Language tags that differ in case are equal, but LANG tells them apart.
    fn is_spelled_as(&self, other: &Cell) -> bool {
        let tag = |cell: &'_ Cell| {
            cell.term()?.innermost().as_literal()?.language().map(|tag| tag.as_str().to_owned())
        };
        tag(self) == tag(other)
    }

    pub fn datum(&self) -> Option<&Arc<Datum>> {
        match self {
            Cell::Bound(datum) => Some(datum),
            _ => None,
        }
    }

    /// Its term, or one that it may be.
    pub fn term(&self) -> Option<&Term> {
        self.example().map(|datum| &datum.term)
    }

    pub fn example(&self) -> Option<&Arc<Datum>> {
        match self.range() {
            None => self.datum(),
            Some(Range::OneOf(options)) => options.first()?.example(),
            Some(Range::Shaped(_, example)) => Some(example),
            Some(Range::Anything) => None,
        }
    }

    pub fn range(&self) -> Option<&Range> {
        match self {
            Cell::Free(doubt) => Some(&doubt.range),
            _ => None,
        }
    }

    pub fn freedoms(&self) -> Freedoms {
        match self {
            Cell::Free(doubt) => doubt.freedoms,
            _ => Freedoms::NONE,
        }
    }

    /// The members of a list of options; else the cell itself.
    pub fn alternatives(&self) -> &[Cell] {
        match self.range() {
            Some(Range::OneOf(options)) => options,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn is_unbound(&self) -> bool {
        matches!(self, Cell::Unbound)
    }

    pub fn is_anything(&self) -> bool {
        matches!(self.range(), Some(Range::Anything))
    }

    pub fn is_bound(&self) -> Holds {
        match self {
            Cell::Unbound => Holds::No,
            Cell::Free(doubt) if self.is_anything() || self.alternatives().iter().any(Cell::is_unbound) => {
                Holds::Maybe(doubt.freedoms)
            }
            _ => Holds::Yes,
        }
    }

    /// A hash that is the same for all cells that may be one term, where there is one.
    pub fn class(&self) -> Option<u64> {
        match self {
            Cell::Unbound => Some(u64::MAX),
            Cell::Bound(datum) => (!datum.is_rounded()).then_some(datum.class),
            Cell::Free(doubt) => match &doubt.range {
                Range::Shaped(TermRange::AnyType, example) if !example.term.has_blank() => {
                    Some(example.class)
                }
                _ => None,
            },
        }
    }

    /// Whether a store may give this term for it. Blank nodes are compared by `same_blank`, ours first.
    pub fn admits(&self, actual: Option<&Datum>, same_blank: &dyn Fn(&Term, &Term) -> bool) -> bool {
        match (self, actual) {
            (Cell::Unbound, _) => actual.is_none(),
            (Cell::Bound(_), None) => false,
            (Cell::Bound(datum), Some(actual)) => may_be_given_as(datum, actual, same_blank),
            (Cell::Free(doubt), _) => match &doubt.range {
                Range::Anything => true,
                Range::Shaped(shape, example) => actual.is_some_and(|actual| shape.admits(example, actual)),
                Range::OneOf(options) => {
                    let is_subtype = |option: &Cell| {
                        let pair = option.datum().zip(actual);
                        doubt.freedoms.contains(Freedom::Subtype)
                            && pair.is_some_and(|(datum, actual)| {
                                let is_integer =
                                    |datum: &Datum| datum.xsd().is_some_and(|xsd| xsd.is_integer());
                                is_integer(datum) && is_integer(actual) && datum.same_value(actual)
                            })
                    };
                    options.iter().any(|option| option.admits(actual, same_blank) || is_subtype(option))
                }
            },
        }
    }
}

fn may_be_given_as(datum: &Datum, actual: &Datum, same_blank: &dyn Fn(&Term, &Term) -> bool) -> bool {
    match datum.paired_parts(actual) {
        Some(pairs) => pairs.into_iter().all(|(ours, theirs)| may_be_given_as(ours, theirs, same_blank)),
        None if datum.term.is_blank() => actual.term.is_blank() && same_blank(&datum.term, &actual.term),
        None if datum.origin.is_some() => datum.is_respelling_of(actual),
        None => datum.term == actual.term,
    }
}

/// Equal cells say the same. Whether they are one term in a store is for `Reading::same` to say.
impl PartialEq for Cell {
    fn eq(&self, other: &Cell) -> bool {
        match (self, other) {
            (Cell::Unbound, Cell::Unbound) => true,
            (Cell::Bound(left), Cell::Bound(right)) => {
                Arc::ptr_eq(left, right)
                    || left.class == right.class && left.origin == right.origin && left.term == right.term
            }
            (Cell::Free(left), Cell::Free(right)) => Arc::ptr_eq(left, right),
            _ => false,
        }
    }
}

impl Eq for Cell {}

impl Hash for Cell {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Cell::Unbound => state.write_u8(0),
            Cell::Bound(datum) => state.write_u64(datum.class),
            Cell::Free(doubt) => std::ptr::hash(Arc::as_ptr(doubt), state),
        }
    }
}

impl From<Datum> for Cell {
    fn from(datum: Datum) -> Self {
        Cell::Bound(Arc::new(datum))
    }
}

impl From<Term> for Cell {
    fn from(term: Term) -> Self {
        Datum::new(term).into()
    }
}
