//! Tolerant readers of answers: labels are opaque and IRIs unchecked, but a cut or trailing text is an error.

mod delimited;
mod encoding;
mod json;
mod parts;
mod table;
mod xml;

pub use delimited::read_tsv;
pub(super) use delimited::{held_against_csv, read_csv};
pub use json::read_json_results;
pub(super) use parts::Parts;
pub use xml::read_xml_results;

use oxrdfio::{RdfFormat, RdfParser};

use self::encoding::{charset, without_byte_order_mark};
use self::table::parsed_term;
use super::backend::AnswerKind;
use crate::sparql::syntax::{Answer, Solutions, Term, Triple};

/// The media type without its parameters.
pub(super) fn media_type(content_type: &str) -> String {
    content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

/// Whether a response is a page for people.
pub fn is_html(body: &[u8], content_type: &str) -> bool {
    let start = without_byte_order_mark(body).trim_ascii_start();
    let starts =
        |text: &str| start.get(..text.len()).is_some_and(|it| it.eq_ignore_ascii_case(text.as_bytes()));
    starts("<!doctype html")
        || starts("<html")
        || !start.is_empty() && matches!(&*media_type(content_type), "text/html" | "application/xhtml+xml")
}

/// Reads a response body in the format that its media type names.
pub(super) fn read_answer(
    body: &[u8],
    content_type: &str,
    answer_kind: AnswerKind,
) -> Result<Answer, String> {
    let (media_type, charset) = (media_type(content_type), charset(content_type));
    let wrong_type =
        |due| format!("the answer has the media type `{media_type}`, which is no format for {due}");
    let is_empty = body.trim_ascii().is_empty();
    if answer_kind == AnswerKind::Graph {
        return match RdfFormat::from_media_type(&media_type) {
            Some(RdfFormat::RdfXml) => {
                read_graph(xml::well_formed(body, charset)?.as_bytes(), RdfFormat::RdfXml)
            }
            // Turtle includes N-Triples, and some servers send it under that name.
            Some(RdfFormat::NTriples) => read_graph(without_byte_order_mark(body), RdfFormat::Turtle),
            Some(format) => read_graph(without_byte_order_mark(body), format),
            None if is_empty => Ok(Answer::Graph(Vec::new())),
            None => Err(wrong_type("a graph")),
        };
    }
    let answer = match &*media_type {
        _ if is_empty => {
            let hint =
                "Some servers, such as RDF4J's, answer so when a query fails: the cause is in their log";
            return Err(format!("the answer is empty, though its status is a success\n{hint}"));
        }
        "application/sparql-results+json" | "application/json" => read_json_results(body)?,
        "application/sparql-results+xml" | "application/xml" | "text/xml" => xml::read_in(body, charset)?,
        _ => return Err(wrong_type("results")),
    };
    match (answer, answer_kind) {
        (Answer::Boolean(value), AnswerKind::Boolean) => Ok(Answer::Boolean(value)),
        (Answer::Solutions(solutions), AnswerKind::Solutions) => {
            Ok(Answer::Solutions(without_filler(solutions)))
        }
        // Virtuoso, unless it runs with `CaseMode = 2`.
        (Answer::Solutions(Solutions { vars, rows }), _) if matches!(&vars[..], [var] if var.name().eq_ignore_ascii_case("__ask_retval")) =>
        {
            let is_one = |term: &Term| term.as_literal().is_some_and(|literal| &*literal.lexical == "1");
            Ok(Answer::Boolean(rows.iter().flatten().flatten().any(is_one)))
        }
        _ => Err("the answer is of the wrong form for this query".into()),
    }
}

/// Reads what a program has printed. That has no media type, but the standard formats start differently.
pub(super) fn read_printed_answer(output: &[u8], answer_kind: AnswerKind) -> Result<Answer, String> {
    let start = without_byte_order_mark(output).trim_ascii_start();
    let media_type = match (answer_kind, start.first()) {
        (AnswerKind::Graph, Some(b'{')) => "application/ld+json",
        (AnswerKind::Graph, _) if start.starts_with(b"<?xml") || start.starts_with(b"<rdf:RDF") => {
            "application/rdf+xml"
        }
        (AnswerKind::Graph, _) => "text/turtle",
        (_, Some(b'{')) => "application/json",
        (_, Some(b'<')) => "application/xml",
        _ => return Err("the engine printed no SPARQL results in JSON or XML".into()),
    };
    read_answer(output, media_type, answer_kind)
}

/// Virtuoso invents a column where a query has none.
fn without_filler(mut solutions: Solutions) -> Solutions {
    if matches!(&solutions.vars[..], [var] if var.name() == "_star_fake") {
        solutions.vars.clear();
        solutions.rows.iter_mut().for_each(Vec::clear);
    }
    solutions
}

fn read_graph(body: &[u8], format: RdfFormat) -> Result<Answer, String> {
    let triples = RdfParser::from_format(format).lenient().for_slice(body).map(|quad| {
        let quad = quad.map_err(|error| format!("the answer is not valid {}: {error}", format.name()))?;
        Ok(Triple::new(
            parsed_term(quad.subject.into())?,
            parsed_term(quad.predicate.into())?,
            parsed_term(quad.object)?,
        ))
    });
    triples.collect::<Result<_, String>>().map(Answer::Graph)
}
