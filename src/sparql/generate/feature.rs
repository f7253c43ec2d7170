//! The parts of the language, by the names that `--without` and the summary use.

use std::sync::LazyLock;

use indexmap::IndexSet;

use super::Family;
use crate::sparql::referee::TemporalType;
use crate::sparql::syntax::{BinaryOp, Builtin, Dimension, Function, Novelty, SetFunction, Variation, Xsd};

/// One part of the language. The named constants come first, then a feature for each built-in function,
/// each cast, each variation and each dimension.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Feature(u8);

struct Entry {
    name: String,
    section: String,
    family: Family,
}

macro_rules! features {
    ($($family:ident { $($constant:ident $section:literal),* $(,)? })*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($($constant,)*)* }

        impl Feature {
            $($(pub const $constant: Feature = Feature(Index::$constant as u8);)*)*
        }

        const NAMED: &[(&str, &str, Family)] = &[$($((stringify!($constant), $section, Family::$family),)*)*];
    };
}

features! {
    Forms { SELECT "§16.1", ASK "§16.3", CONSTRUCT "§16.2", CONSTRUCT_WHERE "§16.2.4", DESCRIBE "§16.4" }
    Datasets { FROM "§13.2.1", FROM_NAMED "§13.2.2", GRAPH "§13.3", GRAPH_VARIABLE "§13.3" }
    Patterns {
        PREDICATE_VARIABLE "§5.1", REPEATED_VARIABLE "§18.3.1", BLANK_NODE "§4.1.4", LIST "§4.2.3",
        NESTED_GROUP "§5.2", EMPTY_GROUP "§5.2.1", OPTIONAL "§6", UNION "§7", MINUS "§8.2", FILTER "§5.2.2",
        BIND "§10.1", VALUES "§10.2", UNDEF "§10.2", TRAILING_VALUES "§18.2.4.3", SUBQUERY "§12",
        EXISTS "§8.1.2", NOT_EXISTS "§8.1.1",
    }
    Paths {
        PATH_INVERSE "§18.4", PATH_SEQUENCE "§18.4", PATH_ALTERNATIVE "§18.4", PATH_ZERO_OR_ONE "§18.4",
        PATH_ZERO_OR_MORE "§18.4", PATH_ONE_OR_MORE "§18.4", PATH_NEGATED "§18.4", PATH_NEGATED_INVERSE "§18.4",
    }
    Operators {
        OR "§17.4.1.5", AND "§17.4.1.6", NOT "§17.3", EQUAL "§17.3", NOT_EQUAL "§17.3", LESS "§17.3",
        LESS_OR_EQUAL "§17.3", GREATER "§17.3", GREATER_OR_EQUAL "§17.3", ADDITION "§17.3",
        SUBTRACTION "§17.3", MULTIPLICATION "§17.3", DIVISION "§17.3", UNARY_PLUS "§17.3", UNARY_MINUS "§17.3",
        IN "§17.4.1.9", NOT_IN "§17.4.1.10",
    }
    FunctionalForms { BOUND "§17.4.1.1" }
    Aggregates {
        GROUP_BY "§11.2", GROUP_BY_EXPRESSION "§11.2", HAVING "§11.3", COUNT "§18.5.1.2", COUNT_STAR "§18.5.1.2",
        SUM "§18.5.1.3", AVG "§18.5.1.4", MIN "§18.5.1.5", MAX "§18.5.1.6", GROUP_CONCAT "§18.5.1.7",
        SAMPLE "§18.5.1.8", AGGREGATE_DISTINCT "§18.5.1", SEPARATOR "§18.5.1.7",
    }
    Modifiers {
        SELECT_EXPRESSION "§16.1.2", DISTINCT "§15.3.1", REDUCED "§15.3.2", ORDER_BY "§15.1",
        ORDER_BY_EXPRESSION "§15.1", DESC "§15.1", LIMIT "§15.5", OFFSET "§15.4",
    }
    Updates {
        INSERT_DATA "Update §3.1.1", DELETE_DATA "Update §3.1.2", DELETE "Update §3.1.3", INSERT "Update §3.1.3",
        DELETE_WHERE "Update §3.1.3.3", WITH "Update §3.1.3", USING "Update §3.1.3", USING_NAMED "Update §3.1.3",
        CLEAR "Update §3.1.5", CREATE "Update §3.2.1", DROP "Update §3.2.2", COPY "Update §3.2.3",
        MOVE "Update §3.2.4", ADD "Update §3.2.5", SILENT "Update §3", MULTIPLE_OPERATIONS "Update §3",
    }
    GraphStore {
        GRAPH_STORE_PUT "Graph Store §5.3", GRAPH_STORE_DELETE "Graph Store §5.4",
        GRAPH_STORE_POST "Graph Store §5.5",
    }
    Foreign { SERVICE "Federated Query §2", LOAD "Update §3.1.4", EXTENSION_FUNCTION "§17.6" }
    Sparql12 {
        TRIPLE_TERM "1.2 §18.1.3", REIFIED_TRIPLE "1.2 §19.7", ANNOTATION "1.2 §19.7", BASE_DIRECTION "1.2 §17.4.3",
        VERSION "1.2 §4.3", DOUBLE_NEGATION "1.2 §19.7",
    }
}

