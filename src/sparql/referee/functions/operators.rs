//! The operator table (§17.3), the effective boolean value and the functions on numbers. `None` is a type error.

use std::cmp::Ordering;
use std::sync::Arc;

use super::CallResult;
use crate::sparql::referee::Freedom;
use crate::sparql::referee::datum::{Datum, Value};
use crate::sparql::referee::xsd::Rounding;
use crate::sparql::syntax::{BinaryOp, Builtin, Datatype, Edition, UnaryOp, Xsd};

fn any_truth(freedom: Freedom, preferred: bool) -> Vec<CallResult> {
    let mut options = vec![CallResult::Boolean(preferred), CallResult::Boolean(!preferred)];
    options.extend((freedom == Freedom::ImplicitZone).then_some(CallResult::Error));
    options
}

/// §17.2.2.
pub fn effective_boolean(datum: &Datum, edition: Edition) -> CallResult {
    // SPARQL 1.2 makes errors of the last two.
    let or_error = |truth| {
        let mut options = vec![CallResult::Boolean(truth), CallResult::Error];
        options.rotate_left(usize::from(edition > Edition::V1_1));
        CallResult::Choice(Freedom::TruthValue, options)
    };
    match (&datum.value, datum.string()) {
        (Value::Boolean(truth), _) => CallResult::Boolean(*truth),
        (Value::Number(number), _) if number.tolerance > 0.0 && number.double.abs() <= number.tolerance => {
            CallResult::Choice(Freedom::Precision, any_truth(Freedom::Precision, number.is_true()))
        }
        (Value::Number(number), _) => {
            CallResult::Boolean(number.is_true()).under(datum.beyond_requirements())
        }
        (_, Some((text, None))) => CallResult::Boolean(!text.is_empty()),
        (_, Some((text, Some(_)))) => or_error(!text.is_empty()),
        (Value::IllTyped, _) if datum.xsd() != Some(Xsd::DateTime) => or_error(false),
        _ => CallResult::type_error(),
    }
}

/// How `<` and `=` order two values: `None` if the table has no row for them, `Some(None)` with NaN or
/// where the implicit time zone decides.
pub fn compare_values(left: &Datum, right: &Datum) -> Option<Option<Ordering>> {
    match (&left.value, &right.value) {
        (Value::Number(left), Value::Number(right)) => Some(left.compare(right)),
        (Value::Boolean(left), Value::Boolean(right)) => Some(Some(left.cmp(right))),
        (Value::DateTime(left), Value::DateTime(right)) => Some(left.compare(right)),
        // The order of UTF-8 bytes is the order of code points.
        _ => left.simple().zip(right.simple()).map(|(left, right)| Some(left.cmp(right))),
    }
}

/// Whether a comparison is true of two values in this order, or in none.
pub(super) fn holds(op: BinaryOp, order: Option<Ordering>) -> bool {
    match op {
        BinaryOp::Equal => order.is_some_and(Ordering::is_eq),
        BinaryOp::NotEqual => !order.is_some_and(Ordering::is_eq),
        BinaryOp::Less => order.is_some_and(Ordering::is_lt),
        BinaryOp::LessOrEqual => order.is_some_and(Ordering::is_le),
        BinaryOp::Greater => order.is_some_and(Ordering::is_gt),
        _ => order.is_some_and(Ordering::is_ge),
    }
}

pub(super) fn binary(op: BinaryOp, left: &Datum, right: &Datum) -> Option<CallResult> {
    if BinaryOp::ARITHMETIC.contains(&op) {
        return arithmetic(op, left, right);
    }
    if let (BinaryOp::Equal | BinaryOp::NotEqual, Some(pairs)) = (op, left.paired_parts(right)) {
        return triple_equal(op, pairs);
    }
    let holds = |order| holds(op, order);
    let Some(order) = compare_values(left, right) else {
        return matches!(op, BinaryOp::Equal | BinaryOp::NotEqual)
            .then(|| term_equal(left, right, op == BinaryOp::Equal));
    };
    let (freedom, order) = match (&left.value, &right.value) {
        (Value::DateTime(left), Value::DateTime(right)) if order.is_none() => {
            (Freedom::ImplicitZone, Some(left.instant().cmp(&right.instant())))
        }
        (Value::Number(left), Value::Number(right)) if left.is_close(right) => (Freedom::Precision, order),
        _ => return Some(CallResult::Boolean(holds(order))),
    };
    Some(CallResult::Choice(freedom, any_truth(freedom, holds(order))))
}

