//! Data files in, and data and answers out.

use oxrdfio::RdfFormat;
use rd2::internals::sparql::syntax::*;
use sparesults::{QueryResultsFormat, QueryResultsParser, SliceQueryResultsParserOutput};

use super::{PREFIXES, from_file, query, saved_variants};

const RDF_XML: &str =
    r#"<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://example.org/">"#;

fn trig(text: &str) -> Dataset {
    parse_trig(&format!("{PREFIXES}{text}")).unwrap()
}

#[test]
fn every_format_reads_the_same_however_it_was_saved() {
    let integer = Xsd::Integer.iri();
    let lines = format!(
        "# é\n<http://example.org/s> <http://example.org/p> \"01\"^^<{integer}> .\n\
         <http://example.org/s> <http://example.org/p> \"é\"@fr .\n"
    );
    let xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-16\"?>\n{RDF_XML}\n<rdf:Description rdf:about=\"http://example.org/s\">\n\
         <p rdf:datatype=\"{integer}\">01</p><p xml:lang=\"fr\">é</p></rdf:Description></rdf:RDF>"
    );
    let json = format!(
        "{{\"@id\": \"http://example.org/s\",\n\"http://example.org/p\": \
         [{{\"@value\": \"01\", \"@type\": \"{integer}\"}}, {{\"@value\": \"é\", \"@language\": \"fr\"}}]}}"
    );
    let expected = trig(":s :p 01, 'é'@fr .");
    for (name, text) in [
        ("a.TTL", &lines),
        ("a.TriG", &lines),
        ("a.nt", &lines),
        ("a.nq", &lines),
        ("a.OWL", &xml),
        ("a.jsonld", &json),
    ] {
        for bytes in saved_variants(text) {
            assert_eq!(from_file(name, &bytes, read_data).as_ref(), Ok(&expected), "{name}");
        }
    }
    let latin: Vec<u8> = xml.replace("UTF-16", "ISO-8859-1").chars().map(|c| c as u8).collect();
    assert_eq!(from_file("a.rdf", &latin, read_data), Ok(expected));
}

