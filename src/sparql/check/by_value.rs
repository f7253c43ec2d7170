//! A store that does not keep the spellings of a datatype may show a value in any of them.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::test_query::TestQuery;
use super::view::View;
use crate::sparql::judge::meaning;
use crate::sparql::referee::{Datum, Quirks};
use crate::sparql::syntax::{
    Answer, Builtin, Dataset, Datatype, Expr, Function, Query, SetFunction, Site, Term,
};

/// A query, its data and its answer with one spelling for each value of such a datatype.
pub(super) struct ByValue {
    pub query: TestQuery,
    pub view: Arc<View>,
    pub answer: Answer,
}

impl ByValue {
    /// In the spellings that the answer shows, or else those of the query.
    pub fn as_shown(query: &Query, view: &View, answer: &Answer) -> Option<Self> {
        let mut spellings = Spellings::default();
        let mut note = |term: &Term| spellings.note(term, &view.quirks);
        answer.terms().flat_map(Term::leaves).for_each(&mut note);
        Term::each(query, &mut note);
        Self::spelled(query, view, answer, |term| spellings.of(term).clone())
    }

    /// In canonical spellings. They differ in effect from the shown ones only where the query reads a literal's text.
    pub fn canonical(query: &Query, view: &View, answer: &Answer) -> Option<Self> {
        let reads_text = |expr: &Expr| match expr {
            Expr::Aggregate(aggregate) => aggregate.function == SetFunction::GroupConcat,
            _ => matches!(expr, Expr::Call(Function::Builtin(Builtin::Str), _)),
        };
        if Expr::count(query, reads_text) == 0 {
            return None;
        }
        Self::spelled(query, view, answer, |term| {
            let canonical =
                view.quirks.respells_datatype_of(term).then(|| Datum::new(term.clone()).canonical());
            canonical.flatten().unwrap_or_else(|| term.clone())
        })
    }

    /// `None` if `spell` changes nothing, or joins two literals that the store holds apart.
    fn spelled(query: &Query, view: &View, answer: &Answer, spell: impl Fn(&Term) -> Term) -> Option<Self> {
        let changes = |term: &Term| spell(term) != *term;
        let mut terms = answer.terms().chain(objects(&view.data)).flat_map(Term::leaves);
        if Term::count(query, changes) == 0 && !terms.any(changes) {
            return None;
        }
        let data = Arc::new(view.data.map(&spell));
        if FxHashSet::from_iter(objects(&data)).len() < FxHashSet::from_iter(objects(&view.data)).len() {
            return None;
        }
        let (mut query, mut answer) = (query.clone(), answer.clone());
        Term::change_each(&mut query, &mut |term| *term = spell(term));
        answer.change_leaves(&spell);
        let view = View::new(data, view.quirks.without_rewrites());
        Some(ByValue { query: TestQuery::new(query, None), view, answer })
    }
}

fn objects(data: &Dataset) -> impl Iterator<Item = &Term> {
    data.quads().map(|(_, triple)| triple.object.innermost())
}

/// For each datatype and value, the first literal that was noted.
#[derive(Default)]
struct Spellings(FxHashMap<Datatype, FxHashMap<u64, Term>>);

impl Spellings {
    fn note(&mut self, term: &Term, quirks: &Quirks) {
        if let Some(literal) = term.as_literal().filter(|_| quirks.respells_datatype_of(term)) {
            let values = self.0.entry(literal.datatype.clone()).or_default();
            values.entry(meaning(term)).or_insert_with(|| term.clone());
        }
    }

    fn of<'t>(&'t self, term: &'t Term) -> &'t Term {
        let values = term.as_literal().and_then(|literal| self.0.get(&literal.datatype));
        values.and_then(|values| values.get(&meaning(term))).unwrap_or(term)
    }
}
