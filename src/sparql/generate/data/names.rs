//! IRIs made of Faker's words, all under the domains that RFC 2606 reserves for examples.

use fake::locales::{Data, EN};
use rustc_hash::FxHashSet;

use super::rare;
use crate::runtime::Random;
use crate::sparql::syntax::{Iri, Prologue, RDF, Term, XSD};

const GRAPHS: &str = "http://graphs.example/";

/// The namespaces of one dataset. No two names that it hands out are the same.
pub struct Names {
    things: String,
    vocabulary: String,
    taken: FxHashSet<String>,
}

impl Names {
    pub fn new(random: &mut Random) -> Self {
        let domain = random.one_of(&["example.org", "example.com", "example.net"]);
        let company = word(random, EN::NAME_LAST_NAME).to_ascii_lowercase();
        let topic = word(random, EN::LOREM_WORD);
        Names {
            things: format!("http://{company}.{domain}/"),
            vocabulary: format!("http://{domain}/{topic}{}", random.one_of(&['#', '/'])),
            taken: FxHashSet::default(),
        }
    }

    pub fn prologue(&self) -> Prologue {
        prologue([("", self.things.as_str()), ("v", &self.vocabulary), ("g", GRAPHS)])
    }

    pub fn thing(&mut self, random: &mut Random) -> Term {
        let name = word(random, EN::NAME_FIRST_NAME);
        // Local names that a prefixed name has to carry or to escape.
        let name = match random.below(24) {
            0 => format!("{name}-{}", random.below(10)),
            1 => format!("{}{name}", random.below(10)),
            2 => format!("{name}é"),
            3 => name.to_ascii_lowercase(),
            _ => name,
        };
        let name = self.unique(name);
        Term::iri(format!("{}{name}", self.things))
    }

    pub fn rare_thing(&mut self, random: &mut Random) -> Term {
        let plain = self.unique(word(random, EN::NAME_FIRST_NAME));
        Term::iri(match random.below(12) {
            0 => format!("urn:example:{plain}"),
            1 => format!("mailto:{plain}@example.org"),
            _ => format!("{}{}", self.things, rare::local_name(random, &plain)),
        })
    }

    pub fn predicate(&mut self, random: &mut Random) -> Term {
        let name = self.unique(word(random, EN::LOREM_WORD));
        Term::iri(format!("{}{name}", self.vocabulary))
    }

    pub fn class(&mut self, random: &mut Random) -> Term {
        let name = self.unique(word(random, EN::JOB_POSITION));
        Term::iri(format!("{}{name}", self.vocabulary))
    }

    fn unique(&mut self, mut name: String) -> String {
        while !self.taken.insert(name.clone()) {
            name = format!("{name}{}", self.taken.len());
        }
        name
    }
}

/// The name of a generated graph. Generated datasets count from 1.
pub fn graph_name(number: usize) -> Iri {
    Iri::new(format!("{GRAPHS}g{number}"))
}

/// An IRI that no generated dataset holds.
pub fn absent_iri() -> Iri {
    Iri::new("http://example.org/absent")
}

/// These prefixes, and `rdf:` and `xsd:`.
pub fn prologue<'a>(prefixes: impl IntoIterator<Item = (&'a str, &'a str)>) -> Prologue {
    let all = prefixes.into_iter().chain([("rdf", RDF), ("xsd", XSD)]);
    Prologue::of_prefixes(all.map(|(prefix, iri)| (prefix.into(), Iri::new(iri))))
}

/// Takes from Faker's lists with our own stream, so that a seed does not depend on `rand`.
fn word(random: &mut Random, list: &[&str]) -> String {
    list[random.below(list.len())].chars().filter(char::is_ascii_alphabetic).collect()
}
