//! The commands and their flags.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};

use super::language::Choice;
use super::options::{
    CaseFlags, DataFlags, DatasetFlags, GateFlags, OracleFlags, StoreFlags, WorkFlags, positive,
};
use crate::sparql::input::{QueryFormat, parse_param};

const EXAMPLES: &str = "\
Examples:
  rd2 --db-num 10 --query-num 1000                 Test the embedded Oxigraph
  rd2 --endpoint mine=http://localhost:3030/ds     Test a server too, in graphs of rd2's own
  rd2 --store fuseki,rdf4j --time 10m              Start two servers, and test them for ten minutes
  rd2 --store neo4j,falkordb                       Start two Cypher engines, and test them
  rd2 compare OLD NEW --data d.ttl --queries q/    See which of your queries an upgrade changes
  rd2 --seed 1 --check --baseline known.toml       Fail a CI job on a new bug
  rd2 replay rd2-out/RUN/findings/ID               See whether a finding still shows

Exit codes:
  0 done   1 --check met a new bug, or replay reproduced one   2 bad usage, configuration or input
  3 a store could not be tested, nothing was, or --check met an incomplete run   130 interrupted";

/// Finds wrong answers in RDF stores and Cypher engines.
///
/// Without a command, rd2 runs a campaign: it loads random datasets into the stores, sends random queries,
/// holds each answer against the specification, and reports what is wrong as small cases, the worst first.
#[derive(Parser, Clone, Debug)]
#[command(name = "rd2", version, after_help = EXAMPLES, max_term_width = 110)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub campaign: CampaignArguments,
}

#[derive(Args, Clone, Debug)]
pub struct CampaignArguments {
    /// A new or empty folder for the results [default: a new one under rd2-out/]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// A time budget, such as 90s or 10m. Without --db-num, rounds are run until it is spent
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub time: Option<Duration>,
    /// Rounds under way at once [default: the number of cores]
    #[arg(long, short, value_name = "N", value_parser = positive)]
    pub jobs: Option<u64>,
    /// Go on with a stopped run, with the options that it had
    #[arg(long, value_name = "DIR", conflicts_with_all = [
        "out", "db_num", "query_num", "update_num", "triples", "seed", "shard", "sparql", "without", "no_mutation", "no_feedback", "oracle", "no_reduce",
        "data_format", "skip_invalid", "queries_format", "param", "record",
    ])]
    pub resume: Option<PathBuf>,
    /// Write requests.csv: a row for each query and store, with its verdict, cause, rows and time
    #[arg(long)]
    pub record: bool,
    /// Print no progress, only problems and the closing table
    #[arg(long, short)]
    pub quiet: bool,
    #[command(flatten)]
    pub work: WorkFlags,
    #[command(flatten)]
    pub stores: StoreFlags,
    #[command(flatten)]
    pub oracles: OracleFlags,
    /// Keep findings as they were met, unshrunk
    #[arg(long, help_heading = "Judging")]
    pub no_reduce: bool,
    #[command(flatten)]
    pub gate: GateFlags,
}

fn duration(text: &str) -> Result<Duration, String> {
    let time = text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text));
    time.ok().filter(|time| !time.is_zero()).ok_or_else(|| "give a time such as 90s, 10m or 1h30m".into())
}

