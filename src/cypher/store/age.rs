//! Apache AGE over PostgreSQL's protocol, in one graph that rd2 creates. A tested query is rolled back.

use std::error::Error as _;
use std::pin::pin;
use std::time::Duration;

use futures_util::StreamExt;
use tokio::runtime::{Builder, Runtime};
use tokio_postgres::{Client, Config, Error, NoTls, SimpleQueryMessage};

use super::agtype::read_agtype;
use super::connection::{
    ALL_NODES, ALL_RELATIONSHIPS, Connection, GRACE, HOUSEKEEPING, Options, Stored, graph_of, kind_by_phrase,
    timed_out, too_large, unavailable, unreadable,
};
use crate::cypher::judge::{Observed, StoreError, StoreErrorKind as Kind};
use crate::cypher::referee::Outcome;
use crate::cypher::syntax::{Answer, Clause, Graph, Item, Name, Query, Value, digest};
use crate::text::one_line;

type Cells = Vec<Vec<Option<String>>>;

/// XX000 is the code of any error that was given none, which AGE also uses for faults of the query.
const OWN_FAULTS: &[(Kind, &str)] = &[(
    Kind::Internal,
    "unexpected|unrecognized|unknown|invalid|failed|could not|corrupt|not found|no relation|stale|missing",
)];

/// From PostgreSQL's own catalogue, since an ordinary login may not read AGE's.
const GRAPHS: &str =
    "FROM pg_namespace n JOIN pg_class c ON c.relnamespace = n.oid WHERE c.relname = '_ag_label_vertex'";

pub struct Age {
    client: Option<Client>,
    runtime: Runtime,
    options: Options,
    has_graph: bool,
}

/// The text in dollar quotes, whose tag it does not hold. AGE takes a query in no other form.
pub fn dollar_quoted(text: &str) -> String {
    let mut tag = String::from("$rd2");
    // Without its last `$`, since the closing quote could supply that.
    while text.contains(&tag) {
        tag = format!("$rd2_{:x}", digest((&tag, text)));
    }
    format!("{tag}${text}{tag}$")
}

/// With the columns in place of `RETURN *`; `None` if it has none. AGE's columns have no names, and it puts
/// those of a star in an order of its own.
pub fn without_star(query: &Query, columns: &[Name]) -> Option<Query> {
    let mut spelled = query.clone();
    for clause in spelled.branches.iter_mut().filter_map(|branch| branch.last_mut()) {
        if let Clause::Return(projection) = clause
            && std::mem::take(&mut projection.star)
        {
            let given = |name: &Name| projection.items.iter().find(|item| item.name == *name).cloned();
            projection.items =
                columns.iter().map(|it| given(it).unwrap_or_else(|| Item::variable(it))).collect();
        }
    }
    (spelled != *query).then_some(spelled)
}

impl Age {
    /// Fails, without any change, if the database lacks the extension or has a schema with the graph's name.
    pub fn connect(options: Options) -> Stored<Age> {
        let name = options.own_graph()?.to_owned();
        let runtime = Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(|error| options.error(Kind::Unavailable, error))?;
        let mut age = Age { client: None, runtime, options, has_graph: false };
        age.version()?;
        if age.sql("SELECT 1 WHERE has_schema_privilege('ag_catalog', 'USAGE')", HOUSEKEEPING)?.is_empty() {
            return Err(unavailable("the login needs USAGE on the schema ag_catalog"));
        }
        let taken = age.sql(&format!("SELECT 1 FROM pg_namespace WHERE nspname = '{name}'"), HOUSEKEEPING)?;
        if taken.is_empty() {
            Ok(age)
        } else {
            Err(unavailable(&format!("the database already has a schema {name}")))
        }
    }

