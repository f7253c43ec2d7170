//! What the judge says of an answer that is not plainly right.

use serde::{Deserialize, Serialize};

use super::trees::{Row, Trees};

/// Whether the specification is broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// No lawful choice explains the answer.
    Bug,
    /// The answer is unusual, but a freedom could explain it.
    Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    WrongResult,
    Error,
    Crash,
    Hang,
    Storage,
}

/// The direction of a difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Deviation {
    /// Rows are missing and none is extra; false for true.
    Missing,
    /// Rows are extra and none is missing; true for false.
    Extra,
    /// Some are missing and others extra.
    Altered,
    /// The right rows in a wrong order, or the wrong slice of them.
    Order,
    /// The right rows under a wrong list of variables, or the answer of another query form.
    Columns,
    /// There is no answer to compare.
    Failed,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch<L: Trees> {
    pub verdict: Verdict,
    pub kind: Kind,
    pub deviation: Deviation,
    /// Those that explain a note. Empty for a bug.
    pub freedoms: L::Freedoms,
    /// The columns of `missing` and `extra`.
    pub vars: Vec<L::Column>,
    pub missing: Vec<Row<L>>,
    pub extra: Vec<Row<L>>,
    /// Whether the rows are the right ones, and only occur too often or too seldom.
    pub only_copies: bool,
    /// It is a difference from other stores that have as many votes, so that nobody is blamed.
    pub undecided: bool,
    /// The answer was cut off for its size.
    pub is_endless: bool,
    /// A sentence where rows do not say it: the store's error, the inverted pair, the kind of rewrite.
    pub detail: String,
}

impl<L: Trees> Mismatch<L> {
    /// With no rows and no detail.
    pub fn bug(kind: Kind, deviation: Deviation) -> Self {
        Mismatch {
            verdict: Verdict::Bug,
            kind,
            deviation,
            freedoms: L::Freedoms::default(),
            vars: Vec::new(),
            missing: Vec::new(),
            extra: Vec::new(),
            only_copies: false,
            undecided: false,
            is_endless: false,
            detail: String::new(),
        }
    }

    /// Whether a fault model may explain it. A store that could lawfully refuse a query may do so for another reason.
    pub fn may_have_a_cause(&self) -> bool {
        self.verdict == Verdict::Bug || self.kind == Kind::Error
    }

    /// The column, its expected value and the store's, if one row differs in just that cell.
    pub fn changed_cell(&self) -> Option<ChangedCell<'_, L>> {
        let ([expected], [got]) = (self.missing.as_slice(), self.extra.as_slice()) else { return None };
        let cells = self.vars.iter().zip(expected.iter().zip(got));
        let mut changed = cells.filter(|(_, (expected, got))| expected != got);
        let (var, (expected, got)) = changed.next()?;
        changed.next().is_none().then_some((var, expected.as_ref(), got.as_ref()))
    }
}

type ChangedCell<'a, L> =
    (&'a <L as Trees>::Column, Option<&'a <L as Trees>::Value>, Option<&'a <L as Trees>::Value>);

/// A point at which the specification lets stores differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NamedFreedom {
    pub name: &'static str,
    /// A clause that says what is left open.
    pub summary: &'static str,
    pub section: &'static str,
    /// Whether it lets a store rewrite what it is loaded with. A mismatch's detail then says how.
    pub is_rewrite: bool,
}
