//! The generator's types: sets of the sorts of term that a variable holds or an operand may have.

use std::ops::{BitAnd, BitOr};

use crate::sparql::syntax::{Datatype, Term, Xsd};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sorts(u16);

pub const NONE: Sorts = Sorts(0);
pub const BLANK: Sorts = Sorts(1);
pub const IRI: Sorts = Sorts(1 << 1);
/// Apart from other IRIs, because shared stores rename graphs and so their text must not be read.
pub const GRAPH_NAME: Sorts = Sorts(1 << 2);
pub const STRING: Sorts = Sorts(1 << 3);
pub const TAGGED: Sorts = Sorts(1 << 4);
pub const INTEGER: Sorts = Sorts(1 << 5);
pub const DECIMAL: Sorts = Sorts(1 << 6);
/// `xsd:float` and `xsd:double`.
pub const FLOATING: Sorts = Sorts(1 << 7);
pub const BOOLEAN: Sorts = Sorts(1 << 8);
pub const DATE_TIME: Sorts = Sorts(1 << 9);
/// A literal of a datatype that SPARQL has no operators for.
pub const OPAQUE: Sorts = Sorts(1 << 10);
pub const TRIPLE: Sorts = Sorts(1 << 11);

pub const NODE: Sorts = BLANK.or(IRI).or(GRAPH_NAME);
pub const TEXT: Sorts = STRING.or(TAGGED);
pub const NUMBER: Sorts = INTEGER.or(DECIMAL).or(FLOATING);
pub const LITERAL: Sorts = TEXT.or(NUMBER).or(BOOLEAN).or(DATE_TIME).or(OPAQUE);
/// What STR accepts.
pub const READABLE: Sorts = LITERAL.or(IRI);
pub const ANY: Sorts = LITERAL.or(NODE).or(TRIPLE);

/// The sets within which `<` is defined (§17.3).
pub const ORDERED: [Sorts; 4] = [NUMBER, STRING, DATE_TIME, BOOLEAN];

impl Sorts {
    /// The sort of a term that is not a graph's name.
    pub fn of(term: &Term) -> Sorts {
        let literal = match term {
            Term::Blank(_) => return BLANK,
            Term::Iri(_) => return IRI,
            Term::Triple(_) => return TRIPLE,
            Term::Literal(literal) => literal,
        };
        match literal.datatype {
            Datatype::Tagged(_) => TAGGED,
            Datatype::Other(_) => OPAQUE,
            Datatype::Xsd(Xsd::String) => STRING,
            Datatype::Xsd(Xsd::Boolean) => BOOLEAN,
            Datatype::Xsd(Xsd::DateTime) => DATE_TIME,
            Datatype::Xsd(Xsd::Decimal) => DECIMAL,
            Datatype::Xsd(Xsd::Float | Xsd::Double) => FLOATING,
            Datatype::Xsd(_) => INTEGER,
        }
    }

    pub const fn or(self, other: Sorts) -> Sorts {
        Sorts(self.0 | other.0)
    }

    pub const fn without(self, other: Sorts) -> Sorts {
        Sorts(self.0 & !other.0)
    }

    pub fn meets(self, other: Sorts) -> bool {
        self.0 & other.0 != 0
    }

    pub fn within(self, other: Sorts) -> bool {
        self.0 & !other.0 == 0
    }

    /// The set of [`ORDERED`] that holds all of these.
    pub fn ordered_family(self) -> Option<Sorts> {
        ORDERED.into_iter().find(|family| self != NONE && self.within(*family))
    }
}

impl BitOr for Sorts {
    type Output = Sorts;

    fn bitor(self, other: Sorts) -> Sorts {
        self.or(other)
    }
}

impl BitAnd for Sorts {
    type Output = Sorts;

    fn bitand(self, other: Sorts) -> Sorts {
        Sorts(self.0 & other.0)
    }
}