    fn sql(&mut self, statement: &str, timeout: Duration) -> Stored<Cells> {
        let Age { client, runtime, options, .. } = self;
        let work = async {
            let connected = match client.take() {
                Some(connected) => connected,
                None => open(options).await?,
            };
            let result = fetch(&connected, statement, options).await;
            if !result.as_ref().is_err_and(|error| matches!(error.kind, Kind::ConnectionLost | Kind::Limit)) {
                *client = Some(connected);
            }
            result
        };
        runtime.block_on(async {
            tokio::time::timeout(timeout + GRACE, work).await.unwrap_or_else(|_| Err(timed_out()))
        })
    }

    fn cypher(&mut self, text: &str, columns: &[Name], timeout: Duration) -> Stored<Answer> {
        // A query without RETURN is still declared with one column.
        let declared: Vec<String> =
            (0..columns.len().max(1)).map(|number| format!("c{number} agtype")).collect();
        let statement = format!(
            "SELECT * FROM cypher('{}', {}) AS ({})",
            self.options.graph,
            dollar_quoted(text),
            declared.join(", ")
        );
        let row = |row: Vec<Option<String>>| {
            row.into_iter()
                .map(|cell| cell.map_or(Some(Value::Null), |text| read_agtype(&text)))
                .collect::<Option<_>>()
        };
        let rows = self.sql(&statement, timeout)?.into_iter().filter(|_| !columns.is_empty()).map(row);
        Ok(Answer { columns: columns.to_vec(), rows: rows.collect::<Option<_>>().ok_or_else(unreadable)? })
    }
}

impl Connection for Age {
    fn set_timeout(&mut self, timeout: Duration) {
        self.options.timeout = timeout;
    }

    /// The server goes on after its client has left, if the query does not heed `statement_timeout`.
    fn is_still_running(&mut self) -> Stored<bool> {
        let statement = format!(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = '{}' \
             AND usename = session_user AND state <> 'idle' AND pid <> pg_backend_pid()",
            self.options.graph
        );
        Ok(!self.sql(&statement, HOUSEKEEPING)?.is_empty())
    }

    fn graph_names(&mut self) -> Stored<Vec<String>> {
        Ok(self
            .sql(&format!("SELECT nspname {GRAPHS}"), HOUSEKEEPING)?
            .into_iter()
            .flatten()
            .flatten()
            .collect())
    }

    fn drop_graph(&mut self, name: &str) -> Stored {
        let statement =
            format!("SELECT drop_graph(nspname, true) {GRAPHS} AND nspname = {}", dollar_quoted(name));
        self.sql(&statement, HOUSEKEEPING).map(drop)
    }

    fn version(&mut self) -> Stored<String> {
        let rows = self.sql("SELECT extversion FROM pg_extension WHERE extname = 'age'", HOUSEKEEPING)?;
        rows.into_iter()
            .flatten()
            .flatten()
            .next()
            .map(|version| one_line(&version))
            .ok_or_else(|| unavailable("the database lacks the extension age"))
    }

    /// AGE has no indexes in Cypher, so none are made.
    fn load(&mut self, graph: &Graph) -> Stored {
        if graph.nodes.values().any(|node| node.labels.len() > 1) {
            return Err(StoreError::new(Kind::Unsupported, "a node has several labels"));
        }
        self.clear()?;
        // Before it is made, since a crash can lose the reply and keep the graph.
        self.has_graph = true;
        self.sql(&format!("SELECT create_graph('{}')", self.options.graph), HOUSEKEEPING)?;
        graph.creation().map_or(Ok(()), |creation| self.cypher(&creation, &[], HOUSEKEEPING).map(drop))
    }

    fn graph(&mut self) -> Stored<Graph> {
        let column = ["e".into()];
        Ok(graph_of([
            self.cypher(ALL_NODES, &column, HOUSEKEEPING)?,
            self.cypher(ALL_RELATIONSHIPS, &column, HOUSEKEEPING)?,
        ]))
    }

