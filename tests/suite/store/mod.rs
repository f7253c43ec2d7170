//! The store layer, against the embedded engine, mock servers and real ones.

mod auth;
mod binary;
mod cleaning;
mod commands;
mod configuration;
mod confinement;
mod embedded;
mod faults;
mod intermediaries;
mod loading;
mod partial;
mod probing;
mod protection;
pub mod real;
mod recipes;
pub mod results;
mod scratch;
mod vendors;

use std::path::Path;
use std::sync::Arc;

use rd2::internals::server::{
    ConfigError, EndpointsFile, Failure, FailureKind, RequestError, RunId, Selection, Untestable,
};
use rd2::internals::sparql::store::*;
use rd2::internals::sparql::syntax::*;

use crate::support::server::{Delivery, Request, Response, Server};

const PREFIX: &str = "PREFIX : <http://example.org/> ";

fn configured(toml: &str) -> Result<Vec<StoreConfig>, ConfigError> {
    config_in(tempfile::tempdir().unwrap().path(), toml)
}

fn config_in(folder: &Path, toml: &str) -> Result<Vec<StoreConfig>, ConfigError> {
    let file = folder.join("endpoints.toml");
    std::fs::write(&file, toml).unwrap();
    use_child_program(env!("CARGO_BIN_EXE_rd2"));
    configure(&Selection { endpoints_file: EndpointsFile::Named(file), ..Selection::default() })
}

fn config(toml: &str) -> StoreConfig {
    configured(toml).unwrap().remove(0)
}

fn try_open(toml: &str) -> Result<Arc<Target>, Untestable> {
    Target::open(&config(toml), &RunId::fresh(), None)
}

pub fn open(toml: &str) -> Arc<Target> {
    try_open(toml).unwrap()
}

fn data(trig: &str) -> Arc<Dataset> {
    Arc::new(parse_trig(&format!("{PREFIX}{trig}")).unwrap())
}

fn loaded(target: &Arc<Target>, trig: &str) -> Lease {
    let mut lease = target.lease().unwrap();
    lease.load(&data(trig)).unwrap();
    lease
}

fn query(text: &str) -> Query {
    parse_query(&format!("{PREFIX}{text}"), None).unwrap()
}

fn ask(lease: &Lease, text: &str) -> Result<Answer, RequestError> {
    lease.query(&query(text), &format!("{PREFIX}{text}"))
}

fn update(lease: &mut Lease, text: &str) -> Result<(), RequestError> {
    lease.write(&Step::Update(parse_update(&format!("{PREFIX}{text}"), None).unwrap()))
}

/// One line a row, in the answer's order, with short names.
fn lines(answer: &Answer) -> Vec<String> {
    let short = |term: &Term| term.to_string().replace("<http://example.org/", ":").replace('>', "");
    match answer {
        Answer::Boolean(value) => vec![value.to_string()],
        Answer::Graph(triples) => triples.iter().map(|triple| triple.terms().map(short).join(" ")).collect(),
        Answer::Solutions(solutions) => {
            let cell = |cell: &Option<Term>| cell.as_ref().map_or("-".into(), short);
            solutions.rows.iter().map(|row| row.iter().map(cell).collect::<Vec<_>>().join(" ")).collect()
        }
        other => panic!("an unknown kind of answer: {other:?}"),
    }
}

fn rows(lease: &Lease, text: &str) -> Vec<String> {
    lines(&ask(lease, text).unwrap())
}

fn kind<T: std::fmt::Debug>(result: Result<T, RequestError>) -> FailureKind {
    result.unwrap_err().kind
}

/// Somebody's data, in the default graph and in a named one.
const THEIRS: &str = "<http://theirs.example/s> :p 'private' . <http://theirs.example/g> { :a :p 'secret' }";

fn server_with(trig: &str) -> Server {
    let server = Server::start();
    server.store().load(&data(trig)).unwrap();
    server
}

/// All that the server holds.
fn content(server: &Server) -> Dataset {
    let text = "SELECT ?g ?s ?p ?o { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }";
    let Ok(Answer::Solutions(solutions)) = server.store().query(text) else { panic!("no table") };
    let term = |row: &[Option<Term>], column: usize| row[column].clone().unwrap();
    let quads = solutions.rows.iter().map(|row| {
        (row[0].as_ref().and_then(Term::as_iri), Triple::new(term(row, 1), term(row, 2), term(row, 3)))
    });
    quads.collect()
}

fn mentions(request: &Request, word: &str) -> bool {
    request.query().is_some_and(|text| text.contains(word))
}

fn refusal(toml: &str) -> String {
    try_open(toml).err().expect("the store should be untestable").0
}

/// Oxigraph with the default graph of RDF4J or Virtuoso: the union of all graphs, unless a query has FROM.
struct Union(Oxigraph);

impl Union {
    fn server() -> Server {
        Server::over(Arc::new(Union(Oxigraph::new(true))))
    }
}

impl Store for Union {
    fn load(&self, data: &Dataset) -> Result<(), Failure> {
        self.0.load(data)
    }

    fn query(&self, text: &str) -> Result<Answer, Failure> {
        let mut query = parse_query(text, None).map_err(Failure::refused)?;
        if query.dataset.is_empty() {
            let Answer::Solutions(graphs) = self.0.query("SELECT DISTINCT ?g { GRAPH ?g { ?s ?p ?o } }")?
            else {
                unreachable!()
            };
            let names: Vec<Iri> =
                graphs.rows.iter().filter_map(|row| row[0].as_ref()?.as_iri().cloned()).collect();
            query.dataset = DatasetClause { default: names.clone(), named: names };
        }
        self.0.query(&query.to_string())
    }

    fn update(&self, text: &str) -> Result<(), Failure> {
        self.0.update(text)
    }
}

fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}
