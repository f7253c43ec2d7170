//! `manifest.ttl` and `w3c/`: a finding as a regression test in the format of the W3C suites.
//!
//! Runners name the graph of a `qt:graphData` file by that file's own IRI. So a query test calls its graphs
//! `<graph-1.ttl>` and so on, in the query, the data and the result alike, and lists them even under FROM.
//! An update test names its graphs with `rdfs:label`, and keeps their IRIs.
//!
//! RDF4J's runner takes only approved tests, lets the manifest's dataset override FROM, and checks order on
//! `mf:checkOrder`. npm's `rdf-test-suite` checks order on `rs:index`, which only Turtle results have.

use super::FindingView;
use super::graph_files::{FileNames, apart, described};
use super::lenient_runner::stricter_query;
use crate::finding::{Deviation, FINDINGS_FOLDER, Oracle, Summary, step_texts};
use crate::report::{seeds, withheld};
use crate::sparql::judge::{Sparql, judge_answered};
use crate::sparql::record::{Finding, Outcome, prologue_of};
use crate::sparql::referee::{Budget, Expectation, Freedom, Freedoms, Quirks, Referee, apply};
use crate::sparql::syntax::{
    Answer, Dataset, DatasetClause, Graph, Prologue, Query, Solutions, Step, Term, Walk, parse_query,
};

pub(super) const FILE: &str = "manifest.ttl";
pub(super) const FOLDER: &str = "w3c";
const BUDGET: Budget = Budget { steps: 5_000_000, rows: 50_000 };
const MOST_QUADS: usize = 20_000;
/// Each row costs a judgement of the whole answer.
const MOST_ORDERED_ROWS: usize = 200;

const PREFIXES: &str = "\
@prefix : <manifest#> .
@prefix dawgt: <http://www.w3.org/2001/sw/DataAccess/tests/test-dawg#> .
@prefix mf: <http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#> .
@prefix qt: <http://www.w3.org/2001/sw/DataAccess/tests/test-query#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix ut: <http://www.w3.org/2009/sparql/tests/test-update#> .
";

const WHOLE_CONTENT: &str = "SELECT * WHERE { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }\n";

/// A test under construction.
struct Test {
    prologue: Prologue,
    class: &'static str,
    /// Ways to ask for the one result.
    actions: Vec<Action>,
    /// Turtle predicates with their objects.
    properties: Vec<String>,
    is_about_order: bool,
    /// Then the failure needs all that the query holds.
    is_reduced: bool,
    remarks: Vec<String>,
    files: Vec<(String, String)>,
}

/// One entry of the manifest.
struct Action {
    /// Sets its name apart from the first entry's.
    suffix: &'static str,
    properties: Vec<String>,
    is_approved: bool,
}

/// The manifest that includes those of all findings. An id needs no escaping.
pub(super) fn of_run(summary: &Summary) -> String {
    let label = quoted(&format!("Findings of rd2, {}", seeds(summary)));
    let included: String =
        summary.findings.iter().map(|it| format!("        <{FINDINGS_FOLDER}/{}/{FILE}>\n", it.id)).collect();
    format!("{PREFIXES}\n<> a mf:Manifest ;\n    rdfs:label {label} ;\n    mf:include (\n{included}    ) .\n")
}

