//! SPARQL as `report/` sees it.

use indexmap::IndexSet;

use super::citation::citations;
use super::{FindingView, manifest, replay};
use crate::finding::{Kind, Summary};
use crate::report::{AnswerTable, Citation, Drawing, Exports, Highlight, Presentation, Rows};
use crate::sparql::judge::{Cells, Sparql, compare_answers};
use crate::sparql::record::{Finding, prologue_of};
use crate::sparql::referee::Freedoms;
use crate::sparql::syntax::{
    Answer, Case, Dataset, Graph, Iri, Prologue, Query, Sizes, Step, Term, Triple, Var,
};
use crate::text::{listing, one_line};

/// Beyond this the text is easier to read than a picture.
const MOST_DRAWN_QUADS: usize = 12;
const SCRIPT_FILE: &str = "replay.sh";

impl Presentation for Sparql {
    type Spelling = Prologue;

    const DATA_SYNTAX: &'static str = "turtle";
    const QUERY_SYNTAX: &'static str = "sparql";

    fn spelling(case: &Case) -> Prologue {
        prologue_of(case)
    }

    fn show(term: &Term, prologue: &Prologue) -> String {
        prologue.show(term)
    }

    fn heading(step: &Step) -> (String, &'static str) {
        match step {
            Step::Query(_) => ("Query".to_owned(), Self::QUERY_SYNTAX),
            Step::Update(_) => ("Update".to_owned(), Self::QUERY_SYNTAX),
            Step::GraphStore(request) => {
                let graph =
                    request.graph.as_ref().map_or("the default graph".to_owned(), ToString::to_string);
                (format!("Graph Store {} on {graph}", replay::method_name(request.method)), Self::DATA_SYNTAX)
            }
        }
    }

    fn rows_of_answer(answer: &Answer) -> Rows<Self> {
        match answer {
            Answer::Solutions(it) => Rows { columns: it.vars.clone(), rows: it.rows.clone(), unit: "row" },
            Answer::Graph(triples) => of_triples("s p o", triples.iter().map(cells).collect()),
            Answer::Boolean(_) => Rows { columns: Vec::new(), rows: Vec::new(), unit: "row" },
        }
    }

    fn rows_of_state(state: &Dataset) -> Rows<Self> {
        let quads = state.quads().map(|(name, triple)| [cells(triple), vec![name.cloned().map(Term::Iri)]]);
        of_triples("s p o g", quads.map(|quad| quad.concat()).collect())
    }

    fn truth(answer: &Answer) -> Option<bool> {
        if let Answer::Boolean(truth) = answer { Some(*truth) } else { None }
    }

    fn highlight(text: &str) -> Vec<Highlight<'_>> {
        super::highlight::tokens(text)
    }

    fn drawings(data: &Dataset, prologue: &Prologue) -> Vec<Drawing> {
        let graphs = data.graphs().filter(|(_, graph)| !graph.is_empty() && data.len() <= MOST_DRAWN_QUADS);
        graphs.map(|(name, graph)| drawing(name, graph, prologue)).collect()
    }

    fn citations(finding: &Finding) -> Vec<Citation> {
        citations(finding)
    }

    fn threshold(finding: &Finding) -> Option<String> {
        let is_smallest =
            finding.is_reduced() && !finding.signature.is_coarse() && finding.signature.kind != Kind::Hang;
        let sizes = is_smallest.then(|| Sizes::of_case(&finding.case))?.large();
        let sizes: Vec<_> = sizes.map(|(dimension, size)| format!("{size} {}", dimension.unit())).collect();
        (!sizes.is_empty()).then(|| format!("It has a threshold: the case needs its {}.", listing(&sizes)))
    }

    fn delivery(finding: &Finding) -> Option<String> {
        let variations = finding.case.steps.last()?.variations().iter().filter(|it| it.is_of_protocol());
        let labels: Vec<_> = variations.map(|it| it.label().to_owned()).collect();
        let is_over_http = finding.failures().any(|(result, _)| result.store.send.is_some());
        (is_over_http && !labels.is_empty())
            .then(|| format!("It fails with {}, which rd2 replay repeats.", listing(&labels)))
    }

    fn agree(query: &Query, one: &Answer, other: &Answer) -> bool {
        compare_answers(query, Freedoms::NONE, one, other).is_none()
    }

    fn name_columns(table: &mut AnswerTable) {
        let has_graphs = table.rows.iter().any(|row| row.cells.get(3).is_some_and(Option::is_some));
        let columns = if table.rows.is_empty() { 0 } else { 3 + usize::from(has_graphs) };
        table.columns = ["subject", "predicate", "object", "graph"].map(str::to_owned)[..columns].to_vec();
        for row in &mut table.rows {
            row.cells.resize(columns, None);
            if let Some(graph @ None) = row.cells.get_mut(3) {
                *graph = Some("(default)".to_owned());
            }
        }
    }
}

impl Exports for Sparql {
    const LINKED_FILES: &'static [&'static str] = &[SCRIPT_FILE, manifest::FILE];
    const EXPORT_FOLDER: Option<&'static str> = Some(manifest::FOLDER);

    fn exports(view: &FindingView) -> Vec<(String, String)> {
        [(SCRIPT_FILE.to_owned(), replay::script(view))].into_iter().chain(manifest::files(view)).collect()
    }

    fn exports_of_run(summary: &Summary) -> Vec<(String, String)> {
        vec![(manifest::FILE.to_owned(), manifest::of_run(summary))]
    }

    fn exports_in_words(finding: &Finding) -> &'static str {
        if finding.is_undecided() {
            "Its folder has `replay.sh`, which needs only curl."
        } else {
            "Its folder has `replay.sh`, which needs only curl, and `manifest.ttl`, a regression test in the W3C format."
        }
    }
}

fn cells(triple: &Triple) -> Cells {
    triple.terms().map(|term| Some(term.clone())).to_vec()
}

fn of_triples(columns: &str, rows: Vec<Cells>) -> Rows<Sparql> {
    Rows { columns: columns.split(' ').map(Var::new).collect(), rows, unit: "triple" }
}

fn drawing(name: Option<&Iri>, graph: &Graph, prologue: &Prologue) -> Drawing {
    let caption = match name {
        Some(name) => format!("graph {}", one_line(&prologue.show(&name.clone().into()))),
        None => "default graph".to_owned(),
    };
    let (mut terms, mut edges) = (IndexSet::new(), Vec::new());
    for triple in graph {
        let (from, to) = (terms.insert_full(&triple.subject).0, terms.insert_full(&triple.object).0);
        edges.push((from, to, prologue.show(&triple.predicate)));
    }
    let class = |term: &Term| match term {
        Term::Iri(_) => "resource",
        Term::Blank(_) => "blank",
        Term::Literal(_) | Term::Triple(_) => "literal",
    };
    Drawing {
        caption,
        nodes: terms.into_iter().map(|term| (class(term), prologue.show(term))).collect(),
        edges,
    }
}
