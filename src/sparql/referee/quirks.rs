//! What a store does to literals, as far as it bears on answers.

use std::collections::BTreeSet;
use std::fmt;

use super::datum::{Datum, Value};
use super::functions::DateOperations;
use crate::sparql::syntax::{Dataset, Datatype, Query, Term, Triple, Visit, Walk, XSD, Xsd};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Quirks {
    /// Patterns and joins match numbers by value.
    pub matches_by_value: bool,
    pub rewrites: BTreeSet<Rewrite>,
    /// What it computes on dates, times and durations beyond SPARQL 1.1.
    pub date_operations: DateOperations,
    /// The preferred answer computes all of those operations, as an extension that a store may lack.
    pub prefers_date_operations: bool,
}

/// A kind of literal that a store changes on loading, and so may change in a query.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Rewrite {
    /// `xsd:int` stands for all the types derived from `xsd:integer`.
    datatype: Datatype,
    form: Form,
    /// Whether the datatype changes too.
    retypes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Form {
    /// As short as it can be without an exponent: `7`, `2.5`, `true`.
    Plain,
    /// A decimal, float or double written without a point.
    Whole,
    /// So large or small that stores use an exponent, or beyond what they must support.
    Extreme,
    Other,
    IllTyped,
}

impl Rewrite {
    /// The kind of `loaded`, which came back as `stored`, or not at all.
    pub fn of(loaded: &Datum, stored: Option<&Datum>) -> Option<Rewrite> {
        let retypes = stored.is_some_and(|stored| stored.datatype() != loaded.datatype());
        let (datatype, form) = kind_of(loaded)?;
        Some(Rewrite { datatype, form, retypes })
    }
}

fn kind_of(datum: &Datum) -> Option<(Datatype, Form)> {
    if datum.string().is_some() {
        return None;
    }
    let literal = datum.term.as_literal()?;
    let plain_if = |is_plain: bool| if is_plain { Form::Plain } else { Form::Other };
    let form = match &datum.value {
        Value::IllTyped => Form::IllTyped,
        _ if datum.beyond_requirements().is_some() => Form::Extreme,
        Value::Number(number) if *literal.lexical != number.plain() => Form::Other,
        Value::Number(number) if number.is_whole() && number.kind != Xsd::Integer => Form::Whole,
        Value::Number(number) if number.is_floating() && !(1e-3..1e6).contains(&number.double.abs()) => {
            Form::Extreme
        }
        Value::Number(_) => Form::Plain,
        Value::Boolean(_) => plain_if(literal.lexical.len() > 1),
        Value::DateTime(moment) => plain_if(*literal.lexical == moment.to_string()),
        Value::Temporal(_) | Value::Opaque | Value::Triple(_) => Form::Other,
    };
    let datatype = match literal.xsd() {
        Some(xsd) if xsd > Xsd::Integer => Datatype::Xsd(Xsd::Int),
        _ => literal.datatype.clone(),
    };
    Some((datatype, form))
}

