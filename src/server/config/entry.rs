//! The settings of one store as they were written, each with its place for messages.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;
use std::time::Duration;

use toml::Value;

use super::error::{ConfigError, suggest};

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Flag,
    Text,
    /// One text, a list of them, or `false` for none.
    Texts,
    Table,
    Count,
    Statuses,
    Duration,
    Size,
}

const OF_EVERY_STORE: &[(Type, &[&str])] = &[
    (Type::Text, &["kind", "engine", "version"]),
    (Type::Flag, &["enabled", "optimizer", "scratch", "updates", "matches_by_value"]),
    (Type::Duration, &["timeout"]),
    (Type::Size, &["max_answer"]),
];

const OF_SERVERS: &[(Type, &[&str])] = &[
    (Type::Text, &["url", "server", "server_before", "results", "blank_node_prefix", "ca_file"]),
    (Type::Text, &["auth", "username", "username_env", "password", "password_env", "token", "token_env"]),
    (Type::Text, &["version_url", "version_after", "repository_type", "repository_url", "list_url"]),
    (Type::Text, &["create_request", "create_type", "create_body", "delete_request"]),
    (Type::Flag, &["read_only", "create"]),
    (Type::Texts, &["query", "update", "graph_store", "send", "start", "stop", "recognise", "url_endings"]),
    (Type::Texts, &["timeout_signs", "limit_signs", "licence_signs", "partial_headers", "system_graphs"]),
    (Type::Table, &["headers", "headers_env", "params", "query_params", "update_params", "start_env"]),
    (Type::Count, &["retries", "max_rows", "batch"]),
    (Type::Duration, &["start_timeout", "wait", "max_timeout"]),
];

const OF_COMMANDS: &[(Type, &[&str])] = &[
    (Type::Texts, &["run", "run_graph", "run_update", "serve"]),
    (Type::Table, &["env"]),
    (Type::Statuses, &["crash_statuses"]),
];

const OF_SERVERS_AND_COMMANDS: &[(Type, &[&str])] =
    &[(Type::Texts, &["load"]), (Type::Text, &["data_format"]), (Type::Count, &["concurrency"])];

const OF_PROPERTY_GRAPHS: &[(Type, &[&str])] =
    &[(Type::Text, &["database", "planner", "runtime"]), (Type::Flag, &["indexes"])];

/// How rd2 reaches a store, which decides the keys that it has.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Embedded,
    Command,
    Server,
}

fn keys(groups: &'static [(Type, &[&str])]) -> impl Iterator<Item = (&'static str, Type)> {
    groups.iter().flat_map(|(kind, keys)| keys.iter().map(move |key| (*key, *kind)))
}

#[derive(Clone)]
pub struct Entry {
    pub name: String,
    /// The file and line of its heading, or the flag that made it.
    origin: String,
    /// What its paths are relative to.
    pub folder: PathBuf,
    /// Its file, if rd2 found that by itself.
    pub unnamed_file: Option<PathBuf>,
    /// Whether it is built in, so that its server is rd2's to start.
    pub is_recipe: bool,
    /// Whether it takes part only because no file and no `--store` names others.
    pub is_default: bool,
    settings: BTreeMap<&'static str, (Value, String)>,
}

