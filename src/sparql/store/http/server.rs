//! One server: whether it is up, bringing it back, its version and its repositories.

use std::net::TcpStream;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU16, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use reqwest::StatusCode;
use url::Url;

use super::exchange::{answer_in, failure_of_page, failure_of_status, failure_of_transport};
use super::nonce::fresh_number;
use crate::runtime::lock;
use crate::server::{
    Client, FailureKind, Gate, Halt, Launcher, Limits, Purpose, Request, RequestError, Response, RunId,
    Sending, Symptom, Untestable, excerpt, prepare_recipe,
};
use crate::sparql::store::backend::{AnswerKind, Trouble};
use crate::sparql::store::config::{Remote, StoreConfig, Usage};
use crate::sparql::syntax::Answer;

const ANY_DOCUMENT: &str = "application/sparql-results+json, application/json, */*;q=0.5";
const ADMINISTRATION: Limits = Limits { time: Duration::from_secs(60), bytes: 16 << 20 };
/// For a refusal, which seldom passes by itself.
const SHORT_WAIT: Duration = Duration::from_secs(3);
/// Their `Server` header tells nothing of the engine behind them.
const WEB_SERVERS: [&str; 16] = [
    "jetty",
    "apache/",
    "coyote",
    "tomcat",
    "undertow",
    "nginx",
    "openresty",
    "caddy",
    "envoy",
    "cloudflare",
    "awselb",
    "microsoft-iis",
    "uvicorn",
    "gunicorn",
    "werkzeug",
    "basehttp",
];

pub struct Server {
    pub remote: Arc<Remote>,
    pub(super) client: Client,
    pub limits: Limits,
    pub usage: Usage,
    pub halt: Arc<Halt>,
    pub gate: Gate,
    /// How queries were seen to reach the dataset at `url`.
    pub query_route: OnceLock<(String, Sending)>,
    /// The redirect with which the store was seen to answer an update that it carried out, or 0.
    pub update_redirect: AtomicU16,
    /// Whether it answered the probe's writes with an HTML page.
    pub acknowledges_in_html: AtomicBool,
    epoch: AtomicU64,
    launcher: Option<Mutex<Launcher>>,
}

impl Server {
    /// Starts the server if it has `start` and nothing listens at its URL yet.
    pub fn connect(
        config: &StoreConfig,
        remote: &Remote,
        halt: &Arc<Halt>,
        folder: Option<&Path>,
    ) -> Result<Arc<Server>, Untestable> {
        let remote = Arc::new(remote.clone());
        let port = remote.origin.port_or_known_default().unwrap_or_default();
        let server = Server {
            launcher: remote.launch.clone().map(|launch| {
                Mutex::new(Launcher::new(launch, port, remote.secrets.clone(), &config.name, folder))
            }),
            client: Client::new(remote.client_settings(), halt.clone()),
            remote,
            limits: config.limits,
            usage: config.usage,
            halt: halt.clone(),
            gate: Gate::default(),
            query_route: OnceLock::new(),
            update_redirect: AtomicU16::default(),
            acknowledges_in_html: AtomicBool::default(),
            epoch: AtomicU64::default(),
        };
        let Some((launcher, launch)) = server.launcher.as_ref().zip(server.remote.launch.as_ref()) else {
            return Ok(Arc::new(server));
        };
        if launch.is_recipe {
            prepare_recipe(launch, &config.name, halt).map_err(Untestable)?;
        }
        match server.is_listening() {
            true if launch.needs_own_server() => {
                return Err(Untestable(format!("another program listens on port {port}")));
            }
            true => {}
            // It has no data to start on yet.
            false if launch.offline.is_some() => {}
            false => server.start(&mut lock(launcher))?,
        }
        Ok(Arc::new(server))
    }

    pub fn was_started(&self) -> bool {
        self.launcher.as_ref().is_some_and(|launcher| lock(launcher).was_started())
    }

    pub fn stop(&self) {
        self.launcher.iter().for_each(|launcher| lock(launcher).stop());
    }

