//! Cuts of expressions: an operand, a value or a simpler sibling in the place of each.

use super::{changed, once, shorter};
use crate::sparql::edits::case_features::spreads_a_constant_error;
use crate::sparql::edits::context::{Candidate, EditContext};
use crate::sparql::referee::REQUIRED_DIGITS;
use crate::sparql::syntax::{
    Aggregate, BinaryOp, Builtin, Element, Expr, Function, Node, SetFunction, Site, Step, Term, UnaryOp,
    Values, Var, Walk, Xsd,
};

/// Functions that stores tend to implement together, so that one fault shows in each of them.
const SIBLINGS: [&[Builtin]; 11] = {
    use Builtin::{
        Abs, Ceil, Contains, Datatype, Day, EncodeForUri, Floor, Hours, Iri, IsBlank, IsIri, IsLiteral,
        IsNumeric, IsUri, Lang, Lcase, Md5, Minutes, Month, Round, Seconds, Sha1, Sha256, Sha384, Sha512,
        Str, StrAfter, StrBefore, StrEnds, StrLen, StrStarts, StrUuid, Timezone, Tz, Ucase, Uri, Uuid, Year,
    };
    [
        &[IsIri, IsUri, IsBlank, IsLiteral, IsNumeric],
        &[Iri, Uri],
        &[Uuid, StrUuid],
        &[StrLen, Ucase, Lcase, EncodeForUri],
        &[StrStarts, StrEnds, Contains, StrBefore, StrAfter],
        &[Abs, Round, Ceil, Floor],
        &[Year, Month, Day, Hours, Minutes, Seconds, Timezone, Tz],
        &[Md5, Sha1, Sha256, Sha384, Sha512],
        &[Str, Lang, Datatype],
        &[Builtin::HasLang, Builtin::HasLangDir],
        &[Builtin::Subject, Builtin::Predicate, Builtin::Object],
    ]
};

/// An operand in the place of its operator, or fewer operands.
pub(super) fn operands(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    context.vary(site, |expr: &Expr| {
        // A bare constant or variable seldom fails, and `values` tries those that could.
        let is_leaf = |expr: &&Expr| matches!(expr, Expr::Term(_));
        let mut cuts: Vec<_> =
            expr.operands().into_iter().filter(|operand| !is_leaf(operand)).cloned().collect();
        match expr {
            Expr::Paren(inner) => cuts = vec![(**inner).clone()],
            Expr::In { negated, needle, list } => {
                cuts.extend(fewer_members(list).into_iter().map(|list| Expr::In {
                    negated: *negated,
                    needle: needle.clone(),
                    list,
                }))
            }
            Expr::Call(function @ Function::Builtin(builtin), arguments)
                if arguments.len() > *builtin.arity().start() =>
            {
                let fewer = match builtin {
                    Builtin::Coalesce | Builtin::Concat => fewer_members(arguments),
                    _ => vec![arguments[..arguments.len() - 1].to_vec()],
                };
                cuts.extend(fewer.into_iter().map(|arguments| Expr::Call(function.clone(), arguments)));
            }
            Expr::Aggregate(aggregate) => cuts.extend([
                Expr::Aggregate(changed(aggregate, |aggregate| aggregate.distinct = false)),
                Expr::Aggregate(changed(aggregate, |aggregate| aggregate.separator = None)),
            ]),
            _ => {}
        }
        cuts
    })
}

/// Never none: an empty list has faults of its own, which a reduction would slip to.
fn fewer_members(list: &[Expr]) -> Vec<Vec<Expr>> {
    shorter(list).into_iter().filter(|list| !list.is_empty()).collect()
}

/// A quotient or average with more digits than a store need take in a constant.
pub(super) fn is_rounded(term: &Term) -> bool {
    term.as_literal().is_some_and(|literal| {
        let fraction = literal.lexical.split_once('.').unwrap_or_default().1;
        literal.xsd() == Some(Xsd::Decimal) && fraction.len() as i64 > REQUIRED_DIGITS
    })
}

