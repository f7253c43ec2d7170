//! The readers of result documents.

use rd2::internals::server::FailureKind;

use super::*;

pub const JSON: &str = r#"{ "results": { "distinct": false, "bindings": [
  { "b": { "type": "bnode", "value": "nodeID://b1" }, "a": { "value": "not an IRI", "type": "uri" } }, {},
  { "a": { "type": "typed-literal", "datatype": "http://www.w3.org/2001/XMLSchema#int", "value": "01" },
    "b": { "type": "literal", "xml:lang": "en", "value": " <\u00e9>\n" } } ] },
  "head": { "link": [], "vars": ["a", "b", "unused"] } }"#;

pub const XML: &str = r#"<?xml version="1.0"?><!-- a comment -->
<r:sparql xmlns:r="http://www.w3.org/2005/sparql-results#">
  <r:head><r:variable name="a"/><r:variable name="b"/><r:variable name="unused"/></r:head><r:results>
  <r:result><r:binding name="b"><r:bnode>nodeID://b1</r:bnode></r:binding>
    <r:binding name="a"><r:uri>not an IRI</r:uri></r:binding></r:result><r:result/>
  <r:result><r:binding name="a"><r:literal datatype="http://www.w3.org/2001/XMLSchema#int">01</r:literal></r:binding>
    <r:binding name="b"><r:literal xml:lang="en"> &lt;<![CDATA[é>]]>&#10;</r:literal></r:binding></r:result>
</r:results></r:sparql>"#;

type Reader = fn(&[u8]) -> Result<Answer, String>;
const DOCUMENTS: [(&str, Reader); 2] = [(JSON, read_json_results), (XML, read_xml_results)];

#[test]
fn vendors_liberties_are_read() {
    let rows = vec![
        vec![Some(Term::iri("not an IRI")), Some(Term::blank("nodeID://b1")), None],
        vec![None; 3],
        vec![Some(Term::xsd("01", Xsd::Int)), Some(Term::tagged(" <é>\n", "en")), None],
    ];
    let due = Answer::Solutions(Solutions { vars: ["a", "b", "unused"].map(Var::new).into(), rows });
    for (document, read) in DOCUMENTS {
        assert_eq!(read(format!("\u{feff}{document}\r\n").as_bytes()), Ok(due.clone()));
    }
}

#[test]
fn every_cut_and_any_trailing_text_is_an_error() {
    for (document, read) in DOCUMENTS {
        for end in 0..document.len() {
            assert!(read(&document.as_bytes()[..end]).is_err(), "cut at {end}");
        }
        for tail in ["## Query cancelled", "!!!!>>#", document] {
            assert!(read(format!("{document}\n{tail}").as_bytes()).is_err(), "{tail}");
        }
    }
}

