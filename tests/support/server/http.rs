//! Just enough HTTP/1.1, on the bare socket: a library would not cut a body short or hang up.

use std::io::{self, BufRead, BufReader, Read, Write};

use url::form_urlencoded;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub path: String,
    /// The query string, without `?`.
    pub parameters: String,
    pub headers: Vec<(String, String)>,
    pub body: String,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    fn has_type(&self, media_type: &str) -> bool {
        self.header("content-type").is_some_and(|it| it.starts_with(media_type))
    }

    /// From the URL or a form.
    pub fn parameter(&self, name: &str) -> Option<String> {
        self.all_parameters(name).into_iter().next()
    }

    pub fn all_parameters(&self, name: &str) -> Vec<String> {
        let form = if self.has_type("application/x-www-form-urlencoded") { &*self.body } else { "" };
        let all = [&*self.parameters, form].into_iter().flat_map(|it| form_urlencoded::parse(it.as_bytes()));
        all.filter(|(key, _)| key == name).map(|(_, value)| value.into_owned()).collect()
    }

    /// The text of its query, however that was sent.
    pub fn query(&self) -> Option<String> {
        if self.has_type("application/sparql-query") {
            Some(self.body.clone())
        } else {
            self.parameter("query")
        }
    }

    pub fn update(&self) -> Option<String> {
        if self.has_type("application/sparql-update") {
            Some(self.body.clone())
        } else {
            self.parameter("update")
        }
    }

    pub fn is_write(&self) -> bool {
        self.method != "GET" && self.query().is_none()
    }

    /// The same request to another path.
    pub fn at(&self, path: &str) -> Request {
        Request { path: path.into(), ..self.clone() }
    }

    /// The same request with another query.
    pub fn with_query(&self, text: &str) -> Request {
        self.with_header("Content-Type", "application/sparql-query").with_body(text)
    }

    pub fn with_header(&self, name: &str, value: &str) -> Request {
        let mut request = self.clone();
        request.headers.insert(0, (name.into(), value.into()));
        request
    }

    pub fn with_body(&self, body: &str) -> Request {
        Request { body: body.into(), ..self.clone() }
    }
}

#[derive(Clone, Debug)]
pub struct Response {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: String,
    pub delivery: Delivery,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Delivery {
    Whole,
    /// Whole, and compressed whatever the client accepts.
    Gzip,
    /// The connection closes after half of the promised body.
    Cut,
    /// The body repeats until the client leaves, or for a gigabyte.
    Endless,
    /// Nothing is sent until the client leaves.
    Stall,
    /// The server is killed instead.
    Die,
}

impl Response {
    pub fn new(status: u16, content_type: &str, body: impl Into<String>) -> Self {
        let headers = vec![("Content-Type".into(), content_type.into())];
        Response { status, headers, body: body.into(), delivery: Delivery::Whole }
    }

    pub fn text(status: u16, body: impl Into<String>) -> Self {
        Self::new(status, "text/plain", body)
    }

    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    pub fn delivered(self, delivery: Delivery) -> Self {
        Response { delivery, ..self }
    }
}

/// Serves one connection until it closes. A body above the URL parameter `most_bytes` is refused unread.
pub fn serve(stream: impl Read + Write, respond: impl Fn(Request) -> Response) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    loop {
        let request = read_request(&mut stream).inspect_err(|error| {
            if error.kind() == io::ErrorKind::FileTooLarge {
                let _ = stream.get_mut().write_all(b"HTTP/1.1 413 Status\r\nContent-Length: 0\r\n\r\n");
            }
        })?;
        let is_last = request.header("connection") == Some("close");
        let Response { status, headers, body, delivery } = respond(request);
        let length = if delivery == Delivery::Endless { 1 << 30 } else { body.len() };
        let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let message = format!("HTTP/1.1 {status} Status\r\nContent-Length: {length}\r\n{headers}\r\n{body}");
        let out = stream.get_mut();
        match delivery {
            Delivery::Whole if is_last => return out.write_all(message.as_bytes()),
            Delivery::Whole => out.write_all(message.as_bytes()).and_then(|()| out.flush())?,
            Delivery::Gzip => {
                let body = gzip(&body)?;
                let coding = format!("Content-Encoding: gzip\r\nContent-Length: {}", body.len());
                write!(out, "HTTP/1.1 {status} Status\r\n{coding}\r\n{headers}\r\n")?;
                out.write_all(&body)?;
            }
            Delivery::Cut => {
                return out.write_all(&message.as_bytes()[..message.len() - body.len().div_ceil(2)]);
            }
            Delivery::Endless => {
                out.write_all(message.as_bytes())?;
                let block = body.repeat(1 + 65536 / body.len());
                return (0..length / block.len()).try_for_each(|_| out.write_all(block.as_bytes()));
            }
            Delivery::Stall => return out.read(&mut [0]).map(drop),
            Delivery::Die => return Ok(()),
        }
    }
}

fn gzip(text: &str) -> io::Result<Vec<u8>> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes())?;
    encoder.finish()
}

fn read_request(stream: &mut impl BufRead) -> io::Result<Request> {
    let lines = stream.by_ref().lines().take_while(|line| !line.as_ref().is_ok_and(String::is_empty));
    let head: Vec<String> = lines.collect::<io::Result<_>>()?;
    let mut words = head.first().ok_or(io::ErrorKind::UnexpectedEof)?.split(' ');
    let (method, target) = words.next().zip(words.next()).ok_or(io::ErrorKind::InvalidData)?;
    let (path, parameters) = target.split_once('?').unwrap_or((target, ""));
    let headers = head[1..].iter().filter_map(|line| line.split_once(':'));
    let mut request = Request {
        method: method.into(),
        path: path.into(),
        parameters: parameters.into(),
        headers: headers.map(|(name, value)| (name.into(), value.trim().into())).collect(),
        body: String::new(),
    };
    let length = request.header("content-length").and_then(|length| length.parse().ok()).unwrap_or(0);
    if request.parameter("most_bytes").and_then(|most| most.parse().ok()).is_some_and(|most| length > most) {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    stream.take(length).read_to_string(&mut request.body)?;
    Ok(request)
}
