//! Statements over Neo4j's Query API. Only the given URL is reached: the Bolt address that a server advertises
//! may be another server's.

use std::sync::Arc;
use std::time::Instant;

use reqwest::Method;
use serde_json::{Value as Json, json};
use url::Url;

use super::connection::{GRACE, Options, Stored, timed_out, too_large, unavailable, unreadable};
use super::transport::{Transport, coded_error};
use super::typed_json::read_answer;
use crate::cypher::judge::{StoreError, StoreErrorKind as Kind};
use crate::cypher::syntax::Answer;
use crate::server::{
    Auth, Client, ClientSettings, Limits, Purpose, Request, Response, Secrets, Symptom, TransportError,
};

/// Plain JSON would not tell 1 from 1.0, nor a map from a node.
const TYPED_JSON: &str = "application/vnd.neo4j.query";

pub(super) struct QueryApi {
    client: Client,
    options: Options,
    /// Takes a statement that is committed at once.
    url: Url,
    transaction: Option<Url>,
}

impl QueryApi {
    pub fn new(options: Options) -> Stored<QueryApi> {
        let database = options.database.as_deref().unwrap_or("neo4j");
        let url = below(&options.url, &["db", database, "query", "v2"])?;
        let mut secrets = Secrets::default();
        options.password.iter().for_each(|password| secrets.add(password));
        let settings = ClientSettings {
            origin: options.url.clone(),
            uses_tls: options.url.scheme() == "https",
            auth: Auth::Basic,
            login: options.username.clone().map(|name| (name, options.password.clone().unwrap_or_default())),
            headers: Default::default(),
            authorities: options.authorities.clone().map(|(_, all)| all).unwrap_or_default(),
            secrets,
            concurrency: 1,
            retries: 0,
            timeout_signs: Vec::new(),
        };
        Ok(QueryApi { client: Client::new(settings, Arc::default()), options, url, transaction: None })
    }

    fn send(&self, method: Method, url: Url, body: Option<Json>, deadline: Instant) -> Stored<Json> {
        let body = body.map(|body| ("application/json".to_owned(), body.to_string()));
        let request =
            Request { accept: TYPED_JSON, purpose: Purpose::Test, ..Request::write(method, url, body) };
        let limits = Limits {
            time: deadline.saturating_duration_since(Instant::now()),
            bytes: usize::try_from(self.options.max_bytes).unwrap_or(usize::MAX),
        };
        self.read(&self.client.send_once(&request, limits).map_err(|error| self.not_received(error))?)
    }

    /// An error in the course of a query follows its rows, under the status of success.
    fn read(&self, response: &Response) -> Stored<Json> {
        let (body, status) = (serde_json::from_slice::<Json>(&response.body), response.status);
        let text = |name| body.as_ref().ok()?["errors"][0][name].as_str();
        let failed = |kind, what: &str| Err(self.options.error(kind, format!("HTTP {status}{what}")));
        match (text("code"), status.as_u16()) {
            // It is not about the query. With 404 the transaction is gone, as after a restart.
            (Some("Neo.ClientError.Request.Invalid"), status) => {
                let kind = if status == 404 { Kind::ConnectionLost } else { Kind::Unavailable };
                failed(kind, &format!(": {}", text("message").unwrap_or_default()))
            }
            (Some(code), _) => Err(coded_error(&self.options, code, text("message").unwrap_or_default())),
            // Only a rollback ends so.
            (None, 200) if response.body.is_empty() || body.is_ok() => Ok(Json::Null),
            (None, 202) => body.map_err(|error| match error.is_eof() {
                true => self.options.error(Kind::Internal, "the answer breaks off"),
                false => unreadable(),
            }),
            (None, 500) => failed(Kind::Internal, ""),
            (None, 502 | 503) => failed(Kind::ConnectionLost, ""),
            (None, 200 | 404 | 405) => failed(
                Kind::Unavailable,
                ": it has no Query API with transactions, as Neo4j has from 5.26. Use bolt://",
            ),
            (None, _) => failed(Kind::Unavailable, ""),
        }
    }

    fn not_received(&self, error: TransportError) -> StoreError {
        match error {
            TransportError::TimedOut => timed_out(),
            TransportError::TooLarge | TransportError::NoRoom(_) => too_large(),
            TransportError::UrlTooLong | TransportError::Halted => unavailable("the request was not sent"),
            TransportError::Unreachable(why, Symptom::UnknownAuthority | Symptom::InvalidCertificate) => {
                self.options.error(Kind::Unavailable, why)
            }
            TransportError::Unreachable(why, _)
            | TransportError::Unread(why)
            | TransportError::Broken(why)
            | TransportError::Cut(why) => self.options.error(Kind::ConnectionLost, why),
        }
    }
}

impl Transport for QueryApi {
    fn begin(&mut self, deadline: Instant) -> Stored {
        let url = below(&self.url, &["tx"])?;
        let opened = self.send(Method::POST, url.clone(), Some(json!({})), deadline)?;
        let id = opened["transaction"]["id"].as_str();
        self.transaction = Some(below(&url, &[id.ok_or_else(|| unavailable("it opened no transaction"))?])?);
        Ok(())
    }

    fn fetch(&mut self, text: &str, deadline: Instant) -> Stored<Answer> {
        let url = self.transaction.clone().unwrap_or_else(|| self.url.clone());
        let answer =
            self.send(Method::POST, url, Some(json!({"statement": text})), deadline).and_then(|body| {
                let answer = read_answer(&body["data"]).ok_or_else(unreadable)?;
                if answer.rows.len() > self.options.max_rows { Err(too_large()) } else { Ok(answer) }
            });
        if answer.is_err() {
            // After an error of its own the server has rolled back, and refuses this. After one of ours it has not.
            drop(self.end(false, Instant::now() + GRACE));
        }
        answer
    }

    fn end(&mut self, commits: bool, deadline: Instant) -> Stored {
        match self.transaction.take() {
            Some(url) if commits => {
                self.send(Method::POST, below(&url, &["commit"])?, Some(json!({})), deadline).map(drop)
            }
            Some(url) => self.send(Method::DELETE, url, None, deadline).map(drop),
            None => Ok(()),
        }
    }
}

/// A URL drops the segments `.` and `..`, so an id like them would turn a transaction into another request.
fn below(url: &Url, segments: &[&str]) -> Stored<Url> {
    let mut below = url.clone();
    let is_named = segments.iter().all(|segment| !segment.trim_matches('.').is_empty());
    let path = below.path_segments_mut().ok().filter(|_| is_named);
    path.ok_or_else(|| unavailable("the database or its transaction has no name"))?
        .pop_if_empty()
        .extend(segments);
    Ok(below)
}
