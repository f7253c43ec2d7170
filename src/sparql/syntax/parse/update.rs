//! The operations of SPARQL 1.1 Update.

use super::{Parsed, Parser, Token};
use crate::sparql::syntax::triple_context::TripleContext;
use crate::sparql::syntax::{GraphSet, Iri, Modify, Operation, Quads, Transfer, Update};

impl Parser<'_> {
    pub(super) fn update(&mut self) -> Parsed<Update> {
        let mut operations = Vec::new();
        loop {
            self.declarations()?;
            if self.token == Token::End {
                break;
            }
            operations.push(self.operation()?);
            if !self.accept(";") {
                break;
            }
        }
        Ok(Update { prologue: self.prologue(), spelling: self.spelling, operations })
    }

    fn operation(&mut self) -> Parsed<Operation> {
        let transfers = [("ADD", Transfer::Add), ("COPY", Transfer::Copy), ("MOVE", Transfer::Move)];
        Ok(if self.accept("LOAD") {
            let (silent, source) = (self.accept("SILENT"), self.iri()?);
            Operation::Load {
                silent,
                source,
                into: if self.accept("INTO") { Some(self.graph()?) } else { None },
            }
        } else if self.accept("CLEAR") {
            Operation::Clear { silent: self.accept("SILENT"), target: self.graph_set()? }
        } else if self.accept("DROP") {
            Operation::Drop { silent: self.accept("SILENT"), target: self.graph_set()? }
        } else if self.accept("CREATE") {
            Operation::Create { silent: self.accept("SILENT"), graph: self.graph()? }
        } else if let Some(kind) = self.accept_one_of(&transfers) {
            let (silent, from) = (self.accept("SILENT"), self.graph_or_default()?);
            self.expect("TO")?;
            Operation::Transfer { kind, silent, from, to: self.graph_or_default()? }
        } else {
            self.triple_operation()?
        })
    }

    fn triple_operation(&mut self) -> Parsed<Operation> {
        let mut modify = Modify::default();
        if self.accept("WITH") {
            modify.with = Some(self.iri()?);
        }
        if self.accept("DELETE") {
            if modify.with.is_none() && self.accept("DATA") {
                return self.quads(TripleContext::DeleteData).map(Operation::DeleteData);
            } else if modify.with.is_none() && self.accept("WHERE") {
                return self.quads(TripleContext::Deletion).map(Operation::DeleteWhere);
            }
            modify.delete = Some(self.quads(TripleContext::Deletion)?);
        }
        if self.accept("INSERT") {
            if modify.with.is_none() && modify.delete.is_none() && self.accept("DATA") {
                return self.quads(TripleContext::InsertData).map(Operation::InsertData);
            }
            modify.insert = Some(self.quads(TripleContext::Template)?);
        } else if modify.delete.is_none() {
            return self.expected(if modify.with.is_some() {
                "DELETE or INSERT"
            } else {
                "an update operation"
            });
        }
        modify.using = self.dataset_clause("USING")?;
        self.expect("WHERE")?;
        modify.pattern = self.group()?;
        Ok(Operation::Modify(modify))
    }

    fn quads(&mut self, place: TripleContext) -> Parsed<Vec<Quads>> {
        self.enclosed("{", "}", |parser| {
            let mut blocks = Vec::new();
            loop {
                let start = parser.start;
                let triples = parser.triples_block(place)?;
                if !triples.is_empty() {
                    parser.layout.default_blocks.push(start..parser.start);
                    blocks.push(Quads { graph: None, triples });
                }
                if !parser.accept("GRAPH") {
                    return Ok(blocks);
                }
                if place == TripleContext::Deletion {
                    parser.link()?;
                }
                let graph = Some(parser.var_or_iri()?);
                blocks.push(Quads {
                    graph,
                    triples: parser.enclosed("{", "}", |parser| parser.triples_block(place))?,
                });
                parser.accept(".");
            }
        })
    }

    fn graph(&mut self) -> Parsed<Iri> {
        self.expect("GRAPH")?;
        self.iri()
    }

    fn graph_set(&mut self) -> Parsed<GraphSet> {
        match self.accept_one_of(&[
            ("DEFAULT", GraphSet::Default),
            ("NAMED", GraphSet::Named),
            ("ALL", GraphSet::All),
        ]) {
            Some(set) => Ok(set),
            None if self.sees("GRAPH") => self.graph().map(GraphSet::Graph),
            None => self.expected("GRAPH, DEFAULT, NAMED or ALL"),
        }
    }

    fn graph_or_default(&mut self) -> Parsed<Option<Iri>> {
        if self.accept("DEFAULT") {
            return Ok(None);
        }
        self.accept("GRAPH");
        self.iri().map(Some)
    }
}
