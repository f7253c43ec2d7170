//! Typed expressions over the variables in scope.

use super::builder::Builder;
use super::draft::Draft;
use super::patterns::Place;
use crate::cypher::referee::Bindings;
use crate::cypher::syntax::{Binary, Expr, Function, Name, Part, Subquery, Type, Unary, Value};

const KEYED: &[Type] = &[Type::Node, Type::Relationship, Type::Map];

impl Builder {
    pub(super) fn expression(&mut self, at: &Draft, kind: &Type, depth: usize) -> Expr {
        for _ in 0..if depth == 0 || self.random.percent(20) { 0 } else { 4 } {
            let made = match kind {
                _ if self.random.percent(18) => self.of_any_type(at, kind, depth - 1),
                Type::Boolean => self.boolean(at, depth - 1),
                Type::Integer => self.integer(at, depth - 1),
                Type::Float => self.float(at, depth - 1),
                Type::String => self.string(at, depth - 1),
                Type::List(element) => self.list(at, element, depth - 1),
                Type::Map => self.map(at, depth - 1),
                Type::Node => self.random.percent(50).then(|| self.end_node(at)).flatten(),
                Type::Any => Some(self.any_type(at)).map(|kind| self.expression(at, &kind, depth - 1)),
                _ => None,
            };
            if let Some(made) = made.filter(|made| self.without.used_by(Part::Expr(made)).is_none()) {
                return made;
            }
        }
        self.leaf(at, kind)
    }

    fn leaf(&mut self, at: &Draft, kind: &Type) -> Expr {
        let kind =
            &if *kind == Type::Any && self.random.percent(80) { self.scalar_type() } else { kind.clone() };
        let has_literals = ![kind, &kind.element()]
            .into_iter()
            .any(|kind| matches!(kind, Type::Node | Type::Relationship | Type::Path));
        let choices = [self.variable(at, std::slice::from_ref(kind)), self.property(at, kind)];
        match self.random.pick(&choices.into_iter().flatten().collect::<Vec<_>>()).cloned() {
            Some(chosen) if !has_literals || self.random.percent(75) => chosen,
            _ if self.random.percent(3) || self.favours("null") => Expr::NULL,
            _ if *kind == Type::Map => Expr::Map(self.entries(at, 0)),
            _ if !has_literals && matches!(kind, Type::List(_)) => {
                Expr::List((0..2).filter_map(|_| self.variable(at, &[kind.element()])).collect())
            }
            _ => self.literal(kind),
        }
    }

    /// Something with properties: a variable, or an end of a relationship.
    fn keyed(&mut self, at: &Draft) -> Option<Expr> {
        // What a query has written is kept in several places, which must agree whichever way it is read.
        let chance = if self.has_written(at) { 55 } else { 30 };
        self.random.percent(chance).then(|| self.end_node(at)).flatten().or_else(|| self.variable(at, KEYED))
    }

    /// A key with a value for it, which is often copied from where the sample has that key.
    pub(super) fn entry(
        &mut self,
        at: &Draft,
        depth: usize,
        fits: impl Fn(&Name) -> bool,
    ) -> Option<(Name, Expr)> {
        if let Some(source) = self.keyed(at).filter(|_| self.random.percent(45))
            && let Some(Value::Map(own)) =
                at.value(&Expr::Function(Function::Properties, vec![source.clone()]))
            && let Some((key, _)) = self.key(|key, _| fits(key) && own.contains_key(key))
        {
            return Some((key.clone(), source.property(&key)));
        }
        let (key, kind) = self.key(|key, _| fits(key))?;
        Some((key, self.expression(at, &kind, depth)))
    }

    /// Mostly one that the sample has.
    pub(super) fn property(&mut self, at: &Draft, kind: &Type) -> Option<Expr> {
        let mut make = || Some(self.keyed(at)?.property(&self.key(|_, own| own == kind)?.0));
        let first = make()?;
        if at.value(&first).is_some_and(|value| !value.is_null()) { Some(first) } else { make() }
    }

    pub(super) fn call(&mut self, at: &Draft, function: Function, parameters: &[Type], depth: usize) -> Expr {
        Expr::Function(function, parameters.iter().map(|kind| self.expression(at, kind, depth)).collect())
    }

    fn of_variable(&mut self, at: &Draft, function: Function, kinds: &[Type]) -> Option<Expr> {
        Some(Expr::Function(function, vec![self.variable(at, kinds)?]))
    }

