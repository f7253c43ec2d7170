//! One lease's dataset on a server: loading it in few requests, and removing it.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use super::batches::{self, Quad};
use super::endpoint::Endpoint;
use super::marker::Marker;
use super::offline::Loader;
use super::removal::{self, purge};
use super::survey::graph_names;
use crate::runtime::lock;
use crate::server::{ErrorSource, FailureKind, Gate, Purpose, RequestError, Untestable};
use crate::sparql::store::backend::{
    AnswerKind, AsWritten, Backend, Scale, Trouble, drop_graph, insert_data, plain_update,
};
use crate::sparql::store::delivery::Delivery;
use crate::sparql::store::received::Received;
use crate::sparql::store::write_guard::{self, Scope};
use crate::sparql::syntax::{
    Answer, Dataset, DatasetClause, Graph, GraphSet, GraphStoreMethod, GraphStoreRequest, Iri, Modify,
    Operation, Step,
};

/// How many removed graphs may wait for a second look.
const MOST_UNCHECKED: usize = 64;

pub struct HttpDataset {
    endpoint: Endpoint,
    scope: Scope,
    /// The name of its repository, if rd2 creates one for it.
    repository: Option<String>,
    /// There if the server is loaded offline.
    loader: Option<Arc<Loader>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// What was loaded last.
    held: Arc<Dataset>,
    /// The graphs that may differ from `held`.
    dirty: BTreeSet<Option<Iri>>,
    /// The graphs that were removed, and not yet seen to be gone.
    unchecked: BTreeSet<Option<Iri>>,
    /// The graphs of CREATE. A store may list one while it is empty, until it is dropped.
    created: BTreeSet<Iri>,
    /// Any graph may differ.
    all_dirty: bool,
    /// The server's epoch at the last load; `None` before anything was written.
    epoch: Option<u64>,
    marker: Option<Marker>,
}

impl State {
    fn forget(&mut self, scope: &Scope) {
        let held = std::mem::take(&mut self.held);
        self.dirty.extend(filled(&held).map(|graph| graph.cloned()));
        self.all_dirty = *scope == Scope::Everything;
    }
}

fn filled(data: &Dataset) -> impl Iterator<Item = Option<&Iri>> {
    data.graphs().filter(|(_, graph)| !graph.is_empty()).map(|(name, _)| name)
}

fn drop_all() -> Operation {
    Operation::Drop { silent: true, target: GraphSet::All }
}

impl HttpDataset {
    pub fn new(endpoint: Endpoint, scope: Scope, repository: Option<String>, marker: Option<Marker>) -> Self {
        let state = Mutex::new(State { marker, ..State::default() });
        HttpDataset { endpoint, scope, repository, loader: None, state }
    }

    pub fn offline(endpoint: Endpoint, loader: Arc<Loader>) -> Self {
        HttpDataset { loader: Some(loader), ..HttpDataset::new(endpoint, Scope::Nothing, None, None) }
    }

    fn send(&self, step: Step, scale: Scale) -> Result<(), RequestError> {
        self.endpoint.write(&step, None, &self.scope, scale)
    }

    fn send_update(&self, operations: Vec<Operation>, scale: Scale) -> Result<(), RequestError> {
        self.send(Step::Update(plain_update(operations)), scale)
    }

    fn has_graph_store(&self) -> bool {
        self.endpoint.routes.graph_store.is_some()
    }

