//! The functions on triple terms (1.2 §17.4.6). The draft names each error, so no extension may mend one.

use super::CallResult;
use crate::sparql::referee::datum::Datum;
use crate::sparql::syntax::Builtin;

pub fn call(function: Builtin, arguments: &[&Datum]) -> Option<CallResult> {
    let part = |datum: &Datum, position: usize| {
        datum.parts().map_or(CallResult::Error, |parts| CallResult::Part(parts[position].clone()))
    };
    Some(match (function, arguments) {
        (Builtin::Triple, &[subject, predicate, object]) => {
            match subject.term.is_resource() && predicate.term.as_iri().is_some() {
                true => CallResult::Value(Datum::of_triple(
                    [subject, predicate, object].map(|it| it.clone().into()),
                )),
                false => CallResult::Error,
            }
        }
        (Builtin::Subject, [datum]) => part(datum, 0),
        (Builtin::Predicate, [datum]) => part(datum, 1),
        (Builtin::Object, [datum]) => part(datum, 2),
        (Builtin::IsTriple, [datum]) => CallResult::Boolean(datum.parts().is_some()),
        _ => return None,
    })
}
