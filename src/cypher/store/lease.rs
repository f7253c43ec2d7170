//! One graph in a store, kept loaded through crashes and hangs.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::age::without_star;
use super::connection::{Connection, Stored};
use super::server::{Loaded, Recovery, Server, Session};
use super::target::Target;
use crate::cypher::judge::{Difference, Observed, StoreError, StoreErrorKind, Verdict, compare, isomorphic};
use crate::cypher::referee::Outcome;
use crate::cypher::syntax::{Graph, Query, check};
use crate::finding::Kind;
use crate::runtime::lock;
use crate::server::{FailureKind, RequestError, Untestable};

/// A second try has so many times the store's timeout.
const PATIENCE: u32 = 3;
/// A try in the reduction of a hang has this part of it.
const HASTE: u32 = 4;
const REQUESTS_OF_A_LOAD: u64 = 3;

/// The inner error is the store's word on the query. The outer is a crash, a hang, or no test at all.
pub type Reply = Result<Observed, RequestError>;

pub struct Lease {
    pub target: Arc<Target>,
    session: Arc<Mutex<Session>>,
    pub requests: u64,
    pub slow_requests: u64,
    /// The kind of failure that is being reduced.
    pub reducing: Option<Kind>,
    /// Whether the store has needed the longer time of a second try to answer.
    has_been_slow: bool,
    /// What went wrong with requests that passed at the second try.
    pub retried: Vec<String>,
}

impl Lease {
    pub fn new(target: &Arc<Target>) -> Lease {
        let session = target.server.session();
        Lease {
            target: target.clone(),
            session,
            requests: 0,
            slow_requests: 0,
            reducing: None,
            has_been_slow: false,
            retried: Vec::new(),
        }
    }

    /// What the store then holds, and how that differs.
    pub fn load(&mut self, graph: &Graph) -> Result<Stored<(Graph, Option<Difference>)>, RequestError> {
        self.try_twice(graph, |_, loaded| Ok((loaded.stored.clone(), loaded.damage.clone())))
    }

    /// A store that refuses even one bare node is out of order, and no graph is to blame. It is restarted if rd2
    /// started it, and dropped if it still refuses.
    pub fn check_that_it_loads(&mut self) -> Result<(), RequestError> {
        let one_node = Graph { nodes: [Default::default()].into(), ..Graph::default() };
        let Err(refusal) = self.load(&one_node)? else { return Ok(()) };
        let target = self.target.clone();
        {
            let _alone = target.server.gate.take_whole();
            let restarted = target.server.restart_if_own(&mut lock(&self.session), &target.halt);
            restarted.map_err(|why| lose(&target, why))?;
        }
        let seen = format!("it refused to load even one node: {}", refusal.message);
        if self.load(&one_node)?.is_err() {
            return Err(lose(&target, Untestable(seen)));
        }
        self.retried.push(seen);
        Ok(())
    }

    /// `text` is the query's. A write is undone.
    pub fn run(&mut self, graph: &Graph, query: &Query, text: &str) -> Reply {
        let (config, columns) = (&self.target.config, check(query).unwrap_or_default());
        let text = match config.has_nameless_columns.then(|| without_star(query, &columns)).flatten() {
            Some(spelled) => spelled.to_string(),
            None => format!("{}{text}", config.prefix),
        };
        let mut is_loaded = false;
        let observed = self.try_twice(graph, |connection, loaded| {
            is_loaded = loaded.damage.is_none();
            if is_loaded { connection.run(&text, &columns, query.writes()) } else { Ok(Outcome::default()) }
        })?;
        match is_loaded {
            true => Ok(observed),
            false => Err(RequestError::skipped("the store does not hold the graph as it was given")),
        }
    }

    /// Whether the store holds something else than after the last load.
    pub fn has_changed(&self) -> bool {
        let server = &self.target.server;
        let _beside_others = server.gate.share();
        let mut session = lock(&self.session);
        let loaded = session.loaded.as_ref().filter(|loaded| loaded.epoch == server.epoch());
        let Some(before) = loaded.map(|loaded| loaded.stored.clone()) else { return false };
        let now = server.connection(&mut session).and_then(|connection| connection.graph());
        now.is_ok_and(|now| isomorphic(&before, &now) == Some(false))
    }

    /// Has the next request load its graph again.
    pub fn distrust(&self) {
        lock(&self.session).loaded = None;
    }

