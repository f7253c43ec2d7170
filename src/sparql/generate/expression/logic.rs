//! Comparisons, connectives and the functional forms of §17.4.1.

use super::{
    ANY, BOOLEAN, BinaryOp, Builder, Builtin, DATE_TIME, Expr, ExpressionContext, Feature, GRAPH_NAME,
    INTEGER, IRI, LITERAL, NODE, NONE, NUMBER, Rule, STRING, Scope, Slot, Sorts, TAGGED, TEXT, TRIPLE, Term,
    UnaryOp, Xsd, call, function, integer, rule, string,
};
use crate::runtime::Random;
use BinaryOp::{Add, And, Divide, Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual, Or};

const COMPARABLE: Sorts = NUMBER.or(STRING).or(DATE_TIME).or(BOOLEAN);

pub const RULES: &[Rule] = &[
    rule(Feature::EQUAL, BOOLEAN, ANY, 22, |b, at| equality(b, at, Equal)),
    rule(Feature::NOT_EQUAL, BOOLEAN, ANY, 10, |b, at| equality(b, at, NotEqual)),
    rule(Feature::LESS, BOOLEAN, COMPARABLE, 10, |b, at| ordering(b, at, Less)),
    rule(Feature::LESS_OR_EQUAL, BOOLEAN, COMPARABLE, 8, |b, at| ordering(b, at, LessOrEqual)),
    rule(Feature::GREATER, BOOLEAN, COMPARABLE, 10, |b, at| ordering(b, at, Greater)),
    rule(Feature::GREATER_OR_EQUAL, BOOLEAN, COMPARABLE, 8, |b, at| ordering(b, at, GreaterOrEqual)),
    rule(Feature::OR, BOOLEAN, ANY, 13, |b, at| connective(b, at, Or)),
    rule(Feature::AND, BOOLEAN, ANY, 11, |b, at| connective(b, at, And)),
    rule(Feature::AND, BOOLEAN, ANY, 3, guarded_condition),
    rule(Feature::NOT, BOOLEAN, ANY, 9, not),
    rule(Feature::DOUBLE_NEGATION, BOOLEAN, ANY, 3, |b, at| {
        let inner = b.truth(at);
        Expr::unary(UnaryOp::Not, Expr::unary(UnaryOp::Not, inner))
    }),
    rule(Feature::IN, BOOLEAN, ANY, 7, |b, at| membership(b, at, false)),
    rule(Feature::NOT_IN, BOOLEAN, ANY, 5, |b, at| membership(b, at, true)),
    rule(Feature::BOUND, BOOLEAN, ANY, 5, bound),
    rule(Feature::EXISTS, BOOLEAN, ANY, 4, |b, at| b.existence(at.scope).unwrap_or_else(|| b.leaf(at))),
    function(Builtin::SameTerm, BOOLEAN, ANY, 5, |b, at| {
        call(Builtin::SameTerm, equal_pair(b, ExpressionContext { depth: 1, ..at }))
    }),
    function(Builtin::If, ANY, ANY, 4, choice),
    function(Builtin::Coalesce, ANY, ANY, 4, coalesce),
];

