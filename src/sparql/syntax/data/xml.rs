//! Reads XML as XML 1.0 prescribes, and writes it again plainly. The RDF/XML parser alone keeps raw line ends
//! and attribute values (§2.11, §3.3.3), takes entity declarations from comments, and refuses an empty
//! `xml:lang` and a relative `xml:base`.

use std::rc::Rc;

use encoding_rs::{Encoding, UTF_8};
use quick_xml::escape::{escape, partial_escape};
use quick_xml::events::Event;
use roxmltree::{Document, NS_XML_URI, Node, ParsingOptions};

use crate::sparql::syntax::{Iri, RDF};
use crate::text::SyntaxError;

/// Stands for `xml:lang=""`, which takes back the language of the elements around it.
pub const NO_LANGUAGE: &str = "x-rd2-none";

/// What holds unless there is a byte order mark.
pub fn declared_encoding(bytes: &[u8]) -> Result<&'static Encoding, SyntaxError> {
    let Ok(Event::Decl(declaration)) = quick_xml::Reader::from_reader(bytes).read_event() else {
        return Ok(UTF_8);
    };
    let Some(Ok(label)) = declaration.encoding() else { return Ok(UTF_8) };
    let unknown = || SyntaxError::at("", 0, format!("unknown encoding {}", String::from_utf8_lossy(&label)));
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Encoding::for_label_no_replacement(&label).map(Encoding::output_encoding).ok_or_else(unknown)
}

/// A document of elements, attributes and text only.
#[derive(Default)]
pub struct PlainXml {
    pub text: String,
    /// Those of the root element.
    pub prefixes: Vec<(String, Iri)>,
    /// Where each node starts, here and in the source.
    offsets: Vec<(usize, usize)>,
}

/// What an element hands down to its content.
#[derive(Clone)]
struct Context {
    base: Option<Rc<oxiri::Iri<String>>>,
    /// Inside an XML literal, which stays as it is.
    is_literal: bool,
}

impl PlainXml {
    pub fn new(source: &str, base: Option<&str>) -> Result<Self, SyntaxError> {
        let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
        let document = Document::parse_with_options(source, options).map_err(|error| SyntaxError {
            line: error.pos().row as usize,
            column: error.pos().col as usize,
            ..SyntaxError::at("", 0, error.to_string().replace(&format!(" at {}", error.pos()), ""))
        })?;
        let root = document.root_element();
        if root.tag_name().name() == "Ontology" && !root.attributes().any(|it| it.namespace() == Some(RDF)) {
            let cause = "it looks like OWL's XML syntax, which is not RDF/XML: convert it to Turtle";
            return Err(SyntaxError::at(source, root.range().start, cause));
        }
        let base = base.and_then(|base| oxiri::Iri::parse(base.to_owned()).ok()).map(Rc::new);
        let outermost = Context { base, is_literal: false };
        let prefixes = root.namespaces().map(|it| (it.name().unwrap_or("").to_owned(), Iri::new(it.uri())));
        let mut plain = PlainXml { prefixes: prefixes.collect(), ..PlainXml::default() };
        let mut open: Vec<(Node, Context)> = Vec::new();
        for node in root.descendants() {
            while let Some((element, _)) = open.pop_if(|(element, _)| Some(*element) != node.parent()) {
                plain.end_tag(element);
            }
            plain.offsets.push((plain.text.len(), node.range().start));
            if node.is_element() {
                let context =
                    plain.start_tag(node, open.last().map_or(&outermost, |(_, context)| context).clone());
                open.push((node, context));
            } else if node.is_text() {
                plain.text += &partial_escape(node.text().unwrap_or("")).replace('\r', "&#13;");
            }
        }
        open.into_iter().rev().for_each(|(element, _)| plain.end_tag(element));
        Ok(plain)
    }

    /// Where the node at this offset starts in the source.
    pub fn source_offset(&self, offset: usize) -> usize {
        self.offsets.iter().rfind(|(here, _)| *here <= offset).map_or(0, |(_, source)| *source)
    }

    fn start_tag(&mut self, element: Node, mut context: Context) -> Context {
        let source = element.document().input_text();
        self.text.extend(["<", name_at(source, element.range().start + 1)]);
        let inherited = || element.parent().into_iter().flat_map(|parent| parent.namespaces());
        if !element.namespaces().eq(inherited()) {
            for namespace in element.namespaces().filter(|own| !inherited().any(|other| other == *own)) {
                let name = namespace.name().map_or("xmlns".into(), |prefix| format!("xmlns:{prefix}"));
                self.attribute(&name, namespace.uri());
            }
        }
        for attribute in element.attributes() {
            let is_xml = attribute.namespace() == Some(NS_XML_URI) && !context.is_literal;
            let mut value = attribute.value();
            if is_xml && attribute.name() == "lang" && value.is_empty() {
                value = NO_LANGUAGE;
            } else if is_xml && attribute.name() == "base" {
                context.base = match &context.base {
                    Some(outer) => outer.resolve(value),
                    None => oxiri::Iri::parse(value.to_owned()),
                }
                .ok()
                .map(Rc::new);
                value = context.base.as_ref().map_or(value, |base| base.as_str());
            }
            self.attribute(name_at(source, attribute.range().start), value);
        }
        self.text.push('>');
        let parse_type = element.attribute((RDF, "parseType"));
        context.is_literal |=
            parse_type.is_some_and(|kind| !["Resource", "Collection", "Triple"].contains(&kind));
        context
    }

    fn attribute(&mut self, name: &str, value: &str) {
        let value = escape(value).replace('\t', "&#9;").replace('\n', "&#10;").replace('\r', "&#13;");
        self.text.extend([" ", name, "=\"", &value, "\""]);
    }

    fn end_tag(&mut self, element: Node) {
        self.text.extend(["</", name_at(element.document().input_text(), element.range().start + 1), ">"]);
    }
}

/// With its prefix as written, which an XML literal keeps.
fn name_at(source: &str, offset: usize) -> &str {
    source[offset..].split([' ', '\t', '\n', '\r', '/', '>', '=']).next().unwrap_or("")
}
