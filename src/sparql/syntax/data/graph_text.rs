//! One graph in each RDF syntax. The writers share no code with a store under test.

use serde_json::json;

use super::format::DataFormat;
use super::write::to_ntriples;
use crate::sparql::syntax::{
    Dataset, Datatype, Graph, Iri, Prologue, RDF, RDF_FIRST, RDF_REST, RDF_TYPE, Term, Triple, XSD, Xsd,
    escape,
};

/// `None` unless every reader and writer of the syntax must keep each of the triples as it is.
pub fn write_graph(graph: &Graph, format: DataFormat) -> Option<String> {
    if !graph.iter().all(Triple::is_legal) {
        return None;
    }
    match format {
        DataFormat::NTriples | DataFormat::NQuads => Some(to_ntriples(graph)),
        DataFormat::Turtle | DataFormat::TriG => Some(turtle(graph)),
        // The drafts of these two are not as far as that of Turtle.
        _ if graph.iter().any(Triple::uses_1_2) => None,
        DataFormat::RdfXml => {
            let descriptions: String = graph.iter().map(rdf_xml).collect::<Option<_>>()?;
            Some(format!(
                "<?xml version=\"1.0\"?>\n<rdf:RDF xmlns:rdf=\"{RDF}\">\n{descriptions}</rdf:RDF>\n"
            ))
        }
        DataFormat::JsonLd => Some(json!(graph.iter().map(json_ld).collect::<Option<Vec<_>>>()?).to_string()),
    }
}

/// The namespace, and a local name that XML takes too.
fn split(term: &Term) -> Option<(&str, &str)> {
    let iri = term.as_iri()?.as_str();
    let (namespace, local) = iri.split_at(iri.rfind(['/', '#'])? + 1);
    (escape::is_plain_name(local) && local.starts_with(char::is_alphabetic)).then_some((namespace, local))
}

fn turtle(graph: &Graph) -> String {
    let own = graph.iter().find_map(|triple| split(&triple.predicate)).map(|(namespace, _)| ("", namespace));
    let prefixes = own.into_iter().chain([("xsd", XSD)]).map(|(name, iri)| (name.into(), Iri::new(iri)));
    Dataset { default: graph.clone(), ..Dataset::default() }.to_trig(&Prologue::of_prefixes(prefixes))
}

fn xml_text(text: &str) -> Option<String> {
    let escaped = |c: char| match c {
        _ if escape::is_beyond_xml(c) => None,
        '<' | '>' | '&' | '"' | '\r' => Some(format!("&#{};", c as u32)),
        _ => Some(c.to_string()),
    };
    text.chars().map(escaped).collect()
}

fn rdf_xml(Triple { subject, predicate, object }: &Triple) -> Option<String> {
    let (namespace, local) = split(predicate)?;
    // The syntax has a meaning of its own for most other names there.
    if namespace == RDF && ![RDF_TYPE, RDF_FIRST, RDF_REST].contains(&predicate.as_iri()?.as_str()) {
        return None;
    }
    let attribute = |term: &Term, of_iri: &str| {
        Some(match term {
            Term::Triple(_) => return None,
            Term::Blank(label) => format!(" rdf:nodeID=\"n{}\"", escape::label(label)),
            Term::Iri(iri) => format!(" rdf:{of_iri}=\"{}\"", xml_text(iri.as_str())?),
            Term::Literal(literal) => match &literal.datatype {
                Datatype::Xsd(Xsd::String) => String::new(),
                Datatype::Tagged(tag) => format!(" xml:lang=\"{}\"", xml_text(tag.as_str())?),
                datatype => format!(" rdf:datatype=\"{}\"", xml_text(datatype.iri())?),
            },
        })
    };
    let (about, value) = (attribute(subject, "about")?, attribute(object, "resource")?);
    let (namespace, text) =
        (xml_text(namespace)?, xml_text(object.as_literal().map_or("", |it| &it.lexical))?);
    Some(format!(
        "<rdf:Description{about}><p:{local} xmlns:p=\"{namespace}\"{value}>{text}</p:{local}></rdf:Description>\n"
    ))
}

/// A processor may turn numbers and booleans into those of JSON, and lists into arrays, which loses their form.
fn json_ld(Triple { subject, predicate, object }: &Triple) -> Option<serde_json::Value> {
    let predicate = Some(predicate.as_iri()?.as_str()).filter(|it| ![RDF_FIRST, RDF_REST].contains(it))?;
    let value = |term: &Term| {
        Some(match term {
            Term::Triple(_) => return None,
            Term::Blank(_) => json!({ "@id": term.to_string() }),
            Term::Iri(iri) => json!({ "@id": iri.as_str() }),
            Term::Literal(literal) => match (&literal.datatype, &*literal.lexical) {
                (Datatype::Xsd(Xsd::Double), _) => return None,
                (Datatype::Xsd(Xsd::Integer), text)
                    if Term::integer(text.parse::<i32>().ok()?.into()) != *term =>
                {
                    return None;
                }
                (Datatype::Xsd(Xsd::Boolean), text) if !matches!(text, "true" | "false") => return None,
                (Datatype::Xsd(Xsd::String), text) => json!({ "@value": text }),
                (Datatype::Tagged(tag), text) => json!({ "@value": text, "@language": tag.as_str() }),
                (datatype, text) => json!({ "@value": text, "@type": datatype.iri() }),
            },
        })
    };
    let mut node = value(subject)?;
    node[predicate] = value(object)?;
    Some(node)
}
