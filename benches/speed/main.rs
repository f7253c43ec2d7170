//! Speed and memory against their floors, side by side: `cargo bench --bench speed [-- PART... repeats=N rounds=N]`.
//! The parts are listed in `main`. It reads `/proc`, so it needs Linux.

mod measure;
mod servers;
mod work;

use std::fmt::Write;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use oxigraph::sparql::{QueryResults, SparqlEvaluator};
use oxrdfio::RdfFormat;
use rd2::internals::runtime::Random;

use measure::{Usage, campaign, median, own_cpu_so_far, repeats, setting};
use servers::{FUSEKI, RDF4J, Server};
use work::{Work, work_of};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let parts: [(&str, fn()); 7] = [
        ("fuseki", || servers::compare(&FUSEKI)),
        ("rdf4j", || servers::compare(&RDF4J)),
        ("cpu", cpu),
        ("cores", cores),
        ("memory", || memory(&["--store", "oxigraph"])),
        ("memory-cypher", || memory(&["--store", "falkordb", "--no-reduce"])),
        ("data", data),
    ];
    let is_name = |argument: &String| !argument.starts_with('-') && !argument.contains('=');
    let named: Vec<String> = std::env::args().skip(1).filter(is_name).collect();
    for (_, run) in
        parts.iter().filter(|(name, _)| named.is_empty() || named.iter().any(|known| known == name))
    {
        run();
    }
}

/// Seconds on one thread to parse and evaluate every query and throw the answers away.
fn bare_oxigraph(work: &[Work]) -> f64 {
    let start = Instant::now();
    for Work { data, queries } in work {
        let store = oxigraph::store::Store::new().unwrap();
        store.load_from_reader(RdfFormat::TriG, data.as_bytes()).unwrap();
        for text in queries {
            // Oxigraph panics on some queries.
            drop(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                match SparqlEvaluator::new().parse_query(text).ok()?.on_store(&store).execute().ok()? {
                    QueryResults::Solutions(rows) => Some(rows.count()),
                    QueryResults::Graph(triples) => Some(triples.count()),
                    QueryResults::Boolean(_) => None,
                }
            })));
        }
    }
    start.elapsed().as_secs_f64()
}

/// CPU seconds of the same with every core at work, as in a campaign. Cores that share a processor slow each other.
fn bare_oxigraph_on_all_cores(work: &[Work]) -> f64 {
    let (before, next) = (own_cpu_so_far(), AtomicUsize::new(0));
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            let play = || {
                while let Some(round) = work.get(next.fetch_add(1, Ordering::Relaxed)) {
                    bare_oxigraph(std::slice::from_ref(round));
                }
            };
            // Oxigraph recurses over the large queries.
            std::thread::Builder::new().stack_size(256 << 20).spawn_scoped(scope, play).unwrap();
        }
    });
    own_cpu_so_far() - before
}

fn cpu() {
    // In fewer, a single heavy query sways Oxigraph's time.
    const ROUNDS: u64 = 50;
    let (work, usual_hook) = (work_of(ROUNDS), std::panic::take_hook());
    let rounds = ROUNDS.to_string();
    std::panic::set_hook(Box::new(|_| {}));
    let pair = |_| {
        (
            bare_oxigraph_on_all_cores(&work),
            campaign(&["--store", "oxigraph", "--no-reduce", "--update-num", "0", "--db-num", &rounds])
                .own_cpu,
        )
    };
    let (bare, ours): (Vec<_>, Vec<_>) = (0..repeats()).map(pair).unzip();
    std::panic::set_hook(usual_hook);
    let (bare, ours) = (median(bare), median(ours));
    println!(
        "cpu: all but the store {ours:.2} s, Oxigraph alone {bare:.2} s: {:.1} times (target: at most 4)",
        ours / bare
    );
}

fn cores() {
    let cores = std::thread::available_parallelism().unwrap().get();
    let run = Usage::of_median_time((0..repeats()).map(|_| campaign(&[])).collect());
    let (busy, found) = (100.0 * run.all_cpu / run.seconds / cores as f64, run.what_it_found());
    println!("cores: the default command keeps {busy:.0}% of {cores} cores busy (target: 85%); {found}");
}

