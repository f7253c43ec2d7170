//! Lawful spellings that a parser refuses or misreads.

use crate::sparql::diagnose::model::{Model, Prediction};
use crate::sparql::diagnose::rule::Rule;
use crate::sparql::syntax::{Node, Step, Term, Token, Values, Variation, VisitMut, Walk, Xsd, tokens};

pub const MODELS: &[Model] = &[
    Model {
        name: "dotted-local-name-refused",
        title: "A prefixed name with dots in two places is refused",
        data: "",
        text: "SELECT * { :a.b.c :p ?x }",
        workaround: "SELECT * { <http://example.org/a.b.c> :p ?x }",
        prediction: Prediction::Failure(|step| {
            has_token(step, |token, text, _| {
                matches!(token, Token::Prefixed(..)) && text.matches('.').count() > 1
            })
        }),
    },
    Model {
        name: "dotted-local-name-split",
        title: "In VALUES or a collection, a prefixed name such as :v1.2.3 is read as :v1.2 and the number .3",
        data: "",
        text: "#local-names\nSELECT * { VALUES ?x { :v1.2.3 } }",
        workaround: "SELECT * { VALUES ?x { <http://example.org/v1.2.3> } }",
        prediction: Prediction::AsWritten(Rule::Step(|step| {
            let mut read = step.clone();
            read.walk_mut(&mut SplitsNames);
            (read != *step).then_some(read)
        })),
    },
    Model {
        name: "supplementary-name-refused",
        title: "A prefixed name with a character beyond U+FFFF is refused",
        data: "",
        text: "SELECT * { :a𠀋 :p ?x }",
        workaround: "SELECT * { <http://example.org/a𠀋> :p ?x }",
        prediction: Prediction::Failure(|step| {
            has_token(step, |token, text, _| {
                matches!(token, Token::Prefixed(..)) && text.contains(|c: char| c.len_utf16() > 1)
            })
        }),
    },
    Model {
        name: "boolean-case-refused",
        title: "true and false are refused unless they are in lower case",
        data: "",
        text: "#mixed-case-keywords\nSELECT * { ?x :p true }",
        workaround: "SELECT * { ?x :p true }",
        prediction: Prediction::Failure(|step| {
            has_token(step, |token, text, _| {
                token.is_word(&["true", "false"]) && text.contains(char::is_uppercase)
            })
        }),
    },
    Model {
        name: "spaced-empty-call-refused",
        title: "BNODE without an argument is refused with white space before its brackets",
        data: "",
        text: "#white-space\nSELECT (isBlank(BNODE()) AS ?x) {}",
        workaround: "SELECT (isBlank(BNODE()) AS ?x) {}",
        prediction: Prediction::Failure(|step| {
            has_token(step, |token, _, rest| {
                let takes_nothing = || tokens(rest).nth(1).is_some_and(|(it, _)| it == Token::Symbol(")"));
                token.is_word(&["BNODE"]) && !rest.starts_with('(') && takes_nothing()
            })
        }),
    },
    Model {
        name: "spaced-list-call-refused",
        title: "COALESCE and CONCAT are refused with white space before their brackets",
        data: "",
        text: "#white-space\nSELECT (COALESCE(1) AS ?x) {}",
        workaround: "SELECT (COALESCE(1) AS ?x) {}",
        prediction: Prediction::Failure(|step| {
            has_token(step, |token, _, rest| token.is_word(&["COALESCE", "CONCAT"]) && !rest.starts_with('('))
        }),
    },
    Model {
        name: "second-semicolon-refused",
        title: "Two semicolons in a row are refused",
        data: "",
        text: "#dangling-semicolon 1\nSELECT * { ?x :p ?y }",
        workaround: "SELECT * { ?x :p ?y }",
        prediction: Prediction::Failure(|step| {
            has_token(step, |token, _, rest| {
                *token == Token::Symbol(";") && tokens(rest).next().is_some_and(|(next, _)| next == *token)
            })
        }),
    },
];

/// In the places where two terms may follow each other.
struct SplitsNames;

impl VisitMut for SplitsNames {
    fn values(&mut self, values: &mut Values) {
        let rows = |row: &Vec<Option<Term>>| match &row[..] {
            [Some(term)] => Some(split(term)?.map(|it| vec![Some(it)]).to_vec()),
            _ => None,
        };
        values.rows =
            values.rows.iter().flat_map(|row| rows(row).unwrap_or_else(|| vec![row.clone()])).collect();
    }

    fn node(&mut self, node: &mut Node) {
        let nodes = |member: &Node| match member {
            Node::Term(term) => Some(split(term)?.map(Node::Term).to_vec()),
            _ => None,
        };
        if let Node::List(members) = node {
            *members = members.iter().flat_map(|it| nodes(it).unwrap_or_else(|| vec![it.clone()])).collect();
        }
    }
}

fn split(term: &Term) -> Option<[Term; 2]> {
    let (name, digits) = term.as_iri()?.as_str().rsplit_once('.')?;
    let is_split = name.rsplit(['/', '#']).next()?.contains('.') && digits.parse::<u64>().is_ok();
    is_split.then(|| [Term::iri(name), Term::xsd(format!("0.{digits}"), Xsd::Decimal)])
}

/// `holds` gets a token of the printed step, its text, and the text behind it.
fn has_token(step: &Step, holds: fn(&Token, &str, &str) -> bool) -> bool {
    // Escapes of code points are undone before the tokens are read (§19.2).
    let unescaped = step.clone().with_variations(step.variations().filtered(|it| it != Variation::Escapes));
    let text = match &unescaped {
        Step::Query(query) => query.to_string(),
        Step::Update(update) => update.to_string(),
        Step::GraphStore(_) => return false,
    };
    tokens(&text).any(|(token, place)| holds(&token, &text[place.clone()], &text[place.end..]))
}
