//! Datasets as TriG. Its terms are those of SPARQL, so they are printed alike, lexical forms unchanged.

use super::Printer;
use crate::sparql::syntax::{Dataset, Graph, Prologue, Spelling};

impl Dataset {
    /// One triple a line, in the dataset's order. Without a non-empty named graph it is Turtle too.
    pub fn to_trig(&self, prologue: &Prologue) -> String {
        let mut printer = Printer { is_request: false, ..Printer::new(prologue, Spelling::default()) };
        printer.statements(&self.default);
        for (name, graph) in self.named.iter().filter(|(_, graph)| !graph.is_empty()) {
            printer.new_line();
            printer.iri(name.as_str());
            printer.text(" ");
            printer.block(false, |printer| printer.statements(graph));
        }
        let mut statements = std::mem::take(&mut printer.out);
        printer.declare_prefixes("@prefix ", " .\n");
        if !statements.is_empty() {
            statements.push('\n');
            // The statements start with a line break, which is wanted only after declarations.
            statements.replace_range(..usize::from(printer.out.is_empty()), &printer.out);
        }
        statements
    }
}

impl Printer<'_> {
    fn statements(&mut self, graph: &Graph) {
        for triple in graph {
            self.new_line();
            self.triple(triple);
            self.text(" .");
        }
    }
}
