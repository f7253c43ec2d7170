//! Builds a table of solutions from the parts that both result formats give.

use crate::sparql::syntax::{
    Answer, BaseDirection, Language, MAX_TRIPLE_DEPTH, Solutions, Term, Triple, Var, nested_triples,
    triple_nested_too_deep,
};

/// What both result formats give with a literal's text.
pub struct Qualifiers<'a> {
    pub language: Option<&'a str>,
    pub direction: Option<&'a str>,
    pub datatype: Option<&'a str>,
}

/// Any term but a triple term.
pub fn term(kind: &str, value: &str, qualifiers: &Qualifiers) -> Result<Term, String> {
    let [language, direction] =
        [qualifiers.language, qualifiers.direction].map(|it| it.filter(|it| !it.is_empty()));
    Ok(match (kind, language, qualifiers.datatype) {
        ("uri", ..) => Term::iri(value),
        ("bnode", ..) => Term::blank(value),
        ("literal" | "typed-literal", Some(language), _) => {
            let named =
                |name| BaseDirection::named(name).ok_or_else(|| format!("`{name}` is no base direction"));
            Term::in_language(
                value,
                Language::new(language).with_direction(direction.map(named).transpose()?),
            )
        }
        ("literal" | "typed-literal", ..) if direction.is_some() => {
            return Err("a literal has a base direction and no language".into());
        }
        ("literal" | "typed-literal", None, Some(datatype)) => Term::typed(value, datatype),
        ("literal" | "typed-literal", None, None) => Term::string(value),
        _ => return Err(format!("`{kind}` is no kind of term")),
    })
}

/// One inside `depth` others. `part` reads the part of this name, if it is there.
pub fn triple_term(
    depth: usize,
    mut part: impl FnMut(&str) -> Option<Result<Term, String>>,
) -> Result<Term, String> {
    if depth == MAX_TRIPLE_DEPTH {
        return Err(triple_nested_too_deep());
    }
    let mut part = |name| part(name).unwrap_or_else(|| Err(format!("a triple term has no {name}")));
    Ok(Triple::new(part("subject")?, part("predicate")?, part("object")?).into())
}

/// A term as a library has read it.
pub fn parsed_term(term: oxrdf::Term) -> Result<Term, String> {
    nested_triples(term.as_ref()).map(|_| Term::from(&term))
}

/// Collects rows, whether the head comes before or after them.
#[derive(Default)]
pub struct Table {
    solutions: Solutions,
    declared: Vec<usize>,
}

impl Table {
    pub fn column(&mut self, name: &str) -> usize {
        let vars = &mut self.solutions.vars;
        vars.iter().position(|var| var.name() == name).unwrap_or_else(|| {
            vars.push(Var::new(name));
            vars.len() - 1
        })
    }

    pub fn declare(&mut self, name: &str) {
        let column = self.column(name);
        if !self.declared.contains(&column) {
            self.declared.push(column);
        }
    }

    pub fn start_row(&mut self) {
        self.solutions.rows.push(vec![None; self.solutions.vars.len()]);
    }

    pub fn bind(&mut self, column: usize, term: Term) -> Result<(), String> {
        let row = self.solutions.rows.last_mut().ok_or("a binding stands outside any result")?;
        if row.len() <= column {
            row.resize(column + 1, None);
        }
        match row[column].replace(term) {
            Some(earlier) if row[column].as_ref() != Some(&earlier) => {
                Err("a variable has two values".into())
            }
            _ => Ok(()),
        }
    }

    /// The declared columns in their order, then those that only rows name.
    pub fn finish(self) -> Answer {
        let Table { solutions: Solutions { mut vars, mut rows }, declared: mut order } = self;
        let undeclared: Vec<usize> = (0..vars.len()).filter(|column| !order.contains(column)).collect();
        order.extend(undeclared);
        rows.iter_mut().for_each(|row| row.resize(vars.len(), None));
        if !order.is_sorted() {
            vars = order.iter().map(|&column| vars[column].clone()).collect();
            for row in &mut rows {
                *row = order.iter().map(|&column| row[column].take()).collect();
            }
        }
        Answer::Solutions(Solutions { vars, rows })
    }
}