/// What a store lacks that has no dataset clause and no GRAPH.
const NAMED_GRAPHS: &str = "named-graphs";

/// The family of the functions of each subsection of §17.4.
const FUNCTION_FAMILIES: [(&str, Family); 6] = [
    ("17.4.1", Family::FunctionalForms),
    ("17.4.2", Family::TermFunctions),
    ("17.4.3", Family::StringFunctions),
    ("17.4.4", Family::NumericFunctions),
    ("17.4.5", Family::DateFunctions),
    ("17.4.6", Family::HashFunctions),
];

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let entry = |name: &str, section: &str, family| Entry {
        name: name.to_ascii_lowercase().replace('_', "-"),
        section: section.to_owned(),
        family,
    };
    let named = NAMED.iter().map(|(name, section, family)| entry(name, section, *family));
    let builtins = Builtin::ALL.iter().map(|builtin| {
        if builtin.is_of_1_2() {
            return entry(builtin.keyword(), &format!("1.2 §{}", builtin.section()), Family::Sparql12);
        }
        let family = FUNCTION_FAMILIES.iter().find(|(section, _)| builtin.section().starts_with(section));
        entry(
            builtin.keyword(),
            &format!("§{}", builtin.section()),
            family.expect("every built-in function is in §17.4").1,
        )
    });
    let casts =
        Function::CASTS.map(|xsd| entry(&format!("cast-{}", xsd.local_name()), "§17.5", Family::Casts));
    let variations = Variation::ALL.iter().map(|it| {
        entry(it.name(), it.section(), if it.is_of_protocol() { Family::Protocol } else { Family::Spellings })
    });
    let sizes = Dimension::ALL.iter().map(|it| entry(it.name(), it.section(), Family::Sizes));
    let date_casts = entry("date-casts", "§17.6", Family::Extensions);
    named.chain(builtins).chain(casts).chain(variations).chain(sizes).chain([date_casts]).collect()
});

const FIRST_VARIATION: usize = NAMED.len() + Builtin::ALL.len() + Function::CASTS.len();
const FIRST_DIMENSION: usize = FIRST_VARIATION + Variation::ALL.len();

impl Feature {
    pub const DATE_CASTS: Feature = Feature((FIRST_DIMENSION + Dimension::ALL.len()) as u8);

    pub const fn of_variation(variation: Variation) -> Feature {
        Feature(FIRST_VARIATION as u8 + variation as u8)
    }

    pub const fn of_dimension(dimension: Dimension) -> Feature {
        Feature(FIRST_DIMENSION as u8 + dimension as u8)
    }

    pub fn variation(self) -> Option<Variation> {
        Variation::ALL.get(self.index().checked_sub(FIRST_VARIATION)?).copied()
    }

