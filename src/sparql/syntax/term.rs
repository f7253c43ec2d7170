//! RDF terms. They are cheap to clone and never validated: a store may answer with anything.

use std::fmt;
use std::sync::Arc;

use super::{Language, escape};

pub const XSD: &str = "http://www.w3.org/2001/XMLSchema#";
pub const RDF: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
pub const RDF_TYPE: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type";
pub const RDF_FIRST: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#first";
pub const RDF_REST: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#rest";
pub const RDF_NIL: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#nil";
pub const RDF_LANG_STRING: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#langString";
pub const RDF_DIR_LANG_STRING: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#dirLangString";
pub const RDF_REIFIES: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#reifies";

/// An absolute IRI.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Iri(Arc<str>);

impl Iri {
    /// Wraps the text without checking it.
    pub fn new(text: impl Into<Arc<str>>) -> Self {
        Self(text.into())
    }

    /// The text, without angle brackets.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

macro_rules! xsd_types {
    ($($variant:ident $name:literal),* $(,)?) => {
        /// The XML Schema datatypes that SPARQL 1.1 gives a meaning to (§17.1).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Xsd { $($variant),* }

        impl Xsd {
            pub const ALL: &[Xsd] = &[$(Xsd::$variant),*];

            pub fn local_name(self) -> &'static str {
                match self { $(Xsd::$variant => $name),* }
            }

            pub fn iri(self) -> &'static str {
                match self { $(Xsd::$variant => concat!("http://www.w3.org/2001/XMLSchema#", $name)),* }
            }

            pub fn from_iri(iri: &str) -> Option<Self> {
                match iri.strip_prefix(XSD)? { $($name => Some(Xsd::$variant),)* _ => None }
            }
        }
    };
}

xsd_types! {
    String "string", Boolean "boolean", DateTime "dateTime", Decimal "decimal", Float "float", Double "double",
    Integer "integer", Long "long", Int "int", Short "short", Byte "byte",
    NonNegativeInteger "nonNegativeInteger", PositiveInteger "positiveInteger",
    NonPositiveInteger "nonPositiveInteger", NegativeInteger "negativeInteger",
    UnsignedLong "unsignedLong", UnsignedInt "unsignedInt", UnsignedShort "unsignedShort",
    UnsignedByte "unsignedByte",
}

impl Xsd {
    /// `xsd:integer` or a type derived from it.
    pub fn is_integer(self) -> bool {
        self >= Xsd::Integer
    }

    pub fn is_numeric(self) -> bool {
        self >= Xsd::Decimal
    }

    /// `xsd:integer` for the types derived from it, else the type itself.
    pub fn family(self) -> Xsd {
        self.min(Xsd::Integer)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Datatype {
    Xsd(Xsd),
    /// `rdf:langString` with its tag, or `rdf:dirLangString` if the tag has a direction.
    Tagged(Language),
    Other(Iri),
}

impl Datatype {
    pub fn from_iri(iri: &str) -> Self {
        Xsd::from_iri(iri).map_or_else(|| Datatype::Other(Iri::new(iri)), Datatype::Xsd)
    }

    pub fn iri(&self) -> &str {
        match self {
            Datatype::Xsd(xsd) => xsd.iri(),
            Datatype::Tagged(language) if language.direction().is_some() => RDF_DIR_LANG_STRING,
            Datatype::Tagged(_) => RDF_LANG_STRING,
            Datatype::Other(iri) => iri.as_str(),
        }
    }
}

/// A literal. `"a"` and `"a"^^xsd:string` are one term, as in RDF 1.1.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Literal {
    pub lexical: Arc<str>,
    pub datatype: Datatype,
}

impl Literal {
    pub fn xsd(&self) -> Option<Xsd> {
        match self.datatype {
            Datatype::Xsd(xsd) => Some(xsd),
            _ => None,
        }
    }

    pub fn language(&self) -> Option<&Language> {
        match &self.datatype {
            Datatype::Tagged(language) => Some(language),
            _ => None,
        }
    }
}

/// An RDF term. It displays as in N-Triples.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Term {
    /// A blank node, by its opaque label.
    Blank(Arc<str>),
    /// An IRI.
    Iri(Iri),
    /// A literal.
    Literal(Literal),
    /// A triple term of RDF 1.2.
    Triple(Arc<Triple>),
}

