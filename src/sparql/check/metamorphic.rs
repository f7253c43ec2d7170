//! The oracles that hold a store against its own answers to related queries.

use super::store_handle::{Reply, StoreHandle};
use super::test_query::TestQuery;
use crate::finding::Verdict;
use crate::server::Failure;
use crate::sparql::generate::{Metamorphic, relations};
use crate::sparql::judge::{Mismatch, compare_answers};
use crate::sparql::syntax::{Answer, Query, Solutions, Term};

/// A relation that a store's answers break.
pub struct BrokenRelation {
    pub mismatch: Mismatch,
    /// The answer of the whole.
    pub answer: Answer,
    /// The answers of the parts, put together.
    pub reference: Answer,
    /// The whole, then its parts.
    pub related: Vec<Query>,
}

#[derive(Default)]
pub struct Consistency {
    /// The first bug, or else the first note.
    pub broken: Option<BrokenRelation>,
    /// Related queries that got no answer. Each is a case of its own.
    pub failures: Vec<(Query, Failure, Mismatch)>,
    /// How many relations could be checked.
    pub checked: u64,
}

/// A query's relations under one oracle, ready to be put to any number of stores.
pub struct Relations(Vec<Related>);

struct Related {
    name: &'static str,
    /// The whole, then its parts.
    members: Vec<TestQuery>,
}

impl Relations {
    pub fn of(query: &Query, kind: Metamorphic) -> Self {
        let related = relations(query, kind).into_iter().map(|relation| {
            let queries = std::iter::once(relation.whole).chain(relation.parts);
            Related {
                name: relation.name,
                members: queries.map(|query| TestQuery::new(query, None)).collect(),
            }
        });
        Relations(related.collect())
    }

    /// `answer` is what the store gave for `test_query`, the query that these relations are of.
    pub fn check(&self, handle: &StoreHandle, test_query: &TestQuery, answer: &Answer) -> Consistency {
        let mut found = Consistency::default();
        let mut asked: Vec<(&Query, Reply)> = vec![(&test_query.query, Ok(answer.clone()))];
        for related in &self.0 {
            let answers = related.members.iter().map(|member| {
                if let Some((_, reply)) = asked.iter().find(|(query, _)| **query == member.query) {
                    return reply.clone().ok();
                }
                let reply = handle.ask(member);
                if let Err(failure) = &reply
                    && let Some(mismatch) = handle.judge(member, &reply)
                {
                    found.failures.push((member.query.clone(), failure.failure(), mismatch));
                }
                asked.push((&member.query, reply.clone()));
                reply.ok()
            });
            let Some(answers) = answers.collect::<Option<Vec<Answer>>>() else { continue };
            found.checked += 1;
            let Some(broken) = related.broken(handle, answers) else { continue };
            if broken.mismatch.verdict == Verdict::Bug {
                found.broken = Some(broken);
                break;
            }
            found.broken.get_or_insert(broken);
        }
        found
    }
}

impl Related {
    fn broken(&self, handle: &StoreHandle, mut answers: Vec<Answer>) -> Option<BrokenRelation> {
        if answers.len() > 2 && !handle.target().keeps_blank_labels() {
            answers.iter_mut().for_each(forget_blank_labels);
        }
        let mut answers = answers.into_iter();
        let answer = answers.next()?;
        let reference = answers.reduce(put_together)?;
        if answer == reference {
            return None;
        }
        let freedoms = self.members.iter().map(|member| member.freedoms(&handle.evaluate(member))).collect();
        let mut mismatch = compare_answers(&self.members[0].query, freedoms, &reference, &answer)?;
        if mismatch.detail.is_empty() {
            mismatch.detail = format!("The answers break the relation {}.", self.name);
        }
        let related = self.members.iter().map(|member| member.query.clone()).collect();
        Some(BrokenRelation { mismatch, answer, reference, related })
    }
}

/// Labels mean nothing from one answer to the next, so rows of several answers can only be compared without.
fn forget_blank_labels(answer: &mut Answer) {
    answer.change_leaves(Term::without_labels);
}

fn put_together(first: Answer, second: Answer) -> Answer {
    match (first, second) {
        (Answer::Solutions(Solutions { mut vars, mut rows }), Answer::Solutions(more)) => {
            let new: Vec<_> = more.vars.iter().filter(|var| !vars.contains(var)).cloned().collect();
            vars.extend(new);
            rows.iter_mut().for_each(|row| row.resize(vars.len(), None));
            let sources: Vec<_> = vars.iter().map(|var| more.vars.iter().position(|it| it == var)).collect();
            rows.extend(more.rows.iter().map(|row| {
                sources.iter().map(|author| row.get((*author)?).cloned().flatten()).collect::<Vec<_>>()
            }));
            Answer::Solutions(Solutions { vars, rows })
        }
        (first, _) => first,
    }
}