    /// Stops a server that rd2 starts, and starts it again after `meanwhile`.
    pub fn restart(&self, meanwhile: impl FnOnce() -> Result<(), RequestError>) -> Result<(), RequestError> {
        let mut launcher =
            lock(self.launcher.as_ref().ok_or_else(|| RequestError::skipped("it has no `start`"))?);
        launcher.stop();
        meanwhile()?;
        // It may be the data that the server fails on.
        self.start(&mut launcher)
            .map_err(|why| self.halt.check().map_or_else(Into::into, |()| RequestError::refused(why)))
    }

    pub fn last_output(&self) -> Option<String> {
        lock(self.launcher.as_ref()?).last_output()
    }

    pub fn epoch(&self) -> u64 {
        self.epoch.load(Ordering::SeqCst)
    }

    fn is_listening(&self) -> bool {
        let addresses = self.remote.origin.socket_addrs(|| None).unwrap_or_default();
        addresses.iter().any(|address| TcpStream::connect_timeout(address, Duration::from_secs(2)).is_ok())
    }

    /// Passes if the server gives a fresh answer to the simplest query, or lists the repositories among which
    /// rd2 creates its own.
    pub fn health(&self) -> Result<(), RequestError> {
        let remote = &self.remote;
        // A short `timeout` must not make a busy server look dead.
        let time = self.limits.time.clamp(Duration::from_secs(3), Duration::from_secs(10));
        let limits = Limits { time, bytes: ADMINISTRATION.bytes };
        let routes: Vec<(&String, Sending)> = match self.query_route.get() {
            Some((template, sending)) => vec![(template, *sending)],
            None if remote.names_dataset() => remote.query.iter().map(|it| (it, remote.sending[0])).collect(),
            None => Vec::new(),
        };
        let asks = routes.into_iter().filter_map(|(template, sending)| {
            Some(self.ask_simplest(remote.locate(template, &remote.url)?, sending, limits))
        });
        let lists = remote.creates && self.query_route.get().is_none();
        let list = lists.then_some(&remote.repositories).into_iter().flatten().filter_map(|repositories| {
            let url = remote.locate(repositories.list.as_deref().unwrap_or("{server}"), &remote.url)?;
            Some(self.try_once(&Request::get(url, ANY_DOCUMENT), limits).and_then(|page| {
                if repositories.list.is_some() && page.is_html() {
                    Err(failure_of_page(&page))
                } else {
                    Ok(())
                }
            }))
        });
        let mut seen =
            RequestError::new(FailureKind::Crash, "HTTP 404 Not Found").showing(Symptom::Status(404));
        for outcome in asks.chain(list) {
            let Err(failure) = outcome else { return Ok(()) };
            match failure.symptom {
                Some(Symptom::Status(404)) => {}
                Some(Symptom::Status(_) | Symptom::HtmlPage) => seen = failure,
                _ if failure.kind == FailureKind::Malformed => seen = failure,
                _ => return Err(failure),
            }
        }
        Err(seen)
    }

    fn try_once(&self, request: &Request, limits: Limits) -> Result<Response, RequestError> {
        let response =
            self.client.send_once(request, limits).map_err(|it| failure_of_transport(it, limits))?;
        if response.status.is_success() {
            Ok(response)
        } else {
            Err(failure_of_status(&self.remote, &response, limits))
        }
    }

    /// The variable's name is new each time, so an old answer shows.
    fn ask_simplest(&self, url: Url, sending: Sending, limits: Limits) -> Result<(), RequestError> {
        let name = format!("n{:x}", fresh_number() >> 16);
        let text = format!("SELECT ?{name} WHERE {{ <urn:rd2:none> ?{name} ?o }}");
        let accept = "application/sparql-results+json, application/sparql-results+xml;q=0.8";
        let response = self.try_once(&Request::get(url, accept).carrying("query", &text, sending), limits)?;
        match answer_in(&self.remote, &response, AnswerKind::Solutions, limits)? {
            // Some engines name no column of an empty answer.
            Answer::Solutions(table)
                if table.vars.is_empty() || table.vars.iter().any(|it| it.name() == name) =>
            {
                Ok(())
            }
            _ => Err(RequestError::turned_away(
                "it gives the answer to another query, as a faulty cache would",
            )),
        }
    }

