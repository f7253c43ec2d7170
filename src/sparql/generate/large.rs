//! A large graph, and queries that are large in one dimension. The sizes lie at the thresholds that engines have.

use crate::runtime::Random;
use crate::sparql::syntax::{Dataset, Dimension, Iri, Prologue, Query, Term, Triple, parse_query};

const NAMESPACE: &str = "http://example.org/large/";
const THRESHOLDS: [usize; 14] =
    [32, 64, 100, 128, 256, 512, 1000, 1024, 2048, 4096, 10_000, 16_384, 32_768, 65_536];
/// Of the graph's nodes in ten rounds in a row. Loading is dear, so most are few.
const NODES: [usize; 10] = [128, 1024, 256, 100, 2048, 512, 128, 10_000, 256, 1000];
const LONGEST_CHAIN: usize = 2_100;
/// What all long strings are made of. They differ only in their last character.
const FILLINGS: [&str; 3] = ["a", "ab c", "aé𝄞"];

/// The greatest threshold of a dimension, and how to write a query of a size.
type Kind = (usize, fn(&mut Large, usize) -> String);

const KINDS: [Kind; 14] = [
    (65_536, Large::strings),
    (10_000, Large::values),
    (0, Large::answer),
    (4096, Large::list),
    (10_000, Large::offset),
    (0, Large::closure),
    (128, Large::patterns),
    (1024, Large::branches),
    (0, Large::answer),
    (128, Large::path),
    (512, Large::operands),
    (0, Large::answer),
    (256, Large::columns),
    (64, Large::nesting),
];

/// Node `:n7` has the `:value` 7, and `:n8` as its `:next`.
pub struct Large {
    random: Random,
    nodes: usize,
    round: usize,
    /// How many queries have been written.
    written: usize,
}

fn each(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(item)).join(separator)
}

fn long_text(filling: &str, length: usize, last: char) -> String {
    filling.chars().cycle().take(length - 1).chain([last]).collect()
}

impl Large {
    pub fn new(
        mut random: Random,
        round: u64,
        allows: impl Fn(Dimension) -> bool,
    ) -> (Large, Dataset, Prologue) {
        let round = (round % 840) as usize;
        let nodes =
            if allows(Dimension::Triples) { NODES[round % NODES.len()] + 2 + random.below(9) } else { 24 };
        let name = |local: &str| Term::iri(format!("{NAMESPACE}{local}"));
        let node = |number: usize| name(&format!("n{number}"));
        let mut data = Dataset::default();
        if allows(Dimension::StringLength) {
            let (filling, length) = (random.one_of(&FILLINGS), [256, 4096, 65_536, 1024][round % 4] + 2);
            let text = |(number, last)| {
                Triple::new(node(number), name("text"), Term::string(long_text(filling, length, last)))
            };
            data.default.extend([(0, 'y'), (1, 'x')].map(text));
        }
        let (value, next) = (name("value"), name("next"));
        for number in 0..nodes {
            data.insert(None, Triple::new(node(number), value.clone(), Term::integer(number as i64)));
            if number < LONGEST_CHAIN {
                data.insert(None, Triple::new(node(number), next.clone(), node(number + 1)));
            }
        }
        let prologue = Prologue::of_prefixes([("".into(), Iri::new(NAMESPACE))]);
        (Large { random, nodes, round, written: 0 }, data, prologue)
    }

    /// The kinds take turns. Each passes its greatest threshold once in every five rounds, and else lies around any.
    pub fn query(&mut self) -> Query {
        let (greatest, write) = KINDS[self.written % KINDS.len()];
        let size = if self.written < KINDS.len() && (self.round + self.written).is_multiple_of(5) {
            greatest + 2 + self.random.below(9)
        } else {
            // The cost grows with the size, or faster.
            let weight = |it: &usize| usize::from(*it <= greatest) * if *it * 4 > greatest { 1 } else { 3 };
            self.random
                .weighted(&THRESHOLDS, weight)
                .map_or(0, |it| it + self.random.one_of(&[0, 1, 1, 2, 2, 5]) - 1)
        };
        self.written += 1;
        let text = format!("PREFIX : <{NAMESPACE}>\n{}", write(self, size));
        parse_query(&text, None).expect("a test parses every kind")
    }

