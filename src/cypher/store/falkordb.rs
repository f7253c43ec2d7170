//! FalkorDB over RESP, in one graph that rd2 creates. It has no rollback, so a write is undone by reloading.

use std::io::{Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use redis::{Cmd, Parser, Value as Reply, cmd};

use super::connection::{
    ALL_NODES, ALL_RELATIONSHIPS, Connection, GRACE, HOUSEKEEPING, Options, Stored, graph_of, kind_by_phrase,
    timed_out, too_large, unavailable, unreadable,
};
use super::falkordb_reply::{Names, items, text};
use crate::cypher::judge::{Observed, Quirks, StoreErrorKind as Kind};
use crate::cypher::referee::Outcome;
use crate::cypher::syntax::{Answer, Graph, Name, Value};

/// Its errors have no codes.
const PHRASES: &[(Kind, &str)] = &[
    (Kind::Syntax, "errmsg: invalid input"),
    (Kind::Timeout, "query timed out"),
    (
        Kind::Unavailable,
        "noauth|wrongpass|noperm|unknown command|operation on empty key|exceeds the timeout_max",
    ),
    (Kind::Limit, "mem consumption exceeded|max pending queries"),
    (
        Kind::Internal,
        "unable to resolve filtered alias|_ar_exp_|unable to locate|unexpected error|internal error",
    ),
    (Kind::Unsupported, "not currently support|not supported|unknown function"),
    (Kind::Syntax, "not defined|with clause is required|already declared|can't be redeclared"),
    (Kind::Type, "type mismatch|property values can only be"),
    (Kind::Arithmetic, "division by zero|overflow"),
];

pub struct FalkorDb {
    options: Options,
    stream: Option<TcpStream>,
    names: Names,
    /// What the graph must hold, once this connection has created it.
    loaded: Option<Graph>,
    /// Whether a write has still to be undone.
    is_stale: bool,
}

/// Reads until a deadline, however slowly the bytes come.
struct Until<'a>(&'a TcpStream, Instant);

impl Read for Until<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let left = self.1.checked_duration_since(Instant::now()).filter(|left| !left.is_zero());
        self.0.set_read_timeout(Some(left.ok_or(std::io::ErrorKind::TimedOut)?))?;
        self.0.read(buffer)
    }
}

impl FalkorDb {
    /// Fails, without any change, if the server has a key with the graph's name.
    pub fn connect(options: Options) -> Stored<FalkorDb> {
        let name = options.own_graph()?.to_owned();
        if options.url.scheme() != "redis" {
            return Err(unavailable("the URL of a FalkorDB server begins with redis://"));
        }
        let mut store =
            FalkorDb { options, stream: None, names: Names::default(), loaded: None, is_stale: false };
        if store.exists()? {
            Err(unavailable(&format!("the server already has a key {name}")))
        } else {
            Ok(store)
        }
    }

    fn exists(&mut self) -> Stored<bool> {
        Ok(self.send(&cmd("EXISTS").arg(&self.options.graph).clone(), HOUSEKEEPING)? != Reply::Int(0))
    }

    fn open(&self) -> Stored<TcpStream> {
        let lost = |error| self.options.error(Kind::ConnectionLost, error);
        let addresses = (self.options.host()?, self.options.url.port().unwrap_or(6379))
            .to_socket_addrs()
            .map_err(lost)?;
        let mut attempt = Err(std::io::ErrorKind::AddrNotAvailable.into());
        for address in addresses {
            attempt = attempt.or_else(|_| TcpStream::connect_timeout(&address, self.options.timeout));
        }
        let stream = attempt.map_err(lost)?;
        stream.set_nodelay(true).and(stream.set_write_timeout(Some(HOUSEKEEPING))).map_err(lost)?;
        if let Some(password) = &self.options.password
            && let Reply::ServerError(error) =
                self.exchange(&stream, cmd("AUTH").arg(&self.options.username).arg(password), HOUSEKEEPING)?
        {
            return Err(self.options.error(Kind::Unavailable, format!("the login failed: {}", error.code())));
        }
        Ok(stream)
    }

    fn exchange(&self, mut stream: &TcpStream, command: &Cmd, timeout: Duration) -> Stored<Reply> {
        stream
            .write_all(&command.get_packed_command())
            .map_err(|error| self.options.error(Kind::ConnectionLost, error))?;
        let mut reader = Until(stream, Instant::now() + timeout).take(self.options.max_bytes);
        Parser::new().parse_value(&mut reader).map_err(|error| match error {
            _ if reader.limit() == 0 => too_large(),
            _ if error.is_timeout() => timed_out(),
            _ if error.is_io_error() => self.options.error(Kind::ConnectionLost, error),
            _ => self.options.error(Kind::Limit, error),
        })
    }

    fn send(&mut self, command: &Cmd, timeout: Duration) -> Stored<Reply> {
        let stream = self.stream.take().map_or_else(|| self.open(), Ok)?;
        let reply = self.exchange(&stream, command, timeout)?;
        self.stream = Some(stream);
        // An error may also end a reply that has begun.
        let Reply::ServerError(error) = items(&reply).and_then(<[Reply]>::last).unwrap_or(&reply) else {
            return Ok(reply);
        };
        let message = format!("{} {}", error.code(), error.details().unwrap_or_default());
        Err(self.options.error(kind_by_phrase(&message, PHRASES).unwrap_or(Kind::Runtime), message))
    }

    fn ask(&mut self, text: &str, writes: bool, timeout: Option<Duration>) -> Stored<Reply> {
        let mut command = cmd(if writes { "GRAPH.QUERY" } else { "GRAPH.RO_QUERY" });
        command.arg(&self.options.graph).arg(text).arg("--compact");
        if let Some(timeout) = timeout {
            command.arg("TIMEOUT").arg(timeout.as_millis().max(1).to_string());
        }
        self.send(&command, timeout.unwrap_or(HOUSEKEEPING) + GRACE)
    }

