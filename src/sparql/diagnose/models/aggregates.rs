//! Faults of grouping, aggregates and SELECT.

use crate::sparql::diagnose::build::{call, columns, count, error, has, is_filter, mentions, var_of};
use crate::sparql::diagnose::model::{Model, Prediction};
use crate::sparql::diagnose::rule::Rule;
use crate::sparql::syntax::{
    BinaryOp, Builtin, Element, Expr, Function, Group, Node, Projected, SetFunction, Site, Step, SubSelect,
    Term, Values, Var, Walk,
};

pub const MODELS: &[Model] = &[
    Model {
        name: "count-of-error",
        title: "COUNT is unbound if its expression is an error in any row",
        data: ":a :p 1 . :b :p :c .",
        text: "SELECT (COUNT(?y + ?z) AS ?n) { ?x :p ?y }",
        workaround: "SELECT (COUNT(?sum) AS ?n) { ?x :p ?y BIND (?y + ?z AS ?sum) }",
        prediction: Prediction::Always(Rule::Expr(count_of_error)),
    },
    Model {
        name: "count-distinct-sees-blank-nodes",
        title: "COUNT(DISTINCT *) tells rows apart by the blank nodes of the pattern",
        data: ":a :p :b . :c :p :b .",
        text: "SELECT (COUNT(DISTINCT *) AS ?n) { [] :p ?x }",
        workaround: "SELECT (COUNT(*) AS ?n) { SELECT DISTINCT ?x { [] :p ?x } }",
        prediction: Prediction::Always(Rule::Select(blank_nodes_in_scope)),
    },
    Model {
        name: "aggregate-of-constant",
        title: "Over no rows, an aggregate of a constant sees one row",
        data: "",
        text: "SELECT (SUM(1) AS ?n) { ?x :p ?y }",
        workaround: "SELECT (SUM(?one) AS ?n) { ?x :p ?y BIND (1 AS ?one) }",
        prediction: Prediction::AtSites(Rule::Expr(aggregate_of_constant)),
    },
    Model {
        name: "group-alias-ignored",
        title: "GROUP BY (?x AS ?y) leaves ?y unbound",
        data: ":a :p :b .",
        text: "SELECT (COUNT(*) AS ?n) { ?x :p ?y } GROUP BY (?x AS ?z) HAVING (BOUND(?z))",
        workaround: "SELECT (COUNT(*) AS ?n) { ?x :p ?y BIND (?x AS ?z) } GROUP BY ?z HAVING (BOUND(?z))",
        prediction: Prediction::Always(Rule::Select(|select| {
            let mut changed = select.clone();
            let renaming =
                changed.body.group_by.iter_mut().filter(|it| matches!(it.expr.bare(), Expr::Var(_)));
            renaming.for_each(|key| key.alias = None);
            (changed != *select).then_some(changed)
        })),
    },
    Model {
        name: "having-sees-alias",
        title: "HAVING sees the aliases of SELECT, which are not bound yet",
        data: ":a :p :b .",
        text: "SELECT ?x (COUNT(*) AS ?n) { ?x :p ?y } GROUP BY ?x HAVING (?n > 0)",
        workaround: "",
        prediction: Prediction::AtSites(Rule::Select(having_sees_alias)),
    },
    Model {
        name: "second-having-lost",
        title: "In a query with FROM, only the first of several HAVING conditions is applied",
        data: ":g { :a :p :b }",
        text: "SELECT ?x FROM :g { ?x :p ?y } GROUP BY ?x HAVING (COUNT(*) > 0) (COUNT(*) > 1)",
        workaround: "SELECT ?x FROM :g { ?x :p ?y } GROUP BY ?x HAVING (COUNT(*) > 0 && COUNT(*) > 1)",
        prediction: Prediction::AtSites(Rule::Select(|select| {
            let mut changed = select.clone();
            changed.body.having.truncate(1);
            (changed != *select).then_some(changed)
        })),
    },
    Model {
        name: "star-lists-minus",
        title: "SELECT * lists the variables that occur only under MINUS",
        data: ":a :p :b .",
        text: "SELECT * { ?x :p ?y MINUS { ?x :q ?z } }",
        workaround: "SELECT ?x ?y { ?x :p ?y MINUS { ?x :q ?z } }",
        prediction: Prediction::AsWritten(Rule::Select(star_lists_minus)),
    },
    Model {
        name: "distinct-concat-of-nothing",
        title: "GROUP_CONCAT(DISTINCT …) over no rows is unbound instead of the empty string",
        data: "",
        text: "SELECT (GROUP_CONCAT(DISTINCT ?y) AS ?z) { ?x :p ?y }",
        workaround: "SELECT (GROUP_CONCAT(?y) AS ?z) { SELECT DISTINCT ?y { ?x :p ?y } }",
        prediction: Prediction::Always(Rule::Expr(|expr, _| {
            let is_wrong =
                matches!(expr, Expr::Aggregate(it) if it.distinct && it.function == SetFunction::GroupConcat);
            is_wrong.then(|| call(Builtin::If, [count(None), expr.clone(), error()]))
        })),
    },
    Model {
        name: "count-skips-empty-row",
        title: "COUNT(*) leaves out a row in which no variable is bound",
        data: "",
        text: "SELECT (COUNT(*) AS ?n) {}",
        workaround: "SELECT (COUNT(?one) AS ?n) { BIND (1 AS ?one) }",
        prediction: Prediction::AtSites(Rule::Select(count_skips_empty_row)),
    },
    Model {
        name: "trailing-values-before-grouping",
        title: "Trailing VALUES is joined before the grouping instead of after it",
        data: ":a :p :b .",
        text: "SELECT ?y { ?x :p ?y } GROUP BY ?y HAVING (COUNT(*) > 0) VALUES ?x { :c }",
        workaround: "",
        prediction: Prediction::AtSites(Rule::Select(|select| {
            let mut changed = select.clone();
            let values = Element::Values(changed.body.values.take()?);
            changed.body.pattern = Group::of([Element::Group(changed.body.pattern), values]);
            Some(changed)
        })),
    },
    Model {
        name: "projection-lost-over-values",
        title: "A query with VALUES answers with variables that it does not select",
        data: "",
        text: "SELECT ?x { VALUES ?x { :a } BIND (?x AS ?y) }",
        workaround: "",
        prediction: Prediction::AtSites(Rule::Select(|select| {
            let (mut changed, selected) = (select.clone(), select.projection.columns(&select.body));
            let others =
                select.body.pattern.vars_in_scope().into_iter().filter(|var| !selected.contains(var));
            changed.projection.items.extend(others.map(Projected::from));
            let has_values =
                has(&select.body, |_: &Values| true) && !select.body.is_grouped(Some(&select.projection));
            (has_values && changed != *select).then_some(changed)
        })),
    },
    Model {
        name: "star-lists-filter",
        title: "SELECT * lists a variable that only a FILTER names",
        data: ":a :p :b .",
        text: "SELECT * { ?x :p ?y FILTER (!BOUND(?z)) }",
        workaround: "SELECT ?x ?y { ?x :p ?y FILTER (!BOUND(?z)) }",
        prediction: Prediction::AsWritten(Rule::Select(|select| {
            let (mut changed, mut listed) = (select.clone(), select.projection.columns(&select.body));
            let in_scope = listed.len();
            let filters = select.body.pattern.elements.iter().filter(|element| is_filter(element));
            listed.extend(filters.flat_map(Walk::mentioned_vars));
            changed.projection.items = columns(listed);
            (select.projection.items.is_empty() && changed.projection.items.len() > in_scope.max(1))
                .then_some(changed)
        })),
    },
];