    fn strings(&mut self, length: usize) -> String {
        let filling = self.random.one_of(&FILLINGS);
        let [x, y] = ['x', 'y'].map(|last| long_text(filling, length, last));
        let table = format!("VALUES ?t {{ \"{y}\" \"{x}\" }}");
        let source = if self.random.percent(30) { "?s :text ?t" } else { &table };
        match self.random.below(5) {
            0 => format!("SELECT DISTINCT ?t {{ {source} }} ORDER BY ?t"),
            1 => format!("SELECT * {{ {table} FILTER (?t = \"{x}\" || ?t < \"{x}\") }}"),
            _ => format!(
                "SELECT ?t (STRLEN(?t) AS ?a) (SUBSTR(?t, {length}) AS ?b) (CONTAINS(?t, \"x\") AS ?c) (REGEX(?t, \"y\") AS ?d) \
                 (MD5(?t) AS ?e) (STRLEN(CONCAT(?t, ?t)) AS ?f) (STRENDS(UCASE(?t), \"X\") AS ?g) {{ {source} }}"
            ),
        }
    }

    fn values(&mut self, rows: usize) -> String {
        // From the greatest down, so that the last rows are among those that join.
        let numbers = each(rows, " ", |row| (rows - 1 - row).to_string());
        match self.random.below(4) {
            0 => format!("SELECT (COUNT(*) AS ?n) (SUM(?v) AS ?sum) {{ VALUES ?v {{ {numbers} }} }}"),
            1 => format!("SELECT * {{ ?s :value ?v }} VALUES ?v {{ {numbers} }}"),
            2 => format!(
                "SELECT * {{ VALUES ?s {{ {} }} ?s :value ?v }}",
                each(rows, " ", |row| format!(":n{}", rows - 1 - row))
            ),
            _ => format!(
                "SELECT * {{ VALUES (?s ?v) {{ {} }} }}",
                each(rows, " ", |row| format!("(:n{row} {row})"))
            ),
        }
    }

    fn list(&mut self, members: usize) -> String {
        let (operator, lead) = (self.random.one_of(&["IN", "IN", "NOT IN"]), self.random.one_of(&["", ":n"]));
        let list = each(members, ", ", |member| format!("{lead}{member}"));
        let needles = [0, members / 2, members - 1, members].map(|it| format!("{lead}{it}")).join(" ");
        format!("SELECT * {{ VALUES ?v {{ {needles} }} FILTER (?v {operator} ({list})) }}")
    }

    fn offset(&mut self, rows: usize) -> String {
        let limit = self.random.one_of(&["LIMIT 2", "LIMIT 2", ""]);
        if rows + 2 < self.nodes {
            return format!("SELECT ?v {{ ?s :value ?v }} ORDER BY DESC(?v) {limit} OFFSET {rows}");
        }
        let width = (rows + 2).isqrt().min(30);
        let [a, b, c] = [width, 12.min((rows + 2) / width + 1), (rows + 2) / (12 * width) + 1]
            .map(|count| each(count, " ", |it| it.to_string()));
        format!(
            "SELECT * {{ VALUES ?a {{ {a} }} VALUES ?b {{ {b} }} VALUES ?c {{ {c} }} }} ORDER BY ?a DESC(?b) ?c {limit} OFFSET {rows}"
        )
    }

