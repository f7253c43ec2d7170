//! One server: starts it, connects to it, brings it back after a crash, and cleans it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use super::config::StoreConfig;
use super::connection::{Connection, GRACE, Options, Stored};
use crate::cypher::judge::{Difference, StoreError, StoreErrorKind};
use crate::cypher::syntax::Graph;
use crate::runtime::lock;
use crate::server::{Gate, Halt, Launcher, RunId, Untestable, is_loopback, prepare_recipe};

/// For a server that says that it is recovering. PostgreSQL replays every load since its last checkpoint.
const RECOVERY: Duration = Duration::from_secs(600);

/// A connection with its graph in the server.
pub(super) struct Session {
    options: Options,
    connection: Option<Box<dyn Connection>>,
    /// How often the server had been lost when the connection was last used.
    epoch: u64,
    pub loaded: Option<Loaded>,
}

pub(super) struct Loaded {
    pub graph: Graph,
    /// As it was read back.
    pub stored: Graph,
    pub damage: Option<Difference>,
    /// How often the server had been lost by then.
    pub epoch: u64,
}

pub(super) struct Server {
    config: StoreConfig,
    run: RunId,
    launcher: Option<Mutex<Launcher>>,
    sessions: Mutex<Vec<Arc<Mutex<Session>>>>,
    pub gate: Gate,
    epoch: AtomicU64,
    is_closed: AtomicBool,
}

/// What became of a server after a request was lost.
pub(super) enum Recovery {
    StayedUp,
    /// With what it printed before, if rd2 had started it.
    CameBack(Option<String>),
}

/// The name of a lease's graph.
pub(super) fn graph_name(run: &RunId, lease: usize) -> String {
    run.repository(lease).replace('-', "_")
}

pub(super) fn run_of(graph: &str) -> Option<RunId> {
    RunId::of_repository(&graph.replace('_', "-")).filter(|_| !graph.contains('-'))
}

impl Server {
    /// Entries that name one database, such as with two planners, get one server, and take turns in it.
    pub fn shared(
        config: &StoreConfig,
        run: &RunId,
        logs: Option<&Path>,
        halt: &Halt,
    ) -> Result<Arc<Server>, Untestable> {
        type Place = Arc<Mutex<Weak<Server>>>;
        static OPEN: Mutex<BTreeMap<String, Place>> = Mutex::new(BTreeMap::new());
        let Options { url, database, username, .. } = &config.options;
        let host = url.host_str().unwrap_or_default();
        // Only under a scheme that it knows does `Url` read a host as an address.
        let is_local = url::Url::parse(&format!("http://{host}")).is_ok_and(|url| is_loopback(&url));
        let host = if is_local { "localhost" } else { host };
        let key = format!(
            "{} {host} {:?} {} {database:?} {username:?}",
            run.0,
            url.port_or_known_default(),
            url.path()
        );
        let place = lock(&OPEN).entry(key).or_default().clone();
        let mut place = lock(&place);
        if let Some(open) = place.upgrade().filter(|open| !open.is_closed.load(Ordering::SeqCst)) {
            return Ok(open);
        }
        let server = Arc::new(Server::open(config, run, logs, halt)?);
        *place = Arc::downgrade(&server);
        Ok(server)
    }

    fn open(
        config: &StoreConfig,
        run: &RunId,
        logs: Option<&Path>,
        halt: &Halt,
    ) -> Result<Server, Untestable> {
        let (name, port) =
            (&config.info.name, config.options.url.port_or_known_default().unwrap_or_default());
        let launcher = |launch| Mutex::new(Launcher::new(launch, port, config.secrets.clone(), name, logs));
        let server = Server {
            config: config.clone(),
            run: run.clone(),
            launcher: config.launch.clone().map(launcher),
            sessions: Mutex::default(),
            gate: Gate::default(),
            epoch: AtomicU64::new(0),
            is_closed: AtomicBool::new(false),
        };
        let session = server.session();
        let mut session = lock(&session);
        match &config.launch {
            Some(launch) if launch.is_recipe => {
                prepare_recipe(launch, name, halt).map_err(Untestable)?;
                server.restart()?;
            }
            Some(_) if server.version(&mut session).is_err_and(|error| is_absence(&error)) => {
                server.restart()?
            }
            _ => {}
        }
        server.await_answer(&mut session, Duration::ZERO, halt)?;
        drop(session);
        Ok(server)
    }

    /// One that no lease holds, unless the server has one graph.
    pub fn session(&self) -> Arc<Mutex<Session>> {
        let mut sessions = lock(&self.sessions);
        if let Some(free) = sessions.iter().find(|it| self.config.has_one_graph || Arc::strong_count(it) == 1)
        {
            return free.clone();
        }
        let options = Options { graph: graph_name(&self.run, sessions.len()), ..self.config.options.clone() };
        let session =
            Arc::new(Mutex::new(Session { options, connection: None, epoch: self.epoch(), loaded: None }));
        sessions.push(session.clone());
        session
    }

