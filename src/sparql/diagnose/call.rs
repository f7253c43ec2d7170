//! One call of a function, and the query that asks a store for its value.

use indexmap::IndexSet;

use crate::sparql::referee::{CallResult, Callee, Datum, Freedom, call};
use crate::sparql::syntax::{
    Builtin, Element, Expr, Form, Group, Projected, Projection, Query, Term, Values, Var,
};

/// A function or an operator, and the terms that it is given.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub(super) callee: Callee,
    arguments: Vec<Term>,
}

impl Call {
    /// `None` if a query cannot ask for it, or any value would be lawful.
    pub(super) fn of(callee: Callee, arguments: &[&Datum]) -> Option<Call> {
        let is_fresh = arguments.is_empty() || callee == Callee::Builtin(Builtin::Bnode);
        if is_fresh || arguments.iter().any(|it| it.term.has_blank() || it.is_rounded()) {
            return None;
        }
        let is_free = matches!(call(callee, arguments, None), CallResult::Anything(Freedom::Extension, _));
        (!is_free).then(|| Call { callee, arguments: arguments.iter().map(|it| it.term.clone()).collect() })
    }

    /// Asks for its value alone.
    pub fn query(&self) -> Query {
        query_for(std::slice::from_ref(self))
    }
}

/// One row, with a column for each call. The arguments come from VALUES, so that no optimiser folds them.
pub(super) fn query_for(calls: &[Call]) -> Query {
    let terms: IndexSet<&Term> = calls.iter().flat_map(|call| &call.arguments).collect();
    let vars: Vec<Var> = (0..terms.len()).map(|number| Var::new(format!("a{number}"))).collect();
    let item = |(number, call): (usize, &Call)| {
        let places = call.arguments.iter().filter_map(|term| terms.get_index_of(term));
        let arguments: Vec<Expr> = places.map(|place| Expr::Var(vars[place].clone())).collect();
        let expr = call.callee.applied_to(arguments);
        Projected { expr: Some(expr), var: Var::new(format!("v{number}")) }
    };
    let projection =
        Projection { items: calls.iter().enumerate().map(item).collect(), ..Projection::default() };
    let values = Values { rows: vec![terms.iter().map(|term| Some((*term).clone())).collect()], vars };
    Query::new(Form::Select(projection), Group::of([Element::Values(values)]).into())
}
