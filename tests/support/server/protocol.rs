//! The two protocols, on top of a [`Store`].

use std::panic::{AssertUnwindSafe, catch_unwind};

use oxrdfio::RdfFormat;
use rd2::internals::server::{Failure, FailureKind};
use rd2::internals::sparql::store::Store;
use rd2::internals::sparql::syntax::{
    Answer, DatasetClause, Iri, Query, Solutions, Term, Variation, parse_data, parse_query, splice_query,
    to_ntriples, write_graph,
};

use super::{Delivery, Request, Response};

/// A store's `Crash` or panic is a 500; its `Hang` stalls the request.
pub fn respond(store: &dyn Store, request: &Request) -> Response {
    let route = || match (&*request.path, request.query(), request.update()) {
        ("/query" | "/sparql", Some(query), _) => {
            Ok(write_answer(&store.query(&on_its_dataset(query, request)?)?, request))
        }
        ("/update", _, Some(update)) => store.update(&update).map(|()| Response::text(204, "")),
        ("/query" | "/sparql" | "/update", ..) => Ok(Response::text(400, "the request is of the wrong kind")),
        ("/store", ..) => graph_store(store, request),
        _ => Ok(Response::text(404, "not found")),
    };
    match catch_unwind(AssertUnwindSafe(route)) {
        Ok(Ok(response)) => response,
        Ok(Err(failure)) => match failure.kind {
            FailureKind::Refused => Response::text(400, failure.message),
            FailureKind::Hang => Response::text(200, "").delivered(Delivery::Stall),
            FailureKind::Skipped | FailureKind::Unavailable => Response::text(413, failure.message),
            _ => Response::text(500, failure.message),
        },
        Err(_) => Response::text(500, "the engine panicked"),
    }
}

fn on_its_dataset(text: String, request: &Request) -> Result<String, Failure> {
    let [default, named] = ["default-graph-uri", "named-graph-uri"]
        .map(|name| request.all_parameters(name).into_iter().map(Iri::new).collect());
    let dataset = DatasetClause { default, named };
    match (!dataset.is_empty()).then(|| parse_query(&text, None).ok()).flatten() {
        Some(query) => splice_query(&text, &Query { dataset, ..query }).map_err(Failure::refused),
        None => Ok(text),
    }
}

fn delimited(Solutions { vars, rows }: &Solutions, is_csv: bool) -> String {
    let cell = |cell: &Option<Term>| match cell {
        Some(Term::Literal(literal)) if is_csv => format!("\"{}\"", literal.lexical.replace('"', "\"\"")),
        Some(Term::Iri(iri)) if is_csv => format!("\"{}\"", iri.as_str()),
        _ => cell.as_ref().map(Term::to_string).unwrap_or_default(),
    };
    let head = vars.iter().map(|var| if is_csv { var.name().to_owned() } else { var.to_string() }).collect();
    let lines = [head].into_iter().chain(rows.iter().map(|row| Vec::from_iter(row.iter().map(cell))));
    lines.map(|line| if is_csv { line.join(",") + "\r\n" } else { line.join("\t") + "\n" }).collect()
}

/// In the one format that the request accepts, unless that is JSON or XML.
fn in_other_format(answer: &Answer, accept: &str) -> Option<String> {
    match (answer, *Variation::ALL.iter().find(|it| it.media_type() == Some(accept))?) {
        (Answer::Graph(triples), format) => write_graph(&triples.iter().cloned().collect(), format.syntax()?),
        (Answer::Solutions(solutions), format @ (Variation::ResultsTsv | Variation::ResultsCsv)) => {
            Some(delimited(solutions, format == Variation::ResultsCsv))
        }
        _ => None,
    }
}

fn write_answer(answer: &Answer, request: &Request) -> Response {
    const XML: &str = "application/sparql-results+xml";
    let accept = request.header("accept").unwrap_or_default();
    if let Some(body) = in_other_format(answer, accept) {
        return Response::new(200, accept, body);
    }
    match answer {
        Answer::Graph(triples) => Response::new(200, "application/n-triples", to_ntriples(triples)),
        _ if request.header("accept").is_some_and(|it| it.starts_with(XML)) => {
            Response::new(200, XML, answer.to_xml())
        }
        _ => Response::new(200, "application/sparql-results+json", answer.to_json()),
    }
}

fn graph_store(store: &dyn Store, request: &Request) -> Result<Response, Failure> {
    let graph = match (request.parameter("graph"), request.parameter("default")) {
        (Some(name), None) => format!("GRAPH {}", Iri::new(name)),
        (None, Some(_)) => String::new(),
        _ => return Err(Failure::refused("give either ?graph= or ?default")),
    };
    let within =
        |triples: &str| if graph.is_empty() { triples.into() } else { format!("{graph} {{ {triples} }}") };
    let clear = if graph.is_empty() { "CLEAR DEFAULT".into() } else { format!("DROP SILENT {graph}") };
    let insert = || {
        let format =
            request.header("content-type").and_then(RdfFormat::from_media_type).unwrap_or(RdfFormat::Turtle);
        let data = parse_data(request.body.as_bytes(), format, None).map_err(Failure::refused)?;
        Ok::<_, Failure>(format!("INSERT DATA {{ {} }}", within(&to_ntriples(&data.default))))
    };
    match &*request.method {
        "GET" => {
            let triples =
                store.query(&format!("CONSTRUCT {{ ?s ?p ?o }} WHERE {{ {} }}", within("?s ?p ?o")))?;
            let is_missing = triples.size() == 0 && !graph.is_empty();
            return Ok(if is_missing {
                Response::text(404, "no such graph")
            } else {
                write_answer(&triples, request)
            });
        }
        "PUT" => store.update(&format!("{clear} ; {}", insert()?))?,
        "POST" => store.update(&insert()?)?,
        "DELETE" => store.update(&clear)?,
        _ => return Ok(Response::text(405, "method not allowed")),
    }
    Ok(Response::text(204, ""))
}
