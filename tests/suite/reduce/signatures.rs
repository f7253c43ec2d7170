//! What a signature holds, and what it leaves out.

use rd2::internals::finding::{Deviation, Kind, Signature, Verdict, error_class};
use rd2::internals::sparql::judge::Mismatch;
use rd2::internals::sparql::referee::{Freedom, Freedoms};

use super::engine::case;

fn bug(kind: Kind, deviation: Deviation, detail: &str) -> Mismatch {
    let (vars, missing, extra) = Default::default();
    Mismatch {
        verdict: Verdict::Bug,
        kind,
        deviation,
        freedoms: Freedoms::NONE,
        vars,
        missing,
        extra,
        only_copies: false,
        undecided: false,
        is_endless: false,
        detail: detail.into(),
    }
}

fn missing() -> Mismatch {
    bug(Kind::WrongResult, Deviation::Missing, "")
}

#[test]
fn constants_and_names_do_not_count_but_direction_and_datatype_do() {
    let one = case(":a :p 2.5 .", "SELECT * { ?x :p|:q ?y }");
    let signature = Signature::of(&one, &missing());
    assert_eq!(signature.constructs, ["decimal", "path-alternative"]);
    assert_eq!(signature, Signature::of(&case(":m :n 0.1 .", "SELECT ?k { :m :n|:n ?k }"), &missing()));
    assert_ne!(signature, Signature::of(&case(":a :p 2e0 .", "SELECT * { ?x :p|:q ?y }"), &missing()));
    assert_ne!(signature.id(), Signature::of(&one, &bug(Kind::WrongResult, Deviation::Extra, "")).id());
}

#[test]
fn an_id_stays_the_same_from_release_to_release() {
    let signature = Signature::of(&case("", "SELECT * { ?x :p|:q ?y }"), &missing());
    assert_eq!(signature.id(), "missing-path-alternative-5d06d8");
}

