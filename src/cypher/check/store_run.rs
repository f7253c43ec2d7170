//! One query on one store, and what the referee makes of the reply.

use std::time::{Duration, Instant};

use super::test_query::{TestQuery, shown};
use crate::cypher::judge::{Cypher, Difference, Mismatch, Quirks, StoreErrorKind, Verdict, judge};
use crate::cypher::referee::{self, Lawful};
use crate::cypher::store::{Lease, Reply};
use crate::cypher::syntax::{Features, Graph};
use crate::finding::{self, Deviation, Kind, Oracle, Oracles, Outcome};
use crate::server::{Failure, FailureKind, RequestError};
use crate::triage::{Judgement, Violation};

pub struct StoreRun {
    pub reply: Reply,
    pub time: Duration,
    /// Whether an oracle had anything to hold the reply against.
    pub is_judged: bool,
    pub violation: Option<Violation<Cypher>>,
}

impl StoreRun {
    /// With no oracle applied.
    pub fn ask(lease: &mut Lease, test: &TestQuery) -> StoreRun {
        let start = Instant::now();
        let reply = match lease.target.lacking(&test.features, &test.graph) {
            Some(feature) => Err(unsupported(feature)),
            None if test.query.writes() && !lease.target.tests_updates() => {
                Err(RequestError::skipped("updates are off for this store"))
            }
            None => lease.run(&test.graph, &test.query, &test.text),
        };
        let reply = reply.map_err(|error| match error.kind {
            FailureKind::Hang if test.expectation.is_none() => {
                RequestError::skipped("the query is slow, and the referee cannot say that it is light")
            }
            _ => error,
        });
        StoreRun { reply, time: start.elapsed(), is_judged: false, violation: None }
    }

    pub fn is_inconclusive(&self) -> bool {
        self.reply.as_ref().is_err_and(RequestError::is_inconclusive)
    }

    pub fn answered(&self) -> Option<&referee::Outcome> {
        self.reply.as_ref().ok()?.as_ref().ok()
    }

    pub fn failure(&self) -> Option<RequestError> {
        match &self.reply {
            Ok(observed) => observed.as_ref().err().map(RequestError::refused),
            Err(error) => Some(error.clone()),
        }
    }

    pub fn outcome(&self, difference: Option<&Difference>) -> Outcome<Cypher> {
        match &self.reply {
            Ok(Ok(outcome)) => shown(outcome, difference),
            Ok(Err(error)) => Outcome::Failure(Failure::refused(error)),
            Err(error) => Outcome::Failure(error.failure()),
        }
    }

    pub fn judgement(&self) -> Judgement {
        match &self.violation {
            Some(violation) => Judgement::of(&violation.mismatch),
            None if self.is_judged => Judgement::Right,
            None if self.is_inconclusive() => Judgement::Skipped,
            None => Judgement::Unjudged,
        }
    }

    /// A failure is judged under any oracle, and an answer only under the referee.
    pub fn apply_referee(&mut self, test: &TestQuery, quirks: Quirks, oracles: &Oracles) {
        let (oracle, expectation) = (oracles.first(), test.expectation.as_ref());
        let verdict = match (&self.reply, expectation) {
            (Err(error), _) => {
                self.violation = failed(error).map(|it| Violation::new(oracle, it, self.outcome(None)));
                self.is_judged = self.violation.is_some();
                return;
            }
            (Ok(Ok(_)), _) if !oracles.referee() => return,
            (Ok(observed), Some(expectation)) => judge(expectation, observed, quirks),
            (Ok(Err(error)), None) if error.kind == StoreErrorKind::Internal => {
                Verdict::Bug(Difference::Error(error.clone()))
            }
            (Ok(_), None) => return,
        };
        let (mismatch, difference) = match (verdict, &self.reply) {
            (Verdict::Bug(difference), _) => (difference.mismatch(&test.columns()), Some(difference)),
            (Verdict::Note(freedom), Ok(Err(error))) => {
                let error = Difference::Error(error.clone()).mismatch(&[]);
                (Mismatch { verdict: finding::Verdict::Note, freedoms: [freedom].into(), ..error }, None)
            }
            (Verdict::Skipped, _) => return,
            (Verdict::Lawful | Verdict::Note(_), _) => {
                self.is_judged = expectation.is_some_and(|it| !matches!(it.lawful, Lawful::Anything(_)));
                return;
            }
        };
        let reference = expectation.map(|it| match &it.plain {
            Ok(outcome) => shown(outcome, difference.as_ref()),
            Err(error) => Outcome::Failure(Failure::refused(error)),
        });
        let violation = Violation::new(oracle, mismatch, self.outcome(difference.as_ref()));
        (self.is_judged, self.violation) = (true, Some(Violation { reference, ..violation }));
    }

    /// Loads the graph, and holds what the store gives back against it.
    pub fn of_loading(lease: &mut Lease, graph: &Graph) -> StoreRun {
        let start = Instant::now();
        let loaded = match lease.target.lacking(&Features::default(), graph) {
            Some(feature) => Err(unsupported(feature)),
            None => match lease.load(graph) {
                Ok(Err(_)) => lease.check_that_it_loads().and_then(|()| lease.load(graph)),
                loaded => loaded,
            },
        };
        let (mismatch, difference) = match &loaded {
            Ok(Ok((_, damage))) => (
                damage.as_ref().map(|it| Mismatch { kind: Kind::Storage, ..it.mismatch(&[]) }),
                damage.clone(),
            ),
            Ok(Err(error)) => (Some(Difference::Error(error.clone()).mismatch(&[])), None),
            Err(error) => (failed(error), None),
        };
        let held = |(stored, _)| referee::Outcome { graph: Some(stored), ..Default::default() };
        let reply = loaded.map(|loaded| loaded.map(held));
        let mut run = StoreRun { reply, time: start.elapsed(), is_judged: false, violation: None };
        run.is_judged = !run.is_inconclusive();
        run.violation = mismatch.map(|mismatch| Violation {
            reference: Some(Outcome::State(graph.without_indexes())),
            ..Violation::new(Oracle::Referee, mismatch, run.outcome(difference.as_ref()))
        });
        run
    }
}

fn unsupported(feature: &str) -> RequestError {
    RequestError::skipped(format!("the store does not support {feature}"))
}

/// `None` if it says nothing about the store.
pub(super) fn failed(error: &RequestError) -> Option<Mismatch> {
    let kind = match error.kind {
        FailureKind::Crash => Kind::Crash,
        FailureKind::Hang => Kind::Hang,
        FailureKind::Refused | FailureKind::Malformed => Kind::Error,
        FailureKind::Skipped | FailureKind::Unavailable => return None,
    };
    Some(Mismatch { detail: error.message.clone(), ..Mismatch::bug(kind, Deviation::Failed) })
}
