//! The points at which stores may lawfully differ. `docs/verdicts.md` explains each.

use std::ops::{BitOr, BitOrAssign};

/// What the judge does with an answer that needs a freedom to be lawful.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    /// The lawful answers can be listed: accept any of them in silence.
    Exact,
    /// The choice is arbitrary and only bounded: accept in silence, but the verdict is not firm.
    Bounded,
    /// One reading is preferred: another gives a note, and the verdict is not firm.
    Noted,
}

macro_rules! freedoms {
    ($($variant:ident $name:literal $stance:ident $section:literal $summary:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Freedom { $($variant),* }

        impl Freedom {
            pub const ALL: &[Freedom] = &[$(Freedom::$variant),*];

            /// Stable: findings and signatures store it.
            pub fn name(self) -> &'static str {
                match self { $(Freedom::$variant => $name),* }
            }

            pub fn stance(self) -> Stance {
                match self { $(Freedom::$variant => Stance::$stance),* }
            }

            /// Of SPARQL 1.1 Query, unless it names another document.
            pub fn section(self) -> &'static str {
                match self { $(Freedom::$variant => $section),* }
            }

            pub fn summary(self) -> &'static str {
                match self { $(Freedom::$variant => $summary),* }
            }
        }
    };
}

freedoms! {
    Slice "slice" Exact "§15.4, §15.5" "LIMIT or OFFSET cuts through tied or unordered rows";
    InnerSlice "inner-slice" Bounded "§12, §16.2.3" "a subquery or CONSTRUCT cuts through tied or unordered rows";
    AskSlice "ask-slice" Noted "§15.1, §18.2.5" "ASK may ignore LIMIT and OFFSET";
    Reduced "reduced" Exact "§15.3.2" "REDUCED may drop any duplicates";
    Sample "sample" Exact "§18.5.1.8" "SAMPLE picks any member";
    Extremum "min-max" Exact "§18.5.1.5, §18.5.1.6" "MIN or MAX picks among equal or unordered values";
    ConcatOrder "concat-order" Exact "§18.5.1.7" "GROUP_CONCAT joins in any order";
    ConcatLanguage "concat-language" Noted "§18.5.1.7" "GROUP_CONCAT may keep a language tag that its inputs share";
    AggregateGap "aggregate-gap" Exact "§18.5.1" "an aggregate over unbound inputs fails or skips them";
    EmptyGroup "empty-group" Noted "§18.5" "GROUP BY over no rows may give one row";
    GroupAlias "group-alias" Noted "§18.2.4.1" "the alias of a group key may be visible inside an aggregate";
    Extension "extension" Noted "§17.3.1" "an extension may turn a type error into a value";
    EmptyIn "empty-in" Exact "§17.4.1.9" "an unbound value IN an empty list is false or an error";
    UnknownEquality "unknown-equality" Exact "§17.4.1.7" "literals of unrelated types are unequal or an error";
    TruthValue "truth-value" Exact "§17.2.2" "a tagged or ill-typed literal has a truth value or is an error";
    Spelling "spelling" Noted "§17.1, §18.5" "a computed value has several spellings, which are different terms";
    Rewriting "rewritten-literal" Bounded "§17.1" "the store rewrites literals of this kind, or matches by value";
    Subtype "subtype" Exact "F&O 4.4" "a numeric function may return a subtype";
    Precision "precision" Bounded "F&O 4.2, §18.5.1.3" "a decimal is rounded beyond 16 digits, or floats are summed in any order";
    Overflow "overflow" Noted "F&O 4.2" "a number lies beyond the range that stores must support";
    ImplicitZone "implicit-zone" Exact "F&O 9.4" "a dateTime without a zone is compared with one that has a zone";
    Calendar "calendar" Noted "F&O 9.1.1" "a dateTime uses a form on which the editions of XML Schema differ";
    LanguageCase "language-case" Exact "RDF 1.1 Concepts §3.3" "the case of a language tag may change";
    Unicode "unicode" Noted "F&O 5.4.7" "the result depends on the version of Unicode";
    RegexDialect "regex-dialect" Noted "§17.4.3.14" "the regular expression is not of XPath 2.0, or too hard for the referee";
    NumberText "number-text" Exact "§17.5" "several strings can name one number";
    Fresh "fresh-value" Bounded "§17.4.2, §17.4.4.5, §17.4.5.1" "RAND, NOW, UUID and BNODE make new values";
    HashCase "hash-case" Exact "§17.4.6" "hash digits may be upper case";
    IriResolution "iri-resolution" Noted "§17.4.2.8" "IRI() has no base, or may normalise its argument";
    Exists "exists" Noted "§18.6" "substitution into EXISTS is not well defined here";
    NestedFilter "nested-filter" Noted "§18.2.2" "a FILTER in doubled braces under OPTIONAL may see the left side";
    ZeroPath "zero-length-path" Noted "§18.4" "a zero-length path starts at a constant that is not in the graph";
    PathCount "path-count" Exact "§18.4" "a negated set or a ? path counts a pair once, or once for each way";
    TrailingValues "trailing-values" Noted "§18.2.4.1, §18.2.4.3" "trailing VALUES joins before or after the SELECT expressions, need not restrict an unselected group key, and * may leave out its variables";
    AliasReuse "alias-reuse" Noted "§10.1, §18.2.4.4" "the target of AS is out of scope but used before, which a store may refuse";
    NestedAggregate "nested-aggregate" Noted "§19.8" "an aggregate holds another in a subquery under EXISTS, which a store may refuse";
    DatasetClause "dataset-clause" Noted "§13.2" "FROM names a missing graph, or graphs that share blank nodes";
    EmptyGraph "empty-graph" Exact "Update §3.2" "an empty graph may or may not exist";
    Describe "describe" Bounded "§16.4" "DESCRIBE returns what the store chooses";
    ConstantTemplate "constant-template" Exact "§16.2" "a template triple without variables may appear with no solution";
    GraphManagement "graph-management" Exact "Update §3.2" "an operation on a missing or existing graph may fail or go on";
    IllegalData "illegal-data" Noted "Update §3.1.1" "INSERT DATA or DELETE DATA has a triple that RDF forbids, which a store may refuse";
    TripleEquality "triple-equality" Exact "1.2 §17.3, §17.4.2.2" "the draft has two rules for = on triple terms, which differ on NaN and on errors";
    VersionLabel "version-label" Noted "1.2 §4.3" "VERSION has a label that is unknown or too early for the request, which a store may refuse";
    CodepointEscape "codepoint-escape" Noted "§19.2, 1.2 §19.2" "a \\u escape stands outside a string or an IRI, which a store of SPARQL 1.2 may refuse";
}

