//! The groups of flags that several commands share.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};

use super::exit::Problem;
use super::shard::{ShardChoice, parse_shard};
use crate::finding::{Oracle, Oracles, Shard};
use crate::language::{CaseFiles, DEFAULT_QUERIES, DEFAULT_ROUNDS, DEFAULT_TRIPLES, Plan, random_seed};
use crate::server::{EndpointsFile, MarkLogicFlags, Selection};
use crate::sparql::input::{QueryFormat, parse_param};
use crate::sparql::syntax::{DataFormat, Iri, Variation};
use crate::text::name_of;

/// The generator keeps a whole dataset in memory, and the referee's budget is made for small ones.
const MOST_TRIPLES: u64 = 100_000;

#[derive(Args, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[command(next_help_heading = "Stores")]
#[serde(default)]
pub struct StoreFlags {
    /// The file that describes the stores [default: ./endpoints.toml, else the embedded stores]
    #[arg(long, value_name = "FILE")]
    pub endpoints: Option<PathBuf>,
    /// Only these stores, enabled or not, or recipes such as fuseki@5.6.0; `rd2 stores` lists those
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub store: Vec<String>,
    /// A shared store without a file, as NAME=URL or NAME=KIND:URL; repeatable
    #[arg(long, value_name = "NAME=URL")]
    pub endpoint: Vec<String>,
    /// The host of a MarkLogic server to test beside the other stores
    #[arg(long)]
    pub host: Option<String>,
    /// MarkLogic's port [default: 8000]
    #[arg(long)]
    pub port: Option<u16>,
    /// MarkLogic's database
    #[arg(long, value_name = "NAME")]
    pub dbname: Option<String>,
    /// MarkLogic's user
    #[arg(long, value_name = "NAME")]
    pub username: Option<String>,
    /// That user's password; RD2_PASSWORD keeps it out of the process list
    #[arg(long)]
    #[serde(skip)]
    pub password: Option<String>,
}

impl StoreFlags {
    pub fn selection(&self) -> Selection {
        let StoreFlags { endpoints, store, endpoint, host, port, dbname, username, password } = self.clone();
        let password = password.or_else(|| username.as_ref().and(std::env::var("RD2_PASSWORD").ok()));
        Selection {
            endpoints_file: endpoints.map_or(EndpointsFile::InCurrentFolder, EndpointsFile::Named),
            only: store.iter().map(|name| name.trim().to_owned()).collect(),
            endpoints: endpoint,
            marklogic: MarkLogicFlags { host, port, dbname, username, password },
        }
    }
}

#[derive(Args, Clone, Debug)]
pub struct DataFlags {
    /// Your own data: an RDF file, perhaps .gz, .bz2 or .zst, a .cypher file, a folder of them, or - for standard input; repeatable
    #[arg(long, value_name = "PATH")]
    pub data: Vec<PathBuf>,
    /// The format of --data, where its name does not tell or is wrong
    #[arg(long, value_name = "NAME", requires = "data", ignore_case = true)]
    data_format: Option<DataFormat>,
    /// Leave out the triples of --data that have an ill-formed IRI or language tag, and count them
    #[arg(long, requires = "data")]
    skip_invalid: bool,
}

impl DataFlags {
    /// With no steps yet.
    pub fn case_files(&self) -> CaseFiles {
        let (data, data_format) = (self.data.clone(), self.data_format.map(name_of));
        CaseFiles { data, data_format, skip_invalid: self.skip_invalid, ..CaseFiles::default() }
    }