    fn end_node(&mut self, at: &Draft) -> Option<Expr> {
        let function = self.random.one_of(&[Function::StartNode, Function::EndNode]);
        self.of_variable(at, function, &[Type::Relationship])
    }

    fn small(&mut self, low: i64, high: i64) -> Expr {
        if self.random.percent(6) { Expr::NULL } else { Expr::integer(self.random.between(low, high)) }
    }

    /// A variable that runs over a list, and the sample with one of its values.
    pub(super) fn iteration(&mut self, at: &Draft, element: &Type, depth: usize) -> (Name, Box<Expr>, Draft) {
        let (variable, list) = (self.fresh(element), self.expression(at, &element.clone().list(), depth));
        // What runs over a list has rules of its own for null, which no stored list holds.
        let list = match list {
            _ if !self.random.percent(15) && !self.favours("null") || !self.allows("list") => list,
            Expr::List(mut items) => {
                items.insert(self.random.below(items.len() + 1), Expr::NULL);
                Expr::List(items)
            }
            other => other.binary(Binary::Add, Expr::List(vec![Expr::NULL])),
        };
        let value = if let Some(Value::List(items)) = at.value(&list) {
            self.random.pick(&items).cloned()
        } else {
            None
        };
        let inner = at.with(
            &[(variable.clone(), element.clone())],
            Bindings::from([(variable.clone(), value.unwrap_or(Value::Null))]),
        );
        (variable, Box::new(list), Draft { iterations: at.iterations + 1, ..inner })
    }

    /// A type of which a list is at hand.
    pub(super) fn element_type(&mut self, at: &Draft) -> Type {
        match self.random.pick(&at.scope).map(|(_, kind)| kind) {
            Some(Type::List(element)) => (**element).clone(),
            Some(Type::Path) => self.random.one_of(&[Type::Node, Type::Relationship]),
            Some(entity @ (Type::Node | Type::Relationship)) if self.uses("entity-list", 25) => {
                entity.clone()
            }
            _ => self.scalar_type(),
        }
    }

    fn of_any_type(&mut self, at: &Draft, kind: &Type, depth: usize) -> Option<Expr> {
        let is_scalar = matches!(kind, Type::Integer | Type::Float | Type::String | Type::Boolean);
        if !is_scalar && self.leaf(at, kind) == Expr::NULL {
            return None;
        }
        let list = kind.clone().list();
        Some(match self.random.below(11) {
            0..3 => {
                let branches = (0..self.random.between(1, 2)).map(|_| {
                    (self.expression(at, &Type::Boolean, depth.max(1)), self.expression(at, kind, depth))
                });
                Expr::Case {
                    subject: None,
                    branches: branches.collect(),
                    otherwise: self.random.percent(75).then(|| Box::new(self.leaf(at, kind))),
                }
            }
            3 => {
                let compared = self.scalar_type();
                let subject = Some(Box::new(self.expression(at, &compared, depth)));
                let branches = (0..self.random.between(1, 2))
                    .map(|_| (self.leaf(at, &compared), self.leaf(at, kind)))
                    .collect();
                Expr::Case {
                    subject,
                    branches,
                    otherwise: self.random.percent(75).then(|| Box::new(self.leaf(at, kind))),
                }
            }
            4..7 => self.call(at, Function::Coalesce, &[kind.clone(), kind.clone()], depth),
            7 => Expr::Index(Box::new(self.expression(at, &list, depth.max(1))), Box::new(self.small(-2, 2))),
            8 => Some(self.random.one_of(&[Function::Head, Function::Last]))
                .map(|function| self.call(at, function, &[list], depth.max(1)))?,
            9 if is_scalar => {
                let key = self.key(|_, own| own == kind)?.0;
                let of =
                    self.random.pick(&at.scope).map(|(_, kind)| kind).filter(|kind| KEYED.contains(kind))?;
                let of = Some(self.expression(at, of, 1)).filter(|of| *of != Expr::NULL)?;
                if self.random.percent(30) {
                    Expr::Index(Box::new(of), Box::new(Expr::Literal(Value::String(key))))
                } else {
                    of.property(&key)
                }
            }
            _ if is_scalar => {
                let (element, accumulator, initial) =
                    (self.element_type(at), self.fresh(kind), Box::new(self.literal(kind)));
                let (variable, list, inner) = self.iteration(at, &element, depth);
                let operator = if *kind == Type::Boolean {
                    self.random.one_of(&[Binary::And, Binary::Or, Binary::Xor])
                } else {
                    Binary::Add
                };
                let step = Box::new(
                    Expr::Variable(accumulator.clone())
                        .binary(operator, self.expression(&inner, kind, depth)),
                );
                Expr::Reduce { accumulator, initial, variable, list, step }
            }
            _ => return None,
        })
    }

