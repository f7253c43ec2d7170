//! Typed expressions. Each production is a row of a table, and sees the values that its operands take.

mod casts;
mod logic;
mod numbers;
mod regex;
mod rules;
mod terms;
mod text;
mod triples;

pub use logic::negation;

use self::rules::{Build, ExpressionContext, Rule, call, function, integer, rule, string};
use super::Feature;
use super::builder::Builder;
use super::data::{absent_iri, ill_typed, with_direction};
use super::scope::{Scope, Slot};
use super::sorts::{
    ANY, BLANK, BOOLEAN, DATE_TIME, DECIMAL, FLOATING, GRAPH_NAME, INTEGER, IRI, LITERAL, NODE, NONE, NUMBER,
    OPAQUE, READABLE, STRING, Sorts, TAGGED, TEXT, TRIPLE,
};
use crate::sparql::syntax::{BinaryOp, Builtin, Expr, Function, Language, Term, UnaryOp, Var, Walk, Xsd};

/// An operand's values are read from this many rows.
const SAMPLED_ROWS: usize = 6;

const RULES: [&[Rule]; 6] =
    [logic::RULES, numbers::RULES, text::RULES, terms::RULES, casts::RULES, triples::RULES];

impl Slot {
    /// Whether it has values, and only of these sorts.
    pub fn fits(&self, sorts: Sorts) -> bool {
        self.sorts != NONE && self.sorts.within(sorts)
    }

    pub fn expr(&self) -> Expr {
        Expr::Var(self.var.clone())
    }
}