impl Freedom {
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|freedom| freedom.name() == name)
    }
}

/// A set of freedoms.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Freedoms(u64);

impl Freedoms {
    pub const NONE: Freedoms = Freedoms(0);

    pub fn all() -> Self {
        Freedom::ALL.iter().copied().collect()
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn contains(self, freedom: Freedom) -> bool {
        self.0 & Freedoms::from(freedom).0 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Freedom> {
        Freedom::ALL.iter().copied().filter(move |freedom| self.contains(*freedom))
    }

    pub fn with_stance(self, stance: Stance) -> Freedoms {
        self.iter().filter(|freedom| freedom.stance() == stance).collect()
    }

    pub fn without(self, others: impl Into<Freedoms>) -> Freedoms {
        Freedoms(self.0 & !others.into().0)
    }
}

impl From<Freedom> for Freedoms {
    fn from(freedom: Freedom) -> Self {
        Freedoms(1 << freedom as u32)
    }
}

impl<T: Into<Freedoms>> BitOr<T> for Freedoms {
    type Output = Freedoms;

    fn bitor(self, other: T) -> Freedoms {
        Freedoms(self.0 | other.into().0)
    }
}

impl<T: Into<Freedoms>> BitOrAssign<T> for Freedoms {
    fn bitor_assign(&mut self, other: T) {
        *self = *self | other;
    }
}

impl<T: Into<Freedoms>> FromIterator<T> for Freedoms {
    fn from_iter<I: IntoIterator<Item = T>>(members: I) -> Self {
        members.into_iter().fold(Freedoms::NONE, |set, member| set | member)
    }
}

impl std::fmt::Debug for Freedoms {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.iter().map(Freedom::name)).finish()
    }
}
