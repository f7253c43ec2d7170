//! Reaches a server and settles what rd2 may do there.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::dataset::Fixture;
use crate::server::{Diagnostics, FailureKind, Halt, RequestError, RunId, Symptom, Untestable};
use crate::sparql::store::backend::{Backend, one_triple};
use crate::sparql::store::config::Usage;
use crate::sparql::store::http::{
    Endpoint, HttpDataset, Loader, Marker, Server, Survey, Untaken, graph_label,
};
use crate::sparql::store::traits::Traits;
use crate::sparql::store::write_guard::Scope;
use crate::sparql::syntax::Dataset;

/// The probe's own lease.
const PROBE: usize = 0;
/// Many shards may queue to probe one store.
const MARKER_WAIT: Duration = Duration::from_secs(300);

const STATE_CURE: &str = "Set XDG_STATE_HOME to a folder that rd2 may write to";

pub struct Access {
    pub endpoint: Endpoint,
    /// Each lease gets a repository of its own.
    pub creates: bool,
    pub is_scratch: bool,
    pub traits: Traits,
    /// Of a scratch dataset that is used whole.
    pub marker: Option<Marker>,
}

/// `updates` is the entry's setting.
pub fn establish(
    server: &Arc<Server>,
    run: &RunId,
    updates: Option<bool>,
    diagnostics: &mut Diagnostics,
) -> Result<Access, Untestable> {
    let (remote, id) = (&server.remote, run.repository(PROBE));
    match remote.creates.then(|| server.create_repository(&id)) {
        Some(Ok(url)) => {
            let access = probe(server, &url, true, run, updates, diagnostics);
            let cure = "Let this login delete repositories, then run `rd2 clean`";
            let deleted = server.delete_repository(&id);
            let access = access?;
            deleted.map_err(|problem| {
                diagnostics.problem("repository", format!("cannot delete {id}: {problem}"), cure)
            })?;
            diagnostics.good("repository", "rd2 creates its own and deletes them afterwards");
            Ok(access)
        }
        Some(Err(problem)) if !remote.names_dataset() => {
            let detail = format!("cannot create a repository at {}: {problem}", remote.url);
            let cure = match problem.symptom {
                Some(Symptom::Status(401 | 403)) => Some(
                    "Give a login that may create repositories (`username` and `password_env`, or `token_env`), \
                     or the URL of a repository and a login that may write to it",
                ),
                Some(Symptom::Unreachable) | None => None,
                Some(symptom) => symptom.cure(),
            };
            let usual = "Start the server and allow that, or give the URL of a repository";
            Err(diagnostics.problem(check_of(&problem).unwrap_or("reach"), detail, cure.unwrap_or(usual)))
        }
        failed => {
            let access = probe(server, &remote.url, false, run, updates, diagnostics)?;
            if let Some(Err(problem)) = failed {
                diagnostics.quirk(
                    "repository",
                    format!("none can be created, so `url` is used: {problem}"),
                    None,
                );
            }
            Ok(access)
        }
    }
}