fn count_of_error(expr: &Expr, _: &Step) -> Option<Expr> {
    let Expr::Aggregate(aggregate) = expr else { return None };
    let argument = aggregate.argument.as_ref().filter(|_| aggregate.function == SetFunction::Count)?;
    let never_fails = Expr::binary(BinaryOp::Equal, count(Some(argument.clone())), count(None));
    (!only_passes_a_term_on(argument)).then(|| call(Builtin::If, [never_fails, expr.clone(), error()]))
}

fn only_passes_a_term_on(expr: &Expr) -> bool {
    match expr.bare() {
        Expr::Var(_) => true,
        Expr::Term(term) => term.as_triple().is_none(),
        Expr::Call(Function::Builtin(Builtin::Coalesce), choices) => {
            choices.iter().all(only_passes_a_term_on)
        }
        Expr::Call(Function::Builtin(Builtin::If), parts) => parts.iter().skip(1).all(only_passes_a_term_on),
        _ => false,
    }
}

fn blank_nodes_in_scope(select: &SubSelect) -> Option<SubSelect> {
    let is_count = |expr: &Expr| matches!(expr, Expr::Aggregate(it) if it.distinct && it.argument.is_none());
    let mut changed = has(select, is_count).then(|| select.clone())?;
    Node::change_each(&mut changed.body.pattern, &mut |node| {
        if let Some(var) = var_of(node) {
            *node = Node::Var(var);
        }
    });
    (changed != *select).then_some(changed)
}