impl Builder<'_> {
    /// An operand of which only the effective boolean value counts (§17.2.2).
    pub(super) fn truth(&mut self, site: ExpressionContext) -> Expr {
        match self.random.below(100) {
            0..=2 => Expr::Term(Term::boolean(self.percent(50))),
            3..=10 => {
                let own =
                    site.focus.filter(|focus| focus.fits(NUMBER | STRING | BOOLEAN)).map(|focus| focus.sorts);
                let wanted = own.unwrap_or_else(|| self.random.one_of(&[NUMBER, STRING]));
                self.operand(ExpressionContext { depth: site.depth.min(2), ..site }, wanted)
            }
            // Beyond the depth, a connective has comparisons as operands but no further connective.
            _ if site.depth == 0 => {
                let operator = self.random.one_of(&[Equal, Equal, NotEqual]);
                equality(self, site, operator)
            }
            _ => self.compound(ExpressionContext { wanted: BOOLEAN, depth: site.depth - 1, ..site }),
        }
    }

    /// A bare variable against itself, a list or one value. Often negated: NaN and errors fail both a
    /// comparison and its opposite.
    pub fn plain_test(&mut self, scope: &Scope, focus: &Slot) -> Expr {
        let site = ExpressionContext { scope, focus: Some(focus), wanted: BOOLEAN, depth: 0 };
        let family = focus.sorts.ordered_family();
        let orders = family.is_some() && self.percent(85);
        let operator = if orders { self.random.one_of(&BinaryOp::COMPARISONS) } else { Equal };
        let test = match family {
            _ if self.percent(if focus.may_be_unbound { 40 } else { 10 }) => match self.random.below(4) {
                0 => call(Builtin::SameTerm, [focus.expr(), focus.expr()]),
                1 => Expr::binary(operator, focus.expr(), focus.expr()),
                _ => Expr::binary(Equal, focus.expr(), focus.expr()),
            },
            Some(family) if self.percent(85) => {
                Expr::binary(operator, focus.expr(), self.counterpart(site, &focus.expr(), family))
            }
            _ => membership(self, site, false),
        };
        let negates = if matches!(test, Expr::Binary(Equal, ..) | Expr::In { .. }) { 20 } else { 65 };
        if self.chance(Feature::NOT, negates) { Expr::unary(UnaryOp::Not, test) } else { test }
    }

    /// An expression that is an error in some rows or all.
    fn error(&mut self, site: ExpressionContext, wanted: Sorts) -> Expr {
        match self
            .unbound_var(ExpressionContext { wanted: if wanted == BOOLEAN { ANY } else { wanted }, ..site })
        {
            Some(var) if wanted == BOOLEAN && self.percent(85) => {
                let outer =
                    site.scope.outer.iter().find(|outer| outer.var == var).map(|outer| outer.term.clone());
                let value = self.cell(site.scope, &var).or(outer).filter(|term| !term.has_blank());
                let value = value.unwrap_or_else(|| self.constant(INTEGER));
                Expr::binary(self.random.one_of(&[Equal, NotEqual]), Expr::Var(var), Expr::Term(value))
            }
            Some(var) if self.percent(88) => Expr::Var(var),
            _ => Expr::binary(Divide, integer(1), integer(0)),
        }
    }

    /// What to compare `left` with: mostly one of its own values, which puts a row on the boundary.
    fn counterpart(&mut self, site: ExpressionContext, left: &Expr, family: Sorts) -> Expr {
        let is_other = |slot: &Slot| slot.fits(family) && !matches!(left, Expr::Var(var) if *var == slot.var);
        let other = self.random.weighted(&site.scope.slots, |slot| usize::from(is_other(slot)));
        if other.is_some() && self.percent(35) {
            return self.operand(ExpressionContext { focus: other, ..site }, family);
        }
        let own = self.sample(site, left).filter(|term| !term.has_blank());
        Expr::Term(match own {
            Some(term) if self.percent(28) => {
                let literals = self.style.literals;
                let near =
                    literals.lookalike(self.random, &term).filter(|near| Sorts::of(near).within(family));
                near.unwrap_or(term)
            }
            Some(term) if self.percent(85) => term,
            _ => self.constant(family),
        })
    }
}

fn maybe_swapped(b: &mut Builder, left: Expr, right: Expr) -> [Expr; 2] {
    if b.percent(22) { [right, left] } else { [left, right] }
}

/// The sorts that the focus can be compared with for equality.
fn equality_family(b: &mut Builder, at: ExpressionContext) -> Sorts {
    let held = at.focus.map_or(NONE, |focus| focus.sorts);
    match held.ordered_family() {
        _ if held == NONE || (at.depth > 1 && b.percent(55)) => {
            b.random.one_of(&[NUMBER, NUMBER, STRING, STRING, TEXT, BOOLEAN, IRI])
        }
        Some(family) if b.percent(95) => family,
        _ if held == GRAPH_NAME || held == TRIPLE => held,
        _ if held.within(NODE) && b.percent(92) => NODE,
        _ if held.within(TEXT) => TEXT,
        _ => ANY,
    }
}

fn equal_pair(b: &mut Builder, at: ExpressionContext) -> [Expr; 2] {
    let family = equality_family(b, at);
    let left = b.operand(at, family);
    let right = if b.percent(3) { left.clone() } else { b.counterpart(at, &left, family) };
    maybe_swapped(b, left, right)
}

