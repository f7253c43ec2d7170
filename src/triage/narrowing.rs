//! Cheap steps from a failing case to a plainer one, before diagnosis or reduction looks at it.

use super::checker::Checker;
use super::pending::PendingCase;
use super::traits::Triage;
use crate::finding::{Case, CaseOf, Kind, Mismatch, Oracle, last_query};

impl<L: Triage> Checker<'_, L> {
    /// Brings a case to a plain query under the referee, if it fails there too. Most failures after updates
    /// or under another oracle are the query's own.
    pub fn narrow(&mut self, pending: &mut PendingCase<L>) {
        if self.must_stop() || pending.mismatch.kind == Kind::Hang {
            return;
        }
        self.origin = pending.failing.origin;
        self.move_to_excerpt(pending);
        if pending.steps.len() > 1
            && let Some(alone) = L::last_step_alone(&pending.case())
        {
            self.move_if_failing(pending, alone, |_| true);
        }
        // Each format's writer has other words for one fault.
        if pending.mismatch.kind == Kind::Error
            && let Some(usual) = L::in_usual_format(&pending.case())
        {
            self.move_if_failing(pending, usual, |_| true);
        }
        if self.may_go_to_referee(pending.oracle) {
            let mut case = pending.case();
            for query in self.try_case(&case, pending.oracle, &pending.mismatch).related {
                case.steps.pop();
                case.steps.push(L::step_of(query));
                let mismatch = self.try_case(&case, Oracle::Referee, &pending.mismatch).store_result.mismatch;
                if let Some(mismatch) = mismatch.filter(|it| it.verdict <= pending.mismatch.verdict) {
                    *pending = pending.moved_to(case, Oracle::Referee, mismatch);
                    return;
                }
            }
        }
    }

    pub fn may_go_to_referee(&self, oracle: Oracle) -> bool {
        self.settings.referee && !matches!(oracle, Oracle::Referee | Oracle::Differential)
    }

    /// A slice shows a wrong row only when the store happens to put it there.
    pub fn move_to_unsliced(&mut self, pending: &mut PendingCase<L>) -> bool {
        let mut case = pending.case();
        let Some(query) = last_query::<L>(&case).and_then(L::unsliced) else { return false };
        case.steps.pop();
        case.steps.push(L::step_of(query));
        self.move_if_failing(pending, case, |_| true)
    }

    /// Spares the store another load of large data, if the part of it that the wrong rows are about will do.
    fn move_to_excerpt(&mut self, pending: &mut PendingCase<L>) {
        let PendingCase { data: whole, steps, mismatch, .. } = pending.clone();
        let deviation = mismatch.deviation;
        for data in L::excerpts(&whole, &steps, &mismatch).filter(|data| L::size(data) < L::size(&whole)) {
            if self
                .move_if_failing(pending, Case { data, steps: steps.clone() }, |it| it.deviation == deviation)
            {
                return;
            }
        }
    }

    /// Goes on with `case` if the store fails it with the same verdict and kind.
    fn move_if_failing(
        &mut self,
        pending: &mut PendingCase<L>,
        case: CaseOf<L>,
        is_alike: impl Fn(&Mismatch<L>) -> bool,
    ) -> bool {
        let mismatch = self.try_case(&case, pending.oracle, &pending.mismatch).store_result.mismatch;
        let is_of_kind =
            |it: &Mismatch<L>| (it.verdict, it.kind) == (pending.mismatch.verdict, pending.mismatch.kind);
        let Some(mismatch) = mismatch.filter(is_of_kind).filter(is_alike) else { return false };
        *pending = pending.moved_to(case, pending.oracle, mismatch);
        true
    }
}
