//! Evaluates expressions.

use std::sync::Arc;

use super::evaluator::{Bindings, Evaluator, Row, address};
use super::halt::{Evaluated, Halt, Refusal, mistyped};
use super::hooks::{Operation, Switch};
use super::operators::{Truth, equality, junction, truth, unary};
use crate::cypher::syntax::{Binary, Expr, Freedom, Function, Name, Properties, Subquery, Value};

impl Evaluator {
    pub(super) fn value(&mut self, expression: &Expr, row: &Bindings) -> Evaluated {
        let value = self.unpaid(expression, row)?;
        self.paid(value)
    }

    pub(super) fn values<'a>(
        &mut self,
        all: impl IntoIterator<Item = &'a Expr>,
        row: &Bindings,
    ) -> Evaluated<Vec<Value>> {
        all.into_iter().map(|expression| self.value(expression, row)).collect()
    }

    pub(super) fn condition(&mut self, expression: &Expr, row: &Bindings) -> Evaluated<Truth> {
        truth(&self.value(expression, row)?)
    }

    /// The rows that pass, or that a freedom may let pass.
    pub(super) fn filtered(&mut self, rows: Vec<Row>, filter: Option<&Expr>) -> Evaluated<Vec<Row>> {
        let Some(filter) = filter else { return Ok(rows) };
        let mut kept = Vec::new();
        for row in rows {
            match self.condition(filter, &row.bindings)? {
                Ok(Some(true)) => kept.push(row),
                Ok(_) => {}
                Err(freedom) => kept.push(Row { doubt: Some(freedom), ..row }),
            }
        }
        Ok(kept)
    }

    pub(super) fn entries(&mut self, entries: &[(Name, Expr)], row: &Bindings) -> Evaluated<Properties> {
        entries.iter().map(|(key, value)| Ok((key.clone(), self.value(value, row)?))).collect()
    }

    fn unpaid(&mut self, expression: &Expr, row: &Bindings) -> Evaluated {
        match expression {
            Expr::Literal(value) => Ok(value.clone()),
            Expr::Variable(name) => Ok(row.get(name).cloned().unwrap_or(Value::Null)),
            Expr::Property(of, key) => self.value(of, row).and_then(|of| self.property(&of, key)),
            Expr::HasLabels(of, labels) => self.value(of, row).and_then(|of| self.has_labels(of, labels)),
            Expr::List(items) => self.values(items, row).map(Value::list),
            Expr::Map(entries) => Ok(Value::Map(Arc::new(self.entries(entries, row)?))),
            Expr::MapProjection { subject, all, entries } => self.map_projection(subject, *all, entries, row),
            Expr::Unary(operator, inner) => unary(*operator, self.value(inner, row)?),
            Expr::Binary(operator @ (Binary::And | Binary::Or), left, right) => {
                self.short_circuit(*operator, left, right, row)
            }
            Expr::Binary(operator, left, right) => {
                let (left, right) = (self.value(left, row)?, self.value(right, row)?);
                self.binary(*operator, left, right)
            }
            Expr::Chain(first, rest) => self.chain(first, rest, row),
            Expr::Function(Function::Coalesce, arguments) => self.coalesce(arguments, row),
            Expr::Function(function, arguments) => {
                self.values(arguments, row).and_then(|values| self.call(*function, &values))
            }
            Expr::Foreign(name, _) => Err(Halt::Refused(Refusal::of_function(name))),
            Expr::Aggregate { .. } => Ok(self
                .aggregates
                .iter()
                .find(|(of, _)| *of == address(expression))
                .map_or(Value::Null, |(_, value)| value.clone())),
            Expr::Case { subject, branches, otherwise } => {
                self.case(subject.as_deref(), branches, otherwise.as_deref(), row)
            }
            Expr::Index(of, index) => {
                self.values([&**of, index], row).and_then(|values| self.index(&values[0], &values[1]))
            }
            Expr::Slice { list, from, to } => self.sublist(list, from.as_deref(), to.as_deref(), row),
            Expr::Comprehension { variable, list, filter, map } => {
                self.comprehension(variable, list, filter.as_deref(), map.as_deref(), row)
            }
            Expr::Quantifier { quantifier, variable, list, filter } => {
                self.quantifier(*quantifier, variable, list, filter, row)
            }
            Expr::Reduce { accumulator, initial, variable, list, step } => {
                self.reduce((accumulator, initial), (variable, list), step, row)
            }
            Expr::Pattern(pattern) => {
                self.matches_of(std::slice::from_ref(pattern), row).map(|rows| exists(&rows))
            }
            Expr::PatternComprehension { pattern, filter, map } => {
                let rows = self.matches_of(std::slice::from_ref(pattern), row)?;
                let rows = self.filtered(rows, filter.as_deref())?;
                let values =
                    rows.iter().map(|row| self.value(map, &row.bindings)).collect::<Evaluated<_>>()?;
                Ok(self.collected(&rows.iter().collect::<Vec<_>>(), values))
            }
            Expr::Subquery(kind, query) => {
                let rows = self.query(query, row, row)?.rows;
                let only = |row: &Row| row.bindings.values().next().cloned().unwrap_or(Value::Null);
                Ok(match kind {
                    Subquery::Exists => exists(&rows),
                    Subquery::Count => rows
                        .iter()
                        .find_map(|row| row.doubt)
                        .map_or(Value::Integer(rows.len() as i64), Value::any),
                    Subquery::Collect => {
                        self.collected(&rows.iter().collect::<Vec<_>>(), rows.iter().map(only).collect())
                    }
                })
            }
        }
    }

    pub(super) fn property(&mut self, of: &Value, key: &str) -> Evaluated {
        match of {
            Value::Null => Ok(Value::Null),
            Value::Open(open) => Ok(Value::any(open.freedom())),
            _ => match self.in_properties(of, |map| map.get(key).cloned())? {
                Some(found) => Ok(found.unwrap_or(Value::Null)),
                None => mistyped("a property's lookup", std::slice::from_ref(of)),
            },
        }
    }

    fn has_labels(&mut self, of: Value, labels: &[Name]) -> Evaluated {
        match &of {
            Value::Null => Ok(Value::Null),
            Value::Open(open) => Ok(Value::any(open.freedom())),
            Value::Node(node) => self
                .node(node.id)
                .map(|node| Value::Boolean(labels.iter().all(|label| node.labels.contains(label)))),
            Value::Relationship(old) => self
                .relationship(old.id)
                .map(|r| Value::Boolean(labels.iter().all(|label| *label == r.label))),
            _ => mistyped("a test of labels", &[of]),
        }
    }

    fn map_projection(
        &mut self,
        subject: &Expr,
        all: bool,
        entries: &[(Name, Expr)],
        row: &Bindings,
    ) -> Evaluated {
        let subject = self.value(subject, row)?;
        let properties = self.call(Function::Properties, &[subject])?;
        let Value::Map(own) = &properties else { return Ok(properties) };
        let mut map = if all { (**own).clone() } else { Properties::new() };
        map.extend(self.entries(entries, row)?);
        Ok(Value::Map(Arc::new(map)))
    }

    /// An operand that decides the result may spare the other its error.
    fn short_circuit(&mut self, operator: Binary, left: &Expr, right: &Expr, row: &Bindings) -> Evaluated {
        let decisive = Value::Boolean(operator == Binary::Or);
        match (self.value(left, row), self.value(right, row)) {
            (Ok(value), Err(Halt::Error { .. })) | (Err(Halt::Error { .. }), Ok(value))
                if value == decisive || value.as_open().is_some() =>
            {
                self.freedoms.insert(Freedom::Errors);
                Ok(value)
            }
            (left, right) => self.binary(operator, left?, right?),
        }
    }

    fn chain(&mut self, first: &Expr, rest: &[(Binary, Expr)], row: &Bindings) -> Evaluated {
        let (mut left, mut truths) = (self.value(first, row)?, Vec::new());
        for (operator, next) in rest {
            let right = self.value(next, row)?;
            truths.push(truth(&self.binary(*operator, left, right.clone())?)?);
            left = right;
        }
        Ok(junction(&truths, false))
    }

    fn coalesce(&mut self, arguments: &[Expr], row: &Bindings) -> Evaluated {
        if self.has(Switch::EagerBranches) {
            self.values(arguments, row)?;
        }
        let mut values = arguments.iter().map(|argument| self.value(argument, row));
        values.find(|value| !matches!(value, Ok(Value::Null))).unwrap_or(Ok(Value::Null))
    }

    fn case(
        &mut self,
        subject: Option<&Expr>,
        branches: &[(Expr, Expr)],
        otherwise: Option<&Expr>,
        row: &Bindings,
    ) -> Evaluated {
        if self.has(Switch::EagerBranches) {
            self.values(branches.iter().flat_map(|(when, then)| [when, then]).chain(otherwise), row)?;
        }
        let subject = subject.map(|subject| self.value(subject, row)).transpose()?;
        for (when, then) in branches {
            let when = self.value(when, row)?;
            let holds = match &subject {
                None => truth(&when)?,
                Some(subject) => {
                    match self.overridden(Operation::CaseMatch, &[subject.clone(), when.clone()]) {
                        Some(result) => truth(&result?)?,
                        None => equality(subject, &when),
                    }
                }
            };
            match holds {
                Ok(Some(true)) => return self.value(then, row),
                Ok(_) => {}
                Err(freedom) => return Ok(Value::any(freedom)),
            }
        }
        otherwise.map_or(Ok(Value::Null), |otherwise| self.value(otherwise, row))
    }
}

fn exists(rows: &[Row]) -> Value {
    junction(&rows.iter().map(|row| row.doubt.map_or(Ok(Some(true)), Err)).collect::<Vec<_>>(), true)
}
