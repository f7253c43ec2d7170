//! Literals: few enough to collide, and crowded around the boundaries of functions and operators.

use super::rare;
use crate::runtime::Random;
use crate::sparql::generate::sorts::{
    BOOLEAN, DATE_TIME, DECIMAL, FLOATING, INTEGER, LITERAL, OPAQUE, STRING, Sorts, TAGGED,
};
use crate::sparql::syntax::{BaseDirection, Language, Term, XSD, Xsd};

/// Which spellings of literals a round uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Literals {
    /// Only those that common stores give back as they were loaded.
    Plain,
    /// Also `"01"`, `1.0`, `1e0`, NaN, derived integer types and large factors.
    Wide,
    /// Mostly the values that real data has now and then, and IRIs of that kind. `beyond` adds those that stores
    /// need not support.
    Rare { beyond: bool },
}

pub const OPAQUE_DATATYPE: &str = "http://example.org/datatype/code";
pub const LANGUAGES: [&str; 8] = ["en", "en", "en", "en-gb", "fr", "fr", "enm", "de-ch"];

const WORDS: [&str; 16] =
    ["", "", "a", "a", "b", "ab", "ab", "abc", "abab", "aab", "ba", "A", "Ab", "ABC", "B", "banana"];
const NUMERALS: [&str; 10] = ["0", "1", "5", "5", "9", "10", "2", "-1", "1.5", "true"];
const PUNCTUATED: [&str; 17] = [
    "a b",
    " a ",
    " ",
    "a.c",
    "a+b*",
    "a/b?c=d&e",
    "~a_b-c.",
    "50%",
    "it's (a)!",
    "\"a\"",
    "a\\b",
    "$1",
    "<a>#b",
    "a\nb",
    "a\nb",
    "ab\n",
    "a\tb",
];
/// U+FF5A sorts before the characters beyond the BMP by code point, and after them in UTF-16.
const BEYOND_ASCII: [&str; 14] =
    ["é", "Éa", "café", "straße", "жук", "Ωa", "日本語", "ｚ", "ｚa", "𝄞", "a𝄞b", "𠀋𠀋a", "😀b", "e\u{301}"];

const DECIMALS: [&str; 20] = [
    "0.5", "-0.5", "1.5", "-1.5", "2.5", "2.5", "-2.5", "3.5", "-3.5", "4.5", "0.1", "0.2", "0.3", "0.25",
    "1.25", "-1.9", "1.9", "-0.4", "2.49", "10.75",
];
const RESPELLED_DECIMALS: [&str; 9] = ["0.0", "1.0", "1.0", "2.0", "-1.0", "2.50", "1.00", "3", "10.0"];
const FLOATS: [&str; 10] = ["0.5", "-0.5", "1.5", "-1.5", "2.5", "-2.5", "0.25", "3.75", "0.1", "10.5"];
const RESPELLED_FLOATS: [&str; 16] = [
    "0e0", "0e0", "-0.0e0", "1e0", "1e0", "1.0E0", "2e0", "-1e0", "2.5e0", "1e1", "1e-2", "1.5e10", "NaN",
    "NaN", "INF", "-INF",
];
/// Around 2^7, 2^15, the root of 2^31, 2^24, 2^31 and 2^32.
const LARGE: [i64; 11] = [
    127,
    255,
    32767,
    46341,
    65536,
    100_000,
    3_000_017,
    16_777_217,
    2_147_483_647,
    -2_147_483_648,
    4_294_967_297,
];
const HUGE: [i64; 4] = [1_719_307_142, 80_596_426_678, 9_007_199_254_740_993, i64::MAX];

/// Each row is one instant.
const INSTANTS: [[&str; 3]; 6] = [
    ["2020-01-01T00:00:00Z", "2019-12-31T19:00:00-05:00", "2020-01-01T05:30:00+05:30"],
    ["2019-12-31T23:59:59Z", "2020-01-01T01:59:59+02:00", "2019-12-31T20:29:59-03:30"],
    ["2020-02-29T12:30:45Z", "2020-03-01T02:30:45+14:00", "2020-02-29T04:30:45-08:00"],
    ["2020-02-29T12:30:45.5Z", "2020-02-29T13:30:45.5+01:00", "2020-02-29T12:00:45.5-00:30"],
    ["1969-07-20T20:17:08.125Z", "1969-07-21T05:17:08.125+09:00", "1969-07-20T15:17:08.125-05:00"],
    ["2041-10-09T08:07:06Z", "2041-10-08T22:07:06-10:00", "2041-10-09T13:52:06+05:45"],
];
/// So many of the first below have no time zone.
const ZONELESS: usize = 3;
const RESPELLED_INSTANTS: [&str; 5] = [
    "2020-01-01T00:00:00",
    "2005-06-15T13:00:00",
    "2005-06-15T09:10:11.25",
    "2020-02-29T12:30:45.500Z",
    "2020-01-01T00:00:00.000Z",
];

