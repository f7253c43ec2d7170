//! SPARQL 1.2 Query Results JSON Format, read in one pass.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::encoding::without_byte_order_mark;
use super::table::{Qualifiers, Table, term, triple_term};
use crate::sparql::syntax::{Answer, Term};

/// Reads SPARQL results in JSON.
pub fn read_json_results(bytes: &[u8]) -> Result<Answer, String> {
    let invalid = |error: &dyn fmt::Display| format!("the answer is not valid SPARQL JSON: {error}");
    let text = str::from_utf8(without_byte_order_mark(bytes)).map_err(|error| invalid(&error))?;
    let mut document = Document::default();
    let mut json = serde_json::Deserializer::from_str(text);
    let read = Part(Level::Root, &mut document).deserialize(&mut json).and_then(|()| json.end());
    read.map_err(|error| invalid(&error))?;
    match document {
        Document { boolean: Some(value), .. } => Ok(Answer::Boolean(value)),
        Document { has_bindings: true, table, .. } => Ok(table.finish()),
        _ => Err(invalid(&"it has neither bindings nor a boolean")),
    }
}

#[derive(Default)]
struct Document {
    table: Table,
    has_bindings: bool,
    boolean: Option<bool>,
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Deserialize)]
struct Head<'a> {
    #[serde(borrow)]
    vars: Option<Vec<Text<'a>>>,
}

#[derive(Deserialize)]
struct Cell<'a> {
    #[serde(borrow, rename = "type")]
    kind: Text<'a>,
    #[serde(borrow)]
    value: Content<'a>,
    #[serde(borrow, rename = "xml:lang", alias = "lang")]
    language: Option<Text<'a>>,
    #[serde(borrow, rename = "its:dir")]
    direction: Option<Text<'a>>,
    #[serde(borrow)]
    datatype: Option<Text<'a>>,
}

enum Content<'a> {
    Text(Cow<'a, str>),
    /// Of a triple term, by their names.
    Parts(Vec<(Text<'a>, Cell<'a>)>),
}

impl Cell<'_> {
    fn term(&self, depth: usize) -> Result<Term, String> {
        let [language, direction, datatype] =
            [&self.language, &self.direction, &self.datatype].map(|it| it.as_ref().map(|it| &*it.0));
        match (&*self.kind.0, &self.value) {
            ("triple", Content::Parts(parts)) => triple_term(depth, |wanted| {
                Some(parts.iter().find(|(name, _)| name.0 == wanted)?.1.term(depth + 1))
            }),
            (kind, Content::Text(value)) => term(kind, value, &Qualifiers { language, direction, datatype }),
            (kind, Content::Parts(_)) => Err(format!("the value of a `{kind}` is an object")),
        }
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(ContentVisitor)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Content::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Content::Text(text.to_owned().into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| members.next_entry().transpose()).collect::<Result<_, _>>().map(Content::Parts)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Level {
    Root,
    Results,
    Bindings,
    Row,
}

struct Part<'d>(Level, &'d mut Document);

impl<'de> DeserializeSeed<'de> for Part<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        if self.0 == Level::Bindings { json.deserialize_seq(self) } else { json.deserialize_map(self) }
    }
}

impl<'de> Visitor<'de> for Part<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0 == Level::Bindings { "an array" } else { "an object" })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rows: A) -> Result<(), A::Error> {
        self.1.has_bindings = true;
        while rows.next_element_seed(Part(Level::Row, self.1))?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let Part(level, document) = self;
        if level == Level::Row {
            document.table.start_row();
        }
        while let Some(Text(key)) = members.next_key()? {
            match (level, &*key) {
                (Level::Root, "head") => {
                    let vars = members.next_value::<Option<Head>>()?.and_then(|head| head.vars);
                    vars.iter().flatten().for_each(|name| document.table.declare(&name.0));
                }
                (Level::Root, "boolean") => document.boolean = Some(members.next_value()?),
                (Level::Root, "results") => members.next_value_seed(Part(Level::Results, document))?,
                (Level::Results, "bindings") => members.next_value_seed(Part(Level::Bindings, document))?,
                (Level::Row, name) => {
                    let Some(cell) = members.next_value::<Option<Cell>>()? else { continue };
                    let column = document.table.column(name);
                    cell.term(0)
                        .and_then(|term| document.table.bind(column, term))
                        .map_err(de::Error::custom)?;
                }
                _ => drop(members.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }
}
