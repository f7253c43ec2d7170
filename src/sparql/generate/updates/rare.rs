//! Writes that take rare values through each parser of a store: that of updates, and one for each RDF syntax.

use super::data::verb;
use crate::sparql::generate::Features;
use crate::sparql::generate::data::is_required_rare_literal;
use crate::sparql::syntax::{
    Dataset, Graph, GraphStoreMethod, GraphStoreRequest, Iri, Node, Operation, Prologue, Quads, Spelling,
    Step, Triple, Triples, Update, VarOrIri, Variation, write_graph,
};

/// The most that [`rare_writes`] gives.
pub const RARE_WRITES: u64 = 1 + Variation::LOADS.len() as u64;

/// Each copies the rare literals of `data` into a new graph.
pub fn rare_writes(data: &Dataset, prologue: &Prologue, without: Features) -> Vec<Step> {
    let is_copied = |it: &&Triple| !it.has_blank() && is_required_rare_literal(&it.object);
    let triples: Vec<&Triple> = data.default.iter().filter(is_copied).collect();
    let graph = |name: &str| Iri::new(format!("http://example.org/{name}"));
    let line = |it: &&Triple| {
        Some(Triples::single(
            Node::Term(it.subject.clone()),
            verb(&it.predicate)?,
            Node::Term(it.object.clone()),
        ))
    };
    let block = Quads {
        graph: Some(VarOrIri::Iri(graph("inserted"))),
        triples: triples.iter().filter_map(line).collect(),
    };
    let insert = Update {
        prologue: prologue.clone(),
        spelling: Spelling::default(),
        operations: vec![Operation::InsertData(vec![block])],
    };
    let put = |variation: Variation| {
        let syntax = variation.syntax()?;
        let fits = |it: &Triple| write_graph(&Graph::from_iter([it.clone()]), syntax).is_some();
        let body = triples.iter().copied().filter(|it| fits(it)).cloned().collect();
        let request = GraphStoreRequest::new(GraphStoreMethod::Put, Some(graph(variation.name())), body);
        Some(Step::GraphStore(request).with_variations([variation].into_iter().collect()))
    };
    let writes = [Step::Update(insert)].into_iter().chain(Variation::LOADS.into_iter().filter_map(put));
    writes.filter(|write| !Features::of_step(write).intersects(without)).collect()
}