    fn arithmetic(&mut self, at: &Draft, left: &Type, right: &Type, depth: usize) -> Expr {
        let operator = self.random.one_of(&[
            Binary::Add,
            Binary::Add,
            Binary::Subtract,
            Binary::Multiply,
            Binary::Divide,
            Binary::Modulo,
        ]);
        let right = match operator {
            Binary::Divide | Binary::Modulo if self.random.percent(85) && *left != *right => {
                Expr::Literal(Value::Float(self.random.one_of(&[0.5, 2.0, -4.0, 3.0])))
            }
            Binary::Divide | Binary::Modulo if *right == Type::Integer && self.random.percent(90) => {
                Expr::integer(self.random.one_of(&[2, 3, -2, 5]))
            }
            _ => self.expression(at, right, depth),
        };
        self.expression(at, left, depth).binary(operator, right)
    }

    fn integer(&mut self, at: &Draft, depth: usize) -> Option<Expr> {
        let (function, parameter) = match self.random.below(18) {
            choice if choice == 17 || self.favours("pattern-comprehension") => {
                let kind = self.scalar_type();
                return Some(Expr::Function(Function::Size, vec![self.pattern_comprehension(at, &kind, 0)?]));
            }
            0..6 => return Some(self.arithmetic(at, &Type::Integer, &Type::Integer, depth)),
            6 => return Some(self.expression(at, &Type::Integer, depth).unary(Unary::Minus)),
            7 => return self.of_variable(at, Function::Length, &[Type::Path]),
            8 | 9 => return self.subquery(at, Subquery::Count, &Type::Integer),
            10 => (self.random.one_of(&[Function::Abs, Function::Sign]), Type::Integer),
            11 => (Function::Sign, Type::Float),
            12 => (Function::ToInteger, self.scalar_type()),
            13 => (Function::Size, Type::String),
            _ => (Function::Size, self.element_type(at).list()),
        };
        Some(self.call(at, function, &[parameter], depth))
    }

    fn float(&mut self, at: &Draft, depth: usize) -> Option<Expr> {
        use Function as F;
        let number = self.random.one_of(&[Type::Integer, Type::Float]);
        let (function, parameter) = match self.random.below(12) {
            0..5 => return Some(self.arithmetic(at, &number, &Type::Float, depth)),
            5 => return Some(self.expression(at, &number, depth).binary(Binary::Power, self.small(0, 3))),
            6 => (F::Abs, Type::Float),
            7 | 8 => (self.random.one_of(&[F::Ceil, F::Floor, F::Round]), number),
            9 => (
                self.random.one_of(&[
                    F::Sqrt,
                    F::Sqrt,
                    F::Exp,
                    F::Log,
                    F::Log10,
                    F::Sin,
                    F::Cos,
                    F::Tan,
                    F::Atan,
                    F::Degrees,
                    F::Radians,
                ]),
                number,
            ),
            _ => (F::ToFloat, self.random.one_of(&[Type::Integer, Type::Integer, Type::String])),
        };
        Some(self.call(at, function, &[parameter], depth))
    }

    fn string(&mut self, at: &Draft, depth: usize) -> Option<Expr> {
        use Function as F;
        let text = self.expression(at, &Type::String, depth);
        Some(match self.random.below(12) {
            0..3 => text.binary(Binary::Add, self.expression(at, &Type::String, depth)),
            3..6 => Expr::Function(
                self.random.one_of(&[F::ToUpper, F::ToLower, F::Trim, F::LTrim, F::RTrim, F::Reverse]),
                vec![text],
            ),
            6 => Expr::Function(
                self.random.one_of(&[F::Left, F::Right, F::Substring]),
                vec![text, self.small(0, 3)],
            ),
            7 => Expr::Function(F::Substring, vec![text, self.small(0, 2), self.small(0, 3)]),
            8 => Expr::Function(F::Replace, vec![text, self.separator(), self.leaf(at, &Type::String)]),
            9 => self.of_variable(at, F::Type, &[Type::Relationship])?,
            _ => Some(self.scalar_type()).map(|kind| self.call(at, F::ToString, &[kind], depth))?,
        })
    }

