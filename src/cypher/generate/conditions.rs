//! Boolean expressions, and filters that keep the sample.

use super::builder::Builder;
use super::draft::Draft;
use super::patterns::Place;
use crate::cypher::syntax::{Binary, Expr, Function, Name, Part, Quantifier, Subquery, Type, Unary, Value};

pub(super) const COMPARISONS: [Binary; 7] = [
    Binary::Equal,
    Binary::Equal,
    Binary::NotEqual,
    Binary::Less,
    Binary::LessOrEqual,
    Binary::Greater,
    Binary::GreaterOrEqual,
];

impl Builder {
    /// Nearly always true of the sample.
    pub(super) fn condition(&mut self, at: &Draft, depth: usize) -> Expr {
        if self.style.runs_empty && self.random.percent(35) {
            return Expr::Literal(self.random.one_of(&[
                Value::Boolean(false),
                Value::Boolean(false),
                Value::Null,
            ]));
        }
        // Planners move each conjunct on its own.
        if depth > 1 && self.uses("and-or", 22) {
            return self.condition(at, depth - 1).binary(Binary::And, self.condition(at, depth - 1));
        }
        let mut made = Expr::Literal(Value::Boolean(true));
        for attempt in 0..5 {
            let candidate = match self.random.below(10) {
                choice if self.favours("pattern-predicate") || choice == 1 => {
                    self.pattern_predicate(at).unwrap_or_else(|| self.expression(at, &Type::Boolean, depth))
                }
                0 => self.join(at).unwrap_or_else(|| self.expression(at, &Type::Boolean, depth)),
                2..5 => self.lookup(at).unwrap_or_else(|| self.expression(at, &Type::Boolean, depth)),
                _ => self.expression(at, &Type::Boolean, depth),
            };
            if self.without.used_by(Part::Expr(&candidate)).is_some()
                || Part::Expr(&candidate).variables().next().is_none() && self.random.percent(85)
            {
                continue;
            }
            made = candidate;
            match at.value(&made) {
                Some(Value::Boolean(true)) => break,
                Some(Value::Boolean(false)) if self.uses("not", 50) => return made.unary(Unary::Not),
                Some(Value::Null) if attempt > 1 && self.uses("null-test", 50) => {
                    return made.unary(Unary::IsNull);
                }
                _ => {}
            }
        }
        made
    }

    /// Properties of two variables that are equal in the sample, which is what a hash join serves.
    pub(super) fn join(&mut self, at: &Draft) -> Option<Expr> {
        let (row, mut properties) = (at.row(), Vec::new());
        for (name, _) in &at.scope {
            let own = match row.get(name) {
                Some(Value::Node(node)) => &node.properties,
                Some(Value::Relationship(relationship)) => &relationship.properties,
                _ => continue,
            };
            properties.extend(own.iter().map(|(key, value)| (name, key, value)));
        }
        self.random.shuffle(&mut properties);
        properties.iter().find_map(|(name, key, value)| {
            let (other, other_key, _) =
                properties.iter().find(|(other, _, own)| other != name && own == value)?;
            let right = Expr::Variable((*other).clone()).property(other_key);
            Some(Expr::Variable((*name).clone()).property(key).binary(Binary::Equal, right))
        })
    }

    /// A property against a constant near its value, which is what an index serves.
    fn lookup(&mut self, at: &Draft) -> Option<Expr> {
        let kind = self.key(|_, _| true)?.1;
        let property = self.property(at, &kind)?;
        let own = Expr::of(&at.value(&property).filter(|value| !value.is_null())?)?;
        Some(match (self.random.below(7), &own) {
            (0, _) => property.binary(
                Binary::In,
                Expr::List(vec![
                    self.literal(&kind),
                    own.clone(),
                    if self.random.percent(30) { own } else { self.expression(at, &kind, 0) },
                ]),
            ),
            (1, _) => property.unary(Unary::IsNotNull),
            (2, _) => property.clone().binary(Binary::GreaterOrEqual, own).binary(
                self.random.one_of(&[Binary::And, Binary::Or]),
                property.binary(Binary::Less, self.literal(&kind)),
            ),
            (3, Expr::Literal(Value::String(text))) => property.binary(
                Binary::StartsWith,
                Expr::Literal(Value::string(text.chars().take(1).collect::<String>())),
            ),
            (3, Expr::Literal(Value::Integer(number))) => {
                property.binary(self.random.one_of(&COMPARISONS), Expr::Literal(Value::Float(*number as f64)))
            }
            _ => property.binary(self.random.one_of(&COMPARISONS), own),
        })
    }

