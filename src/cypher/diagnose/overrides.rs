//! Operations as engines with a fault compute them.

use crate::cypher::referee::{ErrorKind, Operation, QueryError};
use crate::cypher::syntax::{Aggregate, Binary, Function, Open, Value};

type Overridden = Option<Result<Value, QueryError>>;

fn type_error() -> Overridden {
    Some(Err(QueryError { kind: ErrorKind::Type, message: "an operand has the wrong type".into() }))
}

pub(super) fn wrapping(operation: Operation, values: &[Value]) -> Overridden {
    Some(Ok(Value::Integer(match (operation, values) {
        (Operation::Binary(Binary::Add), [Value::Integer(a), Value::Integer(b)]) => a.wrapping_add(*b),
        (Operation::Binary(Binary::Subtract), [Value::Integer(a), Value::Integer(b)]) => a.wrapping_sub(*b),
        (Operation::Binary(Binary::Multiply), [Value::Integer(a), Value::Integer(b)]) => a.wrapping_mul(*b),
        _ => return None,
    })))
}

pub(super) fn wrapping_abs(operation: Operation, values: &[Value]) -> Overridden {
    (operation == Operation::Function(Function::Abs) && values == [Value::Integer(i64::MIN)])
        .then_some(Ok(Value::Integer(i64::MIN)))
}

pub(super) fn range_keeps_start(operation: Operation, values: &[Value]) -> Overridden {
    let (
        Operation::Function(Function::Range),
        [Value::Integer(from), Value::Integer(to), Value::Integer(step)],
    ) = (operation, values)
    else {
        return None;
    };
    (from.abs_diff(*to) < step.unsigned_abs()).then(|| Ok(Value::list([Value::Integer(*from)])))
}

pub(super) fn float_sum(operation: Operation, values: &[Value]) -> Overridden {
    let is_integral = operation == Operation::Aggregate(Aggregate::Sum)
        && values.iter().all(|value| matches!(value, Value::Integer(_)));
    let numbers = values.iter().filter_map(Value::as_float);
    let (value, scale) = numbers.fold((0.0, 0.0), |(sum, scale), x| (sum + x, scale + x.abs()));
    is_integral.then(|| {
        Ok(if scale < 9e15 || values.len() < 3 {
            Value::Float(value)
        } else {
            Open::Near { value, tolerance: scale * 1e-9 }.into()
        })
    })
}

pub(super) fn empty_sum_is_null(operation: Operation, values: &[Value]) -> Overridden {
    (operation == Operation::Aggregate(Aggregate::Sum) && values.is_empty()).then_some(Ok(Value::Null))
}

pub(super) fn null_matches_null(operation: Operation, values: &[Value]) -> Overridden {
    (operation == Operation::CaseMatch && values.iter().all(Value::is_null))
        .then_some(Ok(Value::Boolean(true)))
}

pub(super) fn compared_as_floats(operation: Operation, values: &[Value]) -> Overridden {
    let (
        Operation::Binary(operator),
        [Value::Integer(_), Value::Float(_)] | [Value::Float(_), Value::Integer(_)],
    ) = (operation, values)
    else {
        return None;
    };
    let (a, b) = (values[0].as_float()?, values[1].as_float()?);
    Some(Ok(Value::Boolean(match operator {
        Binary::Equal => a == b,
        Binary::NotEqual => a != b,
        Binary::Less => a < b,
        Binary::LessOrEqual => a <= b,
        Binary::Greater => a > b,
        Binary::GreaterOrEqual => a >= b,
        _ => return None,
    })))
}

pub(super) fn round_away(operation: Operation, values: &[Value]) -> Overridden {
    let (Operation::Function(Function::Round), [Value::Float(number)]) = (operation, values) else {
        return None;
    };
    Some(Ok(Value::Float(number.round())))
}

pub(super) fn rounding_keeps_integers(operation: Operation, values: &[Value]) -> Overridden {
    let (
        Operation::Function(Function::Ceil | Function::Floor | Function::Round),
        [integer @ Value::Integer(_)],
    ) = (operation, values)
    else {
        return None;
    };
    Some(Ok(integer.clone()))
}

pub(super) fn to_integer_floors(operation: Operation, values: &[Value]) -> Overridden {
    let (Operation::Function(Function::ToInteger), [Value::Float(number)]) = (operation, values) else {
        return None;
    };
    (number.abs() < 9e18).then(|| Ok(Value::Integer(number.floor() as i64)))
}

pub(super) fn six_decimals(operation: Operation, values: &[Value]) -> Overridden {
    Some(Ok(Value::string(match (operation, values) {
        (Operation::Function(Function::ToString), [Value::Float(number)]) if number.is_finite() => {
            format!("{number:.6}")
        }
        (Operation::Binary(Binary::Add), [Value::String(text), Value::Float(number)]) => {
            format!("{text}{number:.6}")
        }
        (Operation::Binary(Binary::Add), [Value::Float(number), Value::String(text)]) => {
            format!("{number:.6}{text}")
        }
        _ => return None,
    })))
}

pub(super) fn capital_sharp_s(operation: Operation, values: &[Value]) -> Overridden {
    let (Operation::Function(Function::ToUpper), [Value::String(text)]) = (operation, values) else {
        return None;
    };
    Some(Ok(Value::string(text.replace('ß', "ẞ").to_uppercase())))
}

pub(super) fn trims_spaces(operation: Operation, values: &[Value]) -> Overridden {
    let (Operation::Function(function), [Value::String(text)]) = (operation, values) else { return None };
    Some(Ok(Value::string(match function {
        Function::Trim => text.trim_matches(' '),
        Function::LTrim => text.trim_start_matches(' '),
        Function::RTrim => text.trim_end_matches(' '),
        _ => return None,
    })))
}

pub(super) fn strict_string_tests(operation: Operation, values: &[Value]) -> Overridden {
    let is_test =
        matches!(operation, Operation::Binary(Binary::StartsWith | Binary::EndsWith | Binary::Contains));
    type_error()
        .filter(|_| is_test && values.iter().any(|value| !matches!(value, Value::String(_) | Value::Null)))
}

pub(super) fn stores_any_list(operation: Operation, values: &[Value]) -> Overridden {
    let (Operation::Store, [list @ Value::List(_)]) = (operation, values) else { return None };
    (!list.holds(|item| {
        matches!(item, Value::Null | Value::Map(_) | Value::Node(_) | Value::Relationship(_) | Value::Path(_))
    }))
    .then(|| Ok(list.clone()))
}
