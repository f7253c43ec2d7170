//! Real campaigns on engines in this process.

use std::collections::BTreeMap;
use std::sync::Arc;

use rd2::internals::campaign::Runner;
use rd2::internals::cypher::judge::{Cypher, Observed, StoreError};
use rd2::internals::cypher::round::Workload;
use rd2::internals::cypher::store::{Connection, Options, StoreConfig, Target, open};
use rd2::internals::cypher::syntax::{Graph, Name};
use rd2::internals::finding::{Folder, Run, Shard, Summary};
use rd2::internals::language::{Plan, Unobserved};
use rd2::internals::report::render;
use rd2::internals::runtime::Random;
use rd2::internals::server::{Diagnostics, RunId, StoreInfo};
use tempfile::TempDir;

use super::Engine;

pub fn target<C: Connection + 'static>(
    name: &str,
    make: impl Fn() -> C + Send + Sync + 'static,
) -> Arc<Target> {
    target_with(name, make, |usual| usual)
}

pub fn target_with<C: Connection + 'static>(
    name: &str,
    make: impl Fn() -> C + Send + Sync + 'static,
    alter: impl FnOnce(Options) -> Options,
) -> Arc<Target> {
    let info = StoreInfo { name: name.into(), engine: name.into(), ..StoreInfo::default() };
    let options = Options::new(format!("memory://{name}/{name}").parse().unwrap(), String::new());
    let config = StoreConfig::new(info, alter(options), Arc::new(move |_| Ok(Box::new(make()))));
    open(&config, (&RunId::fresh(), None), Arc::default(), &mut Diagnostics::new(name)).unwrap()
}

/// The run as it is read back from its folder.
pub fn campaign(targets: Vec<Arc<Target>>, plan: &Plan, shard: Option<Shard>) -> (Run<Cypher>, TempDir) {
    let place = tempfile::tempdir().unwrap();
    let summary = Summary::new(plan.seed, shard, serde_json::Value::Null);
    let mut folder = Folder::<Cypher>::create(place.path(), summary).unwrap();
    let (workload, observer) = (Workload::read(plan.clone()).unwrap(), Arc::new(Unobserved));
    let runner =
        Runner::<Cypher> { workload, targets, absent: Vec::new(), jobs: 2, stop: Arc::default(), observer };
    assert_eq!(runner.run(&mut folder).unwrap().panics, [""; 0]);
    render(&folder).unwrap();
    (Run::read(place.path()).unwrap(), place)
}

/// A correct engine that keeps a graph in an order of its own, so that it meets rows in another order than
/// the referee, and makes other choices wherever that order decides.
pub struct Shuffling(Engine, Random);

impl Shuffling {
    pub fn new(seed: u64) -> Shuffling {
        Shuffling(Engine::new(&[]), Random::new(&[seed]))
    }
}

impl Connection for Shuffling {
    fn version(&mut self) -> Result<String, StoreError> {
        self.0.version()
    }

    fn load(&mut self, graph: &Graph) -> Result<(), StoreError> {
        let (mut nodes, mut relationships) =
            (Vec::from_iter(graph.nodes.values()), Vec::from_iter(graph.relationships.values()));
        self.1.shuffle(&mut nodes);
        self.1.shuffle(&mut relationships);
        let (mut own, mut ids) = (Graph::default(), BTreeMap::new());
        for node in nodes {
            ids.insert(node.id, own.add_node(node.labels.iter().cloned(), node.properties.clone()));
        }
        for it in relationships {
            own.add_relationship(ids[&it.start], it.label.clone(), ids[&it.end], it.properties.clone());
        }
        self.0.load(&own)
    }

    fn graph(&mut self) -> Result<Graph, StoreError> {
        self.0.graph()
    }

    fn run(&mut self, text: &str, columns: &[Name], writes: bool) -> Observed {
        self.0.run(text, columns, writes)
    }

    fn clear(&mut self) -> Result<(), StoreError> {
        self.0.clear()
    }
}
