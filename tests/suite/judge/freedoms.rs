//! For each freedom: answers that it allows, answers that earn a note, and answers that it does not excuse.

use rd2::internals::finding::{Deviation, Kind};
use rd2::internals::server::{Failure, FailureKind};
use rd2::internals::sparql::judge::{compare_answers, judge_loading, judge_write};
use rd2::internals::sparql::referee::{Freedom, Freedoms, apply, possible_freedoms};

use super::*;

/// Data, query, and answers that are lawful, notes and bugs.
type Example<'a> = (&'a str, &'a str, &'a [&'a str], &'a [&'a str], &'a [&'a str]);

#[rustfmt::skip]
const EXAMPLES: &[Example] = &[
    // Order and slices.
    ("", "SELECT ?x { VALUES ?x { 10 '5' 9 } } ORDER BY ?x", &["('5') (9) (10)", "(9) ('5') (10)"], &[], &["(10) ('5') (9)"]),
    ("", "SELECT * { VALUES (?x ?y) { (1 2) (1.0 1) (1 1) } } ORDER BY ?x ?y", &["(1 1) (1 2) (1.0 1)"], &[], &["(1 2) (1.0 1) (1 1)"]),
    ("", "SELECT DISTINCT ?x { VALUES (?x ?k) { (:a 1) (:b 2) (:a 3) (:c 4) } } ORDER BY ?k", &["(:a) (:b) (:c)", "(:b) (:a) (:c)"], &[], &["(:a) (:c) (:b)"]),
    ("", "SELECT ?x { VALUES (?x ?k) { (:a 1) (:b 2) (:c 2) (:d 3) } } ORDER BY ?k LIMIT 2", &["(:a) (:b)", "(:a) (:c)"], &[], &["(:b) (:c)", "(:a) (:d)", "(:a)", "(:a) (:b) (:c)"]),
    ("", "SELECT ?x { VALUES ?x { 1 2 3 } } OFFSET 1", &["(3) (1)"], &[], &["(1) (1)", "(1) (2) (3)", "(1) (4)"]),
    ("", "SELECT ?x { { SELECT ?x { VALUES ?x { 1 2 } } LIMIT 1 } UNION { BIND(:a AS ?x) } }", &["(2) (:a)"], &[], &["(1)", "(3) (:a)"]),
    ("", "SELECT ?x { { SELECT ?x { VALUES ?x { 1 1 } } LIMIT 1 } }", &["(1)"], &[], &["", "(1) (1)"]),
    ("", "SELECT REDUCED ?x { VALUES ?x { 1 1 2 } }", &["(1) (2)", "(1) (2) (1)"], &[], &["(1) (1)", "(1) (2) (2)"]),
    // Aggregates.
    ("", "SELECT (SAMPLE(?x) AS ?y) { VALUES ?x { 1 2 } }", &["(1)", "(2)"], &[], &["(3)", "(UNDEF)"]),
    ("", "SELECT (MIN(?x) AS ?y) { VALUES ?x { 1 1.0 2 'a' } }", &["(01)", "(1.00)", "('a')"], &[], &["(2)"]),
    ("", "SELECT (GROUP_CONCAT(?x; SEPARATOR='+') AS ?y) { VALUES ?x { 'a' 'b' 'a' 'c' 'd' } }", &["('d+a+a+c+b')"], &[], &["('a+b+c+d')", "('d+a+b+c+b')"]),
    ("", "SELECT (GROUP_CONCAT(?x) AS ?y) { VALUES ?x { 'a'@en } }", &["('a')"], &["('a'@en)"], &["('a'@de)"]),
    ("", "SELECT (SUM(?x) AS ?y) { VALUES ?x { 1 2 UNDEF } }", &["(3)", "(UNDEF)"], &[], &["(2)"]),
    ("", "SELECT (COUNT(*) AS ?n) { VALUES ?x { } } GROUP BY ?x", &[""], &["(0)", "(UNDEF)"], &["(1)"]),
    ("", "SELECT (COUNT(*) AS ?n) { VALUES ?x { } }", &["(0)"], &[], &[""]),
    ("", "SELECT (SUM(?x) AS ?y) { VALUES ?x { 1e16 1e0 -1e16 } }", &["(0e0)", "(1e0)"], &[], &["(1e3)"]),
    // Expressions.
    ("", "SELECT ?x { VALUES ?x { 1 'a' 3 } FILTER(?x < 2) }", &["(1)"], &["(1) ('a')"], &["", "(1) (3)", "('a')"]),
    ("", "SELECT ?x ?y { VALUES ?x { 0 2 } BIND(2 / ?x AS ?y) }", &["(0 UNDEF) (2 1.0)"], &["(0 7) (2 1.0)"], &["(2 1.0)", "(0 7) (2 1)"]),
    ("", "SELECT (?none + 1 AS ?y) { }", &["(UNDEF)"], &[], &["(1)"]),
    ("", "SELECT (?none IN () AS ?y) { }", &["(UNDEF)", "(false)"], &[], &["(true)"]),
    ("", "SELECT (1 = 'a' AS ?y) { }", &["(UNDEF)", "(false)"], &[], &["(true)"]),
    ("", "SELECT (TIMEZONE('2020-01-01T00:00:00+01:00'^^xsd:dateTime) = 'PT1H'^^xsd:dayTimeDuration AS ?y) { }", &["(true)", "(false)", "(UNDEF)"], &[], &["(1)"]),
    ("", "SELECT (!'a'@en AS ?y) { }", &["(UNDEF)", "(false)"], &[], &["(true)"]),
    ("", "SELECT (1589301716e0 * 1 AS ?y) { }", &["(1.589301716E9)", "('1589301716'^^xsd:double)"], &[], &["(1589301716)"]),
    (":a :p 01 .", "SELECT ?x { :a :p ?x }", &["(01)"], &[], &["(1)"]),
    ("", "SELECT DISTINCT (?x + ?y AS ?z) { VALUES (?x ?y) { (1.5 1.5) (1.25 1.75) } }", &["(3.0)"], &["(3.0) (3.00)"], &["(3.0) (3.0)"]),
    ("", "SELECT DISTINCT (xsd:integer(?x) AS ?y) { VALUES ?x { 0 -0.4 } }", &["(0)"], &["(0) (-0)"], &["(0) (0)"]),
    ("", "SELECT DISTINCT (xsd:integer(?x) AS ?y) { VALUES ?x { '1' '01' } }", &["(1)"], &["(1) (01)"], &["(1) (1)"]),
    ("", "SELECT DISTINCT (xsd:integer(?x) AS ?y) { VALUES ?x { '1' 1.5 } }", &["(1)"], &[], &["(1) (01)"]),
    ("", "SELECT DISTINCT (false || ?x AS ?y) { VALUES ?x { true '1'^^xsd:boolean } }", &["(true)"], &["(true) ('1'^^xsd:boolean)"], &["(true) (true)"]),
    ("", "SELECT DISTINCT (xsd:boolean(?x) AS ?y) { VALUES ?x { 'true' '1' } }", &["(true)"], &["(true) ('1'^^xsd:boolean)"], &["(true) (true)"]),
    ("", "SELECT DISTINCT (false || ?x AS ?y) { VALUES ?x { true 2 } }", &["(true)"], &[], &["(true) ('1'^^xsd:boolean)"]),
    (":a :p 3.0 .", "SELECT ?s { BIND(1.5 + 1.5 AS ?x) ?s :p ?x }", &["(:a)"], &[""], &["(:b)"]),
    ("", "SELECT (CEIL(2.5) AS ?y) { }", &["(3.0)", "(3)"], &[], &["(2.0)", "(3e0)"]),
    ("", "SELECT (1 / 3 AS ?y) { }", &["(0.3333333333333333)", "(0.333333333333333333)"], &[], &["(0.333333)", "(0)"]),
    ("", "SELECT ?x { BIND(1 AS ?x) FILTER(1 / 3 * 3 = 1) }", &["", "(1)"], &[], &["(2)"]),
    ("", "SELECT ?x { BIND(1 AS ?x) FILTER(80596426678 * 1719307142) }", &["(1)"], &[""], &[]),
    ("", "SELECT ?x { BIND(1 AS ?x) FILTER(80596426 * 17193071) }", &["(1)"], &[], &[""]),
    ("", "SELECT ('2020-01-01T00:00:00'^^xsd:dateTime < '2020-01-01T01:00:00Z'^^xsd:dateTime AS ?y) { }", &["(true)", "(false)", "(UNDEF)"], &[], &[]),
    ("", "SELECT ('2020-01-01T00:00:00'^^xsd:dateTime < '2020-01-02T01:00:00Z'^^xsd:dateTime AS ?y) { }", &["(true)"], &[], &["(UNDEF)"]),
    ("", "SELECT (HOURS('2020-01-01T24:00:00'^^xsd:dateTime) AS ?y) { }", &["(0)"], &["(24)"], &[]),
    ("", "SELECT (LANG('a'@en-us) AS ?y) { }", &["('en-us')", "('en-US')"], &[], &["('en')"]),
    ("", "SELECT (REGEX('a', '.', 'q') AS ?y) { }", &["(false)"], &["(UNDEF)"], &[]),
    ("", "SELECT (REGEX('aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa', '(a+)+b') AS ?y) { }", &["(false)"], &["(true)"], &[]),
    ("", r"SELECT (REGEX('𠀋', '\\W') AS ?y) { }", &["(false)"], &[], &["(true)"]),
    ("", r"SELECT (REGEX('한', '\\w') AS ?y) { }", &["(true)"], &[], &["(false)"]),
    ("", r"SELECT (REGEX('ẞ', '\\w') AS ?y) { }", &["(true)"], &["(false)"], &[]),
    ("", "SELECT (STRLANG('a', 1) AS ?y) { }", &["(UNDEF)"], &["('a'@en)"], &[]),
    (r":a :p 'x\ry' .", "SELECT ?y { :a :p ?y }", &[r"('x\ry')"], &[], &[r"('x\ny')", "('xy')"]),
    ("", "SELECT (-13835058055282163712 AS ?y) { }", &["(-13835058055282163712)"], &["(UNDEF)"], &[]),
    ("", "SELECT (xsd:string(1e7) AS ?y) { }", &["('1.0E7')", "('10000000')"], &[], &["('1.0E6')"]),
    ("", "SELECT (RAND() AS ?y) { }", &["(0.5e0)"], &[], &["(1e0)", "(0.5)"]),
    ("", "SELECT (BNODE() AS ?y) { VALUES ?x { 1 2 } }", &["(<_:a>) (<_:b>)"], &[], &["(<_:a>) (<_:a>)"]),
    ("", "SELECT ?y { VALUES ?x { 1 2 } { BIND(BNODE() AS ?y) } }", &["(<_:a>) (<_:b>)", "(<_:a>) (<_:a>)"], &[], &["(<_:a>) (1)"]),
    ("", "SELECT (SUBSTR(MD5('a'), 2, 2) AS ?y) { }", &["('cc')", "('CC')"], &[], &["('0c')"]),
    ("", "SELECT (IRI('a') AS ?y) { }", &["(UNDEF)"], &["(:a)"], &[]),
    // SPARQL 1.2.
    ("_:x :p <<( _:x :q _:y )>> .", "SELECT ?s ?o { ?s :p ?o }", &["(<_:m> <<( <_:m> :q <_:n> )>>)"], &[], &["(<_:m> <<( <_:n> :q <_:m> )>>)", "(<_:m> <<( <_:m> :q <_:m> )>>)"]),
    (":a :p :b {| :q 1 |} . << :a :p :c >> :q 2 .", "SELECT ?o ?v { :a :p ?o {| :q ?v |} }", &["(:b 1)"], &[], &["(:b 1) (:c 2)", ""]),
    (":a :p :b {| :q 1 |} . << :a :p :c >> :q 2 .", "SELECT ?o ?v { << :a :p ?o >> :q ?v }", &["(:b 1) (:c 2)"], &[], &["(:b 1)"]),
    (":a :p 'x'@en--rtl, 'x'@en .", "SELECT DISTINCT ?o { :a :p ?o }", &["('x'@EN--rtl) ('x'@en)"], &[], &["('x'@en)", "('x'@en--ltr) ('x'@en)"]),
    ("", "SELECT (TRIPLE(:a, :p, 1.5 + 1.5) AS ?t) { }", &["(<<( :a :p 3.0 )>>)", "(<<( :a :p 3.00 )>>)"], &[], &["(<<( :a :p 3 )>>)", "(UNDEF)"]),
    ("", "SELECT ?x { VALUES ?x { <<( :a :p 2 )>> <<( :a :p 1 )>> 3 } } ORDER BY ?x", &["(3) (<<( :a :p 1 )>>) (<<( :a :p 2 )>>)", "(3) (<<( :a :p 2 )>>) (<<( :a :p 1 )>>)"], &[], &["(<<( :a :p 1 )>>) (<<( :a :p 2 )>>) (3)"]),
    ("", "SELECT (<<( :a :p 'NaN'^^xsd:double )>> = <<( :a :p 'NaN'^^xsd:double )>> AS ?y) { }", &["(true)", "(false)"], &[], &["(UNDEF)"]),
    // Patterns and datasets.
    (":a :p 1 .", "SELECT ?s { ?s :p ?o FILTER EXISTS { FILTER(BOUND(?o)) } }", &["(:a)"], &[""], &["(:b)"]),
    (":a :p 1 .", "SELECT ?s { ?s :p ?o FILTER EXISTS { FILTER(?o = 1) } }", &["(:a)"], &[], &[""]),
    (":a :p 1 ; :q 2 .", "SELECT ?y { ?s :p ?x OPTIONAL { { ?s :q ?y FILTER(?x = 1) } } }", &["(UNDEF)"], &["(2)"], &[""]),
    (":a :p :b .", "SELECT ?x { :z :p* ?x }", &["(:z)"], &[""], &["(:a)"]),
    (":a :p :b .", "SELECT ?y { ?x :p* ?y VALUES ?x { :z } }", &[""], &[], &["(:z)", "(:a)"]),
    ("", "SELECT ?x { ?x :p? ?y FILTER(?y = :a) }", &[""], &[], &["(:a)"]),
    (":a :p :b .", "SELECT ?x { VALUES ?x { :z } FILTER EXISTS { ?x :p* ?y } }", &["(:z)"], &[""], &[]),
    (":a :p :b ; :q :b .", "SELECT ?x { :a !:z ?x }", &["(:b)", "(:b) (:b)"], &[], &["", "(:b) (:b) (:b)"]),
    (":a :p :b ; :q :b .", "SELECT ?x { :a :p|:q ?x }", &["(:b) (:b)"], &[], &["(:b)"]),
    ("", "SELECT (?x AS ?y) { } VALUES ?x { 1 }", &["(1)"], &["(UNDEF)"], &["(2)"]),
    ("", "SELECT * { } VALUES ?x { 1 2 }", &["(2) (1)"], &["(UNDEF) (UNDEF)"], &["(UNDEF)", "(1) (UNDEF)"]),
    (":a :p 1, 2 . :b :p 1 .", "SELECT (COUNT(*) AS ?n) { ?x :p ?y } GROUP BY ?x VALUES ?x { :a }", &["(2)"], &["(2) (1)"], &["", "(3)"]),
    (":a :p 1, 2 . :b :p 1 .", "SELECT ?x { ?x :p ?y } GROUP BY ?x VALUES ?x { :a }", &["(:a)"], &[], &["(:a) (:b)"]),
    ("", "SELECT ?x { } VALUES ?x { 1 }", &["(1)"], &[], &["(UNDEF)"]),
    ("", "SELECT * { OPTIONAL { ?x :p :b } } VALUES ?x { 1 }", &["(1)"], &[], &["(UNDEF)"]),
    ("", "SELECT ?x { BIND(2 AS ?x) { SELECT * { } VALUES ?x { 1 } } }", &[""], &["(2)"], &["(1)"]),
    (":g { :a :p 1 }", "SELECT ?x FROM :absent { ?s ?p ?x }", &[""], &["(1)"], &[]),
    (":g { :a :p 1 } :h { :a :p 1 }", "SELECT ?x FROM :g FROM :h { ?s ?p ?x }", &["(1)"], &[], &["(1) (1)"]),
];

#[test]
fn each_freedom_excuses_just_what_it_reaches() {
    let mut wrong = Vec::new();
    for (data, query, lawful, notes, bugs) in EXAMPLES {
        let expected = expect(data, query);
        for (answers, verdict) in [(lawful, None), (notes, Some(Verdict::Note)), (bugs, Some(Verdict::Bug))] {
            for rows in answers.iter().filter(|rows| verdict_on(&expected, rows) != verdict) {
                wrong.push(format!(
                    "{query} with [{rows}] is {:?}, not {verdict:?}",
                    verdict_on(&expected, rows)
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_freedom_that_does_not_reach_the_answer_leaves_it_firm() {
    let expected =
        expect("", "SELECT ?x { VALUES ?x { 1 2 } BIND(?x + 'a' AS ?unused) FILTER(?x < 'a' || true) }");
    assert_eq!((expected.firm, expected.freedoms), (true, Freedoms::NONE));
    let expected = expect("", "SELECT ?x { VALUES ?x { 1 2 } FILTER(?x < 'a') }");
    assert_eq!((expected.firm, expected.freedoms), (false, Freedom::Extension.into()));
}

#[test]
fn an_extension_may_give_any_term_for_the_type_error_of_a_connective() {
    let verdict = |expr: &str, rows| verdict_on(&expect("", &format!("SELECT ({expr} AS ?x) {{ }}")), rows);
    assert_eq!(verdict("true && :a", "(:a)"), Some(Verdict::Note));
    assert_eq!(verdict("true && 1", "(1)"), Some(Verdict::Bug));
    assert_eq!(verdict("false && :a", "(:a)"), Some(Verdict::Bug));
}

#[test]
fn no_freedom_of_value_excuses_a_failure() {
    let expected = expect("", "SELECT (1 / 0 AS ?x) { }");
    let kinds = [
        (FailureKind::Refused, Kind::Error),
        (FailureKind::Malformed, Kind::Error),
        (FailureKind::Crash, Kind::Crash),
        (FailureKind::Hang, Kind::Hang),
    ];
    for (failure, kind) in kinds {
        let mismatch = judge_answer(&expected, &Err(Failure::new(failure, "no"))).unwrap();
        assert_eq!((mismatch.verdict, mismatch.kind), (Verdict::Bug, kind));
    }
}

#[test]
fn a_difference_has_a_direction() {
    let expected = expect("", "SELECT ?x { VALUES ?x { 1 2 } } ORDER BY ?x");
    let directions = [
        ("(1)", Deviation::Missing),
        ("(1) (2) (2)", Deviation::Extra),
        ("(1) (3)", Deviation::Altered),
        ("(2) (1)", Deviation::Order),
    ];
    for (rows, deviation) in directions {
        assert_eq!(judge_rows(&expected, rows).unwrap().deviation, deviation, "{rows}");
    }
    let wider = expect("", "SELECT ?x ?y { VALUES ?x { 1 2 } } ORDER BY ?x").answer;
    assert_eq!(judge_answer(&expected, &Ok(wider)).unwrap().deviation, Deviation::Columns);
}

#[test]
fn a_star_need_not_list_the_variables_of_trailing_values() {
    let expected = expect("", "SELECT * { ?s :p :b } VALUES ?x { 1 }");
    for (columns, verdict) in [("?s", Verdict::Note), ("?x", Verdict::Bug), ("?s ?y", Verdict::Bug)] {
        let answer = expect("", &format!("SELECT {columns} {{ ?s :p :b }}")).answer;
        assert_eq!(judge_answer(&expected, &Ok(answer)).unwrap().verdict, verdict, "{columns}");
    }
}

#[test]
fn matching_by_value_is_a_bug_unless_declared() {
    let (data, query) = (data(":a :p 1.0 ."), query("SELECT ?s { ?s ?p 1 }"));
    for (matches_by_value, verdict) in [(false, Some(Verdict::Bug)), (true, None)] {
        let referee = Referee::new(&data, Quirks { matches_by_value, ..Quirks::default() });
        assert_eq!(verdict_on(&referee.expect(&query, Budget::GENEROUS).unwrap(), "(:a)"), verdict);
    }
}

#[test]
fn a_constant_of_a_kind_that_the_store_rewrites_is_free() {
    let stored = data(":a :p 1 .");
    let rewrites = judge_loading(&data(":a :p 01 ."), &stored).rewrites;
    let referee = Referee::new(&stored, Quirks { rewrites, ..Quirks::default() });
    let verdict =
        |text: &str, rows| verdict_on(&referee.expect(&query(text), Budget::GENEROUS).unwrap(), rows);
    assert_eq!(verdict("SELECT ?s { ?s :p 001 }", "(:a)"), None);
    assert_eq!(verdict("SELECT ?s { ?s :p 002 }", "(:a)"), Some(Verdict::Bug));
    assert_eq!(verdict("SELECT ?s { ?s :p 1 }", ""), Some(Verdict::Bug));
}

#[test]
fn two_stores_are_compared_with_the_common_freedoms_allowed_for() {
    let cases = [
        ("SELECT ?x { ?s :p ?x } LIMIT 1", "(1)", "(2)", None),
        ("SELECT ?x { ?s :p ?x } LIMIT 2", "(1)", "(2)", Some(Verdict::Bug)),
        ("SELECT ?x { ?s :p ?x } ORDER BY ?x LIMIT 1", "(1)", "(2)", Some(Verdict::Bug)),
        ("SELECT ?x { ?s :p ?x } ORDER BY ?x", "(1) (2)", "(2) (1)", Some(Verdict::Bug)),
        ("SELECT REDUCED ?x { ?s :p ?x }", "(1) (1)", "(1)", None),
        ("SELECT (GROUP_CONCAT(?y) AS ?x) { ?s :p ?y }", "('a b')", "('b a')", None),
        ("SELECT (:f(?y) AS ?x) { ?s :p ?y }", "(3.0)", "(3.00)", None),
        ("SELECT (:f(?y) AS ?x) { ?s :p ?y }", "(3.0)", "(4.0)", Some(Verdict::Note)),
    ];
    let model = expect("", "SELECT ?x { }").answer;
    for (text, ours, theirs, verdict) in cases {
        let query = query(text);
        let mismatch =
            compare_answers(&query, possible_freedoms(&query), &table(&model, ours), &table(&model, theirs));
        assert_eq!(mismatch.map(|mismatch| mismatch.verdict), verdict, "{text}");
    }
}

#[test]
fn the_manual_lists_every_freedom() {
    let page = include_str!("../../../docs/verdicts.md");
    for freedom in Freedom::ALL {
        let stance = format!("{:?}", freedom.stance()).to_lowercase();
        let row =
            format!("| `{}` | {stance} | {} | {} |", freedom.name(), freedom.section(), freedom.summary());
        assert!(page.contains(&row), "{row}");
    }
}

#[test]
fn a_store_may_refuse_only_what_the_specification_leaves_in_doubt() {
    let cases = [
        ("SELECT * { ?x :p ?y FILTER EXISTS { BIND(:a AS ?y) } }", Verdict::Note),
        ("SELECT * { ?x :p ?y FILTER EXISTS { BIND(?y AS ?z) } }", Verdict::Bug),
        ("SELECT (COUNT(EXISTS { SELECT (COUNT(*) AS ?x) { } }) AS ?y) { }", Verdict::Note),
        ("SELECT (EXISTS { SELECT (COUNT(*) AS ?x) { } } AS ?y) { }", Verdict::Bug),
        ("SELECT (EXISTS { ?x :p ?y } AS ?z) { } GROUP BY ?x", Verdict::Note),
        ("SELECT (!EXISTS { ?x :p 1 } AS ?z) (COUNT(*) AS ?n) { }", Verdict::Note),
        ("SELECT (EXISTS { ?x :p 1 } AS ?z) { } GROUP BY ?x", Verdict::Bug),
        ("SELECT (COUNT(EXISTS { ?x :p ?y }) AS ?z) { } GROUP BY ?x", Verdict::Bug),
        ("SELECT (EXISTS { ?x :p ?y } AS ?z) { }", Verdict::Bug),
        ("SELECT (?x AS ?x) { }", Verdict::Note),
        ("VERSION '1.1' ASK { ?s ?p <<( ?a ?b ?c )>> }", Verdict::Note),
        ("VERSION '2.0' ASK { }", Verdict::Note),
        (r"ASK { ?\u0073 ?p ?o }", Verdict::Note),
        (r"ASK { ?s <urn:\u0070> '\u006F' }", Verdict::Bug),
        ("VERSION '1.2' ASK { ?s ?p <<( ?a ?b ?c )>> }", Verdict::Bug),
        ("SELECT (1 AS ?x) { MINUS { ?x :p 1 } }", Verdict::Note),
        ("SELECT * { FILTER(?x) BIND(1 AS ?x) }", Verdict::Note),
        ("SELECT (1 AS ?x) (?x AS ?y) { BIND(1 AS ?z) FILTER(?z) } ORDER BY ?x", Verdict::Bug),
    ];
    for (text, verdict) in cases {
        assert_eq!(
            judge_answer(&expect("", text), &Err(Failure::refused("no"))).unwrap().verdict,
            verdict,
            "{text}"
        );
    }
}

#[test]
fn a_store_may_refuse_data_that_rdf_forbids_but_not_such_a_template() {
    for (text, verdict) in [
        ("INSERT DATA { 1 :p :a }", None),
        (r"INSERT DATA { :\u0061 :p :a }", None),
        ("INSERT DATA { <<( :a :p [] )>> :p :a }", None),
        ("INSERT DATA { << 1 :p :b >> :p :a }", None),
        ("DELETE DATA { :a :p <<( :a :p <<( 1 :p :b )>> )>> }", None),
        ("INSERT DATA { << :a :p 1 >> :p <<( :a :p 1 )>> }", Some(Verdict::Bug)),
        ("INSERT { 1 :p :a } WHERE {}", Some(Verdict::Bug)),
    ] {
        let step = Step::Update(parse_update(&format!("{PREFIXES}{text}"), None).unwrap());
        let effect = apply(&data(""), &step, &Quirks::default(), Budget::GENERATED).unwrap();
        let mismatch = judge_write(&effect, &Err(Failure::refused("no")), &data(""));
        assert_eq!(mismatch.map(|it| it.verdict).filter(|it| *it == Verdict::Bug), verdict, "{text}");
    }
}

#[test]
fn ask_may_ignore_its_slice_but_not_its_pattern() {
    let verdict =
        |text| judge_answer(&expect(":a :p 1 .", text), &Ok(Answer::Boolean(true))).map(|it| it.verdict);
    assert_eq!(verdict("ASK { ?s :p ?o } OFFSET 1"), Some(Verdict::Note));
    assert_eq!(verdict("ASK { ?s :q ?o } LIMIT 0"), Some(Verdict::Bug));
}
