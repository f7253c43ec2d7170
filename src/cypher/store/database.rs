//! A database of Neo4j or Memgraph. It is one graph, so it is used only if it is empty; a tested query runs in a
//! transaction that is rolled back.

use std::time::{Duration, Instant};

use super::bolt::Bolt;
use super::connection::{
    ALL_NODES, ALL_RELATIONSHIPS, Connection, HOUSEKEEPING, Options, Stored, graph_of, unavailable,
};
use super::query_api::QueryApi;
use super::transport::Transport;
use crate::cypher::judge::{Observed, StoreErrorKind as Kind, isomorphic};
use crate::cypher::referee::Outcome;
use crate::cypher::syntax::{Answer, Graph, Id, Index, Name, Quoted, Value};
use crate::text::one_line;

/// The names of the columns are in order, as Bolt's driver sorts them.
const TRANSACTIONS: &str = "SHOW TRANSACTIONS YIELD database, transactionId, currentQuery \
    RETURN database, transactionId AS id, currentQuery AS text";

pub struct Database {
    transport: Box<dyn Transport>,
    options: Options,
    is_memgraph: bool,
    /// What this connection has put into the database.
    loaded: Graph,
    /// The last statement whose end it did not see.
    abandoned: Option<String>,
}

impl Database {
    /// Fails, without any change, if the database holds nodes, indexes or constraints.
    pub fn connect(options: Options) -> Stored<Database> {
        let transport: Box<dyn Transport> = match options.url.scheme() {
            "http" | "https" => Box::new(QueryApi::new(options.clone())?),
            _ => Box::new(Bolt::new(options.clone())?),
        };
        let mut database =
            Database { transport, options, is_memgraph: false, loaded: Graph::default(), abandoned: None };
        database.is_memgraph = database.components()?.iter().any(|(name, _)| name.contains("Memgraph"));
        let schema = if database.is_memgraph {
            ["SHOW INDEX INFO", "SHOW CONSTRAINT INFO"]
        } else {
            ["SHOW INDEXES YIELD type WHERE type <> 'LOOKUP' RETURN type", "SHOW CONSTRAINTS YIELD type"]
        };
        for text in ["MATCH (n) RETURN 1 AS one LIMIT 1"].into_iter().chain(schema) {
            if !database.commit(text)?.rows.is_empty() {
                return Err(unavailable(
                    "the database holds data, indexes or constraints; rd2 tests only an empty one",
                ));
            }
        }
        Ok(database)
    }

    fn components(&mut self) -> Stored<Vec<(String, String)>> {
        let text = "CALL dbms.components() YIELD name, versions RETURN name, versions[0] AS version";
        let rows = self.rolled_back(text, HOUSEKEEPING, false)?.answer.rows;
        Ok(rows.iter().map(|row| (text_at(row, 0).to_owned(), text_at(row, 1).to_owned())).collect())
    }

    fn fetch(&mut self, text: &str, deadline: Instant) -> Stored<Answer> {
        self.transport.fetch(text, deadline).inspect_err(|error| {
            if matches!(error.kind, Kind::Timeout | Kind::ConnectionLost) {
                self.abandoned = Some(text.to_owned());
            }
        })
    }

    fn commit(&mut self, text: &str) -> Stored<Answer> {
        self.transport.fetch(text, Instant::now() + HOUSEKEEPING)
    }

    fn read_back(&mut self, deadline: Instant) -> Stored<Graph> {
        Ok(graph_of([self.fetch(ALL_NODES, deadline)?, self.fetch(ALL_RELATIONSHIPS, deadline)?]))
    }

    /// Only the query itself has to keep the timeout.
    fn rolled_back(&mut self, text: &str, timeout: Duration, writes: bool) -> Observed {
        self.transport.begin(Instant::now() + HOUSEKEEPING)?;
        let answer = self.fetch(text, Instant::now() + timeout)?;
        let deadline = Instant::now() + HOUSEKEEPING;
        let graph = writes.then(|| self.read_back(deadline)).transpose()?;
        // Neo4j looks for the relationships of deleted nodes only when it commits, which then fails.
        self.transport.end(graph.as_ref().is_some_and(Graph::is_dangling), deadline)?;
        Ok(Outcome { answer, graph })
    }

