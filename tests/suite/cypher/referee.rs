use rd2::internals::cypher::generate::Settings;
use rd2::internals::cypher::judge::{Quirks, judge};
use rd2::internals::cypher::referee::{Lawful, Referee, Refusal};
use rd2::internals::cypher::syntax::{Freedom, Graph, parse_query};
use rd2::internals::runtime::Random;

use super::cases::{expect, generated, outcome};

fn shuffled(graph: &Graph, random: &mut Random) -> Graph {
    let (mut nodes, mut relationships): (Vec<_>, Vec<_>) =
        (graph.nodes.values().collect(), graph.relationships.values().collect());
    random.shuffle(&mut nodes);
    random.shuffle(&mut relationships);
    let mut new = Graph::default();
    let ids: std::collections::HashMap<_, _> = nodes
        .iter()
        .map(|node| (node.id, new.add_node(node.labels.clone(), node.properties.clone())))
        .collect();
    relationships.iter().for_each(|r| {
        new.add_relationship(ids[&r.start], r.label.clone(), ids[&r.end], r.properties.clone())
    });
    new
}

#[test]
fn an_engine_that_stores_the_graph_in_another_order_is_lawful() {
    let mut random = Random::new(&[2]);
    for (query, graph) in generated(2, 6, &Settings::default()) {
        let expectation = Referee::default().expect(&query, &graph).unwrap();
        let Ok(other) = Referee::default().expect(&query, &shuffled(&graph, &mut random)).unwrap().plain
        else {
            continue;
        };
        let verdict = judge(&expectation, &Ok(other), Quirks::default());
        assert!(!verdict.is_bug(), "{graph}{query}\n{verdict:?}");
    }
}

#[test]
fn a_write_is_open_only_if_the_order_matters() {
    let is_open = |query| {
        matches!(expect("CREATE (:A {k: 1, j: 2})", query).lawful, Lawful::Anything(Freedom::WriteOrder))
    };
    assert!(is_open("MATCH (a:A) UNWIND [1, 2, 1] AS x SET a.k = x"));
    assert!(is_open("MATCH (a:A) SET a.k = a.j, a.j = a.k"));
    assert!(is_open("UNWIND [1, 2] AS x MERGE (b:B) ON CREATE SET b.k = x"));
    assert!(is_open("CREATE ()-[:T {k: COUNT { MATCH () }}]->()"));
    assert!(is_open("UNWIND [1, 1] AS x CREATE (:B {k: COUNT { MATCH (:B) }})"));
    assert!(is_open("CREATE (b), ({k: [()-[]->(b) | true]})"));
    assert!(!is_open("MATCH (a:A) CREATE (:B {k: COUNT { MATCH (:A) }, j: size([(a)-[]->() | 1])})"));
    assert!(!is_open("MATCH (a:A) UNWIND [3, 3] AS x SET a.k = x"));
    assert!(!is_open("UNWIND [1, 1, 2] AS x MERGE (b:B {k: x}) RETURN b"));
    let after = outcome("CREATE (:A)", "MATCH (a:A) FOREACH (x IN [1, 2] | SET a.k = x)").graph.unwrap();
    assert_eq!(after.to_string(), "CREATE (n0:A {k: 2});\n");
}

#[test]
fn an_error_is_required_only_where_no_plan_avoids_it() {
    let graph = "CREATE (:A {k: 0})-[:T]->(:B {k: 1})";
    assert!(matches!(expect(graph, "MATCH (a:A) RETURN 1 / a.k AS x").lawful, Lawful::Error));
    assert!(matches!(expect(graph, "MATCH (a:A) DELETE a").lawful, Lawful::Error));
    assert!(matches!(
        expect(graph, "UNWIND [1, 0] AS x RETURN 1 / x AS y LIMIT 1").lawful,
        Lawful::Anything(Freedom::Errors)
    ));
    assert!(expect(graph, "MATCH (b:B) WHERE 1 / b.k = 1 RETURN b").may_fail());
    for (arguments, may_fail) in
        [("null, null, 0", true), ("null, -1", true), ("'a', null", true), ("null, 0", false)]
    {
        assert_eq!(
            expect(graph, &format!("RETURN substring({arguments}) AS x")).may_fail(),
            may_fail,
            "{arguments}"
        );
    }
    assert!(!expect(graph, "MATCH (n) RETURN CASE WHEN n.k <> 0 THEN 1 / n.k END AS x").may_fail());
}

#[test]
fn what_is_beyond_the_referee_is_refused() {
    let refusal = |text| {
        Referee { steps: 50_000, ..Referee::default() }
            .expect(&parse_query(text).unwrap(), &Graph::default())
            .unwrap_err()
    };
    assert_eq!(refusal("RETURN date('2020-01-01') AS x"), Refusal::Unsupported("temporal"));
    assert_eq!(refusal("RETURN point({x: 1, y: 2}) AS x"), Refusal::Unsupported("spatial"));
    assert_eq!(refusal("RETURN range(0, 9223372036854775807) AS x"), Refusal::Budget);
    assert_eq!(refusal("RETURN reduce(s = 'ab', x IN range(1, 99) | s + s) AS x"), Refusal::Budget);
    assert_eq!(refusal("RETURN reduce(s = [], x IN range(1, 9999) | [s]) AS x"), Refusal::Budget);
}
