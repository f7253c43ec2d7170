//! From an entry of `endpoints.toml` to the checked settings of a store.

use std::sync::Arc;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use url::Url;

use super::age::Age;
use super::connection::{Connection, Options, Stored};
use super::database::Database;
use super::falkordb::FalkorDb;
use crate::language::StoreUse;
use crate::server::{ConfigError, Entry, Launch, Secrets, StoreInfo, authorities, login, secret};

type Connect = Arc<dyn Fn(Options) -> Stored<Box<dyn Connection>> + Send + Sync>;

#[derive(Clone, Copy, PartialEq)]
enum Protocol {
    Bolt,
    Resp,
    Postgres,
}

/// The first of a protocol is taken for a URL without a kind.
const KINDS: [(&str, Protocol); 4] = [
    ("neo4j", Protocol::Bolt),
    ("bolt", Protocol::Bolt),
    ("falkordb", Protocol::Resp),
    ("age", Protocol::Postgres),
];

const KEYS: &str = "kind engine version enabled scratch updates timeout max_answer url username username_env \
    password password_env start stop start_env start_timeout wait database planner runtime indexes";

#[derive(Clone)]
pub struct StoreConfig {
    pub info: StoreInfo,
    pub(super) options: Options,
    pub(super) connect: Connect,
    /// Whether the server has one graph, which all leases share.
    pub(super) has_one_graph: bool,
    pub(super) has_nameless_columns: bool,
    pub(super) launch: Option<Launch>,
    pub(super) secrets: Secrets,
    /// For a lost server that rd2 cannot start.
    pub(super) wait: Duration,
    /// Goes before each tested query, and chooses the planner and the runtime.
    pub(super) prefix: String,
    pub(super) indexes: bool,
    pub(super) updates: bool,
    pub(super) probes_features: bool,
}

impl Protocol {
    fn of(url: &Url) -> Option<Protocol> {
        match url.scheme() {
            "bolt" | "bolt+s" | "bolt+ssc" | "neo4j" | "neo4j+s" | "neo4j+ssc" => Some(Protocol::Bolt),
            "redis" | "rediss" => Some(Protocol::Resp),
            "postgres" | "postgresql" => Some(Protocol::Postgres),
            _ => None,
        }
    }

    fn example(self) -> (&'static str, u16) {
        match self {
            Protocol::Bolt => ("bolt://localhost:7687", 7687),
            Protocol::Resp => ("redis://localhost:6379", 6379),
            Protocol::Postgres => ("postgresql://localhost:5432/DATABASE", 5432),
        }
    }

    fn connect(self) -> Connect {
        Arc::new(move |options| -> Stored<Box<dyn Connection>> {
            Ok(match self {
                Protocol::Bolt => Box::new(Database::connect(options)?),
                Protocol::Resp => Box::new(FalkorDb::connect(options)?),
                Protocol::Postgres => Box::new(Age::connect(options)?),
            })
        })
    }
}

fn kind_of(entry: &Entry) -> Option<(&'static str, Protocol)> {
    if let Some(kind) = entry.text("kind").ok()? {
        return KINDS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(kind.trim()));
    }
    let protocol = Protocol::of(&Url::parse(entry.text("url").ok()??.trim()).ok()?)?;
    KINDS.into_iter().find(|(_, own)| *own == protocol)
}

pub fn is_cypher_store(entry: &Entry) -> bool {
    kind_of(entry).is_some()
}

impl StoreConfig {
    pub fn read(entry: &Entry, wanted_for: StoreUse) -> Result<StoreConfig, ConfigError> {
        let (kind, protocol) = kind_of(entry)
            .ok_or_else(|| entry.error("kind", "it needs a `kind`: neo4j, bolt, falkordb or age"))?;
        entry.only_keys(&format!("a store of kind {kind}"), |key| match key {
            "planner" | "runtime" => kind == "neo4j",
            "database" | "ca_file" => protocol == Protocol::Bolt,
            _ => KEYS.split(' ').any(|own| own == key),
        })?;
        if protocol == Protocol::Bolt && entry.flag("scratch")? != Some(true) {
            let problem = "rd2 fills and empties its whole database, so it needs `scratch = true` in \
                endpoints.toml. Even then a database that holds anything is refused";
            return Err(entry.error("scratch", problem));
        }
        let mut options = options(entry, kind, protocol)?;
        if let StoreUse::Comparison { is_loaded, timeout } = wanted_for {
            if !is_loaded {
                return Err(
                    entry.error("url", "rd2 asks it only about a graph that it has loaded. Add --data")
                );
            }
            options.timeout = timeout.unwrap_or(options.timeout);
        }
        let launch = Launch::read(entry)?;
        if launch.as_ref().is_some_and(|launch| launch.offline.is_some()) {
            return Err(entry.error("start", "its `start` cannot take {data}; rd2 loads it with Cypher"));
        }
        let mut secrets = Secrets::default();
        options.password.iter().for_each(|password| secrets.add(password));
        entry.table("start_env")?.iter().for_each(|(name, value)| secrets.add_if_named_so(name, value));
        let own_engine = if kind == "bolt" { &entry.name } else { kind };
        let info = StoreInfo {
            name: entry.name.clone(),
            kind: kind.to_owned(),
            engine: entry.text("engine")?.unwrap_or_else(|| own_engine.to_owned()),
            version: entry.text("version")?,
            query_url: Some(options.url.to_string()),
            ..StoreInfo::default()
        };
        Ok(StoreConfig {
            has_one_graph: protocol == Protocol::Bolt,
            has_nameless_columns: protocol == Protocol::Postgres,
            launch,
            secrets,
            wait: entry.duration("wait")?.unwrap_or(Duration::from_secs(60)),
            prefix: prefix(entry)?,
            indexes: entry.flag("indexes")?.unwrap_or(true),
            updates: entry.flag("updates")?.unwrap_or(true),
            probes_features: matches!(wanted_for, StoreUse::Campaign),
            ..StoreConfig::new(info, options, protocol.connect())
        })
    }