#[derive(Subcommand, Clone, Debug)]
pub enum Command {
    /// Say which of your queries answer differently on another store
    #[command(
        after_help = "Examples:\n  rd2 compare fuseki@4.10.0 fuseki --data export.ttl.gz --queries queries/\n  \
                            rd2 compare https://old.example.org/sparql https://new.example.org/sparql --queries access.log\n\n\
                            Without --data, both stores are only read."
    )]
    Compare(CompareArguments),
    /// Write what a campaign with these options would send, without any store
    #[command(after_help = "Example:\n  rd2 gen --seed 1 --db-num 2 --query-num 100 --out cases")]
    Gen(GenArguments),
    /// Print the referee's answer to a query
    #[command(after_help = "Example:\n  rd2 eval --data data.ttl --query query.rq")]
    Eval(EvalArguments),
    /// Judge saved or hand-written cases on the chosen stores
    #[command(after_help = "Examples:\n  rd2 replay rd2-out/RUN/findings/ID --store fuseki\n  \
                            rd2 replay --data data.ttl --query query.rq\n  \
                            git bisect run rd2 replay FINDING --store mine --git-bisect")]
    Replay(ReplayArguments),
    /// Shrink a failing case into a finding
    #[command(
        after_help = "Example:\n  rd2 reduce --data data.ttl --query query.rq --store fuseki --out small"
    )]
    Reduce(ReduceArguments),
    /// Name the first of several versions of a store that fails a finding
    #[command(after_help = "Example:\n  rd2 bisect FINDING --store v4,v5,v6      (the oldest first)")]
    Bisect(BisectArguments),
    /// Check each store: reach, credentials, loading, confinement, quirks
    Doctor {
        #[command(flatten)]
        stores: StoreFlags,
    },
    /// Render a run again
    Report {
        /// An output folder
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        #[command(flatten)]
        gate: GateFlags,
    },
    /// Join runs or shards into one
    #[command(after_help = "Example:\n  rd2 merge shard-* --out all")]
    Merge {
        /// Their output folders
        #[arg(value_name = "DIR", required = true)]
        folders: Vec<PathBuf>,
        /// A new or empty folder [default: a new one under rd2-out/]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        #[command(flatten)]
        gate: GateFlags,
    },
    /// Say which known findings still reproduce, or add those of a run
    #[command(after_help = "Examples:\n  rd2 baseline known.toml --add rd2-out/*\n  \
                            rd2 baseline known.toml --store mine --prune")]
    Baseline(BaselineArguments),
    /// List what killed runs left in the stores, or remove what one of them left
    Clean {
        /// Remove the graphs and repositories of this run
        #[arg(long, value_name = "ID")]
        run: Option<String>,
        #[command(flatten)]
        stores: StoreFlags,
    },
    /// Write a commented endpoints.toml
    Init {
        /// Where to write it; an existing file is left alone
        #[arg(default_value = "endpoints.toml")]
        file: PathBuf,
    },
    /// List the servers that --store starts without any file, and what each needs
    Stores,
    /// List the names that --without takes
    Features {
        /// Whose features [default: sparql]
        #[arg(long, value_name = "NAME", ignore_case = true)]
        language: Option<Choice>,
    },
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(rd2 completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args, Clone, Debug)]
pub struct CompareArguments {
    /// The store that you have: a name in endpoints.toml, a recipe such as fuseki@4.10.0, URL or KIND:URL
    pub old: String,
    /// The store that you move to
    pub new: String,
    /// Your queries: .rq or .cypher files, RDF, Markdown, tables or logs, a folder of them, or - for standard input; repeatable
    #[arg(long, value_name = "PATH", required = true)]
    pub queries: Vec<PathBuf>,
    /// The rewritten texts for NEW, under the same names as in --queries; repeatable
    #[arg(long, value_name = "PATH")]
    pub new_queries: Vec<PathBuf>,
    /// The kind of the files of queries that are named here, where their names do not tell
    #[arg(long, value_name = "NAME", ignore_case = true)]
    pub queries_format: Option<QueryFormat>,
    /// A value for a placeholder in your queries; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_param)]
    pub param: Vec<(String, String)>,
    /// PREFIX or @prefix lines, for queries that do not declare their prefixes
    #[arg(long, value_name = "FILE")]
    pub prefixes: Option<PathBuf>,
    /// Send those of your queries that use SERVICE
    #[arg(long)]
    pub allow_service: bool,
    #[command(flatten)]
    pub data: DataFlags,
    /// With --data, look for no causes, small cases or workarounds
    #[arg(long)]
    pub no_reduce: bool,
    /// A new or empty folder for the results [default: a new one under rd2-out/]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Exit with 1 if a query is changed or refused, and else with 3 if one could not be compared
    #[arg(long)]
    pub check: bool,
    /// Print no progress
    #[arg(long, short)]
    pub quiet: bool,
    /// The file that describes the stores [default: ./endpoints.toml, if there is one]
    #[arg(long, value_name = "FILE", help_heading = "Stores")]
    pub endpoints: Option<PathBuf>,
    /// A name for a store without a file, as NAME=URL or NAME=KIND:URL; repeatable
    #[arg(long, value_name = "NAME=URL", help_heading = "Stores")]
    pub endpoint: Vec<String>,
    /// The most queries a second to each store, such as 10 or 0.5 [default: no limit]
    #[arg(long, value_name = "N", value_parser = rate, help_heading = "Stores")]
    pub rate: Option<f64>,
    /// The most queries under way at once [default: the stores' `concurrency`, 4 for a server]
    #[arg(long, short, value_name = "N", value_parser = positive, help_heading = "Stores")]
    pub jobs: Option<u64>,
    /// The time for one query; a second try gets twice that [default: the store's `timeout`, 10s for a server]
    #[arg(long, value_name = "TIME", value_parser = query_time, help_heading = "Stores")]
    pub timeout: Option<Duration>,
    /// Do not count the stores' triples first, which reads all of them
    #[arg(long, help_heading = "Stores")]
    pub no_count: bool,
}

