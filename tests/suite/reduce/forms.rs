//! One cause ends in one form, whatever query met it.

use rd2::internals::sparql::syntax::Case;

use super::engine::*;

const TREES: &str = r#":oak :name "Oak" ; :height 9 ; :near :elm . :elm :name "Elm" ; :height 9 ; :near :yew .
    :yew :height 4.5 . :g { :fir :name "Fir" ; :near :oak }"#;

fn assert_one_form(flaw: Flaw, queries: &[&str], constructs: &[&str]) -> Vec<Case> {
    let results: Vec<_> = queries.iter().map(|query| reduced(flaw, &case(TREES, query))).collect();
    for (result, query) in results.iter().zip(queries) {
        assert_eq!(signature(result).constructs, constructs, "{query} gave {}", text(&result.case));
        assert_eq!(signature(result), signature(&results[0]), "{query} gave {}", text(&result.case));
    }
    results.into_iter().map(|result| result.case).collect()
}

#[test]
fn a_wrong_function_ends_as_a_projection_of_constants() {
    let queries = [
        r#"SELECT ?t { ?t :name ?n FILTER(LCASE(?n) = "oak") }"#,
        r#"ASK { ?t :name ?n FILTER(!(LCASE(?n) != "elm")) }"#,
        r#"CONSTRUCT { ?t :low ?l } { GRAPH ?g { ?t :name ?n BIND(CONCAT(LCASE(?n), "!") AS ?l) } }"#,
        r#"SELECT ?t { ?t :name ?n } GROUP BY ?t HAVING(MIN(LCASE(?n)) = "oak")"#,
        r#"SELECT ?t { ?t :height ?h FILTER NOT EXISTS { ?t :name ?n FILTER(STRSTARTS(LCASE(?n), "e")) } }"#,
        r#"SELECT * { ?t :height ?h OPTIONAL { SELECT ?t (LCASE(?n) AS ?l) { ?t :name ?n } } }"#,
        r#"SELECT (1 AS ?x) { ?t ?p ?n } GROUP BY (STRSTARTS(LCASE(?n), "o"))"#,
    ];
    for case in assert_one_form(Flaw::LowerCaseIsUpper, &queries, &["lcase", "string"]) {
        assert_eq!(text(&case), r#"SELECT (LCASE("a") AS ?x) WHERE { }"#);
        assert!(case.data.is_empty());
    }
}

#[test]
fn whatever_supplied_the_rows_gives_way_to_triples() {
    let queries = [
        "SELECT DISTINCT ?h { ?t :height ?h }",
        "SELECT DISTINCT ?x { { ?x :name ?n } UNION { ?x :near ?y } }",
        "SELECT DISTINCT ?x { VALUES ?x { 2.5 2.5 } }",
        "SELECT DISTINCT (STRLEN(?n) AS ?l) { ?t :name ?n } ORDER BY ?l",
        "SELECT DISTINCT ?y { ?x :near+ ?y }",
        "SELECT (COUNT(*) AS ?c) { { SELECT DISTINCT (COUNT(*) AS ?k) { ?t :name ?n } GROUP BY ?t } }",
    ];
    assert_one_form(Flaw::IgnoresDistinct, &queries, &["distinct"]);
}

#[test]
fn sparql_1_2_leaves_no_trace_where_the_fault_does_not_need_it() {
    let data = r#":oak :name "Oak"@en--ltr ~ :r {| :by :ann |} . :elm :name "Elm" {| :by :ann |} ."#;
    for (flaw, query, constructs) in [
        (
            Flaw::IgnoresDistinct,
            "VERSION '1.2' SELECT DISTINCT ?w { ?t :name ?n {| :by ?w |} }",
            &["distinct"][..],
        ),
        (
            Flaw::IgnoresMinus,
            "SELECT * { << ?t :name ?n >> :by ?w MINUS { ?r ?p <<( ?t ?q ?n )>> } }",
            &["minus"],
        ),
        (Flaw::LowerCaseIsUpper, "SELECT (LCASE(OBJECT(?t)) AS ?l) { :r ?p ?t }", &["lcase", "string"]),
    ] {
        let result = reduced(flaw, &case(data, query));
        assert_eq!(signature(&result).constructs, constructs, "{query} gave {}", text(&result.case));
        assert!(!result.case.uses_1_2(), "{query} gave {}", text(&result.case));
    }
}

#[test]
fn the_direction_is_that_of_the_fault_and_not_of_its_surroundings() {
    let queries = [
        "SELECT * { :oak :near+ ?y }",
        "SELECT * { ?x :height ?h MINUS { :oak :near+ ?x } }",
        "SELECT (COUNT(*) AS ?c) FROM :g { ?x (:near|^:name)+/:name ?n }",
    ];
    assert_one_form(Flaw::PlusIsStar, &queries, &["path-one-or-more"]);
}

#[test]
fn an_operand_that_only_has_to_be_computed_leaves_no_trace() {
    let queries = [
        "SELECT (COALESCE(true) || false AS ?x) { }",
        "SELECT (EXISTS { } || false AS ?x) { }",
        "SELECT (1 IN (1, 2) || false AS ?x) { }",
    ];
    assert_one_form(Flaw::ComputedOrIsAnd, &queries, &["or"]);
}

#[test]
fn an_error_stays_constant_only_if_that_matters() {
    let queries = ["SELECT * { BIND(:a + :b AS ?x) }", "SELECT * { ?t :name ?n BIND(?u + ?n AS ?x) }"];
    assert_one_form(Flaw::FailedBindDropsRow, &queries, &["addition", "bind"]);
}

#[test]
fn values_with_one_row_gives_way_to_its_terms() {
    let queries = [
        "SELECT (MIN(:oak) AS ?m) { ?t :age ?a }",
        "SELECT (MIN(?t) AS ?m) { VALUES ?t { :oak } ?t :age ?a }",
    ];
    assert_one_form(Flaw::MinOfAKnownTerm, &queries, &["min"]);
}

#[test]
fn a_kind_of_term_stays_only_if_it_matters() {
    let result = reduced(
        Flaw::LowerCaseDropsLanguage,
        &case(r#":a :p "Eiche"@de-CH , 2.5 ."#, "SELECT (LCASE(?o) AS ?l) { ?s :p ?o }"),
    );
    assert_eq!(signature(&result).constructs, ["language-tag", "lcase", "wrong-datatype"]);
}
