//! The algebra of §18.2, with variables as slots.

use std::sync::Arc;

use super::cell::Cell;
use super::datum::Datum;
use super::functions::Callee;
use super::table::{Slot, Table};
use crate::sparql::syntax::{Duplicates, SetFunction};

pub(super) enum Pattern {
    /// Triple and path patterns. Their blank nodes are variables that nothing else can name.
    Basic(Vec<Link>),
    /// Applied one after the other to the empty row, as in §18.2.2.6.
    Group(Vec<Operator>),
    Union(Vec<Pattern>),
    Graph(TermPattern, Box<Pattern>),
    Values(Table),
    Select(Box<Select>),
}

pub(super) enum Operator {
    Join(Pattern),
    /// With the other reading of §18.2.2, if there is one, which drops doubled braces first.
    LeftJoin(Optional, Option<Optional>),
    Minus(Pattern),
    Extend(Slot, Expression),
    Filter(Expression),
    /// Only under hooks.
    Lateral(Box<Operator>),
}

pub(super) struct Optional {
    pub pattern: Pattern,
    pub conditions: Vec<Expression>,
}

#[derive(Clone)]
pub(super) enum TermPattern {
    Variable(Slot),
    Constant(Cell),
}

pub(super) enum Link {
    Triple([TermPattern; 3]),
    Path(TermPattern, Route, TermPattern),
    /// The variable stands for a triple term with these parts (1.2 §18.1.3). The link that has it comes first.
    Parts(Slot, [TermPattern; 3]),
}

/// A property path, with inverses pushed down to its steps.
#[derive(Clone)]
pub(super) enum Route {
    Step { predicate: Arc<Datum>, backwards: bool },
    AnyStepBut { predicates: Vec<Arc<Datum>>, backwards: bool },
    Sequence(Box<Route>, Box<Route>),
    Alternative(Box<Route>, Box<Route>),
    ZeroOrOne(Box<Route>),
    ZeroOrMore(Box<Route>),
    OneOrMore(Box<Route>),
}

pub(super) enum Expression {
    Variable(Slot),
    Constant(Cell),
    Not(Box<Expression>),
    Or(Box<[Expression; 2]>),
    And(Box<[Expression; 2]>),
    If(Box<[Expression; 3]>),
    Coalesce(Vec<Expression>),
    In(Box<Expression>, Vec<Expression>),
    SameTerm(Box<[Expression; 2]>),
    Bound(Slot),
    Exists(Box<Exists>),
    Call(Callee, Vec<Expression>),
}

pub(super) struct Exists {
    pub pattern: Pattern,
    pub mentioned: Vec<Slot>,
    /// Those that stand where substituting a term is not well defined.
    pub delicate: Vec<Slot>,
}

pub(super) struct Select {
    pub pattern: Pattern,
    pub grouping: Option<Grouping>,
    pub having: Vec<Expression>,
    pub values: Option<Table>,
    /// The variables of `values` that are group keys, and are not selected.
    pub unselected_keys: Vec<Slot>,
    pub extensions: Vec<(Slot, Expression)>,
    /// Whether an extension calls BNODE.
    pub names_blanks: bool,
    /// Each key, and whether it descends.
    pub order: Vec<(Expression, bool)>,
    pub columns: Vec<Slot>,
    pub duplicates: Duplicates,
    pub offset: usize,
    pub limit: Option<usize>,
}

#[derive(Default)]
pub(super) struct Grouping {
    pub keys: Vec<Key>,
    pub aggregates: Vec<(Slot, Aggregation)>,
    /// Variables that HAVING or ORDER BY use without grouping by them.
    pub ungrouped: Vec<Slot>,
    /// What `*` stands for in COUNT(DISTINCT *).
    pub in_scope: Vec<Slot>,
}

pub(super) struct Key {
    pub expression: Expression,
    pub slot: Option<Slot>,
    /// Whether it has an alias that an aggregate or another key mentions.
    pub is_read_early: bool,
}

pub(super) struct Aggregation {
    pub function: SetFunction,
    pub distinct: bool,
    pub argument: Option<Expression>,
    pub separator: Arc<str>,
}

impl Route {
    pub fn reversed(self) -> Route {
        let turn = |route: Box<Route>| Box::new(route.reversed());
        match self {
            Route::Step { predicate, backwards } => Route::Step { predicate, backwards: !backwards },
            Route::AnyStepBut { predicates, backwards } => {
                Route::AnyStepBut { predicates, backwards: !backwards }
            }
            Route::Sequence(first, second) => Route::Sequence(turn(second), turn(first)),
            Route::Alternative(left, right) => Route::Alternative(turn(left), turn(right)),
            Route::ZeroOrOne(inner) => Route::ZeroOrOne(turn(inner)),
            Route::ZeroOrMore(inner) => Route::ZeroOrMore(turn(inner)),
            Route::OneOrMore(inner) => Route::OneOrMore(turn(inner)),
        }
    }
}
