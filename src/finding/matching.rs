//! Which entry of a baseline accounts for a finding. `docs/reduction.md` lists the rules.

use super::signature::{DUPLICATES, IMPLIED};
use super::{Baseline, Finding, Hallmark, Known, Signature};
use crate::generate::{Feature, Features};
use crate::judge::{Deviation, Kind, Mismatch, Verdict};
use crate::reduce::{REGEX_CONSTRUCTS, is_panic};
use crate::sparql::{Builtin, Case, Element, Site};

/// The number of queries in which a rare form is met only a few times.
const RUN: u64 = 10_000;
const MOST_PLAIN_CLAUSES: usize = 4;

impl Baseline {
    /// The entry with this finding's signature, as stored or as this release computes it; else one that covers it.
    pub fn entry_for(&self, finding: &Finding) -> Option<&Known> {
        let mismatch = finding.failures().next()?.1;
        // The place of a panic is its signature, reduced or not.
        let is_coarse = finding.signature.is_coarse() && !is_panic(mismatch);
        let with = |signature: &Signature| self.candidates(finding).find(|it| it.signature == *signature);
        with(&finding.signature)
            .or_else(|| with(&recomputed(&finding.case, mismatch, is_coarse)))
            .or_else(|| self.candidates(finding).find(|entry| entry.signature.covers(&finding.signature)))
    }

    /// An entry of which a finding, met so often in so many queries, may be another form. A bug that depends
    /// on the plan has more forms than any baseline lists, but each of them is rare.
    pub fn entry_resembling(&self, finding: &Finding, count: u64, queries: u64) -> Option<&Known> {
        // The mutants of an intricate query repeat its failure.
        let most = if is_intricate(&finding.case) { 5 } else { 2 };
        let rare = (queries.max(RUN) / (RUN / most)).saturating_mul(finding.failures().count() as u64);
        if count > rare || finding.signature.is_coarse() {
            return None;
        }
        let is_alike = |entry: &Known| {
            entry.signature.resembles(&finding.signature)
                || is_intricate(&entry.case)
                    && is_intricate(&finding.case)
                    && entry.signature.shares_a_pattern_with(&finding.signature)
        };
        self.candidates(finding).find(|entry| is_alike(entry))
    }

    /// A bug that takes an intricate query to show does not account for a plain query that fails.
    fn candidates(&self, finding: &Finding) -> impl Iterator<Item = &Known> {
        let is_plain = !is_intricate(&finding.case)
            && finding.signature.kind == Kind::WrongResult
            && !finding.signature.is_coarse();
        let entries = if can_be_known(finding) { self.entries() } else { &[] };
        entries.iter().filter(move |entry| !(is_plain && is_intricate(&entry.case)))
    }
}

impl Signature {
    /// Whether knowing this one accounts for `other`. What loses or adds a row can lose or add a copy of one.
    /// A bug in the interplay of patterns depends on the store's plan, so that more patterns around it, or
    /// another direction, may be needed to show it.
    pub fn covers(&self, other: &Signature) -> bool {
        let is_in_copies = self.deviation == other.deviation
            && self.constructs.iter().eq(other.constructs.iter().filter(|name| *name != DUPLICATES));
        let is_interplay = self.constructs.iter().all(|name| other.constructs.contains(name))
            && self.features().iter().filter(is_pattern).count() > 1;
        let is_at_a_path_end = [self, other].iter().all(|it| it.names(Hallmark::PathEnd.name()));
        (self.verdict, self.kind) == (other.verdict, other.kind)
            && (self == other || is_in_copies || is_interplay || is_at_a_path_end)
    }

    /// Whether `other` could be this bug on other terms, under another plan, or with its rows arriving in
    /// another order. Weaker than [`Signature::covers`].
    pub fn resembles(&self, other: &Signature) -> bool {
        let (ours, mut theirs) = (self.features(), other.features());
        let differs_in_terms_alone = self.deviation == other.deviation
            && !ours.is_empty()
            && as_regex(ours)
                == as_regex(
                    theirs.iter().filter(|it| *it != Feature::VALUES || ours.contains(*it)).collect(),
                )
            && REGEX_CONSTRUCTS.iter().all(|(name, ..)| self.names(name) == other.names(name));
        let implied = IMPLIED.iter().filter(|(_, special)| theirs.contains(*special));
        theirs = theirs.union(implied.map(|(general, _)| *general).collect());
        let shared: Vec<_> = ours.iter().filter(|feature| theirs.contains(*feature)).collect();
        let depends_on_plan = match self.deviation {
            Deviation::Order => other.deviation == Deviation::Order,
            _ => shared.iter().any(is_pattern),
        };
        (self.verdict, self.kind) == (other.verdict, other.kind)
            && (other.names(DUPLICATES) || !self.names(DUPLICATES))
            && (differs_in_terms_alone || depends_on_plan && shared.len() >= ours.iter().count().min(2))
    }

    fn shares_a_pattern_with(&self, other: &Signature) -> bool {
        let theirs = other.features();
        (self.verdict, self.kind) == (other.verdict, other.kind)
            && self.features().iter().any(|feature| is_pattern(&feature) && theirs.contains(feature))
    }

    fn features(&self) -> Features {
        Feature::all().into_iter().filter(|feature| self.names(feature.name())).collect()
    }
}

fn is_intricate(case: &Case) -> bool {
    Element::count(case, |_| true) > MOST_PLAIN_CLAUSES
}

/// REGEX and REPLACE share the faults of their patterns.
fn as_regex(features: Features) -> Features {
    let [regex, replace] = [Builtin::Regex, Builtin::Replace].map(Feature::of_builtin);
    features.iter().map(|feature| if feature == replace { regex } else { feature }).collect()
}

fn is_pattern(feature: &Feature) -> bool {
    matches!(feature.family(), "patterns" | "datasets" | "paths")
}

pub(super) fn recomputed(case: &Case, mismatch: &Mismatch, coarse: bool) -> Signature {
    if coarse { Signature::coarse(case, mismatch) } else { Signature::of(case, mismatch) }
}

/// A note never fails a check. An unreduced bug may hide others, so it is let pass only where no budget would
/// reduce it.
pub(super) fn can_be_known(finding: &Finding) -> bool {
    let is_irreducible = finding.flaky || finding.signature.kind == Kind::Hang;
    finding.signature.verdict == Verdict::Bug && (!finding.signature.is_coarse() || is_irreducible)
}
