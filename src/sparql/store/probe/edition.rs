//! Which parts of SPARQL 1.2 a store lacks. It is asked only once a run needs them, so that a store of SPARQL 1.1
//! is otherwise sent nothing that it cannot know.

use std::sync::Arc;

use super::simplest_uses::{PREFIXES, step_of};
use crate::server::Diagnostics;
use crate::sparql::generate::{Family, Feature, Features};
use crate::sparql::store::Lease;
use crate::sparql::syntax::{Answer, Builtin, Step, parse_trig};

/// A feature, and its simplest use.
type Use = (Feature, &'static str);

/// A kind of term, one such term, and the features that are of no use without it.
const TERMS: [(Feature, &str, &[Use]); 2] = [
    (
        Feature::TRIPLE_TERM,
        "<<( :a :p :b )>>",
        &[
            (Feature::REIFIED_TRIPLE, "SELECT ?o WHERE { << :a :p ?o ~ ?r >> :q ?v }"),
            (Feature::ANNOTATION, "SELECT ?o WHERE { :a :p ?o ~ ?r {| :q ?v |} }"),
            (Feature::of_builtin(Builtin::Triple), "SELECT (TRIPLE(:a, :p, :b) AS ?v) {}"),
            (Feature::of_builtin(Builtin::Subject), "SELECT (SUBJECT(<<( :a :p :b )>>) AS ?v) {}"),
            (Feature::of_builtin(Builtin::Predicate), "SELECT (PREDICATE(<<( :a :p :b )>>) AS ?v) {}"),
            (Feature::of_builtin(Builtin::Object), "SELECT (OBJECT(<<( :a :p :b )>>) AS ?v) {}"),
            (Feature::of_builtin(Builtin::IsTriple), "SELECT (isTRIPLE(:a) AS ?v) {}"),
        ],
    ),
    (
        Feature::BASE_DIRECTION,
        "'a'@en--rtl",
        &[
            (Feature::of_builtin(Builtin::LangDir), "SELECT (LANGDIR('a') AS ?v) {}"),
            (Feature::of_builtin(Builtin::HasLang), "SELECT (hasLANG('a') AS ?v) {}"),
            (Feature::of_builtin(Builtin::HasLangDir), "SELECT (hasLANGDIR('a') AS ?v) {}"),
            (Feature::of_builtin(Builtin::StrLangDir), "SELECT (STRLANGDIR('a', 'en', 'rtl') AS ?v) {}"),
        ],
    ),
];

const SYNTAX: [Use; 2] = [
    (Feature::VERSION, "VERSION '1.2' SELECT ?o WHERE { :a :p ?o }"),
    (Feature::DOUBLE_NEGATION, "SELECT ?o WHERE { :a :p ?o FILTER (!!true) }"),
];

impl Lease {
    /// Says whether it has sent requests, after which the lease may hold other data.
    pub fn probe_1_2(&mut self) -> bool {
        let (target, mut has_asked) = (self.target().clone(), false);
        target.unsupported_of_1_2.get_or_init(|| {
            // The embedded engine is known to be whole.
            has_asked = !target.is_embedded();
            if has_asked { lacking(self) } else { Features::default() }
        });
        has_asked
    }
}

pub fn report_1_2(lease: &mut Lease, diagnostics: &mut Diagnostics) {
    lease.probe_1_2();
    let lacking = lease.target().unsupported().iter().filter(|it| it.family() == Family::Sparql12);
    let detail = match Features::from_iter(lacking) {
        none if none.is_empty() => "it has all of it".to_owned(),
        all if all == Features::of_family(Family::Sparql12) => "it has none of it".to_owned(),
        some => format!("it lacks {}", Vec::from_iter(some.iter().map(Feature::name)).join(", ")),
    };
    diagnostics.good("SPARQL 1.2", detail);
}

fn lacking(lease: &mut Lease) -> Features {
    let (mut lacking, mut uses) = (Features::default(), SYNTAX.to_vec());
    for (feature, term, dependants) in TERMS {
        if has_term(lease, term) {
            uses.extend(dependants);
        } else {
            dependants.iter().map(|(it, _)| *it).chain([feature]).for_each(|it| lacking.insert(it));
        }
    }
    load(lease, ":b");
    // A wrong answer to one of these is for the campaign to find.
    let refused = uses.into_iter().filter(|(_, text)| fails_twice(lease, |lease| ask(lease, text).is_some()));
    lacking.union(refused.map(|(feature, _)| feature).collect())
}

/// It must come back as it is, since a store of SPARQL 1.1 may take `en--rtl` for a tag, or cut it short.
fn has_term(lease: &mut Lease, text: &str) -> bool {
    let term = parse_trig(&format!("{PREFIXES}:a :p {text} .")).expect("a test probes a store").default[0]
        .object
        .clone();
    let is_echoed = |lease: &mut Lease| {
        let requests =
            [format!("SELECT ({text} AS ?v) {{}}"), format!("SELECT ?v {{ VALUES ?v {{ {text} }} }}")];
        requests.iter().any(|request| ask(lease, request).is_some_and(|answer| answer.terms().eq([&term])))
    };
    load(lease, ":b");
    !fails_twice(lease, is_echoed) && !fails_twice(lease, |lease| load(lease, text))
}

/// With plain requests between that pass, since one error may be a gateway's. Any error counts, since a parser of
/// SPARQL 1.1 may fail in any way.
fn fails_twice(lease: &mut Lease, mut passes: impl FnMut(&mut Lease) -> bool) -> bool {
    !passes(lease)
        && load(lease, ":b")
        && ask(lease, "SELECT ?o WHERE { :a :p ?o }").is_some()
        && !passes(lease)
}

/// False if the store does not take a triple with this object. A read-only store is sent nothing.
fn load(lease: &mut Lease, object: &str) -> bool {
    let data = Arc::new(parse_trig(&format!("{PREFIXES}:a :p {object} .")).expect("a test probes a store"));
    lease.target().is_read_only() || lease.load(&data).is_ok()
}

fn ask(lease: &Lease, text: &str) -> Option<Answer> {
    let Step::Query(query) = step_of(text) else { return None };
    lease.query(&query, &format!("{PREFIXES}{text}")).ok()
}