    fn pattern_predicate(&mut self, at: &Draft) -> Option<Expr> {
        at.of_type(&Type::Node).first().filter(|_| at.nesting < 2)?;
        let predicate = Expr::Pattern(Box::new(self.walk(at, Place::Predicate).pattern));
        let predicate = if self.uses("not", 45) { predicate.unary(Unary::Not) } else { predicate };
        Some(if self.random.percent(30) {
            predicate.binary(self.random.one_of(&[Binary::Or, Binary::And]), self.condition(at, 1))
        } else {
            predicate
        })
    }

    /// Mostly one that depends on the variable.
    pub(super) fn test_of(&mut self, variable: &Name, at: &Draft) -> Expr {
        let element = Expr::Variable(variable.clone());
        // A comparison with one of its values splits the list.
        if let Some(own) =
            at.value(&element).as_ref().and_then(Expr::of).filter(|_| self.uses("comparison", 30))
        {
            return element.binary(self.random.one_of(&COMPARISONS), own);
        }
        let mut make = || self.expression(at, &Type::Boolean, usize::from(at.iterations < 3));
        let depends = |test: &Expr| Part::Expr(test).variables().any(|name| name == variable);
        (0..3).map(|_| make()).find(depends).unwrap_or_else(make)
    }

    fn quantifier(&mut self, at: &Draft, depth: usize) -> Expr {
        let element = self.element_type(at);
        let (variable, list, inner) = self.iteration(at, &element, depth.max(1));
        let filter = Box::new(self.test_of(&variable, &inner));
        Expr::Quantifier { quantifier: self.random.one_of(&Quantifier::EACH), variable, list, filter }
    }

    pub(super) fn boolean(&mut self, at: &Draft, depth: usize) -> Option<Expr> {
        let kind = self.scalar_type();
        let pair = |builder: &mut Builder, left: &Type, operator, right: &Type| {
            builder.expression(at, left, depth).binary(operator, builder.expression(at, right, depth))
        };
        let (comparison, equality) =
            (self.random.one_of(&COMPARISONS), self.random.one_of(&[Binary::Equal, Binary::NotEqual]));
        Some(match self.random.below(30) {
            _ if at.iterations == 0 && self.favours("quantifier") => self.quantifier(at, depth),
            0..7 => pair(self, &kind, comparison, &kind),
            7 => pair(self, &Type::Integer, comparison, &Type::Float),
            8 | 9 => Some(self.any_type(at)).map(|kind| pair(self, &kind, equality, &kind))?,
            10..15 => {
                let operator =
                    self.random.one_of(&[Binary::And, Binary::And, Binary::Or, Binary::Or, Binary::Xor]);
                self.expression(at, &Type::Boolean, depth.max(1))
                    .binary(operator, self.expression(at, &Type::Boolean, depth))
            }
            15 => self.expression(at, &Type::Boolean, depth.max(1)).unary(Unary::Not),
            16 | 17 => Some(self.any_type(at))
                .map(|kind| self.expression(at, &kind, depth))?
                .unary(self.random.one_of(&[Unary::IsNull, Unary::IsNotNull])),
            18 | 19 => {
                Some(self.element_type(at)).map(|kind| pair(self, &kind, Binary::In, &kind.clone().list()))?
            }
            20 | 21 => Some(self.random.one_of(&[Binary::StartsWith, Binary::EndsWith, Binary::Contains]))
                .map(|test| pair(self, &Type::String, test, &Type::String))?,
            22 | 23 => Expr::HasLabels(Box::new(self.variable(at, &[Type::Node])?), vec![self.label()]),
            24 | 25 => self.quantifier(at, depth),
            26 | 27 => self.subquery(at, Subquery::Exists, &kind)?,
            28 => Expr::Chain(
                Box::new(self.expression(at, &kind, 0)),
                (0..2).map(|_| (self.random.one_of(&COMPARISONS), self.expression(at, &kind, 0))).collect(),
            ),
            _ => match self.random.below(3) {
                0 => self.call(at, Function::IsEmpty, &[kind.list()], depth),
                1 => self.call(at, Function::ToBoolean, &[Type::String], depth),
                _ => self.expression(at, &Type::String, depth).binary(
                    Binary::Matches,
                    Expr::Literal(Value::string(self.random.one_of(&["a.*", ".*b", "[a-c]+", "a|b", ".?"]))),
                ),
            },
        })
    }
}
