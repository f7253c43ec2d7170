//! The referee against values worked out from the specification, and against known bugs of real engines.

mod known_bugs;

use rd2::internals::sparql::referee::{Budget, Quirks, Referee, Undecided};

use crate::judge::{data, expect, query, table};

/// An expression, and its value as the referee spells it.
#[rustfmt::skip]
pub const VALUES: &[(&str, &str)] = &[
    ("9 - 4 - 2", "3"), ("7 / 2", "3.5"), ("0 / 2.5", "0.0"), ("1 / 3", "0.333333333333333333333333"),
    ("99999999999999999999 + 1", "100000000000000000000"), ("0.1 + 0.2", "0.3"),
    ("1e0 / -(0)", "'INF'^^xsd:double"), ("1e0 / -(0e0)", "'-INF'^^xsd:double"),
    ("1e0 / 0", "'INF'^^xsd:double"), ("0e0 / 0", "'NaN'^^xsd:double"), ("1 / 0", "UNDEF"),
    ("'0.1'^^xsd:float = 0.1e0", "false"), ("'0.1'^^xsd:float = 0.1", "true"), ("'1'^^xsd:int = 1", "true"),
    ("'NaN'^^xsd:double != 'NaN'^^xsd:double", "true"), ("'NaN'^^xsd:double >= 3", "false"), ("!'NaN'^^xsd:float", "true"),
    ("ROUND(-2.5)", "-2.0"), ("ROUND(2.5)", "3.0"), ("ROUND(0.49999999999999994e0)", "0.0E0"), ("FLOOR(-0.1)", "-1.0"),
    ("xsd:integer(-1.9)", "-1"), ("xsd:integer(' 1 ')", "1"), ("xsd:integer('1.0')", "UNDEF"), ("xsd:boolean(2)", "true"),
    ("xsd:string(1.0)", "'1'"), ("xsd:string(01)", "'1'"), ("xsd:string(1e7)", "'1.0E7'"), ("xsd:decimal(0.5e0)", "0.5"),
    ("xsd:decimal('1e0')", "UNDEF"), ("xsd:double(true)", "1.0E0"), ("STR(01)", "'01'"), ("isNumeric('300'^^xsd:byte)", "false"),
    ("?none || true", "true"), ("?none && false", "false"), ("?none || false", "UNDEF"), ("2 IN (1 / 0, 2)", "true"),
    ("IF(true, 1, 1 / 0)", "1"), ("COALESCE(?none, 1 / 0, 2)", "2"), (":a = 'a'", "false"), ("false < true", "true"),
    ("SUBSTR('abc', 0, 2)", "'a'"), ("SUBSTR('abc', -1)", "'abc'"), ("SUBSTR('a😀c'@en, 2, 1)", "'😀'@en"), ("SUBSTR('abc', 2, -1)", "''"),
    ("STRLEN('😀')", "1"), ("'😀' > '\u{FFFD}'", "true"), ("UCASE('ß'@de)", "'SS'@de"), ("CONCAT('a'@en, 'b')", "'ab'"), ("CONCAT()", "''"),
    ("STRBEFORE('abc'@en, 'z')", "''"), ("STRBEFORE('abc'@en, '')", "''@en"), ("STRAFTER('abc'@en, '')", "'abc'@en"),
    ("ENCODE_FOR_URI('a b~é'@en)", "'a%20b~%C3%A9'"), ("langMatches('en-US', 'EN')", "true"), ("langMatches('eng', 'en')", "false"),
    (r"REGEX('a\n', 'a$')", "false"), (r"REGEX('aa', '(a)\\1')", "true"), (r"REGEX('_', '\\w')", "false"), ("REGEX('ab', 'a b', 'x')", "true"),
    ("REGEX('-a-', '[^a].{1,2}-', 'i')", "true"), (r"REGEX('a\n\nb', 'a\\s*$\\nb', 'm')", "true"), ("REGEX('aab', '^(a*)*b$')", "true"),
    (r"REGEX('a\nb', 'a.b')", "false"), (r"REGEX('a\nb', '^b', 'm')", "true"), ("REGEX('a b', 'a[ ] b', 'x')", "true"),
    ("REGEX('B', '[^a-z]', 'i')", "false"), (r"REGEX('b', '\\p{Lu}', 'i')", "false"), ("REGEX('e', '[a-z-[aeiou]]')", "false"),
    ("REGEX('a', 'a{2,1}')", "UNDEF"), ("REGEX('a', '(a')", "UNDEF"), (r"REGEX('a', '(a\\1)')", "UNDEF"), ("REGEX('a', 'a**')", "UNDEF"),
    ("REPLACE('aaa', 'a+?', 'b')", "'bbb'"), ("REPLACE('aaa', 'a{1,2}', '<$0>')", "'<aa><a>'"), ("REPLACE('ab', '(a)|b', '[$1$23]')", "'[a3][3]'"),
    ("REPLACE('abab', '(a)(b)', '$2$1')", "'baba'"), ("REPLACE('a', 'x*', 'b')", "UNDEF"), ("REPLACE('a', 'z', '$')", "UNDEF"),
    ("HOURS('2020-01-01T23:00:00-05:00'^^xsd:dateTime)", "23"), ("SECONDS('2020-01-01T23:00:07.250Z'^^xsd:dateTime)", "7.25"),
    ("'2020-03-01T00:30:00+01:00'^^xsd:dateTime = '2020-02-29T23:30:00Z'^^xsd:dateTime", "true"),
    ("TIMEZONE('2020-01-01T00:00:00-05:30'^^xsd:dateTime)", "'-PT5H30M'^^xsd:dayTimeDuration"),
    ("xsd:dateTime('2021-02-29T00:00:00')", "UNDEF"), ("NOW() = NOW()", "true"),
    // SPARQL 1.2.
    ("TRIPLE(:a, :p, 1 + 1)", "<<( :a :p 2 )>>"), ("TRIPLE(1, :p, :b)", "UNDEF"), ("TRIPLE(:a, BNODE(), :b)", "UNDEF"),
    ("TRIPLE(<<( :a :p :b )>>, :p, :b)", "UNDEF"), ("<<( :a :p ?none )>>", "UNDEF"), ("SUBJECT(:a)", "UNDEF"),
    ("OBJECT(OBJECT(<<( :a :p <<( :b :q 01 )>> )>>))", "01"), ("PREDICATE(<<( :a a :b )>>)", "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"),
    ("<<( :a :p 1 )>> = <<( :a :p 1.0 )>>", "true"), ("sameTerm(<<( :a :p 1 )>>, <<( :a :p 1.0 )>>)", "false"),
    ("<<( :a :p 1 )>> = :a", "false"), ("isLiteral(<<( :a :p 1 )>>)", "false"), ("isTRIPLE(:a)", "false"), ("STR(<<( :a :p 1 )>>)", "UNDEF"),
    ("LANG('a'@en--rtl)", "'en'"), ("LANGDIR('a'@en--rtl)", "'rtl'"), ("LANGDIR('a'@en)", "''"), ("hasLANG(:a)", "false"),
    ("hasLANG('a'@en--rtl)", "true"), ("hasLANGDIR('a'@en)", "false"), ("STRLANGDIR('a', 'en', 'ltr')", "'a'@en--ltr"),
    ("STRLANGDIR('a', 'en', 'LTR')", "UNDEF"), ("UCASE('a'@en--rtl)", "'A'@en--rtl"), ("CONCAT('a'@en--rtl, 'b'@en--ltr)", "'ab'"),
    ("DATATYPE('a'@en--rtl)", "<http://www.w3.org/1999/02/22-rdf-syntax-ns#dirLangString>"), ("sameTerm('a'@en--rtl, 'a'@en)", "false"), ("!!2", "true"),
];

