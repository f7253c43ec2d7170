//! Rewrites that rest on the laws of Join and Union (§18.5).

use super::editor::{Editor, Parts, union};
use crate::sparql::syntax::{Element, Expr, Group, Node, Path, Term, Values, Var, VarOrIri, Verb};

/// Join and Union commute. Nothing crosses an OPTIONAL, a MINUS or a BIND.
pub fn reverse(_: &mut Editor, parts: &mut Parts) {
    parts.change_joins(|mut run| {
        for element in &mut run {
            match element {
                Element::Union(branches) => branches.reverse(),
                Element::Triples(triples) => triples.properties.reverse(),
                _ => {}
            }
        }
        run.reverse();
        run
    });
}

/// `A { B } UNION { C }` is `{ A { B } } UNION { A { C } }`.
pub fn distribute(editor: &mut Editor, parts: &mut Parts) {
    parts.change_joins(|run| {
        let mut unions = run.iter().enumerate().filter_map(|(index, element)| match element {
            Element::Union(branches) => Some((index, branches)),
            _ => None,
        });
        let (Some((index, branches)), 2..) = (unions.next(), run.len()) else { return run };
        let others = [&run[..index], &run[index + 1..]].concat();
        if !editor.affords(branches.len() - 1, &others) {
            return run;
        }
        let distributed = branches.iter().map(|branch| {
            let mut elements = editor.copy(&others);
            elements.insert(index, Element::Group(branch.clone()));
            Group { elements }
        });
        vec![Element::Union(distributed.collect())]
    });
}

/// Constants that have been taken out of a pattern or an expression, each under a new variable.
#[derive(Default)]
pub struct Constants {
    vars: Vec<Var>,
    row: Vec<Option<Term>>,
}

impl Constants {
    pub fn name(&mut self, editor: &mut Editor, constant: Term) -> Var {
        let var = editor.fresh_var();
        self.vars.push(var.clone());
        self.row.push(Some(constant));
        var
    }

    /// Binds them at the start of a group, where one row of new variables changes nothing else.
    pub fn bind_in(self, elements: &mut Vec<Element>) {
        if !self.vars.is_empty() {
            elements.insert(0, Element::Values(Values { vars: self.vars, rows: vec![self.row] }));
        }
    }
}

/// A constant in a triple pattern or after GRAPH is a variable joined with VALUES. Each triple gives up
/// one constant, so that a store can still answer it from an index. Paths keep theirs (§18.4).
pub fn constants_as_values(editor: &mut Editor, parts: &mut Parts) {
    let mut constants = Constants::default();
    editor.change_triples(parts, |editor, mut pattern| {
        if matches!(pattern.verb, Verb::Var(_) | Verb::Path(Path::Link(_))) {
            let mut ends = [&mut pattern.object, &mut pattern.subject].into_iter();
            if let Some(end) = ends.find(|end| matches!(end, Node::Term(term) if !term.has_blank())) {
                if let Node::Term(constant) = end {
                    *end = Node::Var(constants.name(editor, constant.clone()));
                }
            } else if let Verb::Path(Path::Link(iri)) = &pattern.verb {
                pattern.verb = Verb::Var(constants.name(editor, iri.clone().into()));
            }
        }
        vec![Element::Triples(pattern.into())]
    });
    for element in &mut parts.elements {
        if let Element::Graph(name, _) = element
            && let VarOrIri::Iri(iri) = name
        {
            *name = VarOrIri::Var(constants.name(editor, iri.clone().into()));
        }
    }
    constants.bind_in(&mut parts.elements);
}

/// VALUES is a UNION with one branch of BINDs for each row.
pub fn values_as_union(editor: &mut Editor, parts: &mut Parts) {
    const MOST_ROWS: usize = 12;
    for element in &mut parts.elements {
        if let Element::Values(Values { vars, rows }) = element
            && !editor.in_exists
            && rows.len() <= MOST_ROWS
        {
            let branches =
                rows.iter().map(|row| {
                    let cells = vars.iter().zip(row);
                    Group::of(cells.filter_map(|(var, cell)| {
                        Some(Element::Bind(Expr::Term(cell.clone()?), var.clone()))
                    }))
                });
            *element = union(branches.collect());
        }
    }
}

/// Where FROM NAMED lists the graphs, `GRAPH ?g` is a UNION over them (§18.6).
pub fn graph_variable_as_union(editor: &mut Editor, parts: &mut Parts) {
    let mut graphs = editor.named_graphs.clone();
    graphs.sort();
    graphs.dedup();
    for element in &mut parts.elements {
        if let Element::Graph(VarOrIri::Var(var), pattern) = element
            && !editor.in_exists
            && !graphs.is_empty()
            && editor.affords(graphs.len() - 1, pattern)
        {
            let branches = graphs.iter().map(|graph| {
                let name = Values { vars: vec![var.clone()], rows: vec![vec![Some(graph.clone().into())]] };
                Group::of([
                    Element::Graph(VarOrIri::Iri(graph.clone()), editor.copy(pattern)),
                    Element::Values(name),
                ])
            });
            *element = union(branches.collect());
        }
    }
}
