//! Statements over Bolt, for Neo4j and Memgraph.

use std::sync::Arc;
use std::time::Instant;

use neo4rs::{BoltMap, BoltNode, BoltPath, BoltType, ConfigBuilder, Error, Row, Txn};
use tokio::runtime::{Builder, Runtime};

use super::connection::{
    GRACE, HOUSEKEEPING, Options, Stored, timed_out, too_large, unavailable, unreadable,
};
use super::transport::{Transport, coded_error};
use crate::cypher::judge::{StoreError, StoreErrorKind as Kind};
use crate::cypher::syntax::{Answer, Id, Node, Path, Properties, Relationship, Value};

pub(super) struct Bolt {
    transaction: Option<Txn>,
    pool: Option<neo4rs::Graph>,
    runtime: Runtime,
    options: Options,
}

impl Bolt {
    pub fn new(options: Options) -> Stored<Bolt> {
        let runtime = Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(|error| options.error(Kind::Unavailable, error))?;
        Ok(Bolt { transaction: None, pool: None, runtime, options })
    }

    /// Closing the connection tells the server to stop a query that takes too long.
    fn within<T>(
        &mut self,
        deadline: Instant,
        work: impl AsyncFnOnce(&neo4rs::Graph, &mut Option<Txn>, &Options) -> Stored<T>,
    ) -> Stored<T> {
        let Bolt { transaction, pool, runtime, options } = self;
        runtime.block_on(async {
            let connected = pool.take().map_or_else(|| open(options), Ok)?;
            let result = tokio::time::timeout_at(deadline.into(), work(&connected, transaction, options))
                .await
                .unwrap_or_else(|_| Err(timed_out()));
            let kind = result.as_ref().err().map(|error| error.kind);
            transaction.take_if(|_| kind.is_some());
            if !matches!(kind, Some(Kind::Timeout | Kind::ConnectionLost | Kind::Limit | Kind::Internal)) {
                *pool = Some(connected);
            }
            result
        })
    }
}

impl Transport for Bolt {
    fn begin(&mut self, deadline: Instant) -> Stored {
        self.within(deadline, async |pool, transaction, options| {
            *transaction = Some(pool.start_txn().await.map_err(|error| classified(options, error))?);
            Ok(())
        })
    }

    fn fetch(&mut self, text: &str, deadline: Instant) -> Stored<Answer> {
        self.within(deadline, async |pool, transaction, options| {
            let failed = |error| classified(options, error);
            if let Some(transaction) = transaction {
                let mut rows = transaction.execute(text).await.map_err(failed)?;
                collect(async || rows.next(&mut *transaction).await, options).await
            } else {
                let mut rows = pool.execute(text).await.map_err(failed)?;
                collect(async || rows.next().await, options).await
            }
        })
    }

    fn end(&mut self, commits: bool, deadline: Instant) -> Stored {
        self.within(deadline, async |_, transaction, options| {
            let Some(transaction) = transaction.take() else { return Ok(()) };
            if commits { transaction.commit().await.map(drop) } else { transaction.rollback().await }
                .map_err(|error| classified(options, error))
        })
    }
}

fn open(options: &Options) -> Stored<neo4rs::Graph> {
    // `neo4j://` would follow the server's routing table to other hosts.
    if !matches!(options.url.scheme(), "bolt" | "bolt+s") {
        return Err(unavailable("the URL of a Bolt server begins with bolt:// or bolt+s://"));
    }
    let mut config = ConfigBuilder::new()
        .uri(options.url.as_str())
        .user(options.username.clone().unwrap_or_default())
        .password(options.password.clone().unwrap_or_default())
        .max_connections(1)
        .fetch_size(1000)
        .connection_timeout(options.timeout.max(HOUSEKEEPING) + GRACE);
    if let Some(database) = &options.database {
        config = config.db(database.as_str());
    }
    if let Some((file, _)) = &options.authorities {
        config = config.with_client_certificate(file);
    }
    config.build().and_then(neo4rs::Graph::connect).map_err(|error| options.error(Kind::Unavailable, error))
}