    fn remove<'a>(
        &self,
        graphs: impl IntoIterator<Item = Option<&'a Iri>>,
        scale: Scale,
    ) -> Result<(), RequestError> {
        if !self.has_graph_store() && !self.endpoint.routes.has_named_graphs {
            // Such a store may well lack CLEAR too.
            return purge(
                &self.endpoint,
                &self.scope,
                graphs.into_iter().map(Option::<&Iri>::cloned).collect(),
                scale,
            );
        }
        if !self.has_graph_store() {
            let drops: Vec<Operation> = graphs.into_iter().map(drop_graph).collect();
            return if drops.is_empty() { Ok(()) } else { self.send_update(drops, scale) };
        }
        graphs.into_iter().try_for_each(|graph| {
            let request = GraphStoreRequest::new(GraphStoreMethod::Delete, graph.cloned(), Graph::default());
            self.send(Step::GraphStore(request), scale)
        })
    }

    /// Empties a scratch store. What DROP ALL leaves is deleted graph by graph, as DROP is itself under test.
    /// Returns those graphs.
    fn remove_all(&self, scale: Scale) -> Result<Vec<Iri>, RequestError> {
        if self.endpoint.routes.update.is_some() {
            match self.send_update(vec![drop_all()], scale) {
                Err(failure) if failure.kind != FailureKind::Refused => return Err(failure),
                _ => {}
            }
        }
        let names = graph_names(&self.endpoint, "").unwrap_or_default();
        self.remove(names.iter().map(Some).chain([None]), scale).map(|()| names)
    }

    fn insert(&self, quads: Vec<Quad<'_>>, scale: Scale) -> Result<(), RequestError> {
        for batch in batches::batches(quads, self.endpoint.server.remote.batch) {
            let quads = || insert_data(batch.iter().copied());
            let has_blanks = batch.iter().any(|(_, triple)| triple.has_blank());
            match self.send_update(vec![Operation::InsertData(quads())], scale) {
                // Virtuoso takes blank nodes only in a template.
                Err(failure) if failure.kind == FailureKind::Refused && has_blanks => {
                    let template = Modify { insert: Some(quads()), ..Modify::default() };
                    self.send_update(vec![Operation::Modify(template)], scale).map_err(|_| failure)?;
                }
                other => other?,
            }
        }
        Ok(())
    }

    fn put(&self, graph: Option<&Iri>, quads: Vec<Quad<'_>>, scale: Scale) -> Result<(), RequestError> {
        let mut method = GraphStoreMethod::Put;
        for batch in batches::batches(quads, self.endpoint.server.remote.batch) {
            let body = batch.into_iter().map(|(_, triple)| triple.clone()).collect();
            self.send(Step::GraphStore(GraphStoreRequest::new(method, graph.cloned(), body)), scale)?;
            method = GraphStoreMethod::Post;
        }
        Ok(())
    }

    /// Writes only the graphs that changed, and those that blank nodes tie to them.
    fn replace(&self, state: &mut State, data: &Arc<Dataset>, scale: Scale) -> Result<(), RequestError> {
        if state.all_dirty {
            state.unchecked.extend(self.remove_all(scale)?.into_iter().map(Some).chain([None]));
            (state.held, state.all_dirty) = (Arc::default(), false);
            state.dirty.clear();
        }
        let (held, dirty) = (state.held.clone(), state.dirty.clone());
        let mut occupied: BTreeSet<Option<&Iri>> =
            filled(&held).chain(dirty.iter().map(Option::as_ref)).collect();
        let mut changed: BTreeSet<_> = occupied.iter().copied().chain(filled(data)).collect();
        changed.retain(|graph| dirty.contains(&graph.cloned()) || held.graph(*graph) != data.graph(*graph));
        let entangled = batches::entangled(data);
        if !changed.is_disjoint(&entangled) {
            changed.extend(&entangled);
        }
        state.dirty.extend(changed.iter().map(|graph| graph.cloned()));
        occupied.retain(|graph| changed.contains(graph));

        let (mut puts, mut inserts) = (Vec::new(), Vec::new());
        for (name, graph) in data.graphs().filter(|(name, graph)| changed.contains(name) && !graph.is_empty())
        {
            let quads = graph.iter().map(|triple| (name, triple));
            if self.has_graph_store() && !entangled.contains(&name) {
                occupied.remove(&name);
                puts.push((name, quads.collect()));
            } else {
                inserts.extend(quads);
            }
        }
        state.unchecked.extend(occupied.iter().map(|graph| graph.cloned()));
        self.remove(occupied, scale)?;
        puts.into_iter().try_for_each(|(name, quads)| self.put(name, quads, scale))?;
        self.insert(inserts, scale)?;
        state.held = data.clone();
        state.dirty.clear();
        if state.unchecked.len() > MOST_UNCHECKED {
            let unused =
                state.unchecked.iter().filter(|it| data.graph(it.as_ref()).is_none_or(Graph::is_empty));
            // What cannot be checked now is checked at the end.
            if let Ok(kept) = removal::occupied(&self.endpoint, unused.cloned().collect(), scale)
                && (kept.is_empty() || purge(&self.endpoint, &self.scope, kept, scale).is_ok())
            {
                state.unchecked.clear();
            }
        }
        Ok(())
    }
}

impl Backend for HttpDataset {
    fn load(&self, data: &Arc<Dataset>, scale: Scale) -> Result<(), RequestError> {
        if self.scope == Scope::Nothing {
            return self.loader.iter().try_for_each(|loader| loader.serve(&self.endpoint.server, data));
        }
        let (server, state) = (&self.endpoint.server, &mut *lock(&self.state));
        if let Some(marker) = &mut state.marker {
            marker.add_data(data)?;
        }
        let earlier = state.epoch.replace(server.epoch());
        if earlier != state.epoch {
            state.forget(&self.scope);
            if let Some(id) = &self.repository {
                match server.create_repository(id) {
                    // After a restart it may still be there, and not every server says so with 409.
                    Err(problem) if earlier.is_none() || problem.cause == ErrorSource::TurnedAway => {
                        let problem = problem.within("cannot create a repository");
                        // The next load tries again, and the clean-up still deletes it.
                        state.epoch = Some(u64::MAX);
                        return Err(match problem.cause {
                            ErrorSource::TurnedAway => problem,
                            _ if server.is_up() => {
                                RequestError::new(FailureKind::Unavailable, problem.message)
                            }
                            _ => RequestError::new(FailureKind::Crash, problem.message),
                        });
                    }
                    _ => state.all_dirty &= earlier.is_some(),
                }
            }
        }
        self.replace(state, data, scale)?;
        state.marker.iter_mut().try_for_each(Marker::settle)
    }

