//! The operators and functions that take terms and give a term (§17.3 to §17.5).

mod call_result;
mod callee;
mod casts;
mod date_extension;
mod dates;
mod operators;
mod regex;
mod strings;
mod terms;
mod triples;

pub use call_result::CallResult;
pub use callee::Callee;
pub use date_extension::{DateOperation, DateOperations};
pub use operators::{compare_values, effective_boolean};

use super::Freedom;
use super::datum::Datum;
use crate::sparql::syntax::{Builtin, Iri};

pub fn call(operation: Callee, arguments: &[&Datum], base: Option<&Iri>) -> CallResult {
    use Builtin::{
        Abs, Ceil, Day, Floor, Hours, IsNumeric, Minutes, Month, Regex, Replace, Round, Seconds, Substr,
        Timezone, Tz, Year,
    };
    let (outcome, reads_values) = match (operation, arguments) {
        (Callee::Sign(op), [operand]) => (operators::sign(op, operand), true),
        (Callee::Binary(op), [left, right]) => {
            (operators::binary(op, left, right), left.datatype().is_some() && right.datatype().is_some())
        }
        // Whoever writes such a cast means what stores make of it, so that is the preferred reading.
        (Callee::DateCast(_), _) => (
            DateOperations::ALL.call(operation, arguments).map(|it| it.under(Some(Freedom::Extension))),
            false,
        ),
        (Callee::Cast(target), [source]) => (casts::cast(source, target), true),
        (Callee::Builtin(function @ (Abs | Ceil | Floor | Round)), [number]) => {
            (operators::numeric_function(function, number), true)
        }
        (
            Callee::Builtin(part @ (Year | Month | Day | Hours | Minutes | Seconds | Timezone | Tz)),
            [moment],
        ) => (dates::part(part, moment), true),
        (Callee::Builtin(function @ (Regex | Replace)), _) => (regex::call(function, arguments), false),
        (Callee::Builtin(function), _) if function.is_on_triple_terms() => {
            (triples::call(function, arguments), false)
        }
        (Callee::Builtin(function), _) => (
            terms::call(function, arguments, base).or_else(|| strings::call(function, arguments)),
            matches!(function, IsNumeric | Substr),
        ),
        _ => (None, false),
    };
    let beyond = if reads_values {
        arguments.iter().find_map(|argument| argument.beyond_requirements())
    } else {
        None
    };
    outcome.unwrap_or_else(CallResult::type_error).under(beyond)
}
