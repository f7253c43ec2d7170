//! The last step for a query: choices that the grammar leaves free and that do not change its meaning.

use super::Feature;
use super::style::Style;
use crate::runtime::Random;
use crate::sparql::syntax::{
    Edition, Element, Expr, Form, Group, Node, Often, Prologue, Query, Spelling, Term, Triples, VisitMut,
    Walk,
};

/// Mostly the round's prefixes; else some of them, or a BASE.
pub fn prologue(random: &mut Random, usual: &Prologue) -> Prologue {
    let mut prologue = usual.clone();
    if random.percent(8) {
        let namespace = prologue.prefixes.first().map(|(_, namespace)| namespace);
        prologue.base = namespace.filter(|namespace| namespace.as_str().ends_with('/')).cloned();
    }
    if random.percent(if prologue.base.is_some() { 60 } else { 8 }) {
        prologue.prefixes.retain(|_| random.percent(40));
    }
    prologue
}

pub fn respell(random: &mut Random, query: &mut Query) {
    query.spelling = Spelling::default();
    if random.percent(45) {
        for choice in query.spelling.choices_mut() {
            *choice =
                random.one_of(&[Often::Never, Often::Never, Often::Never, Often::Sometimes, Often::Always]);
        }
    }
    if query.form != Form::ConstructWhere {
        query.walk_mut(&mut Structure { random, labels: 0, expands: true });
    }
}

/// `!!`, and a VERSION that the query conforms to.
pub fn in_1_2(random: &mut Random, style: &Style, query: &mut Query) {
    query.spelling.bare_negation = style.dares(random, Feature::DOUBLE_NEGATION, 60);
    if style.dares(random, Feature::VERSION, 10) {
        let label = version_label(random, query);
        query.prologue.version = Some(label.into());
    }
}

/// Not `1.1`, which the draft discourages (1.2 §4.3.1).
pub fn version_label(random: &mut Random, request: &impl Walk) -> &'static str {
    random.one_of(&[Edition::V1_2, Edition::V1_2Basic]).max(Edition::needed_by(request)).label()
}

struct Structure<'a> {
    random: &'a mut Random,
    labels: usize,
    expands: bool,
}

impl Structure<'_> {
    /// A FILTER covers its whole group, wherever it stands (§5.2.2).
    fn move_filters(&mut self, elements: &mut Vec<Element>) {
        for index in 0..elements.len() {
            if matches!(elements[index], Element::Filter(_)) && self.random.percent(30) {
                let filter = elements.remove(index);
                elements.insert(self.random.below(elements.len() + 1), filter);
            }
        }
    }

    /// Writes out `;`, `,`, `[ ]` and lists, with labels for the blank nodes.
    fn expand(&mut self, triples: &Triples, into: &mut Vec<Element>) {
        let patterns = triples.expand(&mut || {
            self.labels += 1;
            Node::Term(Term::blank(format!("n{}", self.labels)))
        });
        into.extend(patterns.into_iter().map(|pattern| Element::Triples(pattern.into())));
    }
}

impl VisitMut for Structure<'_> {
    /// `spargebra` reads some operands twice, and then refuses a blank node label in them as used before.
    fn expr(&mut self, expr: &mut Expr) {
        self.expands &= !expr.operands().iter().any(|operand| matches!(operand, Expr::Exists { .. }));
    }

    fn group(&mut self, group: &mut Group) {
        self.move_filters(&mut group.elements);
        for element in std::mem::take(&mut group.elements) {
            match (group.elements.last_mut(), element) {
                (Some(Element::Triples(last)), Element::Triples(next))
                    if matches!(next.subject, Node::Var(_))
                        && last.subject == next.subject
                        && self.random.percent(50) =>
                {
                    last.properties.extend(next.properties);
                }
                (_, Element::Triples(triples)) if self.expands && self.random.percent(25) => {
                    self.expand(&triples, &mut group.elements)
                }
                (_, element) => group.elements.push(element),
            }
        }
    }
}