    pub fn dimension(self) -> Option<Dimension> {
        Dimension::ALL.get(self.index().checked_sub(FIRST_DIMENSION)?).copied()
    }

    /// Every feature that can be generated: all but SERVICE, LOAD and extension functions.
    pub fn all() -> Vec<Feature> {
        Self::known().filter(|feature| feature.family() != Family::Foreign).collect()
    }

    fn known() -> impl Iterator<Item = Feature> {
        (0..ENTRIES.len() as u8).map(Feature)
    }

    /// Lower case with hyphens: `optional`, `path-alternative`, `substr`.
    pub fn name(self) -> &'static str {
        &ENTRIES[self.index()].name
    }

    /// Such as `§18.4`.
    pub fn section(self) -> &'static str {
        &ENTRIES[self.index()].section
    }

    pub fn family(self) -> Family {
        ENTRIES[self.index()].family
    }

    /// Whether it belongs to updates or the Graph Store Protocol, and so occurs in no query.
    pub fn is_write(self) -> bool {
        matches!(self.family(), Family::Updates | Family::GraphStore)
            || self.variation().is_some_and(Variation::is_of_writes)
    }

    /// Whether it is a built-in function.
    pub fn is_function(self) -> bool {
        self.family().is_builtin() || (NAMED.len()..NAMED.len() + Builtin::ALL.len()).contains(&self.index())
    }

    pub(super) fn index(self) -> usize {
        usize::from(self.0)
    }

    pub const fn of_builtin(builtin: Builtin) -> Feature {
        Feature(NAMED.len() as u8 + builtin as u8)
    }

    pub const fn of_cast(target: Xsd) -> Feature {
        let mut index = 0;
        while index < Function::CASTS.len() {
            if Function::CASTS[index] as u8 == target as u8 {
                return Feature((NAMED.len() + Builtin::ALL.len() + index) as u8);
            }
            index += 1;
        }
        Feature::EXTENSION_FUNCTION
    }

    pub fn of_function(function: &Function) -> Feature {
        match function {
            Function::Builtin(builtin) => Self::of_builtin(*builtin),
            Function::TripleTerm => Feature::TRIPLE_TERM,
            Function::Cast(target) => Self::of_cast(*target),
            Function::Extension { iri, .. } if TemporalType::of_cast(iri.as_str()).is_some() => {
                Feature::DATE_CASTS
            }
            Function::Extension { .. } => Feature::EXTENSION_FUNCTION,
        }
    }

    pub(super) fn of_novelty(novelty: Novelty) -> Feature {
        match novelty {
            Novelty::TripleTerm => Feature::TRIPLE_TERM,
            Novelty::ReifiedTriple => Feature::REIFIED_TRIPLE,
            Novelty::Annotation => Feature::ANNOTATION,
            Novelty::BaseDirection => Feature::BASE_DIRECTION,
            Novelty::Version => Feature::VERSION,
            Novelty::DoubleNegation => Feature::DOUBLE_NEGATION,
            Novelty::Function(builtin) => Feature::of_builtin(builtin),
        }
    }

    pub const fn of_operator(operator: BinaryOp) -> Feature {
        match operator {
            BinaryOp::Or => Feature::OR,
            BinaryOp::And => Feature::AND,
            BinaryOp::Equal => Feature::EQUAL,
            BinaryOp::NotEqual => Feature::NOT_EQUAL,
            BinaryOp::Less => Feature::LESS,
            BinaryOp::LessOrEqual => Feature::LESS_OR_EQUAL,
            BinaryOp::Greater => Feature::GREATER,
            BinaryOp::GreaterOrEqual => Feature::GREATER_OR_EQUAL,
            BinaryOp::Add => Feature::ADDITION,
            BinaryOp::Subtract => Feature::SUBTRACTION,
            BinaryOp::Multiply => Feature::MULTIPLICATION,
            BinaryOp::Divide => Feature::DIVISION,
        }
    }

    pub const fn of_set_function(function: SetFunction) -> Feature {
        match function {
            SetFunction::Count => Feature::COUNT,
            SetFunction::Sum => Feature::SUM,
            SetFunction::Avg => Feature::AVG,
            SetFunction::Min => Feature::MIN,
            SetFunction::Max => Feature::MAX,
            SetFunction::Sample => Feature::SAMPLE,
            SetFunction::GroupConcat => Feature::GROUP_CONCAT,
        }
    }

    /// `functions` is the family of all built-in functions.
    fn is_named(self, name: &str) -> bool {
        self.name() == name
            || self.family().name() == name
            || (name == NAMED_GRAPHS && self.family() == Family::Datasets)
            || (name == "functions" && self.is_function())
    }
}