    /// With nothing but the data.
    pub fn plan(&self) -> Plan {
        let CaseFiles { data, data_format, skip_invalid, .. } = self.case_files();
        Plan { data, data_format, skip_invalid, ..Plan::default() }
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "What to send")]
pub struct WorkFlags {
    /// Rounds, each with a dataset of its own [default: 10]
    #[arg(long, value_name = "N", value_parser = positive)]
    pub db_num: Option<u64>,
    /// Queries a round
    #[arg(long, value_name = "N", default_value_t = DEFAULT_QUERIES)]
    query_num: u64,
    /// Updates a round, after its queries [default: a twentieth of --query-num]
    #[arg(long, value_name = "N")]
    update_num: Option<u64>,
    /// Triples a dataset
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TRIPLES as u64)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=MOST_TRIPLES))]
    triples: u64,
    /// One seed always gives the same data, queries and findings [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// This machine's share of the rounds: I/N with I from 0, or auto or auto/N under Slurm or Kubernetes
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    shard: Option<ShardChoice>,
    /// With 1.2, also generate triple terms, base directions and the rest of that draft. Your own files may always use it
    #[arg(long, value_name = "VERSION", default_value = "1.1", value_parser = ["1.1", "1.2"])]
    sparql: String,
    /// Leave out these features or families of them; `rd2 features` lists them
    #[arg(long, value_name = "FEATURE,...", value_delimiter = ',')]
    without: Vec<String>,
    #[command(flatten)]
    data: DataFlags,
    /// Your own queries: .rq or .cypher files, RDF, Markdown, tables or logs, a folder of them, or - for standard input; repeatable
    #[arg(long, value_name = "PATH")]
    queries: Vec<PathBuf>,
    /// The kind of the files that --queries names, where their names do not tell
    #[arg(long, value_name = "NAME", requires = "queries", ignore_case = true)]
    queries_format: Option<QueryFormat>,
    /// A value for a placeholder in your queries; repeatable
    #[arg(long, value_name = "NAME=VALUE", requires = "queries", value_parser = parse_param)]
    param: Vec<(String, String)>,
    /// PREFIX or @prefix lines, for queries that do not declare their prefixes
    #[arg(long, value_name = "FILE", requires = "queries")]
    prefixes: Option<PathBuf>,
    /// Also run mutations of your queries, --query-num in each of --db-num rounds
    #[arg(long, requires = "queries")]
    mutate: bool,
    /// Send those of your queries that use SERVICE
    #[arg(long, requires = "queries")]
    allow_service: bool,
    /// Send the updates among your queries, in the order of their names
    #[arg(long, requires = "queries")]
    allow_updates: bool,
    /// For experiments: the generator does not mutate its earlier queries
    #[arg(long, hide_short_help = true)]
    no_mutation: bool,
    /// For experiments: the referee does not guide the generator
    #[arg(long, hide_short_help = true)]
    no_feedback: bool,
}

pub fn positive(text: &str) -> Result<u64, String> {
    text.parse().ok().filter(|number| *number > 0).ok_or_else(|| "give a whole number from 1 on".into())
}

impl WorkFlags {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.data.data.iter().chain(&self.queries)
    }

    pub fn is_for_sparql(&self) -> bool {
        self.sparql != "1.1"
    }

    pub fn plan(self) -> Result<(Plan, Option<Shard>), Problem> {
        if self.shard.is_some() && self.seed.is_none() {
            return Err(Problem::usage("--shard needs --seed, so that all shards share out the same rounds"));
        }
        let shard = self.shard.map(|choice| choice.resolve(|name| std::env::var(name).ok())).transpose();
        let plan = Plan {
            seed: self.seed.unwrap_or_else(random_seed),
            rounds: Some(self.db_num.unwrap_or(DEFAULT_ROUNDS)),
            queries: self.query_num,
            updates: self.update_num,
            triples: self.triples as usize,
            sparql: self.is_for_sparql().then_some(self.sparql),
            without: self.without,
            mutation: !self.no_mutation,
            feedback: !self.no_feedback,

            own_queries: self.queries,
            queries_format: self.queries_format.map(name_of),
            params: self.param,
            prefixes: self.prefixes,
            mutate: self.mutate,
            allow_service: self.allow_service,
            allow_updates: self.allow_updates,
            ..self.data.plan()
        };
        Ok((plan, shard.map_err(|why| Problem::usage(format!("--shard auto: {why}")))?))
    }
}

type OracleGroup = Vec<Oracle>;

