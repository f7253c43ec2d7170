//! A term together with its value.

use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::Freedom;
use super::xsd::{DateTime, Number, Temporal};
use crate::sparql::syntax::{Datatype, Language, Literal, Term, Triple, Xsd};

#[derive(Clone, Debug)]
pub struct Datum {
    pub term: Term,
    pub value: Value,
    /// Set if only the datatype and value are fixed, and the store chooses the spelling.
    pub origin: Option<ValueOrigin>,
    /// The same for any two that could be one term, unless one is [rounded](Datum::is_rounded).
    pub class: u64,
}

#[derive(Clone, Debug)]
pub enum Value {
    Number(Box<Number>),
    Boolean(bool),
    DateTime(Box<DateTime>),
    /// Any other date, time or duration.
    Temporal(Box<Temporal>),
    /// The parts of a triple term, each of which is spelled and compared as it is on its own.
    Triple(Box<[Arc<Datum>; 3]>),
    /// A number, boolean or dateTime whose text is not of its type.
    IllTyped,
    /// The term says it all.
    Opaque,
}

/// Why a spelling is the store's choice. Equal values of one origin are spelled alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ValueOrigin {
    pub freedom: Freedom,
    pub source: u64,
}

pub fn hash_of(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

impl Value {
    fn of(literal: &Literal) -> Value {
        let text = &*literal.lexical;
        let value = match &literal.datatype {
            Datatype::Xsd(Xsd::String) | Datatype::Tagged(_) => Some(Value::Opaque),
            Datatype::Xsd(Xsd::Boolean) => match text {
                "true" | "1" => Some(Value::Boolean(true)),
                "false" | "0" => Some(Value::Boolean(false)),
                _ => None,
            },
            Datatype::Xsd(Xsd::DateTime) => {
                DateTime::parse(text).map(|parsed| Value::DateTime(parsed.into()))
            }
            Datatype::Xsd(numeric) => {
                Number::parse(text, *numeric).map(|number| Value::Number(number.into()))
            }
            Datatype::Other(_) => {
                Some(Temporal::of(literal).map_or(Value::Opaque, |it| Value::Temporal(it.into())))
            }
        };
        value.unwrap_or(Value::IllTyped)
    }
}

impl Datum {
    pub fn new(term: Term) -> Datum {
        let value = match &term {
            Term::Literal(literal) => Value::of(literal),
            Term::Triple(triple) => {
                Value::Triple(triple.terms().map(|part| Datum::new(part.clone()).into()).into())
            }
            _ => Value::Opaque,
        };
        Datum::with_value(term, value)
    }

    /// It takes on the origin of a part, so that it is not equal to a triple term whose spelling is fixed.
    pub fn of_triple(parts: [Arc<Datum>; 3]) -> Datum {
        let [subject, predicate, object] = parts.each_ref().map(|part| part.term.clone());
        let origin = parts.iter().rev().find_map(|part| part.origin);
        let term = Triple::new(subject, predicate, object).into();
        Datum { origin, ..Datum::with_value(term, Value::Triple(parts.into())) }
    }

    pub fn parts(&self) -> Option<&[Arc<Datum>; 3]> {
        if let Value::Triple(parts) = &self.value { Some(parts) } else { None }
    }

    /// If both are triple terms: their subjects, their predicates and their objects.
    pub fn paired_parts<'a>(&'a self, other: &'a Datum) -> Option<[(&'a Arc<Datum>, &'a Arc<Datum>); 3]> {
        let (ours, theirs) = self.parts().zip(other.parts())?;
        Some([0, 1, 2].map(|position| (&ours[position], &theirs[position])))
    }

    /// As [`Term::innermost`].
    pub fn innermost(&self) -> &Datum {
        self.parts().map_or(self, |[.., object]| object.innermost())
    }

    pub fn with_innermost(&self, innermost: Datum) -> Datum {
        let Some([subject, predicate, object]) = self.parts() else { return innermost };
        Datum::of_triple([subject.clone(), predicate.clone(), object.with_innermost(innermost).into()])
    }

    /// Whether it is or holds a blank node that the query has made.
    pub fn has_fresh_blank(&self) -> bool {
        match self.parts() {
            Some(parts) => parts.iter().any(|part| part.has_fresh_blank()),
            None => self.term.is_blank() && self.origin.is_some(),
        }
    }

    fn with_value(term: Term, value: Value) -> Datum {
        let class = match &value {
            Value::Number(number) if number.double.is_nan() => 0,
            Value::Number(number) => hash_of((number.double as f32 + 0.0).to_bits()),
            Value::Boolean(truth) => hash_of((Xsd::Boolean, truth)),
            Value::DateTime(moment) => hash_of(moment.instant()),
            Value::Temporal(value) => hash_of(value.identity()),
            Value::Triple(parts) => hash_of(parts.each_ref().map(|part| part.class)),
            Value::IllTyped | Value::Opaque => hash_of(&term),
        };
        Datum { term, value, origin: None, class }
    }

    pub fn of_number(number: Number) -> Datum {
        let kind = number.kind;
        Datum::of_number_as(number, kind)
    }

    pub fn of_number_as(number: Number, datatype: Xsd) -> Datum {
        Datum::with_value(Term::xsd(number.canonical(), datatype), Value::Number(number.into()))
    }

    /// Its value in the canonical form of its datatype, where the referee knows one.
    pub fn canonical(&self) -> Option<Term> {
        match &self.value {
            Value::Number(number) if !number.out_of_range => Some(Term::xsd(number.canonical(), self.xsd()?)),
            Value::Boolean(truth) => Some(Term::boolean(*truth)),
            Value::DateTime(moment) => Some(Term::xsd(moment.to_string(), self.xsd()?)),
            Value::Temporal(value) => value.to_term(),
            _ => None,
        }
    }

    pub fn of_boolean(truth: bool) -> Datum {
        Datum::with_value(Term::boolean(truth), Value::Boolean(truth))
    }

    pub fn of_string(text: impl Into<Arc<str>>, language: Option<&Language>) -> Datum {
        let datatype = language.cloned().map_or(Datatype::Xsd(Xsd::String), Datatype::Tagged);
        Datum::with_value(Term::literal(text, datatype), Value::Opaque)
    }

    pub fn number(&self) -> Option<&Number> {
        match &self.value {
            Value::Number(number) => Some(number),
            _ => None,
        }
    }

    pub fn datatype(&self) -> Option<&Datatype> {
        self.term.as_literal().map(|literal| &literal.datatype)
    }

    pub fn xsd(&self) -> Option<Xsd> {
        self.term.as_literal()?.xsd()
    }

    /// The text and tag of a string literal (§17.4.3.1.1).
    pub fn string(&self) -> Option<(&str, Option<&Language>)> {
        let literal = self.term.as_literal()?;
        matches!(literal.datatype, Datatype::Xsd(Xsd::String) | Datatype::Tagged(_))
            .then(|| (&*literal.lexical, literal.language()))
    }

    /// The text of a simple literal.
    pub fn simple(&self) -> Option<&str> {
        self.string().filter(|(_, language)| language.is_none()).map(|(text, _)| text)
    }

    /// Whether it is a boolean or a string that is written `1` or `0`.
    pub fn is_digit(&self) -> bool {
        matches!(self.xsd(), Some(Xsd::Boolean | Xsd::String))
            && self.term.as_literal().is_some_and(|literal| matches!(&*literal.lexical, "1" | "0"))
    }

    /// Whether it has a value that can be spelled in several ways.
    pub fn has_spellings(&self) -> bool {
        !matches!(self.value, Value::Opaque | Value::IllTyped | Value::Triple(_))
    }

    pub fn is_rounded(&self) -> bool {
        self.innermost().number().is_some_and(|number| number.tolerance > 0.0)
    }

    /// Takes a decimal with about as many digits as stores keep for one that has been rounded.
    pub fn allow_for_rounding(&mut self) {
        if let Value::Number(number) = &mut self.value
            && number.kind == Xsd::Decimal
            && !number.is_whole()
            && number.plain().len() > 15
        {
            number.tolerance = number.double.abs().max(1.0) * 1e-14;
        }
    }

    /// The freedom that covers any computing with this value, if stores need not support it.
    pub fn beyond_requirements(&self) -> Option<Freedom> {
        match &self.value {
            Value::Number(number) if number.out_of_range => Some(Freedom::Overflow),
            Value::DateTime(moment) if moment.is_contested => Some(Freedom::Calendar),
            _ => None,
        }
    }

    /// Whether the values are equal, or could be after lawful rounding. Numbers may differ in type.
    pub fn same_value(&self, other: &Datum) -> bool {
        match (&self.value, &other.value) {
            (Value::Number(left), Value::Number(right)) => left.same_value(right) || left.is_close(right),
            (Value::Boolean(left), Value::Boolean(right)) => left == right,
            (Value::DateTime(left), Value::DateTime(right)) => left.compare(right) == Some(Ordering::Equal),
            (Value::Temporal(left), Value::Temporal(right)) => left.identity() == right.identity(),
            (Value::Triple(left), Value::Triple(right)) => {
                left.iter().zip(&**right).all(|(a, b)| a.same_value(b))
            }
            _ => self.term == other.term,
        }
    }

    /// Whether the two are one term but for spelling and lawful rounding.
    pub fn is_respelling_of(&self, other: &Datum) -> bool {
        self.innermost().datatype() == other.innermost().datatype() && self.same_value(other)
    }
}