fn equality(b: &mut Builder, at: ExpressionContext, operator: BinaryOp) -> Expr {
    let [left, right] = equal_pair(b, at);
    Expr::binary(operator, left, right)
}

fn ordering(b: &mut Builder, at: ExpressionContext, operator: BinaryOp) -> Expr {
    let family = match at.focus.and_then(|focus| focus.sorts.ordered_family()) {
        Some(family) if at.depth <= 1 || b.percent(65) => family,
        _ => b.random.one_of(&[NUMBER, NUMBER, NUMBER, STRING, STRING, DATE_TIME]),
    };
    let left = b.operand(at, family);
    let right = b.counterpart(at, &left, family);
    let [left, right] = maybe_swapped(b, left, right);
    Expr::binary(operator, left, right)
}

/// Two or three operands. Often they test one variable, as ranges and lists of values do, which optimisers
/// rewrite; often one is an error, which the other may or may not outweigh.
fn connective(b: &mut Builder, at: ExpressionContext, operator: BinaryOp) -> Expr {
    let operand = |b: &mut Builder| {
        let at = if b.percent(50) { at } else { b.refocus(at) };
        match b.random.below(100) {
            0..14 => b.error(at, BOOLEAN),
            14..34 if operator == Or => equality(b, ExpressionContext { depth: 1, ..at }, Equal),
            90.. if b.style.allows(Feature::NOT) => Expr::unary(UnaryOp::Not, b.truth(at)),
            _ => b.truth(at),
        }
    };
    let pair = Expr::binary(operator, operand(b), operand(b));
    if !b.percent(22) {
        return pair;
    }
    let third = operand(b);
    let [left, right] = if b.percent(50) { [pair, third] } else { [third, pair] };
    Expr::binary(b.random.one_of(&[Or, And]), left, right)
}

fn not(b: &mut Builder, at: ExpressionContext) -> Expr {
    // Under a negation, false and an error part ways.
    let operand = match b.random.below(10) {
        0..=2 if at.depth > 0 => {
            let operator = b.random.one_of(&[Or, And]);
            connective(b, at, operator)
        }
        _ => b.truth(at),
    };
    Expr::unary(UnaryOp::Not, operand)
}

fn membership(b: &mut Builder, at: ExpressionContext, negated: bool) -> Expr {
    let family = equality_family(b, at);
    let needle = b.operand(at, family);
    let mut list: Vec<Expr> = Vec::new();
    for _ in 0..b.random.one_of(&[0, 1, 1, 2, 2, 2, 2, 3, 3, 4]) {
        let member = match list.last() {
            Some(last) if b.percent(20) => last.clone(),
            _ if b.percent(12) => b.error(at, family),
            _ => b.counterpart(at, &needle, family),
        };
        list.push(member);
    }
    Expr::In { negated, needle: needle.into(), list }
}

fn bound(b: &mut Builder, at: ExpressionContext) -> Expr {
    let var = match at.focus {
        _ if at.scope.is_grouped => None,
        Some(focus) if focus.may_be_unbound || b.percent(35) => Some(focus.var.clone()),
        _ => b.unbound_var(ExpressionContext { wanted: ANY, ..at }),
    };
    match var {
        Some(var) if b.chance(Feature::NOT, 40) => Expr::unary(UnaryOp::Not, Expr::Bound(var)),
        Some(var) => Expr::Bound(var),
        None => equality(b, at, Equal),
    }
}

fn choice(b: &mut Builder, at: ExpressionContext) -> Expr {
    if let Some((test, narrowed)) = guard(b, at) {
        let then =
            b.compound(ExpressionContext { focus: Some(&narrowed), depth: at.depth.saturating_sub(1), ..at });
        return call(Builtin::If, [test, then, Expr::Term(b.constant(at.wanted))]);
    }
    let test = if b.percent(12) {
        b.error(at, BOOLEAN)
    } else {
        b.truth(ExpressionContext { depth: at.depth.min(2), ..at })
    };
    let first = b.operand(at, at.wanted);
    let second = if b.percent(22) { b.error(at, at.wanted) } else { b.other_operand(at, at.wanted) };
    let [first, second] = if b.percent(50) { [first, second] } else { [second, first] };
    call(Builtin::If, [test, first, second])
}

