use rd2::internals::cypher::generate::Settings;
use rd2::internals::cypher::judge::isomorphic;
use rd2::internals::cypher::referee::{Referee, read_graph};
use rd2::internals::cypher::syntax::{Graph, MAX_DEPTH, parse_query};

use super::cases::{generated, outcome};

#[test]
fn printed_cases_read_back() {
    for (query, graph) in generated(1, 3, &Settings::default()) {
        assert_eq!(parse_query(&query.to_string()).as_ref(), Ok(&query), "{query}");
        let read = read_graph(&graph.to_string()).unwrap();
        assert_eq!((isomorphic(&read, &graph), &read.indexes), (Some(true), &graph.indexes));
    }
}

#[test]
fn errors_name_their_line_and_column() {
    let message = |text| parse_query(text).unwrap_err().to_string();
    assert_eq!(message("MATCH (a)\nRETURN a, b"), "line 2, column 11: the variable `b` is not defined");
    assert_eq!(message("MATCH (é\nRETURN é"), "line 2, column 1: expected `)`, but found \"RETURN\"");
    assert_eq!(message("RETURN 'a"), "line 1, column 8: this string has no end");
    assert_eq!(parse_query("CALL db.labels()").unwrap_err().unsupported, Some("procedure"));
    assert!(read_graph("CREATE ();\nCREATE ({k: 1 / 0})").unwrap_err().to_string().starts_with("line 2"));
    assert!(read_graph("CREATE ({k: date()})").unwrap_err().to_string().ends_with("temporal"));
}

#[test]
fn depth_is_limited_and_what_is_allowed_can_be_evaluated() {
    let shapes = |n: usize| {
        [
            format!("{}1{}", "[".repeat(n), "]".repeat(n)),
            format!("1{}", " + 1".repeat(n)),
            format!("{}true", "NOT ".repeat(n)),
        ]
    };
    for expression in shapes(100_000) {
        assert_eq!(parse_query(&format!("RETURN {expression} AS x")).unwrap_err().unsupported, Some("depth"));
    }
    for expression in shapes(MAX_DEPTH - 5) {
        let query = parse_query(&format!("RETURN {expression} AS x")).unwrap();
        assert!(Referee::default().expect(&query, &Graph::default()).unwrap().is_non_empty());
    }
}

#[test]
fn names_and_strings_stay_text() {
    let query = parse_query(r"RETURN 'a\') DETACH DELETE n //\\' AS `x`` , 1 AS y`").unwrap();
    assert_eq!(parse_query(&query.to_string()), Ok(query));
    let json = outcome("", "RETURN {`$type`: 1} AS m, 0.0 / 0.0 AS f").answer.to_json().to_string();
    assert_eq!(
        json,
        r#"{"columns":["m","f"],"rows":[[{"$type":"map","value":{"$type":1}},{"$type":"float","value":"NaN"}]]}"#
    );
}
