//! Reads the text of Apache AGE's `agtype`: JSON, with NaN and infinities, and with suffixes such as `::vertex`.

use std::sync::Arc;

use super::connection::path_of;
use crate::cypher::syntax::{Id, MAX_DEPTH, Name, Node, Properties, Relationship, Value};

/// AGE keeps nodes without a label under the second name, which shows in paths of variable length.
const NO_LABEL: [&str; 2] = ["", "_ag_label_vertex"];

/// `None` for malformed text, and for types that Cypher lacks.
pub fn read_agtype(mut text: &str) -> Option<Value> {
    value(&mut text, 0).filter(|_| text.trim().is_empty())
}

fn take(text: &mut &str, prefix: &str) -> bool {
    text.trim_start().strip_prefix(prefix).map(|rest| *text = rest).is_some()
}

fn string(text: &mut &str) -> Option<Name> {
    let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
    let string = strings.next()?.ok()?;
    *text = &text[strings.byte_offset()..];
    Some(string.into())
}

fn until<T>(text: &mut &str, close: &str, mut item: impl FnMut(&mut &str) -> Option<T>) -> Option<Vec<T>> {
    let mut items = Vec::new();
    while !take(text, close) {
        (items.is_empty() || take(text, ",")).then_some(())?;
        items.push(item(text)?);
    }
    Some(items)
}

fn value(text: &mut &str, depth: usize) -> Option<Value> {
    *text = text.trim_start();
    if depth > 4 * MAX_DEPTH {
        None
    } else if text.starts_with('"') {
        string(text).map(Value::String)
    } else if take(text, "[") {
        let items = until(text, "]", |text| value(text, depth + 1))?;
        if take(text, "::path") { path_of(&items) } else { Some(Value::list(items)) }
    } else if take(text, "{") {
        let entry =
            |text: &mut &str| Some((string(text).filter(|_| take(text, ":"))?, value(text, depth + 1)?));
        let map: Properties = until(text, "}", entry)?.into_iter().collect();
        if take(text, "::vertex") || take(text, "::edge") {
            entity(&map)
        } else {
            Some(Value::Map(Arc::new(map)))
        }
    } else {
        let word;
        (word, *text) = text.split_at(text.find([',', ']', '}', ' ']).unwrap_or(text.len()));
        let scalar = word
            .parse()
            .map(Value::Boolean)
            .or_else(|_| word.parse().map(Value::Integer))
            .or_else(|_| word.parse().map(Value::Float));
        if word == "null" { Some(Value::Null) } else { scalar.ok() }
    }
}

fn entity(map: &Properties) -> Option<Value> {
    let id = |key: &str| if let Value::Integer(id) = map.get(key)? { Some(*id as Id) } else { None };
    let (Value::String(label), Value::Map(properties)) = (map.get("label")?, map.get("properties")?) else {
        return None;
    };
    let (label, properties) = (label.clone(), (**properties).clone());
    Some(match id("start_id").zip(id("end_id")) {
        Some((start, end)) => {
            Value::Relationship(Arc::new(Relationship { id: id("id")?, label, start, end, properties }))
        }
        None => Value::Node(Arc::new(Node {
            id: id("id")?,
            labels: [label].into_iter().filter(|label| !NO_LABEL.contains(&&**label)).collect(),
            properties,
        })),
    })
}