#[test]
fn expressions_have_the_values_that_the_specification_gives() {
    let is_wrong = |(expression, value): &&(&str, &str)| {
        let answer = expect("", &format!("SELECT ({expression} AS ?value) {{ }}")).answer;
        answer != table(&answer, &format!("({value})"))
    };
    assert_eq!(VALUES.iter().filter(is_wrong).collect::<Vec<_>>(), Vec::<&(&str, &str)>::new());
}

#[test]
fn a_query_over_the_budget_is_undecided() {
    let referee = Referee::new(&data(":a :p 0, 1, 2, 3, 4, 5, 6, 7, 8, 9 ."), Quirks::default());
    let doubling: String =
        (0..40).map(|step| format!("BIND(CONCAT(?s{step}, ?s{step}) AS ?s{}) ", step + 1)).collect();
    let squaring: String =
        (0..40).map(|step| format!("BIND(?n{step} * ?n{step} AS ?n{}) ", step + 1)).collect();
    let heavy = [
        "SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }".to_owned(),
        format!("ASK {{ BIND('a' AS ?s0) {doubling} }}"),
        format!("ASK {{ BIND(7 AS ?n0) {squaring} }}"),
    ];
    for text in heavy {
        assert_eq!(referee.answer(&query(&text), Budget::GENERATED), Err(Undecided::OverBudget), "{text}");
    }
    assert!(matches!(
        referee.answer(&query("ASK { FILTER(:f(1)) }"), Budget::GENERATED),
        Err(Undecided::Unsupported(_))
    ));
}
