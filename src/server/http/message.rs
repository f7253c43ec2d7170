//! Requests and responses.

use std::fs::File;
use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;
use reqwest::{Method, StatusCode};
use url::Url;

use crate::server::request_error::Symptom;

/// Whom a request serves, which settles whether it is sent again and whether the end of the run stops it.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// A lease, which reloads before it repeats a write.
    Test,
    /// Probing and administration, whose writes have the same effect when sent twice.
    Setup,
    /// The same, and it goes on after the end of the run.
    CleanUp,
}

pub struct Request {
    pub method: Method,
    pub url: Url,
    pub accept: &'static str,
    /// A media type and a text.
    pub body: Option<(String, String)>,
    pub is_write: bool,
    pub purpose: Purpose,
    /// A longer response goes to a file.
    pub most_in_memory: usize,
}

impl Request {
    pub fn get(url: Url, accept: &'static str) -> Self {
        let (method, purpose) = (Method::GET, Purpose::Setup);
        Request { method, url, accept, body: None, is_write: false, purpose, most_in_memory: usize::MAX }
    }

    pub fn write(method: Method, url: Url, body: Option<(String, String)>) -> Self {
        Request { method, body, is_write: true, ..Request::get(url, "*/*") }
    }

    /// A write is never abandoned, since it could land after the clean-up.
    pub fn outlasts_run(&self) -> bool {
        self.is_write || self.purpose == Purpose::CleanUp
    }
}

pub struct Response {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    /// The whole of a long body, of which `body` is then only the start.
    pub file: Option<File>,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn content_type(&self) -> &str {
        self.header("content-type").unwrap_or_default()
    }

    /// Seconds or a date (RFC 9110, section 10.2.3). A date is set against the server's own clock.
    pub fn retry_after(&self) -> Option<Duration> {
        let date = |name| httpdate::parse_http_date(self.header(name)?).ok();
        match self.header("retry-after")?.trim().parse() {
            Ok(seconds) => Some(Duration::from_secs(seconds)),
            Err(_) => date("retry-after")?.duration_since(date("date").unwrap_or_else(SystemTime::now)).ok(),
        }
    }

    /// The end of the body, where a late error stands.
    pub fn tail(&self, bytes: usize) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.body[self.body.len().saturating_sub(bytes)..])
    }

    pub fn shows(&self, signs: &[String]) -> bool {
        self.first_shown(signs).is_some()
    }

    pub fn first_shown<'s>(&self, signs: &'s [String]) -> Option<&'s String> {
        let head = String::from_utf8_lossy(&self.body[..self.body.len().min(4096)]);
        let tail = self.tail(4096);
        signs.iter().find(|sign| head.contains(*sign) || tail.contains(*sign))
    }
}

/// Why there is no whole response.
pub enum TransportError {
    UrlTooLong,
    Unreachable(String, Symptom),
    /// The server hung up before it had read a large body, as it may after a refusal (RFC 9112, section 9.5).
    Unread(String),
    /// The connection closed before the response began.
    Broken(String),
    /// It closed in the middle of the body.
    Cut(String),
    TimedOut,
    TooLarge,
    /// A long body could not be written to a file.
    NoRoom(std::io::Error),
    Halted,
}
