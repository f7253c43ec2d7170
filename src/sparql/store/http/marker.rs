//! The marker of a scratch store: a locked file that says what a run has put there.
//!
//! It cannot be a graph in the store, where `GRAPH ?g` would show it and `DROP ALL` would remove it. It holds
//! fingerprints of quads, so that a later run can tell a killed run's data from anybody else's beside it.

use std::fs::{File, TryLockError};
use std::io::{self, Read};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::PathBuf;

use rustc_hash::FxHashSet;
use sha1::{Digest, Sha1};

use super::endpoint::Endpoint;
use crate::server::{FailureKind, RequestError, RunId, is_loopback};
use crate::sparql::store::confine::iris_in;
use crate::sparql::syntax::{Dataset, Iri, RDF_FIRST, RDF_NIL, RDF_REST, Step, Term, Triple, Xsd};

/// Each record is a letter, 16 characters and a line break; a record of another letter is passed over.
const RECORD: usize = 18;
const RUN: char = 'r';
/// A quad that was loaded.
const QUAD: char = 'q';
/// An IRI that an update may have put anywhere.
const TERM: char = 't';

pub struct Marker {
    file: File,
    path: PathBuf,
    length: u64,
    run: RunId,
    /// The records of the dataset that is being loaded.
    loading: String,
    /// What earlier runs wrote.
    inherited: FxHashSet<String>,
    killed_run: Option<RunId>,
}

#[derive(Debug, thiserror::Error)]
pub enum Untaken {
    #[error("another run of rd2 is using this scratch store")]
    InUse,
    /// If the store has a union default graph, that run will let go of it.
    #[error("another run of rd2 is probing this scratch store")]
    BeingProbed,
    #[error("cannot keep its marker: {0}")]
    File(#[from] io::Error),
}

fn folder() -> PathBuf {
    let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let state = variable("XDG_STATE_HOME").or(variable("HOME").map(|home| home.join(".local/state")));
    let usable =
        state.map(|state| state.join("rd2")).filter(|folder| std::fs::create_dir_all(folder).is_ok());
    usable.unwrap_or_else(|| std::env::temp_dir().join(format!("rd2-{}", rustix::process::getuid().as_raw())))
}

fn fingerprint(parts: &[&str]) -> String {
    let digest =
        parts.iter().fold(Sha1::new(), |hash, part| hash.chain_update(part).chain_update([0])).finalize();
    format!("{:016x}", digest.iter().take(8).fold(0, |all, byte| all << 8 | u64::from(*byte)))
}

fn record(letter: char, text: &str) -> String {
    format!("{letter}{text:16.16}\n")
}

/// Blind to what stores change: blank node labels, and the spelling and type of literals other than strings.
fn quad_record(graph: Option<&Iri>, triple: &Triple) -> String {
    let leaves = triple.leaves().map(|term| match term {
        Term::Iri(iri) => iri.as_str(),
        Term::Literal(literal) if literal.language().is_some() || literal.xsd() == Some(Xsd::String) => {
            &literal.lexical
        }
        Term::Literal(_) => "^^",
        Term::Blank(_) | Term::Triple(_) => "_:",
    });
    record(QUAD, &fingerprint(&Vec::from_iter([graph.map_or("", Iri::as_str)].into_iter().chain(leaves))))
}

fn term_record(iri: &Iri) -> String {
    record(TERM, &fingerprint(&[iri.as_str()]))
}

fn iris<'a>(graph: Option<&'a Iri>, triple: &'a Triple) -> impl Iterator<Item = &'a Iri> {
    triple.leaves().filter_map(Term::as_iri).chain(graph)
}

impl Marker {
    pub fn take(endpoint: &Endpoint, run: &RunId) -> Result<Marker, Untaken> {
        let mut url = url::Url::parse(&endpoint.url).map_err(io::Error::other)?;
        if is_loopback(&url) {
            let _ = url.set_host(Some("localhost"));
        }
        let query = endpoint.locate(Some(&endpoint.routes.query));
        let dataset = ["/query", "/sparql"].iter().fold(url.as_str(), |url, end| url.trim_end_matches(end));
        let key =
            [dataset.trim_end_matches('/'), query.as_ref().and_then(|url| url.query()).unwrap_or_default()];
        let folder = folder();
        std::fs::create_dir_all(&folder)?;
        let path = folder.join(format!("{}.marker", fingerprint(&key)));
        let mut file = File::options().create(true).truncate(false).read(true).write(true).open(&path)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if file.metadata()?.len() > 0 => return Err(Untaken::InUse),
            Err(TryLockError::WouldBlock) => return Err(Untaken::BeingProbed),
            other => other.map_err(io::Error::from)?,
        }
        // Its last holder may have removed it between the opening and the locking.
        if path.metadata().map(|now| now.ino()).ok() != Some(file.metadata()?.ino()) {
            return Err(Untaken::BeingProbed);
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let records: Vec<String> =
            bytes.chunks_exact(RECORD).map(|it| String::from_utf8_lossy(it).into()).collect();
        let killed_run =
            records.iter().rev().find_map(|it| it.strip_prefix(RUN)).map(|id| RunId(id.trim().into()));
        let (length, inherited) = ((records.len() * RECORD) as u64, records.into_iter().collect());
        Ok(Marker { file, path, length, run: run.clone(), loading: String::new(), inherited, killed_run })
    }