#[test]
fn errors_name_the_file_and_the_place() {
    let unclosed = format!("{RDF_XML}\n<C>\n");
    let misnamed = format!("{RDF_XML}\n<C/>\n  <C rdf:nodeID=\"1 2\"/>\n<C/></rdf:RDF>");
    for (name, text, expected) in [
        ("a.ttl", "<urn:s> <urn:p> 1 .\r\n<urn:é> <urn:p> ex:o .", "a.ttl: line 2, column 17: "),
        ("a.nq", "<urn:s> <urn:p> <urn:o> .\n<urn:s> 1 <urn:o> .", "a.nq: line 2, column 9: "),
        ("a.jsonld", "{\n  \"urn:p\": nope }", "a.jsonld: line 2, column 12: "),
        ("a.jsonld", "{\"@context\": \"urn:example:context\", \"p\": 1}", "a.jsonld: line 1, "),
        ("a.rdf", &unclosed, "not closed"),
        ("a.rdf", &misnamed, "a.rdf: line 3, column 3: "),
        ("a.csv", "", "a.csv: unknown data format"),
    ] {
        let error = from_file(name, text.as_bytes(), read_data).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn json_that_would_lose_its_content_is_refused() {
    for (text, expected) in [
        (r#"{"name": "x"}"#, "holds no RDF"),
        (
            "[{\"urn:p\": 1},\n{\"@id\": \"urn:a b\", \"urn:p\": 1}]",
            "line 2, column 10: `urn:a b` is not a valid IRI",
        ),
        (r#"{"urn:p": [1, {"@id": "a b"}]}"#, "a b` is not a valid IRI"),
        (r#"{"urn:p": 1, "urn:p q": 1}"#, "`urn:p q` is not a valid IRI"),
        (r#"{"urn:p": [1, {"@value": "x", "@language": "en_US"}]}"#, "is not a valid language tag"),
    ] {
        let error = from_file("d.json", text.as_bytes(), read_data).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
    let unmapped = br#"{"@id": "http://example.org/s", "http://example.org/p": 1, "remark": "no data"}"#;
    assert_eq!(from_file("d.json", unmapped, read_data), Ok(trig(":s :p 1 .")));
}

#[test]
fn rdf_xml_is_read_as_xml_prescribes() {
    let doctype = "<!DOCTYPE r [<!ENTITY e 'http://example.org/'> <!-- <!ENTITY e \"urn:other:\"> -->]>";
    for (attributes, content, objects) in [
        ("", "<p>a\r\nb\rc&#13;</p>", r"'a\nb\nc\r'"),
        ("xmlns:x='&e;' x:p='a\r\nb\tc&#10;\"'", "", r#"'a b c\n"'"#),
        ("", "<p>a<!-- b -->c<![CDATA[<&]]></p>", "'ac<&'"),
        ("", "<x:p xmlns:x='&e;' rdf:resource='&e;o'/><p xml:lang='en'/>", ":o, ''@en"),
    ] {
        let text = format!(
            "{doctype}{RDF_XML}<rdf:Description rdf:about='&e;s' {attributes}>{content}</rdf:Description></rdf:RDF>"
        );
        assert_eq!(
            from_file("d.rdf", text.as_bytes(), read_data),
            Ok(trig(&format!(":s :p {objects} ."))),
            "{text}"
        );
    }
    let declared = |label: &str| {
        let start =
            format!("<?xml version='1.0' encoding='{label}'?>{RDF_XML}<C rdf:about='urn:s' rdf:value='");
        from_file("d.rdf", &[start.as_bytes(), b"\x80'/></rdf:RDF>"].concat(), read_data)
    };
    assert_eq!(
        declared("windows-1252"),
        Ok(trig("<urn:s> a :C ; <http://www.w3.org/1999/02/22-rdf-syntax-ns#value> '€' ."))
    );
    assert!(declared("no-such").unwrap_err().contains("unknown encoding no-such"));
}

#[test]
fn relative_iris_are_those_of_neighbouring_files() {
    let data = from_file("a b[1].ttl", b"<> <p> 1 .", read_data).unwrap();
    let subject = data.default[0].subject.to_string();
    assert!(subject.starts_with("<file:///") && subject.ends_with("/a%20b%5B1%5D.ttl>"), "{subject}");
}

#[test]
fn blank_nodes_get_the_same_distinct_labels_every_time() {
    let data = trig("[] :p _:anon1, _:kept, _:a.b, [] . _:g { _:g :p 1 }");
    let labels: Vec<_> = data.default.iter().map(|triple| triple.object.to_string()).collect();
    assert_eq!(labels, ["_:anon2", "_:kept", "_:anon3", "_:anon4"]);
    let (name, graph) = data.named.first_key_value().unwrap();
    assert_eq!(graph[0].subject.as_iri(), Some(name));
}

#[test]
fn an_annotated_literal_keeps_the_case_of_its_tag() {
    let text = trig(":a :p 'x'@en-GB--ltr ~ :r {| :q 'y'@de-CH |} . << :a :p 'z'@FR >> :q 1 .").to_nquads();
    assert_eq!(["@en-GB--ltr", "@de-CH", "@FR"].map(|tag| text.matches(tag).count()), [2, 1, 1], "{text}");
}

#[test]
fn trig_keeps_every_spelling() {
    let text = r#"@prefix : <http://example.org/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .

:s a _:b .
:s :p +01 .
:s :p 1.50 .
:s :p 1E0 .
:s :p "1"^^xsd:boolean .
:s :p "\"@XX # <"@en-GB .
:s :p "b"@EN-gb .
:g {
  _:b :p "\n\\\u00750041" .
}
"#;
    let (mut data, prologue) = (parse_trig(text).unwrap(), query("ASK {}").prologue);
    assert_eq!(data.to_trig(&prologue), text);
    assert_eq!(
        parse_data(data.to_nquads().as_bytes(), RdfFormat::NQuads, None).unwrap().to_trig(&prologue),
        text
    );
    data.named.clear();
    assert_eq!(parse_data(data.to_trig(&prologue).as_bytes(), RdfFormat::Turtle, None).unwrap(), data);
}

/// As stores return them.
fn odd_terms() -> Vec<Term> {
    let labels =
        ["nodeID://b1", "nodeID_//b1", "x_", "", "b1 . <urn:a> <urn:b> <urn:c>", "-\n"].map(Term::blank);
    let others = [
        Term::iri("urn:a> . <urn:b> <urn:c> <urn:d"),
        Term::iri("urn:\u{1B}\u{9B}\\ \""),
        Term::tagged("a", "en . <urn:a> <urn:b> 1"),
        Term::tagged("a", ""),
        Term::typed("a", "urn:t> ."),
        Term::string("\u{1B}[2J\r\n\u{7F}\u{9B}]]></literal>\"\\"),
    ];
    labels.into_iter().chain(others).collect()
}

#[test]
fn odd_terms_stay_one_term_each() {
    let triples =
        odd_terms().into_iter().map(|term| Triple::new(Term::iri("urn:s"), Term::iri("urn:p"), term));
    let data: Dataset = triples.map(|triple| (None, triple)).collect();
    for text in [data.to_trig(&Prologue::default()), data.to_nquads(), to_ntriples(&data.default)] {
        assert_eq!(parse_data(text.as_bytes(), RdfFormat::Turtle, None).unwrap().len(), data.len(), "{text}");
        assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
    }
}

#[test]
fn answers_read_back_as_they_were() {
    let terms = [
        Term::blank("b"),
        Term::iri("urn:a"),
        Term::integer(1),
        Term::tagged("a", "en"),
        odd_terms().pop().unwrap(),
    ];
    let rows: Vec<_> = terms.into_iter().map(|term| vec![None, Some(term)]).collect();
    let answer =
        Answer::Solutions(Solutions { vars: vec![Var::new("a"), Var::new("b")], rows: rows.clone() });
    for (format, text) in
        [(QueryResultsFormat::Json, answer.to_json()), (QueryResultsFormat::Xml, answer.to_xml())]
    {
        assert!(!text.trim_end().contains(char::is_control), "{text:?}");
        let Ok(SliceQueryResultsParserOutput::Solutions(solutions)) =
            QueryResultsParser::from_format(format).for_slice(&text)
        else {
            panic!("{text}")
        };
        let read: Vec<Vec<_>> = solutions
            .map(|row| row.unwrap().values().iter().map(|cell| cell.as_ref().map(Term::from)).collect())
            .collect();
        assert_eq!(read, rows);
    }
    assert_eq!(Answer::Boolean(true).to_json(), "{\"head\":{},\"boolean\":true}\n");
}
