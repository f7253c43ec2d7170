//! Faults with triple terms and base directions.

use std::sync::Arc;

use crate::sparql::diagnose::build::has;
use crate::sparql::diagnose::model::{Model, Prediction};
use crate::sparql::diagnose::rule::Rule;
use crate::sparql::referee::{CallResult, Callee, Datum};
use crate::sparql::syntax::{BinaryOp, Builtin, Expr, Node, Query, SetFunction, Step, SubSelect, Term};

pub const MODELS: &[Model] = &[
    Model {
        name: "illegal-triple-term-ends-query",
        title: "A pattern ends the query if its triple term gets a literal as its subject or predicate",
        data: ":a :p 0 ; :q :b .",
        text: "SELECT ?x { ?x :r <<( ?y :p :c )>> . ?z :p ?y . ?z :q :b }",
        workaround: "SELECT ?x { ?x :r ?t . ?z :p ?y . ?z :q :b FILTER (?t = TRIPLE(?y, :p, :c)) }",
        prediction: Prediction::Failure(|step| {
            has(step, |node: &Node| {
                matches!(node, Node::TripleTerm(_) | Node::Reified(..) | Node::Annotated(..))
                    || matches!(node, Node::Term(Term::Triple(it)) if !it.is_legal())
            })
        }),
    },
    Model {
        name: "triple-takes-any-subject",
        title: "TRIPLE takes a literal or a triple term as its subject",
        data: "",
        text: "SELECT (TRIPLE(1, :p, :b) AS ?x) {}",
        workaround: "SELECT (IF(isIRI(1), TRIPLE(1, :p, :b), ?unbound) AS ?x) {}",
        prediction: Prediction::Value(|callee, arguments| {
            let (Callee::Builtin(Builtin::Triple), &[subject, predicate, object]) = (callee, arguments)
            else {
                return None;
            };
            let made = || Datum::of_triple([subject, predicate, object].map(|it| Arc::new(it.clone())));
            (!subject.term.is_resource() && predicate.term.as_iri().is_some())
                .then(|| CallResult::Value(made()))
        }),
    },
    Model {
        name: "direction-ends-sort",
        title: "Sorting strings that differ only in their base direction ends the query",
        data: ":a :p \"a\"@en , \"a\"@en--ltr .",
        text: "SELECT ?x { :a :p ?x } ORDER BY ?x",
        workaround: "SELECT ?x { :a :p ?x } ORDER BY STR(?x) LANGDIR(?x)",
        prediction: Prediction::Failure(sorts),
    },
    Model {
        name: "encode-refuses-direction",
        title: "ENCODE_FOR_URI of a string with a base direction is an error",
        data: "",
        text: "SELECT (ENCODE_FOR_URI(\"a\"@en--rtl) AS ?x) {}",
        workaround: "SELECT (ENCODE_FOR_URI(STR(\"a\"@en--rtl)) AS ?x) {}",
        prediction: Prediction::Value(|callee, arguments| {
            let is_hit = matches!((callee, arguments), (Callee::Builtin(Builtin::EncodeForUri), [it]) if is_directed(it));
            is_hit.then_some(CallResult::Error)
        }),
    },
    Model {
        name: "directed-string-unequal",
        title: "A string with a base direction is not equal to itself",
        data: "",
        text: "SELECT (\"a\"@en--ltr = \"a\"@en--ltr AS ?x) {}",
        workaround: "SELECT (sameTerm(\"a\"@en--ltr, \"a\"@en--ltr) AS ?x) {}",
        prediction: Prediction::Value(|callee, arguments| {
            let (Callee::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual)), [left, right]) =
                (callee, arguments)
            else {
                return None;
            };
            (is_directed(left) && left.term == right.term)
                .then_some(CallResult::Boolean(op == BinaryOp::NotEqual))
        }),
    },
];

fn is_directed(datum: &Datum) -> bool {
    datum.term.as_literal().and_then(|it| it.language()?.direction()).is_some()
}

fn sorts(step: &Step) -> bool {
    let sorted = |select: &SubSelect| (!select.body.order_by.is_empty()).then(|| select.clone());
    let is_extreme = |expr: &Expr| matches!(expr, Expr::Aggregate(it) if matches!(it.function, SetFunction::Min | SetFunction::Max));
    matches!(step, Step::Query(Query { body, .. }) if !body.order_by.is_empty())
        || Rule::Select(sorted).everywhere(step).is_some()
        || has(step, is_extreme)
}
