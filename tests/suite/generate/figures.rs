//! The measures of a run of the generator, shared by its tests and its benchmark.

use std::collections::BTreeMap;

use rd2::internals::runtime::Random;
use rd2::internals::sparql::generate::{Feature, Generated, Round};
use rd2::internals::sparql::judge::judge_answer;
use rd2::internals::sparql::referee::Budget;
use rd2::internals::sparql::syntax::*;

#[derive(Default)]
pub struct Figures {
    pub queries: usize,
    /// What `spargebra` refuses, its own bugs aside, with its message.
    pub invalid: Vec<String>,
    pub non_empty: usize,
    pub firm: usize,
    /// The firm, non-empty queries with each feature.
    pub features: BTreeMap<Feature, usize>,
    pub deletions: usize,
    /// The deletions after which the answer is no lawful one for the whole query.
    pub telling_deletions: usize,
    /// The clauses of each query.
    pub sizes: Vec<usize>,
}

pub fn refusal_by_spargebra(query: &Query) -> Option<String> {
    let parse = |query: &Query| {
        spargebra::SparqlParser::new().parse_query(
            &Query {
                spelling: Spelling { variations: Variations::default(), ..query.spelling },
                ..query.clone()
            }
            .to_string(),
        )
    };
    let error = parse(query).or_else(|_| parse(&around_spargebra_bugs(query))).err()?;
    Some(format!("{error}\n{query}"))
}

/// It loses the alias of `GROUP BY (?y AS ?x)`.
fn around_spargebra_bugs(query: &Query) -> Query {
    struct Workaround;
    impl VisitMut for Workaround {
        fn body(&mut self, body: &mut Body) {
            for key in body.group_by.iter_mut().filter(|key| key.alias.is_some()) {
                key.expr = Expr::Call(Function::Builtin(Builtin::Coalesce), vec![key.expr.clone()]);
            }
        }
    }
    let mut query = query.clone();
    query.walk_mut(&mut Workaround);
    query
}

impl Figures {
    pub fn add(&mut self, round: &Round, generated: &Generated) {
        let Generated { query, expectation, features } = generated;
        self.invalid.extend(refusal_by_spargebra(query));
        let has_rows = expectation.answer.size() > 0;
        self.non_empty += usize::from(has_rows);
        self.firm += usize::from(expectation.firm);
        for feature in features.iter().filter(|_| has_rows && expectation.firm) {
            *self.features.entry(feature).or_default() += 1;
        }
        let mut parts = Deletion::at(usize::MAX);
        query.clone().walk_mut(&mut parts);
        self.sizes.push(parts.clauses);
        let mut shorter = query.clone();
        shorter.walk_mut(&mut Deletion::at(Random::new(&[self.queries as u64]).below(parts.seen)));
        if shorter != *query
            && shorter.validate().is_ok()
            && let Ok(answer) = round.referee().answer(&shorter, Budget::GENERATED)
        {
            self.deletions += 1;
            self.telling_deletions += usize::from(judge_answer(expectation, &Ok(answer)).is_some());
        }
        self.queries += 1;
    }

    pub fn percent(&self, count: usize) -> f64 {
        100.0 * count as f64 / self.queries as f64
    }

    pub fn percent_telling(&self) -> f64 {
        100.0 * self.telling_deletions as f64 / self.deletions as f64
    }

    /// The features of queries that no firm, non-empty one has. DESCRIBE has no firm answer.
    pub fn blind_spots(&self) -> Vec<Feature> {
        let is_due = |feature: &Feature| {
            feature.family().is_of_constructs() && !feature.is_write() && *feature != Feature::DESCRIBE
        };
        Feature::all()
            .into_iter()
            .filter(is_due)
            .filter(|feature| !self.features.contains_key(feature))
            .collect()
    }
}

/// Numbers the clauses and operands of a tree, and deletes one.
struct Deletion {
    target: usize,
    seen: usize,
    clauses: usize,
}

impl Deletion {
    fn at(target: usize) -> Self {
        Deletion { target, seen: 0, clauses: 0 }
    }

    /// Which of the next `count` parts is the target.
    fn among(&mut self, count: usize) -> Option<usize> {
        let index = self.target.checked_sub(self.seen).filter(|index| *index < count);
        self.seen += count;
        index
    }

    fn remove<T>(&mut self, parts: &mut Vec<T>) {
        if let Some(index) = self.among(parts.len()) {
            parts.remove(index);
        }
    }

    fn clear<T>(&mut self, part: &mut Option<T>) {
        if self.among(usize::from(part.is_some())).is_some() {
            *part = None;
        }
    }
}

impl VisitMut for Deletion {
    fn group(&mut self, group: &mut Group) {
        self.clauses += group.elements.len();
        self.remove(&mut group.elements);
    }

    fn body(&mut self, body: &mut Body) {
        self.remove(&mut body.having);
        if self.among(body.order_by.len().min(1)).is_some() {
            body.order_by.clear();
        }
        self.clear(&mut body.limit);
        self.clear(&mut body.offset);
        self.clear(&mut body.values);
    }

    fn path(&mut self, path: &mut Path) {
        if let Path::Sequence(left, right) | Path::Alternative(left, right) = path
            && let Some(index) = self.among(2)
        {
            *path = if index == 0 { (**right).clone() } else { (**left).clone() };
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Binary(_, left, right) => {
                if let Some(index) = self.among(2) {
                    *expr = if index == 0 { (**right).clone() } else { (**left).clone() };
                }
            }
            Expr::In { list, .. }
            | Expr::Call(Function::Builtin(Builtin::Concat | Builtin::Coalesce), list) => {
                self.remove(list);
            }
            _ => {}
        }
    }
}
