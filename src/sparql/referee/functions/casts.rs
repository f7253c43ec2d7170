//! The constructor functions (§17.5, F&O 19). `None` is a cast that is not allowed.

use super::CallResult;
use super::operators::effective_boolean;
use crate::sparql::referee::datum::{Datum, Value};
use crate::sparql::referee::xsd::{Number, Rounding};
use crate::sparql::referee::{Freedom, TermRange};
use crate::sparql::syntax::{Edition, Term, Xsd};

pub(super) fn cast(source: &Datum, target: Xsd) -> Option<CallResult> {
    if target == Xsd::String {
        return to_string(source);
    }
    if let Some(text) = source.simple() {
        let parsed = Datum::new(Term::xsd(text.trim_matches([' ', '\t', '\n', '\r']), target));
        return Some(cast(&parsed, target)?.under(parsed.beyond_requirements()));
    }
    match (&source.value, target) {
        (Value::DateTime(moment), Xsd::DateTime) => {
            Some(CallResult::Value(Datum::new(Term::xsd(moment.to_string(), target))))
        }
        (_, Xsd::DateTime) => None,
        (Value::Boolean(_) | Value::Number(_), Xsd::Boolean) => {
            Some(effective_boolean(source, Edition::V1_1))
        }
        (Value::Boolean(truth), _) => Number::integer(i64::from(*truth)).cast(target).map(CallResult::number),
        (Value::Number(number), _) => {
            let is_unsettled = target == Xsd::Integer && number.rounds_either_way(Rounding::TowardsZero);
            Some(CallResult::number(number.cast(target)?).under(is_unsettled.then_some(Freedom::Precision)))
        }
        _ => None,
    }
}

fn to_string(source: &Datum) -> Option<CallResult> {
    let (text, is_one_of_many) = match (&source.value, &source.term) {
        (Value::Number(number), _) => (number.to_xpath_string(), number.is_floating() || source.is_rounded()),
        (Value::Boolean(truth), _) => (truth.to_string(), false),
        (Value::DateTime(moment), Term::Literal(literal)) => {
            (moment.to_string(), source.origin.is_some() || moment.to_string() != *literal.lexical)
        }
        (_, Term::Iri(iri)) => (iri.as_str().to_owned(), false),
        _ => (source.simple()?.to_owned(), false),
    };
    let text = Datum::of_string(text, None);
    Some(match is_one_of_many {
        true => CallResult::Shaped(Freedom::NumberText, TermRange::TextOf(source.clone().into()), text),
        false => CallResult::Value(text),
    })
}