/// What a store may make of a constant in a query.
#[derive(PartialEq)]
pub(super) enum Fate {
    Kept,
    Respelled,
    /// Respelled, and of any of these types.
    Retyped(&'static [Xsd]),
    Unknown,
}

impl Quirks {
    /// Whether two stores with these quirks and the same data read the constants of this query alike.
    pub fn agree_on(&self, other: &Quirks, query: &Query) -> bool {
        struct Constants<'a>([&'a Quirks; 2], bool);
        impl Visit for Constants<'_> {
            fn term(&mut self, term: &Term) {
                if self.1 && term.as_literal().is_some() {
                    let (constant, [one, other]) = (Datum::new(term.clone()), self.0);
                    self.1 = one.fate_of(&constant) == other.fate_of(&constant);
                }
            }
        }
        let mut agreeing = Constants([self, other], self.matches_by_value == other.matches_by_value);
        query.walk(&mut agreeing);
        agreeing.1
    }

    /// Whether it changes the spelling of ordinary, valid literals of the datatype of this valid one.
    pub fn respells_datatype_of(&self, term: &Term) -> bool {
        kind_of(&Datum::new(term.clone())).is_some_and(|(datatype, form)| {
            let is_ordinary = |rewrite: &&Rewrite| !matches!(rewrite.form, Form::Extreme | Form::IllTyped);
            form != Form::IllTyped
                && self.rewrites.iter().filter(is_ordinary).any(|it| it.datatype == datatype)
        })
    }

    pub fn without_rewrites(&self) -> Quirks {
        Quirks { rewrites: BTreeSet::new(), ..self.clone() }
    }

    pub(super) fn fate_of(&self, constant: &Datum) -> Fate {
        if self.rewrites.is_empty() {
            return Fate::Kept;
        }
        let Some((datatype, form)) = kind_of(constant) else { return Fate::Kept };
        // The probe loads none of these, since a store may refuse them.
        if form == Form::IllTyped {
            return Fate::Unknown;
        }
        // The probe cannot try every other XSD type, so a store that rewrites one may rewrite all.
        let is_other_xsd =
            |datatype: &Datatype| matches!(datatype, Datatype::Other(iri) if iri.as_str().starts_with(XSD));
        let applies = |rewrite: &&Rewrite| {
            // Where a store's range ends is not known, so any rewrite of a datatype may reach its extremes.
            rewrite.datatype == datatype && (rewrite.form == form || form == Form::Extreme)
                || is_other_xsd(&rewrite.datatype) && is_other_xsd(&datatype)
        };
        match self.rewrites.iter().filter(applies).map(|rewrite| rewrite.retypes).max() {
            None => Fate::Kept,
            Some(_) if !constant.has_spellings() || constant.beyond_requirements().is_some() => Fate::Unknown,
            Some(false) => Fate::Respelled,
            Some(true) => match constant.xsd() {
                Some(xsd) if xsd.is_integer() => Fate::Retyped(&[Xsd::Integer, Xsd::Int, Xsd::Long]),
                Some(xsd) if xsd.is_numeric() => Fate::Retyped(&[Xsd::Decimal, Xsd::Double]),
                _ => Fate::Unknown,
            },
        }
    }
}

impl fmt::Display for Rewrite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.datatype, self.form) {
            (_, Form::IllTyped) => f.write_str("ill-typed literals"),
            (Datatype::Xsd(Xsd::Int), _) => f.write_str("derived integers"),
            (Datatype::Xsd(xsd), _) => write!(f, "xsd:{}", xsd.local_name()),
            _ => f.write_str("other datatypes"),
        }
    }
}

/// Literals of every kind that a store might rewrite, each on its own subject: load it, read it back.
pub fn rewrite_samples() -> Dataset {
    const FLOATING: &[&str] =
        &["2.5", "3", "4.0", "5e0", "6.0E0", "7.50", "0.1", "12345678.5", "0.00001", "NaN", "INF"];
    let samples: [(&str, &[&str]); 15] = [
        ("integer", &["1", "02", "+3", "12345678901234567", "123456789012345678901234"]),
        ("int", &["1", "02"]),
        ("long", &["1"]),
        ("unsignedByte", &["1"]),
        ("decimal", &["2.5", "3", "4.0", "5.50", "+6.5", "0.123456789012345670"]),
        ("float", FLOATING),
        ("double", FLOATING),
        ("boolean", &["true", "false", "1", "0"]),
        (
            "dateTime",
            &[
                "2020-01-02T03:04:05Z",
                "2020-01-02T03:04:05",
                "2020-01-02T03:04:05-05:30",
                "2020-01-02T03:04:05.5Z",
                "2020-01-02T03:04:05+00:00",
                "2020-01-02T03:04:05.500Z",
                "2020-01-02T24:00:00Z",
            ],
        ),
        ("date", &["2020-01-02+00:00"]),
        ("dayTimeDuration", &["PT90M"]),
        ("yearMonthDuration", &["P13M"]),
        ("duration", &["P13MT90M"]),
        ("time", &["03:04:05.50+00:00"]),
        ("gYear", &["2020+00:00"]),
    ];
    let literals = samples
        .into_iter()
        .flat_map(|(name, texts)| texts.iter().map(move |text| Term::typed(*text, &format!("{XSD}{name}"))));
    let name = |local: String| Term::iri(format!("http://example.org/rd2/sample/{local}"));
    let triple = |(index, literal)| Triple::new(name(format!("s{index}")), name("value".to_owned()), literal);
    literals.enumerate().map(|sample| (None, triple(sample))).collect()
}