impl Builder<'_> {
    /// For FILTER and HAVING.
    pub fn condition(&mut self, scope: &Scope) -> Expr {
        let site = self.site(scope, BOOLEAN, &[1, 1, 1, 1, 2, 2, 2, 3]);
        self.truth(ExpressionContext { depth: site.depth + 1, ..site })
    }

    pub fn condition_on(&mut self, scope: &Scope, focus: &Slot) -> Expr {
        let depth = self.random.one_of(&[1, 1, 1, 2]);
        self.compound(ExpressionContext { scope, focus: Some(focus), wanted: BOOLEAN, depth })
    }

    /// For BIND and SELECT.
    pub fn value(&mut self, scope: &Scope) -> Expr {
        let site = self.site(scope, ANY, &[1, 1, 1, 1, 2, 2, 2, 3]);
        match self.random.below(20) {
            0 => self.leaf(site),
            1..=4 => self.compound(ExpressionContext { wanted: BOOLEAN, ..site }),
            _ => self.compound(ExpressionContext { wanted: ANY.without(BOOLEAN), ..site }),
        }
    }

    /// Any one function or operator that suits `focus`, rare ones as often as common ones.
    pub fn exercise(&mut self, scope: &Scope, focus: &Slot) -> Expr {
        let style = self.style;
        let site = ExpressionContext {
            scope,
            focus: Some(focus),
            wanted: ANY,
            depth: self.random.one_of(&[1, 1, 1, 2]),
        };
        self.draw(site, |rule| {
            let fit = match rule.reads {
                ANY | LITERAL | READABLE => 3,
                reads if focus.fits(reads) => 14,
                _ => 1,
            };
            style.weight(rule.feature, rule.weight.clamp(2, 7) * fit)
        })
    }

    /// For GROUP BY and ORDER BY.
    pub fn key(&mut self, scope: &Scope, focus: &Slot) -> Expr {
        let draw = |b: &mut Self| {
            let wanted = b.random.one_of(&[NUMBER, INTEGER, STRING, STRING, BOOLEAN, READABLE]);
            b.compound(ExpressionContext { scope, focus: Some(focus), wanted, depth: 1 })
        };
        // A constant key tells no rows apart.
        let key = draw(self);
        if key.mentioned_vars().is_empty() { draw(self) } else { key }
    }

    /// The argument of an aggregate.
    pub fn aggregated(&mut self, scope: &Scope, wanted: Sorts) -> Expr {
        let weight = |slot: &Slot| match (slot.fits(wanted), slot.may_be_unbound) {
            (true, true) => 80,
            (true, false) => 40,
            (false, _) => 1 + 4 * usize::from(slot.fits(READABLE)),
        };
        let site =
            ExpressionContext { scope, focus: self.random.weighted(&scope.slots, weight), wanted, depth: 1 };
        match site.focus {
            _ if self.percent(18) => self.compound(site),
            Some(focus) if focus.fits(wanted) => focus.expr(),
            _ => self.converted(site).unwrap_or_else(|| self.leaf(site)),
        }
    }

    /// A term that can be written in a query, from the data or made up.
    pub fn constant(&mut self, sorts: Sorts) -> Term {
        if sorts == GRAPH_NAME
            && let Some(name) = self.random.pick(self.catalog.graph_names())
        {
            return name.clone().into();
        }
        if sorts == TRIPLE || sorts.meets(TRIPLE) && self.dares(Feature::TRIPLE_TERM, 20) {
            return self.triple_term();
        }
        let wants_iri = !sorts.meets(LITERAL) || (sorts.meets(IRI) && self.percent(25));
        if wants_iri {
            return match self.catalog.term(self.random, IRI) {
                Some(known) if !self.random.percent(4) => known.clone(),
                _ => absent_iri().into(),
            };
        }
        if self.is_lax && self.percent(4) {
            return ill_typed(self.random);
        }
        let known = self.percent(25).then(|| self.catalog.term(self.random, sorts & LITERAL)).flatten();
        let literal = known.cloned().unwrap_or_else(|| self.style.literals.draw(self.random, sorts));
        if self.dares(Feature::BASE_DIRECTION, 45) { with_direction(self.random, literal) } else { literal }
    }

    fn site<'s, const N: usize>(
        &mut self,
        scope: &'s Scope,
        wanted: Sorts,
        depths: &[usize; N],
    ) -> ExpressionContext<'s> {
        let depth = self.random.one_of(depths);
        self.refocus(ExpressionContext { scope, focus: None, wanted, depth })
    }

    /// Favours literals, variables that may be unbound, and the newest, so that one clause feeds the next.
    fn refocus<'s>(&mut self, site: ExpressionContext<'s>) -> ExpressionContext<'s> {
        let slots = &site.scope.slots;
        let weight = |slot: &Slot| {
            let is_newest = slots.last().is_some_and(|last| last.var == slot.var);
            let is_focus = site.focus.is_some_and(|focus| focus.var == slot.var);
            let interest = 2
                + 4 * usize::from(slot.sorts.meets(LITERAL | TRIPLE))
                + 4 * usize::from(slot.may_be_unbound);
            if is_focus { 1 } else { interest * (1 + usize::from(is_newest)) }
        };
        ExpressionContext { focus: self.random.weighted(slots, weight), ..site }
    }

    /// An operator or a function call.
    fn compound(&mut self, site: ExpressionContext) -> Expr {
        let style = self.style;
        self.draw(site, |rule| match site.focus {
            _ if !rule.gives.meets(site.wanted) => 0,
            Some(focus) if focus.fits(rule.reads) => style.weight(rule.feature, rule.weight * 5),
            _ => style.weight(rule.feature, rule.weight),
        })
    }

    fn draw(&mut self, site: ExpressionContext, weight: impl Fn(&Rule) -> usize + Copy) -> Expr {
        let table = self.random.weighted(&RULES, |table| table.iter().map(weight).sum());
        let Some(rule) = table.and_then(|table| self.random.weighted(table, weight)) else {
            return self.leaf(site);
        };
        let expr = (rule.build)(self, ExpressionContext { wanted: site.wanted & rule.gives, ..site });
        if self.percent(2) { Expr::Paren(expr.into()) } else { expr }
    }

    /// An operand of the expression at `site`.
    fn operand(&mut self, site: ExpressionContext, wanted: Sorts) -> Expr {
        // A type error has no firm outcome, so only lax queries look for one.
        let wanted = if self.is_lax && self.percent(12) { ANY } else { wanted };
        let site = ExpressionContext { wanted, depth: site.depth.saturating_sub(1), ..site };
        if site.depth > 0 && self.percent(70) { self.compound(site) } else { self.leaf(site) }
    }

    /// An operand that is about another variable, or a constant.
    fn other_operand(&mut self, site: ExpressionContext, wanted: Sorts) -> Expr {
        let other = self.refocus(site);
        let is_other = other
            .focus
            .zip(site.focus)
            .is_some_and(|(new, old)| new.var != old.var && new.sorts.meets(wanted));
        if self.percent(if is_other { 75 } else { 25 }) {
            self.operand(other, wanted)
        } else {
            Expr::Term(self.constant(wanted))
        }
    }

    /// A call with one argument.
    fn apply(&mut self, builtin: Builtin, site: ExpressionContext, argument: Sorts) -> Expr {
        call(builtin, [self.operand(site, argument)])
    }

    fn leaf(&mut self, site: ExpressionContext) -> Expr {
        if self.percent(2)
            && let Some(var) = self.unbound_var(site)
        {
            return Expr::Var(var);
        }
        let fitting = match site.focus {
            Some(focus) if focus.fits(site.wanted) => Some(focus),
            _ => self.random.weighted(&site.scope.slots, |slot| usize::from(slot.fits(site.wanted))),
        };
        match fitting {
            Some(slot) if self.percent(90) => slot.expr(),
            None if self.percent(30) => {
                self.converted(site).unwrap_or_else(|| Expr::Term(self.constant(site.wanted)))
            }
            _ => Expr::Term(self.constant(site.wanted)),
        }
    }

    /// The focus, turned into something that is wanted.
    fn converted(&mut self, site: ExpressionContext) -> Option<Expr> {
        let (focus, wanted) = (site.focus?, site.wanted);
        let text = || {
            if focus.fits(TEXT) && !wanted.meets(STRING) {
                focus.expr()
            } else {
                call(Builtin::Str, [focus.expr()])
            }
        };
        if focus.sorts.meets(wanted) && self.percent(60) {
            let test = logic::sort_test(focus, focus.sorts & wanted)?;
            Some(call(Builtin::If, [test, focus.expr(), Expr::Term(self.constant(wanted))]))
        } else if !focus.fits(READABLE) {
            None
        } else if wanted.meets(STRING) {
            Some(text())
        } else {
            wanted.meets(INTEGER).then(|| call(Builtin::StrLen, [text()]))
        }
    }

    /// A variable that is unbound here in some rows or all: the one source of errors that no store may
    /// turn into a value. Best is one that has a value nearby, which a wrong scope would show.
    fn unbound_var(&mut self, site: ExpressionContext) -> Option<Var> {
        let scope = site.scope;
        let partial = self.random.weighted(&scope.slots, |slot| {
            usize::from(slot.may_be_unbound && slot.sorts.within(site.wanted))
        });
        let hidden = self.random.weighted(&scope.outer, |outer| {
            usize::from(!scope.has(&outer.var) && self.catalog.sort(&outer.term).within(site.wanted))
        });
        match (partial, hidden) {
            (Some(slot), _) if scope.is_grouped || self.percent(75) => Some(slot.var.clone()),
            _ if scope.is_grouped => None,
            (_, Some(outer)) if self.percent(75) => Some(outer.var.clone()),
            _ => Some(self.fresh_var(scope, &[])),
        }
    }

    /// A value that `expr` takes in some row.
    fn sample(&mut self, site: ExpressionContext, expr: &Expr) -> Option<Term> {
        match expr {
            Expr::Term(term) => Some(term.clone()),
            Expr::Var(var) => self.cell(site.scope, var),
            _ if !self.style.feedback => None,
            _ => {
                let rows = site.scope.rows.head(SAMPLED_ROWS);
                let column = self.probe.column(&rows, expr, &site.scope.graph).ok()?;
                // What RAND or NOW gave must not reach the text of a query.
                if !column.firm {
                    return None;
                }
                self.random.weighted(&column.terms, |term| usize::from(term.is_some()))?.clone()
            }
        }
    }

    /// An argument that is mostly a constant, but may differ from row to row, which defeats caching it.
    fn varying(&mut self, site: ExpressionContext, mut draw: impl FnMut(&mut Builder) -> Expr) -> Expr {
        let first = draw(self);
        if !self.chance(Feature::of_builtin(Builtin::If), 10) {
            return first;
        }
        call(
            Builtin::If,
            [self.compound(ExpressionContext { wanted: BOOLEAN, depth: 1, ..site }), first, draw(self)],
        )
    }
}
