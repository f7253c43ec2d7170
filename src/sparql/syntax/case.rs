//! A test case: the unit that is generated, tried, reduced and stored.

use super::{
    Dataset, Graph, Iri, Novelty, Query, Triple, Update, Variation, Variations, to_ntriples, write_graph,
};

pub type Case = crate::finding::Case<Dataset, Step>;
pub type SharedCase = crate::finding::SharedCase<Dataset, Step>;

#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "most steps are queries, the largest kind")]
pub enum Step {
    Query(Query),
    Update(Update),
    GraphStore(GraphStoreRequest),
}

/// A write through the Graph Store Protocol.
#[derive(Clone, Debug, PartialEq)]
pub struct GraphStoreRequest {
    pub method: GraphStoreMethod,
    /// `None` is the default graph.
    pub graph: Option<Iri>,
    /// Empty for DELETE. Its blank nodes are new to the store.
    pub body: Graph,
    pub variations: Variations,
}

impl GraphStoreRequest {
    pub fn new(method: GraphStoreMethod, graph: Option<Iri>, body: Graph) -> Self {
        GraphStoreRequest { method, graph, body, variations: Variations::default() }
    }

    /// The body in the syntax of its variation, with that media type; else in N-Triples.
    pub fn document(&self) -> (Option<&'static str>, String) {
        let varied = self.variations.among(&Variation::LOADS);
        let varied = varied.and_then(|it| Some((it.media_type(), write_graph(&self.body, it.syntax()?)?)));
        varied.unwrap_or_else(|| (None, to_ntriples(&self.body)))
    }
}

impl Step {
    pub fn uses_1_2(&self) -> bool {
        match self {
            Step::GraphStore(request) => request.body.iter().any(Triple::uses_1_2),
            _ => Novelty::is_in(self),
        }
    }

    pub fn variations(&self) -> Variations {
        match self {
            Step::Query(Query { spelling, .. }) | Step::Update(Update { spelling, .. }) => {
                spelling.variations
            }
            Step::GraphStore(request) => request.variations,
        }
    }

    pub fn with_variations(mut self, variations: Variations) -> Step {
        match &mut self {
            Step::Query(Query { spelling, .. }) | Step::Update(Update { spelling, .. }) => {
                spelling.variations = variations
            }
            Step::GraphStore(request) => request.variations = variations,
        }
        self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GraphStoreMethod {
    Put,
    Post,
    Delete,
}

impl Case {
    #[cfg(feature = "internals")]
    pub fn of_query(data: Dataset, query: Query) -> Self {
        Case { data, steps: vec![Step::Query(query)] }
    }

    pub fn uses_1_2(&self) -> bool {
        self.data.uses_1_2() || self.steps.iter().any(Step::uses_1_2)
    }

    /// The query under test, if the last step is one.
    pub fn query(&self) -> Option<&Query> {
        match self.steps.last()? {
            Step::Query(query) => Some(query),
            _ => None,
        }
    }
}