/// What the referee makes of an expression, with an unbound variable for an error; then the simplest
/// expressions of its variables.
pub(super) fn values(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    const VALUES: usize = 3;
    context.vary(site, |expr: &Expr| {
        if matches!(expr, Expr::Term(_)) {
            return Vec::new();
        }
        let mut cuts = Vec::new();
        let values = values_of(context, expr).unwrap_or_default();
        for value in values.iter().take(VALUES) {
            match value {
                Some(term) => {
                    cuts.push(expression_for(term));
                    cuts.extend(is_rounded(term).then(|| Expr::Term(Term::xsd("0.5", Xsd::Decimal))));
                }
                None => cuts.extend(context.fresh_vars().take(1).map(Expr::Var)),
            }
        }
        let truths = [true, false].map(|truth| Some(Term::boolean(truth)));
        if values.iter().all(|value| value.is_none() || truths.contains(value))
            && !matches!(expr, Expr::Var(_))
        {
            cuts.extend(truths.into_iter().flatten().map(Expr::Term));
        }
        if matches!(expr, Expr::Var(_)) {
            return cuts;
        }
        if values.iter().flatten().any(Term::is_blank) {
            cuts.extend(context.fresh_iris().take(1).map(|iri| Expr::Term(iri.into())));
        }
        for var in expr.mentioned_vars().into_iter().take(VALUES) {
            let (bound, var) = (Expr::Bound(var.clone()), Expr::Var(var));
            let text = Expr::Call(Function::Builtin(Builtin::Str), vec![var.clone()]);
            cuts.extend([var, bound.clone(), text, Expr::unary(UnaryOp::Not, bound)]);
        }
        if values.contains(&None) {
            // Stores tell an unbound variable from an operator that fails.
            cuts.extend(context.fresh_vars().take(1).map(|var| Expr::unary(UnaryOp::Not, Expr::Var(var))));
            let [one, zero] = [1, 0].map(|value| Expr::Term(Term::integer(value)));
            cuts.push(Expr::binary(BinaryOp::Divide, one, zero));
        }
        cuts
    })
}

/// The term, with BNODE() for each blank node.
pub(super) fn expression_for(term: &Term) -> Expr {
    match term {
        Term::Blank(_) => Expr::Call(Function::Builtin(Builtin::Bnode), Vec::new()),
        Term::Triple(triple) if term.has_blank() => {
            Expr::Call(Function::Builtin(Builtin::Triple), triple.terms().map(expression_for).into())
        }
        _ => Expr::Term(term.clone()),
    }
}

/// Each different value once, in the order of the rows.
pub(super) fn values_of(context: &EditContext, expr: &Expr) -> Option<Vec<Option<Term>>> {
    let (select, var) = context.parts().host_of(expr)?.showing(expr);
    let solutions = context.rows(select)?;
    let column = solutions.vars.iter().position(|known| *known == var)?;
    let values: indexmap::IndexSet<_> =
        solutions.rows.into_iter().map(|mut row| row.swap_remove(column)).collect();
    Some(values.into_iter().collect())
}

/// The expression of a BIND in the place of its variable.
pub(super) fn inlined(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    context.at_element(site, |place| match place.element() {
        Element::Bind(expr, var) if !expr.mentioned_vars().contains(var) => {
            vec![Candidate::cut(with_value(context.splicing(place, Vec::new()), var, expr))]
        }
        _ => Vec::new(),
    })
}

/// The expression of a subquery's column in the place of its variable.
pub(super) fn inlined_columns(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    context.at_element(site, |place| {
        let Element::Select(select) = place.element() else { return Vec::new() };
        let steps = context.splicing(place, select.body.pattern.elements.clone());
        let computed =
            select.projection.items.iter().filter_map(|item| Some((item.expr.as_ref()?, &item.var)));
        let inlined = computed.fold(steps, |steps, (expr, var)| with_value(steps, var, expr));
        vec![Candidate::cut(inlined)]
    })
}

/// The terms of a VALUES with one row in the place of its variables.
pub(super) fn inlined_row(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    context.at_element(site, |place| {
        let Element::Values(Values { vars, rows }) = place.element() else { return Vec::new() };
        let [row] = &rows[..] else { return Vec::new() };
        let mut steps = context.splicing(place, Vec::new());
        for (var, term) in vars.iter().zip(row).filter_map(|(var, term)| Some((var, term.as_ref()?))) {
            steps = with_value(steps, var, &Expr::Term(term.clone()));
            Node::change_each(&mut steps, &mut |node| {
                if matches!(node, Node::Var(used) if used == var) {
                    *node = Node::Term(term.clone());
                }
            });
        }
        vec![Candidate::cut(steps)]
    })
}

fn with_value(mut steps: Vec<Step>, var: &Var, value: &Expr) -> Vec<Step> {
    if !value.mentioned_vars().contains(var) {
        Expr::change_each(&mut steps, &mut |inner| {
            if matches!(inner, Expr::Var(used) if used == var) {
                *inner = value.clone();
            }
        });
    }
    steps
}

/// The plainest operator over one operand, for an operand that goes wrong under any.
pub(super) fn consumers(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    context.vary(site, |expr: &Expr| {
        let operands = expr.operands().into_iter().filter(|operand| !matches!(operand, Expr::Term(_)));
        operands.map(|operand| Expr::unary(UnaryOp::Not, operand.clone())).collect()
    })
}

