//! Compares two small answers by brute force, numbers by datatype and value.

use rd2::internals::sparql::syntax::*;

type Row = Vec<Option<Term>>;

pub fn quads_as_answer(data: &Dataset) -> Answer {
    let rows = data.quads().map(|(graph, triple)| {
        triple
            .terms()
            .into_iter()
            .map(|term| Some(term.clone()))
            .chain([graph.cloned().map(Term::from)])
            .collect()
    });
    Answer::Solutions(Solutions { vars: ["s", "p", "o", "g"].map(Var::new).into(), rows: rows.collect() })
}

pub fn agree(query: &Query, left: &Answer, right: &Answer, ignore_counts: bool) -> bool {
    let ([left_vars, right_vars], [mut left, mut right]) =
        (vars_of([left, right]), [left, right].map(rows_of));
    if ignore_counts {
        for rows in [&mut left, &mut right] {
            rows.sort();
            rows.dedup();
        }
    }
    let is_ordered = query.projection().is_some() && !query.body.order_by.is_empty();
    left_vars == right_vars && left.len() == right.len() && pair_up(&left, right, &[], is_ordered)
}

fn vars_of(answers: [&Answer; 2]) -> [Vec<Var>; 2] {
    answers.map(|answer| {
        let mut vars =
            if let Answer::Solutions(solutions) = answer { solutions.vars.clone() } else { Vec::new() };
        vars.sort();
        vars
    })
}

fn rows_of(answer: &Answer) -> Vec<Row> {
    match answer {
        Answer::Boolean(truth) => vec![vec![Some(Term::boolean(*truth))]],
        Answer::Graph(triples) => {
            triples.iter().map(|triple| triple.terms().map(|term| Some(term.clone())).into()).collect()
        }
        Answer::Solutions(Solutions { vars, rows }) => {
            let mut columns: Vec<usize> = (0..vars.len()).collect();
            columns.sort_by_key(|column| &vars[*column]);
            rows.iter()
                .map(|row| {
                    columns
                        .iter()
                        .map(|column| row[*column].as_ref().map(|it| it.map(|leaf| by_value(leaf.clone()))))
                        .collect()
                })
                .collect()
        }
        other => panic!("an unknown kind of answer: {other:?}"),
    }
}

fn by_value(term: Term) -> Term {
    let Some((literal, xsd)) = term.as_literal().and_then(|literal| Some((literal, literal.xsd()?))) else {
        return term;
    };
    match literal.lexical.parse::<f64>() {
        Ok(value) if xsd == Xsd::Boolean => Term::boolean(value != 0.0),
        Ok(value) if xsd == Xsd::Float => Term::xsd((value as f32).to_string(), xsd),
        Ok(value) if xsd.is_numeric() => Term::xsd(format!("{:.14e}", value + 0.0), xsd),
        _ => term,
    }
}

fn pair_up(left: &[Row], right: Vec<Row>, blanks: &[(&Term, &Term)], is_ordered: bool) -> bool {
    let Some((row, rest)) = left.split_first() else { return true };
    (0..if is_ordered { 1 } else { right.len() })
        .filter(|index| !right[..*index].contains(&right[*index]))
        .any(|index| {
            let (mut blanks, mut others) = (blanks.to_vec(), right.clone());
            let fits = row.iter().zip(&right[index]).all(|pair| match pair {
                (Some(ours), Some(theirs)) => is_alike(ours, theirs, &mut blanks),
                (ours, theirs) => ours == theirs,
            });
            others.remove(index);
            fits && pair_up(rest, others, &blanks, is_ordered)
        })
}

fn is_alike<'a>(ours: &'a Term, theirs: &'a Term, blanks: &mut Vec<(&'a Term, &'a Term)>) -> bool {
    match (ours, theirs) {
        (Term::Blank(_), Term::Blank(_)) => {
            blanks.push((ours, theirs));
            blanks.iter().all(|(a, b)| (*a == ours) == (*b == theirs))
        }
        (Term::Triple(ours), Term::Triple(theirs)) => {
            ours.terms().into_iter().zip(theirs.terms()).all(|(a, b)| is_alike(a, b, blanks))
        }
        _ => ours == theirs,
    }
}