impl Entry {
    pub fn new(name: &str, origin: String, folder: PathBuf) -> Result<Self, ConfigError> {
        // The name goes into file names and comma-separated lists.
        let is_plain = |c: char| c.is_alphanumeric() || "-_.+@".contains(c);
        if !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_plain) || name.len() > 100 {
            return Err(ConfigError(format!(
                "{origin}: `{}` cannot name a store. Start with a letter or digit, and use only those and - _ . + @",
                name.escape_debug()
            )));
        }
        Ok(Entry {
            name: name.to_owned(),
            origin,
            folder,
            unnamed_file: None,
            is_recipe: false,
            is_default: false,
            settings: BTreeMap::new(),
        })
    }

    /// Checks the key and the type of its value. `origin` is `None` for the entry's own.
    pub fn set(
        &mut self,
        key: &str,
        value: impl Into<Value>,
        origin: Option<String>,
    ) -> Result<(), ConfigError> {
        let origin = origin.unwrap_or_else(|| self.origin.clone());
        let all = || {
            [OF_EVERY_STORE, OF_SERVERS, OF_COMMANDS, OF_SERVERS_AND_COMMANDS, OF_PROPERTY_GRAPHS]
                .into_iter()
                .flat_map(keys)
        };
        let Some((key, kind)) = all().find(|(known, _)| *known == key) else {
            let hint = suggest(key, &all().map(|(key, _)| key).collect::<Vec<_>>());
            let (key, name) = (key.escape_debug(), &self.name);
            return Err(ConfigError(format!("{origin}: store `{name}`: unknown key `{key}`. {hint}")));
        };
        self.settings.insert(key, (value.into(), origin));
        match kind {
            Type::Flag => self.flag(key).map(drop),
            Type::Text => self.text(key).map(drop),
            Type::Texts => self.texts(key).map(drop),
            Type::Table => self.table(key).map(drop),
            Type::Count => self.count(key).map(drop),
            Type::Statuses => self.statuses(key).map(drop),
            Type::Duration => self.duration(key).map(drop),
            Type::Size => self.size(key).map(drop),
        }
    }

    /// These settings, and the preset's where they are silent. Tables are merged.
    pub fn over(&self, preset: &Entry) -> Entry {
        let mut applied = self.clone();
        for (key, (preset, _)) in &preset.settings {
            let (value, _) =
                applied.settings.entry(key).or_insert_with(|| (preset.clone(), self.origin.clone()));
            if let (Value::Table(table), Value::Table(preset)) = (value, preset) {
                for (key, value) in preset {
                    table.entry(key).or_insert(value.clone());
                }
            }
        }
        applied
    }

    /// Takes over what `other` forbids.
    pub fn keep_protections_of(&mut self, other: &Entry) {
        for (key, protecting) in
            [("read_only", true), ("updates", false), ("create", false), ("scratch", false)]
        {
            if let Some(setting) = other.settings.get(key).filter(|it| it.0.as_bool() == Some(protecting)) {
                self.settings.insert(key, setting.clone());
            }
        }
        // It keeps the password from travelling in the clear.
        let is_digest =
            |auth: &Value| auth.as_str().is_some_and(|it| it.trim().eq_ignore_ascii_case("digest"));
        if let Some(setting) = other.settings.get("auth").filter(|it| is_digest(&it.0)) {
            self.settings.insert("auth", setting.clone());
        }
    }

    pub fn only_keys_of(&self, reach: Reach) -> Result<(), ConfigError> {
        let (store, foreign): (_, &[_]) = match reach {
            Reach::Embedded => ("an embedded store", &[OF_SERVERS, OF_COMMANDS, OF_SERVERS_AND_COMMANDS]),
            Reach::Command => ("a command", &[OF_SERVERS]),
            Reach::Server => ("a server", &[OF_COMMANDS]),
        };
        if reach != Reach::Embedded && self.has("optimizer") {
            return Err(self.error("optimizer", "only an embedded store has `optimizer`. Remove it"));
        }
        let is_in = |groups, key: &str| keys(groups).any(|(own, _)| own == key);
        self.only_keys(store, |key| {
            !is_in(OF_PROPERTY_GRAPHS, key) && !foreign.iter().any(|it| is_in(it, key))
        })
    }

    /// `store` says what it is, as in "a server".
    pub fn only_keys(&self, store: &str, has: impl Fn(&str) -> bool) -> Result<(), ConfigError> {
        match self.settings.keys().find(|key| !has(key)) {
            Some(key) => Err(self.error(key, format!("{store} has no `{key}`. Remove it, or change `kind`"))),
            None => Ok(()),
        }
    }

    /// At the line of `key`, or else of the heading.
    pub fn error(&self, key: &str, problem: impl Display) -> ConfigError {
        let origin = self.settings.get(key).map_or(&self.origin, |(_, origin)| origin);
        ConfigError(format!("{origin}: store `{}`: {problem}", self.name))
    }

    pub fn has(&self, key: &str) -> bool {
        self.settings.contains_key(key)
    }

    /// The message never shows the value, which may be a secret.
    fn get<T>(
        &self,
        key: &str,
        wanted: &str,
        read: impl Fn(&Value) -> Option<T>,
    ) -> Result<Option<T>, ConfigError> {
        let Some((value, _)) = self.settings.get(key) else { return Ok(None) };
        read(value).map(Some).ok_or_else(|| self.error(key, format!("`{key}` must be {wanted}")))
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>, ConfigError> {
        self.get(key, "true or false, without quotes", Value::as_bool)
    }

    pub fn text(&self, key: &str) -> Result<Option<String>, ConfigError> {
        self.get(key, "a text in quotes", |value| value.as_str().map(str::to_owned))
    }

    pub fn texts(&self, key: &str) -> Result<Vec<String>, ConfigError> {
        let texts = self.get(key, "a text in quotes, a list of them, or false", |value| match value {
            Value::String(text) => Some(vec![text.clone()]),
            Value::Array(list) => list.iter().map(|text| text.as_str().map(str::to_owned)).collect(),
            Value::Boolean(false) => Some(Vec::new()),
            _ => None,
        });
        Ok(texts?.unwrap_or_default())
    }

    /// Of a command line, or as they are listed.
    pub fn words(&self, key: &str) -> Result<Vec<String>, ConfigError> {
        match self.settings.get(key) {
            Some((Value::String(line), _)) => shlex::split(line)
                .ok_or_else(|| self.error(key, format!("`{key}` has a quote that is not closed"))),
            _ => self.texts(key),
        }
    }

    pub fn statuses(&self, key: &str) -> Result<Option<Vec<u8>>, ConfigError> {
        let status = |value: &Value| u8::try_from(value.as_integer()?).ok().filter(|status| *status > 0);
        self.get(key, "a list of exit statuses from 1 to 255", |list| {
            list.as_array()?.iter().map(status).collect()
        })
    }

    /// A value of `""` takes a preset's entry away.
    pub fn table(&self, key: &str) -> Result<Vec<(String, String)>, ConfigError> {
        let pairs = self.get(key, "a table such as { name = \"value\" }", |value| {
            let text = |value: &Value| match value {
                Value::String(text) => Some(text.clone()),
                Value::Integer(number) => Some(number.to_string()),
                Value::Boolean(flag) => Some(flag.to_string()),
                _ => None,
            };
            value
                .as_table()?
                .iter()
                .map(|(name, value)| Some((name.clone(), text(value)?)))
                .collect::<Option<Vec<_>>>()
        });
        Ok(pairs?.into_iter().flatten().filter(|(_, value)| !value.is_empty()).collect())
    }

    pub fn count(&self, key: &str) -> Result<Option<usize>, ConfigError> {
        let least = i64::from(key != "retries");
        self.get(key, &format!("a whole number from {least} up"), |value| {
            value
                .as_integer()
                .or_else(|| value.as_str()?.trim().parse().ok())
                .filter(|count| *count >= least)?
                .try_into()
                .ok()
        })
    }

    pub fn duration(&self, key: &str) -> Result<Option<Duration>, ConfigError> {
        self.get(key, "a time above zero, such as \"500ms\", \"30s\" or a number of seconds", |value| {
            let seconds = |seconds| Duration::try_from_secs_f64(seconds).ok();
            let time = match value {
                Value::String(text) => text
                    .trim()
                    .parse()
                    .ok()
                    .and_then(seconds)
                    .or_else(|| humantime::parse_duration(text.trim()).ok()),
                Value::Integer(number) => seconds(*number as f64),
                other => seconds(other.as_float()?),
            };
            // A longer time would overflow the clock.
            time.filter(|time| !time.is_zero()).map(|time| time.min(Duration::from_secs(1 << 24)))
        })
    }

    pub fn size(&self, key: &str) -> Result<Option<usize>, ConfigError> {
        self.get(key, "a size above zero, such as \"64MB\" or a number of bytes", |value| {
            let text = value
                .as_str()
                .map(str::to_lowercase)
                .or(value.as_integer().map(|bytes| bytes.to_string()))?;
            // Every unit is a power of 1024, also `MB`, which `bytesize` would read as one of 1000.
            let stem = text.trim().trim_end_matches(['i', 'b']);
            let binary = if stem.ends_with(char::is_alphabetic) { "ib" } else { "" };
            let size: bytesize::ByteSize = format!("{stem}{binary}").parse().ok()?;
            usize::try_from(size.as_u64()).ok().filter(|bytes| *bytes > 0)
        })
    }

    /// One of `choices`, by its word.
    pub fn choose<T: Copy>(&self, key: &str, word: &str, choices: &[(&str, T)]) -> Result<T, ConfigError> {
        let chosen = choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(word.trim()));
        chosen.map(|(_, choice)| *choice).ok_or_else(|| {
            let words: Vec<&str> = choices.iter().map(|(word, _)| *word).collect();
            self.error(key, format!("unknown {key} `{}`. {}", word.escape_debug(), suggest(word, &words)))
        })
    }
}
