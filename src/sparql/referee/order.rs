//! The order of ORDER BY (§15.1), which is partial.

use std::cmp::Ordering;

use super::cell::Cell;
use super::datum::{Datum, Value};
use super::functions::compare_values;
use crate::sparql::syntax::Term;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Before,
    After,
    /// One term, so that the next key decides.
    Same,
    Unordered,
}

fn rank(datum: Option<&Datum>) -> u8 {
    match datum.map(|datum| &datum.term) {
        None => 0,
        Some(Term::Blank(_)) => 1,
        Some(Term::Iri(_)) => 2,
        Some(Term::Literal(_)) => 3,
        // 1.2 §15.1, which orders no two of them.
        Some(Term::Triple(_)) => 4,
    }
}

/// What holds whatever the store chooses.
pub(super) fn relation(left: &Cell, right: &Cell) -> Relation {
    if left.range().is_some() || right.range().is_some() {
        let pairs = left
            .alternatives()
            .iter()
            .flat_map(|one| right.alternatives().iter().map(move |other| (one, other)));
        let mut relations = pairs.map(|(one, other)| match one.range().or(other.range()) {
            Some(_) => Relation::Unordered,
            None => relation(one, other),
        });
        let first = relations.next().filter(|first| *first != Relation::Unordered);
        return first.filter(|first| relations.all(|next| next == *first)).unwrap_or(Relation::Unordered);
    }
    if left == right {
        return Relation::Same;
    }
    let (left, right) = (left.datum().map(|datum| &**datum), right.datum().map(|datum| &**datum));
    let order = match left.zip(right) {
        None => Some(rank(left).cmp(&rank(right))),
        Some(_) if rank(left) != rank(right) => Some(rank(left).cmp(&rank(right))),
        Some((left, right)) if left.term.as_iri().is_some() => Some(left.term.cmp(&right.term)),
        Some((left, right)) if left.beyond_requirements().or(right.beyond_requirements()).is_some() => None,
        Some((left, right)) if left.number().zip(right.number()).is_some_and(|(a, b)| a.is_close(b)) => None,
        Some((left, right)) => compare_values(left, right).flatten(),
    };
    match order {
        Some(Ordering::Less) => Relation::Before,
        Some(Ordering::Greater) => Relation::After,
        _ => Relation::Unordered,
    }
}

/// A total order that agrees with [`relation`], for the preferred answer.
pub(super) fn total(left: &Cell, right: &Cell) -> Ordering {
    let (left, right) = (left.example().map(|datum| &**datum), right.example().map(|datum| &**datum));
    left.zip(right).map_or_else(|| rank(left).cmp(&rank(right)), |(left, right)| total_of_terms(left, right))
}

fn total_of_terms(left: &Datum, right: &Datum) -> Ordering {
    if let Some(pairs) = left.paired_parts(right) {
        return pairs
            .into_iter()
            .fold(Ordering::Equal, |order, (a, b)| order.then_with(|| total_of_terms(a, b)));
    }
    let family = |datum: &Datum| match datum.value {
        Value::Number(_) => 0,
        Value::Boolean(_) => 1,
        Value::DateTime(_) => 2,
        _ => 3 + u8::from(datum.simple().is_none()),
    };
    let by_value = || match (&left.value, &right.value) {
        (Value::Number(left), Value::Number(right)) => left.total_cmp(right),
        (Value::Boolean(left), Value::Boolean(right)) => left.cmp(right),
        (Value::DateTime(left), Value::DateTime(right)) => left.instant().cmp(&right.instant()),
        _ => Ordering::Equal,
    };
    let kind = |datum| (rank(Some(datum)), family(datum));
    kind(left).cmp(&kind(right)).then_with(by_value).then_with(|| left.term.cmp(&right.term))
}

/// The values of a row's sort keys. A row that stands for its duplicates has theirs too (§18.5, Distinct).
pub type SortKeys = Vec<Vec<Cell>>;

/// Which of the keys descend.
#[derive(Clone, Debug, Default)]
pub struct Directions(pub Vec<bool>);

impl Directions {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn relation(&self, left: &SortKeys, right: &SortKeys) -> Relation {
        let mut relations =
            left.iter().flat_map(|one| right.iter().map(move |other| self.relation_of_one(one, other)));
        let first = relations.next().filter(|first| *first != Relation::Unordered);
        first.filter(|first| relations.all(|next| next == *first)).unwrap_or(Relation::Unordered)
    }

    fn relation_of_one(&self, left: &[Cell], right: &[Cell]) -> Relation {
        let relations = self.pairs(left, right).map(|(left, right)| relation(left, right));
        relations.into_iter().find(|relation| *relation != Relation::Same).unwrap_or(Relation::Same)
    }

    pub(super) fn total(&self, left: &[Cell], right: &[Cell]) -> Ordering {
        self.pairs(left, right)
            .map(|(left, right)| total(left, right))
            .find(|order| order.is_ne())
            .unwrap_or(Ordering::Equal)
    }

    fn pairs<'a>(
        &'a self,
        left: &'a [Cell],
        right: &'a [Cell],
    ) -> impl Iterator<Item = (&'a Cell, &'a Cell)> {
        let keys = self.0.iter().zip(left.iter().zip(right));
        keys.map(|(descends, (left, right))| if *descends { (right, left) } else { (left, right) })
    }
}
