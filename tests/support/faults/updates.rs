//! Faults in SPARQL Update, and in what a store keeps from before one.

use rd2::internals::sparql::syntax::*;

use super::rewrite::replace;
use super::{Fault, Flaw};

const DATA: &str = ":a :p :b . :g { :a :p :c } :h { :a :q :d }";

pub fn faults() -> Vec<Fault> {
    vec![
        in_modify(where_evaluated_twice).shown_by(
            "where-evaluated-twice",
            DATA,
            "DELETE { ?s :p ?o } INSERT { ?s :q ?o } WHERE { ?s :p ?o }",
        ),
        in_modify(delete_wins).shown_by(
            "delete-wins-over-insert",
            DATA,
            "DELETE { ?s :p ?o } INSERT { ?s :p ?o } WHERE { ?s :p ?o }",
        ),
        in_modify(with_beats_using).shown_by(
            "with-beats-using",
            DATA,
            "WITH :g INSERT { ?s :r ?o } USING :h WHERE { ?s ?p ?o }",
        ),
        in_modify(with_beats_graph).shown_by(
            "with-beats-graph",
            DATA,
            "WITH :g INSERT { GRAPH :h { ?s :r ?o } } WHERE { ?s ?p ?o }",
        ),
        in_modify(partial_solution_skipped).shown_by(
            "insert-drops-partial-solution",
            DATA,
            "INSERT { ?s :r ?o, ?v } WHERE { ?s :p ?o OPTIONAL { ?s :q ?v } }",
        ),
        in_modify(template_blank_node_shared).shown_by(
            "inserted-blank-node-shared",
            ":a :p 1, 2 .",
            "INSERT { [] :r ?o } WHERE { ?s :p ?o }",
        ),
        in_operations(delete_where_triple_by_triple).shown_by(
            "delete-where-does-not-join",
            DATA,
            "DELETE WHERE { ?s :p ?o . ?s :none ?v }",
        ),
        in_operations(copy_keeps_target).shown_by("copy-keeps-target", DATA, "COPY :g TO :h"),
        in_operations(move_onto_itself_drops).shown_by("move-onto-itself-drops", DATA, "MOVE :g TO :g"),
        in_operations(named_means_all).shown_by("clear-named-clears-all", DATA, "CLEAR NAMED"),
        Flaw::Update(Box::new(data_deleted_first)).shown_by(
            "batch-deletes-first",
            DATA,
            "INSERT DATA { :x :p :y } ; DELETE DATA { :x :p :y }",
        ),
        Flaw::Cache(|operation| !matches!(operation, Operation::DeleteData(_) | Operation::DeleteWhere(_)))
            .shown_by("cache-survives-delete", DATA, "SELECT * { ?s :p ?o }")
            .then("DELETE DATA { :a :p :b }")
            .then("SELECT * { ?s :p ?o }"),
        Flaw::Index(|operation| !matches!(operation, Operation::Transfer { .. }))
            .shown_by("index-misses-transfer", DATA, "ADD :g TO DEFAULT")
            .then("SELECT * { ?s :p ?o }"),
    ]
}

fn in_operations(rule: impl Fn(&Operation) -> Option<Vec<Operation>> + Send + Sync + 'static) -> Flaw {
    Flaw::Update(Box::new(move |update| {
        let operations = std::mem::take(&mut update.operations);
        update.operations = operations.into_iter().flat_map(|it| rule(&it).unwrap_or(vec![it])).collect();
    }))
}

fn in_modify(rule: fn(Modify) -> Option<Vec<Modify>>) -> Flaw {
    in_operations(move |operation| {
        let Operation::Modify(modify) = operation else { return None };
        Some(rule(modify.clone())?.into_iter().map(Operation::Modify).collect())
    })
}

fn where_evaluated_twice(modify: Modify) -> Option<Vec<Modify>> {
    modify.delete.as_ref().and(modify.insert.as_ref())?;
    Some(vec![Modify { insert: None, ..modify.clone() }, Modify { delete: None, ..modify }])
}

/// What both templates name is deleted and not inserted again.
fn delete_wins(mut modify: Modify) -> Option<Vec<Modify>> {
    let deleted = modify.delete.clone()?;
    for quads in modify.insert.as_mut()? {
        let same_graph = deleted.iter().filter(|it| it.graph == quads.graph);
        let gone: Vec<_> = same_graph.flat_map(|it| &it.triples).collect();
        quads.triples.retain(|triples| !gone.contains(&triples));
    }
    Some(vec![modify])
}

fn with_beats_using(modify: Modify) -> Option<Vec<Modify>> {
    modify.with.is_some().then(|| vec![Modify { using: DatasetClause::default(), ..modify }])
}

fn with_beats_graph(mut modify: Modify) -> Option<Vec<Modify>> {
    modify.with.as_ref()?;
    modify.delete.iter_mut().chain(&mut modify.insert).flatten().for_each(|quads| quads.graph = None);
    Some(vec![modify])
}

fn partial_solution_skipped(mut modify: Modify) -> Option<Vec<Modify>> {
    let checks = modify.insert.as_ref()?.mentioned_vars().into_iter().map(Expr::Bound).map(Element::Filter);
    modify.pattern.elements.extend(checks);
    Some(vec![modify])
}

fn template_blank_node_shared(mut modify: Modify) -> Option<Vec<Modify>> {
    let shared = super::rewrite::hidden();
    replace(modify.insert.as_mut()?, |node: &Node| match node {
        Node::Term(Term::Blank(_)) => Some(Node::Var(shared.clone())),
        Node::Anonymous(properties) if properties.is_empty() => Some(Node::Var(shared.clone())),
        _ => None,
    });
    let once = Element::Bind(Expr::Call(Function::Builtin(Builtin::Bnode), Vec::new()), shared.clone());
    modify.pattern = Group::of([Element::Group(Group::of([once])), Element::Group(modify.pattern)]);
    modify.insert.mentioned_vars().contains(&shared).then(|| vec![modify])
}

fn delete_where_triple_by_triple(operation: &Operation) -> Option<Vec<Operation>> {
    let Operation::DeleteWhere(blocks) = operation else { return None };
    let alone = |block: &Quads, triples: &Triples| {
        Operation::DeleteWhere(vec![Quads { graph: block.graph.clone(), triples: vec![triples.clone()] }])
    };
    Some(blocks.iter().flat_map(|block| block.triples.iter().map(|it| alone(block, it))).collect())
}

fn copy_keeps_target(operation: &Operation) -> Option<Vec<Operation>> {
    let Operation::Transfer { kind: Transfer::Copy, silent, from, to } = operation.clone() else {
        return None;
    };
    Some(vec![Operation::Transfer { kind: Transfer::Add, silent, from, to }])
}

fn move_onto_itself_drops(operation: &Operation) -> Option<Vec<Operation>> {
    let Operation::Transfer { kind: Transfer::Move, from, to, .. } = operation else { return None };
    let target = from.clone().map_or(GraphSet::Default, GraphSet::Graph);
    (from == to).then(|| vec![Operation::Drop { silent: true, target }])
}

fn named_means_all(operation: &Operation) -> Option<Vec<Operation>> {
    let Operation::Clear { silent, target: GraphSet::Named } = *operation else { return None };
    Some(vec![Operation::Clear { silent, target: GraphSet::All }])
}

fn data_deleted_first(update: &mut Update) {
    if update.operations.iter().all(|it| matches!(it, Operation::InsertData(_) | Operation::DeleteData(_))) {
        update.operations.sort_by_key(|operation| matches!(operation, Operation::InsertData(_)));
    }
}