fn probe(
    server: &Arc<Server>,
    url: &str,
    creates: bool,
    run: &RunId,
    updates: Option<bool>,
    diagnostics: &mut Diagnostics,
) -> Result<Access, Untestable> {
    let remote = &server.remote;
    let mut endpoint =
        Endpoint::reach(server, url).map_err(|problem| access_problem("reach", problem, diagnostics))?;
    let started = if server.was_started() { ", started by rd2" } else { "" };
    diagnostics.good(
        "reach",
        format!("{}{started}", endpoint.public_url(Some(&endpoint.routes.query)).unwrap_or_default()),
    );
    if remote.read_only {
        diagnostics.good("loading", "none: the store is read-only and must hold the data already");
        let union_default = server.usage != Usage::Reading && shows_named_triples(&endpoint).unwrap_or(false);
        if union_default {
            diagnostics.quirk("default graph", "the union of all graphs", None);
        }
        let traits = Traits { union_default, row_cap: remote.max_rows, ..Traits::default() };
        return Ok(Access { endpoint, creates, is_scratch: false, traits, marker: None });
    }
    let is_scratch = creates || remote.scratch;
    let mut marker =
        (is_scratch && !creates).then(|| take_marker(&endpoint, run, diagnostics)).transpose()?;
    if let Some(marker) = &marker {
        check_scratch(&endpoint, marker, true, diagnostics)?;
    }
    let prefix = run.graph_prefix(PROBE);
    find_writes(&mut endpoint, &prefix, is_scratch, &mut marker, diagnostics)?;
    if remote.login.is_some() || remote.headers.contains_key("authorization") {
        diagnostics.good("credentials", "they allow reading and writing");
    }
    let has_update = endpoint.routes.update.is_some();
    let graph_store = endpoint.public_url(endpoint.routes.graph_store.as_ref());
    diagnostics.good(
        "loading",
        graph_store.map_or("INSERT DATA".into(), |url| format!("Graph Store Protocol at {url}")),
    );
    if !has_update {
        let detail = "no update URL works, so updates and blank nodes shared between graphs are left out";
        diagnostics.quirk("updates", detail, Some("Set `update`"));
    }
    let tests_updates = has_update && updates.unwrap_or(is_scratch);
    let has_named_graphs = endpoint.routes.has_named_graphs;
    let scope = if has_named_graphs { Scope::Graphs(prefix.clone()) } else { Scope::Everything };
    let backend = HttpDataset::new(endpoint.clone(), scope, None, None);
    let fixture = Fixture { backend: &backend, prefix: &prefix, has_named_graphs };
    if !has_named_graphs {
        add_to_marker(&mut marker, &fixture.data(), diagnostics)?;
    }
    let traits = fixture.probe(is_scratch, tests_updates, remote.max_rows, diagnostics);
    let released = backend.release();
    let traits = traits?;
    let cure = format!("Let this login delete graphs, then run `rd2 clean --run {}`", run.0);
    released.map_err(|failure| {
        diagnostics.problem("loading", format!("cannot remove a graph: {failure}"), &cure)
    })?;
    if let Some(url) = endpoint.public_url(endpoint.routes.update.as_ref()) {
        diagnostics.good(
            "updates",
            format!("{url}, {}", if tests_updates { "under test" } else { "not under test" }),
        );
    }
    if traits.union_default {
        let is_empty = |marker: &Marker| {
            Survey::of_scratch(&endpoint, marker, false)
                .is_ok_and(|it| it.foreign.is_empty() && it.of_runs.is_empty())
        };
        marker = marker.filter(|marker| server.usage == Usage::Comparing && is_empty(marker));
    } else if let Some(marker) = &marker {
        check_scratch(&endpoint, marker, false, diagnostics)?;
    }
    diagnostics.good(
        "ownership",
        if is_scratch {
            "scratch: it holds nobody else's data"
        } else {
            "shared: rd2 keeps to graphs of its own"
        },
    );
    Ok(Access { endpoint, creates, is_scratch, traits, marker })
}

/// A store without named graphs is written to only if it is scratch, which the caller has checked.
fn find_writes(
    endpoint: &mut Endpoint,
    prefix: &str,
    is_scratch: bool,
    marker: &mut Option<Marker>,
    diagnostics: &mut Diagnostics,
) -> Result<(), Untestable> {
    if endpoint.refuses_graph_patterns() {
        endpoint.routes.has_named_graphs = false;
    }
    if !is_scratch && !endpoint.routes.has_named_graphs {
        let cure = "Test an empty instance, with `scratch = true`, so that rd2 may use its default graph";
        return Err(diagnostics.problem(
            "named graphs",
            "it has none, so rd2 cannot keep to graphs of its own",
            cure,
        ));
    }
    // It may put them into its default graph, whatever graph they are sent to.
    add_to_marker(
        marker,
        &Endpoint::probe_triples().into_iter().map(|triple| (None, triple)).collect(),
        diagnostics,
    )?;
    let found = match endpoint.routes.has_named_graphs.then(|| endpoint.find_writes(prefix)) {
        Some(Err(problem)) if is_scratch && problem.kind == FailureKind::Refused => {
            // One error may be a gateway's.
            endpoint.find_writes(prefix).or_else(|_| {
                endpoint.routes.has_named_graphs = false;
                endpoint.find_writes_to_default_graph().map_err(|_| problem)
            })
        }
        Some(found) => found,
        None => endpoint.find_writes_to_default_graph(),
    };
    found.map_err(|problem| access_problem("loading", problem, diagnostics))
}

fn add_to_marker(
    marker: &mut Option<Marker>,
    data: &Dataset,
    diagnostics: &mut Diagnostics,
) -> Result<(), Untestable> {
    let added = marker.iter_mut().try_for_each(|marker| marker.add_data(data));
    added.map_err(|failure| diagnostics.problem("ownership", failure, STATE_CURE))
}