/// The operator table joins the parts with `&&` (1.2 §17.3). By sameValue (1.2 §17.4.2.2), NaN equals NaN, and an
/// error in one part outweighs a difference in another.
fn triple_equal(op: BinaryOp, pairs: [(&Arc<Datum>, &Arc<Datum>); 3]) -> Option<CallResult> {
    let [subjects, predicates, (left, right)] = pairs;
    let (equal, unequal) = (op == BinaryOp::Equal, op != BinaryOp::Equal);
    let beyond = left.beyond_requirements().or(right.beyond_requirements());
    let of_objects =
        binary(op, left, right)?.under(beyond.filter(|_| left.datatype().and(right.datatype()).is_some()));
    let is_nan = |datum: &Datum| datum.number().is_some_and(|number| number.double.is_nan());
    let either =
        |truth, other| CallResult::Choice(Freedom::TripleEquality, vec![CallResult::Boolean(truth), other]);
    Some(match of_objects {
        _ if [subjects, predicates].iter().any(|(a, b)| a.term != b.term) => match of_objects.may_fail() {
            true => either(unequal, CallResult::Error),
            false => CallResult::Boolean(unequal),
        },
        _ if is_nan(left) && is_nan(right) => either(unequal, CallResult::Boolean(equal)),
        _ => of_objects,
    })
}

/// RDFterm-equal (§17.4.1.7), or its negation.
fn term_equal(left: &Datum, right: &Datum, if_equal: bool) -> CallResult {
    let (equal, unequal) = (CallResult::Boolean(if_equal), CallResult::Boolean(!if_equal));
    let is_ill_typed = |datum: &Datum| matches!(datum.value, Value::IllTyped);
    let is_unknown =
        |datum: &Datum| is_ill_typed(datum) || matches!(datum.datatype(), Some(Datatype::Other(_)));
    let tag = |datum: &'_ Datum| datum.string().and_then(|(_, tag)| tag).map(|tag| tag.as_str().to_owned());
    let options = match (left.datatype(), right.datatype()) {
        _ if left.term == right.term && left.origin == right.origin && !is_ill_typed(left) => {
            if tag(left) == tag(right) {
                return equal;
            }
            return CallResult::Choice(Freedom::LanguageCase, vec![equal, unequal, CallResult::Error]);
        }
        (None, _) | (_, None) => return unequal,
        _ if left.term == right.term && left.origin == right.origin => vec![equal, CallResult::Error],
        // A computed duration, which a store may spell otherwise.
        _ if left.term == right.term => vec![equal, CallResult::Error, unequal],
        _ if is_unknown(left) || is_unknown(right) => vec![CallResult::Error, unequal, equal],
        _ => vec![CallResult::Error, unequal],
    };
    CallResult::Choice(Freedom::UnknownEquality, options)
}

fn arithmetic(op: BinaryOp, left: &Datum, right: &Datum) -> Option<CallResult> {
    let (left, right) = (left.number()?, right.number()?);
    let is_division = op == BinaryOp::Divide;
    let result = left.calculate(op, right);
    if is_division && right.tolerance > 0.0 && right.double.abs() <= 2.0 * right.tolerance {
        return Some(result.map_or(CallResult::Error, CallResult::number).under(Some(Freedom::Precision)));
    }
    let result = result?;
    // XSD 1.0 has only one zero, so a store need not keep the sign that decides which infinity this is.
    if is_division && result.double.is_infinite() && right.double == 0.0 && right.double.is_sign_negative() {
        let other = CallResult::number(result.negated());
        return Some(CallResult::Choice(Freedom::Spelling, vec![CallResult::number(result), other]));
    }
    // Zero or not decides between NaN and an infinity.
    let is_near_zero = |number: &crate::sparql::referee::xsd::Number| {
        number.tolerance > 0.0 && number.double.abs() <= number.tolerance
    };
    let is_unsettled = !result.double.is_finite() && (is_near_zero(left) || is_near_zero(right));
    Some(CallResult::number(result).under(is_unsettled.then_some(Freedom::Precision)))
}

pub(super) fn sign(op: UnaryOp, operand: &Datum) -> Option<CallResult> {
    let number = operand.number()?;
    let result = if op == UnaryOp::Minus { number.negated() } else { number.clone() };
    Some(CallResult::number_or_subtype(result, operand, false))
}

/// §17.4.4.
pub(super) fn numeric_function(function: Builtin, argument: &Datum) -> Option<CallResult> {
    let number = argument.number()?;
    let rounding = match function {
        Builtin::Ceil => Rounding::Ceiling,
        Builtin::Floor => Rounding::Floor,
        Builtin::Round => Rounding::Nearest,
        _ => return Some(CallResult::number_or_subtype(number.abs(), argument, true)),
    };
    let doubt = number.rounds_either_way(rounding).then_some(Freedom::Precision);
    Some(CallResult::number_or_subtype(number.round(rounding), argument, true).under(doubt))
}
