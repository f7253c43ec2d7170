//! What every kind of store can do.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use reqwest::Certificate;

use crate::cypher::judge::{Observed, Quirks, StoreError, StoreErrorKind};
use crate::cypher::syntax::{Answer, Graph, Name, Path, Value};

pub type Stored<T = ()> = Result<T, StoreError>;

#[derive(Clone)]
pub struct Options {
    pub url: url::Url,
    pub username: Option<String>,
    pub password: Option<String>,
    /// For a server of databases, which one if not the default.
    pub database: Option<String>,
    /// The file of the authorities to trust in place of the system's, and what it holds.
    pub authorities: Option<(PathBuf, Vec<Certificate>)>,
    /// For stores with many graphs, the one to create: `rd2_` and letters, digits or `_`, unique to this connection.
    pub graph: String,
    pub timeout: Duration,
    pub max_rows: usize,
    pub max_bytes: u64,
}

/// After a timeout or a lost connection, the next call connects again. A server that was restarted needs `load`.
pub trait Connection: Send {
    fn version(&mut self) -> Stored<String>;

    fn quirks(&self) -> Quirks {
        Quirks::default()
    }

    /// Replaces the graph that this connection loaded before.
    fn load(&mut self, graph: &Graph) -> Stored;

    /// The loaded graph as the store has it, without indexes.
    fn graph(&mut self) -> Stored<Graph>;

    /// Runs a query with these columns. If it `writes`, the outcome has the graph after it, and it is undone.
    fn run(&mut self, text: &str, columns: &[Name], writes: bool) -> Observed;

    /// Removes what this connection loaded.
    fn clear(&mut self) -> Stored;

    /// For the tested queries from now on.
    fn set_timeout(&mut self, _timeout: Duration) {}

    /// Whether the server still runs a query that this connection gave up on. If it can, it asks it to stop.
    fn is_still_running(&mut self) -> Stored<bool> {
        Ok(false)
    }

    /// Of all graphs in a server that has many.
    fn graph_names(&mut self) -> Stored<Vec<String>> {
        Ok(Vec::new())
    }

    /// Only for one that a run of rd2 has left.
    fn drop_graph(&mut self, _name: &str) -> Stored {
        Err(unavailable("the server has only one graph"))
    }
}

pub(super) const ALL_NODES: &str = "MATCH (e) RETURN e";
pub(super) const ALL_RELATIONSHIPS: &str = "MATCH ()-[e]->() RETURN e";
/// How much longer than the store's own timeout rd2 waits for its word.
pub(super) const GRACE: Duration = Duration::from_secs(3);
/// Loading and cleaning are not what is tested, and a cold server is slow at them.
pub(super) const HOUSEKEEPING: Duration = Duration::from_secs(60);

impl Options {
    pub fn new(url: url::Url, graph: String) -> Options {
        Options {
            url,
            username: None,
            password: None,
            database: None,
            authorities: None,
            graph,
            timeout: Duration::from_secs(10),
            max_rows: 100_000,
            max_bytes: 64 << 20,
        }
    }

    /// The graph's name, which needs no quoting anywhere.
    pub(super) fn own_graph(&self) -> Stored<&str> {
        let is_own = self.graph.starts_with("rd2_")
            && self.graph.len() < 64
            && self.graph.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if is_own {
            Ok(&self.graph)
        } else {
            Err(unavailable("the name of a graph must be rd2_ and up to 59 letters, digits or _"))
        }
    }

    /// The host, without the brackets of an IPv6 address.
    pub(super) fn host(&self) -> Stored<&str> {
        self.url
            .host_str()
            .map(|host| host.trim_matches(['[', ']']))
            .ok_or_else(|| unavailable("the URL has no host"))
    }

    pub(super) fn error(&self, kind: StoreErrorKind, message: impl ToString) -> StoreError {
        let message = message.to_string();
        match self.password.as_deref().filter(|password| !password.is_empty()) {
            Some(password) => StoreError::new(kind, message.replace(password, "***")),
            None => StoreError::new(kind, message),
        }
    }
}

pub(super) fn unavailable(message: &str) -> StoreError {
    StoreError::new(StoreErrorKind::Unavailable, message)
}

pub(super) fn too_large() -> StoreError {
    StoreError::new(StoreErrorKind::Limit, "the answer is larger than the limit")
}

pub(super) fn timed_out() -> StoreError {
    StoreError::new(StoreErrorKind::Timeout, "no answer within the timeout")
}

pub(super) fn unreadable() -> StoreError {
    StoreError::new(
        StoreErrorKind::Limit,
        "the answer holds a value that rd2 cannot read, such as a date or a point",
    )
}

/// The graph of the entities in these answers.
pub(super) fn graph_of(answers: [Answer; 2]) -> Graph {
    Graph::of_elements(answers.into_iter().flat_map(|answer| answer.rows).flatten())
}

/// `None` unless nodes and relationships alternate, from a node to a node.
pub(super) fn path_of(elements: &[Value]) -> Option<Value> {
    let mut path = Path { nodes: Vec::new(), relationships: Vec::new() };
    for (place, element) in elements.iter().enumerate() {
        match (place % 2, element) {
            (0, Value::Node(node)) => path.nodes.push(node.clone()),
            (1, Value::Relationship(relationship)) => path.relationships.push(relationship.clone()),
            _ => return None,
        }
    }
    (elements.len() % 2 == 1).then(|| Value::Path(Arc::new(path)))
}

/// The kind of the first entry that has one of its phrases, separated by `|`, in the message.
pub(super) fn kind_by_phrase(message: &str, table: &[(StoreErrorKind, &str)]) -> Option<StoreErrorKind> {
    let message = message.to_lowercase();
    table
        .iter()
        .find(|(_, phrases)| phrases.split('|').any(|phrase| message.contains(phrase)))
        .map(|(kind, _)| *kind)
}