/// For a server that is loaded offline, which is all rd2's.
pub fn establish_offline(
    server: &Arc<Server>,
    loader: &Arc<Loader>,
    run: &RunId,
    diagnostics: &mut Diagnostics,
) -> Result<Access, Untestable> {
    let (remote, prefix) = (&server.remote, &run.graph_prefix(PROBE));
    let cure = "Check `load`, `start` and `data_format`";
    loader.serve(server, &one_triple()).map_err(|failure| diagnostics.problem("loading", failure, cure))?;
    let endpoint = Endpoint::reach(server, &remote.url)
        .map_err(|problem| access_problem("reach", problem, diagnostics))?;
    diagnostics.good("reach", endpoint.public_url(Some(&endpoint.routes.query)).unwrap_or_default());
    diagnostics.good("loading", "offline: the server is started anew for each dataset");
    let backend = HttpDataset::offline(endpoint.clone(), loader.clone());
    let traits = Fixture::for_own_store(&backend, prefix).probe(true, false, remote.max_rows, diagnostics)?;
    Ok(Access { endpoint, creates: false, is_scratch: true, traits, marker: None })
}

/// Whether there are named graphs, and the default graph shows all of a sample of their triples.
fn shows_named_triples(endpoint: &Endpoint) -> Result<bool, RequestError> {
    const NAMED: &str = "SELECT ?s ?p ?o WHERE { GRAPH ?g { ?s ?p ?o } }";
    let unshown =
        format!("SELECT ?p WHERE {{ {{ {NAMED} LIMIT 10000 }} FILTER NOT EXISTS {{ ?s ?p ?o }} }} LIMIT 1");
    Ok(endpoint.select(&format!("{NAMED} LIMIT 1"))?.size() > 0 && endpoint.select(&unshown)?.size() == 0)
}

fn access_problem(name: &'static str, problem: RequestError, diagnostics: &mut Diagnostics) -> Untestable {
    let usual = if name == "loading" {
        "Allow writes and set `update` or `graph_store`, or set `read_only = true` and give its data with --data"
    } else {
        "Give the URL of its SPARQL endpoint, and its kind"
    };
    let name = check_of(&problem).unwrap_or(name);
    diagnostics.problem(name, &problem, problem.symptom.and_then(Symptom::cure).unwrap_or(usual))
}

/// The check that a failure belongs to at whichever request it is met.
fn check_of(problem: &RequestError) -> Option<&'static str> {
    match problem.symptom? {
        Symptom::Status(401 | 403 | 407) => Some("credentials"),
        Symptom::Unlicensed => Some("licence"),
        _ => None,
    }
}

fn take_marker(
    endpoint: &Endpoint,
    run: &RunId,
    diagnostics: &mut Diagnostics,
) -> Result<Marker, Untestable> {
    let since = Instant::now();
    loop {
        match Marker::take(endpoint, run) {
            Ok(marker) => return Ok(marker),
            Err(Untaken::BeingProbed) if since.elapsed() < MARKER_WAIT => {
                endpoint.server.halt.sleep(Halt::TICK)?
            }
            Err(why @ Untaken::File(_)) => {
                return Err(diagnostics.problem("ownership", why, STATE_CURE));
            }
            Err(why) => {
                let cure =
                    "Wait for it to end, or set `scratch = false` for both, so that they share the store";
                return Err(diagnostics.problem("ownership", why, cure));
            }
        }
    }
}

fn check_scratch(
    endpoint: &Endpoint,
    marker: &Marker,
    may_be_union: bool,
    diagnostics: &mut Diagnostics,
) -> Result<(), Untestable> {
    let cure = "Empty the store yourself, or set `scratch = false`, so that rd2 keeps to graphs of its own";
    let survey = Survey::of_scratch(endpoint, marker, may_be_union).map_err(|failure| {
        diagnostics.problem("ownership", format!("cannot tell whether it is empty: {failure}"), cure)
    })?;
    if let Some(graph) = survey.foreign.first() {
        let detail = format!(
            "it is marked `scratch`, but holds data that rd2 did not write, in {}",
            graph_label(graph)
        );
        return Err(diagnostics.problem("ownership", detail, cure));
    }
    match survey.of_runs.keys().next() {
        Some(RunId(other)) if !may_be_union => {
            let detail =
                format!("it is marked `scratch`, but holds graphs of run {other}, which may still be going");
            Err(diagnostics.problem(
                "ownership",
                detail,
                &format!("If it has ended, run `rd2 clean --run {other}`"),
            ))
        }
        _ => Ok(()),
    }
}
