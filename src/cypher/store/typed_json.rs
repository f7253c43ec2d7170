//! Reads the typed JSON of Neo4j's Query API, in which each value is `{"$type": …, "_value": …}`.

use std::sync::Arc;

use serde_json::Value as Json;

use super::connection::path_of;
use crate::cypher::syntax::{Answer, Id, Name, Node, Properties, Relationship, Value};

/// `None` if it is malformed, or holds a type that the referee lacks.
pub fn read_answer(data: &Json) -> Option<Answer> {
    Some(Answer {
        columns: each(&data["fields"], name)?,
        rows: each(&data["values"], |row| each(row, value))?,
    })
}

fn each<T, All: FromIterator<T>>(list: &Json, read: impl Fn(&Json) -> Option<T>) -> Option<All> {
    list.as_array()?.iter().map(read).collect()
}

fn name(text: &Json) -> Option<Name> {
    text.as_str().map(Name::from)
}

/// An element id ends in the number that `id()` gives.
fn id(element_id: &Json) -> Option<Id> {
    element_id.as_str()?.rsplit(':').next()?.parse().ok()
}

fn properties(map: &Json) -> Option<Properties> {
    map.as_object()?.iter().map(|(key, item)| Some((key.as_str().into(), value(item)?))).collect()
}

fn value(typed: &Json) -> Option<Value> {
    let given = &typed["_value"];
    Some(match typed["$type"].as_str()? {
        "Null" => Value::Null,
        "Boolean" => Value::Boolean(given.as_bool()?),
        "Integer" => Value::Integer(given.as_str()?.parse().ok()?),
        "Float" => Value::Float(given.as_str()?.parse().ok()?),
        "String" => Value::String(name(given)?),
        "List" => Value::List(each(given, value)?),
        "Map" => Value::Map(Arc::new(properties(given)?)),
        "Node" => Value::Node(Arc::new(Node {
            id: id(&given["_element_id"])?,
            labels: each(&given["_labels"], name)?,
            properties: properties(&given["_properties"])?,
        })),
        "Relationship" => Value::Relationship(Arc::new(Relationship {
            id: id(&given["_element_id"])?,
            label: name(&given["_type"])?,
            start: id(&given["_start_node_element_id"])?,
            end: id(&given["_end_node_element_id"])?,
            properties: properties(&given["_properties"])?,
        })),
        "Path" => path_of(&each::<_, Vec<_>>(given, value)?)?,
        _ => return None,
    })
}