fn rate(text: &str) -> Result<f64, String> {
    text.parse().ok().filter(|rate: &f64| *rate >= 0.001).ok_or_else(|| "give a number from 0.001 on".into())
}

fn query_time(text: &str) -> Result<Duration, String> {
    Some(duration(text)?).filter(|time| time.as_secs() <= 86_400).ok_or_else(|| "give at most a day".into())
}

#[derive(Args, Clone, Debug)]
pub struct GenArguments {
    /// The query language [default: that of the files, else sparql]
    #[arg(long, value_name = "NAME", ignore_case = true)]
    pub language: Option<Choice>,
    /// A new or empty folder
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Rounds under way at once [default: the number of cores]
    #[arg(long, short, value_name = "N", value_parser = positive)]
    pub jobs: Option<u64>,
    #[command(flatten)]
    pub work: WorkFlags,
}

#[derive(Args, Clone, Debug)]
pub struct EvalArguments {
    #[command(flatten)]
    pub data: DataFlags,
    /// The query. Its answer is SPARQL JSON, or N-Triples for a graph; that of a .cypher file is JSON
    #[arg(long, value_name = "FILE", required_unless_present = "update")]
    pub query: Option<PathBuf>,
    /// An update to apply first; repeatable. Without --query, the dataset is printed as N-Quads
    #[arg(long, value_name = "FILE")]
    pub update: Vec<PathBuf>,
    /// PREFIX or @prefix lines, for a query or update that does not declare its prefixes
    #[arg(long, value_name = "FILE")]
    pub prefixes: Option<PathBuf>,
    #[command(flatten)]
    pub dataset: DatasetFlags,
}

#[derive(Args, Clone, Debug)]
pub struct ReplayArguments {
    #[command(flatten)]
    pub cases: CaseFlags,
    /// For `git bisect run`: exit with 125 where nothing can be said, and with 128 on bad usage
    #[arg(long, help_heading = None)]
    pub git_bisect: bool,
    /// Print the verdicts as one JSON document
    #[arg(long, help_heading = None)]
    pub json: bool,
    #[command(flatten)]
    pub stores: StoreFlags,
    #[command(flatten)]
    pub oracles: OracleFlags,
}

#[derive(Args, Clone, Debug)]
pub struct ReduceArguments {
    #[command(flatten)]
    pub cases: CaseFlags,
    /// A new or empty folder [default: a new one under rd2-out/]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The most requests to send to one store for one case
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = positive)]
    pub budget: u64,
    #[command(flatten)]
    pub stores: StoreFlags,
    #[command(flatten)]
    pub oracles: OracleFlags,
}

#[derive(Args, Clone, Debug)]
pub struct BisectArguments {
    #[command(flatten)]
    pub cases: CaseFlags,
    #[command(flatten)]
    pub stores: StoreFlags,
    #[command(flatten)]
    pub oracles: OracleFlags,
}

#[derive(Args, Clone, Debug)]
pub struct BaselineArguments {
    /// The file of known findings
    pub file: PathBuf,
    /// Add the bugs of these output folders or findings, making the file if need be. No store is asked
    #[arg(long, value_name = "DIR", num_args = 1..)]
    pub add: Vec<PathBuf>,
    /// Remove the entries that no longer reproduce
    #[arg(long, conflicts_with = "add")]
    pub prune: bool,
    #[command(flatten)]
    pub stores: StoreFlags,
}