    fn separator(&mut self) -> Expr {
        Expr::Literal(Value::string(self.random.one_of(&["a", "b", " ", "ab", "."])))
    }

    fn list(&mut self, at: &Draft, element: &Type, depth: usize) -> Option<Expr> {
        let (kind, has_path) = (element.clone().list(), !at.of_type(&Type::Path).is_empty());
        Some(match (self.random.below(16), element) {
            (0..4, Type::Integer) if self.random.percent(30) => Expr::Function(
                Function::Range,
                vec![self.small(-1, 5), self.small(-1, 5), Expr::integer(self.random.one_of(&[2, -1, -2]))],
            ),
            (0..3, Type::Integer) => {
                Expr::Function(Function::Range, vec![self.small(0, 2), self.small(0, 4)])
            }
            (0, Type::String) => {
                Expr::Function(Function::Split, vec![self.expression(at, element, depth), self.separator()])
            }
            (1, Type::String) => self.of_variable(at, Function::Keys, KEYED)?,
            (2, Type::String) => self.of_variable(at, Function::Labels, &[Type::Node])?,
            (0..6, Type::Node) if has_path => self.of_variable(at, Function::Nodes, &[Type::Path])?,
            (0..6, Type::Relationship) if has_path => {
                self.of_variable(at, Function::Relationships, &[Type::Path])?
            }
            (0..8, _) => Expr::List(
                (0..self.random.between(1, 3))
                    .map(|_| {
                        if self.random.percent(12) || self.favours("null") {
                            Expr::NULL
                        } else {
                            self.expression(at, element, depth)
                        }
                    })
                    .collect(),
            ),
            (8, _) => {
                self.expression(at, &kind, depth).binary(Binary::Add, self.expression(at, &kind, depth))
            }
            (9, _) => Some(self.random.one_of(&[Function::Tail, Function::Reverse]))
                .map(|function| self.call(at, function, &[kind], depth))?,
            (10, _) => {
                let [from, to] = [(-2, 1), (-1, 3)]
                    .map(|(low, high)| self.random.percent(75).then(|| Box::new(self.small(low, high))));
                from.as_ref().or(to.as_ref())?;
                Expr::Slice { list: Box::new(self.expression(at, &kind, depth)), from, to }
            }
            (11 | 12, _) => {
                let source = if self.random.percent(50) { element.clone() } else { self.element_type(at) };
                let (variable, list, inner) = self.iteration(at, &source, depth);
                let filter = self.random.percent(60).then(|| Box::new(self.test_of(&variable, &inner)));
                let map = (source != *element || filter.is_none() || self.random.percent(40))
                    .then(|| Box::new(self.expression(&inner, element, depth)));
                Expr::Comprehension { variable, list, filter, map }
            }
            (13, _) => self.subquery(at, Subquery::Collect, element)?,
            _ => self.pattern_comprehension(at, element, depth.min(1))?,
        })
    }

    fn pattern_comprehension(&mut self, at: &Draft, element: &Type, depth: usize) -> Option<Expr> {
        at.of_type(&Type::Node).first().filter(|_| at.nesting < 2)?;
        let walk = self.walk(at, Place::Comprehension);
        let inner = at.with(&walk.variables, walk.values);
        let filter = self.random.percent(35).then(|| Box::new(self.condition(&inner, 1)));
        let map = Box::new(self.expression(&inner, element, depth));
        Some(Expr::PatternComprehension { pattern: Box::new(walk.pattern), filter, map })
    }

    /// With keys of the schema, so that a map can stand in for an entity.
    pub(super) fn entries(&mut self, at: &Draft, depth: usize) -> Vec<(Name, Expr)> {
        let mut entries: Vec<(Name, Expr)> = Vec::new();
        for _ in 0..self.random.between(1, 2) {
            let entry = self.entry(at, depth, |key| entries.iter().all(|(own, _)| own != key));
            entries.extend(entry);
        }
        entries
    }

    fn map(&mut self, at: &Draft, depth: usize) -> Option<Expr> {
        Some(match self.random.below(4) {
            0 => self.of_variable(at, Function::Properties, KEYED)?,
            1 => Expr::MapProjection {
                subject: Box::new(self.variable(at, KEYED)?),
                all: self.random.percent(30),
                entries: self.entries(at, 0),
            },
            _ => Expr::Map(self.entries(at, depth)),
        })
    }
}