impl Literals {
    /// A literal of one of these sorts; a string if none of them is a sort of literal.
    pub fn draw(self, random: &mut Random, sorts: Sorts) -> Term {
        if let Some(rare) = self.rare(random, sorts) {
            return rare;
        }
        let weights = [
            (INTEGER, 8),
            (DECIMAL, 4),
            (FLOATING, 3),
            (STRING, 8),
            (TAGGED, 4),
            (BOOLEAN, 2),
            (DATE_TIME, 2),
            (OPAQUE, 1),
        ];
        let chosen = random.weighted(&weights, |(sort, weight)| if sorts.meets(*sort) { *weight } else { 0 });
        match chosen.map_or(STRING, |row| row.0) {
            INTEGER => self.integer(random),
            DECIMAL if self.respells(random, 35) => {
                Term::xsd(random.one_of(&RESPELLED_DECIMALS), Xsd::Decimal)
            }
            DECIMAL => Term::xsd(random.one_of(&DECIMALS), Xsd::Decimal),
            FLOATING => {
                let text = if self.respells(random, 65) {
                    random.one_of(&RESPELLED_FLOATS)
                } else {
                    random.one_of(&FLOATS)
                };
                Term::xsd(text, random.one_of(&[Xsd::Double, Xsd::Double, Xsd::Float]))
            }
            TAGGED => Term::tagged(text(random), random.one_of(&LANGUAGES)),
            BOOLEAN if self.respells(random, 15) => Term::xsd(random.one_of(&["0", "1"]), Xsd::Boolean),
            BOOLEAN => Term::boolean(random.percent(50)),
            DATE_TIME if self.respells(random, 20) => {
                Term::xsd(random.one_of(&RESPELLED_INSTANTS), Xsd::DateTime)
            }
            DATE_TIME => Term::xsd(INSTANTS[random.below(INSTANTS.len())][random.below(3)], Xsd::DateTime),
            OPAQUE if random.percent(25) => Term::typed("2020-02-29", &format!("{XSD}date")),
            OPAQUE => Term::typed(random.one_of(&["a", "1", "ab"]), OPAQUE_DATATYPE),
            _ => Term::string(text(random)),
        }
    }

    /// A value for a column of several sorts, where strings that look like numbers meet real numbers.
    pub fn draw_mixed(self, random: &mut Random) -> Term {
        match random.below(10) {
            0..=2 => Term::string(random.one_of(&NUMERALS)),
            3..=6 => Term::integer(random.one_of(&[-1, 0, 1, 3, 7, 9, 9, 10, 10, 11, 20, 100])),
            _ => self.draw(random, LITERAL),
        }
    }

    /// A value of these sorts that functions and operators have to treat apart.
    pub fn edge(self, random: &mut Random, sorts: Sorts) -> Option<Term> {
        const TEXTS: [&str; 10] = ["", "", "aé", "Éa", "a\nb", "a\nb", "ab\n", "a𝄞b", "ｚ", " a "];
        if let Some(rare) = self.rare(random, sorts) {
            return Some(rare);
        }
        let kinds = [FLOATING, INTEGER, DATE_TIME, STRING, TAGGED];
        let weight = |kind: &Sorts| usize::from(sorts.meets(*kind)) * if *kind == FLOATING { 4 } else { 1 };
        Some(match *random.weighted(&kinds, weight)? {
            FLOATING if random.percent(25) => {
                Term::xsd(format!("{}e0", random.one_of(&LARGE)), random.one_of(&[Xsd::Double, Xsd::Float]))
            }
            FLOATING => Term::xsd(random.one_of(&["NaN", "NaN", "NaN", "INF", "-INF"]), Xsd::Double),
            INTEGER if self.respells(random, 70) => {
                let value = random.between(0, 3);
                respelled_integer(random, value)
            }
            INTEGER => Term::integer(random.one_of(&LARGE)),
            DATE_TIME => Term::xsd(RESPELLED_INSTANTS[random.below(ZONELESS)], Xsd::DateTime),
            STRING => Term::string(random.one_of(&TEXTS)),
            _ => Term::tagged(random.one_of(&TEXTS), random.one_of(&LANGUAGES)),
        })
    }

    fn rare(self, random: &mut Random, sorts: Sorts) -> Option<Term> {
        let Literals::Rare { beyond } = self else { return None };
        random.percent(55).then(|| rare::literal(random, sorts, beyond))?
    }

    fn respells(self, random: &mut Random, chance: usize) -> bool {
        self == Literals::Wide && random.percent(chance)
    }

    fn integer(self, random: &mut Random) -> Term {
        if self.respells(random, 10) {
            return Term::integer(if random.percent(6) {
                random.one_of(&HUGE)
            } else {
                random.one_of(&LARGE)
            });
        }
        let value = match random.below(10) {
            0..=4 => random.between(0, 3),
            5..=7 => random.between(-3, 7),
            _ => random.one_of(&[9, 10, 11, 12, 20, 100, -10]),
        };
        if self.respells(random, 22) { respelled_integer(random, value) } else { Term::integer(value) }
    }

