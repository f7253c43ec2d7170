//! A store that holds literals by value may show a value, wherever it is from, in the spelling of a query's constant.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::test_query::TestQuery;
use super::view::View;
use crate::sparql::judge::meaning;
use crate::sparql::referee::Quirks;
use crate::sparql::syntax::{Answer, Datatype, Query, Site, Term};

/// For each datatype and value, a constant of a kind that the store rewrites.
struct QuerySpellings(FxHashMap<Datatype, FxHashMap<u64, Term>>);

impl QuerySpellings {
    /// Of several spellings of one value, one that the answer shows.
    fn new(query: &Query, quirks: &Quirks, answer: &Answer) -> Self {
        let mut constants = Vec::new();
        Term::each(query, &mut |term| constants.extend(quirks.may_rewrite(term).then(|| term.clone())));
        if constants.len() > 1 {
            let shown: FxHashSet<_> = answer.terms().flat_map(Term::leaves).collect();
            constants.sort_by_key(|constant| !shown.contains(constant));
        }
        let mut spellings = FxHashMap::<Datatype, FxHashMap<u64, Term>>::default();
        for constant in constants {
            let Some(literal) = constant.as_literal() else { continue };
            spellings
                .entry(literal.datatype.clone())
                .or_default()
                .entry(meaning(&constant))
                .or_insert(constant);
        }
        QuerySpellings(spellings)
    }

    fn other_than(&self, term: &Term) -> Option<&Term> {
        self.0.get(&term.as_literal()?.datatype)?.get(&meaning(term)).filter(|spelling| *spelling != term)
    }

    fn respell(&self, term: &Term) -> Term {
        self.other_than(term).unwrap_or(term).clone()
    }
}

/// The query and the data with one spelling for each such value; `None` if they have only one already.
pub(super) fn in_query_spellings(
    query: &Query,
    view: &View,
    answer: &Answer,
) -> Option<(TestQuery, Arc<View>)> {
    let spellings = QuerySpellings::new(query, &view.quirks, answer);
    let has_other = |term: &Term| spellings.other_than(term).is_some();
    let is_in_data = || view.data.quads().any(|(_, triple)| has_other(triple.object.innermost()));
    if spellings.0.is_empty() || Term::count(query, has_other) == 0 && !is_in_data() {
        return None;
    }
    let mut query = query.clone();
    Term::change_each(&mut query, &mut |term| *term = spellings.respell(term));
    let data = Arc::new(view.data.map(|term| spellings.respell(term)));
    Some((TestQuery::new(query, None), View::new(data, view.quirks.without_rewrites())))
}
