//! The steps of a case as text, and the prefixes that go with them.

use serde::{Deserialize, Serialize};

use crate::finding::StepKind;
use crate::sparql::syntax::{
    Case, GraphStoreMethod, GraphStoreRequest, Iri, Prologue, Step, Variation, Variations, XSD, parse_query,
    parse_trig, parse_update, to_ntriples,
};
use crate::text::SyntaxError;

/// The prefixes to show a case's data and answers with: those of its steps, the last step's first.
pub fn prologue_of(case: &Case) -> Prologue {
    let mut prefixes: Vec<(std::sync::Arc<str>, Iri)> = Vec::new();
    let declared = case.steps.iter().rev().filter_map(step_prologue).flat_map(|own| own.prefixes.clone());
    let usual = [("", "http://example.org/"), ("xsd", XSD)].map(|(name, iri)| (name.into(), Iri::new(iri)));
    for (name, namespace) in declared.chain(usual) {
        if !prefixes.iter().any(|known| known.0 == name || known.1 == namespace) {
            prefixes.push((name, namespace));
        }
    }
    Prologue::of_prefixes(prefixes)
}

fn step_prologue(step: &Step) -> Option<&Prologue> {
    match step {
        Step::Query(query) => Some(&query.prologue),
        Step::Update(update) => Some(&update.prologue),
        Step::GraphStore(_) => None,
    }
}

pub fn print_step(step: &Step) -> String {
    match step {
        Step::Query(query) => query.to_string(),
        Step::Update(update) => update.to_string(),
        Step::GraphStore(request) => to_ntriples(&request.body),
    }
}

/// What must be known of a step to read its text.
#[derive(Serialize, Deserialize)]
pub struct StepHead {
    kind: StoredKind,
    /// What relative IRIs in the text are resolved against.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    base: Option<String>,
    /// The target of a Graph Store request, unless that is the default graph.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    graph: Option<String>,
    /// By their names. One that this release does not know is left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    variations: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    variant: Option<u8>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum StoredKind {
    Query,
    Update,
    Put,
    Post,
    Delete,
}

impl StepHead {
    pub fn of(step: &Step) -> Self {
        let (kind, graph) = match step {
            Step::Query(_) => (StoredKind::Query, None),
            Step::Update(_) => (StoredKind::Update, None),
            Step::GraphStore(request) => match request.method {
                GraphStoreMethod::Put => (StoredKind::Put, request.graph.as_ref()),
                GraphStoreMethod::Post => (StoredKind::Post, request.graph.as_ref()),
                GraphStoreMethod::Delete => (StoredKind::Delete, request.graph.as_ref()),
            },
        };
        let text = |iri: &Iri| iri.as_str().to_owned();
        let base = step_prologue(step).and_then(|prologue| prologue.base.as_ref());
        let variations = step.variations().iter().map(|it| it.name().to_owned()).collect();
        let variant = Some(step.variations().variant).filter(|it| *it != 0);
        StepHead { kind, base: base.map(text), graph: graph.map(text), variations, variant }
    }

    pub fn kind(&self) -> StepKind {
        let (stem, extension, noun, is_request) = match self.kind {
            StoredKind::Query => ("query", "rq", "query", true),
            StoredKind::Update => ("update", "ru", "update", true),
            StoredKind::Put | StoredKind::Post | StoredKind::Delete => ("body", "nt", "request", false),
        };
        StepKind { stem, extension, noun, is_request }
    }

    pub fn parse(&self, text: &str) -> Result<Step, SyntaxError> {
        let mut variations: Variations =
            self.variations.iter().filter_map(|it| Variation::named(it)).collect();
        variations.variant = self.variant.unwrap_or(0);
        Ok(self.parse_text(text)?.with_variations(variations))
    }

    fn parse_text(&self, text: &str) -> Result<Step, SyntaxError> {
        let method = match self.kind {
            StoredKind::Query => return parse_query(text, self.base.as_deref()).map(Step::Query),
            StoredKind::Update => return parse_update(text, self.base.as_deref()).map(Step::Update),
            StoredKind::Put => GraphStoreMethod::Put,
            StoredKind::Post => GraphStoreMethod::Post,
            StoredKind::Delete => GraphStoreMethod::Delete,
        };
        let graph = self.graph.as_deref().map(Iri::new);
        Ok(Step::GraphStore(GraphStoreRequest::new(method, graph, parse_trig(text)?.default)))
    }
}
