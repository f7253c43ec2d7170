//! The functions of SPARQL, with their keywords, arities and sections.

use std::ops::RangeInclusive;

use super::{Iri, Xsd};

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Function {
    Builtin(Builtin),
    /// One of [`Function::CASTS`] (§17.5).
    Cast(Xsd),
    /// `<<( s p o )>>` with a variable in it, which means TRIPLE. Without one it is a term.
    TripleTerm,
    /// Any other IRI (§17.6). With `distinct` it is a custom aggregate.
    Extension {
        iri: Iri,
        distinct: bool,
    },
}

impl Function {
    pub const CASTS: [Xsd; 7] =
        [Xsd::String, Xsd::Boolean, Xsd::Integer, Xsd::Decimal, Xsd::Float, Xsd::Double, Xsd::DateTime];

    pub fn from_iri(iri: Iri) -> Self {
        match Xsd::from_iri(iri.as_str()) {
            Some(xsd) if Self::CASTS.contains(&xsd) => Function::Cast(xsd),
            _ => Function::Extension { iri, distinct: false },
        }
    }
}

const MANY: usize = usize::MAX;

macro_rules! builtins {
    ($($variant:ident $keyword:literal $arity:expr, $section:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Builtin { $($variant),* }

        impl Builtin {
            pub const ALL: &[Builtin] = &[$(Builtin::$variant),*];

            pub fn keyword(self) -> &'static str {
                match self { $(Builtin::$variant => $keyword),* }
            }

            pub fn arity(self) -> RangeInclusive<usize> {
                match self { $(Builtin::$variant => $arity),* }
            }

            /// The section of SPARQL Query that defines it, in the first edition that has it.
            pub fn section(self) -> &'static str {
                match self { $(Builtin::$variant => $section),* }
            }
        }
    };
}

builtins! {
    If "IF" 3..=3, "17.4.1.2";
    Coalesce "COALESCE" 0..=MANY, "17.4.1.3";
    SameTerm "sameTerm" 2..=2, "17.4.1.8";
    IsIri "isIRI" 1..=1, "17.4.2.1";
    IsUri "isURI" 1..=1, "17.4.2.1";
    IsBlank "isBlank" 1..=1, "17.4.2.2";
    IsLiteral "isLiteral" 1..=1, "17.4.2.3";
    IsNumeric "isNumeric" 1..=1, "17.4.2.4";
    Str "STR" 1..=1, "17.4.2.5";
    Lang "LANG" 1..=1, "17.4.2.6";
    Datatype "DATATYPE" 1..=1, "17.4.2.7";
    Iri "IRI" 1..=1, "17.4.2.8";
    Uri "URI" 1..=1, "17.4.2.8";
    Bnode "BNODE" 0..=1, "17.4.2.9";
    StrDt "STRDT" 2..=2, "17.4.2.10";
    StrLang "STRLANG" 2..=2, "17.4.2.11";
    Uuid "UUID" 0..=0, "17.4.2.12";
    StrUuid "STRUUID" 0..=0, "17.4.2.13";
    StrLen "STRLEN" 1..=1, "17.4.3.2";
    Substr "SUBSTR" 2..=3, "17.4.3.3";
    Ucase "UCASE" 1..=1, "17.4.3.4";
    Lcase "LCASE" 1..=1, "17.4.3.5";
    StrStarts "STRSTARTS" 2..=2, "17.4.3.6";
    StrEnds "STRENDS" 2..=2, "17.4.3.7";
    Contains "CONTAINS" 2..=2, "17.4.3.8";
    StrBefore "STRBEFORE" 2..=2, "17.4.3.9";
    StrAfter "STRAFTER" 2..=2, "17.4.3.10";
    EncodeForUri "ENCODE_FOR_URI" 1..=1, "17.4.3.11";
    Concat "CONCAT" 0..=MANY, "17.4.3.12";
    LangMatches "langMatches" 2..=2, "17.4.3.13";
    Regex "REGEX" 2..=3, "17.4.3.14";
    Replace "REPLACE" 3..=4, "17.4.3.15";
    Abs "ABS" 1..=1, "17.4.4.1";
    Round "ROUND" 1..=1, "17.4.4.2";
    Ceil "CEIL" 1..=1, "17.4.4.3";
    Floor "FLOOR" 1..=1, "17.4.4.4";
    Rand "RAND" 0..=0, "17.4.4.5";
    Now "NOW" 0..=0, "17.4.5.1";
    Year "YEAR" 1..=1, "17.4.5.2";
    Month "MONTH" 1..=1, "17.4.5.3";
    Day "DAY" 1..=1, "17.4.5.4";
    Hours "HOURS" 1..=1, "17.4.5.5";
    Minutes "MINUTES" 1..=1, "17.4.5.6";
    Seconds "SECONDS" 1..=1, "17.4.5.7";
    Timezone "TIMEZONE" 1..=1, "17.4.5.8";
    Tz "TZ" 1..=1, "17.4.5.9";
    Md5 "MD5" 1..=1, "17.4.6.1";
    Sha1 "SHA1" 1..=1, "17.4.6.2";
    Sha256 "SHA256" 1..=1, "17.4.6.3";
    Sha384 "SHA384" 1..=1, "17.4.6.4";
    Sha512 "SHA512" 1..=1, "17.4.6.5";
    LangDir "LANGDIR" 1..=1, "17.4.2.9";
    HasLang "hasLANG" 1..=1, "17.4.2.10";
    HasLangDir "hasLANGDIR" 1..=1, "17.4.2.11";
    StrLangDir "STRLANGDIR" 3..=3, "17.4.2.17";
    Triple "TRIPLE" 3..=3, "17.4.6.1";
    Subject "SUBJECT" 1..=1, "17.4.6.2";
    Predicate "PREDICATE" 1..=1, "17.4.6.3";
    Object "OBJECT" 1..=1, "17.4.6.4";
    IsTriple "isTRIPLE" 1..=1, "17.4.6.5";
}

impl Builtin {
    pub fn is_of_1_2(self) -> bool {
        self >= Builtin::LangDir
    }

    pub fn is_on_triple_terms(self) -> bool {
        self >= Builtin::Triple
    }
}