    /// All of the graph's values go into the answer, or through one operator.
    fn answer(&mut self, _: usize) -> String {
        let most = self.nodes - 1;
        let texts = [
            "SELECT ?v { ?s :value ?v } ORDER BY DESC(?v)".to_owned(),
            format!("SELECT ?v {{ ?s :value ?v }} ORDER BY ?v LIMIT {most}"),
            "SELECT DISTINCT ?v { { ?s :value ?v } UNION { ?s :value ?v } }".to_owned(),
            "SELECT (COUNT(DISTINCT ?v) AS ?n) (SUM(?v) AS ?sum) (MAX(?v) AS ?max) { ?s :value ?v }"
                .to_owned(),
            "SELECT ?s (COUNT(*) AS ?n) { { ?s :value ?v } UNION { ?s :next ?o } } GROUP BY ?s".to_owned(),
            "SELECT (STRLEN(GROUP_CONCAT(STR(?v))) AS ?n) { ?s :value ?v }".to_owned(),
            "SELECT * { ?s :next ?o . ?o :value ?v }".to_owned(),
            "SELECT * { ?s :value ?v OPTIONAL { ?s :next ?o } }".to_owned(),
            "SELECT * { ?s :value ?v MINUS { ?o :next ?s } }".to_owned(),
            "SELECT * { ?s :value ?v FILTER NOT EXISTS { ?o :next ?s } }".to_owned(),
            "SELECT * { ?s :next ?o { SELECT ?s { ?s :value ?v } } }".to_owned(),
            "CONSTRUCT { ?s :copy ?v } { ?s :value ?v }".to_owned(),
        ];
        if self.written < 4 { "SELECT * { ?s :value ?v }".to_owned() } else { self.random.one_of(&texts) }
    }

    fn closure(&mut self, _: usize) -> String {
        let (last, repeat) = (self.nodes.min(LONGEST_CHAIN), self.random.one_of(&["+", "*"]));
        match self.random.below(4) {
            0 => format!("SELECT * {{ :n0 :next{repeat} ?o }}"),
            1 => format!("SELECT * {{ ?s :next{repeat} :n{last} }}"),
            2 => format!("ASK {{ :n0 :next{repeat} :n{last} }}"),
            _ => format!("SELECT (COUNT(*) AS ?n) (SUM(?v) AS ?sum) {{ :n0 :next{repeat}/:value ?v }}"),
        }
    }

    fn patterns(&mut self, count: usize) -> String {
        let (kind, nodes) = (self.random.below(5), self.nodes);
        let clause = |at: usize| match kind {
            0 if count < nodes => format!("?v{at} :next ?v{} .", at + 1),
            0..=2 => format!(":n{} :value ?v{} .", at % nodes, at + 1),
            3 => format!("OPTIONAL {{ :n{} :value ?v{} }}", at % nodes, at + 1),
            _ => format!("BIND ({at} AS ?v{})", at + 1),
        };
        format!("SELECT * {{ :n0 :next ?v0 . {} }}", each(count - 1, " ", clause))
    }

    fn branches(&mut self, count: usize) -> String {
        let (binds, nodes) = (self.random.percent(30), self.nodes);
        let branch = |at: usize| {
            if binds {
                format!("{{ BIND ({at} AS ?v) }}")
            } else {
                format!("{{ :n{} :value ?v }}", at % nodes)
            }
        };
        format!("SELECT * {{ {} }}", each(count, " UNION ", branch))
    }

    fn path(&mut self, parts: usize) -> String {
        match parts <= self.nodes && self.random.percent(60) {
            true => format!("SELECT * {{ :n0 {} ?o }}", vec![":next"; parts].join("/")),
            false => format!("SELECT * {{ :n0 {}|:next ?o }}", each(parts - 1, "|", |at| format!(":p{at}"))),
        }
    }

    fn operands(&mut self, count: usize) -> String {
        let expr = match self.random.below(4) {
            0 => each(count, " || ", |at| format!("?v = {at}")),
            1 => each(count, " && ", |at| format!("?v != {at}")),
            2 => vec!["?v"; count].join(" + "),
            _ => format!("CONCAT({})", vec!["STR(?v)"; count].join(", ")),
        };
        format!("SELECT * {{ VALUES ?v {{ 1 {} {count} }} BIND ({expr} AS ?x) }}", count - 1)
    }

    fn columns(&mut self, count: usize) -> String {
        let (vars, row) = (each(count, " ", |at| format!("?v{at}")), each(count, " ", |at| at.to_string()));
        format!("SELECT {vars} {{ VALUES ({vars}) {{ ({row}) }} }}")
    }

    fn nesting(&mut self, depth: usize) -> String {
        let (keyword, nodes) = (self.random.one_of(&[" ", " OPTIONAL "]), self.nodes);
        let levels = each(depth, keyword, |at| format!("{{ :n{} :value ?v{at}", at % nodes));
        format!("SELECT * {levels} {}", "}".repeat(depth))
    }
}