/// Each oracle by its name, and two groups of them.
fn oracle_names() -> impl TypedValueParser<Value = OracleGroup> {
    let groups = [
        PossibleValue::new("metamorphic").help("partition, norec and rewrite"),
        PossibleValue::new("all").help("Every oracle"),
    ];
    let names = Oracle::value_variants().iter().filter_map(Oracle::to_possible_value).chain(groups);
    PossibleValuesParser::new(names).map(|name| match Oracle::from_str(&name, true) {
        Ok(oracle) => vec![oracle],
        Err(_) if name.eq_ignore_ascii_case("all") => Oracles::all().collect(),
        Err(_) => Oracles::metamorphic().collect(),
    })
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Judging")]
pub struct OracleFlags {
    /// What answers are held against [default: referee,differential]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = oracle_names())]
    oracle: Vec<OracleGroup>,
}

impl OracleFlags {
    pub fn oracles(&self) -> Oracles {
        self.oracle.iter().flatten().copied().collect()
    }
}

#[derive(Args, Clone, Debug, Default, Serialize, Deserialize)]
#[command(next_help_heading = "Continuous integration")]
#[serde(default)]
pub struct GateFlags {
    /// Exit with 1 if there is a bug that the baseline does not list, and else with 3 if the run is incomplete
    #[arg(long)]
    pub check: bool,
    /// A file of known findings
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Add the new bugs to the baseline, making the file if need be
    #[arg(long, requires = "baseline", conflicts_with = "check")]
    pub update_baseline: bool,
}

#[derive(Args, Clone, Debug)]
pub struct CaseFlags {
    /// A finding's folder, its finding.json, or an output folder for all of its findings
    #[arg(value_name = "FINDING", required_unless_present_any = ["data", "query", "update"])]
    #[arg(conflicts_with_all = ["data", "query", "update"])]
    pub findings: Vec<PathBuf>,
    /// Take each finding's case as it was before reduction
    #[arg(long, requires = "findings")]
    pub original: bool,
    #[command(flatten)]
    pub data: DataFlags,
    /// The query of a case of your own
    #[arg(long, value_name = "FILE")]
    pub query: Option<PathBuf>,
    /// Its update; repeatable. With --query the updates come first, and the query is under test
    #[arg(long, value_name = "FILE")]
    pub update: Vec<PathBuf>,
    /// PREFIX or @prefix lines, for a query or update that does not declare its prefixes
    #[arg(long, value_name = "FILE", conflicts_with = "findings")]
    pub prefixes: Option<PathBuf>,
    #[command(flatten)]
    pub dataset: DatasetFlags,
    /// A format or way of sending for the query, such as results-tsv or query-by-get; repeatable
    #[arg(long, value_name = "FEATURE", requires = "query", value_parser = delivery)]
    pub via: Vec<Variation>,
    /// Send a case even if it uses SERVICE
    #[arg(long)]
    pub allow_service: bool,
}

impl CaseFlags {
    pub fn files(&self) -> CaseFiles {
        CaseFiles {
            updates: self.update.clone(),
            query: self.query.clone(),
            prefixes: self.prefixes.clone(),
            via: self.via.iter().map(|it| it.name().to_owned()).collect(),
            ..self.dataset.added_to(self.data.case_files())
        }
    }
}

#[derive(Args, Clone, Debug)]
pub struct DatasetFlags {
    /// A graph of the query's default graph, as with that parameter of the protocol; repeatable
    #[arg(long, value_name = "IRI", requires = "query", value_parser = absolute_iri)]
    default_graph_uri: Vec<Iri>,
    /// One of the query's named graphs, as with that parameter of the protocol; repeatable
    #[arg(long, value_name = "IRI", requires = "query", value_parser = absolute_iri)]
    named_graph_uri: Vec<Iri>,
}

impl DatasetFlags {
    pub fn added_to(&self, files: CaseFiles) -> CaseFiles {
        let texts = |iris: &[Iri]| iris.iter().map(|iri| iri.as_str().to_owned()).collect();
        CaseFiles {
            default_graphs: texts(&self.default_graph_uri),
            named_graphs: texts(&self.named_graph_uri),
            ..files
        }
    }
}

fn absolute_iri(text: &str) -> Result<Iri, String> {
    oxiri::Iri::parse(text).map(|_| Iri::new(text)).map_err(|error| format!("it is no absolute IRI: {error}"))
}

fn delivery(name: &str) -> Result<Variation, String> {
    let known = || Variation::ALL.iter().copied().filter(|it| it.is_of_protocol() && !it.is_of_writes());
    let names = || Vec::from_iter(known().map(Variation::name)).join(", ");
    known().find(|it| it.name() == name).ok_or_else(|| format!("give one of {}", names()))
}