#[test]
fn a_document_without_an_answer_is_an_error() {
    assert!(read_json_results(br#"{ "error": "oops" }"#).is_err());
    assert!(read_json_results(br#"{ "head": { "vars": [] }, "results": {} }"#).is_err());
    assert!(read_xml_results(b"<sparql><head/></sparql>").is_err());
    assert!(read_xml_results(b"</sparql>").is_err());
    assert_eq!(read_json_results(br#"{ "head": null, "boolean": false }"#), Ok(Answer::Boolean(false)));
    assert_eq!(read_xml_results(b"<sparql><boolean> true </boolean></sparql>"), Ok(Answer::Boolean(true)));
}

#[test]
fn the_media_type_names_the_format() {
    let server = Server::start();
    let lease = loaded(&open(&server.entry("mock", "")), ":a :p :b .");
    let triple = ":a :p :b";
    let rdf_xml = r#"<?xml version="1.0"?><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
        xmlns="http://example.org/"><rdf:Description rdf:about="http://example.org/a">
        <p rdf:resource="http://example.org/b"/></rdf:Description></rdf:RDF>"#;
    let as_table = r#"{"head":{"vars":["__ASK_RETVAL"]},"results":{"bindings":[{"__ASK_RETVAL":{"type":"literal","value":"1"}}]}}"#;
    for (text, label, body, due) in [
        ("ASK {}", "application/xml", "<sparql><boolean>true</boolean></sparql>", "true"),
        ("ASK {}", "application/json; charset=utf-8", as_table, "true"),
        (
            "CONSTRUCT WHERE { ?s ?p ?o }",
            "text/plain",
            "@prefix : <http://example.org/> . :a :p :b .",
            triple,
        ),
        ("CONSTRUCT WHERE { ?s ?p ?o }", "application/xml", rdf_xml, triple),
    ] {
        server.intercept(move |_, _| Response::new(200, label, body));
        assert_eq!(rows(&lease, text), [due]);
    }
    for (text, label, body, due) in [
        ("SELECT ?x {}", "text/csv", JSON, "`text/csv`"),
        ("SELECT ?x {}", "application/sparql-results+xml", JSON, "not valid SPARQL XML"),
        ("SELECT ?x {}", "application/sparql-results+json", "", "in their log"),
        ("CONSTRUCT WHERE { ?s ?p ?o }", "image/png", "<urn:a> <urn:p> <urn:b> .", "`image/png`"),
        (
            "CONSTRUCT WHERE { ?s ?p ?o }",
            "application/rdf+xml",
            rdf_xml.trim_end_matches("</rdf:RDF>"),
            "RDF/XML",
        ),
    ] {
        server.intercept(move |request, next| {
            if mentions(request, "urn:rd2:none") { next(request) } else { Response::new(200, label, body) }
        });
        let failure = ask(&lease, text).unwrap_err();
        assert!(failure.kind == FailureKind::Malformed && failure.message.contains(due), "{failure:?}");
    }
}

#[test]
fn xml_is_read_as_its_specification_says() {
    let document = |prologue: &str, text: &str| {
        let row = format!("<result><binding name='x'><literal>{text}</literal></binding></result>");
        format!("{prologue}<sparql><results>{row}</results></sparql>")
    };
    let utf16 = format!("\u{feff}{}", document("<?xml version='1.0' encoding='UTF-16'?>", "é"));
    let latin1 = document("<?xml version='1.0' encoding='ISO-8859-1'?>", "é");
    for (bytes, due) in [
        (document("", "a\r\nb\rc&#13;d").into_bytes(), "a\nb\nc\rd"),
        (document("<!DOCTYPE sparql [<!ENTITY e 'é'>]>", "a&e;").into_bytes(), "aé"),
        (utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(), "é"),
        (latin1.chars().map(|c| c as u8).collect(), "é"),
    ] {
        let rows = vec![vec![Some(Term::string(due))]];
        assert_eq!(
            read_xml_results(&bytes),
            Ok(Answer::Solutions(Solutions { vars: vec![Var::new("x")], rows }))
        );
    }
}

fn nested(depth: usize, [leaf, before, after]: [&str; 3]) -> String {
    [before.repeat(depth), leaf.to_owned(), after.repeat(depth)].concat()
}

#[test]
fn triple_terms_and_directions_are_read_up_to_a_depth() {
    let json = |depth| {
        let leaf = r#"{ "type": "literal", "value": "x", "xml:lang": "ar", "its:dir": "rtl" }"#;
        let before = r#"{ "type": "triple", "value": { "subject": { "type": "bnode", "value": "b" },
            "predicate": { "type": "uri", "value": "urn:p" }, "object": "#;
        let term = nested(depth, [leaf, before, "} }"]);
        let text =
            format!(r#"{{ "head": {{ "vars": ["v"] }}, "results": {{ "bindings": [{{ "v": {term} }}] }} }}"#);
        read_json_results(text.as_bytes())
    };
    let xml = |depth| {
        let leaf =
            r#"<literal xml:lang="ar" xmlns:its="http://www.w3.org/2005/11/its" its:dir="rtl">x</literal>"#;
        let before =
            "<triple><subject><bnode>b</bnode></subject><predicate><uri>urn:p</uri></predicate><object>";
        let term = nested(depth, [leaf, before, "</object></triple>"]);
        let result = format!("<result><binding name='v'>{term}</binding></result>");
        read_xml_results(
            format!("<sparql><head><variable name='v'/></head><results>{result}</results></sparql>")
                .as_bytes(),
        )
    };
    for depth in [0, 2, MAX_TRIPLE_DEPTH] {
        let answer = json(depth).unwrap();
        let due = nested(depth, ["\"x\"@ar--rtl", "<<( _:b <urn:p> ", " )>>"]);
        assert_eq!(Vec::from_iter(answer.terms().map(Term::to_string)), [due]);
        assert_eq!(read_json_results(answer.to_json().to_string().as_bytes()).as_ref(), Ok(&answer));
        assert_eq!(xml(depth), Ok(answer));
    }
    for depth in [MAX_TRIPLE_DEPTH + 1, 50_000] {
        assert!(json(depth).is_err() && xml(depth).is_err());
    }
}
