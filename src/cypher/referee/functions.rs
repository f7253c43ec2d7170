//! Calls of functions; here, those on lists, maps and graph elements.

use std::f64::consts::{E, PI};
use std::sync::Arc;

use super::evaluator::Evaluator;
use super::halt::{Evaluated, mistyped};
use super::hooks::Operation;
use super::operators::elements;
use crate::cypher::syntax::{Freedom, Function, Id, Open, Value, digest};

impl Evaluator {
    /// All but `coalesce`, whose arguments are evaluated one by one.
    pub(super) fn call(&mut self, function: Function, arguments: &[Value]) -> Evaluated {
        if let Some(result) = self.overridden(Operation::Function(function), arguments) {
            return result;
        }
        let Some((first, rest)) = arguments.split_first() else {
            let fraction = (digest(self.steps) >> 11) as f64 / (1_u64 << 53) as f64;
            return Ok(match function {
                Function::Pi => Value::Float(PI),
                Function::E => Value::Float(E),
                _ => self.open(Value::Float(fraction), Open::Any(Freedom::Random)),
            });
        };
        match (function, elements(first)) {
            (Function::Size, Some((items, _))) => return Ok(Value::Integer(items.len() as i64)),
            (Function::IsEmpty, Some((items, _))) => return Ok(Value::Boolean(items.is_empty())),
            (Function::Reverse, Some((_, Some(_)))) => return Ok(first.clone()),
            _ => {}
        }
        if let Some(open) = arguments.iter().find_map(Value::as_open) {
            return Ok(Value::any(open.freedom()));
        }
        if arguments.iter().any(Value::is_null) {
            // Engines, and releases of one, disagree on whether a null position or bound is an error, and on
            // whether a null text spares a position its check.
            let is_no_position = |it: &Value| !matches!(it, Value::Integer(0..));
            let is_position = matches!(function, Function::Left | Function::Right | Function::Substring)
                && rest.iter().any(is_no_position);
            if is_position || function == Function::Range {
                self.give_up(Freedom::Errors)?;
            }
            return Ok(Value::Null);
        }
        let result = match (function, first) {
            (Function::ToString, _) => self.spelled(first).map(Ok),
            (Function::ToBoolean, Value::Integer(number)) => Some(Ok(Value::Boolean(*number != 0))),
            (_, Value::String(text)) => self.textual(function, text, rest),
            (_, Value::Integer(_) | Value::Float(_)) => self.numeric(function, arguments),
            _ => self.structural(function, first).transpose(),
        };
        result.unwrap_or_else(|| mistyped(&format!("{}()", function.name()), arguments))
    }

    fn structural(&mut self, function: Function, value: &Value) -> Evaluated<Option<Value>> {
        Ok(Some(match (function, value) {
            (Function::ToBoolean, Value::Boolean(_)) => value.clone(),
            (Function::ToInteger, Value::Boolean(truth)) => Value::Integer(i64::from(*truth)),
            (Function::Head, Value::List(items)) => items.first().cloned().unwrap_or(Value::Null),
            (Function::Last, Value::List(items)) => items.last().cloned().unwrap_or(Value::Null),
            (Function::Tail, Value::List(items)) => Value::list(items.iter().skip(1).cloned()),
            (Function::Reverse, Value::List(items)) => Value::list(items.iter().rev().cloned()),
            (Function::Length, Value::Path(path)) => Value::Integer(path.relationships.len() as i64),
            (Function::Nodes, Value::Path(path)) => Value::list(path.nodes.iter().cloned().map(Value::Node)),
            (Function::Relationships, Value::Path(path)) => {
                Value::list(path.relationships.iter().cloned().map(Value::Relationship))
            }
            (Function::Type, Value::Relationship(relationship)) => Value::String(relationship.label.clone()),
            (Function::StartNode | Function::EndNode, Value::Relationship(relationship)) => {
                let relationship = self.relationship(relationship.id)?;
                Value::Node(self.node(if function == Function::StartNode {
                    relationship.start
                } else {
                    relationship.end
                })?)
            }
            (Function::Id | Function::ElementId, Value::Node(node)) => self.identifier(function, node.id),
            (Function::Id | Function::ElementId, Value::Relationship(relationship)) => {
                self.identifier(function, relationship.id)
            }
            (Function::Labels, Value::Node(node)) => {
                let labels = self.node(node.id)?.labels.iter().cloned().map(Value::String).collect();
                self.unordered(labels, Freedom::KeyOrder)
            }
            (Function::Keys, _) => {
                let keys =
                    self.in_properties(value, |map| map.keys().cloned().map(Value::String).collect())?;
                return Ok(keys.map(|keys| self.unordered(keys, Freedom::KeyOrder)));
            }
            (Function::Properties, _) => {
                return self.in_properties(value, |map| Value::Map(Arc::new(map.clone())));
            }
            (Function::IsEmpty, _) => return self.in_properties(value, |map| Value::Boolean(map.is_empty())),
            _ => return Ok(None),
        }))
    }

    fn identifier(&mut self, function: Function, id: Id) -> Value {
        let plain =
            if function == Function::Id { Value::Integer(id as i64) } else { Value::string(id.to_string()) };
        self.open(plain, Open::Any(Freedom::Identity))
    }
}
