//! The groups of features that `--without` and `rd2 features` name.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Family {
    Forms,
    Datasets,
    Patterns,
    Paths,
    Operators,
    FunctionalForms,
    Aggregates,
    Modifiers,
    Updates,
    GraphStore,
    /// Never generated.
    Foreign,
    TermFunctions,
    StringFunctions,
    NumericFunctions,
    DateFunctions,
    HashFunctions,
    Casts,
    Spellings,
    Protocol,
    Sizes,
    Extensions,
    /// Generated only on request.
    Sparql12,
}

impl Family {
    pub fn name(self) -> &'static str {
        match self {
            Family::Forms => "forms",
            Family::Datasets => "datasets",
            Family::Patterns => "patterns",
            Family::Paths => "paths",
            Family::Operators => "operators",
            Family::FunctionalForms => "functional-forms",
            Family::Aggregates => "aggregates",
            Family::Modifiers => "modifiers",
            Family::Updates => "updates",
            Family::GraphStore => "graph-store",
            Family::Foreign => "foreign",
            Family::TermFunctions => "term-functions",
            Family::StringFunctions => "string-functions",
            Family::NumericFunctions => "numeric-functions",
            Family::DateFunctions => "date-functions",
            Family::HashFunctions => "hash-functions",
            Family::Casts => "casts",
            Family::Spellings => "spellings",
            Family::Protocol => "protocol",
            Family::Sizes => "sizes",
            Family::Extensions => "extensions",
            Family::Sparql12 => "sparql-1.2",
        }
    }

    /// Whether its members are constructs of SPARQL 1.1, and not ways to write, send, enlarge or extend them.
    pub fn is_of_constructs(self) -> bool {
        self < Family::Spellings
    }

    /// Whether its members are built-in functions (§17.4).
    pub fn is_builtin(self) -> bool {
        matches!(
            self,
            Family::FunctionalForms
                | Family::TermFunctions
                | Family::StringFunctions
                | Family::NumericFunctions
                | Family::DateFunctions
                | Family::HashFunctions
        )
    }
}
