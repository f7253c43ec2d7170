//! Opens a store, learns what it lacks, and finds what killed runs left in it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::config::StoreConfig;
use super::connection::{Connection, Options};
use super::lease::Lease;
use super::server::{graph_name, is_absence, run_of};
use super::target::Target;
use crate::cypher::diagnose::lacking_features;
use crate::cypher::judge::{StoreError, StoreErrorKind};
use crate::cypher::referee::read_graph;
use crate::cypher::syntax::parse_query;
use crate::language::OpenStore;
use crate::server::{Diagnostics, FailureKind, RequestError, RunId, Untestable};

const TRIAL_GRAPH: &str = "CREATE (:A {k: 1})-[:T {s: 'é'}]->(:B)";
const TRIAL_QUERY: &str = "MATCH (a) RETURN a";

/// `diagnostics` takes the lines of `rd2 doctor`.
pub fn open(
    config: &StoreConfig,
    (run, logs): (&RunId, Option<&Path>),
    interrupted: Arc<AtomicBool>,
    diagnostics: &mut Diagnostics,
) -> Result<Arc<Target>, Untestable> {
    let target = Target::reach(config, run, logs, interrupted).map(Arc::new).map_err(|why| {
        diagnostics.problem("reach", why, "Check its `url`, its login and its `start`, and what it holds")
    })?;
    let version = target.info().version.as_deref().unwrap_or("unknown");
    diagnostics.good("reach", format!("{}, release {version}", config.options.url));
    let mut lease = Lease::new(&target);
    try_loading(&mut lease).map_err(|why| {
        let cure = match &*config.info.kind {
            "age" => "Give a login that may CREATE in the database",
            "neo4j" => "Give a login that may write, and check `planner` and `runtime`",
            _ => "Give a login that may write",
        };
        diagnostics.problem("loading", why, cure)
    })?;
    diagnostics.good(
        "loading",
        if config.has_one_graph { "the database was empty" } else { "into graphs of rd2's own" },
    );
    if let Some(digits) = target.quirks.float_digits {
        diagnostics.quirk("floats", format!("it sends {digits} digits, and rd2 compares no more"), None);
    }
    if config.probes_features {
        let lacks = lacking_features(|query, graph| {
            let as_error = |error: RequestError| {
                let kind = match error.kind {
                    FailureKind::Unavailable => StoreErrorKind::Unavailable,
                    FailureKind::Skipped => StoreErrorKind::Unsupported,
                    _ => StoreErrorKind::Internal,
                };
                StoreError::new(kind, error)
            };
            match query.writes() && !config.updates {
                true => Ok(Default::default()),
                false => lease.run(graph, query, &query.to_string()).map_err(as_error)?,
            }
        });
        let lacks = lacks.map_err(|why| diagnostics.problem("features", why, "Look at the server's log"))?;
        match Vec::from_iter(lacks.0.iter().copied()).join(", ") {
            names if names.is_empty() => diagnostics.good("features", "it takes all that rd2 generates"),
            names => diagnostics.quirk("features", format!("queries are skipped that use: {names}"), None),
        }
        target.lacks.get_or_init(|| lacks);
    }
    Ok(target)
}

/// A store that fails this would seem to lack every feature.
fn try_loading(lease: &mut Lease) -> Result<(), String> {
    let graph = read_graph(TRIAL_GRAPH).map_err(|error| error.to_string())?;
    let query = parse_query(TRIAL_QUERY).map_err(|error| error.to_string())?;
    lease.load(&graph).map_err(|error| error.message)?.map_err(|error| error.message)?;
    lease.run(&graph, &query, TRIAL_QUERY).map_err(|error| error.message)?.map_err(|error| error.message)?;
    Ok(())
}

/// `None` for a server that rd2 starts and that is not running. A server with one graph is reached only if it is empty.
fn connect_for_cleaning(config: &StoreConfig) -> Result<Option<Box<dyn Connection>>, Untestable> {
    if config.launch.as_ref().is_some_and(|launch| launch.is_recipe) {
        return Ok(None);
    }
    match (config.connect)(Options { graph: graph_name(&RunId::fresh(), 0), ..config.options.clone() }) {
        Ok(connection) => Ok(Some(connection)),
        Err(error) if config.launch.is_some() && is_absence(&error) => Ok(None),
        Err(error) => Err(Untestable::of_store(&config.info.name, error)),
    }
}

pub fn leftovers(config: &StoreConfig) -> Result<Vec<(RunId, Vec<String>)>, Untestable> {
    let Some(mut connection) = connect_for_cleaning(config)? else { return Ok(Vec::new()) };
    let mut runs = BTreeMap::<_, Vec<_>>::new();
    for name in connection.graph_names().map_err(|error| Untestable::of_store(&config.info.name, error))? {
        if let Some(run) = run_of(&name) {
            runs.entry(run).or_default().push(name);
        }
    }
    Ok(runs.into_iter().collect())
}

pub fn remove_leftovers(config: &StoreConfig, run: &RunId) -> Result<usize, Untestable> {
    let Some(mut connection) = connect_for_cleaning(config)? else { return Ok(0) };
    let failed = |error| Untestable::of_store(&config.info.name, error);
    let mut names = connection.graph_names().map_err(failed)?;
    names.retain(|name| run_of(name).as_ref() == Some(run));
    names.iter().try_for_each(|name| connection.drop_graph(name)).map_err(failed)?;
    Ok(names.len())
}
