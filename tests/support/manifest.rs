//! Reads the manifests of the W3C SPARQL test suites.

use std::path::{Path, PathBuf};

use rd2::internals::sparql::syntax::{
    Dataset, Iri, RDF_FIRST, RDF_REST, RDF_TYPE, Term, file_iri, read_data,
};

const MF: &str = "http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#";
const QT: &str = "http://www.w3.org/2001/sw/DataAccess/tests/test-query#";
const UT: &str = "http://www.w3.org/2009/sparql/tests/test-update#";
const DAWGT: &str = "http://www.w3.org/2001/sw/DataAccess/tests/test-dawg#";
const RDFS: &str = "http://www.w3.org/2000/01/rdf-schema#";

/// One test.
#[derive(Debug)]
pub struct Entry {
    /// The suite, the folder and the end of the test's IRI: `sparql11/bind/bind01`.
    pub id: String,
    /// The local name of its type, such as `QueryEvaluationTest`.
    pub kind: String,
    pub name: String,
    /// The query or the update.
    pub request: PathBuf,
    pub data: Files,
    /// The expected answer of a query.
    pub result: Option<PathBuf>,
    /// The expected state after an update.
    pub result_data: Files,
    /// The local names of the optional features that it needs.
    pub requires: Vec<String>,
    /// Whether the number of duplicates is left open.
    pub lax_cardinality: bool,
    pub is_approved: bool,
}

/// The files of a dataset.
#[derive(Debug, Default)]
pub struct Files {
    pub default: Vec<PathBuf>,
    pub named: Vec<(Iri, PathBuf)>,
}

impl Files {
    /// Blank nodes of different files are different, even where one file is loaded twice.
    pub fn load(&self) -> Dataset {
        let default = self.default.iter().map(|path| (None, path));
        let named = self.named.iter().map(|(name, path)| (Some(name), path));
        let mut dataset = Dataset::default();
        for (index, (name, path)) in default.chain(named).enumerate() {
            let apart = read_data(path).unwrap().map(|term| match term {
                Term::Blank(label) => Term::blank(format!("f{index}{label}")),
                other => other.clone(),
            });
            dataset.graph_mut(name).extend(apart.default);
            dataset.named.extend(apart.named);
        }
        dataset
    }
}

/// Those of SPARQL 1.0 and 1.1.
pub fn w3c_entries() -> Option<Vec<Entry>> {
    entries_of(&["sparql10", "sparql11"])
}

/// Every test of these suites that has a query or an update. Without the suites it is `None`, with a
/// notice, or a failure if `RD2_REQUIRE_W3C` is set.
pub fn entries_of(suites: &[&str]) -> Option<Vec<Entry>> {
    let Ok(root) = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/w3c").canonicalize() else {
        assert!(
            std::env::var_os("RD2_REQUIRE_W3C").is_none(),
            "RD2_REQUIRE_W3C is set, but the W3C test suites are missing"
        );
        // Not `eprintln!`, whose output the test harness hides.
        let test = std::thread::current().name().unwrap_or("a test").to_owned();
        let notice = format!("skipped {test}: the W3C test suites are missing\n");
        std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes()).unwrap();
        return None;
    };
    let folders = suites.iter().flat_map(|suite| root.join(suite).read_dir().unwrap());
    let mut manifests: Vec<_> = folders.map(|folder| folder.unwrap().path().join("manifest.ttl")).collect();
    manifests.retain(|manifest| manifest.is_file());
    manifests.sort();
    Some(manifests.iter().flat_map(|manifest| read_manifest(manifest)).collect())
}

/// The tests listed under `mf:entries` that have a query or an update.
pub fn read_manifest(path: &Path) -> Vec<Entry> {
    let manifest = Manifest(read_data(path).unwrap());
    let folders: Vec<_> = path.iter().rev().skip(1).take(2).map(|name| name.to_string_lossy()).collect();
    let folder = format!("{}/{}", folders[1], folders[0]);
    let entries = Term::iri(format!("{MF}entries"));
    let lists = manifest.0.default.iter().filter(|triple| triple.predicate == entries);
    let cells = lists
        .flat_map(|list| std::iter::successors(Some(&list.object), |cell| manifest.one(cell, RDF_REST, "")));
    cells.filter_map(|cell| manifest.entry(&folder, manifest.one(cell, RDF_FIRST, "")?)).collect()
}

struct Manifest(Dataset);

impl Manifest {
    fn all(&self, subject: &Term, namespace: &str, name: &str) -> Vec<&Term> {
        let predicate = Term::iri(format!("{namespace}{name}"));
        let matches = self
            .0
            .default
            .iter()
            .filter(|triple| triple.subject == *subject && triple.predicate == predicate);
        matches.map(|triple| &triple.object).collect()
    }

    fn one(&self, subject: &Term, namespace: &str, name: &str) -> Option<&Term> {
        self.all(subject, namespace, name).first().copied()
    }

    fn entry(&self, folder: &str, test: &Term) -> Option<Entry> {
        let action = self.one(test, MF, "action")?;
        let request = self.one(action, QT, "query").or(self.one(action, UT, "request")).unwrap_or(action);
        let result = self.one(test, MF, "result");
        Some(Entry {
            id: format!("{folder}/{}", local_name(test)),
            kind: local_name(self.one(test, RDF_TYPE, "")?),
            name: self.one(test, MF, "name").map(text).unwrap_or_default().to_owned(),
            request: file(request)?,
            data: self.files(action),
            result: result.and_then(file),
            result_data: result.map(|result| self.files(result)).unwrap_or_default(),
            requires: self.all(test, MF, "requires").into_iter().map(local_name).collect(),
            is_approved: self.one(test, DAWGT, "approval").is_some_and(|it| local_name(it) == "Approved"),
            lax_cardinality: self
                .one(test, MF, "resultCardinality")
                .is_some_and(|it| local_name(it) == "LaxCardinality"),
        })
    }

    fn files(&self, node: &Term) -> Files {
        let either = |name| [QT, UT].into_iter().flat_map(move |namespace| self.all(node, namespace, name));
        let named = either("graphData").map(|graph| {
            let path = file(self.one(graph, UT, "graph").unwrap_or(graph)).unwrap();
            let label = self.one(graph, RDFS, "label").map(|label| text(label).to_owned());
            (Iri::new(label.or_else(|| file_iri(&path)).unwrap()), path)
        });
        Files { default: either("data").filter_map(file).collect(), named: named.collect() }
    }
}

fn text(term: &Term) -> &str {
    match term {
        Term::Blank(label) => label,
        Term::Iri(iri) => iri.as_str(),
        Term::Literal(literal) => &literal.lexical,
        other => panic!("{other} in a manifest"),
    }
}

fn local_name(term: &Term) -> String {
    text(term).rsplit(['#', '/']).next().unwrap().to_owned()
}

/// The file that a `file:` IRI names.
pub fn file(term: &Term) -> Option<PathBuf> {
    url::Url::parse(term.as_iri()?.as_str()).ok()?.to_file_path().ok()
}