fn aggregate_of_constant(expr: &Expr, _: &Step) -> Option<Expr> {
    let Expr::Aggregate(aggregate) = expr else { return None };
    let constant = aggregate.argument.clone().filter(|argument| !has(argument, |_: &Var| true))?;
    let of_one_row = match aggregate.function {
        SetFunction::Count => Expr::Term(Term::integer(1)),
        SetFunction::GroupConcat => call(Builtin::Str, [constant]),
        SetFunction::Avg => Expr::binary(BinaryOp::Divide, constant, Expr::Term(Term::integer(1))),
        _ => constant,
    };
    Some(call(Builtin::If, [count(None), expr.clone(), of_one_row]))
}

fn having_sees_alias(select: &SubSelect) -> Option<SubSelect> {
    let mut changed = select.clone();
    for item in select.projection.items.iter().rev() {
        let Some(value) = item.expr.as_ref().filter(|it| !mentions(*it, std::slice::from_ref(&item.var)))
        else {
            continue;
        };
        Expr::change_each(&mut changed.body.having, &mut |expr| match expr {
            Expr::Var(var) if *var == item.var => *expr = value.clone(),
            Expr::Bound(var) if *var == item.var => {
                let is_a_term = call(Builtin::SameTerm, [value.clone(), value.clone()]);
                *expr = call(Builtin::Coalesce, [is_a_term, Expr::Term(Term::boolean(false))]);
            }
            _ => {}
        });
    }
    (changed != *select).then_some(changed)
}

fn star_lists_minus(select: &SubSelect) -> Option<SubSelect> {
    let mut widened = select.projection.items.is_empty().then(|| select.clone())?;
    Element::change_each(&mut widened.body.pattern, &mut |element| {
        if let Element::Minus(group) = element {
            *element = Element::Group(std::mem::take(group));
        }
    });
    let listed = widened.projection.columns(&widened.body);
    let mut changed =
        (listed.len() > select.projection.columns(&select.body).len()).then(|| select.clone())?;
    changed.projection.items = columns(listed);
    Some(changed)
}

fn count_skips_empty_row(select: &SubSelect) -> Option<SubSelect> {
    let mut vars = select.body.pattern.vars_in_scope();
    Node::each(&select.body.pattern, &mut |node| {
        vars.extend(var_of(node).filter(|_| !matches!(node, Node::Var(_))))
    });
    let any_value = call(Builtin::Coalesce, vars.into_iter().map(Expr::Var));
    let mut changed = select.clone();
    let mut skip = |expr: &mut Expr| {
        if *expr == count(None) {
            *expr = count(Some(any_value.clone()))
        }
    };
    Expr::change_each(&mut changed.projection, &mut skip);
    Expr::change_each(&mut changed.body.having, &mut skip);
    (changed != *select).then_some(changed)
}
