//! What the grammar leaves free at the level of tokens. Structure that it leaves free (parentheses,
//! braces, `;`, `,`, `[ ]`, lists, where a FILTER stands) is in the tree itself.

use std::sync::Arc;

use super::{Iri, Variations};

/// VERSION, BASE and PREFIX declarations. IRIs in the tree are absolute; the printer shortens them with these.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Prologue {
    pub version: Option<Arc<str>>,
    pub base: Option<Iri>,
    /// The prefix without its colon, and its namespace.
    pub prefixes: Vec<(Arc<str>, Iri)>,
}

impl Prologue {
    pub fn of_prefixes(prefixes: impl IntoIterator<Item = (Arc<str>, Iri)>) -> Self {
        Prologue { prefixes: prefixes.into_iter().collect(), ..Prologue::default() }
    }
}

/// How often the printer takes the less usual of two spellings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Often {
    #[default]
    Never,
    /// At every other chance.
    Sometimes,
    Always,
}

/// Which names the printer writes behind a prefix. A parsed request keeps the kind that its text has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LocalNames {
    /// Of ASCII letters, digits, `_` and `-`, which every parser takes.
    #[default]
    Plain,
    /// Also those such as `:v1.2.3`.
    Unescaped,
    /// Also those such as `:a\/b`.
    Escaped,
}

/// The default is the spelling that a person would write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Spelling {
    pub lower_case_keywords: Often,
    /// `$x` for `?x`.
    pub dollar_variables: Often,
    /// `'a'` for `"a"`.
    pub single_quotes: Often,
    /// `"""a"""` for `"a"`.
    pub long_quotes: Often,
    /// `<…>` where a prefix would do; relative where there is a BASE.
    pub bracketed_iris: Often,
    /// `"1"^^xsd:integer` for `1`, and `rdf:type` for `a`.
    pub longhand: Often,
    /// Leaves out WHERE and the dots that the grammar does not need.
    pub terse: Often,
    pub local_names: LocalNames,
    /// `!!a` for `!(!a)`, and `!-a` for `!(-a)`, which only SPARQL 1.2 allows.
    pub bare_negation: bool,
    /// The text had a `\u` escape outside strings and IRIs, which only SPARQL 1.1 allows. It is never printed.
    pub escape_outside_terms: bool,
    pub variations: Variations,
}

impl Spelling {
    pub fn choices_mut(&mut self) -> [&mut Often; 7] {
        [
            &mut self.lower_case_keywords,
            &mut self.dollar_variables,
            &mut self.single_quotes,
            &mut self.long_quotes,
            &mut self.bracketed_iris,
            &mut self.longhand,
            &mut self.terse,
        ]
    }
}