    fn run(&mut self, text: &str, columns: &[Name], writes: bool) -> Observed {
        if !self.has_graph {
            self.load(&Graph::default())?;
        }
        let timeout = self.options.timeout;
        self.sql(
            &format!("BEGIN; SET LOCAL statement_timeout = {}", timeout.as_millis().max(1)),
            HOUSEKEEPING,
        )?;
        let outcome = self
            .cypher(text, columns, timeout)
            .and_then(|answer| Ok(Outcome { answer, graph: writes.then(|| self.graph()).transpose()? }));
        // A connection that was dropped has been rolled back by the server.
        if self.client.is_some() {
            self.sql("ROLLBACK", HOUSEKEEPING)?;
        }
        outcome
    }

    fn clear(&mut self) -> Stored {
        if self.has_graph {
            self.drop_graph(&self.options.graph.clone())?;
        }
        self.has_graph = false;
        Ok(())
    }
}

async fn open(options: &Options) -> Stored<Client> {
    let mut config: Config = options
        .url
        .as_str()
        .parse()
        .map_err(|_| unavailable("the URL of an AGE server is postgresql://HOST:PORT/DATABASE"))?;
    if config.get_hosts().is_empty() {
        return Err(unavailable("the URL has no host"));
    }
    if let Some(name) = &options.username {
        config.user(name);
    }
    if let Some(password) = &options.password {
        config.password(password);
    }
    config.application_name(&options.graph);
    let (client, connection) = config.connect(NoTls).await.map_err(|error| {
        let is_lost = error.is_closed() || error.source().is_some_and(|it| it.is::<std::io::Error>());
        match error.as_db_error() {
            None if !is_lost => options.error(Kind::Unavailable, with_cause(&error)),
            _ => classified(options, error),
        }
    })?;
    tokio::spawn(connection);
    // This loads the library for any login, which LOAD does only for a superuser. `connect` says why it fails.
    drop(client.batch_execute("SELECT 'null'::ag_catalog.agtype").await);
    client.batch_execute("SET search_path = ag_catalog").await.map_err(|error| classified(options, error))?;
    Ok(client)
}

async fn fetch(client: &Client, statement: &str, options: &Options) -> Stored<Cells> {
    let mut messages =
        pin!(client.simple_query_raw(statement).await.map_err(|error| classified(options, error))?);
    let (mut rows, mut bytes) = (Cells::new(), 0);
    while let Some(message) = messages.next().await {
        let SimpleQueryMessage::Row(row) = message.map_err(|error| classified(options, error))? else {
            continue;
        };
        let cells = (0..row.len())
            .map(|column| Ok(row.try_get(column).map_err(|_| unreadable())?.map(str::to_owned)))
            .collect::<Stored<Vec<_>>>()?;
        bytes += cells.iter().flatten().map(|cell| cell.len() as u64).sum::<u64>();
        rows.push(cells);
        if rows.len() > options.max_rows || bytes > options.max_bytes {
            return Err(too_large());
        }
    }
    Ok(rows)
}

fn with_cause(error: &Error) -> String {
    error.source().map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}"))
}

/// By SQLSTATE.
fn classified(options: &Options, error: Error) -> StoreError {
    let Some(error) = error.as_db_error() else {
        return options.error(Kind::ConnectionLost, with_cause(&error));
    };
    let code = error.code().code();
    let kind = match (code, code.get(..2).unwrap_or_default()) {
        ("57014", _) => Kind::Timeout,
        (_, "08" | "57") => Kind::ConnectionLost,
        ("42501", _) | (_, "28" | "3D") => Kind::Unavailable,
        (_, "53" | "54") => Kind::Limit,
        ("42883", _) | (_, "0A") => Kind::Unsupported,
        ("42804" | "42846", _) => Kind::Type,
        (_, "42") => Kind::Syntax,
        ("22003" | "22012", _) => Kind::Arithmetic,
        ("XX000", _) => kind_by_phrase(error.message(), OWN_FAULTS).unwrap_or(Kind::Runtime),
        (_, "XX") => Kind::Internal,
        _ => Kind::Runtime,
    };
    // A message names its finding, so it must be the same in every run.
    options.error(kind, format!("{code}: {}", error.message().replace(&options.graph, "GRAPH")))
}
