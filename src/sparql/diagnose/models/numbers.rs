//! Faults of arithmetic and casts.

use crate::sparql::diagnose::build::{call as call_of, error};
use crate::sparql::diagnose::model::{Model, Prediction};
use crate::sparql::diagnose::rule::Rule;
use crate::sparql::referee::{CallResult, Callee, Datum, Freedom, Number, Value, call};
use crate::sparql::syntax::{BinaryOp, Builtin, Element, Expr, Function, Site, SubSelect, Term, Xsd};

/// The fraction digits of an engine that holds a decimal as a whole number of 10^-18.
const FIXED_POINT: usize = 18;

pub const MODELS: &[Model] = &[
    Model {
        name: "division-by-fraction",
        title: "Dividing zero, or a large number, by a decimal with a fraction is an error",
        data: "",
        text: "SELECT (0 / 1.5 AS ?x) {}",
        workaround: "SELECT (IF(0 = 0, 0.0, 0 / 1.5) AS ?x) {}",
        prediction: Prediction::Value(division_by_fraction),
    },
    Model {
        name: "decimal-product-too-fine",
        title: "A product of decimals with over 18 fraction digits is an error instead of being rounded",
        data: "",
        text: "SELECT (1 / 3 * 1.5 AS ?x) {}",
        workaround: "",
        prediction: Prediction::Value(product_too_fine),
    },
    Model {
        name: "double-cast-inexact",
        title: "A cast from a double or float to an integer or decimal is off in its last digits",
        data: "",
        text: "SELECT (xsd:integer(3.2767E4) AS ?x) {}",
        workaround: "",
        prediction: Prediction::Value(cast_through_fixed_point),
    },
    Model {
        name: "decimal-to-double-inexact",
        title: "A decimal with many digits is promoted to a double that is not the nearest",
        data: "",
        text: "SELECT (99001122003192.75 + 1e0 AS ?x) {}",
        workaround: "SELECT (xsd:double(STR(99001122003192.75)) + 1e0 AS ?x) {}",
        prediction: Prediction::Argument(decimal_to_double),
    },
    Model {
        name: "cast-keeps-whitespace",
        title: "A cast from a string is an error if the string has white space around it",
        data: "",
        text: "SELECT (xsd:integer(\" 1\") AS ?x) {}",
        workaround: "SELECT (xsd:integer(REPLACE(\" 1\", \"^ +| +$\", \"\")) AS ?x) {}",
        prediction: Prediction::Value(|callee, arguments| {
            let (Callee::Cast(target), [source]) = (callee, arguments) else { return None };
            let has_space = source.simple().is_some_and(|text| text.trim_ascii() != text);
            (has_space && target != Xsd::String).then_some(CallResult::Error)
        }),
    },
    Model {
        name: "float-promoted-by-text",
        title: "A float is promoted to the double of its text, not of its value",
        data: "",
        text: "SELECT (\"0.1\"^^xsd:float + 1e0 AS ?x) {}",
        workaround: "",
        prediction: Prediction::Argument(|callee, arguments| {
            let by_text = |datum: &Datum| {
                let float = datum.number().filter(|number| number.kind == Xsd::Float)?;
                Some(Datum::new(Term::xsd(float.plain(), Xsd::Double)))
            };
            promoted(callee, arguments, by_text)
        }),
    },
    Model {
        name: "cast-to-string-keeps-text",
        title: "A number or a boolean cast to a string keeps its spelling instead of getting the canonical one",
        data: "",
        text: "SELECT (xsd:string(03) AS ?x) {}",
        workaround: "SELECT (xsd:string(03 + 0) AS ?x) {}",
        prediction: Prediction::Value(|callee, arguments| {
            let (Callee::Cast(Xsd::String), [source]) = (callee, arguments) else { return None };
            let text = Datum::of_string(source.term.as_literal()?.lexical.clone(), None);
            let is_wrong =
                matches!(call(callee, arguments, None), CallResult::Value(right) if right.term != text.term);
            (is_wrong && source.origin.is_none()).then_some(CallResult::Value(text))
        }),
    },
    Model {
        name: "nan-cast-to-true",
        title: "NaN cast to a boolean is true",
        data: "",
        text: "SELECT (xsd:boolean(\"NaN\"^^xsd:double) AS ?x) {}",
        workaround: "",
        prediction: Prediction::Value(|callee, arguments| {
            let (Callee::Cast(Xsd::Boolean), [source]) = (callee, arguments) else { return None };
            source.number()?.double.is_nan().then_some(CallResult::Boolean(true))
        }),
    },
    Model {
        name: "boolean-is-integer",
        title: "A boolean that is computed or written in the query comes back as the integer 1 or 0",
        data: "",
        text: "SELECT (true AS ?x) {}",
        workaround: "",
        prediction: Prediction::Always(Rule::Select(booleans_as_integers)),
    },
    Model {
        name: "round-through-integer",
        title: "ROUND of a float or double gives no more than a machine integer holds",
        data: "",
        text: "SELECT (ROUND(1e20) AS ?x) {}",
        workaround: "SELECT (FLOOR(1e20 + 0.5) AS ?x) {}",
        prediction: Prediction::Value(|callee, arguments| {
            let (Callee::Builtin(Builtin::Round), [source]) = (callee, arguments) else { return None };
            let Number { kind, double, .. } = *source.number().filter(|it| it.is_floating())?;
            let held = if kind == Xsd::Float { f64::from(double as i32) } else { double as i64 as f64 };
            let held = Number::floating(held, kind);
            (held.double != double.trunc()).then(|| CallResult::Value(Datum::of_number(held)))
        }),
    },
    Model {
        name: "round-half-away-from-zero",
        title: "ROUND takes a negative decimal that ends in .5 down instead of up",
        data: "",
        text: "SELECT (ROUND(-1.5) AS ?x) {}",
        workaround: "SELECT (FLOOR(-1.5 + 0.5) AS ?x) {}",
        prediction: Prediction::Value(|callee, arguments| {
            let (Callee::Builtin(Builtin::Round), [source]) = (callee, arguments) else { return None };
            let text = source.number().filter(|it| !it.is_floating())?.plain();
            (text.starts_with('-') && text.ends_with(".5"))
                .then(|| call(Callee::Builtin(Builtin::Floor), arguments, None))
        }),
    },
    Model {
        name: "double-cast-to-false",
        title: "A float or double other than NaN is false when it is cast to a boolean",
        data: "",
        text: "SELECT (xsd:boolean(1e0) AS ?x) {}",
        workaround: "SELECT (!(!1e0) AS ?x) {}",
        prediction: Prediction::Value(|callee, arguments| {
            let (Callee::Cast(Xsd::Boolean), [source]) = (callee, arguments) else { return None };
            source.number().filter(|it| it.is_floating())?.is_true().then_some(CallResult::Boolean(false))
        }),
    },
];

