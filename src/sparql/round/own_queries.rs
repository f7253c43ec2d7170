//! The user's queries and updates, as a campaign sends them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::finding::Untested;
use crate::language::Plan;
use crate::sparql::input::{NamedQuery, NamedUpdate, QueryFiles, QueryList, Status, UserFiles};
use crate::sparql::syntax::Novelty;

pub struct OwnQueries {
    /// Those that are sent.
    pub queries: Vec<NamedQuery>,
    pub updates: Vec<NamedUpdate>,
    /// What could not be read or filled, or what the user did not allow to be sent.
    pub untested: Vec<Untested>,
}

/// A query's place, in the form in which results name a file.
pub fn name_of(place: &impl ToString) -> Arc<Path> {
    PathBuf::from(place.to_string()).into()
}

impl OwnQueries {
    pub fn use_1_2(&self) -> bool {
        self.queries.iter().any(|query| query.uses_1_2)
            || self.updates.iter().any(|it| Novelty::is_in(&it.update))
    }

    pub fn read(plan: &Plan, user_files: &mut UserFiles) -> Result<Self, String> {
        const MOST_NAMED: usize = 50;
        let QueryList { mut queries, updates } =
            QueryFiles::of(plan)?.read(user_files).map_err(|it| it.to_string())?;
        let mut untested = Vec::new();
        queries.retain(|query| {
            let Status::NotSent(why) = &query.status else { return true };
            let places = [&query.place].into_iter().chain(&query.other_places);
            untested.extend(places.map(|place| Untested::file(&name_of(place), why)));
            false
        });
        if !queries.is_empty() || !updates.is_empty() {
            return Ok(OwnQueries { queries, updates, untested });
        }
        let mut reasons: Vec<_> = untested.iter().take(MOST_NAMED).map(Untested::to_string).collect();
        reasons.extend(
            (untested.len() > MOST_NAMED).then(|| format!("… and {} more", untested.len() - MOST_NAMED)),
        );
        Err(match reasons.as_slice() {
            [only] => only.clone(),
            all => format!("none of the queries can be run:\n{}", all.join("\n")),
        })
    }
}