    /// A server that rd2 does not start, with a graph for each lease.
    pub fn new(info: StoreInfo, options: Options, connect: Connect) -> StoreConfig {
        StoreConfig {
            info,
            options,
            connect,
            has_one_graph: false,
            has_nameless_columns: false,
            launch: None,
            secrets: Secrets::default(),
            wait: Duration::ZERO,
            prefix: String::new(),
            indexes: true,
            updates: true,
            probes_features: true,
        }
    }
}

/// The URL that it gives has no login, so it may be shown.
fn options(entry: &Entry, kind: &str, protocol: Protocol) -> Result<Options, ConfigError> {
    let (example, port) = protocol.example();
    let has_query_api = kind == "neo4j";
    let other = if has_query_api { " or http://localhost:7474" } else { "" };
    let invalid = || entry.error("url", format!("`url` must be like {example}{other}, without parameters"));
    let url = entry.text("url")?.and_then(|text| Url::parse(text.trim()).ok());
    let is_fit = |url: &Url| {
        let has_path = !url.path().trim_matches('/').is_empty();
        (Protocol::of(url) == Some(protocol) || has_query_api && matches!(url.scheme(), "http" | "https"))
            && (url.query(), url.fragment()) == (None, None)
            && (protocol == Protocol::Postgres || !has_path)
    };
    let given = url.filter(is_fit).ok_or_else(invalid)?;
    let refusal = match given.scheme() {
        "rediss" => Some("rd2 reaches FalkorDB without TLS. Give a redis:// URL, such as that of a tunnel"),
        scheme if scheme.ends_with("+ssc") => Some("rd2 checks certificates. Use bolt+s:// and a `ca_file`"),
        _ => None,
    };
    if let Some(why) = refusal {
        return Err(entry.error("url", why));
    }
    // `neo4j://` would follow the server's routing table to other hosts.
    let (scheme, port) =
        (given.scheme().replace("neo4j", "bolt"), given.port_or_known_default().unwrap_or(port));
    let host = given.host_str().ok_or_else(invalid)?;
    let url = Url::parse(&format!("{scheme}://{host}:{port}{}", given.path())).map_err(|_| invalid())?;
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let (username, password) = match login(entry) {
        // Redis can have a password and no users.
        Err(_) if protocol == Protocol::Resp && !entry.has("username") && !entry.has("username_env") => {
            (String::new(), secret(entry, "password")?.unwrap_or_default())
        }
        login => login?
            .unwrap_or_else(|| (decoded(given.username()), decoded(given.password().unwrap_or_default()))),
    };
    let ca_file = entry.text("ca_file")?.map(|file| entry.folder.join(file));
    if ca_file.is_some() && !matches!(url.scheme(), "bolt+s" | "https") {
        return Err(entry.error("ca_file", "`ca_file` needs a `url` with TLS, as bolt+s:// is"));
    }
    let usual = Options::new(url, String::new());
    Ok(Options {
        username: Some(username).filter(|it| !it.is_empty()),
        password: Some(password).filter(|it| !it.is_empty()),
        database: entry.text("database")?,
        authorities: ca_file.zip(Some(authorities(entry)?)),
        timeout: entry.duration("timeout")?.unwrap_or(usual.timeout),
        max_bytes: entry.size("max_answer")?.map_or(usual.max_bytes, |bytes| bytes as u64),
        ..usual
    })
}

fn prefix(entry: &Entry) -> Result<String, ConfigError> {
    let mut settings = String::new();
    for key in ["planner", "runtime"] {
        let Some(word) = entry.text(key)? else { continue };
        if word.is_empty() || !word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            return Err(entry.error(key, format!("`{key}` must be one word, as it follows `CYPHER {key}=`")));
        }
        settings += &format!("{key}={word} ");
    }
    Ok(if settings.is_empty() { settings } else { format!("CYPHER {settings}") })
}