    pub fn connection<'s>(&self, session: &'s mut Session) -> Stored<&'s mut dyn Connection> {
        let is_broken = std::mem::replace(&mut session.epoch, self.epoch()) != self.epoch();
        let connection = match session.connection.take() {
            // It finds that out on a request that is no test, and then connects again.
            Some(mut connection) if is_broken => {
                drop(connection.version());
                connection
            }
            Some(connection) => connection,
            None => (self.config.connect)(session.options.clone())?,
        };
        Ok(&mut **session.connection.insert(connection))
    }

    pub fn version(&self, session: &mut Session) -> Stored<String> {
        self.connection(session)?.version()
    }

    pub fn epoch(&self) -> u64 {
        self.epoch.load(Ordering::SeqCst)
    }

    /// The caller holds the whole gate.
    pub fn recover(&self, session: &mut Session, halt: &Halt) -> Result<Recovery, Untestable> {
        session.loaded = None;
        if self.version(session).is_ok() && self.await_rest(session, halt)? {
            return Ok(Recovery::StayedUp);
        }
        halt.check()?;
        let output = self.launcher.as_ref().and_then(|launcher| lock(launcher).last_output());
        self.bring_back(session, halt)?;
        Ok(Recovery::CameBack(output))
    }

    /// The caller holds the whole gate.
    pub fn restart_if_own(&self, session: &mut Session, halt: &Halt) -> Result<(), Untestable> {
        if self.is_own() { self.bring_back(session, halt) } else { Ok(()) }
    }

    fn bring_back(&self, session: &mut Session, halt: &Halt) -> Result<(), Untestable> {
        self.epoch.fetch_add(1, Ordering::SeqCst);
        self.restart()?;
        self.await_answer(session, self.config.wait, halt)
    }

    fn is_own(&self) -> bool {
        self.launcher.as_ref().is_some_and(|launcher| lock(launcher).was_started())
    }

    /// A query that goes on after its timeout holds threads and locks, and would make others seem to hang.
    /// False if the server is lost meanwhile, or must be restarted to end it.
    fn await_rest(&self, session: &mut Session, halt: &Halt) -> Result<bool, Untestable> {
        let (is_own, since) = (self.is_own(), Instant::now());
        loop {
            match self.connection(session).and_then(|connection| connection.is_still_running()) {
                Ok(false) => return Ok(true),
                Err(error) if is_absence(&error) => return Ok(false),
                Err(error) => return Err(Untestable(error.message)),
                Ok(true) if is_own && since.elapsed() >= GRACE => return Ok(false),
                Ok(true) if !is_own && since.elapsed() >= self.config.wait => {
                    let why = "it goes on with a query that has timed out. Restart it, and raise `wait` or \
                        let rd2 `start` it";
                    return Err(Untestable(why.into()));
                }
                Ok(true) => halt.sleep(Halt::TICK)?,
            }
        }
    }

    fn restart(&self) -> Result<(), Untestable> {
        let Some(mut launcher) = self.launcher.as_ref().map(lock) else { return Ok(()) };
        launcher.stop();
        launcher.start().map_err(Untestable)
    }

    /// A server that rd2 has started has its `start_timeout` in place of `wait`.
    fn await_answer(&self, session: &mut Session, wait: Duration, halt: &Halt) -> Result<(), Untestable> {
        let since = Instant::now();
        loop {
            let Err(error) = self.version(session) else { return Ok(()) };
            match self.launcher.as_ref().map(lock).filter(|launcher| launcher.was_started()) {
                _ if !is_absence(&error) => return Err(Untestable(error.message)),
                Some(mut launcher) => launcher.check().map_err(Untestable)?,
                None if self.epoch() > 0 && is_recovering(&error) && since.elapsed() < RECOVERY => {}
                None if since.elapsed() >= wait => {
                    let url = &self.config.options.url;
                    return Err(Untestable(format!("{url} does not answer: {error}")));
                }
                None => {}
            }
            // A campaign may restart a server thousands of times, and some are back within a tick.
            halt.sleep((since.elapsed() / 4).clamp(Halt::TICK / 10, Halt::TICK))?;
        }
    }

    pub fn close(&self) {
        if self.is_closed.swap(true, Ordering::SeqCst) {
            return;
        }
        // A recipe's data ends with its server.
        if !self.config.launch.as_ref().is_some_and(|launch| launch.is_recipe) {
            // A crash may have broken the connection, or be just over. What stays is left to `rd2 clean`.
            let deadline = Instant::now() + GRACE;
            for session in lock(&self.sessions).iter() {
                while let Some(Err(error)) = lock(session).connection.as_mut().map(|it| it.clear())
                    && error.kind == StoreErrorKind::ConnectionLost
                    && Instant::now() < deadline
                {
                    std::thread::sleep(Halt::TICK);
                }
            }
        }
        self.launcher.iter().for_each(|launcher| lock(launcher).stop());
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.close();
    }
}

/// Whether waiting can mend it. Neo4j opens its port before its database, and Redis before its data.
pub(super) fn is_absence(error: &StoreError) -> bool {
    matches!(error.kind, StoreErrorKind::ConnectionLost | StoreErrorKind::Timeout)
        || error.message.contains("DatabaseUnavailable")
        || is_recovering(error)
}

/// As Redis and PostgreSQL say it.
fn is_recovering(error: &StoreError) -> bool {
    ["LOADING", "57P03"].iter().any(|code| error.message.starts_with(code))
}
