//! What a lease needs from the place that holds its dataset. Graph names here are the store's own.

use std::sync::Arc;

use super::delivery::Delivery;
use super::received::Received;
use crate::server::{FailureKind, Gate, Limits, RequestError, Untestable};
use crate::sparql::syntax::{
    Answer, Dataset, DatasetClause, Form, GraphSet, GraphStoreMethod, GraphStoreRequest, Iri, Node, Often,
    Operation, Quads, Query, Spelling, Step, Term, Triple, Triples, Update, Var, VarOrIri, Verb,
};

pub(super) trait Backend: Send + Sync {
    /// Replaces the dataset.
    fn load(&self, data: &Arc<Dataset>, scale: Scale) -> Result<(), RequestError>;
    /// One of rd2's own queries, which no cache may answer.
    fn query(&self, text: &str, answer_kind: AnswerKind, scale: Scale) -> Result<Answer, RequestError>;
    /// A query under test. It goes as it is, unless a cache could have met its text.
    fn query_under_test(
        &self,
        text: &str,
        answer_kind: AnswerKind,
        scale: Scale,
    ) -> Result<Answer, RequestError> {
        self.query(text, answer_kind, scale)
    }
    /// A query under test, with `default-graph-uri` and `named-graph-uri`.
    fn query_on(
        &self,
        _: &DatasetClause,
        _text: &str,
        _: AnswerKind,
        _: Scale,
    ) -> Result<Answer, RequestError> {
        Err(RequestError::skipped("not sent: only a store behind HTTP takes dataset parameters"))
    }
    /// A query under test, whose answer may be of any length where the backend can keep that out of memory.
    fn receive(&self, query: &AsWritten, scale: Scale) -> Result<Received, RequestError> {
        Received::timed(|| match query.dataset.is_empty() {
            true => self.query_under_test(query.text, query.answer_kind, scale),
            false => self.query_on(query.dataset, query.text, query.answer_kind, scale),
        })
    }
    /// A query under test, in another way than usual. `None` if the store does not take it so.
    fn query_by(
        &self,
        _: &Delivery,
        _text: &str,
        _: AnswerKind,
        _: Scale,
    ) -> Result<Option<Answer>, RequestError> {
        Ok(None)
    }

    /// `text` is an update as a user wrote it.
    fn write(&self, step: &Step, text: Option<&str>, scale: Scale) -> Result<(), RequestError>;
    /// Requests share it; whoever must be alone in the store takes it whole.
    fn gate(&self) -> &Gate;
    /// Changes whenever the dataset may have been lost.
    fn epoch(&self) -> u64;
    /// Makes the store answer again. The caller holds the whole gate.
    fn recover(&self, _trouble: Trouble) -> Result<(), Untestable> {
        Ok(())
    }
    /// The end of what the server has printed since it was started, if rd2 started it.
    fn last_output(&self) -> Option<String> {
        None
    }
    /// Stops trusting that the store still holds what was loaded.
    fn forget(&self) {}
    /// Has the next load go into a dataset that no request has touched. False if the store cannot make one.
    fn renew(&self) -> bool {
        false
    }
    /// Removes all that was written. The caller holds the whole gate.
    fn release(&self) -> Result<(), RequestError> {
        Ok(())
    }
}

/// A query as an application sends it.
pub(super) struct AsWritten<'a> {
    pub text: &'a str,
    pub dataset: &'a DatasetClause,
    pub answer_kind: AnswerKind,
    /// In bytes of the answer.
    pub most_in_memory: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trouble {
    Lost,
    /// One request ran out of time.
    Slow,
    /// It did so again, alone, or the store is stuck in another way.
    Hung,
    /// A request was turned away or failed, and so may every other.
    TurnedAway,
}

/// The kind of answer that a query has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AnswerKind {
    Solutions,
    Boolean,
    Graph,
}

impl AnswerKind {
    pub fn of(query: &Query) -> Self {
        match query.form {
            Form::Select(_) => AnswerKind::Solutions,
            Form::Ask => AnswerKind::Boolean,
            Form::Construct(_) | Form::ConstructWhere | Form::Describe(_) => AnswerKind::Graph,
        }
    }
}

/// How many times the configured limits a request gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Scale {
    time: u32,
    bytes: u32,
    /// Room for an answer that is known to be long.
    extra_bytes: usize,
    is_hasty: bool,
    /// An answer with more rows is of no use, so a backend need not read on.
    pub most_rows: usize,
}

impl Scale {
    pub const ONE: Scale =
        Scale { time: 1, bytes: 1, extra_bytes: 0, is_hasty: false, most_rows: usize::MAX };

    /// The limits are meant for small data, and grow with more.
    pub fn of(quads: usize) -> Self {
        let grown = |step| u32::try_from(1 + quads / step).unwrap_or(u32::MAX);
        Scale { time: grown(50_000), bytes: grown(20_000), ..Scale::ONE }
    }

    pub fn with_most_rows(self, most_rows: usize) -> Self {
        Scale { most_rows, ..self }
    }

