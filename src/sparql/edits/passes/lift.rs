//! Asks a part on its own. A fault then shows where it arises, not where the query happened to use it.

use super::expression::{expression_for, is_rounded, values_of};
use super::{changed, once};
use crate::reduce::Strictness;
use crate::sparql::edits::context::{Candidate, EditContext};
use crate::sparql::edits::parts::Hosted;
use crate::sparql::edits::weight::Weight;
use crate::sparql::generate::{Feature, Features};
use crate::sparql::syntax::{
    BinaryOp, Body, Direction, Expr, GroupKey, Node, Projected, Projection, SetFunction, Site, Solutions,
    SubSelect, Term, Var, Walk,
};

/// Every pattern, subquery and expression that is more than plain triples, the lightest first.
pub(super) fn parts(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    once(site, || {
        let parts = context.parts();
        let shown = computed(context).filter(|hosted| !hosted.is_under_graph_variable());
        let selects =
            parts.patterns.iter().cloned().chain(shown.map(|hosted| hosted.showing(&hosted.expr).0));
        let is_plain = |feature| {
            matches!(feature, Feature::PREDICATE_VARIABLE | Feature::BLANK_NODE | Feature::EMPTY_GROUP)
        };
        let has_plain_setting = context.case().query().is_some_and(|query| query.dataset.is_empty());
        let mut lifted: Vec<_> = selects
            .filter(|select| !has_plain_setting || !Features::of_part(select).iter().all(is_plain))
            .chain(parts.exprs.iter().flat_map(sorted_inputs))
            .chain(parts.patterns.iter().flat_map(|select| key_aliases(context, select)))
            .map(|select| Candidate::cut(context.asking(select)).keeping(Strictness::Kind))
            .collect();
        lifted.sort_by_cached_key(|candidate| Weight::of_steps(&candidate.steps));
        lifted
    })
}

/// MIN and MAX are defined by ORDER BY (§18.5.1.5), which shows a wrong order more plainly.
/// A comparison that is not transitive may happen to sort rightly in one direction.
fn sorted_inputs(hosted: &Hosted) -> Vec<SubSelect> {
    let Expr::Aggregate(aggregate) = hosted.expr.bare() else { return Vec::new() };
    let (SetFunction::Min | SetFunction::Max, Some(argument)) = (aggregate.function, &aggregate.argument)
    else {
        return Vec::new();
    };
    let ascending = hosted.sorted_by(argument);
    let descending = changed(&ascending, |select| {
        select.body.order_by.iter_mut().for_each(|key| key.direction = Some(Direction::Descending));
    });
    vec![ascending, descending]
}

/// Whether the name that GROUP BY gives to a key is bound. HAVING, ORDER BY and VALUES only show that it is not.
fn key_aliases(context: &EditContext, select: &SubSelect) -> Vec<SubSelect> {
    let asking = |key: &GroupKey| {
        let items = vec![Projected {
            expr: Some(Expr::Bound(key.alias.clone()?)),
            var: context.fresh_vars().next()?,
        }];
        let body = Body { group_by: vec![key.clone()], ..select.body.pattern.clone().into() };
        Some(SubSelect { projection: Projection { items, ..Projection::default() }, body })
    };
    select.body.group_by.iter().filter_map(asking).collect()
}

/// `SELECT (expr AS ?x) {}`, with the values of a wrong row, or of one of few rows, for the variables.
pub(super) fn pinned(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    const FEW: usize = 3;
    let hosted = computed(context).nth(site)?;
    let needed = hosted.expr.mentioned_vars();
    let has_clues = !context.clues.is_empty() && needed.iter().all(|var| context.clue_columns.contains(var));
    let rows = match has_clues {
        true => Some(Solutions { vars: context.clue_columns.clone(), rows: context.clues.clone() }),
        false => context.rows(hosted.showing(&hosted.expr).0).filter(|found| found.rows.len() <= FEW),
    };
    let Solutions { vars, mut rows } = rows.unwrap_or_default();
    if needed.is_empty() || hosted.expr.has_aggregate() && rows.is_empty() {
        rows = vec![Vec::new()];
    }
    let var = context.fresh_vars().next()?;
    let pin = |expr| {
        let items = vec![Projected { expr: Some(expr), var: var.clone() }];
        let select =
            SubSelect { projection: Projection { items, ..Projection::default() }, body: Body::default() };
        Candidate::cut(context.asking(select)).keeping(Strictness::Kind)
    };
    let of_rows = rows.iter().map(|row| {
        substituted(&hosted.expr, &|var| row.get(vars.iter().position(|known| known == var)?)?.clone())
    });
    let exprs = without_aggregates(context, &hosted.expr).into_iter().chain(of_rows);
    Some(exprs.flat_map(|expr| with_thirds(&expr).into_iter().chain([expr])).map(pin).collect())
}

/// With `1 / 3` for each rounded decimal.
fn with_thirds(expr: &Expr) -> Option<Expr> {
    let thirds = changed(expr, |expr| {
        Expr::change_each(expr, &mut |inner| {
            if matches!(inner, Expr::Term(term) if is_rounded(term)) {
                let [one, three] = [1, 3].map(|value| Expr::Term(Term::integer(value)));
                *inner = Expr::binary(BinaryOp::Divide, one, three);
            }
        });
    });
    (thirds != *expr).then_some(thirds)
}

/// An expression around aggregates, with their values in the first group.
fn without_aggregates(context: &EditContext, expr: &Expr) -> Option<Expr> {
    let is_around = expr.has_aggregate() && !matches!(expr.bare(), Expr::Aggregate(_));
    is_around.then(|| {
        changed(expr, |expr| {
            Expr::change_each(expr, &mut |inner| {
                if matches!(inner, Expr::Aggregate(_))
                    && let Some(Some(value)) =
                        values_of(context, inner).and_then(|values| values.into_iter().next())
                {
                    *inner = Expr::Term(value);
                }
            });
        })
    })
}

fn computed(context: &EditContext) -> impl Iterator<Item = &Hosted> {
    context.parts().exprs.iter().filter(|hosted| !matches!(hosted.expr.bare(), Expr::Var(_) | Expr::Term(_)))
}

fn substituted(expr: &Expr, value_of: &dyn Fn(&Var) -> Option<Term>) -> Expr {
    changed(expr, |expr| {
        Expr::change_each(expr, &mut |inner| match inner {
            Expr::Bound(var) if value_of(var).is_some() => *inner = Expr::Term(Term::boolean(true)),
            Expr::Var(var) => value_of(var).iter().for_each(|term| *inner = expression_for(term)),
            _ => {}
        });
        Node::change_each(expr, &mut |node| {
            if let Node::Var(var) = node
                && let Some(term) = value_of(var).filter(|term| !term.has_blank())
            {
                *node = Node::Term(term);
            }
        });
    })
}