/// Each file's name and content. A case that the format cannot express gets a manifest that says why.
pub(super) fn files(view: &FindingView) -> Vec<(String, String)> {
    let head = format!("{PREFIXES}\n<> a mf:Manifest ;\n    rdfs:label {} ;\n", quoted(&view.id));
    let (manifest, mut files) = match Test::of(view.finding) {
        Err(why) => {
            let comment = quoted(&format!("No test: {}.", why.trim_end_matches('.')));
            (format!("{head}    rdfs:comment {comment} ;\n    mf:entries () .\n"), Vec::new())
        }
        Ok(test) => {
            let comment = quoted(&[view.sentences.as_slice(), &test.remarks].concat().join(" "));
            let (mut names, mut entries) = (Vec::new(), String::new());
            for Action { suffix, properties: action, is_approved } in &test.actions {
                let name = format!(":{}{}", view.id, suffix.replace(' ', "-")).replace(['.', '+'], "_");
                let own = [
                    format!("mf:name {}", quoted(&format!("{}{suffix}", view.title))),
                    format!("rdfs:comment {comment}"),
                    format!(
                        "dawgt:approval dawgt:{}",
                        if *is_approved { "Approved" } else { "NotClassified" }
                    ),
                    format!("mf:action {}", node(action)),
                ];
                let properties = [own.as_slice(), &test.properties].concat().join(" ;\n    ");
                entries += &format!("\n{name} a mf:{} ;\n    {properties} .\n", test.class);
                names.push(name);
            }
            (format!("{head}    mf:entries ( {} ) .\n{entries}", names.join(" ")), test.files)
        }
    };
    files.push((FILE.to_owned(), manifest));
    files
}

fn quoted(text: &str) -> Term {
    Term::string(text)
}

impl Test {
    fn of(finding: &Finding) -> Result<Test, String> {
        let case = &finding.case;
        if finding.private {
            return Err(withheld(finding));
        }
        if finding.is_undecided() && finding.referee_accepts.is_none() {
            return Err("the stores disagree, and nobody vouches for an answer".to_owned());
        }
        if case.data.len() > MOST_QUADS {
            return Err("the data is too large; reduce the finding first".to_owned());
        }
        let mut test = Test {
            prologue: prologue_of(case),
            class: "",
            actions: vec![],
            is_about_order: finding.signature.deviation == Deviation::Order,
            is_reduced: finding.is_reduced(),
            properties: vec![],
            remarks: vec![],
            files: vec![],
        };
        if finding.is_undecided() {
            test.remarks.push("The result is the referee's.".to_owned());
        }
        let Some((last, earlier)) = case.steps.split_last() else {
            let query = parse_query(WHOLE_CONTENT, None).map_err(|error| error.to_string())?;
            test.query(&case.data, &query, WHOLE_CONTENT, None)?;
            return Ok(test);
        };
        let mut data = case.data.clone();
        for step in earlier {
            data = apply(&data, step, &Quirks::default(), BUDGET).map_err(|why| why.to_string())?.state;
        }
        if !earlier.is_empty() {
            test.remarks
                .push("The data is what the earlier steps leave; the failure may need those steps.".into());
        }
        let text = step_texts::<Sparql>(case, finding.written_text.as_deref()).pop().unwrap_or_default();
        match (last, &finding.expected) {
            (Step::Query(query), Some(Outcome::Answer(answer)))
                if finding.oracle != Oracle::Referee && !finding.is_undecided() =>
            {
                test.query(&data, query, &text, Some(answer))?;
            }
            (Step::Query(query), _) => {
                let expected = Referee::new(&data, Quirks::default()).answer(query, BUDGET).ok();
                match expected.and_then(|expected| stricter_query(finding, query, &expected)) {
                    Some((stricter, remark)) => {
                        test.remarks.push(remark.to_owned());
                        test.query(&data, &stricter, &stricter.to_string(), None)?;
                    }
                    None => test.query(&data, query, &text, None)?,
                }
            }
            (Step::Update(_), _) => test.update(&data, last, &text)?,
            (Step::GraphStore(_), _) => {
                return Err("evaluation tests have no Graph Store requests".to_owned());
            }
        }
        Ok(test)
    }

    /// Adds a file, and returns its IRI relative to the manifest.
    fn file(&mut self, name: &str, content: String) -> String {
        let path = format!("{FOLDER}/{name}");
        // Two entries share the files of their named graphs.
        if !self.files.iter().any(|(known, _)| *known == path) {
            self.files.push((path.clone(), content));
        }
        format!("<{path}>")
    }

    fn graph_file(&mut self, name: &str, graph: &Graph) -> String {
        let turtle = Dataset { default: graph.clone(), ..Dataset::default() }.to_trig(&self.prologue);
        self.file(name, turtle)
    }

