//! What a response, or the lack of one, says about a request.

use reqwest::Method;
use url::form_urlencoded;

use super::nonce::without_comment;
use crate::server::{
    FailureKind, Limits, Request, RequestError, Response, Sending, Symptom, TransportError, cause_after_echo,
    excerpt,
};
use crate::sparql::store::backend::AnswerKind;
use crate::sparql::store::config::Remote;
use crate::sparql::store::results::{is_html, read_answer};
use crate::sparql::syntax::Answer;

/// `Crash` and `Hang` are only suspicions.
pub fn failure_of_transport(error: TransportError, limits: Limits) -> RequestError {
    let crash = |message| RequestError::new(FailureKind::Crash, message);
    match error {
        TransportError::UrlTooLong => RequestError::turned_away(
            "not sent: the query is too long for a URL. Set `send` to \"form\" or \"direct\"",
        ),
        TransportError::Broken(cause) | TransportError::Cut(cause) | TransportError::Unread(cause) => {
            crash(format!("the connection was lost: {cause}"))
        }
        TransportError::Unreachable(cause, symptom) => {
            crash(format!("cannot connect: {cause}")).showing(symptom)
        }
        TransportError::TimedOut => RequestError::timed_out(limits.time).showing(Symptom::Silence),
        TransportError::TooLarge => RequestError::too_large(limits.bytes),
        TransportError::NoRoom(error) => RequestError::skipped(format!(
            "cannot keep a long answer in a temporary file: {error}. Check TMPDIR"
        )),
        TransportError::Halted => RequestError::new(FailureKind::Unavailable, "the run has ended"),
    }
}

/// For a status that is no success.
pub fn failure_of_status(remote: &Remote, response: &Response, limits: Limits) -> RequestError {
    let (said, status) = (describe(remote, response), response.status.as_u16());
    if response.shows(&remote.licence_signs) {
        return RequestError::turned_away(said).showing(Symptom::Unlicensed);
    }
    let failure = match status {
        408 | 504 => RequestError::timed_out(limits.time),
        429 | 500 | 503 if response.shows(&remote.timeout_signs) => RequestError::timed_out(limits.time),
        401 | 407 => RequestError::new(FailureKind::Unavailable, said),
        404 => RequestError::new(FailureKind::Crash, said),
        300..=399 | 403 | 413 | 414 | 429 | 431 | 502 | 503 => RequestError::turned_away(said),
        _ => match response.first_shown(&remote.limit_signs) {
            Some(sign) => RequestError::turned_away(format!("over a limit of the store ({sign}): {said}")),
            None => RequestError::refused(said),
        },
    };
    failure.showing(Symptom::Status(status))
}

/// The page itself is left out: behind a login it may show anything.
pub fn failure_of_page(response: &Response) -> RequestError {
    let message = format!("HTTP {}: the answer is an HTML page, such as a login page", response.status);
    RequestError::turned_away(message).showing(Symptom::HtmlPage)
}

/// Reads a response whose status is a success.
pub fn answer_in(
    remote: &Remote,
    response: &Response,
    answer_kind: AnswerKind,
    limits: Limits,
) -> Result<Answer, RequestError> {
    answer_read_by(remote, response, limits, |body| read_answer(body, response.content_type(), answer_kind))
}

pub fn answer_read_by(
    remote: &Remote,
    response: &Response,
    limits: Limits,
    read: impl FnOnce(&[u8]) -> Result<Answer, String>,
) -> Result<Answer, RequestError> {
    if let Some(name) = remote.partial_headers.iter().find(|name| response.headers.contains_key(*name)) {
        return Err(RequestError::turned_away(format!("the store marks its answer as partial, with {name}")));
    }
    if response.is_html() {
        return Err(failure_of_page(response));
    }
    read(&response.body).map_err(|problem| {
        if response.shows(&remote.timeout_signs) {
            return RequestError::timed_out(limits.time);
        }
        // Scrubbed before it is cut, so that no part of a secret is left.
        let tail = remote.secrets.scrub(&without_comment(&response.tail(4096)));
        let tail = tail[tail.char_indices().rev().nth(200).map_or(0, |(start, _)| start)..].trim();
        let ending = if tail.is_empty() { String::new() } else { format!("\nIt ends with: {tail}") };
        RequestError::new(FailureKind::Malformed, excerpt(&(remote.secrets.scrub(&problem) + &ending)))
    })
}

/// The status and the store's own words.
fn describe(remote: &Remote, response: &Response) -> String {
    let status = format!("HTTP {}", response.status);
    let body = String::from_utf8_lossy(&response.body[..response.body.len().min(1 << 16)]);
    let body = message_in_json(&body).unwrap_or_else(|| body.into_owned());
    let body = remote.secrets.scrub(&without_comment(&body));
    let words = match response.header("location") {
        Some(location) if response.status.is_redirection() => {
            // Its parameters may hold the user's own, or a new ticket.
            let place = location.split(['?', '#', ';']).next().unwrap_or_default();
            format!("rd2 does not follow this redirect to {}", remote.secrets.scrub(place))
        }
        _ if response.content_type().contains("html") => without_markup(&body),
        _ => body,
    };
    let words = words.trim();
    if words.is_empty() {
        return status;
    }
    // The cause comes first, since an echo of the query may fill the whole excerpt.
    match cause_after_echo(words) {
        Some(cause) => format!("{}\n{}", excerpt(&format!("{status}: {cause}")), excerpt(words)),
        None => excerpt(&format!("{status}: {words}")),
    }
}

/// The words of an HTML error page.
fn without_markup(page: &str) -> String {
    let body = page
        .split_once("<body")
        .map_or(page, |(_, body)| body.split_once('>').map_or(body, |(_, rest)| rest));
    let pieces = body.split('<').map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text));
    pieces.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

/// Some servers wrap their complaint in a JSON object.
fn message_in_json(body: &str) -> Option<String> {
    let object: serde_json::Value = serde_json::from_str(body).ok()?;
    ["message", "exception", "detail"].iter().find_map(|key| Some(object.get(key)?.as_str()?.to_owned()))
}

impl Request {
    /// `field` is `query` or `update`.
    pub fn carrying(mut self, field: &str, text: &str, sending: Sending) -> Self {
        if sending == Sending::Get && !self.is_write {
            self.url.query_pairs_mut().append_pair(field, text);
            return self;
        }
        let body = if sending == Sending::Direct {
            (format!("application/sparql-{field}"), text.to_owned())
        } else {
            let form = form_urlencoded::Serializer::new(String::with_capacity(2 * text.len()))
                .append_pair(field, text)
                .finish();
            // Without the charset, Tomcat reads Latin-1.
            ("application/x-www-form-urlencoded; charset=utf-8".into(), form)
        };
        Request { method: Method::POST, body: Some(body), ..self }
    }
}

impl Response {
    pub fn is_html(&self) -> bool {
        is_html(&self.body, self.content_type())
    }
}
