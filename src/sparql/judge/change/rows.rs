//! Walks the rows of an answer, and hashes them exactly or by their values.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::sparql::judge::isomorphism::{self, Isomorphism, Structure};
use crate::sparql::referee::{Datum, StoredValue, Value};
use crate::sparql::store::Received;
use crate::sparql::syntax::{Answer, Literal, Term, Var, Xsd};

pub(super) type Row<'r, 'a> = &'r [Option<&'a Term>];

/// Each row in these columns, with the whole triple if it is one. True is one empty row.
fn scan_part<'a>(part: &'a Answer, vars: &[Var], visit: &mut dyn FnMut(Row<'_, 'a>, &[&Term])) {
    let mut cells = Vec::with_capacity(vars.len());
    match part {
        Answer::Solutions(solutions) => {
            let places: Vec<_> =
                vars.iter().map(|var| solutions.vars.iter().position(|it| it == var)).collect();
            for row in &solutions.rows {
                cells.clear();
                cells.extend(places.iter().map(|place| row.get((*place)?)?.as_ref()));
                visit(&cells, &[]);
            }
        }
        Answer::Graph(triples) => {
            let places: Vec<_> =
                vars.iter().map(|var| ["s", "p", "o"].iter().position(|it| *it == var.name())).collect();
            for terms in triples.iter().map(|triple| triple.terms()) {
                cells.clear();
                cells.extend(places.iter().map(|place| Some(terms[(*place)?])));
                visit(&cells, &terms);
            }
        }
        Answer::Boolean(true) => visit(&[], &[]),
        Answer::Boolean(false) => {}
    }
}

pub(super) fn scan(answer: &Received, vars: &[Var], mut visit: impl FnMut(Row)) {
    scan_with_triples(answer, vars, |row, _| visit(row));
}

pub(super) fn scan_with_triples(answer: &Received, vars: &[Var], mut visit: impl FnMut(Row, &[&Term])) {
    answer.for_each_part(&mut |part| scan_part(part, vars, &mut visit));
}

/// Sums of these stand for sets of rows, so a quicker and weaker hash would not do.
pub(super) fn strong_hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn hash_with(row: Row, of_literal: impl Fn(&Literal, &mut DefaultHasher)) -> u64 {
    let mut hasher = DefaultHasher::new();
    row.iter().for_each(|cell| hash_cell(*cell, &of_literal, &mut hasher));
    hasher.finish()
}

fn hash_cell(
    cell: Option<&Term>,
    of_literal: &impl Fn(&Literal, &mut DefaultHasher),
    hasher: &mut DefaultHasher,
) {
    match cell {
        None => hasher.write_u8(0),
        Some(Term::Blank(_)) => hasher.write_u8(1),
        Some(Term::Iri(iri)) => (2_u8, iri).hash(hasher),
        Some(Term::Literal(literal)) => {
            hasher.write_u8(3);
            of_literal(literal, hasher);
        }
        Some(Term::Triple(triple)) => {
            hasher.write_u8(4);
            triple.terms().into_iter().for_each(|part| hash_cell(Some(part), of_literal, hasher));
        }
    }
}

/// Of all but the labels of blank nodes.
pub(super) fn exact_hash(row: Row) -> u64 {
    hash_with(row, |literal, hasher| (literal, literal.language().map(|tag| tag.as_str())).hash(hasher))
}

/// The same for rows that differ only in how values are spelled and typed, or beyond 15 digits of a fraction.
pub(super) fn value_hash(row: Row) -> u64 {
    hash_with(row, |literal, hasher| {
        let is_number = literal.xsd().is_some_and(Xsd::is_numeric);
        if let Some(number) = literal.lexical.parse::<f64>().ok().filter(|_| is_number) {
            return match literal.xsd().is_some_and(Xsd::is_integer) && number.abs() >= 1e15 {
                true => {
                    (0_u8, number < 0.0, literal.lexical.trim_start_matches(['+', '-', '0'])).hash(hasher)
                }
                false => (1_u8, format!("{:.14e}", number + 0.0)).hash(hasher),
            };
        }
        if literal.xsd() == Some(Xsd::Boolean)
            && let Value::Boolean(truth) = Datum::new(Term::Literal(literal.clone())).value
        {
            return (2_u8, truth).hash(hasher);
        }
        match StoredValue::of(literal).filter(|value| *value != StoredValue::IllTyped) {
            Some(value) => (3_u8, value).hash(hasher),
            None => (4_u8, literal).hash(hasher),
        }
    })
}

/// What one pass tells of an answer.
#[derive(Default)]
pub(super) struct Digest {
    pub bag: u64,
    pub sequence: u64,
    pub has_blank_nodes: bool,
    pub has_strings: bool,
    pub has_typed_literals: bool,
}

impl Digest {
    pub fn of(answer: &Received, vars: &[Var]) -> Self {
        let mut digest = Digest::default();
        scan(answer, vars, |row| {
            let hash = exact_hash(row);
            digest.bag = digest.bag.wrapping_add(hash);
            digest.sequence = strong_hash((digest.sequence, hash));
            for term in row.iter().flatten().flat_map(|term| term.leaves()) {
                match term {
                    Term::Blank(_) => digest.has_blank_nodes = true,
                    Term::Literal(literal) if literal.xsd() == Some(Xsd::String) => digest.has_strings = true,
                    Term::Literal(literal) if literal.language().is_none() => {
                        digest.has_typed_literals = true
                    }
                    _ => {}
                }
            }
        });
        digest
    }
}

/// Whether no renaming of blank nodes turns one's rows into the other's. Only answers in memory can show that.
pub(super) fn link_blank_nodes_otherwise(answers: [&Received; 2], vars: &[Var]) -> bool {
    let [Some(old), Some(new)] = answers.map(|answer| {
        let mut structure = Structure::default();
        scan_part(answer.held()?, vars, &mut |row, _| {
            structure.push(value_hash(row), row.iter().flatten().copied())
        });
        Some(structure)
    }) else {
        return false;
    };
    matches!(isomorphism::find(&old, &new), Isomorphism::Different)
}

/// Whether the two have the same rows in these columns, in any order.
pub fn has_same_rows(answers: [&Received; 2], vars: &[Var]) -> bool {
    let [one, other] = answers.map(|answer| Digest::of(answer, vars));
    one.bag == other.bag && !(one.has_blank_nodes && link_blank_nodes_otherwise(answers, vars))
}

/// Those of the columns in which two answers of one store agree, each alone and all together.
pub fn steady_columns(answers: [&Received; 2], vars: &[Var]) -> Vec<Var> {
    let is_steady = |var: &&Var| has_same_rows(answers, std::slice::from_ref(*var));
    let steady: Vec<Var> = vars.iter().filter(is_steady).cloned().collect();
    if has_same_rows(answers, &steady) { steady } else { Vec::new() }
}
