//! Simpler constants, so that a kind of term stays in a case only if the failure needs it.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::{changed, once};
use crate::sparql::edits::case_features::{compares, for_each_term, is_boolean};
use crate::sparql::edits::context::{Candidate, EditContext};
use crate::sparql::edits::weight::term_weight;
use crate::sparql::referee::Datum;
use crate::sparql::syntax::{Case, Datatype, Expr, Iri, Language, Site, Step, Term, Triple, Xsd};

/// Beyond this many different terms, they are only changed all at once.
const ONE_BY_ONE: usize = 24;

/// Replaces terms in the data and in the steps alike. Blank nodes of a pattern are not the data's, and stay.
pub(in crate::sparql::edits) fn map_terms(case: &Case, change: &dyn Fn(&Term) -> Option<Term>) -> Candidate {
    let mut steps = case.steps.clone();
    let changed_term = |term: &Term| change(term).unwrap_or_else(|| term.clone());
    Term::change_each(&mut steps, &mut |term| {
        if term.as_triple().is_some() {
            *term = changed_term(term);
        }
    });
    Iri::change_each(&mut steps, &mut |iri| {
        if let Some(Term::Iri(other)) = change(&iri.clone().into()) {
            *iri = other;
        }
    });
    Term::change_each(&mut steps, &mut |term| {
        if term.as_literal().is_some() {
            *term = changed_term(term);
        }
    });
    for step in &mut steps {
        if let Step::GraphStore(request) = step {
            request.body =
                request.body.iter().map(|triple| triple.replace(&mut |term| change(term))).collect();
        }
    }
    let data = case.data.replace(&mut |term| change(term));
    Candidate { data: (data != case.data).then_some(data), ..Candidate::cut(steps) }
}

/// The literals, blank nodes and triple terms, each once. A boolean is the plainest condition, and changes only as an operand.
fn terms_of(case: &Case) -> Vec<Term> {
    let mut terms = IndexSet::new();
    let keeps_booleans = !compares(&case.steps);
    for_each_term(case, &mut |term| {
        if term.as_iri().is_none() && !(keeps_booleans && is_boolean(term)) {
            terms.insert(term.clone());
        }
    });
    terms.into_iter().collect()
}

/// Every term an IRI; or every term of one datatype of a simpler one, for values that only fail together.
pub(super) fn all_at_once(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    once(site, || {
        let mut terms = terms_of(context.case());
        let number = |term: &Term| {
            term.as_literal().and_then(|literal| literal.lexical.parse().ok()).unwrap_or(f64::NAN)
        };
        terms.sort_by(|left, right| number(left).total_cmp(&number(right)).then_with(|| left.cmp(right)));
        let datatype = |term: &Term| term.as_literal().map(|literal| literal.datatype.iri().to_owned());
        let mut families: BTreeMap<_, Vec<&Term>> = BTreeMap::new();
        terms.iter().for_each(|term| families.entry(datatype(term)).or_default().push(term));

        let as_iris = |terms: &[&Term]| {
            terms.iter().map(|term| (*term).clone()).zip(context.fresh_iris().map(Term::from)).collect()
        };
        let as_ranks = |terms: &[&Term]| {
            terms.iter().map(|term| (*term).clone()).zip((1..).map(Term::integer)).collect()
        };
        let all: Vec<_> = terms.iter().collect();
        let literals: Vec<_> = terms.iter().filter(|term| !term.is_blank()).collect();
        let mut tables: Vec<BTreeMap<Term, Term>> = vec![as_iris(&all), as_ranks(&literals)];
        tables.extend(plain_twins(&literals));
        for (datatype, members) in families.iter().filter(|(_, members)| members.len() > 1) {
            tables.push(if datatype.is_none() { as_iris(members) } else { as_ranks(members) });
            for xsd in [Xsd::Integer, Xsd::String, Xsd::Decimal, Xsd::Double] {
                tables.push(
                    members.iter().filter_map(|term| Some(((*term).clone(), retyped(term, xsd)?))).collect(),
                );
            }
        }
        tables.retain(|table| !table.is_empty());
        tables.iter().map(|table| map_terms(context.case(), &|term| table.get(term).cloned())).collect()
    })
}