    fn try_twice<T>(
        &mut self,
        graph: &Graph,
        mut request: impl FnMut(&mut dyn Connection, &Loaded) -> Stored<T>,
    ) -> Result<Stored<T>, RequestError> {
        let (target, session) = (self.target.clone(), self.session.clone());
        let (server, usual) = (&*target.server, target.config.options.timeout);
        let unindexed = (!target.config.indexes).then(|| graph.without_indexes());
        let graph = unindexed.as_ref().unwrap_or(graph);
        let is_hasty = self.reducing == Some(Kind::Hang);
        let mut once = |timeout| -> Result<Stored<T>, RequestError> {
            let mut session = lock(&session);
            target.halt.check()?;
            let is_held = |loaded: &Loaded| loaded.epoch == server.epoch() && loaded.graph == *graph;
            let held = session.loaded.take().filter(is_held);
            self.requests += if held.is_some() { 1 } else { 1 + REQUESTS_OF_A_LOAD };
            let loaded = match held.map_or_else(|| load(server, &mut session, graph), Ok) {
                Ok(loaded) => loaded,
                Err(error) => return Ok(Err(error)),
            };
            let start = Instant::now();
            let result = server.connection(&mut session).and_then(|connection| {
                connection.set_timeout(timeout);
                request(connection, &loaded)
            });
            self.slow_requests += u64::from(start.elapsed() >= usual / HASTE);
            session.loaded = Some(loaded);
            Ok(result)
        };
        let beside_others = server.gate.share();
        let mut timeout = if is_hasty { usual / HASTE } else { usual };
        let first = once(timeout)?;
        let Some(trouble) = trouble_of(&first) else {
            drop(beside_others);
            return conclusive(&target, first);
        };
        let (_alone, is_only_failure) = beside_others.take_whole_after_failure();
        let recover = || server.recover(&mut lock(&session), &target.halt).map_err(|why| lose(&target, why));
        // A reduced case is confirmed, so a step on the way may do without a second try.
        let trusts_first_try = match trouble {
            StoreErrorKind::Timeout => {
                is_hasty || is_only_failure && self.reducing.is_some() && !self.has_been_slow
            }
            _ => is_only_failure && self.reducing == Some(Kind::Crash),
        };
        let again = if trusts_first_try {
            trouble
        } else {
            recover()?;
            timeout = usual * PATIENCE;
            let second = once(timeout)?;
            let Some(again) = trouble_of(&second) else {
                match trouble {
                    StoreErrorKind::Timeout => self.has_been_slow = true,
                    _ => self.retried.push("the connection was lost; the request was sent again".to_owned()),
                }
                return conclusive(&target, second);
            };
            again
        };
        // The failure stands, whether or not the server comes back.
        let recovery = recover();
        let crash = |output: Option<String>| {
            let message = format!("the server went down\n{}", output.unwrap_or_default());
            RequestError::new(FailureKind::Crash, message.trim_end())
        };
        Err(match (again, recovery) {
            _ if again != trouble => RequestError::skipped("the store was lost once, and slow once"),
            (StoreErrorKind::Timeout, _) => RequestError::timed_out(timeout),
            (_, Ok(Recovery::StayedUp)) => {
                RequestError::new(FailureKind::Malformed, "the server broke off the connection")
            }
            (_, Ok(Recovery::CameBack(output))) => crash(output),
            (_, Err(_)) => crash(None),
        })
    }
}

fn load(server: &Server, session: &mut Session, graph: &Graph) -> Stored<Loaded> {
    let (epoch, connection) = (server.epoch(), server.connection(session)?);
    connection.load(graph)?;
    let stored = connection.graph()?;
    let [given, held] = [graph, &stored].map(|it| Outcome { graph: Some(it.clone()), ..Outcome::default() });
    let damage = match compare(&given, &held, connection.quirks()) {
        Verdict::Bug(difference) => Some(difference),
        _ => None,
    };
    Ok(Loaded { graph: graph.clone(), stored, damage, epoch })
}

fn trouble_of<T>(result: &Stored<T>) -> Option<StoreErrorKind> {
    let kind = result.as_ref().err()?.kind;
    matches!(kind, StoreErrorKind::Timeout | StoreErrorKind::ConnectionLost).then_some(kind)
}

/// The reasons for skipping are counted by their words, so they quote nothing.
fn conclusive<T>(target: &Target, result: Stored<T>) -> Result<Stored<T>, RequestError> {
    match result {
        Err(StoreError { kind: StoreErrorKind::Unavailable, message }) => {
            Err(lose(target, Untestable(message)))
        }
        Err(StoreError { kind: StoreErrorKind::Unsupported, .. }) => {
            Err(RequestError::skipped("the store says that it does not support the query"))
        }
        Err(StoreError { kind: StoreErrorKind::Limit, .. }) => {
            Err(RequestError::skipped("the answer passes a limit, or holds a value that rd2 cannot read"))
        }
        result => Ok(result),
    }
}

/// The end of the run is not the store's fault.
fn lose(target: &Target, why: Untestable) -> RequestError {
    target.halt.check().err().unwrap_or_else(|| target.halt.drop_store(&target.config.info.name, why)).into()
}