    pub fn is_up(&self) -> bool {
        self.health().is_ok()
    }

    /// A server that is dying may still answer for a moment.
    pub fn stays_up(&self) -> bool {
        self.halt.sleep(Duration::from_millis(20)).is_ok() && self.is_up()
    }

    /// Restarts a server that rd2 may start, and waits for any other. The caller holds the whole gate.
    pub fn recover(&self, trouble: Trouble) -> Result<(), Untestable> {
        // A query that hangs keeps a core busy after its client has left.
        let must_restart = trouble == Trouble::Hung && self.was_started();
        let is_fine = !must_restart && self.stays_up();
        if trouble == Trouble::Lost || !is_fine {
            self.epoch.fetch_add(1, Ordering::SeqCst);
        }
        if is_fine {
            return Ok(());
        }
        let (since, mut has_restarted) = (Instant::now(), false);
        if let Some(launcher) = &self.launcher
            && must_restart
        {
            self.start(&mut lock(launcher))?;
            has_restarted = true;
        }
        loop {
            self.halt.check()?;
            let Err(seen) = self.health() else { return Ok(()) };
            let is_refusal = seen.symptom.is_some_and(Symptom::is_refusal);
            let wait = if is_refusal { self.remote.wait.min(SHORT_WAIT) } else { self.remote.wait };
            let is_busy = seen.symptom == Some(Symptom::Status(429));
            if let Some(launcher) = &self.launcher
                && !(has_restarted || is_refusal || is_busy)
                && (self.was_started() || !self.is_listening())
            {
                self.start(&mut lock(launcher))?;
                has_restarted = true;
            } else if since.elapsed() >= wait {
                self.halt.check()?;
                return Err(out_of_reach(&seen, wait));
            } else {
                self.halt.sleep(Duration::from_millis(200))?;
            }
        }
    }

    fn start(&self, launcher: &mut Launcher) -> Result<(), Untestable> {
        launcher.stop();
        let scrubbed = |problem: String| Untestable(self.remote.secrets.scrub(&problem));
        launcher.start().map_err(scrubbed)?;
        let (since, mut listening_since) = (Instant::now(), None);
        loop {
            if self.is_listening() {
                // If it never gets ready, the next request shows why.
                let is_starting = self.health().is_err_and(|seen| match seen.symptom {
                    Some(Symptom::Status(status)) => matches!(status, 404 | 500..),
                    _ => matches!(seen.kind, FailureKind::Crash | FailureKind::Hang),
                });
                if !is_starting
                    || listening_since.get_or_insert_with(Instant::now).elapsed() > self.remote.wait
                {
                    return Ok(());
                }
            } else {
                launcher.check().map_err(scrubbed)?;
            }
            self.halt.sleep((since.elapsed() / 10).clamp(Duration::from_millis(2), Halt::TICK))?;
        }
    }

    fn administer(&self, request: &Request) -> Result<Response, RequestError> {
        self.client.send(request, ADMINISTRATION).map_err(|error| failure_of_transport(error, ADMINISTRATION))
    }

    fn document(&self, template: &str, purpose: Purpose) -> Option<Response> {
        let url = self.remote.locate(template, &self.remote.url)?;
        self.administer(&Request { purpose, ..Request::get(url, ANY_DOCUMENT) }).ok()
    }

    /// From the preset's page, or else from the `Server` header, after the first of `names` that it holds.
    pub fn version(&self, names: &[&str]) -> Option<String> {
        let first_version = |text: &str| {
            let is_part = |c: char| c.is_ascii_alphanumeric() || ".-+_".contains(c);
            let word = text
                .split(|c| !is_part(c))
                .take(20)
                .find(|word| word.contains(|c: char| c.is_ascii_digit()))?;
            Some(word.chars().take(60).collect())
        };
        let on_page = self.remote.version.as_ref().and_then(|(template, mark)| {
            let page = self.document(template, Purpose::Setup).filter(|page| page.status.is_success())?;
            first_version(String::from_utf8_lossy(&page.body).split_once(mark.as_str())?.1)
        });
        on_page.or_else(|| {
            let response = self.document(self.remote.query.first()?, Purpose::Setup)?;
            let server = self.remote.secrets.scrub(response.header("server")?);
            let lower = server.to_lowercase();
            if let Some((_, rest)) = names.iter().find_map(|name| lower.split_once(&name.to_lowercase())) {
                return first_version(rest);
            }
            let is_web_server = WEB_SERVERS.iter().any(|name| lower.contains(name));
            (self.remote.guesses_graph_store && !is_web_server).then(|| excerpt(&server))
        })
    }

