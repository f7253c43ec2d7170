//! Groups, triples and VALUES.

use super::Printer;
use crate::sparql::syntax::precedence::{PathTightness, Tightness};
use crate::sparql::syntax::{
    Annotation, Element, Group, Node, Property, SubSelect, Term, TriplePattern, Triples, Values, Variation,
    Verb,
};

impl Printer<'_> {
    pub(super) fn group(&mut self, group: &Group) {
        if let [Element::Select(select)] = &group.elements[..] {
            return self.subquery(select);
        }
        self.block(group.elements.len() <= 1, |printer| {
            for (index, element) in group.elements.iter().enumerate() {
                printer.new_line();
                printer.element(element);
                if matches!(element, Element::Triples(_)) {
                    printer.dot(matches!(group.elements.get(index + 1), Some(Element::Triples(_))));
                } else if printer.variations.has(Variation::ExtraDot) {
                    printer.text(" .");
                }
            }
        });
    }

    fn dot(&mut self, needed: bool) {
        if needed || !self.terse.take() {
            self.text(" .");
        }
    }

    fn subquery(&mut self, select: &SubSelect) {
        self.block(true, |printer| {
            printer.new_line();
            printer.projection(&select.projection);
            printer.where_clause(&select.body.pattern);
            printer.modifiers(&select.body);
        });
    }

    pub(super) fn element(&mut self, element: &Element) {
        match element {
            Element::Triples(triples) => self.triples(triples),
            Element::Group(group) => self.group(group),
            Element::Union(branches) => {
                for (index, branch) in branches.iter().enumerate() {
                    if index > 0 {
                        self.new_line();
                        self.keyword("UNION ");
                    }
                    self.group(branch);
                }
            }
            Element::Optional(group) | Element::Minus(group) => {
                self.keyword(if matches!(element, Element::Minus(_)) { "MINUS " } else { "OPTIONAL " });
                self.group(group);
            }
            Element::Graph(name, pattern) | Element::Service { endpoint: name, pattern, .. } => {
                self.keyword(match element {
                    Element::Service { silent: true, .. } => "SERVICE SILENT ",
                    Element::Service { .. } => "SERVICE ",
                    _ => "GRAPH ",
                });
                self.var_or_iri(name);
                self.text(" ");
                self.group(pattern);
            }
            Element::Filter(condition) => {
                self.keyword("FILTER ");
                self.operand(condition, Tightness::Call);
            }
            Element::Bind(expr, var) => {
                self.keyword("BIND ");
                self.assignment(expr, var);
            }
            Element::Values(values) => self.values(values),
            Element::Select(select) => self.subquery(select),
        }
    }

    /// A block of nothing but triples.
    pub(super) fn template(&mut self, template: &[Triples]) {
        self.block(template.len() <= 1, |printer| printer.triples_lines(template, false));
    }

    pub(super) fn triples_lines(&mut self, lines: &[Triples], more_follow: bool) {
        for (index, triples) in lines.iter().enumerate() {
            self.new_line();
            self.triples(triples);
            self.dot(more_follow || index + 1 < lines.len());
        }
    }

    fn triples(&mut self, triples: &Triples) {
        self.node(&triples.subject);
        self.properties(&triples.properties);
    }

    fn properties(&mut self, properties: &[Property]) {
        let dangles = self.variations.has(Variation::DanglingSemicolon) && !properties.is_empty();
        let semicolon = if dangles { self.variations.pick([" ;", " ; ;"]) } else { " ;" };
        self.separated(properties, semicolon, |printer, property| {
            printer.text(" ");
            printer.verb(&property.verb);
            printer.text(" ");
            printer.separated(&property.objects, ", ", Self::node);
        });
        self.text(if dangles { semicolon } else { "" });
    }

    fn node(&mut self, node: &Node) {
        match node {
            Node::Var(var) => self.var(var),
            Node::Term(term) => self.term(term),
            Node::Anonymous(properties) => {
                self.text("[");
                self.properties(properties);
                self.text(if properties.is_empty() { "]" } else { " ]" });
            }
            Node::List(members) => {
                self.parenthesized(true, |printer| printer.separated(members, " ", Self::node))
            }
            Node::TripleTerm(triple) => {
                self.enclosed("<<( ", triple);
                self.text(" )>>");
            }
            Node::Reified(triple, reifier) => {
                self.enclosed("<< ", triple);
                reifier.iter().for_each(|reifier| self.reifier(reifier));
                self.text(" >>");
            }
            Node::Annotated(object, annotations) => {
                self.node(object);
                self.annotations(annotations);
            }
        }
    }

    fn verb(&mut self, verb: &Verb) {
        match verb {
            Verb::Var(var) => self.var(var),
            Verb::Path(path) => self.path(path, PathTightness::Alternative),
        }
    }

    fn enclosed(&mut self, open: &str, triple: &TriplePattern) {
        self.text(open);
        self.node(&triple.subject);
        self.text(" ");
        self.verb(&triple.verb);
        self.text(" ");
        self.node(&triple.object);
    }

    fn reifier(&mut self, reifier: &Node) {
        self.text(" ~");
        if !matches!(reifier, Node::Anonymous(_)) || self.longhand.take() {
            self.text(" ");
            self.node(reifier);
        }
    }

    fn annotations(&mut self, annotations: &[Annotation]) {
        let mut follows_reifier = false;
        for Annotation { reifier, properties } in annotations {
            match reifier {
                Some(reifier) => self.reifier(reifier),
                // Else the block would belong to the reifier before it.
                None if follows_reifier => self.text(" ~"),
                None => {}
            }
            follows_reifier = properties.is_empty();
            if !follows_reifier {
                self.text(" {|");
                self.properties(properties);
                self.text(" |}");
            }
        }
    }

    pub(super) fn values(&mut self, values: &Values) {
        let is_table = values.vars.len() != 1 || self.variations.has(Variation::BracketedValues);
        self.keyword("VALUES ");
        self.parenthesized(is_table, |printer| printer.separated(&values.vars, " ", Self::var));
        self.text(" ");
        self.block(true, |printer| {
            for row in &values.rows {
                printer.new_line();
                printer.parenthesized(is_table, |printer| printer.separated(row, " ", Self::cell));
            }
        });
    }

    fn cell(&mut self, cell: &Option<Term>) {
        match cell {
            Some(term) => self.term(term),
            None => self.keyword("UNDEF"),
        }
    }
}
