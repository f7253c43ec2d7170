//! Terms, answers and datasets as JSON and TOML hold them. Nothing is lost, not even an illegal term.

use serde::{Deserialize, Serialize};

use super::Outcome;
use crate::finding::{StoredRows, decode_rows, encode_rows};
use crate::sparql::judge::Sparql;
use crate::sparql::syntax::{
    Answer, Dataset, Datatype, Iri, Language, MAX_TRIPLE_DEPTH, Solutions, Term, Triple, Var, Xsd,
};

/// Much as in N-Triples, but with only `"` and `\` escaped.
pub fn print_term(term: &Term) -> String {
    match term {
        Term::Blank(label) => format!("_:{label}"),
        Term::Iri(iri) => format!("<{}>", iri.as_str()),
        Term::Literal(literal) => {
            let lexical = literal.lexical.replace('\\', "\\\\").replace('"', "\\\"");
            match &literal.datatype {
                Datatype::Xsd(Xsd::String) => format!("\"{lexical}\""),
                Datatype::Tagged(language) => format!("\"{lexical}\"@{}", print_language(language)),
                datatype => format!("\"{lexical}\"^^<{}>", datatype.iri()),
            }
        }
        Term::Triple(triple) => format!("<<( {} )>>", triple.terms().map(print_part).join(" ")),
    }
}

/// An illegal tag that would read as one with a direction gets a second `@`.
fn print_language(language: &Language) -> String {
    let tag = language.as_str();
    match language.direction() {
        Some(direction) => format!("{tag}--{}", direction.as_str()),
        None if Language::from_suffix(tag).direction().is_some() => format!("@{tag}"),
        None => tag.to_owned(),
    }
}

fn parse_language(text: &str) -> Language {
    match (Language::from_suffix(text), text.strip_prefix('@')) {
        (read, Some(illegal)) if read.direction().is_some() => Language::new(illegal),
        (read, _) => read,
    }
}

/// Spaces part the terms of a triple term. Outside a literal's quotes, one that is in a term gets a backslash.
fn print_part(term: &Term) -> String {
    let text = print_term(term);
    if term.as_triple().is_some() {
        return text;
    }
    let rest = quoted(&text).map_or(&*text, |(_, rest)| rest);
    text[..text.len() - rest.len()].to_owned() + &rest.replace('\\', "\\\\").replace(' ', "\\ ")
}

/// The part at the start, and what follows its space.
fn parse_part(text: &str, depth: usize) -> Option<(Term, &str)> {
    if let Some(inside) = text.strip_prefix("<<( ").filter(|_| depth < MAX_TRIPLE_DEPTH) {
        let (subject, rest) = parse_part(inside, depth + 1)?;
        let (predicate, rest) = parse_part(rest, depth + 1)?;
        let (object, rest) = parse_part(rest, depth + 1)?;
        return Some((
            Triple::new(subject, predicate, object).into(),
            rest.strip_prefix(")>>")?.trim_start(),
        ));
    }
    let unquoted = quoted(text).map_or(text, |(_, rest)| rest);
    let (end, rest) = unescaped_until(unquoted, ' ')?;
    Some((leaf(&[&text[..text.len() - unquoted.len()], &end].concat())?, rest))
}

pub fn parse_term(text: &str) -> Result<Term, String> {
    let term = match text.starts_with("<<( ") {
        true => parse_part(text, 0).and_then(|(term, rest)| rest.is_empty().then_some(term)),
        false => leaf(text),
    };
    term.ok_or_else(|| format!("{text:?} is not an RDF term"))
}

fn leaf(text: &str) -> Option<Term> {
    (text.strip_prefix("_:").map(Term::blank))
        .or_else(|| bracketed(text).map(Term::iri))
        .or_else(|| literal(text))
}

fn bracketed(text: &str) -> Option<&str> {
    text.strip_prefix('<')?.strip_suffix('>')
}

/// What stands before the first `end` that has no backslash, and what follows that.
fn unescaped_until(text: &str, end: char) -> Option<(String, &str)> {
    let (mut before, mut rest) = (String::new(), text.chars());
    loop {
        match rest.next()? {
            '\\' => before.push(rest.next()?),
            c if c == end => return Some((before, rest.as_str())),
            c => before.push(c),
        }
    }
}

fn quoted(text: &str) -> Option<(String, &str)> {
    unescaped_until(text.strip_prefix('"')?, '"')
}

fn literal(text: &str) -> Option<Term> {
    let (lexical, rest) = quoted(text)?;
    match rest {
        "" => Some(Term::string(lexical)),
        suffix => Some(match suffix.strip_prefix('@') {
            Some(language) => Term::in_language(lexical, parse_language(language)),
            None => Term::typed(lexical, bracketed(suffix.strip_prefix("^^")?)?),
        }),
    }
}

fn decode_triple([subject, predicate, object]: [String; 3]) -> Result<Triple, String> {
    if subject.is_empty() || predicate.is_empty() || object.is_empty() {
        return Err("a triple lacks a term".to_owned());
    }
    Ok(Triple::new(parse_term(&subject)?, parse_term(&predicate)?, parse_term(&object)?))
}

fn encode_triples<'a>(triples: impl IntoIterator<Item = &'a Triple>) -> Vec<[String; 3]> {
    triples.into_iter().map(|triple| triple.terms().map(print_term)).collect()
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StoredAnswer {
    Solutions { vars: Vec<String>, rows: StoredRows },
    Boolean(bool),
    Graph(Vec<[String; 3]>),
    State(Vec<StoredGraph>),
}

#[derive(Serialize, Deserialize)]
pub struct StoredGraph {
    name: Option<String>,
    triples: Vec<[String; 3]>,
}

impl StoredAnswer {
    pub fn of(answer: &Answer) -> Self {
        match answer {
            Answer::Solutions(Solutions { vars, rows }) => Self::Solutions {
                vars: vars.iter().map(|var| var.name().to_owned()).collect(),
                rows: encode_rows::<Sparql>(rows),
            },
            Answer::Boolean(value) => Self::Boolean(*value),
            Answer::Graph(triples) => Self::Graph(encode_triples(triples)),
        }
    }

    pub fn of_state(state: &Dataset) -> Self {
        let graphs = state.graphs().map(|(name, graph)| StoredGraph {
            name: name.map(|name| name.as_str().to_owned()),
            triples: encode_triples(graph),
        });
        Self::State(graphs.collect())
    }

    pub fn decode(self) -> Result<Outcome, String> {
        Ok(match self {
            Self::Solutions { vars, rows } => Outcome::Answer(Answer::Solutions(Solutions {
                rows: decode_rows::<Sparql>(rows, vars.len())?,
                vars: vars.into_iter().map(Var::new).collect(),
            })),
            Self::Boolean(value) => Outcome::Answer(Answer::Boolean(value)),
            Self::Graph(triples) => Outcome::Answer(Answer::Graph(
                triples.into_iter().map(decode_triple).collect::<Result<_, _>>()?,
            )),
            Self::State(graphs) => {
                let mut state = Dataset::default();
                for StoredGraph { name, triples } in graphs {
                    let graph = state.graph_mut(name.map(Iri::new).as_ref());
                    for triple in triples {
                        graph.insert(decode_triple(triple)?);
                    }
                }
                Outcome::State(state)
            }
        })
    }
}