fn classified(options: &Options, error: Error) -> StoreError {
    match error {
        Error::Neo4j(error) => coded_error(options, error.code(), error.message()),
        Error::AuthenticationError(_) | Error::UnsupportedVersion(..) | Error::ProtocolMismatch(_) => {
            options.error(Kind::Unavailable, error)
        }
        Error::UnknownType(_) | Error::DeserializationError(_) => unreadable(),
        _ => options.error(Kind::ConnectionLost, error),
    }
}

/// The driver gives rows as maps, so the columns are sorted by name, and an empty answer has none.
async fn collect(
    mut next: impl AsyncFnMut() -> Result<Option<Row>, Error>,
    options: &Options,
) -> Stored<Answer> {
    let (mut answer, mut bytes) = (Answer::default(), 0);
    while let Some(row) = next().await.map_err(|error| classified(options, error))? {
        if answer.rows.is_empty() {
            answer.columns = row.keys().into_iter().map(|key| key.value.as_str().into()).collect();
            answer.columns.sort();
        }
        let cells = answer.columns.iter().map(|name| value(&row.get::<BoltType>(name).ok()?, &mut bytes));
        answer.rows.push(cells.collect::<Option<_>>().ok_or_else(unreadable)?);
        if answer.rows.len() > options.max_rows || bytes > options.max_bytes {
            return Err(too_large());
        }
    }
    Ok(answer)
}

fn properties(map: &BoltMap, bytes: &mut u64) -> Option<Properties> {
    map.value.iter().map(|(key, item)| Some((key.value.as_str().into(), value(item, bytes)?))).collect()
}

fn node(node: &BoltNode, bytes: &mut u64) -> Option<Arc<Node>> {
    let labels = node.labels.value.iter().map(|label| {
        if let BoltType::String(label) = label { Some(label.value.as_str().into()) } else { None }
    });
    Some(Arc::new(Node {
        id: node.id.value as Id,
        labels: labels.collect::<Option<_>>()?,
        properties: properties(&node.properties, bytes)?,
    }))
}

/// The indices alternate between a relationship, counted from 1 and negative if it points back, and a node.
fn path(path: &BoltPath, bytes: &mut u64) -> Option<Path> {
    let (nodes, unbound) = (path.nodes(), path.rels());
    let mut walked = Path { nodes: vec![node(nodes.first()?, bytes)?], relationships: Vec::new() };
    for pair in path.indices().chunks_exact(2) {
        let relationship = unbound.get((pair[0].value.unsigned_abs() as usize).checked_sub(1)?)?;
        let (from, to) =
            (walked.nodes.last()?.id, node(nodes.get(usize::try_from(pair[1].value).ok()?)?, bytes)?);
        let (start, end) = if pair[0].value > 0 { (from, to.id) } else { (to.id, from) };
        let (id, label) = (relationship.id.value as Id, relationship.typ.value.as_str().into());
        walked.relationships.push(Arc::new(Relationship {
            id,
            label,
            start,
            end,
            properties: properties(&relationship.properties, bytes)?,
        }));
        walked.nodes.push(to);
    }
    Some(walked)
}

/// Adds about its size to `bytes`.
fn value(given: &BoltType, bytes: &mut u64) -> Option<Value> {
    *bytes += 8 + if let BoltType::String(text) = given { text.value.len() as u64 } else { 0 };
    Some(match given {
        BoltType::Null(_) => Value::Null,
        BoltType::Boolean(truth) => Value::Boolean(truth.value),
        BoltType::Integer(number) => Value::Integer(number.value),
        BoltType::Float(number) => Value::Float(number.value),
        BoltType::String(text) => Value::string(text.value.as_str()),
        BoltType::List(items) => {
            Value::List(items.value.iter().map(|item| value(item, bytes)).collect::<Option<_>>()?)
        }
        BoltType::Map(map) => Value::Map(Arc::new(properties(map, bytes)?)),
        BoltType::Node(own) => Value::Node(node(own, bytes)?),
        BoltType::Relation(r) => Value::Relationship(Arc::new(Relationship {
            id: r.id.value as Id,
            label: r.typ.value.as_str().into(),
            start: r.start_node_id.value as Id,
            end: r.end_node_id.value as Id,
            properties: properties(&r.properties, bytes)?,
        })),
        BoltType::Path(own) => Value::Path(Arc::new(path(own, bytes)?)),
        _ => return None,
    })
}