    /// The run that held it last and did not clean up.
    pub fn killed_run(&self) -> Option<&RunId> {
        self.killed_run.as_ref()
    }

    /// How many records earlier runs left.
    pub fn inherited(&self) -> usize {
        self.inherited.len()
    }

    /// Whether an earlier run wrote this quad.
    pub fn recognises(&self, graph: Option<&Iri>, triple: &Triple) -> bool {
        self.inherited.contains(&quad_record(graph, triple))
            || iris(graph, triple).all(|iri| self.inherited.contains(&term_record(iri)))
    }

    fn write_at(&mut self, offset: u64, records: &str) -> Result<(), RequestError> {
        self.length = offset + records.len() as u64;
        let written =
            self.file.write_all_at(records.as_bytes(), offset).and_then(|()| self.file.set_len(self.length));
        written.map_err(|error| {
            RequestError::new(
                FailureKind::Unavailable,
                format!("cannot write its marker {}: {error}", self.path.display()),
            )
        })
    }

    /// Called before the load, so that a kill in the middle finds both datasets on record.
    pub fn add_data(&mut self, data: &Dataset) -> Result<(), RequestError> {
        let mut records = record(RUN, &self.run.0);
        records.extend(data.quads().map(|(graph, triple)| quad_record(graph, triple)));
        self.write_at(self.length, &records)?;
        self.loading = records;
        Ok(())
    }

    /// The load is done, and all earlier data is gone.
    pub fn settle(&mut self) -> Result<(), RequestError> {
        self.inherited = FxHashSet::default();
        let records = std::mem::take(&mut self.loading);
        self.write_at(0, &records)
    }

    pub fn add_write(&mut self, data: &Dataset, step: &Step) -> Result<(), RequestError> {
        let mut terms = iris_in(step);
        terms.extend([RDF_FIRST, RDF_REST, RDF_NIL].map(Iri::new));
        terms.extend(data.quads().flat_map(|(graph, triple)| iris(graph, triple)).cloned());
        if let Step::GraphStore(request) = step {
            terms.extend(request.body.iter().flat_map(|triple| iris(None, triple)).cloned());
        }
        self.write_at(self.length, &terms.iter().map(term_record).collect::<String>())
    }

    /// The store holds nothing of rd2's any more.
    pub fn discard(mut self) {
        self.length = 0;
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        if self.length == 0 {
            let _ = std::fs::remove_file(&self.path);
        }
    }
}
