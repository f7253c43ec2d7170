//! The sections of the specifications that define a finding's constructs.

use crate::finding::Verdict;
use crate::report::Citation;
use crate::sparql::generate::{Feature, Features};
use crate::sparql::record::Finding;
use crate::sparql::referee::{Budget, DateOperations, Freedom, Quirks, Referee};
use crate::sparql::syntax::Case;

/// Each document's name in a section, its full name and its address. SPARQL 1.1 Query goes unnamed.
const DOCUMENTS: [(&str, &str, &str); 7] = [
    ("1.2 ", "SPARQL 1.2 Query, draft of 30 July 2026", "https://www.w3.org/TR/sparql12-query/"),
    ("Update ", "SPARQL 1.1 Update", "https://www.w3.org/TR/sparql11-update/"),
    ("Graph Store ", "Graph Store Protocol", "https://www.w3.org/TR/sparql11-http-rdf-update/"),
    ("Federated Query ", "SPARQL 1.1 Federated Query", "https://www.w3.org/TR/sparql11-federated-query/"),
    ("F&O ", "XPath Functions and Operators", "https://www.w3.org/TR/xpath-functions/"),
    ("RDF 1.1 Concepts ", "RDF 1.1 Concepts", "https://www.w3.org/TR/rdf11-concepts/"),
    ("", "SPARQL 1.1 Query", "https://www.w3.org/TR/sparql11-query/"),
];

/// SPARQL itself leaves the answer open then, so the reader must be told why it is a bug.
fn rests_on_date_operations(case: &Case) -> bool {
    let is_open = |query, date_operations| {
        let referee = Referee::new(&case.data, Quirks { date_operations, ..Quirks::default() });
        referee.expect(query, Budget::GENERATED).is_ok_and(|expected| {
            expected.freedoms.contains(Freedom::Extension)
                || expected.freedoms.contains(Freedom::UnknownEquality)
        })
    };
    case.query().is_some_and(|it| is_open(it, DateOperations::default()) && !is_open(it, DateOperations::ALL))
}

pub fn citations(finding: &Finding) -> Vec<Citation> {
    let mut cited: Vec<(&str, Vec<String>)> = Vec::new();
    let mut cite = |section, what| match cited.iter_mut().find(|(known, _)| *known == section) {
        Some((_, all)) => all.push(what),
        None => cited.push((section, vec![what])),
    };
    finding.freedoms().iter().for_each(|freedom| cite(freedom.section, freedom.name.replace('-', " ")));
    // Before reduction most constructs are bystanders.
    if finding.is_reduced() && finding.signature.verdict == Verdict::Bug {
        let used =
            finding.case.steps.iter().map(Features::of_step).fold(Features::default(), Features::union);
        let is_implied = |feature| {
            feature == Feature::SELECT || feature == Feature::GRAPH && used.contains(Feature::GRAPH_VARIABLE)
        };
        let telling = used.iter().filter(|feature| !is_implied(*feature));
        telling.for_each(|feature| cite(feature.section(), feature.label()));
        if rests_on_date_operations(&finding.case) {
            cite(
                "§17.3.1",
                "this store extends the operators to dates; one that does not gives an error".into(),
            );
            cite("F&O §8, §9", "durations, dates and times".into());
        }
    }
    if cited.is_empty() && finding.signature.verdict == Verdict::Bug {
        cited.push(match finding.case.steps.is_empty() {
            true => ("RDF 1.1 Concepts §3", vec!["graphs and term equality".to_owned()]),
            false => ("§18", vec!["evaluation".to_owned()]),
        });
    }
    let of_document = |index: usize| {
        let (prefix, document, url) = DOCUMENTS[index];
        let own = cited.iter().filter(|(section, _)| {
            DOCUMENTS.iter().position(|(prefix, ..)| section.starts_with(prefix)) == Some(index)
        });
        let sections: Vec<_> = own
            .map(|(section, what)| format!("{} ({})", &section[prefix.len()..], what.join(", ")))
            .collect();
        (!sections.is_empty()).then(|| Citation { document, url, sections: sections.join(", ") })
    };
    (0..DOCUMENTS.len()).rev().filter_map(of_document).collect()
}
