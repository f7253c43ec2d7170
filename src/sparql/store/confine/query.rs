//! Confines a query by a dataset clause, and maps its answer back.

use super::flow::Flow;
use super::{DEFAULT, GraphPatterns, Names, iris_in, not_spliced, padding};
use crate::server::{NAMESPACE, RequestError};
use crate::sparql::syntax::{
    Answer, DatasetClause, Form, Iri, Query, RDF_FIRST, RDF_NIL, RDF_REIFIES, RDF_REST, RawQuery, Site,
    Solutions, Term, Triple, Var, Walk, splice_query,
};

/// Takes the place of the default graph's stand-in, which only a store that misreads FROM NAMED shows.
const SHOWN_DEFAULT: &str = "http://example.org/rd2/graph-of-the-from-clause";
/// Takes the place of a graph name from outside the lease.
const SHOWN_FOREIGN: &str = "http://example.org/rd2/graph-outside-the-dataset";

pub struct Confined {
    pub text: String,
    /// The variables that take graph names, if every IRI that they may lawfully hold is known.
    graph_vars: Vec<Var>,
}

impl Names {
    /// The logical clause that `query` is sent with; an empty `default` is the case's own default graph.
    fn clause(&self, query: &Query) -> DatasetClause {
        let mut clause = query.dataset.clone();
        let keeps_default = clause.is_empty() && self.has_default;
        if clause.is_empty() {
            clause.named.extend(self.present.iter().cloned());
        }
        if clause.default.is_empty() && !keeps_default {
            clause.default.push(padding());
        }
        if clause.named.is_empty() {
            clause.named.push(padding());
        }
        clause
    }

    /// The query that means on the padded data what `query` means in the store, if the padding can show.
    pub fn meaning(&self, query: &Query) -> Option<Query> {
        let (clause, padding) = (self.clause(query), padding());
        let shows = clause.default.contains(&padding)
            || clause.named.contains(&padding) && {
                let graphs = GraphPatterns::of(query);
                !graphs.variables.is_empty() || graphs.constants.contains(&padding)
            };
        // With the default graph kept, the padding is the only named graph and needs no clause.
        let dataset = if clause.default.is_empty() { DatasetClause::default() } else { clause };
        shows.then(|| Query { dataset, ..query.clone() })
    }

    /// `text` is the query's print, or what a person wrote, which is kept but for the graphs.
    pub fn confine_query(&self, query: &Query, text: &str) -> Result<Confined, RequestError> {
        if matches!(query.form, Form::Describe(_)) {
            return Err(RequestError::skipped("not sent: DESCRIBE may read beyond its dataset clause"));
        }
        let mut named = query.dataset.default.iter().chain(&query.dataset.named);
        if named.any(|name| !self.present.contains(name) && *name != padding()) {
            return Err(RequestError::skipped(
                "not sent: FROM names a missing graph, which a store may try to fetch",
            ));
        }
        let flow = Flow::follow(self, query)?;
        let mut physical = Query { dataset: self.clause(query), ..query.clone() };
        self.rename(&mut physical);
        if physical.dataset.default.is_empty() {
            physical.dataset.default.push(self.default_graph());
        }
        let mut graph_vars = Vec::new();
        if !flow.invents_iris && !GraphPatterns::of(query).variables.is_empty() {
            graph_vars = query.mentioned_vars();
            graph_vars.retain(|var| flow.may_be_renamed(var));
        }
        let text = if text == query.to_string() {
            physical.to_string()
        } else {
            splice_query(text, &physical).map_err(not_spliced)?
        };
        Ok(Confined { text, graph_vars })
    }

    /// For a text without a tree, on data that has only a default graph.
    pub fn confine_raw(&self, query: &RawQuery) -> Option<String> {
        query
            .with_default_graph(&self.default_graph())
            .filter(|_| self.has_default && self.present.is_empty())
    }

    /// Gives an answer its logical names. Returns whether it named a graph from outside, which is now masked.
    pub fn map_back(&self, answer: &mut Answer, query: &Query, confined: &Confined) -> bool {
        let mut has_foreign = false;
        let mut constants = None;
        let mut map_iri = |iri: &mut Iri, may_name_graph: bool| {
            if let Some(logical) = self.logical(iri) {
                *iri = if logical.as_str() == DEFAULT { Iri::new(SHOWN_DEFAULT) } else { logical };
            } else if (iri.as_str().starts_with(NAMESPACE) || may_name_graph && iri.as_str().contains(':'))
                && !self.terms.contains(iri)
                && ![RDF_FIRST, RDF_REST, RDF_NIL, RDF_REIFIES].contains(&iri.as_str())
                && !constants.get_or_insert_with(|| iris_in(query)).contains(iri)
            {
                has_foreign = true;
                *iri = Iri::new(SHOWN_FOREIGN);
            }
        };
        let mut map =
            |term: &mut Term, may_name_graph| Iri::change_each(term, &mut |iri| map_iri(iri, may_name_graph));
        match answer {
            Answer::Boolean(_) => {}
            Answer::Solutions(Solutions { vars, rows }) => {
                for (column, var) in vars.iter().enumerate() {
                    let may_name_graph = confined.graph_vars.contains(var);
                    let cells = rows.iter_mut().filter_map(|row| row.get_mut(column)?.as_mut());
                    cells.for_each(|term| map(term, may_name_graph));
                }
            }
            Answer::Graph(triples) => {
                let may_name_graph =
                    query.form.mentioned_vars().iter().any(|var| confined.graph_vars.contains(var));
                for Triple { subject, predicate, object } in triples {
                    [subject, predicate, object].into_iter().for_each(|term| map(term, may_name_graph));
                }
            }
        }
        has_foreign
    }
}