/// A false and a true that no store works out beforehand, for an expression that only has to be no constant.
pub(super) fn opaque_truths(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    context.vary(site, |expr: &Expr| {
        if matches!(expr, Expr::Term(_) | Expr::Var(_)) {
            return Vec::new();
        }
        let unbound = context.fresh_vars().take(1).map(Expr::Bound);
        unbound.flat_map(|no| [no.clone(), Expr::unary(UnaryOp::Not, no)]).collect()
    })
}

/// An unbound variable for the first constant of an expression that fails on its constants, if it is not all
/// that the query computes. The case is no lighter for it, but shows whether the constants matter.
pub(in crate::sparql::edits) fn errors_at_run_time(
    context: &EditContext,
    site: usize,
) -> Option<Vec<Candidate>> {
    context.vary(site, |expr: &Expr| {
        if !spreads_a_constant_error(context.steps(), expr) {
            return Vec::new();
        }
        let mut unbound = context.fresh_vars().next();
        vec![changed(expr, |expr| {
            Expr::change_each(expr, &mut |inner| {
                if let Some(var) = unbound.take_if(|_| matches!(inner, Expr::Term(_))) {
                    *inner = Expr::Var(var);
                }
            });
        })]
    })
}

/// Another operator, function or aggregate of the same family on the same operands.
pub(super) fn siblings(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    context.vary(site, |expr: &Expr| match expr {
        Expr::Binary(operator, left, right) => {
            let families =
                [&BinaryOp::COMPARISONS[..], &BinaryOp::ARITHMETIC, &[BinaryOp::Or, BinaryOp::And]];
            let mut siblings = Vec::new();
            for sibling in family(&families, operator) {
                siblings.push(Expr::Binary(sibling, left.clone(), right.clone()));
                if sibling == BinaryOp::Less {
                    siblings.push(Expr::Binary(sibling, right.clone(), left.clone()));
                }
            }
            siblings
        }
        Expr::Unary(UnaryOp::Minus, inner) => vec![Expr::Unary(UnaryOp::Plus, inner.clone())],
        Expr::In { needle, list, .. } => {
            let equal =
                list.iter().map(|member| Expr::binary(BinaryOp::Equal, (**needle).clone(), member.clone()));
            equal.chain([Expr::In { negated: false, needle: needle.clone(), list: list.clone() }]).collect()
        }
        Expr::Exists { pattern, .. } => vec![Expr::Exists { negated: false, pattern: pattern.clone() }],
        Expr::Call(function, arguments) => {
            let functions: Vec<_> = match function {
                Function::Builtin(builtin) => family(&SIBLINGS, builtin).map(Function::Builtin).collect(),
                Function::Cast(_) => Function::CASTS.map(Function::Cast).into(),
                Function::TripleTerm | Function::Extension { .. } => Vec::new(),
            };
            let mut calls: Vec<_> =
                functions.into_iter().map(|sibling| Expr::Call(sibling, arguments.clone())).collect();
            if *function == Function::Builtin(Builtin::Triple) {
                calls.push(Expr::Call(Function::TripleTerm, arguments.clone()));
            }
            if let (Function::Builtin(Builtin::SameTerm), [left, right]) = (function, &arguments[..]) {
                calls.push(Expr::binary(BinaryOp::Equal, left.clone(), right.clone()));
            }
            // A fault in the replacement needs a match, which no change of the text or the pattern alone keeps.
            if let (Function::Builtin(Builtin::Replace), [_, _, replacement, ..]) = (function, &arguments[..])
            {
                let plain = Expr::Term(Term::string("a"));
                calls.push(Expr::Call(function.clone(), vec![plain.clone(), plain, replacement.clone()]));
            }
            if let [argument] = &arguments[..] {
                calls.insert(0, Expr::Call(Function::Builtin(Builtin::Str), vec![argument.clone()]));
            }
            calls
        }
        Expr::Aggregate(aggregate) => {
            let plain = Aggregate { separator: None, ..(**aggregate).clone() };
            let count = Aggregate { function: SetFunction::Count, argument: None, ..plain.clone() };
            let others = SetFunction::ALL.map(|function| Aggregate { function, ..plain.clone() });
            [count].into_iter().chain(others).map(|aggregate| Expr::Aggregate(Box::new(aggregate))).collect()
        }
        _ => Vec::new(),
    })
}

/// COUNT for every aggregate at once, for a fault in how they go together.
pub(super) fn all_counts(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    once(site, || {
        let mut steps = context.steps().to_vec();
        Expr::change_each(&mut steps, &mut |expr| {
            if let Expr::Aggregate(aggregate) = expr {
                (aggregate.function, aggregate.separator) = (SetFunction::Count, None);
            }
        });
        vec![Candidate::cut(steps)]
    })
}

fn family<'a, T: Copy + PartialEq>(families: &[&'a [T]], member: &T) -> impl Iterator<Item = T> + use<'a, T> {
    families.iter().find(|family| family.contains(member)).copied().unwrap_or_default().iter().copied()
}