    /// `other` is another oracle's answer, for a query that the referee cannot evaluate.
    fn query(
        &mut self,
        data: &Dataset,
        query: &Query,
        text: &str,
        other: Option<&Answer>,
    ) -> Result<(), String> {
        let mut names = FileNames::of(data, query);
        let mut filed = apart(&data.map(|term| names.term(term)));
        for name in names.0.values() {
            filed.graph_mut(Some(name));
        }
        let mut renamed = query.clone();
        if !names.0.is_empty() {
            renamed.prologue.base = None;
            renamed.walk_mut(&mut names);
        }
        let mut checks_order = self.is_about_order;
        let answer = match Referee::new(data, Quirks::default()).expect(query, BUDGET) {
            Ok(expectation) => {
                let answer = names.answer(&expectation.answer);
                if !is_answer(&answer, &renamed, &filed) {
                    return Err(
                        "the answer depends on the names of graphs, or on a blank node that two share, \
                                and runners keep neither"
                            .to_owned(),
                    );
                }
                checks_order |= has_one_order(&expectation);
                self.allow(expectation.freedoms);
                answer
            }
            Err(why) => {
                self.remarks.push("The result is a store's, not the referee's: check it first.".to_owned());
                names.answer(other.ok_or(why.to_string())?)
            }
        };
        let text = if names.0.is_empty() { text.to_owned() } else { renamed.to_string() };
        self.query_actions(&renamed, text, &filed, &answer);
        let is_sorted = !query.body.order_by.is_empty() && answer.size() > 1;
        let result = match &answer {
            Answer::Graph(triples) => self.graph_file("result.ttl", &triples.iter().cloned().collect()),
            Answer::Solutions(solutions) => {
                let terms = || solutions.rows.iter().flatten().flatten();
                checks_order &= is_sorted;
                // RDF4J's check of order compares the labels of blank nodes.
                if checks_order && !terms().any(Term::has_blank) {
                    self.properties.push("mf:checkOrder true".to_owned());
                }
                if checks_order || terms().any(|term| names.needs_turtle(term)) {
                    self.file("result.ttl", result_set(solutions, checks_order))
                } else {
                    self.file("result.srx", answer.to_xml())
                }
            }
            Answer::Boolean(_) => self.file("result.srx", answer.to_xml()),
        };
        if is_sorted {
            let remark = "Rows whose keys are tied, or are literals of unlike types, may lawfully come in another order.";
            self.remarks.push(remark.to_owned());
        }
        self.class = "QueryEvaluationTest";
        self.properties.push(format!("mf:result {result}"));
        Ok(())
    }

    /// The query as it is. If a runner that overrides FROM would then fail a right engine, that entry is not
    /// approved. Unless the failure is known to need FROM, one follows whose manifest gives the dataset of the clause.
    fn query_actions(&mut self, query: &Query, text: String, data: &Dataset, answer: &Answer) {
        let bare = Query { dataset: DatasetClause::default(), ..query.clone() };
        let is_approved = query.dataset.is_empty() || is_answer(answer, &bare, data);
        let properties = self.query_action("", text, data);
        self.actions.push(Action { suffix: "", properties, is_approved });
        if is_approved {
            return;
        }
        self.remarks
            .push("The entry with FROM is not approved, since some runners override that clause.".into());
        let described = apart(&described(&query.dataset, data));
        if !self.is_reduced && is_answer(answer, &bare, &described) {
            let properties = self.query_action("-without-from", bare.to_string(), &described);
            self.actions.push(Action { suffix: " without FROM", properties, is_approved: true });
        }
    }

    fn query_action(&mut self, suffix: &str, text: String, data: &Dataset) -> Vec<String> {
        let mut action = vec![format!("qt:query {}", self.file(&format!("query{suffix}.rq"), text))];
        action.push(format!("qt:data {}", self.graph_file(&format!("data{suffix}.ttl"), &data.default)));
        for (name, graph) in &data.named {
            action.push(format!("qt:graphData {}", self.graph_file(name.as_str(), graph)));
        }
        action
    }