/// Arithmetic that is done in decimals.
fn as_decimal_arithmetic<'a>(
    callee: Callee,
    arguments: &[&'a Datum],
) -> Option<(BinaryOp, &'a Number, &'a Number)> {
    let (Callee::Binary(op), [left, right]) = (callee, arguments) else { return None };
    let (left, right) = (left.number()?, right.number()?);
    let is_decimal = op == BinaryOp::Divide || [left.kind, right.kind].contains(&Xsd::Decimal);
    (is_decimal && !left.is_floating() && !right.is_floating()).then_some((op, left, right))
}

fn fraction_digits(number: &Number) -> usize {
    number.plain().split_once('.').map_or(0, |(_, fraction)| fraction.len().min(FIXED_POINT))
}

/// A rounded operand may end in zeros in the engine, and then has room.
fn error_unless_rounded(callee: Callee, arguments: &[&Datum]) -> CallResult {
    match arguments.iter().any(|argument| argument.is_rounded()) {
        true => {
            CallResult::Choice(Freedom::Precision, vec![CallResult::Error, call(callee, arguments, None)])
        }
        false => CallResult::Error,
    }
}

/// The engine first shifts the dividend left by the divisor's fraction digits, which fails for zero and at 2^127.
fn division_by_fraction(callee: Callee, arguments: &[&Datum]) -> Option<CallResult> {
    let (BinaryOp::Divide, left, right) = as_decimal_arithmetic(callee, arguments)? else { return None };
    let shifted = left.double.abs() * 10_f64.powi((FIXED_POINT + fraction_digits(right)) as i32);
    match fraction_digits(right) {
        0 => None,
        _ if left.double.abs() < 10_f64.powi(-(FIXED_POINT as i32)) => Some(CallResult::Error),
        _ => (shifted > i128::MAX as f64).then(|| error_unless_rounded(callee, arguments)),
    }
}

