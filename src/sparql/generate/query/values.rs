//! VALUES: rows that collide with those so far, and values of every type that the data is too small to hold.

use crate::sparql::generate::Feature;
use crate::sparql::generate::builder::Builder;
use crate::sparql::generate::data::absent_iri;
use crate::sparql::generate::scope::Scope;
use crate::sparql::generate::sorts::{
    ANY, BOOLEAN, DATE_TIME, DECIMAL, FLOATING, INTEGER, IRI, NONE, NUMBER, STRING, Sorts, TAGGED, TEXT,
    TRIPLE,
};
use crate::sparql::syntax::{Term, Values};

const COLUMN_SORTS: [(Sorts, usize); 11] = [
    (INTEGER, 8),
    (INTEGER.or(DECIMAL), 7),
    (NUMBER, 9),
    (FLOATING, 2),
    (STRING, 10),
    (TEXT, 8),
    (TAGGED, 3),
    (DATE_TIME, 6),
    (BOOLEAN, 3),
    (IRI, 9),
    (ANY, 9),
];

/// Sorts, and the percentage of columns that get them before any others are drawn.
pub type Bias = (Sorts, usize);

enum ColumnSource {
    /// The variable is bound here or further out.
    Joined,
    New(Sorts),
}

pub fn table(b: &mut Builder, scope: &Scope) -> Values {
    let height = match b.random.below(60) {
        0 => 0,
        _ if scope.slots.is_empty() && scope.outer.is_empty() => b.random.between(2, 7),
        _ => b.random.between(1, 4),
    };
    draw(b, scope, height, (ANY, 0))
}

/// Most of its columns hold an edge or two of their type.
pub fn tall_table(b: &mut Builder, scope: &Scope, bias: Bias) -> Values {
    // It takes more rows for each of several types to have a few.
    let height = b.random.between(4, 11) + if bias.0 == ANY { bias.1 as i64 / 12 } else { 0 };
    let mut table = draw(b, scope, height, bias);
    for column in 0..table.vars.len() {
        let held = table.rows.iter().filter_map(|row| row[column].as_ref());
        let sorts = held.map(Sorts::of).fold(NONE, Sorts::or);
        for _ in 0..b.random.one_of(&[0, 1, 1, 2, 2, 3]) {
            if let Some(edge) = b.style.literals.edge(b.random, sorts) {
                table.rows[b.random.below(height as usize)][column] = Some(edge);
            }
        }
    }
    table
}

/// One value in several types and spellings. Promotion makes `=` intransitive on them (§17.3).
pub fn twins(b: &mut Builder) -> Values {
    let sorts = b.random.one_of(&[DECIMAL, DECIMAL, NUMBER, DATE_TIME]);
    let mut term = b.constant(sorts);
    let rows = (0..b.random.between(4, 7)).map(|_| {
        term = b.style.literals.twin(b.random, &term).unwrap_or_else(|| term.clone());
        vec![Some(term.clone())]
    });
    Values { rows: rows.collect(), vars: vec![b.unused_var()] }
}

fn draw(b: &mut Builder, scope: &Scope, height: i64, bias: Bias) -> Values {
    let known = b.sample_row(scope);
    let (mut vars, mut sources) = (Vec::new(), Vec::new());
    let width = if b.random.below(100) == 0 { 0 } else { b.random.one_of(&[1, 1, 1, 1, 2, 2, 2, 3]) };
    for index in 0..width {
        let joined = b.random.weighted(&known, |binding| usize::from(!vars.contains(&binding.var)));
        match joined {
            Some(binding) if b.percent(if index == 0 { 80 } else { 35 }) => {
                vars.push(binding.var.clone());
                sources.push(ColumnSource::Joined);
            }
            _ => {
                // Two columns of one type give functions and operators both their operands.
                let sorts = match sources.last() {
                    _ if b.dares(Feature::TRIPLE_TERM, 15) => {
                        b.random.one_of(&[TRIPLE, TRIPLE, TRIPLE, TRIPLE | IRI | INTEGER])
                    }
                    _ if b.dares(Feature::BASE_DIRECTION, 10) => b.random.one_of(&[TAGGED, TEXT]),
                    _ if b.percent(bias.1) => bias.0,
                    Some(ColumnSource::New(sorts)) if b.percent(55) => *sorts,
                    _ => b.random.weighted(&COLUMN_SORTS, |row| row.1).map_or(ANY, |row| row.0),
                };
                vars.push(b.fresh_var(scope, &vars));
                sources.push(ColumnSource::New(sorts));
            }
        }
    }

    let gaps = if b.chance(Feature::UNDEF, 35) { 28 } else { 0 };
    let mut rows: Vec<Vec<Option<Term>>> = Vec::new();
    for _ in 0..height {
        let sample_row = if sources.iter().any(|source| matches!(source, ColumnSource::Joined)) {
            b.sample_row(scope)
        } else {
            Vec::new()
        };
        let mut row: Vec<Option<Term>> = Vec::new();
        for (column, (var, source)) in vars.iter().zip(&sources).enumerate() {
            let above = b.random.pick(&rows).and_then(|row| row[column].as_ref());
            let bound = sample_row.iter().find(|binding| binding.var == *var).map(|binding| &binding.term);
            let term = match (source, above, row.last().and_then(Option::as_ref)) {
                (_, Some(above), _) if b.percent(14) => above.clone(),
                (ColumnSource::New(sorts), Some(above), _) if b.percent(18) => resembling(b, above, *sorts),
                (ColumnSource::New(sorts), _, Some(left))
                    if Sorts::of(left).within(*sorts) && b.percent(25) =>
                {
                    resembling(b, left, *sorts)
                }
                (ColumnSource::New(ANY), ..) if b.percent(88) => b.style.literals.draw_mixed(b.random),
                (ColumnSource::New(sorts), ..) => b.constant(*sorts),
                (ColumnSource::Joined, ..) => near(b, bound),
            };
            row.push((!b.percent(gaps)).then_some(term));
        }
        rows.push(row);
    }
    Values { vars, rows }
}

fn resembling(b: &mut Builder, term: &Term, sorts: Sorts) -> Term {
    let lookalike = b.style.literals.lookalike(b.random, term);
    lookalike.filter(|other| Sorts::of(other).within(sorts)).unwrap_or_else(|| term.clone())
}

/// Mostly the term itself, else one that must not join with it.
fn near(b: &mut Builder, term: Option<&Term>) -> Term {
    match term {
        None | Some(Term::Blank(_)) => b.constant(IRI),
        Some(term) if term.has_blank() => b.constant(TRIPLE),
        Some(term) if b.percent(80) => term.clone(),
        Some(Term::Iri(_)) if b.percent(40) => absent_iri().into(),
        Some(term) => {
            b.style.literals.lookalike(b.random, term).unwrap_or_else(|| b.constant(b.catalog.sort(term)))
        }
    }
}
