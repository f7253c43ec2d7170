//! How a store builds a query's dataset: dataset clauses, a union default graph, inference and row caps.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::server::{Diagnostics, FailureKind, RequestError, Untestable};
use crate::sparql::store::backend::{AnswerKind, Backend, Scale, columns, plain_update, quads_in};
use crate::sparql::store::traits::Traits;
use crate::sparql::syntax::{Answer, Dataset, Graph, Iri, RDF_TYPE, Step, Triple, parse_update};

const SUBCLASS_OF: &str = "http://www.w3.org/2000/01/rdf-schema#subClassOf";
/// Its square is just above 10,000, the commonest cap.
const CAP_ROOT: usize = 101;

/// Graphs under the probe's prefix. Their terms are under it too, so no query here can match other data.
pub struct Fixture<'a> {
    pub backend: &'a dyn Backend,
    pub prefix: &'a str,
    /// Without them, all goes into the default graph.
    pub has_named_graphs: bool,
}

impl<'a> Fixture<'a> {
    /// For a store that is all rd2's. It has named graphs unless it refuses them, or no query sees them.
    pub fn for_own_store(backend: &'a dyn Backend, prefix: &'a str) -> Self {
        let fixture = Fixture { backend, prefix, has_named_graphs: true };
        let shows =
            |graph: String| fixture.select(&format!("SELECT ?o WHERE {{ GRAPH {graph} {{ ?s ?p ?o }} }}"));
        let is_lacking = |outcome: Result<usize, RequestError>| {
            outcome.map_or_else(|failure| failure.kind == FailureKind::Refused, |found| found == 0)
        };
        let lacks_them = is_lacking(fixture.load().map(|data| data.len()))
            || [fixture.iri("named").to_string(), "?g".into()]
                .into_iter()
                .all(|graph| is_lacking(shows(graph).map(|it| it.size())));
        Fixture { has_named_graphs: !lacks_them, ..fixture }
    }

    /// For a store that is no server, whose other faults are for the campaign to find.
    pub fn traits(&self) -> Traits {
        let union_default = self.has_named_graphs && self.has_union_default().unwrap_or(false);
        Traits { union_default, obeys_using: true, row_cap: None, lacks_named_graphs: !self.has_named_graphs }
    }

    fn iri(&self, name: &str) -> Iri {
        Iri::new(format!("{}{name}", self.prefix))
    }

    fn triple(&self, subject: &str, predicate: Iri, object: &str) -> Triple {
        Triple::new(self.iri(subject).into(), predicate.into(), self.iri(object).into())
    }

    pub fn data(&self) -> Dataset {
        let mut data = Dataset::default();
        let mut add =
            |graph, triple| data.insert(self.has_named_graphs.then(|| self.iri(graph)).as_ref(), triple);
        add("from", self.triple("thing", Iri::new(RDF_TYPE), "class"));
        add("from", self.triple("class", Iri::new(SUBCLASS_OF), "superclass"));
        add("named", self.triple("named", self.iri("p"), "o"));
        add("decoy", self.triple("decoy", self.iri("p"), "o"));
        for row in 0..CAP_ROOT {
            add("rows", self.triple("rows", self.iri("row"), &row.to_string()));
        }
        data
    }

    fn load(&self) -> Result<Dataset, RequestError> {
        let data = self.data();
        self.backend.load(&Arc::new(data.clone()), Scale::ONE.patient()).map(|()| data)
    }

    fn select(&self, text: &str) -> Result<Answer, RequestError> {
        self.backend.query(text, AnswerKind::Solutions, Scale::ONE.patient())
    }

    fn clause(&self, default: &str) -> String {
        format!("FROM {} FROM NAMED {}", self.iri(default), self.iri("named"))
    }

    fn has_union_default(&self) -> Result<bool, RequestError> {
        Ok(self.select(&format!("SELECT ?o WHERE {{ {} ?p ?o }}", self.iri("decoy")))?.size() > 0)
    }

    fn default_graph_seen(&self) -> Result<Graph, RequestError> {
        let text = format!("SELECT ?s ?p ?o {} WHERE {{ ?s ?p ?o }} LIMIT 500", self.clause("from"));
        Ok(quads_in(self.select(&text)?)?.default)
    }

    fn infers(&self) -> Result<bool, RequestError> {
        let (thing, superclass) = (self.iri("thing"), self.iri("superclass"));
        let asks = |clause| self.select(&format!("SELECT ?p {clause} WHERE {{ {thing} ?p {superclass} }}"));
        let clause = if self.has_named_graphs { self.clause("from") } else { String::new() };
        Ok(asks(clause).or_else(|_| asks(String::new()))?.size() > 0)
    }