fn product_too_fine(callee: Callee, arguments: &[&Datum]) -> Option<CallResult> {
    let (BinaryOp::Multiply, left, right) = as_decimal_arithmetic(callee, arguments)? else { return None };
    let is_too_fine = fraction_digits(left) + fraction_digits(right) > FIXED_POINT;
    is_too_fine.then(|| error_unless_rounded(callee, arguments))
}

/// The engine divides the digits by a power of ten, which rounds twice.
fn decimal_to_double(callee: Callee, arguments: &[&Datum]) -> Option<(usize, Datum)> {
    promoted(callee, arguments, |datum| {
        let text = datum.number().filter(|it| it.kind == Xsd::Decimal && it.tolerance == 0.0)?.plain();
        let (whole, fraction) = text.split_once('.')?;
        let digits: i128 = format!("{whole}{fraction}").parse().ok()?;
        let double = digits as f64 / 10_i128.checked_pow(fraction.len() as u32)? as f64;
        Some(Datum::of_number(Number::floating(double, Xsd::Double)))
    })
}

/// The operand that a call promotes to a double, if `promote` gives another double than the right one.
fn promoted(
    callee: Callee,
    arguments: &[&Datum],
    promote: impl Fn(&Datum) -> Option<Datum>,
) -> Option<(usize, Datum)> {
    let has_double = arguments.iter().any(|argument| argument.xsd() == Some(Xsd::Double));
    if callee != Callee::Cast(Xsd::Double) && !(matches!(callee, Callee::Binary(_)) && has_double) {
        return None;
    }
    let double = |datum: &Datum| datum.number().map(|number| number.double.to_bits());
    let mut wrong = arguments.iter().enumerate().filter_map(|(place, it)| Some((place, promote(it)?)));
    wrong.find(|(place, wrong)| double(wrong) != double(arguments[*place]))
}

/// The engine multiplies the double by 10^18 first, which rounds.
fn cast_through_fixed_point(callee: Callee, arguments: &[&Datum]) -> Option<CallResult> {
    let (Callee::Cast(target @ (Xsd::Integer | Xsd::Decimal)), [source]) = (callee, arguments) else {
        return None;
    };
    let number = source.number().filter(|it| it.is_floating() && it.double.abs() < 1e20)?;
    let (units, one) = ((number.double * 1e18) as i128, 10_i128.pow(FIXED_POINT as u32));
    let sign = if units < 0 { "-" } else { "" };
    let text = match target {
        Xsd::Integer => (units / one).to_string(),
        _ => format!("{sign}{}.{:0FIXED_POINT$}", units.abs() / one, units.abs() % one),
    };
    let wrong = Datum::new(Term::xsd(text, target));
    let is_wrong =
        matches!(call(callee, arguments, None), CallResult::Value(right) if !right.is_respelling_of(&wrong));
    is_wrong.then_some(CallResult::Value(wrong))
}

fn booleans_as_integers(select: &SubSelect) -> Option<SubSelect> {
    let as_integer = |expr: &mut Expr| {
        let datatype = call_of(Builtin::Datatype, [expr.clone()]);
        let is_boolean = call_of(Builtin::SameTerm, [datatype, Expr::Term(Term::iri(Xsd::Boolean.iri()))]);
        let integer = Expr::Call(Function::Cast(Xsd::Integer), vec![expr.clone()]);
        *expr =
            call_of(Builtin::Coalesce, [call_of(Builtin::If, [is_boolean, integer, error()]), expr.clone()]);
    };
    let mut changed = select.clone();
    changed.projection.items.iter_mut().filter_map(|item| item.expr.as_mut()).for_each(as_integer);
    Element::change_each(&mut changed.body.pattern, &mut |element| match element {
        Element::Bind(expr, _) => as_integer(expr),
        Element::Values(values) => Term::change_each(values, &mut |term| {
            if let Value::Boolean(truth) = Datum::new(term.clone()).value {
                *term = Term::integer(truth.into());
            }
        }),
        _ => {}
    });
    (changed != *select).then_some(changed)
}
