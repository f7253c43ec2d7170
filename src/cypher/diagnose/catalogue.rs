//! The known fault models.

use super::model::{Change, Effect, Model};
use super::{overrides, plans, rewrites};
use crate::cypher::referee::{Override, Switch};
use crate::cypher::syntax::Feature;

const fn model(
    name: &'static str,
    sentence: &'static str,
    witness: (&'static str, &'static str),
    effect: Effect,
) -> Model {
    Model { name, sentence, witness, documented: false, effect, workaround: None, features: &[] }
}

const fn of_values(name: &'static str, sentence: &'static str, query: &'static str, hook: Override) -> Model {
    model(name, sentence, ("", query), Effect::Override(hook))
}

impl Model {
    const fn avoided_by(self, workaround: Change) -> Model {
        Model { workaround: Some(workaround), ..self }
    }

    const fn only_with(self, features: &'static [Feature]) -> Model {
        Model { features, ..self }
    }

    const fn in_a_manual(self) -> Model {
        Model { documented: true, ..self }
    }

    #[cfg(feature = "internals")]
    pub fn named(name: &str) -> Option<&'static Model> {
        MODELS.iter().find(|model| model.name == name)
    }
}

pub static MODELS: &[Model] = &[
    model(
        "repeated-relationship",
        "One MATCH may use a relationship twice.",
        ("CREATE (:A)-[:T]->(:B)", "MATCH (:A)-[r]->(:B)<-[s]-(:A) RETURN type(r) AS r, type(s) AS s"),
        Effect::Switch(Switch::RepeatedRelationships),
    )
    .avoided_by(rewrites::relationships_differ),
    model(
        "repeated-across-patterns",
        "Two patterns of one MATCH may use the same relationship.",
        ("CREATE (:A)-[:T]->(:B)", "MATCH (:A)-[r]->(), ()-[s]->(:B) RETURN type(r) AS r, type(s) AS s"),
        Effect::Switch(Switch::RepeatedAcrossPatterns),
    )
    .only_with(&["several-patterns"])
    .avoided_by(rewrites::relationships_differ),
    model(
        "unread-parallel-relationships",
        "Parallel relationships give one row if the query never reads them.",
        ("CREATE (a:A)-[:T]->(b:B), (a)-[:T]->(b)", "MATCH (a:A)-[:T]->(b:B) RETURN a, b"),
        Effect::Switch(Switch::UnreadParallelsCollapse),
    )
    .in_a_manual()
    .avoided_by(rewrites::relationships_read),
    model(
        "unread-middle-nodes",
        "Routes between the same two nodes give one row if the query reads nothing on the way.",
        (
            "CREATE (a:A)-[:T]->()-[:U]->(b:B), (a)-[:T]->()-[:U]->(b)",
            "MATCH (a:A)-[:T]->()-[:U]->(b:B) RETURN a, b",
        ),
        Effect::Switch(Switch::UnreadNodesCollapse),
    )
    .avoided_by(rewrites::relationships_read),
    model(
        "loops-twice",
        "An undirected pattern of variable length walks a loop once in each direction.",
        ("CREATE (a:A)-[:T]->(a)", "MATCH (a:A)-[*1..2]-(b) RETURN b"),
        Effect::Switch(Switch::LoopsTwice),
    )
    .only_with(&["variable-length"]),
    model(
        "comprehension-drops-nulls",
        "A pattern comprehension leaves out the elements that are null.",
        ("CREATE (:A)-[:T]->(:B)", "MATCH (a:A) RETURN [(a)-[:T]->(b) | b.k] AS y"),
        Effect::Rewrite(rewrites::comprehension_without_nulls),
    )
    .only_with(&["pattern-comprehension"]),
    model(
        "filter-before-slice",
        "The WHERE of a WITH is applied before its SKIP and LIMIT.",
        ("", "UNWIND [1, 2, 3] AS x WITH x ORDER BY x LIMIT 2 WHERE x > 1 RETURN x"),
        Effect::Rewrite(rewrites::filter_before_slice),
    )
    .only_with(&["skip", "limit"])
    .avoided_by(rewrites::filter_in_own_with),
    model(
        "eager-branches",
        "A branch of CASE or coalesce that is not taken is evaluated, and may fail.",
        ("", "UNWIND [0] AS x RETURN CASE WHEN x <> 0 THEN 1 / x ELSE 0 END AS y"),
        Effect::Switch(Switch::EagerBranches),
    )
    .only_with(&["case", "simple-case", "coalesce"]),
    model(
        "distinct-nans",
        "DISTINCT and grouping keep one NaN apart from another.",
        ("", "UNWIND [0.0, 0.0] AS x RETURN DISTINCT x / x AS y"),
        Effect::Switch(Switch::DistinctNans),
    ),
    model(
        "comparisons-from-left",
        "A chain such as a < b < c compares the result of a < b with c, and a = b < c compares a with b < c.",
        ("", "UNWIND [1] AS x RETURN x = 1 = true AS y"),
        Effect::Rewrite(rewrites::chain_from_left),
    )
    .only_with(&["chained-comparison"])
    .avoided_by(rewrites::chain_as_conjunction),
    model(
        "literals-compared-as-floats",
        "An integer literal is rounded to a float when it is tested for equality with a float literal.",
        ("", "RETURN 9007199254740993 = 9007199254740992.0 AS y"),
        Effect::Rewrite(rewrites::literals_as_floats),
    )
    .only_with(&["comparison"]),
    model(
        "index-misplaces-empty-list",
        "A range of an index holds the empty list apart from lists of numbers.",
        ("CREATE INDEX FOR (n:A) ON (n.k); CREATE (:A {k: []})", "MATCH (a:A) WHERE a.k < [1] RETURN a"),
        Effect::Plan(plans::index_misplaces_empty_list),
    )
    .only_with(&["comparison"]),
    model(
        "index-misses-empty-string",
        "A lookup in an index does not find the empty string.",
        ("CREATE INDEX FOR (n:A) ON (n.k); CREATE (:A {k: ''})", "MATCH (a:A) WHERE a.k = '' RETURN a"),
        Effect::Plan(plans::index_misses_empty_string),
    )
    .only_with(&["comparison", "in", "pattern-property"]),
    model(
        "optional-ignores-bound-labels",
        "OPTIONAL MATCH does not test the labels of a node that is already bound.",
        ("CREATE (:A)-[:T]->(:B)", "MATCH (a:A) OPTIONAL MATCH (a:B)-[r]->() RETURN r"),
        Effect::Rewrite(rewrites::optional_without_bound_labels),
    )
    .only_with(&["optional-match"]),
    model(
        "null-node-matches",
        "A pattern that is only a bound node matches even if the node is null.",
        ("CREATE (:A)", "OPTIONAL MATCH (b:B) WITH b MATCH (b) RETURN b"),
        Effect::Rewrite(rewrites::without_lone_bound_nodes),
    ),
    model(
        "limit-zero-skips-writes",
        "Nothing is written before a LIMIT 0.",
        ("", "CREATE () RETURN 1 AS y LIMIT 0"),
        Effect::Rewrite(rewrites::nothing_before_limit_zero),
    )
    .only_with(&["limit"]),
    model(
        "null-as-one-element",
        "UNWIND and a list comprehension take null for a list that holds null.",
        ("", "UNWIND null AS x RETURN 1 AS y"),
        Effect::Rewrite(rewrites::null_as_one_element),
    )
    .only_with(&["unwind", "list-comprehension"]),
    model(
        "float-percentile",
        "percentileDisc() of integers is a float.",
        ("", "UNWIND [1, 2] AS x RETURN percentileDisc(x, 0.5) AS y"),
        Effect::Rewrite(rewrites::float_percentile),
    )
    .only_with(&["percentileDisc"]),
    model(
        "grouped-by-outer-variables",
        "In a subquery expression that reads an outer variable, an aggregate of no rows gives no row if it is \
         sorted or in a WITH.",
        ("CREATE (:A)", "MATCH (a:A) RETURN COUNT { MATCH (a)-[]->() RETURN count(*) AS c ORDER BY c } AS y"),
        Effect::Plan(plans::grouped_by_outer_variables),
    )
    .only_with(&["exists-subquery", "count-subquery", "collect-subquery"]),
    model(
        "position-as-limit",
        "A negative or null position in a pattern comprehension or COLLECT gives nothing, or an error.",
        ("CREATE (:A)-[:T]->(:B)", "MATCH (a:A) RETURN [(a)-[]->() | 1][-1] AS y"),
        Effect::Rewrite(rewrites::position_as_limit),
    )
    .only_with(&["index", "slice"]),
    model(
        "delete-detaches",
        "DELETE of a node removes its relationships, where it should fail.",
        ("CREATE (:A)-[:T]->(:B)", "MATCH (a:A) DELETE a"),
        Effect::Switch(Switch::DeleteDetaches),
    )
    .only_with(&["delete"])
    .in_a_manual(),
    of_values(
        "any-list-stored",
        "A property may hold a nested list, or one of mixed types.",
        "CREATE ({k: [1, 'a']})",
        overrides::stores_any_list,
    )
    .only_with(&["create", "merge", "set", "set-map"]),
    of_values(
        "wrapping-integers",
        "Integer arithmetic wraps around where it should fail.",
        "UNWIND [9223372036854775807] AS x RETURN x + 1 AS y",
        overrides::wrapping,
    )
    .only_with(&["arithmetic"]),
    of_values(
        "wrapping-abs",
        "abs() of the least integer is negative.",
        "UNWIND [-9223372036854775807] AS x RETURN abs(x - 1) AS y",
        overrides::wrapping_abs,
    )
    .only_with(&["abs"]),
    of_values(
        "range-keeps-start",
        "range() holds its start if the step leads away from an end that is less than a step off.",
        "RETURN range(3, 2, 2) AS y",
        overrides::range_keeps_start,
    )
    .only_with(&["range"]),
    of_values(
        "float-sum",
        "sum() of integers, or of nothing, is a float.",
        "UNWIND [1, 2] AS x RETURN sum(x) AS y",
        overrides::float_sum,
    )
    .only_with(&["sum"]),
    of_values(
        "empty-sum-is-null",
        "sum() of nothing is null.",
        "UNWIND [] AS x RETURN sum(x) AS y",
        overrides::empty_sum_is_null,
    )
    .only_with(&["sum"]),
    of_values(
        "null-matches-null",
        "CASE null WHEN null matches.",
        "UNWIND [null] AS x RETURN CASE x WHEN null THEN 1 ELSE 2 END AS y",
        overrides::null_matches_null,
    )
    .only_with(&["simple-case"])
    .avoided_by(rewrites::case_by_equality),
    of_values(
        "compared-as-floats",
        "An integer is rounded to a float when it is compared with one.",
        "UNWIND [9007199254740993] AS x RETURN x = 9007199254740992.0 AS y",
        overrides::compared_as_floats,
    )
    .only_with(&["comparison", "chained-comparison"]),
    of_values(
        "round-away-from-zero",
        "round() takes a negative half away from zero.",
        "RETURN round(-2.5) AS y",
        overrides::round_away,
    )
    .only_with(&["round"])
    .in_a_manual(),
    of_values(
        "rounding-keeps-integers",
        "ceil(), floor() and round() of an integer give an integer.",
        "RETURN ceil(1) AS y",
        overrides::rounding_keeps_integers,
    )
    .only_with(&["ceil", "floor", "round"])
    .in_a_manual(),
    of_values(
        "to-integer-floors",
        "toInteger() rounds a negative float down, not towards zero.",
        "RETURN toInteger(-1.9) AS y",
        overrides::to_integer_floors,
    )
    .only_with(&["toInteger"])
    .in_a_manual(),
    of_values(
        "six-decimals",
        "A float becomes text with exactly six decimals.",
        "RETURN toString(1.5) AS y",
        overrides::six_decimals,
    )
    .only_with(&["toString", "arithmetic"]),
    of_values(
        "capital-sharp-s",
        "toUpper() turns ß into ẞ, not SS.",
        "RETURN toUpper('ß') AS y",
        overrides::capital_sharp_s,
    )
    .only_with(&["toUpper"]),
    of_values(
        "trim-spaces-only",
        "The trimming functions remove spaces, but no other white space.",
        "RETURN trim('\\ta') AS y",
        overrides::trims_spaces,
    )
    .only_with(&["trim", "ltrim", "rtrim"]),
    of_values(
        "strict-string-tests",
        "STARTS WITH, ENDS WITH and CONTAINS fail on what is no string, where they should give null.",
        "UNWIND [1, 'a'] AS x RETURN x STARTS WITH 'a' AS y",
        overrides::strict_string_tests,
    )
    .only_with(&["string-test"]),
];
