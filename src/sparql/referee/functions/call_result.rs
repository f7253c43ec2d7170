//! What a call of a function or operator may give.

use std::sync::Arc;

use crate::sparql::referee::datum::Datum;
use crate::sparql::referee::xsd::Number;
use crate::sparql::referee::{Freedom, TermRange};
use crate::sparql::syntax::Xsd;

/// What the specification says of one call.
#[derive(Debug)]
pub enum CallResult {
    Value(Datum),
    Boolean(bool),
    /// A term that stands as if it were written in the query.
    Constant(Datum),
    /// A term out of an argument, which keeps its spelling.
    Part(Arc<Datum>),
    /// One of these, the first preferred.
    Choice(Freedom, Vec<CallResult>),
    /// An error that is final.
    Error,
    /// Any result, this one preferred.
    Anything(Freedom, Box<CallResult>),
    Shaped(Freedom, TermRange, Datum),
}

impl CallResult {
    /// An extension may replace it with any value (§17.3.1).
    pub fn type_error() -> CallResult {
        CallResult::Error.under(Some(Freedom::Extension))
    }

    pub fn under(self, freedom: Option<Freedom>) -> CallResult {
        match freedom {
            Some(freedom) => CallResult::Anything(freedom, Box::new(self)),
            None => self,
        }
    }

    pub fn may_fail(&self) -> bool {
        match self {
            CallResult::Error | CallResult::Anything(..) => true,
            CallResult::Choice(_, options) => options.iter().any(CallResult::may_fail),
            _ => false,
        }
    }

    pub fn number(number: Number) -> CallResult {
        let overflow = number.out_of_range.then_some(Freedom::Overflow);
        CallResult::Value(Datum::of_number(number)).under(overflow)
    }

    /// A number that may also keep the derived type of the `argument`, or be an integer for a decimal (F&O 4.4).
    pub fn number_or_subtype(number: Number, argument: &Datum, may_be_integer: bool) -> CallResult {
        let subtype = match argument.xsd() {
            Some(xsd) if xsd > Xsd::Integer => Some(if number.fits(xsd) { xsd } else { Xsd::Long }),
            Some(Xsd::Decimal) if may_be_integer && number.is_whole() => Some(Xsd::Integer),
            _ => None,
        };
        if number.out_of_range || number.tolerance != 0.0 {
            return CallResult::number(number);
        }
        match subtype.zip(number.cast(Xsd::Integer)) {
            Some((subtype, integer)) => {
                let narrower = CallResult::Value(Datum::of_number_as(integer, subtype));
                CallResult::Choice(Freedom::Subtype, vec![CallResult::number(number), narrower])
            }
            None => CallResult::number(number),
        }
    }
}