    /// Another term with the value of this one, where there is one.
    pub fn twin(self, random: &mut Random, term: &Term) -> Option<Term> {
        let literal = term.as_literal()?;
        let (text, is_wide) = (&*literal.lexical, self == Literals::Wide);
        let twin = match Sorts::of(term) {
            INTEGER if is_wide => {
                let value: i64 = text.parse().ok()?;
                match random.below(5) {
                    _ if *term != Term::integer(value) && random.percent(60) => Term::integer(value),
                    0 | 1 => Term::xsd(format!("{value}.0"), Xsd::Decimal),
                    2 => Term::xsd(format!("{value}e0"), Xsd::Double),
                    _ => respelled_integer(random, value),
                }
            }
            DECIMAL | FLOATING => match text.parse::<f64>().ok().filter(|value| value.abs() < 1e9)? {
                value if value.fract() == 0.0 => Term::integer(value as i64),
                value => {
                    Term::xsd(value.to_string(), random.one_of(&[Xsd::Decimal, Xsd::Double, Xsd::Float]))
                }
            },
            BOOLEAN if is_wide => {
                Term::xsd(if matches!(text, "true" | "1") { "1" } else { "0" }, Xsd::Boolean)
            }
            DATE_TIME => {
                Term::xsd(random.one_of(INSTANTS.iter().find(|row| row.contains(&text))?), Xsd::DateTime)
            }
            _ => return None,
        };
        (twin != *term).then_some(twin)
    }

    /// A term that a careless engine could take for this one, whether its value is the same or not.
    pub fn lookalike(self, random: &mut Random, term: &Term) -> Option<Term> {
        let text = match term {
            Term::Literal(literal) => match literal
                .language()
                .and_then(Language::direction)
                .zip(literal.language())
            {
                Some((direction, language)) => {
                    let opposite =
                        if direction == BaseDirection::Ltr { BaseDirection::Rtl } else { BaseDirection::Ltr };
                    let other = random.percent(50).then_some(opposite);
                    return Some(Term::in_language(
                        literal.lexical.clone(),
                        language.clone().with_direction(other),
                    ));
                }
                None => &*literal.lexical,
            },
            Term::Triple(_) => {
                return self.lookalike(random, term.innermost()).map(|it| term.with_innermost(it));
            }
            Term::Iri(_) | Term::Blank(_) => return None,
        };
        match Sorts::of(term) {
            STRING if random.percent(50) => Some(Term::string(text.to_uppercase())),
            TAGGED if random.percent(50) => Some(Term::string(text)),
            STRING | TAGGED => Some(Term::tagged(text, random.one_of(&LANGUAGES))),
            _ if random.percent(20) => Some(Term::string(text)),
            _ => self.twin(random, term),
        }
    }
}

/// A literal whose text is no value of its datatype.
pub fn ill_typed(random: &mut Random) -> Term {
    let (text, datatype) = random.one_of(&[
        ("a", Xsd::Integer),
        ("1.5", Xsd::Integer),
        ("300", Xsd::Byte),
        ("yes", Xsd::Boolean),
    ]);
    Term::xsd(text, datatype)
}

fn text(random: &mut Random) -> &'static str {
    match random.below(20) {
        0..=9 => random.one_of(&WORDS),
        10..=11 => random.one_of(&NUMERALS),
        12..=15 => random.one_of(&PUNCTUATED),
        _ => random.one_of(&BEYOND_ASCII),
    }
}

fn respelled_integer(random: &mut Random, value: i64) -> Term {
    if value >= 0 && random.percent(35) {
        return Term::xsd(format!("{}{value}", random.one_of(&["0", "0", "+"])), Xsd::Integer);
    }
    let derived = [
        (Xsd::Int, 16, i32::try_from(value).is_ok()),
        (Xsd::Long, 3, true),
        (Xsd::Short, 1, i16::try_from(value).is_ok()),
        (Xsd::Byte, 2, i8::try_from(value).is_ok()),
        (Xsd::NonNegativeInteger, 1, value >= 0),
        (Xsd::PositiveInteger, 1, value > 0),
        (Xsd::NonPositiveInteger, 1, value <= 0),
        (Xsd::NegativeInteger, 1, value < 0),
        (Xsd::UnsignedLong, 1, value >= 0),
        (Xsd::UnsignedInt, 1, u32::try_from(value).is_ok()),
        (Xsd::UnsignedShort, 1, u16::try_from(value).is_ok()),
        (Xsd::UnsignedByte, 1, u8::try_from(value).is_ok()),
    ];
    let chosen = random.weighted(&derived, |(_, weight, fits)| if *fits { *weight } else { 0 });
    Term::xsd(value.to_string(), chosen.map_or(Xsd::Long, |row| row.0))
}