/// `rounds=N` rounds, or 1,000, against a tenth of them.
fn memory(arguments: &[&str]) {
    let rounds = setting("rounds").unwrap_or(1000);
    let [small, large] = [rounds.div_ceil(10), rounds].map(|rounds| {
        let Usage { seconds, own_megabytes, all_megabytes, folder_megabytes, .. } =
            campaign(&[arguments, &["--db-num", &rounds.to_string()]].concat());
        println!(
            "memory: {rounds} rounds in {seconds:.0} s: {own_megabytes:.0} MB, {all_megabytes:.0} MB with the store; \
             {folder_megabytes:.1} MB on disk"
        );
        own_megabytes
    });
    println!("memory: {:.2} times (target: at most 1.2, and under 200 MB)", large / small);
}

/// People who know each other, with names, ages and addresses that are blank nodes.
fn people(triples: usize) -> String {
    let (mut random, mut text, count) =
        (Random::new(&[1]), "PREFIX : <http://example.org/>\n".to_owned(), triples / 5);
    for person in 0..count {
        let (friend, age, town) = (random.below(count), random.below(90), random.below(500));
        writeln!(
            text,
            ":p{person} :knows :p{friend} ; :name \"N{person}\" ; :age {age} ; :home [ :town :t{town} ] ."
        )
        .unwrap();
    }
    text
}

/// For each file, the run of median time.
fn medians_in_turns(files: &[String; 2], run: impl Fn(&str) -> Usage) -> [Usage; 2] {
    let runs: (Vec<_>, Vec<_>) = (0..repeats()).map(|_| (run(&files[0]), run(&files[1]))).unzip();
    <[_; 2]>::from(runs).map(Usage::of_median_time)
}

fn data() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let queries = [
        "SELECT ?town (AVG(?age) AS ?mean) { ?p :age ?age ; :home/:town ?town } GROUP BY ?town",
        "SELECT ?name { ?p :knows/:name ?name ; :age 42 } ORDER BY ?name LIMIT 20",
        "SELECT ?p ?home { ?p :home ?home ; :age ?age FILTER(?age < 3) }",
        "SELECT ?friend { :p1 :knows|:knows ?friend }",
    ]
    .map(|query| format!("PREFIX : <http://example.org/>\n{query}"));
    std::fs::create_dir(path("queries")).unwrap();
    for (index, query) in queries.iter().enumerate() {
        std::fs::write(path(&format!("queries/{index}.rq")), query).unwrap();
    }
    let files = [100_000, 1_000_000].map(|triples| {
        let file = path(&format!("{triples}.ttl"));
        std::fs::write(&file, people(triples)).unwrap();
        file
    });
    let [small, large] = medians_in_turns(&files, |file| {
        let work = Work { data: std::fs::read_to_string(file).unwrap(), queries: queries.to_vec() };
        Usage { seconds: bare_oxigraph(&[work]), ..Usage::default() }
    });
    let (small, large) = (small.seconds, large.seconds);
    println!("data: Oxigraph alone takes {small:.1} and {large:.1} s ({:.1} times)", large / small);
    let measure = |name: &str, store: [&str; 2], more: &[&str]| {
        let [small, large] =
            medians_in_turns(&files, |file| campaign(&[&store[..], &["--data", file], more].concat()));
        println!(
            "data: {name}, 100,000 and 1,000,000 triples: {:.1} and {:.1} s ({:.1} times), {:.0} and {:.0} MB \
             ({:.1} times) (target: about 10)",
            small.seconds,
            large.seconds,
            large.seconds / small.seconds,
            small.all_megabytes,
            large.all_megabytes,
            large.all_megabytes / small.all_megabytes,
        );
    };
    let (embedded, own) = (["--store", "oxigraph"], ["--queries", &path("queries")]);
    measure("generated queries on Oxigraph", embedded, &[]);
    measure("own queries on Oxigraph", embedded, &own);
    let fuseki = Server::start(&FUSEKI, "8g");
    // This only warms the JVM up, whose start would flatter the ratio.
    campaign(&[&fuseki.arguments()[..], &["--data", &files[1]], &own].concat());
    measure("own queries on Fuseki, without its memory", fuseki.arguments(), &own);
}
