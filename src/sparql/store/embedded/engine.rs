//! The calls into Oxigraph.

use std::sync::Mutex;

use oxigraph::sparql::{QueryResults, SparqlEvaluator};
use oxrdf::{GraphNameRef, NamedOrBlankNodeRef, QuadRef, TermRef};

use super::wire::{self, Message, Reader};
use crate::runtime::lock;
use crate::server::{RequestError, excerpt};

#[cfg(feature = "internals")]
use crate::server::Failure;
#[cfg(feature = "internals")]
use crate::sparql::syntax::{Answer, Dataset};

/// Oxigraph in memory and in this process, where nothing stops it if it hangs.
pub struct Oxigraph {
    optimizer: bool,
    store: Mutex<Option<oxigraph::store::Store>>,
}

fn refused(error: impl ToString) -> RequestError {
    RequestError::refused(excerpt(&error.to_string()))
}

impl Oxigraph {
    pub fn new(optimizer: bool) -> Self {
        Oxigraph { optimizer, store: Mutex::default() }
    }

    pub(super) fn serve(&self, request: &[u8]) -> Result<Message, RequestError> {
        let garbled = || RequestError::refused("the request is garbled");
        let mut request = Reader::new(request);
        match request.byte() {
            Some(wire::QUERY) => {
                let (most_bytes, most_rows) = request.number().zip(request.number()).ok_or_else(garbled)?;
                return self.evaluate(request.text().ok_or_else(garbled)?, most_bytes, most_rows);
            }
            Some(wire::UPDATE) => self.execute(request.text().ok_or_else(garbled)?)?,
            Some(wire::LOAD) => {
                // A store that is only cleared keeps its memory.
                *lock(&self.store) = None;
                self.insert(request)?;
            }
            Some(wire::LOAD_MORE) => self.insert(request)?,
            _ => return Err(garbled()),
        }
        Ok(Message::new(wire::DONE))
    }

    fn store(&self) -> Result<oxigraph::store::Store, RequestError> {
        let mut store = lock(&self.store);
        match &*store {
            Some(store) => Ok(store.clone()),
            None => Ok(store.insert(oxigraph::store::Store::new().map_err(refused)?).clone()),
        }
    }

    fn evaluator(&self) -> SparqlEvaluator {
        if self.optimizer { SparqlEvaluator::new() } else { SparqlEvaluator::new().without_optimizations() }
    }

    fn insert(&self, mut request: Reader) -> Result<(), RequestError> {
        let store = self.store()?;
        let mut transaction = store.start_transaction().map_err(refused)?;
        while let Some(inserted) =
            request.quad(|graph, triple| legal_quad(graph, triple).map(|quad| transaction.insert(quad)))
        {
            inserted?;
        }
        transaction.commit().map_err(refused)
    }

    fn execute(&self, text: &str) -> Result<(), RequestError> {
        self.evaluator()
            .parse_update(text)
            .map_err(refused)?
            .on_store(&self.store()?)
            .execute()
            .map_err(refused)
    }

    fn evaluate(&self, text: &str, most_bytes: usize, most_rows: usize) -> Result<Message, RequestError> {
        let query = self.evaluator().parse_query(text).map_err(refused)?;
        let mut rows = 0;
        let mut count_row = |reply: &Message| {
            rows += 1;
            if reply.body().len() > most_bytes {
                return Err(RequestError::too_large(most_bytes));
            }
            if rows > most_rows { Err(RequestError::too_many_rows(most_rows)) } else { Ok(()) }
        };
        let mut reply;
        match query.on_store(&self.store()?).execute().map_err(refused)? {
            QueryResults::Boolean(value) => {
                reply = Message::new(wire::BOOLEAN);
                reply.byte(value.into());
            }
            QueryResults::Solutions(solutions) => {
                reply = Message::new(wire::SOLUTIONS);
                let width = solutions.variables().len();
                reply.number(width);
                solutions.variables().iter().for_each(|var| reply.text(var.as_str()));
                for solution in solutions {
                    let solution = solution.map_err(refused)?;
                    reply.byte(wire::ROW);
                    (0..width).for_each(|column| reply.cell(solution.get(column).map(oxrdf::Term::as_ref)));
                    count_row(&reply)?;
                }
            }
            QueryResults::Graph(triples) => {
                reply = Message::new(wire::GRAPH);
                for triple in triples {
                    reply.triple(triple.map_err(refused)?.as_ref());
                    count_row(&reply)?;
                }
            }
        }
        Ok(reply)
    }
}

#[cfg(feature = "internals")]
impl crate::sparql::store::Store for Oxigraph {
    fn load(&self, data: &Dataset) -> Result<(), Failure> {
        Ok(Message::load(data).try_for_each(|message| self.serve(message.body()).map(drop))?)
    }

    fn query(&self, text: &str) -> Result<Answer, Failure> {
        Ok(wire::read_reply(self.evaluate(text, 1 << 30, usize::MAX)?.body())?)
    }

    fn update(&self, text: &str) -> Result<(), Failure> {
        Ok(self.execute(text)?)
    }
}

fn legal_quad<'a>(graph: Option<TermRef<'a>>, triple: [TermRef<'a>; 3]) -> Result<QuadRef<'a>, RequestError> {
    let iri = |term| match term {
        TermRef::NamedNode(iri) => Ok(iri),
        other => Err(refused(format!("{other} stands where an IRI must"))),
    };
    let [subject, predicate, object] = triple;
    let subject: NamedOrBlankNodeRef = match subject {
        TermRef::BlankNode(blank) => blank.into(),
        other => iri(other)?.into(),
    };
    let graph = graph.map(iri).transpose()?.map_or(GraphNameRef::DefaultGraph, Into::into);
    Ok(QuadRef::new(subject, iri(predicate)?, object, graph))
}
