//! Picks the entries that the user asks for.

use std::io::Write;
use std::path::Path;

use indexmap::IndexSet;
use url::Url;

use super::entry::Entry;
use super::error::{ConfigError, suggest};
use super::login::is_loopback;
use super::recipes::{self, recipes};
use super::selection::{EndpointsFile, Selection};
use super::{file, flags};
use crate::server::excerpt::excerpt;

/// What `rd2 init` writes.
pub const TEMPLATE: &str = include_str!("template.toml");

const DEFAULT_FILE: &str = "endpoints.toml";

/// The stores that `selection` asks for, in the order of `--store`, or else of the file and the flags.
/// `url_endings` are those of the services of every kind of store.
pub fn select(selection: &Selection, url_endings: &[String]) -> Result<Vec<Entry>, ConfigError> {
    let (named, found) = match &selection.endpoints_file {
        EndpointsFile::InCurrentFolder => (None, default_file()),
        EndpointsFile::Named(path) => (Some(path.as_path()), None),
        EndpointsFile::BuiltIn => (None, None),
    };
    let path = named.or(found);
    let built_in = || file::parse(TEMPLATE, Path::new("the built-in stores"));
    let mut entries = path.map_or_else(built_in, file::read)?;
    for entry in &mut entries {
        entry.unnamed_file = found.map(|file| entry.folder.join(file));
        entry.is_default = path.is_none() && selection.only.is_empty();
    }
    let of_file = entries.clone();
    for mut flag in flags::entries(selection)? {
        for entry in &of_file {
            if entry.name == flag.name || share_a_dataset(entry, &flag, url_endings) {
                flag.keep_protections_of(entry);
            }
        }
        match entries.iter_mut().find(|entry| entry.name == flag.name) {
            Some(entry) => *entry = flag,
            None => entries.push(flag),
        }
    }
    if selection.only.is_empty() {
        let mut stores = Vec::new();
        for entry in &entries {
            if entry.flag("enabled")? != Some(false) {
                stores.push(entry.clone());
            }
        }
        if stores.is_empty() {
            let file = path.unwrap_or(Path::new(DEFAULT_FILE)).display();
            return Err(ConfigError(format!(
                "{file} enables no store. Add a table such as [stores.oxigraph] with kind = \"embedded\", \
                 or name a disabled store with --store"
            )));
        }
        return Ok(stores);
    }
    for spare in built_in()? {
        if entries.iter().all(|entry| entry.name != spare.name) {
            entries.push(spare);
        }
    }
    let mut stores: Vec<Entry> = Vec::new();
    for name in selection.only.iter().map(|name| name.trim()) {
        if stores.iter().any(|store| store.name == name) {
            continue;
        }
        let entry = match entries.iter().find(|entry| entry.name == name) {
            Some(entry) => Some(entry.clone()),
            None => recipes::entry(name)?,
        };
        let entry = entry.ok_or_else(|| {
            let place = match path {
                Some(path) => format!("{} has no store, and rd2 no recipe,", path.display()),
                None if selection.endpoints_file == EndpointsFile::BuiltIn => {
                    "there is no built-in store".into()
                }
                None => format!("there is no {DEFAULT_FILE} here, and no built-in store"),
            };
            let recipes = recipes();
            let names = entries.iter().map(|entry| &entry.name).chain(recipes.iter().map(|it| &it.name));
            let names: IndexSet<&str> = names.map(String::as_str).collect();
            ConfigError(format!(
                "--store: {place} `{}`. {}",
                name.escape_debug(),
                suggest(name, &Vec::from_iter(names))
            ))
        })?;
        stores.push(entry);
    }
    Ok(stores)
}

/// `./endpoints.toml`, unless it lies in a folder of results, which may have come from anybody.
fn default_file() -> Option<&'static Path> {
    let file = Some(Path::new(DEFAULT_FILE)).filter(|file| file.exists())?;
    let here = std::env::current_dir().ok()?;
    let holds_results = |folder: &Path| {
        let summary = std::fs::read(folder.join("summary.json")).unwrap_or_default();
        let summary: serde_json::Value = serde_json::from_slice(&summary).unwrap_or_default();
        folder.join("finding.json").is_file() || summary.get("rd2_version").is_some()
    };
    // The sender may have taken `summary.json` away.
    let mut findings = std::fs::read_dir("findings").into_iter().flatten().flatten();
    if !here.ancestors().any(holds_results) && !findings.any(|finding| holds_results(&finding.path())) {
        return Some(file);
    }
    let notice = format!(
        "warning: {} is not used, since it lies among results of rd2, which may be somebody else's. \
         If you trust it, name it with --endpoints",
        here.join(file).display()
    );
    let _ = writeln!(std::io::stderr(), "{}", excerpt(&notice));
    None
}

/// Whether a URL of one is a URL of the other or lies below it, leaving aside the endings of services.
fn share_a_dataset(one: &Entry, other: &Entry, endings: &[String]) -> bool {
    let places = |entry: &Entry| -> Vec<String> {
        let keys = ["url", "query", "update", "graph_store"];
        let texts = keys.into_iter().flat_map(|key| entry.texts(key).unwrap_or_default());
        let place = |url: Url| {
            let host = if is_loopback(&url) { "localhost" } else { url.host_str().unwrap_or_default() };
            let path = url.path().trim_end_matches('/');
            let path = endings.iter().filter_map(|it| path.strip_suffix(it)).min().unwrap_or(path);
            // No port is written for the default of either scheme, which mostly lead to one server.
            format!("{host}:{}{path}/", url.port().unwrap_or_default())
        };
        texts.filter_map(|text| Url::parse(text.trim()).ok()).map(place).collect()
    };
    let others = places(other);
    places(one).iter().any(|one| others.iter().any(|other| one.starts_with(other) || other.starts_with(one)))
}