    fn index_statement(&self, number: usize, index: &Index, creates: bool) -> String {
        let verb = if creates { "CREATE" } else { "DROP" };
        let keys: Vec<String> = index.keys.iter().map(|key| Quoted(key).to_string()).collect();
        match (self.is_memgraph, creates) {
            (true, _) if index.on_relationships => {
                format!("{verb} EDGE INDEX ON :{}({})", Quoted(&index.label), keys[..1].concat())
            }
            (true, _) => format!("{verb} INDEX ON :{}({})", Quoted(&index.label), keys.join(", ")),
            (false, true) => format!("CREATE INDEX rd2_{number} {}", index.definition()),
            (false, false) => format!("DROP INDEX rd2_{number} IF EXISTS"),
        }
    }
}

fn text_at(row: &[Value], column: usize) -> &str {
    if let Some(Value::String(text)) = row.get(column) { text } else { "" }
}

impl Connection for Database {
    fn set_timeout(&mut self, timeout: Duration) {
        self.options.timeout = timeout;
    }

    /// Neo4j does not stop within an expression, and over HTTP only when it is told to.
    fn is_still_running(&mut self) -> Stored<bool> {
        let Some(abandoned) = self.abandoned.clone().filter(|_| !self.is_memgraph) else { return Ok(false) };
        let rows = match self.commit(TRANSACTIONS) {
            // Another engine has no such command.
            Err(error) if matches!(error.kind, Kind::Syntax | Kind::Unsupported) => Vec::new(),
            answer => answer?.rows,
        };
        let database = rows.iter().find(|row| text_at(row, 2) == TRANSACTIONS).map(|row| text_at(row, 0));
        // By its text, since neither Bolt's driver nor the Query API of 5.26 can mark a transaction.
        let is_own = |row: &&Vec<Value>| {
            Some(text_at(row, 0)) == database && text_at(row, 2).trim() == abandoned.trim()
        };
        let ids: Vec<_> = rows.iter().filter(is_own).map(|row| Value::string(text_at(row, 1))).collect();
        for id in &ids {
            self.commit(&format!("TERMINATE TRANSACTIONS {id}"))?;
        }
        self.abandoned.take_if(|_| ids.is_empty());
        Ok(!ids.is_empty())
    }

    fn version(&mut self) -> Stored<String> {
        let product = if self.is_memgraph { "Memgraph" } else { "Neo4j" };
        let version = self.components()?.into_iter().find(|(name, _)| name.contains(product));
        Ok(version.map(|(_, version)| one_line(&version)).unwrap_or_default())
    }

    fn load(&mut self, graph: &Graph) -> Stored {
        self.clear()?;
        self.loaded = graph.clone();
        for (number, index) in self.loaded.indexes.clone().iter().enumerate() {
            self.commit(&self.index_statement(number, index, true))?;
        }
        if !self.loaded.indexes.is_empty() && !self.is_memgraph {
            self.commit("CALL db.awaitIndexes(50)")?;
        }
        let Some(creation) = graph.creation() else { return Ok(()) };
        // In a transaction of its own making, since the driver would retry any other.
        let deadline = Instant::now() + HOUSEKEEPING;
        self.transport.begin(deadline)?;
        self.fetch(&creation, deadline)?;
        let stored = self.read_back(deadline)?;
        self.transport.end(true, deadline)?;
        if stored.nodes.len() <= graph.nodes.len() {
            self.loaded = Graph { indexes: self.loaded.indexes.clone(), ..stored };
        }
        Ok(())
    }

    fn graph(&mut self) -> Stored<Graph> {
        Ok(self.rolled_back("RETURN 1 AS one", HOUSEKEEPING, true)?.graph.unwrap_or_default())
    }

    fn run(&mut self, text: &str, _columns: &[Name], writes: bool) -> Observed {
        let outcome = self.rolled_back(text, self.options.timeout, writes)?;
        // The commit that had to fail went through.
        if outcome.graph.as_ref().is_some_and(Graph::is_dangling) {
            let changed = Graph { indexes: self.loaded.indexes.clone(), ..self.graph()? };
            let original = std::mem::replace(&mut self.loaded, changed);
            self.load(&original)?;
        }
        Ok(outcome)
    }

    fn clear(&mut self) -> Stored {
        let present = self.graph()?;
        if !present.nodes.is_empty() {
            if isomorphic(&present, &self.loaded) != Some(true) {
                return Err(unavailable(
                    "the database holds data that rd2 did not load, so nothing was removed",
                ));
            }
            let ids: Vec<Id> = present.nodes.keys().copied().collect();
            self.commit(&format!("MATCH (n) WHERE id(n) IN {ids:?} DETACH DELETE n"))?;
        }
        for (number, index) in std::mem::take(&mut self.loaded).indexes.iter().enumerate() {
            self.commit(&self.index_statement(number, index, false))?;
        }
        Ok(())
    }
}