    fn update(&mut self, data: &Dataset, step: &Step, text: &str) -> Result<(), String> {
        let effect = apply(data, step, &Quirks::default(), BUDGET).map_err(|why| why.to_string())?;
        if apart(data) != *data || apart(&effect.state) != effect.state {
            self.remarks.push("Two graphs share a blank node, which a runner may load as two.".to_owned());
        }
        self.allow(effect.freedoms);
        let mut action = vec![format!("ut:request {}", self.file("update.ru", text.to_owned()))];
        action.extend(self.graph_store("before", data));
        let result = self.graph_store("after", &effect.state);
        self.class = "UpdateEvaluationTest";
        self.actions.push(Action { suffix: "", properties: action, is_approved: true });
        self.properties.push(format!("mf:result {}", node(&result)));
        Ok(())
    }

    fn graph_store(&mut self, stem: &str, data: &Dataset) -> Vec<String> {
        let mut properties =
            vec![format!("ut:data {}", self.graph_file(&format!("{stem}.ttl"), &data.default))];
        for (index, (name, graph)) in data.named.iter().enumerate() {
            let file = self.graph_file(&format!("{stem}-{}.ttl", index + 1), graph);
            properties
                .push(format!("ut:graphData [ ut:graph {file} ; rdfs:label {} ]", quoted(name.as_str())));
        }
        properties
    }

    /// A runner wants the one result that it is given, so the reader is told where another would be lawful.
    fn allow(&mut self, freedoms: Freedoms) {
        if freedoms.contains(Freedom::Reduced) {
            self.properties.push("mf:resultCardinality mf:LaxCardinality".to_owned());
        }
        let others = freedoms.without(Freedom::Reduced).iter();
        self.remarks
            .extend(others.map(|freedom| format!("Another result may be lawful: {}.", freedom.summary())));
    }
}

fn is_answer(answer: &Answer, query: &Query, data: &Dataset) -> bool {
    let expectation = Referee::new(data, Quirks::default()).expect(query, BUDGET);
    expectation.is_ok_and(|expectation| judge_answered(&expectation, answer).is_none())
}

/// Whether no two neighbouring rows may change places.
fn has_one_order(expectation: &Expectation) -> bool {
    let Answer::Solutions(solutions) = &expectation.answer else { return false };
    let is_fixed = |index: usize| {
        let mut swapped = solutions.clone();
        swapped.rows.swap(index - 1, index);
        swapped.rows == solutions.rows || judge_answered(expectation, &Answer::Solutions(swapped)).is_some()
    };
    solutions.rows.len() <= MOST_ORDERED_ROWS && (1..solutions.rows.len()).all(is_fixed)
}

fn node(properties: &[String]) -> String {
    format!("[\n        {}\n    ]", properties.join(" ;\n        "))
}

/// Solutions in the result-set vocabulary of the SPARQL 1.0 suite.
fn result_set(solutions: &Solutions, ordered: bool) -> String {
    let mut lines = vec!["[] a rs:ResultSet".to_owned()];
    lines.extend(solutions.vars.iter().map(|var| format!("rs:resultVariable {}", quoted(var.name()))));
    for (index, row) in solutions.rows.iter().enumerate() {
        let bindings = solutions.vars.iter().zip(row).filter_map(|(var, cell)| {
            Some(format!("rs:binding [ rs:variable {} ; rs:value {} ]", quoted(var.name()), cell.as_ref()?))
        });
        let properties: Vec<_> =
            ordered.then(|| format!("rs:index {}", index + 1)).into_iter().chain(bindings).collect();
        lines.push(format!("rs:solution {}", node(&properties)));
    }
    format!(
        "@prefix rs: <http://www.w3.org/2001/sw/DataAccess/tests/result-set#> .\n\n{} .\n",
        lines.join(" ;\n    ")
    )
}