/// An RDF triple. Its terms are unchecked, since a store may answer with an illegal one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Triple {
    /// The subject.
    pub subject: Term,
    /// The predicate.
    pub predicate: Term,
    /// The object.
    pub object: Term,
}

impl Term {
    /// An IRI.
    pub fn iri(text: impl Into<Arc<str>>) -> Self {
        Term::Iri(Iri::new(text))
    }

    /// A blank node.
    pub fn blank(label: impl Into<Arc<str>>) -> Self {
        Term::Blank(label.into())
    }

    /// A literal without datatype or language.
    pub fn string(text: impl Into<Arc<str>>) -> Self {
        Self::xsd(text, Xsd::String)
    }

    /// A literal with a language tag.
    pub fn tagged(text: impl Into<Arc<str>>, language: &str) -> Self {
        Self::in_language(text, Language::new(language))
    }

    /// A literal with a language tag, and with its base direction if it has one.
    pub fn in_language(text: impl Into<Arc<str>>, language: Language) -> Self {
        Self::literal(text, Datatype::Tagged(language))
    }

    /// A literal with the datatype of this IRI.
    pub fn typed(lexical: impl Into<Arc<str>>, datatype: &str) -> Self {
        Self::literal(lexical, Datatype::from_iri(datatype))
    }

    pub fn xsd(lexical: impl Into<Arc<str>>, datatype: Xsd) -> Self {
        Self::literal(lexical, Datatype::Xsd(datatype))
    }

    pub fn literal(lexical: impl Into<Arc<str>>, datatype: Datatype) -> Self {
        Term::Literal(Literal { lexical: lexical.into(), datatype })
    }

    pub fn integer(value: i64) -> Self {
        Self::xsd(value.to_string(), Xsd::Integer)
    }

    pub fn boolean(value: bool) -> Self {
        Self::xsd(if value { "true" } else { "false" }, Xsd::Boolean)
    }

    pub fn as_iri(&self) -> Option<&Iri> {
        match self {
            Term::Iri(iri) => Some(iri),
            _ => None,
        }
    }

    pub fn as_literal(&self) -> Option<&Literal> {
        match self {
            Term::Literal(literal) => Some(literal),
            _ => None,
        }
    }

    /// The triple of a triple term.
    pub fn as_triple(&self) -> Option<&Triple> {
        match self {
            Term::Triple(triple) => Some(triple),
            _ => None,
        }
    }

    /// Whether no answer in XML can hold it.
    pub fn is_beyond_xml(&self) -> bool {
        self.as_literal().is_some_and(|literal| literal.lexical.contains(escape::is_beyond_xml))
    }

    pub fn is_blank(&self) -> bool {
        matches!(self, Term::Blank(_))
    }

    /// Whether it may be a subject: an IRI or a blank node.
    pub fn is_resource(&self) -> bool {
        matches!(self, Term::Iri(_) | Term::Blank(_))
    }
}

impl From<Triple> for Term {
    fn from(triple: Triple) -> Self {
        Term::Triple(Arc::new(triple))
    }
}

impl From<Iri> for Term {
    fn from(iri: Iri) -> Self {
        Term::Iri(iri)
    }
}

impl fmt::Display for Iri {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}>", escape::iri(&self.0))
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", escape::string(&self.lexical, '"'))?;
        match &self.datatype {
            Datatype::Xsd(Xsd::String) => Ok(()),
            Datatype::Xsd(xsd) => write!(f, "^^<{}>", xsd.iri()),
            Datatype::Tagged(language) => write!(f, "@{language}"),
            Datatype::Other(iri) => write!(f, "^^{iri}"),
        }
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Term::Blank(label) => write!(f, "_:{}", escape::label(label)),
            Term::Iri(iri) => iri.fmt(f),
            Term::Literal(literal) => literal.fmt(f),
            Term::Triple(triple) => {
                write!(f, "<<( {} {} {} )>>", triple.subject, triple.predicate, triple.object)
            }
        }
    }
}