fn coalesce(b: &mut Builder, at: ExpressionContext) -> Expr {
    let mut arguments = Vec::new();
    for _ in 0..b.random.one_of(&[0, 1, 1, 1, 1, 2]) {
        let failing = b.error(at, at.wanted);
        // An error that an operator passes on, unlike an unbound variable.
        let passes_on = at.wanted.meets(INTEGER) && b.chance(Feature::ADDITION, 25);
        arguments.push(if passes_on {
            Expr::binary(Add, b.error(at, at.wanted & NUMBER), integer(1))
        } else {
            failing
        });
    }
    if b.percent(92) {
        arguments.push(b.operand(at, at.wanted));
    }
    if b.percent(45) {
        arguments.push(b.other_operand(at, at.wanted));
    }
    call(Builtin::Coalesce, arguments)
}

fn guarded_condition(b: &mut Builder, at: ExpressionContext) -> Expr {
    let Some((test, narrowed)) = guard(b, at) else { return connective(b, at, And) };
    let condition = b.truth(ExpressionContext { focus: Some(&narrowed), ..at });
    let [left, right] = maybe_swapped(b, test, condition);
    Expr::binary(And, left, right)
}

/// For a focus of mixed types: a test for one of them, and the focus as it is where the test holds.
fn guard(b: &mut Builder, at: ExpressionContext) -> Option<(Expr, Slot)> {
    if at.depth == 0 {
        return None;
    }
    let focus = at.focus?;
    let families = [NUMBER, STRING, TAGGED, DATE_TIME, BOOLEAN, IRI, TRIPLE];
    let family = *b
        .random
        .weighted(&families, |family| usize::from(focus.sorts.meets(*family) && !focus.fits(*family)))?;
    let sorts = focus.sorts & family;
    Some((sort_test(focus, sorts)?, Slot { sorts, ..focus.clone() }))
}

/// A condition that holds only where the variable has one of these sorts, and is no type error elsewhere.
pub fn sort_test(slot: &Slot, sorts: Sorts) -> Option<Expr> {
    let test = |builtin| call(builtin, [slot.expr()]);
    let typed = |xsd: Xsd| Expr::binary(Equal, test(Builtin::Datatype), Expr::Term(Term::iri(xsd.iri())));
    let of_literal = match sorts {
        _ if sorts.meets(NUMBER) && (slot.sorts & NUMBER).within(sorts) => {
            return Some(test(Builtin::IsNumeric));
        }
        TRIPLE => return Some(test(Builtin::IsTriple)),
        _ if sorts.meets(IRI) && !slot.sorts.meets(GRAPH_NAME) => return Some(test(Builtin::IsIri)),
        _ if sorts.meets(STRING) => typed(Xsd::String),
        _ if sorts.meets(INTEGER) => typed(Xsd::Integer),
        _ if sorts.meets(DATE_TIME) => typed(Xsd::DateTime),
        _ if sorts.meets(BOOLEAN) => typed(Xsd::Boolean),
        _ if sorts.meets(TAGGED) => Expr::binary(NotEqual, test(Builtin::Lang), string("")),
        _ => return None,
    };
    Some(if slot.fits(LITERAL) {
        of_literal
    } else {
        Expr::binary(And, test(Builtin::IsLiteral), of_literal)
    })
}

/// A condition that is true where this one is false.
pub fn negation(random: &mut Random, condition: Expr) -> Expr {
    match condition {
        Expr::Unary(UnaryOp::Not, inner) => *inner,
        Expr::Exists { negated, pattern } if random.percent(85) => {
            Expr::Exists { negated: !negated, pattern }
        }
        Expr::In { negated, needle, list } if random.percent(70) => {
            Expr::In { negated: !negated, needle, list }
        }
        Expr::Binary(Equal, left, right) if random.percent(60) => Expr::Binary(NotEqual, left, right),
        Expr::Binary(NotEqual, left, right) if random.percent(60) => Expr::Binary(Equal, left, right),
        other => Expr::unary(UnaryOp::Not, other),
    }
}
