//! The features as people call them.

use super::family::Family;
use super::feature::Feature;

impl Feature {
    /// The one that has just this name.
    pub fn named(name: &str) -> Option<Feature> {
        Feature::all().into_iter().find(|feature| feature.name() == name)
    }

    /// As it reads in a sentence.
    pub fn label(self) -> String {
        if let Some(variation) = self.variation() {
            return variation.label().to_owned();
        }
        if let Some(dimension) = self.dimension() {
            return format!("many {}", dimension.unit());
        }
        let name = self.name();
        let own = match self {
            Feature::GRAPH_VARIABLE => "GRAPH ?g",
            Feature::PREDICATE_VARIABLE => "a variable predicate",
            Feature::REPEATED_VARIABLE => "a repeated variable",
            Feature::BLANK_NODE => "a blank node",
            Feature::LIST => "a list",
            Feature::NESTED_GROUP => "a nested group",
            Feature::EMPTY_GROUP => "an empty group",
            Feature::TRAILING_VALUES => "trailing VALUES",
            Feature::SUBQUERY => "a subquery",
            Feature::PATH_INVERSE => "path ^p",
            Feature::PATH_SEQUENCE => "path p/q",
            Feature::PATH_ALTERNATIVE => "path p|q",
            Feature::PATH_ZERO_OR_ONE => "path p?",
            Feature::PATH_ZERO_OR_MORE => "path p*",
            Feature::PATH_ONE_OR_MORE => "path p+",
            Feature::PATH_NEGATED => "path !p",
            Feature::PATH_NEGATED_INVERSE => "path !^p",
            Feature::OR => "operator ||",
            Feature::AND => "operator &&",
            Feature::NOT => "negation",
            Feature::EQUAL => "operator =",
            Feature::NOT_EQUAL => "operator !=",
            Feature::LESS => "operator <",
            Feature::LESS_OR_EQUAL => "operator <=",
            Feature::GREATER => "operator >",
            Feature::GREATER_OR_EQUAL => "operator >=",
            Feature::ADDITION | Feature::SUBTRACTION | Feature::MULTIPLICATION | Feature::DIVISION => name,
            Feature::UNARY_PLUS => "unary +",
            Feature::UNARY_MINUS => "unary -",
            Feature::COUNT_STAR => "COUNT(*)",
            Feature::GROUP_CONCAT => "GROUP_CONCAT",
            Feature::AGGREGATE_DISTINCT => "DISTINCT in an aggregate",
            Feature::GROUP_BY_EXPRESSION => "GROUP BY an expression",
            Feature::ORDER_BY_EXPRESSION => "ORDER BY an expression",
            Feature::SELECT_EXPRESSION => "a SELECT expression",
            Feature::MULTIPLE_OPERATIONS => "several operations",
            Feature::DATE_CASTS => "a cast to a date, time or duration",
            Feature::EXTENSION_FUNCTION => "an extension function",
            Feature::TRIPLE_TERM => "a triple term",
            Feature::REIFIED_TRIPLE => "a reified triple",
            Feature::ANNOTATION => "an annotation",
            Feature::BASE_DIRECTION => "a base direction",
            Feature::DOUBLE_NEGATION => "operator !!",
            _ => {
                let keyword = name.to_ascii_uppercase();
                return match self.family() {
                    Family::Casts => name.replace("cast-", "a cast to "),
                    Family::GraphStore => keyword.replace("GRAPH-STORE-", "Graph Store "),
                    family if family.is_builtin() && family != Family::FunctionalForms => {
                        keyword.replace('-', "_")
                    }
                    _ => keyword.replace('-', " "),
                };
            }
        };
        own.to_owned()
    }
}