    fn query(&self, text: &str, answer_kind: AnswerKind, scale: Scale) -> Result<Answer, RequestError> {
        self.endpoint.query(text, answer_kind, scale)
    }

    fn query_by(
        &self,
        delivery: &Delivery,
        text: &str,
        kind: AnswerKind,
        scale: Scale,
    ) -> Result<Option<Answer>, RequestError> {
        self.endpoint.query_by(delivery, text, kind, scale)
    }

    fn query_under_test(
        &self,
        text: &str,
        answer_kind: AnswerKind,
        scale: Scale,
    ) -> Result<Answer, RequestError> {
        self.endpoint.query_under_test(text, answer_kind, scale)
    }

    fn query_on(
        &self,
        dataset: &DatasetClause,
        text: &str,
        answer_kind: AnswerKind,
        scale: Scale,
    ) -> Result<Answer, RequestError> {
        self.endpoint.on(dataset).query_under_test(text, answer_kind, scale)
    }

    fn receive(&self, query: &AsWritten, scale: Scale) -> Result<Received, RequestError> {
        self.endpoint.receive(query, scale)
    }

    fn last_output(&self) -> Option<String> {
        self.endpoint.server.last_output()
    }

    fn write(&self, step: &Step, text: Option<&str>, scale: Scale) -> Result<(), RequestError> {
        write_guard::check(step, &self.scope)?;
        let state = &mut *lock(&self.state);
        if let Some(marker) = &mut state.marker {
            marker.add_write(&state.held, step)?;
        }
        // A write under test may change any graph that it can reach.
        state.forget(&self.scope);
        state.dirty.extend(write_guard::targets(step).into_iter().flatten().map(|graph| Some(graph.clone())));
        if let Step::Update(update) = step {
            state.created.extend(update.operations.iter().filter_map(|operation| match operation {
                Operation::Create { graph, .. } => Some(graph.clone()),
                _ => None,
            }));
        }
        self.endpoint.write(step, text, &self.scope, scale)
    }

    fn gate(&self) -> &Gate {
        &self.endpoint.server.gate
    }

    fn epoch(&self) -> u64 {
        self.endpoint.server.epoch()
    }

    fn recover(&self, trouble: Trouble) -> Result<(), Untestable> {
        match &self.loader {
            Some(loader) => loader.recover(&self.endpoint.server, trouble),
            None => self.endpoint.server.recover(trouble),
        }
    }

    fn forget(&self) {
        lock(&self.state).forget(&self.scope);
    }

    fn renew(&self) -> bool {
        let state = &mut *lock(&self.state);
        let Some(id) = &self.repository else { return false };
        let is_gone = state.epoch.is_none() || self.endpoint.server.delete_repository(id).is_ok();
        if is_gone {
            *state = State::default();
        }
        is_gone
    }

    fn release(&self) -> Result<(), RequestError> {
        self.loader.iter().for_each(|loader| loader.release(&self.endpoint.server));
        let mut state = std::mem::take(&mut *lock(&self.state));
        if state.epoch.is_none() {
            return Ok(());
        }
        if let Some(id) = &self.repository {
            return self.endpoint.server.delete_repository(id);
        }
        let scale = Scale::of(state.held.len()).patient();
        let endpoint = self.endpoint.serving(Purpose::CleanUp);
        if state.all_dirty && endpoint.routes.update.is_some() {
            match endpoint.write(&Step::Update(plain_update(vec![drop_all()])), None, &self.scope, scale) {
                Err(failure) if failure.kind != FailureKind::Refused => return Err(failure),
                _ => {}
            }
        }
        if state.all_dirty {
            state.dirty.extend(graph_names(&endpoint, "")?.into_iter().map(Some).chain([None]));
        }
        state.forget(&self.scope);
        // First what is known to be there, so that a failing look keeps nothing from being removed.
        purge(&endpoint, &self.scope, state.dirty.iter().cloned().collect(), scale)?;
        let removed_earlier = state.unchecked.difference(&state.dirty).cloned().collect();
        purge(&endpoint, &self.scope, removal::occupied(&endpoint, removed_earlier, scale)?, scale)?;
        for graph in &state.created {
            let drop = Step::Update(plain_update(vec![drop_graph(Some(graph))]));
            match endpoint.write(&drop, None, &self.scope, scale) {
                Err(failure) if !matches!(failure.kind, FailureKind::Refused | FailureKind::Skipped) => {
                    return Err(failure);
                }
                _ => {}
            }
        }
        state.marker.into_iter().for_each(Marker::discard);
        Ok(())
    }
}
