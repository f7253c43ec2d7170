//! SPARQL Query Results XML Format, and XML 1.0 beneath it and RDF/XML.

use std::borrow::Cow;
use std::error::Error;

use encoding_rs::{Encoding, UTF_8};
use quick_xml::Reader;
use quick_xml::events::Event;
use roxmltree::{Document, NS_XML_URI, Node, ParsingOptions};

use super::table::{Qualifiers, Table, term, triple_term};
use crate::sparql::syntax::{Answer, Term};

const ITS: &str = "http://www.w3.org/2005/11/its";

type XmlResult<T> = Result<T, Box<dyn Error>>;

/// Reads SPARQL results in XML.
pub fn read_xml_results(bytes: &[u8]) -> Result<Answer, String> {
    read_in(bytes, None)
}

/// `charset` is that of the media type.
pub(super) fn read_in(bytes: &[u8], charset: Option<&'static Encoding>) -> Result<Answer, String> {
    let answer = decode(bytes, charset).and_then(|text| read(&parse(&text)?));
    answer.map_err(|error| format!("the answer is not valid SPARQL XML: {error}"))
}

/// A whole document for the RDF/XML parser, which takes only UTF-8, keeps carriage returns and misses a cut.
pub(super) fn well_formed(bytes: &[u8], charset: Option<&'static Encoding>) -> Result<String, String> {
    let checked = decode(bytes, charset).and_then(|text| {
        parse(&text)?;
        let after_declaration = text.strip_prefix("<?xml").and_then(|rest| rest.split_once("?>"));
        Ok(after_declaration.map_or(&*text, |(_, rest)| rest).replace("\r\n", "\n").replace('\r', "\n"))
    });
    checked.map_err(|error| format!("the answer is not valid RDF/XML: {error}"))
}

/// A byte order mark goes before the charset, and that before the declaration (RFC 7303, section 3).
fn decode<'a>(bytes: &'a [u8], charset: Option<&'static Encoding>) -> XmlResult<Cow<'a, str>> {
    let declared = || match Reader::from_reader(bytes).read_event() {
        Ok(Event::Decl(declaration)) => Encoding::for_label(&declaration.encoding()?.ok()?),
        _ => None,
    };
    match charset.or_else(declared).unwrap_or(UTF_8).decode(bytes) {
        (text, _, false) => Ok(text),
        (_, encoding, true) => Err(format!("it is not in {}", encoding.name()).into()),
    }
}

fn parse(text: &str) -> XmlResult<Document<'_>> {
    Ok(Document::parse_with_options(text, ParsingOptions { allow_dtd: true, ..ParsingOptions::default() })?)
}

fn read(document: &Document<'_>) -> XmlResult<Answer> {
    let root = document.root_element();
    if root.tag_name().name() != "sparql" {
        return Err(format!("<{}> stands outside <sparql>", root.tag_name().name()).into());
    }
    let mut table = Table::default();
    let (mut column, mut boolean, mut has_results) = (None, None, false);
    let mut nodes = root.descendants();
    while let Some(node) = nodes.next() {
        match node.tag_name().name() {
            "variable" => table.declare(node.attribute("name").ok_or("a variable has no name")?),
            "results" => has_results = true,
            "result" => table.start_row(),
            "binding" => column = Some(table.column(node.attribute("name").ok_or("a binding has no name")?)),
            "boolean" => {
                boolean = Some(match content(node)?.trim() {
                    "true" | "1" => true,
                    "false" | "0" => false,
                    _ => return Err("<boolean> is neither true nor false".into()),
                });
            }
            "uri" | "bnode" | "literal" | "triple" => {
                table.bind(column.ok_or("a term stands outside any binding")?, read_term(node, 0)?)?;
                nodes.by_ref().take(node.descendants().count() - 1).for_each(drop);
                continue;
            }
            _ => {}
        }
        if node.tag_name().name() != "boolean" && texts(node).any(|text| !text.trim_ascii().is_empty()) {
            return Err("text stands outside any term".into());
        }
    }
    match boolean {
        Some(value) => Ok(Answer::Boolean(value)),
        None if has_results => Ok(table.finish()),
        None => Err("it has neither results nor a boolean".into()),
    }
}

fn read_term(element: Node<'_, '_>, depth: usize) -> Result<Term, String> {
    let kind = element.tag_name().name();
    if kind == "triple" {
        return triple_term(depth, |name| {
            let part = element.children().find(|child| child.tag_name().name() == name)?;
            Some(read_term(part.first_element_child()?, depth + 1))
        });
    }
    let value = content(element)?;
    let qualifiers = Qualifiers {
        language: element.attribute((NS_XML_URI, "lang")),
        direction: element.attribute((ITS, "dir")),
        datatype: element.attribute("datatype"),
    };
    term(kind, if kind == "literal" { &value } else { value.trim_ascii() }, &qualifiers)
}

fn texts<'a>(element: Node<'a, '_>) -> impl Iterator<Item = &'a str> {
    element.children().filter(Node::is_text).filter_map(|child| child.text())
}

fn content(element: Node<'_, '_>) -> Result<String, String> {
    if element.children().any(|child| child.is_element()) {
        return Err("an element stands inside a term".into());
    }
    Ok(texts(element).collect())
}