#[test]
fn an_id_is_a_short_folder_name_whatever_a_store_says() {
    let words =
        "../../étc \u{1b}[31m Unbelievably Longwinded Complaints Concerning Everything Imaginable Anywhere";
    let id = Signature::of(&case("", "ASK {}"), &bug(Kind::Error, Deviation::Failed, words)).id();
    assert!(id.len() <= 64 && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'), "{id}");
}

#[test]
fn an_error_class_leaves_out_what_is_quoted_from_the_case() {
    let class = |detail| error_class(&bug(Kind::Error, Deviation::Failed, detail));
    let one = class(
        "java.lang.ClassCastException: can't cast \"red oak\"^^<http://a/b> at line 3 (near ?x)\n at Foo",
    );
    assert_eq!(one, "classcastexception-cast-line");
    assert_eq!(one, class("java.lang.ClassCastException: can't cast 'elm' at line 17 [in SUM]"));
    assert_ne!(one, class("java.lang.NullPointerException"));
    assert_eq!(class("lost [()-[]->() WHERE NOT true | 1] in f(g(x) AND y) here"), "lost-here");
    assert_eq!(class("lost '[()-[]->({k: 'a'}) WHERE NOT true | 1]' here"), "lost-here");
    assert_eq!(class("found '[' here"), "found-here");
}

#[test]
fn an_error_class_leaves_out_the_status_line_and_the_tokens_that_a_parser_expects() {
    let class = |detail| error_class(&bug(Kind::Error, Deviation::Failed, detail));
    assert_eq!(class("HTTP 400 Bad Request: error at 1:9: expected one of ABS, AVG"), "expected");
    assert_eq!(class("error at 2:1: expected VALUES"), class("error at 3:7: expected UNDEF"));
    assert_eq!(class("HTTP 500 Internal Server Error"), "");
    assert_eq!(
        class(r#"Encountered " "avg" "AVG "" at line 5"#),
        class(r#"Encountered " "(" "( "" at line 6"#)
    );
}

fn refusal(query: &str, detail: &str) -> Signature {
    Signature::of(&case("", query), &bug(Kind::Error, Deviation::Failed, detail))
}

#[test]
fn an_exception_is_one_finding_whatever_plan_led_to_it() {
    let plain = "HTTP 500 Error: a.b.PlanException: Unknown predicate: true in (?y true ?z)";
    let wrapped = "HTTP 500 Error: a.RunException: a.b.PlanException: Unknown predicate: 7 in (?u 7 ?z)";
    let signature = refusal("SELECT * { OPTIONAL { ?x ?y ?z } }", plain);
    assert_eq!(signature.constructs, ["planexception-unknown-predicate"]);
    assert_eq!(signature, refusal("SELECT * { GRAPH ?g { {} UNION { ?x ?y ?z } } }", wrapped));
}

#[test]
fn constructs_still_count_where_a_message_does_not_name_a_place() {
    let [optional, union] = ["SELECT * { OPTIONAL { } }", "SELECT * { {} UNION {} }"];
    for detail in
        ["java.lang.NullPointerException", "a.ParseException: Encountered bad token", "it went wrong"]
    {
        assert_ne!(refusal(optional, detail), refusal(union, detail), "{detail}");
    }
    let shared = "java.lang.NumberFormatException: For input string: \"a\"";
    assert_ne!(refusal("SELECT (ABS(1) AS ?x) { }", shared), refusal("SELECT (ROUND(1) AS ?x) { }", shared));
}

#[test]
fn null_pointers_are_told_apart_by_what_was_null() {
    let of = |code: &str| {
        let detail =
            format!("java.lang.NullPointerException: Cannot invoke \"a.B.c()\" because \"{code}\" is null");
        refusal("SELECT * { OPTIONAL { } }", &detail)
    };
    assert_ne!(of("pair.start"), of("value"));
}

#[test]
fn a_signature_names_the_constructs_that_are_left() {
    for (data, query, constructs) in [
        ("", "SELECT (1 / 0 AS ?x) { }", &["division"][..]),
        ("", "SELECT (COALESCE(1 / 2) AS ?x) { }", &["coalesce", "division"]),
        ("", "SELECT (1 = 1.0 AS ?x) { }", &["decimal", "equal"]),
        ("", "SELECT * { ?x :p*/:q? ?y }", &["path-sequence", "path-zero-or-more", "path-zero-or-one"]),
        (":a :p 2 .", "SELECT * { :a :p|:q 1 }", &["path-alternative"]),
    ] {
        assert_eq!(Signature::of(&case(data, query), &missing()).constructs, constructs, "{query}");
    }
}

#[test]
fn a_function_beside_a_scope_bug_does_not_count() {
    let of = |query| Signature::of(&case("", query), &missing());
    let signature = of("SELECT * { ?x :p ?y OPTIONAL { { FILTER(?y = 2.5) } } }");
    assert_eq!(signature.constructs, ["filter", "nested-group", "optional"]);
    assert_eq!(signature, of("SELECT * { ?x :p ?y OPTIONAL { { FILTER(BOUND(?y)) } } }"));
}

#[test]
fn a_hang_is_told_by_its_features() {
    let hang = bug(Kind::Hang, Deviation::Failed, "");
    let of = |query| Signature::of(&case("", query), &hang);
    let length = of("SELECT (STRLEN('a') AS ?x) { }");
    assert_eq!(length, of("SELECT (STRLEN('bc') AS ?y) { }"));
    let union = of("SELECT * { { } UNION { } }");
    assert_ne!(length, union);
    assert_ne!(of("SELECT * { { } UNION { FILTER(STRLEN('a')) } }"), union);
}

#[test]
fn faults_in_different_parts_of_a_regular_expression_are_kept_apart() {
    let of = |query| Signature::of(&case("", query), &missing());
    let class = of(r"SELECT (REPLACE('+', '\\W', '') AS ?x) { }");
    assert_eq!(class, of(r"SELECT (REPLACE('a_', 'a\\w', 'b') AS ?x) { }"));
    assert_ne!(class, of(r"SELECT (REPLACE('a', 'a', '\\$') AS ?x) { }"));
}

#[test]
fn an_undecided_disagreement_is_not_the_bug_of_the_same_case() {
    let case = case("", "SELECT * { OPTIONAL { MINUS { } } }");
    for of in [Signature::of, Signature::coarse] {
        let (decided, undecided) =
            (of(&case, &missing()), of(&case, &Mismatch { undecided: true, ..missing() }));
        assert!(undecided.id().contains("undecided") && !decided.id().contains("undecided"));
    }
}

#[test]
fn lost_rows_are_not_lost_copies() {
    let path = case("", "SELECT * { ?x :p|:q ?y }");
    let rows = Signature::of(&path, &missing());
    let copies = Signature::of(&path, &Mismatch { only_copies: true, ..missing() });
    assert_ne!(rows, copies);
}

#[test]
fn a_note_is_keyed_by_its_freedoms_alone() {
    let note = |deviation, freedom: Freedom| Mismatch {
        verdict: Verdict::Note,
        freedoms: freedom.into(),
        ..bug(Kind::WrongResult, deviation, "")
    };
    let (one, other) =
        (case("", "SELECT * { :a :p* ?x }"), case(":a :p 1.5 .", "ASK { ?x :q? :b MINUS {} }"));
    let signature = Signature::of(&one, &note(Deviation::Missing, Freedom::ZeroPath));
    assert_eq!(signature, Signature::coarse(&other, &note(Deviation::Extra, Freedom::ZeroPath)));
    assert_ne!(signature, Signature::of(&one, &note(Deviation::Missing, Freedom::Exists)));
}

#[test]
fn a_coarse_signature_ignores_bystanders() {
    let signature = Signature::coarse(&case("", "SELECT * { :a :p* ?x OPTIONAL { ?x :q 1.5 } }"), &missing());
    assert!(signature.is_coarse());
    assert_eq!(signature, Signature::coarse(&case("", "ASK { ?x :p/:q ?y FILTER(?y > 1) }"), &missing()));
}