    /// With room for these terms in any result format, where a character may take six bytes.
    pub fn with_room_for<'a>(self, terms: impl Iterator<Item = &'a Term>) -> Self {
        const MARKUP: usize = 200;
        let text = |term: &Term| match term {
            Term::Iri(iri) => iri.as_str().len(),
            Term::Blank(label) => label.len(),
            Term::Literal(literal) => literal.lexical.len() + literal.datatype.iri().len(),
            Term::Triple(_) => 0,
        };
        Scale { extra_bytes: terms.flat_map(Term::leaves).map(|term| MARKUP + 6 * text(term)).sum(), ..self }
    }

    /// With a quarter of the time.
    pub fn hasty(self) -> Self {
        Scale { is_hasty: true, ..self }
    }

    pub fn patient(self) -> Self {
        Scale { time: self.time.saturating_mul(2), ..self }
    }

    pub fn apply(self, limits: Limits) -> Limits {
        Limits {
            time: limits.time.saturating_mul(self.time) / if self.is_hasty { 4 } else { 1 },
            bytes: limits.bytes.saturating_mul(self.bytes as usize).saturating_add(self.extra_bytes),
        }
    }
}

/// The rows of an answer with these columns, in this order.
pub(super) fn columns<const N: usize>(
    answer: Answer,
    names: [&str; N],
) -> Result<impl Iterator<Item = [Option<Term>; N]> + use<N>, RequestError> {
    let Answer::Solutions(solutions) = answer else {
        return Err(RequestError::new(FailureKind::Malformed, "the answer to a SELECT query is no table"));
    };
    let places = names.map(|name| solutions.vars.iter().position(|var| var.name() == name));
    Ok(solutions.rows.into_iter().map(move |mut row| places.map(|place| row.get_mut(place?)?.take())))
}

/// The quads in an answer with the columns `g`, `s`, `p` and `o`.
pub(super) fn quads_in(answer: Answer) -> Result<Dataset, RequestError> {
    let mut data = Dataset::default();
    if matches!(&answer, Answer::Solutions(solutions) if !solutions.vars.contains(&Var::new("g"))) {
        data.default.reserve(answer.size());
    }
    for row in columns(answer, ["g", "s", "p", "o"])? {
        let [graph, Some(subject), Some(predicate), Some(object)] = row else {
            return Err(RequestError::new(
                FailureKind::Malformed,
                "a triple came back without one of its terms",
            ));
        };
        let graph = graph.map(|name| name.as_iri().cloned().unwrap_or_else(|| Iri::new(name.to_string())));
        data.insert(graph.as_ref(), Triple::new(subject, predicate, object));
    }
    Ok(data)
}

pub(super) fn insert_data<'a>(quads: impl IntoIterator<Item = (Option<&'a Iri>, &'a Triple)>) -> Vec<Quads> {
    let mut blocks: Vec<Quads> = Vec::new();
    for (graph, triple) in quads {
        let Some(predicate) = triple.predicate.as_iri() else { continue };
        let (subject, object) = (Node::Term(triple.subject.clone()), Node::Term(triple.object.clone()));
        let triples = Triples::single(subject, Verb::link(predicate.clone()), object);
        let graph = graph.cloned().map(VarOrIri::Iri);
        match blocks.last_mut() {
            Some(block) if block.graph == graph => block.triples.push(triples),
            _ => blocks.push(Quads { graph, triples: vec![triples] }),
        }
    }
    blocks
}

pub(super) fn drop_graph(graph: Option<&Iri>) -> Operation {
    match graph {
        Some(name) => Operation::Drop { silent: true, target: GraphSet::Graph(name.clone()) },
        None => Operation::Clear { silent: true, target: GraphSet::Default },
    }
}

/// With every literal in full, since stores differ in how they read the short forms.
pub(super) fn plain_update(operations: Vec<Operation>) -> Update {
    Update {
        operations,
        spelling: Spelling { longhand: Often::Always, ..Spelling::default() },
        ..Update::default()
    }
}

/// The text of a write for a store without HTTP; the Graph Store Protocol defines its requests by these updates.
pub(super) fn update_text(step: &Step, text: Option<&str>) -> Result<String, RequestError> {
    match step {
        Step::Query(_) => Err(RequestError::skipped("a query is no write")),
        Step::Update(update) => Ok(text.map_or_else(|| update.to_string(), str::to_owned)),
        Step::GraphStore(GraphStoreRequest { method, graph, body, .. }) => {
            let graph = graph.as_ref();
            let clear = (*method != GraphStoreMethod::Post).then(|| drop_graph(graph));
            let quads = insert_data(body.iter().map(|triple| (graph, triple)));
            let insert = (*method != GraphStoreMethod::Delete).then_some(Operation::InsertData(quads));
            Ok(plain_update(clear.into_iter().chain(insert).collect()).to_string())
        }
    }
}

/// Data that every working store loads.
pub(super) fn one_triple() -> Arc<Dataset> {
    let term = Term::iri("http://example.org/rd2/a");
    Arc::new(Dataset::from_iter([(None, Triple::new(term.clone(), term.clone(), term))]))
}