    /// How dataset clauses fail to confine, if they do.
    fn leak(&self, data: &Dataset) -> Result<Option<&'static str>, RequestError> {
        let (seen, loaded) = (self.default_graph_seen()?, &data.named[&self.iri("from")]);
        if !seen.is_subset(loaded) {
            return Ok(Some("a query with FROM sees triples of other graphs"));
        }
        if seen.len() < loaded.len() {
            return Ok(Some("a query with FROM does not see the triples of that graph"));
        }
        let text = format!("SELECT ?g {} WHERE {{ GRAPH ?g {{ ?s ?p ?o }} }} LIMIT 500", self.clause("from"));
        let graphs: BTreeSet<_> = columns(self.select(&text)?, ["g"])?.collect();
        let is_confined = graphs == BTreeSet::from([[Some(self.iri("named").into())]]);
        Ok((!is_confined).then_some("GRAPH ?g does not keep to the graphs of FROM NAMED"))
    }

    /// Copies what a WHERE sees of `p`, which only `named` and `decoy` have, through both halves of its dataset.
    fn obeys_using(&self) -> Result<bool, RequestError> {
        let [copy, named, p] = ["copy", "named", "p"].map(|name| self.iri(name));
        let text = format!(
            "INSERT {{ GRAPH {copy} {{ ?s {p} ?o . ?t {p} ?g }} }} USING {named} USING NAMED {named} \
             WHERE {{ ?s {p} ?o GRAPH ?g {{ ?t {p} ?u }} }}"
        );
        let update = plain_update(parse_update(&text, None).map_err(RequestError::refused)?.operations);
        self.backend.write(&Step::Update(update), None, Scale::ONE.patient())?;
        let copied =
            quads_in(self.select(&format!("SELECT ?s ?p ?o WHERE {{ GRAPH {copy} {{ ?s ?p ?o }} }}"))?)?;
        let due = [self.triple("named", p.clone(), "o"), self.triple("named", p, "named")];
        Ok(copied.default == Graph::from_iter(due))
    }

    fn rows_returned(&self) -> Result<usize, RequestError> {
        let row = self.iri("row");
        let graph = if self.has_named_graphs { format!("GRAPH {}", self.iri("rows")) } else { String::new() };
        Ok(self.select(&format!("SELECT ?a WHERE {{ {graph} {{ ?s {row} ?a . ?s {row} ?b }} }}"))?.size())
    }

    pub fn probe(
        &self,
        is_scratch: bool,
        tests_updates: bool,
        max_rows: Option<usize>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Traits, Untestable> {
        let broken = "Look into the store's log: it fails on the simplest data and queries";
        let data = self.load().map_err(|failure| diagnostics.problem("loading", failure, broken))?;
        let union_default = self.has_named_graphs
            && self
                .has_union_default()
                .map_err(|failure| diagnostics.problem("default graph", failure, broken))?;
        if union_default {
            diagnostics.quirk(
                "default graph",
                "the union of all graphs, so every query gets a dataset clause",
                None,
            );
        } else if self.has_named_graphs {
            diagnostics.good("default graph", "separate from the named graphs");
        }
        if self.infers().unwrap_or(false) {
            let cure = "Use a repository without a reasoner or rule set, which rd2 makes itself where the kind \
                        has `create = true`; or turn inference off with `query_params`";
            return Err(diagnostics.problem(
                "inference",
                "the store infers triples that were not loaded",
                cure,
            ));
        }
        diagnostics.good("inference", "none");
        let is_confined = union_default || !is_scratch;
        if self.has_named_graphs {
            self.check_confinement(&data, is_confined, diagnostics)?;
        }
        let row_cap = max_rows.or_else(|| match self.rows_returned() {
            Ok(rows) => {
                Some(rows).filter(|rows| (2..CAP_ROOT * CAP_ROOT).contains(rows) && rows % CAP_ROOT != 0)
            }
            Err(_) => None,
        });
        match row_cap {
            Some(cap) => diagnostics.quirk(
                "row cap",
                format!("answers of {cap} rows get no verdict"),
                Some("Raise the store's limit"),
            ),
            None => diagnostics.good("row cap", "none that it keeps silent about, up to 10,000 rows"),
        }
        let obeys_using = tests_updates && is_confined && self.obeys_using().unwrap_or(false);
        if tests_updates && is_confined && !obeys_using {
            diagnostics.quirk("USING", "it does not confine WHERE, so DELETE/INSERT is left out", None);
        }
        Ok(Traits { union_default, obeys_using, row_cap, lacks_named_graphs: !self.has_named_graphs })
    }

    fn check_confinement(
        &self,
        data: &Dataset,
        is_needed: bool,
        diagnostics: &mut Diagnostics,
    ) -> Result<(), Untestable> {
        match self.leak(data).map_or_else(|failure| Some(failure.message), |leak| leak.map(str::to_owned)) {
            None => diagnostics.good("confinement", "FROM and FROM NAMED hide a decoy graph"),
            Some(leak) if !is_needed => {
                diagnostics.quirk("confinement", format!("not needed here, but {leak}"), None)
            }
            Some(leak) => {
                let cure =
                    "Test an empty instance whose default graph is not the union, with `scratch = true`";
                return Err(diagnostics.problem(
                    "confinement",
                    format!("it fails the confinement probe: {leak}"),
                    cure,
                ));
            }
        }
        Ok(())
    }
}