impl std::fmt::Debug for Feature {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

/// A set of features.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Features([u64; 4]);

impl Features {
    /// A feature's name or a family's (`paths`, `aggregates`); the error offers the nearest valid one.
    pub fn parse(name: &str) -> Result<Features, String> {
        let wanted = name.trim().to_ascii_lowercase().replace(['_', ' '], "-");
        let named: Features = Feature::known().filter(|feature| feature.is_named(&wanted)).collect();
        if !named.is_empty() {
            return Ok(named);
        }
        let mut families: Vec<_> =
            Feature::all().into_iter().map(|feature| feature.family().name()).chain(["functions"]).collect();
        families.sort_unstable();
        families.dedup();
        let names = Feature::all().into_iter().map(Feature::name).chain(families.iter().copied());
        let nearest =
            names.min_by_key(|known| strsim::damerau_levenshtein(known, &wanted)).unwrap_or_default();
        Err(format!(
            "no feature is called {name:?}; did you mean `{nearest}`? Whole families are: {}",
            families.join(", ")
        ))
    }

    pub fn of_family(family: Family) -> Features {
        Feature::known().filter(|feature| feature.family() == family).collect()
    }

    /// The fewest names for these, each with what it stands for: that of a whole family, else of each feature.
    pub fn names(self) -> Vec<(&'static str, Features)> {
        let name = |feature: Feature| match (feature.family(), Features::of_family(feature.family())) {
            (Family::Datasets, all) if self.includes(all) => (NAMED_GRAPHS, all),
            (family, all) if self.includes(all) => (family.name(), all),
            _ => (feature.name(), Features::from_iter([feature])),
        };
        IndexSet::<_>::from_iter(self.iter().map(name)).into_iter().collect()
    }

    pub fn includes(self, other: Features) -> bool {
        self.union(other) == self
    }

    /// Whether a query can still be written without these features.
    pub fn leaves_a_query_form(self) -> bool {
        [Feature::SELECT, Feature::ASK, Feature::CONSTRUCT, Feature::DESCRIBE]
            .iter()
            .any(|form| !self.contains(*form))
    }

    pub fn iter(self) -> impl Iterator<Item = Feature> {
        self.0.into_iter().enumerate().flat_map(|(index, mut word)| {
            std::iter::from_fn(move || {
                let bit = (word != 0).then(|| word.trailing_zeros())?;
                word &= word - 1;
                Some(Feature(index as u8 * 64 + bit as u8))
            })
        })
    }

    pub fn is_empty(self) -> bool {
        self.0 == [0; 4]
    }

    pub fn insert(&mut self, feature: Feature) {
        self.0[usize::from(feature.0 / 64)] |= 1 << (feature.0 % 64);
    }

    pub fn contains(self, feature: Feature) -> bool {
        self.0[usize::from(feature.0 / 64)] & 1 << (feature.0 % 64) != 0
    }

    pub fn intersects(self, other: Features) -> bool {
        self.0.iter().zip(other.0).any(|(ours, theirs)| ours & theirs != 0)
    }

    pub fn union(self, other: Features) -> Features {
        Features(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }
}

impl FromIterator<Feature> for Features {
    fn from_iter<I: IntoIterator<Item = Feature>>(members: I) -> Self {
        let mut features = Features::default();
        members.into_iter().for_each(|feature| features.insert(feature));
        features
    }
}

impl std::fmt::Debug for Features {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