    /// Returns its URL. Only names that rd2 made up come here, so one that exists is rd2's.
    pub fn create_repository(&self, id: &str) -> Result<String, RequestError> {
        let repositories = self
            .remote
            .repositories
            .as_ref()
            .ok_or_else(|| RequestError::skipped("this kind has no repositories"))?;
        let body = repositories.body.clone().map(|(kind, text)| (kind, text.replace("{id}", id)));
        self.change_repository(&repositories.create, id, body, StatusCode::CONFLICT)?;
        Ok(self.repository_url(id))
    }

    pub fn repository_url(&self, id: &str) -> String {
        let template = self.remote.repositories.as_ref().map_or("", |repositories| &repositories.url);
        self.remote.fill(&template.replace("{id}", id), &self.remote.url)
    }

    /// Looks whether it is gone, and tries once more if not.
    pub fn delete_repository(&self, id: &str) -> Result<(), RequestError> {
        let (Some(repositories), Some(_)) = (&self.remote.repositories, RunId::of_repository(id)) else {
            return Err(RequestError::skipped("it is not rd2's"));
        };
        for pause in [Duration::ZERO, Duration::from_millis(500)] {
            self.change_repository(&repositories.delete, id, None, StatusCode::NOT_FOUND)?;
            std::thread::sleep(pause);
            if self.repositories().into_iter().flatten().all(|(_, listed)| listed != id) {
                return Ok(());
            }
        }
        Err(RequestError::refused(format!("it still lists repository {id} after deleting it")))
    }

    fn change_repository(
        &self,
        (method, template): &(reqwest::Method, String),
        id: &str,
        body: Option<(String, String)>,
        already_done: StatusCode,
    ) -> Result<(), RequestError> {
        let url = self
            .remote
            .locate(&template.replace("{id}", id), &self.remote.url)
            .ok_or_else(|| RequestError::skipped("its URL is not valid"))?;
        let response = self.administer(&Request::write(method.clone(), url, body))?;
        if response.status.is_success() || response.status == already_done {
            Ok(())
        } else {
            Err(failure_of_status(&self.remote, &response, ADMINISTRATION))
        }
    }

    /// Those that a run of rd2 created, whatever the format of the list.
    pub fn repositories(&self) -> Option<Vec<(RunId, String)>> {
        let list = self.remote.repositories.as_ref()?.list.as_ref()?;
        let page = self.document(list, Purpose::CleanUp).filter(|page| page.status.is_success())?;
        let page = String::from_utf8_lossy(&page.body);
        let words = page.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
        let mut found: Vec<_> =
            words.filter_map(|word| Some((RunId::of_repository(word)?, word.to_owned()))).collect();
        found.sort();
        found.dedup();
        Some(found)
    }
}

/// Says what the health check saw last, and the cure.
fn out_of_reach(seen: &RequestError, wait: Duration) -> Untestable {
    let (said, wait) = (seen.message.trim_end_matches('.'), humantime::format_duration(wait));
    let restart = "Give it a `start` command, so that rd2 can restart it, or a longer `wait`";
    let cure = match seen.symptom {
        Some(Symptom::Silence) => format!("It may still be computing a query that rd2 gave up on. {restart}"),
        Some(Symptom::Unreachable) | None => restart.into(),
        Some(symptom) => symptom.cure().unwrap_or(restart).into(),
    };
    Untestable(if seen.symptom.is_some_and(Symptom::is_refusal) {
        format!("it turns away even the simplest query ({said}). {cure}")
    } else {
        format!("it stopped answering and did not come back within {wait} ({said}). {cure}")
    })
}