/// For two literals of one value: `1` for both, or `1` for one and `1.0` for the other.
fn plain_twins(literals: &[&Term]) -> Vec<BTreeMap<Term, Term>> {
    let datum = |term: &Term| Datum::new(term.clone());
    let mut neighbours = literals.windows(2).map(|pair| [pair[0], pair[1]]);
    let Some(twins) = neighbours.find(|[one, other]| datum(one).same_value(&datum(other))) else {
        return Vec::new();
    };
    let (integer, decimal) = (Term::integer(1), Term::xsd("1.0", Xsd::Decimal));
    let table = |plain: [&Term; 2]| twins.into_iter().cloned().zip(plain.into_iter().cloned()).collect();
    [[&integer, &integer], [&integer, &decimal], [&decimal, &integer]].map(table).into()
}

/// One term changed wherever it stands.
pub(super) fn each_everywhere(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    let terms = terms_of(context.case());
    if terms.len() > ONE_BY_ONE {
        return None;
    }
    let term = terms.get(site)?;
    let replaced =
        |simpler: Term| map_terms(context.case(), &|found| (found == term).then(|| simpler.clone()));
    Some(simpler_terms(context, term).into_iter().map(replaced).collect())
}

/// One occurrence changed, of a constant that stands in several roles; and a shorter separator.
pub(super) fn each_once(context: &EditContext, site: usize) -> Option<Vec<Candidate>> {
    context.vary(site, |expr: &Expr| match expr {
        Expr::Term(term) if is_boolean(term) && !compares(context.steps()) => Vec::new(),
        Expr::Term(term) => simpler_terms(context, term).into_iter().map(Expr::Term).collect(),
        Expr::Aggregate(aggregate) if aggregate.separator.is_some() => {
            vec![Expr::Aggregate(changed(aggregate, |aggregate| aggregate.separator = Some("|".into())))]
        }
        _ => Vec::new(),
    })
}

/// The lightest first.
fn simpler_terms(context: &EditContext, term: &Term) -> Vec<Term> {
    let mut simpler: Vec<_> = context.fresh_iris().take(1).map(Term::from).collect();
    if let Some(literal) = term.as_literal() {
        simpler.extend([Term::integer(1), Term::integer(0), Term::string("a")]);
        simpler.extend(
            [Xsd::Integer, Xsd::String, Xsd::Decimal, Xsd::Double]
                .into_iter()
                .filter_map(|xsd| retyped(term, xsd)),
        );
        if literal.xsd().is_some_and(Xsd::is_numeric) {
            simpler.extend([2, -1].map(Term::integer));
            simpler.extend([Term::xsd("0.5", Xsd::Decimal), Term::xsd("1e0", Xsd::Double)]);
        }
        if matches!(literal.datatype, Datatype::Xsd(Xsd::String) | Datatype::Tagged(_)) {
            let characters: Vec<_> = literal.lexical.chars().collect();
            let (front, back) = characters.split_at(characters.len() / 2);
            let texts = [
                front,
                back,
                characters.get(1..).unwrap_or_default(),
                &characters[..characters.len().saturating_sub(1)],
                &['a'],
            ];
            simpler
                .extend(texts.map(|text| Term::literal(String::from_iter(text), literal.datatype.clone())));
        }
        if let Some(language) = literal.language() {
            let directions = [None, language.direction()].into_iter();
            simpler.extend(directions.map(|it| {
                Term::in_language(literal.lexical.clone(), Language::new("en").with_direction(it))
            }));
        }
    }
    if let Some(triple) = term.as_triple() {
        simpler.push(triple.object.clone());
        simpler.extend(
            context.fresh_iris().take(1).map(|iri| Triple { object: iri.into(), ..triple.clone() }.into()),
        );
    }
    simpler.retain(|other| term_weight(other) < term_weight(term));
    simpler.sort_by_key(term_weight);
    simpler.dedup();
    simpler
}

/// The same text or number in another datatype, if that has it.
fn retyped(term: &Term, xsd: Xsd) -> Option<Term> {
    let literal = term.as_literal()?;
    let is_number = literal.xsd().is_some_and(Xsd::is_numeric);
    if xsd == Xsd::String {
        return (!is_number).then(|| Term::string(literal.lexical.clone()));
    }
    let text = &*literal.lexical;
    if !is_number {
        return None;
    }
    let value: f64 = text.parse().ok()?;
    let digits = if text.contains(['e', 'E']) { value.to_string() } else { text.to_owned() };
    let lexical = match xsd {
        Xsd::Double => text.to_owned(),
        _ if !value.is_finite() => return None,
        Xsd::Decimal if digits.contains('.') => digits,
        Xsd::Decimal => format!("{digits}.0"),
        _ if digits.contains('.') => format!("{}", value.trunc() + 0.0),
        _ => digits,
    };
    Some(Term::xsd(lexical, xsd))
}