    fn strings(&mut self, text: &str) -> Stored<Vec<Name>> {
        let answer = Names::default().answer(&self.ask(text, false, None)?).ok_or_else(unreadable)?;
        Ok(answer
            .rows
            .into_iter()
            .flatten()
            .filter_map(|cell| if let Value::String(text) = cell { Some(text) } else { None })
            .collect())
    }

    fn answer(&mut self, text: &str, writes: bool, timeout: Option<Duration>) -> Stored<Answer> {
        let reply = self.ask(text, writes, timeout)?;
        let answer = match self.names.answer(&reply) {
            Some(answer) => answer,
            None => {
                let (labels, types) =
                    (self.strings("CALL db.labels()")?, self.strings("CALL db.relationshipTypes()")?);
                self.names = Names { labels, types, keys: self.strings("CALL db.propertyKeys()")? };
                self.names.answer(&reply).ok_or_else(unreadable)?
            }
        };
        if answer.rows.len() > self.options.max_rows { Err(too_large()) } else { Ok(answer) }
    }

    fn read_back(&mut self) -> Stored<Graph> {
        Ok(graph_of([self.answer(ALL_NODES, false, None)?, self.answer(ALL_RELATIONSHIPS, false, None)?]))
    }

    fn restore(&mut self) -> Stored {
        match self.loaded.clone() {
            Some(graph) if self.is_stale => self.load(&graph),
            Some(_) => Ok(()),
            None => self.load(&Graph::default()),
        }
    }

    fn await_indexes(&mut self) -> Stored {
        let deadline = Instant::now() + HOUSEKEEPING;
        while self.strings("CALL db.indexes() YIELD status")?.iter().any(|status| **status != *"OPERATIONAL")
        {
            if Instant::now() > deadline {
                return Err(timed_out());
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(())
    }
}

impl Connection for FalkorDb {
    fn set_timeout(&mut self, timeout: Duration) {
        self.options.timeout = timeout;
    }

    /// It heeds a timeout only between rows, and has no command that stops a query.
    fn is_still_running(&mut self) -> Stored<bool> {
        let info = match self.send(cmd("GRAPH.INFO").arg("RunningQueries"), HOUSEKEEPING) {
            // An old release, or a login without the right, cannot tell.
            Err(error) if !matches!(error.kind, Kind::ConnectionLost | Kind::Timeout) => return Ok(false),
            info => info?,
        };
        let is_own = |pair: &[Reply]| {
            text(&pair[0]).as_deref() == Some("Graph name")
                && text(&pair[1]).as_deref() == Some(&self.options.graph)
        };
        let queries = items(&info).unwrap_or_default().iter().filter_map(items).flatten();
        Ok(queries.filter_map(items).any(|fields| fields.chunks_exact(2).any(is_own)))
    }

    fn graph_names(&mut self) -> Stored<Vec<String>> {
        let names = self.send(&cmd("GRAPH.LIST"), HOUSEKEEPING)?;
        Ok(items(&names)
            .unwrap_or_default()
            .iter()
            .filter_map(|name| Some(text(name)?.to_string()))
            .collect())
    }

    fn drop_graph(&mut self, name: &str) -> Stored {
        self.send(cmd("GRAPH.DELETE").arg(name), HOUSEKEEPING).map(drop)
    }

    fn version(&mut self) -> Stored<String> {
        let modules = self.send(cmd("MODULE").arg("LIST"), HOUSEKEEPING)?;
        let version = items(&modules).unwrap_or_default().iter().find_map(|module| match items(module)? {
            [_, name, _, Reply::Int(version), ..] if *text(name)? == *"graph" => Some(*version),
            _ => None,
        });
        let version = version.ok_or_else(|| unavailable("the server has no graph module"))?;
        Ok(format!("{}.{}.{}", version / 10_000, version / 100 % 100, version % 100))
    }

    fn quirks(&self) -> Quirks {
        Quirks { float_digits: Some(15) }
    }

    fn load(&mut self, graph: &Graph) -> Stored {
        self.clear()?;
        (self.loaded, self.is_stale) = (Some(graph.clone()), true);
        self.ask(&graph.creation().unwrap_or_else(|| "RETURN 1".into()), true, None)?;
        if !graph.indexes.is_empty() {
            graph.indexes.iter().try_for_each(|index| {
                self.ask(&format!("CREATE INDEX {}", index.definition()), true, None).map(drop)
            })?;
            self.await_indexes()?;
        }
        self.is_stale = false;
        Ok(())
    }

    fn graph(&mut self) -> Stored<Graph> {
        self.restore()?;
        self.read_back()
    }

    fn run(&mut self, text: &str, _columns: &[Name], writes: bool) -> Observed {
        self.restore()?;
        self.is_stale = writes;
        let answer = self.answer(text, writes, Some(self.options.timeout))?;
        Ok(Outcome { answer, graph: writes.then(|| self.read_back()).transpose()? })
    }

    fn clear(&mut self) -> Stored {
        match (self.exists()?, &self.loaded) {
            (true, Some(_)) => {
                drop(self.send(&cmd("GRAPH.DELETE").arg(&self.options.graph).clone(), HOUSEKEEPING)?)
            }
            (true, None) => {
                return Err(unavailable(
                    "the server has a key with the graph's name that rd2 did not create",
                ));
            }
            (false, _) => {}
        }
        (self.loaded, self.names) = (None, Names::default());
        Ok(())
    }
}
